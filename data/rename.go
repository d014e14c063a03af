package data

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"almanac/internal/collect"
)

// This file keeps one history for each repository. Files lie under the repository's name, for those who query them,
// but it is the id that says which histories are one.

// asideMark stands between the name and the id of a repository whose name another one has taken.
const asideMark = ".id-"

// Identify records that GitHub, when asked for one name, gave a repository that is now called current and has an id.
// All that the store has of that repository then lies under the current name, and its former names still find it.
// A history of another repository that had that name stays apart, as NAME.id-ID.
func (w *Writer) Identify(asked, current string, id int64) error {
	if id == 0 || current == "" {
		return nil
	}
	identity := newManifest(repoKey(current))
	identity.State = State{Name: current, ID: id}
	if repoKey(asked) != identity.Key {
		identity.FormerNames = []string{repoKey(asked)}
	}
	// The name that was asked for now leads here, whichever repository had it before.
	if holder := w.manifests[repoKey(asked)]; holder != nil && holder.State.ID != 0 && holder.State.ID != id {
		if err := w.gather(setAside(holder)); err != nil {
			return err
		}
	}
	if err := w.gather(identity); err != nil {
		return err
	}
	if w.keyOf(asked) == identity.Key {
		return nil
	}
	return w.transact(func(tx *transaction) error {
		draft := tx.draft(identity.Key)
		draft.State.Name = current
		draft.State.ID = id
		draft.FormerNames = collect.Distinct(slices.Concat(draft.FormerNames, identity.FormerNames))
		return nil
	})
}

// keyOf finds the repository that has a name, or else one that once had it.
func (s *Store) keyOf(name string) string {
	key := repoKey(name)
	if s.manifests[key] != nil {
		return key
	}
	found := key
	for _, other := range collect.SortedKeys(s.manifests) {
		// Of two that had the name, one that was set aside lost it first.
		if slices.Contains(s.manifests[other].FormerNames, key) &&
			(found == key || strings.HasPrefix(found, key+asideMark)) {
			found = other
		}
	}
	return found
}

// sameAs lists the manifests of the repository that other, which comes from elsewhere, describes.
// Names count only where an id is not known.
func (s *Store) sameAs(other *manifest) []*manifest {
	var same []*manifest
	for _, key := range collect.SortedKeys(s.manifests) {
		m := s.manifests[key]
		var matches bool
		switch {
		case other.State.ID == 0:
			matches = key == s.keyOf(other.Key)
		case m.State.ID == 0:
			matches = key == other.Key || slices.Contains(other.FormerNames, key)
		default:
			matches = m.State.ID == other.State.ID
		}
		if matches {
			same = append(same, m)
		}
	}
	return same
}

// compareNames orders two manifests by how lately their names were true.
func compareNames(a, b *manifest) int {
	if a.Key == b.Key {
		return 0
	}
	return cmp.Or(
		cmp.Compare(min(a.State.ID, 1), min(b.State.ID, 1)), // a history with no id is from before names were checked
		cmp.Compare(a.State.Harvested, b.State.Harvested),
		cmp.Compare(len(a.FormerNames), len(b.FormerNames)),
		cmp.Compare(a.Key, b.Key),
	)
}

// makePlaceFor gathers our history of another store's repository under the newest name known, and returns its key.
func (w *Writer) makePlaceFor(theirs *manifest) (key string, err error) {
	newest := slices.MaxFunc(append(w.sameAs(theirs), theirs), compareNames)
	identity := newManifest(newest.Key)
	identity.State = State{Name: newest.State.Name, ID: cmp.Or(theirs.State.ID, newest.State.ID)}
	identity.FormerNames = theirs.FormerNames
	if holder := w.holderOfName(identity); holder != nil && outlasts(holder, newest) {
		identity = setAside(identity)
	}
	return identity.Key, w.gather(identity)
}

// outlasts reports whether, of two repositories that had one name, a had it later.
func outlasts(a, b *manifest) bool {
	return cmp.Or(cmp.Compare(a.State.Harvested, b.State.Harvested), cmp.Compare(a.State.ID, b.State.ID)) > 0
}

// holderOfName is the manifest of a different repository that lies under identity's name, or nil.
func (s *Store) holderOfName(identity *manifest) *manifest {
	holder := s.manifests[identity.Key]
	if holder == nil || holder.State.ID == 0 || identity.State.ID == 0 || holder.State.ID == identity.State.ID {
		return nil
	}
	return holder
}

// setAside is the identity of a repository whose name another one has taken.
func setAside(m *manifest) *manifest {
	name := fmt.Sprint(m.State.Name, asideMark, m.State.ID)
	identity := newManifest(repoKey(name))
	identity.State = State{Name: name, ID: m.State.ID}
	return identity
}

// gather moves every history of a repository under identity's name. Each move is a commit.
func (w *Writer) gather(identity *manifest) error {
	if identity.check(identity.Key) != nil {
		return fmt.Errorf("%q is not the name of a repository", identity.Key)
	}
	if holder := w.holderOfName(identity); holder != nil {
		if err := w.gather(setAside(holder)); err != nil {
			return err
		}
	}
	for _, m := range w.sameAs(identity) {
		if m.Key == identity.Key {
			continue
		}
		from := incoming{repo: w.repoAt(m.Key), into: identity.Key, name: identity.State.Name, isOwn: true}
		if _, err := w.absorb(from); err != nil {
			return err
		}
	}
	gathered := w.manifests[identity.Key]
	if gathered == nil || gathered.State.ID != 0 || identity.State.ID == 0 {
		return nil
	}
	return w.transact(func(tx *transaction) error {
		tx.draft(identity.Key).State.ID = identity.State.ID
		return nil
	})
}

// renameHeads gives the repository its present name in the rows that were stored under a former one.
func (m *manifest) renameHeads(rows *Rows) {
	if len(m.FormerNames) == 0 {
		return
	}
	rename := func(head *string) {
		if slices.Contains(m.FormerNames, repoKey(*head)) {
			*head = m.State.Name
		}
	}
	for i := range rows.Runs {
		rename(&rows.Runs[i].HeadRepo)
	}
	for i := range rows.Pulls {
		rename(&rows.Pulls[i].HeadRepo)
	}
}
