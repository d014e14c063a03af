package pages

// This file holds the page of a single test.

import (
	"cmp"
	"strings"

	"almanac/analyze/flakes"
	"almanac/analyze/stats"
	"almanac/data"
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
		Lead:  capitalised(string(t.State)) + ". " + t.Explanation,
		Tone:  stateTones[t.State],
		Tiles: l.testTiles(t),
		Sections: []doc.Section{
			testGridSection(t),
			l.testMissRateSection(t),
			testCausesSection(t),
			l.testOnsetSection(t),
			testLanesSection(t),
			testCohortsSection(t),
			l.testMissesSection(t),
			l.testRegressionsSection(t),
		},
		Notes: testNotes(t),
	}
}

// testNotes says what to keep in mind when reading a test's figures.
func testNotes(t *flakes.Test) []string {
	var notes []string
	if t.State.Mended() {
		notes = append(notes, "Its misses are history: they stay in its figures, and raise no alert.")
	}
	if t.InMass > 0 {
		notes = append(notes, "Its rate includes the misses of mass failures, which its rolling sets leave out: "+
			words.Int(t.InMass)+" in this window.")
	}
	if t.UpperBound != nil {
		notes = append(notes, "The rate is an upper bound: "+*t.UpperBound+".")
	}
	return notes
}

// capitalised takes a word that starts with an ASCII letter.
func capitalised(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

func (l layout) testTiles(t *flakes.Test) []doc.Tile {
	tiles := []doc.Tile{
		firstAttemptRate(t).Tile("Passed at first attempt"),
		testTarget(t).Tile("Rolling target"),
		{
			Label:  "Passed on a retry",
			Value:  words.Int(t.Flaky),
			Detail: words.Int(t.Failed) + " failed",
		},
		{
			Label:  "Re-run minutes",
			Value:  minutes(t.Harm.RerunSeconds).Text,
			Detail: words.Count(t.Harm.Pulls, "pull request") + " hit",
		},
	}
	if t.Since != 0 {
		tiles = append(tiles, doc.Date(t.Since).Tile("First miss"))
	}
	if allowlist := allowlistStatus(t).Tile("Allowlist"); !allowlist.Empty() {
		tiles = append(tiles, allowlist)
	}
	if t.Owner != nil || t.Issue != nil {
		issue := l.issue(orZero(t.Issue))
		tiles = append(tiles, doc.MaybeName(t.Owner).With(issue.Text).To(issue.Link).Tile("Owner"))
	}
	return tiles
}

func testGridSection(t *flakes.Test) doc.Section {
	grid := &doc.Grid{RunIDs: t.Evidence.Runs}
	for _, row := range t.Evidence.Grid {
		grid.Rows = append(grid.Rows, doc.GridRow{Lane: row.Lane, Outcomes: []doc.Outcome(row.Outcomes)})
	}
	return doc.Section{
		ID:    "grid",
		Title: "Newest runs by lane",
		Note:  "Oldest first. · passed, ~ passed on a retry, × failed.",
		Grid:  grid,
	}
}

func (l layout) testMissRateSection(t *flakes.Test) doc.Section {
	type day struct {
		date   utc.Time
		missed float64
	}
	days := make([]day, len(l.Flakes.Daily))
	for i, d := range l.Flakes.Daily {
		days[i] = day{date: d.Day, missed: share(t.Evidence.Misses[i], t.Evidence.Executions[i])}
	}
	bars := dailyBars[day]{
		unit:   doc.UnitPercent,
		date:   func(d day) utc.Time { return d.date },
		layers: []layer[day]{{name: "missed", tone: doc.Warn, value: func(d day) float64 { return d.missed }}},
	}
	return doc.Section{
		ID:    "rate",
		Title: "Miss rate",
		Note:  "As a share of each day's executions.",
		Half:  true,
		Chart: bars.chart(days),
	}
}

func testCausesSection(t *flakes.Test) doc.Section {
	columns := doc.Columns[flakes.TestCause]{
		{
			Heading:    "Message",
			Definition: "One of a group of messages that differ only in their numbers and ids.",
			Cell:       func(c flakes.TestCause) doc.Cell { return doc.Name(cmp.Or(c.Example, c.Pattern)) },
		},
		{
			Heading:    "Misses",
			Definition: missMeaning,
			Cell: func(c flakes.TestCause) doc.Cell {
				return doc.Int(c.Misses).To(FlakesPath + "#" + causeAnchor(c.ID))
			},
		},
	}
	return doc.Section{ID: "causes", Title: "Failure groups", Half: true, Table: columns.Table(t.Causes)}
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
			Heading:    "",
			Definition: "The two ends of the range of runs in which the miss rate rose.",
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
			Heading:    "Miss rate",
			Definition: "The share of executions that missed before the rise, and after it." + intervalNote,
			Cell:       func(e onsetEnd) doc.Cell { return rate(e.missRate) },
		},
	}
	return doc.Section{ID: "onset", Title: "When its miss rate rose", Table: columns.Table(onsetEnds(t.Onset))}
}

func testLanesSection(t *flakes.Test) doc.Section {
	columns := doc.Columns[flakes.LaneRolling]{
		{
			Heading:    "Lane",
			Definition: laneMeaning,
			Cell:       func(lane flakes.LaneRolling) doc.Cell { return doc.Name(lane.Lane) },
		},
		{
			Heading:    "Target",
			Definition: targetMeaning,
			Cell:       func(lane flakes.LaneRolling) doc.Cell { return rollingStatus(t, lane.Rolling) },
		},
	}
	return doc.Section{
		ID:    "lanes",
		Title: "Rolling set of each lane with a miss",
		Half:  true,
		Table: columns.Table(t.Lanes),
	}
}

func testCohortsSection(t *flakes.Test) doc.Section {
	columns := doc.Columns[named[stats.Estimate]]{
		nameColumn[stats.Estimate]("Cohort", cohortMeaning),
		{
			Heading:    "First attempt",
			Definition: firstAttemptMeaning,
			Cell:       func(cohort named[stats.Estimate]) doc.Cell { return passRate(t, cohort.value) },
		},
	}
	return doc.Section{ID: "cohorts", Title: "By cohort", Half: true, Table: columns.Table(byName(t.ByCohort))}
}

func (l layout) testMissesSection(t *flakes.Test) doc.Section {
	columns := doc.Columns[flakes.Miss]{
		runColumn(func(m flakes.Miss) int64 { return m.RunID }),
		createdColumn(func(m flakes.Miss) utc.Time { return m.At }),
		{
			Heading:    "Outcome",
			Definition: "Flaky if the test passed on a retry, and otherwise failed.",
			Cell:       missOutcome,
		},
		{
			Heading:    "Lane",
			Definition: laneMeaning,
			Cell:       func(m flakes.Miss) doc.Cell { return doc.Name(m.Lane) },
		},
		{
			Heading:    "Branch",
			Definition: runBranchMeaning,
			Cell:       func(m flakes.Miss) doc.Cell { return runBranch(m.Branch, m.Fork) },
		},
		{
			Heading:    "Commit",
			Definition: "The commit that the run tested.",
			Cell:       func(m flakes.Miss) doc.Cell { return l.commit(m.SHA) },
		},
	}
	return doc.Section{ID: "misses", Title: "Newest misses", Table: columns.Table(t.Evidence.RecentMisses)}
}

func missOutcome(m flakes.Miss) doc.Cell {
	if m.Mass {
		return doc.Status(m.Outcome, doc.Muted).With("in a mass failure")
	}
	if m.Outcome == data.TestFlaky {
		return doc.Status(m.Outcome, doc.Warn)
	}
	return doc.Status(m.Outcome, doc.Bad)
}

func (l layout) testRegressionsSection(t *flakes.Test) doc.Section {
	columns := doc.Columns[int]{{Heading: "Pull request", Definition: regressionMeaning, Cell: l.issue}}
	return doc.Section{
		ID:    "regressions",
		Title: "Merged while it was flaky, just before it failed on the default branch",
		Table: columns.Table(t.RegressionPulls),
	}
}
