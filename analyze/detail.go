package analyze

import (
	"golang.org/x/sync/errgroup"

	"almanac/analyze/grid"
	"almanac/analyze/history"
	"almanac/analyze/profile"
	"almanac/analyze/suites"
	"almanac/analyze/waterfall"
	"almanac/analyze/weeks"
	"almanac/internal/utc"
)

// Detail is the figures that only a site shows. They are too many for report.json, and too slow for a quick answer.
type Detail struct {
	Runs     waterfall.Runs
	Grid     grid.Grid
	Profiles profile.Profiles
	Tests    suites.Tests
	Weeks    []weeks.Week // oldest first
	// OldWeeks is what a later query needs in its Memory to do without the days before its own.
	OldWeeks []weeks.Summary
}

// Depth is how much detail a query asks for.
type Depth uint8

// The depths.
const (
	NoDetail Depth = iota
	// OfWindow describes no run outside the window. It suits a pin, which is withdrawn if it quotes a forgotten run.
	OfWindow
	// WithEarlierRuns also describes runs before the window, since alerts cite those too.
	WithEarlierRuns
)

func findDetail(v history.View, depth Depth, memory weeks.Memory) (*Detail, error) {
	d := &Detail{}
	oldest := v.Window.Since
	if depth == WithEarlierRuns {
		// Whole days are described in the same way from one night to the next.
		oldest = min(oldest.Midnight(), v.Last(history.LookBack).Since.Midnight()+utc.Day)
	}
	var parts errgroup.Group
	parts.Go(func() (err error) {
		d.Runs, err = waterfall.Describe(v, oldest)
		d.Grid = grid.Make(v)
		d.Profiles = profile.Gather(v)
		return err
	})
	parts.Go(func() (err error) {
		d.Tests, err = suites.TimeTests(v)
		return err
	})
	parts.Go(func() (err error) {
		d.Weeks, d.OldWeeks, err = weeks.Follow(v, memory)
		return err
	})
	return d, parts.Wait()
}
