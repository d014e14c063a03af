package data

import (
	"fmt"
	"slices"
	"testing"

	"almanac/internal/testid"
)

func TestManyNamesAreSpreadOverRowGroupsAndComeBackWhole(t *testing.T) {
	const (
		nameLength = 1000
		artifacts  = 3
	)
	var want []Result
	for test := range 5 * rowGroupNameBytes / 2 / nameLength {
		id := testid.ID(fmt.Sprintf("%0*d", nameLength, test))
		for artifact := range int64(artifacts) {
			want = append(want, Result{ArtifactID: artifact, Test: id, Outcome: TestPassed, DurationMS: int32(test)})
		}
	}
	rows := &Rows{}
	rows.Results.Add(want)
	file, err := resultTable{}.encode(rows)
	must(t, err)

	opened, err := openParquet(file)
	must(t, err)
	equal(t, "the row groups", 3, len(opened.RowGroups()))
	const testsInAFullGroup = rowGroupNameBytes/nameLength + 1
	equal(t, "the rows of the first", testsInAFullGroup*artifacts, opened.RowGroups()[0].NumRows())
	var got []Result
	must(t, scanResults(file, ResultQuery{Detail: true}, func(results []Result) {
		equal(t, "the results in one visit", artifacts, len(results))
		got = append(got, results...)
	}))
	if !slices.Equal(got, want) {
		t.Errorf("got %d results back of %d, or other ones", len(got), len(want))
	}
}
