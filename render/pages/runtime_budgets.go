package pages

import (
	"almanac/analyze/budget"
	"almanac/analyze/timing"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render/doc"
)

var budgetTones = map[budget.Status]doc.Tone{
	timing.Met:        doc.Good,
	timing.Missed:     doc.Bad,
	timing.TooFewRuns: doc.Muted,
}

func (l layout) budgetsSection() doc.Section {
	columns := doc.Columns[*timing.Budget]{
		{
			Heading:    "Jobs",
			Definition: "The budget's pattern of job names. The jobs that it matches in one run are shards.",
			Cell:       func(b *timing.Budget) doc.Cell { return doc.Name(b.Job) },
		},
		{
			Heading:    "Measure",
			Definition: "What is limited, by its key in the budget.",
			Cell:       func(b *timing.Budget) doc.Cell { return doc.Text(b.Measure) },
		},
		{
			Heading:    "Value",
			Definition: "The measure over the window. It is a dash if there are too few attempts.",
			Cell:       func(b *timing.Budget) doc.Cell { return doc.Number(b.Value, b.Format) },
		},
		{
			Heading:    "Limit",
			Definition: "What the budget allows.",
			Cell:       func(b *timing.Budget) doc.Cell { return doc.Number(&b.Limit, b.Format) },
		},
		{
			Heading:    "Status",
			Definition: "Whether the value is within the limit, or there are too few runs to say.",
			Cell:       func(b *timing.Budget) doc.Cell { return doc.Status(b.Status, budgetTones[b.Status]) },
		},
		{
			Heading:    "Attempts",
			Definition: "How many attempts the value rests on.",
			Cell:       func(b *timing.Budget) doc.Cell { return doc.Int(b.N) },
		},
	}
	return doc.Section{
		ID:    "budgets",
		Title: "Budgets",
		Note:  "Over the attempts in which every matching job ran and succeeded.",
		Table: columns.Table(l.Runtime.Budgets),
	}
}

// budgetEvidenceSections has two sections for each pattern of jobs that matched in some attempt.
// Budgets with the same pattern have the same attempts, so only the first is shown.
func (l layout) budgetEvidenceSections() []doc.Section {
	var sections []doc.Section
	shown := map[string]bool{}
	for _, budget := range l.Runtime.Budgets {
		matched := len(budget.Evidence) > 0 || len(budget.LeftOut) > 0
		if matched && !shown[budget.Job] {
			shown[budget.Job] = true
			sections = append(sections, budgetEvidenceSection(budget), budgetLeftOutSection(budget))
		}
	}
	return sections
}

func budgetAnchor(b *timing.Budget) string { return "budget-" + doc.Slug(b.Job) }

func budgetEvidenceSection(b *timing.Budget) doc.Section {
	columns := doc.Columns[*timing.Evidence]{
		runColumn(func(e *timing.Evidence) int64 { return e.RunID }),
		attemptColumn(func(e *timing.Evidence) int32 { return e.Attempt }),
		createdColumn(func(e *timing.Evidence) utc.Time { return e.At }),
		{
			Heading:    "Shards",
			Definition: "How many jobs the budget's pattern matched.",
			Cell:       func(e *timing.Evidence) doc.Cell { return doc.Int(e.Shards) },
		},
		{
			Heading:    "Slowest",
			Definition: "How long the slowest of them took.",
			Cell:       func(e *timing.Evidence) doc.Cell { return doc.Seconds(&e.Slowest) },
		},
		{
			Heading:    "Fastest",
			Definition: "How long the fastest of them took.",
			Cell:       func(e *timing.Evidence) doc.Cell { return doc.Seconds(&e.Fastest) },
		},
		{
			Heading:    "Skew",
			Definition: skewMeaning,
			Cell:       func(e *timing.Evidence) doc.Cell { return doc.Percent(&e.Skew) },
		},
		{
			Heading:    "From start",
			Definition: "The time from the attempt's start until the last of them ended.",
			Cell:       func(e *timing.Evidence) doc.Cell { return doc.Seconds(&e.FromStart) },
		},
		{
			Heading:    "Slowest test",
			Definition: "The time and the name of their slowest test, if the budget limits that.",
			Cell:       func(e *timing.Evidence) doc.Cell { return doc.Seconds(e.SlowestTest).With(e.SlowestTestName) },
		},
		{
			Heading:    "Peak memory",
			Definition: "The most memory that almanac ci memory measured in one of them.",
			Cell:       peakMemory,
		},
	}
	return doc.Section{
		ID:     budgetAnchor(b),
		Title:  "Evidence for " + b.Job,
		Length: doc.Folded,
		Table:  columns.Table(newestFirst(b.Evidence)),
	}
}

func peakMemory(e *timing.Evidence) doc.Cell {
	memory := doc.Number(e.PeakBytes, formatBytes)
	if e.Workers == nil {
		return memory
	}
	return memory.With(words.Count(int(*e.Workers), "worker"))
}

func budgetLeftOutSection(b *timing.Budget) doc.Section {
	columns := doc.Columns[timing.LeftOut]{
		runColumn(func(a timing.LeftOut) int64 { return a.RunID }),
		attemptColumn(func(a timing.LeftOut) int32 { return a.Attempt }),
		{
			Heading:    "Why",
			Definition: "The matching job that did not run and succeed in this attempt.",
			Cell:       func(a timing.LeftOut) doc.Cell { return doc.Text(a.Reason) },
		},
	}
	return doc.Section{
		ID:     budgetAnchor(b) + "-left-out",
		Title:  "Attempts left out for " + b.Job,
		Length: doc.Folded,
		Table:  columns.Table(newestFirst(b.LeftOut)),
	}
}
