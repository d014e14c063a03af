package night

import (
	"cmp"
	"context"
	"errors"
	"time"

	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/report"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/harvest"
	"almanac/internal/gh"
	"almanac/internal/utc"
)

// OrgFetch is one harvest of an organisation, ready to begin.
type OrgFetch struct {
	// Client is that of the organisation.
	Client *gh.Client
	Now    utc.Time
	// Window holds the creation times of the runs to fetch.
	Window utc.Span
	// Deadline is when to stop, or zero.
	Deadline time.Time
	// Chooses narrows the repositories that the configuration selects. name is OWNER/NAME. It may be nil.
	Chooses func(id int64, name string) bool
	// Before is given each repository's workspace, and may change its Config. It is called when the listing is stored
	// and before any is harvested. The workspace is silenced if the log must not name the repository. It may be nil.
	Before func(member *workspace.Workspace) (isWanted bool)
}

// startOrg begins to count the time, and returns a harvest of all that GitHub still has of the organisation.
func (l Limits) startOrg(ctx context.Context, ws *workspace.Workspace, now utc.Time) (OrgFetch, error) {
	budget, err := l.budget(ws)
	if err != nil {
		return OrgFetch{}, err
	}
	client, err := ws.OrgClientWithin(ctx, budget)
	if err != nil {
		return OrgFetch{}, err
	}
	return OrgFetch{Client: client, Now: now, Window: utc.Always, Deadline: budget.Deadline}, nil
}

// harvestOrg is the `harvest` command for an organisation.
func harvestOrg(ctx context.Context, ws *workspace.Workspace, limits Limits) error {
	now, window, err := timesToHarvest(ws)
	if err != nil {
		return err
	}
	fetch, err := limits.startOrg(ctx, ws, now)
	if err != nil {
		return err
	}
	fetch.Window = window
	store, err := ws.OpenWriter(ctx, "harvest")
	if err != nil {
		return err
	}
	defer store.Close()
	summary, err := fetch.Into(ctx, ws, store)
	if errors.Is(err, fault.ErrUsage) {
		return err
	}
	if err == nil {
		report.NoteUnmatchedOverrides(ws, store.Store)
	}
	return cmp.Or(ws.Result(orgResultOf(summary, err == nil), ""), err)
}

// Into harvests into a store, and says what it did. If only the budget runs out, the error is a fault.ErrResumable.
// The summary and the error are fit to print: they leave out the repositories that the log must not name.
func (f OrgFetch) Into(ctx context.Context, ws *workspace.Workspace, store *data.Writer) (harvest.OrgSummary, error) {
	limited, cancel := harvest.WithDeadline(ctx, f.Deadline)
	defer cancel()
	log := newOrgLog(ws, store.Store)
	selectsAny := false
	summary, err := harvest.Org(limited, f.Client, store, harvest.OrgOptions{
		Window: f.Window,
		Now:    f.Now,
		Chooses: func(id int64, name string) bool {
			log.listed(name)
			if !ws.Config.Repos.Selects(name) {
				return false
			}
			selectsAny = true
			return f.Chooses == nil || f.Chooses(id, name)
		},
		Prepare: func(repo string) (harvest.Options, bool) {
			ws.FollowRenames(store.Store)
			member := log.workspaceOf(ctx, repo)
			isWanted := f.Before == nil || f.Before(member)
			return harvest.Options{Config: member.Config, Progress: log.progressOf(repo)}, isWanted
		},
		Done: log.done,
	})
	if errors.Is(err, gh.ErrNoOwner) {
		return summary, fault.Usagef("%w; check --org", err)
	}
	shown, err := log.end(ctx, summary, err)
	if err == nil && !selectsAny {
		return shown, fault.Usagef("%s has no repository to harvest: the token sees none, or each is archived or left "+
			"out by repos.include and repos.exclude", ws.Org())
	}
	return shown, err
}

// orgResult is what `harvest --org --json` prints.
type orgResult struct {
	harvestResult `json:",inline"`
	Repos         []repoResult `json:"repos"`
}

type repoResult struct {
	Repo          string `json:"repo"`
	harvestResult `json:",inline"`
	Reached       bool    `json:"reached"`
	ActionsOff    bool    `json:"actions_off"`
	Failure       *string `json:"failure"`
}

func orgResultOf(summary harvest.OrgSummary, complete bool) orgResult {
	result := orgResult{harvestResult: resultOf(totalOf(summary), complete), Repos: []repoResult{}}
	for _, repo := range summary.Repos {
		row := repoResult{
			Repo:          repo.Repo,
			harvestResult: resultOf(repo.Summary, repo.Complete),
			Reached:       repo.Reached,
			ActionsOff:    repo.ActionsOff,
		}
		if sentence := repo.FailureInBrief(); sentence != "" {
			row.Failure = &sentence
		}
		result.Repos = append(result.Repos, row)
	}
	return result
}

// totalOf adds up the figures of all repositories.
func totalOf(summary harvest.OrgSummary) harvest.Summary {
	total := harvest.Summary{Requests: summary.Requests, Unlisted: len(summary.Repos) == 0}
	for _, repo := range summary.Repos {
		total.Runs += repo.Runs
		total.Downloads += repo.Downloads
		total.Expired += repo.Expired
		total.Unreadable += repo.Unreadable
		total.RunsLeft += repo.RunsLeft
		total.DownloadsLeft += repo.DownloadsLeft
		total.Unlisted = total.Unlisted || repo.Unlisted
	}
	return total
}
