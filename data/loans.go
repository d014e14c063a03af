package data

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"almanac/internal/collect"
	"almanac/internal/utc"
)

// This file reads the days that are away. Their files are copied to the work folder, and no commit is made, so that any
// number of readers can borrow while they read.

// firstReadAhead is how many days are borrowed when one file is missed. It doubles each time, so that a reading of
// years asks the remote only a few times.
const firstReadAhead = 56 * utc.Day

// Loan copies what it needs from a remote's latest files. spares gives its older versions.
type Loan func(latest Files, spares func() ([]Files, error)) error

// Lender calls a Loan with the files of the remote.
type Lender func(Loan) error

// Prefetcher is Files that are quicker to read if they are asked for together.
type Prefetcher interface {
	// Prefetch says that some files will be read. It passes over a path that names none.
	Prefetch(paths []string) error
}

func prefetch(from Files, paths []string) error {
	if prefetcher, ok := from.(Prefetcher); ok && len(paths) > 0 {
		return prefetcher.Prefetch(paths)
	}
	return nil
}

func pathsOf(files []file) []string {
	return collect.Map(files, func(f file) string { return f.path })
}

// loans is what a writer knows of the files that it borrows.
type loans struct {
	lender Lender
	dir    string // the store's

	mu sync.Mutex // held while the lender is asked, and guards the rest
	// readAhead is how far the last borrowing reached, by repoKey.
	readAhead map[string]utc.Time
	// unsound holds the paths whose files were not whole in the remote's latest version.
	unsound map[string]bool
	// failure is why the lender could not be asked. It is not asked again before the next pull or push.
	failure error
}

// BorrowFrom lets the days that are away be read, and be changed. The lender is never called concurrently, nor during a
// merge.
func (w *Writer) BorrowFrom(lender Lender) {
	w.loans = &loans{lender: lender, dir: w.dir, readAhead: map[string]utc.Time{}, unsound: map[string]bool{}}
}

// borrowedPath is where the copy of a file that is away is kept.
func (f file) borrowedPath() string {
	return borrowedFolder + "/" + f.Sum
}

// borrowed returns the copy of a file that is away, or nil if there is none that is whole.
func (s *Store) borrowed(f file) []byte {
	content, err := s.files.ReadFile(f.borrowedPath())
	if err != nil || !f.describes(content) {
		return nil
	}
	return content
}

// readAway is read for a file that is away. If the remote has no whole copy of it, it counts as damaged.
func (s *Store) readAway(f file) ([]byte, error) {
	if content := s.borrowed(f); content != nil {
		return content, nil
	}
	place, _ := parsePartPath(f.path) // only the files of tables are ever away
	if s.loans == nil {
		return nil, s.repoAt(place.key).CheckWhole()
	}
	if err := s.borrowAhead(f, place); err != nil {
		return nil, err
	}
	if content := s.borrowed(f); content != nil {
		return content, nil
	}
	return nil, s.noteDamage(f.path, "the remote has no whole copy of it")
}

// isOutline reports whether a table is among those that say what ran, as against what is in artifacts.
func isOutline(table string) bool {
	t := tableNamed(table)
	return t != nil && t.keyed()
}

// outlineFiles lists the outlines of the days that are away and touch within.
func (m *manifest) outlineFiles(within utc.Spans) []file {
	return m.awayFilesWithin(within, isOutline)
}

func (m *manifest) awayFilesWithin(within utc.Spans, wanted func(table string) bool) []file {
	var files []file
	for date := range m.Away {
		if within.Touches(utc.WholeDay(midnightOf(date))) {
			files = append(files, m.awayFiles(date, wanted)...)
		}
	}
	return files
}

// borrowAhead borrows a file, and those that are likely to be read next.
func (s *Store) borrowAhead(f file, place partPlace) error {
	s.loans.mu.Lock()
	defer s.loans.mu.Unlock()
	if s.loans.unsound[f.path] || s.borrowed(f) != nil { // another reader has just asked for it
		return nil
	}
	reach := min(max(2*s.loans.readAhead[place.key], firstReadAhead), utc.Always.Until/2)
	s.loans.readAhead[place.key] = reach
	day := midnightOf(place.date)
	isAlike := func(table string) bool { return table == place.table || isOutline(table) && isOutline(place.table) }
	m := s.manifest(place.key)
	return s.askLender(m, m.awayFilesWithin(utc.Spans{{Since: day, Until: day + reach}}, isAlike))
}

// borrow gets some files of one repository together.
func (s *Store) borrow(m *manifest, files []file) error {
	if s.loans == nil {
		return nil // reading them will say what is missing
	}
	s.loans.mu.Lock()
	defer s.loans.mu.Unlock()
	return s.askLender(m, files)
}

func (s *Store) askLender(m *manifest, files []file) error {
	files = s.notBorrowed(files)
	if len(files) == 0 {
		return nil
	}
	if s.loans.failure != nil {
		return s.loans.failure
	}
	s.loans.failure = s.loans.lender(func(latest Files, spares func() ([]Files, error)) error {
		var paths []string
		for _, f := range files {
			paths = append(paths, m.remotePaths(f)...)
		}
		if err := prefetch(latest, paths); err != nil {
			return err
		}
		for _, f := range files {
			if err := s.loans.take(m, f, latest, spares); err != nil {
				return err
			}
		}
		return nil
	})
	return s.loans.failure
}

func (s *Store) notBorrowed(files []file) []file {
	return collect.Filter(files, func(f file) bool { return s.borrowed(f) == nil })
}

// remotePaths lists where the remote may have a file. It may not have heard of a new name yet.
func (m *manifest) remotePaths(f file) []string {
	place, _ := parsePartPath(f.path)
	paths := []string{f.path}
	for _, former := range m.FormerNames {
		paths = append(paths, partPath(place.table, former, place.date, place.number))
	}
	return paths
}

// take copies a file from the first version that has it whole, if any has.
func (l *loans) take(m *manifest, f file, latest Files, spares func() ([]Files, error)) error {
	content, err := findIn([]Files{latest}, f.fileEntry, m.remotePaths(f))
	if err != nil {
		return err
	}
	if content == nil {
		l.unsound[f.path] = true
		earlier, err := spares()
		if err != nil {
			return err
		}
		if content, err = findIn(earlier, f.fileEntry, m.remotePaths(f)); err != nil || content == nil {
			return err
		}
	}
	return keepBorrowed(l.dir, f, content)
}

// findIn returns the content that an entry describes, or nil if no version has that at any of the paths.
func findIn(versions []Files, entry fileEntry, paths []string) ([]byte, error) {
	for _, version := range versions {
		for _, path := range paths {
			content, err := version.ReadFile(path)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
			if err == nil && entry.describes(content) {
				return content, nil
			}
		}
	}
	return nil, nil
}

// keepBorrowed needs no sync, as a copy that is not whole is borrowed again.
func keepBorrowed(dir string, f file, content []byte) error {
	if err := os.MkdirAll(filepath.Join(dir, borrowedFolder), 0o755); err != nil {
		return writeError(err)
	}
	if err := os.WriteFile(filepath.Join(dir, f.borrowedPath()), content, 0o644); err != nil {
		return writeError(err)
	}
	return nil
}

// wasUnsound reports whether a file that is away was not whole in the remote when it was borrowed.
func (s *Store) wasUnsound(path string) bool {
	return s.loans != nil && s.loans.unsound[path]
}

// clearDamageAway drops what is known of damage to files that are away, as a merge is about to take their days.
func (s *Store) clearDamageAway() {
	paths := collect.Map(s.Damage(), func(damage *DamageError) string { return damage.Path })
	s.clearDamage(collect.Filter(paths, s.isAwayPath))
}

// borrowOutlines copies the outlines of some days from a remote that has just been taken in.
func (w *Writer) borrowOutlines(remote *Store, within utc.Spans) error {
	var files []file
	for _, m := range w.manifests {
		files = append(files, w.notBorrowed(m.outlineFiles(within))...)
	}
	if err := prefetch(remote.files, pathsOf(files)); err != nil {
		return err
	}
	for _, f := range files {
		content, err := findIn([]Files{remote.files}, f.fileEntry, []string{f.path})
		if err == nil && content != nil { // any other is looked for when it is read
			err = keepBorrowed(w.dir, f, content)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// settleLoans follows a merge. It deletes the copies of files that are no longer away, and lets the lender be asked
// anew.
func (w *Writer) settleLoans() error {
	if w.loans != nil {
		w.BorrowFrom(w.loans.lender)
	}
	copies, _ := os.ReadDir(w.path(borrowedFolder)) // most stores have none
	if len(copies) == 0 {
		return nil
	}
	away := map[string]bool{}
	for _, m := range w.manifests {
		for _, f := range m.awayFilesWithin(utc.Spans{utc.Always}, anyTable) {
			away[f.borrowedPath()] = true
		}
	}
	for _, entry := range copies {
		if path := borrowedFolder + "/" + entry.Name(); !away[path] {
			if err := os.Remove(w.path(path)); err != nil {
				return writeError(err)
			}
		}
	}
	return nil
}
