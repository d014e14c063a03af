package pages

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"almanac/analyze/verdict"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render/doc"
)

func (l layout) verdictsPage() doc.Page {
	page := doc.Page{
		Path:  VerdictsPath,
		Title: "Verdicts",
		Lead:  strings.TrimSpace(describeRuns(&l.Runs) + " " + describeHeads(&l.Heads.Heads)),
		Tiles: filledTiles(l.summary().defaultBranchTile(), l.summary().pullRateTile()),
		Sections: []doc.Section{
			l.failingJobsSection(),
			l.redPeriodsSection(),
			l.runColoursSection(),
			l.headVerdictsSection(),
			l.cohortsSection(),
			l.byWorkflowSection(),
			l.jobFailuresSection(),
			l.backstopsSection(),
			l.backstopNightsSection(),
			l.notGreenSection(),
			l.timeoutsSection(),
		},
	}
	if !page.HasContent() {
		page.Off = "No runs in this window: run almanac harvest, or widen --since."
	}
	return page
}

func describeRuns(r *verdict.Runs) string {
	if r.Total == 0 {
		return "No run counts in this window."
	}
	colours := inStates(
		named[int]{name: "green", value: r.Green},
		named[int]{name: "yellow", value: r.Yellow},
		named[int]{name: "red", value: r.Red},
		named[int]{name: "cancelled", value: r.Cancelled},
		named[int]{name: "still running", value: r.Running},
		named[int]{name: "skipped or undecided", value: r.Other},
	)
	return fmt.Sprintf("Of %s, %s.", words.Count(r.Total, "run"), colours)
}

// notGreenOn is the address of one day's commits that were not green.
func notGreenOn(day utc.Time) string { return doc.SearchLink(VerdictsPath, "not-green", day.Date()) }

func (l layout) runColoursSection() doc.Section {
	return doc.Section{
		ID:    "run-colours",
		Title: "Runs by colour",
		Note:  "A pass after any retry is yellow. A bar leads to the day's commits that were not green.",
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
		link: func(d day) string { return notGreenOn(d.Day) },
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
		Title: "Runs by kind",
		Note:  "Each kind of run tests different things, so compare each only with its own past.",
		Table: l.runGroupsTable("Kind of run", cohortMeaning, "cohort", l.Runs.ByCohort),
	}
}

func (l layout) byWorkflowSection() doc.Section {
	return doc.Section{
		ID:    "by-workflow",
		Title: "Runs by workflow",
		Note:  "How each workflow's runs ended.",
		Table: l.runGroupsTable("Workflow", workflowMeaning, "runs-of", l.Runs.ByWorkflow),
	}
}

const workflowMeaning = "A workflow, by the name of its file."

// runGroupsTable has the largest groups first. Its rows' anchors start with the word anchor.
func (l layout) runGroupsTable(heading, definition, anchor string, groups map[string]*verdict.Group) *doc.Table {
	type group = named[*verdict.Group]
	rows := byName(groups)
	slices.SortStableFunc(rows, func(a, b group) int { return cmp.Compare(b.value.Total, a.value.Total) })
	columns := l.runGroupColumns(heading, definition)
	return columns.AnchoredTable(rows, func(g group) string { return rowAnchor(anchor, g.name) })
}

// runGroupColumns takes the heading and the definition of what the runs are grouped by.
func (l layout) runGroupColumns(heading, definition string) doc.Columns[named[*verdict.Group]] {
	type group = named[*verdict.Group]
	columns := doc.Columns[group]{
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
			Definition: "Runs whose latest attempt is red. " + redMeaning,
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
	}
	if l.Flakes.Executions == 0 {
		return columns
	}
	return append(columns, doc.Column[group]{
		Heading:    "Tests passed at first attempt",
		Definition: "The share of the tests in these runs that passed with no retry." + intervalNote,
		Cell:       func(g group) doc.Cell { return l.testsPassed(g.value) },
	})
}

// testsPassed is an upper bound if any lane's rate is, since the record does not say which groups have that lane.
func (l layout) testsPassed(g *verdict.Group) doc.Cell {
	if l.Headline.UpperBound {
		return rate(g.Tests).AtMost()
	}
	return rate(g.Tests)
}
