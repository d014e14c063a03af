package failures

import (
	"slices"

	"almanac/analyze/history"
	"almanac/data"
	"almanac/internal/joblog"
	"almanac/internal/testid"
	"almanac/internal/utc"
)

// Why says why one run failed.
type Why struct {
	RunID    int64          `json:"run_id"`
	Workflow string         `json:"workflow"`
	Event    string         `json:"event"`
	Branch   string         `json:"branch"`
	SHA      string         `json:"sha"`
	Title    string         `json:"title"`
	Pull     int            `json:"pull,omitzero"`
	Fork     bool           `json:"fork"`
	Created  utc.Time       `json:"created_at"`
	Colour   history.Colour `json:"colour"`
	// Attempt is the newest that was red, or 0 if none was. Jobs is its failed jobs.
	Attempt int32       `json:"attempt"`
	Jobs    []FailedJob `json:"jobs"`
}

// FailedJob says why one job failed, and whose failure it is.
type FailedJob struct {
	Name  string      `json:"name"`
	JobID int64       `json:"job_id"`
	Step  string      `json:"step"` // the first that failed
	Kind  joblog.Kind `json:"kind"`
	Label string      `json:"label"`
	// Headline is the one line that says why, and Excerpt the lines around it. Both are empty if none is known.
	Headline string   `json:"headline"`
	Excerpt  []string `json:"excerpt"`
	// Log says whether its log was read. It is empty if the harvest never asked for it.
	Log   data.LogState `json:"log"`
	Group string        `json:"group"` // the id of its cause in the record
	Tests []testid.ID   `json:"tests"`
	// MoreTests is set if its log named more tests than are kept.
	MoreTests bool `json:"more_tests"`
	Recovered bool `json:"recovered"` // it passed on a re-run

	Finding
}

// Why explains the newest red attempt of a run.
func (b *Blamer) Why(r *history.Run) Why {
	why := Why{
		RunID:    r.ID,
		Workflow: r.Workflow,
		Event:    r.Event,
		Branch:   r.Branch,
		SHA:      r.SHA,
		Title:    r.Title,
		Pull:     r.PullNumber,
		Fork:     r.Fork,
		Created:  r.Created,
		Colour:   r.Colour(),
	}
	for _, a := range slices.Backward(r.Attempts) {
		if a.Red() {
			why.Attempt = a.Number
			why.Jobs = b.FailedJobs(r, a)
			break
		}
	}
	return why
}

// FailedJobs explains each failure of one attempt.
func (b *Blamer) FailedJobs(r *history.Run, a *history.Attempt) []FailedJob {
	var jobs []FailedJob
	for _, j := range a.Failures() {
		jobs = append(jobs, b.explain(history.Failure{Run: r, Attempt: a, Job: j}))
	}
	return jobs
}

func (b *Blamer) explain(f history.Failure) FailedJob {
	cause := b.view.Cause(f.Job)
	job := FailedJob{
		Name:      f.Job.Name,
		JobID:     f.Job.ID,
		Step:      f.Job.FailedStep(),
		Kind:      cause.Kind,
		Label:     cause.Label,
		Headline:  cause.Headline,
		Excerpt:   cause.Evidence,
		Log:       f.Job.LogState(),
		Group:     GroupID(f, cause),
		MoreTests: cause.Cut,
		Recovered: f.Recovered(),
		Finding:   b.blame(f),
	}
	for _, test := range b.failedTests[f.Job] {
		job.Tests = append(job.Tests, test.ID)
	}
	return job
}
