package render

import (
	"bytes"
	"cmp"
	_ "embed"
	"html/template"
	"net/url"
	"path"
	"strings"

	"almanac/render/doc"
	"almanac/render/pages"
)

//go:embed page.html
var frameSource string

// frame is all of a page but its sections.
var frame = template.Must(template.New("page").Parse(frameSource))

// htmlPage is a page on its way to HTML. The frame uses its exported fields and methods.
type htmlPage struct {
	Site *Site
	Page *doc.Page
	// Root leads from the page's folder to the site's, as "" or "../".
	Root string
	// HasCharts is set once a section needs the scripts that draw charts.
	HasCharts bool
	// HasMatrix is set once a section is a grid of commits. The page is then long, and repeats its neighbours at its
	// end.
	HasMatrix bool

	menu []doc.Page
	// body holds the sections. The template would take most of a large report's time to write them.
	body htmlWriter
}

func (s *Site) html(page *doc.Page, menu []doc.Page) ([]byte, error) {
	depth := strings.Count(page.Path, "/")
	p := &htmlPage{Site: s, Page: page, Root: strings.Repeat("../", depth), menu: menu}
	buffer := borrowBuffer()
	defer spareBuffers.Put(buffer)
	p.body.out = *buffer
	err := p.writeSections()
	*buffer = p.body.out
	if err != nil {
		return nil, err
	}
	out := borrowBuffer()
	defer spareBuffers.Put(out)
	err = frame.Execute(out, p)
	return bytes.Clone(out.Bytes()), err
}

// isMain reports whether the page is one of pages.Main, whose tables and charts also have files of their own.
// Only those pages are at the site's root.
func (p *htmlPage) isMain() bool { return p.Root == "" }

// Link turns the link of a cell or a tile into an address that works from this page.
func (p *htmlPage) Link(link string) string {
	if isAbsolute(link) {
		return link
	}
	// A row that is not in its page has no anchor there. tables.js loads it, and goes on from its section.
	if section, isLater := p.Site.laterRows[link]; isLater {
		page, row, _ := strings.Cut(link, "#")
		return p.Root + page + "?row=" + url.QueryEscape(row) + "#" + section
	}
	return p.Root + link
}

// Assets leads from the page's folder to the scripts and style sheets.
func (p *htmlPage) Assets() string { return p.Root + p.Site.orgRoot() + "assets/" }

// OrgPage is the address of the page of the organisation that the site lies in, or "".
func (p *htmlPage) OrgPage() string {
	if p.Site.orgRoot() == "" {
		return ""
	}
	return p.Root + p.Site.orgRoot() + pages.OverviewPath
}

// NameInOrg is the repository's name without its owner.
func (p *htmlPage) NameInOrg() string { return path.Base(p.Site.Record.Repo) }

// IsOfOrg reports whether the page is an organisation's own.
func (p *htmlPage) IsOfOrg() bool { return p.Site.organisation != nil }

// HasFeed reports whether the site has a feed of alerts.
func (p *htmlPage) HasFeed() bool { return !p.Site.isPinned() && !p.IsOfOrg() }

// Sections is the page's body.
func (p *htmlPage) Sections() template.HTML { return p.body.html() }

// Lead is the page's first sentence.
func (p *htmlPage) Lead() string {
	if p.Page.IsOff() {
		return p.Page.Off
	}
	return p.Page.Lead
}

// Window says what time the page covers.
func (p *htmlPage) Window() string {
	if p.Page.Dated != "" {
		return p.Page.Dated
	}
	return p.Site.describeWindow()
}

// Nav links to the pages of the menu that have data.
func (p *htmlPage) Nav() template.HTML {
	var w htmlWriter
	for i := range p.menu {
		entry := &p.menu[i]
		if entry.IsOff() {
			continue
		}
		w.markup("<a").attribute("href", p.Link(cmp.Or(p.Page.MenuPaths[entry.Path], entry.Path)))
		if entry.Path == p.Page.Path || entry.Path == p.Page.Topic {
			w.markup(` aria-current="page"`)
		}
		w.markup(">").text(cmp.Or(entry.MenuTitle, entry.Title)).markup("</a>")
	}
	return w.html()
}

// Banners shows the site's notices. A page about another window has none that is about today's.
func (p *htmlPage) Banners() template.HTML {
	var w htmlWriter
	isOfToday := p.Page.Dated == ""
	harvested := p.Site.Record.Coverage.Harvested
	if isOfToday && !p.Site.isPinned() && harvested != 0 {
		// site.js fills this in and shows it, if the site is stale by the reader's clock.
		w.markup(`<p class="banner warn" hidden`).attribute("data-harvested", harvested.String()).markup("></p>")
	}
	for _, notice := range p.Site.notices() {
		if !isOfToday && !notice.timeless {
			continue
		}
		if notice.inBrief != "" && p.Page.Path != pages.OverviewPath && p.Page.Path != pages.ConstantsPath {
			notice.text, notice.code = notice.inBrief, ""
		}
		w.markup("<p").attribute("class", "banner "+string(notice.tone)).markup(">").text(notice.text)
		if notice.code != "" {
			w.markup(" ").element("code", notice.code)
		}
		if notice.seeCoverage {
			w.markup(" ").link(p.Link(pages.CoveragePath), "See coverage")
		}
		w.markup("</p>")
	}
	return w.html()
}
