package ci

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"almanac/analyze/gate"
	"almanac/analyze/route"
	"almanac/cmd/almanac/internal/clock"
	"almanac/cmd/almanac/internal/workflows"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/render/actions"
)

const (
	needsTitle = "almanac ci needs"
	// needsReadings is how often a listing that seems to lag is read.
	needsReadings = 6
)

// Needs is the one required check: it passes only if every job that had to run succeeded.
type Needs struct {
	Client *gh.Client
	Config *config.Config
	Event  Event
	Step   actions.Step
	// Checkout is the folder of the checkout, whose workflow file says which jobs this one needs.
	Checkout string
	// Route is the `route` output of `ci route`, which is JSON.
	Route string
	// Covered is the `skip` output of `ci green`: an earlier run stands in for the routed jobs.
	Covered bool
	// Pause is the first wait for a listing that lags. Each later one is twice as long.
	Pause time.Duration
}

// Run reads the jobs from the API, because a workflow's `needs` context does not show the legs of a matrix.
func (n *Needs) Run(ctx context.Context) error {
	if n.Event.RunID == 0 {
		return errors.New("GITHUB_RUN_ID is not set; run this step inside a workflow")
	}
	defined, err := workflows.ReadJobs(n.Checkout, n.Event.Workflow)
	if err != nil {
		n.Step.Annotate(actions.Warning, needsTitle,
			"Every job of the run is judged, by its display name, as the workflow's file cannot be read: %v", err)
	}
	result, err := n.judgeOnceSettled(ctx, defined)
	if err != nil {
		return err
	}
	if len(result.TimedOut) > 0 {
		n.Step.Printf("Timed out: %s", strings.Join(result.TimedOut, ", "))
	}
	if result.MayLag {
		n.Step.Printf("Put each routed job among this job's `needs`, so that it has ended before this step begins.")
	}
	if err := n.Step.Output("blockers", strings.Join(result.Blockers, ", ")); err != nil {
		return err
	}
	finding := Finding{Title: needsTitle, Faults: result.Blockers, AllClear: "Every selected job succeeded."}
	return finding.Report(n.Step)
}

// judgeOnceSettled reads the listing again for as long as all that blocks may be that it lags behind the runners.
func (n *Needs) judgeOnceSettled(ctx context.Context, defined workflows.Jobs) (gate.Needs, error) {
	pause := n.Pause
	for reading := 1; ; reading++ {
		listed, err := n.Client.Jobs(ctx, n.Event.RunID, gh.LatestAttempt)
		if err != nil {
			return gate.Needs{}, err
		}
		result := n.judge(listed, defined)
		if !result.MayLag || reading == needsReadings {
			return result, nil
		}
		clock.Sleep(ctx, pause)
		pause *= 2
	}
}

func (n *Needs) judge(listed []gh.Job, defined workflows.Jobs) gate.Needs {
	if n.isOfEarlierAttempt(listed) {
		listed = nil
	}
	var needed []string
	if own := defined[n.Event.Job]; own != nil {
		needed = own.Needs
	}
	others := collect.Filter(listed, func(job gh.Job) bool { return !n.isOwn(&job, defined) })

	decision, valid := parseRoute(n.Route)
	selection := selectionOf(decision, n.Config, defined)
	selection.Covered = n.Covered
	selection.Missing = len(selection.Routed) > 0 && !valid
	delete(selection.Routed, n.Event.Job)
	return gate.JudgeNeeds(gateJobs(others, defined), needed, selection)
}

// isOfEarlierAttempt reports whether a listing does not show this re-run yet.
func (n *Needs) isOfEarlierAttempt(listed []gh.Job) bool {
	isCurrent := func(job gh.Job) bool { return job.Attempt == 0 || int(job.Attempt) >= n.Event.Attempt }
	return !slices.ContainsFunc(listed, isCurrent)
}

// isOwn reports whether a row is the job that this step runs in. It goes by the runner only if the row's key is not
// known, as a listing that lags can show the runner still busy with its last job.
func (n *Needs) isOwn(job *gh.Job, defined workflows.Jobs) bool {
	if job.Status == data.Completed {
		return false
	}
	keys := defined.KeysOf(job.Name)
	if defined[n.Event.Job] != nil && len(keys) == 1 {
		return keys[0] == n.Event.Job
	}
	onThisRunner := job.Runner != "" && job.Runner == n.Event.Runner
	return job.Name == n.Event.Job || onThisRunner
}

func parseRoute(text string) (decision route.Route, valid bool) {
	if err := json.Unmarshal([]byte(text), &decision); err != nil {
		return decision, false
	}
	return decision, decision.Mode == route.Full || decision.Mode == route.Scoped
}
