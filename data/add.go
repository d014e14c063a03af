package data

import (
	"maps"
	"slices"

	"almanac/internal/parallel"
	"almanac/internal/utc"
)

// Commit adds the rows and applies update, which may be nil, to the repository's state: all or nothing.
// Rows that the store has already, or was told to forget, change nothing. An artifact that a newer parser has
// read replaces all the rows of its earlier reading. The batch must not be used again.
//
// update cannot undo forgetting, and only Identify renames a repository.
func (w *Writer) Commit(name string, batch Batch, update func(*State)) error {
	if err := w.bringDaysOf(w.keyOf(name), batch); err != nil {
		return err
	}
	repo := w.Repo(name)
	if update != nil {
		stored := repo.State
		repo.Issues = maps.Clone(repo.Issues) // the committed state shares the map, and the commit may fail
		update(&repo.State)
		repo.forgetAlso(&stored)
		if repoKey(repo.Name) != repo.key {
			repo.Name = stored.Name
		}
	}
	return w.transact(func(tx *transaction) error {
		tx.draft(repo.key).State = repo.State
		return tx.add(repo, batch, latestWins)
	})
}

// addition is one table's share of the new rows of a day.
type addition struct {
	table Table
	day   utc.Time
	// replaced holds the artifacts whose stored contents give way.
	replaced map[int64]bool
}

// add stages every file that the batch changes.
func (tx *transaction) add(repo *Repo, batch Batch, way mergeWay) error {
	var additions []addition
	for day, rows := range batch {
		repo.dropForgotten(rows)
		replaced, err := repo.chooseReadings(day, rows, way)
		if err != nil {
			return err
		}
		for _, t := range allTables {
			if t.count(rows) > 0 || (len(replaced) > 0 && !t.keyed()) {
				additions = append(additions, addition{table: t, day: day, replaced: replaced})
			}
		}
	}
	return parallel.Each(additions, func(a addition) error {
		p := tx.partition(repo, a.table.Name(), a.day)
		if len(a.replaced) > 0 && !a.table.keyed() {
			if _, err := p.remove(func(o owner) bool { return a.replaced[o.artifact] }); err != nil {
				return err
			}
		}
		if err := p.add(batch[a.day], way); err != nil {
			return err
		}
		p.stage()
		return nil
	})
}

// chooseReadings removes from a day's new rows the contents of the artifacts whose stored reading stays, as contents
// have no key and would be stored twice. It returns the artifacts whose stored contents must go instead.
func (r *Repo) chooseReadings(day utc.Time, rows *Rows, way mergeWay) (replaced map[int64]bool, err error) {
	if !slices.ContainsFunc(rows.Artifacts, func(a Artifact) bool { return a.State == Read }) {
		return nil, nil
	}
	stored, err := r.readings(day)
	if err != nil {
		return nil, err
	}
	mayHaveOrphans := r.manifest().hadLossOn(day)
	replaced = map[int64]bool{}
	stays := map[int64]bool{}
	for _, artifact := range rows.Artifacts {
		earlier, wasRead := stored[artifact.ID]
		switch {
		case wasRead && !artifact.replaces(earlier, way):
			stays[artifact.ID] = true
		case wasRead || (mayHaveOrphans && artifact.State == Read):
			replaced[artifact.ID] = true
		}
	}
	rows.removeContents(func(o owner) bool { return stays[o.artifact] && !replaced[o.artifact] })
	return replaced, nil
}

// readings holds the artifacts of a day that were read, by id.
func (r *Repo) readings(day utc.Time) (map[int64]Artifact, error) {
	stored, err := r.loadAsStored(day, ArtifactTable)
	if err != nil {
		return nil, err
	}
	return readingsIn(stored.Artifacts), nil
}

func readingsIn(artifacts []Artifact) map[int64]Artifact {
	readings := map[int64]Artifact{}
	for _, artifact := range artifacts {
		if artifact.State == Read {
			readings[artifact.ID] = artifact
		}
	}
	return readings
}

// replaces reports whether a is the row that the table keeps, when it meets a stored one that differs.
func (a Artifact) replaces(stored Artifact, way mergeWay) bool {
	return mergeRows(stored, a, Artifact.merged, way) != stored
}

// removeContents is remove for the tables that hold the contents of artifacts.
func (r *Rows) removeContents(unwanted func(owner) bool) {
	for _, t := range allTables {
		if !t.keyed() {
			t.remove(r, unwanted)
		}
	}
}
