package remote

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"almanac/data"
	"almanac/internal/git/gittest"
	"almanac/internal/utc"
)

const (
	ref           = "refs/almanac/store"
	repo          = "acme/widgets"
	day  utc.Time = 20_000 * utc.Day
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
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
	for _, id := range runs {
		must(t, store.Commit(repo, data.Batch{day: {Runs: []data.Run{{ID: id, Created: day}}}}, nil))
	}
	return store
}

func push(t *testing.T, store *data.Writer, remote *gittest.Remote) (pushed bool) {
	t.Helper()
	pushed, err := Push(t.Context(), store, remote.Remote, ref, nil)
	must(t, err)
	return pushed
}

// pulled is a new store with what the remote holds.
func pulled(t *testing.T, remote *gittest.Remote) *data.Writer {
	t.Helper()
	store := storeWith(t)
	found, err := Pull(t.Context(), store, remote.Remote, ref)
	must(t, err)
	if !found {
		t.Fatal("the remote has no store")
	}
	return store
}

func wantRuns(t *testing.T, store *data.Writer, want ...int64) {
	t.Helper()
	rows, err := store.Repo(repo).Load(day, data.RunTable)
	must(t, err)
	var got []int64
	for _, run := range rows.Runs {
		got = append(got, run.ID)
	}
	if !slices.Equal(got, want) {
		t.Errorf("the store has runs %v, want %v", got, want)
	}
}

func TestPullFindsNoStoreInANewRemote(t *testing.T) {
	found, err := Pull(t.Context(), storeWith(t), gittest.NewRemote(t).Remote, ref)
	if found || err != nil {
		t.Errorf("got found %v and the error %v", found, err)
	}
}

func TestPushLeavesTheUnionOnBothSides(t *testing.T) {
	remote := gittest.NewRemote(t)
	push(t, storeWith(t, 1, 2), remote)
	second := storeWith(t, 2, 3)
	if !push(t, second, remote) {
		t.Error("a new run was not pushed")
	}
	if push(t, second, remote) {
		t.Error("a store that had not changed was pushed again")
	}
	wantRuns(t, second, 1, 2, 3)
	wantRuns(t, pulled(t, remote), 1, 2, 3)
}

func TestAForgottenRunLeavesTheRefsHistory(t *testing.T) {
	remote := gittest.NewRemote(t)
	store := storeWith(t, 1, 2)
	push(t, store, remote)
	_, err := store.Forget(repo, []int64{2}, nil)
	must(t, err)
	must(t, DropCache(store))
	if _, err := os.Stat(cacheOf(store)); err == nil {
		t.Error("the cache still has the run")
	}
	push(t, store, remote)
	if got := remote.Commits(ref); got != 1 {
		t.Errorf("the ref has %d commits, want 1", got)
	}
	push(t, storeWith(t, 2, 3), remote)
	wantRuns(t, pulled(t, remote), 1, 3)
}

func TestADamagedStoreIsNotPushed(t *testing.T) {
	remote := gittest.NewRemote(t)
	store := storeWith(t, 1)
	push(t, store, remote)
	must(t, os.Truncate(filepath.Join(store.Dir(), store.Paths()[0]), 10))
	if _, err := Push(t.Context(), store, remote.Remote, ref, nil); err == nil {
		t.Error("the push succeeded")
	}
	wantRuns(t, pulled(t, remote), 1)
}

func TestARefThatCannotBeReadIsLeftAlone(t *testing.T) {
	cases := []struct {
		files map[string]string
		want  string
	}{
		{files: map[string]string{"README.md": "A project"}, want: "is not a store"},
		{files: map[string]string{data.ManifestName: `{"format":99}`}, want: "the store has format 99"},
	}
	for _, c := range cases {
		remote := gittest.NewRemote(t)
		remote.Commit(ref, c.files)
		before := remote.Git("rev-parse", ref)
		_, pullErr := Pull(t.Context(), storeWith(t, 1), remote.Remote, ref)
		_, pushErr := Push(t.Context(), storeWith(t, 1), remote.Remote, ref, nil)
		for _, err := range []error{pullErr, pushErr} {
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		}
		if remote.Git("rev-parse", ref) != before {
			t.Errorf("the ref that %s has moved", c.want)
		}
	}
}

func TestARefOfFormat1IsMigratedWhole(t *testing.T) {
	const sample = "../../testdata/store-v1"
	old, err := data.Open(sample)
	must(t, err)
	defer old.Close()
	files := map[string]string{}
	for _, path := range append(old.Paths(), data.ManifestName) {
		content, err := os.ReadFile(filepath.Join(sample, path))
		must(t, err)
		files[path] = string(content)
	}
	remote := gittest.NewRemote(t)
	remote.Commit(ref, files)

	push(t, storeWith(t, 1), remote)
	if manifest := remote.Git("show", ref+":"+data.ManifestName); strings.Contains(manifest, `"format": 1,`) {
		t.Error("the ref still has format 1")
	}
	migrated := pulled(t, remote)
	wantRuns(t, migrated, 1)
	for _, path := range old.Paths() {
		if got, err := migrated.File(path); err != nil || string(got) != files[path] {
			t.Errorf("%s has changed, with the error %v", path, err)
		}
	}
}
