package ci

import (
	"context"
	"fmt"
	"strconv"

	"almanac/analyze/gate"
	"almanac/internal/gh"
	"almanac/render/actions"
)

// Follow tells a later workflow which run has the reports of a run that Green may have let skip.
type Follow struct {
	Client *gh.Client
	Step   actions.Step
	RunID  int64
	// Attempt is 0 for the run's latest.
	Attempt int
}

// Run sets no output unless it is sure.
func (f *Follow) Run(ctx context.Context) error {
	source, err := f.find(ctx)
	if err != nil {
		return fmt.Errorf("cannot tell which run has the reports of run %d: %w", f.RunID, err)
	}
	f.Step.Printf("The reports of run %d are in %s, attempt %d.", f.RunID, source.URL, source.Attempt)
	return f.Step.Output(
		"run-id", strconv.FormatInt(source.ID, 10),
		"run-attempt", strconv.Itoa(source.Attempt),
		"run-url", source.URL,
		"followed", strconv.FormatBool(source.ID != f.RunID),
	)
}

func (f *Follow) find(ctx context.Context) (gate.Run, error) {
	own, err := f.Client.Run(ctx, f.RunID, int32(f.Attempt))
	if err != nil {
		return gate.Run{}, err
	}
	artifacts, err := f.Client.Artifacts(ctx, f.RunID)
	if err != nil {
		return gate.Run{}, err
	}
	// A marker that an earlier attempt left says nothing of this one, since a re-run never skips.
	var uploads []string
	for _, artifact := range artifacts {
		if artifact.Created >= own.Started {
			uploads = append(uploads, artifact.Name)
		}
	}
	return gate.Follow(gateRun(*own), uploads, runLookup{ctx: ctx, client: f.Client})
}

// runLookup is the gate.FollowEvidence that GitHub has. It lives for one decision, and so may hold its context.
type runLookup struct {
	ctx    context.Context
	client *gh.Client
}

func (l runLookup) Run(id int64, attempt int) (gate.Run, error) {
	run, err := l.client.Run(l.ctx, id, int32(attempt))
	if err != nil {
		return gate.Run{}, err
	}
	return gateRun(*run), nil
}

func (l runLookup) Artifacts(run int64) ([]string, error) {
	artifacts, err := l.client.Artifacts(l.ctx, run)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, artifact := range artifacts {
		if !artifact.Expired {
			names = append(names, artifact.Name)
		}
	}
	return names, nil
}
