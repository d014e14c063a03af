package data

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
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
		for _, day := range theirs.Days(Spans{Always}) {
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

func (r *Repo) dayFiles(day Time) []string {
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

func (tx *transaction) addDay(ours, theirs *Repo, day Time) error {
	rows, err := theirs.Load(day, allTables...)
	if err != nil {
		return err
	}
	return tx.add(ours, Batch{day: rows})
}

// Forget removes runs and artifacts, and keeps them from being stored again.
// It returns the number of rows removed.
func (w *Writer) Forget(name string, runs, artifacts []int64) (removed int, err error) {
	repo := w.Repo(name)
	repo.ForgottenRuns = sortedUnion(repo.ForgottenRuns, runs)
	repo.ForgottenArtifacts = sortedUnion(repo.ForgottenArtifacts, artifacts)
	err = w.transact(func(tx *transaction) error {
		tx.next.Repos[repoKey(name)] = repo.State
		for _, day := range repo.Days(Spans{Always}) {
			n, err := tx.forgetDay(repo, day)
			if err != nil {
				return err
			}
			removed += n
		}
		return nil
	})
	return removed, err
}

func (tx *transaction) forgetDay(repo *Repo, day Time) (removed int, err error) {
	index, err := repo.Load(day, RunTable, ArtifactTable, ImportedTable)
	if err != nil {
		return 0, err
	}
	doomed := map[int64]bool{} // the trace tables know their artifact, but not its run
	for _, a := range index.Artifacts {
		doomed[a.ID] = repo.Forgot(a.RunID, a.ID)
	}
	unwanted := func(run, artifact int64) bool { return doomed[artifact] || repo.Forgot(run, artifact) }
	before := index.Len()
	for _, t := range allTables {
		t.remove(index, unwanted)
	}
	if index.Len() == before {
		return 0, nil
	}
	for _, t := range allTables {
		for _, path := range repo.parts(t, day) {
			rows := &Rows{}
			if err := tx.w.decode(t, path, rows); err != nil {
				return 0, err
			}
			before := t.count(rows)
			if t.remove(rows, unwanted); t.count(rows) == before {
				continue
			}
			removed += before - t.count(rows)
			if err := tx.stageTable(t, path, rows); err != nil {
				return 0, err
			}
		}
	}
	return removed, nil
}

// Verify checks every committed file, and looks in dir for tables that the manifest does not list.
// It returns the number of files and rows, and an error that names each bad file.
func (s *Store) Verify(dir string) (files, rows int, err error) {
	var problems []error
	for _, path := range s.Paths() {
		_, err := s.File(path)
		problems = append(problems, err)
		rows += s.manifest.Files[path].Rows
	}
	for _, t := range allTables {
		found, _ := fs.Glob(os.DirFS(dir), t.Name()+"/*/*/*.parquet") // the pattern is well formed
		for _, path := range found {
			if _, listed := s.manifest.Files[path]; !listed {
				problems = append(problems, fmt.Errorf("%s is not part of the store, and would double rows in a glob; move it away", path))
			}
		}
	}
	return len(s.manifest.Files), rows, errors.Join(problems...)
}
