package flakes

import (
	"math"

	"almanac/internal/config"
)

// Rolling is one rolling set of a test.
type Rolling struct {
	Executions int       `json:"executions"`
	Misses     int       `json:"misses"`
	Status     SetStatus `json:"status"`
}

// SetStatus is how a rolling set stands against the target.
type SetStatus string

// The statuses of a rolling set.
const (
	Breach    SetStatus = "breach"
	Met       SetStatus = "met"
	Over      SetStatus = "over"      // too many misses, but they do not show that the test is flaky
	Undecided SetStatus = "undecided" // the set is not full, or reports are still to be fetched
)

// LaneRolling is the rolling set of one lane.
type LaneRolling struct {
	Lane    string  `json:"lane"`
	Rolling Rolling `json:"rolling"`
}

// AllowedMisses is the most misses that a full set may have.
func AllowedMisses(c *config.Flakes) int {
	const roundingError = 1e-9 // 1 − 0.9 is a little under 0.1
	return int(math.Floor((1-c.Target)*float64(c.Rolling) + roundingError))
}

// judgeSet judges the rolling set that ends a timeline. eligible is the part of all that may roll.
func (m *moment) judgeSet(all, eligible timeline) Rolling {
	c := m.constants
	set := eligible.last(c.Rolling)
	r := Rolling{Executions: len(set), Misses: set.misses()}
	switch {
	case breaches(all, set, c):
		r.Status = Breach
		// What is still to be fetched may be passes, which would push the oldest executions out of the set.
		awaited := m.awaitedAfter(set[set.firstMiss()].Run.Created, set)
		if awaited > 0 && !breaches(all, set.last(max(c.Rolling-awaited, 0)), c) {
			r.Status = Undecided
		}
	case len(set) < c.Rolling:
		r.Status = Undecided
	case r.Misses > AllowedMisses(c):
		r.Status = Over
	default:
		r.Status = Met
	}
	return r
}

// breaches reports whether a set has more misses than the target allows, and shows flakiness. So one broken commit is
// no breach. The streaks are counted in the whole timeline, which has the mass failures that may have begun them.
func breaches(all, set timeline, c *config.Flakes) bool {
	if set.misses() <= AllowedMisses(c) {
		return false
	}
	return set.count(flaky) > 0 || all.from(set[0].report).mostStreaks() >= c.Streaks
}
