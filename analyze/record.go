// Package analyze turns the store's rows and today's constants into the report record.
// It touches neither the network nor the clock, so the same input gives the same record.
package analyze

import (
	"cmp"
	"io"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"almanac/analyze/alert"
	"almanac/analyze/coverage"
	"almanac/analyze/flakes"
	"almanac/analyze/headroom"
	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/analyze/timing"
	"almanac/analyze/verdict"
	"almanac/data"
	"almanac/internal/config"
	"almanac/internal/testid"
	"almanac/internal/utc"
)

// RecordVersion rises when a key of the record changes its meaning or goes away.
const RecordVersion = 1

// Record holds every figure of a report. All other output only presents it.
type Record struct {
	RecordVersion int              `json:"record_version"`
	Version       string           `json:"almanac_version"`
	Repo          string           `json:"repo"`
	RepoURL       string           `json:"repo_url"`
	Synthetic     bool             `json:"synthetic"`
	Generated     utc.Time         `json:"generated_at"`
	Window        utc.Span         `json:"window"`
	Filter        history.Filter   `json:"filter"`
	Constants     config.Constants `json:"constants"`

	Headline Headline          `json:"headline"`
	Coverage coverage.Coverage `json:"coverage"`
	Alerts   alert.List        `json:"alerts"`
	Runs     verdict.Runs      `json:"runs"`
	Heads    verdict.Heads     `json:"heads"`
	Flakes   flakes.Flakes     `json:"flakes"`
	Runtime  timing.Runtime    `json:"runtime"`
	Headroom headroom.Headroom `json:"headroom"`

	// Comparison sets the window beside the baseline, or else beside the period just before it.
	Comparison Comparison `json:"comparison"`
	// Trial is set if constants were changed for this report alone.
	Trial *Trial `json:"trial"`
}

// Query is what a report is asked for.
type Query struct {
	Window   utc.Span
	Baseline *utc.Span
	Filter   history.Filter
	Now      utc.Time
	Version  string
	// Owner gives the owners of a test, or "". It may be nil.
	Owner func(test testid.ID, file string) string
}

// Build computes the record.
func Build(repo *data.Repo, cfg *config.Config, q Query) (*Record, error) {
	r := &Record{RecordVersion: RecordVersion, Version: q.Version, Repo: repo.Name, RepoURL: repo.URL, Synthetic: repo.Synthetic,
		Generated: q.Now, Window: q.Window, Filter: q.Filter, Constants: cfg.Constants}
	previous := utc.Span{Since: q.Window.Since - (q.Window.Until - q.Window.Since) - utc.Second, Until: q.Window.Since - utc.Second}
	reach := utc.Span{Since: min(flakes.Reach(q.Window, &cfg.Flakes), previous.Since-pullLife), Until: q.Window.Until}
	h, err := history.Load(repo, reach, q.Window, &q.Filter, cfg)
	if err != nil {
		return nil, err
	}
	runs, allHeads := h.Runs.Within(q.Window), verdict.FindHeads(h.Runs, cfg.Verdicts.Required)
	times := timing.Input{Repo: repo, Window: q.Window, History: h, Heads: allHeads}

	var raised [4]alert.List
	var topics errgroup.Group
	topics.Go(func() (err error) {
		r.Flakes, err = flakes.Judge(flakes.Input{Repo: repo, History: h, Window: q.Window, Owner: q.Owner}, &cfg.Flakes, &raised[0])
		return err
	})
	topics.Go(func() (err error) {
		r.Runtime, err = timing.Judge(times, &cfg.Constants, &raised[1])
		return err
	})
	topics.Go(func() (err error) {
		r.Headroom, err = headroom.Judge(repo, runs, q.Window, &q.Filter, cfg, &raised[2])
		return err
	})
	r.Coverage, r.Runs = coverage.Judge(repo, h, q.Window, cfg), verdict.JudgeRuns(runs)
	r.Heads = verdict.JudgeHeads(verdict.FindHeads(runs, cfg.Verdicts.Required), &r.Runs, &cfg.Constants, &raised[3])
	// What came after the last harvest is unknown, not red or missing.
	known := q.Window.Clip(utc.Span{Until: max(repo.Harvested, q.Window.Since)})
	r.Heads.DefaultBranch = verdict.JudgeDefaultBranch(repo.DefaultBranch, allHeads, known, &raised[3])
	if !q.Filter.Any() {
		r.Heads.Backstops = verdict.JudgeBackstops(h.Runs, known, cfg.Verdicts.Backstops, &raised[3])
	}
	if err := topics.Wait(); err != nil {
		return nil, err
	}
	r.Alerts = slices.Concat(raised[:]...)
	if err := r.compare(times, previous, cfg, q); err != nil {
		return nil, err
	}
	slices.SortStableFunc(r.Alerts, func(a, b alert.Alert) int {
		return cmp.Compare(stats.One(b.Severity == alert.Error), stats.One(a.Severity == alert.Error))
	})
	r.Headline = r.headline()
	return r, nil
}

// WriteJSON writes a record, or any part of one, the same way every time.
func WriteJSON(w io.Writer, value any, indented bool) error {
	options := []json.Options{json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}
	if indented {
		options = append(options, jsontext.WithIndent("  "))
	}
	if err := json.MarshalWrite(w, value, options...); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}

// Timings is the file of test timings that `ci shard` reads.
type Timings struct {
	Version int                           `json:"almanac_timings"`
	Suites  map[string]map[string]float64 `json:"suites"` // seconds by suite and test
}

// Timings exports the median time of each test.
func (r *Record) Timings() Timings {
	t := Timings{1, map[string]map[string]float64{}}
	for _, suite := range r.Runtime.Suites {
		t.Suites[suite.Name] = suite.Timings
	}
	return t
}
