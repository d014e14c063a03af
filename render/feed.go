package render

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"almanac/analyze"
	"almanac/internal/collect"
	"almanac/render/pages"
)

const mostFeedEntries = 200

// atomFeed is an Atom document. Its titles and summaries are plain text, so XML's own escaping is all that they need.
type atomFeed struct {
	XMLName xml.Name    `xml:"http://www.w3.org/2005/Atom feed"`
	ID      string      `xml:"id"`
	Title   string      `xml:"title"`
	Updated string      `xml:"updated"`
	Author  string      `xml:"author>name"`
	Link    atomLink    `xml:"link"`
	Entries []atomEntry `xml:"entry"`
}

type atomEntry struct {
	ID      string   `xml:"id"`
	Title   string   `xml:"title"`
	Updated string   `xml:"updated"`
	Link    atomLink `xml:"link"`
	Summary string   `xml:"summary"`
}

type atomLink struct {
	Href string `xml:"href,attr"`
}

// feed has an entry for each alert on the night that it first appeared, newest first.
func (s *Site) feed() ([]byte, error) {
	present := s.Record.Night(s.Nights)
	entries := s.feedEntries(&present, pages.AlertsPath)
	for _, night := range slices.Backward(s.Nights) {
		if len(entries) >= mostFeedEntries {
			break
		}
		entries = append(entries, s.feedEntries(&night, pages.NightPath(&night))...)
	}
	feed := atomFeed{
		ID:      s.feedID(),
		Title:   "New CI alerts for " + s.Record.Repo,
		Updated: s.Record.Generated.String(),
		Author:  "almanac",
		Link:    atomLink{Href: s.URL + pages.OverviewPath},
		Entries: collect.First(entries, mostFeedEntries),
	}
	text, err := xml.MarshalIndent(feed, "", " ")
	return append([]byte(xml.Header), text...), err
}

func (s *Site) feedID() string { return "urn:almanac:" + strings.ToLower(s.Record.Repo) }

// feedEntries announces a night's new alerts, with links to the page at path.
func (s *Site) feedEntries(night *analyze.Night, path string) []atomEntry {
	var entries []atomEntry
	for _, a := range night.New {
		entries = append(entries, atomEntry{
			ID:      s.feedID() + ":" + night.At.Date() + ":" + a.Key(),
			Title:   fmt.Sprintf("%s %s: %s", a.Severity, a.Rule, a.Subject),
			Updated: night.At.String(),
			Link:    atomLink{Href: s.URL + path},
			Summary: a.Message,
		})
	}
	return entries
}
