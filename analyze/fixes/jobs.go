package fixes

// This file holds what the jobs' times and conclusions show by themselves, with no log, report or re-run.

import (
	"fmt"
	"slices"

	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/analyze/timing"
	"almanac/internal/collect"
	"almanac/internal/joblog"
	"almanac/internal/words"
)

// slowdownFixes lists the jobs that have become slower. Those that did so together are one fix, under the name of
// the one that slowed most.
func (r *ranker) slowdownFixes() []Fix {
	var fixes []Fix
	placeOfGroup := map[string]int{}
	others := map[int]int{}
	for _, a := range r.alertsOf(alert.RuntimeShift) {
		lost := r.secondsLostTo(a)
		if lost == 0 {
			continue
		}
		if place, known := placeOfGroup[a.Group]; known && a.Group != "" {
			fixes[place].Harm.LostSeconds += lost
			others[place]++
			continue
		}
		placeOfGroup[a.Group] = len(fixes)
		fix := Fix{Kind: Slowdown, Name: a.Subject, Workflow: a.Detail, Explanation: a.Message}
		fix.Harm.LostSeconds = lost
		fixes = append(fixes, fix)
	}
	for place, count := range others {
		fixes[place].Explanation += fmt.Sprintf(" %s slowed with it.", words.Count(count, "other job"))
	}
	return fixes
}

// secondsLostTo estimates what a job's slowdown has cost: the rise in its median, for each counted success since.
// It is 0 for the slowdown of a whole workflow.
func (r *ranker) secondsLostTo(a alert.Alert) float64 {
	isSlower := func(t *timing.Timed) bool { return t.Workflow == a.Detail && t.Job == a.Subject }
	job := slices.IndexFunc(r.found.Jobs, isSlower)
	if job < 0 {
		return 0
	}
	shifts := r.found.Jobs[job].Shifts
	first := slices.IndexFunc(shifts, func(s timing.Shift) bool { return s.To == a.Since })
	if first < 0 {
		return 0
	}
	lost := 0.0
	level := first
	for run, attempt := range r.view.Counted.Attempts() {
		if run.Workflow != a.Detail || run.Created < a.Since || !attempt.Passed(a.Subject) {
			continue
		}
		for level+1 < len(shifts) && shifts[level+1].To <= run.Created {
			level++
		}
		lost += shifts[level].After - shifts[first].Before
	}
	return lost
}

// unexplainedJobFixes lists the jobs that keep failing on many branches, with nothing to say why. Only a job that
// failed alone counts, since a change that is simply wrong tends to fail many.
func (r *ranker) unexplainedJobFixes() []Fix {
	const fewestBranches = 3
	byJob := map[history.JobKey][]history.Failure{}
	var keys []history.JobKey
	for _, f := range r.claim(r.failures, r.isAloneAndUnexplained) {
		key := f.Run.Key(f.Job)
		if byJob[key] == nil {
			keys = append(keys, key)
		}
		byJob[key] = append(byJob[key], f)
	}
	var fixes []Fix
	for _, key := range keys {
		own := byJob[key]
		branches := map[history.Change]bool{}
		for _, f := range own {
			branches[f.Run.Change()] = true
		}
		if len(branches) < fewestBranches || !r.stillHappens(own) || !r.ranOutsideForks(key) {
			continue
		}
		fix := Fix{Kind: Unexplained, Name: key.Name, Workflow: key.Workflow}
		fix.Explanation = fmt.Sprintf("It failed %s, on %d branches, while no other job did.",
			words.Count(len(own), "time"), len(branches))
		fix.Explanation += " The changes may be at fault." + nameCommonestStep(own)
		for _, f := range own {
			fix.Harm.Hit(f.Run, false)
			fix.Harm.LostSeconds += f.Job.Seconds()
		}
		fixes = append(fixes, fix)
	}
	return fixes
}

func (r *ranker) isAloneAndUnexplained(f history.Failure) bool {
	return f.Job.Ran() && r.view.Cause(f.Job).Kind == joblog.Unknown && len(f.Attempt.Failures()) == 1
}

// ranOutsideForks reports whether a job is the repository's own, as a fork can give a job any name.
func (r *ranker) ranOutsideForks(key history.JobKey) bool {
	isIt := func(j *history.Job) bool { return j.Name == key.Name }
	for run, attempt := range r.view.Counted.Attempts() {
		if !run.Fork && run.Workflow == key.Workflow && slices.ContainsFunc(attempt.Jobs, isIt) {
			return true
		}
	}
	return false
}

// nameCommonestStep is a sentence with a space before it, or "" if no step is known to have failed.
func nameCommonestStep(failures []history.Failure) string {
	steps := map[string]int{}
	for _, f := range failures {
		steps[f.Job.FailedStep()]++
	}
	if step := collect.Commonest(steps)[0]; step != "" {
		return fmt.Sprintf(" The step that fails most is “%s”.", step)
	}
	return ""
}
