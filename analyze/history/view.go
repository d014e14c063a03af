package history

import (
	"slices"

	"almanac/internal/utc"
)

const (
	// LookBack is how much history before the present decides how a job, a workflow or the default branch stands.
	// It is fixed, so that no state depends on where a window starts.
	LookBack = 90 * utc.Day
	// Week is the period of the rules that go by the last few days.
	Week = 7 * utc.Day
	// harvestLag is how old the last harvest may be for the present to count as known. A harvest takes time itself.
	harvestLag = utc.Hour
)

// View is a history as seen from one moment. Its window gives counts, and its present says how things stand.
type View struct {
	*History
	// Window ends at the present.
	Window utc.Span
	// Counted is the runs of the window that pass the filter.
	Counted Runs
}

// At views the history from the end of a window.
func (h *History) At(window utc.Span) View {
	admitted := func(r *Run) bool { return r.Admitted }
	return View{History: h, Window: window, Counted: h.Runs.Within(window).Where(admitted)}
}

// Present is the moment that the view is from.
func (v View) Present() utc.Time {
	return v.Window.Until
}

// WindowEndingAt is the window, moved so that it ends at another time.
func (v View) WindowEndingAt(end utc.Time) utc.Span {
	return utc.Span{Since: v.Window.Since + end - v.Window.Until, Until: end}
}

// Counts reports whether a run is among those that are counted.
func (v View) Counts(r *Run) bool {
	return r.Admitted && v.Window.Holds(r.Created)
}

// Last is the span of a given length that ends at the present.
func (v View) Last(length utc.Time) utc.Span {
	return Ending(v.Present(), length)
}

// Recent is the runs by which things stand: those of the look-back, whatever the window and the filter.
func (v View) Recent() Runs {
	return v.Runs.Within(v.Last(LookBack))
}

// Gaps is the parts of a span whose runs have not been listed. The minutes since the last harvest are no gap.
func (v View) Gaps(span utc.Span) utc.Spans {
	listed := v.State.Listed
	if harvested := v.State.Harvested; harvested != 0 && v.Present()-harvested <= harvestLag {
		listed = listed.With(utc.Span{Since: harvested, Until: v.Present()})
	}
	gaps := listed.Gaps(span)
	for _, lost := range v.State.Lost {
		gaps = gaps.With(lost.Clip(span))
	}
	return gaps
}

// ListedSince reports whether every run from a time up to the present is known.
func (v View) ListedSince(t utc.Time) bool {
	return len(v.Gaps(utc.Span{Since: t, Until: v.Present()})) == 0
}

// Known is the present, or the last harvest if that is earlier. That something has not happened is known only so far.
func (v View) Known() utc.Time {
	if v.State.Harvested == 0 || v.Present()-v.State.Harvested <= harvestLag {
		return v.Present()
	}
	return v.State.Harvested
}

// StillInUse reports whether something that ran at these times, oldest first, has not been retired: it last ran
// within patience, or within twice its usual interval.
func (v View) StillInUse(times []utc.Time, patience utc.Time) bool {
	if len(times) == 0 {
		return false
	}
	idle := v.Known() - times[len(times)-1]
	return idle <= patience || idle <= 2*usualInterval(times)
}

// usualInterval is the median time between the days on which something ran, or 0 if it ran on only one.
func usualInterval(times []utc.Time) utc.Time {
	var intervals []utc.Time
	for i := 1; i < len(times); i++ {
		if times[i].Midnight() != times[i-1].Midnight() {
			intervals = append(intervals, times[i]-times[i-1])
		}
	}
	if len(intervals) == 0 {
		return 0
	}
	slices.Sort(intervals)
	return intervals[(len(intervals)-1)/2]
}

// Ending is the span of a given length that ends at a time.
func Ending(end, length utc.Time) utc.Span {
	return utc.Span{Since: end - length + utc.Second, Until: end}
}

// Traceable is the times up to the present at which a window of this length could end and still have been read whole.
func (v View) Traceable() utc.Span {
	length := v.Window.Until - v.Window.Since
	return utc.Span{Since: max(v.Span.Since+length, v.Present()-LookBack), Until: v.Present()}
}

// Settled reports whether the harvest has caught up: there are runs to go by, every run since the oldest of the
// look-back is listed, and none of them has anything left to fetch. Only then does an absence mean something.
func (v View) Settled() bool {
	recent := v.Recent()
	if len(recent) == 0 || len(v.Gaps(utc.Span{Since: recent[0].Created, Until: v.Known()})) > 0 {
		return false
	}
	return !slices.ContainsFunc(recent, (*Run).Awaited)
}
