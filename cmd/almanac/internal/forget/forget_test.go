package forget_test

import (
	"os"
	"testing"
	"time"

	"almanac/cmd/almanac/internal/clock"
	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/forget"
	"almanac/cmd/almanac/internal/night"
	"almanac/cmd/almanac/internal/publish"
	"almanac/cmd/almanac/internal/report"
	"almanac/cmd/almanac/internal/storage"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/internal/utc"
)

const (
	secret     = "plumtortoise"
	storeRef   = "refs/almanac/store"
	publishing = "[publish]\nenabled = true\n"
)

// clone is a sandbox with a GitHub and a git remote.
type clone struct {
	*cmdtest.Sandbox
	t      *testing.T
	hub    *fakehub.Server
	remote *cmdtest.Machine
}

func newClone(t *testing.T, w *fakehub.World, config string) clone {
	hub := cmdtest.Serve(t, w)
	c := clone{Sandbox: cmdtest.NewSandbox(t, hub), t: t, hub: hub, remote: cmdtest.NewRemote(t)}
	c.WS.Flags.Remote = c.remote.Dir
	c.Configure(config)
	return c
}

// night does a whole night, so long after the tests' usual clock.
func (c clone) night(later time.Duration, pin string) {
	c.t.Helper()
	c.hub.Do(func() { c.hub.Now = cmdtest.Now.Add(later) })
	c.WS.Flags.Now = cmdtest.Stamp(cmdtest.Now.Add(later))
	cmdtest.Must(c.t, night.Run(c.t.Context(), c.WS, night.Options{Pin: pin}))
}

func (c clone) forget(unwanted forget.Unwanted) {
	c.t.Helper()
	cmdtest.Must(c.t, forget.Run(c.t.Context(), c.WS, unwanted))
}

func (c clone) report(q report.Question) {
	c.t.Helper()
	q.Now = utc.At(cmdtest.Now)
	_, err := report.Write(c.t.Context(), c.WS, q)
	cmdtest.Must(c.t, err)
}

func (c clone) wantNoSecret() {
	c.t.Helper()
	cmdtest.Equal(c.t, "the local files with the secret", c.Holding(workspace.Home, secret), nil)
	cmdtest.Equal(c.t, "whether Pages has it", c.remote.HistoryHolds("gh-pages", secret), false)
	cmdtest.Equal(c.t, "whether the store's ref has it", c.remote.HistoryHolds(storeRef, secret), false)
}

// leaky has some green runs, and then three that leak changes. It returns the ids of those.
func leaky(leak func(w *fakehub.World, sha string) *fakehub.Run) (*fakehub.World, forget.Unwanted) {
	w := cmdtest.GreenPushes(3)
	var unwanted forget.Unwanted
	for i := range 3 {
		unwanted.Runs = append(unwanted.Runs, leak(w, cmdtest.SHA(10+i)).ID)
	}
	return w, unwanted
}

func inATestsName(w *fakehub.World, sha string) *fakehub.Run {
	return cmdtest.AddPush(w, sha, "ci.yml", "success", cmdtest.Flaky("login::test_as["+secret+"]", "late"))
}

func inAMessage(w *fakehub.World, sha string) *fakehub.Run {
	return cmdtest.AddPush(w, sha, "ci.yml", "success", cmdtest.Flaky("login::test_as", "no entry with "+secret))
}

func inALog(w *fakehub.World, sha string) *fakehub.Run {
	run := cmdtest.AddPush(w, sha, "ci.yml", "failure")
	run.Attempts[0].Jobs[0].Log = cmdtest.FailedGoTest("TestLogin", "no entry with "+secret)
	return run
}

func inAJobsName(w *fakehub.World, sha string) *fakehub.Run {
	run := cmdtest.AddPush(w, sha, "ci.yml", "failure")
	run.Attempts[0].Jobs[0].Name = "deploy (" + secret + ")"
	return run
}

func inAPullsTitle(w *fakehub.World, _ string) *fakehub.Run {
	pull := cmdtest.AddPull(w)
	pull.Title = "Log in as " + secret
	pull.Merged = cmdtest.Now.Add(-time.Hour)
	return cmdtest.AddPullRun(w, pull, "ci.yml", "success")
}

// inAGreenBranch and inAQuickStep put the secret where a site shows it, and its record does not.
func inAGreenBranch(w *fakehub.World, sha string) *fakehub.Run {
	run := cmdtest.AddPush(w, sha, "ci.yml", "success")
	run.Event = "workflow_dispatch"
	run.Branch = secret
	return run
}

func inAQuickStep(w *fakehub.World, sha string) *fakehub.Run {
	run := cmdtest.AddPush(w, sha, "ci.yml", "success")
	run.Attempts[0].Jobs[0].Steps = []fakehub.Step{
		{Name: "log in as " + secret, Conclusion: "success", Took: time.Second},
	}
	return run
}

func TestASecretLeavesAllThatAlmanacWrote(t *testing.T) {
	for name, leak := range map[string]func(*fakehub.World, string) *fakehub.Run{
		"a test's name":  inATestsName,
		"a message":      inAMessage,
		"a log":          inALog,
		"a job's name":   inAJobsName,
		"a pull's title": inAPullsTitle,
		"a green branch": inAGreenBranch,
		"a quick step":   inAQuickStep,
	} {
		t.Run(name, func(t *testing.T) {
			w, unwanted := leaky(leak)
			c := newClone(t, w, publishing)
			c.night(0, "adr-1")
			c.report(report.Question{Window: clock.Window{Since: "2d"}})
			cmdtest.Equal(t, "whether Pages has it at first", c.remote.HistoryHolds("gh-pages", secret), true)

			c.forget(unwanted)
			cmdtest.Contains(t, c.Stdout(), "Withdrew the pin adr-1")
			cmdtest.Equal(t, "the site's files with the secret", c.Holding(workspace.DefaultOut, secret), nil)
			cmdtest.Equal(t, "the site's runs", c.SiteFigures().Runs.Total, 3)
			c.night(cmdtest.Day, "")
			c.wantNoSecret()
			cmdtest.Contains(t, c.remote.Run("git", "show", "gh-pages:archive/index.html"), "2026-11-15.html")
		})
	}
}

func TestWhatDoesNotQuoteTheRowsStays(t *testing.T) {
	w, _ := leaky(func(w *fakehub.World, sha string) *fakehub.Run {
		return cmdtest.AddPush(w, sha, "ci.yml", "success", cmdtest.Flaky("cart::test_total", "late"))
	})
	c := newClone(t, w, publishing)
	c.night(0, "before")
	leak := inAMessage(w, cmdtest.SHA(20))
	cmdtest.Change(c.hub, func() { cmdtest.Move(leak, cmdtest.Now.Add(time.Hour)) })
	c.night(cmdtest.Day, "")
	c.WS.Flags.Window = clock.Window{Since: "1h"}
	c.night(cmdtest.Day, "after")
	c.WS.Flags.Window = clock.Window{}
	pins := c.remote.Run("git", "rev-parse", "gh-pages:reports")

	c.forget(forget.Unwanted{Runs: []int64{leak.ID}})
	c.night(2*cmdtest.Day, "")
	c.wantNoSecret()
	cmdtest.Equal(t, "the published pins", c.remote.Run("git", "rev-parse", "gh-pages:reports"), pins)
	cmdtest.Contains(t, c.remote.Run("git", "show", "gh-pages:archive/2026-11-16.html"), "test_total")
}

func TestACloneThatHadNotForgottenBringsNothingBack(t *testing.T) {
	w, unwanted := leaky(inATestsName)
	c := newClone(t, w, publishing)
	c.night(0, "")
	cmdtest.Must(t, os.CopyFS("stale", os.DirFS(workspace.Home)))
	c.forget(unwanted)
	c.night(time.Hour, "")

	c.WS.Flags.Store = "stale/store"
	c.WS.Flags.Out = "stale/site"
	cmdtest.Fails(t, publish.Site(t.Context(), c.WS), "may show what the published one has forgotten")
	c.WS.Flags.Remote = ""
	c.Configure("")
	c.night(cmdtest.Day, "made-elsewhere")
	c.WS.Flags.Remote = c.remote.Dir
	cmdtest.Must(t, storage.Push(t.Context(), c.WS))
	cmdtest.Contains(t, c.Stderr(), "Withdrew the pin made-elsewhere")
	cmdtest.Fails(t, publish.Check(t.Context(), c.WS), "has since been forgotten")

	c.Configure(publishing)
	c.night(2*cmdtest.Day, "")
	c.wantNoSecret()
	cmdtest.Equal(t, "the stale clone's files with the secret", c.Holding("stale/site", secret), nil)
}

func TestAPinCanBeWithdrawn(t *testing.T) {
	c := newClone(t, cmdtest.GreenPushes(1), publishing)
	c.night(0, "adr-1")
	c.forget(forget.Unwanted{Pins: []string{"adr-1"}})
	cmdtest.Equal(t, "whether the folder has it", c.Has(workspace.DefaultOut+"/reports"), false)
	cmdtest.Must(t, storage.Push(t.Context(), c.WS))

	cmdtest.Must(t, os.RemoveAll(workspace.Home))
	c.night(cmdtest.Day, "")
	cmdtest.Equal(t, "whether Pages has it", c.remote.HistoryHolds("gh-pages", "reports/adr-1"), false)
	cmdtest.Fails(t, night.Run(t.Context(), c.WS, night.Options{Pin: "adr-1"}), "was withdrawn")
}

func TestAMistakeChangesNothing(t *testing.T) {
	w, leaked := leaky(inAMessage)
	c := newClone(t, w, "")
	c.night(0, "adr-1")
	for want, unwanted := range map[string]forget.Unwanted{
		"no run 5":            {Runs: append(leaked.Runs, 5)},
		"no artifact 5":       {Artifacts: []int64{5}, Pins: []string{"adr-1"}},
		"did you mean adr-1?": {Runs: leaked.Runs, Pins: []string{"adr-2"}},
	} {
		cmdtest.FailsAs(t, forget.Run(t.Context(), c.WS, unwanted), fault.ErrUsage, want)
	}
	c.report(report.Question{})
	cmdtest.Equal(t, "the runs", c.SiteFigures().Runs.Total, 6)
	cmdtest.Equal(t, "whether the pin is there", c.Has(workspace.DefaultOut+"/reports/adr-1"), true)
}

func TestTheIssuesThatQuoteItAreNamed(t *testing.T) {
	w, unwanted := leaky(inATestsName)
	c := newClone(t, w, publishing+"[notify]\nenabled = true")
	c.night(0, "")
	c.forget(unwanted)
	cmdtest.Contains(t, c.Stdout(), "only an administrator can delete one: #9001.")
	c.night(cmdtest.Day, "")
	c.wantNoSecret()
}
