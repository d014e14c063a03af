package pages

import (
	"fmt"
	"strings"

	"almanac/analyze"
	"almanac/analyze/alert"
	"almanac/internal/clean"
	"almanac/internal/words"
	"almanac/render/doc"
)

func (l layout) alertsPage() doc.Page {
	page := doc.Page{
		Path:      AlertsPath,
		Title:     "Alerts and changes",
		MenuTitle: "Alerts",
		Sections: []doc.Section{
			l.trialSection(),
			l.alertsSection(),
			l.comparisonSection(),
		},
	}
	if len(l.Alerts) == 0 {
		page.Lead = "There are no alerts."
		page.Tone = doc.Good
	}
	return page
}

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

const severityMeaning = "An error is a broken limit, and fails report --check. " +
	"A warning is a trend, or something to look at."

func (l layout) alertsSection() doc.Section {
	return doc.Section{
		ID:    "alerts",
		Title: "Alerts",
		Note:  severityMeaning,
		Table: alertColumns(linkedAlertSubject).Table(l.Alerts),
	}
}

// alertColumns takes the cell of an alert's subject, which is a link only where the evidence is at hand.
func alertColumns(subject func(alert.Alert) doc.Cell) doc.Columns[alert.Alert] {
	return doc.Columns[alert.Alert]{
		{
			Heading:    "Severity",
			Definition: severityMeaning,
			Cell:       alertSeverity,
		},
		{
			Heading:    "Subject",
			Definition: "What the alert is about, such as a test, a job or a workflow.",
			Cell:       subject,
		},
		{
			Heading:    "What is wrong",
			Definition: "What the rule found.",
			Cell:       func(a alert.Alert) doc.Cell { return doc.Text(clean.Cut(a.Message, longestMessage)) },
		},
		{
			Heading:    "Rule",
			Definition: "The rule that raised the alert, by its name in the manual and in report.json.",
			Cell:       func(a alert.Alert) doc.Cell { return doc.Text(string(a.Rule)) },
		},
	}
}

func alertSeverity(a alert.Alert) doc.Cell {
	if a.Severity == alert.Error {
		return doc.Status(a.Severity, doc.Bad)
	}
	return doc.Status(a.Severity, doc.Warn)
}

func alertSubject(a alert.Alert) doc.Cell { return doc.Name(clean.Cut(a.Subject, longestName)) }

func linkedAlertSubject(a alert.Alert) doc.Cell { return alertSubject(a).To(alertPlace(a)) }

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

func (l layout) comparisonSection() doc.Section {
	columns := doc.Columns[analyze.Change]{
		{
			Heading:    "Figure",
			Definition: "What is compared.",
			Cell:       func(c analyze.Change) doc.Cell { return doc.Text(c.Figure) },
		},
		{
			Heading:    "Cohort",
			Definition: "What the figure is measured over, in both periods.",
			Cell:       func(c analyze.Change) doc.Cell { return doc.Name(c.Cohort) },
		},
		{
			Heading:    "Baseline",
			Definition: "The figure in the period that the window is compared with." + intervalNote,
			Cell:       func(c analyze.Change) doc.Cell { return estimate(c.Before, changeFormat(c)) },
		},
		{
			Heading:    "Window",
			Definition: "The figure in the window." + intervalNote,
			Cell:       func(c analyze.Change) doc.Cell { return estimate(c.After, changeFormat(c)) },
		},
		{
			Heading:    "Change",
			Definition: "Which way the figure moved. It is unclear unless the two intervals are apart.",
			Cell:       func(c analyze.Change) doc.Cell { return doc.Status(c.Verdict, changeTones[c.Verdict]) },
		},
	}
	title := "The previous period and the window"
	if l.Comparison.Asked {
		title = "The baseline and the window"
	}
	return doc.Section{
		ID:    "comparison",
		Title: title,
		Note: l.baselineNote() +
			" A change is clear only if the 95% intervals are apart. Compare within a cohort, never across.",
		Table: columns.Table(l.Comparison.Rows),
	}
}

func (l layout) baselineNote() string {
	against := "Against " + Span(l.Comparison.Baseline)
	if !l.Comparison.Complete {
		return against + ", which is only partly harvested."
	}
	return against + "."
}
