// Package storage does the `store` commands: it checks the store, unites it with others, keeps it in a remote,
// and removes things from it.
package storage

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/data/remote"
	"almanac/internal/words"
)

// Verify checks every file of the store.
func Verify(ws *workspace.Workspace) error {
	store, err := ws.OpenStore()
	if err != nil {
		return err
	}
	defer store.Close()
	files, rows, err := store.Verify(ws.Flags.Store)
	if err != nil {
		return err
	}
	ws.Printf("The store is whole: %s in %s.", words.Count(rows, "row"), words.Count(files, "file"))
	return nil
}

// Merge adds the stores in dirs to the workspace's.
// That one is passed over if it is among them, as a glob may match it.
func Merge(ctx context.Context, ws *workspace.Workspace, dirs []string) error {
	store, err := ws.OpenWriter(ctx, "store merge")
	if err != nil {
		return err
	}
	defer store.Close()
	own, err := os.Stat(ws.Flags.Store)
	if err != nil {
		return err
	}
	for _, dir := range dirs {
		if info, err := os.Stat(dir); err == nil && os.SameFile(own, info) {
			continue
		}
		if err := mergeFrom(store, dir); err != nil {
			return fmt.Errorf("merge %s: %w", dir, err)
		}
		ws.Logf("Merged %s.", dir)
	}
	return nil
}

func mergeFrom(store *data.Writer, dir string) error {
	other, err := data.Open(dir)
	if err != nil {
		return err
	}
	defer other.Close()
	return pinConflicts(store.Merge(other, false))
}

// Unwanted is what to forget, by id.
type Unwanted struct {
	Runs      []int64
	Artifacts []int64
}

func (u Unwanted) check() error {
	ids := slices.Concat(u.Runs, u.Artifacts)
	if len(ids) == 0 {
		return fault.Usagef("say what to forget, with --run ID or --artifact ID")
	}
	for _, id := range ids {
		if id <= 0 {
			return fault.Usagef("%d is not the id of a run or an artifact", id)
		}
	}
	return nil
}

// Forget removes runs and artifacts for good.
func Forget(ctx context.Context, ws *workspace.Workspace, unwanted Unwanted) error {
	if err := unwanted.check(); err != nil {
		return err
	}
	store, err := ws.OpenWriter(ctx, "store forget")
	if err != nil {
		return err
	}
	defer store.Close()
	repo, err := ws.StoredRepo(ctx, store.Store)
	if err != nil {
		return err
	}
	removed, forgetErr := store.Forget(repo.Name, unwanted.Runs, unwanted.Artifacts)
	// The cache of the remote's objects holds the same rows. It goes even if only some were removed.
	if err := errors.Join(forgetErr, remote.DropCache(store)); err != nil {
		return err
	}
	ws.Printf("Removed %s, and will not harvest them again.", words.Count(removed, "row"))
	return nil
}
