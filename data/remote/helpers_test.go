package remote_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"almanac/data"
	"almanac/data/remote"
	"almanac/internal/testid"
	"almanac/internal/utc"
)

const (
	repo              = "acme/widgets"
	firstDay utc.Time = 20_000 * utc.Day
)

var (
	always = utc.Spans{utc.Always}
	listed = utc.Span{Since: firstDay, Until: firstDay + 9*utc.Day}
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// createdAt puts runs 2n and 2n+1 on one day.
func createdAt(run int64) utc.Time {
	return firstDay + utc.Time(run)*utc.Day/2
}

// addRun adds a run with one job and one artifact, whose rows differ with the parser that reads it.
func addRun(batch data.Batch, name string, run int64, parser int32) {
	artifact := 100 + run
	test := testid.ID(fmt.Sprint("read by ", parser))
	rows := batch.On(createdAt(run))
	rows.Runs = append(rows.Runs, data.Run{ID: run, HeadRepo: name, Created: createdAt(run), ArtifactsListed: firstDay})
	rows.Attempts = append(rows.Attempts, data.Attempt{RunID: run, Number: 1, Status: data.Completed, JobsListed: true})
	rows.Jobs = append(rows.Jobs, data.Job{RunID: run, ID: 200 + run, Status: data.Completed})
	rows.Artifacts = append(rows.Artifacts,
		data.Artifact{RunID: run, ID: artifact, State: data.Read, Failed: 1, Parser: parser})
	rows.Results.Add([]data.Result{{RunID: run, ArtifactID: artifact, Test: test, Outcome: data.TestFailed}})
	rows.Misses = append(rows.Misses, data.Miss{RunID: run, ArtifactID: artifact, Test: test})
}

func addRuns(t *testing.T, store *data.Writer, name string, runs ...int64) {
	t.Helper()
	batch := data.Batch{}
	for _, run := range runs {
		addRun(batch, name, run, 1)
	}
	must(t, store.Commit(name, batch, func(state *data.State) { state.Listed = utc.Spans{listed} }))
}

func openStore(t *testing.T, dir string) *data.Writer {
	t.Helper()
	store, err := data.OpenWriter(t.Context(), dir, "a test")
	must(t, err)
	t.Cleanup(store.Close)
	return store
}

func storeWith(t *testing.T, runs ...int64) *data.Writer {
	t.Helper()
	store := openStore(t, t.TempDir())
	if len(runs) > 0 {
		addRuns(t, store, repo, runs...)
	}
	return store
}

func push(t *testing.T, store *data.Writer, backend remote.Backend) remote.Result {
	t.Helper()
	result, err := remote.Push(t.Context(), store, backend, remote.Options{})
	must(t, err)
	return result
}

func pull(t *testing.T, store *data.Writer, backend remote.Backend) remote.Result {
	t.Helper()
	result, err := remote.Pull(t.Context(), store, backend, remote.Options{})
	must(t, err)
	return result
}

// pulled is a new store with what the remote holds.
func pulled(t *testing.T, backend remote.Backend) *data.Writer {
	t.Helper()
	store := storeWith(t)
	pull(t, store, backend)
	return store
}

func runsOf(t *testing.T, store *data.Writer, name string) []int64 {
	t.Helper()
	var ids []int64
	for _, run := range contentOf(t, store, name).Runs {
		ids = append(ids, run.ID)
	}
	return ids
}
