package history

import (
	"strings"

	"almanac/data"
	"almanac/internal/utc"
)

// JobKey names a job across runs.
type JobKey struct {
	Workflow string
	Name     string
}

// Job is one job of one attempt.
type Job struct {
	data.Job
	// Steps has those that succeeded or failed. They are read only for the runs of the window.
	Steps []Step
	// Notes has the messages of its annotations.
	Notes []string
	// Summary is set for a job that only reports on the others, as a required check does.
	Summary bool
	Timeout Timeout

	hadStep bool
	// evidence is nil if the job succeeded or was skipped.
	evidence *evidence
}

// Step is a step that succeeded or failed.
type Step struct {
	Name    string
	Seconds float32 // negative if unknown
	Failed  bool
}

// Timeout says whether a job ran out of time, and how that is known.
type Timeout uint8

// The ways in which a timeout is known.
const (
	NoTimeout       Timeout = iota
	TimeoutStated           // by the job's conclusion or its annotations
	TimeoutInferred         // from its times, as it has no annotations
)

// tookTime reports whether the job has a start and an end of its own. A partial re-run's copy has those of the
// original.
func (j *Job) tookTime() bool {
	if j.Status != data.Completed || j.Conclusion == data.Skipped || j.CarriedOver {
		return false
	}
	return j.Started != 0 && j.Started <= j.Completed
}

func (j *Job) hadRunner() bool {
	return j.Runner != "" || j.hadStep
}

// OnNamedRunner reports whether its runner's name stands for one machine. GitHub numbers its standard runners afresh
// for each job.
func (j *Job) OnNamedRunner() bool {
	return j.Runner != "" && j.Runner != "Hosted Agent" && !strings.HasPrefix(j.Runner, "GitHub Actions")
}

// Ran reports whether a runner worked on the job.
func (j *Job) Ran() bool {
	return j.tookTime() && j.hadRunner()
}

// NeverStarted reports whether the job ended in the queue. GitHub gives such a job a start time all the same.
func (j *Job) NeverStarted() bool {
	return j.tookTime() && !j.hadRunner() && j.Conclusion != data.Success
}

// Succeeded reports whether the job ran and succeeded.
func (j *Job) Succeeded() bool {
	return j.Ran() && j.Conclusion == data.Success
}

// TimedOut reports whether the job ran until its time was up.
func (j *Job) TimedOut() bool {
	return j.Timeout != NoTimeout
}

// Failed reports whether the job failed or timed out.
func (j *Job) Failed() bool {
	return j.Conclusion == data.Failure || j.Conclusion == data.TimedOut || j.TimedOut()
}

// Cancelled reports whether something other than its own time limit stopped the job.
func (j *Job) Cancelled() bool {
	return j.Conclusion == data.Cancelled && !j.TimedOut()
}

// Decided reports whether the job ran to a success, a failure or a timeout.
func (j *Job) Decided() bool {
	return j.Succeeded() || j.Ran() && j.Failed()
}

// RunningAt reports whether t lies within the job, allowing for GitHub's whole seconds.
func (j *Job) RunningAt(t utc.Time) bool {
	return j.Started <= t && t <= j.Completed+utc.Second
}

// Seconds is the duration of a job that ran.
func (j *Job) Seconds() float64 {
	return (j.Completed - j.Started).Seconds()
}

// Queued is when the job began to wait for a runner.
func (j *Job) Queued() utc.Time {
	if j.Created == 0 {
		return j.Started
	}
	return min(j.Created, j.Started)
}

// Wait is how many seconds the job waited for a runner. known is false if it neither ran nor waited.
func (j *Job) Wait() (seconds float64, known bool) {
	switch {
	case j.NeverStarted():
		return (j.Completed - j.Queued()).Seconds(), true
	case j.Ran() && j.Created != 0:
		return (j.Started - j.Queued()).Seconds(), true
	}
	return 0, false
}
