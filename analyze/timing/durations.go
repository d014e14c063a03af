package timing

import (
	"cmp"
	"slices"
	"strings"

	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/internal/collect"
	"almanac/internal/parallel"
	"almanac/internal/utc"
)

// Timed is the successes of a workflow, a job or a step.
type Timed struct {
	Workflow string `json:"workflow"`
	Job      string `json:"job,omitzero"`
	Step     string `json:"step,omitzero"`
	stats.Spread
	// TotalSeconds is the time of all its successes together.
	TotalSeconds float64 `json:"total_seconds"`
	// Trend is the median of the later half over that of the earlier, less 1. It is nil if there are too few.
	Trend *float64 `json:"trend"`
	// Shifts is those of the look-back, oldest first, whatever the filter. A step's are those of the counted runs.
	Shifts []Shift `json:"shifts"`
	// Shift is the newest of them, if it came in the window.
	Shift *Shift `json:"shift"`
	// FinishedLast counts the successful attempts that waited for this job, out of Attempts.
	FinishedLast int     `json:"finished_last,omitzero"`
	Attempts     int     `json:"attempts,omitzero"`
	SlowestRun   int64   `json:"slowest_run"`
	RunIDs       []int64 `json:"run_ids"` // the newest
	// Daily is a workflow's median on each day of Runtime.Daily.
	Daily []*float64 `json:"daily_p50_seconds,omitempty"`

	successes series
}

const (
	runIDsKept = 5
	stepsKept  = 100
)

// success is how long something took in one run.
type success struct {
	run     *history.Run
	seconds float64
}

// series is in order of run.
type series []success

func (s *series) add(r *history.Run, seconds float64) {
	*s = collect.Append(*s, success{run: r, seconds: seconds})
}

func (s series) seconds() []float64 {
	return collect.Map(s, func(one success) float64 { return one.seconds })
}

func (s series) median() float64 {
	return stats.Percentile(s.seconds(), 50)
}

func (s series) slowest() success {
	return slices.MaxFunc(s, func(a, b success) int { return cmp.Compare(a.seconds, b.seconds) })
}

// WholeSeconds is how long an attempt took from its start. whole is false unless it succeeded and ran all its jobs.
func WholeSeconds(a *history.Attempt) (seconds float64, whole bool) {
	return (a.End() - a.Started).Seconds(), a.Whole()
}

func (rt *Runtime) addDurations(v history.View, known *levels) {
	jobs, steps := timeJobs(v.Counted, v.Config.Runtime.SlowStep.Seconds())
	rt.Workflows = slowestFirst(timeWorkflows(v.Counted))
	rt.Jobs = slowestFirst(jobs)
	rt.Steps = collect.First(slowestFirst(steps), stepsKept)
	parallel.Do(slices.Concat(rt.Workflows, rt.Jobs, rt.Steps), func(t *Timed) {
		t.describe(v.Config.Runtime.MinRuns)
		t.addShifts(known, v.Window)
		t.successes = nil
	})
}

func timeWorkflows(runs history.Runs) []*Timed {
	calendar := runs.Calendar()
	var workflows []*Timed
	for workflow, own := range runs.ByWorkflow() {
		t := &Timed{Workflow: workflow}
		for r, a := range own.Attempts() {
			if seconds, whole := WholeSeconds(a); whole {
				t.successes.add(r, seconds)
			}
		}
		if len(t.successes) > 0 {
			t.Daily = t.successes.dailyMedians(calendar)
			workflows = append(workflows, t)
		}
	}
	return workflows
}

// timedJob is a job with its steps, by name.
type timedJob struct {
	Timed
	steps collect.Cycle[string, series]
}

// timeJobs times every job, and those of their steps whose median is at least slowStep seconds.
func timeJobs(runs history.Runs, slowStep float64) (jobs, steps []*Timed) {
	byRef := map[history.JobRef]*timedJob{}
	for r, a := range runs.Attempts() {
		whole := a.Whole()
		last := a.LastJob()
		for _, j := range a.Jobs {
			if !j.Succeeded() {
				continue
			}
			t := byRef[j.Ref]
			if t == nil {
				t = &timedJob{Timed: Timed{Workflow: r.Workflow, Job: j.Name}}
				byRef[j.Ref] = t
			}
			t.successes.add(r, j.Seconds())
			t.addSteps(r, j.Steps)
			if whole {
				t.Attempts++
			}
			if whole && j == last {
				t.FinishedLast++
			}
		}
	}
	for _, t := range byRef {
		jobs = append(jobs, new(t.Timed))
		steps = append(steps, t.slowSteps(slowStep)...)
	}
	return jobs, steps
}

func (t *timedJob) addSteps(r *history.Run, steps []history.Step) {
	for _, s := range steps {
		if !s.Failed && s.Seconds >= 0 {
			t.steps.Entry(s.Name).add(r, float64(s.Seconds))
		}
	}
}

func (t *timedJob) slowSteps(slowStep float64) []*Timed {
	var slow []*Timed
	for _, name := range t.steps.Keys() {
		successes := *t.steps.Entry(name)
		// Most steps are never slow, which shows without the sort that a median takes.
		if successes.slowest().seconds >= slowStep && successes.median() >= slowStep {
			slow = append(slow, &Timed{Workflow: t.Workflow, Job: t.Job, Step: name, successes: successes})
		}
	}
	return slow
}

func (s series) dailyMedians(calendar history.Calendar) []*float64 {
	days := make([][]float64, len(calendar))
	for _, one := range s {
		day := calendar.Index(one.run.Created)
		days[day] = append(days[day], one.seconds)
	}
	return collect.Map(days, func(seconds []float64) *float64 { return stats.SpreadOf(seconds).P50 })
}

// slowestFirst fills in the percentiles, and sorts by the median.
func slowestFirst(all []*Timed) []*Timed {
	parallel.Do(all, func(t *Timed) { t.Spread = stats.SpreadOf(t.successes.seconds()) })
	slices.SortFunc(all, func(a, b *Timed) int {
		return cmp.Or(
			cmp.Compare(*b.P50, *a.P50),
			strings.Compare(a.Workflow, b.Workflow),
			strings.Compare(a.Job, b.Job),
			strings.Compare(a.Step, b.Step),
		)
	})
	return all
}

func (t *Timed) describe(minRuns int) {
	t.SlowestRun = t.successes.slowest().run.ID
	for _, one := range t.successes {
		t.TotalSeconds += one.seconds
	}
	for _, one := range collect.Last(t.successes, runIDsKept) {
		t.RunIDs = append(t.RunIDs, one.run.ID)
	}
	half := t.N / 2
	if half < minRuns {
		return
	}
	if earlier := t.successes[:half].median(); earlier > 0 {
		t.Trend = new(t.successes[half:].median()/earlier - 1)
	}
}

func (t *Timed) addShifts(known *levels, window utc.Span) {
	if t.Step != "" {
		t.Shifts = known.follow(t.successes).shifts
	} else if own := known.timelines[history.JobKey{Workflow: t.Workflow, Name: t.Job}]; own != nil {
		t.Shifts = own.shifts
	}
	if len(t.Shifts) == 0 {
		return
	}
	if newest := &t.Shifts[len(t.Shifts)-1]; window.Holds(newest.At) {
		t.Shift = newest
	}
}
