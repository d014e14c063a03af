package flakes

import (
	"cmp"
	"slices"

	"almanac/internal/collect"
	"almanac/internal/testid"
)

// The record lists so many tests at most, with so many bytes of ids, which bounds its size and the time to make it.
// Tests that missed only in forks' runs have a smaller share, as anyone can make those up.
var (
	roomForTests     = room{tests: 25_000, bytes: 3 << 20}
	roomForForkTests = room{tests: 1000, bytes: 256 << 10}
)

type room struct {
	tests int
	bytes int
}

// take uses some of the room for a test, if it fits.
func (r *room) take(id testid.ID) bool {
	if r.tests == 0 || r.bytes < len(id) {
		return false
	}
	r.tests--
	r.bytes -= len(id)
	return true
}

// testsToFollow lists the tests that may have a row or an alert, as far as there is room for them, those that missed
// most first. The results of all others are never decoded.
func (j *judge) testsToFollow() []testid.ID {
	fewestForAnAlert := min(AllowedMisses(j.constants)+1, j.constants.BrokenAfter)
	var candidates []*missedTest
	for _, missed := range j.misses.byTest {
		mayBeOnTheClock := j.allowlist.InUse() && missed.retried
		if len(missed.counted) > 0 || missed.notForged >= fewestForAnAlert || mayBeOnTheClock {
			candidates = append(candidates, missed)
		}
	}
	slices.SortFunc(candidates, func(a, b *missedTest) int {
		return cmp.Or(cmp.Compare(b.notForged, a.notForged), cmp.Compare(a.id, b.id))
	})
	tests := collect.SortedKeys(j.view.State.Issues)
	forOwn := roomForTests
	forForks := roomForForkTests
	for _, missed := range candidates {
		left := &forOwn
		if missed.notForged == 0 {
			left = &forForks
		}
		if left.take(missed.id) {
			tests = append(tests, missed.id)
		}
	}
	return tests
}

// omittedTests counts the tests that missed in the counted runs and were not followed. It also lists the reports in
// which a re-run cured one of their failures, once for each, going by the re-run's own failures.
func (j *judge) omittedTests(uploaded []*report) (count int, recovered []*report) {
	for id, missed := range j.misses.byTest {
		if len(missed.counted) > 0 && j.tracks[id] == nil {
			count++
		}
	}
	if count == 0 {
		return 0, nil
	}
	for _, r := range uploaded {
		if !r.opening || len(r.reruns()) == 0 {
			continue
		}
		failing := r.stillFailing()
		for _, m := range r.misses {
			if m.failed && !failing[m.test] && j.tracks[m.test.id] == nil {
				recovered = append(recovered, r)
			}
		}
	}
	return count, recovered
}
