// Package remote keeps a store in a git ref, for runners that keep nothing themselves.
package remote

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"almanac/data"
	"almanac/internal/git"
)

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
	if tip.Empty() {
		return false, nil
	}
	_, err = mergeTip(store, tip, ref)
	return true, err
}

// Push makes both stores hold their union, and reports whether it had anything to send.
// After `store forget` it starts the ref's history again, so that the rows are gone from there too.
func Push(ctx context.Context, store *data.Writer, remote git.Remote, ref string) (pushed bool, err error) {
	repo, err := git.Open(ctx, cacheOf(store), remote)
	if err != nil {
		return false, err
	}
	return repo.Update(ctx, ref, "Update the store", func(tip *git.Tree) (git.Change, error) {
		return replaceWithUnion(store, tip, ref)
	})
}

// replaceWithUnion merges the tip into the local store, and returns the change that replaces the tip with the result.
func replaceWithUnion(store *data.Writer, tip *git.Tree, ref string) (git.Change, error) {
	change := git.Change{Replace: true, Put: map[string]string{}}
	if !tip.Empty() {
		theirs, err := mergeTip(store, tip, ref)
		if err != nil {
			return git.Change{}, err
		}
		change.Orphan = hasForgottenMore(store.Store, theirs)
	}
	// A damaged file must not replace the remote's good copy.
	if _, _, err := store.Verify(store.Dir()); err != nil {
		return git.Change{}, err
	}
	for _, path := range append(store.Paths(), data.ManifestName) {
		change.Put[path] = filepath.Join(store.Dir(), path)
	}
	return change, nil
}

// mergeTip merges the store at a tip that is not empty into the local one, and returns the tip's.
func mergeTip(store *data.Writer, tip *git.Tree, ref string) (*data.Store, error) {
	theirs, err := data.OpenFrom(tip.ReadFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s of the remote is not a store; set store_ref to a ref of almanac's own", ref)
	}
	if err != nil {
		return nil, fmt.Errorf("pull %s: %w", ref, err)
	}
	if err := store.Merge(theirs, true); err != nil {
		return nil, fmt.Errorf("pull %s: %w", ref, err)
	}
	return theirs, nil
}

// hasForgottenMore reports whether theirs may still hold rows that ours has forgotten. It must be merged into ours.
func hasForgottenMore(ours, theirs *data.Store) bool {
	return slices.ContainsFunc(theirs.Repos(), func(name string) bool {
		return ours.Repo(name).Forgotten() > theirs.Repo(name).Forgotten()
	})
}

// cacheOf is where fetched objects are kept, so that the next pull or push moves only what is new.
func cacheOf(store *data.Writer) string {
	return filepath.Join(store.Dir(), data.WorkFolder, "git")
}

// DropCache deletes the objects of earlier pulls and pushes, which may hold rows that the store was told to forget.
func DropCache(store *data.Writer) error {
	return os.RemoveAll(cacheOf(store))
}
