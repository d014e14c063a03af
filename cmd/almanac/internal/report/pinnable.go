package report

import (
	"errors"
	"fmt"
	"slices"

	"almanac/analyze"
	"almanac/data"
	"almanac/internal/utc"
)

const (
	// lagOfUsualPin is how old the last harvest may be for a pin with no window to end there: a night, and some slack.
	lagOfUsualPin = 36 * utc.Hour
	// lagOfPinSince is the same for a pin with --since, which asks for all from then until now.
	lagOfPinSince = utc.Hour
	// usualRetention is how long GitHub keeps a run's artifacts. Only imported records can fill an older window.
	usualRetention = 90 * utc.Day
)

func (q Question) pinsLag() utc.Time {
	if q.Window.Since != "" {
		return lagOfPinSince
	}
	return lagOfUsualPin
}

// checkPinnable refuses a record that does not cover its whole window, because a pin can never be corrected.
func checkPinnable(repo *data.Repo, record *analyze.Record) error {
	if end := record.Window.Until; end > record.Generated {
		return fmt.Errorf("cannot pin a window that ends in the future, at %s; leave out --until", end)
	}
	// The report forgives the minutes since the last harvest, and so the gaps are found again.
	coverage := record.Coverage
	var err error
	coverage.Gaps, err = unfilledGaps(repo, record.Window, record.Generated)
	if err != nil {
		return err
	}
	if missing := coverage.Missing(); len(missing) > 0 {
		return fmt.Errorf(
			"cannot pin a window that is not fully harvested: %s; run `almanac harvest`, or narrow --since and --until",
			listGaps(missing))
	}
	if !record.Comparison.Asked || record.Comparison.Complete {
		return nil
	}
	baseline := record.Comparison.Baseline
	gaps, err := unfilledGaps(repo, baseline, record.Generated)
	if err != nil {
		return err
	}
	// A baseline that is all listed, and still not complete, has runs left to fetch.
	if len(gaps) > 0 || len(repo.Listed.Gaps(baseline)) == 0 {
		return errors.New(
			"cannot pin a baseline that is not fully harvested; run `almanac harvest`, or narrow --baseline")
	}
	return nil
}

// unfilledGaps is the parts of a window that are not listed, except those that are too old to harvest and imported.
func unfilledGaps(repo *data.Repo, window utc.Span, now utc.Time) (utc.Spans, error) {
	var unfilled utc.Spans
	for _, gap := range repo.Listed.Gaps(window) {
		imported, err := hasImported(repo, gap)
		if err != nil {
			return nil, err
		}
		if imported {
			gap.Since = max(gap.Since, now-usualRetention)
		}
		unfilled = unfilled.With(gap)
	}
	return unfilled, nil
}

func hasImported(repo *data.Repo, span utc.Span) (bool, error) {
	isInside := func(record data.Imported) bool { return span.Holds(record.RunCreated) }
	days, err := data.MapDays(repo, utc.Spans{span}, []data.Table{data.ImportedTable}, func(rows *data.Rows) bool {
		return slices.ContainsFunc(rows.Imported, isInside)
	})
	return slices.Contains(days, true), err
}
