package pages

import (
	"slices"
	"strings"

	"almanac/analyze/cost"
	"almanac/render/doc"
)

func remedyAnchor(s cost.Saving) string { return rowAnchor("yaml", s.Workflow, s.Job, string(s.Kind)) }

// whereToSave names the workflow of a saving, and its job if it has one.
func whereToSave(s cost.Saving) string {
	if s.Job == "" {
		return brief(s.Workflow)
	}
	return brief(s.Workflow) + ", job " + brief(s.Job)
}

func savingCell(s cost.Saving) doc.Cell {
	cell := doc.Text(s.Title).With(whereToSave(s))
	if s.YAML == "" {
		return cell
	}
	return cell.To(CostPath + "#" + remedyAnchor(s))
}

// whySaveCell leaves the remedy to the section that has its YAML, if there is one.
func whySaveCell(s cost.Saving) doc.Cell {
	if s.YAML == "" {
		return doc.Text(s.Evidence).With(s.Remedy)
	}
	return doc.Text(s.Evidence)
}

func (l layout) savingsSection() doc.Section {
	minutesSaved := doc.Column[cost.Saving]{
		Heading:    "Minutes",
		Definition: "The billed minutes that this change alone would have saved in the window.",
		Cell: func(s cost.Saving) doc.Cell {
			if s.Overlaps {
				return billedMinutes(s.Amount).With("overlaps")
			}
			return billedMinutes(s.Amount)
		},
	}
	columns := doc.Columns[cost.Saving]{{Heading: "Saving", Definition: "What to change, and where.", Cell: savingCell}}
	if l.Cost.Charged() {
		columns = append(columns, doc.Column[cost.Saving]{
			Heading:    "Worth",
			Definition: "The US dollars that this change alone would have saved in the window.",
			Cell:       func(s cost.Saving) doc.Cell { return dollars(s.Amount) },
		})
	}
	columns = append(columns,
		minutesSaved,
		doc.Column[cost.Saving]{
			Heading:    "Evidence",
			Definition: "What the history shows. almanac does not read the workflow's file.",
			Cell:       whySaveCell,
		},
		doc.Column[cost.Saving]{
			Heading:    "Last seen",
			Definition: "The newest runs that it would have made cheaper, and the day of the last.",
			Cell:       func(s cost.Saving) doc.Cell { return newestRuns(s.RunIDs).With(doc.Date(s.Last).Text) },
		},
	)
	note := "What each change would have saved in this window."
	if slices.ContainsFunc(l.Cost.Savings, func(s cost.Saving) bool { return s.Overlaps }) {
		note += " Some overlap, so they do not add up: together they save " + worth(l.Cost.Saveable) + "."
	}
	anchor := func(s cost.Saving) string { return rowAnchor("saving", s.Workflow, s.Job, string(s.Kind)) }
	return doc.Section{
		ID:    "savings",
		Title: "Savings",
		Note:  note,
		IfEmpty: "None found. almanac looks for runs that go on after a newer push, commits that are built twice, " +
			"hung jobs, paid jobs of a few seconds, needless re-runs and schedules that always fail.",
		Table: columns.AnchoredTable(l.Cost.Savings, anchor),
	}
}

// remedySections has one for each saving that has YAML to paste.
func (l layout) remedySections() []doc.Section {
	var sections []doc.Section
	for _, s := range l.Cost.Savings {
		if s.YAML == "" {
			continue
		}
		sections = append(sections, doc.Section{
			ID:     remedyAnchor(s),
			Title:  s.Title,
			Note:   "In " + whereToSave(s) + ". " + s.Remedy,
			Length: doc.Folded,
			Log:    &doc.Log{Lines: strings.Split(s.YAML, "\n"), Language: "yaml"},
		})
	}
	// They share rows two by two, and an odd one must not take the place beside the chart that follows.
	for i := range len(sections) - len(sections)%2 {
		sections[i].Half = true
	}
	return sections
}
