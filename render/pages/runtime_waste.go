package pages

import (
	"cmp"
	"slices"

	"almanac/analyze/cost"
	"almanac/analyze/timing"
	"almanac/internal/collect"
	"almanac/render/doc"
)

// wasteKind is one kind of waste, by the name that the pages give it.
type wasteKind struct {
	timing.Lost
	cost    cost.Amount
	name    string
	meaning string
}

// wasteKinds lists those that occurred.
func (l layout) wasteKinds() []wasteKind {
	waste := &l.Runtime.Waste
	priced := &l.Cost.Waste
	kinds := []wasteKind{
		{
			Lost:    waste.Reruns,
			cost:    priced.Reruns,
			name:    "Re-runs",
			meaning: "attempts after the first that was red or succeeded",
		},
		{Lost: waste.Timeouts, cost: priced.Timeouts, name: "Timeouts", meaning: "jobs that ran out of time"},
		{
			Lost:    waste.Superseded,
			cost:    priced.Superseded,
			name:    "Superseded runs",
			meaning: "cancelled runs that a newer push overtook",
		},
		{
			Lost:    waste.Repeated,
			cost:    priced.Repeated,
			name:    "Repeating a green commit",
			meaning: "jobs that had passed, or were running, in another run of that commit",
		},
	}
	return collect.Filter(kinds, func(k wasteKind) bool { return k.Seconds > 0 || k.cost.BilledMinutes > 0 })
}

const (
	wasteMeaning         = "A kind of runner time that told nobody anything new."
	wastedMinutesMeaning = "Runner minutes. None counts under two kinds."
)

func (l layout) wasteSection() doc.Section {
	columns := doc.Columns[wasteKind]{
		{
			Heading:    "Spent on",
			Definition: wasteMeaning,
			Cell:       func(k wasteKind) doc.Cell { return doc.Text(k.name).With(k.meaning) },
		},
		{
			Heading:    "Minutes",
			Definition: wastedMinutesMeaning,
			Cell:       func(k wasteKind) doc.Cell { return minutes(k.Seconds) },
		},
		{
			Heading:    "Count",
			Definition: "How many runs they were spent in.",
			Cell:       func(k wasteKind) doc.Cell { return doc.Int(len(k.RunIDs)) },
		},
		{
			Heading:    "Runs",
			Definition: "The runs that they were spent in.",
			Cell:       func(k wasteKind) doc.Cell { return doc.Runs(k.RunIDs...) },
		},
	}
	return doc.Section{
		ID:    "waste",
		Title: "Wasted minutes",
		Note:  "Runner time that told nobody anything new.",
		Table: columns.Table(l.wasteKinds()),
	}
}

// wasteShare is one workflow's or one job's part of one kind of waste.
type wasteShare struct {
	timing.Share
	kind string
}

// wasteSharesTable lists the shares of all kinds, the largest first, after a column that says whose they are.
func (l layout) wasteSharesTable(whose doc.Column[wasteShare], sharesOf func(wasteKind) []timing.Share) *doc.Table {
	var shares []wasteShare
	for _, kind := range l.wasteKinds() {
		for _, share := range sharesOf(kind) {
			shares = append(shares, wasteShare{Share: share, kind: kind.name})
		}
	}
	slices.SortStableFunc(shares, func(a, b wasteShare) int { return cmp.Compare(b.Seconds, a.Seconds) })
	columns := doc.Columns[wasteShare]{
		whose,
		{
			Heading:    "Spent on",
			Definition: wasteMeaning,
			Cell:       func(s wasteShare) doc.Cell { return doc.Text(s.kind) },
		},
		{
			Heading:    "Minutes",
			Definition: wastedMinutesMeaning,
			Cell:       func(s wasteShare) doc.Cell { return minutes(s.Seconds) },
		},
		{
			Heading:    "Jobs",
			Definition: "How many jobs they were spent in.",
			Cell:       func(s wasteShare) doc.Cell { return doc.Int(s.Jobs) },
		},
	}
	return columns.Table(shares)
}

func (l layout) wasteByWorkflowSection() doc.Section {
	workflow := doc.Column[wasteShare]{
		Heading:    "Workflow",
		Definition: workflowMeaning,
		Cell:       func(s wasteShare) doc.Cell { return doc.Name(s.Workflow) },
	}
	return doc.Section{
		ID:     "waste-by-workflow",
		Title:  "Waste by workflow",
		Note:   "The largest first.",
		Half:   true,
		Length: doc.Folded,
		Table:  l.wasteSharesTable(workflow, func(k wasteKind) []timing.Share { return k.ByWorkflow }),
	}
}

func (l layout) wasteByJobSection() doc.Section {
	job := doc.Column[wasteShare]{
		Heading:    "Job",
		Definition: jobAndWorkflowMeaning,
		Cell:       func(s wasteShare) doc.Cell { return l.jobCell(s.Workflow, s.Job) },
	}
	return doc.Section{
		ID:     "waste-by-job",
		Title:  "Waste by job",
		Note:   "The largest first.",
		Half:   true,
		Length: doc.Folded,
		Table:  l.wasteSharesTable(job, func(k wasteKind) []timing.Share { return k.ByJob }),
	}
}
