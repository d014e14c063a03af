package data

import (
	"slices"
	"strings"

	"almanac/internal/utc"
)

// Merge adds all that other holds, and forgets what that has forgotten. Each repository is a commit of its own.
//
// If the two have different write-once files of one name, both are kept, and one gets a suffix. That is theirs, unless
// otherIsPublished: links may then point at theirs, so ours gives way. The error is then a *ConflictError.
func (w *Writer) Merge(other *Store, otherIsPublished bool) error {
	for _, name := range other.Repos() {
		if err := w.mergeRepo(other.Repo(name)); err != nil {
			return err
		}
	}
	var conflicts []Conflict
	err := w.transact(func(tx *transaction) error {
		for _, name := range other.Paths() {
			if !strings.HasPrefix(name, opaqueFolder) {
				continue
			}
			met, err := tx.mergeOpaque(other, name, otherIsPublished)
			if err != nil {
				return err
			}
			conflicts = append(conflicts, met...)
		}
		return nil
	})
	if err == nil && len(conflicts) > 0 {
		return &ConflictError{Conflicts: conflicts}
	}
	return err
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
		if err := tx.copyFile(from, name, name); err != nil {
			return err
		}
	}
	return nil
}

func (tx *transaction) copyFile(from *Store, name, as string) error {
	file, err := from.File(name)
	if err != nil {
		return err
	}
	tx.stageAs(as, file, from.manifest.Files[name])
	return nil
}
