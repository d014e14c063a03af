// Package storage does the `store` commands: it checks the store, unites it with others, keeps it in a remote,
// and removes things from it.
package storage

import (
	"context"
	"errors"
	"fmt"
	"os"

	"almanac/cmd/almanac/internal/forget"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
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
		mergeErr := mergeFrom(store, dir)
		_, settleErr := forget.Settle(ws, store)
		if err := errors.Join(mergeErr, settleErr); err != nil {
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
