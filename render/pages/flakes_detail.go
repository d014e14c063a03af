package pages

// This file holds the page of a single test. Its figures are of the window, but for two sections that say otherwise.

import (
	"fmt"
	"strings"

	"almanac/analyze/flakes"
	"almanac/analyze/stats"
	"almanac/internal/testid"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render/doc"
)

// TestPath is the address of a test's page.
func TestPath(id testid.ID) string { return testsFolder + doc.Slug(string(id)) + ".html" }

// hasPage is false for the tests past the first few thousand, whose evidence the record leaves out.
func hasPage(t *flakes.Test) bool { return t.Evidence != nil }

func (l layout) testPages() []Detail {
	var details []Detail
	for _, t := range l.Flakes.Tests {
		if hasPage(t) {
			details = append(details, Detail{Path: TestPath(t.ID), Page: func() doc.Page { return l.testPage(t) }})
		}
	}
	return details
}

func (l layout) testPage(t *flakes.Test) doc.Page {
	return doc.Page{
		Path:  TestPath(t.ID),
		Title: string(t.ID),
		Topic: FlakesPath,
		Lead:  describeTest(t),
		Tone:  stateTones[t.State],
		Tiles: l.testTiles(t),
		Sections: []doc.Section{
			testGridSection(t),
			testCausesSection(t),
			l.testMissesSection(t),
			l.testMissRateSection(t),
			testCohortsSection(t),
			l.testStandingSection(t),
			l.testOnsetSection(t),
			l.testRegressionsSection(t),
		},
		Notes: testNotes(t),
	}
}

// describeTest gives the test's state, and its counts in the window.
func describeTest(t *flakes.Test) string {
	text := capitalised(string(t.State)) + ". "
	if t.Flaky+t.Failed == 0 {
		return text + "In this window it has neither failed nor needed a retry."
	}
	executions := words.Count(t.Executions, "execution")
	if t.Source == flakes.FromLog {
		executions = "about " + executions
	}
	return text + fmt.Sprintf("Of %s in this window, %s failed and %s passed only on a retry.",
		executions, words.Int(t.Failed), words.Int(t.Flaky))
}

// testNotes says what to keep in mind when reading a test's figures.
func testNotes(t *flakes.Test) []string {
	var notes []string
	if t.Source == flakes.FromLog {
		notes = append(notes, fromLogMeaning)
	}
	if t.State.Mended() {
		notes = append(notes, "Its failures are history: they stay in its figures, and raise no alert.")
	}
	if t.InMass > 0 {
		notes = append(notes, "Its rate includes "+words.Count(t.InMass, "miss")+
			" in mass failures, which the target leaves out.")
	}
	if t.Excused > 0 {
		notes = append(notes, "Its rate includes "+words.Count(t.Excused, "miss")+
			" that the infrastructure caused, which the target leaves out.")
	}
	if t.UpperBound != nil {
		notes = append(notes, "The rate is an upper bound: "+*t.UpperBound+".")
	}
	return notes
}

// capitalised takes a word that starts with an ASCII letter.
func capitalised(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

func (l layout) testTiles(t *flakes.Test) []doc.Tile {
	passed := firstAttemptRate(t)
	if t.Source == flakes.FromLog {
		passed = passed.With("an estimate: only logs name this test")
	}
	cost := minutes(t.Harm.RerunSeconds).With(words.Count(t.Harm.Pulls, "pull request") + " hit")
	return filledTiles(
		passed.Tile("Passed at first attempt").Meaning(firstAttemptMeaning),
		doc.Int(t.Flaky).With("in this window").Tile("Passed on a retry").Meaning(retriedMeaning),
		doc.Int(t.Failed).With("in this window").Tile("Failed").Meaning(testFailedMeaning),
		cost.Tile("Re-run minutes").Meaning(harmMeaning),
		allowlistStatus(t).Tile("Allowlist").Meaning(allowlistMeaning),
		quarantineStatus(t).Tile("Quarantine").Meaning(quarantineMeaning),
		testOwner(t).Tile("Owner").Meaning(ownerMeaning),
		l.issue(orZero(t.Issue)).Tile("Issue").Meaning(testIssueMeaning),
	)
}

var noOwnerReasons = map[flakes.NoOwner]string{
	flakes.NoCodeowners: "no CODEOWNERS file was found in a checkout of this repository",
	flakes.NoFile:       "no report names its file, and its name leads to no rule of CODEOWNERS",
	flakes.NoRule:       "no rule of CODEOWNERS gives its file an owner",
}

func testOwner(t *flakes.Test) doc.Cell {
	if t.Owner == nil {
		return doc.Text("none").With(noOwnerReasons[t.NoOwner])
	}
	return doc.Name(*t.Owner)
}

func testGridSection(t *flakes.Test) doc.Section {
	grid := &doc.Grid{RunIDs: t.Evidence.Runs, Times: t.Evidence.RunTimes}
	for _, row := range t.Evidence.Grid {
		grid.Rows = append(grid.Rows, doc.GridRow{Lane: row.Lane, Outcomes: []doc.Outcome(row.Outcomes)})
	}
	return doc.Section{
		ID:    "grid",
		Title: "Newest runs",
		Note:  "Newest first, with a row for each matrix leg. · passed, ~ passed on a retry, × failed.",
		Grid:  grid,
	}
}

func testCohortsSection(t *flakes.Test) doc.Section {
	columns := doc.Columns[named[stats.Estimate]]{
		nameColumn[stats.Estimate]("Kind of run", cohortMeaning),
		{
			Heading:    "Passed at first attempt",
			Definition: firstAttemptMeaning,
			Cell:       func(cohort named[stats.Estimate]) doc.Cell { return passRate(t, cohort.value) },
		},
	}
	return doc.Section{
		ID:    "cohorts",
		Title: "By kind of run",
		Note:  "Its rate under each event that runs it.",
		Half:  true,
		Table: columns.Table(byName(t.ByCohort)),
	}
}

// testStandingSection has what does not go by the window: why the test is in its state, and its rolling sets.
func (l layout) testStandingSection(t *flakes.Test) doc.Section {
	columns := doc.Columns[flakes.LaneRolling]{
		{
			Heading:    "Matrix leg",
			Definition: laneMeaning + " Only those in which the test failed or was retried are listed.",
			Cell: func(lane flakes.LaneRolling) doc.Cell {
				if lane.Lane == "" {
					return doc.Text("all together")
				}
				return doc.Name(lane.Lane)
			},
		},
		{
			Heading:    "Target",
			Definition: targetMeaning,
			Cell:       func(lane flakes.LaneRolling) doc.Cell { return rollingStatus(t, lane.Rolling) },
		},
	}
	note := t.Explanation
	if t.Since != 0 {
		note += " Its trouble began on " + t.Since.Date() + "."
	}
	note += fmt.Sprintf(" This goes by the last %s, whatever the window. %s",
		words.Count(l.Constants.Flakes.RollingDays, "day"), l.describeTarget())
	return doc.Section{
		ID:    "lanes",
		Title: "How it stands now, and why",
		Note:  note,
		Table: columns.Table(append([]flakes.LaneRolling{{Rolling: t.Rolling}}, t.Lanes...)),
	}
}

// onsetEnd is one end of the range of runs in which a test's miss rate rose.
type onsetEnd struct {
	label    string
	runID    int64
	created  utc.Time
	sha      string
	missRate stats.Estimate // on its side of the range
}

func onsetEnds(o *flakes.Onset) []onsetEnd {
	if o == nil {
		return nil
	}
	return []onsetEnd{
		{label: "After", runID: o.FromRun, created: o.From, sha: o.FromSHA, missRate: o.Before},
		{label: "No later than", runID: o.ToRun, created: o.To, sha: o.ToSHA, missRate: o.After},
	}
}

func (l layout) testOnsetSection(t *flakes.Test) doc.Section {
	columns := doc.Columns[onsetEnd]{
		{
			Heading:    "It began",
			Definition: "The two ends of the range of runs in which the test began to fail more often.",
			Cell:       func(e onsetEnd) doc.Cell { return doc.Text(e.label) },
		},
		runColumn(func(e onsetEnd) int64 { return e.runID }),
		createdColumn(func(e onsetEnd) utc.Time { return e.created }),
		{
			Heading:    "Commit",
			Definition: "The default branch's nearest commit outside the range. A pull request's is never named.",
			Cell:       func(e onsetEnd) doc.Cell { return l.commit(e.sha) },
		},
		{
			Heading:    "Failed or retried",
			Definition: "The share of its executions before the rise, and after it." + intervalNote,
			Cell:       func(e onsetEnd) doc.Cell { return estimatedIfFromLog(t, rate(e.missRate)) },
		},
	}
	return doc.Section{
		ID:    "onset",
		Title: "When it began to fail more often",
		Note:  "Over the last " + words.Count(l.Constants.Flakes.RollingDays, "day") + ", whatever the window.",
		Table: columns.Table(onsetEnds(t.Onset)),
	}
}

func (l layout) testRegressionsSection(t *flakes.Test) doc.Section {
	columns := doc.Columns[int]{{Heading: "Pull request", Definition: regressionMeaning, Cell: l.issue}}
	return doc.Section{
		ID:    "regressions",
		Title: "Regressions",
		Note:  "Merged while the test was flaky in them, just before it failed on the default branch.",
		Table: columns.Table(t.RegressionPulls),
	}
}
