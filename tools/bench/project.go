package main

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/demo/sample"
	"almanac/data"
	"almanac/harvest/artifact"
	"almanac/internal/joblog"
	"almanac/internal/utc"
)

// project is a history with the usual troubles: pull requests, jobs that fail and have logs, re-runs and flaky tests.
type project struct {
	days     int
	runsADay int
	jobs     int
	// The first reportingJobs of a run each upload a report of testsAJob tests.
	reportingJobs int
	testsAJob     int
}

const (
	stepsAJob = 8
	// Of each runsAPull runs, the last is the push that merges a pull request, and the others test it.
	runsAPull = 4
	// One run in runsAFailure has a job that fails, and half of those are run again.
	runsAFailure = 13
)

func (p project) runs() int { return p.days * p.runsADay }

func runID(index int) int64 { return 36_000_000_000 + int64(index) }

func fails(index int) bool { return index%runsAFailure == 0 }

// newestFailure is the id of the last run that failed.
func (p project) newestFailure() int64 {
	return runID((p.runs() - 1) / runsAFailure * runsAFailure)
}

// plant writes a project straight into a store, under a repository's name.
func (b *bench) plant(store, name string, p project) {
	writer := must(data.OpenWriter(context.Background(), b.path(store), "bench"))
	defer writer.Close()
	p.plantIn(writer, name)
}

func (p project) plantIn(writer *data.Writer, name string) {
	const rowsACommit = 1_500_000
	batch := data.Batch{}
	pending := 0
	for number := range p.days {
		midnight := utc.At(start.Add(time.Duration(number) * day))
		rows := batch.On(midnight)
		for i := range p.runsADay {
			p.addRun(rows, name, number*p.runsADay+i)
		}
		pending += rows.Len()
		if pending < rowsACommit && number < p.days-1 {
			continue
		}
		check(writer.Commit(name, batch, harvestedThrough(midnight, "https://github.example/"+name)))
		batch = data.Batch{}
		pending = 0
	}
}

// harvestedThrough notes that all is listed up to the end of a day.
func harvestedThrough(day utc.Time, url string) func(*data.State) {
	return func(state *data.State) {
		state.DefaultBranch = fakehub.DefaultBranch
		state.URL = url
		state.Visibility = data.VisibilityPublic
		state.Harvested = utc.WholeDay(day).Until
		state.Listed = utc.Spans{{Since: utc.Always.Since, Until: state.Harvested}}
	}
}

func (p project) addRun(rows *data.Rows, name string, index int) {
	created := utc.At(history{runsADay: p.runsADay}.createdAt(index))
	pull := int32(index/runsAPull + 1)
	run := data.Run{
		ID:              runID(index),
		Workflow:        "ci.yml",
		Event:           "pull_request",
		Branch:          fmt.Sprint("change-", pull),
		SHA:             fmt.Sprintf("%040x", index),
		Title:           fmt.Sprint("Change the ", nouns[index%len(nouns)], " for the ", nouns[int(pull)%len(nouns)]),
		HeadRepo:        name,
		Pull:            pull,
		Created:         created,
		ArtifactsListed: created + utc.Hour,
	}
	if index%runsAPull == runsAPull-1 {
		rows.Pulls = append(rows.Pulls, data.Pull{
			Number:   pull,
			Title:    run.Title,
			HeadRepo: name,
			Branch:   run.Branch,
			MergeSHA: run.SHA,
			Base:     fakehub.DefaultBranch,
			Created:  utc.At(history{runsADay: p.runsADay}.createdAt(index - runsAPull + 1)),
			Updated:  created,
			Closed:   created,
			Merged:   created,
		})
		run.Event = "push"
		run.Branch = fakehub.DefaultBranch
		run.Pull = 0
	}
	rows.Runs = append(rows.Runs, run)

	first := plantedAttempt{project: p, rows: rows, run: index, number: 1, started: created, failingJob: -1}
	if fails(index) {
		first.failingJob = index / runsAFailure % p.jobs
	}
	first.add()
	if fails(index) && index%2 == 0 {
		again := first
		again.number = 2
		again.started += 20 * utc.Minute
		again.failingJob = -1
		again.add()
	}
}

// plantedAttempt is one attempt of a project's run, on its way into the rows of its day.
type plantedAttempt struct {
	project
	rows       *data.Rows
	run        int
	number     int32
	started    utc.Time
	failingJob int // -1 for none
}

func (a plantedAttempt) add() {
	attempt := data.Attempt{
		RunID:      runID(a.run),
		Number:     a.number,
		Status:     data.Completed,
		Conclusion: data.Success,
		Started:    a.started,
		Updated:    a.started + 12*utc.Minute,
		JobsListed: true,
	}
	if a.failingJob >= 0 {
		attempt.Conclusion = data.Failure
	}
	a.rows.Attempts = append(a.rows.Attempts, attempt)
	for leg := range a.jobs {
		a.addJob(leg)
	}
}

func (a plantedAttempt) addJob(leg int) {
	rng := seeded(a.run, leg+int(a.number)*a.jobs)
	job := data.Job{
		RunID:      runID(a.run),
		Attempt:    a.number,
		ID:         runID(a.run)*1000 + int64(a.number)*100 + int64(leg),
		Name:       fmt.Sprintf("test (%d)", leg),
		Status:     data.Completed,
		Conclusion: data.Success,
		Created:    a.started,
		Started:    a.started + utc.Time(2+rng.IntN(40))*utc.Second,
		Labels:     "ubuntu-latest",
		Runner:     fmt.Sprint("GitHub Actions ", 1_000_000+a.run*a.jobs+leg),
	}
	if leg == a.failingJob {
		job.Conclusion = data.Failure
		job.Annotations = data.AnnotationsRead
	}
	job.Completed = a.addSteps(job, rng)
	a.rows.Jobs = append(a.rows.Jobs, job)

	tests := a.play(leg, rng)
	if leg == a.failingJob {
		a.addLog(job, tests)
	}
	if leg < a.reportingJobs {
		uploaded := data.Artifact{
			RunID:   job.RunID,
			ID:      job.ID,
			Name:    fmt.Sprint("junit-", leg),
			Created: job.Completed,
			State:   data.Read,
			Parser:  artifact.ParserVersion,
		}
		addReport(a.rows, uploaded, tests)
	}
}

// addSteps gives a job its steps, the last of which ends as the job does. It returns when that is.
func (a plantedAttempt) addSteps(job data.Job, rng *rand.Rand) utc.Time {
	now := job.Started
	for i := range stepsAJob {
		step := data.Step{
			RunID:      job.RunID,
			JobID:      job.ID,
			Number:     int32(i + 1),
			Name:       fmt.Sprint("step ", i),
			Conclusion: data.Success,
			Started:    now,
			Completed:  now + utc.Time(2*i*i+rng.IntN(2+i*i))*utc.Second,
		}
		if i == stepsAJob-1 {
			step.Conclusion = job.Conclusion
		}
		a.rows.Steps = append(a.rows.Steps, step)
		now = step.Completed
	}
	return now
}

// play runs one job's share of the suite. One of its first dozen tests fails if the job does, and is now and then
// flaky otherwise.
func (a plantedAttempt) play(leg int, rng *rand.Rand) []sample.Test {
	tests := slices.Clone(suite()[leg*a.testsAJob : (leg+1)*a.testsAJob])
	for i := range tests {
		tests[i].Seconds *= 0.7 + 0.6*rng.Float64()
	}
	renameOne(tests, a.run/a.runsADay)
	unreliable := &tests[rng.IntN(12)]
	switch {
	case leg == a.failingJob:
		unreliable.Outcome = data.TestFailed
		unreliable.Message = fmt.Sprint("AssertionError: assert ", rng.IntN(999), " == 0")
	case rng.Float64() < 0.02:
		unreliable.Outcome = data.TestFlaky
		unreliable.Message = fmt.Sprint("timed out after ", rng.IntN(999), " ms")
	}
	return tests
}

// addLog keeps what a harvest would of the log of a job that failed.
func (a plantedAttempt) addLog(job data.Job, tests []sample.Test) {
	failed := tests[slices.IndexFunc(tests, func(t sample.Test) bool { return t.Outcome == data.TestFailed })]
	output := fmt.Sprintf(`============================= test session starts ==============================
collected %d items

=================================== FAILURES ===================================
E       %s
=========================== short test summary info ============================
FAILED %s - %s
========================= 1 failed, %d passed in 61.52s =========================`,
		len(tests), failed.Message, failed.ID, failed.Message, len(tests)-1)
	logged := &fakehub.Job{Started: job.Started.UTC(), Completed: job.Completed.UTC()}
	sample.FailWith(logged, "pytest", output)
	a.rows.Logs = append(a.rows.Logs, data.Log{
		RunID:   job.RunID,
		JobID:   job.ID,
		State:   data.LogRead,
		Parser:  joblog.Version,
		Excerpt: must(joblog.Excerpt(bytes.NewReader(logged.Log()))),
	})
}
