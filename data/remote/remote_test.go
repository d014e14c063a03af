package remote_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"almanac/data"
	"almanac/data/remote"
	"almanac/data/remote/remotetest"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

func TestPushLeavesTheUnionOnBothSides(t *testing.T) {
	origin := &remotetest.Memory{}
	first := storeWith(t, 1, 2)
	second := storeWith(t, 2, 3)
	push(t, first, origin)
	equal(t, "a new run is sent", true, push(t, second, origin).Sent)
	equal(t, "the same store is sent again", false, push(t, second, origin).Sent)
	equal(t, "the older store is sent", false, push(t, first, origin).Sent)
	for _, store := range []*data.Writer{first, second, pulled(t, origin)} {
		equal(t, "the runs", []int64{1, 2, 3}, runsOf(t, store, repo))
	}
}

func TestAPushOfSomeRepositoriesLeavesTheOthersAsTheyAre(t *testing.T) {
	origin := &remotetest.Memory{}
	push(t, storeWith(t, 1), origin)
	store := storeWith(t, 2)
	addRuns(t, store, "acme/public", 3)
	addRuns(t, store, "acme/skunkworks", 4)
	must(t, store.PutOpaque("acme/skunkworks/pins/a.zip", []byte("a")))
	only := remote.Options{MayHold: func(state data.State) bool { return state.Name == "acme/public" }}
	_, err := remote.Push(t.Context(), store, origin, only)
	must(t, err)
	for path, content := range remotetest.Latest(t, origin) {
		if strings.Contains(path+content, "skunkworks") {
			t.Errorf("%s names a repository that was not to be sent", path)
		}
	}
	equal(t, "the runs that were there", []int64{1}, runsOf(t, pulled(t, origin), repo))
	equal(t, "the runs that were sent", []int64{3}, runsOf(t, pulled(t, origin), "acme/public"))
}

func TestAStoreWithOnlySomeRepositoriesPushesWithoutLoss(t *testing.T) {
	origin := &remotetest.Memory{}
	whole := storeWith(t, 1)
	addRuns(t, whole, "acme/other", 2)
	addRuns(t, whole, "acme/third", 3)
	push(t, whole, origin)
	only := remote.Options{Repos: func(state data.State) bool { return state.Name == repo }}
	leg := storeWith(t)
	_, err := remote.Pull(t.Context(), leg, origin, only)
	must(t, err)
	equal(t, "the repositories that are pulled", []string{repo}, leg.Repos())

	addRuns(t, leg, repo, 4)
	addRuns(t, leg, "acme/third", 5)
	_, err = remote.Push(t.Context(), leg, origin, only)
	must(t, err)
	after := pulled(t, origin)
	equal(t, "the runs of the chosen one", []int64{1, 4}, runsOf(t, after, repo))
	equal(t, "the runs of one that was left", []int64{2}, runsOf(t, after, "acme/other"))
	equal(t, "the runs of one that both had", []int64{3, 5}, runsOf(t, after, "acme/third"))
}

func TestAnyOneFileOfTheTipMayBeDamaged(t *testing.T) {
	store := storeWith(t, 1, 2, 3)
	_, err := store.Forget(repo, []int64{3}, nil)
	must(t, err)
	whole := &remotetest.Memory{}
	push(t, store, whole)
	files := remotetest.Latest(t, whole)
	for path := range files {
		spoil := remotetest.Putting(remotetest.Texts{path: "{"})
		for _, damage := range []data.Outgoing{{Remove: []string{path}}, spoil} {
			origin := &remotetest.Memory{}
			remotetest.Change(t, origin, remotetest.Putting(files))
			remotetest.Change(t, origin, damage)
			push(t, storeWith(t), origin)
			equal(t, "the files after damage to "+path, files, remotetest.Latest(t, origin))
		}
	}
}

func TestWhatNoVersionHasIsAStatedGap(t *testing.T) {
	origin := &remotetest.Memory{}
	store := storeWith(t, 1, 2)
	push(t, store, origin)
	remotetest.Change(t, origin, data.Outgoing{Remove: store.Paths()[:1], DropHistory: true})
	push(t, storeWith(t), origin)
	equal(t, "the lost days", utc.Spans{utc.WholeDay(firstDay)}, pulled(t, origin).Repo(repo).Lost)

	push(t, store, origin)
	equal(t, "the lost days after a good copy", nil, pulled(t, origin).Repo(repo).Lost)
	equal(t, "the rows", contentOf(t, storeWith(t, 1, 2), repo), contentOf(t, pulled(t, origin), repo))
}

func TestAWithdrawnOrReplacedFileLeavesEveryCloneAndTheHistory(t *testing.T) {
	const withdrawn, replaced = repo + "/pins/a.zip", repo + "/nights/b.json"
	origin := &remotetest.Memory{}
	store := storeWith(t, 1)
	must(t, store.PutOpaque(withdrawn, []byte("secret")))
	must(t, store.PutOpaque(replaced, []byte("secret")))
	push(t, store, origin)
	stale := pulled(t, origin)
	must(t, store.WithdrawOpaque(withdrawn))
	must(t, store.ReplaceOpaque(replaced, []byte("clean")))
	push(t, store, origin)
	push(t, stale, origin)

	equal(t, "the names", []string{replaced}, stale.OpaqueNames(""))
	equal(t, "the remote's file", "clean", remotetest.Latest(t, origin)["site/"+replaced])
	equal(t, "the name is spent", true, errors.Is(stale.PutOpaque(withdrawn, nil), fs.ErrExist))
	equal(t, "it is gone", true, errors.Is(stale.WithdrawOpaque(withdrawn), fs.ErrNotExist))
	must(t, origin.Read(t.Context(), func(latest remote.Version) error {
		earlier, err := latest.Earlier()
		equal(t, "the earlier versions", 0, len(earlier))
		return err
	}))
}

func TestARemoteThatCannotBeReadIsLeftAlone(t *testing.T) {
	cases := []struct {
		files remotetest.Texts
		want  string
	}{
		{files: remotetest.Texts{"README.md": "A project"}, want: "is not a store"},
		{files: remotetest.Texts{data.ManifestName: `{"name":"an app"}`}, want: "is not the manifest of one"},
		{files: remotetest.Texts{data.ManifestName: `{"format":99}`}, want: "the store has format 99"},
	}
	for _, c := range cases {
		origin := &remotetest.Memory{}
		remotetest.Change(t, origin, remotetest.Putting(c.files))
		_, err := remote.Push(t.Context(), storeWith(t, 1), origin, remote.Options{})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
		equal(t, "the files", c.files, remotetest.Latest(t, origin))
	}
}

func TestARemoteOfFormat1IsMigratedWholeHoweverItsManifestWasEdited(t *testing.T) {
	const sample = "../../testdata/store-v1"
	const runs = "runs/repo=synthetic%2Fshop/day=2026-11-14/part-0.parquet"
	old, err := data.Open(sample)
	must(t, err)
	defer old.Close()
	files := remotetest.Texts{"README.md": "Not almanac's"}
	for _, path := range append(old.Paths(), data.ManifestName) {
		content, err := os.ReadFile(filepath.Join(sample, path))
		must(t, err)
		files[path] = string(content)
	}
	files[strings.Replace(runs, "runs", "novel", 1)] = files[runs]
	manifest := files[data.ManifestName]
	edits := map[string]string{
		"not at all":    manifest,
		"the key":       strings.Replace(manifest, `"synthetic/shop":`, `"synthetic/shoq":`, 1),
		"the name":      strings.Replace(manifest, `"name": "synthetic/shop"`, `"name": "synthetic/shoq"`, 1),
		"a path":        strings.Replace(manifest, runs, strings.Replace(runs, "shop", "shoq", 1), 1),
		"to list none":  `{"format":1,"repos":{},"files":{}}`,
		"to be no JSON": manifest[:100],
	}
	for name, edited := range edits {
		t.Run(name, func(t *testing.T) {
			origin := &remotetest.Memory{}
			remotetest.Change(t, origin, remotetest.Putting(files))
			remotetest.Change(t, origin, remotetest.Putting(remotetest.Texts{data.ManifestName: edited}))
			push(t, storeWith(t, 1), origin)
			after := remotetest.Latest(t, origin)
			for _, path := range collect.SortedKeys(files) {
				equal(t, path+" is as it was", path != data.ManifestName, after[path] == files[path])
			}
			migrated := pulled(t, origin)
			equal(t, "the repositories", []string{repo, "synthetic/shop"}, migrated.Repos())
			equal(t, "the rows", contentIn(t, old.Repo("synthetic/shop")), contentOf(t, migrated, "synthetic/shop"))
			equal(t, "the default branch", "main", migrated.Repo("synthetic/shop").DefaultBranch)
			equal(t, "the write-once files", old.OpaqueNames(""), migrated.OpaqueNames(""))
		})
	}
}
