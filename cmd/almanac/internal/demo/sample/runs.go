package sample

import (
	"slices"
	"time"

	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/data"
	"almanac/internal/collect"
)

const (
	pullEvent       = "pull_request"
	mergeGroupEvent = "merge_group"
	pushEvent       = "push"
	scheduleEvent   = "schedule"
)

// GitHub's annotations on the jobs of a cancelled run.
const (
	cancelledByPush = "Canceling since a higher priority waiting request for 'ci' exists"
	cancelledByHand = "The run was canceled by a maintainer."
)

// trigger is the event that starts some runs.
type trigger struct {
	event  string
	branch string
	commit commit
	pull   int
	fork   string
}

// run is a workflow run, with what is to befall its first attempt.
type run struct {
	*fakehub.Run
	commit commit

	mirrorDown bool
	// extraWait is added to the time that each job waits for a runner.
	extraWait    time.Duration
	cancellation *cancellation
	// doomed is set once a test has failed that no re-run would pass.
	doomed bool
}

type cancellation struct {
	after   time.Duration
	message string
}

func (s *story) newRun(workflow string, t trigger) *run {
	created := &fakehub.Run{
		Workflow: workflow,
		Event:    t.event,
		Branch:   t.branch,
		SHA:      t.commit.sha,
		Title:    t.commit.title,
		Pull:     t.pull,
		Fork:     t.fork,
		Created:  s.now,
	}
	s.world.Runs = append(s.world.Runs, created)
	return &run{Run: created, commit: t.commit}
}

func (s *story) newRuns(t trigger, workflows ...string) []*run {
	return collect.Map(workflows, func(workflow string) *run { return s.newRun(workflow, t) })
}

func (r *run) latest() *fakehub.Attempt {
	return r.Attempts[len(r.Attempts)-1]
}

// isRerun reports whether the attempt that is being played is not the first. Bad luck strikes only the first.
func (r *run) isRerun() bool {
	return len(r.Attempts) > 0
}

// playToTheEnd plays some runs, and re-runs those that had bad luck. The clock moves on to when all have ended.
func (s *story) playToTheEnd(runs []*run) {
	for _, r := range runs {
		s.play(r)
	}
	s.waitFor(runs)
	s.wait(s.between(2*time.Minute, 12*time.Minute))
	s.rerunWhatFailed(runs)
}

// playOvertaken plays runs that a newer push cancels. The clock moves on to that push.
func (s *story) playOvertaken(runs []*run) {
	const cancellingTakes = 15 * time.Second
	nextPush := s.between(40*time.Second, 2*time.Minute)
	for _, r := range runs {
		r.cancellation = &cancellation{after: nextPush + cancellingTakes, message: cancelledByPush}
		s.play(r)
	}
	s.wait(nextPush)
}

func (s *story) waitFor(runs []*run) {
	for _, r := range runs {
		s.waitUntil(r.latest().Ended)
	}
}

func (s *story) rerunWhatFailed(runs []*run) {
	for _, r := range runs {
		if r.latest().Conclusion != data.Success && !r.doomed {
			s.play(r)
		}
	}
	s.waitFor(runs)
}

// play adds an attempt that starts now. A re-run carries over the jobs that had not gone wrong.
func (s *story) play(r *run) {
	attempt := &fakehub.Attempt{Started: s.now}
	for i, plan := range s.planJobs(r) {
		if r.isRerun() && !wentWrong(r.latest().Jobs[i]) {
			attempt.Jobs = append(attempt.Jobs, r.latest().Jobs[i])
		} else {
			attempt.Jobs = append(attempt.Jobs, s.playJob(r, plan))
		}
	}
	if r.cancellation != nil && !r.isRerun() {
		r.cancel(attempt)
	}
	if r.Workflow == ciWorkflow {
		attempt.Jobs = append(attempt.Jobs, s.playSummaryJob(attempt.Jobs))
	}
	attempt.Ended = lastEnd(attempt.Jobs).Add(3 * time.Second)
	attempt.Conclusion = conclusionOf(attempt.Jobs)
	r.Attempts = append(r.Attempts, attempt)
}

// cancel cuts short an attempt that was played whole, and takes back what its jobs had not yet uploaded.
func (r *run) cancel(attempt *fakehub.Attempt) {
	at := attempt.Started.Add(r.cancellation.after)
	for _, job := range attempt.Jobs {
		if job.Completed.After(at) {
			cancelJob(job, attempt.Started, at, r.cancellation.message)
		}
	}
	r.Artifacts = collect.Filter(r.Artifacts, func(a *fakehub.Artifact) bool { return a.Created.Before(at) })
}

func wentWrong(job *fakehub.Job) bool {
	return job.Conclusion == data.Failure || job.Conclusion == data.Cancelled
}

func lastEnd(jobs []*fakehub.Job) time.Time {
	return slices.MaxFunc(jobs, func(a, b *fakehub.Job) int { return a.Completed.Compare(b.Completed) }).Completed
}

// conclusionOf concludes as GitHub does: a timeout reads as cancelled, and a failed summary job as a failure.
func conclusionOf(jobs []*fakehub.Job) string {
	conclusions := collect.Map(jobs, func(job *fakehub.Job) string { return job.Conclusion })
	switch {
	case slices.Contains(conclusions, data.Failure):
		return data.Failure
	case slices.Contains(conclusions, data.Cancelled):
		return data.Cancelled
	}
	return data.Success
}
