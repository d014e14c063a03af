// Package data holds the row types and the Parquet store.
//
// These hold at every instant, a crash included:
//
//   - The root manifest lists each repository's manifest with its checksum, and those list every other file with
//     theirs. Replacing the root is the commit.
//   - A listed file is either in its place or in the staging folder, on its way there.
//   - A file that a commit no longer lists is deleted before any other is moved into place.
//
// A write therefore stages its files, replaces the root, and then deletes and moves. Once that has ended, a glob over
// a table yields each fact once. That is in transaction.go. To read, Open a Store, take a Repo, and Load its days or
// ScanResults. damage.go says what becomes of a file that is not as it was committed, and away.go of a day that a
// pull left with the remote.
package data

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"github.com/gofrs/flock"
)

// ErrNoStore means that a folder, or a remote's version, holds no store.
var ErrNoStore = errors.New("there is no store")

// Files is the files of a store, wherever they are. Its methods are called concurrently.
type Files interface {
	// ReadFile fails with fs.ErrNotExist if there is no such file.
	ReadFile(path string) ([]byte, error)
	// List gives the path of every file.
	List() ([]string, error)
}

// folder is the Files of a store on disk.
type folder string

func (f folder) ReadFile(path string) ([]byte, error) {
	return os.ReadFile(f.path(path))
}

func (f folder) path(name string) string {
	return filepath.Join(string(f), name)
}

func (f folder) List() ([]string, error) {
	var paths []string
	err := fs.WalkDir(os.DirFS(string(f)), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path == WorkFolder:
			return fs.SkipDir
		case !entry.IsDir():
			paths = append(paths, path)
		}
		return nil
	})
	return paths, err
}

// Store is a store as it stood at one commit.
type Store struct {
	files     Files
	root      rootManifest
	manifests map[string]*manifest // by repoKey
	// unsaved holds the keys of the manifests that are not stored as they are here, and that the next commit writes.
	unsaved  map[string]bool
	salvaged bool
	lock     *flock.Flock // nil unless it came from Open
	loans    *loans       // nil unless a writer may borrow

	mu      sync.Mutex
	damaged map[string]*DamageError // what has been found so far, by path
}

func emptyStore(files Files) *Store {
	return &Store{
		files:     files,
		root:      rootManifest{Manifests: map[string]fileEntry{}},
		manifests: map[string]*manifest{},
		unsaved:   map[string]bool{},
		damaged:   map[string]*DamageError{},
	}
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
	store, err := load(folder(dir))
	if errors.Is(err, ErrNoStore) {
		err = noStoreIn(dir)
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	store.lock = lock
	return store, nil
}

func noStoreIn(dir string) error {
	return fmt.Errorf("%w in %s; run `almanac harvest` or `almanac store pull` first", ErrNoStore, dir)
}

// OpenFrom opens a remote's store. It also takes in what an edit of a manifest left unlisted, so that no push drops it.
func OpenFrom(files Files) (*Store, error) {
	if err := prefetchManifests(files); err != nil {
		return nil, err
	}
	store, err := load(files)
	if err != nil {
		return nil, err
	}
	return store, store.adoptUnlisted()
}

// Close lets writers commit again.
func (s *Store) Close() {
	s.doubtLastCheck()
	if s.lock != nil {
		_ = s.lock.Close() // the lock ends with the process in any case
	}
}

// Salvaged reports whether a repository's state was lost with its manifest, so that only its files are known.
func (s *Store) Salvaged() bool {
	return s.salvaged
}

// Paths lists the committed files in order, without the manifests.
func (s *Store) Paths() []string {
	paths := pathsOf(s.contentFiles())
	slices.Sort(paths)
	return paths
}

func (s *Store) contentFiles() []file {
	var files []file
	for _, m := range s.manifests {
		files = append(files, m.files()...)
	}
	return files
}

// allFiles lists every file but the root manifest.
func (s *Store) allFiles() []file {
	files := s.contentFiles()
	for key, entry := range s.root.Manifests {
		for _, path := range manifestPaths(key) {
			files = append(files, file{path: path, fileEntry: entry})
		}
	}
	return files
}

// read returns a committed file, having checked that it is whole. It notes any damage.
func (s *Store) read(f file) ([]byte, error) {
	if f.away {
		return s.readAway(f)
	}
	content, err := s.files.ReadFile(f.path)
	if err == nil && f.describes(content) {
		return content, nil
	}
	// A writer may have died after its commit, before it moved the file into place.
	staged, stagedErr := s.files.ReadFile(f.stagedPath())
	if stagedErr == nil && f.describes(staged) {
		return staged, nil
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, s.noteDamage(f.path, "it is missing")
	case errors.Is(err, syscall.EIO):
		return nil, s.noteDamage(f.path, "the disk cannot read it")
	case err != nil:
		return nil, fmt.Errorf("read the store: %w", err)
	case int64(len(content)) != f.Size:
		return nil, s.noteDamage(f.path, fmt.Sprintf("it has %d bytes, not %d", len(content), f.Size))
	}
	return nil, s.noteDamage(f.path, "its checksum has changed")
}

// parseFile hands a committed file to parse, and reports an error from that as damage to the file.
func (s *Store) parseFile(f file, parse func(content []byte) error) error {
	content, err := s.read(f)
	if err != nil {
		return err
	}
	if err := parse(content); err != nil {
		return s.noteDamage(f.path, err.Error())
	}
	return nil
}

// decode appends the rows of one of t's files.
func (s *Store) decode(t Table, f file, into *Rows) error {
	return s.parseBorrowed(f, func(content []byte) error { return t.decode(content, into) })
}
