package data

import (
	"cmp"
	"slices"
	"sync"

	"almanac/data/internal/columns"
	"almanac/internal/testid"
)

// readGroups scans a file, which is sorted by test.
func (s *scan) readGroups(f *columns.File, q ResultQuery) error {
	r := spareReaders.Get().(*resultReader)
	defer r.release()
	r.scan = s
	r.query = q
	r.test.Shared = s.names.Sharer()
	for _, group := range f.Groups() {
		if err := r.readGroup(group); err != nil {
			return err
		}
	}
	r.flush()
	return nil
}

// resultReader reads the row groups of one file of results.
type resultReader struct {
	scan  *scan
	query ResultQuery

	artifact columns.Column[int64]
	test     columns.Column[string]
	outcome  columns.Column[string]
	// These are read only for a query with Detail.
	run      columns.Column[int64]
	file     columns.Column[string]
	retries  columns.Column[int32]
	duration columns.Column[int32]

	// wantedArtifacts goes by the values of artifact.
	wantedArtifacts []bool
	// found is the wanted rows of one page of the column that is searched.
	found columns.Found
	// ofOneTest is the results that are still to be visited.
	ofOneTest []Result
}

var spareReaders = sync.Pool{New: func() any { return new(resultReader) }}

func (r *resultReader) release() {
	r.scan = nil
	r.query = ResultQuery{}
	r.test.Shared = nil
	r.test.Values = nil
	r.ofOneTest = r.ofOneTest[:0]
	spareReaders.Put(r)
}

func (r *resultReader) readGroup(group columns.Group) error {
	if err := r.artifact.Open(group, "artifact_id", columns.Int64s); err != nil {
		return err
	}
	r.wantedArtifacts = r.wantedArtifacts[:0]
	for _, id := range r.artifact.Values {
		r.wantedArtifacts = append(r.wantedArtifacts, r.query.wantsArtifact(id))
	}
	if !slices.Contains(r.wantedArtifacts, true) {
		return nil
	}
	if err := r.test.Open(group, "test", columns.Texts); err != nil {
		return err
	}
	wantedTests := r.scan.markTests(r.test.Values, &r.query)
	if !slices.Contains(wantedTests, true) {
		return nil
	}
	if r.query.NamesOnly {
		return r.readNames(wantedTests)
	}
	if err := r.openRest(group); err != nil {
		return err
	}
	// The column that rules out rows is searched, and the others are read only at the rows that it leaves.
	if !slices.Contains(wantedTests, false) {
		return r.artifact.Find(r.wantedArtifacts, &r.found, r.readFoundByArtifact)
	}
	return r.test.Find(wantedTests, &r.found, r.readFoundByTest)
}

// readNames reads no row if every artifact is wanted, as a dictionary has only the tests that its rows have.
func (r *resultReader) readNames(wantedTests []bool) error {
	if !slices.Contains(r.wantedArtifacts, false) {
		r.scan.nameAll(r.test.Values, wantedTests)
		return nil
	}
	return r.test.Find(wantedTests, &r.found, func() error {
		if _, err := r.keepWantedArtifacts(); err != nil {
			return err
		}
		for _, test := range slices.Compact(r.found.Indexes) {
			r.ofOneTest = append(r.ofOneTest, Result{Test: testid.ID(r.test.Values[test])})
			r.flush()
		}
		return nil
	})
}

// openRest opens the columns that the query needs, besides the artifact and the test.
func (r *resultReader) openRest(group columns.Group) error {
	err := r.outcome.Open(group, "outcome", columns.Texts)
	if err != nil || !r.query.Detail {
		return err
	}
	return cmp.Or(
		r.run.Open(group, "run_id", columns.Int64s),
		r.file.Open(group, "file", columns.Texts),
		r.retries.Open(group, "retries", columns.Int32s),
		r.duration.Open(group, "duration_ms", columns.Int32s),
	)
}

// keepWantedArtifacts drops the other rows from those that were found, and gives the artifact of each that stays.
func (r *resultReader) keepWantedArtifacts() ([]uint32, error) {
	artifacts, err := r.artifact.Gather(r.found.Rows)
	if err != nil {
		return nil, err
	}
	kept := 0
	for i, artifact := range artifacts {
		if r.wantedArtifacts[artifact] {
			artifacts[kept] = artifact
			r.found.Rows[kept] = r.found.Rows[i]
			r.found.Indexes[kept] = r.found.Indexes[i]
			kept++
		}
	}
	r.found.Rows = r.found.Rows[:kept]
	r.found.Indexes = r.found.Indexes[:kept]
	return artifacts[:kept], nil
}

func (r *resultReader) readFoundByTest() error {
	artifacts, err := r.keepWantedArtifacts()
	if err != nil {
		return err
	}
	return r.readFound(r.found.Indexes, artifacts)
}

func (r *resultReader) readFoundByArtifact() error {
	tests, err := r.test.Gather(r.found.Rows)
	if err != nil {
		return err
	}
	return r.readFound(tests, r.found.Indexes)
}

// readFound makes results of the rows that were found, given the index of each one's test and artifact.
func (r *resultReader) readFound(tests, artifacts []uint32) error {
	outcomes, err := r.outcome.Gather(r.found.Rows)
	if err != nil {
		return err
	}
	details, err := r.gatherDetails()
	if err != nil {
		return err
	}
	for i, test := range tests {
		id := testid.ID(r.test.Values[test])
		if len(r.ofOneTest) > 0 && r.ofOneTest[0].Test != id {
			r.flush()
		}
		r.ofOneTest = append(r.ofOneTest, Result{})
		result := &r.ofOneTest[len(r.ofOneTest)-1]
		result.Test = id
		result.ArtifactID = r.artifact.Values[artifacts[i]]
		result.Outcome = Outcome(r.outcome.Values[outcomes[i]])
		if r.query.Detail {
			result.RunID = r.run.Values[details.runs[i]]
			result.File = r.file.Values[details.files[i]]
			result.Retries = r.retries.Values[details.retries[i]]
			result.DurationMS = r.duration.Values[details.durations[i]]
		}
	}
	return nil
}

// detailIndexes has, for each row that was found, an index into the values of each column.
type detailIndexes struct {
	runs      []uint32
	files     []uint32
	retries   []uint32
	durations []uint32
}

func (r *resultReader) gatherDetails() (details detailIndexes, err error) {
	if !r.query.Detail {
		return details, nil
	}
	if details.runs, err = r.run.Gather(r.found.Rows); err != nil {
		return details, err
	}
	if details.files, err = r.file.Gather(r.found.Rows); err != nil {
		return details, err
	}
	if details.retries, err = r.retries.Gather(r.found.Rows); err != nil {
		return details, err
	}
	details.durations, err = r.duration.Gather(r.found.Rows)
	return details, err
}

func (r *resultReader) flush() {
	if len(r.ofOneTest) > 0 {
		r.scan.visitInTurn(r.ofOneTest)
		r.ofOneTest = r.ofOneTest[:0]
	}
}
