package data

import (
	"path"
	"slices"
	"strings"

	"almanac/internal/utc"
)

// Merge adds all that other holds. If the two have different write-once files of one name, both
// are kept and one gets a suffix: ours if otherIsPublished, since links may point at theirs.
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

func (tx *transaction) mergeOpaque(other *Store, name string, otherIsPublished bool) error {
	ours, taken := tx.w.manifest.Files[name]
	if ours == other.manifest.Files[name] {
		return nil
	}
	keeper, err := other.File(name)
	if err != nil {
		return err
	}
	if taken {
		moved, err := tx.w.File(name)
		if err != nil {
			return err
		}
		if !otherIsPublished {
			keeper, moved = moved, keeper
		}
		tx.stage(strings.TrimSuffix(name, path.Ext(name))+"_"+entryOf(moved, 0).Sum+path.Ext(name), moved, 0)
	}
	tx.stage(name, keeper, 0)
	return nil
}

func (w *Writer) mergeRepo(theirs *Repo) error {
	ours := w.Repo(theirs.Name)
	state := ours.united(theirs.State)
	if state.Forgotten() > ours.Forgotten() {
		if _, err := w.Forget(theirs.Name, theirs.ForgottenRuns, theirs.ForgottenArtifacts); err != nil {
			return err
		}
	}
	return w.transact(func(tx *transaction) error {
		ours := &Repo{state, w.Store}
		for _, day := range theirs.Days(utc.Spans{utc.Always}) {
			ourFiles, theirFiles := ours.dayFiles(day), theirs.dayFiles(day)
			differs := func(path string) bool { return w.manifest.Files[path] != theirs.store.manifest.Files[path] }
			if !slices.ContainsFunc(theirFiles, differs) {
				continue
			}
			var err error
			if len(ourFiles) == 0 && state.Forgotten() == theirs.Forgotten() {
				err = tx.copyFiles(theirs.store, theirFiles)
			} else {
				state.Finished = nil // the union may have work left where neither part had
				err = tx.addDay(ours, theirs, day)
			}
			if err != nil {
				return err
			}
		}
		tx.next.Repos[repoKey(state.Name)] = state
		return nil
	})
}

func (r *Repo) dayFiles(day utc.Time) []string {
	var paths []string
	for _, t := range allTables {
		paths = append(paths, r.parts(t, day)...)
	}
	return paths
}

func (tx *transaction) copyFiles(from *Store, paths []string) error {
	for _, path := range paths {
		file, err := from.File(path)
		if err != nil {
			return err
		}
		tx.stage(path, file, from.manifest.Files[path].Rows)
	}
	return nil
}

func (tx *transaction) addDay(ours, theirs *Repo, day utc.Time) error {
	rows, err := theirs.Load(day, allTables...)
	if err != nil {
		return err
	}
	return tx.add(ours, Batch{day: rows})
}
