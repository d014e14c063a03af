package cost

// This file holds the savings that need someone to act, and no YAML.

import (
	"fmt"
	"slices"

	"almanac/analyze/history"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// rerunOnlyFailures proposes to re-run only the failed jobs, where people re-run all.
func (w *workflow) rerunOnlyFailures() []proposal {
	const fewestRuns = 3
	var cuts []cut
	for _, r := range w.runs {
		if !w.view.Counts(r) {
			continue
		}
		for i := 1; i < len(r.Attempts); i++ {
			cuts = append(cuts, passedAndRanAgain(r, r.Attempts[i-1], r.Attempts[i])...)
		}
	}
	runs := len(runIDs(cuts))
	if runs < fewestRuns {
		return nil
	}
	return []proposal{{
		Saving: Saving{
			Kind:  WholeReruns,
			Title: "Re-run only the failed jobs",
			Evidence: fmt.Sprintf("In %s, a re-run within a day of a failure repeated %s that had passed.",
				words.Count(runs, "run"), words.Count(len(cuts), "job")),
			Remedy: "Choose “Re-run failed jobs” and not “Re-run all jobs”, or run gh run rerun --failed.",
		},
		cuts: cuts,
	}}
}

// passedAndRanAgain cuts the jobs of a re-run that had passed in the red attempt before it. It spares those that may
// need a failed job, since GitHub re-runs them too, and a re-run long after, which is a fresh test of everything.
func passedAndRanAgain(r *history.Run, red, again *history.Attempt) []cut {
	if !red.Red() || again.Number != red.Number+1 || again.Started-red.End() > utc.Day {
		return nil
	}
	// A re-run that carried a job over was a partial one.
	if slices.ContainsFunc(again.Jobs, func(j *history.Job) bool { return j.CarriedOver }) {
		return nil
	}
	firstFailure := red.End()
	for _, j := range red.Jobs {
		if j.Failed() || j.Cancelled() {
			firstFailure = min(firstFailure, j.Completed)
		}
	}
	independent := map[string]bool{}
	for _, j := range red.Jobs {
		independent[j.Name] = j.Succeeded() && !j.Summary && j.Queued() < firstFailure
	}
	var cuts []cut
	for _, j := range again.Jobs {
		if j.Ran() && independent[j.Name] {
			cuts = append(cuts, cutWhole(r, j))
		}
	}
	return cuts
}

// mendSchedule proposes to mend or stop a schedule whose every run has been red for two weeks, and at least five times.
// Its worth is the runs after the first week, by when the news had been told.
func (w *workflow) mendSchedule() []proposal {
	const fewestRed = 5
	var streak history.Runs
	for _, r := range w.runs {
		switch {
		case r.Event != history.Schedule:
		case r.Latest().Red():
			streak = append(streak, r)
		case r.Latest().Outcome == history.Succeeded:
			streak = nil
		}
	}
	if len(streak) < fewestRed || !w.view.StillInUse(streak.Times(), history.Week) {
		return nil
	}
	began := streak[0].Created
	if streak[len(streak)-1].Created-began < 2*history.Week {
		return nil
	}
	var cuts []cut
	for r, j := range streak.Jobs() {
		if j.Ran() && r.Created >= began+history.Week && w.view.Counts(r) {
			cuts = append(cuts, cutWhole(r, j))
		}
	}
	runs := words.Count(len(streak), "scheduled run")
	return []proposal{{
		Saving: Saving{
			Kind:     RedSchedule,
			Title:    "Mend or pause a schedule that always fails",
			Evidence: fmt.Sprintf("Its last %s were red, since %s.", runs, began.Date()),
			Remedy:   "Mend it, or take out its schedule until someone can. The worth is that of a pause after a week.",
		},
		cuts: cuts,
	}}
}
