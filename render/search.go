package render

// This file holds what search.html loads, besides the runs. assets/search.js reads it.

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"almanac/analyze/suites"
	"almanac/internal/collect"
	"almanac/internal/testid"
	"almanac/render/pages"
)

const (
	// testsInPart keeps each file of tests' names far below what GitHub accepts.
	testsInPart = 20_000
	// mostTestsSearched bounds the site of a repository whose tests have new names in every run.
	mostTestsSearched = 500_000
)

// searchIndex is search/index.js. The names of tests seldom change, and so are apart, in search/tests-N.js.
type searchIndex struct {
	Causes   []pages.Entry `json:"causes"`
	Troubled troubledTests `json:"troubled"`
	// TestParts counts the files of names, and TestsLeftOut the tests that are in none.
	TestParts    int `json:"testParts"`
	TestsLeftOut int `json:"testsLeftOut"`
	// Tenths has, for each name in those files, the test's median in tenths of a second, or null.
	Tenths []*float64 `json:"tenths"`
}

// troubledTests is the tests that have a row in the record, the worst first.
type troubledTests struct {
	vocabulary

	Place  []int    `json:"place"` // among the names
	Detail []word   `json:"detail"`
	Link   []string `json:"link"`
}

// testNames is search/tests-N.js. A name is the first Shared characters of the one before it, and then its Rest.
type testNames struct {
	Shared []int    `json:"shared"`
	Rest   []string `json:"rest"`
}

// addDrawnFiles adds all that the pages which scripts draw can ask for.
func (s *Site) addDrawnFiles(p *plan) {
	if s.Record.Detail == nil {
		return
	}
	drawn := pages.NewDrawn(s.Record)
	s.addRunFiles(p, drawn)

	troubled := drawn.TroubledTests()
	tests, leftOut := chooseTests(troubled, s.Record.Detail.Tests.Known, mostTestsSearched)
	index := searchIndex{Causes: drawn.Causes(), TestsLeftOut: leftOut}
	index.Troubled.vocabulary = newVocabulary(len(troubled))
	for _, entry := range troubled {
		place, _ := slices.BinarySearchFunc(tests, testid.ID(entry.Text), compareToID)
		index.Troubled.Place = append(index.Troubled.Place, place)
		index.Troubled.Detail = append(index.Troubled.Detail, index.Troubled.word(entry.Detail))
		index.Troubled.Link = append(index.Troubled.Link, entry.Link)
	}
	index.Tenths = collect.Map(tests, func(t suites.KnownTest) *float64 { return inTenths(t.Seconds) })
	for part := range slices.Chunk(tests, testsInPart) {
		index.TestParts++
		p.addData(fmt.Sprintf("search/tests-%d", index.TestParts), func() any { return namesOf(idsOf(part)) })
	}
	p.addData("search/index", func() any { return index })
}

// chooseTests lists the tests in order. If there are too many, it prefers those with trouble, and then those with a
// time.
func chooseTests(troubled []pages.Entry, known []suites.KnownTest, most int) (tests []suites.KnownTest, leftOut int) {
	hasTrouble := map[testid.ID]bool{}
	for _, entry := range troubled {
		hasTrouble[testid.ID(entry.Text)] = true
	}
	tests = slices.Clip(known)
	for id := range hasTrouble {
		if _, isKnown := slices.BinarySearchFunc(known, id, compareToID); !isKnown {
			tests = append(tests, suites.KnownTest{ID: id})
		}
	}
	if len(tests) == len(known) && len(tests) <= most {
		return known, 0
	}
	withTrouble := collect.Filter(tests, func(t suites.KnownTest) bool { return hasTrouble[t.ID] })
	timed := collect.Filter(known, func(t suites.KnownTest) bool { return !hasTrouble[t.ID] && t.Seconds != nil })
	untimed := collect.Filter(known, func(t suites.KnownTest) bool { return !hasTrouble[t.ID] && t.Seconds == nil })
	chosen := collect.First(slices.Concat(withTrouble, timed, untimed), max(most, len(withTrouble)))
	slices.SortFunc(chosen, func(a, b suites.KnownTest) int { return compareToID(a, b.ID) })
	return chosen, len(tests) - len(chosen)
}

func compareToID(t suites.KnownTest, id testid.ID) int {
	return cmp.Compare(t.ID, id)
}

func idsOf(tests []suites.KnownTest) []testid.ID {
	return collect.Map(tests, func(t suites.KnownTest) testid.ID { return t.ID })
}

func namesOf(tests []testid.ID) testNames {
	var names testNames
	previous := ""
	for _, id := range tests {
		shared := sharedStart(previous, string(id))
		names.Shared = append(names.Shared, shared)
		names.Rest = append(names.Rest, string(id[shared:]))
		previous = string(id)
	}
	return names
}

// sharedStart is how much of a name need not be written after the previous one. That is all ASCII, so that Go and
// JavaScript count it alike. The rest starts one whole word early, since `store forget` searches a pin for pairs of
// words.
func sharedStart(previous, name string) int {
	common := 0
	for common < min(len(previous), len(name)) && previous[common] == name[common] && name[common] < utf8.RuneSelf {
		common++
	}
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	wholeWords := strings.TrimRightFunc(name[:common], inWord)
	upToLastLetter := strings.TrimRightFunc(wholeWords, func(r rune) bool { return !unicode.IsLetter(r) })
	return len(strings.TrimRightFunc(upToLastLetter, inWord))
}

func inTenths(seconds *float64) *float64 {
	if seconds == nil {
		return nil
	}
	return new(math.Round(*seconds * 10))
}
