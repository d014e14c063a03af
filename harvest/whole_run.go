package harvest

import (
	"context"
	"errors"
	"fmt"

	"almanac/data"
	"almanac/harvest/artifact"
	"almanac/internal/config"
	"almanac/internal/gh"
)

// WholeRun fetches the rows of a listed run as a harvest would store them: its attempts, their jobs and annotations,
// and what is in the artifacts that the configuration selects. It stores nothing.
// An artifact that cannot be downloaded is no error, but a row with the reason. If GitHub refuses to list them,
// the run is left awaiting its artifacts.
func WholeRun(
	ctx context.Context, client *gh.Client, cfg *config.Config, listed *gh.Run, options ...AttemptOption,
) (*data.Rows, error) {
	f := &fetcher{harvester: &harvester{
		Options:  Options{Config: cfg, Now: listed.Updated},
		client:   client,
		setbacks: newSetbacks(nil, listed.Updated, 0),
	}}
	r := &run{Run: runRow(listed), attempts: []data.Attempt{attemptRow(listed)}}
	rows := &data.Rows{}
	if err := f.listAttemptsAndJobs(ctx, r, rows); err != nil {
		return nil, fmt.Errorf("jobs of run %d: %w", listed.ID, err)
	}
	if err := addCauses(ctx, client, r, rows, options); err != nil {
		return nil, fmt.Errorf("annotations of run %d: %w", listed.ID, err)
	}
	artifacts, err := client.Artifacts(ctx, listed.ID)
	if err != nil && gh.Status(err) == 0 && !errors.Is(err, gh.ErrShort) {
		return nil, fmt.Errorf("artifacts of run %d: %w", listed.ID, err)
	}
	if err == nil {
		r.ArtifactsListed = max(listed.Updated, listed.Created)
	}
	for _, uploaded := range artifacts {
		row := artifactRow(listed.ID, &uploaded)
		if cfg.SelectsArtifact(row.Name, row.Size) && row.State == data.Listed {
			f.readAlone(ctx, &task{run: r, artifact: &row}).addRows(rows)
		} else {
			rows.Artifacts = append(rows.Artifacts, row)
		}
	}
	rows.Runs = []data.Run{r.Run}
	rows.Attempts = r.attempts
	return rows, ctx.Err()
}

// readAlone downloads and reads an artifact outside a harvest, so there is no later try for one that fails.
func (f *fetcher) readAlone(ctx context.Context, t *task) reading {
	content, err := f.client.Download(ctx, t.artifact.ID, t.artifact.Digest, artifact.MaxSize)
	if err != nil && !errors.Is(err, gh.ErrCorrupt) {
		return unread(t, data.Unreadable, err)
	}
	return f.read(t, content, err)
}
