package history

import (
	"strings"
	"unique"

	"almanac/data"
	"almanac/internal/utc"
)

// JobKey names a job across runs.
type JobKey struct {
	Workflow string
	Name     string
}

// JobRef stands for a JobKey, and is several times quicker as the key of a map.
type JobRef = unique.Handle[JobKey]

// Job is one job of one attempt. Dozens of rules walk over all jobs, so it holds only what most of them read, and fits
// one line of a processor's cache.
type Job struct {
	*particulars

	Ref       JobRef
	Name      string
	Created   utc.Time
	Started   utc.Time
	Completed utc.Time
	// CarriedOver is set for a partial re-run's copy of a job that was not run again.
	CarriedOver bool
	// Summary is set for a job that only reports on the others, as a required check does.
	Summary bool
	Timeout Timeout

	ending ending
	// tookTime is set if it has a start and an end of its own. A partial re-run's copy has those of the original.
	tookTime  bool
	hadRunner bool
	// onNamedRunner is set if its runner's name stands for one machine.
	onNamedRunner bool
}

// particulars is the rest of a Job.
type particulars struct {
	ID          int64
	Attempt     int32
	Status      string
	Conclusion  string
	Labels      string // runs-on, joined by commas
	Runner      string
	Annotations data.AnnotationState
	// Steps has those that succeeded or failed. They are read only for the runs of the window.
	Steps []Step
	// Notes has the messages of its annotations.
	Notes []string

	// evidence is nil if the job succeeded or was skipped.
	evidence *evidence
}

// ending is what the rules tell apart among GitHub's conclusions.
type ending uint8

const (
	endedOtherwise ending = iota // or not yet
	endedInSuccess
	endedInFailure
	endedCancelled
	endedSkipped
)

func endingOf(conclusion string) ending {
	switch conclusion {
	case data.Success:
		return endedInSuccess
	case data.Failure, data.TimedOut:
		return endedInFailure
	case data.Cancelled:
		return endedCancelled
	case data.Skipped:
		return endedSkipped
	}
	return endedOtherwise
}

// jobOf makes a job of a row, and keeps its particulars in rest. Its steps may yet show that it had a runner.
func jobOf(row *data.Job, ref JobRef, rest *particulars) Job {
	*rest = particulars{
		ID:          row.ID,
		Attempt:     row.Attempt,
		Status:      row.Status,
		Conclusion:  row.Conclusion,
		Labels:      row.Labels,
		Runner:      row.Runner,
		Annotations: row.Annotations,
	}
	ranItself := row.Status == data.Completed && row.Conclusion != data.Skipped && !row.CarriedOver
	return Job{
		particulars: rest,
		Ref:         ref,
		Name:        row.Name,
		Created:     row.Created,
		Started:     row.Started,
		Completed:   row.Completed,
		CarriedOver: row.CarriedOver,
		ending:      endingOf(row.Conclusion),
		tookTime:    ranItself && row.Started != 0 && row.Started <= row.Completed,
		hadRunner:   row.Runner != "",

		onNamedRunner: namesOneMachine(row.Runner),
	}
}

// namesOneMachine is false for GitHub's standard runners, which it numbers afresh for each job.
func namesOneMachine(runner string) bool {
	return runner != "" && runner != "Hosted Agent" && !strings.HasPrefix(runner, "GitHub Actions")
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

// OnNamedRunner reports whether its runner's name stands for one machine.
func (j *Job) OnNamedRunner() bool {
	return j.onNamedRunner
}

// Ran reports whether a runner worked on the job.
func (j *Job) Ran() bool {
	return j.tookTime && j.hadRunner
}

// NeverStarted reports whether the job ended in the queue. GitHub gives such a job a start time all the same.
func (j *Job) NeverStarted() bool {
	return j.tookTime && !j.hadRunner && j.ending != endedInSuccess
}

// Succeeded reports whether the job ran and succeeded.
func (j *Job) Succeeded() bool {
	return j.Ran() && j.ending == endedInSuccess
}

// Skipped reports whether the job's condition kept it from running.
func (j *Job) Skipped() bool {
	return j.ending == endedSkipped
}

// TimedOut reports whether the job ran until its time was up.
func (j *Job) TimedOut() bool {
	return j.Timeout != NoTimeout
}

// Failed reports whether the job failed or timed out.
func (j *Job) Failed() bool {
	return j.ending == endedInFailure || j.TimedOut()
}

// Cancelled reports whether something other than its own time limit stopped the job.
func (j *Job) Cancelled() bool {
	return j.ending == endedCancelled && !j.TimedOut()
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
