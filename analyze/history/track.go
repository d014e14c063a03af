package history

import (
	"slices"

	"almanac/analyze/stats"
	"almanac/internal/utc"
)

// Track is trials in order of time. It counts those of any span quickly, so that a rate can be followed back.
// The zero value has none.
type Track struct {
	times  []utc.Time
	events []utc.Time
}

// Add adds a trial that is no older than the others.
func (t *Track) Add(at utc.Time, event bool) {
	t.times = append(t.times, at)
	if event {
		t.events = append(t.events, at)
	}
}

// Within counts the trials of a span.
func (t *Track) Within(span utc.Span) stats.Tally {
	return stats.Tally{Events: countWithin(t.events, span), Trials: countWithin(t.times, span)}
}

func countWithin(ascending []utc.Time, span utc.Span) int {
	start, _ := slices.BinarySearch(ascending, span.Since)
	end, _ := slices.BinarySearch(ascending, span.Until+1)
	return max(end-start, 0)
}

// HasHoles reports whether runs of a span are still to be listed, between the oldest known and the last harvest.
func (v View) HasHoles(span utc.Span) bool {
	if len(v.Runs) == 0 {
		return false
	}
	known := span.Clip(utc.Span{Since: v.Runs[0].Created, Until: v.Known()})
	return !known.Empty() && len(v.Gaps(known)) > 0
}

// UpToPresent is all the runs that were created by the present, whatever the window and the filter.
func (v View) UpToPresent() Runs {
	return v.Runs.Within(utc.Span{Until: v.Present()})
}
