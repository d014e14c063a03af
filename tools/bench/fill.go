package main

import (
	"context"
	"fmt"

	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/demo/sample"
	"almanac/data"
	"almanac/harvest/artifact"
	"almanac/internal/testid"
	"almanac/internal/utc"
)

// results gives the tests of one leg of one run.
type results func(run, leg int) []sample.Test

// fill writes a world's runs straight into a store, as a harvest would but much sooner.
func (b *bench) fill(store string, w *fakehub.World, tests results) {
	writer := must(data.OpenWriter(context.Background(), b.path(store), "bench"))
	defer writer.Close()
	batch := data.Batch{}
	for i, run := range w.Runs {
		created := utc.At(run.Created)
		rows := batch.On(created)
		addRun(rows, run)
		for leg := range run.Artifacts {
			addLeg(rows, run, leg, tests(i, leg))
		}
		if !timeToCommit(batch, run, w.Runs[i+1:]) {
			continue
		}
		check(writer.Commit(repo, batch, harvestedThrough(created, w.URL)))
		batch = data.Batch{}
	}
}

// timeToCommit keeps a batch small enough for memory, and ends it with a day where it can.
func timeToCommit(batch data.Batch, added *fakehub.Run, left []*fakehub.Run) bool {
	rowsOfDay := batch.On(utc.At(added.Created)).Len()
	if len(left) == 0 || rowsOfDay > 1_500_000 {
		return true
	}
	dayIsOver := left[0].Created.Day() != added.Created.Day()
	return dayIsOver && (rowsOfDay > 100_000 || len(batch) > 30)
}

func addRun(rows *data.Rows, run *fakehub.Run) {
	created := utc.At(run.Created)
	rows.Runs = append(rows.Runs, data.Run{
		ID:              run.ID,
		Workflow:        run.Workflow,
		Event:           run.Event,
		Branch:          run.Branch,
		SHA:             run.SHA,
		HeadRepo:        repo,
		Created:         created,
		ArtifactsListed: created + utc.Day,
	})
	rows.Attempts = append(rows.Attempts, data.Attempt{
		RunID:      run.ID,
		Number:     1,
		Status:     data.Completed,
		Conclusion: run.Attempts[0].Conclusion,
		Started:    created,
		Updated:    utc.At(run.Attempts[0].Ended),
		JobsListed: true,
	})
}

// addLeg adds a job, and the report that it uploaded.
func addLeg(rows *data.Rows, run *fakehub.Run, leg int, tests []sample.Test) {
	job := run.Attempts[0].Jobs[leg]
	id := run.ID*1000 + int64(leg)
	rows.Jobs = append(rows.Jobs, data.Job{
		RunID:      run.ID,
		Attempt:    1,
		ID:         id,
		Name:       job.Name,
		Status:     data.Completed,
		Conclusion: job.Conclusion,
		Started:    utc.At(job.Started),
		Completed:  utc.At(job.Completed),
		Labels:     job.Labels[0],
		Runner:     fmt.Sprint("runner ", leg),
	})
	uploaded := data.Artifact{
		RunID:   run.ID,
		ID:      id,
		Name:    run.Artifacts[leg].Name,
		Created: utc.At(job.Completed),
		State:   data.Read,
		Parser:  artifact.ParserVersion,
	}
	addReport(rows, uploaded, tests)
}

func addReport(rows *data.Rows, uploaded data.Artifact, tests []sample.Test) {
	stored := make([]data.Result, len(tests))
	for i, test := range tests {
		stored[i] = data.Result{
			RunID:      uploaded.RunID,
			ArtifactID: uploaded.ID,
			Test:       testid.ID(test.ID),
			Outcome:    test.Outcome,
			DurationMS: int32(test.Seconds*1000 + 0.5),
		}
		if test.Outcome == data.TestPassed {
			uploaded.Passed++
			continue
		}
		if test.Outcome == data.TestFlaky {
			uploaded.Flaky++
		} else {
			uploaded.Failed++
		}
		rows.Misses = append(rows.Misses, data.Miss{
			RunID:      uploaded.RunID,
			ArtifactID: uploaded.ID,
			Test:       testid.ID(test.ID),
			Outcome:    test.Outcome,
			Message:    test.Message,
		})
	}
	rows.Results.Add(stored)
	rows.Artifacts = append(rows.Artifacts, uploaded)
}
