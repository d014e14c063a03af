package flakes

import (
	"fmt"
	"slices"

	"almanac/internal/collect"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// findRemoval reports whether a test's lanes have gone on reporting on the default branch without it, often enough and
// for long enough. A test that is only skipped there is as good as removed.
func (m *moment) findRemoval(all timeline) (explanation string, removed bool) {
	c := m.constants
	patience := utc.Time(c.RemovedDays) * utc.Day
	lastRan := lastOnDefault(all)
	// A log names only the tests that failed, so it cannot show that one is gone.
	if lastRan == 0 || all.fromLog() || m.Present()-lastRan < patience {
		return "", false
	}
	// A lane that never reports on the default branch cannot show a removal, and it still runs the test.
	neverOnDefault := func(e execution) bool { return !e.is(ofFork) && len(e.lane.reportedOnDefault(m.lookBack)) == 0 }
	if slices.ContainsFunc(all.within(m.Last(patience)), neverOnDefault) {
		return "", false
	}
	var without []utc.Time
	for _, l := range all.lanes() {
		without = append(without, l.reportedOnDefault(m.after(lastRan))...)
	}
	without = collect.Distinct(without)
	if len(without) < c.RemovedAfter || without[len(without)-1]-without[0] < patience {
		return "", false
	}
	return fmt.Sprintf("The default branch has not run it since %s, although its matrix legs reported there %s.",
		lastRan.Date(), words.Count(len(without), "time")), true
}

// lastOnDefault is the time of the test's last run on the default branch or, if it never had one, anywhere.
// It is 0 if it never ran.
func lastOnDefault(all timeline) utc.Time {
	for _, e := range slices.Backward(all) {
		if e.is(ofDefaultBranch) {
			return e.Run.Created
		}
	}
	if len(all) == 0 {
		return 0
	}
	return all[len(all)-1].Run.Created
}
