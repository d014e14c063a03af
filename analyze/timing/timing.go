// Package timing judges how long CI takes and what it wastes. It also gathers the record's other figures about time,
// from the packages budget, pulls, runners and suites. docs/figures.md defines each.
package timing

import (
	"slices"

	"almanac/analyze/alert"
	"almanac/analyze/budget"
	"almanac/analyze/history"
	"almanac/analyze/pulls"
	"almanac/analyze/runners"
	"almanac/analyze/suites"
	"almanac/internal/utc"
)

// Runtime is the record's figures about time.
type Runtime struct {
	JobSeconds      float64 `json:"job_seconds"`
	RerunJobSeconds float64 `json:"rerun_job_seconds"`
	Waste           Waste   `json:"waste"`
	Daily           []Day   `json:"daily"`

	Workflows []*Timed         `json:"workflows"`
	Jobs      []*Timed         `json:"jobs"`
	Steps     []*Timed         `json:"steps"`
	Queues    []runners.Queue  `json:"queues"`
	Runners   []runners.Runner `json:"runners"`
	Budgets   []*budget.Budget `json:"budgets"`

	Pulls      pulls.Pulls        `json:"pull_requests"`
	MergeQueue *pulls.MergeQueue  `json:"merge_queue"`
	Duplicates *suites.Duplicates `json:"duplicates"`
	Suites     []*suites.Suite    `json:"suites"`

	workloads []runners.Workload
}

// Workloads is for the page of an organisation, which judges a runner by all its repositories.
func (rt *Runtime) Workloads() []runners.Workload { return rt.workloads }

// Day is the runner time of one day's runs.
type Day struct {
	Day             utc.Time `json:"day"`
	JobSeconds      float64  `json:"job_seconds"`
	RerunJobSeconds float64  `json:"rerun_job_seconds"`
	// CostliestRun took the most runner time. It is 0 if no job ran.
	CostliestRun int64 `json:"costliest_run,omitzero"`
}

// Judge describes the time of the counted runs, and raises the alerts that stand at the present.
func Judge(v history.View) (Runtime, alert.List, error) {
	now, err := judgePresent(v)
	if err != nil {
		return Runtime{}, nil, err
	}
	out := Runtime{
		Waste:      findWaste(v),
		Queues:     runners.Queues(v.Counted),
		Runners:    now.runners,
		Budgets:    now.budgets,
		Pulls:      pulls.Judge(v),
		MergeQueue: pulls.JudgeQueue(v),
		workloads:  runners.Workloads(v),
	}
	out.addRunnerTime(v.Counted)
	out.addDurations(v, now.levels)
	if out.Duplicates, err = now.duplicates.Counted(); err != nil {
		return Runtime{}, nil, err
	}
	if out.Suites, err = suites.Time(v); err != nil {
		return Runtime{}, nil, err
	}
	return out, now.alerts, nil
}

// Alerts is those of Judge, without the work of the figures.
func Alerts(v history.View) (alert.List, error) {
	now, err := judgePresent(v)
	return now.alerts, err
}

// present is how things stand, whatever the filter.
type present struct {
	alerts     alert.List
	budgets    []*budget.Budget
	runners    []runners.Runner
	levels     *levels
	duplicates *suites.DuplicateFinder
}

func judgePresent(v history.View) (present, error) {
	budgets, budgetAlerts, err := budget.Judge(v)
	if err != nil {
		return present{}, err
	}
	duplicates := suites.NewDuplicateFinder(v)
	duplicateAlerts, err := duplicates.Alerts()
	if err != nil {
		return present{}, err
	}
	failingRunners, runnerAlerts := runners.Judge(v)
	levels := findLevels(v)
	alerts := slices.Concat(
		budgetAlerts,
		runnerAlerts,
		runners.QueueAlerts(v),
		levels.alerts(),
		pulls.CostAlerts(v),
		pulls.QueueAlerts(v),
		duplicateAlerts,
	)
	return present{
		alerts:     alerts,
		budgets:    budgets,
		runners:    failingRunners,
		levels:     levels,
		duplicates: duplicates,
	}, nil
}

func (rt *Runtime) addRunnerTime(runs history.Runs) {
	calendar := runs.Calendar()
	for _, day := range calendar {
		rt.Daily = append(rt.Daily, Day{Day: day})
	}
	mostSeconds := map[*Day]float64{}
	for _, r := range runs {
		day := &rt.Daily[calendar.Index(r.Created)]
		seconds := history.JobSeconds(r.Attempts)
		if seconds > mostSeconds[day] {
			mostSeconds[day] = seconds
			day.CostliestRun = r.ID
		}
		day.JobSeconds += seconds
		day.RerunJobSeconds += history.JobSeconds(r.Reruns())
	}
	for _, day := range rt.Daily {
		rt.JobSeconds += day.JobSeconds
		rt.RerunJobSeconds += day.RerunJobSeconds
	}
}
