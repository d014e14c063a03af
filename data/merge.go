package data

import (
	"path"
	"slices"
	"strings"

	"almanac/internal/utc"
)

// Merge adds all that other holds, and forgets what that has forgotten. Each repository is a commit of its own.
//
// If the two have different write-once files of one name, both are kept, and one gets a suffix. That is theirs, unless
// otherIsPublished: links may then point at theirs, so ours gives way.
func (w *Writer) Merge(other *Store, otherIsPublished bool) error {
	for _, name := range other.Repos() {
		if err := w.mergeRepo(other.Repo(name)); err != nil {
			return err
		}
	}
	return w.transact(func(tx *transaction) error {
		for _, name := range other.OpaqueNames("") {
			if err := tx.mergeOpaque(other, opaqueFolder+name, otherIsPublished); err != nil {
				return err
			}
		}
		return nil
	})
}

func (w *Writer) mergeRepo(theirs *Repo) error {
	before := w.Repo(theirs.Name)
	ours := &Repo{State: united(before.State, theirs.State), store: w.Store}
	if ours.Forgotten() > before.Forgotten() {
		if _, err := w.Forget(theirs.Name, theirs.ForgottenRuns, theirs.ForgottenArtifacts); err != nil {
			return err
		}
	}
	return w.transact(func(tx *transaction) error {
		for _, day := range theirs.allDays() {
			if err := tx.mergeDay(ours, theirs, day); err != nil {
				return err
			}
		}
		tx.setState(ours.Name, ours.State)
		return nil
	})
}

func (tx *transaction) mergeDay(ours, theirs *Repo, day utc.Time) error {
	theirFiles := theirs.dayFiles(day)
	differs := func(file string) bool { return !ours.store.hasSameFile(theirs.store, file) }
	if !slices.ContainsFunc(theirFiles, differs) {
		return nil
	}
	// Their files can be taken as they are if we have none, and they have forgotten all that we have.
	if len(ours.dayFiles(day)) == 0 && ours.Forgotten() == theirs.Forgotten() {
		return tx.copyFiles(theirs.store, theirFiles)
	}
	rows, err := theirs.Load(day, allTables...)
	if err != nil {
		return err
	}
	ours.Finished = nil // the union may have something left to fetch, though neither store had
	return tx.add(ours, Batch{day: rows})
}

func (s *Store) hasSameFile(other *Store, name string) bool {
	return s.manifest.Files[name] == other.manifest.Files[name]
}

func (tx *transaction) copyFiles(from *Store, names []string) error {
	for _, name := range names {
		file, err := from.File(name)
		if err != nil {
			return err
		}
		tx.stage(name, file, from.manifest.Files[name].Rows)
	}
	return nil
}

func (tx *transaction) mergeOpaque(other *Store, name string, otherIsPublished bool) error {
	if tx.writer.hasSameFile(other, name) {
		return nil
	}
	theirs, err := other.File(name)
	if err != nil {
		return err
	}
	if !tx.writer.has(name) {
		tx.stage(name, theirs, 0)
		return nil
	}
	ours, err := tx.writer.File(name)
	if err != nil {
		return err
	}
	if otherIsPublished {
		tx.stage(name, theirs, 0)
		tx.stage(withChecksum(name, ours), ours, 0)
	} else {
		tx.stage(withChecksum(name, theirs), theirs, 0)
	}
	return nil
}

// withChecksum makes "pin.zip" into "pin_CHECKSUM.zip". Every store that meets the same conflict picks the same name.
func withChecksum(name string, content []byte) string {
	extension := path.Ext(name)
	return strings.TrimSuffix(name, extension) + "_" + checksum(content) + extension
}
