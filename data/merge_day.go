package data

import (
	"cmp"
	"maps"
	"slices"

	"almanac/internal/collect"
	"almanac/internal/utc"
)

func (d dayParts) equal(other dayParts) bool {
	return maps.EqualFunc(d, other, slices.Equal)
}

// theirDay is the files of one day of another store, as far as they are whole.
type theirDay struct {
	parts  map[string][]draftPart // by table
	losses []loss
}

// mergeDay takes in some tables of one of their days, and returns what it found to be lost of it.
// It takes their files as they are where it can, so that stores which hold the same rows come to hold the same files.
func (m *repoMerge) mergeDay(day utc.Time, theirParts dayParts) ([]loss, error) {
	ourParts := m.ours.manifest().Days[day.Date()]
	if ourParts.equal(theirParts) {
		return nil, nil
	}
	theirs, err := m.readDay(day.Date(), theirParts)
	if err != nil {
		return nil, err
	}
	takesContents, err := m.takesTheirContents(day, theirs)
	if err != nil {
		return nil, err
	}
	var byRow []Table
	for _, name := range collect.SortedKeys(theirParts) {
		t := tableNamed(name)
		var asItIs bool
		switch {
		case t == nil: // a table that this release does not know is carried along
			asItIs = len(ourParts[name]) == 0 || m.Published
		case t.keyed():
			asItIs = len(ourParts[name]) == 0 && !m.forgotMore && len(theirs.losses) == 0
			asItIs = asItIs && (takesContents || t != ArtifactTable) // contents that go by row need their artifacts
		default:
			asItIs = takesContents
		}
		if asItIs {
			p := m.tx.partition(m.ours, name, day)
			p.parts = theirs.parts[name]
			p.stage()
		} else if t != nil && (!t.keyed() || !slices.Equal(ourParts[name], theirParts[name])) {
			byRow = append(byRow, t)
		}
	}
	return theirs.losses, m.mergeByRow(day, theirs, byRow, takesContents)
}

func (m *repoMerge) readDay(date string, tables dayParts) (*theirDay, error) {
	day := &theirDay{parts: map[string][]draftPart{}}
	for table, parts := range tables {
		for _, p := range parts {
			content, err := m.read(m.theirs.partFile(date, table, p), partPath(table, m.into, date, p.Number))
			if err != nil {
				return nil, err
			}
			if content == nil {
				day.losses = append(day.losses, loss{Date: date, Table: table, Sum: p.Sum, Rows: rowsIn(parts)})
			} else {
				day.parts[table] = append(day.parts[table], draftPart{part: p, content: content})
			}
		}
	}
	return day, nil
}

// rows decodes some tables, and marks in them what must be fetched again.
func (d *theirDay) rows(tables ...Table) (*Rows, error) {
	rows := &Rows{}
	lostResults := lostTable(d.losses, resultTable{}) && !slices.Contains(tables, Table(resultTable{}))
	if lostResults {
		tables = append(slices.Clip(tables), resultTable{})
	}
	for _, t := range tables {
		for _, p := range d.parts[t.Name()] {
			if err := t.decode(p.content, rows); err != nil {
				return nil, err
			}
		}
	}
	rows.reopen(d.losses)
	if lostResults {
		rows.Results = ResultSet{}
	}
	return rows, nil
}

// takesTheirContents reports whether their files of artifact contents can stand in for all of ours.
func (m *repoMerge) takesTheirContents(day utc.Time, theirs *theirDay) (bool, error) {
	ourParts := m.ours.manifest().Days[day.Date()]
	if m.forgotMore || len(ourParts) == 0 {
		return !m.forgotMore, nil
	}
	order := 0 // of their files and ours, to settle a tie in the same way on both sides
	for _, t := range allTables {
		if t.keyed() {
			continue
		}
		whole := collect.Map(theirs.parts[t.Name()], func(p draftPart) part { return p.part })
		if rowsIn(whole) < rowsIn(ourParts[t.Name()]) {
			return false, nil
		}
		bySum := func(a, b part) int { return cmp.Compare(a.Sum, b.Sum) }
		order = cmp.Or(order, slices.CompareFunc(whole, ourParts[t.Name()], bySum))
	}
	ourReadings, err := m.ours.readings(day)
	if err != nil {
		return false, err
	}
	rows, err := theirs.rows(ArtifactTable)
	if err != nil {
		return false, err
	}
	theirReadings := readingsIn(rows.Artifacts)
	for id, ours := range ourReadings {
		if reading, found := theirReadings[id]; !found || ours.replaces(reading, eitherOrder) {
			return false, nil
		}
	}
	return m.Published || order > 0 || !maps.Equal(ourReadings, theirReadings), nil
}

// mergeByRow merges the rows of the tables whose files were not taken as they are.
func (m *repoMerge) mergeByRow(day utc.Time, theirs *theirDay, tables []Table, tookContents bool) error {
	if len(tables) == 0 {
		return nil
	}
	rows, err := theirs.rows(collect.Filter(tables, Table.keyed)...)
	if err != nil {
		return err
	}
	if tookContents {
		for _, t := range tables {
			p := m.tx.partition(m.ours, t.Name(), day)
			if err := p.add(rows, eitherOrder); err != nil {
				return err
			}
			p.stage()
		}
		return nil
	}
	listed, err := theirs.rows(ArtifactTable)
	if err != nil {
		return err
	}
	ourReadings, err := m.ours.readings(day)
	if err != nil {
		return err
	}
	wanted := readingsIn(listed.Artifacts)
	maps.DeleteFunc(wanted, func(id int64, reading Artifact) bool {
		ours, wasRead := ourReadings[id]
		return m.ours.Forgot(reading.RunID, id) || (wasRead && !reading.replaces(ours, eitherOrder))
	})
	if len(wanted) > 0 {
		if rows, err = theirs.rows(tables...); err != nil {
			return err
		}
		rows.removeContents(func(o owner) bool { return wanted[o.artifact].State != Read })
	}
	return m.tx.add(m.ours, Batch{day: rows}, eitherOrder)
}
