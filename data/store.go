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
package data

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"almanac/internal/parallel"
	"almanac/internal/utc"

	"github.com/cespare/xxhash/v2"
	"github.com/gofrs/flock"
)

const (
	// WorkFolder holds what is not part of the store's content: locks, staged files and caches.
	WorkFolder    = ".work"
	stagingFolder = WorkFolder + "/staging"
	filesLock     = WorkFolder + "/files.lock"
)

// ErrNoStore means that a folder holds no store.
var ErrNoStore = errors.New("there is no store")

// Store is a store as it stood at one commit.
type Store struct {
	manifest manifest
	read     func(path string) ([]byte, error)
	lock     *flock.Flock
}

// Open opens the store in dir for reading. Until Close, a writer's commit waits.
func Open(dir string) (*Store, error) {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w in %s; run `almanac harvest` or `almanac store pull` first", ErrNoStore, dir)
	}
	// With no lock file, no writer has been here: this is a copy.
	lock := flock.New(filepath.Join(dir, filesLock), flock.SetFlag(os.O_RDONLY))
	if err := lock.RLock(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("lock the store: %w", err)
	}
	s, err := openFolder(dir)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	s.lock = lock
	return s, nil
}

func openFolder(dir string) (*Store, error) {
	s, err := OpenFrom(func(path string) ([]byte, error) { return os.ReadFile(filepath.Join(dir, path)) })
	if errors.Is(err, fs.ErrNotExist) {
		for _, t := range allTables {
			if parts, _ := fs.Glob(os.DirFS(dir), t.Name()+"/repo=*"); len(parts) > 0 {
				return nil, &DamageError{ManifestName, "it is missing, though there are tables"}
			}
		}
		return nil, fmt.Errorf("%w in %s; run `almanac harvest` or `almanac store pull` first", ErrNoStore, dir)
	}
	return s, err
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

func stagedPath(path string, entry fileEntry) string {
	return stagingFolder + "/" + strconv.FormatUint(xxhash.Sum64String(path), 16) + "-" + entry.Sum
}

// File returns a committed file, having checked that it is whole.
func (s *Store) File(path string) ([]byte, error) {
	want := s.manifest.Files[path]
	file, err := s.read(path)
	if err == nil && entryOf(file, want.Rows) == want {
		return file, nil
	}
	if staged, err := s.read(stagedPath(path, want)); err == nil && entryOf(staged, want.Rows) == want {
		return staged, nil
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, &DamageError{path, "it is missing"}
	case err != nil:
		return nil, fmt.Errorf("read the store: %w", err)
	case int64(len(file)) != want.Size:
		return nil, &DamageError{path, fmt.Sprintf("it has %d bytes, not %d", len(file), want.Size)}
	}
	return nil, &DamageError{path, "its checksum has changed"}
}

func (s *Store) withFile(path string, use func([]byte) error) error {
	file, err := s.File(path)
	if err != nil {
		return err
	}
	if err := use(file); err != nil {
		return &DamageError{path, err.Error()}
	}
	return nil
}

// Paths lists the committed files, without the manifest.
func (s *Store) Paths() []string { return slices.Sorted(maps.Keys(s.manifest.Files)) }

// Repos names the repositories in the store.
func (s *Store) Repos() []string {
	var names []string
	for _, key := range slices.Sorted(maps.Keys(s.manifest.Repos)) {
		names = append(names, s.manifest.Repos[key].Name)
	}
	return names
}

// OpaqueNames lists the write-once files whose names start with prefix.
func (s *Store) OpaqueNames(prefix string) []string {
	var names []string
	for _, path := range s.Paths() {
		if strings.HasPrefix(path, opaqueFolder+prefix) {
			names = append(names, strings.TrimPrefix(path, opaqueFolder))
		}
	}
	return names
}

// Opaque returns a write-once file.
func (s *Store) Opaque(name string) ([]byte, error) { return s.File(opaqueFolder + name) }

// Repo is one repository's part of a store.
type Repo struct {
	State
	store *Store
}

// Repo returns a repository's part, which is empty if the store does not know it.
func (s *Store) Repo(name string) *Repo {
	state, known := s.manifest.Repos[repoKey(name)]
	if !known {
		state.Name = name
	}
	return &Repo{state, s}
}

// Days lists the midnights of the days that have files and touch within, oldest first.
func (r *Repo) Days(within utc.Spans) []utc.Time {
	infix := "/repo=" + url.QueryEscape(repoKey(r.Name)) + "/day="
	dates := map[string]bool{}
	for path := range r.store.manifest.Files {
		if _, rest, found := strings.Cut(path, infix); found {
			date, _, _ := strings.Cut(rest, "/")
			dates[date] = true
		}
	}
	var days []utc.Time
	for date := range dates {
		if t, err := time.Parse(time.DateOnly, date); err == nil && within.Touches(utc.WholeDay(utc.At(t))) {
			days = append(days, utc.At(t))
		}
	}
	slices.Sort(days)
	return days
}

func (r *Repo) parts(t Table, day utc.Time) []string {
	var paths []string
	for {
		path := partPath(t, r.Name, day, len(paths))
		if _, found := r.store.manifest.Files[path]; !found {
			return paths
		}
		paths = append(paths, path)
	}
}

// Load reads one day of some tables.
func (r *Repo) Load(day utc.Time, tables ...Table) (*Rows, error) {
	rows := spareRows.Get().(*Rows)
	for _, t := range tables {
		for _, path := range r.parts(t, day) {
			if err := r.store.decode(t, path, rows); err != nil {
				return nil, err
			}
		}
	}
	return rows, nil
}

func (s *Store) decode(t Table, path string, into *Rows) error {
	return s.withFile(path, func(file []byte) error { return t.decode(file, into) })
}

// MapDays loads the days that touch within, several at a time, and returns what
// convert makes of each, oldest first.
func MapDays[T any](r *Repo, within utc.Spans, tables []Table, convert func(*Rows) T) ([]T, error) {
	days := r.Days(within)
	converted := make([]T, len(days))
	return converted, parallel.Each(days, func(day utc.Time) error {
		rows, err := r.Load(day, tables...)
		if err == nil {
			i, _ := slices.BinarySearch(days, day)
			converted[i] = convert(rows)
		}
		return err
	})
}
