// Package privacy decides, for one repository at a time, what of it may leave this machine, and where to.
// A repository that is not known to be public counts as private, and a place that is not known to be private as public.
package privacy

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/site"
)

// The two consents, as a user writes them.
const (
	DataConsent = "publish.make_private_data_public = true"
	LogsConsent = "publish.make_private_logs_public = true"
)

// MayQuoteLogs reports whether text from a repository's logs and annotations may be made public.
func MayQuoteLogs(cfg *config.Config, repo data.State) bool {
	return repo.Visibility == data.VisibilityPublic || cfg.Publish.MakePrivateLogsPublic
}

// MayPublish reports whether a repository may be named and judged in public, going by the last harvest.
func MayPublish(cfg *config.Config, repo data.State) bool {
	return repo.Visibility == data.VisibilityPublic || cfg.Publish.MakePrivateDataPublic
}

// SiteWithholdsLogs reports whether a repository's live site must be judged without that text.
// With no consent at all, the site cannot be published, and so it shows everything.
func SiteWithholdsLogs(cfg *config.Config, repo data.State) bool {
	return cfg.Publish.MakePrivateDataPublic && !MayQuoteLogs(cfg, repo)
}

// consents reports whether the configuration lets a private repository's report be public.
func consents(cfg *config.Config, quotesLogs bool) bool {
	return cfg.Publish.MakePrivateDataPublic && (!quotesLogs || cfg.Publish.MakePrivateLogsPublic)
}

// CheckSite lets a repository's pages be public if the configuration consents, or if GitHub says that the repository
// is public. GitHub is asked now, because that can have changed since the harvest.
func CheckSite(ctx context.Context, ws *workspace.Workspace, repo string, quotesLogs bool) error {
	cfg := ws.ConfigFor(repo)
	if consents(cfg, quotesLogs) {
		return nil
	}
	visibility, err := ask(ctx, ws, repo)
	if visibility == data.VisibilityPublic {
		return nil
	}
	finding := repo + " is private"
	if err != nil {
		finding = repo + " may be private (" + gh.Explain(err).Error() + ")"
	}
	if !cfg.Publish.MakePrivateDataPublic {
		return fault.Usagef("%s, and a Pages site is usually public; "+
			"to publish its test names and failure messages all the same, set %s", finding, DataConsent)
	}
	return fault.Usagef("%s, and its site quotes jobs' logs; "+
		"run `almanac harvest` and `almanac report` for one that does not, or set %s", finding, LogsConsent)
}

// CheckOrgSite is CheckSite for the sites of an organisation's repositories, and asks GitHub about them all at once.
// It names none, as a refusal can be read in a workflow's log.
func CheckOrgSite(ctx context.Context, ws *workspace.Workspace, sites []site.Label) error {
	mustBePublic := collect.Filter(sites, func(label site.Label) bool {
		return !consents(ws.ConfigFor(label.Repo), label.QuotesLogs)
	})
	if len(mustBePublic) == 0 {
		return nil
	}
	client, err := ws.ClientFor(ctx, mustBePublic[0].Repo)
	if err != nil {
		return err
	}
	listed, err := client.OwnersRepos(ctx)
	if err != nil {
		return fault.Usagef("the site may show a private repository, as those of %s could not be listed (%w)",
			ws.Org(), gh.Explain(err))
	}
	for _, label := range mustBePublic {
		isItAndPublic := func(repo gh.Repository) bool { return repo.Public() && label.IsAbout(repo.FullName, repo.ID) }
		if !slices.ContainsFunc(listed, isItAndPublic) {
			return fault.Usagef("the site in %s shows a repository that is not public, and a Pages site usually is; "+
				"run `almanac harvest` and `almanac report --public` for one without it, or set %s",
				ws.Flags.Out, DataConsent)
		}
	}
	return nil
}

// MayShowInWorkflow reports whether a repository's report may go on the page of the workflow that is running, if any.
func MayShowInWorkflow(
	ctx context.Context, ws *workspace.Workspace, store *data.Store, repo string, quotesLogs bool,
) bool {
	host := os.Getenv("GITHUB_REPOSITORY")
	if host == "" || strings.EqualFold(host, repo) || consents(ws.ConfigFor(repo), quotesLogs) {
		return true
	}
	return visibilityOf(ctx, ws, store, repo) == data.VisibilityPublic ||
		visibilityOf(ctx, ws, store, host) == data.VisibilityPrivate
}

// ErrUnnamed stands for the failure of a repository that is Discreet.
var ErrUnnamed = errors.New("something failed for a repository that this log leaves out; " +
	"to see what, run the same command outside the workflow")

// Discreet reports whether even a repository's name must be kept out of what a command prints, which is so in a
// workflow whose log may be public.
func Discreet(ctx context.Context, ws *workspace.Workspace, store *data.Store, repo string) bool {
	const quotesLogs = false
	return !MayShowInWorkflow(ctx, ws, store, repo, quotesLogs)
}

// Nameable lists the repositories of a store that are not Discreet.
func Nameable(ctx context.Context, ws *workspace.Workspace, store *data.Store) []string {
	return collect.Filter(store.Repos(), func(repo string) bool { return !Discreet(ctx, ws, store, repo) })
}

// visibilityOf is what the last harvest saw, or else what GitHub says now.
func visibilityOf(ctx context.Context, ws *workspace.Workspace, store *data.Store, repo string) data.Visibility {
	stored := store.Repo(repo)
	if stored.Visibility != data.VisibilityUnknown || stored.Retired() {
		return stored.Visibility
	}
	return ws.Visibilities.Of(repo, func() data.Visibility {
		visibility, _ := ask(ctx, ws, repo) // with no answer, it stays unknown
		return visibility
	})
}

func ask(ctx context.Context, ws *workspace.Workspace, repo string) (data.Visibility, error) {
	client, err := ws.ClientFor(ctx, repo)
	if err != nil {
		return data.VisibilityUnknown, err
	}
	repository, err := client.Repository(ctx)
	if err != nil {
		return data.VisibilityUnknown, err
	}
	if repository.Public() {
		return data.VisibilityPublic, nil
	}
	return data.VisibilityPrivate, nil
}
