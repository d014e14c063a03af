// Package weeks sums up all that the store holds, week by week.
package weeks

import (
	"slices"

	"almanac/analyze/cost"
	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/analyze/timing"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// firstMonday is the first after the Unix epoch.
const firstMonday = 4 * utc.Day

// Week is the runs that pass the filter and were created from one Monday to the next, in UTC.
type Week struct {
	Monday utc.Time
	// Partial is set if the week has not ended, if the store begins after its Monday, or if some of its runs or jobs
	// are not harvested.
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

// Follow lists the weeks from the first that has a run up to the present, oldest first. Those that begin before the
// view's history come from memory or else from the store. It also returns their summaries, for a later report's memory.
func Follow(v history.View, memory Memory) ([]Week, []Summary, error) {
	days := v.Source.Days(utc.Spans{{Until: v.Present()}})
	if len(days) == 0 {
		return nil, nil, nil
	}
	firstInView := mondayOf(max(days[0], v.Span.Since+history.Week-utc.Second))
	var weeks []Week
	var summaries []Summary
	if days[0] < firstInView {
		for start := BlockStart(days[0]); start < firstInView; start += blockLength {
			end := min(start+blockLength, firstInView) - utc.Second
			summary, err := memory.summarise(v, utc.Span{Since: start, Until: min(end, v.Present())})
			if err != nil {
				return nil, nil, err
			}
			summaries = append(summaries, summary)
			weeks = append(weeks, summary.Weeks...)
		}
	}
	weeks = append(weeks, describeEach(v.History, utc.Span{Since: firstInView, Until: v.Present()})...)
	for len(weeks) > 0 && weeks[0].Runs == 0 {
		weeks = weeks[1:]
	}
	for i := range weeks {
		whole := weekFrom(weeks[i].Monday)
		// A store begins where GitHub's own history did, which is seldom on a Monday.
		beginsLate := i == 0 && !slices.Contains(days, whole.Since)
		isCut := beginsLate || whole.Until > v.Present()
		weeks[i].Partial = weeks[i].Partial || isCut || len(v.Gaps(whole)) > 0
	}
	return weeks, summaries, nil
}

func mondayOf(t utc.Time) utc.Time {
	return t - (t+history.Week-firstMonday)%history.Week
}

func weekFrom(monday utc.Time) utc.Span {
	return utc.Span{Since: monday, Until: monday + history.Week - utc.Second}
}

// describeEach describes the weeks of a span that begins on a Monday.
func describeEach(h *history.History, span utc.Span) []Week {
	var weeks []Week
	for monday := span.Since; monday <= span.Until; monday += history.Week {
		weeks = append(weeks, describe(h.At(weekFrom(monday).Clip(span))))
	}
	return weeks
}

// describe describes the week that is a view's window. It is Partial only if some of its runs lack jobs.
func describe(v history.View) Week {
	runs := v.Counted
	lacksJobs := len(runs.Where((*history.Run).AwaitsJobs)) > 0
	pushes := runs.Where(func(r *history.Run) bool { return r.OnDefault && r.Event == history.Push })
	week := Week{
		Monday:       v.Window.Since,
		Partial:      lacksJobs,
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
			waits = collect.Append(waits, seconds)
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
