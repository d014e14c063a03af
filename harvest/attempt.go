package harvest

import (
	"context"

	"almanac/data"
	"almanac/internal/gh"
)

// LatestAttempt fetches the rows of a listed run's latest attempt, as a harvest would store them: the run, the attempt,
// and its jobs, steps and annotations. It stores nothing.
func LatestAttempt(ctx context.Context, client *gh.Client, listed *gh.Run) (*data.Rows, error) {
	jobs, err := client.Jobs(ctx, listed.ID, "latest")
	if err != nil {
		return nil, err
	}
	attempt := attemptRow(listed)
	attempt.JobsListed = true
	r := &run{Run: runRow(listed), attempts: []data.Attempt{attempt}}
	rows := &data.Rows{Runs: []data.Run{r.Run}, Attempts: r.attempts}
	addJobs(rows, r, jobs)

	reader := annotationReader{client: client}
	var noted data.Rows
	if err := reader.readRun(ctx, r, &noted); err != nil {
		return nil, err
	}
	rows.Annotations = noted.Annotations
	states := map[int64]data.AnnotationState{}
	for _, job := range noted.Jobs {
		states[job.ID] = job.Annotations
	}
	for i := range rows.Jobs {
		rows.Jobs[i].Annotations = states[rows.Jobs[i].ID]
	}
	return rows, nil
}
