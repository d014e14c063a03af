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

// Needs is the one required check.
type Needs struct {
	Client *gh.Client
	Config *config.Config
	Event  Event
	Step   actions.Step
	// Route is the output of that name of `ci route`, and Covered the skip output of `ci green`.
	Route   string
	Covered bool
}

// Run reads the jobs from the API, because the needs context shows a timeout as cancelled.
func (n *Needs) Run(ctx context.Context) error {
	if n.Event.RunID == 0 {
		return errors.New("GITHUB_RUN_ID is not set; run this step inside a workflow")
	}
	jobs, err := n.Client.Jobs(ctx, n.Event.RunID, "latest")
	if err != nil {
		return err
	}
	var rows []gate.Job
	for _, j := range jobs {
		own := j.Status != data.Completed && (j.Name == n.Event.Job || j.Runner != "" && j.Runner == n.Event.Runner)
		if j.Status != data.Completed {
			j.Conclusion = ""
		}
		if !own && !j.IsCheckRun() {
			rows = append(rows, gate.Job{Name: j.Name, Conclusion: j.Conclusion})
		}
	}
	result := gate.JudgeNeeds(rows, n.selection(), n.Config.Verdicts.Advisory)
	if len(result.TimedOut) > 0 {
		n.Step.Printf("Timed out: %s", strings.Join(result.TimedOut, ", "))
	}
	if err := n.Step.Output("blockers", strings.Join(result.Blockers, ", ")); err != nil {
		return err
	}
	return report(n.Step, "almanac ci needs", result.Blockers, "Every selected job succeeded.")
}

func (n *Needs) selection() gate.Selection {
	var decision route.Route
	s := gate.Selection{Routed: map[string]bool{}, Covered: n.Covered}
	if len(n.Config.Route.Jobs) > 0 {
		s.Missing = json.Unmarshal([]byte(n.Route), &decision) != nil || decision.Mode != route.Full && decision.Mode != route.Scoped
	}
	for job, groups := range n.Config.Route.Jobs {
		s.Routed[job] = decision.Mode != route.Scoped || len(groups) == 0 || slices.Contains(decision.Jobs, job)
		if len(groups) == 0 {
			s.AlwaysOn = append(s.AlwaysOn, job)
		}
	}
	return s
}
