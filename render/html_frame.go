package render

// This file writes all of a page but its sections. An organisation's site has tens of thousands of pages, and a
// template would take a tenth of its report's time.

import (
	"cmp"
	"path"

	"almanac/render/doc"
	"almanac/render/pages"
)

const startOfDocument = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
`

// contentPolicy lets a page load the site's own files, also from a disk, and run no script that is written in it.
const contentPolicy = "default-src 'none'; script-src 'self' file:; style-src 'self' file: 'unsafe-inline'; " +
	"img-src 'self' file: data:"

// longestLargeValue is in bytes. A tile with a longer value shows it in smaller letters.
const longestLargeValue = 12

func (p *htmlPage) writeDocument(w *htmlWriter) {
	w.markup(startOfDocument)
	p.writeHead(w)
	w.markup("</head>\n<body>\n")
	w.markup(`<a class="skip" href="#content">Skip to the content</a>`).newLine()
	w.markup("<header>\n")
	p.writeBrand(w)
	p.writeMenu(w)
	p.writeSearchBox(w)
	w.markup("</header>\n")
	p.writeMain(w)
	p.writeFooter(w)
	w.markup("</body>\n</html>\n")
}

// isOfOrg reports whether the page is an organisation's own.
func (p *htmlPage) isOfOrg() bool { return p.site.organisation != nil }

// hasFeed reports whether the site has a feed of alerts.
func (p *htmlPage) hasFeed() bool { return !p.site.isPinned() && !p.isOfOrg() }

func (p *htmlPage) writeHead(w *htmlWriter) {
	assets := p.root + p.site.orgRoot() + "assets/"
	w.markup(`<meta http-equiv="Content-Security-Policy" content="` + contentPolicy + `">`).newLine()
	w.element("title", p.page.Title+" · "+p.site.Record.Repo).newLine()
	w.markup(`<link rel="icon"`).attribute("href", assets+"icon.svg").markup(">\n")
	w.styleSheet(assets + "site.css")
	if len(p.page.Scripts) > 0 {
		w.styleSheet(assets + "views.css")
	}
	if p.hasFeed() {
		w.markup(`<link rel="alternate" type="application/atom+xml" title="New alerts"`)
		w.attribute("href", p.root+"feed.xml").markup(">\n")
	}
	w.markup("<script").attribute("src", assets+"site.js").attribute("data-root", "./"+p.root).markup("></script>\n")
	w.deferredScript(assets + "tables.js")
	w.deferredScript(assets + "terms.js")
	for _, script := range p.page.Scripts {
		w.deferredScript(assets + script)
	}
	if p.hasCharts {
		w.deferredScript(assets + "charts.js")
	}
}

// writeBrand links to the overview, and to the page of the organisation that the site lies in.
func (p *htmlPage) writeBrand(w *htmlWriter) {
	repo := p.site.Record.Repo
	overview := p.root + pages.OverviewPath
	if p.site.orgRoot() == "" {
		w.markup(`<a class="brand"`).attribute("href", overview).markup("><span>almanac</span> ")
		w.text(repo).markup("</a>\n")
		return
	}
	w.markup(`<div class="brand"><span>almanac</span> `)
	w.markup("<a").attribute("href", p.root+p.site.orgRoot()+pages.OverviewPath)
	w.markup(` rel="up" title="All repositories">`).text(p.site.Org).markup("</a> / ")
	w.link(overview, path.Base(repo)).markup("</div>\n")
}

// writeMenu links to the pages that have data.
func (p *htmlPage) writeMenu(w *htmlWriter) {
	w.markup(`<nav aria-label="Pages">`)
	for i := range p.menu {
		entry := &p.menu[i]
		if entry.IsOff() {
			continue
		}
		w.markup("<a").attribute("href", p.link(cmp.Or(p.page.MenuPaths[entry.Path], entry.Path)))
		if entry.Path == p.page.Path || entry.Path == p.page.Topic {
			w.markup(` aria-current="page"`)
		}
		w.markup(">").text(cmp.Or(entry.MenuTitle, entry.Title)).markup("</a>")
	}
	w.markup("</nav>\n")
}

// searchBox is a form with one field.
type searchBox struct {
	action      string
	field       string
	label       string
	placeholder string
}

func (p *htmlPage) writeSearchBox(w *htmlWriter) {
	switch {
	case p.isOfOrg():
		searchBox{
			action:      pages.OverviewPath + "#repositories",
			field:       "repositories.q",
			label:       "Find a repository",
			placeholder: "Find a repository ( / )",
		}.write(w)
	case p.site.Record.Detail != nil:
		searchBox{
			action:      p.root + "search.html",
			field:       "q",
			label:       "Search tests, jobs, causes, runs, commits and pull requests",
			placeholder: "Search ( / )",
		}.write(w)
	}
}

func (box searchBox) write(w *htmlWriter) {
	w.markup(`<form class="search" role="search"`).attribute("action", box.action).markup(">")
	w.markup(`<input type="search"`).attribute("name", box.field).attribute("aria-label", box.label)
	w.markup(` aria-keyshortcuts="/"`).attribute("placeholder", box.placeholder)
	w.markup(` autocomplete="off" spellcheck="false"></form>`).newLine()
}

func (p *htmlPage) writeMain(w *htmlWriter) {
	w.markup(`<main id="content">`).newLine()
	p.writeHeading(w)
	p.writeBanners(w)
	p.writeLead(w)
	p.writeNeighbours(w)
	p.writeTiles(w)
	w.markup(`<div class="sections">`).newLine()
	w.include(&p.body).newLine()
	w.markup("</div>\n")
	if p.hasMatrix {
		p.writeNeighbours(w)
	}
	for _, note := range p.page.Notes {
		w.markup(`<p class="note">`).text(note).markup("</p>\n")
	}
	w.markup("</main>\n")
}

// writeHeading also says what time the page covers.
func (p *htmlPage) writeHeading(w *htmlWriter) {
	w.markup(`<div class="heading">`).newLine()
	w.markup("<h1")
	if p.page.Topic != "" {
		w.markup(` class="name"`)
	}
	w.markup(">").text(p.page.Title).markup("</h1>\n")
	window := p.page.Dated
	if window == "" {
		window = p.site.describeWindow()
	}
	w.markup(`<p class="window">`).text(window).markup("</p>\n")
	w.markup("</div>\n")
}

// writeBanners shows the site's notices. A page about another window has none that is about today's.
func (p *htmlPage) writeBanners(w *htmlWriter) {
	isOfToday := p.page.Dated == ""
	harvested := p.site.Record.Coverage.Harvested
	if isOfToday && !p.site.isPinned() && harvested != 0 {
		// site.js fills this in and shows it, if the site is stale by the reader's clock.
		w.markup(`<p class="banner warn" hidden`).attribute("data-harvested", harvested.String()).markup("></p>")
	}
	for _, notice := range p.site.notices() {
		if isOfToday || notice.timeless {
			p.writeBanner(w, notice)
		}
	}
	w.newLine()
}

func (p *htmlPage) writeBanner(w *htmlWriter, notice notice) {
	if notice.inBrief != "" && p.page.Path != pages.OverviewPath && p.page.Path != pages.ConstantsPath {
		notice.text = notice.inBrief
		notice.code = ""
	}
	w.markup("<p").attribute("class", "banner "+string(notice.tone)).markup(">").text(notice.text)
	if notice.code != "" {
		w.markup(" ").element("code", notice.code)
	}
	if notice.seeCoverage {
		w.markup(" ").link(p.link(pages.CoveragePath), "See coverage")
	}
	w.markup("</p>")
}

// writeLead writes the page's first sentence, or why the page is empty.
func (p *htmlPage) writeLead(w *htmlWriter) {
	if lead := cmp.Or(p.page.Off, p.page.Lead); lead != "" {
		w.markup("<p").attribute("class", "lead "+string(p.page.Tone)).markup(">").text(lead).markup("</p>\n")
	}
}

func (p *htmlPage) writeNeighbours(w *htmlWriter) {
	if len(p.page.Neighbours) == 0 {
		return
	}
	w.markup(`<p class="neighbours">`)
	for _, neighbour := range p.page.Neighbours {
		w.link(p.link(neighbour.Link), neighbour.Text)
	}
	w.markup("</p>\n")
}

func (p *htmlPage) writeTiles(w *htmlWriter) {
	if len(p.page.Tiles) == 0 {
		return
	}
	w.markup(`<ul class="tiles">`).newLine()
	for _, tile := range p.page.Tiles {
		p.writeTile(w, tile)
	}
	w.markup("</ul>\n")
}

func (p *htmlPage) writeTile(w *htmlWriter, tile doc.Tile) {
	w.markup(`<li><span class="label"`)
	if tile.Definition != "" {
		w.attribute("title", tile.Definition)
	}
	w.markup(">")
	if tile.Link == "" {
		w.text(tile.Label)
	} else {
		w.link(p.link(tile.Link), tile.Label)
	}
	w.markup("</span>")
	class := string(tile.Tone)
	if len(tile.Value) > longestLargeValue {
		class += " long"
	}
	w.markup("<strong").attribute("class", class).markup(">").text(tile.Value).markup("</strong>")
	w.element("small", tile.Detail).markup("</li>\n")
}

func (p *htmlPage) writeFooter(w *htmlWriter) {
	w.markup("<footer>\n")
	w.element("span", "almanac "+p.site.Record.Version).newLine()
	if p.page.Dated != "" {
		w.element("span", "Today's:").newLine()
	}
	w.link(p.root+"report.md", "report.md").newLine()
	w.link(p.root+"report.json", "report.json").newLine()
	if p.hasFeed() {
		w.link(p.root+"feed.xml", "Feed of new alerts").newLine()
	}
	w.markup("</footer>\n")
}
