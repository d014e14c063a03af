package pages

import (
	"almanac/analyze/allowlist"
	"almanac/analyze/flakes"
	"almanac/internal/collect"
	"almanac/internal/words"
	"almanac/render/doc"
)

func (l layout) quarantineSection() doc.Section {
	quarantined := collect.Filter(l.Flakes.Tests, func(t *flakes.Test) bool { return t.Quarantine != nil })
	return doc.Section{
		ID:    "quarantine",
		Title: "In quarantine",
		Note: "These tests still run and still count, but until their last day a failure makes a job yellow, " +
			"not red. almanac quarantine --release lets one out.",
		Table: l.quarantineColumns().Table(quarantined),
	}
}

func (l layout) quarantineColumns() doc.Columns[*flakes.Test] {
	return doc.Columns[*flakes.Test]{
		{Heading: "Test", Definition: "The test, by its class, file or package, and its name.", Cell: testName},
		{
			Heading:    "Since",
			Definition: "The day on which it went into quarantine, and how long it has been there.",
			Cell: func(t *flakes.Test) doc.Cell {
				return doc.Date(t.Quarantine.Since).With(words.Count(t.Quarantine.AgeDays, "day"))
			},
		},
		{
			Heading:    "Last day",
			Definition: "The last day, in UTC, on which its failure does not fail a job.",
			Cell:       func(t *flakes.Test) doc.Cell { return doc.Date(t.Quarantine.Until) },
		},
		{Heading: "Quarantine", Definition: "Whether its entry is in force.", Cell: quarantineStatus},
		{
			Heading:    "Release",
			Definition: "Earned once it has passed enough first attempts in a row and is not flaky, or is removed.",
			Cell:       releaseStatus,
		},
		{
			Heading:    "Owner",
			Definition: "Who is mending it, by its entry.",
			Cell:       func(t *flakes.Test) doc.Cell { return doc.Name(t.Quarantine.Owner) },
		},
		{
			Heading:    "Issue",
			Definition: "The issue that its entry names.",
			Cell:       func(t *flakes.Test) doc.Cell { return l.issue(t.Quarantine.Issue) },
		},
	}
}

// quarantineStatus is blank for a test that has no entry.
func quarantineStatus(t *flakes.Test) doc.Cell {
	if t.Quarantine == nil {
		return doc.Blank()
	}
	switch t.Quarantine.Status {
	case allowlist.Active:
		return doc.Status("in force", doc.Warn).With(words.Count(t.Quarantine.DaysLeft, "more day"))
	case allowlist.Ended:
		return doc.Status("ended", doc.Bad).With("a failure blocks again")
	case allowlist.TooFarAhead:
		return doc.Status("not in force", doc.Bad).With("its last day is too far ahead")
	}
	return doc.Blank()
}

func releaseStatus(t *flakes.Test) doc.Cell {
	if t.Quarantine.Earned {
		return doc.Status("earned", doc.Good).With(t.Quarantine.Explanation)
	}
	return doc.Status("not yet", doc.Muted).With(t.Quarantine.Explanation)
}
