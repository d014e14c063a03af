package data

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"almanac/internal/collect"
	"almanac/internal/parallel"
)

// This file reads the manifests. What a damaged one said is taken from its copy or, at worst, from the files there are.

func load(files Files) (*Store, error) {
	s := emptyStore(files)
	text, err := files.ReadFile(ManifestName)
	if errors.Is(err, fs.ErrNotExist) {
		return s, s.loadWithoutRoot("it is missing", ErrNoStore)
	}
	if err != nil {
		return nil, fmt.Errorf("read the store: %w", err)
	}
	format := statedFormat(text)
	if err := refuseLaterFormat(format); err != nil {
		return nil, err
	}
	var old manifestOfFormat1
	if format == 1 && json.Unmarshal(text, &old) == nil && old.Repos != nil && old.Files != nil {
		return s, s.loadFormat1(old)
	}
	if err := unseal(text, &s.root); err != nil {
		foreign := fmt.Errorf("%w, and %s is not the manifest of one", errForeignFolder, ManifestName)
		return s, s.loadWithoutRoot(err.Error(), foreign)
	}
	return s, s.loadManifests(collect.SortedKeys(s.root.Manifests))
}

// prefetchManifests asks for the root, and for the first copy of each other manifest.
func prefetchManifests(files Files) error {
	paths, err := files.List()
	if err != nil {
		return err
	}
	return prefetch(files, collect.Filter(paths, func(path string) bool {
		key := manifestKey(path)
		return path == ManifestName || key != "" && path == manifestPaths(key)[0]
	}))
}

// loadWithoutRoot finds the repositories by their files. It returns ifNone if there is no file of a store.
func (s *Store) loadWithoutRoot(problem string, ifNone error) error {
	s.root = rootManifest{Manifests: map[string]fileEntry{}}
	keys, err := s.keysInPaths()
	if err != nil {
		return err
	}
	if len(keys) == 0 {
		return ifNone
	}
	_ = s.noteDamage(ManifestName, problem) // it is mended here, and so stops nothing
	return s.loadManifests(keys)
}

// keysInPaths lists the repositories that have a manifest or a file of a table, be it listed or not.
func (s *Store) keysInPaths() ([]string, error) {
	paths, err := s.files.List()
	if err != nil {
		return nil, err
	}
	var keys []string
	for _, path := range paths {
		if key := manifestKey(path); key != "" {
			keys = append(keys, key)
		}
		if place, ok := parsePartPath(path); ok && tableNamed(place.table) != nil {
			keys = append(keys, place.key)
		}
	}
	return collect.Distinct(keys), nil
}

func (s *Store) loadManifests(keys []string) error {
	var turn sync.Mutex
	var failed []string
	err := parallel.Each(keys, func(key string) error {
		m, err := s.readManifest(key)
		turn.Lock()
		defer turn.Unlock()
		if m == nil {
			failed = append(failed, key)
		} else {
			s.manifests[key] = m
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, key := range failed {
		if err := s.recoverManifest(key); err != nil {
			return err
		}
	}
	return nil
}

// readManifest returns a repository's manifest as the root lists it, or nil if neither copy is that.
func (s *Store) readManifest(key string) (*manifest, error) {
	entry, listed := s.root.Manifests[key]
	if !listed {
		return nil, nil
	}
	for _, path := range manifestPaths(key) {
		m := newManifest(key)
		err := s.parseFile(file{path: path, fileEntry: entry}, func(text []byte) error { return m.parse(key, text) })
		if !isDamage(err) {
			return m, err
		}
	}
	return nil, nil
}

func (m *manifest) parse(key string, text []byte) error {
	if err := unseal(text, m); err != nil {
		return err
	}
	return m.check(key)
}

// recoverManifest takes a copy that is whole by its own checksum, or else makes a manifest of the repository's files.
func (s *Store) recoverManifest(key string) error {
	s.unsaved[key] = true
	for _, path := range manifestPaths(key) {
		text, err := s.files.ReadFile(path)
		if err != nil {
			continue
		}
		if err := refuseLaterFormat(statedFormat(text)); err != nil {
			return err
		}
		if m := newManifest(key); m.parse(key, text) == nil {
			s.manifests[key] = m
			if _, listed := s.root.Manifests[key]; listed {
				return s.adoptFiles(m, true) // it may be older than its files
			}
			return nil
		}
	}
	return s.salvage(key)
}

// salvage makes a manifest of a repository's files alone.
func (s *Store) salvage(key string) error {
	m := newManifest(key)
	if err := s.adoptFiles(m, true); err != nil {
		return err
	}
	if len(m.Days) > 0 {
		m.State.Name = key
	}
	s.manifests[key] = m
	s.unsaved[key] = true
	s.salvaged = true
	return nil
}

// adoptFiles lists in m the repository's files that it lacks. With relist, it also describes anew the parts it has.
func (s *Store) adoptFiles(m *manifest, relist bool) error {
	paths, err := s.files.List()
	if err != nil {
		return err
	}
	if relist {
		if err := prefetch(s.files, collect.Filter(paths, m.mayOwn)); err != nil {
			return err
		}
	}
	for _, path := range paths {
		if place, ok := parsePartPath(path); ok && place.key == m.Key {
			err = s.adoptPart(m, place, relist)
		} else if whole, ok := strings.CutPrefix(path, opaqueFolder); ok {
			err = s.adoptOpaque(m, whole)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // a bucket's index can list an object that was deleted
			return err
		}
	}
	return nil
}

// mayOwn reports whether a path is in the repository's part of a table, or among its write-once files.
func (m *manifest) mayOwn(path string) bool {
	place, isPart := parsePartPath(path)
	return isPart && place.key == m.Key || strings.HasPrefix(path, opaquePath(m.Key, ""))
}

func (s *Store) adoptPart(m *manifest, place partPlace, relist bool) error {
	parts := slices.Clone(m.Days[place.date][place.table])
	at := slices.IndexFunc(parts, func(p part) bool { return p.Number == place.number })
	if at >= 0 && !relist {
		return nil
	}
	content, err := s.files.ReadFile(partPath(place.table, place.key, place.date, place.number))
	if err != nil {
		return err
	}
	// A file that is no Parquet gets an entry that describes nothing, and so counts as damaged.
	found := part{Number: place.number, Rows: 1}
	if parsed, err := openParquet(content); err == nil {
		found = part{Number: place.number, fileEntry: entryOf(content), Rows: int(parsed.NumRows())}
	} else if at >= 0 {
		return nil
	}
	if at >= 0 {
		parts[at] = found
	} else {
		parts = append(parts, found)
		slices.SortStableFunc(parts, func(a, b part) int { return a.Number - b.Number })
	}
	m.setParts(place.date, place.table, parts)
	if m.isAway(place.date) && place.table != PullTable.Name() { // it was brought here after m was written
		delete(m.Away, place.date)
		m.State.unlist(midnightOf(place.date))
	}
	return nil
}

func (s *Store) adoptOpaque(m *manifest, whole string) error {
	key, name := splitOpaqueName(whole)
	if _, listed := m.Opaque[name]; listed || key != m.Key {
		return nil
	}
	content, err := s.files.ReadFile(opaqueFolder + whole)
	if err == nil {
		m.Opaque[name] = opaqueEntry{fileEntry: entryOf(content)}
	}
	return err
}

// adoptUnlisted takes in the repositories that the root does not list and, as format 1 has no checksum to tell that its
// manifest was edited, the files that that does not.
func (s *Store) adoptUnlisted() error {
	keys, err := s.keysInPaths()
	if err != nil {
		return err
	}
	for _, key := range keys {
		m := s.manifests[key]
		if m == nil {
			err = s.recoverManifest(key)
		} else if s.unsaved[key] {
			err = s.adoptFiles(m, false)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// manifestOfFormat1 is the one manifest of a store of format 1.
type manifestOfFormat1 struct {
	Repos map[string]State `json:"repos"` // by repoKey
	Files map[string]part  `json:"files"` // by path
}

// loadFormat1 splits the manifest by repository. It has no checksum, so a name is believed only if files bear it out.
func (s *Store) loadFormat1(old manifestOfFormat1) error {
	for _, path := range collect.SortedKeys(old.Files) {
		s.listOldFile(path, old.Files[path])
	}
	for key, state := range old.Repos {
		if s.manifests[key] == nil {
			key = repoKey(state.Name)
		}
		if repoKey(state.Name) != key {
			state.Name = key
		}
		s.oldManifest(key).State = state
	}
	for key, m := range s.manifests {
		if m.State.Name == "" && len(m.Days) > 0 {
			if err := s.salvage(key); err != nil {
				return err
			}
		}
	}
	return nil
}

// listOldFile passes over a path that is no file of a store.
func (s *Store) listOldFile(path string, entry part) {
	if place, ok := parsePartPath(path); ok {
		m := s.oldManifest(place.key)
		entry.Number = place.number
		parts := append(m.Days[place.date][place.table], entry)
		slices.SortFunc(parts, func(a, b part) int { return a.Number - b.Number })
		m.setParts(place.date, place.table, parts)
	}
	if whole, ok := strings.CutPrefix(path, opaqueFolder); ok && fs.ValidPath(path) && !strings.Contains(path, `\`) {
		key, name := splitOpaqueName(whole)
		s.oldManifest(key).Opaque[name] = opaqueEntry{fileEntry: entry.fileEntry}
	}
}

func (s *Store) oldManifest(key string) *manifest {
	if s.manifests[key] == nil {
		s.manifests[key] = newManifest(key)
		s.unsaved[key] = true
	}
	return s.manifests[key]
}
