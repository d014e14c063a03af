package harvest

import (
	"math"
	"net/http"
	"slices"

	"almanac/internal/gh"
	"almanac/internal/utc"
)

// An organisation has many repositories in which nothing happens. The passes over their older runs are spread over
// several nights, so that each of them costs only a few requests a night.
const (
	// quietPages is how many pages of runs a quiet repository gets.
	quietPages = 3
	// quietAfter is how long no run must have changed for a repository to be quiet.
	quietAfter = 12 * utc.Hour
	// longestDelay is how long the last look for a run's re-runs may be put off. It is far less than GitHub keeps one.
	longestDelay = 2 * week
)

// isQuiet reports whether this is an organisation's repository whose runs have not changed of late, as far as is known.
func (h *harvester) isQuiet() bool {
	if h.member == nil || h.index.hasNews || h.lister.top == nil {
		return false
	}
	for _, r := range h.index.runs {
		if h.Now-r.latest().Updated < quietAfter {
			return false
		}
	}
	return true
}

// pagesForPasses is how many more pages the daily and the weekly pass may read, whatever the budget.
func (h *harvester) pagesForPasses() int {
	if !h.isQuiet() || h.hasPutOffTooLong() {
		return math.MaxInt
	}
	return max(quietPages-h.lister.pagesRead, 0)
}

// hasPutOffTooLong reports whether some runs have long been waiting for the listing that settles them.
func (h *harvester) hasPutOffTooLong() bool {
	overdue := h.Window.Clip(utc.Span{Since: h.Now - h.retention(), Until: h.Now - rerunHorizon - longestDelay})
	if overdue.Empty() {
		return false
	}
	return slices.ContainsFunc(h.state.Settled.Gaps(overdue), func(span utc.Span) bool {
		return len(h.lister.leftOf(span)) > 0
	})
}

// carryOverDailyPass makes the next night go on where a quiet repository's daily pass ended, and not list the same
// newest runs again. Every pass begins with what the weekly one lacks.
func (h *harvester) carryOverDailyPass() {
	unsettled := h.state.Settled.Gaps(h.Window)
	if h.pagesForPasses() == 0 && len(without(unsettled, h.state.Weekly.Listed...)) == 0 {
		h.state.Weekly.Listed = without(h.state.Weekly.Listed, without(unsettled, h.state.Daily.Listed...)...)
	}
}

// refusedError is GitHub's refusal to list any of a repository's runs. It ends the repository's turn.
type refusedError struct{ error }

func (e *refusedError) Unwrap() error { return e.error }

// isFirstRefusal reports whether a turn's first listing of runs got an answer that every other one would get too.
func (h *harvester) isFirstRefusal(err error) bool {
	if h.member == nil || h.lister.wasAnswered {
		return false
	}
	return gh.IsActionsOff(err) || gh.IsBlocked(err) || gh.Status(err) == http.StatusForbidden
}
