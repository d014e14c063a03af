package data

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"almanac/internal/testid"
	"almanac/internal/utc"
)

const (
	testRepo          = "Acme/widgets"
	firstDay utc.Time = 20_000 * utc.Day
)

var always = utc.Spans{utc.Always}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// equal compares values, and takes a ResultSet for the results in it.
func equal[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	results := cmp.Transformer("results", func(set ResultSet) []Result {
		var all []Result
		for chunk := range set.sorted() {
			all = append(all, chunk...)
		}
		return all
	})
	if diff := cmp.Diff(want, got, results, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func openWriter(t *testing.T, dir string) *Writer {
	t.Helper()
	w, err := OpenWriter(t.Context(), dir, "a test")
	must(t, err)
	t.Cleanup(w.Close)
	return w
}

// loadAll reads every table of one day.
func loadAll(t *testing.T, repo *Repo, day utc.Time) *Rows {
	t.Helper()
	rows, err := repo.Load(day, allTables...)
	must(t, err)
	return rows
}

// batchOf has, for each run, one artifact with three results and one sample. Runs 2n and 2n+1 share a day.
func batchOf(runs ...int64) Batch {
	batch := Batch{}
	for _, run := range runs {
		artifact := 100 + run
		created := firstDay + utc.Time(run)*utc.Day/2
		rows := batch.On(created)
		rows.Runs = append(rows.Runs, Run{ID: run, Created: created})
		rows.Artifacts = append(rows.Artifacts, Artifact{RunID: run, ID: artifact, State: Read})
		rows.Samples = append(rows.Samples, Sample{ArtifactID: artifact, Line: 1})
		for _, test := range []testid.ID{"b", "a", "b"} {
			rows.Results.Add([]Result{{RunID: run, ArtifactID: artifact, Test: test, Outcome: TestPassed}})
		}
	}
	return batch
}

// runsIn lists the stored runs of batchOf, having checked that each has all its rows, once.
func runsIn(t *testing.T, dir string) []int64 {
	t.Helper()
	store, err := Open(dir)
	must(t, err)
	defer store.Close()
	repo := store.Repo(testRepo)
	var ids []int64
	for _, day := range repo.Days(always) {
		rows := loadAll(t, repo, day)
		runs := len(rows.Runs)
		if len(rows.Artifacts) != runs || len(rows.Samples) != runs || rows.Results.Len() != 3*runs {
			t.Errorf("%s has %d runs, but %d artifacts, %d samples and %d results",
				day.Date(), runs, len(rows.Artifacts), len(rows.Samples), rows.Results.Len())
		}
		for _, run := range rows.Runs {
			ids = append(ids, run.ID)
		}
		rows.Release()
	}
	return ids
}

func wantRuns(t *testing.T, dir string, want ...int64) {
	t.Helper()
	if got := runsIn(t, dir); !slices.Equal(got, want) {
		t.Errorf("the store has runs %v, want %v", got, want)
	}
}
