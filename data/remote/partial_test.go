package remote_test

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"almanac/data"
	"almanac/data/remote"
	"almanac/data/remote/remotetest"
	"almanac/internal/git/gittest"
	"almanac/internal/utc"
)

// recent chooses the days of the runs from 4 on.
var recent = remote.Options{Days: utc.Spans{{Since: createdAt(4), Until: utc.Always.Until}}}

func lend(t *testing.T, store *data.Writer, backend remote.Backend) {
	store.BorrowFrom(func(loan data.Loan) error { return remote.Lend(t.Context(), backend, loan) })
}

// pulledRecent is a new store with the recent days of a remote.
func pulledRecent(t *testing.T, backend remote.Backend) *data.Writer {
	t.Helper()
	store := storeWith(t)
	_, err := remote.Pull(t.Context(), store, backend, recent)
	must(t, err)
	return store
}

func pushRecent(t *testing.T, store *data.Writer, backend remote.Backend) remote.Result {
	t.Helper()
	result, err := remote.Push(t.Context(), store, backend, recent)
	must(t, err)
	return result
}

func originWith(t *testing.T, runs ...int64) *remotetest.Memory {
	t.Helper()
	origin := &remotetest.Memory{}
	push(t, storeWith(t, runs...), origin)
	return origin
}

func wantAway(t *testing.T, what string, err error) {
	t.Helper()
	if _, isAway := errors.AsType[*data.AwayError](err); !isAway {
		t.Errorf("%s: got %v, want an *AwayError", what, err)
	}
}

func dayOf(run int64) utc.Spans {
	return utc.Spans{utc.WholeDay(createdAt(run))}
}

func TestAStoreWithOnlySomeDaysPushesWithoutLoss(t *testing.T) {
	origin := originWith(t, 2, 4)
	store := storeWith(t, 5)
	pushRecent(t, store, origin)
	equal(t, "the days that are away", dayOf(2), store.Repo(repo).Away())
	equal(t, "the remote's rows", contentOf(t, storeWith(t, 2, 4, 5), repo), contentOf(t, pulled(t, origin), repo))
	equal(t, "what the remote has listed", utc.Spans{listed}, pulled(t, origin).Repo(repo).Listed)
	equal(t, "the same store is sent again", false, pushRecent(t, store, origin).Sent)

	pull(t, store, origin)
	equal(t, "the days that are away after a whole pull", nil, store.Repo(repo).Away())
	equal(t, "the runs", []int64{2, 4, 5}, runsOf(t, store, repo))
}

func TestADayThatIsAwayIsNeverTakenForAnEmptyOne(t *testing.T) {
	store := pulledRecent(t, originWith(t, 2, 4))
	stored := store.Repo(repo)
	equal(t, "the days", []utc.Time{createdAt(2), createdAt(4)}, stored.Days(always))
	_, err := stored.Load(createdAt(2), data.RunTable)
	wantAway(t, "a load", err)
	wantAway(t, "a scan", stored.ScanResults(data.ResultQuery{Days: always}, func([]data.Result) {}))
	batch := data.Batch{}
	addRun(batch, repo, 3, 1)
	wantAway(t, "a commit", store.Commit(repo, batch, nil))
	_, err = store.Forget(repo, []int64{4}, nil)
	wantAway(t, "forgetting", err)
	_, _, err = store.Verify(store.Dir())
	must(t, err)
}

func TestADayThatIsAwayIsBorrowedToReadAndBroughtToChange(t *testing.T) {
	origin := originWith(t, 0, 2, 4)
	store := pulledRecent(t, origin)
	lend(t, store, origin)
	addRuns(t, store, repo, 3)
	equal(t, "the days that are away", dayOf(0), store.Repo(repo).Away())
	want := contentOf(t, storeWith(t, 0, 2, 3, 4), repo)
	equal(t, "the rows", want, contentOf(t, store, repo))
	pushRecent(t, store, origin)
	equal(t, "the remote's rows", want, contentOf(t, pulled(t, origin), repo))

	reader, err := data.Open(store.Dir())
	must(t, err)
	defer reader.Close()
	equal(t, "the rows with no remote", want, contentIn(t, reader.Repo(repo)))
}

func TestAnOldPullRequestChangesWithoutItsDay(t *testing.T) {
	commitPull := func(store *data.Writer, pull data.Pull) {
		batch := data.Batch{}
		pull.Created = createdAt(2)
		batch.On(pull.Created).Pulls = []data.Pull{pull}
		must(t, store.Commit(repo, batch, nil))
	}
	origin := &remotetest.Memory{}
	first := storeWith(t, 2, 4)
	commitPull(first, data.Pull{Number: 1, Title: "stays"})
	push(t, first, origin)
	store := pulledRecent(t, origin)
	commitPull(store, data.Pull{Number: 2, Title: "new"})
	pushRecent(t, store, origin)
	equal(t, "the days that are away", dayOf(2), store.Repo(repo).Away())

	rows, err := pulled(t, origin).Repo(repo).Load(createdAt(2), data.PullTable, data.RunTable)
	must(t, err)
	equal(t, "the pull requests", 2, len(rows.Pulls))
	equal(t, "the runs", 1, len(rows.Runs))
}

func TestWhatAPartialStoreHasForgottenLeavesTheRemotesOldDays(t *testing.T) {
	origin := originWith(t, 2, 3, 4)
	store := pulledRecent(t, origin)
	forgetful := storeWith(t, 2)
	_, err := forgetful.Forget(repo, []int64{2}, nil)
	must(t, err)
	must(t, store.Merge(forgetful.Store, false))
	pushRecent(t, store, origin)
	equal(t, "the runs", []int64{3, 4}, runsOf(t, pulled(t, origin), repo))
	must(t, origin.Read(t.Context(), func(latest remote.Version) error {
		earlier, err := latest.Earlier()
		equal(t, "the earlier versions", 0, len(earlier))
		return err
	}))
}

func TestADayThatWasForgottenWholeIsNoLongerAway(t *testing.T) {
	origin := originWith(t, 2, 4)
	store := pulledRecent(t, origin)
	other := pulled(t, origin)
	_, err := other.Forget(repo, []int64{2}, nil)
	must(t, err)
	push(t, other, origin)
	equal(t, "anything is given up", false, pushRecent(t, store, origin).Lost != nil)
	equal(t, "the runs", []int64{4}, runsOf(t, store, repo))
	equal(t, "what is listed", utc.Spans{listed}, store.Repo(repo).Listed)
}

func TestARenameInAPartialStoreMovesTheRemotesOldDays(t *testing.T) {
	const renamed = "acme/gadgets"
	origin := originWith(t, 2, 4)
	store := pulledRecent(t, origin)
	lend(t, store, origin)
	must(t, store.Identify(repo, renamed, repoID))
	equal(t, "the runs before the push", []int64{2, 4}, runsOf(t, store, renamed))
	pushRecent(t, store, origin)
	after := pulled(t, origin)
	equal(t, "the repositories", []string{renamed}, after.Repos())
	equal(t, "the runs", []int64{2, 4}, runsOf(t, after, renamed))
}

func TestAPartialStoreIsNotPushedToARemoteThatLacksItsOtherDays(t *testing.T) {
	store := pulledRecent(t, originWith(t, 2, 4))
	for name, other := range map[string]*remotetest.Memory{"an empty one": {}, "another": originWith(t, 6)} {
		before := remotetest.Latest(t, other)
		_, err := remote.Push(t.Context(), store, renamedBackend{Backend: other, name: name}, recent)
		if err == nil || !strings.Contains(err.Error(), "first run `almanac store pull`") {
			t.Errorf("%s: got %v, want a refusal", name, err)
		}
		equal(t, "the files of "+name, before, remotetest.Latest(t, other))
	}
}

// renamedBackend tells one remote in memory from another.
type renamedBackend struct {
	remote.Backend
	name string
}

func (r renamedBackend) String() string { return r.name }

func TestTheDaysOfARemoteThatVanishedAreAGapUntilABackupHasThem(t *testing.T) {
	store := pulledRecent(t, originWith(t, 2, 4))
	emptied := &remotetest.Memory{}
	equal(t, "anything is given up", true, pushRecent(t, store, emptied).Lost != nil)
	equal(t, "the lost days", dayOf(2), pulled(t, emptied).Repo(repo).Lost)
	push(t, storeWith(t, 2), emptied)
	equal(t, "the lost days after a backup", nil, pulledRecent(t, emptied).Repo(repo).Lost)
}

func TestAMergeOfPartialStoresKnowsWhatItLacks(t *testing.T) {
	origin := originWith(t, 2, 4)
	leg := pulledRecent(t, origin)
	addRuns(t, leg, repo, 5)
	united := storeWith(t)
	must(t, united.Merge(leg.Store, false))
	equal(t, "the days that are away", dayOf(2), united.Repo(repo).Away())
	pushRecent(t, united, origin)
	equal(t, "the remote's runs", []int64{2, 4, 5}, runsOf(t, pulled(t, origin), repo))

	// This store has another part of that day, and has not listed it.
	other := storeWith(t)
	batch := data.Batch{}
	addRun(batch, repo, 3, 1)
	must(t, other.Commit(repo, batch, nil))
	must(t, other.Merge(leg.Store, false))
	equal(t, "what is not listed", dayOf(2), other.Repo(repo).Listed.Gaps(listed))
	must(t, leg.Merge(other.Store, false))
	equal(t, "what the leg then has not listed", dayOf(2), leg.Repo(repo).Listed.Gaps(listed))
	pushRecent(t, leg, origin)
	equal(t, "the runs at last", []int64{2, 3, 4, 5}, runsOf(t, leg, repo))
	equal(t, "what is listed at last", utc.Spans{listed}, leg.Repo(repo).Listed)
}

const oldRuns = "runs/repo=acme%2Fwidgets/day=2024-10-05/part-0.parquet"

func TestDamageToADayThatIsAwayIsMendedOnceItIsMet(t *testing.T) {
	damages := map[string]data.Outgoing{
		"a missing file": {Remove: []string{oldRuns}},
		"a spoilt file":  remotetest.Putting(remotetest.Texts{oldRuns: "junk"}),
	}
	for name, damage := range damages {
		origin := originWith(t, 2, 4)
		whole := remotetest.Latest(t, origin)
		remotetest.Change(t, origin, damage)
		store := pulledRecent(t, origin)
		lend(t, store, origin)
		equal(t, "the runs despite "+name, []int64{2, 4}, runsOf(t, store, repo))
		pushRecent(t, store, origin)
		equal(t, "the files after "+name, whole, remotetest.Latest(t, origin))
	}
}

func TestADayThatIsAwayAndHasNoWholeCopyIsAStatedGap(t *testing.T) {
	origin := originWith(t, 2, 4)
	spoil := remotetest.Putting(remotetest.Texts{oldRuns: "junk"})
	spoil.DropHistory = true
	remotetest.Change(t, origin, spoil)
	store := pulledRecent(t, origin)
	lend(t, store, origin)
	must(t, store.AroundDamage(func() error {
		_, err := data.MapDays(store.Repo(repo), always, []data.Table{data.RunTable}, (*data.Rows).Len)
		return err
	}))
	equal(t, "the lost days", dayOf(2), store.Repo(repo).Lost)
	pushRecent(t, store, origin)
	equal(t, "the remote's lost days", dayOf(2), pulled(t, origin).Repo(repo).Lost)
}

func TestOfTwoSummariesTheLaterTravelsUntilSomethingIsForgotten(t *testing.T) {
	origin := originWith(t, 2, 4)
	stale := pulled(t, origin)
	must(t, stale.KeepSummary(repo, []byte("first")))
	push(t, stale, origin)
	store := pulledRecent(t, origin)
	whole := stale.Repo(repo).Fingerprint(utc.Always)
	equal(t, "the fingerprint of a partial store", whole, store.Repo(repo).Fingerprint(utc.Always))
	must(t, store.KeepSummary(repo, []byte("second")))
	pushRecent(t, store, origin)
	push(t, stale, origin)
	equal(t, "the summary", "second", string(pulled(t, origin).Repo(repo).Summary()))

	_, err := stale.Forget(repo, []int64{2}, nil)
	must(t, err)
	equal(t, "the fingerprint stays", false, whole == stale.Repo(repo).Fingerprint(utc.Always))
	push(t, stale, origin)
	pushRecent(t, store, origin)
	equal(t, "the summary after forgetting", "", string(pulled(t, origin).Repo(repo).Summary()))
}

// fetchedOf reports whether a store's cache has the content of one of the remote's files.
func fetchedOf(t *testing.T, store *data.Writer, origin *gittest.Remote, path string) bool {
	t.Helper()
	return strings.Contains(origin.ObjectsIn(remote.CacheOf(store)), origin.Git("rev-parse", ref+":"+path))
}

func TestGitSendsOnlyTheChosenDaysIfTheServerCan(t *testing.T) {
	cases := []struct {
		name        string
		allowFilter string
		protocol    string
		sendsAll    bool
	}{
		{name: "with filters", allowFilter: "true", protocol: "2"},
		{name: "without filters", allowFilter: "false", protocol: "2", sendsAll: true},
		{name: "with filters, but no single files", allowFilter: "true", protocol: "0", sendsAll: true},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			origin := gittest.NewRemote(t)
			origin.Git("config", "uploadpack.allowFilter", c.allowFilter)
			t.Setenv("GIT_CONFIG_COUNT", "1")
			t.Setenv("GIT_CONFIG_KEY_0", "protocol.version")
			t.Setenv("GIT_CONFIG_VALUE_0", c.protocol)
			first := storeWith(t, 2, 4)
			push(t, first, refOf(origin, first))

			store := storeWith(t, 5)
			pushRecent(t, store, refOf(origin, store))
			equal(t, "an old day is fetched", c.sendsAll, fetchedOf(t, store, origin, oldRuns))
			lend(t, store, refOf(origin, store))
			equal(t, "the runs", []int64{2, 4, 5}, runsOf(t, store, repo))
			origin.Git("fsck", "--full")
			equal(t, "the remote's runs", []int64{2, 4, 5}, runsOf(t, pulled(t, refOf(origin, storeWith(t))), repo))
		})
	}
}

func TestABucketSendsOnlyTheChosenDays(t *testing.T) {
	server, bucket := serveBucket(t)
	push(t, storeWith(t, 0, 2, 4), bucket)
	downloads := countFileRequests(server, http.MethodGet)
	store := pulledRecent(t, bucket)
	const manifests = 2 // the root, and the repository's
	equal(t, "the downloads", int64(manifests+len(store.Paths())), downloads.Load())

	lend(t, store, bucket)
	addRuns(t, store, repo, 3)
	pushRecent(t, store, bucket)
	equal(t, "the remote's rows", contentOf(t, storeWith(t, 0, 2, 3, 4), repo), contentOf(t, pulled(t, bucket), repo))
}

func TestAPartialStoreDropsTheRefsHistoryAndKeepsItsOldDays(t *testing.T) {
	const pin = repo + "/pins/a.zip"
	origin := gittest.NewRemote(t)
	origin.Git("config", "uploadpack.allowFilter", "true")
	first := storeWith(t, 2, 4)
	must(t, first.PutOpaque(pin, []byte("secret")))
	push(t, first, refOf(origin, first))
	store := storeWith(t, 5)
	pushRecent(t, store, refOf(origin, store))
	must(t, store.WithdrawOpaque(pin))
	pushRecent(t, store, refOf(origin, store))
	equal(t, "the commits", 1, origin.Commits(ref))
	origin.Git("gc", "--quiet", "--prune=now")
	equal(t, "the runs", []int64{2, 4, 5}, runsOf(t, pulled(t, refOf(origin, storeWith(t))), repo))
}

func TestDamageThatNoCheckFoundIsNotPushed(t *testing.T) {
	origin := &remotetest.Memory{}
	store := storeWith(t, 2, 4)
	spoiler := spoilingBackend{Backend: origin, spoil: func() {
		must(t, os.WriteFile(filepath.Join(store.Dir(), oldRuns), []byte("junk"), 0o644))
	}}
	equal(t, "the damaged files", 1, len(push(t, store, &spoiler).Damage))
	after := pulled(t, origin)
	equal(t, "the lost days", dayOf(2), after.Repo(repo).Lost)
	equal(t, "the damaged files in the remote", 0, len(pull(t, storeWith(t), origin).Damage))
}

// spoilingBackend does some damage as its first update begins.
type spoilingBackend struct {
	remote.Backend
	spoil func()
}

func (s *spoilingBackend) Update(
	ctx context.Context, prepare func(remote.Version) (data.Outgoing, error),
) (bool, error) {
	s.spoil()
	s.spoil = func() {}
	return s.Backend.Update(ctx, prepare)
}
