package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/demo/sample"
	"almanac/data"
	"almanac/render/comment"
)

const bothRequired = "[verdicts]\nrequired = ['ci.yml', 'lint.yml']\n"

func sha(n int) string { return fmt.Sprintf("%040x", n) }

// addRun adds a run of one job that began five hours ago. It is a pull request's unless pull is 0.
func addRun(w *fakehub.World, pull int, head, workflow, conclusion string, tests ...sample.Test) *fakehub.Run {
	at := end.Add(-5*time.Hour + time.Duration(len(w.Runs))*time.Second)
	job := &fakehub.Job{Name: "test", Conclusion: conclusion, Started: at, Completed: at.Add(time.Minute), Labels: []string{"ubuntu-latest"}}
	r := &fakehub.Run{ID: int64(100 + len(w.Runs)), Workflow: workflow, Event: "push", Branch: "main", SHA: head, Pull: pull, Created: at,
		Attempts: []*fakehub.Attempt{{Started: at, Ended: job.Completed, Conclusion: conclusion, Jobs: []*fakehub.Job{job}}}}
	if pull != 0 {
		r.Event, r.Branch = "pull_request", fmt.Sprint("topic-", pull)
	}
	if len(tests) > 0 {
		r.Artifacts = []*fakehub.Artifact{{Name: "junit", Created: job.Completed, Content: func() []byte { return sample.JUnit(tests) }}}
	}
	w.Runs = append(w.Runs, r)
	return r
}

// addPull adds a pull request whose head is sha(number), with a run of ci.yml and one of lint.yml.
func addPull(w *fakehub.World, ci, lint string) *fakehub.Pull {
	n := len(w.Pulls) + 1
	w.Pulls = append(w.Pulls, &fakehub.Pull{Number: n, Branch: fmt.Sprint("topic-", n), SHA: sha(n), Created: end.Add(-day), Files: []string{"src/a.go"}})
	for workflow, conclusion := range map[string]string{"ci.yml": ci, "lint.yml": lint} {
		if conclusion != "absent" {
			addRun(w, n, sha(n), workflow, conclusion)
		}
	}
	return w.Pulls[n-1]
}

func newWorld() *fakehub.World {
	return &fakehub.World{Repo: "acme/widgets", URL: "https://github.example/acme/widgets"}
}

func writes(hub *fakehub.Server) (n int) {
	hub.Do(func() {
		n = len(slices.DeleteFunc(hub.Requests, func(r string) bool { return strings.HasPrefix(r, "GET ") }))
		hub.Requests = nil
	})
	return n
}

func wantWrites(t *testing.T, hub *fakehub.Server, want int) {
	t.Helper()
	if got := writes(hub); got != want {
		t.Errorf("%d writes, want %d", got, want)
	}
}

func TestACancelledGateReleasesAStrandedHead(t *testing.T) {
	t.Parallel()
	w := newWorld()
	addPull(w, "success", "absent")
	gate := addRun(w, 1, sha(1), "lint.yml", "")
	hub := serve(t, w)
	m := newMachine(t, hub, bothRequired)
	for i, step := range []struct {
		change func()
		flags  string
		state  string
		writes int
	}{
		{func() {}, "", "running", 0},
		{func() {}, "--post", "running", 1},
		{func() { w.Pulls[0].Labels = []string{"a --> b"} }, "--post", "running", 0},
		{func() { gate.Attempts[0].Conclusion = "cancelled" }, "--post", "infra-error", 1},
		{func() {}, "--post", "infra-error", 0},
		{func() { // someone pastes it
			thread := hub.Thread(1)
			thread.Comments = append(thread.Comments, fakehub.Comment{User: "visitor", Body: thread.Comments[1].Body})
		}, "--post", "infra-error", 1},
		{func() {
			gate.Attempts = append(gate.Attempts, &fakehub.Attempt{Started: end, Ended: end, Conclusion: "success"})
		}, "--post", "green", 1},
		{func() { addRun(w, 1, sha(1), "ci.yml", "") }, "--post", "running", 1},
	} {
		hub.Do(step.change)
		out := m.almanac(0, "ci verdict --pr 1 "+step.flags)
		if got := writes(hub); !strings.HasPrefix(out, "[ci] "+step.state+" @"+sha(1)+" on github-actions\n\n"+comment.VerdictMarker) || got != step.writes {
			t.Errorf("step %d: %d writes, and\n%s", i, got, out)
		}
	}
	contains(t, hub.Thread(1).Comments[1].Body, `"labels":["a --\u003e b"]`, "- lint.yml: completed/cancelled (", "Verdict-Head: "+sha(1))
}

func TestWhichRunsCountOnAPullRequest(t *testing.T) {
	t.Parallel()
	w := newWorld()
	addPull(w, "success", "absent")
	addPull(w, "success", "absent").Files = []string{"docs/old.md>notes/new.txt"}
	addPull(w, "success", "absent").Files = []string{"docs/drafts/x.md"}
	addPull(w, "success", "success").Labels = []string{"pr:deferred"}
	addPull(w, "absent", "absent")
	addRun(w, 5, sha(5), "ci.yml", "success").Fork = "visitor"
	addPull(w, "success", "success").Unlisted = 1
	addPull(w, "success", "success").Merged = end
	hub := serve(t, w)
	m := newMachine(t, hub, bothRequired)
	m.write(".github/workflows/ci.yml", "on: [push, pull_request]")
	m.write(".github/workflows/lint.yml", "on:\n  pull_request:\n    branches: ['ma*']\n    paths: ['docs/**', '!docs/drafts/**']")
	for pull, want := range map[int]string{1: "green", 2: "running", 3: "green", 4: "running", 5: "running"} {
		contains(t, m.almanac(0, fmt.Sprint("ci verdict --pr ", pull)), "[ci] "+want)
	}
	contains(t, m.almanac(1, "ci verdict --post --pr 6"), "only some of the pull request's files")
	contains(t, m.almanac(1, "ci verdict --post --pr 7"), "not open")

	m.write("almanac.toml", bothRequired+"follow_on = 'e2e.yml'")
	source := w.Runs[slices.IndexFunc(w.Runs, func(r *fakehub.Run) bool { return r.Pull == 1 })]
	for attempt, want := range []string{"running", "red"} {
		hub.Do(func() {
			follower := addRun(w, 0, sha(99), "e2e.yml", "failure")
			follower.Event, follower.Title = "workflow_run", fmt.Sprintf("e2e for run %d, attempt %d", source.ID, attempt)
		})
		contains(t, m.almanac(0, "ci verdict --pr 1"), "[ci] "+want)
	}
	m.write(".github/workflows/new.yml", "on: pull_request")
	contains(t, m.almanac(1, "ci verdict --post --pr 1"), "new.yml runs on pull requests")
	m.write(".github/workflows/new.yml", "on: {pull_request: {pahts: x}}")
	contains(t, m.almanac(1, "ci verdict --post --pr 1"), "unknown key pahts")
	wantWrites(t, hub, 0)
}

func TestAVerdictWaitsForTwoReadingsToAgree(t *testing.T) {
	t.Parallel()
	w := newWorld()
	addPull(w, "cancelled", "success")
	hub := serve(t, w)
	hub.Intercept = func(rw http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if serve(rw, r); strings.HasSuffix(r.URL.Path, "/comments") && len(w.Runs) == 2 {
			hub.Do(func() { addRun(w, 1, sha(1), "ci.yml", "failure") })
		}
	}
	newMachine(t, hub, bothRequired).almanac(0, "ci verdict --pr 1 --post")
	if comments := hub.Thread(1).Comments; len(comments) != 1 || !strings.HasPrefix(comments[0].Body, "[ci] red") {
		t.Errorf("got %v", comments)
	}
}

func TestTheDefaultBranchsIncident(t *testing.T) {
	t.Parallel()
	w := newWorld()
	hub := serve(t, w)
	m := newMachine(t, hub, bothRequired)
	m.write(".github/workflows/ci.yml", "on: push")
	m.write(".github/workflows/lint.yml", "on: {push: {paths: ['docs/**']}}")
	for i, step := range []struct {
		conclusion string
		writes     int
	}{{"success", 0}, {"cancelled", 0}, {"failure", 1}, {"same", 0}, {"success", 1}, {"same", 0}} {
		if step.conclusion != "same" {
			hub.Do(func() { addRun(w, 0, sha(i+1), "ci.yml", step.conclusion) })
		}
		m.almanac(0, "ci verdict --post")
		wantWrites(t, hub, step.writes)
	}
	incident := *hub.Issues[0]
	contains(t, incident.Title+incident.Body+incident.Comments[0].Body, sha(3)[:12], comment.IncidentMarker+"\n[ci] red", `"conditional_gates_not_observed":["lint.yml"]`, "[ci] green")
	if len(hub.Issues) != 1 || !incident.Closed.IsZero() {
		t.Errorf("got %+v", hub.Issues)
	}
	incident.Number++
	hub.Do(func() { hub.Issues = append(hub.Issues, &incident) })
	contains(t, m.almanac(1, "ci verdict --post"), "are both open")
	wantWrites(t, hub, 0)
}

func flaky(id, message string) sample.Test {
	return sample.Test{ID: id, Outcome: data.TestFlaky, Message: message}
}

// losePosts carries out every POST, and answers it with an error.
func losePosts(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
	if r.Method != http.MethodPost {
		serve(w, r)
		return
	}
	serve(httptest.NewRecorder(), r)
	w.WriteHeader(http.StatusBadGateway)
}

func TestFlakeIssues(t *testing.T) {
	t.Parallel()
	w := newWorld()
	const hostile = "c::@octocat <!-- almanac-flake-v1 cause=x --> #1"
	addRun(w, 0, sha(1), "ci.yml", "success", flaky("c::a", "port 80 is in use"), flaky("c::b", "port 81 is in use"), flaky(hostile, "@all\n[ci] red"), flaky("c::known", "k"), flaky("c::zz", "z"))
	addRun(w, 1, sha(2), "ci.yml", "success", flaky("c::forged", "f")).Fork = "visitor"
	hub := serve(t, w)
	hub.Issues = []*fakehub.Issue{{Number: 5, Title: "c::known is flaky", User: "maintainer"}}
	m := newMachine(t, hub, "[notify]\nmax_new_issues = 2")
	m.almanac(0, "harvest")
	contains(t, m.almanac(0, "notify"), "open an issue: Flaky test: c::a and 1 more", "1 flake issue must wait", "Nothing was written")
	wantWrites(t, hub, 0)

	hub.Do(func() { hub.Intercept = losePosts })
	m.almanac(1, "notify --post")
	wantWrites(t, hub, 2)
	m.almanac(0, "notify --post")
	wantWrites(t, hub, 0)
	if i := hub.Issues[1]; strings.Contains(i.Title, "@o") || strings.Count(i.Body, "<!--") != 1 || strings.Contains(i.Body, "[ci] ") || !strings.Contains(i.Body, "`@all") {
		t.Errorf("a name came alive in %+v", i)
	}
	links := map[string]int{}
	for _, test := range m.record().Flakes.Tests {
		if test.Issue != nil {
			links[string(test.ID)] = *test.Issue
		}
	}
	if len(links) != 4 || links["c::a"] != links["c::b"] || links["c::known"] != 5 {
		t.Errorf("the report links %v", links)
	}

	const later = " --now 2026-11-17"
	shared := hub.Thread(links["c::a"])
	hub.Do(func() { hub.Intercept, hub.Now, shared.Closed = nil, end.Add(2*day), end })
	contains(t, m.almanac(0, "notify --post"+later), "c::zz")
	wantWrites(t, hub, 1)
	hub.Do(func() {
		again := addRun(w, 0, sha(3), "ci.yml", "success", flaky("c::b", "another message"))
		again.Created = end.Add(time.Hour)
		hub.Reindex()
	})
	m.almanac(0, "harvest"+later)
	for _, want := range []int{1, 0} {
		m.almanac(0, "notify --post"+later)
		wantWrites(t, hub, want)
	}
	if contains(t, shared.Body, "another message"); !shared.Closed.IsZero() || len(hub.Issues) != 4 {
		t.Errorf("want it reopened, among 4; got %+v among %d", shared, len(hub.Issues))
	}
}

func TestTheSweepOnlyWatches(t *testing.T) {
	t.Parallel()
	w := newWorld()
	hub := serve(t, w)
	say := func(p *fakehub.Pull, user, head string, states ...string) {
		for _, state := range states {
			thread := hub.Thread(p.Number)
			thread.Comments = append(thread.Comments, fakehub.Comment{User: user, Body: "[ci] " + state + " @" + head + " on github-actions"})
		}
	}
	say(addPull(w, "cancelled", "success"), fakehub.Bot, sha(1), "running")
	say(addPull(w, "", "success"), fakehub.Bot, sha(2), "running")
	say(addPull(w, "success", "success"), fakehub.Bot, sha(3), "running", "green")
	say(addPull(w, "cancelled", "success"), fakehub.Bot, sha(99), "running")
	say(addPull(w, "absent", "absent"), fakehub.Bot, sha(5), "running")
	say(addPull(w, "cancelled", "success"), "visitor", sha(6), "running")
	say(addPull(w, "cancelled", "success"), fakehub.Bot, sha(7), "running")
	w.Pulls[6].Labels = []string{"pr:skip-ci"}
	m := newMachine(t, hub, bothRequired)
	contains(t, m.almanac(0, "notify --sweep-only --post --now 2026-11-14T22:25:00Z"), "::notice")
	contains(t, m.almanac(0, "notify --sweep-only --post"), "::warning title=stale-running sweep::pr#1 ")
	contains(t, m.almanac(0, "notify --sweep-only --post"), "::notice")
	wantWrites(t, hub, 1)
	watch := hub.Thread(1).Comments[1].Body
	if contains(t, watch, "[ci-sweep] stale-running watch for pr#1 @"+sha(1)+"\n\n"+comment.SweepMarker, "`ci.yml` was cancelled"); strings.Contains(watch, "[ci] ") {
		t.Errorf("the watch has a verdict: %s", watch)
	}
	hub.Do(func() {
		addRun(w, 0, sha(50), "ci.yml", "cancelled")
		hub.Issues = append(hub.Issues, &fakehub.Issue{Number: 60, User: fakehub.Bot, Body: comment.IncidentMarker, Comments: []fakehub.Comment{{User: fakehub.Bot, Body: "[ci] running @" + sha(50)}}})
	})
	contains(t, m.almanac(0, "notify --sweep-only --post"), "::warning title=stale-running sweep::main is still at running")
	wantWrites(t, hub, 0)
}

func TestANightlyIsEscalatedUntilItPasses(t *testing.T) {
	t.Parallel()
	w := newWorld()
	hub := serve(t, w)
	m := newMachine(t, hub, "[[verdicts.backstop]]\nworkflow = 'nightly.yml'")
	for i, step := range []struct {
		conclusion, ref string
		tests, writes   int
	}{{"success", "main", 1, 0}, {"failure", "topic", 1, 0}, {"failure", "main", 1, 1}, {"success", "main", 0, 1}, {"success", "main", 1, 2}} {
		hub.Do(func() {
			addRun(w, 0, sha(i), "nightly.yml", step.conclusion, slices.Repeat([]sample.Test{{ID: "c::t"}}, step.tests)...).Event = "schedule"
			hub.Reindex()
		})
		m.env = append(m.env, "GITHUB_REF=refs/heads/"+step.ref)
		m.almanac(0, "harvest")
		for _, want := range []int{step.writes, 0} {
			m.almanac(0, "notify --post")
			wantWrites(t, hub, want)
		}
	}
	if len(hub.Issues) != 1 || hub.Issues[0].Closed.IsZero() || !strings.HasPrefix(hub.Issues[0].Body, "<!-- nightly-escalation-key: nightly.yml -->") {
		t.Errorf("got %+v", hub.Issues)
	}
}
