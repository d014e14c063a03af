package budget

import (
	"fmt"
	"slices"

	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/internal/config"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// checkName warns of a glob that matches no job of the look-back, or jobs that are in use in several workflows.
// It says nothing until the harvest has caught up.
func checkName(v history.View, want *config.Budget, subjects []*subject, alerts *alert.List) {
	matched := false
	var workflows []string
	var firstMatches []utc.Time
	for _, s := range subjects {
		recent := matchesWithin(s.matches, v.Last(history.LookBack))
		if len(recent) > 0 {
			matched = true
		}
		// A fork can add any workflow.
		firstOwn := slices.IndexFunc(recent, func(m match) bool { return !m.run.Fork })
		if firstOwn >= 0 && !s.retired {
			workflows = append(workflows, s.workflow)
			firstMatches = append(firstMatches, recent[firstOwn].run.Created)
		}
	}
	ambiguous := len(workflows) > 1
	if matched && !ambiguous || !v.Settled() {
		return
	}

	a := alert.Alert{Rule: alert.ConfigUnmatched, Subject: string(want.Job), Detail: "budget.job"}
	switch {
	case ambiguous:
		slices.Sort(firstMatches)
		a.Since = firstMatches[1]
		a.Message = fmt.Sprintf("This budget matches jobs of %s, and is judged in each. Set its workflow to name one.",
			words.List(workflows, 3))
	case want.Workflow != "":
		a.Detail += " in " + want.Workflow
		a.Since = v.Recent()[0].Created
		a.Message = fmt.Sprintf("This budget matches no job of %s in the last 90 days.", want.Workflow)
	default:
		a.Since = v.Recent()[0].Created
		a.Message = "This budget matches no job of the last 90 days."
	}
	alerts.Raise(a)
}
