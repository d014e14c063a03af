package config

import (
	"fmt"
	"reflect"
	"time"
)

// Runtime holds the constants of the timing rules.
type Runtime struct {
	MinRuns          int      `toml:"min_runs" json:"min_runs" min:"1" doc:"Attempts needed to judge a budget, a cost or the merge queue"`
	SlowStep         Duration `toml:"slow_step" json:"slow_step" doc:"Steps with a shorter median are not listed"`
	ShiftShare       float64  `toml:"shift_share" json:"shift_share" doc:"Smallest change of level that is reported"`
	ShiftEvidence    float64  `toml:"shift_evidence" json:"shift_evidence" doc:"Standard errors by which the levels before and after must differ"`
	QueueWait        Duration `toml:"queue_wait" json:"queue_wait" doc:"Wait for a runner, as the p90 of the last 7 days, that alerts"`
	RunnerChance     float64  `toml:"runner_chance" json:"runner_chance" max:"1" doc:"A runner is named if its failures are less likely than this to be bad luck"`
	CostRise         float64  `toml:"cost_rise" json:"cost_rise" doc:"Rise in runner minutes for each merged pull request that alerts"`
	QueueFailureRate float64  `toml:"queue_failure_rate" json:"queue_failure_rate" max:"1" doc:"Share of green pull requests failing in the merge queue that alerts"`
}

// Budget limits the jobs that one glob matches. Several such jobs in one attempt are taken for shards.
// A limit that is zero or nil is not set.
type Budget struct {
	Job               Glob     `toml:"job" json:"job"`
	Workflow          string   `toml:"workflow" json:"workflow,omitzero"`
	SlowestMedian     Duration `toml:"slowest_median" json:"slowest_median,omitzero"`
	P90               Duration `toml:"p90" json:"p90,omitzero"`
	Skew              *float64 `toml:"skew" json:"skew,omitzero" max:"1"`
	FromPipelineStart Duration `toml:"from_pipeline_start" json:"from_pipeline_start,omitzero"`
	PipelineMedian    Duration `toml:"pipeline_median" json:"pipeline_median,omitzero"`
	Longest           Duration `toml:"longest" json:"longest,omitzero"`
	SlowestTest       Duration `toml:"slowest_test" json:"slowest_test,omitzero"`
	PeakMemory        Bytes    `toml:"peak_memory" json:"peak_memory,omitzero"`
	Artifacts         Globs    `toml:"artifacts" json:"artifacts,omitempty"`
}

func defaultRuntime() Runtime {
	return Runtime{
		MinRuns:          3,
		SlowStep:         Duration{Duration: 30 * time.Second},
		ShiftShare:       0.1,
		ShiftEvidence:    4,
		QueueWait:        Duration{Duration: 30 * time.Minute},
		RunnerChance:     0.01,
		CostRise:         0.2,
		QueueFailureRate: 0.15,
	}
}

func (c *Constants) checkBudgets() error {
	for i, budget := range c.Budgets {
		if budget.Job == "" || !budget.hasLimit() {
			return fmt.Errorf(`[[budget]] number %d needs job and a limit, such as p90 = "15m"`, i+1)
		}
	}
	return nil
}

// hasLimit reports whether any key is set besides those that say what the budget is for.
func (b Budget) hasLimit() bool {
	withoutLimits := Budget{Job: b.Job, Workflow: b.Workflow, Artifacts: b.Artifacts}
	return !reflect.DeepEqual(b, withoutLimits)
}
