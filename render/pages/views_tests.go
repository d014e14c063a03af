package pages

// This file holds the page on how long single tests take.

import (
	"fmt"
	"slices"

	"almanac/analyze/suites"
	"almanac/internal/words"
	"almanac/render/doc"
)

func (l layout) slowTestsPage() doc.Page {
	tests := &l.Detail.Tests
	page := doc.Page{
		Path:  SlowTestsPath,
		Title: "Slow tests",
		Lead: fmt.Sprintf("Each test is timed by its passes in the newest %d successful runs of its suite, "+
			"and compared with the window's first %[1]d. Forks' runs are left out.", tests.Runs),
		Sections: []doc.Section{l.slowingSection(), l.slowestSection()},
	}
	if !page.HasContent() {
		page.Off = "No report of a successful run in this window says how long its tests took."
	}
	return page
}

func (l layout) testTimeColumns() doc.Columns[suites.TestTime] {
	return doc.Columns[suites.TestTime]{
		{
			Heading:    "Test",
			Definition: "The test, and under it the suite in which it was timed.",
			Cell: func(t suites.TestTime) doc.Cell {
				return doc.Name(string(t.Test)).To(l.testLink(t.Test)).With(t.Suite)
			},
		},
		{
			Heading:    "Now",
			Definition: "The median of its passes in the newest runs. It leads to the newest.",
			Cell:       func(t suites.TestTime) doc.Cell { return doc.Seconds(&t.Seconds).To(l.runLink(t.NewestRun)) },
		},
		{
			Heading:    "At the window's start",
			Definition: "The median of its passes in the window's first runs. It leads to the first.",
			Cell:       func(t suites.TestTime) doc.Cell { return doc.Seconds(t.Earlier).To(l.runLink(t.EarlierRun)) },
		},
		{
			Heading:    "Share of its suite",
			Definition: "Its part of the time of all the suite's tests together.",
			Cell:       func(t suites.TestTime) doc.Cell { return doc.Percent(&t.Share) },
		},
	}
}

func (l layout) slowingSection() doc.Section {
	tests := &l.Detail.Tests
	gained := doc.Column[suites.TestTime]{
		Heading:    "Slower by",
		Definition: "How much longer its median is now than at the window's start.",
		Cell:       func(t suites.TestTime) doc.Cell { return doc.Seconds(new(t.Gained())).Toned(doc.Warn) },
	}
	return doc.Section{
		ID:    "slowing-tests",
		Title: "Tests that are slowing",
		Note: "Every new pass took longer than every early one, by at least half a second and " +
			words.Percent(l.Constants.Runtime.ShiftShare) + ". Those that gained the most time come first.",
		IfEmpty: fmt.Sprintf("None is known to be. It takes %d passes at each end of the window to tell.", tests.Runs),
		Table:   slices.Insert(l.testTimeColumns(), 1, gained).Table(tests.Slowing),
	}
}

func (l layout) slowestSection() doc.Section {
	return doc.Section{
		ID:        "slowest-tests",
		Title:     "The slowest tests",
		Note:      "Each in the suite in which it is slowest.",
		IfNoMatch: "It is not among the slowest. The search box at the top has every test.",
		Table:     l.testTimeColumns().Table(l.Detail.Tests.Slowest),
	}
}
