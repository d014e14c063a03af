package render

import (
	"bytes"
	"net/url"
	"strings"

	"almanac/render/doc"
)

// htmlPage is a page on its way to HTML.
type htmlPage struct {
	site *Site
	page *doc.Page
	menu []doc.Page
	// root leads from the page's folder to the site's, as "" or "../".
	root string

	// body holds the sections.
	body htmlWriter
	// hasCharts is set once a section needs the scripts that draw charts.
	hasCharts bool
	// hasMatrix is set once a section is a grid of commits. The page is then long, and repeats its neighbours at its
	// end.
	hasMatrix bool
}

// html writes the sections first, as what stands around them depends on them.
func (s *Site) html(page *doc.Page, menu []doc.Page) ([]byte, error) {
	depth := strings.Count(page.Path, "/")
	p := &htmlPage{site: s, page: page, menu: menu, root: strings.Repeat("../", depth)}
	p.body.out = borrowBuffer()
	defer spareBuffers.Put(p.body.out)
	if err := p.writeSections(); err != nil {
		return nil, err
	}
	whole := &htmlWriter{out: borrowBuffer()}
	defer spareBuffers.Put(whole.out)
	p.writeDocument(whole)
	return bytes.Clone(whole.out.Bytes()), nil
}

// isMain reports whether the page is one of pages.Main, whose tables and charts also have files of their own.
// Only those pages are at the site's root.
func (p *htmlPage) isMain() bool { return p.root == "" }

// link turns the link of a cell or a tile into an address that works from this page.
func (p *htmlPage) link(link string) string {
	if isAbsolute(link) {
		return link
	}
	// A row that is not in its page has no anchor there. tables.js loads it, and goes on from its section.
	if section, isLater := p.site.laterRows[link]; isLater {
		page, row, _ := strings.Cut(link, "#")
		return p.root + page + "?row=" + url.QueryEscape(row) + "#" + section
	}
	return p.root + link
}
