package data

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"almanac/internal/parallel"
	"almanac/internal/testid"
	"almanac/internal/utc"

	"github.com/parquet-go/parquet-go"
)

// ResultSet holds test results at about 20 bytes each, by keeping each name once.
type ResultSet struct {
	tests, words interner
	reports      map[int64]*report // by artifact
	count        int
}

type report struct {
	run, artifact int64
	rows          []packedResult
}

type packedResult struct{ test, file, outcome, retries, durationMS int32 }

type interner struct {
	ids   map[string]int32
	texts []string
}

func (in *interner) id(text string) int32 {
	id, found := in.ids[text]
	if !found {
		if in.ids == nil {
			in.ids = map[string]int32{}
		}
		id = int32(len(in.texts))
		in.ids[text], in.texts = id, append(in.texts, text)
	}
	return id
}

// Add appends results. Executions of one test in one artifact keep their order.
func (s *ResultSet) Add(results []Result) {
	if s.reports == nil {
		s.reports = map[int64]*report{}
	}
	s.count += len(results)
	var into *report
	var row packedResult
	for i := range results {
		r := &results[i]
		if into == nil || into.artifact != r.ArtifactID {
			if into = s.reports[r.ArtifactID]; into == nil {
				into = &report{run: r.RunID, artifact: r.ArtifactID}
				s.reports[r.ArtifactID] = into
				if results[len(results)-1].ArtifactID == r.ArtifactID {
					into.rows = make([]packedResult, 0, len(results)-i)
				}
			}
		}
		// Neighbours mostly share their words, and comparing is cheaper than hashing.
		if i == 0 || r.Test != results[i-1].Test {
			row.test = s.tests.id(string(r.Test))
		}
		if i == 0 || r.File != results[i-1].File {
			row.file = s.words.id(r.File)
		}
		if i == 0 || r.Outcome != results[i-1].Outcome {
			row.outcome = s.words.id(string(r.Outcome))
		}
		row.retries, row.durationMS = r.Retries, r.DurationMS
		into.rows = append(into.rows, row)
	}
}

// Len is the number of results.
func (s *ResultSet) Len() int { return s.count }

// Names is the number of different tests. Each takes far more memory than a result.
func (s *ResultSet) Names() int { return len(s.tests.texts) }

// sorted hands over all results by test, then artifact, a slice at a time. The slice is reused.
func (s *ResultSet) sorted(write func([]Result) error) error {
	type placed struct {
		packedResult
		report int32
	}
	reports := make([]*report, 0, len(s.reports))
	next := make([]int, len(s.tests.texts))
	for _, r := range s.reports {
		reports = append(reports, r)
		for _, row := range r.rows {
			next[row.test]++
		}
	}
	slices.SortFunc(reports, func(a, b *report) int { return cmp.Compare(a.artifact, b.artifact) })
	byName := make([]int32, len(next))
	for i := range byName {
		byName[i] = int32(i)
	}
	slices.SortFunc(byName, func(a, b int32) int { return strings.Compare(s.tests.texts[a], s.tests.texts[b]) })
	total := 0
	for _, test := range byName {
		next[test], total = total, total+next[test]
	}
	all := make([]placed, total)
	for i, r := range reports {
		for _, row := range r.rows {
			all[next[row.test]] = placed{row, int32(i)}
			next[row.test]++
		}
	}
	out := make([]Result, 0, 1024)
	for chunk := range slices.Chunk(all, cap(out)) {
		out = out[:0]
		for _, p := range chunk {
			r := reports[p.report]
			out = append(out, Result{r.run, r.artifact, testid.ID(s.tests.texts[p.test]), s.words.texts[p.file],
				Outcome(s.words.texts[p.outcome]), p.retries, p.durationMS})
		}
		if err := write(out); err != nil {
			return err
		}
	}
	return nil
}

type resultTable struct{}

func (resultTable) Name() string                   { return "results" }
func (resultTable) keyed() bool                    { return false }
func (resultTable) count(r *Rows) int              { return r.Results.Len() }
func (resultTable) encode(r *Rows) ([]byte, error) { return encodeRows(r.Results.sorted) }

func (resultTable) decode(file []byte, into *Rows) error {
	return scanResults(file, ResultQuery{Detail: true}, into.Results.Add)
}

func (resultTable) reset(r *Rows) { r.Results = ResultSet{} }

func (resultTable) absorb(into, from *Rows) {
	if into.Results.Len() == 0 {
		into.Results = from.Results
		return
	}
	_ = from.Results.sorted(func(results []Result) error {
		into.Results.Add(results)
		return nil
	})
}

func (resultTable) remove(r *Rows, unwanted func(run, artifact int64) bool) {
	for id, report := range r.Results.reports {
		if unwanted(report.run, id) {
			r.Results.count -= len(report.rows)
			delete(r.Results.reports, id)
		}
	}
}

// ResultQuery narrows a scan. What it leaves out is never decoded.
type ResultQuery struct {
	Days      utc.Spans
	Tests     func(id testid.ID) bool // nil: all. Called concurrently
	Artifacts func(id int64) bool     // nil: all. Called concurrently
	Detail    bool                    // also fill in RunID, File, Retries and DurationMS
}

// ScanResults calls visit with the results of one test in one file, in order of artifact.
// Files come in any order, but calls never overlap. The slice is reused, and its strings keep
// a whole dictionary alive: clone those that are kept.
func (r *Repo) ScanResults(q ResultQuery, visit func([]Result)) error {
	var paths []string
	for _, day := range r.Days(q.Days) {
		paths = append(paths, r.parts(resultTable{}, day)...)
	}
	var turn sync.Mutex
	return parallel.Each(paths, func(path string) error {
		return r.store.withFile(path, func(file []byte) error {
			return scanResults(file, q, func(results []Result) {
				turn.Lock()
				defer turn.Unlock()
				visit(results)
			})
		})
	})
}

// indexed is a whole column as positions in its dictionary.
type indexed[V any] struct {
	values  []V
	indexes []int32
}

func (c *indexed[V]) at(row int) V { return c.values[c.indexes[row]] }

func (c *indexed[V]) read(group parquet.RowGroup, name string, plain valuesOf[V]) error {
	leaf, found := group.Schema().Lookup(name)
	if !found {
		return fmt.Errorf("column %s is missing", name)
	}
	c.values, c.indexes = nil, slices.Grow(c.indexes[:0], int(group.NumRows()))
	return eachPage(group.ColumnChunks()[leaf.ColumnIndex], func(page parquet.Page) error {
		if page.Dictionary() == nil {
			for _, value := range plain(page, true) {
				c.values, c.indexes = append(c.values, value), append(c.indexes, int32(len(c.values)))
			}
			return nil
		}
		if c.values == nil {
			c.values = slices.Clip(plain(page.Dictionary().Page(), false))
		}
		c.indexes = append(c.indexes, int32s(page, false)...)
		return nil
	})
}

type resultColumns struct {
	test, file, outcome indexed[string]
	run, artifact       indexed[int64]
	retries, duration   indexed[int32]
}

var columnPool = sync.Pool{New: func() any { return new(resultColumns) }}

func scanResults(file []byte, q ResultQuery, visit func([]Result)) error {
	f, err := openParquet(file)
	if err != nil {
		return err
	}
	c := columnPool.Get().(*resultColumns)
	defer columnPool.Put(c)
	var results []Result
	for _, group := range f.RowGroups() {
		if err := c.artifact.read(group, "artifact_id", int64s); err != nil {
			return err
		}
		artifacts := wanted(c.artifact.values, q.Artifacts)
		if !slices.Contains(artifacts, true) {
			continue
		}
		if err := c.readRest(group, q.Detail); err != nil {
			return err
		}
		tests := wantedTests(c.test.values, q.Tests)
		for row, test := range c.test.indexes {
			if !tests[test] || !artifacts[c.artifact.indexes[row]] {
				continue
			}
			r := Result{ArtifactID: c.artifact.at(row), Test: testid.ID(c.test.values[test]), Outcome: Outcome(c.outcome.at(row))}
			if q.Detail {
				r.RunID, r.File, r.Retries, r.DurationMS = c.run.at(row), c.file.at(row), c.retries.at(row), c.duration.at(row)
			}
			if len(results) > 0 && results[0].Test != r.Test {
				visit(results)
				results = results[:0]
			}
			results = append(results, r)
		}
	}
	if len(results) > 0 {
		visit(results)
	}
	return nil
}

func (c *resultColumns) readRest(group parquet.RowGroup, detail bool) error {
	err := cmp.Or(c.test.read(group, "test", texts), c.outcome.read(group, "outcome", texts))
	if err != nil || !detail {
		return err
	}
	return cmp.Or(c.run.read(group, "run_id", int64s), c.file.read(group, "file", texts),
		c.retries.read(group, "retries", int32s), c.duration.read(group, "duration_ms", int32s))
}

func wanted[V any](values []V, keep func(V) bool) []bool {
	marks := make([]bool, len(values))
	for i, value := range values {
		marks[i] = keep == nil || keep(value)
	}
	return marks
}

func wantedTests(ids []string, keep func(testid.ID) bool) []bool {
	return wanted(ids, func(id string) bool { return keep == nil || keep(testid.ID(id)) })
}
