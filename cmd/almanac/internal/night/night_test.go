package night

import (
	"context"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"almanac/cmd/almanac/internal/clock"
	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/site"
)

const (
	publishing = "[publish]\nenabled = true\n"
	notifying  = "[notify]\nenabled = true\n"
	storeRef   = "refs/almanac/store"
	pagesRef   = "refs/heads/gh-pages"
)

// runner is a sandbox with a GitHub and a git remote.
type runner struct {
	*cmdtest.Sandbox
	hub    *fakehub.Server
	remote *cmdtest.Machine
}

func newRunner(t *testing.T, w *fakehub.World, config string) runner {
	hub := cmdtest.Serve(t, w)
	r := runner{Sandbox: cmdtest.NewSandbox(t, hub), hub: hub, remote: cmdtest.NewRemote(t)}
	r.WS.Flags.Remote = r.remote.Dir
	r.Configure(config)
	return r
}

func (r runner) refs() []string {
	return strings.Fields(r.remote.Run("git", "for-each-ref", "--format=%(refname)"))
}

func (r runner) published(path string) string { return r.remote.Run("git", "show", "gh-pages:"+path) }

func (r runner) hasSite() bool { return r.Has(workspace.DefaultOut + "/index.html") }

func oneFlake() *fakehub.World {
	w := cmdtest.GreenPushes(2)
	cmdtest.AddPush(w, cmdtest.SHA(3), "ci.yml", "success", cmdtest.Flaky("c::t", "late"))
	return w
}

func TestAWholeNight(t *testing.T) {
	r := newRunner(t, oneFlake(), publishing+notifying)
	cmdtest.Must(t, Run(t.Context(), r.WS, Options{}))
	cmdtest.Equal(t, "the remote's refs", r.refs(), []string{storeRef, pagesRef})
	cmdtest.Equal(t, "the runs", cmdtest.ParseFigures(t, r.published("report.json")).Runs,
		cmdtest.RunFigures{Total: 3, Green: 2, Yellow: 1})
	cmdtest.Contains(t, r.Summary(), cmdtest.Repo)
	cmdtest.WantWrites(t, r.hub, 1)
	cmdtest.Contains(t, r.published("flakes.html"), "/issues/9001")

	// The next night is on a runner that has kept nothing.
	cmdtest.Must(t, os.RemoveAll(r.Path(workspace.Home)))
	r.hub.Do(func() {
		r.hub.Now = cmdtest.Now.Add(cmdtest.Day)
		r.WS.Flags.Now = cmdtest.Stamp(r.hub.Now)
		clear(r.hub.Downloads)
	})
	cmdtest.Must(t, Run(t.Context(), r.WS, Options{}))
	cmdtest.Equal(t, "the downloads", len(r.hub.Downloads), 0)
	cmdtest.WantWrites(t, r.hub, 0)
	cmdtest.Contains(t, r.published("archive/index.html"), "2026-11-15.html", "2026-11-16.html")
}

func TestByDefaultNothingIsPublishedOrPosted(t *testing.T) {
	r := newRunner(t, oneFlake(), "")
	cmdtest.Must(t, Run(t.Context(), r.WS, Options{}))
	cmdtest.Equal(t, "the remote's refs", r.refs(), []string{storeRef})
	cmdtest.Equal(t, "whether there is a site", r.hasSite(), true)
	cmdtest.WantWrites(t, r.hub, 0)
}

func TestMistakesAreFoundBeforeAnyWork(t *testing.T) {
	for _, c := range []struct {
		name    string
		config  string
		window  clock.Window
		options Options
		want    string
	}{
		{name: "the configuration", config: "scheduel = 'x'", want: "unknown key"},
		{name: "the window", window: clock.Window{Since: "soon"}, want: "--since"},
		{name: "the pin", options: Options{Pin: "../up"}, want: "../up"},
		{name: "the budget", options: Options{Limits: Limits{MaxRequests: -1}}, want: "cannot be negative"},
		{name: "publishing with no remote", config: publishing, want: "no git remote is given"},
	} {
		t.Run(c.name, func(t *testing.T) {
			hub := cmdtest.Serve(t, oneFlake())
			s := cmdtest.NewSandbox(t, hub)
			s.Write("almanac.toml", c.config)
			s.WS.Flags.Window = c.window
			cmdtest.FailsAs(t, Run(t.Context(), s.WS, c.options), fault.ErrUsage, c.want)
			cmdtest.Equal(t, "the requests", len(hub.Requests), 0)
			cmdtest.Equal(t, "whether anything was written", s.Has(workspace.Home), false)
		})
	}
}

func TestAFailedPullEndsTheNight(t *testing.T) {
	r := newRunner(t, oneFlake(), "")
	r.WS.Flags.Remote = r.Path("absent.git")
	cmdtest.Fails(t, Run(t.Context(), r.WS, Options{}), "absent.git")
	cmdtest.Equal(t, "the downloads", len(r.hub.Downloads), 0)
	cmdtest.Equal(t, "whether there is a site", r.hasSite(), false)
}

func TestARepositoryThatWasNeverReachedLeavesNothing(t *testing.T) {
	r := newRunner(t, oneFlake(), "repo = 'acme/widgets'")
	r.WS.Flags.Repo = "acme/widgetz"
	cmdtest.FailsAs(t, Run(t.Context(), r.WS, Options{}), fault.ErrUsage, "did you mean acme/widgets?")
	cmdtest.Equal(t, "the remote's refs", len(r.refs()), 0)
	cmdtest.Equal(t, "whether there is a site", r.hasSite(), false)
}

var smallBudget = Options{Limits: Limits{MaxRequests: 20}}

func TestASpentBudgetStillSavesAndShows(t *testing.T) {
	r := newRunner(t, cmdtest.GreenPushes(30), publishing)
	cmdtest.FailsAs(t, Run(t.Context(), r.WS, smallBudget), fault.ErrResumable, "budget of 20 requests", "left")
	cmdtest.Equal(t, "the remote's refs", r.refs(), []string{storeRef, pagesRef})
	coverage := cmdtest.ParseFigures(t, r.published("report.json")).Coverage
	cmdtest.Equal(t, "whether it claims to be complete", coverage.Complete, false)
}

// Workflows forgive the exit code of a spent budget.
func TestAFailureIsNotPassedOffAsASpentBudget(t *testing.T) {
	r := newRunner(t, cmdtest.GreenPushes(30), "")
	r.Write(workspace.DefaultOut+"/index.html", "mine")
	cmdtest.Fails(t, Run(t.Context(), r.WS, smallBudget), "which almanac did not write")
	cmdtest.Contains(t, r.Stderr(), "budget of 20 requests")
}

func TestAPrivateRepositoryIsSavedButNotPublished(t *testing.T) {
	w := oneFlake()
	w.Private = true
	r := newRunner(t, w, publishing)
	cmdtest.FailsAs(t, Run(t.Context(), r.WS, Options{}), fault.ErrUsage, "is private")
	cmdtest.Equal(t, "the remote's refs", r.refs(), []string{storeRef})
}

func TestAFailedNotificationDoesNotHoldUpTheSite(t *testing.T) {
	r := newRunner(t, oneFlake(), publishing+notifying)
	cmdtest.Refuse(r.hub, http.MethodPost, "/issues", http.StatusGone)
	cmdtest.Fails(t, Run(t.Context(), r.WS, Options{}), "could not open an issue")
	cmdtest.Equal(t, "the remote's refs", r.refs(), []string{storeRef, pagesRef})
}

func TestANightThatIsStoppedSavesWhatItFetched(t *testing.T) {
	r := newRunner(t, cmdtest.GreenPushes(30), publishing)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	r.hub.Do(func() {
		r.hub.Intercept = func(w http.ResponseWriter, req *http.Request, serve http.HandlerFunc) {
			if strings.HasSuffix(req.URL.Path, "/zip") {
				stop()
			}
			serve(w, req)
		}
	})
	cmdtest.FailsAs(t, Run(ctx, r.WS, Options{}), context.Canceled)
	cmdtest.Equal(t, "the remote's refs", r.refs(), []string{storeRef})
	cmdtest.Equal(t, "whether there is a site", r.hasSite(), false)
}

// lastHour has none of the runs of oneFlake.
var lastHour = clock.Window{Since: "1h"}

func TestWithAPinTheWindowIsThePins(t *testing.T) {
	r := newRunner(t, oneFlake(), publishing)
	r.WS.Flags.Window = lastHour
	cmdtest.Must(t, Run(t.Context(), r.WS, Options{Pin: "quiet"}))
	cmdtest.Equal(t, "the pin's runs", cmdtest.ParseFigures(t, r.published("reports/quiet/report.json")).Runs.Total, 0)
	cmdtest.Equal(t, "the site's runs", cmdtest.ParseFigures(t, r.published("report.json")).Runs.Total, 3)
}

func TestAPinThatFailsDoesNotHoldUpTheSite(t *testing.T) {
	r := newRunner(t, oneFlake(), publishing)
	cmdtest.Must(t, Run(t.Context(), r.WS, Options{Pin: "taken"}))
	cmdtest.Change(r.hub, func() { cmdtest.AddPush(r.hub.World, cmdtest.SHA(4), "ci.yml", "success") })
	cmdtest.Fails(t, Run(t.Context(), r.WS, Options{Pin: "taken"}), "already pinned")
	cmdtest.Equal(t, "the site's runs", cmdtest.ParseFigures(t, r.published("report.json")).Runs.Total, 4)
}

func TestAWindowOfTheUsersChoosingIsNoNight(t *testing.T) {
	r := newRunner(t, oneFlake(), notifying)
	r.WS.Flags.Window = clock.Window{Since: "2d"}
	cmdtest.Must(t, Run(t.Context(), r.WS, Options{}))
	cmdtest.WantWrites(t, r.hub, 0)
	store, err := r.WS.OpenStore()
	cmdtest.Must(t, err)
	defer store.Close()
	nights, err := site.Nights(store, cmdtest.Repo)
	cmdtest.Must(t, err)
	cmdtest.Equal(t, "the nights kept", len(nights), 0)
}

func TestHarvestSaysWhatItDidAndWhatLooksWrong(t *testing.T) {
	for _, c := range []struct {
		name   string
		config string
		window clock.Window
		run    int64
		want   string
	}{
		{name: "all", want: "Harvested acme/widgets: 3 runs and 3 artifacts (0 expired, 0 unreadable) in "},
		{name: "one run", run: cmdtest.FirstRun, want: "1 run and 1 artifact"},
		{name: "a window", window: lastHour, want: "0 runs and 0 artifacts"},
		{
			name:   "a misspelt workflow",
			config: "[harvest]\nworkflows = ['ci.yaml']",
			want:   "Note: harvest.workflows names ci.yaml, which has no run; did you mean ci.yml?",
		},
		{
			name:   "a glob that matches nothing",
			config: "[harvest]\nartifacts = ['results-*']",
			want:   "Note: harvest.artifacts matches none of junit",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRunner(t, oneFlake(), c.config)
			r.WS.Flags.Window = c.window
			cmdtest.Must(t, Harvest(t.Context(), r.WS, Limits{MaxTime: time.Hour}, c.run))
			cmdtest.Contains(t, r.Stderr(), c.want)
		})
	}
}
