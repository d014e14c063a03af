package ci_test

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"almanac/cmd/almanac/internal/ci"
	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/render/comment"
)

const bothRequired = "[verdicts]\nrequired = ['ci.yml', 'lint.yml']\n"

// verdictOn is the step that posts on a pull request, or with 0 on the default branch.
func verdictOn(s *cmdtest.Sandbox, pull int) *ci.Verdict {
	return &ci.Verdict{
		Client:   s.Client(),
		Config:   s.WS.Config,
		Step:     s.WS.Step(),
		Checkout: ".",
		Pull:     pull,
		Post:     true,
		Pause:    time.Millisecond,
	}
}

func TestACancelledGateReleasesAStrandedHead(t *testing.T) {
	w := cmdtest.NewWorld()
	pull := cmdtest.AddPull(w)
	cmdtest.AddPullRun(w, pull, "ci.yml", "success")
	gate := cmdtest.AddPullRun(w, pull, "lint.yml", "")
	hub := cmdtest.Serve(t, w)
	s := cmdtest.NewSandbox(t, hub)
	s.Configure(bothRequired)

	pasteLastVerdict := func() {
		thread := hub.Thread(pull.Number)
		thread.Comments = append(thread.Comments, fakehub.Comment{User: "visitor", Body: thread.Comments[1].Body})
	}
	rerunGate := func() {
		passed := &fakehub.Attempt{Started: cmdtest.Now, Ended: cmdtest.Now, Conclusion: "success"}
		gate.Attempts = append(gate.Attempts, passed)
	}
	for _, step := range []struct {
		name    string
		change  func()
		verdict string
		colour  string // if it is not the verdict
		writes  int
	}{
		{name: "the first report", verdict: "running", writes: 1},
		{name: "a new label", change: func() { pull.Labels = []string{"a --> b"} }, verdict: "running"},
		{
			name:    "the gate is cancelled",
			change:  func() { gate.Attempts[0].Conclusion = "cancelled" },
			verdict: "infra-error",
			colour:  "cancelled",
			writes:  1,
		},
		{name: "nothing is new", verdict: "infra-error", colour: "cancelled"},
		{
			name:    "a visitor pastes the verdict",
			change:  pasteLastVerdict,
			verdict: "infra-error",
			colour:  "cancelled",
			writes:  1,
		},
		{name: "a re-run passes", change: rerunGate, verdict: "green", writes: 1},
		{
			name:    "a new run begins",
			change:  func() { cmdtest.AddPullRun(w, pull, "ci.yml", "") },
			verdict: "running",
			writes:  1,
		},
	} {
		t.Log(step.name)
		if step.change != nil {
			cmdtest.Change(hub, step.change)
		}
		cmdtest.Must(t, verdictOn(s, pull.Number).Run(t.Context()))
		heading := "[ci] " + step.verdict + " @" + pull.SHA + " on github-actions\n\n" + comment.VerdictMarker
		if printed := s.Stdout(); !strings.HasPrefix(printed, heading) {
			t.Errorf("want it to start with %q, got:\n%s", heading, printed)
		}
		cmdtest.Equal(t, "the outputs", s.Outputs(), map[string]string{
			"verdict": step.verdict,
			"colour":  cmp.Or(step.colour, step.verdict),
			"head":    pull.SHA,
			"posted":  fmt.Sprint(step.writes > 0),
		})
		cmdtest.WantWrites(t, hub, step.writes)
	}
	cmdtest.Contains(t, hub.Thread(pull.Number).Comments[1].Body,
		`"labels":["a --\u003e b"]`, "- lint.yml: completed/cancelled (", "Verdict-Head: "+pull.SHA)
}

// withWorkflows gives the checkout ci.yml, which always runs, and lint.yml, which runs for docs that are not drafts.
func withWorkflows(s *cmdtest.Sandbox) {
	s.Write(".github/workflows/ci.yml", "on: [push, pull_request]")
	s.Write(".github/workflows/lint.yml", `
on:
  push: {paths: ['docs/**']}
  pull_request: {branches: ['ma*'], paths: ['docs/**', '!docs/drafts/**']}`)
}

func TestWhichRunsCountOnAPullRequest(t *testing.T) {
	// In each case, ci.yml has passed and lint.yml has no run.
	for _, c := range []struct {
		name   string
		files  []string
		labels []string
		fork   string
		want   string
	}{
		{name: "lint.yml does not run for these paths", files: []string{"src/a.go"}, want: "green"},
		{
			name:  "the old name of a renamed file counts",
			files: []string{"docs/old.md>notes/new.txt"},
			want:  "running",
		},
		{name: "a later pattern takes a path back", files: []string{"docs/drafts/x.md"}, want: "green"},
		{name: "a label defers it", files: []string{"src/a.go"}, labels: []string{"pr:deferred"}, want: "running"},
		{name: "GitHub ties no fork's run to it", files: []string{"src/a.go"}, fork: "visitor", want: "running"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := cmdtest.NewWorld()
			pull := cmdtest.AddPull(w)
			pull.Files = c.files
			pull.Labels = c.labels
			cmdtest.AddPullRun(w, pull, "ci.yml", "success").Fork = c.fork
			s := cmdtest.NewSandbox(t, cmdtest.Serve(t, w))
			s.Configure(bothRequired)
			withWorkflows(s)
			cmdtest.Must(t, verdictOn(s, pull.Number).Run(t.Context()))
			cmdtest.Equal(t, "the verdict", s.Outputs()["verdict"], c.want)
		})
	}
}

func TestNoVerdictIsGivenInDoubt(t *testing.T) {
	for _, c := range []struct {
		name        string
		change      func(*fakehub.Pull)
		newWorkflow string
		required    string
		want        string
	}{
		{
			name:   "GitHub does not list every file",
			change: func(pull *fakehub.Pull) { pull.Unlisted = 1 },
			want:   "only some of the pull request's files",
		},
		{name: "it is merged", change: func(pull *fakehub.Pull) { pull.Merged = cmdtest.Now }, want: "not open"},
		{name: "it does not exist", change: func(pull *fakehub.Pull) { pull.Number = 2 }, want: "no pull request 1"},
		{name: "its head is no commit", change: func(pull *fakehub.Pull) { pull.SHA = "x" }, want: "not a commit"},
		{name: "a workflow is not listed", newWorkflow: "on: pull_request", want: "new.yml runs on pull requests"},
		{name: "a trigger is misspelt", newWorkflow: "on: {pull_request: {pahts: x}}", want: "unknown key pahts"},
		{name: "a required workflow has no file", required: "gone.yml", want: "names gone.yml, which is not in"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := cmdtest.NewWorld()
			pull := cmdtest.AddPull(w)
			cmdtest.AddPullRun(w, pull, "ci.yml", "success")
			if c.change != nil {
				c.change(pull)
			}
			hub := cmdtest.Serve(t, w)
			s := cmdtest.NewSandbox(t, hub)
			s.Configure(bothRequired)
			if c.required != "" {
				s.WS.Config.Verdicts.Required = []string{c.required}
			}
			withWorkflows(s)
			s.Write(".github/workflows/new.yml", c.newWorkflow)
			cmdtest.Fails(t, verdictOn(s, 1).Run(t.Context()), c.want)
			cmdtest.WantWrites(t, hub, 0)
		})
	}
}

func TestAFollowOnCountsOnlyForTheAttemptThatStartedIt(t *testing.T) {
	w := cmdtest.NewWorld()
	source := cmdtest.AddPullRun(w, cmdtest.AddPull(w), "ci.yml", "success")
	hub := cmdtest.Serve(t, w)
	s := cmdtest.NewSandbox(t, hub)
	s.Configure("[verdicts]\nrequired = ['ci.yml']\nfollow_on = 'e2e.yml'")
	for _, step := range []struct {
		attempt int
		want    string
	}{
		{attempt: 2, want: "running"},
		{attempt: 1, want: "red"},
	} {
		cmdtest.Change(hub, func() {
			follower := cmdtest.AddPush(w, cmdtest.SHA(99), "e2e.yml", "failure")
			follower.Event = "workflow_run"
			follower.Title = fmt.Sprintf("e2e for run %d, attempt %d", source.ID, step.attempt)
		})
		cmdtest.Must(t, verdictOn(s, 1).Run(t.Context()))
		cmdtest.Equal(t, "the verdict", s.Outputs()["verdict"], step.want)
	}
}

// afterComments makes a change each time that comments have been listed, which is between the step's two readings.
func afterComments(hub *fakehub.Server, change func()) {
	hub.Do(func() {
		hub.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
			serve(w, r)
			if r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, "/comments") {
				cmdtest.Change(hub, change)
			}
		}
	})
}

func TestAVerdictWaitsForTwoReadingsToAgree(t *testing.T) {
	w := cmdtest.NewWorld()
	pull := cmdtest.AddPull(w)
	cmdtest.AddPullRun(w, pull, "ci.yml", "cancelled")
	cmdtest.AddPullRun(w, pull, "lint.yml", "success")
	hub := cmdtest.Serve(t, w)
	afterComments(hub, func() {
		if len(w.Runs) == 2 {
			cmdtest.AddPullRun(w, pull, "ci.yml", "failure")
		}
	})
	s := cmdtest.NewSandbox(t, hub)
	s.Configure(bothRequired)
	cmdtest.Must(t, verdictOn(s, pull.Number).Run(t.Context()))
	cmdtest.WantWrites(t, hub, 1)
	cmdtest.Contains(t, hub.Thread(pull.Number).Comments[0].Body, "[ci] red")
}

func TestRunsThatKeepChangingGetNoVerdict(t *testing.T) {
	w := cmdtest.NewWorld()
	pull := cmdtest.AddPull(w)
	hub := cmdtest.Serve(t, w)
	afterComments(hub, func() { cmdtest.AddPullRun(w, pull, "ci.yml", "failure") })
	s := cmdtest.NewSandbox(t, hub)
	s.Configure(bothRequired)
	cmdtest.Must(t, verdictOn(s, pull.Number).Run(t.Context()))
	cmdtest.Contains(t, s.Stdout(), "::notice", "The runs kept changing")
	cmdtest.WantWrites(t, hub, 0)
}

func TestTheDefaultBranchsIncident(t *testing.T) {
	w := cmdtest.NewWorld()
	hub := cmdtest.Serve(t, w)
	s := cmdtest.NewSandbox(t, hub)
	s.Configure(bothRequired)
	withWorkflows(s)
	for i, push := range []struct {
		conclusion string
		writes     int
	}{
		{conclusion: "success", writes: 0},
		{conclusion: "cancelled", writes: 0},
		{conclusion: "failure", writes: 1},
		{conclusion: "success", writes: 1},
	} {
		cmdtest.Change(hub, func() { cmdtest.AddPush(w, cmdtest.SHA(i+1), "ci.yml", push.conclusion) })
		cmdtest.Must(t, verdictOn(s, 0).Run(t.Context()))
		cmdtest.WantWrites(t, hub, push.writes)
		cmdtest.Must(t, verdictOn(s, 0).Run(t.Context()))
		cmdtest.WantWrites(t, hub, 0)
	}
	cmdtest.Equal(t, "the issues", len(hub.Issues), 1)
	incident := *hub.Issues[0]
	cmdtest.Equal(t, "the title", incident.Title, "The default branch is red at "+cmdtest.SHA(3)[:12])
	cmdtest.Contains(t, incident.Body,
		comment.IncidentMarker+"\n[ci] red @"+cmdtest.SHA(3), `"conditional_gates_not_observed":["lint.yml"]`)
	cmdtest.Contains(t, incident.Comments[0].Body, "[ci] green")
	cmdtest.Equal(t, "whether it is left open for people", incident.Closed.IsZero(), true)

	incident.Number++
	hub.Do(func() { hub.Issues = append(hub.Issues, &incident) })
	cmdtest.Fails(t, verdictOn(s, 0).Run(t.Context()), "are both open")
	cmdtest.WantWrites(t, hub, 0)
}

func TestAnIncidentThatWasJustClosedGetsNoComment(t *testing.T) {
	w := cmdtest.NewWorld()
	cmdtest.AddPush(w, cmdtest.SHA(1), "ci.yml", "failure")
	hub := cmdtest.Serve(t, w)
	s := cmdtest.NewSandbox(t, hub)
	s.Configure("[verdicts]\nrequired = ['ci.yml']")
	cmdtest.Must(t, verdictOn(s, 0).Run(t.Context()))
	cmdtest.WantWrites(t, hub, 1)

	cmdtest.Change(hub, func() { cmdtest.AddPush(w, cmdtest.SHA(2), "ci.yml", "success") })
	afterComments(hub, func() { hub.Issues[0].Closed = cmdtest.Now })
	cmdtest.Fails(t, verdictOn(s, 0).Run(t.Context()), "was closed meanwhile")
	cmdtest.WantWrites(t, hub, 0)
}
