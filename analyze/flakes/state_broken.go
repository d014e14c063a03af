package flakes

import (
	"fmt"
	"slices"

	"almanac/analyze/history"
	"almanac/internal/utc"
)

// breakage is the failures that end a test's default-branch executions in one lane.
type breakage struct {
	first    execution
	last     execution
	failures int
	// lastPass is the run in which it last passed there, or nil if none is known.
	lastPass *history.Run
	// suspects is the commits after that run's, up to that of the first failure.
	suspects []history.Commit
}

// findBreakage looks for a lane that is still in use, in which the test keeps failing on the default branch.
// Of several, it takes the one where that began first. It returns nil if there is none.
func (m *moment) findBreakage(recent timeline, lanes []timeline) *breakage {
	var oldest *breakage
	for _, inLane := range lanes {
		b := lastFailures(inLane)
		if b.failures < m.constants.BrokenAfter || !m.stillStands(b, recent) {
			continue
		}
		if oldest == nil || b.first.order < oldest.first.order {
			oldest = &b
		}
	}
	if oldest != nil && oldest.lastPass != nil {
		oldest.suspects = m.CommitsBetween(oldest.lastPass, oldest.first.Run)
	}
	return oldest
}

func lastFailures(inLane timeline) breakage {
	var b breakage
	for _, e := range slices.Backward(inLane) {
		if !e.is(ofDefaultBranch) || e.is(excused) {
			continue
		}
		if e.outcome != failed {
			b.lastPass = e.Run
			break
		}
		if b.failures == 0 {
			b.last = e
		}
		b.first = e
		b.failures++
	}
	return b
}

// stillStands reports whether some failures are the last word on a test.
func (m *moment) stillStands(b breakage, recent timeline) bool {
	l := b.last.lane
	if !m.StillInUse(l.reportedOnDefault(m.lookBack), utc.Time(m.constants.BrokenDays)*utc.Day) {
		return false
	}
	later := m.after(b.last.Run.Created)
	onDefault := func(r *history.Run) bool { return r.OnDefault }
	if slices.ContainsFunc(m.awaited[l.workflow].Within(later), onDefault) {
		return false
	}
	// Tests move between shards. If the lane has gone on without it, and it passes in another, it was mended.
	passedOnDefault := func(e execution) bool { return e.is(ofDefaultBranch) && e.outcome != failed }
	moved := len(l.reportedOnDefault(later)) > 0 && slices.ContainsFunc(recent.within(later), passedOnDefault)
	return !moved
}

// episode is the run that broke the test. It is 0 if that is out of sight, as it would then differ each night.
func (b *breakage) episode() int64 {
	if b.lastPass != nil {
		return b.first.Run.ID
	}
	return 0
}

// group is the same for the tests that began to fail in one run.
func (b *breakage) group() string {
	return fmt.Sprintf("broken since run %d", b.first.Run.ID)
}

func (b *breakage) explain() string {
	began := b.first.Run.Created.Date()
	if b.lastPass == nil {
		return fmt.Sprintf(
			"All its %d executions on the default branch in %s since %s failed; no earlier pass is known.",
			b.failures,
			b.first.lane.name,
			began,
		)
	}
	cause := "no new commit"
	if len(b.suspects) > 0 {
		cause = history.NameSuspects(b.suspects)
	}
	return fmt.Sprintf("Its last %d executions on the default branch failed in %s. That began on %s, with %s.",
		b.failures, b.first.lane.name, began, cause)
}
