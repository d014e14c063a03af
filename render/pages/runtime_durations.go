package pages

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/analyze/timing"
	"almanac/render/doc"
)

func (l layout) workflowsSection() doc.Section {
	columns := l.durationColumns(workflowMeaning)
	return doc.Section{
		ID:    "workflows",
		Title: "Workflows",
		Note: "Successful attempts that ran every job, from start to last job, waits for a runner included. " +
			"The trend sets the later half of them against the earlier.",
		Table: columns.AnchoredTable(costliestFirst(l.Runtime.Workflows), timedAnchor("workflow")),
	}
}

func (l layout) jobsSection() doc.Section {
	columns := l.durationColumns(jobAndWorkflowMeaning)
	columns = append(columns, doc.Column[*timing.Timed]{
		Heading:    "Finished last",
		Definition: "In how many successful attempts this job was the last to end, summary jobs aside.",
		Cell:       func(t *timing.Timed) doc.Cell { return outOf(t.FinishedLast, t.Attempts) },
	})
	return doc.Section{
		ID:    "jobs",
		Title: "Jobs",
		Note:  "Successful jobs, the costliest first. The job that finishes last is the one that people wait for.",
		Table: columns.AnchoredTable(costliestFirst(l.Runtime.Jobs), timedAnchor("job")),
	}
}

func (l layout) stepsSection() doc.Section {
	columns := l.durationColumns("The step, and under it its workflow and its job.")
	return doc.Section{
		ID:    "steps",
		Title: "Slow steps",
		Note:  "The slowest steps of successful jobs, those that took most time in all first.",
		Table: columns.AnchoredTable(costliestFirst(l.Runtime.Steps), timedAnchor("step")),
	}
}

// costliestFirst sorts a copy, so that something slow but rare does not come before what takes the time.
func costliestFirst(all []*timing.Timed) []*timing.Timed {
	return slices.SortedStableFunc(slices.Values(all), func(a, b *timing.Timed) int {
		return cmp.Compare(b.TotalSeconds, a.TotalSeconds)
	})
}

// timedAnchor makes the anchors of one table of workflows, jobs or steps.
func timedAnchor(prefix string) func(*timing.Timed) string {
	return func(t *timing.Timed) string { return rowAnchor(prefix, t.Workflow, t.Job, t.Step) }
}

// durationColumns are those that workflows, jobs and steps share. It takes the definition of their names.
func (l layout) durationColumns(nameMeaning string) doc.Columns[*timing.Timed] {
	durations := func(t *timing.Timed) stats.Spread { return t.Spread }
	return doc.Columns[*timing.Timed]{
		{Heading: "Name", Definition: nameMeaning, Cell: l.timedName},
		{
			Heading:    "Minutes in all",
			Definition: "The time of all its successes together.",
			Cell:       func(t *timing.Timed) doc.Cell { return minutes(t.TotalSeconds) },
		},
		{
			Heading:    "Successes",
			Definition: "How many successes were timed.",
			Cell:       func(t *timing.Timed) doc.Cell { return doc.Int(t.N) },
		},
		p50Column(durations),
		p90Column(durations),
		{
			Heading:    "Trend",
			Definition: "By how much the median of the later half of them differs from that of the earlier half.",
			Cell:       func(t *timing.Timed) doc.Cell { return doc.Number(t.Trend, formatTrend).In(doc.AsFraction) },
		},
		{
			Heading:    "Lasting change",
			Definition: "The median before and after each lasting change, and the days within which it came.",
			Cell:       newestShifts,
		},
		{
			Heading:    "Slowest run",
			Definition: "The run in which it took longest.",
			Cell:       func(t *timing.Timed) doc.Cell { return doc.Runs(t.SlowestRun) },
		},
	}
}

// formatTrend writes a fraction as a whole percentage, with its sign.
func formatTrend(fraction float64) string {
	return fmt.Sprintf("%+d%%", int(math.Round(100*fraction)))
}

// timedName names a workflow, a job or a step, and under it what that is part of.
func (l layout) timedName(t *timing.Timed) doc.Cell {
	link := l.profileLink(history.JobKey{Workflow: t.Workflow, Name: t.Job})
	switch {
	case t.Step != "":
		return doc.Name(t.Step).To(link).With(t.Workflow + " / " + t.Job)
	case t.Job != "":
		return doc.Name(t.Job).To(link).With(t.Workflow)
	}
	return doc.Name(t.Workflow).To(link)
}
