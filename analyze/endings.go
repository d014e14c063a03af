package analyze

import (
	"slices"

	"almanac/analyze/alert"
	"almanac/analyze/flakes"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// This file says when a problem that people were told of is over. One that is merely out of sight is not.

// Behind reports whether a harvest is still to fetch runs or reports that it has listed.
func (r *Record) Behind() bool {
	return r.Coverage.RunsPending > 0 || r.Coverage.ArtifactsPending > 0
}

// FlakeIsOver reports whether a test that is known to have flaked at some time is fixed or removed, or has only
// passed for as far back as the rules look.
func (r *Record) FlakeIsOver(test *flakes.Test, flaked utc.Time) bool {
	if r.Behind() || r.Coverage.Harvested < flaked {
		return false
	}
	outOfSight := r.Present-flaked > flakes.LookBack(&r.Constants.Flakes)
	return test.State.Mended() || test.State == flakes.Healthy && outOfSight && test.Rolling.Executions > 0
}

// QuietSince reports whether a failure that last happened at some time has stayed away for enough days and runs.
// runs counts those that succeeded on the window's later days.
func (r *Record) QuietSince(last utc.Time) (runs int, quiet bool) {
	c := &r.Constants.Flakes
	for _, day := range r.Runs.Daily {
		if day.Day > last {
			runs += day.Green + day.Yellow
		}
	}
	known := min(r.Present, r.Coverage.Harvested)
	calm := utc.Span{Since: known - utc.Time(c.QuietDays)*utc.Day, Until: known - utc.Minute}
	hidesRuns := func(gap utc.Span) bool { return !gap.Clip(calm).Empty() }
	if r.Behind() || r.Failures.LogsPending > 0 || slices.ContainsFunc(r.Coverage.Gaps, hidesRuns) {
		return runs, false
	}
	return runs, last <= calm.Since && runs >= c.ReleaseAfter
}

// News is how the alerts differ from those that were told at some time. standing is what has been told after that:
// the present alerts, and those that are gone but not known to have ended.
func (r *Record) News(told alert.List, at utc.Time) (changes alert.Changes, standing alert.List) {
	changes = alert.Compare(told, at, r.Alerts)
	isOutOfDate := r.Behind() || r.Present-r.Coverage.Harvested > utc.Day
	mayStand := func(a alert.Alert) bool {
		return isOutOfDate || a.Rule == alert.DefaultBranchRed && r.Heads.DefaultBranch.Latest == nil
	}
	standing = append(collect.Filter(changes.Resolved, mayStand), r.Alerts...)
	changes.Resolved = collect.Filter(changes.Resolved, func(a alert.Alert) bool { return !mayStand(a) })
	return changes, standing
}
