// Package report judges a window of the store, and writes the result as a site, a pinned report or a night's snapshot.
// It needs no network.
package report

import (
	"context"
	"slices"
	"strings"

	"almanac/analyze"
	"almanac/analyze/history"
	"almanac/cmd/almanac/internal/clock"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/retries"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/internal/config"
	"almanac/internal/owners"
	"almanac/internal/utc"
)

// usualLength is that of a window whose start is not given.
const usualLength = 30 * utc.Day

// Question is what a report is asked, beyond the configuration. With only Now, it asks for the usual report.
type Question struct {
	Now    utc.Time
	Window clock.Window
	// Baseline is a window to compare with, as SINCE..UNTIL, or "".
	Baseline string
	Filter   history.Filter
	// Settings are constants to try in this report alone, each as KEY=VALUE.
	Settings []string
	// Pin is the name under which the report is to be frozen, or "".
	Pin string
	// ForSite also asks for the detail that only a site shows.
	ForSite bool
	// Public leaves out those of an organisation's repositories that may not be published.
	Public bool

	withoutLogText bool
}

// IsAdHoc reports whether the answer would be anything but the usual report.
func (q Question) IsAdHoc() bool {
	return q.Window.Given() || q.Baseline != "" || q.Filter.Any() || len(q.Settings) > 0
}

// Read opens the store and answers a question. The store is free again when it returns,
// however slowly the answer is then printed.
func Read(ctx context.Context, ws *workspace.Workspace, q Question) (*analyze.Record, error) {
	store, err := ws.OpenStore()
	if err != nil {
		return nil, err
	}
	defer store.Close()
	return Judge(ctx, ws, store, q)
}

// Prepare finds the repository that a question is about in an open store, and the query that the rules take.
func Prepare(
	ctx context.Context, ws *workspace.Workspace, store *data.Store, q Question,
) (*data.Repo, analyze.Query, error) {
	repo, err := ws.StoredRepo(ctx, store)
	if err != nil {
		return nil, analyze.Query{}, err
	}
	if err := checkRunsAreStored(repo, q.Filter.Runs); err != nil {
		return nil, analyze.Query{}, err
	}
	query, err := q.query(repo)
	query.Version = ws.Version
	if q.ForSite {
		query.Memory = memoryOf(ws, repo)
	}
	if !isCheckoutOf(ctx, ws, repo.Name) {
		return repo, query, err
	}
	query.Allowlist = retries.Read(ctx, ws)
	if codeowners := owners.Load(ctx, workspace.Checkout()); codeowners != nil {
		query.Owner = codeowners.Of
	}
	return repo, query, err
}

// Judge answers a question from a store that is open.
func Judge(ctx context.Context, ws *workspace.Workspace, store *data.Store, q Question) (*analyze.Record, error) {
	var record *analyze.Record
	err := AroundDamage(ws, store, func() error {
		repo, query, err := Prepare(ctx, ws, store, q)
		if err == nil {
			record, err = buildWithSettings(ws, repo, query, q.Settings)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if q.Filter.Any() && record.Runs.Total == 0 && len(record.Headroom.JobRuns) == 0 {
		ws.Logf("Note: no run in the window passes the filters. A workflow is named by its file, like ci.yml.")
	}
	return record, nil
}

// AroundDamage calls read as data.Store.AroundDamage does, and warns of each damaged file that the answer goes without.
func AroundDamage(ws *workspace.Workspace, store *data.Store, read func() error) error {
	err := store.AroundDamage(read)
	for _, damage := range store.Damage() {
		ws.Logf("Warning: %v. The report goes without it; `almanac store pull` or `harvest` mends what it can.", damage)
	}
	return err
}

// checkRunsAreStored refuses an id that the store does not have, as an empty report would pass every check.
func checkRunsAreStored(repo *data.Repo, ids []int64) error {
	unknown := slices.Clone(ids)
	found := func(run int64) { unknown = slices.DeleteFunc(unknown, func(id int64) bool { return id == run }) }
	for _, day := range slices.Backward(repo.Days(utc.Spans{utc.Always})) {
		if len(unknown) == 0 {
			break
		}
		rows, err := repo.Load(day, data.RunTable, data.ImportedTable)
		if err != nil {
			return err
		}
		for _, run := range rows.Runs {
			found(run.ID)
		}
		for _, imported := range rows.Imported {
			found(imported.RunID)
		}
		rows.Release()
	}
	if len(unknown) == 0 {
		return nil
	}
	id := unknown[0]
	if repo.Forgot(id, 0) {
		return fault.Usagef("run %d of %s was removed with `almanac store forget`", id, repo.Name)
	}
	return fault.Usagef("the store has no run %d of %s; fetch it with `almanac harvest --run %d`", id, repo.Name, id)
}

// buildWithSettings judges by the configuration. With settings, it judges by those as well, and notes what they change.
func buildWithSettings(
	ws *workspace.Workspace, repo *data.Repo, query analyze.Query, settings []string,
) (*analyze.Record, error) {
	if len(settings) == 0 {
		return build(repo, ws.Config, query)
	}
	changed, err := ws.ReadConfig(repo.Name)
	if err != nil {
		return nil, err
	}
	if err := changed.Set(settings...); err != nil {
		return nil, fault.AsUsage(err)
	}
	trial, err := build(repo, changed, query)
	if err != nil {
		return nil, err
	}
	query.Detail = analyze.NoDetail
	configured, err := build(repo, ws.Config, query)
	if err != nil {
		return nil, err
	}
	trial.NoteTrial(settings, configured)
	return trial, nil
}

// build is the one place where the commands hand stored rows to the rules.
func build(repo *data.Repo, cfg *config.Config, query analyze.Query) (*analyze.Record, error) {
	return analyze.Build(repo, repo.State, cfg, query)
}

// query turns the windows that were typed into times.
func (q Question) query(repo *data.Repo) (analyze.Query, error) {
	window, err := q.Window.Span(q.Now, q.defaultWindow(repo))
	if err != nil {
		return analyze.Query{}, err
	}
	query := analyze.Query{Window: window, Filter: q.Filter, Now: q.Now, WithoutLogText: q.withoutLogText}
	query.Detail = q.depth()
	if q.Baseline != "" {
		baseline, err := clock.Baseline(q.Baseline, q.Now)
		if err != nil {
			return analyze.Query{}, err
		}
		query.Baseline = &baseline
	}
	return query, nil
}

func (q Question) depth() analyze.Depth {
	switch {
	case !q.ForSite:
		return analyze.NoDetail
	case q.Pin != "":
		return analyze.OfWindow
	}
	return analyze.WithEarlierRuns
}

// defaultWindow is the 30 days up to now, with two exceptions. A pin ends at a harvest that is recent enough, as
// only what is harvested can be pinned. And a question about particular runs reaches back to the first stored day.
func (q Question) defaultWindow(repo *data.Repo) clock.Defaults {
	window := clock.Defaults{Until: q.Now, Length: usualLength}
	if q.Pin != "" && repo.Harvested != 0 && q.Now-repo.Harvested <= q.pinsLag() {
		window.Until = min(q.Now, repo.Harvested)
	}
	if len(q.Filter.Runs) == 0 {
		return window
	}
	if days := repo.Days(utc.Spans{utc.Always}); len(days) > 0 {
		window.Length = max(usualLength, window.Until-days[0]+utc.Second)
	}
	return window
}

// Owners reads the checkout's CODEOWNERS. It is nil if there is none for the repository.
func Owners(ctx context.Context, ws *workspace.Workspace, repo string) *owners.Owners {
	if !isCheckoutOf(ctx, ws, repo) {
		return nil
	}
	return owners.Load(ctx, workspace.Checkout())
}

// isCheckoutOf is false if the checkout is of another repository, whose owners and retries are not this one's.
// One with no origin is taken for the repository's, unless that is one of many.
func isCheckoutOf(ctx context.Context, ws *workspace.Workspace, repo string) bool {
	origin := ws.OriginRepo(ctx)
	if origin == "" {
		return ws.MemberOf == "" && ws.Config.Org == ""
	}
	return strings.EqualFold(origin, repo)
}
