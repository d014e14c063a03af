package data

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/parquet-go/parquet-go"

	"almanac/internal/parallel"
	"almanac/internal/testid"
	"almanac/internal/utc"
)

// ResultQuery narrows a scan. The less it asks for, the less is decoded.
type ResultQuery struct {
	Days utc.Spans
	// Tests and Artifacts choose the results. Nil chooses all. They are called concurrently.
	Tests     func(id testid.ID) bool
	Artifacts func(id int64) bool
	// Detail also fills in RunID, File, Retries and DurationMS.
	Detail bool
}

func (q *ResultQuery) wantsTest(id string) bool {
	return q.Tests == nil || q.Tests(testid.ID(id))
}

func (q *ResultQuery) wantsArtifact(id int64) bool {
	return q.Artifacts == nil || q.Artifacts(id)
}

// ScanResults calls visit with the results of one test in one file, in order of artifact.
// Files come in any order, but calls never overlap. The slice is reused, and its strings keep
// a whole dictionary alive: clone those that are kept.
func (r *Repo) ScanResults(q ResultQuery, visit func([]Result)) error {
	type scan struct {
		file  file
		query ResultQuery
	}
	var scans []scan
	for _, day := range r.Days(q.Days) {
		query, err := r.withoutOrphans(day, q)
		if err != nil {
			return err
		}
		for _, f := range r.parts(resultTable{}, day) {
			scans = append(scans, scan{file: f, query: query})
		}
	}
	var turn sync.Mutex
	visitInTurn := func(results []Result) {
		turn.Lock()
		defer turn.Unlock()
		visit(results)
	}
	return parallel.Each(scans, func(s scan) error {
		return r.store.parseFile(
			s.file,
			func(content []byte) error { return scanResults(content, s.query, visitInTurn) },
		)
	})
}

func scanResults(file []byte, q ResultQuery, visit func([]Result)) error {
	f, err := openParquet(file)
	if err != nil {
		return err
	}
	if !hasCanonicalIDs(f) {
		return scanOldResults(f, q, visit)
	}
	return scanFile(f, q, visit)
}

// scanFile scans one file, which is sorted by test. It asks the query once about each different test and artifact,
// and not for each row.
func scanFile(f *parquet.File, q ResultQuery, visit func([]Result)) error {
	columns := spareColumns.Get().(*resultColumns)
	defer spareColumns.Put(columns)

	var ofOneTest []Result
	for _, group := range f.RowGroups() {
		if err := columns.artifact.read(group, "artifact_id", int64s); err != nil {
			return err
		}
		wantedArtifacts := columns.artifact.mark(q.wantsArtifact)
		if !slices.Contains(wantedArtifacts, true) {
			continue
		}
		if err := columns.readRest(group, q.Detail); err != nil {
			return err
		}
		wantedTests := columns.test.mark(q.wantsTest)
		for row, test := range columns.test.indexes {
			if !wantedTests[test] || !wantedArtifacts[columns.artifact.indexes[row]] {
				continue
			}
			result := Result{
				ArtifactID: columns.artifact.at(row),
				Test:       testid.ID(columns.test.values[test]),
				Outcome:    Outcome(columns.outcome.at(row)),
			}
			if q.Detail {
				result.RunID = columns.run.at(row)
				result.File = columns.file.at(row)
				result.Retries = columns.retries.at(row)
				result.DurationMS = columns.duration.at(row)
			}
			if len(ofOneTest) > 0 && ofOneTest[0].Test != result.Test {
				visit(ofOneTest)
				ofOneTest = ofOneTest[:0]
			}
			ofOneTest = append(ofOneTest, result)
		}
	}
	if len(ofOneTest) > 0 {
		visit(ofOneTest)
	}
	return nil
}

// resultColumns is one row group of the results table.
type resultColumns struct {
	artifact column[int64]
	test     column[string]
	outcome  column[string]
	// These are read only for a query with Detail.
	run      column[int64]
	file     column[string]
	retries  column[int32]
	duration column[int32]
}

var spareColumns = sync.Pool{New: func() any { return new(resultColumns) }}

// readRest reads the columns that a query needs, besides the artifact.
func (c *resultColumns) readRest(group parquet.RowGroup, detail bool) error {
	err := cmp.Or(
		c.test.read(group, "test", texts),
		c.outcome.read(group, "outcome", texts),
	)
	if err != nil || !detail {
		return err
	}
	return cmp.Or(
		c.run.read(group, "run_id", int64s),
		c.file.read(group, "file", texts),
		c.retries.read(group, "retries", int32s),
		c.duration.read(group, "duration_ms", int32s),
	)
}

// column is a whole column without nulls, as Parquet keeps it: a dictionary, and an index into it for each row.
type column[V any] struct {
	values  []V
	indexes []int32
}

func (c *column[V]) at(row int) V {
	return c.values[c.indexes[row]]
}

// mark says, for each index, whether its value is wanted.
func (c *column[V]) mark(wanted func(V) bool) []bool {
	marks := make([]bool, len(c.values))
	for i, value := range c.values {
		marks[i] = wanted(value)
	}
	return marks
}

// read replaces the column with the one of that name in group.
func (c *column[V]) read(group parquet.RowGroup, name string, read valueReader[V]) error {
	leaf, found := group.Schema().Lookup(name)
	if !found {
		return fmt.Errorf("column %s is missing", name)
	}
	c.values = nil
	c.indexes = slices.Grow(c.indexes[:0], int(group.NumRows()))
	return eachPage(group.ColumnChunks()[leaf.ColumnIndex], func(page parquet.Page) error {
		if page.Dictionary() == nil {
			// With no dictionary, each row gets a value of its own.
			for _, value := range read(page, copied) {
				c.indexes = append(c.indexes, int32(len(c.values)))
				c.values = append(c.values, value)
			}
			return nil
		}
		if c.values == nil {
			// Clipped, so that an append cannot write into the dictionary's own memory.
			c.values = slices.Clip(read(page.Dictionary().Page(), borrowed))
		}
		c.indexes = append(c.indexes, int32s(page, borrowed)...)
		return nil
	})
}
