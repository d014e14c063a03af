// Package data holds the row types and the Parquet store.
//
// These hold at every instant, a crash included:
//
//   - The manifest lists every committed file with its checksum. Replacing it is the commit.
//   - A listed file is either in its place or in the staging folder, on its way there.
//   - A row never moves from one file to another, and no file is deleted, so a glob over a
//     table yields each fact once.
//
// A write therefore stages its files, replaces the manifest, and then moves the files into place.
// That is in transaction.go. To read, Open a Store, take a Repo, and Load its days or ScanResults.
package data

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
)

// ErrNoStore means that a folder holds no store.
var ErrNoStore = errors.New("there is no store")

// DamageError names a file of the store that is not as it was committed.
type DamageError struct {
	Path    string
	Problem string
}

func (e *DamageError) Error() string {
	const remedy = "copy it back from a backup, or `almanac store pull` into an empty --store"
	return fmt.Sprintf("store file %s is damaged: %s; %s", e.Path, e.Problem, remedy)
}

// Store is a store as it stood at one commit.
type Store struct {
	manifest manifest
	read     func(path string) ([]byte, error)
	lock     *flock.Flock // nil unless it came from Open
}

// Open opens the store in dir for reading. Until Close, a writer's commit waits.
func Open(dir string) (*Store, error) {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil, noStoreIn(dir)
	}
	// A reader creates nothing. If there is no lock file, the folder is a copy that no writer has opened.
	lock := flock.New(filepath.Join(dir, filesLock), flock.SetFlag(os.O_RDONLY))
	if err := lock.RLock(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("lock the store: %w", err)
	}
	store, err := openFolder(dir)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	store.lock = lock
	return store, nil
}

// openFolder opens the store in dir without a lock.
func openFolder(dir string) (*Store, error) {
	store, err := OpenFrom(readerOf(dir))
	if !errors.Is(err, fs.ErrNotExist) {
		return store, err
	}
	if hasTables(dir) {
		return nil, &DamageError{Path: ManifestName, Problem: "it is missing, though there are tables"}
	}
	return nil, noStoreIn(dir)
}

func readerOf(dir string) func(path string) ([]byte, error) {
	return func(path string) ([]byte, error) { return os.ReadFile(filepath.Join(dir, path)) }
}

func hasTables(dir string) bool {
	return slices.ContainsFunc(allTables, func(t Table) bool {
		folders, _ := fs.Glob(os.DirFS(dir), t.Name()+"/repo=*") // the pattern is well formed
		return len(folders) > 0
	})
}

func noStoreIn(dir string) error {
	return fmt.Errorf("%w in %s; run `almanac harvest` or `almanac store pull` first", ErrNoStore, dir)
}

// OpenFrom opens a store whose files come from read, which must be safe for concurrent use.
func OpenFrom(read func(path string) ([]byte, error)) (*Store, error) {
	text, err := read(ManifestName)
	if err != nil {
		return nil, err
	}
	m, err := parseManifest(text)
	if err != nil {
		return nil, err
	}
	return &Store{manifest: m, read: read}, nil
}

// Close lets writers commit again.
func (s *Store) Close() {
	if s.lock != nil {
		_ = s.lock.Close() // the lock ends with the process in any case
	}
}

// Paths lists the committed files in order, without the manifest.
func (s *Store) Paths() []string {
	return slices.Sorted(maps.Keys(s.manifest.Files))
}

func (s *Store) has(path string) bool {
	_, committed := s.manifest.Files[path]
	return committed
}

// File returns a committed file, having checked that it is whole.
func (s *Store) File(path string) ([]byte, error) {
	entry := s.manifest.Files[path]
	file, err := s.read(path)
	if err == nil && entry.describes(file) {
		return file, nil
	}
	// A writer may have died after its commit, before it moved the file into place.
	staged, stagedErr := s.read(stagedPath(path, entry))
	if stagedErr == nil && entry.describes(staged) {
		return staged, nil
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, &DamageError{Path: path, Problem: "it is missing"}
	case err != nil:
		return nil, fmt.Errorf("read the store: %w", err)
	case int64(len(file)) != entry.Size:
		return nil, &DamageError{Path: path, Problem: fmt.Sprintf("it has %d bytes, not %d", len(file), entry.Size)}
	}
	return nil, &DamageError{Path: path, Problem: "its checksum has changed"}
}

// parseFile hands a committed file to parse, and reports an error from that as damage to the file.
func (s *Store) parseFile(path string, parse func(file []byte) error) error {
	file, err := s.File(path)
	if err != nil {
		return err
	}
	if err := parse(file); err != nil {
		return &DamageError{Path: path, Problem: err.Error()}
	}
	return nil
}

// decode appends the rows of one of t's files.
func (s *Store) decode(t Table, path string, into *Rows) error {
	return s.parseFile(path, func(file []byte) error { return t.decode(file, into) })
}
