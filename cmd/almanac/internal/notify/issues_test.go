package notify_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/notify"
	"almanac/cmd/almanac/internal/workspace"
)

const ownedA = "[[flakes.allowlist]]\ntest = 'c::a'\nadded = 2026-11-14\nowner = '@ann @acme/cart b@example.org'"

func TestAnOwnerIsAssignedAndATeamIsMentioned(t *testing.T) {
	r := newFlakyRepo(t, cmdtest.Flaky("c::a", "@bob was late"))
	r.Configure(ownedA)
	r.posts(1)
	cmdtest.Equal(t, "the assignees", r.hub.Issues[0].Assignees, []string{"ann"})
	cmdtest.Contains(t, r.hub.Issues[0].Body, "Owner: @ann @acme/cart `b@example.org`", "`@bob was late`")
}

func TestAnOwnerWhoCannotBeAssignedIsStillMentioned(t *testing.T) {
	r := newFlakyRepo(t, cmdtest.Flaky("c::a", "late"))
	r.Configure(ownedA)
	r.hub.Do(func() {
		r.hub.Intercept = func(w http.ResponseWriter, req *http.Request, serve http.HandlerFunc) {
			body, _ := io.ReadAll(req.Body)
			req.Body = io.NopCloser(bytes.NewReader(body))
			if bytes.Contains(body, []byte(`"assignees"`)) {
				w.WriteHeader(http.StatusUnprocessableEntity)
				return
			}
			serve(w, req)
		}
	})
	r.posts(2)
	cmdtest.Contains(t, r.hub.Issues[0].Body, "Owner: @ann")
}

func TestATransferredIssueIsLeftAloneAndSoIsItsNamesake(t *testing.T) {
	for name, newNumber := range map[string]int{"with another number": 1, "with the same number": 9001} {
		t.Run(name, func(t *testing.T) {
			r := newFlakyRepo(t, cmdtest.Flaky("c::a", "late"))
			r.posts(1)
			moved := r.hub.Issues[0]
			r.hub.Do(func() {
				r.hub.Issues = []*fakehub.Issue{{Number: 1, Title: "Roadmap", User: "maintainer"}}
				r.hub.Intercept = func(w http.ResponseWriter, req *http.Request, serve http.HandlerFunc) {
					if !strings.HasSuffix(req.URL.Path, fmt.Sprint("/issues/", moved.Number)) {
						serve(w, req)
						return
					}
					_, _ = fmt.Fprintf(w, `{"number": %d, "state": "open", "body": %q, "user": {"type": "Bot"},
						"repository_url": "%s/repos/acme/other"}`, newNumber, moved.Body, r.hub.URL)
				}
			})
			r.nextDay(cmdtest.Flaky("c::a", "late"))
			r.posts(0)
		})
	}
}

func TestAnAppsIssueIsEditedOnlyIfTheStoreKnowsItForOurs(t *testing.T) {
	r := newFlakyRepo(t, cmdtest.Flaky("c::a", "late"))
	r.posts(1)
	r.hub.Do(func() { r.hub.Issues[0].User = "some-app[bot]" })
	r.nextDay(cmdtest.Flaky("c::a", "late"))
	r.posts(1)

	cmdtest.Must(t, os.RemoveAll(workspace.DefaultStore))
	r.nextDay(cmdtest.Flaky("c::a", "late"))
	r.posts(0)
}

func TestTheWindowDoesNotChangeWhatIsPosted(t *testing.T) {
	r, issue := newFixedRepo(t)
	r.nextDay(cmdtest.Flaky("c::a", "late again"))
	r.WS.Flags.Window.Until = "1d" // when it was fixed
	r.posts(1)
	cmdtest.Equal(t, "whether it is open", isOpen(issue), true)
	cmdtest.Contains(t, r.Stderr(), "ignores --since and --until")
}

func TestPullRequestsAreAskedAboutOnlyWhereVerdictsArePosted(t *testing.T) {
	const required = "[verdicts]\nrequired = ['ci.yml']"
	for name, c := range map[string]struct {
		config, workflow string
		comments         []fakehub.Comment
		sweeps           bool
	}{
		"by default":              {},
		"with required workflows": {config: required, comments: []fakehub.Comment{{Body: "Hello"}}},
		"with the step":           {workflow: "run: almanac ci verdict --post", sweeps: true},
		"with a recent verdict": {
			config:   required,
			comments: []fakehub.Comment{verdictComment(fakehub.Bot, "green", cmdtest.SHA(1))},
			sweeps:   true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newFlakyRepo(t)
			r.Configure(c.config)
			r.Write(".github/workflows/a.yml", c.workflow)
			cmdtest.Change(r.hub, func() {
				r.hub.Thread(cmdtest.AddPull(r.hub.World).Number).Comments = c.comments
				r.hub.Requests = nil
			})
			post(t, r.Sandbox)
			asked := strings.Contains(strings.Join(r.hub.Requests, " "), "/pulls")
			cmdtest.Equal(t, "whether it listed pull requests", asked, c.sweeps)
		})
	}
}

func TestASweepThatMeetsTheRateLimitCostsNoIssue(t *testing.T) {
	r := newFlakyRepo(t, cmdtest.Flaky("c::a", "late"))
	r.Write(".github/workflows/a.yml", "run: almanac ci verdict --post")
	isLimited := false
	r.hub.Do(func() {
		r.hub.Intercept = func(w http.ResponseWriter, req *http.Request, serve http.HandlerFunc) {
			isLimited = isLimited || strings.HasSuffix(req.URL.Path, "/pulls")
			if !isLimited {
				serve(w, req)
				return
			}
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(http.StatusTooManyRequests)
		}
	})
	post(t, r.Sandbox)
	cmdtest.Equal(t, "the issues", len(r.hub.Issues), 1)
	cmdtest.Contains(t, r.Stdout(), "::warning title=stale-running sweep::It did not finish")
}

func TestNothingIsPostedAboutAnEarlierClock(t *testing.T) {
	r, _ := newFixedRepo(t)
	r.WS.Flags.Now = cmdtest.Stamp(cmdtest.Now)
	cmdtest.FailsAs(t, notify.Run(t.Context(), r.WS, notify.Post), fault.ErrUsage, "before the last harvest")
	cmdtest.WantWrites(t, r.hub, 0)
}
