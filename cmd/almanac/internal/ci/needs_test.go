package ci_test

import (
	"cmp"
	"net/http"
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

const gatedWorkflow = `
jobs:
  lint: {}
  unit: {name: Unit tests, strategy: {matrix: {shard: [1, 2]}}}
  bench: {}
  required: {name: All checks, needs: [lint, unit]}
`

// needsOf is the required check of gatedWorkflow, in a run in which lint has passed and the other jobs are as given.
func needsOf(t *testing.T, jobs ...*fakehub.Job) (*ci.Needs, *cmdtest.Sandbox, *fakehub.Server) {
	w := cmdtest.NewWorld()
	run := cmdtest.AddPush(w, cmdtest.SHA(1), "ci.yml", "")
	run.Attempts[0].Jobs = append(jobs, onARunner("lint", "success"), onARunner("All checks", ""))
	hub := cmdtest.Serve(t, w)
	s := cmdtest.NewSandbox(t, hub)
	s.Configure(routing)
	s.Write(".github/workflows/ci.yml", gatedWorkflow)
	return &ci.Needs{
		Client: s.Client(),
		Config: s.WS.Config,
		Event:  ci.Event{RunID: run.ID, Attempt: 1, Workflow: "ci.yml", Job: "required", Runner: "GitHub Actions 0"},
		Step:   s.WS.Step(),
		Route:  `{"mode": "full"}`,
	}, s, hub
}

func onARunner(name, conclusion string) *fakehub.Job {
	return &fakehub.Job{Name: name, Conclusion: conclusion, Labels: []string{"ubuntu-latest"}}
}

func TestNeedsGoesByTheWorkflowsFile(t *testing.T) {
	passed := onARunner("Unit tests (1)", "success")
	for _, c := range []struct {
		name     string
		jobs     []*fakehub.Job
		blockers string
	}{
		{name: "a job has a display name", jobs: []*fakehub.Job{passed}},
		{
			name:     "it was skipped",
			jobs:     []*fakehub.Job{onARunner("Unit tests", "skipped")},
			blockers: "Unit tests=skipped",
		},
		{name: "it is not listed", blockers: "unit=absent"},
		{name: "a job that is not needed failed", jobs: []*fakehub.Job{passed, onARunner("bench", "failure")}},
		{name: "a job that is not needed still runs", jobs: []*fakehub.Job{passed, onARunner("bench", "")}},
		{name: "a reporter's check failed", jobs: []*fakehub.Job{passed, {Name: "Results", Conclusion: "failure"}}},
		{
			name:     "a reporter's check has the job's name",
			jobs:     []*fakehub.Job{{Name: "Unit tests", Conclusion: "success"}},
			blockers: "unit=absent",
		},
		{
			name:     "a leg failed before it started",
			jobs:     []*fakehub.Job{passed, {Name: "Unit tests (2)", Conclusion: "failure"}},
			blockers: "Unit tests (2)=failure",
		},
		{
			name:     "a job that the file does not explain failed",
			jobs:     []*fakehub.Job{passed, onARunner("other", "failure")},
			blockers: "other=failure",
		},
		{
			name:     "a leg seems to be on this runner still",
			jobs:     []*fakehub.Job{onARunner("Unit tests (2)", ""), passed},
			blockers: "Unit tests (2)=incomplete",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			step, s, _ := needsOf(t, c.jobs...)
			err := step.Run(t.Context())
			cmdtest.Equal(t, "the blockers", s.Outputs()["blockers"], c.blockers)
			cmdtest.Equal(t, "whether it failed", err != nil, c.blockers != "")
		})
	}
}

func TestNeedsReadsALaggingListingAgain(t *testing.T) {
	for conclusion, blockers := range map[string]string{"success": "", "failure": "Unit tests (1)=failure"} {
		t.Run(conclusion, func(t *testing.T) {
			lagging := onARunner("Unit tests (1)", "")
			step, s, hub := needsOf(t, lagging)
			hub.Do(func() {
				hub.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
					serve(w, r)
					hub.Do(func() { lagging.Conclusion = conclusion })
				}
			})
			err := step.Run(t.Context())
			cmdtest.Equal(t, "the blockers", s.Outputs()["blockers"], blockers)
			cmdtest.Equal(t, "whether it failed", err != nil, blockers != "")
		})
	}
}

func TestNeedsDoesNotPassARerunOnTheAttemptBefore(t *testing.T) {
	step, _, _ := needsOf(t, onARunner("Unit tests (1)", "success"))
	step.Event.Attempt = 2
	cmdtest.FailsAs(t, step.Run(t.Context()), fault.ErrViolated)
}

func TestNeedsTellsApartJobsWhoseNamesAreOneExpression(t *testing.T) {
	step, s, _ := needsOf(t, onARunner("fast", "success"), onARunner("${{ matrix.name }}", "skipped"))
	s.Write(".github/workflows/ci.yml", `
jobs:
  lint: {}
  unit: {name: "${{ matrix.name }}", strategy: {matrix: {name: [fast]}}}
  deploy: {name: "${{ matrix.name }}", strategy: {matrix: {name: [staging]}}}
  required: {name: All checks, needs: [lint, unit]}`)
	cmdtest.Must(t, step.Run(t.Context()))
}
