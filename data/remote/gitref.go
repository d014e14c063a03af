// Package remote keeps a store in a git ref, for runners that keep nothing themselves.
package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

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

// Push makes both stores hold their union, and reports whether it had anything to send. It sends only the repositories
// that mayHold accepts, or all if that is nil. After something was forgotten, replaced or withdrawn it starts the ref's
// history again, so that it is gone from there too.
func Push(
	ctx context.Context, store *data.Writer, remote git.Remote, ref string, mayHold func(data.State) bool,
) (pushed bool, err error) {
	repo, err := git.Open(ctx, cacheOf(store), remote)
	if err != nil {
		return false, err
	}
	scratch, err := os.MkdirTemp(filepath.Join(store.Dir(), data.WorkFolder), "push")
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	var conflicts error
	pushed, err = repo.Update(ctx, ref, "Update the store", func(tip *git.Tree) (git.Change, error) {
		var theirs *data.Store
		if !tip.Empty() {
			var err error
			theirs, err = mergeTip(store, tip, ref)
			if _, ok := errors.AsType[*data.ConflictError](err); ok {
				conflicts = err
			} else if err != nil {
				return git.Change{}, err
			}
		}
		if mayHold == nil {
			return replaceWith(store, theirs)
		}
		union, err := data.OpenWriter(ctx, scratch, "a push")
		if err != nil {
			return git.Change{}, err
		}
		defer union.Close()
		if theirs != nil {
			if err := union.Merge(theirs, true); err != nil {
				return git.Change{}, err
			}
		}
		if err := union.Merge(store.Only(mayHold), false); err != nil {
			return git.Change{}, err
		}
		return replaceWith(union, theirs)
	})
	return pushed, cmp.Or(err, conflicts)
}

// replaceWith returns the change that replaces theirs, which may be nil, with a store into which it was merged.
func replaceWith(store *data.Writer, theirs *data.Store) (git.Change, error) {
	change := git.Change{Replace: true, Put: map[string]string{}}
	change.Orphan = theirs != nil && store.HasRemovedMore(theirs)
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
		return theirs, fmt.Errorf("pull %s: %w", ref, err)
	}
	return theirs, nil
}

// cacheOf is where fetched objects are kept, so that the next pull or push moves only what is new.
func cacheOf(store *data.Writer) string {
	return filepath.Join(store.Dir(), data.WorkFolder, "git")
}

// DropCache deletes the objects of earlier pulls and pushes, which may hold rows that the store was told to forget.
func DropCache(store *data.Writer) error {
	return os.RemoveAll(cacheOf(store))
}
