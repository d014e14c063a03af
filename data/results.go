package data

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"almanac/internal/collect"
	"almanac/internal/testid"
)

// ResultSet holds test results at about 20 bytes each, by keeping each text once. The zero value is empty.
type ResultSet struct {
	tests    interner
	files    interner
	outcomes interner
	reports  map[int64]*report // by artifact
	count    int
}

// report is the results of one artifact, in the order in which they were added.
type report struct {
	owner owner
	rows  []packedResult
}

// packedResult is a Result without its owner, and with a number in place of each text.
type packedResult struct {
	test       int32 // in ResultSet.tests
	file       int32 // in ResultSet.files
	outcome    int32 // in ResultSet.outcomes
	retries    int32
	durationMS int32
}

// interner numbers the different texts that it is given, from 0.
type interner struct {
	texts []string      // by number
	index collect.Index // of texts
	bytes int           // of the texts
}

func (in *interner) number(text string) int32 {
	hash := collect.HashOf(text)
	if number, found := in.index.Find(hash, func(i int32) bool { return in.texts[i] == text }); found {
		return number
	}
	number := int32(len(in.texts))
	in.index.Add(hash, number)
	in.texts = append(in.texts, text)
	in.bytes += len(text)
	return number
}

// grow makes room for so many more texts.
func (in *interner) grow(more int) {
	in.texts = slices.Grow(in.texts, more)
	in.index.Grow(more)
}

// numberNear is number for a text that follows the one numbered previous. Mostly that is the same text again, or the
// one that followed it when they were numbered, and comparing is several times cheaper than hashing.
func (in *interner) numberNear(previous int32, text string) int32 {
	if int(previous) < len(in.texts) && in.texts[previous] == text {
		return previous
	}
	if next := previous + 1; int(next) < len(in.texts) && in.texts[next] == text {
		return next
	}
	return in.number(text)
}

// alphabetical lists the numbers in the order of their texts.
func (in *interner) alphabetical() []int32 {
	numbers := make([]int32, len(in.texts))
	for i := range numbers {
		numbers[i] = int32(i)
	}
	slices.SortFunc(numbers, func(a, b int32) int { return strings.Compare(in.texts[a], in.texts[b]) })
	return numbers
}

// Add appends results. Executions of one test in one artifact keep their order.
func (s *ResultSet) Add(results []Result) {
	s.AddEach(len(results), func(i int) Result { return results[i] })
}

// AddEach is Add for so many results that are in no slice. resultAt gives the one at an index.
func (s *ResultSet) AddEach(count int, resultAt func(index int) Result) {
	if s.count == 0 {
		s.tests.grow(count) // a report names nearly every test once
	}
	s.count += count
	var into *report
	var row packedResult
	for i := range count {
		result := resultAt(i)
		if into == nil || into.owner.artifact != result.ArtifactID {
			into = s.reportOf(owner{run: result.RunID, artifact: result.ArtifactID})
		}
		// A harvest adds one artifact at a time, so its size is known.
		if i == 0 && resultAt(count-1).ArtifactID == result.ArtifactID {
			into.rows = slices.Grow(into.rows, count)
		}
		row.test = s.tests.numberNear(row.test, string(result.Test))
		row.file = s.files.numberNear(row.file, result.File)
		row.outcome = s.outcomes.numberNear(row.outcome, string(result.Outcome))
		row.retries = result.Retries
		row.durationMS = result.DurationMS
		into.rows = append(into.rows, row)
	}
}

// reportOf finds or adds the report of an artifact.
func (s *ResultSet) reportOf(o owner) *report {
	if known := s.reports[o.artifact]; known != nil {
		return known
	}
	if s.reports == nil {
		s.reports = map[int64]*report{}
	}
	added := &report{owner: o}
	s.reports[o.artifact] = added
	return added
}

// Len is the number of results.
func (s *ResultSet) Len() int {
	return s.count
}

// NameBytes is the size of the different names of tests and files.
func (s *ResultSet) NameBytes() int {
	return s.tests.bytes + s.files.bytes
}

// Names is the number of different tests. Each takes far more memory than a result.
func (s *ResultSet) Names() int {
	return len(s.tests.texts)
}

// chunkRows is how many results are unpacked at a time.
const chunkRows = 1024

// sorted yields all results by test, then by artifact, a chunk at a time. The chunk's memory is reused.
func (s *ResultSet) sorted() iter.Seq[[]Result] {
	return func(yield func([]Result) bool) {
		reports := slices.SortedFunc(maps.Values(s.reports), func(a, b *report) int {
			return cmp.Compare(a.owner.artifact, b.owner.artifact)
		})
		results := make([]Result, 0, chunkRows)
		for chunk := range slices.Chunk(s.sortByTest(reports), chunkRows) {
			results = results[:0]
			for _, row := range chunk {
				owner := reports[row.report].owner
				results = append(results, Result{
					RunID:      owner.run,
					ArtifactID: owner.artifact,
					Test:       testid.ID(s.tests.texts[row.test]),
					File:       s.files.texts[row.file],
					Outcome:    Outcome(s.outcomes.texts[row.outcome]),
					Retries:    row.retries,
					DurationMS: row.durationMS,
				})
			}
			if !yield(results) {
				return
			}
		}
	}
}

// reportedResult is a packed result, and the index of the report that it came from.
type reportedResult struct {
	packedResult
	report int32
}

// sortByTest orders the rows of the reports by test, and otherwise keeps their order.
// It is a counting sort, so it compares only the names of tests, and no rows.
func (s *ResultSet) sortByTest(reports []*report) []reportedResult {
	counts := make([]int, s.Names()) // by test
	for _, r := range reports {
		for _, row := range r.rows {
			counts[row.test]++
		}
	}
	nextPlace := make([]int, s.Names()) // by test
	total := 0
	for _, test := range s.tests.alphabetical() {
		nextPlace[test] = total
		total += counts[test]
	}
	all := make([]reportedResult, total)
	for i, r := range reports {
		for _, row := range r.rows {
			all[nextPlace[row.test]] = reportedResult{packedResult: row, report: int32(i)}
			nextPlace[row.test]++
		}
	}
	return all
}

// resultTable is the Table whose rows are a ResultSet. It is by far the largest.
type resultTable struct{}

func (resultTable) Name() string {
	return "results"
}

func (resultTable) keyed() bool {
	return false
}

func (resultTable) count(rows *Rows) int {
	return rows.Results.Len()
}

func (resultTable) reset(rows *Rows) {
	rows.Results = ResultSet{}
}

func (resultTable) decode(file []byte, into *Rows) error {
	return scanResults(file, ResultQuery{Detail: true}, into.Results.Add)
}

// encode ends a row group by the names of the tests alone, so that days with the same tests have the same dictionaries.
func (resultTable) encode(rows *Rows) ([]byte, error) {
	file := newFileWriter[Result]()
	var latest testid.ID
	nameBytes := 0 // of the tests in the open row group
	for results := range rows.Results.sorted() {
		written := 0
		for i := range results {
			if results[i].Test == latest {
				continue
			}
			if nameBytes > rowGroupNameBytes {
				file.write(results[written:i])
				file.endRowGroup()
				written = i
				nameBytes = 0
			}
			latest = results[i].Test
			nameBytes += len(latest)
		}
		file.write(results[written:])
	}
	return file.finish()
}

func (resultTable) absorb(into, from *Rows, _ mergeWay) {
	if into.Results.Len() == 0 {
		into.Results = from.Results
		return
	}
	for results := range from.Results.sorted() {
		into.Results.Add(results)
	}
}

func (resultTable) halve(rows *Rows) []*Rows {
	first, second := &Rows{}, &Rows{}
	half := rows.Results.Len() / 2
	for results := range rows.Results.sorted() {
		room := min(half-first.Results.Len(), len(results))
		first.Results.Add(results[:room])
		second.Results.Add(results[room:])
	}
	return []*Rows{first, second}
}

func (resultTable) remove(rows *Rows, unwanted func(owner) bool) {
	set := &rows.Results
	for artifact, report := range set.reports {
		if unwanted(report.owner) {
			set.count -= len(report.rows)
			delete(set.reports, artifact)
		}
	}
}
