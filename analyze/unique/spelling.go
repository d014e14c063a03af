package unique

import (
	"path"
	"slices"
	"strings"

	"almanac/internal/testid"
)

// Source says where a job's tests were read from, and so how their ids are spelt.
type Source uint8

// The sources.
const (
	Reported Source = iota // a test report
	Listed                 // a list, which may name a whole file, or a test without its subtests or its binary
)

// Respell gives the tests of each listing the ids that the other jobs of its tier have for them, so that Compare
// finds them. A listed file, or a test with subtests, becomes all that another job has of it.
func Respell(jobs []Job) {
	for i := range jobs {
		if jobs[i].Source == Listed {
			jobs[i].Tests = respelt(&jobs[i], jobs)
		}
	}
}

func respelt(listing *Job, jobs []Job) map[testid.ID]Test {
	items := indexItems(listing.Tests)
	tests := make(map[testid.ID]Test, len(listing.Tests))
	replaced := map[testid.ID]bool{}
	for i := range jobs {
		other := &jobs[i]
		if other == listing || other.Tier != listing.Tier {
			continue
		}
		for id, test := range other.Tests {
			if item, found := items.find(id, test, other.Source); found {
				listed := listing.Tests[item]
				listed.WholeFile = test.WholeFile
				tests[id] = listed
				replaced[item] = true
			}
		}
	}
	for item, test := range listing.Tests {
		if !replaced[item] {
			tests[item] = test
		}
	}
	return tests
}

// namedByTheirClass are the extensions of the files that a test's class leads to.
var namedByTheirClass = []string{".py", ".java", ".kt", ".scala"}

// cannotPlace reports whether a listing has whole files, and a report does not say which file any of its tests is in.
func cannotPlace(listing, report *Job) bool {
	if listing.Source != Listed || report.Source != Reported || listing.Tier != report.Tier {
		return false
	}
	extensions := map[string]bool{}
	for item, test := range listing.Tests {
		if extension := path.Ext(string(item)); test.WholeFile && !slices.Contains(namedByTheirClass, extension) {
			extensions[extension] = true
		}
	}
	if len(extensions) == 0 {
		return false
	}
	for id, test := range report.Tests {
		if test.File != "" || extensions[path.Ext(id.Group())] {
			return false
		}
	}
	return true
}

// itemIndex finds the items of a listing by their words.
type itemIndex struct {
	listed  map[testid.ID]Test
	byWords map[string]testid.ID
	files   *testid.FileFinder // of the items that are whole files

	hasUnqualified bool
}

func indexItems(listed map[testid.ID]Test) itemIndex {
	index := itemIndex{listed: listed, byWords: make(map[string]testid.ID, len(listed))}
	var files []string
	for item, test := range listed {
		if test.WholeFile {
			files = append(files, string(item))
		}
		index.hasUnqualified = index.hasUnqualified || test.Unqualified
		key := joinWords(wordsOf(item))
		if known, found := index.byWords[key]; !found || item < known {
			index.byWords[key] = item
		}
	}
	slices.Sort(files)
	index.files = testid.NewFileFinder(files)
	return index
}

// find returns the item that selects another job's test.
func (x itemIndex) find(id testid.ID, test Test, source Source) (item testid.ID, found bool) {
	if _, listed := x.listed[id]; listed {
		return id, true
	}
	if file := testid.ID(test.File); x.listed[file].WholeFile {
		return file, true
	}
	if file, found := x.files.Find(id); found {
		return testid.ID(file), true
	}
	return x.findByWords(wordsOf(id), test, source)
}

// findByWords returns the item that has all of a test's words or, where the listing may leave some out, a run of them.
func (x itemIndex) findByWords(words []string, test Test, source Source) (item testid.ID, found bool) {
	mayLackStart := x.hasUnqualified && (source == Reported || !test.Unqualified)
	mayLackEnd := source == Reported
	for end := len(words); end > 0; end-- {
		for start := range end {
			if start > 0 && !mayLackStart || end < len(words) && !mayLackEnd {
				break
			}
			item, found := x.byWords[joinWords(words[start:end])]
			if !found {
				continue
			}
			isUnqualified := x.listed[item].Unqualified
			startFits := start == 0 || isUnqualified
			endFits := end == len(words) || !isUnqualified
			if startFits && endFits {
				return item, true
			}
		}
	}
	return "", false
}

// wordsOf splits an id where any runner puts a separator. Parameters in brackets stay one word.
// So pytest's tests/test_a.py::TestB::test_c[1.5] has the same words as its report's tests.test_a.TestB::test_c[1.5].
func wordsOf(id testid.ID) []string {
	base, parameters, hasParameters := strings.Cut(string(id), "[")
	parts := testid.ID(base).Parts()
	parts[0] = strings.TrimSuffix(parts[0], ".py")
	isSeparator := func(r rune) bool { return r == '.' || r == '/' || r == '\\' || r == '#' }
	const usualWords = 8
	words := make([]string, 0, usualWords)
	for _, part := range parts {
		words = slices.AppendSeq(words, strings.FieldsFuncSeq(part, isSeparator))
	}
	if hasParameters {
		words = append(words, "["+parameters)
	}
	return words
}

// joinWords puts a space between words, which is how nextest parts a binary from its test.
func joinWords(words []string) string {
	return strings.Join(words, " ")
}
