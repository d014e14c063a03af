package pages

// This file holds the changes of level in how long a workflow, a job or a step takes.

import (
	"cmp"
	"slices"

	"almanac/analyze/timing"
	"almanac/internal/collect"
	"almanac/internal/words"
	"almanac/render/doc"
)

// shiftRow is one change of level of one workflow, job or step.
type shiftRow struct {
	timing.Shift
	of *timing.Timed
	// outdated is set if the level has changed again since.
	outdated bool
}

// shiftRows lists the shifts of one workflow, job or step, oldest first.
func shiftRows(t *timing.Timed) []shiftRow {
	rows := make([]shiftRow, len(t.Shifts))
	for i, shift := range t.Shifts {
		rows[i] = shiftRow{Shift: shift, of: t, outdated: i < len(t.Shifts)-1}
	}
	return rows
}

// shiftColumns describe a shift, but do not say of what.
func (l layout) shiftColumns() doc.Columns[shiftRow] {
	return doc.Columns[shiftRow]{
		{
			Heading:    "Median",
			Definition: "The median of its successes before the change, and after it.",
			Cell:       shiftLevelsAndFate,
		},
		{
			Heading:    "After",
			Definition: "The last run that was surely at the old level, and when it was created, in UTC.",
			Cell:       func(s shiftRow) doc.Cell { return doc.Runs(s.FromRun).With(doc.When(s.From).Text) },
		},
		{
			Heading:    "No later than",
			Definition: "The first run that was surely at the new level, and when it was created, in UTC.",
			Cell:       func(s shiftRow) doc.Cell { return doc.Runs(s.ToRun).With(doc.When(s.To).Text) },
		},
		{
			Heading: "Commits in that range",
			Definition: "The default branch's commits between the two runs, oldest first. " +
				"The cause may also lie outside the repository.",
			Cell: l.shiftCommits,
		},
	}
}

func (l layout) shiftsSection() doc.Section {
	columns := doc.Columns[shiftRow]{
		{
			Heading:    "Name",
			Definition: "The workflow, the job or the step, and under it what it is part of.",
			Cell:       func(s shiftRow) doc.Cell { return l.timedName(s.of) },
		},
	}
	columns = append(columns, l.shiftColumns()...)
	var rows []shiftRow
	for _, t := range slices.Concat(l.Runtime.Workflows, l.Runtime.Jobs, l.Runtime.Steps) {
		rows = append(rows, shiftRows(t)...)
	}
	slices.SortStableFunc(rows, func(a, b shiftRow) int { return cmp.Compare(b.To, a.To) })
	return doc.Section{
		ID:    "shifts",
		Title: "Lasting changes in duration",
		Note:  "Newest first, those before the window too. " + shiftMeaning,
		Table: columns.AnchoredTable(rows, func(s shiftRow) string { return timedAnchor("shift")(s.of) }),
	}
}

// shiftLevels has a tone only while the shift's new level is the present one.
func shiftLevels(s shiftRow) doc.Cell {
	levels := doc.Text(words.Duration(s.Before) + " to " + words.Duration(s.After))
	switch {
	case s.outdated:
		return levels
	case s.After > s.Before:
		return levels.Toned(doc.Warn)
	}
	return levels.Toned(doc.Good)
}

func shiftLevelsAndFate(s shiftRow) doc.Cell {
	if s.outdated {
		return shiftLevels(s).With("has changed again since")
	}
	return shiftLevels(s)
}

func (l layout) shiftCommits(s shiftRow) doc.Cell {
	switch {
	case !s.OnDefault:
		return doc.Text(doc.Unknown).With("not found on the default branch")
	case s.Commits == 0:
		return doc.Text("no new commit")
	}
	return l.suspects(s.Suspects, s.Commits)
}

// newestShifts sums up the last few shifts of a workflow, a job or a step, oldest first.
func newestShifts(t *timing.Timed) doc.Cell {
	const shownShifts = 3
	lines := collect.Map(collect.Last(shiftRows(t), shownShifts), func(s shiftRow) doc.Line {
		return doc.Line{shiftLevels(s), doc.Text("(" + dates(s.From, s.To) + ")")}
	})
	cell := doc.List(lines...)
	if earlier := len(t.Shifts) - shownShifts; earlier > 0 {
		return cell.With("and " + words.Int(earlier) + " earlier")
	}
	return cell
}
