package pages

// This file holds the sections of a test's page that show its misses.

import (
	"cmp"

	"almanac/analyze/flakes"
	"almanac/data"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render/doc"
)

// message is text that a test printed. One that only forks gave is marked.
func message(text string, forksOnly bool) doc.Cell {
	if forksOnly {
		return doc.Name(text).With(onlyForksNote)
	}
	return doc.Name(text)
}

func testCausesSection(t *flakes.Test) doc.Section {
	columns := doc.Columns[flakes.TestCause]{
		{
			Heading:    "Message",
			Definition: "One of a group of messages that differ only in their numbers and ids.",
			Cell:       func(c flakes.TestCause) doc.Cell { return message(cmp.Or(c.Example, c.Pattern), c.ForksOnly) },
		},
		{
			Heading:    "Passed on a retry",
			Definition: "How often the test passed after this message, on a retry or a re-run of the same commit.",
			Cell:       everRecovered,
		},
		{
			Heading:    "Times",
			Definition: "How often the test gave this message. It leads to all the tests that gave it.",
			Cell: func(c flakes.TestCause) doc.Cell {
				return doc.Int(c.Misses).To(FlakesPath + "#" + causeAnchor(c.ID))
			},
		},
	}
	return doc.Section{
		ID:    "causes",
		Title: "Messages",
		Note:  "One that never passed on a retry may be a real fault. Those of mass failures are left out.",
		Table: columns.Table(t.Causes),
	}
}

func everRecovered(c flakes.TestCause) doc.Cell {
	if c.Recovered == 0 {
		return doc.Status("never", doc.Bad)
	}
	return doc.Status(words.Count(c.Recovered, "time"), doc.Warn)
}

func (l layout) testMissesSection(t *flakes.Test) doc.Section {
	columns := doc.Columns[flakes.Miss]{
		{
			Heading:    "Message",
			Definition: "What the test said that time. A fork's text is marked, as a fork can print anything.",
			Cell:       missMessage,
		},
		{
			Heading:    "Outcome",
			Definition: "Whether the test passed on a retry or a re-run, or failed.",
			Cell:       missOutcome,
		},
		{
			Heading:    "Run",
			Definition: runAndTimeMeaning,
			Cell:       func(m flakes.Miss) doc.Cell { return doc.Runs(m.RunID).With(doc.When(m.At).Text) },
		},
		pullColumn(l, func(m flakes.Miss) int { return m.Pull }),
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
		{
			Heading:    "Matrix leg",
			Definition: laneMeaning,
			Cell:       func(m flakes.Miss) doc.Cell { return doc.Name(m.Lane) },
		},
	}
	return doc.Section{
		ID:    "misses",
		Title: "Each failure and retry",
		Note:  newestOf(len(t.Evidence.RecentMisses), t.Flaky+t.Failed),
		Table: columns.Table(t.Evidence.RecentMisses),
	}
}

func missMessage(m flakes.Miss) doc.Cell {
	switch {
	case m.Message == "":
		return doc.Text("no message")
	case m.Fork:
		return doc.Name(m.Message).With("a fork's text")
	}
	return doc.Name(m.Message)
}

func missOutcome(m flakes.Miss) doc.Cell {
	outcome := doc.Status("failed", doc.Bad)
	if m.Outcome == data.TestFlaky {
		outcome = doc.Status("passed on a retry", doc.Warn)
	}
	switch {
	case m.Mass:
		return outcome.Toned(doc.Muted).With("in a mass failure")
	case m.Excused:
		return outcome.Toned(doc.Muted).With("through the infrastructure")
	}
	return outcome
}

func (l layout) testMissRateSection(t *flakes.Test) doc.Section {
	listed := map[utc.Time]bool{}
	for _, m := range t.Evidence.RecentMisses {
		listed[m.At.Midnight()] = true
	}
	missed := layer[int]{
		name:  "failed or retried",
		tone:  doc.Warn,
		value: func(day int) float64 { return share(t.Evidence.Misses[day], t.Evidence.Executions[day]) },
		link:  func(day int) string { return rowsOfDay(TestPath(t.ID), "misses", l.Flakes.Daily[day].Day, listed) },
	}
	bars := dailyBars[int]{
		unit:   doc.UnitPercent,
		date:   func(day int) utc.Time { return l.Flakes.Daily[day].Day },
		layers: []layer[int]{missed},
	}
	return doc.Section{
		ID:    "rate",
		Title: "Day by day",
		Note:  "As a share of each day's executions.",
		Half:  true,
		Chart: bars.chart(indexesOf(l.Flakes.Daily)),
	}
}
