// Package history joins the store's rows into runs, and holds the rules about a single run.
package history

import (
	"cmp"
	"slices"

	"almanac/data"
	"almanac/internal/utc"
)

// Run is a workflow run with all that belongs to it.
type Run struct {
	data.Run
	Attempts  []*Attempt
	Artifacts []*Artifact
	// PullNumber is the pull request that it tested, also in the merge queue, or 0.
	PullNumber int
	// OnDefault is set for a run of the default branch that is no fork's and no pull request's.
	OnDefault bool
	// Cohort is its event, and for a pull request its route if routes are configured.
	Cohort string
}

// Attempt is one try of a run. Its jobs leave out check runs.
type Attempt struct {
	data.Attempt
	Jobs      []*Job
	Artifacts []*Artifact
}

// Job is a job with its steps.
type Job struct {
	data.Job
	Steps []Step
}

// Step is a step that succeeded or failed.
type Step struct {
	Name    string
	Seconds float32 // negative if unknown
	Failed  bool
}

// Artifact is an upload and where it belongs.
type Artifact struct {
	data.Artifact
	Run     *Run
	Attempt *Attempt
	Lane    string // set if it has tests
}

// Colour sums up a run.
type Colour string

// The colours.
const (
	Running   Colour = "running"
	Red       Colour = "red"
	Yellow    Colour = "yellow"
	Green     Colour = "green"
	Cancelled Colour = "cancelled"
	Other     Colour = "other"
)

// Ran reports whether the job did work of its own, with times to show for it.
func (j *Job) Ran() bool {
	return j.Status == data.Completed && j.Conclusion != data.Skipped && !j.CarriedOver && j.Started != 0 && j.Started <= j.Completed
}

// Succeeded reports whether the job ran and succeeded.
func (j *Job) Succeeded() bool { return j.Ran() && j.Conclusion == data.Success }

// Failed reports whether the job failed or timed out.
func (j *Job) Failed() bool { return j.Conclusion == data.Failure || j.Conclusion == data.TimedOut }

// RunningAt reports whether t lies within the job, allowing for GitHub's whole seconds.
func (j *Job) RunningAt(t utc.Time) bool { return j.Started <= t && t <= j.Completed+utc.Second }

// Seconds is the duration of a job that ran.
func (j *Job) Seconds() float64 { return (j.Completed - j.Started).Seconds() }

// Red reports whether the attempt failed, or was cancelled after one of its jobs had.
func (a *Attempt) Red() bool {
	switch a.Conclusion {
	case data.Failure, data.TimedOut, data.StartupFailure:
		return true
	case data.Cancelled:
		return slices.ContainsFunc(a.Jobs, (*Job).Failed)
	}
	return false
}

// PassedOnRetry reports whether one of the attempt's reports shows a flaky pass.
func (a *Attempt) PassedOnRetry() bool {
	return slices.ContainsFunc(a.Artifacts, func(f *Artifact) bool { return f.Flaky > 0 })
}

// JobSeconds is the runner time of the attempt.
func (a *Attempt) JobSeconds() float64 {
	seconds := 0.0
	for _, j := range a.Jobs {
		if j.Ran() {
			seconds += j.Seconds()
		}
	}
	return seconds
}

// LastJob is the job that finished last, or nil if none ran.
func (a *Attempt) LastJob() *Job {
	var last *Job
	for _, j := range a.Jobs {
		if j.Ran() && (last == nil || j.Completed > last.Completed) {
			last = j
		}
	}
	return last
}

// End is when the attempt's last job ended. GitHub's own time is the fallback, as it can move months later.
func (a *Attempt) End() utc.Time {
	if last := a.LastJob(); last != nil {
		return max(last.Completed, a.Started)
	}
	return max(a.Updated, a.Started)
}

// Latest is the run's last attempt.
func (r *Run) Latest() *Attempt { return r.Attempts[len(r.Attempts)-1] }

// Decisive is the attempts from the first that was red or succeeded. It is empty if there is none.
func (r *Run) Decisive() []*Attempt {
	for i, a := range r.Attempts {
		if a.Red() || a.Conclusion == data.Success {
			return r.Attempts[i:]
		}
	}
	return nil
}

// Reruns is the completed attempts after the first decisive one.
func (r *Run) Reruns() []*Attempt {
	decisive := r.Decisive()
	if len(decisive) > 1 && !r.Latest().Done() {
		decisive = decisive[:len(decisive)-1]
	}
	return decisive[min(1, len(decisive)):]
}

// Judged reports whether the run has a decisive attempt.
func (r *Run) Judged() bool { return len(r.Decisive()) > 0 }

// FirstAttemptGreen reports whether the first decisive attempt succeeded with no pass on retry.
func (r *Run) FirstAttemptGreen() bool {
	decisive := r.Decisive()
	return len(decisive) > 0 && decisive[0].Conclusion == data.Success && !decisive[0].PassedOnRetry()
}

// Opening is the first attempt that was not held for approval, or nil. later is those after it.
func (r *Run) Opening() (opening *Attempt, later []*Attempt) {
	for i, a := range r.Attempts {
		if a.Conclusion != data.ActionRequired {
			return a, r.Attempts[i+1:]
		}
	}
	return nil, nil
}

// Colour sums up the run. A pass after any retry is yellow, never green.
func (r *Run) Colour() Colour {
	switch latest := r.Latest(); {
	case !latest.Done():
		return Running
	case latest.Red():
		return Red
	case latest.Conclusion == data.Cancelled:
		return Cancelled
	case latest.Conclusion != data.Success:
		return Other
	case slices.ContainsFunc(r.Attempts, func(a *Attempt) bool { return a.Red() || a.PassedOnRetry() }):
		return Yellow
	}
	return Green
}

// ColourOfTests sums up one job's reports by the same rule.
func ColourOfTests(failed, flaky int) Colour {
	switch {
	case failed > 0:
		return Red
	case flaky > 0:
		return Yellow
	}
	return Green
}

// JobSeconds is the runner time of some attempts.
func JobSeconds(attempts []*Attempt) float64 {
	seconds := 0.0
	for _, a := range attempts {
		seconds += a.JobSeconds()
	}
	return seconds
}

// IsPull reports whether a pull request's own event started the run.
func (r *Run) IsPull() bool { return r.Event == "pull_request" }

// PerChange reports whether the run tested a change, as opposed to a schedule or a request.
func (r *Run) PerChange() bool { return r.IsPull() || r.Event == "push" || r.Event == "merge_group" }

// Tests counts the executions in the opening attempt, and those of them that passed at once.
func (r *Run) Tests() (executions, passed int) {
	if opening, _ := r.Opening(); opening != nil && opening.Done() {
		for _, a := range opening.Artifacts {
			executions, passed = executions+a.Executions(), passed+int(a.Passed)
		}
	}
	return executions, passed
}

// UploadingJob guesses the job that made an artifact: the one that ended soonest after it. It may be nil.
func (a *Artifact) UploadingJob() *Job {
	var best *Job
	for _, j := range a.Attempt.Jobs {
		if j.Ran() && j.RunningAt(a.Created) && (best == nil || j.Completed < best.Completed) {
			best = j
		}
	}
	return best
}

// Runs is runs in order of creation, then id.
type Runs []*Run

// Within is the runs created in a span.
func (rs Runs) Within(span utc.Span) Runs {
	return Within(rs, span, func(r *Run) utc.Time { return r.Created })
}

// Within is the part of items, which are in order of time, that lies in a span.
func Within[T any](items []T, span utc.Span, at func(T) utc.Time) []T {
	from := func(t utc.Time) int {
		i, _ := slices.BinarySearchFunc(items, t, func(item T, t utc.Time) int { return cmp.Compare(at(item), t) })
		return i
	}
	start := from(span.Since)
	return items[start:max(from(span.Until+1), start)]
}

// Where is the runs that keep accepts.
func (rs Runs) Where(keep func(*Run) bool) Runs {
	return slices.DeleteFunc(slices.Clone(rs), func(r *Run) bool { return !keep(r) })
}

// Calendar numbers the days from that of the first run to that of the last.
type Calendar []utc.Time

// Calendar lists the days that the runs span.
func (rs Runs) Calendar() Calendar {
	var days Calendar
	if len(rs) > 0 {
		for day := rs[0].Created.Midnight(); day <= rs[len(rs)-1].Created; day += utc.Day {
			days = append(days, day)
		}
	}
	return days
}

// Index is the number of t's day.
func (c Calendar) Index(t utc.Time) int { return int((t - c[0]) / utc.Day) }
