package data

import (
	"bytes"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"

	"almanac/internal/testid"
)

// fileOfFormat1 writes rows without the mark that says that their ids are canonical.
func fileOfFormat1[T any](t *testing.T, rows []T) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := parquet.Write(&file, rows); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestTheOldSpellingsOfATestAreReadAsOne(t *testing.T) {
	file := fileOfFormat1(t, []Result{
		{ArtifactID: 1, Test: "cart::adds", Outcome: TestPassed},
		{ArtifactID: 3, Test: "locks/gate.spec.ts::opens", Outcome: TestPassed},
		{ArtifactID: 1, Test: "locks/weir.spec.ts::holds", Outcome: TestPassed},
		{ArtifactID: 2, Test: `locks\gate.spec.ts::opens`, Outcome: TestFlaky},
	})
	var got [][]Result
	query := ResultQuery{Tests: func(id testid.ID) bool { return id.Group() != "locks/weir.spec.ts" }}
	err := scanResults(file, query, func(results []Result) { got = append(got, append([]Result(nil), results...)) })
	if err != nil {
		t.Fatal(err)
	}
	want := [][]Result{
		{{ArtifactID: 1, Test: "cart::adds", Outcome: TestPassed}},
		{
			{ArtifactID: 2, Test: "locks/gate.spec.ts::opens", Outcome: TestFlaky},
			{ArtifactID: 3, Test: "locks/gate.spec.ts::opens", Outcome: TestPassed},
		},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestOldMissesGetTheSameIDsAsTheirResults(t *testing.T) {
	file := fileOfFormat1(t, []Miss{{Test: `locks\gate.spec.ts::opens`}, {File: "a package that failed to build"}})
	var rows Rows
	if err := MissTable.decode(file, &rows); err != nil {
		t.Fatal(err)
	}
	want := []Miss{{Test: "locks/gate.spec.ts::opens"}, {File: "a package that failed to build"}}
	if diff := cmp.Diff(want, rows.Misses); diff != "" {
		t.Error(diff)
	}
}
