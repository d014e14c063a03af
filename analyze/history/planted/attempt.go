package planted

import (
	"cmp"
	"slices"
	"strings"

	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/joblog"
	"almanac/internal/testid"
	"almanac/internal/utc"
)

const (
	shortestAttempt  = 10 * utc.Minute
	pauseBeforeRerun = 10 * utc.Minute
	usualWait        = 10 * utc.Second
	uploadAfter      = 20 * utc.Second
)

// TimeoutNote is the annotation with which GitHub says that a job timed out.
const TimeoutNote = "The job has exceeded the maximum execution time of 10m0s"

// Attempt is one try of a run. The zero value succeeded, and has no jobs.
type Attempt struct {
	Conclusion string // success, if empty
	Running    bool
	// Unfetched is set if the harvest has only listed it.
	Unfetched bool
	Jobs      []Job
	// Reports has the tests of each artifact, by its name. They are uploaded 20 seconds into the attempt.
	Reports map[string][]Test
	// Artifacts is added as it is, with ids, and that same time if it has none.
	Artifacts []data.Artifact
}

// Job is one job of an attempt, with one step. The zero value succeeded at once on a hosted runner.
type Job struct {
	Name       string
	Conclusion string // success, if empty
	// After is how long into the attempt it was queued, and Wait how long it then waited: 10 seconds, if 0.
	After   utc.Time
	Wait    utc.Time
	Seconds int
	Runner  string
	Labels  string
	// NeverStarted is set if it spent its Seconds in the queue.
	NeverStarted bool
	CarriedOver  bool
	// Notes has its annotations. If it is nil, they were not asked for.
	Notes []string
	// Output is what its step printed before it failed. If it is empty, it has no log.
	Output string
}

// Test is one execution in a report.
type Test struct {
	ID      testid.ID
	Outcome data.Outcome // passed, if empty
	Message string
	File    string
	Seconds float64 // 1, if 0
}

func (h *History) addAttempt(rows *data.Rows, row data.Attempt, attempt Attempt) data.Attempt {
	row.Updated = row.Started + shortestAttempt
	for _, job := range attempt.Jobs {
		row.Updated = max(row.Updated, h.addJob(rows, row, job).Completed)
	}
	if attempt.Running {
		row.Status = "in_progress"
	} else {
		row.Status = data.Completed
		row.Conclusion = cmp.Or(attempt.Conclusion, data.Success)
		row.JobsListed = !attempt.Unfetched
	}
	rows.Attempts = append(rows.Attempts, row)

	uploaded := row.Started + uploadAfter
	for _, name := range collect.SortedKeys(attempt.Reports) {
		artifact := data.Artifact{RunID: row.RunID, ID: h.NewID(), Name: name, Created: uploaded, State: data.Read}
		addReport(rows, artifact, attempt.Reports[name])
	}
	for _, artifact := range attempt.Artifacts {
		artifact.RunID = row.RunID
		artifact.ID = cmp.Or(artifact.ID, h.NewID())
		artifact.Created = cmp.Or(artifact.Created, uploaded)
		rows.Artifacts = append(rows.Artifacts, artifact)
	}
	return row
}

func (h *History) addJob(rows *data.Rows, attempt data.Attempt, job Job) data.Job {
	row := data.Job{
		RunID:       attempt.RunID,
		Attempt:     attempt.Number,
		ID:          h.NewID(),
		Name:        job.Name,
		Status:      data.Completed,
		Conclusion:  cmp.Or(job.Conclusion, data.Success),
		Created:     attempt.Started + job.After,
		Labels:      cmp.Or(job.Labels, "ubuntu-latest"),
		CarriedOver: job.CarriedOver,
	}
	row.Started = row.Created
	ran := !job.NeverStarted && row.Conclusion != data.Skipped
	if ran {
		row.Started += cmp.Or(job.Wait, usualWait)
		row.Runner = cmp.Or(job.Runner, "GitHub Actions 1")
	}
	row.Completed = row.Started + utc.Time(job.Seconds)*utc.Second
	if ran {
		rows.Steps = append(rows.Steps, data.Step{
			RunID:      row.RunID,
			JobID:      row.ID,
			Name:       "work",
			Conclusion: row.Conclusion,
			Started:    row.Started,
			Completed:  row.Completed,
		})
	}
	if job.Notes != nil {
		row.Annotations = data.AnnotationsRead
	}
	for i, note := range job.Notes {
		annotation := data.Annotation{
			RunID:   row.RunID,
			JobID:   row.ID,
			Number:  int32(i),
			Level:   "failure",
			Message: note,
		}
		rows.Annotations = append(rows.Annotations, annotation)
	}
	if job.Output != "" {
		h.addLog(rows, row, job.Output)
	}
	rows.Jobs = append(rows.Jobs, row)
	return row
}

func (h *History) addLog(rows *data.Rows, job data.Job, output string) {
	lines := "##[group]Run ./work\n##[endgroup]\n" + output + "\n##[error]Process completed with exit code 1.\n"
	var log strings.Builder
	for line := range strings.Lines(lines) {
		log.WriteString(strings.TrimSuffix(job.Completed.String(), "Z") + ".0000000Z " + line)
	}
	excerpt, err := joblog.Excerpt(strings.NewReader(log.String()))
	h.must(err)
	rows.Logs = append(rows.Logs, data.Log{RunID: job.RunID, JobID: job.ID, State: data.LogRead, Excerpt: excerpt})
}

func addReport(rows *data.Rows, artifact data.Artifact, tests []Test) {
	results := make([]data.Result, len(tests))
	for i, test := range tests {
		outcome := cmp.Or(test.Outcome, data.TestPassed)
		results[i] = data.Result{
			RunID:      artifact.RunID,
			ArtifactID: artifact.ID,
			Test:       test.ID,
			File:       test.File,
			Outcome:    outcome,
			DurationMS: int32(1000 * cmp.Or(test.Seconds, 1)),
		}
		switch outcome {
		case data.TestPassed:
			artifact.Passed++
		case data.TestFlaky:
			artifact.Flaky++
		case data.TestFailed:
			artifact.Failed++
		case data.TestSkipped:
			artifact.Skipped++
		}
		if slices.Contains([]data.Outcome{data.TestFlaky, data.TestFailed}, outcome) {
			rows.Misses = append(rows.Misses, data.Miss{
				RunID:      artifact.RunID,
				ArtifactID: artifact.ID,
				Test:       test.ID,
				File:       test.File,
				Outcome:    outcome,
				Message:    test.Message,
			})
		}
	}
	rows.Results.Add(results)
	rows.Artifacts = append(rows.Artifacts, artifact)
}
