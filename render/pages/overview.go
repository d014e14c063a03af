package pages

import (
	"slices"

	"almanac/analyze"
	"almanac/internal/collect"
	"almanac/internal/words"
	"almanac/render/doc"
)

// overviewRows is how many rows the overview shows of another page's table.
const overviewRows = 5

// overviewPage has only what the repository has: a topic with no data is not mentioned.
func (l layout) overviewPage() doc.Page {
	health := DescribeHealth(&l.Headline)
	return doc.Page{
		Path:  OverviewPath,
		Title: "Overview",
		Lead:  health.Sentence,
		Tone:  health.Tone,
		Tiles: filledTiles(append(l.summary().tiles(), l.overviewCostTile())...),
		Sections: []doc.Section{
			l.trialExcerpt(),
			l.unknownsExcerpt(),
			l.fixFirstExcerpt(),
			l.newsExcerpt(),
			l.alertsExcerpt(),
			l.changesExcerpt(),
			excerptOf(l.runColoursSection(), "overview-runs", VerdictsPath),
			excerptOf(l.failureKindsSection(), "overview-failures", FailuresPath),
			excerptOf(l.missRateSection(), "overview-misses", FlakesPath),
			l.bandsExcerpt(),
			l.refusalsExcerpt(),
		},
	}
}

// excerptOf repeats another page's chart, at half the width.
func excerptOf(section doc.Section, id, path string) doc.Section {
	section.More = path + "#" + section.ID
	section.ID = id
	section.Half = true
	return section
}

// firstOf says that a table is only the start of a list, or is "" if it is all of it.
func firstOf(shown, all int) string {
	if shown >= all {
		return ""
	}
	return "The first " + words.Int(shown) + " of " + words.Int(all) + ". "
}

func (l layout) trialExcerpt() doc.Section {
	section := l.trialSection()
	section.ID = "trial-first"
	if l.Trial != nil && len(l.Trial.Differences) > overviewRows {
		section.Table = differenceColumns.Table(l.Trial.Differences[:overviewRows])
		section.More = AlertsPath + "#trial"
	}
	return section
}

func (l layout) fixFirstExcerpt() doc.Section {
	first := collect.First(l.FixFirst, overviewRows)
	return doc.Section{
		ID:    "fix-first",
		Title: "What to fix first",
		Note:  firstOf(overviewRows, len(l.FixFirst)) + describeFixOrder(first),
		More:  FailuresPath + "#to-fix",
		Table: l.briefFixColumns().Table(first),
	}
}

func (l layout) changesExcerpt() doc.Section {
	columns := doc.Columns[analyze.Change]{
		{
			Heading:    "Figure",
			Definition: "A figure whose 95% intervals in the two periods are apart, and what it is measured over.",
			Cell:       func(c analyze.Change) doc.Cell { return doc.Text(c.Figure).With(c.Cohort) },
		},
		{
			Heading:    "Before",
			Definition: "Its value in the period that the window is compared with.",
			Cell:       func(c analyze.Change) doc.Cell { return doc.Number(c.Before.Value, changeFormat(c)) },
		},
		{
			Heading:    "Now",
			Definition: "Its value in the window.",
			Cell: func(c analyze.Change) doc.Cell {
				return doc.Number(c.After.Value, changeFormat(c)).Toned(changeTones[c.Verdict])
			},
		},
	}
	changes := clearChanges(l.Comparison.Rows)
	section := doc.Section{
		ID:    "changed",
		Title: "What changed since the period before",
		Note:  firstOf(overviewRows, len(changes)) + l.baselineNote(),
		More:  AlertsPath + "#comparison",
		Half:  true,
		Table: columns.Table(collect.First(changes, overviewRows)),
	}
	if len(l.Comparison.Rows) > 0 {
		section.IfEmpty = "No figure moved by more than chance would. " + l.baselineNote()
	}
	return section
}

// clearChanges leaves out the unclear ones, and puts those for the worse first.
func clearChanges(all []analyze.Change) []analyze.Change {
	var worse, others []analyze.Change
	for _, change := range all {
		if change.Verdict == analyze.Worse {
			worse = append(worse, change)
		} else if change.Verdict != analyze.Unclear {
			others = append(others, change)
		}
	}
	return slices.Concat(worse, others)
}

func (l layout) unknownsExcerpt() doc.Section {
	section := unknownsSection(&l.Headline)
	section.ID = "top-unknowns"
	section.More = AlertsPath + "#unknowns"
	return section
}

// alertsExcerpt has a line for each rule, so that many alerts of one kind cannot hide another kind.
func (l layout) alertsExcerpt() doc.Section {
	columns := doc.Columns[problem]{
		{Heading: "Alert", Definition: kindOfAlertMeaning, Cell: problem.kind},
		{Heading: "Severity", Definition: severityMeaning, Cell: problem.severity},
		{Heading: "Where", Definition: firstSubjectMeaning, Cell: l.subjectAndOthers},
		{
			Heading:    "What is wrong",
			Definition: "What the rule found." + ofTheFirstAlert,
			Cell:       func(p problem) doc.Cell { return doc.Text(brief(p.first().Message)) },
		},
		{
			Heading:    "Since",
			Definition: sinceMeaning + ofTheFirstAlert,
			Cell:       func(p problem) doc.Cell { return doc.Date(p.first().Since) },
		},
	}
	return doc.Section{
		ID:     "top-alerts",
		Title:  "Alerts",
		Note:   "All that stand now, with one line for each kind.",
		More:   AlertsPath,
		Length: doc.Whole,
		Table:  columns.Table(foldByRule(l.Alerts)),
	}
}

const (
	ofTheFirstAlert     = " Of several alerts, this is the first."
	firstSubjectMeaning = subjectMeaning + ofTheFirstAlert
)

func (l layout) subjectAndOthers(p problem) doc.Cell {
	cell := doc.Name(brief(p.first().Subject)).To(l.evidenceLink(p.first()))
	if others := len(p) - 1; others > 0 {
		return cell.With("and " + words.Int(others) + " more")
	}
	return cell
}

func (l layout) newsExcerpt() doc.Section {
	const mostLines = 2 * overviewRows
	columns := doc.Columns[newsItem]{
		{
			Heading:    "Alert",
			Definition: kindOfAlertMeaning,
			Cell:       func(n newsItem) doc.Cell { return doc.Text(RuleTitle(n.first().Rule)) },
		},
		newsChangeColumn,
		{
			Heading:    "Where",
			Definition: firstSubjectMeaning,
			Cell:       func(n newsItem) doc.Cell { return l.subjectAndOthers(n.problem) },
		},
	}
	items := l.newsItems(foldByRule)
	return doc.Section{
		ID:      "top-changed-alerts",
		Title:   "Since yesterday",
		Note:    firstOf(mostLines, len(items)) + l.describeNews(),
		IfEmpty: l.describeNews(),
		More:    AlertsPath + "#changed-alerts",
		Table:   columns.Table(collect.First(items, mostLines)),
	}
}
