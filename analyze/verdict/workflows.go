package verdict

import (
	"fmt"
	"slices"

	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/internal/collect"
	"almanac/internal/utc"
	"almanac/internal/words"
)

const (
	// failingSchedule is how many scheduled runs in a row must be red for an alert.
	failingSchedule = 2
	// failingWorkflow is that number for a workflow's runs of any event.
	failingWorkflow = 5
)

// redStreak is the red runs with which some runs end. Those that were neither red nor a success do not break it.
type redStreak struct {
	runs history.Runs // oldest first
	// newest is the newest run's attempt.
	newest *history.Attempt
	// began is when the oldest run failed.
	began utc.Time
	// afterSuccess is set if a success is known to have come before it.
	afterSuccess bool
}

func findRedStreak(runs history.Runs, at utc.Time) redStreak {
	var streak redStreak
	for _, r := range slices.Backward(runs) {
		a := r.LastEndedBy(at)
		if a == nil || !a.Decisive() {
			continue
		}
		if a.Outcome == history.Succeeded {
			streak.afterSuccess = true
			break
		}
		if streak.newest == nil {
			streak.newest = a
		}
		streak.runs = append(streak.runs, r)
		streak.began = a.End()
	}
	slices.Reverse(streak.runs)
	return streak
}

func (s *redStreak) alert(rule alert.Rule, kind string) alert.Alert {
	first := s.runs[0]
	a := alert.Alert{
		Rule:    rule,
		Subject: first.Workflow,
		Message: fmt.Sprintf("Its last %s were red, starting on %s. The newest ended in %s.",
			words.Count(len(s.runs), kind), first.Created.Date(), Explain(s.runs[len(s.runs)-1], s.newest)),
		Since: s.began,
	}
	// A streak whose start is out of sight would get another first run each night.
	if s.afterSuccess {
		a.Episode = first.ID
	}
	return a
}

// WorkflowAlerts warns of each workflow that is still in use and keeps failing. Those in reported are failing on the
// default branch, which has an alert of its own.
func WorkflowAlerts(v history.View, reported []string) alert.List {
	var alerts alert.List
	byWorkflow := v.Recent().ByWorkflow()
	for _, workflow := range collect.SortedKeys(byWorkflow) {
		runs := byWorkflow[workflow]
		scheduled := runs.Where(func(r *history.Run) bool { return r.Event == history.Schedule })
		streak := findRedStreak(scheduled, v.Present())
		if len(streak.runs) >= failingSchedule && v.StillInUse(scheduled.Times(), history.Week) {
			alerts.Raise(streak.alert(alert.ScheduledFailing, "scheduled run"))
			continue
		}
		if slices.Contains(reported, workflow) || v.Config.Verdicts.Advisory.Match(workflow) {
			continue
		}
		streak = findRedStreak(runs, v.Present())
		if separateTries(streak.runs) >= failingWorkflow && v.StillInUse(runs.Times(), history.Week) {
			alerts.Raise(streak.alert(alert.WorkflowFailing, "run"))
		}
	}
	return alerts
}

// separateTries counts runs, but those of one change under review only once, as it is often red by its own fault.
func separateTries(runs history.Runs) int {
	changes := map[history.Change]bool{}
	others := 0
	for _, r := range runs {
		if r.PerChange() && !r.OnDefault {
			changes[r.Change()] = true
		} else {
			others++
		}
	}
	return len(changes) + others
}
