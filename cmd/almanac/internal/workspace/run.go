package workspace

import (
	"regexp"
	"strconv"
	"strings"

	"almanac/cmd/almanac/internal/fault"
)

// runAddress has two groups: OWNER/NAME and the run's id. An attempt, a job or a query may follow.
var runAddress = regexp.MustCompile(`^https?://[^/]+/([\w.-]+/[\w.-]+)/actions/runs/(\d+)(?:[/?#].*)?$`)

// ParseRun reads a run's id, or its address on GitHub. An address also names the repository, unless --repo does.
func (ws *Workspace) ParseRun(text string) (int64, error) {
	digits := strings.TrimSpace(text)
	if match := runAddress.FindStringSubmatch(digits); match != nil {
		repo := match[1]
		digits = match[2]
		if ws.Flags.Repo != "" && !strings.EqualFold(ws.Flags.Repo, repo) {
			return 0, fault.Usagef("that run is of %s, but --repo is %s", repo, ws.Flags.Repo)
		}
		if err := ws.AdoptRepo(repo); err != nil {
			return 0, err
		}
	}
	id, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || id <= 0 {
		return 0, fault.Usagef(
			"%q is neither a run's id nor its address, like https://HOST/OWNER/NAME/actions/runs/ID",
			text,
		)
	}
	return id, nil
}

// ParseRuns is ParseRun for several.
func (ws *Workspace) ParseRuns(texts []string) ([]int64, error) {
	var ids []int64
	for _, text := range texts {
		id, err := ws.ParseRun(text)
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, nil
}
