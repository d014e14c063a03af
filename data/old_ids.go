package data

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"almanac/data/internal/columns"
	"almanac/internal/testid"
)

// This file reads the test ids of format 1, which are as the runner wrote them, with a memory address or a Windows
// separator if it wrote one. Reading gives them their canonical form, so that a test's history stays in one piece.

// canonicalIDsKey is in the metadata of each file whose ids are canonical already.
const canonicalIDsKey = "almanac.canonical_test_ids"

func hasCanonicalIDs(f *columns.File) bool {
	return f.HasKey(canonicalIDsKey)
}

// upgradeMisses gives the rows that were decoded from a file their canonical ids.
func upgradeMisses(file []byte, misses []Miss) error {
	f, err := columns.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	if hasCanonicalIDs(f) {
		return nil
	}
	for i := range misses {
		misses[i].Test = misses[i].Test.Canonical()
	}
	return nil
}

// readOldFile is readGroups for a file of format 1. The results of all the spellings of one test are held back,
// and visited together at the end.
func (s *scan) readOldFile(f *columns.File, q ResultQuery) error {
	canonical, err := respelledTests(f, s.names)
	if err != nil {
		return err
	}
	if len(canonical) == 0 {
		return s.readGroups(f, q)
	}
	asStored := q
	asStored.Tests = func(id testid.ID) bool { return q.wantsTest(string(cmp.Or(canonical[id], id))) }
	held := map[testid.ID][]Result{}
	// What this scan finds of the ids as they are stored is of no use to another file's.
	own := &scan{names: s.names}
	own.visit = func(results []Result) {
		id, isRespelled := canonical[results[0].Test]
		if !isRespelled {
			s.visitInTurn(results)
			return
		}
		for _, result := range results {
			result.Test = id
			held[id] = append(held[id], result)
		}
	}
	if err := own.readGroups(f, asStored); err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(held)) {
		slices.SortStableFunc(held[id], func(a, b Result) int { return cmp.Compare(a.ArtifactID, b.ArtifactID) })
		s.visitInTurn(held[id])
	}
	return nil
}

// respelledTests maps each id in a file that is not canonical to its canonical form, and that form to itself.
func respelledTests(f *columns.File, names *columns.Dictionaries) (map[testid.ID]testid.ID, error) {
	canonical := map[testid.ID]testid.ID{}
	tests := columns.Column[string]{Shared: names.Sharer()}
	for _, group := range f.Groups() {
		if err := tests.Open(group, "test", columns.Texts); err != nil {
			return nil, err
		}
		for _, text := range tests.Values {
			stored := testid.ID(text)
			if id := stored.Canonical(); id != stored {
				canonical[testid.ID(strings.Clone(text))] = id
				canonical[id] = id
			}
		}
	}
	return canonical, nil
}
