package pages

import (
	"fmt"

	"almanac/analyze/verdict"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render/doc"
)

func (l layout) verdictsPage() doc.Page {
	page := doc.Page{
		Path:  VerdictsPath,
		Title: "Verdicts",
		Lead:  describeRuns(&l.Runs) + " " + describeHeads(&l.Heads.Heads),
		Sections: []doc.Section{
			l.runColoursSection(),
			l.headVerdictsSection(),
			l.cohortsSection(),
			l.byWorkflowSection(),
			l.redPeriodsSection(),
			l.backstopsSection(),
			l.notGreenSection(),
			l.timeoutsSection(),
		},
	}
	if l.Runs.Total == 0 && len(l.Heads.Backstops) == 0 {
		page.Off = "No runs in this window: run almanac harvest, or widen --since."
	}
	return page
}

func describeRuns(r *verdict.Runs) string {
	return fmt.Sprintf("Of %s, %s were green, %s yellow and %s red.",
		words.Count(r.Total, "run"), words.Int(r.Green), words.Int(r.Yellow), words.Int(r.Red))
}

func (l layout) runColoursSection() doc.Section {
	return doc.Section{
		ID:    "run-colours",
		Title: "Runs by colour",
		Note:  "A pass after any retry is yellow, never green.",
		Half:  true,
		Chart: l.runColoursChart(),
	}
}

func (l layout) runColoursChart() *doc.Chart {
	type day = verdict.DayColours
	cancelledOrOther := func(d day) float64 { return float64(d.Cancelled + d.Other) }
	bars := dailyBars[day]{
		unit: doc.UnitCount,
		date: func(d day) utc.Time { return d.Day },
		layers: []layer[day]{
			{name: "green", tone: doc.Good, value: func(d day) float64 { return float64(d.Green) }},
			{name: "yellow", tone: doc.Warn, value: func(d day) float64 { return float64(d.Yellow) }},
			{name: "red", tone: doc.Bad, value: func(d day) float64 { return float64(d.Red) }},
			{name: "cancelled or other", tone: doc.Muted, value: cancelledOrOther},
			{name: "running", tone: doc.Info, value: func(d day) float64 { return float64(d.Running) }},
		},
	}
	return bars.chart(l.Runs.Daily)
}

func (l layout) cohortsSection() doc.Section {
	return doc.Section{
		ID:    "cohorts",
		Title: "Runs by cohort",
		Note:  "Cohorts test different things, so compare each only with its own past.",
		Table: runGroupColumns("Cohort", cohortMeaning).Table(byName(l.Runs.ByCohort)),
	}
}

func (l layout) byWorkflowSection() doc.Section {
	return doc.Section{
		ID:    "by-workflow",
		Title: "Runs by workflow",
		Table: runGroupColumns("Workflow", workflowMeaning).Table(byName(l.Runs.ByWorkflow)),
	}
}

const workflowMeaning = "A workflow, by the name of its file."

// runGroupColumns takes the heading and the definition of what the runs are grouped by.
func runGroupColumns(heading, definition string) doc.Columns[named[*verdict.Group]] {
	type group = named[*verdict.Group]
	return doc.Columns[group]{
		nameColumn[*verdict.Group](heading, definition),
		{
			Heading:    "Runs",
			Definition: "All its runs in the window.",
			Cell:       func(g group) doc.Cell { return doc.Int(g.value.Total) },
		},
		{
			Heading:    "Green",
			Definition: "Runs that succeeded with no red attempt, and with no test passing on a retry.",
			Cell:       func(g group) doc.Cell { return doc.Int(g.value.Colours.Green) },
		},
		{
			Heading:    "Yellow",
			Definition: "Runs that succeeded after a red attempt, or with a test that passed on a retry.",
			Cell:       func(g group) doc.Cell { return doc.Int(g.value.Yellow) },
		},
		{
			Heading:    "Red",
			Definition: "Runs whose latest attempt failed.",
			Cell:       func(g group) doc.Cell { return doc.Int(g.value.Red) },
		},
		{
			Heading:    "Cancelled",
			Definition: "Runs that were cancelled, and are not red.",
			Cell:       func(g group) doc.Cell { return doc.Int(g.value.Cancelled) },
		},
		{
			Heading:    "Running",
			Definition: "Runs that had not ended when they were last harvested.",
			Cell:       func(g group) doc.Cell { return doc.Int(g.value.Running) },
		},
		{
			Heading:    "Other",
			Definition: "Runs that ended in any other way, such as being skipped.",
			Cell:       func(g group) doc.Cell { return doc.Int(g.value.Other) },
		},
		{
			Heading:    "Re-runs",
			Definition: "Completed attempts after a run's first that was red or succeeded.",
			Cell:       func(g group) doc.Cell { return doc.Int(g.value.Reruns) },
		},
		{
			Heading:    "Green at first attempt",
			Definition: greenAtFirstAttemptMeaning + " This is the share of such runs." + intervalNote,
			Cell:       func(g group) doc.Cell { return rate(g.value.Rate) },
		},
		{
			Heading:    "Tests passed at first attempt",
			Definition: "The share of the tests in these runs that passed with no retry." + intervalNote,
			Cell:       func(g group) doc.Cell { return rate(g.value.Tests) },
		},
	}
}

func (l layout) backstopsSection() doc.Section {
	columns := doc.Columns[verdict.Backstop]{
		{
			Heading:    "Workflow",
			Definition: "A scheduled workflow that the configuration names as a backstop.",
			Cell:       func(b verdict.Backstop) doc.Cell { return doc.Name(b.Workflow) },
		},
		{
			Heading:    "Latest night",
			Definition: "Whether its latest run passed or failed. It is missing if that run is overdue.",
			Cell:       backstopStatus,
		},
		{
			Heading:    "Nights",
			Definition: "Its runs in the window.",
			Cell:       func(b verdict.Backstop) doc.Cell { return doc.Int(len(b.Nights)) },
		},
		{
			Heading:    "Passed",
			Definition: "How many of those passed.",
			Cell:       func(b verdict.Backstop) doc.Cell { return doc.Int(b.Passed) },
		},
		{
			Heading:    "Gaps",
			Definition: "How often it went for longer than max_gap without a run.",
			Cell:       func(b verdict.Backstop) doc.Cell { return doc.Int(len(b.Gaps)) },
		},
		{
			Heading:    "Runs that did not pass",
			Definition: "The runs of the nights that had a problem.",
			Cell:       failedNights,
		},
	}
	return doc.Section{ID: "backstops", Title: "Nightly backstops", Table: columns.Table(l.Heads.Backstops)}
}

func backstopStatus(b verdict.Backstop) doc.Cell {
	if b.Status == "passed" {
		return doc.Status(b.Status, doc.Good).With(b.Reason)
	}
	return doc.Status(b.Status, doc.Bad).With(b.Reason)
}

func failedNights(b verdict.Backstop) doc.Cell {
	var ids []int64
	for _, night := range b.Nights {
		if night.Problem != "" {
			ids = append(ids, night.RunID)
		}
	}
	return doc.Runs(ids...)
}

func (l layout) timeoutsSection() doc.Section {
	columns := doc.Columns[verdict.Timeout]{
		createdColumn(func(t verdict.Timeout) utc.Time { return t.At }),
		{
			Heading:    "Job",
			Definition: "The job, and under it its workflow.",
			Cell:       func(t verdict.Timeout) doc.Cell { return doc.Name(t.Job).With(t.Workflow) },
		},
		{
			Heading:    "Ran for",
			Definition: "The time from the job's start until it was stopped.",
			Cell:       func(t verdict.Timeout) doc.Cell { return doc.Seconds(&t.Seconds) },
		},
		{
			Heading:    "GitHub says",
			Definition: "The job's conclusion on GitHub. Where that is cancelled, the timeout is inferred.",
			Cell:       timeoutConclusion,
		},
		runColumn(func(t verdict.Timeout) int64 { return t.RunID }),
	}
	return doc.Section{
		ID:    "timeouts",
		Title: "Jobs that timed out",
		Note: "GitHub reports a job that hits timeout-minutes as cancelled. " +
			"One is listed if it stopped on a whole minute, later than any success of that job.",
		Table: columns.Table(newestFirst(l.Runs.Timeouts)),
	}
}

func timeoutConclusion(t verdict.Timeout) doc.Cell {
	if t.Inferred {
		return doc.Text("cancelled")
	}
	return doc.Text("timed out")
}
