// Package weeks sums up all that the store holds, week by week.
package weeks

import (
	"almanac/analyze/cost"
	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/analyze/timing"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

const (
	// firstMonday is the first after the Unix epoch.
	firstMonday = 4 * utc.Day
	// readAtOnce bounds the memory that years of history take.
	readAtOnce = 8 * history.Week
)

// Week is the runs that pass the filter and were created from one Monday to the next, in UTC.
type Week struct {
	Monday utc.Time
	// Partial is set if the week has not ended, or if some of its runs or jobs are not harvested.
	Partial bool
	Runs    int
	// FirstAttempt is the share of the judged runs that were green at their first attempt.
	FirstAttempt stats.Estimate
	// OnDefault is the same for the default branch's pushes.
	OnDefault stats.Estimate
	// JobSeconds is the time on runners, and RerunSeconds the part of it in re-runs.
	JobSeconds   float64
	RerunSeconds float64
	Cost         cost.Amount
	Wait         stats.Spread // of jobs, for a runner
	// Executions counts those of tests in opening attempts, and Misses those of them that did not pass at once.
	Executions int
	Misses     int
	MissRate   stats.Estimate
	Workflows  map[string]Workflow
}

// Workflow is one workflow's week.
type Workflow struct {
	JobSeconds float64
	// Duration is of the successful attempts that ran every job.
	Duration stats.Spread
}

// Follow lists the weeks from the first that has a run up to the present, oldest first.
// It reads those that lie before the view's history from the store, a few at a time.
func Follow(v history.View) ([]Week, error) {
	days := v.Source.Days(utc.Spans{{Until: v.Present()}})
	if len(days) == 0 {
		return nil, nil
	}
	var weeks []Week
	var older *history.History
	for monday := mondayOf(days[0]); monday <= v.Present(); monday += history.Week {
		span := utc.Span{Since: monday, Until: min(monday+history.Week-utc.Second, v.Present())}
		h := v.History
		if monday < v.Span.Since {
			if older == nil || !older.Span.Holds(monday) {
				var err error
				if older, err = readFrom(v, monday); err != nil {
					return nil, err
				}
			}
			h = older
		}
		runs := h.At(span).Counted
		if len(runs) > 0 || len(weeks) > 0 {
			weeks = append(weeks, describe(v, monday, runs))
		}
	}
	return weeks, nil
}

func mondayOf(t utc.Time) utc.Time {
	return t - (t+history.Week-firstMonday)%history.Week
}

// readFrom reads some whole weeks, and none that the view already has whole.
func readFrom(v history.View, monday utc.Time) (*history.History, error) {
	end := min(monday+readAtOnce, mondayOf(v.Span.Since)+history.Week)
	span := utc.Span{Since: monday, Until: min(end-utc.Second, v.Present())}
	return history.Load(v.Source, v.State, v.Config, history.Scope{Runs: span, Filter: v.Filter})
}

func describe(v history.View, monday utc.Time, runs history.Runs) Week {
	whole := utc.Span{Since: monday, Until: monday + history.Week - utc.Second}
	lacksJobs := len(runs.Where((*history.Run).AwaitsJobs)) > 0
	pushes := runs.Where(func(r *history.Run) bool { return r.OnDefault && r.Event == history.Push })
	week := Week{
		Monday:       monday,
		Partial:      whole.Until > v.Present() || len(v.Gaps(whole)) > 0 || lacksJobs,
		Runs:         len(runs),
		FirstAttempt: firstAttemptRate(runs),
		OnDefault:    firstAttemptRate(pushes),
		Cost:         cost.NewMeter(v.History).Total(runs),
		Wait:         waitsOf(runs),
		Workflows:    map[string]Workflow{},
	}
	for _, r := range runs {
		executions, passed := r.Tests()
		week.Executions += executions
		week.Misses += executions - passed
		week.JobSeconds += history.JobSeconds(r.Attempts)
		week.RerunSeconds += history.JobSeconds(r.Reruns())
	}
	week.MissRate = stats.Rate(week.Misses, week.Executions)
	for name, own := range runs.ByWorkflow() {
		week.Workflows[name] = describeWorkflow(own)
	}
	return week
}

func firstAttemptRate(runs history.Runs) stats.Estimate {
	return stats.Rate(collect.Count(runs, (*history.Run).FirstAttemptGreen), collect.Count(runs, (*history.Run).Judged))
}

func waitsOf(runs history.Runs) stats.Spread {
	var waits []float64
	for _, j := range runs.Jobs() {
		if seconds, known := j.Wait(); known {
			waits = append(waits, seconds)
		}
	}
	return stats.SpreadOf(waits)
}

func describeWorkflow(runs history.Runs) Workflow {
	var workflow Workflow
	var durations []float64
	for _, a := range runs.Attempts() {
		workflow.JobSeconds += a.JobSeconds()
		if seconds, whole := timing.WholeSeconds(a); whole {
			durations = append(durations, seconds)
		}
	}
	workflow.Duration = stats.SpreadOf(durations)
	return workflow
}
