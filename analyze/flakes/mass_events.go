package flakes

import (
	"fmt"
	"slices"

	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/internal/collect"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// MassFailure is a run in which many tests of some lanes began to miss together.
type MassFailure struct {
	RunID  int64    `json:"run_id"`
	At     utc.Time `json:"at"`
	Branch string   `json:"branch"`
	Fork   bool     `json:"fork,omitzero"`
	Lanes  []string `json:"lanes"`
	Misses int      `json:"misses"`
	// Recovered counts the misses that passed on a retry or a re-run.
	Recovered  int    `json:"recovered"`
	Executions int    `json:"executions"`
	Pattern    string `json:"pattern"` // of the commonest message
}

func describeMassFailures(counted []*report) []*MassFailure {
	return collect.Map(massFailuresByRun(counted), describeMassFailure)
}

// massFailuresByRun gathers the reports that are mass failures, a run at a time.
func massFailuresByRun(all []*report) [][]*report {
	var events [][]*report
	for _, r := range all {
		if !r.mass {
			continue
		}
		if len(events) == 0 || events[len(events)-1][0].Run != r.Run {
			events = append(events, nil)
		}
		events[len(events)-1] = append(events[len(events)-1], r)
	}
	return events
}

func describeMassFailure(event []*report) *MassFailure {
	// Normalising is slow, and this many different messages are enough to tell the commonest.
	const mostMessages = 50
	run := event[0].Run
	failure := &MassFailure{RunID: run.ID, At: run.Created, Branch: run.Branch, Fork: run.Fork}
	messages := map[string]int{}
	for _, r := range event {
		failure.Lanes = append(failure.Lanes, r.lane.name)
		failure.Misses += len(r.misses)
		failure.Recovered += r.recovered()
		failure.Executions += r.knownExecutions()
		for _, m := range r.misses {
			if m.message != "" && (len(messages) < mostMessages || messages[m.message] > 0) {
				messages[m.message]++
			}
		}
	}
	patterns := map[string]int{NoMessage: 0}
	for message, count := range messages {
		patterns[Normalise(message)] += count
	}
	failure.Pattern = collect.Commonest(patterns)[0]
	return failure
}

// isStorm reports whether a mass failure points at the machines. One that stays failing on a branch is more likely
// that change's own fault.
func isStorm(event []*report) bool {
	mostlyRecovered := func(r *report) bool { return 2*r.recovered() > len(r.misses) }
	run := event[0].Run
	return !run.Fork && (run.OnDefault || slices.ContainsFunc(event, mostlyRecovered))
}

// massFailureAlerts warns of each workflow that had storms in two or more runs of the last week.
func (m *moment) massFailureAlerts() alert.List {
	const fewestStorms = 2
	var storms history.Runs
	for _, event := range massFailuresByRun(reportsWithin(m.reports.all, m.lookBack)) {
		if isStorm(event) {
			storms = append(storms, event[0].Run)
		}
	}
	var alerts alert.List
	byWorkflow := storms.ByWorkflow()
	for _, workflow := range collect.SortedKeys(byWorkflow) {
		runs := byWorkflow[workflow]
		week := runs.Within(m.Last(history.Week))
		if len(week) < fewestStorms {
			continue
		}
		first := len(runs) - 1
		for first > 0 && runs[first].Created-runs[first-1].Created <= history.Week {
			first--
		}
		a := alert.Alert{
			Rule:    alert.MassFailures,
			Subject: workflow,
			Message: fmt.Sprintf("Many tests began to fail together in %s of the last 7 days, last in run %d. "+
				"Look for a cause that they share, such as a slow machine or server.",
				words.Count(len(week), "run"), week[len(week)-1].ID),
			Since: runs[first].Created,
		}
		// Storms that began before the look-back would get another first run each night.
		if runs[first].Created-history.Week > m.lookBack.Since {
			a.Episode = runs[first].ID
		}
		alerts.Raise(a)
	}
	return alerts
}
