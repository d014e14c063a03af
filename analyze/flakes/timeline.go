package flakes

import (
	"slices"
	"sort"

	"almanac/analyze/history"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// outcome is how an execution ended. It fits in two bits.
type outcome uint8

const (
	absent outcome = iota // a skip is no execution
	passed
	flaky
	failed
)

func outcomeOf(o data.Outcome) outcome {
	switch o {
	case data.TestPassed:
		return passed
	case data.TestFlaky:
		return flaky
	case data.TestFailed:
		return failed
	default:
		return absent
	}
}

// execution is one run of a test in an opening attempt. It repeats what passes over a whole timeline ask of its report,
// so that those read nothing but the timeline. With no more than four fields, the compiler keeps it in registers.
type execution struct {
	*report
	inLane  laneNumber
	facts   facts
	outcome outcome
}

// facts has a bit for each.
type facts uint8

const (
	ofFork facts = 1 << iota
	ofPull
	ofDefaultBranch
	ofLaterAttempt
	// curedByRerun is for one that is flaky because a later attempt passed it.
	curedByRerun
	// excused is for a miss that was the infrastructure's.
	excused
)

// executionIn is an execution in a report, with no outcome yet.
func executionIn(r *report) execution {
	e := execution{report: r, inLane: r.lane.number}
	if r.Run.Fork {
		e.facts |= ofFork
	}
	if r.Run.IsPull() {
		e.facts |= ofPull
	}
	if r.Run.OnDefault {
		e.facts |= ofDefaultBranch
	}
	if !r.opening {
		e.facts |= ofLaterAttempt
	}
	return e
}

func (e execution) is(fact facts) bool {
	return e.facts&fact != 0
}

// notItsOwn reports whether a miss had a cause outside the test.
func (e execution) notItsOwn() bool {
	return e.mass || e.is(excused)
}

func (e execution) missed() bool {
	return e.outcome != passed
}

// mayRoll leaves out what says nothing about the test itself: forks, whose reports anyone can forge; failures on
// pull requests, which are usually the change's own fault; and the misses of a mass failure or of the infrastructure.
func (e execution) mayRoll() bool {
	switch {
	case e.is(ofFork):
		return false
	case e.outcome == passed:
		return true
	case e.notItsOwn():
		return false
	}
	return e.outcome == flaky || !e.is(ofPull)
}

// timeline is executions of one test, in order of run and then lane name.
type timeline []execution

func (t timeline) within(span utc.Span) timeline {
	return history.Within(t, span, func(e execution) utc.Time { return e.Run.Created })
}

// rolling is the executions that may roll. It copies them into spare only if some may not.
func (t timeline) rolling(spare *timeline) timeline {
	for i, e := range t {
		if !e.mayRoll() {
			*spare = collect.AppendWhere(append((*spare)[:0], t[:i]...), t[i:], execution.mayRoll)
			return *spare
		}
	}
	return t
}

func (t timeline) isOfOneLane() bool {
	return len(t) > 0 && !slices.ContainsFunc(t, func(e execution) bool { return e.inLane != t[0].inLane })
}

func (t timeline) last(n int) timeline {
	return collect.Last(t, n)
}

func (t timeline) count(o outcome) int {
	n := 0
	for i := range t {
		if t[i].outcome == o {
			n++
		}
	}
	return n
}

func (t timeline) misses() int {
	return len(t) - t.count(passed)
}

// fromLog reports whether the executions are a job's runs, of a test that only logs name.
func (t timeline) fromLog() bool {
	return len(t) > 0 && t[0].job != nil && !t[0].standIn
}

// firstMiss is the index of the oldest miss, or -1.
func (t timeline) firstMiss() int {
	return slices.IndexFunc(t, execution.missed)
}

// lanes lists the lanes of the executions, each once.
func (t timeline) lanes() []*lane {
	var lanes []*lane
	var seen laneSet
	for _, e := range t {
		if !seen.has(e.inLane) {
			seen.add(e.inLane)
			lanes = append(lanes, e.lane)
		}
	}
	return lanes
}

// passOnRerun takes in that a later attempt of the newest run passed the test in a report's lane.
func (t timeline) passOnRerun(later *report) {
	for i := len(t) - 1; i >= 0 && t[i].Run == later.Run && t[i].lane == later.lane; i-- {
		if t[i].outcome == failed {
			t[i].outcome = flaky
			t[i].facts |= curedByRerun
		}
	}
}

// mostStreaks is the most separate streaks of failures among one lane's default-branch executions. A streak that a
// mass failure or the infrastructure began is not the test's doing, and is left out.
func (t timeline) mostStreaks() int {
	if t.count(failed) == 0 {
		return 0
	}
	streaks := map[laneNumber]int{}
	var failing laneSet
	most := 0
	for _, e := range t {
		switch {
		case !e.is(ofDefaultBranch):
		case e.outcome != failed:
			failing.remove(e.inLane)
		case !failing.has(e.inLane):
			failing.add(e.inLane)
			if !e.notItsOwn() {
				streaks[e.inLane]++
				most = max(most, streaks[e.inLane])
			}
		}
	}
	return most
}

// from is the executions of a report, and all later ones.
func (t timeline) from(r *report) timeline {
	return t[sort.Search(len(t), func(i int) bool { return t[i].order >= r.order }):]
}
