package data

import (
	"sync"

	"almanac/data/internal/columns"
	"almanac/internal/parallel"
	"almanac/internal/testid"
	"almanac/internal/utc"
)

// ResultQuery narrows a scan. The less it asks for, the less is decoded.
type ResultQuery struct {
	Days utc.Spans
	// Tests and Artifacts choose the results. Nil chooses all. They are called concurrently. Tests is asked at least
	// once about each test in a file that has a wanted artifact, and its answer may be used for other files too.
	Tests     func(id testid.ID) bool
	Artifacts func(id int64) bool
	// Detail also fills in RunID, File, Retries and DurationMS.
	Detail bool
	// NamesOnly visits each test once or more, but not for each file, and with one result that has only its Test.
	NamesOnly bool
}

func (q *ResultQuery) wantsTest(id string) bool {
	return q.Tests == nil || q.Tests(testid.ID(id))
}

func (q *ResultQuery) wantsArtifact(id int64) bool {
	return q.Artifacts == nil || q.Artifacts(id)
}

// ScanResults calls visit with the results of one test in one file, in order of artifact.
// Files come in any order, but calls never overlap. The slice is reused, and its strings keep
// a whole dictionary alive: clone those that are kept, unless most are.
func (r *Repo) ScanResults(q ResultQuery, visit func([]Result)) error {
	type fileScan struct {
		file  file
		query ResultQuery
	}
	var files []fileScan
	for _, day := range r.Days(q.Days) {
		query, err := r.withoutOrphans(day, q)
		if err != nil {
			return err
		}
		for _, f := range r.parts(resultTable{}, day) {
			files = append(files, fileScan{file: f, query: query})
		}
	}
	s := &scan{visit: visit, names: r.testNames}
	return parallel.Each(files, func(f fileScan) error {
		return r.store.parseBorrowed(f.file, func(content []byte) error { return s.readFile(content, f.query) })
	})
}

// scanResults scans one file.
func scanResults(file []byte, q ResultQuery, visit func([]Result)) error {
	s := &scan{visit: visit, names: new(columns.Dictionaries)}
	return s.readFile(file, q)
}

// scan is what the files of one scan share. They mostly have the same tests, so each starts from what another found.
type scan struct {
	names *columns.Dictionaries

	visiting sync.Mutex
	visit    func([]Result)

	mu     sync.Mutex
	latest markedTests
	// named is tests that a scan for names is done with.
	named []string
}

// markedTests is the tests of a row group, and whether each is wanted. Neither slice ever changes.
type markedTests struct {
	names  []string
	wanted []bool
}

func (s *scan) readFile(content []byte, q ResultQuery) error {
	f, err := columns.Open(content)
	if err != nil {
		return err
	}
	defer f.Close()
	if !hasCanonicalIDs(f) {
		return s.readOldFile(f, q)
	}
	return s.readGroups(f, q)
}

func (s *scan) visitInTurn(results []Result) {
	s.visiting.Lock()
	defer s.visiting.Unlock()
	s.visit(results)
}

// markTests says of each name whether it is wanted. It asks the query only about those that the latest group lacked.
func (s *scan) markTests(names []string, q *ResultQuery) []bool {
	s.mu.Lock()
	known := s.latest
	s.mu.Unlock()
	if isSameSlice(known.names, names) {
		return known.wanted
	}
	wanted := make([]bool, len(names))
	columns.Match(names, known.names, func(i, inKnown int) {
		if inKnown >= 0 {
			wanted[i] = known.wanted[inKnown]
		} else {
			wanted[i] = q.wantsTest(names[i])
		}
	})
	s.mu.Lock()
	s.latest = markedTests{names: names, wanted: wanted}
	s.mu.Unlock()
	return wanted
}

// nameAll visits the wanted names, but for those that the latest such call had too.
func (s *scan) nameAll(names []string, wanted []bool) {
	s.mu.Lock()
	known := s.named
	s.named = names
	s.mu.Unlock()
	if isSameSlice(known, names) {
		return
	}
	one := make([]Result, 1)
	columns.Match(names, known, func(i, inKnown int) {
		if inKnown < 0 && wanted[i] {
			one[0] = Result{Test: testid.ID(names[i])}
			s.visitInTurn(one)
		}
	})
}

func isSameSlice(a, b []string) bool {
	return len(a) > 0 && len(a) == len(b) && &a[0] == &b[0]
}
