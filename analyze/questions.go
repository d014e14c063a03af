package analyze

import (
	"errors"
	"slices"

	"almanac/analyze/alert"
	"almanac/analyze/coverage"
	"almanac/analyze/failures"
	"almanac/analyze/flakes"
	"almanac/analyze/history"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/testid"
	"almanac/internal/utc"
)

// ErrNoSuchRun means that the store has no run of some id.
var ErrNoSuchRun = errors.New("the store has no such run")

// The runs around a failed one that say whose its failures are.
const (
	evidenceBefore = 30 * utc.Day
	evidenceAfter  = history.Week
)

// Why is the answer to why a run failed.
type Why struct {
	failures.Why
	Repo    string `json:"repo"`
	RepoURL string `json:"repo_url"`
	// Complete is false if the run has not ended, or a harvest could fetch more of it.
	Complete bool `json:"complete"`
}

// ExplainRun says why one run failed, whatever its age and whether or not the configuration selects it.
func ExplainRun(source history.Source, state data.State, cfg *config.Config, id int64) (*Why, error) {
	created, err := findRun(source, id)
	if err != nil {
		return nil, err
	}
	around := utc.Span{Since: created - evidenceBefore, Until: created + evidenceAfter}
	h, err := history.Load(source, state, cfg, history.Scope{Runs: around, Steps: utc.WholeDay(created)})
	if err != nil {
		return nil, err
	}
	runs := slices.Concat(h.Runs, h.Unselected)
	i := slices.IndexFunc(runs, func(r *history.Run) bool { return r.ID == id })
	if i < 0 {
		return nil, ErrNoSuchRun
	}
	blamer, err := failures.NewBlamer(h.At(around))
	if err != nil {
		return nil, err
	}
	why := &Why{Why: blamer.Why(runs[i]), Repo: state.Name, RepoURL: state.URL}
	lacksLog := func(j failures.FailedJob) bool { return j.Log == data.LogPending || j.Log == "" && cfg.Harvest.Logs }
	why.Complete = runs[i].Latest().Done() && !runs[i].Awaited() && !slices.ContainsFunc(why.Jobs, lacksLog)
	return why, nil
}

// findRun finds when a run was created. It looks at the newest days first, as most questions are about those.
func findRun(source history.Source, id int64) (utc.Time, error) {
	for _, day := range slices.Backward(source.Days(utc.Spans{utc.Always})) {
		rows, err := source.Load(day, data.RunTable)
		if err != nil {
			return 0, err
		}
		if i := slices.IndexFunc(rows.Runs, func(r data.Run) bool { return r.ID == id }); i >= 0 {
			return rows.Runs[i].Created, nil
		}
	}
	return 0, ErrNoSuchRun
}

// TestStory is the answer to how one test has done.
type TestStory struct {
	Repo    string   `json:"repo"`
	RepoURL string   `json:"repo_url"`
	Window  utc.Span `json:"window"`
	// Matches has the ids that fit best, in order. Test is nil unless there is exactly one.
	Matches []testid.ID  `json:"matches"`
	Test    *flakes.Test `json:"test"`
	Alerts  alert.List   `json:"alerts"`
	// Missing lists what the store lacks of the window.
	Missing []string `json:"missing"`
}

// TellTest finds a test by a part of its id or a runner's spelling of it, and judges it as the report does.
func TellTest(source history.Source, state data.State, cfg *config.Config, q Query, typed string) (*TestStory, error) {
	window := upTo(q.Now, q.Window)
	earlier := window.Until - changesSpan
	span := utc.Span{Since: min(window.Since, earlier-flakes.LookBack(&cfg.Flakes)), Until: window.Until}
	h, err := history.Load(source, state, cfg, history.Scope{Runs: span, Filter: q.Filter})
	if err != nil {
		return nil, err
	}
	v := h.At(window)
	covered := coverage.Judge(v)
	story := &TestStory{Repo: state.Name, RepoURL: state.URL, Window: window, Missing: covered.Missing()}
	story.Matches, err = findTests(v, testid.NewSearch(typed))
	if err != nil || len(story.Matches) != 1 {
		return story, err
	}
	options := q.testOptions(earlier)
	options.Only = story.Matches[0]
	result, err := flakes.Judge(v, options)
	if err != nil {
		return nil, err
	}
	for _, t := range result.Figures.Tests {
		if t.ID == story.Matches[0] {
			story.Test = t
		}
	}
	story.Alerts = collect.Filter(
		result.Alerts,
		func(a alert.Alert) bool { return a.Subject == string(story.Matches[0]) },
	)
	return story, nil
}

// findTests lists the tests of a history that fit a search best. One that only logs name counts if no reported one fits
// as well, as a log may spell a reported test in its own way.
func findTests(v history.View, search testid.Search) ([]testid.ID, error) {
	var reported, logged bestFits
	query := data.ResultQuery{Days: utc.Spans{v.Span}, NamesOnly: true}
	err := v.Source.ScanResults(query, func(results []data.Result) {
		reported.add(results[0].Test, search.Closeness(results[0].Test))
	})
	if err != nil {
		return nil, err
	}
	failed := v.Runs.Failures()
	v.ExplainAll(failed)
	for _, f := range failed {
		for _, test := range slices.Concat(v.Cause(f.Job).Failed, v.Cause(f.Job).Flaky) {
			logged.add(test.ID, search.Closeness(test.ID))
		}
	}
	if logged.closeness > reported.closeness {
		return collect.Distinct(logged.ids), nil
	}
	return collect.Distinct(reported.ids), nil
}

// bestFits is the ids that are closest to a search.
type bestFits struct {
	closeness testid.Closeness
	ids       []testid.ID
}

func (b *bestFits) add(id testid.ID, closeness testid.Closeness) {
	if closeness > b.closeness {
		*b = bestFits{closeness: closeness}
	}
	if closeness == b.closeness && closeness != testid.Unrelated {
		b.ids = append(b.ids, id)
	}
}
