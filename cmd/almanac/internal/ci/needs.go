package ci

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"almanac/analyze/gate"
	"almanac/analyze/route"
	"almanac/data"
	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/render/actions"
)

// Needs is the one required check: it passes only if every job that had to run succeeded.
type Needs struct {
	Client *gh.Client
	Config *config.Config
	Event  Event
	Step   actions.Step
	// Route is the `route` output of `ci route`, which is JSON.
	Route string
	// Covered is the `skip` output of `ci green`: an earlier run stands in for the routed jobs.
	Covered bool
}

// Run reads the jobs from the API, because a workflow's `needs` context shows a timeout as cancelled.
func (n *Needs) Run(ctx context.Context) error {
	if n.Event.RunID == 0 {
		return errors.New("GITHUB_RUN_ID is not set; run this step inside a workflow")
	}
	jobs, err := n.Client.Jobs(ctx, n.Event.RunID, gh.LatestAttempt)
	if err != nil {
		return err
	}
	result := gate.JudgeNeeds(n.otherJobs(jobs), n.selection(), n.Config.Verdicts.Advisory)
	if len(result.TimedOut) > 0 {
		n.Step.Printf("Timed out: %s", strings.Join(result.TimedOut, ", "))
	}
	if err := n.Step.Output("blockers", strings.Join(result.Blockers, ", ")); err != nil {
		return err
	}
	finding := Finding{Title: "almanac ci needs", Faults: result.Blockers, AllClear: "Every selected job succeeded."}
	return finding.Report(n.Step)
}

// otherJobs leaves out the job that this step runs in, and the check runs that GitHub lists among the jobs.
func (n *Needs) otherJobs(listed []gh.Job) []gate.Job {
	var jobs []gate.Job
	for _, job := range listed {
		if n.isOwn(&job) || job.IsCheckRun() {
			continue
		}
		row := gate.Job{Name: job.Name}
		if job.Status == data.Completed {
			row.Conclusion = job.Conclusion
		}
		jobs = append(jobs, row)
	}
	return jobs
}

// isOwn also goes by the runner, because a job with a `name:` is not listed under its key.
func (n *Needs) isOwn(job *gh.Job) bool {
	if job.Status == data.Completed {
		return false
	}
	onThisRunner := job.Runner != "" && job.Runner == n.Event.Runner
	return job.Name == n.Event.Job || onThisRunner
}

// selection says which of the routed jobs had to run. Unless the route is scoped, all of them did.
func (n *Needs) selection() gate.Selection {
	selection := gate.Selection{Routed: map[string]bool{}, Covered: n.Covered}
	if len(n.Config.Route.Jobs) == 0 {
		return selection
	}
	decision, valid := parseRoute(n.Route)
	selection.Missing = !valid
	for job, groups := range n.Config.Route.Jobs {
		alwaysOn := len(groups) == 0
		if alwaysOn {
			selection.AlwaysOn = append(selection.AlwaysOn, job)
		}
		selection.Routed[job] = alwaysOn || decision.Mode != route.Scoped || slices.Contains(decision.Jobs, job)
	}
	return selection
}

func parseRoute(text string) (decision route.Route, valid bool) {
	if err := json.Unmarshal([]byte(text), &decision); err != nil {
		return decision, false
	}
	return decision, decision.Mode == route.Full || decision.Mode == route.Scoped
}
