package sample

import (
	"fmt"
	"slices"
	"time"

	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/data"
)

// How often each thing happens to a job.
const (
	shardWaitsForARunner = 0.15
	mirrorHiccups        = 0.015
	clusterHangs         = 0.025
	badRunnerTakesIt     = 0.25
)

const (
	badRunner = "rack-5"
	// clusterTimeLimit is a cluster job's timeout-minutes.
	clusterTimeLimit = 30 * time.Minute
	exitedWithError  = "Process completed with exit code 1."
)

var (
	hostedLabels     = []string{"ubuntu-latest"}
	selfHostedLabels = []string{"self-hosted", "linux", "cluster"}
	goodRunners      = []string{"rack-1", "rack-2", "rack-3", "rack-4"}
)

// playJob plays a job that is queued now. It has two steps: one that sets up, and one that runs the tests.
func (s *story) playJob(r *run, plan jobPlan) *fakehub.Job {
	if plan.skipped {
		return &fakehub.Job{
			Name:       plan.name,
			Conclusion: data.Skipped,
			Labels:     hostedLabels,
			Started:    s.now,
			Completed:  s.now,
		}
	}
	job := s.findRunner(r, plan)
	setUp := fakehub.Step{Name: "Install dependencies", Conclusion: data.Success}
	if plan.kind == clusterJob {
		setUp.Name = "Boot the cluster"
	}
	setUp.Took = s.between(35*time.Second, 50*time.Second)
	work := fakehub.Step{Name: "Run tests", Conclusion: data.Success}
	work.Took = s.between(plan.takes*94/100, plan.takes*106/100) - setUp.Took

	switch {
	case s.failsToSetUp(r, plan, job):
		setUp.Conclusion = data.Failure
		finish(job, data.Failure, setUp, fakehub.Step{Name: work.Name, Conclusion: data.Skipped})
		if job.Runner == badRunner {
			FailWith(job, "./cluster boot", badRunnerOutput)
		} else {
			FailWith(job, "go mod download", mirrorOutput)
		}
	case plan.kind == clusterJob && !r.isRerun() && s.chance(clusterHangs):
		timeOut(job, setUp, work)
	default:
		tests := s.playTests(r, plan)
		if slices.ContainsFunc(tests, Test.failed) {
			work.Conclusion = data.Failure
			logFailedTests(job, plan, tests)
		}
		finish(job, work.Conclusion, setUp, work)
		s.upload(r, plan, job, tests)
	}
	return job
}

func logFailedTests(job *fakehub.Job, plan jobPlan, tests []Test) {
	if plan.kind == goJob {
		FailWith(job, "go test ./...", GoTestOutput(tests))
	} else {
		FailWith(job, "mvn test", mavenOutput(tests))
	}
}

// findRunner gives a job that has waited for a runner, and has just started.
func (s *story) findRunner(r *run, plan jobPlan) *fakehub.Job {
	job := &fakehub.Job{Name: plan.name, Labels: hostedLabels, Runner: s.hostedRunner()}
	wait := s.between(3*time.Second, 25*time.Second)
	if plan.kind == shardJob && s.chance(shardWaitsForARunner) {
		wait = s.between(time.Minute, 3*time.Minute)
	}
	if plan.kind == clusterJob {
		job.Labels = selfHostedLabels
		job.Runner = pick(s, goodRunners)
		if s.during(badRunnerInService) && !r.isRerun() && s.chance(badRunnerTakesIt) {
			job.Runner = badRunner
		}
		wait = s.between(20*time.Second, 5*time.Minute)
		if s.during(runnersLentOut) {
			wait = s.between(50*time.Minute, 100*time.Minute)
		}
	}
	job.Started = s.now.Add(wait + r.extraWait)
	return job
}

// hostedRunner is a name that is hardly ever seen again, as each of GitHub's runners takes one job.
func (s *story) hostedRunner() string {
	return fmt.Sprint("GitHub Actions ", 1_000_000+s.rng.IntN(1_000_000))
}

func (s *story) failsToSetUp(r *run, plan jobPlan, job *fakehub.Job) bool {
	if r.isRerun() {
		return false
	}
	return job.Runner == badRunner || r.mirrorDown || plan.kind == goJob && s.chance(mirrorHiccups)
}

func finish(job *fakehub.Job, conclusion string, steps ...fakehub.Step) {
	job.Conclusion = conclusion
	job.Steps = steps
	job.Completed = job.Started
	for _, step := range steps {
		job.Completed = job.Completed.Add(step.Took)
	}
	if conclusion == data.Failure {
		job.Annotations = []fakehub.Annotation{{Message: exitedWithError}}
	}
}

// timeOut ends a job as GitHub does at its time limit: it is cancelled, and only an annotation says why.
func timeOut(job *fakehub.Job, setUp, work fakehub.Step) {
	const stoppingTakes = 9 * time.Second
	work.Conclusion = data.Cancelled
	work.Took = clusterTimeLimit + stoppingTakes - setUp.Took
	finish(job, data.Cancelled, setUp, work)
	setLog(job, "./cluster test", bootOutput, "The operation was canceled.")
	job.Annotations = []fakehub.Annotation{{Message: timeoutMessage(clusterTimeLimit)}}
}

func timeoutMessage(limit time.Duration) string {
	return fmt.Sprint("The job has exceeded the maximum execution time of ", limit)
}

// cancelJob stops a job at a time. If it was still in the queue, GitHub says that it started when it was queued.
func cancelJob(job *fakehub.Job, queued, at time.Time, message string) {
	job.Conclusion = data.Cancelled
	job.Completed = at
	job.Annotations = []fakehub.Annotation{{Message: message}}
	if !job.Started.Before(at) {
		job.NoRunner = true
		job.Started = queued
		job.Steps = nil
		return
	}
	left := at.Sub(job.Started)
	for i := range job.Steps {
		step := &job.Steps[i]
		switch {
		case left == 0:
			step.Conclusion = data.Skipped
		case step.Took > left:
			step.Conclusion = data.Cancelled
		}
		step.Took = min(step.Took, left)
		left -= step.Took
	}
}

// playSummaryJob plays the required check. It runs whatever became of the other jobs, and fails if one went wrong.
func (s *story) playSummaryJob(others []*fakehub.Job) *fakehub.Job {
	queued := lastEnd(others)
	job := &fakehub.Job{
		Name:    "all green",
		Labels:  hostedLabels,
		Runner:  s.hostedRunner(),
		Created: queued,
		Started: queued.Add(s.between(2*time.Second, 8*time.Second)),
	}
	check := fakehub.Step{Name: "Check the results", Conclusion: data.Success, Took: 4 * time.Second}
	if slices.ContainsFunc(others, wentWrong) {
		check.Conclusion = data.Failure
		FailWith(job, "./check-results", "Not every job succeeded.")
	}
	finish(job, check.Conclusion, check)
	return job
}
