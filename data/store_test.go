package data

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"almanac/internal/testid"
	"almanac/internal/utc"

	"github.com/google/go-cmp/cmp"
)

const (
	testRepo          = "Acme/widgets"
	firstDay utc.Time = 20_000 * utc.Day
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openWriter(t *testing.T, dir string) *Writer {
	t.Helper()
	w, err := OpenWriter(t.Context(), dir, "a test")
	must(t, err)
	t.Cleanup(w.Close)
	return w
}

// batchOf has, for each run, one artifact with three results and one sample. Two runs share a day.
func batchOf(runs ...int64) Batch {
	batch := Batch{}
	for _, id := range runs {
		created := firstDay + utc.Time(id)*utc.Day/2
		rows := batch.On(created)
		rows.Runs = append(rows.Runs, Run{ID: id, Created: created})
		rows.Artifacts = append(rows.Artifacts, Artifact{RunID: id, ID: 100 + id, State: Read})
		rows.Samples = append(rows.Samples, Sample{ArtifactID: 100 + id, Line: 1})
		for _, test := range []string{"b", "a", "b"} {
			rows.Results.Add([]Result{{RunID: id, ArtifactID: 100 + id, Test: testid.ID(test), Outcome: TestPassed}})
		}
	}
	return batch
}

// runsIn lists the stored runs, having checked that each has all its rows, once.
func runsIn(t *testing.T, dir string) []int64 {
	t.Helper()
	store, err := Open(dir)
	must(t, err)
	defer store.Close()
	repo, runs := store.Repo(testRepo), []int64{}
	for _, day := range repo.Days(utc.Spans{utc.Always}) {
		rows, err := repo.Load(day, allTables...)
		must(t, err)
		if n := len(rows.Runs); len(rows.Artifacts) != n || len(rows.Samples) != n || rows.Results.Len() != 3*n {
			t.Errorf(
				"%s has %d runs, but %d artifacts, %d samples and %d results",
				day.Date(),
				n,
				len(rows.Artifacts),
				len(rows.Samples),
				rows.Results.Len(),
			)
		}
		for _, r := range rows.Runs {
			runs = append(runs, r.ID)
		}
	}
	return runs
}

func wantRuns(t *testing.T, dir string, want ...int64) {
	t.Helper()
	if got := runsIn(t, dir); !slices.Equal(got, want) {
		t.Errorf("the store has runs %v, want %v", got, want)
	}
}

func TestEveryKindOfValueComesBack(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	maybe := func() *float64 { return []*float64{nil, new(0.0), new(rng.NormFloat64())}[rng.IntN(3)] }
	want := &Rows{}
	for i := range 70_000 { // several pages
		want.SampleNodes = append(
			want.SampleNodes,
			SampleNode{ArtifactID: 1, Line: int32(i), Node: fmt.Sprint("nœud ", i%9), Reported: rng.IntN(2) == 0,
				Hypervisor: []*bool{nil, new(false), new(true)}[rng.IntN(3)], CPULimit: maybe(), RAMMax: maybe()},
		)
		want.Jobs = append(want.Jobs, Job{RunID: 1, ID: int64(i), Started: utc.Time(rng.IntN(2)) * firstDay})
	}
	want.Imported = []Imported{
		{RunID: 1, ArtifactID: 2, RunCreated: firstDay, Summary: `{"a":1}`},
		{RunID: 1, ArtifactID: 3, Version: 4},
	}
	w := openWriter(t, t.TempDir())
	must(
		t,
		w.Commit(
			testRepo,
			Batch{
				firstDay: {
					SampleNodes: slices.Clone(want.SampleNodes),
					Jobs:        slices.Clone(want.Jobs),
					Imported:    slices.Clone(want.Imported),
				},
			},
			nil,
		),
	)
	got, err := w.Repo("acme/WIDGETS").Load(firstDay, allTables...)
	must(t, err)
	if !slices.Equal(got.Jobs, want.Jobs) || !slices.Equal(got.Imported, want.Imported) ||
		!reflect.DeepEqual(got.SampleNodes, want.SampleNodes) {
		t.Error("the rows changed on their way through Parquet")
	}
}

func TestRepeatsOfATestKeepTheirOrder(t *testing.T) {
	w, batch := openWriter(t, t.TempDir()), Batch{}
	want := []Result{
		{1, 7, "a", "a.py", TestFailed, 2, NoDuration},
		{1, 7, "a", "a.py", TestPassed, 0, 5},
		{1, 9, "a", "", TestSkipped, 0, 0},
		{1, 7, "b", "", TestFlaky, 1, 9},
	}
	batch.On(firstDay).Results.Add([]Result{want[2], want[3], want[0], want[1]})
	must(t, w.Commit(testRepo, batch, nil))
	var got []Result
	must(
		t,
		w.Repo(testRepo).
			ScanResults(ResultQuery{Days: utc.Spans{utc.Always}, Detail: true}, func(results []Result) { got = append(got, results...) }),
	)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestACommitThatIsRepeatedDoublesNothing(t *testing.T) {
	dir := t.TempDir()
	w := openWriter(t, dir)
	for _, runs := range [][]int64{{1, 2}, {2, 3}, {1, 2, 3, 4}} {
		must(t, w.Commit(testRepo, batchOf(runs...), nil))
	}
	wantRuns(t, dir, 1, 2, 3, 4)
}

func TestALargeFileIsNotRewritten(t *testing.T) {
	w, large := openWriter(t, t.TempDir()), batchOf(2)
	large.On(firstDay + utc.Day).Results.Add(slices.Repeat([]Result{{RunID: 2, ArtifactID: 102, Test: "c"}}, fullPart))
	must(t, w.Commit(testRepo, large, nil))
	first := partPath(resultTable{}, testRepo, firstDay+utc.Day, 0)
	before := w.manifest.Files[first]
	must(t, w.Commit(testRepo, batchOf(3), nil))
	if second := w.manifest.Files[partPath(resultTable{}, testRepo, firstDay+utc.Day, 1)]; w.manifest.Files[first] != before ||
		second.Rows != 3 {
		t.Errorf(
			"want the first part as it was and 3 rows in a second; got %+v and %+v",
			w.manifest.Files[first],
			second,
		)
	}
}

func TestAFullDiskAtAnyWriteLosesNothing(t *testing.T) {
	for room := int32(0); ; room++ {
		dir := t.TempDir()
		w := openWriter(t, dir)
		must(t, w.Commit(testRepo, batchOf(1, 2), nil))
		var writes atomic.Int32
		w.save = func(path string, content []byte) error {
			if writes.Add(1) > room {
				return errors.Join(os.WriteFile(path, content[:len(content)/2], 0o644), syscall.ENOSPC)
			}
			return saveSynced(path, content)
		}
		err := w.Commit(testRepo, batchOf(3, 4), nil)
		if err == nil {
			wantRuns(t, dir, 1, 2, 3, 4)
			return
		}
		if !errors.Is(err, syscall.ENOSPC) {
			t.Fatal(err)
		}
		wantRuns(t, dir, 1, 2)
		w.save = saveSynced
		must(t, w.Commit(testRepo, batchOf(3, 4), nil))
		wantRuns(t, dir, 1, 2, 3, 4)
	}
}

func TestACrashJustAfterTheManifestIsACommit(t *testing.T) {
	dir := t.TempDir()
	w := openWriter(t, dir)
	must(t, w.Commit(testRepo, batchOf(2), nil))
	tx := w.begin()
	must(t, tx.add(w.Repo(testRepo), batchOf(3, 4)))
	must(t, tx.saves.Wait())
	must(t, tx.commit())
	w.Close()
	wantRuns(t, dir, 2, 3, 4)
	openWriter(t, dir)
	if left, _ := os.ReadDir(filepath.Join(dir, stagingFolder)); len(left) > 0 {
		t.Errorf("the next writer left %d files in staging", len(left))
	}
	wantRuns(t, dir, 2, 3, 4)
}

func TestAReaderSeesWholeCommits(t *testing.T) {
	dir := t.TempDir()
	w := openWriter(t, dir)
	must(t, w.Commit(testRepo, batchOf(1, 2), nil))
	done := make(chan error)
	go func() {
		var err error
		for id := int64(3); id < 20 && err == nil; id += 2 {
			err = w.Commit(testRepo, batchOf(id, id+1), nil)
		}
		done <- err
	}()
	for {
		if runs := runsIn(t, dir); len(runs)%2 != 0 {
			t.Errorf("saw half a commit: %v", runs)
		}
		select {
		case err := <-done:
			must(t, err)
			return
		case <-time.After(time.Millisecond):
		}
	}
}

func TestASecondWriterIsRefusedByName(t *testing.T) {
	dir := t.TempDir()
	openWriter(t, dir)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := OpenWriter(ctx, dir, "another"); err == nil || !strings.Contains(err.Error(), "a test (process") {
		t.Errorf("got %v", err)
	}
}

func TestDamageIsNamed(t *testing.T) {
	part := partPath(RunTable, testRepo, firstDay, 0)
	for name, c := range map[string]struct {
		path   string
		damage func(old []byte) []byte // nil: deleted
		want   string
	}{
		"cut":          {part, func(old []byte) []byte { return old[:20] }, part + " is damaged: it has 20 bytes"},
		"one bit":      {part, func(old []byte) []byte { old[30] ^= 1; return old }, part + " is damaged: its checksum"},
		"deleted":      {part, nil, part + " is damaged: it is missing"},
		"stray":        {strings.Replace(part, "part-0", "copy", 1), func([]byte) []byte { return []byte("x") }, "copy.parquet is not part of the store"},
		"no manifest":  {ManifestName, nil, "manifest.json is damaged: it is missing"},
		"cut manifest": {ManifestName, func(old []byte) []byte { return old[:40] }, "manifest.json is damaged"},
		"newer format": {ManifestName, func([]byte) []byte { return []byte(`{"format":3,"files":[]}`) }, "format 3 and this almanac reads up to 2"},
		"outside path": {ManifestName, func([]byte) []byte { return []byte(`{"format":1,"repos":{},"files":{"../x.parquet":{}}}`) }, "no file of a store"},
	} {
		dir := t.TempDir()
		must(t, openWriter(t, dir).Commit(testRepo, batchOf(1), nil))
		path := filepath.Join(dir, c.path)
		if old, _ := os.ReadFile(path); c.damage == nil {
			must(t, os.Remove(path))
		} else {
			must(t, os.WriteFile(path, c.damage(old), 0o644))
		}
		store, err := Open(dir)
		if err == nil {
			_, _, err = store.Verify(dir)
			store.Close()
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestMergeUnitesAndForgettingLasts(t *testing.T) {
	dir := t.TempDir()
	ours, theirs := openWriter(t, dir), openWriter(t, t.TempDir())
	must(
		t,
		ours.Commit(
			testRepo,
			batchOf(1, 2, 4),
			func(s *State) { s.Listed = utc.Spans{{Since: utc.Second, Until: 5 * utc.Second}} },
		),
	)
	must(
		t,
		theirs.Commit(
			testRepo,
			batchOf(2, 3, 4, 6, 8),
			func(s *State) { s.Listed = utc.Spans{{Since: 6 * utc.Second, Until: 9 * utc.Second}} },
		),
	)
	removed, err := ours.Forget(testRepo, []int64{4, 8}, nil)
	if must(t, err); removed != 6 {
		t.Errorf("removed %d rows, want the 6 of run 4", removed)
	}
	_, err = theirs.Forget(testRepo, []int64{1}, nil)
	must(t, err)
	for range 2 {
		must(t, ours.Merge(theirs.Store, false))
		wantRuns(t, dir, 2, 3, 6)
	}
	if got := ours.Repo(testRepo).Listed; !slices.Equal(got, utc.Spans{{Since: utc.Second, Until: 9 * utc.Second}}) {
		t.Errorf("coverage is %v", got)
	}
	must(t, ours.Commit(testRepo, batchOf(1, 4), nil))
	wantRuns(t, dir, 2, 3, 6)
}

func TestWriteOnceFilesSurviveAConflict(t *testing.T) {
	for published, want := range map[bool][]string{false: {"ours", "theirs"}, true: {"theirs", "ours"}} {
		ours, theirs := openWriter(t, t.TempDir()), openWriter(t, t.TempDir())
		must(t, errors.Join(ours.PutOpaque("pin.zip", []byte("ours")), theirs.PutOpaque("pin.zip", []byte("theirs"))))
		if err := ours.PutOpaque("pin.zip", nil); !errors.Is(err, fs.ErrExist) {
			t.Errorf("a second write gave %v", err)
		}
		must(t, errors.Join(ours.Merge(theirs.Store, published), ours.Merge(theirs.Store, published)))
		var got []string
		for _, name := range ours.OpaqueNames("pin") {
			content, err := ours.Opaque(name)
			must(t, err)
			got = append(got, string(content))
		}
		if !slices.Equal(got, want) {
			t.Errorf("published=%t: got %v, want %v", published, got, want)
		}
	}
}
