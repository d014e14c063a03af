package data

import "almanac/internal/utc"

// Forget removes runs and artifacts, and keeps them from being stored again.
// It returns the number of rows removed.
func (w *Writer) Forget(name string, runs, artifacts []int64) (removed int, err error) {
	repo := w.Repo(name)
	repo.ForgottenRuns = sortedUnion(repo.ForgottenRuns, runs)
	repo.ForgottenArtifacts = sortedUnion(repo.ForgottenArtifacts, artifacts)
	err = w.transact(func(tx *transaction) error {
		tx.setState(name, repo.State)
		for _, day := range repo.allDays() {
			n, err := tx.forgetInDay(repo, day)
			if err != nil {
				return err
			}
			removed += n
		}
		return nil
	})
	return removed, err
}

// forgottenAmong returns a test for the rows that are forgotten. Some tables record a row's artifact but not its run,
// so it needs the artifacts of those rows, to know their runs.
func (s *State) forgottenAmong(artifacts []Artifact) func(owner) bool {
	forgotten := map[int64]bool{}
	for _, artifact := range artifacts {
		forgotten[artifact.ID] = s.Forgot(artifact.RunID, artifact.ID)
	}
	return func(o owner) bool { return forgotten[o.artifact] || s.Forgot(o.run, o.artifact) }
}

func (tx *transaction) forgetInDay(repo *Repo, day utc.Time) (removed int, err error) {
	// These small tables name every run and artifact of the day. If they lose no row, no other table does.
	index, err := repo.Load(day, RunTable, ArtifactTable, ImportedTable)
	if err != nil {
		return 0, err
	}
	forgotten := repo.forgottenAmong(index.Artifacts)
	if index.remove(forgotten) == 0 {
		return 0, nil
	}
	for _, t := range allTables {
		for _, path := range repo.parts(t, day) {
			n, err := tx.removeFromFile(t, path, forgotten)
			if err != nil {
				return 0, err
			}
			removed += n
		}
	}
	return removed, nil
}

// removeFromFile stages a file without its unwanted rows, if it has any.
func (tx *transaction) removeFromFile(t Table, path string, unwanted func(owner) bool) (removed int, err error) {
	rows := &Rows{}
	if err := tx.writer.decode(t, path, rows); err != nil {
		return 0, err
	}
	removed = rows.remove(unwanted)
	if removed == 0 {
		return 0, nil
	}
	return removed, tx.stageTable(t, path, rows)
}
