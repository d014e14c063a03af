package render

import (
	"fmt"

	"almanac/analyze"
	"almanac/render/pages"
)

// Tonight is the snapshot that a nightly run keeps. It lists the pages that no earlier night had,
// so that later sites can go on answering at their addresses.
func (s *Site) Tonight() analyze.Night {
	published := map[string]bool{}
	for _, earlier := range s.Nights {
		for _, path := range earlier.Pages {
			published[path] = true
		}
	}
	night := s.Record.Night(s.Nights)
	for _, detail := range pages.Details(s.Record) {
		if !published[detail.Path] {
			night.Pages = append(night.Pages, detail.Path)
		}
	}
	return night
}

// formerPage takes the path of a night's page, that night's date, and the way from the site's root to the assets' one.
const formerPage = `<!doctype html><html lang="en"><meta charset="utf-8">` +
	`<meta name="viewport" content="width=device-width"><title>Not in today's report</title>` +
	`<link rel="icon" href="../%[3]sassets/icon.svg"><link rel="stylesheet" href="../%[3]sassets/site.css">` +
	`<main><h1>Not in today's report</h1>` +
	`<p>This page has nothing to show in the present window. ` +
	`It first appeared on <a href="../%[1]s">%[2]s</a>, ` +
	`and <code>almanac report --until %[2]s</code> builds that page again. ` +
	`<a href="../index.html">Today's overview</a></p></main></html>` + "\n"

// addFormerPages puts a placeholder at every address that a night published, so that no link to one breaks.
// Today's pages are added later, and replace theirs.
func (s *Site) addFormerPages(p *plan) {
	nightPaths := pages.NightPaths(s.Nights)
	for i, night := range s.Nights {
		placeholder := fmt.Appendf(nil, formerPage, nightPaths[i], night.At.Date(), s.orgRoot())
		for _, path := range night.Pages {
			if pages.IsDetailPath(path) {
				p.addInfallible(path, func() []byte { return placeholder })
			}
		}
	}
}
