package ci_test

import (
	"cmp"
	"testing"

	"almanac/cmd/almanac/internal/ci"
	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/fault"
)

func TestNeeds(t *testing.T) {
	const (
		onlyLint   = `{"mode": "scoped", "jobs": ["lint"]}`
		everything = `{"mode": "full"}`
	)
	// In each case lint has passed, and the step's own job is running under another name than its key.
	for _, c := range []struct {
		name    string
		unit    string // its conclusion
		route   string
		covered bool
		runner  string
		blocker string
	}{
		{name: "a job that was not routed may be skipped", unit: "skipped", route: onlyLint},
		{name: "an earlier run stands in", unit: "skipped", route: everything, covered: true},
		{name: "all passed", unit: "success", route: everything},
		{name: "a routed job was skipped", unit: "skipped", route: everything, blocker: "unit=skipped"},
		{name: "a job that was not routed failed", unit: "failure", route: onlyLint, blocker: "unit=failure"},
		{name: "a job timed out", unit: "timed_out", route: everything, blocker: "unit=timed_out"},
		{name: "there is no route", unit: "success", route: "", blocker: "route=missing"},
		{name: "the route has no mode", unit: "success", route: "{}", blocker: "route=missing"},
		{
			name:    "a job on another runner is not its own",
			unit:    "success",
			route:   everything,
			runner:  "another",
			blocker: "All checks=incomplete",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := cmdtest.NewWorld()
			run := cmdtest.AddPush(w, cmdtest.SHA(1), "ci.yml", "")
			labels := []string{"ubuntu-latest"}
			run.Attempts[0].Jobs = []*fakehub.Job{
				{Name: "All checks", Runner: "this", Labels: labels},
				{Name: "lint", Conclusion: "success", Labels: labels},
				{Name: "unit", Conclusion: c.unit, Labels: labels},
			}
			s := cmdtest.NewSandbox(t, cmdtest.Serve(t, w))
			s.Configure(routing)
			step := ci.Needs{
				Client:  s.Client(),
				Config:  s.WS.Config,
				Event:   ci.Event{RunID: run.ID, Job: "required", Runner: cmp.Or(c.runner, "this")},
				Step:    s.WS.Step(),
				Route:   c.route,
				Covered: c.covered,
			}
			err := step.Run(t.Context())
			cmdtest.Equal(t, "the outputs", s.Outputs(), map[string]string{"blockers": c.blocker})
			if c.blocker == "" {
				cmdtest.Must(t, err)
			} else {
				cmdtest.FailsAs(t, err, fault.ErrViolated)
			}
		})
	}
}

func TestNeedsNeverPassesWithoutTheJobs(t *testing.T) {
	s := cmdtest.NewSandbox(t, cmdtest.Serve(t, cmdtest.NewWorld()))
	step := ci.Needs{Client: s.Client(), Config: s.WS.Config, Step: s.WS.Step()}
	cmdtest.Fails(t, step.Run(t.Context()), "GITHUB_RUN_ID is not set")
	step.Event.RunID = 5
	cmdtest.Fails(t, step.Run(t.Context()), "404")
}
