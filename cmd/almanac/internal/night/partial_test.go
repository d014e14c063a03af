package night

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"almanac/cmd/almanac/internal/clock"
	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/forget"
	"almanac/cmd/almanac/internal/report"
	"almanac/cmd/almanac/internal/storage"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/internal/utc"
)

const (
	daysOfAYear = 360
	oldestRun   = cmdtest.FirstRun
	notPulled   = "that are not pulled"
)

// aYear has a push every 12 days, of which those from some age on fail. Its one pull request is as old as the first.
func aYear(redForDays int) *fakehub.World {
	w := cmdtest.NewWorld()
	for age := daysOfAYear; age > 0; age -= 12 {
		conclusion := data.Success
		test := cmdtest.Passed("c::t")
		if age%36 == 0 {
			test = cmdtest.Flaky("c::t", "late")
		}
		if age <= redForDays {
			conclusion = data.Failure
			test = cmdtest.Failed("c::t", "wrong")
		}
		run := cmdtest.AddPush(w, cmdtest.SHA(age), "ci.yml", conclusion, test)
		cmdtest.Move(run, cmdtest.Now.Add(-time.Duration(age)*cmdtest.Day))
	}
	cmdtest.AddPull(w).Created = w.Runs[0].Created
	return w
}

// afterAYear is a runner with the whole store, and a remote that has it too. The clock is a day on.
func afterAYear(t *testing.T, w *fakehub.World) runner {
	r := newRunner(t, w, "")
	r.remote.Run("git", "config", "uploadpack.allowFilter", "true")
	cmdtest.Must(t, Run(t.Context(), r.WS, Options{}))
	cmdtest.Change(r.hub, func() {
		w.Retention = 90 * cmdtest.Day
		r.hub.Now = cmdtest.Now.Add(cmdtest.Day)
		r.WS.Flags.Now = cmdtest.Stamp(r.hub.Now)
	})
	return r
}

// siteOfNight runs a night, and returns the files of its site.
func siteOfNight(t *testing.T, ws workspace.Workspace, options Options) map[string]string {
	t.Helper()
	ws.Flags.Out = t.TempDir()
	cmdtest.Must(t, Run(t.Context(), &ws, options))
	files := map[string]string{}
	cmdtest.Must(t, fs.WalkDir(os.DirFS(ws.Flags.Out), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(ws.Flags.Out, path))
		files[path] = string(content)
		return err
	}))
	return files
}

// hasOldestDay reports whether a store has fetched the oldest day's runs, in any way.
func (r runner) hasOldestDay(t *testing.T, store string) bool {
	t.Helper()
	opened, err := data.Open(store)
	cmdtest.Must(t, err)
	defer opened.Close()
	_, err = opened.Repo(cmdtest.Repo).Load(utc.At(r.hub.World.Runs[0].Created).Midnight(), data.RunTable)
	return err == nil
}

func TestANightFromAnEmptyFolderGivesTheSiteOfOneOnTheWholeStore(t *testing.T) {
	cases := []struct {
		name       string
		redForDays int
		config     string
		window     clock.Window
		pin        string
		readsAll   bool
	}{
		{name: "as usual"},
		{name: "with a branch that has long been red", redForDays: 340, readsAll: true},
		{name: "with a new constant", config: "[verdicts]\nsummary_jobs = [\"test\"]\n", readsAll: true},
		{name: "with a new selection", config: "[harvest]\nartifacts = [\"j*\"]\n", readsAll: true},
		{name: "with a pin of old days", window: clock.Window{Since: "150d", Until: "140d"}, pin: "old"},
		{name: "with a long window", window: clock.Window{Since: "300d"}, readsAll: true},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			r := afterAYear(t, aYear(c.redForDays))
			r.Configure(c.config)
			r.WS.Flags.Window = c.window
			// The site to compare with is made from the rows alone.
			whole := *r.WS
			whole.Flags.Remote = ""
			cmdtest.Must(t, os.RemoveAll(filepath.Join(whole.Flags.Store, "summaries")))
			want := siteOfNight(t, whole, Options{Pin: c.pin})
			fresh := *r.WS
			fresh.Flags.Store = t.TempDir()
			cmdtest.Equal(t, "the site", siteOfNight(t, fresh, Options{Pin: c.pin}), want)
			cmdtest.Equal(t, "whether the oldest day was read", r.hasOldestDay(t, fresh.Flags.Store), c.readsAll)
		})
	}
}

// onAFreshRunner runs a night that begins with no store.
func (r runner) onAFreshRunner(t *testing.T) {
	t.Helper()
	cmdtest.Must(t, os.RemoveAll(r.Path(workspace.Home)))
	cmdtest.Must(t, Run(t.Context(), r.WS, Options{}))
	r.Stdout()
	r.Stderr()
}

func TestANightStoresAChangeToAnOldPullRequestAndKeepsTheSummaries(t *testing.T) {
	w := aYear(0)
	r := afterAYear(t, w)
	cmdtest.Change(r.hub, func() { w.Pulls[0].Merged = r.hub.Now.Add(-time.Hour) })
	r.onAFreshRunner(t)
	r.onAFreshRunner(t)
	cmdtest.Equal(t, "whether the oldest day was read", r.hasOldestDay(t, r.WS.Flags.Store), false)

	cmdtest.Must(t, storage.Pull(t.Context(), r.WS))
	store, err := r.WS.OpenStore()
	cmdtest.Must(t, err)
	defer store.Close()
	rows, err := store.Repo(cmdtest.Repo).Load(utc.At(w.Pulls[0].Created).Midnight(), data.PullTable, data.RunTable)
	cmdtest.Must(t, err)
	cmdtest.Equal(t, "when it was merged", rows.Pulls[0].Merged, utc.At(w.Pulls[0].Merged))
	cmdtest.Equal(t, "the runs of its day", len(rows.Runs), 1)
}

func TestAStoreWithOnlySomeDaysSaysHowToGetTheOthers(t *testing.T) {
	r := afterAYear(t, aYear(0))
	r.onAFreshRunner(t)
	now := utc.At(r.hub.Now)
	r.WS.Flags.Remote = ""

	_, err := report.Write(t.Context(), r.WS, report.Question{Now: now})
	cmdtest.Must(t, err)
	cmdtest.Must(t, Harvest(t.Context(), r.WS, Limits{}, 0))
	cmdtest.Must(t, storage.Verify(t.Context(), r.WS))
	cmdtest.Contains(t, r.Stdout(), "only some days", "23 days more of acme/widgets", "`almanac store pull`")

	_, err = report.Read(t.Context(), r.WS, report.Question{Now: now, Window: clock.Window{Since: "300d"}})
	cmdtest.Fails(t, err, notPulled, "almanac store pull")
	_, err = report.Write(t.Context(), r.WS, report.Question{Now: now, Settings: []string{"flakes.rolling=50"}})
	cmdtest.Fails(t, err, notPulled)
	cmdtest.Fails(t, storage.Forget(t.Context(), r.WS, forget.Unwanted{Runs: []int64{oldestRun}}), notPulled)
	r.Configure("[harvest]\nartifacts = [\"j*\"]\n")
	cmdtest.Fails(t, Harvest(t.Context(), r.WS, Limits{}, 0), notPulled)
}

func TestForgetInAStoreWithOnlySomeDaysReachesTheRemotesOldDays(t *testing.T) {
	r := afterAYear(t, aYear(0))
	r.onAFreshRunner(t)
	cmdtest.Must(t, storage.Forget(t.Context(), r.WS, forget.Unwanted{Runs: []int64{oldestRun}}))
	cmdtest.Must(t, storage.Push(t.Context(), r.WS))
	cmdtest.Equal(t, "the commits", r.remote.Run("git", "rev-list", "--count", storeRef), "1")
	oldest := "runs/repo=acme%2Fwidgets/day=" + utc.At(r.hub.World.Runs[0].Created).Date()
	cmdtest.Lacks(t, r.remote.Run("git", "ls-tree", "-r", "--name-only", storeRef), oldest, "summaries/")
}

func TestAPullOfSomeDaysAndAPushLeaveTheOthersWithTheRemote(t *testing.T) {
	r := afterAYear(t, aYear(0))
	before := r.remote.Run("git", "rev-parse", storeRef)
	r.WS.Flags.Store = t.TempDir()
	r.WS.Flags.Window = clock.Window{Since: "100d", Until: "30d"}
	cmdtest.Must(t, storage.Pull(t.Context(), r.WS))
	cmdtest.Contains(t, r.Stderr(), "The remote has 24 days more of acme/widgets")
	r.WS.Flags.Window = clock.Window{}
	cmdtest.Must(t, storage.Push(t.Context(), r.WS))
	cmdtest.Equal(t, "the remote's tip", r.remote.Run("git", "rev-parse", storeRef), before)
	cmdtest.Equal(t, "whether the oldest day was read", r.hasOldestDay(t, r.WS.Flags.Store), false)
}

func TestOneRunIsPushedAndAQuestionIsAnsweredWithoutTheOldDays(t *testing.T) {
	w := aYear(0)
	r := afterAYear(t, w)
	var added *fakehub.Run
	cmdtest.Change(r.hub, func() { added = cmdtest.AddPush(w, cmdtest.SHA(1), "ci.yml", data.Failure) })
	r.WS.Flags.Store = t.TempDir()
	cmdtest.Must(t, Harvest(t.Context(), r.WS, Limits{}, added.ID))
	r.WS.Flags.Window = clock.Window{Since: "1h"}
	cmdtest.Must(t, storage.Push(t.Context(), r.WS))
	cmdtest.Equal(t, "whether the push read the oldest day", r.hasOldestDay(t, r.WS.Flags.Store), false)

	r.WS.Flags.Store = t.TempDir()
	record, err := storage.PullAndJudge(t.Context(), r.WS, report.Question{Now: utc.At(r.hub.Now)})
	cmdtest.Must(t, err)
	cmdtest.Equal(t, "the runs of 30 days", record.Runs.Total, 3)
	cmdtest.Equal(t, "whether the answer read the oldest day", r.hasOldestDay(t, r.WS.Flags.Store), false)
}
