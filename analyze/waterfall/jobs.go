package waterfall

import (
	"cmp"
	"slices"
	"strings"

	"almanac/analyze/history"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// handOver is the longest that GitHub is taken to need, to queue a job after the last one that it needs has ended.
const handOver = utc.Minute

// Job is one job of an attempt. Its times are 0 if it neither waited nor ran.
type Job struct {
	Name  string
	State State
	// Queued is counted from the attempt's start. Waited and Ran are lengths.
	Queued utc.Time
	Waited utc.Time
	Ran    utc.Time
	// OnPath is set if it is in the chain of jobs that set the attempt's length.
	OnPath bool
}

// State is how a job ended.
type State string

// The states.
const (
	Passed      State = "passed"
	Failed      State = "failed"
	TimedOut    State = "timed out"
	NoRunner    State = "never got a runner"
	Cancelled   State = "cancelled"
	Skipped     State = "skipped"
	CarriedOver State = "not run again"
	Unfinished  State = "not finished"
	Other       State = "ended with no verdict"
)

func describeJobs(a *history.Attempt) []Job {
	path := longestPath(a)
	failed := a.Failures()
	jobs := collect.Map(a.Jobs, func(j *history.Job) Job {
		job := Job{Name: j.Name, State: stateOf(j), OnPath: slices.Contains(path, j)}
		if j.NeverStarted() && slices.Contains(failed, j) {
			job.State = NoRunner
		}
		job.setTimes(a, j)
		return job
	})
	slices.SortStableFunc(jobs, inOrderOfTime)
	return jobs
}

func (job *Job) setTimes(a *history.Attempt, j *history.Job) {
	if !tookTime(j) {
		return
	}
	queued := max(j.Queued(), a.Started)
	started := max(j.Started, queued)
	if j.NeverStarted() {
		started = max(j.Completed, queued)
	}
	job.Queued = queued - a.Started
	job.Waited = started - queued
	job.Ran = max(j.Completed-started, 0)
}

// inOrderOfTime puts the jobs that took no time last.
func inOrderOfTime(a, b Job) int {
	aIdle := a.Waited+a.Ran == 0
	bIdle := b.Waited+b.Ran == 0
	switch {
	case aIdle && !bIdle:
		return 1
	case bIdle && !aIdle:
		return -1
	}
	return cmp.Or(cmp.Compare(a.Queued, b.Queued), strings.Compare(a.Name, b.Name))
}

func stateOf(j *history.Job) State {
	switch {
	case j.Succeeded():
		return Passed
	case j.CarriedOver:
		return CarriedOver
	case j.Status != data.Completed:
		return Unfinished
	case j.TimedOut():
		return TimedOut
	case j.Failed():
		return Failed
	case j.Cancelled():
		return Cancelled
	case j.Conclusion == data.Skipped:
		return Skipped
	case j.Conclusion == data.Success: // though no runner is known to have worked on it
		return Passed
	}
	return Other
}

func tookTime(j *history.Job) bool {
	return j.Ran() || j.NeverStarted()
}

// longestPath goes back from the job that ended last. GitHub does not say what a job needs, so it is taken to have
// waited for the job that ended just before it was queued.
func longestPath(a *history.Attempt) []*history.Job {
	if !a.Done() {
		return nil
	}
	jobs := collect.Filter(a.Jobs, tookTime)
	slices.SortStableFunc(jobs, func(x, y *history.Job) int { return cmp.Compare(y.Completed, x.Completed) })
	var path []*history.Job
	for _, j := range jobs {
		if len(path) == 0 || ledTo(j, path[len(path)-1]) {
			path = append(path, j)
		}
	}
	return path
}

func ledTo(earlier, later *history.Job) bool {
	gap := later.Queued() - earlier.Completed
	return gap >= 0 && gap <= handOver
}
