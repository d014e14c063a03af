// Package site keeps the published tree: its files on disk, the pinned reports and nightly
// snapshots in the store, and the Pages branch. It does not know what a page says.
package site

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"almanac/internal/parallel"
)

// Files is content by path.
type Files = map[string][]byte

// Check refuses a folder that holds files which almanac did not write. It returns the set of those that it did.
// A folder that does not exist passes.
func Check(dir string) (owned map[string]bool, err error) {
	folder := os.DirFS(dir)
	list, err := fs.ReadFile(folder, ownedList)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("--out %s: %w", dir, err)
	}
	owned = parseOwned(list)
	err = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() || owned[name] || isHousekeeping(name) {
			return nil
		}
		const remedy = "give --out a new folder, or one of almanac's own"
		return fmt.Errorf("%s holds %s, which almanac did not write; %s", dir, name, remedy)
	})
	if errors.Is(err, fs.ErrNotExist) {
		return owned, nil
	}
	return owned, err
}

// isHousekeeping reports whether a file is the list of owned files, its draft, or what macOS leaves in any folder.
func isHousekeeping(name string) bool {
	return strings.HasPrefix(name, ownedList) || path.Base(name) == ".DS_Store"
}

// Write makes dir hold the files. It replaces only almanac's own, and removes no pinned report or archived night.
func Write(dir string, files Files) error {
	before, err := Check(dir)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return fmt.Errorf("create the site: %w", err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return fmt.Errorf("write the site: %w", err)
	}
	defer func() { _ = root.Close() }() // every write was checked
	if err := replace(root, before, files); err != nil {
		return fmt.Errorf("write the site in %s: %w", dir, err)
	}
	return nil
}

// replace changes a folder from holding the files named by before to holding files.
func replace(root *os.Root, before map[string]bool, files Files) error {
	owned := maps.Clone(before)
	for name := range files {
		owned[name] = true
	}
	// A file is listed before it is written. If this is killed, the next Check then still knows it as almanac's.
	if err := writeOwned(root, owned); err != nil {
		return err
	}
	if err := writeFiles(root, before, files); err != nil {
		return err
	}
	for name := range before {
		if isStillWanted(root, name, files) {
			continue
		}
		if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		delete(owned, name)
	}
	return writeOwned(root, owned)
}

// isStillWanted reports whether a file of the last site is part of the next, or is there and must last.
func isStillWanted(root *os.Root, name string, next Files) bool {
	if _, found := next[name]; found {
		return true
	}
	if !mustLast(name) {
		return false
	}
	_, err := root.Stat(name)
	return err == nil
}

// writeFiles writes those of the files that are new, or have changed.
func writeFiles(root *os.Root, before map[string]bool, files Files) error {
	folders := map[string]bool{}
	for name := range files {
		folders[path.Dir(name)] = true
	}
	for folder := range folders {
		if err := root.MkdirAll(folder, 0o755); err != nil {
			return err
		}
	}
	return parallel.Each(slices.Collect(maps.Keys(files)), func(name string) error {
		if before[name] {
			old, err := root.ReadFile(name)
			if err == nil && bytes.Equal(old, files[name]) {
				return nil
			}
			// Some file systems flush a file that is truncated and written again, which is slow.
			_ = root.Remove(name)
		}
		return root.WriteFile(name, files[name], 0o644)
	})
}
