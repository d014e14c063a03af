// Package timing judges how long CI takes and what it costs. docs/figures.md defines each figure.
package timing

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/analyze/verdict"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/parallel"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// Runtime is the record's figures about time.
type Runtime struct {
	JobSeconds      float64 `json:"job_seconds"`
	RerunJobSeconds float64 `json:"rerun_job_seconds"`
	Waste           Waste   `json:"waste"`
	Daily           []Day   `json:"daily"`

	Workflows []*Timed  `json:"workflows"`
	Jobs      []*Timed  `json:"jobs"`
	Steps     []*Timed  `json:"steps"`
	Queues    []Queue   `json:"queues"`
	Budgets   []*Budget `json:"budgets"`

	Pulls      Pulls       `json:"pull_requests"`
	MergeQueue *MergeQueue `json:"merge_queue"`
	Duplicates *Duplicates `json:"duplicates"`
	Suites     []*Suite    `json:"suites"`
}

// Day is the runner time of one day's runs.
type Day struct {
	Day             utc.Time `json:"day"`
	JobSeconds      float64  `json:"job_seconds"`
	RerunJobSeconds float64  `json:"rerun_job_seconds"`
}

// Timed is the successes of a workflow, a job or a step.
type Timed struct {
	Workflow string `json:"workflow"`
	Job      string `json:"job,omitzero"`
	Step     string `json:"step,omitzero"`
	stats.Spread
	// Trend is the median of the later half over that of the earlier, less 1.
	Trend *float64 `json:"trend"`
	Shift *Shift   `json:"shift"`
	// FinishedLast counts the successful attempts that waited for this job, out of Attempts.
	FinishedLast int     `json:"finished_last,omitzero"`
	Attempts     int     `json:"attempts,omitzero"`
	SlowestRun   int64   `json:"slowest_run"`
	RunIDs       []int64 `json:"run_ids"` // the newest
	// Daily is a workflow's median on each day of Runtime.Daily.
	Daily []*float64 `json:"daily_p50_seconds,omitempty"`

	seconds []float64
	runs    []*history.Run
}

// Shift is a change of level.
type Shift struct {
	At     utc.Time `json:"at"`
	RunID  int64    `json:"run_id"` // the first at the new level
	SHA    string   `json:"sha"`
	Before float64  `json:"before_seconds"`
	After  float64  `json:"after_seconds"`
}

// Queue is how long the jobs with some runs-on labels waited for a runner.
type Queue struct {
	Labels string `json:"labels"`
	stats.Spread
}

const (
	runIDsKept = 5
	stepsKept  = 100
)

// Input is what time is judged from.
type Input struct {
	Repo   *data.Repo
	Window utc.Span
	// History reaches back before the window, as the runs of its pull requests may.
	History *history.History
	Heads   []*verdict.Head // of the whole history
}

// Judge describes the time of a window's runs.
func Judge(in Input, c *config.Constants, alerts *alert.List) (Runtime, error) {
	runs := in.History.Runs.Within(in.Window)
	calendar := runs.Calendar()
	out := Runtime{Waste: findWaste(in), Queues: queues(runs), Pulls: judgePulls(in), MergeQueue: judgeMergeQueue(in, &c.Runtime, alerts)}
	for _, day := range calendar {
		out.Daily = append(out.Daily, Day{Day: day})
	}
	for _, r := range runs {
		all, again, day := history.JobSeconds(r.Attempts), history.JobSeconds(r.Reruns()), &out.Daily[calendar.Index(r.Created)]
		out.JobSeconds, out.RerunJobSeconds = out.JobSeconds+all, out.RerunJobSeconds+again
		day.JobSeconds, day.RerunJobSeconds = day.JobSeconds+all, day.RerunJobSeconds+again
	}
	out.time(runs, calendar, &c.Runtime)
	for _, w := range out.Workflows {
		if s := w.Shift; s != nil && s.After > s.Before {
			alerts.Raise(alert.Warning, "runtime-shift", w.Workflow, "Its median went from %s to %s, starting with commit %s on %s.",
				words.Duration(s.Before), words.Duration(s.After), words.Short(s.SHA), s.At.Date())
		}
	}
	var err error
	if out.Budgets, err = judgeBudgets(in.Repo, runs, in.Window, c, alerts); err != nil {
		return out, err
	}
	out.Suites, out.Duplicates, err = judgeSuites(in, &c.Unique, alerts)
	return out, err
}

// WholeSeconds is how long an attempt took from its start, if it succeeded and ran all its jobs itself.
func WholeSeconds(a *history.Attempt) (float64, bool) {
	whole := a.Conclusion == data.Success && a.LastJob() != nil && !slices.ContainsFunc(a.Jobs, func(j *history.Job) bool { return j.CarriedOver })
	return (a.End() - a.Started).Seconds(), whole
}

func (rt *Runtime) time(runs history.Runs, calendar history.Calendar, c *config.Runtime) {
	type job struct {
		Timed
		steps map[string]*Timed
	}
	workflows, jobs := map[string]*Timed{}, map[[2]string]*job{}
	for _, r := range runs {
		for _, a := range r.Attempts {
			seconds, whole := WholeSeconds(a)
			if whole {
				collect.Entry(workflows, r.Workflow).add(r, seconds)
			}
			last := a.LastJob()
			for _, j := range a.Jobs {
				if !j.Succeeded() {
					continue
				}
				own := collect.Entry(jobs, [2]string{r.Workflow, j.Name})
				own.add(r, j.Seconds())
				own.Attempts, own.FinishedLast = own.Attempts+stats.One(whole), own.FinishedLast+stats.One(whole && j == last)
				for _, s := range j.Steps {
					if own.steps == nil {
						own.steps = map[string]*Timed{}
					}
					if !s.Failed && s.Seconds >= 0 {
						collect.Entry(own.steps, s.Name).add(r, float64(s.Seconds))
					}
				}
			}
		}
	}
	for name, w := range workflows {
		w.Workflow, w.Daily = name, w.dailyMedians(calendar)
		rt.Workflows = append(rt.Workflows, w)
	}
	for key, j := range jobs {
		j.Workflow, j.Job = key[0], key[1]
		rt.Jobs = append(rt.Jobs, &j.Timed)
		for name, s := range j.steps {
			if slow := c.SlowStep.Seconds(); slices.Max(s.seconds) >= slow && stats.Percentile(s.seconds, 50) >= slow {
				s.Workflow, s.Job, s.Step = key[0], key[1], name
				rt.Steps = append(rt.Steps, s)
			}
		}
	}
	rt.Workflows, rt.Jobs, rt.Steps = describe(rt.Workflows, math.MaxInt, c), describe(rt.Jobs, math.MaxInt, c), describe(rt.Steps, stepsKept, c)
}

func (t *Timed) add(r *history.Run, seconds float64) {
	t.seconds, t.runs = append(t.seconds, seconds), append(t.runs, r)
}

func (t *Timed) dailyMedians(calendar history.Calendar) []*float64 {
	days, medians := make([][]float64, len(calendar)), make([]*float64, len(calendar))
	for i, r := range t.runs {
		days[calendar.Index(r.Created)] = append(days[calendar.Index(r.Created)], t.seconds[i])
	}
	for i, seconds := range days {
		medians[i] = stats.SpreadOf(seconds).P50
	}
	return medians
}

// describe fills in the figures of the slowest few, and sorts them slowest first.
func describe(all []*Timed, most int, c *config.Runtime) []*Timed {
	for _, t := range all {
		t.Spread = stats.SpreadOf(t.seconds)
	}
	slices.SortFunc(all, func(a, b *Timed) int {
		return cmp.Or(cmp.Compare(*b.P50, *a.P50), strings.Compare(a.Workflow, b.Workflow), strings.Compare(a.Job, b.Job), strings.Compare(a.Step, b.Step))
	})
	all = collect.First(all, most)
	_ = parallel.Each(all, func(t *Timed) error { // it cannot fail
		t.SlowestRun = t.runs[slices.Index(t.seconds, slices.Max(t.seconds))].ID
		for _, r := range collect.Last(t.runs, runIDsKept) {
			t.RunIDs = append(t.RunIDs, r.ID)
		}
		if half := t.N / 2; half >= c.MinRuns && stats.Percentile(t.seconds[:half], 50) > 0 {
			t.Trend = new(stats.Percentile(t.seconds[half:], 50)/stats.Percentile(t.seconds[:half], 50) - 1)
		}
		t.Shift, t.seconds, t.runs = t.findShift(c), nil, nil
		return nil
	})
	return all
}

// minShift keeps a job of a few seconds from shifting by the clock's rounding.
const minShift = 5

func (t *Timed) findShift(c *config.Runtime) *Shift {
	at, evidence := stats.LevelChange(t.seconds)
	if at == 0 || evidence < c.ShiftEvidence {
		return nil
	}
	before, after := stats.Percentile(t.seconds[:at], 50), stats.Percentile(t.seconds[at:], 50)
	if math.Abs(after-before) < max(c.ShiftShare*before, minShift) {
		return nil
	}
	return &Shift{t.runs[at].Created, t.runs[at].ID, t.runs[at].SHA, before, after}
}

func queues(runs history.Runs) []Queue {
	waits := map[string][]float64{}
	for _, r := range runs {
		for _, a := range r.Attempts {
			for _, j := range a.Jobs {
				if j.Ran() && j.Created != 0 && j.Runner != "" {
					waits[j.Labels] = append(waits[j.Labels], max(j.Started-j.Created, 0).Seconds())
				}
			}
		}
	}
	var out []Queue
	for _, labels := range collect.SortedKeys(waits) {
		out = append(out, Queue{labels, stats.SpreadOf(waits[labels])})
	}
	return out
}
