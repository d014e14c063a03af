package data

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"almanac/internal/testid"
)

// ResultSet holds test results at about 20 bytes each, by keeping each text once. The zero value is empty.
type ResultSet struct {
	tests   interner
	words   interner          // files and outcomes
	reports map[int64]*report // by artifact
	count   int
}

// report is the results of one artifact, in the order in which they were added.
type report struct {
	owner owner
	rows  []packedResult
}

// packedResult is a Result without its owner, and with a number in place of each text.
type packedResult struct {
	test       int32 // in ResultSet.tests
	file       int32 // in ResultSet.words
	outcome    int32 // in ResultSet.words
	retries    int32
	durationMS int32
}

// interner numbers the different texts that it is given, from 0.
type interner struct {
	numbers map[string]int32
	texts   []string // by number
	bytes   int      // of the texts
}

func (in *interner) number(text string) int32 {
	if number, found := in.numbers[text]; found {
		return number
	}
	if in.numbers == nil {
		in.numbers = map[string]int32{}
	}
	number := int32(len(in.texts))
	in.numbers[text] = number
	in.texts = append(in.texts, text)
	in.bytes += len(text)
	return number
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
	s.count += len(results)
	var into *report
	var row packedResult
	for i := range results {
		result := &results[i]
		if into == nil || into.owner.artifact != result.ArtifactID {
			into = s.reportFor(results[i:])
		}
		// Neighbours mostly share their texts, and comparing is cheaper than hashing.
		if i == 0 || result.Test != results[i-1].Test {
			row.test = s.tests.number(string(result.Test))
		}
		if i == 0 || result.File != results[i-1].File {
			row.file = s.words.number(result.File)
		}
		if i == 0 || result.Outcome != results[i-1].Outcome {
			row.outcome = s.words.number(string(result.Outcome))
		}
		row.retries = result.Retries
		row.durationMS = result.DurationMS
		into.rows = append(into.rows, row)
	}
}

// reportFor finds or adds the report of the first of the results that are still to be added.
func (s *ResultSet) reportFor(pending []Result) *report {
	first := &pending[0]
	if known := s.reports[first.ArtifactID]; known != nil {
		return known
	}
	added := &report{owner: owner{run: first.RunID, artifact: first.ArtifactID}}
	// A harvest adds one artifact at a time, so its size is known.
	if pending[len(pending)-1].ArtifactID == first.ArtifactID {
		added.rows = make([]packedResult, 0, len(pending))
	}
	if s.reports == nil {
		s.reports = map[int64]*report{}
	}
	s.reports[first.ArtifactID] = added
	return added
}

// Len is the number of results.
func (s *ResultSet) Len() int {
	return s.count
}

// NameBytes is the size of the different names of tests and files.
func (s *ResultSet) NameBytes() int {
	return s.tests.bytes + s.words.bytes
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
					File:       s.words.texts[row.file],
					Outcome:    Outcome(s.words.texts[row.outcome]),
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

func (resultTable) encode(rows *Rows) ([]byte, error) {
	return encodeRows(rows.Results.sorted())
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
