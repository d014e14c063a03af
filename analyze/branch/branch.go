// Package branch follows each job of the default branch through its commits, to tell when the branch was red and why.
package branch

import (
	"fmt"
	"slices"

	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/analyze/verdict"
	"almanac/internal/collect"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// Branch is the default branch's history up to a view's present. No filter applies to it.
type Branch struct {
	view history.View
	// commits has the first run of each commit, by commitIndex.
	commits   history.Runs
	counted   history.Runs // the pushes' runs of the workflows that count
	timelines []*timeline
	periods   []*period
}

// Follow builds the branch's history. It reads further back than the view for as long as the branch is red
// at the oldest commit that it has, so that a period's start does not depend on the window.
func Follow(v history.View) (*Branch, error) {
	runs := v.Runs.Within(utc.Span{Until: v.Present()})
	for since := v.Span.Since; ; since -= history.LookBack {
		b := followRuns(v, runs)
		earlier := utc.Span{Since: since - history.LookBack, Until: since - utc.Second}
		if !b.beganOutOfSight(since) || len(v.Source.Days(utc.Spans{earlier})) == 0 {
			return b, nil
		}
		earlierRuns, err := v.EarlierOnDefault(earlier)
		if err != nil {
			return nil, err
		}
		runs = slices.Concat(earlierRuns, runs)
	}
}

func followRuns(v history.View, runs history.Runs) *Branch {
	b := &Branch{view: v}
	indexes := map[string]commitIndex{}
	for _, r := range runs {
		if !r.OnDefault || r.Event != history.Push {
			continue
		}
		if _, known := indexes[r.SHA]; !known {
			indexes[r.SHA] = commitIndex(len(b.commits))
			b.commits = append(b.commits, r)
		}
		if verdict.Counts(r.Workflow, &v.Config.Verdicts) {
			b.counted = append(b.counted, r)
		}
	}
	var spells []*spell
	byWorkflow := b.counted.ByWorkflow()
	for _, workflow := range collect.SortedKeys(byWorkflow) {
		t := followWorkflow(byWorkflow[workflow], indexes, v.Present(), v.Known())
		b.timelines = append(b.timelines, t)
		spells = append(spells, t.spells...)
	}
	b.periods = joinSpells(spells)
	return b
}

// beganOutOfSight reports whether a period that reaches into the window may have begun before the runs that were read.
func (b *Branch) beganOutOfSight(readSince utc.Time) bool {
	return slices.ContainsFunc(b.shownPeriods(), func(p *period) bool {
		return originOf(p.spells).lastGreen == noCommit && p.from < readSince+retirement
	})
}

func (b *Branch) shownPeriods() []*period {
	return collect.Filter(b.periods, func(p *period) bool { return p.to == 0 || p.to >= b.view.Window.Since })
}

// failing lists the spells that last, oldest first.
func (b *Branch) failing() []*spell {
	if len(b.periods) == 0 {
		return nil
	}
	return collect.Filter(b.periods[len(b.periods)-1].spells, func(s *spell) bool { return s.to == 0 })
}

// lastKnown is how the branch stood after the runs that are known. It is nil if none was red or a success.
func (b *Branch) lastKnown() *verdict.Verdict {
	if len(b.failing()) > 0 {
		return new(verdict.Red)
	}
	if slices.ContainsFunc(b.timelines, func(t *timeline) bool { return t.newestGreen.attempt != nil }) {
		return new(verdict.Green)
	}
	return nil
}

// latest is how the branch stands at the present. It is nil if that is not known.
func (b *Branch) latest() *verdict.Verdict {
	if len(b.counted) == 0 || !b.view.ListedSince(b.counted[len(b.counted)-1].Created) {
		return nil
	}
	if len(b.failing()) == 0 && slices.ContainsFunc(b.timelines, (*timeline).mayHideAFailure) {
		return nil
	}
	return b.lastKnown()
}

// mayHideAFailure reports whether a cancelled attempt after the newest success has jobs that are still to be fetched.
func (t *timeline) mayHideAFailure() bool {
	return slices.ContainsFunc(t.endings, func(e ending) bool {
		return e.commit > t.newestGreen.commit && e.attempt.Outcome == history.Stopped && e.run.AwaitsJobs()
	})
}

// Unknown reports whether the branch has been pushed to lately, and how it stands is not known.
func (b *Branch) Unknown() bool {
	return len(b.counted.Within(b.view.Last(retirement))) > 0 && b.latest() == nil
}

// FailingWorkflows names the workflows that have a failing job.
func (b *Branch) FailingWorkflows() []string {
	return collect.Map(b.failing(), func(s *spell) string { return s.job.Workflow })
}

// DefaultBranch is the record's figures about the default branch.
type DefaultBranch struct {
	Name   string `json:"name"`
	Pushes int    `json:"pushes"` // in the window
	// Latest is red or green at the present, or nil if that is not known. LastKnown is the same at the last harvest.
	Latest    *verdict.Verdict `json:"latest"`
	LastKnown *verdict.Verdict `json:"last_known"`
	// Failing is the jobs that made it red then, the longest failing first.
	Failing    []FailingJob `json:"failing_jobs"`
	RedSeconds *float64     `json:"red_seconds"`
	RedPeriods []RedPeriod  `json:"red_periods"` // those that reach into the window, oldest first
}

// Figures describes the branch over the window, and at the present.
func (b *Branch) Figures() DefaultBranch {
	out := DefaultBranch{
		Name:       b.view.State.DefaultBranch,
		Pushes:     len(b.commits.Within(b.view.Window)),
		Latest:     b.latest(),
		LastKnown:  b.lastKnown(),
		Failing:    collect.Map(b.failing(), b.describeJob),
		RedPeriods: collect.Map(b.shownPeriods(), b.describePeriod),
	}
	if out.LastKnown != nil || len(out.RedPeriods) > 0 {
		out.RedSeconds = new(0.0)
	}
	for _, p := range out.RedPeriods {
		*out.RedSeconds += p.Seconds
	}
	return out
}

// Alerts warns while the branch is known to be red. The message is about the jobs that are still failing.
func (b *Branch) Alerts() alert.List {
	if latest := b.latest(); latest == nil || *latest != verdict.Red {
		return nil
	}
	current := b.periods[len(b.periods)-1]
	failing := b.failing()
	began := originOf(failing)
	var alerts alert.List
	alerts.Raise(alert.Alert{
		Rule:    alert.DefaultBranchRed,
		Subject: b.view.State.DefaultBranch,
		Message: fmt.Sprintf(
			"Failing: %s. %s",
			words.List(collect.Map(failing, quotedName), 3),
			b.describeOrigin(began),
		),
		Since:   current.from,
		Episode: current.spells[0].failures[0].run.ID,
	})
	return alerts
}

func (b *Branch) describeOrigin(o origin) string {
	first := o.firstRed.run
	suspects := b.suspects(o)
	if len(suspects) == 0 {
		return fmt.Sprintf("It failed at %s on %s, and no earlier pass is known.",
			words.Short(first.SHA), first.Created.Date())
	}
	return fmt.Sprintf("It began on %s, with %s.", first.Created.Date(), history.NameSuspects(suspects))
}

// quotedName sets a name apart in a list, as the names of jobs have commas of their own.
func quotedName(s *spell) string {
	return "“" + nameOf(s) + "”"
}
