package render

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"almanac/analyze"
	"almanac/analyze/alert"
	"almanac/internal/utc"
	"almanac/render/pages"
)

// The feed keeps a night's entries, however many, for feedLife. It keeps older nights while it has few entries.
const (
	feedLife       = 90 * utc.Day
	fewFeedEntries = 200
	// Past mostFeedEntries it takes no more nights, so that thousands of alerts that come and go cannot fill the site.
	mostFeedEntries = 20_000
)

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
	a := announcer{feedID: "urn:almanac:" + strings.ToLower(s.Record.Repo), times: map[string]int{}}
	var all []announcements
	for i, path := range pages.NightPaths(s.Nights) {
		all = append(all, a.announce(&s.Nights[i], s.URL+path))
	}
	present := s.Record.Night(s.Nights)
	all = append(all, a.announce(&present, s.URL+pages.AlertsPath))

	feed := atomFeed{
		ID:      a.feedID,
		Title:   "New CI alerts for " + s.Record.Repo,
		Updated: s.Record.Generated.String(),
		Author:  "almanac",
		Link:    atomLink{Href: s.URL + pages.OverviewPath},
	}
	for _, night := range slices.Backward(all) {
		isOld := night.at < present.At-feedLife
		if isOld && len(feed.Entries) >= fewFeedEntries || len(feed.Entries) >= mostFeedEntries {
			break
		}
		feed.Entries = append(feed.Entries, night.entries...)
	}
	text, err := xml.MarshalIndent(feed, "", " ")
	return append([]byte(xml.Header), text...), err
}

// announcements is the entries of one night.
type announcements struct {
	at      utc.Time
	entries []atomEntry
}

// announcer gives entries their ids. It must be given the nights oldest first.
type announcer struct {
	feedID string
	// times counts the announcements of each alert's id.
	times map[string]int
}

func (a *announcer) announce(night *analyze.Night, address string) announcements {
	out := announcements{at: night.At}
	for _, raised := range night.New {
		out.entries = append(out.entries, atomEntry{
			ID:      a.entryID(night, raised),
			Title:   fmt.Sprintf("%s %s: %s", raised.Severity, raised.Rule, raised.Subject),
			Updated: night.At.String(),
			Link:    atomLink{Href: address},
			Summary: raised.Message,
		})
	}
	return out
}

// entryID holds no date, so that a feed's reader sees an alert once, whichever report first shows it.
// A problem that ended and came back can have its old id, and then gets a number too.
func (a *announcer) entryID(night *analyze.Night, raised alert.Alert) string {
	if raised.ID == "" {
		// The nights of format 1 of the store have no ids, and their entries were published like this.
		return a.feedID + ":" + night.At.Date() + ":" + raised.Key()
	}
	a.times[raised.ID]++
	if times := a.times[raised.ID]; times > 1 {
		return fmt.Sprintf("%s:%s:%d", a.feedID, raised.ID, times)
	}
	return a.feedID + ":" + raised.ID
}
