package harvest

import (
	"context"

	"almanac/data"
	"almanac/internal/gh"
	"almanac/internal/joblog"
)

// AttemptOption adds to what LatestAttempt and WholeRun fetch.
type AttemptOption func(*causeReader)

// WithLogs fetches the logs of the jobs that failed or timed out. Their excerpts keep the lines that rules match.
func WithLogs(rules []joblog.Rule) AttemptOption {
	return func(c *causeReader) {
		c.readsLogs = true
		c.rules = rules
	}
}

// LatestAttempt fetches the rows of a listed run's latest attempt, as a harvest would store them: the run, the attempt,
// and its jobs, steps and annotations. It stores nothing.
func LatestAttempt(
	ctx context.Context, client *gh.Client, listed *gh.Run, options ...AttemptOption,
) (*data.Rows, error) {
	jobs, err := client.Jobs(ctx, listed.ID, gh.LatestAttempt)
	if err != nil {
		return nil, err
	}
	attempt := attemptRow(listed)
	attempt.JobsListed = true
	r := &run{Run: runRow(listed), attempts: []data.Attempt{attempt}}
	rows := &data.Rows{Runs: []data.Run{r.Run}, Attempts: r.attempts}
	addJobs(rows, r, jobs)
	if err := addCauses(ctx, client, r, rows, options); err != nil {
		return nil, err
	}
	return rows, nil
}

// addCauses adds the annotations, and if asked the logs, that explain those of a run's jobs which rows has.
func addCauses(ctx context.Context, client *gh.Client, r *run, rows *data.Rows, options []AttemptOption) error {
	reader := newCauseReader(client, options...)
	var noted data.Rows
	if err := reader.readRun(ctx, r, &noted); err != nil {
		return err
	}
	rows.Annotations = noted.Annotations
	rows.Logs = noted.Logs
	states := map[int64]data.AnnotationState{}
	for _, job := range noted.Jobs {
		states[job.ID] = job.Annotations
	}
	for i := range rows.Jobs {
		rows.Jobs[i].Annotations = states[rows.Jobs[i].ID]
	}
	return nil
}
