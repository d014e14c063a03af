// Package analyze turns the store's rows and today's constants into the report record.
// It touches neither the network, the clock nor a file, so the same input gives the same record.
//
// Build loads a history, and has each topic's package judge a view of it. docs/figures.md defines the figures.
package analyze

import (
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"almanac/analyze/alert"
	"almanac/analyze/branch"
	"almanac/analyze/cost"
	"almanac/analyze/coverage"
	"almanac/analyze/failures"
	"almanac/analyze/fixes"
	"almanac/analyze/flakes"
	"almanac/analyze/headroom"
	"almanac/analyze/history"
	"almanac/analyze/suites"
	"almanac/analyze/timing"
	"almanac/analyze/verdict"
	"almanac/internal/config"
	"almanac/internal/utc"
)

// RecordVersion rises when a key of the record goes away, or comes to hold another kind of value.
const RecordVersion = 1

// Record holds every figure of a report. All other output only presents it.
type Record struct {
	RecordVersion int      `json:"record_version"`
	Version       string   `json:"almanac_version"`
	Repo          string   `json:"repo"`
	RepoURL       string   `json:"repo_url"`
	Synthetic     bool     `json:"synthetic"`
	Generated     utc.Time `json:"generated_at"`
	Window        utc.Span `json:"window"`
	// Present is the moment that states and alerts are about: the window's end, or the clock if that is earlier.
	Present   utc.Time         `json:"present"`
	Filter    history.Filter   `json:"filter"`
	Constants config.Constants `json:"constants"`
	// LogText says whether any part may have text from jobs' logs or annotations.
	LogText history.LogText `json:"log_text"`

	Headline Headline          `json:"headline"`
	Coverage coverage.Coverage `json:"coverage"`
	Alerts   alert.List        `json:"alerts"` // errors first
	// Changes is how the alerts differ from those of 24 hours before the present.
	Changes alert.Changes `json:"changes"`
	// FixFirst is the one list of what to fix: what is broken now, and then the rest by the harm that each did.
	FixFirst []fixes.Fix       `json:"fix_first"`
	Runs     verdict.Runs      `json:"runs"`
	Heads    Heads             `json:"heads"`
	Flakes   flakes.Flakes     `json:"flakes"`
	Failures failures.Failures `json:"failures"`
	Runtime  timing.Runtime    `json:"runtime"`
	Cost     cost.Cost         `json:"cost"`
	Headroom headroom.Headroom `json:"headroom"`

	// Comparison sets the window beside the baseline, or else beside the period just before it.
	Comparison Comparison `json:"comparison"`
	// Trial is set if constants were changed for this report alone.
	Trial *Trial `json:"trial"`

	// Detail is nil unless the query asked for it.
	Detail *Detail `json:"-"`
}

// Heads is the verdicts on the window's commits, and how the default branch and the backstops stand.
type Heads struct {
	verdict.Heads
	DefaultBranch branch.DefaultBranch `json:"default_branch"`
	Backstops     []verdict.Backstop   `json:"backstops"`
}

// WriteJSON writes a record, or any part of one, the same way every time.
func WriteJSON(w io.Writer, value any, indented bool) error {
	options := []json.Options{
		json.Deterministic(true),
		jsontext.AllowInvalidUTF8(true),
		jsontext.AllowDuplicateNames(true),
	}
	if indented {
		options = append(options, jsontext.WithIndent("  "))
	}
	if err := json.MarshalWrite(w, value, options...); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}

// TimingsFile is the file of test timings that `ci shard` reads. Each suite is an object of seconds by test.
type TimingsFile[Suite any] struct {
	Version int              `json:"almanac_timings"`
	Suites  map[string]Suite `json:"suites"`
}

// Timings is that file as it is read.
type Timings = TimingsFile[map[string]float64]

// Timings exports the median time of each test.
func (r *Record) Timings() TimingsFile[suites.Timings] {
	t := TimingsFile[suites.Timings]{Version: 1, Suites: map[string]suites.Timings{}}
	for _, suite := range r.Runtime.Suites {
		t.Suites[suite.Name] = suite.Timings
	}
	return t
}
