package notify_test

import (
	"cmp"
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/notify"
	"almanac/render/comment"
)

const nothingStale = "::notice title=stale-running sweep::No head is newly stale."

func verdictComment(user, state, head string) fakehub.Comment {
	return fakehub.Comment{User: user, Body: "[ci] " + state + " @" + head + " on github-actions"}
}

func sweep(t *testing.T, s *cmdtest.Sandbox) string {
	t.Helper()
	cmdtest.Must(t, notify.Sweep(t.Context(), s.WS, notify.Post))
	return s.Stdout()
}

func TestAStaleHeadGetsOneCommentAndNoVerdict(t *testing.T) {
	w := cmdtest.NewWorld()
	pull := cmdtest.AddPull(w)
	cmdtest.AddPullRun(w, pull, "ci.yml", "cancelled")
	cmdtest.AddPullRun(w, pull, "lint.yml", "success")
	hub := cmdtest.Serve(t, w)
	thread := hub.Thread(pull.Number)
	thread.Comments = []fakehub.Comment{verdictComment(fakehub.Bot, "running", pull.SHA)}
	s := cmdtest.NewSandbox(t, hub)

	cmdtest.Contains(t, sweep(t, s), "::warning title=stale-running sweep::pr#1 is still at running")
	cmdtest.Contains(t, sweep(t, s), nothingStale)
	cmdtest.WantWrites(t, hub, 1)
	watch := thread.Comments[1].Body
	cmdtest.Contains(t, watch,
		"[ci-sweep] stale-running watch for pr#1 @"+pull.SHA+"\n\n"+comment.SweepMarker, "`ci.yml` was cancelled")
	cmdtest.Lacks(t, watch, "[ci] ")
}

func TestHeadsThatAreNotStale(t *testing.T) {
	head := cmdtest.SHA(1)
	running := verdictComment(fakehub.Bot, "running", head)
	for _, c := range []struct {
		name     string
		runs     []string // their conclusions
		comments []fakehub.Comment
		labels   []string
		now      string
	}{
		{name: "a run is going on", runs: []string{"success", ""}, comments: []fakehub.Comment{running}},
		{name: "there is no run", comments: []fakehub.Comment{running}},
		{
			name:     "the run ended minutes ago",
			runs:     []string{"cancelled"},
			comments: []fakehub.Comment{running},
			now:      "2026-11-14T22:25:00Z",
		},
		{
			name:     "a verdict followed",
			runs:     []string{"success"},
			comments: []fakehub.Comment{running, verdictComment(fakehub.Bot, "green", head)},
		},
		{
			name:     "the verdict is on an earlier head",
			runs:     []string{"cancelled"},
			comments: []fakehub.Comment{verdictComment(fakehub.Bot, "running", cmdtest.SHA(99))},
		},
		{
			name:     "a visitor wrote the verdict",
			runs:     []string{"cancelled"},
			comments: []fakehub.Comment{verdictComment("visitor", "running", head)},
		},
		{
			name:     "a label defers it",
			runs:     []string{"cancelled"},
			comments: []fakehub.Comment{running},
			labels:   []string{"pr:skip-ci"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := cmdtest.NewWorld()
			pull := cmdtest.AddPull(w)
			pull.Labels = c.labels
			for _, conclusion := range c.runs {
				cmdtest.AddPullRun(w, pull, "ci.yml", conclusion)
			}
			hub := cmdtest.Serve(t, w)
			hub.Thread(pull.Number).Comments = c.comments
			s := cmdtest.NewSandbox(t, hub)
			s.WS.Flags.Now = cmp.Or(c.now, s.WS.Flags.Now)
			cmdtest.Contains(t, sweep(t, s), nothingStale)
			cmdtest.WantWrites(t, hub, 0)
		})
	}
}

func TestTheDefaultBranchIsOnlyWarnedAbout(t *testing.T) {
	for _, c := range []struct {
		name       string
		conclusion string
		verdict    string
		want       string
	}{
		{name: "stale", conclusion: "cancelled", verdict: "running", want: "::main is still at running"},
		{name: "still running", conclusion: "", verdict: "running", want: nothingStale},
		{name: "judged", conclusion: "failure", verdict: "red", want: nothingStale},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := cmdtest.NewWorld()
			tip := cmdtest.AddPush(w, cmdtest.SHA(50), "ci.yml", c.conclusion)
			hub := cmdtest.Serve(t, w)
			s := cmdtest.NewSandbox(t, hub)
			hub.Issues = []*fakehub.Issue{{
				Number:   60,
				User:     fakehub.Bot,
				Body:     comment.IncidentMarker,
				Labels:   s.WS.Config.Verdicts.IncidentLabels,
				Comments: []fakehub.Comment{verdictComment(fakehub.Bot, c.verdict, tip.SHA)},
			}}
			cmdtest.Contains(t, sweep(t, s), c.want)
			cmdtest.WantWrites(t, hub, 0)
		})
	}
}
