package data

import (
	"fmt"
	"slices"
)

// Outgoing is what a push changes in a remote. Any file that it does not name stays.
type Outgoing struct {
	// Put holds every file that we have of the repositories that are sent, and all manifests, by path.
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
// days that were not taken in, the remote keeps what it has. Put is empty if there is nothing to send.
func (w *Writer) Outgoing(merged *Merged, mayHold func(State) bool) (Outgoing, error) {
	// A damaged file must not replace the remote's good copy, and a large one would be refused.
	damaged, err := w.Mend()
	if err != nil {
		return Outgoing{}, err
	}
	if len(damaged) > 0 {
		return Outgoing{}, damaged[0]
	}
	out := Outgoing{Put: map[string]Source{}}
	next := emptyStore(nil)
	for key, m := range w.manifests {
		if mayHold != nil && !mayHold(m.State) {
			continue
		}
		next.manifests[key] = m.clone()
		for _, f := range m.files() {
			out.Put[f.path] = Source{Path: w.path(f.path), Sum: f.Sum}
		}
	}
	if len(next.manifests) == 0 {
		return out, nil
	}
	if merged != nil {
		if out.DropHistory, err = w.cover(merged, next); err != nil {
			return Outgoing{}, err
		}
	}
	if err := out.putManifests(next); err != nil {
		return Outgoing{}, err
	}
	if merged != nil {
		out.Remove = merged.other.pathsMissingFrom(next)
	}
	return out, nil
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
		sent := next.manifests[same[0].Key]
		removedMore = removedMore || sent.hasRemovedMore(repo.theirs)
		if len(repo.left) == 0 {
			continue
		}
		for _, day := range repo.left {
			sent.Days[day.Date()] = repo.theirs.Days[day.Date()]
		}
		sent.State.Listed = sent.State.Listed.With(repo.theirs.State.Listed...)
		sent.State.Settled = sent.State.Settled.With(repo.theirs.State.Settled...)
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
