package runners

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/internal/collect"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// State is how a runner stands with a job that it has failed.
type State string

// The states.
const (
	Failing State = "failing"
	Mended  State = "mended"
	Retired State = "retired" // the job no longer runs on it
	Unknown State = "unknown" // the runs that are still to be fetched could show it mended
)

// Runner is a named runner on which a job has failed far more often than on others.
type Runner struct {
	Runner   string `json:"runner"`
	Workflow string `json:"workflow"`
	Job      string `json:"job"`
	// Runs and Failed count the job on this runner, in the window.
	Runs   int   `json:"runs"`
	Failed int   `json:"failed"`
	State  State `json:"state"`
	Spell  Spell `json:"spell"`
}

// Spell is the evidence against a runner: the job on it and on the others, from its first failure to its last.
type Spell struct {
	From         utc.Time `json:"from"`
	To           utc.Time `json:"to"`
	Runs         int      `json:"runs"`
	Failed       int      `json:"failed"`
	OthersRuns   int      `json:"others_runs"`
	OthersFailed int      `json:"others_failed"`
	FailedRunIDs []int64  `json:"failed_run_ids"` // the newest
}

const failedRunsKept = 5

// Judge lists the runners that are failing, and then those that were in the window, each with the most failures first.
// It raises one alert for each runner that is failing.
func Judge(v history.View) ([]Runner, alert.List) {
	var failing, former []Runner
	for _, s := range findSpells(v) {
		row := s.row(v)
		if row.State == Failing {
			failing = append(failing, row)
		} else if row.Failed > 0 && row.Spell.To >= v.Window.Since {
			former = append(former, row)
		}
	}
	slices.SortFunc(failing, worstFirst)
	slices.SortFunc(former, worstFirst)

	byRunner := map[string][]Runner{}
	for _, row := range failing {
		byRunner[row.Runner] = append(byRunner[row.Runner], row)
	}
	var alerts alert.List
	for _, runner := range collect.SortedKeys(byRunner) {
		alerts.Raise(alertOf(v, byRunner[runner]))
	}
	return slices.Concat(failing, former), alerts
}

func worstFirst(a, b Runner) int {
	return cmp.Or(
		cmp.Compare(b.Spell.Failed, a.Spell.Failed),
		strings.Compare(a.Runner, b.Runner),
		strings.Compare(a.Workflow, b.Workflow),
		strings.Compare(a.Job, b.Job),
	)
}

func (s *spell) row(v history.View) Runner {
	counted := tallyOf(collect.Filter(s.all, func(t turn) bool { return v.Counts(t.run) }))
	during := tallyOf(s.during)
	return Runner{
		Runner:   s.runner,
		Workflow: s.job.Workflow,
		Job:      s.job.Name,
		Runs:     counted.Trials,
		Failed:   counted.Events,
		State:    s.state(v),
		Spell: Spell{
			From:         s.span().Since,
			To:           s.span().Until,
			Runs:         during.Trials,
			Failed:       during.Events,
			OthersRuns:   s.others.Trials,
			OthersFailed: s.others.Events,
			FailedRunIDs: collect.Last(slices.Compact(s.failedRuns().IDs()), failedRunsKept),
		},
	}
}

// alertOf is the alert about one runner, given its failing jobs with the worst first.
func alertOf(v history.View, rows []Runner) alert.Alert {
	worst := rows[0].Spell
	a := alert.Alert{
		Rule:    alert.RunnerFailing,
		Subject: rows[0].Runner,
		Message: fmt.Sprintf("Since %s, %s has failed %d of %d times on it, and %d of %s on other runners.",
			worst.From.Date(), rows[0].Job, worst.Failed, worst.Runs,
			worst.OthersFailed, words.Count(worst.OthersRuns, "time")),
		Since: slices.Min(collect.Map(rows, func(row Runner) utc.Time { return row.Spell.From })),
	}
	if len(rows) > 1 {
		others := collect.Map(rows[1:], func(row Runner) string { return row.Job })
		a.Message += fmt.Sprintf(" It also fails %s.", words.List(others, 3))
	}
	// A spell that reaches back to the start of the look-back would get another first failure each night.
	if v.Last(history.LookBack - history.Week).Holds(a.Since) {
		a.Episode = int64(a.Since)
	}
	return a
}
