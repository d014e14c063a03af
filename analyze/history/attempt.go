package history

import (
	"cmp"
	"slices"
	"sort"

	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// usualJobs is as many as most attempts have. A list with that much room needs no allocation while it is local.
const usualJobs = 32

// Attempt is one try of a run. Its jobs leave out check runs.
type Attempt struct {
	data.Attempt
	Outcome   Outcome
	Jobs      []*Job
	Artifacts []*Artifact

	// awaitsAnnotations is set if the harvest is still to fetch those of one of its jobs.
	awaitsAnnotations bool

	// The rest sums up its jobs and reports, which spares most rules from looking at those.
	passedOnRetry bool
	carriesOver   bool
	// troubled is set if one of its jobs neither succeeded nor was skipped.
	troubled   bool
	end        utc.Time
	jobSeconds float64
	lastJob    *Job
}

// sumUp notes what is asked of the attempt again and again. Its summary jobs must be known.
func (a *Attempt) sumUp() {
	var lastEnd utc.Time
	for _, j := range a.Jobs {
		if j.tookTime {
			lastEnd = max(lastEnd, j.Completed)
		}
		if j.CarriedOver {
			a.carriesOver = true
		}
		if j.ending != endedInSuccess && !j.Skipped() {
			a.troubled = true
		}
		if !j.Ran() {
			continue
		}
		a.jobSeconds += j.Seconds()
		if !j.Summary && (a.lastJob == nil || j.Completed > a.lastJob.Completed) {
			a.lastJob = j
		}
	}
	a.end = max(cmp.Or(lastEnd, a.Updated), a.Started)
	a.noteRetries()
}

func (a *Attempt) noteRetries() {
	a.passedOnRetry = slices.ContainsFunc(a.Artifacts, func(report *Artifact) bool { return report.Flaky > 0 })
}

// Outcome is how an attempt really ended, which GitHub's conclusion does not always say.
type Outcome uint8

// The outcomes.
const (
	Unfinished Outcome = iota
	Succeeded
	Failed // the attempt is red
	Stopped
	Undecided // skipped, held for approval, and the like
)

// judge finds the outcome. Its jobs' timeouts and summary jobs must be known.
func (a *Attempt) judge() Outcome {
	if !a.Done() {
		return Unfinished
	}
	switch a.Conclusion {
	case data.Success:
		return Succeeded
	case data.TimedOut, data.StartupFailure:
		return Failed
	case data.Failure:
		if a.failedOnlyByReportingACancellation() {
			return Stopped
		}
		return Failed
	case data.Cancelled:
		if a.failedBeforeItWasCancelled() {
			return Failed
		}
		return Stopped
	}
	return Undecided
}

// firstCancellation is when the first of the attempt's cancelled jobs ended, or 0 if none was cancelled.
func (a *Attempt) firstCancellation() utc.Time {
	var first utc.Time
	for _, j := range a.Jobs {
		if j.Cancelled() && j.Completed != 0 && (first == 0 || j.Completed < first) {
			first = j.Completed
		}
	}
	return first
}

// failedBeforeItWasCancelled reports whether a job timed out, or failed no later than the first cancelled one ended.
// A later failure may be the work of the cancellation.
func (a *Attempt) failedBeforeItWasCancelled() bool {
	cancelled := a.firstCancellation()
	return slices.ContainsFunc(a.Jobs, func(j *Job) bool {
		return j.TimedOut() || j.Failed() && (cancelled == 0 || j.Completed <= cancelled)
	})
}

// failedOnlyByReportingACancellation reports whether all that failed are summary jobs that ran after a cancellation.
func (a *Attempt) failedOnlyByReportingACancellation() bool {
	cancelled := a.firstCancellation()
	failed := collect.Filter(a.Jobs, (*Job).Failed)
	if cancelled == 0 || len(failed) == 0 {
		return false
	}
	for _, j := range failed {
		if !j.Summary || j.Completed <= cancelled {
			return false
		}
	}
	return true
}

// Red reports whether the attempt failed or timed out, whatever was cancelled afterwards.
func (a *Attempt) Red() bool {
	return a.Outcome == Failed
}

// Decisive reports whether the attempt is red or succeeded.
func (a *Attempt) Decisive() bool {
	return a.Outcome == Failed || a.Outcome == Succeeded
}

// TrueConclusion is GitHub's conclusion, put right where a cancellation hid a failure or passed for one.
func (a *Attempt) TrueConclusion() string {
	switch {
	case a.Outcome == Stopped:
		return data.Cancelled
	case a.Outcome == Failed && a.Conclusion == data.Cancelled:
		return data.Failure
	}
	return a.Conclusion
}

// Culprits lists the jobs that failed or timed out. A summary job is never a failure's cause.
func (a *Attempt) Culprits() []*Job {
	return collect.Filter(a.Jobs, func(j *Job) bool { return j.Failed() && !j.Summary })
}

// Passed reports whether a job of some name ran and succeeded in the attempt.
func (a *Attempt) Passed(job string) bool {
	return slices.ContainsFunc(a.Jobs, func(j *Job) bool { return j.Name == job && j.Succeeded() })
}

// Fetched reports whether all is known that decides a completed attempt's outcome.
func (a *Attempt) Fetched() bool {
	if a.Conclusion == data.Skipped {
		return true
	}
	return a.JobsListed && !a.awaitsAnnotations
}

// MayHideATimeout reports whether the attempt seems cancelled, and GitHub refused the annotations that would confirm
// it.
func (a *Attempt) MayHideATimeout() bool {
	refused := func(j *Job) bool { return j.Annotations == data.AnnotationsUnavailable }
	return a.Outcome == Stopped && slices.ContainsFunc(a.Jobs, refused)
}

// PassedOnRetry reports whether one of the attempt's reports shows a flaky pass.
func (a *Attempt) PassedOnRetry() bool {
	return a.passedOnRetry
}

// JobSeconds is the runner time of the attempt.
func (a *Attempt) JobSeconds() float64 {
	return a.jobSeconds
}

// JobSeconds is the runner time of some attempts.
func JobSeconds(attempts []*Attempt) float64 {
	seconds := 0.0
	for _, a := range attempts {
		seconds += a.JobSeconds()
	}
	return seconds
}

// LastJob is the job that finished last, summary jobs aside. It is nil if none ran.
func (a *Attempt) LastJob() *Job {
	return a.lastJob
}

// End is when the attempt's last job ended. GitHub's own time is only the fallback, as it can move months later.
func (a *Attempt) End() utc.Time {
	return a.end
}

// Whole reports whether the attempt succeeded, and ran all its jobs itself.
func (a *Attempt) Whole() bool {
	return a.Outcome == Succeeded && a.lastJob != nil && !a.carriesOver
}

// WorkSeconds is how long the attempt would have taken had no job waited for a runner: the length of its longest
// chain of jobs. GitHub does not say what a job needs, so it is taken to need all that had ended when it was queued.
func (a *Attempt) WorkSeconds() float64 {
	jobs := collect.AppendWhere(make([]*Job, 0, usualJobs), a.Jobs, (*Job).Ran)
	slices.SortFunc(jobs, func(x, y *Job) int { return cmp.Compare(x.Completed, y.Completed) })
	// longest[n] is the longest chain among the n jobs that ended first.
	longest := make([]float64, 1, usualJobs+1)
	for i, j := range jobs {
		needed := sort.Search(i, func(other int) bool { return jobs[other].Completed > j.Queued() })
		longest = append(longest, max(longest[i], longest[needed]+j.Seconds()))
	}
	return longest[len(jobs)]
}
