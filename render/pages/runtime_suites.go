package pages

import (
	"fmt"

	"almanac/analyze/suites"
	"almanac/analyze/unique"
	"almanac/internal/collect"
	"almanac/internal/words"
	"almanac/render/doc"
)

var overlapColumns = doc.Columns[*unique.Overlap]{
	{
		Heading:    "Matrix leg",
		Definition: laneMeaning,
		Cell:       func(o *unique.Overlap) doc.Cell { return doc.Name(o.Jobs[1]) },
	},
	{
		Heading:    "Also in",
		Definition: "The first leg, by name, that ran the same tests.",
		Cell:       func(o *unique.Overlap) doc.Cell { return doc.Name(o.Jobs[0]) },
	},
	{
		Heading:    "Tier",
		Definition: "The family of operating systems that both ran on.",
		Cell:       func(o *unique.Overlap) doc.Cell { return doc.Text(o.Tier) },
	},
	{
		Heading:    "Tests",
		Definition: "The tests that both ran, and that the configuration does not allow to.",
		Cell:       func(o *unique.Overlap) doc.Cell { return countOfProblems(o.Tests, doc.Warn) },
	},
	{
		Heading:    "Cost",
		Definition: "The time that the cheaper leg spends on those tests.",
		Cell:       func(o *unique.Overlap) doc.Cell { return doc.Seconds(&o.Seconds) },
	},
	{
		Heading:    "Allowed",
		Definition: "The tests that both ran, and that the configuration allows to.",
		Cell:       func(o *unique.Overlap) doc.Cell { return doc.Int(o.Allowed) },
	},
	{
		Heading:    "For example",
		Definition: "Some of the tests that both ran.",
		Cell:       func(o *unique.Overlap) doc.Cell { return doc.Name(words.List(collect.First(o.Examples, 2), 2)) },
	},
}

func (l layout) duplicatesSection() doc.Section {
	section := doc.Section{ID: "duplicates", Title: "Tests that two jobs of one OS tier both ran"}
	if duplicates := l.Runtime.Duplicates; duplicates != nil {
		section.Note = duplicatesNote(duplicates)
		section.Table = overlapColumns.Table(duplicates.Overlaps)
	}
	return section
}

func duplicatesNote(d *suites.Duplicates) string {
	note := fmt.Sprintf("On commit %s, in runs %s.", words.Short(d.SHA), doc.ListRuns(d.RunIDs))
	if len(d.Untiered) > 0 {
		note += " Not compared, as their runners name no OS: " + words.List(d.Untiered, 3) + "."
	}
	if len(d.BadEntries) > 0 {
		note += " " + words.List(d.BadEntries, 10) + "."
	}
	return note
}

// suiteSplit is the prediction for one suite and one number of shards.
type suiteSplit struct {
	suite *suites.Suite
	split suites.Split
	// first is set in a suite's first row, which alone says what holds for all of them.
	first bool
}

func (l layout) shardsSection() doc.Section {
	columns := doc.Columns[suiteSplit]{
		{
			Heading:    "Suite",
			Definition: "The tests that are to be split, and under the name their number and time.",
			Cell:       suiteName,
		},
		{
			Heading:    "Shards",
			Definition: "How many jobs would share the tests.",
			Cell:       func(s suiteSplit) doc.Cell { return doc.Int(s.split.Shards) },
		},
		{
			Heading:    "Slowest, split by file",
			Definition: "The predicted time of the slowest shard, if each file's tests stay together.",
			Cell:       func(s suiteSplit) doc.Cell { return doc.Seconds(&s.split.ByFile) },
		},
		{
			Heading:    "Slowest, split by test",
			Definition: "The predicted time of the slowest shard, if any test can go to any shard.",
			Cell:       func(s suiteSplit) doc.Cell { return doc.Seconds(&s.split.ByTest) },
		},
		{
			Heading:    "Timed on",
			Definition: "The runs that the tests' times are from.",
			Cell:       suiteRuns,
		},
	}
	var splits []suiteSplit
	for _, suite := range l.Runtime.Suites {
		for i, split := range suite.WhatIf {
			splits = append(splits, suiteSplit{suite: suite, split: split, first: i == 0})
		}
	}
	return doc.Section{
		ID:    "shards",
		Title: "What if there were more shards",
		Note: "Test time alone, from each test's median over the newest successful runs. " +
			"A job's set-up comes on top.",
		Length: doc.Folded,
		Table:  columns.Table(splits),
	}
}

func suiteName(s suiteSplit) doc.Cell {
	name := doc.Name(s.suite.Name)
	if !s.first {
		return name
	}
	tests := words.Count(s.suite.Tests, "test")
	files := words.Count(s.suite.Files, "file")
	return name.With(fmt.Sprintf("%s in %s, %s in all", tests, files, words.Duration(s.suite.Seconds)))
}

func suiteRuns(s suiteSplit) doc.Cell {
	if !s.first {
		return doc.Blank()
	}
	return doc.Runs(s.suite.RunIDs...)
}
