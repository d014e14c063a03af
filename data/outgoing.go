package data

import (
	"fmt"
	"maps"
	"slices"

	"almanac/internal/collect"
)

// Outgoing is what a push changes in a remote. Any file that it does not name stays.
type Outgoing struct {
	// Put holds all manifests, the files that the remote lacks or has damaged, and a few that it should have already,
	// by path. Those take turns, so that damage which nobody has met is mended too.
	Put    map[string]Source
	Remove []string
	// DropHistory is set if the remote's earlier versions hold something that was removed for good.
	DropHistory bool
}

// Source is a file to send: its Content or, if that is nil, the file at Path.
type Source struct {
	Path    string
	Content []byte
	// Sum tells this content from any other of the same path, for a remote that need not be sent a file twice.
	Sum string
}

// Outgoing returns what makes a remote hold both its own store and ours. merged is from taking in the remote's, or nil
// if that has none. Only the repositories that mayHold accepts are sent, or all if it is nil; of any other, and of the
// days that are away, the remote keeps what it has. Put is empty if there is nothing to send.
// The error is a *StrandedError if the remote lacks days that are away, and a *DamageError if the store needs a Mend.
func (w *Writer) Outgoing(merged *Merged, mayHold func(State) bool) (Outgoing, error) {
	out := Outgoing{Put: map[string]Source{}}
	sent := collect.Filter(slices.Collect(maps.Values(w.manifests)), func(m *manifest) bool {
		return mayHold == nil || mayHold(m.State)
	})
	if len(sent) == 0 {
		return out, nil
	}
	if err := merged.checkNoneStranded(sent); err != nil {
		return Outgoing{}, err
	}
	files, err := w.filesToSend(sent, merged)
	if err != nil {
		return Outgoing{}, err
	}
	for _, f := range files {
		out.Put[f.path] = Source{Path: w.path(f.path), Sum: f.Sum}
	}
	next := emptyStore(nil)
	for _, m := range sent {
		next.manifests[m.Key] = m.asOnTheRemote()
	}
	if merged != nil {
		if out.DropHistory, err = w.cover(merged, next); err != nil {
			return Outgoing{}, err
		}
		out.Remove = merged.other.pathsMissingFrom(next)
	}
	if err := out.putManifests(next); err != nil {
		return Outgoing{}, err
	}
	return out, nil
}

// filesToSend has checked each file that it lists, as a damaged one must not replace the remote's good copy.
func (w *Writer) filesToSend(sent []*manifest, merged *Merged) ([]file, error) {
	held, err := merged.soundFiles()
	if err != nil {
		return nil, err
	}
	for _, path := range w.checkedInTurn {
		delete(held, path)
	}
	var files []file
	for _, m := range sent {
		files = append(files, collect.Filter(m.files(), func(f file) bool { return held[f.path] != f.fileEntry })...)
	}
	if err := w.findDamage(files); err != nil {
		return nil, err
	}
	if damaged := w.damageHere(); len(damaged) > 0 {
		return nil, damaged[0]
	}
	return files, nil
}

// soundFiles describes, by path, the files that the other store has and that are not known to be damaged. m may be nil.
func (m *Merged) soundFiles() (map[string]fileEntry, error) {
	if m == nil {
		return nil, nil
	}
	present, err := m.other.presentPaths()
	if err != nil {
		return nil, err
	}
	sound := map[string]fileEntry{}
	for _, f := range m.other.contentFiles() {
		if present[f.path] && !m.other.isDamaged(f.path) {
			sound[f.path] = f.fileEntry
		}
	}
	return sound, nil
}

// cover adds to next what the remote has and we do not send. It reports whether we have removed more than the remote.
func (w *Writer) cover(merged *Merged, next *Store) (removedMore bool, err error) {
	kept := slices.Clone(merged.passedOver)
	for _, repo := range merged.repos {
		same := w.sameAs(repo.theirs)
		if len(same) == 0 || next.manifests[same[0].Key] == nil {
			kept = append(kept, repo.theirs)
			continue
		}
		removedMore = removedMore || next.manifests[same[0].Key].hasRemovedMore(repo.theirs)
	}
	for _, theirs := range kept {
		if next.manifests[theirs.Key] != nil {
			const format = "the remote has another repository named %s, which this push may not send under a new name"
			return false, fmt.Errorf(format, theirs.Key)
		}
		next.manifests[theirs.Key] = theirs
	}
	return removedMore, nil
}

func (o *Outgoing) putManifests(next *Store) error {
	for key, m := range next.manifests {
		text, err := seal(m)
		if err != nil {
			return err
		}
		next.root.Manifests[key] = entryOf(text)
		for _, path := range manifestPaths(key) {
			o.Put[path] = Source{Content: text, Sum: checksum(text)}
		}
	}
	text, err := seal(&next.root)
	o.Put[ManifestName] = Source{Content: text, Sum: checksum(text)}
	return err
}

// pathsMissingFrom lists the files that s has and next has not.
func (s *Store) pathsMissingFrom(next *Store) []string {
	kept := next.Paths()
	missing := slices.DeleteFunc(s.Paths(), func(path string) bool {
		_, found := slices.BinarySearch(kept, path)
		return found
	})
	for key := range s.manifests {
		if next.manifests[key] == nil {
			missing = append(missing, manifestPaths(key)...)
		}
	}
	return missing
}
