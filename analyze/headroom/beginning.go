package headroom

import (
	"slices"

	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/internal/utc"
)

// standingAlerts raises the problems that stand at a view's present, each dated from its beginning.
func standingAlerts(v history.View, r *reader) (alert.List, error) {
	t := &tracer{view: v, reader: r, settled: v.Settled(), moments: map[utc.Time]*moment{}}
	var alerts alert.List
	for _, find := range rules {
		for _, problem := range find(t.momentAt(v.Present())) {
			beginning := t.findBeginning(find, problem)
			problem.Since = beginning.Since
			problem.Episode = beginning.Episode
			alerts.Raise(problem)
		}
	}
	return alerts, t.err
}

// tracer follows problems back in time, by applying their rules to earlier windows of the same length.
// So a problem keeps its beginning when the job-run that began it has left the window.
type tracer struct {
	view    history.View
	reader  *reader
	settled bool
	moments map[utc.Time]*moment
	// err is the first failure to read. Every moment after it is empty.
	err error
}

func (t *tracer) momentAt(at utc.Time) *moment {
	if t.moments[at] == nil {
		window := t.view.WindowEndingAt(at)
		var jobRuns []*JobRun
		if t.err == nil {
			jobRuns, t.err = t.reader.within(window)
		}
		t.moments[at] = newMoment(t.view.History, window, jobRuns, t.settled)
	}
	return t.moments[at]
}

func (t *tracer) findBeginning(find rule, problem alert.Alert) alert.Beginning {
	key := problem.Key()
	asItStood := func(at utc.Time) *alert.Alert {
		problems := find(t.momentAt(at))
		i := slices.IndexFunc(problems, func(other alert.Alert) bool { return other.Key() == key })
		if i < 0 {
			return nil
		}
		return &problems[i]
	}
	beginning := alert.FindBeginning(t.view.Traceable(), func(at utc.Time) bool { return asItStood(at) != nil })
	beginning.Since = min(beginning.Since, t.view.Present())

	// The search is only to the minute, and only so far back. The job-run that first showed the problem may say more.
	first := asItStood(beginning.Since)
	if first == nil || first.Since == 0 {
		return beginning
	}
	outOfSight := beginning.Episode == 0
	if outOfSight || beginning.Since-first.Since < utc.Minute {
		beginning.Since = first.Since
	}
	return beginning
}
