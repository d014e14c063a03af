// Package render presents a record: as a site, as markdown, and as the files around them.
//
// Package pages decides what each page says, as the values of package doc. This package writes those values in
// each format, and escapes their text for it.
package render

import (
	"strings"

	"almanac/analyze"
	"almanac/analyze/org"
	"almanac/render/doc"
	"almanac/render/pages"
)

// Site is a record and what surrounds it.
type Site struct {
	Record *analyze.Record
	// URL is where the site is published, ending in a slash, or "".
	URL    string
	Nights []analyze.Night // oldest first
	Pins   []pages.Pin
	// Pin is the name of a pinned report, which draws its charts without a script and has no archive.
	// It is empty for the live site.
	Pin string
	// Command reproduces a pinned report.
	Command string
	// Org names the organisation in whose site this one lies, at repos/NAME/, or is "". Such a site has no assets of
	// its own, and links up to the organisation's page. A pinned report must stand alone, and so ignores it.
	Org string

	// organisation is set if this is the frame of an organisation's own page. See OrgSite.frame.
	organisation *org.Record
	// laterRows has the section of each row that its page loads only on demand, by the row's address.
	laterRows map[string]string
}

func (s *Site) isPinned() bool { return s.Pin != "" }

// orgRoot leads from the site's root to that of its organisation. It is "" for a site that stands alone.
func (s *Site) orgRoot() string {
	if s.Org == "" || s.isPinned() {
		return ""
	}
	return "../../"
}

// publishedURL is the address of one of the site's paths, or "" if the site's own is unknown.
func (s *Site) publishedURL(path string) string {
	if s.URL == "" {
		return ""
	}
	return s.URL + path
}

// isAbsolute tells an address on the web from a path within the site.
func isAbsolute(link string) bool {
	return strings.HasPrefix(link, "https://") || strings.HasPrefix(link, "http://")
}

// describeWindow says what time the site covers, and how fresh it is.
func (s *Site) describeWindow() string {
	text := pages.Span(s.Record.Window)
	if harvested := s.Record.Coverage.Harvested; harvested != 0 {
		text += " · harvested up to " + doc.When(harvested).Text
	}
	return text
}

// shownLines is how many lines of a cell's list show at first in HTML, and at all in markdown. The CSV has them all.
const shownLines = 4

// shownRuns is how many of a cell's runs HTML and markdown link to. The CSV and the record have them all.
const shownRuns = 2
