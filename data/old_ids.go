package data

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"almanac/internal/testid"
)

// This file reads the test ids of format 1, which are as the runner wrote them, with a memory address or a Windows
// separator if it wrote one. Reading gives them their canonical form, so that a test's history stays in one piece.

// canonicalIDsKey is in the metadata of each file whose ids are canonical already.
const canonicalIDsKey = "almanac.canonical_test_ids"

func hasCanonicalIDs(f *parquet.File) bool {
	_, found := f.Lookup(canonicalIDsKey)
	return found
}

// upgradeMisses gives the rows that were decoded from a file their canonical ids.
func upgradeMisses(file []byte, misses []Miss) error {
	f, err := openParquet(file)
	if err != nil || hasCanonicalIDs(f) {
		return err
	}
	for i := range misses {
		misses[i].Test = misses[i].Test.Canonical()
	}
	return nil
}

// scanOldResults is scanFile for a file of format 1. The results of all the spellings of one test are held back,
// and visited together at the end.
func scanOldResults(f *parquet.File, q ResultQuery, visit func([]Result)) error {
	canonical, err := respelledTests(f)
	if err != nil {
		return err
	}
	asStored := q
	asStored.Tests = func(id testid.ID) bool { return q.wantsTest(string(cmp.Or(canonical[id], id))) }
	held := map[testid.ID][]Result{}
	err = scanFile(f, asStored, func(results []Result) {
		id, isRespelled := canonical[results[0].Test]
		if !isRespelled {
			visit(results)
			return
		}
		for _, result := range results {
			result.Test = id
			held[id] = append(held[id], result)
		}
	})
	if err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(held)) {
		slices.SortStableFunc(held[id], func(a, b Result) int { return cmp.Compare(a.ArtifactID, b.ArtifactID) })
		visit(held[id])
	}
	return nil
}

// respelledTests maps each id in a file that is not canonical to its canonical form, and that form to itself.
func respelledTests(f *parquet.File) (map[testid.ID]testid.ID, error) {
	canonical := map[testid.ID]testid.ID{}
	var tests column[string]
	for _, group := range f.RowGroups() {
		if err := tests.read(group, "test", texts); err != nil {
			return nil, err
		}
		for _, text := range tests.values {
			stored := testid.ID(text)
			if id := stored.Canonical(); id != stored {
				canonical[testid.ID(strings.Clone(text))] = id
				canonical[id] = id
			}
		}
	}
	return canonical, nil
}
