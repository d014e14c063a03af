// Package remote keeps a store in a git ref, for runners that keep nothing themselves.
package remote

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"almanac/data"
	"almanac/internal/git"
)

// cacheOf is where fetched objects are kept, so that the next pull or push moves only what is new.
func cacheOf(store *data.Writer) string { return filepath.Join(store.Dir(), data.WorkFolder, "git") }

// DropCache deletes those objects, which may hold rows that the store was told to forget.
func DropCache(store *data.Writer) error { return os.RemoveAll(cacheOf(store)) }

// Pull merges the remote's store into the local one, and reports whether the remote has one.
func Pull(ctx context.Context, store *data.Writer, remote git.Remote, ref string) (found bool, err error) {
	repo, err := git.Open(ctx, cacheOf(store), remote)
	if err != nil {
		return false, err
	}
	tip, err := repo.Fetch(ctx, ref)
	if err != nil {
		return false, err
	}
	defer tip.Close()
	_, err = mergeTip(store, tip, ref)
	return !tip.Empty(), err
}

// mergeTip also reports whether the remote still holds something that the local store has forgotten.
func mergeTip(store *data.Writer, tip *git.Tree, ref string) (remembersMore bool, err error) {
	if tip.Empty() {
		return false, nil
	}
	theirs, err := data.OpenFrom(tip.ReadFile)
	if errors.Is(err, fs.ErrNotExist) {
		return false, fmt.Errorf("%s of the remote is not a store; set store_ref to a ref of almanac's own", ref)
	}
	if err == nil {
		err = store.Merge(theirs, true)
	}
	if err != nil {
		return false, fmt.Errorf("pull %s: %w", ref, err)
	}
	for _, name := range theirs.Repos() {
		remembersMore = remembersMore || store.Repo(name).Forgotten() > theirs.Repo(name).Forgotten()
	}
	return remembersMore, nil
}

// Push makes the remote hold the union of both stores, and reports whether it had anything to send.
// After `store forget` it starts the ref's history again, so that the rows are gone from there too.
func Push(ctx context.Context, store *data.Writer, remote git.Remote, ref string) (bool, error) {
	repo, err := git.Open(ctx, cacheOf(store), remote)
	if err != nil {
		return false, err
	}
	return repo.Update(ctx, ref, "Update the store", func(tip *git.Tree) (git.Change, error) {
		change := git.Change{Replace: true, Put: map[string]string{}}
		var err error
		if change.Orphan, err = mergeTip(store, tip, ref); err != nil {
			return change, err
		}
		// A damaged file must not replace the remote's good copy.
		if _, _, err := store.Verify(store.Dir()); err != nil {
			return change, err
		}
		for _, path := range append(store.Paths(), data.ManifestName) {
			change.Put[path] = filepath.Join(store.Dir(), path)
		}
		return change, nil
	})
}
