package analyze

import (
	"golang.org/x/sync/errgroup"

	"almanac/analyze/grid"
	"almanac/analyze/history"
	"almanac/analyze/profile"
	"almanac/analyze/suites"
	"almanac/analyze/waterfall"
	"almanac/analyze/weeks"
)

// Detail is the figures that only a site shows. They are too many for report.json, and too slow for a quick answer.
type Detail struct {
	Runs     waterfall.Runs
	Grid     grid.Grid
	Profiles profile.Profiles
	Tests    suites.Tests
	Weeks    []weeks.Week // oldest first
}

func findDetail(v history.View) (*Detail, error) {
	d := &Detail{}
	var parts errgroup.Group
	parts.Go(func() (err error) {
		d.Runs, err = waterfall.Describe(v)
		d.Grid = grid.Make(v)
		d.Profiles = profile.Gather(v)
		return err
	})
	parts.Go(func() (err error) {
		d.Tests, err = suites.TimeTests(v)
		return err
	})
	parts.Go(func() (err error) {
		d.Weeks, err = weeks.Follow(v)
		return err
	})
	return d, parts.Wait()
}
