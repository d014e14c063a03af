package render

// This file holds what search.html loads, besides the runs. assets/search.js reads it.

import (
	"fmt"
	"math"
	"slices"

	"almanac/internal/collect"
	"almanac/render/pages"
)

// testsInPart keeps each file of tests' names far below what GitHub accepts.
const testsInPart = 20_000

// searchIndex is search/index.js. The names of tests seldom change, and so are apart, in search/tests-N.js.
type searchIndex struct {
	Causes   []pages.Entry `json:"causes"`
	Troubled []pages.Entry `json:"troubled"`
	// TestParts counts the files of names.
	TestParts int `json:"testParts"`
	// Tenths has, for each name in those files, the test's median in tenths of a second, or null.
	Tenths []*float64 `json:"tenths"`
}

// addDrawnFiles adds all that the pages which scripts draw can ask for.
func (s *Site) addDrawnFiles(p *plan) {
	if s.Record.Detail == nil {
		return
	}
	drawn := pages.NewDrawn(s.Record)
	s.addRunFiles(p, drawn)

	seconds := s.Record.Detail.Tests.Seconds
	tests := collect.SortedKeys(seconds)
	index := searchIndex{Causes: drawn.Causes(), Troubled: drawn.TroubledTests()}
	for _, id := range tests {
		index.Tenths = append(index.Tenths, inTenths(seconds[id]))
	}
	for part := range slices.Chunk(tests, testsInPart) {
		index.TestParts++
		p.addData(fmt.Sprintf("search/tests-%d", index.TestParts), func() any { return part })
	}
	p.addData("search/index", func() any { return index })
}

func inTenths(seconds *float64) *float64 {
	if seconds == nil {
		return nil
	}
	return new(math.Round(*seconds * 10))
}
