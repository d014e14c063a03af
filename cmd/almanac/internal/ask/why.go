// Package ask answers questions about one run, one test, or the present, for people and for programs.
package ask

import (
	"context"
	"errors"
	"fmt"

	"almanac/analyze"
	"almanac/cmd/almanac/internal/locate"
	"almanac/cmd/almanac/internal/night"
	"almanac/cmd/almanac/internal/report"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/render/terminal"
)

// Why says why a run failed. It asks GitHub only if the store lacks some of the run.
func Why(ctx context.Context, ws *workspace.Workspace, run int64) error {
	if _, err := prepare(ctx, ws); err != nil {
		return err
	}
	if err := locate.Runs(ctx, ws, run); err != nil {
		return err
	}
	why, storeErr := explainStored(ctx, ws, run)
	if storeErr != nil || !why.Complete {
		fetchErr := night.HarvestRun(ctx, ws, run)
		switch {
		case fetchErr == nil:
			why, storeErr = explainStored(ctx, ws, run)
		case storeErr == nil:
			ws.Logf("Note: the store has only part of run %d, and the rest could not be fetched: %v", run, fetchErr)
		case isAway(storeErr): // which says more than GitHub's answer about an old run
		default:
			return fmt.Errorf("run %d is not in the store, and could not be fetched: %w", run, fetchErr)
		}
	}
	if errors.Is(storeErr, analyze.ErrNoSuchRun) {
		return fmt.Errorf("run %d is not in the store, even after asking GitHub; was it forgotten?", run)
	}
	if storeErr != nil {
		return storeErr
	}
	return ws.Result(why, terminal.Why(why))
}

func explainStored(ctx context.Context, ws *workspace.Workspace, run int64) (*analyze.Why, error) {
	store, err := ws.OpenStore()
	if err != nil {
		return nil, err
	}
	defer store.Close()
	var why *analyze.Why
	var hasHistory bool
	err = report.AroundDamage(ws, store, func() error {
		repo, err := ws.StoredRepo(ctx, store)
		if err != nil {
			return err
		}
		hasHistory = repo.Harvested != 0
		why, err = analyze.ExplainRun(repo, repo.State, ws.Config, run)
		return err
	})
	if err == nil && why.Complete && len(why.Jobs) > 0 && !hasHistory {
		ws.Logf("Note: the store has no history to compare this run with. `almanac harvest` fetches that.")
	}
	return why, err
}

func isAway(err error) bool {
	_, found := errors.AsType[*data.AwayError](err)
	return found
}
