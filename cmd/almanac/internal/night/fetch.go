package night

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"almanac/cmd/almanac/internal/clock"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/harvest"
	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/internal/suggest"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// Limits is a harvest's budget. Zero means no limit.
type Limits struct {
	MaxRequests int
	MaxTime     time.Duration
}

// Fetch is one harvest, ready to begin.
type Fetch struct {
	Client *gh.Client
	Now    utc.Time
	// Window holds the creation times of the runs to fetch.
	Window utc.Span
	// Run is the id of the only run to fetch, or 0.
	Run int64
	// Deadline is when to stop, or zero.
	Deadline time.Time
}

// budget begins to count the time.
func (l Limits) budget(ws *workspace.Workspace) (gh.Budget, error) {
	if l.MaxRequests < 0 || l.MaxTime < 0 {
		return gh.Budget{}, fault.Usagef("--max-requests and --max-time cannot be negative; leave one out for no limit")
	}
	budget := gh.Budget{MaxRequests: l.MaxRequests, Reserve: ws.Config.Harvest.RateReserve}
	if l.MaxTime > 0 {
		budget.Deadline = time.Now().Add(l.MaxTime)
	}
	return budget, nil
}

// start begins to count the time, and returns a harvest of all that GitHub still has.
func (l Limits) start(ctx context.Context, ws *workspace.Workspace, now utc.Time) (Fetch, error) {
	budget, err := l.budget(ws)
	if err != nil {
		return Fetch{}, err
	}
	client, err := ws.ClientWithin(ctx, budget)
	if err != nil {
		return Fetch{}, err
	}
	return Fetch{Client: client, Now: now, Window: utc.Always, Deadline: budget.Deadline}, nil
}

// Harvest is the `harvest` command. It fetches the window that the flags give or, if run is not 0, that run alone.
func Harvest(ctx context.Context, ws *workspace.Workspace, limits Limits, run int64) error {
	switch {
	case ws.Org() != "" && run == 0:
		return harvestOrg(ctx, ws, limits)
	case ws.Org() != "" && ws.Flags.Org != "":
		return fault.Usagef("--run is about one repository; give --repo %s/NAME in place of --org", ws.Org())
	}
	summary, err := harvestRepo(ctx, ws, limits, run)
	if summary == nil {
		return err
	}
	return cmp.Or(ws.Result(resultOf(*summary, err == nil), ""), err)
}

// HarvestRun fetches one run for another command. It prints no result.
func HarvestRun(ctx context.Context, ws *workspace.Workspace, run int64) error {
	_, err := harvestRepo(ctx, ws, Limits{}, run)
	return err
}

// harvestRepo returns no summary if a mistake kept the harvest from beginning.
func harvestRepo(ctx context.Context, ws *workspace.Workspace, limits Limits, run int64) (*harvest.Summary, error) {
	now, window, err := timesToHarvest(ws)
	if err != nil {
		return nil, err
	}
	fetch, err := limits.start(ctx, ws, now)
	if err != nil {
		return nil, err
	}
	fetch.Window = window
	fetch.Run = run
	store, err := ws.OpenWriter(ctx, "harvest")
	if err != nil {
		return nil, err
	}
	defer store.Close()
	summary, err := fetch.Into(ctx, ws, store)
	if errors.Is(err, fault.ErrUsage) {
		return nil, err
	}
	return &summary, err
}

// timesToHarvest reads the present and the window from the flags.
func timesToHarvest(ws *workspace.Workspace) (now utc.Time, window utc.Span, err error) {
	now, err = ws.Now()
	if err != nil {
		return 0, utc.Span{}, err
	}
	window, err = ws.Flags.Window.Span(now, clock.Defaults{Until: now, Length: utc.Always.Until})
	return now, window, err
}

// Into harvests into a store, and says what it did. If the budget runs out, the error is a fault.ErrResumable.
func (f Fetch) Into(ctx context.Context, ws *workspace.Workspace, store *data.Writer) (harvest.Summary, error) {
	limited, cancel := harvest.WithDeadline(ctx, f.Deadline)
	defer cancel()
	progress := ws.Progress()
	summary, err := harvest.Harvest(limited, f.Client, store, harvest.Options{
		Config:   ws.Config,
		Window:   f.Window,
		Run:      f.Run,
		Now:      f.Now,
		Progress: progress.Update,
	})
	progress.Finish()

	if errors.Is(err, gh.ErrNoRepository) {
		known := append(store.Repos(), ws.Config.Repo, ws.OriginRepo(ctx))
		hint := cmp.Or(suggest.Hint(f.Client.Repo(), known), "; check --repo and the token")
		return summary, fault.Usagef("%w%s", err, hint)
	}
	if err == nil || summary.Runs > 0 || summary.Downloads > 0 {
		ws.Logf("Harvested %s: %s.", f.Client.Repo(), workDone(summary))
	}
	for _, note := range slices.Concat(summary.Notes, likelyTypos(&ws.Config.Harvest, summary)) {
		ws.Logf("Note: %s", note)
	}
	if errors.Is(err, gh.ErrBudget) {
		return summary, stoppedAt(err, workLeft(summary))
	}
	return summary, err
}

// stoppedAt is the error of a harvest that only ran out of a budget.
func stoppedAt(budget error, left string) error {
	return fmt.Errorf("the harvest %s; %s; %w", budget.Error(), left, fault.ErrResumable)
}

// harvestResult is what `harvest --json` prints.
type harvestResult struct {
	Complete      bool `json:"complete"`
	Runs          int  `json:"runs"`
	Artifacts     int  `json:"artifacts"`
	Expired       int  `json:"expired"`
	Unreadable    int  `json:"unreadable"`
	Requests      int  `json:"requests"`
	RunsLeft      int  `json:"runs_left"`
	ArtifactsLeft int  `json:"artifacts_left"`
}

func resultOf(s harvest.Summary, complete bool) harvestResult {
	return harvestResult{
		Complete:      complete,
		Runs:          s.Runs,
		Artifacts:     s.Downloads,
		Expired:       s.Expired,
		Unreadable:    s.Unreadable,
		Requests:      s.Requests,
		RunsLeft:      s.RunsLeft,
		ArtifactsLeft: s.DownloadsLeft,
	}
}

func workDone(s harvest.Summary) string {
	return fmt.Sprintf("%s and %s (%d expired, %d unreadable) in %s",
		words.Count(s.Runs, "run"), words.Count(s.Downloads, "artifact"),
		s.Expired, s.Unreadable, words.Count(s.Requests, "request"))
}

func workLeft(s harvest.Summary) string {
	left := fmt.Sprintf("%s with %s left", words.Count(s.RunsLeft, "run"), words.Count(s.DownloadsLeft, "download"))
	if s.Unlisted {
		return "the listing is not finished, and there are at least " + left
	}
	return left
}

// likelyTypos points out the names in the configuration that match nothing of what the harvest saw.
func likelyTypos(selection *config.Harvest, seen harvest.Summary) []string {
	var notes []string
	for _, name := range selection.Workflows {
		if len(seen.Workflows) > 0 && !slices.Contains(seen.Workflows, name) {
			hint := suggest.Hint(name, seen.Workflows)
			notes = append(notes, "harvest.workflows names "+name+", which has no run"+hint)
		}
	}
	globs := selection.Artifacts
	if len(globs) > 0 && len(seen.Artifacts) > 0 && !slices.ContainsFunc(seen.Artifacts, globs.Match) {
		notes = append(notes, "harvest.artifacts matches none of "+words.List(seen.Artifacts, 5))
	}
	return notes
}
