package pages

import (
	"fmt"
	"slices"

	"almanac/analyze"
	"almanac/internal/collect"
	"almanac/internal/words"
	"almanac/render/doc"
)

// Pin is a pinned report.
type Pin struct {
	Name string
	Path string // of its overview, from the site's root
}

// NightPath is the address of a night's snapshot.
func NightPath(n *analyze.Night) string { return "archive/" + n.At.Date() + ".html" }

// Archive lays out the list of pins and nights. The nights are given oldest first.
func Archive(nights []analyze.Night, pins []Pin) doc.Page {
	page := doc.Page{
		Path:     ArchivePath,
		Title:    "Archive",
		Sections: []doc.Section{pinsSection(pins), nightsSection(nights)},
	}
	if len(nights) == 0 && len(pins) == 0 {
		page.Off = "No archive yet: almanac run keeps a snapshot of each night, " +
			"and almanac report --pin NAME freezes a report."
	}
	return page
}

// Nights lays out the pages that the archive lists.
func Nights(nights []analyze.Night) []doc.Page {
	return collect.Map(firstOfEachDay(nights), nightPage)
}

// firstOfEachDay leaves out a day's later nights. A day has one address, and what it shows must not change.
func firstOfEachDay(nights []analyze.Night) []analyze.Night {
	sameDay := func(a, b analyze.Night) bool { return a.At.Date() == b.At.Date() }
	return slices.CompactFunc(slices.Clone(nights), sameDay)
}

func pinsSection(pins []Pin) doc.Section {
	columns := doc.Columns[Pin]{
		{
			Heading:    "Report",
			Definition: "The name that the report was pinned under.",
			Cell:       func(pin Pin) doc.Cell { return doc.Name(pin.Name).To(pin.Path) },
		},
	}
	return doc.Section{
		ID:    "pins",
		Title: "Pinned reports",
		Note:  "Each is frozen with its window and constants, and can be cited for ever.",
		Table: columns.Table(pins),
	}
}

func nightsSection(nights []analyze.Night) doc.Section {
	columns := doc.Columns[analyze.Night]{
		{
			Heading:    "Night",
			Definition: "The day of the nightly run, in UTC. Its figures are of that night's window.",
			Cell:       func(n analyze.Night) doc.Cell { return doc.Text(n.At.Date()).To(NightPath(&n)) },
		},
		{
			Heading:    "Health",
			Definition: "How CI stood that night.",
			Cell:       nightHealth,
		},
		{
			Heading:    "Errors",
			Definition: "Alerts of a broken limit.",
			Cell:       func(n analyze.Night) doc.Cell { return doc.Int(n.Headline.Errors) },
		},
		{
			Heading:    "Warnings",
			Definition: "Alerts of a trend, or of something to look at.",
			Cell:       func(n analyze.Night) doc.Cell { return doc.Int(n.Headline.Warnings) },
		},
		{
			Heading:    "New alerts",
			Definition: "Alerts that no earlier night had announced.",
			Cell:       func(n analyze.Night) doc.Cell { return doc.Int(len(n.New)) },
		},
		{
			Heading:    "Runs",
			Definition: "The runs that were created in that night's window.",
			Cell:       func(n analyze.Night) doc.Cell { return doc.Int(n.Headline.Runs.Total) },
		},
		{
			Heading:    "PRs green at first attempt",
			Definition: "The share of pull requests' commits that passed with no re-run and no retry.",
			Cell:       func(n analyze.Night) doc.Cell { return doc.Percent(n.Headline.PullRate.Value) },
		},
		{
			Heading:    "Flaky tests",
			Definition: "The tests whose state was flaky.",
			Cell:       func(n analyze.Night) doc.Cell { return doc.Int(n.Headline.FlakyTests) },
		},
	}
	return doc.Section{ID: "nights", Title: "Nights", Table: columns.Table(newestFirst(firstOfEachDay(nights)))}
}

func nightHealth(n analyze.Night) doc.Cell {
	health := DescribeHealth(&n.Headline)
	return doc.Status(health.Word, health.Tone)
}

// nightPage links to no other page for evidence, since today's pages show another window.
func nightPage(n analyze.Night) doc.Page {
	health := DescribeHealth(&n.Headline)
	tiles := summary{Headline: &n.Headline, alerts: n.Alerts}.tiles()
	for i := range tiles {
		tiles[i].Link = ""
	}
	return doc.Page{
		Path:     NightPath(&n),
		Title:    "The night of " + n.At.Date(),
		Topic:    ArchivePath,
		Lead:     health.Sentence,
		Tone:     health.Tone,
		Dated:    Span(n.Window),
		Tiles:    tiles,
		Sections: []doc.Section{unknownsSection(&n.Headline), nightAlertsSection(n), nightNewsSection(n)},
	}
}

func nightAlertsSection(n analyze.Night) doc.Section {
	section := doc.Section{ID: "alerts", Title: "Alerts", Table: problemColumns(noLink).Table(foldAlerts(n.Alerts))}
	if raised := n.Headline.Errors + n.Headline.Warnings; raised > len(n.Alerts) {
		section.Note = fmt.Sprintf("The first %s of %s.", words.Int(len(n.Alerts)), words.Int(raised))
	}
	return section
}

// nightNewsSection has the alerts that the feed announced with a link to this page.
func nightNewsSection(n analyze.Night) doc.Section {
	return doc.Section{
		ID:     "new-alerts",
		Title:  "New that night",
		Length: doc.Folded,
		Table:  problemColumns(noLink).Table(foldAlerts(n.New)),
	}
}
