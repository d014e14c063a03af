package main

// This file holds a busy repository: 5,000 runs a day, of pull requests and of the default branch, and 17,000 tests.

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"

	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/data"
	"almanac/harvest/artifact"
	"almanac/internal/joblog"
	"almanac/internal/utc"
)

const (
	// Each commit starts every workflow. A pull request is pushed to so many times, and then merged.
	busyCommitsADay = 1000
	pushesAPull     = 4
	// Only so many runs a day upload their tests, which keeps the store quick to make.
	reportingRunsADay = 5
	// On stormDay, every test of one run passes only on a retry. That gives the table of tests 17,000 rows.
	stormDay = 20

	jobFails     = 0.01
	failureRerun = 0.3
	busyCauses   = 300
)

type busyWorkflow struct {
	name string
	jobs int
}

const testWorkflow = "test"

var busyWorkflows = []busyWorkflow{
	{name: "lint", jobs: 1},
	{name: "docs", jobs: 1},
	{name: "build", jobs: 2},
	{name: "e2e", jobs: 4},
	{name: testWorkflow, jobs: suiteLegs},
}

// busyRepo makes up the rows of one day after another.
type busyRepo struct {
	rng *rand.Rand
	// excerpts has a failed job's log for each cause.
	excerpts []string
	lastID   int64
	pulls    int32

	day      int
	rows     *data.Rows
	reported int // runs of this day that have uploaded their tests
}

// fillBusy writes so many days of a busy repository straight into a store.
func (b *bench) fillBusy(store string, days int) {
	writer := must(data.OpenWriter(context.Background(), b.path(store), "bench"))
	defer writer.Close()
	busy := &busyRepo{rng: rand.New(rand.NewPCG(2, 2)), lastID: 36_000_000_000}
	for range busyCauses {
		busy.excerpts = append(busy.excerpts, busy.failedLog())
	}
	for busy.day = range days {
		midnight := utc.At(start) + utc.Time(busy.day)*utc.Day
		batch := data.Batch{}
		busy.rows = batch.On(midnight)
		busy.playDay(midnight)
		check(writer.Commit(repo, batch, harvestedThrough(midnight, "https://github.example/"+repo)))
	}
}

func (r *busyRepo) nouns(count int, separator string) string {
	picked := make([]string, count)
	for i := range picked {
		picked[i] = nouns[r.rng.IntN(len(nouns))]
	}
	return strings.Join(picked, separator)
}

// newID rises by uneven steps, as GitHub's ids are shared with other repositories.
func (r *busyRepo) newID() int64 {
	r.lastID += 1 + r.rng.Int64N(1000)
	return r.lastID
}

func (r *busyRepo) newSHA() string {
	return fmt.Sprintf("%016x%016x%08x", r.rng.Uint64(), r.rng.Uint64(), r.rng.Uint32())
}

func (r *busyRepo) seconds(least, most int) utc.Time {
	return utc.Time(least+r.rng.IntN(most-least)) * utc.Second
}

func (r *busyRepo) failedLog() string {
	lines := []string{"##[group]Run go build ./...", "##[endgroup]"}
	for range 6 {
		place := fmt.Sprintf("%s.go:%d:9", r.nouns(3, "/"), r.rng.IntN(400))
		lines = append(lines, place+": undefined: "+r.nouns(2, "_"))
	}
	lines = append(lines, "##[error]Process completed with exit code 1.")
	const stamp = "2026-01-05T00:00:00.0000000Z "
	return must(joblog.Excerpt(strings.NewReader(stamp + strings.Join(lines, "\n"+stamp) + "\n")))
}

func (r *busyRepo) playDay(midnight utc.Time) {
	const (
		pullsADay = busyCommitsADay / (pushesAPull + 1)
		apart     = 75 * utc.Second // from one commit to the next
	)
	r.reported = 0
	now := midnight
	for range pullsADay {
		r.pulls++
		pull := data.Pull{
			Number:   r.pulls,
			Title:    "Change the " + r.nouns(6, " "),
			HeadRepo: repo,
			Branch:   r.nouns(3, "-"),
			MergeSHA: r.newSHA(),
			Base:     fakehub.DefaultBranch,
			Created:  now,
		}
		for range pushesAPull {
			r.addRuns(data.Run{
				Event:   "pull_request",
				Branch:  pull.Branch,
				SHA:     r.newSHA(),
				Title:   "Mend the " + r.nouns(5, " "),
				Pull:    pull.Number,
				Created: now,
			})
			now += apart
		}
		pull.Merged = now
		pull.Closed = now
		pull.Updated = now
		r.rows.Pulls = append(r.rows.Pulls, pull)
		r.addRuns(data.Run{Event: "push", Branch: pull.Base, SHA: pull.MergeSHA, Title: pull.Title, Created: now})
		now += apart
	}
}

// addRuns adds a run of each workflow for one commit.
func (r *busyRepo) addRuns(run data.Run) {
	run.HeadRepo = repo
	run.ArtifactsListed = run.Created + utc.Hour
	for _, workflow := range busyWorkflows {
		run.ID = r.newID()
		run.Workflow = workflow.name + ".yml"
		r.rows.Runs = append(r.rows.Runs, run)
		first := r.addAttempt(data.Attempt{RunID: run.ID, Number: 1, Started: run.Created}, workflow)
		if first.Conclusion == data.Failure && r.rng.Float64() < failureRerun {
			r.addAttempt(data.Attempt{RunID: run.ID, Number: 2, Started: first.Updated + utc.Minute}, workflow)
		}
		isReportable := workflow.name == testWorkflow && run.Pull == 0 && first.Conclusion == data.Success
		if isReportable && r.reported < reportingRunsADay {
			r.addReports(first)
		}
	}
}

func (r *busyRepo) addAttempt(attempt data.Attempt, workflow busyWorkflow) data.Attempt {
	attempt.Status = data.Completed
	attempt.Conclusion = data.Success
	attempt.JobsListed = true
	for leg := range workflow.jobs {
		job := data.Job{
			RunID:      attempt.RunID,
			Attempt:    attempt.Number,
			ID:         r.newID(),
			Name:       fmt.Sprintf("%s (%d)", workflow.name, leg),
			Status:     data.Completed,
			Conclusion: data.Success,
			Created:    attempt.Started + r.seconds(1, 3),
			Labels:     "ubuntu-latest",
			Runner:     fmt.Sprint("runner ", r.rng.IntN(200)),
		}
		job.Started = job.Created + r.seconds(2, 60)
		job.Completed = job.Started + r.seconds(300, 600)
		if r.rng.Float64() < jobFails {
			job.Conclusion = data.Failure
			attempt.Conclusion = data.Failure
			excerpt := r.excerpts[r.rng.IntN(len(r.excerpts))]
			log := data.Log{RunID: job.RunID, JobID: job.ID, State: data.LogRead, Excerpt: excerpt}
			r.rows.Logs = append(r.rows.Logs, log)
		}
		attempt.Updated = max(attempt.Updated, job.Completed)
		r.rows.Jobs = append(r.rows.Jobs, job)
	}
	r.rows.Attempts = append(r.rows.Attempts, attempt)
	return attempt
}

func (r *busyRepo) addReports(attempt data.Attempt) {
	for leg := range suiteLegs {
		tests := play(r.day*reportingRunsADay+r.reported, leg)
		if r.day == stormDay && r.reported == 0 {
			for i := range tests {
				tests[i].Outcome = data.TestFlaky
				tests[i].Message = "the database refused the connection"
			}
		}
		uploaded := data.Artifact{
			RunID:   attempt.RunID,
			ID:      r.newID(),
			Name:    fmt.Sprint("junit-", leg),
			Created: attempt.Updated,
			State:   data.Read,
			Parser:  artifact.ParserVersion,
		}
		addReport(r.rows, uploaded, tests)
	}
	r.reported++
}
