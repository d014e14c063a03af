package pages

import (
	"fmt"
	"slices"

	"almanac/analyze/flakes"
	"almanac/analyze/harm"
	"almanac/internal/clean"
	"almanac/internal/collect"
	"almanac/internal/testid"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render/doc"
)

const noTestReports = "No test reports: " +
	"upload JUnit XML, go test -json, CTRF, TRX, NUnit 3 or xUnit.net files in an artifact named like junit-*."

func (l layout) flakesPage() doc.Page {
	page := doc.Page{
		Path:  FlakesPath,
		Title: "Flakes",
		Sections: []doc.Section{
			l.rankedSection(),
			l.quarantineSection(),
			l.testsSection(),
			l.missRateSection(),
			l.causesSection(),
			l.flakyJobsSection(),
			l.massFailuresSection(),
			l.suiteProblemsSection(),
			l.upperBoundsSection(),
		},
	}
	f := &l.Flakes
	switch {
	case f.Executions > 0:
		page.Lead = l.describeExecutions()
	case slices.ContainsFunc(f.Tests, func(t *flakes.Test) bool { return t.Source == flakes.FromLog }):
		page.Lead = "No test report of this window has been read, so tests are known from the logs of failed jobs. " +
			"Their rates are estimates."
	case len(f.Tests) > 0:
		page.Lead = "No test report of this window has been read. How the tests stand is known from other runs."
	case page.HasContent():
		page.Lead = noTestReports
	default:
		page.Off = noTestReports
	}
	return page
}

func (l layout) describeExecutions() string {
	f := &l.Flakes
	passed := words.Percent(*f.Rate.Value)
	if l.Headline.UpperBound {
		passed = "At most " + passed
	}
	text := fmt.Sprintf("%s of %s of tests passed at the first attempt. %s passed on a retry, and %s failed.",
		passed, words.Count(f.Executions, "execution"), words.Int(f.Flaky), words.Int(f.Failed))
	if len(f.MassFailures) > 0 {
		text += " That includes " + words.Count(len(f.MassFailures), "mass failure") + "."
	}
	return text
}

func (l layout) rankedSection() doc.Section {
	columns := doc.Columns[flakes.Fix]{
		{
			Heading:    "Test or job",
			Definition: "A test or a job that needs fixing, and under it why.",
			Cell:       func(f flakes.Fix) doc.Cell { return l.fixName(f).With(f.Explanation) },
		},
		{
			Heading:    "State",
			Definition: flakyOrBrokenMeaning,
			Cell:       func(f flakes.Fix) doc.Cell { return doc.Status(f.State, stateTones[f.State]) },
		},
	}
	columns = append(columns, harmColumns(func(f flakes.Fix) harm.Harm { return f.Harm })...)
	return doc.Section{
		ID:    "ranked",
		Title: "Tests and jobs that cost most",
		Note:  "What is broken now comes first. The cost of a re-run is shared among all that caused it.",
		Table: columns.Table(l.Flakes.Ranked),
	}
}

// fixName links a test to its page, and a job to its row.
func (l layout) fixName(f flakes.Fix) doc.Cell {
	name := doc.Name(clean.Cut(f.Name, longestName))
	if f.Kind == flakes.FixTest {
		return name.To(l.testLink(testid.ID(f.Name)))
	}
	return name.To(l.flakyJobLink(f.Name))
}

// flakyJobLink takes the name that the ranking gives a job.
func (l layout) flakyJobLink(name string) string {
	for _, j := range l.Flakes.Jobs {
		if name == j.Workflow+" / "+j.Job {
			return FlakesPath + "#" + rowAnchor("flaky-job", j.Workflow, j.Job)
		}
	}
	return FlakesPath + "#flaky-jobs"
}

func (l layout) missRateSection() doc.Section {
	return doc.Section{
		ID:    "miss-rate",
		Title: "Tests that failed or were retried",
		Note:  "As a share of each day's executions. A bar leads to the day's worst run.",
		Chart: l.missRateChart(),
	}
}

func (l layout) missRateChart() *doc.Chart {
	retried := func(d flakes.Day) float64 { return share(d.Flaky, d.Executions) }
	failed := func(d flakes.Day) float64 { return share(d.Failed, d.Executions) }
	bars := dailyBars[flakes.Day]{
		unit: doc.UnitPercent,
		date: func(d flakes.Day) utc.Time { return d.Day },
		link: func(d flakes.Day) string { return l.runLink(d.WorstRun) },
		layers: []layer[flakes.Day]{
			{name: "passed on a retry", tone: doc.Warn, value: retried},
			{name: "failed", tone: doc.Bad, value: failed},
		},
	}
	return bars.chart(l.Flakes.Daily)
}

const flakyRedMeaning = "A flake is a failure that passed on a retry, or a flaky test's failure on the default branch."

func causeAnchor(id string) string { return "cause-" + id }

func (l layout) causesSection() doc.Section {
	columns := doc.Columns[*flakes.Cause]{
		{
			Heading:    "Message",
			Definition: "A failure's message without its numbers and ids, and under it the tests that give it most.",
			Cell:       causeAndTests,
		},
		{
			Heading:    "Share of flakes",
			Definition: "This cause's part of all the flakes in the window.",
			Cell:       func(c *flakes.Cause) doc.Cell { return doc.Percent(c.Share) },
		},
		{
			Heading:    "Flakes",
			Definition: flakyRedMeaning,
			Cell:       func(c *flakes.Cause) doc.Cell { return doc.Int(c.FlakyReds) },
		},
		{
			Heading:    "Failed or retried",
			Definition: missMeaning,
			Cell:       func(c *flakes.Cause) doc.Cell { return doc.Int(c.Misses) },
		},
		{
			Heading:    "Tests",
			Definition: "How many different tests gave this message.",
			Cell:       func(c *flakes.Cause) doc.Cell { return doc.Int(c.Tests) },
		},
		{
			Heading:    "Newest runs",
			Definition: "The newest runs in which a test gave this message.",
			Cell:       func(c *flakes.Cause) doc.Cell { return doc.Runs(c.RunIDs...) },
		},
	}
	return doc.Section{
		ID:    "causes",
		Title: "Messages",
		Note:  "The failures of tests, grouped by their message, without numbers and ids. " + flakyRedMeaning,
		Table: columns.AnchoredTable(l.Flakes.Causes, func(c *flakes.Cause) string { return causeAnchor(c.ID) }),
	}
}

func causeAndTests(c *flakes.Cause) doc.Cell {
	tests := words.List(c.TopTests, 2)
	if c.ForksOnly {
		tests += "; " + onlyForksNote
	}
	return doc.Name(c.Pattern).With(tests)
}

func (l layout) flakyJobsSection() doc.Section {
	columns := doc.Columns[*flakes.Job]{
		{
			Heading:    "Job",
			Definition: "The job, by its name on GitHub.",
			Cell:       func(j *flakes.Job) doc.Cell { return l.jobCell(j.Workflow, j.Job).With("") },
		},
		{
			Heading:    "Workflow",
			Definition: workflowMeaning,
			Cell:       func(j *flakes.Job) doc.Cell { return doc.Name(j.Workflow) },
		},
		{
			Heading:    "Flaky runs",
			Definition: "Runs in which the job did not succeed in the opening attempt, and did in a later one.",
			Cell:       func(j *flakes.Job) doc.Cell { return doc.Int(j.Flaky) },
		},
		{
			Heading:    "Rate",
			Definition: "Those runs, as a share of all the job's runs." + intervalNote,
			Cell:       func(j *flakes.Job) doc.Cell { return rate(j.Rate) },
		},
		{
			Heading:    "Step that failed",
			Definition: "The steps that failed in those runs, and how often.",
			Cell:       failedSteps,
		},
		{
			Heading:    "Runs",
			Definition: "The runs in which it was flaky.",
			Cell:       func(j *flakes.Job) doc.Cell { return doc.Runs(j.RunIDs...) },
		},
	}
	anchor := func(j *flakes.Job) string { return rowAnchor("flaky-job", j.Workflow, j.Job) }
	return doc.Section{
		ID:    "flaky-jobs",
		Title: "Flaky jobs",
		Note:  "They failed, then passed on a re-run of the same commit.",
		Table: columns.AnchoredTable(l.Flakes.Jobs, anchor),
	}
}

func failedSteps(j *flakes.Job) doc.Cell {
	var steps []string
	for _, step := range collect.Commonest(j.Steps) {
		steps = append(steps, fmt.Sprintf("%s (%d)", step, j.Steps[step]))
	}
	return doc.Text(words.List(steps, 3))
}

func (l layout) massFailuresSection() doc.Section {
	columns := doc.Columns[*flakes.MassFailure]{
		runColumn(func(m *flakes.MassFailure) int64 { return m.RunID }),
		createdColumn(func(m *flakes.MassFailure) utc.Time { return m.At }),
		{
			Heading:    "Branch",
			Definition: runBranchMeaning,
			Cell:       func(m *flakes.MassFailure) doc.Cell { return runBranch(m.Branch, m.Fork) },
		},
		{
			Heading:    "Failed or retried",
			Definition: missMeaning,
			Cell:       func(m *flakes.MassFailure) doc.Cell { return doc.Int(m.Misses) },
		},
		{
			Heading:    "Recovered",
			Definition: "Those that passed on a retry or a re-run.",
			Cell:       func(m *flakes.MassFailure) doc.Cell { return doc.Int(m.Recovered) },
		},
		{
			Heading:    "Executions",
			Definition: executionMeaning,
			Cell:       func(m *flakes.MassFailure) doc.Cell { return doc.Int(m.Executions) },
		},
		{
			Heading:    "Matrix legs",
			Definition: "The legs of the matrix in which the tests failed together.",
			Cell:       func(m *flakes.MassFailure) doc.Cell { return names(m.Lanes) },
		},
		{
			Heading:    "Commonest message",
			Definition: "The message that most of the tests gave, without its numbers and ids.",
			Cell:       func(m *flakes.MassFailure) doc.Cell { return message(m.Pattern, m.Fork) },
		},
	}
	return doc.Section{
		ID:    "mass-failures",
		Title: "Mass failures",
		Note:  massFailureMeaning,
		Table: columns.AnchoredTable(newestFirst(l.Flakes.MassFailures), massFailureAnchor),
	}
}

func massFailureAnchor(m *flakes.MassFailure) string { return fmt.Sprint("mass-failure-", m.RunID) }

func (l layout) suiteProblemsSection() doc.Section {
	columns := doc.Columns[*flakes.Problem]{
		{
			Heading:    "Suite or package",
			Definition: "What failed, where a report blames no single test.",
			Cell:       func(p *flakes.Problem) doc.Cell { return doc.Name(p.Where) },
		},
		{
			Heading:    "Message",
			Definition: "What the report says.",
			Cell:       func(p *flakes.Problem) doc.Cell { return message(p.Message, p.ForksOnly) },
		},
		{
			Heading:    "Times",
			Definition: "How often it happened in the window.",
			Cell:       func(p *flakes.Problem) doc.Cell { return doc.Int(p.Count) },
		},
		{
			Heading:    "Newest runs",
			Definition: "The newest runs in which it happened.",
			Cell:       func(p *flakes.Problem) doc.Cell { return doc.Runs(p.RunIDs...) },
		},
	}
	return doc.Section{
		ID:    "problems",
		Title: "Failures outside any test",
		Note:  "A suite or a package failed, and its report blames no single test.",
		Table: columns.Table(l.Flakes.Problems),
	}
}

func (l layout) upperBoundsSection() doc.Section {
	columns := doc.Columns[named[string]]{
		nameColumn[string]("Matrix leg", laneMeaning),
		{
			Heading:    "Why its rates are upper bounds",
			Definition: upperBoundMeaning,
			Cell:       func(reason named[string]) doc.Cell { return doc.Text(reason.value) },
		},
	}
	note := "The tests of these matrix legs may have failed more often than their reports show."
	if lost := l.Flakes.LanesWithoutFirstAttempt; lost > 0 {
		note += " A leg had reports only from a re-run " + words.Count(lost, "time") + "."
	}
	return doc.Section{
		ID:    "upper-bounds",
		Title: "Upper bounds",
		Note:  note,
		Table: columns.Table(byName(l.Flakes.UpperBounds)),
	}
}
