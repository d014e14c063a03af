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
	members := membersIn(dir)
	err = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && slices.Contains(members, name+"/") { // it is checked when it is written or removed
			return fs.SkipDir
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

// Exists reports whether dir holds a site that almanac wrote.
func Exists(dir string) bool {
	list, err := fs.ReadFile(os.DirFS(dir), ownedList)
	return err == nil && len(parseOwned(list)) > 0 || len(membersIn(dir)) > 0
}

// isHousekeeping reports whether a file is one of almanac's notes about the folder, or what macOS leaves in any folder.
func isHousekeeping(name string) bool {
	return strings.HasPrefix(name, ownedList) || path.Base(name) == ".DS_Store"
}

// labelled returns the files, and the label as one more.
func labelled(files Files, label Label) Files {
	all := Files{labelFile: label.encode()}
	maps.Copy(all, files)
	return all
}

// Write makes dir hold the files, under a label. It replaces only almanac's own. Of the same repository's last site,
// the pinned reports and archived nights stay, unless the label rules them out.
func Write(dir string, label Label, files Files) error {
	return inFolder(dir, func(root *os.Root, before map[string]bool) error {
		if err := removeMembers(dir, label.Members); err != nil {
			return err
		}
		earlier, _ := ReadLabel(dir) // a damaged label vouches for nothing, like none
		leftovers := findLeftovers(root, before, earlier, label)
		for name := range leftovers {
			if _, replaced := files[name]; !replaced && earlier.QuotesLogs {
				label.QuotesLogs = true
			}
		}
		return replace(root, before, labelled(files, label), leftovers)
	})
}

// Remove deletes the files of the site in dir.
func Remove(dir string) error {
	return inFolder(dir, func(root *os.Root, before map[string]bool) error {
		return errors.Join(replace(root, before, Files{}, nil), removeMembers(dir, nil))
	})
}

// inFolder lets change work in a site's folder, and tells it which files there are almanac's.
func inFolder(dir string, change func(root *os.Root, owned map[string]bool) error) error {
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
	defer func() { _ = root.Close() }() // every write was checked
	if err := change(root, owned); err != nil {
		return fmt.Errorf("write the site in %s: %w", dir, err)
	}
	return nil
}

// findLeftovers returns the files of the earlier site that stay even if the next one lacks them. Nothing stays of
// another repository's site, nor of one with no label, which may be anyone's. Their stores can make them again.
func findLeftovers(root *os.Root, files map[string]bool, earlier, next Label) map[string]bool {
	leftovers := map[string]bool{}
	if !earlier.IsAbout(next.Repo, next.RepoID) {
		return leftovers
	}
	for name := range files {
		if !next.keeps(name, earlier) {
			continue
		}
		if _, err := root.Stat(name); err == nil {
			leftovers[name] = true
		}
	}
	return leftovers
}

// replace changes a folder from holding the files named by before to holding files and leftovers.
func replace(root *os.Root, before map[string]bool, files Files, leftovers map[string]bool) error {
	owned := maps.Clone(before)
	for name := range files {
		owned[name] = true
	}
	// A file is listed before it is written. If this is killed, the next Check then still knows it as almanac's.
	if err := writeOwned(root, owned); err != nil {
		return err
	}
	// The label goes first and comes back last, so that a mixture of two sites is never published.
	if err := removeFile(root, labelFile); err != nil {
		return err
	}
	pages := maps.Clone(files)
	delete(pages, labelFile)
	if err := writeFiles(root, before, pages); err != nil {
		return err
	}
	for name := range before {
		if _, wanted := files[name]; wanted || leftovers[name] {
			continue
		}
		if err := removeFile(root, name); err != nil {
			return err
		}
		delete(owned, name)
	}
	if err := writeOwned(root, owned); err != nil {
		return err
	}
	if label, found := files[labelFile]; found {
		return root.WriteFile(labelFile, label, 0o644)
	}
	return nil
}

// removeFile also removes the folders that this leaves empty, as their names can tell something too.
func removeFile(root *os.Root, name string) error {
	if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	folder := path.Dir(name)
	for folder != "." && root.Remove(folder) == nil {
		folder = path.Dir(folder)
	}
	return nil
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
