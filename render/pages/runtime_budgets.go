package pages

import (
	"fmt"
	"slices"

	"almanac/analyze/budget"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render/doc"
)

var budgetTones = map[budget.Status]doc.Tone{
	budget.Met:        doc.Good,
	budget.Missed:     doc.Bad,
	budget.TooFewRuns: doc.Muted,
	budget.Unknown:    doc.Muted,
}

func (l layout) budgetsSection() doc.Section {
	columns := doc.Columns[*budget.Budget]{
		{
			Heading:    "Jobs",
			Definition: "The budget's pattern of job names, and its workflow. Those that match in one run are shards.",
			Cell:       func(b *budget.Budget) doc.Cell { return doc.Name(b.Job).With(b.Workflow) },
		},
		{
			Heading:    "Measure",
			Definition: "What is limited, by its key in the budget.",
			Cell:       budgetMeasure,
		},
		{
			Heading:    "Value",
			Definition: "The measure over the window. It is a dash if there are too few attempts.",
			Cell:       budgetValue,
		},
		{
			Heading:    "Limit",
			Definition: "What the budget allows.",
			Cell:       func(b *budget.Budget) doc.Cell { return budgetNumber(b, &b.Limit) },
		},
		{
			Heading: "Status",
			Definition: "Whether the value is within the limit. A timeout past the limit always misses it. " +
				"It is unknown while the runs that are still to be fetched could decide it.",
			Cell: budgetStatus,
		},
		{
			Heading:    "Attempts",
			Definition: "How many attempts the value rests on.",
			Cell:       func(b *budget.Budget) doc.Cell { return doc.Int(b.N) },
		},
	}
	return doc.Section{
		ID:    "budgets",
		Title: "Budgets",
		Note:  "Over the window's attempts in which every matching job ran and succeeded, whatever the filter.",
		Table: columns.AnchoredTable(l.Runtime.Budgets, func(b *budget.Budget) string {
			return rowAnchor("limit", b.Job, b.AlertDetail())
		}),
	}
}

func budgetNumber(b *budget.Budget, value *float64) doc.Cell {
	return doc.Number(value, b.Format).In(doc.Measure(b.Unit))
}

// budgetValue has under it the value of the runs that pass the report's filter, if there is one.
func budgetValue(b *budget.Budget) doc.Cell {
	value := budgetNumber(b, b.Value)
	if b.Selected == nil {
		return value
	}
	return value.With(doc.Number(b.Selected.Value, b.Format).Text + " in the filter's runs")
}

func budgetStatus(b *budget.Budget) doc.Cell {
	status := doc.Status(b.Status, budgetTones[b.Status])
	switch {
	case b.Retired:
		return status.Toned(doc.Muted).With("history: its jobs no longer run")
	case b.Timeout != nil:
		after := words.Duration(b.Timeout.Seconds)
		return status.With(fmt.Sprintf("%s timed out after %s in run %d", b.Timeout.Job, after, b.Timeout.RunID))
	}
	return status
}

func budgetMeasure(b *budget.Budget) doc.Cell {
	measure := doc.Text(b.Measure)
	if b.WorstShard == nil {
		return measure
	}
	return measure.With(fmt.Sprintf("of %s, in %s", b.WorstShard.Job, words.Count(b.WorstShard.N, "attempt")))
}

// budgetEvidenceSections has two sections for each pattern of jobs, in each workflow where it matched.
// Budgets with the same pattern have the same attempts there, so only the first is shown.
func (l layout) budgetEvidenceSections() []doc.Section {
	var sections []doc.Section
	shownWorkflows := map[string][]string{} // by pattern
	for _, b := range l.Runtime.Budgets {
		matched := len(b.Evidence) > 0 || len(b.LeftOut) > 0
		if !matched || slices.Contains(shownWorkflows[b.Job], b.Workflow) {
			continue
		}
		// Published links name only the pattern, so its first workflow goes without a name.
		anchor := "budget-" + doc.Slug(b.Job)
		if len(shownWorkflows[b.Job]) > 0 {
			anchor = "budget-" + doc.Slug(b.Workflow, b.Job)
		}
		shownWorkflows[b.Job] = append(shownWorkflows[b.Job], b.Workflow)
		sections = append(sections, budgetEvidenceSection(b, anchor), budgetLeftOutSection(b, anchor))
	}
	return sections
}

func budgetEvidenceSection(b *budget.Budget, anchor string) doc.Section {
	columns := doc.Columns[*budget.Evidence]{
		runColumn(func(e *budget.Evidence) int64 { return e.RunID }),
		attemptColumn(func(e *budget.Evidence) int32 { return e.Attempt }),
		createdColumn(func(e *budget.Evidence) utc.Time { return e.At }),
		{
			Heading:    "Shards",
			Definition: "How many jobs the budget's pattern matched.",
			Cell:       func(e *budget.Evidence) doc.Cell { return doc.Int(e.Shards) },
		},
		{
			Heading:    "Slowest",
			Definition: "How long the slowest of them took.",
			Cell:       func(e *budget.Evidence) doc.Cell { return doc.Seconds(&e.Slowest) },
		},
		{
			Heading:    "Fastest",
			Definition: "How long the fastest of them took.",
			Cell:       func(e *budget.Evidence) doc.Cell { return doc.Seconds(&e.Fastest) },
		},
		{
			Heading:    "Skew",
			Definition: skewMeaning,
			Cell:       func(e *budget.Evidence) doc.Cell { return doc.Percent(&e.Skew) },
		},
		{
			Heading:    "From start",
			Definition: "The time from the attempt's start until the last of them ended.",
			Cell:       func(e *budget.Evidence) doc.Cell { return doc.Seconds(&e.FromStart) },
		},
		{
			Heading:    "Slowest test",
			Definition: "The time and the name of their slowest test, if the budget limits that.",
			Cell:       func(e *budget.Evidence) doc.Cell { return doc.Seconds(e.SlowestTest).With(e.SlowestTestName) },
		},
		{
			Heading:    "Peak memory",
			Definition: "The most memory that almanac ci memory measured in one of them.",
			Cell:       peakMemory,
		},
	}
	return doc.Section{
		ID:     anchor,
		Title:  "Evidence for " + b.Job + " in " + b.Workflow,
		Note:   "The attempts that its budget is judged by, newest first.",
		Length: doc.Folded,
		Table:  columns.Table(newestFirst(b.Evidence)),
	}
}

func peakMemory(e *budget.Evidence) doc.Cell {
	memory := size(e.PeakBytes)
	if e.Workers == nil {
		return memory
	}
	return memory.With(words.Count(int(*e.Workers), "worker"))
}

func budgetLeftOutSection(b *budget.Budget, anchor string) doc.Section {
	columns := doc.Columns[budget.LeftOut]{
		runColumn(func(a budget.LeftOut) int64 { return a.RunID }),
		attemptColumn(func(a budget.LeftOut) int32 { return a.Attempt }),
		{
			Heading:    "Why",
			Definition: "The matching job that did not run and succeed in this attempt.",
			Cell:       func(a budget.LeftOut) doc.Cell { return doc.Text(a.Reason) },
		},
	}
	return doc.Section{
		ID:     anchor + "-left-out",
		Title:  "Attempts left out for " + b.Job + " in " + b.Workflow,
		Note:   "In these a matching job did not run and succeed, so its budget does not count them.",
		Length: doc.Folded,
		Table:  columns.Table(newestFirst(b.LeftOut)),
	}
}
