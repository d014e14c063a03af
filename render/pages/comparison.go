package pages

// This file holds the tables that set the report beside another: an earlier period, or other constants.

import (
	"fmt"
	"slices"
	"strings"

	"almanac/analyze"
	"almanac/analyze/stats"
	"almanac/internal/collect"
	"almanac/internal/words"
	"almanac/render/doc"
)

var differenceColumns = doc.Columns[analyze.Difference]{
	{
		Heading:    "Verdict",
		Definition: "The kind of verdict that differs.",
		Cell:       func(d analyze.Difference) doc.Cell { return doc.Text(d.Kind) },
	},
	{
		Heading:    "Of",
		Definition: "What the verdict is about.",
		Cell:       func(d analyze.Difference) doc.Cell { return doc.Name(d.Subject) },
	},
	{
		Heading:    "Configured",
		Definition: "The verdict by the configured constants.",
		Cell:       func(d analyze.Difference) doc.Cell { return doc.Text(d.Configured) },
	},
	{
		Heading:    "Tried",
		Definition: "The verdict by the constants that were given with --set.",
		Cell:       func(d analyze.Difference) doc.Cell { return doc.Text(d.Tried) },
	},
}

// trialSection is empty unless the report tries other constants.
func (l layout) trialSection() doc.Section {
	section := doc.Section{ID: "trial", Title: "Verdicts that the tried constants change"}
	if l.Trial == nil {
		return section
	}
	differences := l.Trial.Differences
	settings := strings.Join(l.Trial.Settings, ", ")
	section.Note = fmt.Sprintf("%s with %s.", words.Count(len(differences), "difference"), settings)
	if len(differences) == 0 { // an empty table would hide the section, and with it the answer
		differences = []analyze.Difference{{Kind: "No verdict changes."}}
	}
	section.Table = differenceColumns.Table(differences)
	return section
}

var changeTones = map[analyze.Direction]doc.Tone{
	analyze.Better: doc.Good,
	analyze.Worse:  doc.Bad,
	analyze.Higher: doc.Info,
	analyze.Lower:  doc.Info,
}

func changeFormat(c analyze.Change) doc.Format {
	switch c.Unit {
	case analyze.Seconds:
		return words.Duration
	case analyze.Level:
		return formatLevel
	default:
		return words.Percent
	}
}

func changeEstimate(c analyze.Change, e stats.Estimate) doc.Cell {
	cell := estimate(e, changeFormat(c))
	if c.Unit == analyze.Seconds {
		return cell.In(doc.InSeconds)
	}
	return cell.In(doc.AsFraction)
}

func (l layout) comparisonSection() doc.Section {
	columns := doc.Columns[analyze.Change]{
		{
			Heading:    "Figure",
			Definition: "What is compared.",
			Cell:       func(c analyze.Change) doc.Cell { return doc.Text(c.Figure) },
		},
		{
			Heading:    "Measured over",
			Definition: "What the figure is measured over, in both periods.",
			Cell:       func(c analyze.Change) doc.Cell { return doc.Name(c.Cohort) },
		},
		{
			Heading:    "Baseline",
			Definition: "The figure in the period that the window is compared with." + intervalNote,
			Cell:       func(c analyze.Change) doc.Cell { return changeEstimate(c, c.Before) },
		},
		{
			Heading:    "Window",
			Definition: "The figure in the window." + intervalNote,
			Cell:       func(c analyze.Change) doc.Cell { return changeEstimate(c, c.After) },
		},
		{
			Heading:    "Change",
			Definition: "Which way the figure moved. It is unclear unless the two intervals are apart.",
			Cell:       func(c analyze.Change) doc.Cell { return doc.Status(c.Verdict, changeTones[c.Verdict]) },
		},
	}
	unclear := collect.Filter(l.Comparison.Rows, func(c analyze.Change) bool { return c.Verdict == analyze.Unclear })
	title := "The previous period and the window"
	if l.Comparison.Asked {
		title = "The baseline and the window"
	}
	return doc.Section{
		ID:    "comparison",
		Title: title,
		Note: l.baselineNote() +
			" A change is clear only if the 95% intervals are apart. Compare within one kind of run, never across.",
		Table: columns.Table(slices.Concat(clearChanges(l.Comparison.Rows), unclear)),
	}
}

func (l layout) baselineNote() string {
	against := "Against " + Span(l.Comparison.Baseline)
	if !l.Comparison.Complete {
		return against + ", which is only partly harvested."
	}
	return against + "."
}
