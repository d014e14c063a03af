package data

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"almanac/internal/testid"
	"almanac/internal/utc"
)

func oneOf[T any](rng *rand.Rand, choices ...T) T {
	return choices[rng.IntN(len(choices))]
}

// randomRows has nulls, zeros and other values of every kind, and enough rows for several pages.
func randomRows() *Rows {
	rng := rand.New(rand.NewPCG(1, 2))
	rows := &Rows{}
	for i := range 70_000 {
		rows.SampleNodes = append(rows.SampleNodes, SampleNode{
			ArtifactID: 1,
			Line:       int32(i),
			Node:       fmt.Sprint("nœud ", i%9),
			Reported:   oneOf(rng, false, true),
			Hypervisor: oneOf(rng, nil, new(false), new(true)),
			CPULimit:   oneOf(rng, nil, new(0.0), new(rng.NormFloat64())),
			RAMMax:     oneOf(rng, nil, new(0.0), new(rng.NormFloat64())),
		})
		rows.Jobs = append(rows.Jobs, Job{RunID: 1, ID: int64(i), Started: oneOf(rng, 0, firstDay)})
	}
	rows.Imported = []Imported{
		{RunID: 1, ArtifactID: 2, RunCreated: firstDay, Summary: `{"a":1}`},
		{RunID: 1, ArtifactID: 3, Version: 4},
	}
	return rows
}

func TestEveryKindOfValueComesBack(t *testing.T) {
	w := openWriter(t, t.TempDir())
	must(t, w.Commit(testRepo, Batch{firstDay: randomRows()}, nil))
	got := loadAll(t, w.Repo("acme/WIDGETS"), firstDay)
	want := randomRows()
	if !slices.Equal(got.Jobs, want.Jobs) {
		t.Error("the jobs changed on their way through Parquet")
	}
	if !reflect.DeepEqual(got.SampleNodes, want.SampleNodes) {
		t.Error("the nodes changed on their way through Parquet")
	}
	equal(t, "the imported records", want.Imported, got.Imported)
}

func TestScanResults(t *testing.T) {
	failed := Result{RunID: 1, ArtifactID: 7, Test: "a", File: "a.py", Outcome: TestFailed, DurationMS: NoDuration}
	passed := Result{RunID: 1, ArtifactID: 7, Test: "a", File: "a.py", Outcome: TestPassed, DurationMS: 5}
	skipped := Result{RunID: 1, ArtifactID: 9, Test: "a", Outcome: TestSkipped}
	flaky := Result{RunID: 1, ArtifactID: 7, Test: "b", Outcome: TestFlaky, Retries: 1, DurationMS: 9}
	w := openWriter(t, t.TempDir())
	batch := Batch{}
	batch.On(firstDay).Results.Add([]Result{skipped, flaky, failed, passed})
	must(t, w.Commit(testRepo, batch, nil))

	cases := []struct {
		name  string
		query ResultQuery
		want  [][]Result // one for each visit
	}{
		{
			name:  "by test, then by artifact, and repeats in their order",
			query: ResultQuery{Days: always, Detail: true},
			want:  [][]Result{{failed, passed, skipped}, {flaky}},
		},
		{
			name:  "one test, without detail",
			query: ResultQuery{Days: always, Tests: func(id testid.ID) bool { return id == "b" }},
			want:  [][]Result{{{ArtifactID: 7, Test: "b", Outcome: TestFlaky}}},
		},
		{
			name:  "one artifact",
			query: ResultQuery{Days: always, Artifacts: func(id int64) bool { return id == 9 }, Detail: true},
			want:  [][]Result{{skipped}},
		},
		{name: "no artifact", query: ResultQuery{Days: always, Artifacts: func(int64) bool { return false }}},
		{name: "another day", query: ResultQuery{Days: utc.Spans{utc.WholeDay(firstDay + utc.Day)}}},
	}
	for _, c := range cases {
		var got [][]Result
		must(t, w.Repo(testRepo).ScanResults(c.query, func(results []Result) {
			got = append(got, slices.Clone(results))
		}))
		equal(t, c.name, c.want, got)
	}
}

func TestMapDaysGivesTheDaysOfOneRepositoryInOrder(t *testing.T) {
	w := openWriter(t, t.TempDir())
	must(t, w.Commit(testRepo, batchOf(1, 2, 3, 4, 6), nil))
	must(t, w.Commit("acme/widgets-2", batchOf(5, 8), nil))
	equal(t, "the repositories", []string{testRepo, "acme/widgets-2"}, w.Repos())

	within := utc.Spans{{Since: firstDay + utc.Day + utc.Hour, Until: firstDay + 9*utc.Day}}
	got, err := MapDays(w.Repo(testRepo), within, []Table{RunTable}, func(rows *Rows) int { return len(rows.Runs) })
	must(t, err)
	equal(t, "the runs of each day", []int{2, 1, 1}, got)
}

func TestTracesAreSplitByBundle(t *testing.T) {
	want := []*Traces{sampleTraces(1), {Bundle: Bundle{ArtifactID: 2}}, sampleTraces(3)}
	rows := &Rows{}
	for _, traces := range want {
		rows.AddTraces(traces)
	}
	equal(t, "the traces", want, rows.Traces())
}
