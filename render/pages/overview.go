package pages

import (
	"cmp"
	"slices"

	"almanac/analyze"
	"almanac/analyze/alert"
	"almanac/analyze/flakes"
	"almanac/internal/collect"
	"almanac/internal/words"
	"almanac/render/doc"
)

// The overview shows the first rows of other pages' tables.
const (
	overviewRows   = 5
	overviewAlerts = 12
)

// overviewPage takes the topics' pages, to say which of them have no data.
func (l layout) overviewPage(topics []doc.Page) doc.Page {
	health := DescribeHealth(&l.Headline)
	page := doc.Page{
		Path:  OverviewPath,
		Title: "Overview",
		Lead:  health.Sentence,
		Tone:  health.Tone,
		Tiles: l.summary().tiles(),
		Sections: []doc.Section{
			l.trialExcerpt(),
			l.unknownsExcerpt(),
			l.alertsExcerpt(),
			l.newsExcerpt(),
			l.fixFirstExcerpt(),
			l.changesExcerpt(),
			l.runColoursExcerpt(),
			l.missRateExcerpt(),
			l.bandsExcerpt(),
			l.refusalsExcerpt(),
		},
	}
	for _, topic := range topics {
		if topic.IsOff() {
			page.Notes = append(page.Notes, topic.Off)
		}
	}
	return page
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
	columns := doc.Columns[flakes.Fix]{
		{Heading: "Test or job", Definition: "A test or a job that needs fixing.", Cell: l.fixAndOthers},
		fixStateColumn,
		fixRerunColumn("Re-run min"),
		fixPullsColumn,
	}
	return doc.Section{
		ID:    "fix-first",
		Title: "What to fix first",
		Note:  "What is broken now, then by the harm done.",
		More:  FlakesPath + "#ranked",
		Half:  true,
		Table: columns.Table(collect.First(l.Flakes.Ranked, overviewRows)),
	}
}

func (l layout) changesExcerpt() doc.Section {
	return doc.Section{
		ID:    "changed",
		Title: "What changed",
		Note:  l.baselineNote(),
		More:  AlertsPath + "#comparison",
		Half:  true,
		Table: clearChangesTable(l.Comparison.Rows),
	}
}

// clearChangesTable lists the first few figures that clearly moved, or else says why there are none.
func clearChangesTable(all []analyze.Change) *doc.Table {
	if len(all) == 0 {
		return noChangeTable("There are no earlier runs to compare with.")
	}
	changes := clearChanges(all)
	if len(changes) == 0 {
		return noChangeTable("No figure moved by more than its 95% interval.")
	}
	columns := doc.Columns[analyze.Change]{
		{
			Heading:    "Figure",
			Definition: clearChangeMeaning,
			Cell:       func(c analyze.Change) doc.Cell { return doc.Text(c.Figure + ", " + c.Cohort) },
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
	return columns.Table(collect.First(changes, overviewRows))
}

const clearChangeMeaning = "A figure whose 95% intervals in the two periods are apart, and what it is measured over."

func noChangeTable(why string) *doc.Table {
	columns := doc.Columns[string]{{Heading: "Figure", Definition: clearChangeMeaning, Cell: doc.Text}}
	return columns.Table([]string{why})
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

func (l layout) alertsExcerpt() doc.Section {
	problems := foldAlerts(l.Alerts)
	shown := variedProblems(problems, overviewAlerts)
	note := l.describeNews()
	if len(shown) < len(problems) {
		note = words.Int(len(shown)) + " of " + words.Count(len(problems), "problem") + ". " + note
	}
	return doc.Section{
		ID:    "top-alerts",
		Title: "Alerts",
		Note:  note,
		More:  AlertsPath,
		Table: problemColumns(l.evidenceLink).Table(shown),
	}
}

// variedProblems picks some problems, and keeps their order. Each rule has a turn before any has another,
// so that many tests in breach cannot hide a red branch. A turn takes one warning, or a few errors.
func variedProblems(all []problem, most int) []problem {
	const errorsInATurn = 4
	turns := make([]int, len(all))
	indexes := make([]int, len(all))
	earlier := map[alert.Rule]int{}
	for i, p := range all {
		indexes[i] = i
		turns[i] = earlier[p.first().Rule]
		if p.first().Severity == alert.Error {
			turns[i] /= errorsInATurn
		}
		earlier[p.first().Rule]++
	}
	slices.SortStableFunc(indexes, func(a, b int) int { return cmp.Compare(turns[a], turns[b]) })
	picked := collect.First(indexes, most)
	slices.Sort(picked)
	return collect.Map(picked, func(i int) problem { return all[i] })
}

func (l layout) newsExcerpt() doc.Section {
	items := l.newsItems()
	section := l.newsSection()
	section.ID = "top-changed-alerts"
	section.More = AlertsPath + "#changed-alerts"
	section.Note = ""
	if len(items) > overviewRows {
		section.Note = "The first " + words.Int(overviewRows) + " of " + words.Int(len(items)) + "."
		section.Table = l.newsColumns().Table(items[:overviewRows])
	}
	return section
}

func (l layout) runColoursExcerpt() doc.Section {
	return doc.Section{
		ID:    "overview-runs",
		Title: "Runs by colour",
		More:  VerdictsPath,
		Half:  true,
		Chart: l.runColoursChart(),
	}
}

func (l layout) missRateExcerpt() doc.Section {
	return doc.Section{
		ID:    "overview-misses",
		Title: "Flake and failure rates",
		More:  FlakesPath,
		Half:  true,
		Chart: l.missRateChart(),
	}
}
