package ci_test

import (
	"cmp"
	"errors"
	"net/http"
	"testing"

	"almanac/cmd/almanac/internal/ci"
	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/internal/gh"
)

// The commits of greenSandbox.
var (
	testedBase  = cmdtest.SHA(7)
	newerBase   = cmdtest.SHA(8)
	testedMerge = cmdtest.SHA(10)
	newerMerge  = cmdtest.SHA(11)
)

var markedReady = pullPayload{action: "ready_for_review", base: testedBase}.String()

// greenSandbox has a pull request whose merge with testedBase has passed.
func greenSandbox(t *testing.T) *cmdtest.Sandbox {
	w := cmdtest.NewWorld()
	pull := cmdtest.AddPull(w)
	cmdtest.Upload(cmdtest.AddPullRun(w, pull, "ci.yml", "success"), "ci-tested-key-pr1-base-"+testedBase, nil)
	w.Parents = map[string][]string{testedMerge: {testedBase, pull.SHA}, newerMerge: {newerBase, pull.SHA}}
	return cmdtest.NewSandbox(t, cmdtest.Serve(t, w))
}

func TestGreenSkipsTheSameMerge(t *testing.T) {
	s := greenSandbox(t)
	step := ci.Green{
		Connect: s.Connect,
		Event:   newEvent(s, "pull_request", testedMerge, markedReady),
		Step:    s.WS.Step(),
	}
	cmdtest.Must(t, step.Run(t.Context()))
	cmdtest.Equal(t, "the outputs", s.Outputs(), map[string]string{
		"skip":                "true",
		"reason":              "matched-green-run",
		"marker":              "ci-green-match-run-100-attempt-1",
		"matched-run-id":      "100",
		"matched-run-attempt": "1",
		"matched-run-url":     "https://github.example/acme/widgets/actions/runs/100",
	})
	cmdtest.Contains(t, s.Summary(), "has passed already")
}

func TestGreenRunsEverythingElse(t *testing.T) {
	for _, c := range []struct {
		name    string
		event   string
		merge   string
		payload string
		connect ci.Connect
		reason  string
		marker  string
	}{
		{
			name:   "the base has moved",
			merge:  newerMerge,
			reason: "no-green-run-for-key",
			marker: "ci-tested-key-pr1-base-" + newerBase,
		},
		{name: "a push", event: "push", reason: "not-a-pull-request"},
		{name: "GitHub does not know the merge", merge: cmdtest.SHA(12), reason: "lookup-failed: http-404"},
		{name: "the payload is cut off", payload: "{", reason: "lookup-failed: event"},
		{name: "the merge is no commit", merge: "../main", reason: "lookup-failed: event"},
		{
			name:    "there is no token",
			connect: func() (*gh.Client, error) { return nil, errors.New("no token") },
			reason:  "lookup-failed: configuration-or-token",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := greenSandbox(t)
			event := newEvent(s, cmp.Or(c.event, "pull_request"), cmp.Or(c.merge, testedMerge),
				cmp.Or(c.payload, markedReady))
			step := ci.Green{Connect: s.Connect, Event: event, Step: s.WS.Step()}
			if c.connect != nil {
				step.Connect = c.connect
			}
			cmdtest.Must(t, step.Run(t.Context()))
			cmdtest.Equal(t, "the outputs", s.Outputs(), map[string]string{
				"skip":                "false",
				"reason":              c.reason,
				"marker":              c.marker,
				"matched-run-id":      "",
				"matched-run-attempt": "",
				"matched-run-url":     "",
			})
		})
	}
}

func TestGreenKeepsAReplyOutOfTheLog(t *testing.T) {
	hub := cmdtest.Serve(t, cmdtest.NewWorld())
	hub.Do(func() {
		hub.Intercept = func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
			_, _ = w.Write([]byte(`{"parents": "confidential"}`))
		}
	})
	s := cmdtest.NewSandbox(t, hub)
	step := ci.Green{
		Connect: s.Connect,
		Event:   newEvent(s, "pull_request", testedMerge, markedReady),
		Step:    s.WS.Step(),
	}
	cmdtest.Must(t, step.Run(t.Context()))
	cmdtest.Equal(t, "the reason", s.Outputs()["reason"], "lookup-failed: bad-reply")
	cmdtest.Lacks(t, s.Stdout(), "confidential", hub.URL)
}
