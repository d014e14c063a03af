package pages

import (
	"slices"

	"almanac/analyze"
	"almanac/analyze/alert"
	"almanac/internal/words"
	"almanac/render/doc"
)

// Pin is a pinned report.
type Pin struct{ Name, Path string }

// NightPath is the address of a night's snapshot.
func NightPath(n *analyze.Night) string { return "archive/" + n.At.Date() + ".html" }

// Archive lays out the list of nights and pins, and then each night. A day's first night has its address.
func Archive(nights []analyze.Night, pins []Pin) []doc.Page {
	pinned := doc.NewTable("Report")
	for _, pin := range pins {
		pinned.Add(doc.Name(pin.Name).To(pin.Path))
	}
	list := doc.NewTable("Night", "Health", "Errors", "Warnings", "New alerts", "Runs", "PRs green at first attempt", "Flaky tests")
	all := []doc.Page{{Path: ArchivePath, Title: "Archive", Sections: []doc.Section{
		{ID: "pins", Title: "Pinned reports", Table: pinned, Note: "Each is frozen with its window and constants, and can be cited for ever."},
		{ID: "nights", Title: "Nights", Table: list},
	}}}
	if len(nights)+len(pins) == 0 {
		all[0].Off = "No archive yet: almanac run keeps a snapshot of each night, and almanac report --pin NAME freezes a report."
	}
	for _, n := range slices.Backward(slices.CompactFunc(slices.Clone(nights), func(a, b analyze.Night) bool { return NightPath(&a) == NightPath(&b) })) {
		h := &n.Headline
		word, sentence, tone := Health(h)
		list.Add(doc.Text(n.At.Date()).To(NightPath(&n)), doc.Status(word, tone), doc.Int(h.Errors), doc.Int(h.Warnings), doc.Int(len(n.New)), doc.Int(h.Runs.Total), doc.Percent(h.PullRate.Value), doc.Int(h.FlakyTests))
		tiles := Tiles(h)
		for i := range tiles {
			tiles[i].Link = "" // today's pages show another window
		}
		all = append(all, doc.Page{Path: NightPath(&n), Title: "The night of " + n.At.Date(), Topic: ArchivePath, Lead: sentence, Tone: tone, Tiles: tiles, Dated: Span(n.Window),
			Sections: []doc.Section{{ID: "alerts", Title: "Alerts", Table: AlertTable(n.Alerts, func(alert.Alert) string { return "" }),
				Note: "The first " + words.Int(len(n.Alerts)) + " of " + words.Int(h.Errors+h.Warnings) + "."}}})
	}
	return all
}
