package data

import "almanac/internal/utc"

// Forget removes runs and artifacts, and keeps them from being stored again.
// It returns the number of rows removed.
func (w *Writer) Forget(name string, runs, artifacts []int64) (removed int, err error) {
	repo := w.Repo(name)
	repo.ForgottenRuns = sortedUnion(repo.ForgottenRuns, runs)
	repo.ForgottenArtifacts = sortedUnion(repo.ForgottenArtifacts, artifacts)
	err = w.transact(func(tx *transaction) error {
		tx.next.Repos[repoKey(name)] = repo.State
		for _, day := range repo.Days(utc.Spans{utc.Always}) {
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

func (tx *transaction) forgetDay(repo *Repo, day utc.Time) (removed int, err error) {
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
