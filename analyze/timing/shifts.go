package timing

import (
	"maps"
	"slices"

	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/internal/collect"
	"almanac/internal/parallel"
	"almanac/internal/utc"
)

// Shift is a change of level. Ninety-five times in 100, it came after the run FromRun and no later than ToRun.
type Shift struct {
	FromRun int64    `json:"from_run"`
	ToRun   int64    `json:"to_run"`
	From    utc.Time `json:"from"`
	To      utc.Time `json:"to"`
	// Before and After are the medians of the two levels.
	Before float64 `json:"before_seconds"`
	After  float64 `json:"after_seconds"`
	// OnDefault is set if it was found among the default branch's runs. Only then are commits named.
	OnDefault bool `json:"on_default_branch"`
	// Commits counts those after FromRun's, up to ToRun's. Suspects has the first of them, oldest first.
	Commits  int              `json:"commits"`
	Suspects []history.Commit `json:"suspects"`

	// At, RunID and SHA are the time, the id and the commit of ToRun. That commit need not be the cause.
	At    utc.Time `json:"at"`
	RunID int64    `json:"run_id"`
	SHA   string   `json:"sha"`

	between []history.Commit // all the suspects
}

const (
	// fewestOnDefault is how many successes the default branch needs to be searched by itself.
	fewestOnDefault = 10
	// smallestShift is in seconds. It keeps a job of a few seconds from shifting by the clock's rounding.
	smallestShift = 5
	suspectsKept  = 20
)

// levels is how long each workflow and job has taken over the look-back.
type levels struct {
	view history.View
	// timelines has a workflow's own under a key with no name.
	timelines map[history.JobKey]*timeline
}

// timeline is the successes in which shifts are sought, and those that were found.
type timeline struct {
	successes series
	onDefault bool
	shifts    []Shift
}

func findLevels(v history.View) *levels {
	l := &levels{view: v, timelines: map[history.JobKey]*timeline{}}
	for _, r := range v.Recent() {
		if !r.Fork {
			l.addSuccesses(r)
		}
	}
	parallel.Do(slices.Collect(maps.Values(l.timelines)), func(t *timeline) { *t = l.follow(t.successes) })
	return l
}

// addSuccesses adds the times of a run's attempts and jobs. Waiting for a runner is no part of them.
func (l *levels) addSuccesses(r *history.Run) {
	add := func(key history.JobKey, seconds float64) {
		t := collect.Entry(l.timelines, key)
		t.successes = append(t.successes, success{run: r, seconds: seconds})
	}
	present := l.view.Present()
	for _, a := range r.Attempts {
		if a.Whole() && a.End() <= present {
			add(history.JobKey{Workflow: r.Workflow}, a.WorkSeconds())
		}
		for _, j := range a.Jobs {
			if j.Succeeded() && j.Completed <= present && j.Name != "" {
				add(r.Key(j), j.Seconds())
			}
		}
	}
}

// follow finds the shifts among the default branch's successes if there are enough, as a change under review may be
// slow by its own fault. Else it goes by all that are no fork's.
func (l *levels) follow(all series) timeline {
	t := timeline{successes: collect.Filter(all, func(s success) bool { return s.run.OnDefault })}
	if len(t.successes) < fewestOnDefault {
		t.successes = collect.Filter(all, func(s success) bool { return !s.run.Fork })
	} else {
		t.onDefault = true
	}
	t.shifts = l.findShifts(t.successes, t.onDefault)
	return t
}

func (l *levels) findShifts(successes series, onDefault bool) []Shift {
	c := &l.view.Config.Runtime
	limits := stats.LevelLimits{Share: c.ShiftShare, Size: smallestShift, Evidence: c.ShiftEvidence}
	var shifts []Shift
	for _, change := range stats.FindLevelChanges(successes.seconds(), limits) {
		from := successes[change.LastBefore].run
		to := successes[change.FirstAfter].run
		shift := Shift{
			FromRun:   from.ID,
			ToRun:     to.ID,
			From:      from.Created,
			To:        to.Created,
			Before:    change.Before,
			After:     change.After,
			OnDefault: onDefault,
			At:        to.Created,
			RunID:     to.ID,
		}
		if onDefault {
			between := l.view.CommitsBetween(from, to)
			shift.SHA = to.SHA
			shift.Commits = len(between)
			shift.Suspects = collect.First(between, suspectsKept)
			shift.between = between
		}
		shifts = append(shifts, shift)
	}
	return shifts
}
