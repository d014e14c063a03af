package ci_test

import (
	"cmp"
	"fmt"
	"net/http"
	"testing"
	"time"

	"almanac/cmd/almanac/internal/ci"
	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/demo/sample"
	"almanac/cmd/almanac/internal/fault"
)

var released = cmdtest.SHA(2)

func addNight(w *fakehub.World, sha, conclusion string, tests int) *fakehub.Run {
	var passed []sample.Test
	for i := range tests {
		passed = append(passed, cmdtest.Passed(fmt.Sprint("c::t", i)))
	}
	run := cmdtest.AddPush(w, sha, "nightly.yml", conclusion, passed...)
	run.Event = "schedule"
	return run
}

func releaseStep(s *cmdtest.Sandbox) *ci.Release {
	s.Configure("[[verdicts.backstop]]\nworkflow = 'nightly.yml'")
	return &ci.Release{Client: s.Client(), Config: s.WS.Config, Step: s.WS.Step(), SHA: released}
}

func TestRelease(t *testing.T) {
	// In each case, a night of 10 tests has passed on the commit before.
	for _, c := range []struct {
		name    string
		nights  []string // the conclusions of those on the commit
		tests   int
		event   string
		refused string // the end of a path that GitHub refuses
		refusal string
	}{
		{name: "it passed", nights: []string{"success"}, tests: 10},
		{name: "it passed when it was started again", nights: []string{"failure", "success"}, tests: 10},
		{name: "it has no run", refusal: "has no run"},
		{name: "a pull request ran it", nights: []string{"success"}, event: "pull_request", refusal: "has no run"},
		{
			name:    "a later night failed",
			nights:  []string{"success", "failure"},
			tests:   10,
			refusal: "concluded failure",
		},
		{name: "it was cancelled", nights: []string{"cancelled"}, refusal: "concluded cancelled"},
		{name: "it does not end", nights: []string{""}, refusal: "has not ended in time"},
		{name: "it ran few tests", nights: []string{"success"}, tests: 2, refusal: "show 2 tests and it needs 5"},
		{
			name:    "its report is refused",
			nights:  []string{"success"},
			tests:   10,
			refused: "/zip",
			refusal: "could be read",
		},
		{name: "its runs are refused", nights: []string{"success"}, refused: "/runs", refusal: "cannot be read"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := cmdtest.NewWorld()
			addNight(w, cmdtest.SHA(1), "success", 10)
			for _, conclusion := range c.nights {
				run := addNight(w, released, conclusion, c.tests)
				run.Event = cmp.Or(c.event, run.Event)
			}
			hub := cmdtest.Serve(t, w)
			if c.refused != "" {
				cmdtest.Refuse(hub, http.MethodGet, c.refused, http.StatusForbidden)
			}
			s := cmdtest.NewSandbox(t, hub)
			err := releaseStep(s).Run(t.Context())
			if c.refusal == "" {
				cmdtest.Must(t, err)
				return
			}
			cmdtest.FailsAs(t, err, fault.ErrViolated)
			cmdtest.Contains(t, s.Stdout(), c.refusal)
		})
	}
}

func TestReleaseWaitsForANightThatHasBegun(t *testing.T) {
	w := cmdtest.NewWorld()
	night := addNight(w, released, "", 1)
	hub := cmdtest.Serve(t, w)
	hub.Do(func() {
		hub.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
			serve(w, r)
			cmdtest.Change(hub, func() { night.Attempts[0].Conclusion = "success" })
		}
	})
	s := cmdtest.NewSandbox(t, hub)
	step := releaseStep(s)
	step.Patience = time.Minute
	cmdtest.Must(t, step.Run(t.Context()))
	cmdtest.Contains(t, s.Stdout(), "Waiting for", "may be released")
}

func TestReleaseMistakes(t *testing.T) {
	s := cmdtest.NewSandbox(t, cmdtest.Serve(t, cmdtest.NewWorld()))
	step := releaseStep(s)
	step.Workflows = []string{"weekly.yml"}
	cmdtest.FailsAs(t, step.Run(t.Context()), fault.ErrUsage, "weekly.yml is no [[verdicts.backstop]]")
	step.Config.Verdicts.Backstops = nil
	cmdtest.FailsAs(t, step.Run(t.Context()), fault.ErrUsage, "no nightly is known")
	step.SHA = "v1.0"
	cmdtest.FailsAs(t, step.Run(t.Context()), fault.ErrUsage, "40 hex digits")
}
