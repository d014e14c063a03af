package config

import (
	"errors"
	"slices"
)

// Verdicts says what makes the head commit of a pull request or a branch green.
type Verdicts struct {
	Required       []string   `toml:"required" json:"required" doc:"Workflows that decide a head; all, if empty"`
	FollowOn       string     `toml:"follow_on" json:"follow_on" doc:"A workflow_run workflow that must also pass, in ci verdict"`
	Advisory       Globs      `toml:"advisory" json:"advisory" doc:"Jobs and workflows that never block"`
	SummaryJobs    Globs      `toml:"summary_jobs" json:"summary_jobs" doc:"Jobs that only report on the others, besides those that are seen to"`
	DeferralLabels []string   `toml:"deferral_labels" json:"deferral_labels" doc:"Labels that hold a pull request at running"`
	IncidentLabels []string   `toml:"incident_labels" json:"incident_labels" doc:"Labels of an incident; the first finds it again"`
	Backstops      []Backstop `toml:"backstop" json:"backstop" doc:"Nightly workflows that must run their tests"`

	// The limits past which a routed pipeline is worth rolling back.
	MaxRerunsPerPull float64 `toml:"max_reruns_per_pull" json:"max_reruns_per_pull" doc:"Re-runs for each pull request above which a routed pipeline alerts"`
	MaxFullMatrixRed float64 `toml:"max_full_matrix_red" json:"max_full_matrix_red" max:"1" doc:"Share of full-matrix commits, red at the first attempt, above which it alerts"`
}

// Backstop is a scheduled workflow that runs the whole suite.
type Backstop struct {
	Workflow string   `toml:"workflow" json:"workflow"`
	MaxGap   Duration `toml:"max_gap" json:"max_gap,omitzero"`
	MinTests *int     `toml:"min_tests" json:"min_tests,omitzero"`
}

func defaultVerdicts() Verdicts {
	return Verdicts{
		DeferralLabels:   []string{"pr:deferred", "pr:skip-ci"},
		IncidentLabels:   []string{"from:ci", "type:fix", "priority:P0", "status:triage"},
		MaxRerunsPerPull: 0.5,
		MaxFullMatrixRed: 0.15,
	}
}

func (v *Verdicts) check() error {
	if len(v.IncidentLabels) == 0 {
		return errors.New("verdicts.incident_labels needs a label, by which an incident is found again")
	}
	return nil
}

// Defers reports whether one of a pull request's labels keeps its verdict at "running".
func (v *Verdicts) Defers(labels []string) bool {
	return slices.ContainsFunc(labels, func(label string) bool { return slices.Contains(v.DeferralLabels, label) })
}
