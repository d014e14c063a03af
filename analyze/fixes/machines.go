package fixes

import (
	"cmp"
	"slices"

	"almanac/analyze/alert"
	"almanac/analyze/flakes"
	"almanac/analyze/harm"
	"almanac/analyze/history"
	"almanac/analyze/runners"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

func (r *ranker) alertsOf(rule alert.Rule) alert.List {
	return collect.Filter(r.found.Alerts, func(a alert.Alert) bool { return a.Rule == rule })
}

// runnerFixes lists the runners that are failing. The failures on one that has been mended are still its own.
func (r *ranker) runnerFixes() []Fix {
	byRunner := map[string][]history.Failure{}
	onBadRunner := r.claim(r.failures, func(f history.Failure) bool {
		return slices.ContainsFunc(r.found.Runners, func(bad runners.Runner) bool {
			spell := utc.Span{Since: bad.Spell.From, Until: bad.Spell.To}
			during := spell.Holds(f.Run.Created) || spell.Holds(f.Job.Started) || spell.Holds(f.Job.Completed)
			return during && bad.Runner == f.Job.Runner && bad.Workflow == f.Run.Workflow && bad.Job == f.Job.Name
		})
	})
	for _, f := range onBadRunner {
		byRunner[f.Job.Runner] = append(byRunner[f.Job.Runner], f)
	}
	var fixes []Fix
	for _, a := range r.alertsOf(alert.RunnerFailing) {
		fix := Fix{Kind: Runner, Name: a.Subject, Explanation: a.Message, Harm: harmOf(byRunner[a.Subject])}
		fixes = append(fixes, r.withCommonestCause(fix, byRunner[a.Subject]))
	}
	return fixes
}

// massFailureFixes lists the workflows that keep having mass failures.
func (r *ranker) massFailureFixes() []Fix {
	events := map[int64]*flakes.MassFailure{}
	for _, event := range r.found.Flakes.MassFailures {
		if event.Recovered > 0 {
			events[event.RunID] = event
		}
	}
	taken := r.claim(r.failures, func(f history.Failure) bool { return events[f.Run.ID] != nil && f.Recovered() })
	var fixes []Fix
	for _, a := range r.alertsOf(alert.MassFailures) {
		fix := Fix{Kind: MassFailures, Name: a.Subject, Explanation: a.Message}
		isOwn := func(run *history.Run) bool { return events[run.ID] != nil && run.Workflow == a.Subject && !run.Fork }
		fix.Harm = harmOf(collect.Filter(taken, func(f history.Failure) bool { return isOwn(f.Run) }))
		// Tests can also recover within their job, which then has not failed.
		for _, run := range r.view.Counted.Where(isOwn) {
			fix.Harm.Hit(run, false)
			fix.Cause = events[run.ID].Pattern
		}
		fixes = append(fixes, fix)
	}
	return fixes
}

// queueFixes lists the labels whose jobs wait too long. A run's harm is its longest wait past the limit.
func (r *ranker) queueFixes() []Fix {
	alerts := r.alertsOf(alert.QueueWait)
	if len(alerts) == 0 {
		return nil
	}
	limit := r.view.Config.Runtime.QueueWait.Seconds()
	harms := map[string]*harm.Harm{}
	for run, attempt := range r.view.Counted.Attempts() {
		longest := map[string]float64{}
		for _, job := range attempt.Jobs {
			if seconds, known := job.Wait(); known && seconds > limit {
				labels := cmp.Or(job.Labels, runners.NoLabels)
				longest[labels] = max(longest[labels], seconds)
			}
		}
		for labels, seconds := range longest {
			h := collect.Entry(harms, labels)
			h.Hit(run, false)
			h.WaitSeconds += seconds - limit
		}
	}
	return collect.Map(alerts, func(a alert.Alert) Fix {
		return Fix{Kind: Queue, Name: a.Subject, Explanation: a.Message, Harm: *collect.Entry(harms, a.Subject)}
	})
}
