package storage

import (
	"context"
	"errors"

	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/internal/utc"
)

// This file spares someone with a fresh clone the `store pull` before a command that reads the store.

// PullIfMissing pulls the store if this machine has none.
func PullIfMissing(ctx context.Context, ws *workspace.Workspace) {
	pullIf(ctx, ws, func(*data.Store) bool { return false })
}

// PullIfOld also pulls it if its last harvest was over a day ago, as a nightly has then added to the remote's.
func PullIfOld(ctx context.Context, ws *workspace.Workspace, now utc.Time) {
	pullIf(ctx, ws, func(store *data.Store) bool { return now-lastHarvest(store) > utc.Day })
}

func lastHarvest(store *data.Store) utc.Time {
	var last utc.Time
	for _, name := range store.Repos() {
		last = max(last, store.Repo(name).Harvested)
	}
	return last
}

// pullIf pulls from the remote that is given, or else from the nightly's. A failure is only a note, as the command may
// do without the pull, and says so itself if it cannot.
func pullIf(ctx context.Context, ws *workspace.Workspace, isOld func(*data.Store) bool) {
	if !ws.UsesUsualStore() { // a folder that the user named may be mistyped, or a copy that is meant to stay as it is
		return
	}
	ws = ws.WithNightlysRemote()
	if !ws.HasRemote() || !needsPull(ws, isOld) {
		return
	}
	err := transfer(ctx, ws, "store pull", func(other *Remote, store *data.Writer) error {
		return other.Pull(ctx, store, Choice{Days: daysNotAway(store.Store)})
	})
	if err != nil {
		ws.Logf("Note: the store could not be pulled: %v", err)
	}
}

func needsPull(ws *workspace.Workspace, isOld func(*data.Store) bool) bool {
	store, err := ws.OpenStore()
	if err != nil {
		return errors.Is(err, data.ErrNoStore)
	}
	defer store.Close()
	return len(store.Repos()) == 0 || isOld(store)
}
