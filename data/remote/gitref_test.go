package remote_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"almanac/data"
	"almanac/data/remote"
	"almanac/data/remote/remotetest"
	"almanac/internal/git/gittest"
)

const ref = "refs/almanac/store"

func TestGitRefKeepsTheContract(t *testing.T) {
	remotetest.Run(t, func(t *testing.T) remotetest.Connect {
		origin := gittest.NewRemote(t)
		return func() remote.Backend { return remote.GitRef{Remote: origin.Remote, Ref: ref, Cache: t.TempDir()} }
	})
}

func TestMemoryKeepsTheContract(t *testing.T) {
	remotetest.Run(t, func(*testing.T) remotetest.Connect {
		memory := &remotetest.Memory{}
		return func() remote.Backend { return memory }
	})
}

func refOf(origin *gittest.Remote, store *data.Writer) remote.GitRef {
	return remote.GitRef{Remote: origin.Remote, Ref: ref, Cache: remote.CacheOf(store)}
}

func TestAForgottenRunLeavesTheRefsHistoryAndEveryCache(t *testing.T) {
	origin := gittest.NewRemote(t)
	store := storeWith(t, 1, 2)
	other := storeWith(t, 2, 3)
	push(t, other, refOf(origin, other))
	_, err := store.Forget(repo, []int64{2}, nil)
	must(t, err)
	push(t, store, refOf(origin, store))
	equal(t, "the commits", 1, origin.Commits(ref))
	pull(t, other, refOf(origin, other))
	for _, clone := range []*data.Writer{store, other} {
		equal(t, "the runs", []int64{1, 3}, runsOf(t, clone, repo))
		if _, err := os.Stat(remote.CacheOf(clone)); err == nil {
			t.Error("a cache still has the run")
		}
	}
}

func TestAFileThatIsDamagedAtTheTipComesFromTheRefsHistory(t *testing.T) {
	origin := gittest.NewRemote(t)
	store := storeWith(t, 1, 2)
	push(t, store, refOf(origin, store))
	origin.Commit(ref, map[string]string{store.Paths()[0]: "junk"})
	fresh := storeWith(t)
	equal(t, "the damaged files", 1, len(push(t, fresh, refOf(origin, fresh)).Damage))
	equal(t, "the files", store.Paths(), fresh.Paths())
	equal(t, "the damaged files afterwards", 0, len(pull(t, storeWith(t), refOf(origin, fresh)).Damage))
}

func TestADamagedCacheStopsNothing(t *testing.T) {
	origin := gittest.NewRemote(t)
	store := storeWith(t, 1)
	push(t, store, refOf(origin, store))
	objects, err := filepath.Glob(filepath.Join(remote.CacheOf(store), "objects", "??", "*"))
	must(t, err)
	for _, object := range objects {
		must(t, errors.Join(os.Remove(object), os.WriteFile(object, nil, 0o644)))
	}
	equal(t, "a store was found", true, pull(t, store, refOf(origin, store)).Found)
}

func TestARefThatHasVanishedIsAnErrorUntilAPushRestoresIt(t *testing.T) {
	origin := gittest.NewRemote(t)
	store := storeWith(t, 1)
	equal(t, "a store was found at first", false, pull(t, store, refOf(origin, store)).Found)
	push(t, store, refOf(origin, store))
	origin.Git("update-ref", "-d", ref)
	_, err := remote.Pull(t.Context(), store, refOf(origin, store), remote.Options{})
	if !errors.Is(err, remote.ErrVanished) {
		t.Errorf("got %v, want %v", err, remote.ErrVanished)
	}
	equal(t, "restored", true, push(t, store, refOf(origin, store)).Restored)
	equal(t, "the runs", []int64{1}, runsOf(t, pulled(t, refOf(origin, store)), repo))
}

func TestARefusedPushGivesTheRemotesReason(t *testing.T) {
	origin := gittest.NewRemote(t)
	origin.Git("config", "receive.hideRefs", ref)
	store := storeWith(t, 1)
	_, err := remote.Push(t.Context(), store, refOf(origin, store), remote.Options{})
	if err == nil || !strings.Contains(err.Error(), "hidden ref") || strings.Contains(err.Error(), "token") {
		t.Errorf("got %v, want git's reason alone", err)
	}
}
