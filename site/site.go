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

// ownedList names the file, at a site's root, that lists the files which are almanac's.
const ownedList = ".almanac-site"

// Files is content by path.
type Files = map[string][]byte

// lasting reports whether links to a file must outlive the store that made it.
func lasting(name string) bool {
	return strings.HasPrefix(name, pinFolder) || strings.HasPrefix(name, "archive/") && name != "archive/index.html"
}

func parseOwned(list []byte) map[string]bool {
	owned := map[string]bool{}
	for name := range strings.Lines(string(list)) {
		if name = strings.TrimSpace(name); fs.ValidPath(name) {
			owned[name] = true
		}
	}
	return owned
}

func formatOwned(owned map[string]bool) []byte {
	return []byte(strings.Join(slices.Sorted(maps.Keys(owned)), "\n") + "\n")
}

// Check refuses a folder that holds files which almanac did not write. It returns those that it did.
func Check(dir string) (owned map[string]bool, err error) {
	folder := os.DirFS(dir)
	list, err := fs.ReadFile(folder, ownedList)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("--out %s: %w", dir, err)
	}
	owned = parseOwned(list)
	err = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || owned[name] || strings.HasPrefix(name, ownedList) || entry.Name() == ".DS_Store" {
			return err
		}
		return fmt.Errorf("%s holds %s, which almanac did not write; give --out a new folder, or one of almanac's own", dir, name)
	})
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return owned, err
}

// Write makes dir hold the files. It replaces only almanac's own, and removes no pinned report.
func Write(dir string, files Files) error {
	owned, err := Check(dir)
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
	defer func() { _ = root.Close() }()
	if err := replace(root, owned, files); err != nil {
		return fmt.Errorf("write the site in %s: %w", dir, err)
	}
	return nil
}

func replace(root *os.Root, owned map[string]bool, files Files) error {
	claim := func() error {
		if err := root.WriteFile(ownedList+".new", formatOwned(owned), 0o644); err != nil {
			return err
		}
		return root.Rename(ownedList+".new", ownedList)
	}
	before, folders := maps.Clone(owned), map[string]bool{}
	for name := range files {
		owned[name], folders[path.Dir(name)] = true, true
	}
	// A file is claimed before it is written, so that a rebuild which is killed can be repeated.
	if err := claim(); err != nil {
		return err
	}
	for folder := range folders {
		if err := root.MkdirAll(folder, 0o755); err != nil {
			return err
		}
	}
	err := parallel.Each(slices.Collect(maps.Keys(files)), func(name string) error {
		if before[name] {
			if old, err := root.ReadFile(name); err == nil && bytes.Equal(old, files[name]) {
				return nil
			}
			// Some file systems flush a file that is truncated and written again, which is slow.
			_ = root.Remove(name)
		}
		return root.WriteFile(name, files[name], 0o644)
	})
	if err != nil {
		return err
	}
	for name := range before {
		if _, current := files[name]; current {
			continue
		}
		if _, err := root.Stat(name); err == nil && lasting(name) {
			continue
		}
		if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		delete(owned, name)
	}
	return claim()
}
