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
	// commits has the first run of each of the default branch's commits, and commitIndex its index by SHA.
	commits     history.Runs
	commitIndex map[string]int
}

// timeline is the successes in which shifts are sought, and those that were found.
type timeline struct {
	successes series
	onDefault bool
	shifts    []Shift
}

func findLevels(v history.View) *levels {
	l := &levels{view: v, timelines: map[history.JobKey]*timeline{}, commitIndex: map[string]int{}}
	for _, r := range v.Recent() {
		if !r.Fork {
			l.addCommit(r)
			l.addSuccesses(r)
		}
	}
	parallel.Do(slices.Collect(maps.Values(l.timelines)), func(t *timeline) { *t = l.follow(t.successes) })
	return l
}

func (l *levels) addCommit(r *history.Run) {
	if _, known := l.commitIndex[r.SHA]; r.OnDefault && !known {
		l.commitIndex[r.SHA] = len(l.commits)
		l.commits = append(l.commits, r)
	}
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
			between := l.commitsBetween(from, to)
			shift.SHA = to.SHA
			shift.Commits = len(between)
			shift.Suspects = collect.Map(collect.First(between, suspectsKept), l.describeCommit)
		}
		shifts = append(shifts, shift)
	}
	return shifts
}

// commitsBetween lists the default branch's commits after one run's, up to another's, whether or not the job
// succeeded on them.
func (l *levels) commitsBetween(from, to *history.Run) history.Runs {
	first, fromKnown := l.commitIndex[from.SHA]
	last, toKnown := l.commitIndex[to.SHA]
	if !fromKnown || !toKnown || last <= first {
		return nil
	}
	return l.commits[first+1 : last+1]
}

func (l *levels) describeCommit(r *history.Run) history.Commit {
	commit := l.view.CommitOf(r)
	if r.Event != history.Push {
		commit.Title = "" // only a push's run has its commit's title
	}
	return commit
}
