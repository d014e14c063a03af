package pages

import (
	"fmt"

	"almanac/analyze"
	"almanac/internal/words"
	"almanac/render/doc"
)

// Pin is a pinned report.
type Pin struct {
	Name string
	Path string // of its overview, from the site's root
}

// archivedNight is a night with the address of its page.
type archivedNight struct {
	analyze.Night
	path string
	// later is set for a day's first night, and has the others of that day that have a page.
	later []archivedNight
}

// NightPaths gives the address of the page that shows each night. The nights are given oldest first.
// A day's first night has the day's address. A later one that has news adds its time, so that no page's figures change.
// One with no news shares the page before it, which keeps an hourly schedule from filling the site.
func NightPaths(nights []analyze.Night) []string {
	paths := make([]string, len(nights))
	for i, n := range nights {
		switch {
		case i == 0 || nights[i-1].At.Date() != n.At.Date():
			paths[i] = "archive/" + n.At.Date() + ".html"
		case len(n.New) > 0 || n.Headline.Health != nights[i-1].Headline.Health:
			paths[i] = "archive/" + n.At.UTC().Format("2006-01-02T150405") + ".html"
		default:
			paths[i] = paths[i-1]
		}
	}
	return paths
}

// archived lists the nights that have a page of their own, each with its constants.
func archived(nights []analyze.Night) []archivedNight {
	var all []archivedNight
	var constants []analyze.Constant
	firstOfDay := 0
	for i, path := range NightPaths(nights) {
		n := archivedNight{Night: nights[i], path: path}
		if n.SameConstants {
			n.Constants = constants
		}
		constants = n.Constants
		switch {
		case i == 0 || nights[i-1].At.Date() != n.At.Date():
			firstOfDay = len(all)
		case path == all[len(all)-1].path:
			continue
		default:
			all[firstOfDay].later = append(all[firstOfDay].later, n)
		}
		all = append(all, n)
	}
	return all
}

// Archive lays out the list of pins and nights. The nights are given oldest first.
func Archive(nights []analyze.Night, pins []Pin) doc.Page {
	list := doc.Section{
		ID:    "nights",
		Title: "Nights",
		Note:  "How things stood each night, as it was judged then. A later run is listed if it had news.",
		Table: nightColumns.Table(newestFirst(archived(nights))),
	}
	page := doc.Page{Path: ArchivePath, Title: "Archive", Sections: []doc.Section{pinsSection(pins), list}}
	if len(nights) == 0 && len(pins) == 0 {
		page.Off = "No archive yet: almanac run keeps a snapshot of each night, " +
			"and almanac report --pin NAME freezes a report."
	}
	return page
}

// Nights lays out the pages that the archive lists, and one for each set of constants that they were judged with.
func Nights(nights []analyze.Night) []doc.Page {
	var all []doc.Page
	hasPage := map[string]bool{}
	for _, n := range archived(nights) {
		all = append(all, nightPage(n))
		if path := nightConstantsPath(n); !hasPage[path] {
			all = append(all, nightConstantsPage(n))
			hasPage[path] = true
		}
	}
	return all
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

var nightColumns = doc.Columns[archivedNight]{
	{
		Heading:    "Night",
		Definition: "The time of the nightly run, in UTC. Its figures are of that night's window.",
		Cell:       func(n archivedNight) doc.Cell { return doc.When(n.At).To(n.path) },
	},
	{
		Heading:    "Health",
		Definition: "How CI stood that night.",
		Cell:       nightHealth,
	},
	{
		Heading:    "Errors",
		Definition: "Alerts of a broken limit.",
		Cell:       func(n archivedNight) doc.Cell { return doc.Int(n.Headline.Errors) },
	},
	{
		Heading:    "Warnings",
		Definition: "Alerts of a trend, or of something to look at.",
		Cell:       func(n archivedNight) doc.Cell { return doc.Int(n.Headline.Warnings) },
	},
	{
		Heading:    "New alerts",
		Definition: "Alerts that no earlier night had announced.",
		Cell:       func(n archivedNight) doc.Cell { return doc.Int(len(n.New)) },
	},
	{
		Heading:    "Runs",
		Definition: "The runs that were created in that night's window.",
		Cell:       func(n archivedNight) doc.Cell { return doc.Int(n.Headline.Runs.Total) },
	},
	{
		Heading:    "PRs green at first attempt",
		Definition: pullRateMeaning,
		Cell:       func(n archivedNight) doc.Cell { return doc.Percent(n.Headline.PullRate.Value) },
	},
	{
		Heading:    "Flaky tests",
		Definition: "The tests whose state was flaky.",
		Cell:       func(n archivedNight) doc.Cell { return doc.Int(n.Headline.FlakyTests) },
	},
}

func nightHealth(n archivedNight) doc.Cell {
	health := DescribeHealth(&n.Headline)
	return doc.Status(health.Word, health.Tone)
}

// nightPage links to no other page for evidence, since today's pages show another window.
func nightPage(n archivedNight) doc.Page {
	health := DescribeHealth(&n.Headline)
	tiles := summary{Headline: &n.Headline, alerts: n.Alerts}.tiles()
	for i := range tiles {
		tiles[i].Link = ""
	}
	return doc.Page{
		Path:      n.path,
		Title:     "The night of " + doc.When(n.At).Text + " UTC",
		Topic:     ArchivePath,
		Lead:      health.Sentence,
		Tone:      health.Tone,
		Dated:     Span(n.Window),
		Tiles:     tiles,
		MenuPaths: map[string]string{ConstantsPath: nightConstantsPath(n)},
		Sections: []doc.Section{
			laterThatDaySection(n),
			unknownsSection(&n.Headline),
			nightAlertsSection(n),
			nightNewsSection(n),
			nightConstantsSection(n),
		},
	}
}

func nightAlertsSection(n archivedNight) doc.Section {
	section := doc.Section{
		ID:    "alerts",
		Title: "Alerts",
		Note:  "As they stood that night.",
		Table: problemColumns(noLink).Table(foldAlerts(n.Alerts)),
	}
	if raised := n.Headline.Errors + n.Headline.Warnings; raised > len(n.Alerts) {
		section.Note = fmt.Sprintf("The first %s of %s.", words.Int(len(n.Alerts)), words.Int(raised))
	}
	return section
}

// nightNewsSection has the alerts that the feed announced with a link to this page.
func nightNewsSection(n archivedNight) doc.Section {
	return doc.Section{
		ID:     "new-alerts",
		Title:  "New that night",
		Note:   "The alerts that no earlier night had announced.",
		Length: doc.Folded,
		Table:  problemColumns(noLink).Table(foldAlerts(n.New)),
	}
}

func laterThatDaySection(n archivedNight) doc.Section {
	return doc.Section{
		ID:     "later",
		Title:  "Later that day",
		Note:   "almanac ran again, and found a change.",
		Length: doc.Folded,
		Table:  nightColumns.Table(n.later),
	}
}

// nightConstantsPath is shared by the nights that have the same constants, which most do.
func nightConstantsPath(n archivedNight) string {
	var parts []string
	for _, c := range n.Constants {
		parts = append(append(parts, c.Key), c.Values...)
	}
	return "archive/constants-" + doc.Hash(parts...) + ".html"
}

const constantsNotKept = "The version of almanac that ran then did not keep its constants. Today's may differ."

// nightConstantsPage takes the first night that had the constants.
func nightConstantsPage(n archivedNight) doc.Page {
	section := constantsSection(n.Constants, nil)
	section.IfEmpty = constantsNotKept
	return doc.Page{
		Path:     nightConstantsPath(n),
		Title:    "The constants of a past night",
		Topic:    ArchivePath,
		Dated:    "first used on " + n.At.Date(),
		Sections: []doc.Section{section},
	}
}

func nightConstantsSection(n archivedNight) doc.Section {
	columns := doc.Columns[string]{
		{
			Heading:    "Judged with",
			Definition: "The constants that were configured that night.",
			Cell:       func(path string) doc.Cell { return doc.Text("That night's constants").To(path) },
		},
	}
	section := doc.Section{ID: "constants", Title: "Constants", Note: "Today's may differ.", IfEmpty: constantsNotKept}
	if len(n.Constants) > 0 {
		section.Table = columns.Table([]string{nightConstantsPath(n)})
	}
	return section
}
