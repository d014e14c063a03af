package data

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

// This file keeps the write-once files, such as pinned reports, whose content the store does not know.
// A name that starts with a repository's, in lower case, belongs to that repository: "acme/shop/pins/adr-1.zip".

// Conflict is two different write-once files that were given one name.
type Conflict struct {
	Name string
	// KeptAs is the new name of the one that gave way.
	KeptAs string
}

// ConflictError is returned by a merge, a pull or a push that met conflicts. It did all its work none the less, and
// kept both files of each conflict, so the next one does not meet them again.
type ConflictError struct {
	Conflicts []Conflict
}

func (e *ConflictError) Error() string {
	var lines []string
	for _, c := range e.Conflicts {
		lines = append(lines, fmt.Sprintf("two different files are named %s; one is now %s", c.Name, c.KeptAs))
	}
	return strings.Join(lines, "\n")
}

// OpaqueNames lists the write-once files whose names start with prefix, in order.
func (s *Store) OpaqueNames(prefix string) []string {
	var names []string
	for _, path := range s.Paths() {
		if strings.HasPrefix(path, opaqueFolder+prefix) && !s.manifest.Files[path].Withdrawn {
			names = append(names, strings.TrimPrefix(path, opaqueFolder))
		}
	}
	return names
}

// Opaque returns a write-once file.
func (s *Store) Opaque(name string) ([]byte, error) {
	return s.File(opaqueFolder + name)
}

// PutOpaque adds a write-once file. It fails with fs.ErrExist if the name is taken, or was withdrawn.
func (w *Writer) PutOpaque(name string, content []byte) error {
	if w.has(opaqueFolder + name) {
		return fmt.Errorf("%s: %w", name, fs.ErrExist)
	}
	return w.transact(func(tx *transaction) error {
		tx.stage(opaqueFolder+name, content, 0)
		return nil
	})
}

// ReplaceOpaque changes a write-once file, to take something out of it. The new content wins every merge with the old,
// and the next push drops the remote's history. It fails with fs.ErrNotExist if there is no such file.
func (w *Writer) ReplaceOpaque(name string, content []byte) error {
	return w.revise(name, content, false)
}

// WithdrawOpaque removes a write-once file for good: no merge brings it back, its name cannot be used again, and the
// next push drops the remote's history. It fails with fs.ErrNotExist if there is no such file.
func (w *Writer) WithdrawOpaque(name string) error {
	return w.revise(name, nil, true)
}

func (w *Writer) revise(name string, content []byte, withdrawn bool) error {
	old, found := w.manifest.Files[opaqueFolder+name]
	if !found || old.Withdrawn {
		return fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	entry := entryOf(content, 0)
	entry.Origin = old.origin()
	entry.Revision = old.Revision + 1
	entry.Withdrawn = withdrawn
	return w.transact(func(tx *transaction) error {
		tx.stageAs(opaqueFolder+name, content, entry)
		return nil
	})
}

// origin is the checksum of the content that a write-once file was first given.
func (e fileEntry) origin() string {
	return cmp.Or(e.Origin, e.Sum)
}

// supersedes reports whether e is a later version of the same write-once file than other.
func (e fileEntry) supersedes(other fileEntry) bool {
	if e.Withdrawn != other.Withdrawn {
		return e.Withdrawn
	}
	return cmp.Or(cmp.Compare(e.Revision, other.Revision), cmp.Compare(e.Sum, other.Sum)) > 0
}

// mergeOpaque takes in one of other's write-once files, and returns the conflict that it meets, if any.
func (tx *transaction) mergeOpaque(other *Store, name string, otherIsPublished bool) ([]Conflict, error) {
	ours, found := tx.writer.manifest.Files[name]
	theirs := other.manifest.Files[name]
	sameFile := ours.origin() == theirs.origin()
	if !found || (sameFile && theirs.supersedes(ours)) {
		return nil, tx.copyFile(other, name, name)
	}
	if sameFile {
		return nil, nil
	}
	loser := other
	if otherIsPublished {
		loser = tx.writer.Store
		if err := tx.copyFile(other, name, name); err != nil {
			return nil, err
		}
	}
	keptAs := withChecksum(name, loser.manifest.Files[name].origin())
	if tx.writer.has(keptAs) {
		return nil, nil
	}
	conflict := Conflict{Name: strings.TrimPrefix(name, opaqueFolder), KeptAs: strings.TrimPrefix(keptAs, opaqueFolder)}
	return []Conflict{conflict}, tx.copyFile(loser, name, keptAs)
}

// withChecksum makes "pin.zip" into "pin_CHECKSUM.zip". Every store that meets the same conflict picks the same name.
func withChecksum(name, sum string) string {
	extension := path.Ext(name)
	return strings.TrimSuffix(name, extension) + "_" + sum + extension
}

// HasRemovedMore reports whether other still holds something that s has forgotten, replaced or withdrawn.
// other must have been merged into s.
func (s *Store) HasRemovedMore(other *Store) bool {
	for _, name := range other.Repos() {
		if s.Repo(name).Forgotten() > other.Repo(name).Forgotten() {
			return true
		}
	}
	for path, theirs := range other.manifest.Files {
		if s.manifest.Files[path].Revision > theirs.Revision {
			return true
		}
	}
	return false
}

// Only is the part of the store that belongs to the chosen repositories.
func (s *Store) Only(chosen func(State) bool) *Store {
	part := &Store{manifest: emptyManifest(), read: s.read}
	for key, state := range s.manifest.Repos {
		if !chosen(state) {
			continue
		}
		part.manifest.Repos[key] = state
		for path, entry := range s.manifest.Files {
			if strings.Contains(path, partitionPrefix(key)) || strings.HasPrefix(path, opaqueFolder+key+"/") {
				part.manifest.Files[path] = entry
			}
		}
	}
	return part
}
