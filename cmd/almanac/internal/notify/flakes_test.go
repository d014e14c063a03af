package notify_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/demo/sample"
	"almanac/cmd/almanac/internal/notify"
	"almanac/internal/testid"
)

// flakyRepo is a repository in which some tests have flaked once, and its harvest.
type flakyRepo struct {
	*cmdtest.Sandbox
	t   *testing.T
	hub *fakehub.Server
}

func newFlakyRepo(t *testing.T, tests ...sample.Test) flakyRepo {
	w := cmdtest.NewWorld()
	cmdtest.AddPush(w, cmdtest.SHA(1), "ci.yml", "success", tests...)
	hub := cmdtest.Serve(t, w)
	s := cmdtest.NewSandbox(t, hub)
	harvest(t, s)
	return flakyRepo{Sandbox: s, t: t, hub: hub}
}

// posts wants so many writes, and then none if it is asked again.
func (r flakyRepo) posts(writes int) {
	r.t.Helper()
	post(r.t, r.Sandbox)
	cmdtest.WantWrites(r.t, r.hub, writes)
	post(r.t, r.Sandbox)
	cmdtest.WantWrites(r.t, r.hub, 0)
}

// nextDay moves the clock on, and harvests. Any tests given have run an hour before that.
func (r flakyRepo) nextDay(tests ...sample.Test) {
	r.t.Helper()
	cmdtest.Change(r.hub, func() {
		r.hub.Now = r.hub.Now.Add(cmdtest.Day)
		r.WS.Flags.Now = cmdtest.Stamp(r.hub.Now)
		if len(tests) > 0 {
			w := r.hub.World
			run := cmdtest.AddPush(w, cmdtest.SHA(len(w.Runs)+1), "ci.yml", "success", tests...)
			cmdtest.Move(run, r.hub.Now.Add(-time.Hour))
		}
	})
	harvest(r.t, r.Sandbox)
}

// remembered is the store's issue of each test.
func (r flakyRepo) remembered() map[testid.ID]int {
	store, err := r.WS.OpenStore()
	cmdtest.Must(r.t, err)
	defer store.Close()
	return store.Repo(cmdtest.Repo).Issues
}

func TestADryRunOnlyPrintsThePlan(t *testing.T) {
	r := newFlakyRepo(t, cmdtest.Flaky("c::a", "late"))
	cmdtest.Must(t, notify.Run(t.Context(), r.WS, notify.DryRun))
	cmdtest.Contains(t, r.Stdout(), "Plan: open an issue: Flaky test: c::a", "Add --post to make 1 change.")
	cmdtest.WantWrites(t, r.hub, 0)
	cmdtest.Equal(t, "the issues remembered", len(r.remembered()), 0)
}

func TestTestsWithOneCauseShareAnIssue(t *testing.T) {
	r := newFlakyRepo(t, cmdtest.Flaky("c::a", "port 80 is in use"), cmdtest.Flaky("c::b", "port 81 is in use"))
	r.posts(1)
	issue := r.hub.Issues[0]
	cmdtest.Equal(t, "the title", issue.Title, "Flaky test: c::a and 1 more")
	cmdtest.Equal(t, "the store", r.remembered(), map[testid.ID]int{"c::a": issue.Number, "c::b": issue.Number})

	r.nextDay(cmdtest.Flaky("c::late", "port 82 is in use"))
	r.posts(1)
	cmdtest.Equal(t, "the issues", len(r.hub.Issues), 1)
	cmdtest.Contains(t, issue.Body, "c::late")
}

func TestIssuesOverTheCapWaitForAnotherNight(t *testing.T) {
	r := newFlakyRepo(t, cmdtest.Flaky("c::a", "late"), cmdtest.Flaky("c::b", "lost"), cmdtest.Flaky("c::c", "locked"))
	r.Configure("[notify]\nmax_new_issues = 2")
	r.posts(2)
	cmdtest.Contains(t, r.Stdout(), "1 flake issue must wait")
	r.nextDay()
	r.posts(1)
}

func TestAPostWhoseReplyWasLostIsNotRepeated(t *testing.T) {
	r := newFlakyRepo(t, cmdtest.Flaky("c::a", "late"), cmdtest.Flaky("c::b", "lost"))
	r.hub.Do(func() {
		r.hub.Intercept = func(w http.ResponseWriter, req *http.Request, serve http.HandlerFunc) {
			if req.Method != http.MethodPost {
				serve(w, req)
				return
			}
			serve(httptest.NewRecorder(), req)
			w.WriteHeader(http.StatusBadGateway)
		}
	})
	cmdtest.Fails(t, notify.Run(t.Context(), r.WS, notify.Post), "could not open an issue")
	cmdtest.WantWrites(t, r.hub, 2)
	r.posts(0)
	cmdtest.Equal(t, "the issues remembered", len(r.remembered()), 2)
}

func TestAClosedIssueReopensOnlyForANewFlake(t *testing.T) {
	r := newFlakyRepo(t, cmdtest.Flaky("c::a", "late"))
	r.posts(1)
	issue := r.hub.Issues[0]
	r.hub.Do(func() { issue.Closed = cmdtest.Now })
	r.nextDay()
	r.posts(0)

	r.nextDay(cmdtest.Flaky("c::a", "another message"))
	r.posts(1)
	cmdtest.Contains(t, issue.Body, "another message")
	cmdtest.Equal(t, "whether it is open", issue.Closed.IsZero(), true)
}

func TestAnIssueThatLostItsLabelIsStillFound(t *testing.T) {
	r := newFlakyRepo(t, cmdtest.Flaky("c::a", "late"))
	r.posts(1)
	r.hub.Do(func() { r.hub.Issues[0].Labels = nil })
	r.nextDay()
	r.posts(0)
}

func TestADeletedIssueIsOpenedAgain(t *testing.T) {
	r := newFlakyRepo(t, cmdtest.Flaky("c::a", "late"))
	r.posts(1)
	r.hub.Do(func() { r.hub.Issues = nil })
	r.posts(1)
}

func TestAPersonsIssueCountsIfItsTitleNamesTheTest(t *testing.T) {
	for title, writes := range map[string]int{
		"c::known is flaky":      0,
		"Flaky: `c::known`":      0,
		"Why does c::known":      0,
		"c::known_too is flaky":  1,
		"known is flaky as well": 1,
	} {
		t.Run(title, func(t *testing.T) {
			r := newFlakyRepo(t, cmdtest.Flaky("c::known", "late"))
			r.hub.Do(func() { r.hub.Issues = []*fakehub.Issue{{Number: 5, Title: title, User: "maintainer"}} })
			r.posts(writes)
			cmdtest.Equal(t, "whether the test is linked to it", r.remembered()["c::known"] == 5, writes == 0)
		})
	}
}

func TestAPersonsClosedIssueCountsUntilTheTestFlakesAgain(t *testing.T) {
	r := newFlakyRepo(t, cmdtest.Flaky("c::known", "late"))
	theirs := &fakehub.Issue{Number: 5, Title: "c::known is flaky", User: "maintainer"}
	r.hub.Do(func() { r.hub.Issues = []*fakehub.Issue{theirs} })
	r.posts(0)
	r.hub.Do(func() { theirs.Closed = cmdtest.Now })
	r.posts(0)

	r.nextDay(cmdtest.Flaky("c::known", "late"))
	r.posts(1)
	cmdtest.Equal(t, "whether theirs stays closed", theirs.Closed.IsZero(), false)
}

func TestAnAllowlistEntrysIssueIsEnough(t *testing.T) {
	r := newFlakyRepo(t, cmdtest.Flaky("c::a", "late"))
	r.Configure("[[flakes.allowlist]]\ntest = 'c::a'\nadded = 2026-11-14\nissue = 412")
	r.posts(0)
}

func TestAForksRunOpensNoIssue(t *testing.T) {
	w := cmdtest.NewWorld()
	cmdtest.AddPullRun(w, cmdtest.AddPull(w), "ci.yml", "success", cmdtest.Flaky("c::forged", "x")).Fork = "visitor"
	hub := cmdtest.Serve(t, w)
	s := cmdtest.NewSandbox(t, hub)
	harvest(t, s)
	post(t, s)
	cmdtest.WantWrites(t, hub, 0)
}

func TestATestsNameStaysTextInItsIssue(t *testing.T) {
	r := newFlakyRepo(t, cmdtest.Flaky("c::@octocat <!-- almanac-flake-v1 cause=x --> #1", "@all\n[ci] red"))
	r.posts(1)
	issue := r.hub.Issues[0]
	cmdtest.Lacks(t, issue.Title, "@o")
	cmdtest.Lacks(t, issue.Body, "[ci] ")
	cmdtest.Contains(t, issue.Body, "`@all")
	cmdtest.Equal(t, "the markers", strings.Count(issue.Body, "<!--"), 1)
}

func TestNothingIsOpenedIfTheIssuesCannotBeListed(t *testing.T) {
	r := newFlakyRepo(t, cmdtest.Flaky("c::a", "late"))
	cmdtest.Refuse(r.hub, http.MethodGet, "/issues", http.StatusNotFound)
	cmdtest.Fails(t, notify.Run(t.Context(), r.WS, notify.Post), "404")
	cmdtest.WantWrites(t, r.hub, 0)
}
