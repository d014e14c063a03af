package notify_test

import (
	"net/http"
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/sample"
)

const nightlyIsABackstop = "[[verdicts.backstop]]\nworkflow = 'nightly.yml'"

func TestANightlyIsEscalatedUntilItPasses(t *testing.T) {
	w := cmdtest.NewWorld()
	hub := cmdtest.Serve(t, w)
	s := cmdtest.NewSandbox(t, hub)
	s.Configure(nightlyIsABackstop)
	oneTest := []sample.Test{cmdtest.Passed("c::t")}
	for i, night := range []struct {
		name       string
		conclusion string
		tests      []sample.Test
		// branch is the one that almanac itself runs on.
		branch string
		writes int
	}{
		{name: "it passes", conclusion: "success", tests: oneTest, branch: "main", writes: 0},
		{name: "a topic branch may not escalate", conclusion: "failure", tests: oneTest, branch: "topic", writes: 0},
		{name: "a failure opens an issue", conclusion: "failure", tests: oneTest, branch: "main", writes: 1},
		{name: "a pass with no tests is only a comment", conclusion: "success", branch: "main", writes: 1},
		{name: "a pass closes it", conclusion: "success", tests: oneTest, branch: "main", writes: 2},
	} {
		t.Log(night.name)
		cmdtest.Change(hub, func() {
			cmdtest.AddPush(w, cmdtest.SHA(i), "nightly.yml", night.conclusion, night.tests...).Event = "schedule"
		})
		t.Setenv("GITHUB_REF", "refs/heads/"+night.branch)
		harvest(t, s)
		post(t, s)
		cmdtest.WantWrites(t, hub, night.writes)
		post(t, s)
		cmdtest.WantWrites(t, hub, 0)
	}
	cmdtest.Equal(t, "the issues", len(hub.Issues), 1)
	cmdtest.Equal(t, "when it was closed", hub.Issues[0].Closed, cmdtest.Now)
	cmdtest.Contains(t, hub.Issues[0].Body, "<!-- nightly-escalation-key: nightly.yml -->")
}

func TestAnEscalationThatFailsIsOnlyAWarning(t *testing.T) {
	for method, warning := range map[string]string{
		http.MethodGet:  "could not look for the nightlies' issues",
		http.MethodPost: "could not open an issue for the nightly nightly.yml",
	} {
		t.Run(method, func(t *testing.T) {
			w := cmdtest.NewWorld()
			cmdtest.AddPush(w, cmdtest.SHA(1), "nightly.yml", "failure").Event = "schedule"
			hub := cmdtest.Serve(t, w)
			s := cmdtest.NewSandbox(t, hub)
			s.Configure(nightlyIsABackstop)
			harvest(t, s)
			cmdtest.Refuse(hub, method, "/issues", http.StatusNotFound)
			post(t, s)
			cmdtest.Contains(t, s.Stdout(), "::warning title=almanac notify::"+warning)
		})
	}
}
