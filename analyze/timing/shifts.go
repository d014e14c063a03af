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
	for key, found := range findCandidates(v) {
		l.timelines[key] = &timeline{successes: found.successes}
	}
	parallel.Do(slices.Collect(maps.Values(l.timelines)), func(t *timeline) { *t = l.follow(t.successes) })
	return l
}

// candidates is the successes of one workflow or job that follow may choose from.
type candidates struct {
	successes series
	onDefault int
}

// wants is false for other branches' runs once the default branch has enough.
func (c *candidates) wants(r *history.Run) bool {
	return r.OnDefault || c.onDefault < fewestOnDefault
}

func (c *candidates) add(r *history.Run, seconds float64) {
	c.successes.add(r, seconds)
	if r.OnDefault {
		c.onDefault++
	}
}

// findCandidates times the attempts and jobs of the look-back. Waiting for a runner is no part of their times.
func findCandidates(v history.View) map[history.JobKey]*candidates {
	workflows := map[string]*candidates{}
	jobs := map[history.JobRef]*candidates{}
	for r, a := range v.Recent().Attempts() {
		if r.Fork {
			continue
		}
		if a.Whole() && a.End() <= v.Present() {
			if own := collect.Entry(workflows, r.Workflow); own.wants(r) {
				own.add(r, a.WorkSeconds())
			}
		}
		for _, j := range a.Jobs {
			if !j.Succeeded() || j.Completed > v.Present() || j.Name == "" {
				continue
			}
			if own := collect.Entry(jobs, j.Ref); own.wants(r) {
				own.add(r, j.Seconds())
			}
		}
	}
	all := map[history.JobKey]*candidates{}
	for workflow, own := range workflows {
		all[history.JobKey{Workflow: workflow}] = own
	}
	for ref, own := range jobs {
		all[ref.Value()] = own
	}
	return all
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
