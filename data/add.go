package data

import (
	"maps"
	"slices"

	"almanac/internal/parallel"
	"almanac/internal/utc"
)

// fullPart is the number of rows at which a file of artifact contents is left as it is, and the next one begun.
// A late re-run then does not rewrite a large day.
const fullPart = 200_000

// Commit adds the rows and applies update, which may be nil, to the repository's state: all or nothing.
// Rows that the store has already, or was told to forget, change nothing. An artifact that a newer parser has
// read replaces all the rows of its earlier reading. The batch must not be used again.
func (w *Writer) Commit(name string, batch Batch, update func(*State)) error {
	repo := w.Repo(name)
	if update != nil {
		repo.Issues = maps.Clone(repo.Issues) // the committed state shares the map, and the commit may fail
		update(&repo.State)
	}
	return w.transact(func(tx *transaction) error {
		tx.setState(name, repo.State)
		return tx.add(repo, batch)
	})
}

// add stages every file that the batch changes.
func (tx *transaction) add(repo *Repo, batch Batch) error {
	type partition struct {
		table Table
		day   utc.Time
	}
	var changed []partition
	for day, rows := range batch {
		reread, err := repo.dropKnown(day, rows)
		if err != nil {
			return err
		}
		for _, t := range allTables {
			if !t.keyed() && len(reread) > 0 {
				if err := tx.replaceContents(repo, t, day, rows, reread); err != nil {
					return err
				}
			} else if t.count(rows) > 0 {
				changed = append(changed, partition{table: t, day: day})
			}
		}
	}
	return parallel.Each(changed, func(p partition) error { return tx.addToTable(repo, p.table, p.day, batch[p.day]) })
}

// addToTable stages one file, with the rows that it had and t's part of added.
func (tx *transaction) addToTable(repo *Repo, t Table, day utc.Time, added *Rows) error {
	path := repo.partToExtend(t, day)
	rows := &Rows{}
	if repo.store.has(path) {
		if err := repo.store.decode(t, path, rows); err != nil {
			return err
		}
	}
	t.absorb(rows, added)
	return tx.stageTable(t, path, rows)
}

// partToExtend is the file that takes a day's new rows: the last one, or a new one if there is none or that is full.
func (r *Repo) partToExtend(t Table, day utc.Time) string {
	parts := r.parts(t, day)
	if len(parts) > 0 {
		last := parts[len(parts)-1]
		if t.keyed() || r.store.manifest.Files[last].Rows < fullPart {
			return last
		}
	}
	return partPath(t, r.Name, day, len(parts))
}

// replaceContents stages t's files without the earlier readings of some artifacts, and with t's part of added.
func (tx *transaction) replaceContents(repo *Repo, t Table, day utc.Time, added *Rows, reread map[int64]bool) error {
	parts := repo.parts(t, day)
	if len(parts) == 0 && t.count(added) > 0 {
		return tx.addToTable(repo, t, day, added)
	}
	for i, path := range parts {
		rows := &Rows{}
		if err := repo.store.decode(t, path, rows); err != nil {
			return err
		}
		t.remove(rows, func(o owner) bool { return reread[o.artifact] })
		if i == len(parts)-1 {
			t.absorb(rows, added)
		}
		if err := tx.stageTable(t, path, rows); err != nil {
			return err
		}
	}
	return nil
}

// dropKnown removes from a day's new rows those that were forgotten, and the contents of artifacts that the store has
// read before with as new a parser. It returns the artifacts whose stored contents the new ones replace.
func (r *Repo) dropKnown(day utc.Time, rows *Rows) (reread map[int64]bool, err error) {
	if r.Forgotten() > 0 {
		rows.remove(r.forgottenAmong(rows.Artifacts))
	}
	if !slices.ContainsFunc(rows.Artifacts, func(a Artifact) bool { return a.State == Read }) {
		return nil, nil
	}
	stored, err := r.Load(day, ArtifactTable)
	if err != nil {
		return nil, err
	}
	readBy := map[int64]int32{}
	for _, artifact := range stored.Artifacts {
		if artifact.State == Read {
			readBy[artifact.ID] = artifact.Parser
		}
	}
	known := map[int64]bool{}
	reread = map[int64]bool{}
	for _, artifact := range rows.Artifacts {
		parser, readBefore := readBy[artifact.ID]
		if readBefore && artifact.State == Read && artifact.Parser > parser {
			reread[artifact.ID] = true
		} else if readBefore {
			known[artifact.ID] = true
		}
	}
	for _, t := range allTables {
		if !t.keyed() {
			t.remove(rows, func(o owner) bool { return known[o.artifact] && !reread[o.artifact] })
		}
	}
	return reread, nil
}
