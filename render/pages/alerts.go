package pages

import (
	"slices"

	"almanac/analyze/alert"
	"almanac/internal/clean"
	"almanac/internal/collect"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render/doc"
)

func (l layout) alertsPage() doc.Page {
	page := doc.Page{
		Path:      AlertsPath,
		Title:     "Alerts and changes",
		MenuTitle: "Alerts",
		Lead:      l.describeNews(),
		Sections: []doc.Section{
			l.trialSection(),
			unknownsSection(&l.Headline),
			l.foldedAlertsSection(),
			l.alertsSection(),
			l.newsSection(),
			l.comparisonSection(),
		},
	}
	if len(l.Alerts) == 0 {
		health := DescribeHealth(&l.Headline)
		page.Lead = "There are no alerts. " + health.Sentence
		page.Tone = health.Tone
	}
	return page
}

// problem is one alert, or several that seem to have one cause. The first stands for the others.
type problem []alert.Alert

func (p problem) first() alert.Alert { return p[0] }

// foldAlerts makes one problem of the alerts of a rule that share a group. It keeps the order of the alerts.
func foldAlerts(alerts alert.List) []problem {
	return foldBy(alerts, func(a alert.Alert) string { return a.Group })
}

// foldBy leaves apart the alerts whose group is "".
func foldBy(alerts alert.List, groupOf func(alert.Alert) string) []problem {
	type cause struct {
		rule  alert.Rule
		group string
	}
	var problems []problem
	indexes := map[cause]int{}
	for _, a := range alerts {
		key := cause{rule: a.Rule, group: groupOf(a)}
		if i, found := indexes[key]; found && key.group != "" {
			problems[i] = append(problems[i], a)
			continue
		}
		indexes[key] = len(problems)
		problems = append(problems, problem{a})
	}
	return problems
}

// foldByRule makes one problem of all the alerts of a rule. It keeps their order.
func foldByRule(alerts alert.List) []problem {
	return foldBy(alerts, func(alert.Alert) string { return "all" })
}

// separateAlerts makes a problem of each alert.
func separateAlerts(alerts alert.List) []problem {
	return collect.Map(alerts, func(a alert.Alert) problem { return problem{a} })
}

const severityMeaning = "An error is a broken limit, and fails report --check. " +
	"A warning is a trend, or something to look at."

func (l layout) alertsNote() string {
	return "As they stand at " + doc.When(l.Present).Text + " UTC. " + severityMeaning
}

// foldedAlertsSection is empty unless some alerts share a cause.
func (l layout) foldedAlertsSection() doc.Section {
	section := doc.Section{ID: "folded-alerts", Title: "Problems"}
	if problems := foldAlerts(l.Alerts); len(problems) < len(l.Alerts) {
		section.Note = l.alertsNote() + " Alerts that began together are one problem."
		section.Table = problemColumns(l.evidenceLink).Table(problems)
	}
	return section
}

func alertAnchor(a alert.Alert) string { return "alert-" + a.ID }

// alertsSection lists every alert. It steps back if the problems above it say the same in fewer rows.
func (l layout) alertsSection() doc.Section {
	anchor := func(p problem) string { return alertAnchor(p.first()) }
	section := doc.Section{
		ID:    "alerts",
		Title: "Alerts",
		Note:  l.alertsNote(),
		Table: problemColumns(l.evidenceLink).AnchoredTable(separateAlerts(l.Alerts), anchor),
	}
	if len(foldAlerts(l.Alerts)) < len(l.Alerts) {
		section.Title = "Every alert"
		section.Note = "The same problems, an alert to a row."
		section.Length = doc.Folded
	}
	return section
}

// linker gives the address of an alert's evidence, or "".
type linker func(alert.Alert) string

func noLink(alert.Alert) string { return "" }

const (
	subjectMeaning     = "What the alert is about, such as a test, a job or a workflow."
	sinceMeaning       = "When the problem began, or the earliest that it is known to have stood, in UTC."
	kindOfAlertMeaning = "The kind of problem, in plain words."
	ruleMeaning        = kindOfAlertMeaning + " Under it is the rule's name in the manual and in report.json."
)

func problemColumns(link linker) doc.Columns[problem] {
	return doc.Columns[problem]{
		{Heading: "Subject", Definition: subjectMeaning, Cell: func(p problem) doc.Cell { return p.subject(link) }},
		{Heading: "Severity", Definition: severityMeaning, Cell: problem.severity},
		{Heading: "What is wrong", Definition: "What the rule found.", Cell: problem.message},
		{Heading: "Since", Definition: sinceMeaning, Cell: problem.since},
		{Heading: "Rule", Definition: ruleMeaning, Cell: problem.rule},
	}
}

var severityTones = map[alert.Severity]doc.Tone{alert.Error: doc.Bad, alert.Warning: doc.Warn}

func (p problem) severity() doc.Cell {
	return doc.Status(p.first().Severity, severityTones[p.first().Severity])
}

func (p problem) subject(link linker) doc.Cell {
	cell := doc.Name(clean.Cut(p.first().Subject, longestName)).To(link(p.first()))
	if others := len(p) - 1; others > 0 {
		return cell.With("and " + words.Int(others) + " more that began with it")
	}
	return cell
}

func (p problem) message() doc.Cell { return doc.Text(clean.Cut(p.first().Message, longestMessage)) }

func (p problem) since() doc.Cell {
	times := collect.Map(p, func(a alert.Alert) utc.Time { return a.Since })
	return doc.Date(slices.Min(times))
}

func (p problem) rule() doc.Cell {
	return doc.Text(RuleTitle(p.first().Rule)).With(string(p.first().Rule))
}

// kind names the rule, and leads to all its alerts.
func (p problem) kind() doc.Cell {
	rule := p.first().Rule
	return doc.Text(RuleTitle(rule)).To(doc.SearchLink(AlertsPath, "alerts", string(rule)))
}

// newsItem is a problem that began or ended in the day before the present.
type newsItem struct {
	problem
	resolved bool
}

func (l layout) newsItems(fold func(alert.List) []problem) []newsItem {
	var items []newsItem
	for _, p := range fold(l.Changes.New) {
		items = append(items, newsItem{problem: p})
	}
	for _, p := range fold(l.Changes.Resolved) {
		items = append(items, newsItem{problem: p, resolved: true})
	}
	return items
}

func (n newsItem) change() doc.Cell {
	if n.resolved {
		return doc.Status("resolved", doc.Good)
	}
	severity := n.first().Severity
	return doc.Status("new "+severity, severityTones[severity])
}

func (n newsItem) message() doc.Cell {
	if n.resolved {
		return doc.Text("A day ago: " + n.problem.message().Text)
	}
	return n.problem.message()
}

var newsChangeColumn = doc.Column[newsItem]{
	Heading:    "Change",
	Definition: "New if it stands now and did not 24 hours earlier, and resolved for the reverse.",
	Cell:       newsItem.change,
}

func (l layout) newsColumns() doc.Columns[newsItem] {
	return doc.Columns[newsItem]{
		{
			Heading:    "Subject",
			Definition: subjectMeaning,
			Cell:       func(n newsItem) doc.Cell { return n.subject(l.evidenceLink) },
		},
		newsChangeColumn,
		{Heading: "What", Definition: "What the rule found, when the alert last stood.", Cell: newsItem.message},
		{Heading: "Rule", Definition: ruleMeaning, Cell: newsItem.rule},
	}
}

// describeNews counts what began and what ended in the day before the present.
func (l layout) describeNews() string {
	c := &l.Changes
	return describeChanges(c.Since, len(c.New), len(c.Resolved), len(l.Headline.Unknowns) > 0)
}

func describeChanges(earlier utc.Time, began, ended int, hasUnknowns bool) string {
	since := "Since " + doc.When(earlier).Text + " UTC, "
	if began+ended == 0 {
		return since + "no alert has begun or ended."
	}
	text := since + words.Count(began, "alert") + " began and " + words.Int(ended) + " ended."
	if ended > 0 && hasUnknowns {
		text += " Some of the present is not known, and an alert also ends when its rule can no longer tell."
	}
	return text
}

func (l layout) newsSection() doc.Section {
	return doc.Section{
		ID:    "changed-alerts",
		Title: "New and resolved since yesterday",
		Note:  l.describeNews(),
		Table: l.newsColumns().Table(l.newsItems(foldAlerts)),
	}
}
