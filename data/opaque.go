package data

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"almanac/internal/collect"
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

// opaqueEntry describes a write-once file. One that was withdrawn has only its entry.
type opaqueEntry struct {
	fileEntry `json:",inline"`
	// Origin is the checksum that a file first had, if it was replaced or withdrawn.
	Origin    string `json:"origin,omitzero"`
	Revision  int    `json:"revision,omitzero"`
	Withdrawn bool   `json:"withdrawn,omitzero"`
}

// OpaqueNames lists the write-once files whose names start with prefix, in order. It leaves out any that is damaged.
func (s *Store) OpaqueNames(prefix string) []string {
	var names []string
	for key, m := range s.manifests {
		// Without this, a question about each of an organisation's repositories would go through the files of all.
		if !strings.HasPrefix(prefix, key) && !strings.HasPrefix(key, prefix) && key != noRepo {
			continue
		}
		for name, entry := range m.Opaque {
			whole := opaqueName(key, name)
			if entry.Withdrawn || !strings.HasPrefix(whole, prefix) {
				continue
			}
			if _, err := s.read(m.opaqueFile(name)); !isDamage(err) {
				names = append(names, whole)
			}
		}
	}
	slices.Sort(names)
	return names
}

// findOpaque returns the manifest that a write-once file belongs in, and its name there.
func (s *Store) findOpaque(whole string) (m *manifest, name string) {
	key, name := splitOpaqueName(whole)
	return s.manifest(s.keyOf(key)), name
}

// Opaque returns a write-once file. It fails with fs.ErrNotExist if there is none.
func (s *Store) Opaque(whole string) ([]byte, error) {
	m, name := s.findOpaque(whole)
	if entry, found := m.Opaque[name]; !found || entry.Withdrawn {
		return nil, fmt.Errorf("%s: %w", whole, fs.ErrNotExist)
	}
	return s.read(m.opaqueFile(name))
}

// PutOpaque adds a write-once file. It fails with fs.ErrExist if the name is taken, or was withdrawn.
func (w *Writer) PutOpaque(whole string, content []byte) error {
	m, name := w.findOpaque(whole)
	if _, taken := m.Opaque[name]; taken {
		return fmt.Errorf("%s: %w", whole, fs.ErrExist)
	}
	return w.commitOpaque(m.Key, name, opaqueEntry{fileEntry: entryOf(content)}, content)
}

func (w *Writer) commitOpaque(key, name string, entry opaqueEntry, content []byte) error {
	if len(content) > maxOpaqueBytes {
		return fmt.Errorf("%s is over %d MiB, and so could not be pushed", name, maxOpaqueBytes>>20)
	}
	return w.transact(func(tx *transaction) error {
		tx.setOpaque(key, name, entry, content)
		return tx.draft(key).check(key)
	})
}

func (tx *transaction) setOpaque(key, name string, entry opaqueEntry, content []byte) {
	draft := tx.draft(key)
	draft.Opaque[name] = entry
	if entry.Withdrawn {
		tx.remove(opaquePath(key, name))
	} else {
		tx.stage(draft.opaqueFile(name), content)
	}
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

func (w *Writer) revise(whole string, content []byte, withdrawn bool) error {
	m, name := w.findOpaque(whole)
	old, found := m.Opaque[name]
	if !found || old.Withdrawn {
		return fmt.Errorf("%s: %w", whole, fs.ErrNotExist)
	}
	entry := opaqueEntry{
		fileEntry: entryOf(content),
		Origin:    old.origin(),
		Revision:  old.Revision + 1,
		Withdrawn: withdrawn,
	}
	return w.commitOpaque(m.Key, name, entry, content)
}

// origin is the checksum of the content that a write-once file was first given.
func (e opaqueEntry) origin() string {
	return cmp.Or(e.Origin, e.Sum)
}

// supersedes reports whether e is a later version of the same write-once file than other.
func (e opaqueEntry) supersedes(other opaqueEntry) bool {
	if e.Withdrawn != other.Withdrawn {
		return e.Withdrawn
	}
	return cmp.Or(cmp.Compare(e.Revision, other.Revision), cmp.Compare(e.Sum, other.Sum)) > 0
}

// mergeOpaque takes in their write-once files, and returns the conflicts that it meets.
func (m *repoMerge) mergeOpaque() ([]Conflict, error) {
	var conflicts []Conflict
	for _, name := range collect.SortedKeys(m.theirs.Opaque) {
		theirs := m.theirs.Opaque[name]
		ours, found := m.tx.draft(m.into).Opaque[name]
		sameFile := ours.origin() == theirs.origin()
		if found && sameFile && !theirs.supersedes(ours) {
			continue
		}
		var content []byte
		if !theirs.Withdrawn {
			var err error
			if content, err = m.read(m.theirs.opaqueFile(name), opaquePath(m.into, name)); err != nil {
				return nil, err
			}
			if content == nil {
				continue
			}
		}
		if !found || sameFile {
			m.tx.setOpaque(m.into, name, theirs, content)
			continue
		}
		met, err := m.keepBoth(name, content)
		if err != nil {
			return nil, err
		}
		conflicts = append(conflicts, met...)
	}
	return conflicts, nil
}

// keepBoth settles a conflict over a name. It returns the conflict, unless that was settled before.
func (m *repoMerge) keepBoth(name string, theirContent []byte) ([]Conflict, error) {
	draft := m.tx.draft(m.into)
	loser := m.theirs.Opaque[name]
	content := theirContent
	if m.Published {
		ours := draft.Opaque[name]
		var err error
		if content, err = m.ours.store.read(draft.opaqueFile(name)); err != nil && !ours.Withdrawn {
			return nil, err
		}
		m.tx.setOpaque(m.into, name, loser, theirContent)
		loser = ours
	}
	keptAs := withChecksum(name, loser.origin())
	if kept, settled := draft.Opaque[keptAs]; settled {
		if loser.supersedes(kept) {
			m.tx.setOpaque(m.into, keptAs, loser, content)
		}
		return nil, nil
	}
	m.tx.setOpaque(m.into, keptAs, loser, content)
	return []Conflict{{Name: opaqueName(m.into, name), KeptAs: opaqueName(m.into, keptAs)}}, nil
}

// withChecksum makes "pin.zip" into "pin_CHECKSUM.zip". Every store that meets the same conflict picks the same name.
func withChecksum(name, sum string) string {
	extension := path.Ext(name)
	return strings.TrimSuffix(name, extension) + "_" + sum + extension
}
