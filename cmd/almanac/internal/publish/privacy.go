package publish

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/internal/gh"
)

const howToConsent = "and a Pages site is usually public; to publish its test names and failure messages " +
	"all the same, set publish.make_private_data_public = true"

// Check is the privacy gate. The site in --out may be made public only if the configuration consents, or if GitHub
// says that its repository is public. GitHub is asked now, because that can have changed since the harvest.
func Check(ctx context.Context, ws *workspace.Workspace) error {
	repo, found := subjectOf(ws.Flags.Out)
	if !found {
		return fmt.Errorf("there is no site in %s; run `almanac report` first", ws.Flags.Out)
	}
	if ws.Config.Publish.MakePrivateDataPublic {
		return nil
	}
	public, err := isPublic(ctx, ws, repo)
	if err != nil {
		return fault.Usagef("%s may be private (%s), %s", repo, gh.Explain(err).Error(), howToConsent)
	}
	if !public {
		return fault.Usagef("%s is private, %s", repo, howToConsent)
	}
	return nil
}

// subjectOf is the repository that a site is about, which need not be the one that the flags name.
func subjectOf(siteDir string) (repo string, found bool) {
	text, err := os.ReadFile(filepath.Join(siteDir, "report.json"))
	if err != nil {
		return "", false
	}
	var record struct {
		Repo string `json:"repo"`
	}
	if err := json.Unmarshal(text, &record); err != nil {
		return "", false
	}
	return record.Repo, record.Repo != ""
}

func isPublic(ctx context.Context, ws *workspace.Workspace, repo string) (bool, error) {
	client, err := ws.ClientFor(ctx, repo)
	if err != nil {
		return false, err
	}
	repository, err := client.Repository(ctx)
	if err != nil {
		return false, err
	}
	return repository.Public(), nil
}
