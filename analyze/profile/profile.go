// Package profile gathers all that the counted runs say about each workflow and each job.
package profile

import (
	"cmp"
	"slices"
	"strings"

	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/analyze/timing"
	"almanac/internal/collect"
	"almanac/internal/parallel"
	"almanac/internal/utc"
)

const (
	// mostJobs bounds the profiles of a repository whose jobs' names change from run to run.
	mostJobs   = 500
	mostPoints = 400
)

// Profiles has the workflows and the jobs, those with the most runner time first.
type Profiles struct {
	Workflows   []*Profile
	Jobs        []*Profile
	JobsLeftOut int
}

// Profile is one workflow, whose turns are its attempts, or one job, whose turns are the times that it was queued.
type Profile struct {
	Workflow string
	Job      string // empty for a workflow

	Outcomes Outcomes
	// FailureRate is of the turns that passed or failed.
	FailureRate stats.Estimate
	// RunnerSeconds is its time on runners, and FailedSeconds the part of that in turns that failed.
	RunnerSeconds float64
	FailedSeconds float64
	// Duration is of its successes. A workflow's are those that ran every job.
	Duration stats.Spread
	// Wait is for a runner. A workflow's is that of its jobs.
	Wait stats.Spread
	Days []Day

	// Points is its turns that have a duration, oldest first. If they are too many, it has an even sample of those
	// that passed and one of those that failed, and PointsLeftOut counts the rest.
	Points        []Point
	PointsLeftOut int

	Causes   []Cause   // the commonest
	Failures []Failure // the newest, newest first
	Steps    []Step    // a job's, in their order
	Runners  []Runner  // a job's, those with the most failures first
}

// Outcomes counts turns.
type Outcomes struct {
	Passed int
	Failed int
	// Recovered is the part of Failed that passed on a re-run.
	Recovered int
	Cancelled int
}

// Day is the turns of one day's runs.
type Day struct {
	Day      utc.Time
	Outcomes Outcomes
	Wait     stats.Spread
	// RunID is the newest run with a failure or, if there is none, the newest.
	RunID int64
}

// Point is how long one turn took.
type Point struct {
	RunID     int64
	At        utc.Time // when its run was created
	Seconds   float64
	Failed    bool
	OnDefault bool
}

// gathered is a profile while its turns are added.
type gathered struct {
	Profile
	calendar history.Calendar
	waits    [][]float64 // by day
	jobs     []history.Failure
	failures []history.Failure
}

// Gather profiles the counted runs.
func Gather(v history.View) Profiles {
	calendar := v.Counted.Calendar()
	all := map[history.JobKey]*gathered{}
	entry := func(key history.JobKey) *gathered {
		if all[key] == nil {
			all[key] = &gathered{Profile: Profile{Workflow: key.Workflow, Job: key.Name}, calendar: calendar}
		}
		return all[key]
	}
	attempts := map[string][]history.Failure{}
	for r, a := range v.Counted.Attempts() {
		if !a.Decisive() && a.Outcome != history.Stopped {
			continue
		}
		entry(history.JobKey{Workflow: r.Workflow})
		attempts[r.Workflow] = append(attempts[r.Workflow], history.Failure{Run: r, Attempt: a})
		for _, j := range a.Jobs {
			if j.Name != "" && (j.Ran() || j.NeverStarted()) {
				g := entry(r.Key(j))
				g.jobs = collect.Append(g.jobs, history.Failure{Run: r, Attempt: a, Job: j})
			}
		}
	}

	var workflows, jobs []*gathered
	for _, g := range all {
		if g.Job == "" {
			workflows = append(workflows, g)
		} else {
			g.RunnerSeconds = runnerSeconds(g.jobs)
			jobs = append(jobs, g)
		}
	}
	slices.SortFunc(jobs, costliestFirst)
	kept := collect.First(jobs, mostJobs)
	parallel.Do(kept, func(g *gathered) { g.describeJob(v) })
	parallel.Do(workflows, func(g *gathered) { g.describeWorkflow(v, attempts[g.Workflow]) })
	slices.SortFunc(workflows, costliestFirst)

	finished := func(g *gathered) *Profile { return new(g.Profile) }
	return Profiles{
		Workflows:   collect.Map(workflows, finished),
		Jobs:        collect.Map(kept, finished),
		JobsLeftOut: len(jobs) - len(kept),
	}
}

func costliestFirst(a, b *gathered) int {
	return cmp.Or(
		cmp.Compare(b.RunnerSeconds, a.RunnerSeconds),
		strings.Compare(a.Workflow, b.Workflow),
		strings.Compare(a.Job, b.Job),
	)
}

func runnerSeconds(turns []history.Failure) float64 {
	seconds := 0.0
	for _, turn := range turns {
		if turn.Job.Ran() {
			seconds += turn.Job.Seconds()
		}
	}
	return seconds
}

func (g *gathered) begin(turns int) {
	g.Points = slices.Grow(g.Points, turns)
	g.waits = make([][]float64, len(g.calendar))
	g.Days = collect.Map(g.calendar, func(day utc.Time) Day { return Day{Day: day} })
}

func (g *gathered) describeJob(v history.View) {
	g.begin(len(g.jobs))
	for _, turn := range g.jobs {
		j := turn.Job
		g.addWait(turn.Run, j)
		failed := j.Failed() || j.NeverStarted() && slices.Contains(turn.Attempt.Failures(), j)
		switch {
		case failed:
			g.count(turn.Run, oneFailure(turn.Recovered()))
			g.failures = append(g.failures, turn)
		case j.Succeeded():
			g.count(turn.Run, Outcomes{Passed: 1})
		case j.Cancelled():
			g.count(turn.Run, Outcomes{Cancelled: 1})
		}
		if j.Decided() {
			g.addPoint(turn.Run, j.Seconds(), failed)
		}
	}
	g.FailedSeconds = runnerSeconds(g.failures)
	g.Steps = describeSteps(g.jobs)
	g.Runners = describeRunners(g.jobs)
	g.finish(v)
}

func (g *gathered) describeWorkflow(v history.View, attempts []history.Failure) {
	g.begin(len(attempts))
	for _, turn := range attempts {
		r, a := turn.Run, turn.Attempt
		g.RunnerSeconds += a.JobSeconds()
		for _, j := range a.Jobs {
			g.addWait(r, j)
		}
		for _, j := range a.Failures() {
			g.failures = append(g.failures, history.Failure{Run: r, Attempt: a, Job: j})
		}
		seconds, whole := timing.WholeSeconds(a)
		switch {
		case a.Red():
			g.count(r, oneFailure(r.Latest().Outcome == history.Succeeded))
			g.FailedSeconds += a.JobSeconds()
		case a.Outcome == history.Succeeded:
			g.count(r, Outcomes{Passed: 1})
		default:
			g.count(r, Outcomes{Cancelled: 1})
		}
		if whole || a.Red() && a.LastJob() != nil {
			g.addPoint(r, seconds, a.Red())
		}
	}
	g.finish(v)
}

func oneFailure(recovered bool) Outcomes {
	if recovered {
		return Outcomes{Failed: 1, Recovered: 1}
	}
	return Outcomes{Failed: 1}
}

func (o *Outcomes) add(more Outcomes) {
	o.Passed += more.Passed
	o.Failed += more.Failed
	o.Recovered += more.Recovered
	o.Cancelled += more.Cancelled
}

func (g *gathered) count(r *history.Run, outcome Outcomes) {
	g.Outcomes.add(outcome)
	day := &g.Days[g.calendar.Index(r.Created)]
	day.Outcomes.add(outcome)
	if outcome.Failed > 0 || day.Outcomes.Failed == 0 {
		day.RunID = r.ID
	}
}

func (g *gathered) addWait(r *history.Run, j *history.Job) {
	if seconds, known := j.Wait(); known {
		day := g.calendar.Index(r.Created)
		g.waits[day] = append(g.waits[day], seconds)
	}
}

func (g *gathered) addPoint(r *history.Run, seconds float64, failed bool) {
	point := Point{RunID: r.ID, At: r.Created, Seconds: seconds, Failed: failed, OnDefault: r.OnDefault}
	g.Points = append(g.Points, point)
}

func (g *gathered) finish(v history.View) {
	g.FailureRate = stats.Rate(g.Outcomes.Failed, g.Outcomes.Passed+g.Outcomes.Failed)
	g.Wait = stats.SpreadOf(slices.Concat(g.waits...))
	for i := range g.Days {
		g.Days[i].Wait = stats.SpreadOf(g.waits[i])
	}
	passed := collect.Filter(g.Points, func(p Point) bool { return !p.Failed })
	failed := collect.Filter(g.Points, func(p Point) bool { return p.Failed })
	g.Duration = stats.SpreadOf(collect.Map(passed, func(p Point) float64 { return p.Seconds }))
	if all := len(g.Points); all > mostPoints {
		failed = evenSample(failed, mostPoints/4)
		g.Points = slices.Concat(evenSample(passed, mostPoints-len(failed)), failed)
		slices.SortStableFunc(g.Points, func(a, b Point) int { return cmp.Compare(a.At, b.At) })
		g.PointsLeftOut = all - len(g.Points)
	}
	g.Causes = describeCauses(v, g.failures)
	g.Failures = newestFailures(v, g.failures)
	*g = gathered{Profile: g.Profile} // the rest is large, and the other profiles need its memory
}

// evenSample takes points at even steps, the newest among them.
func evenSample(points []Point, most int) []Point {
	if len(points) <= most {
		return points
	}
	sample := make([]Point, most)
	for i := range sample {
		sample[i] = points[(i+1)*len(points)/most-1]
	}
	return sample
}
