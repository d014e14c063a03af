package render

import (
	"bytes"
	_ "embed"
	"fmt"
	"html"
	"html/template"
	"slices"
	"strconv"
	"strings"

	"almanac/render/chart"
	"almanac/render/doc"
	"almanac/render/pages"
)

//go:embed page.html
var pageSource string

var pageTemplate = template.Must(template.New("page").Parse(pageSource))

// Rows that show at first, when there is a script to show the rest.
const (
	shownRows  = 15
	foldedRows = 5
	shownRuns  = 2
)

// A page with more sections than this lists them at its top.
const contentsFrom = 5

// htmlPage is a page on its way to HTML. Its sections are written without the template,
// which would take most of a large report's time, so all text goes through text().
type htmlPage struct {
	Site   *Site
	Page   *doc.Page
	Root   string // from the page to the site's root
	Charts bool
	main   bool
	menu   []doc.Page
	out    strings.Builder
}

func (s *Site) html(page *doc.Page, menu []doc.Page) ([]byte, error) {
	p := &htmlPage{Site: s, Page: page, Root: strings.Repeat("../", strings.Count(page.Path, "/")), menu: menu, main: !strings.Contains(page.Path, "/")}
	var shown []*doc.Section
	for i := range page.Sections {
		if section := &page.Sections[i]; section.Empty() || page.Off != "" {
			p.markup(`<span hidden id="`).text(section.ID).markup(`"></span>`) // so that a link to it still works
		} else {
			shown = append(shown, section)
		}
	}
	if p.main && page.Path != pages.OverviewPath && len(shown) > contentsFrom {
		p.markup(`<nav class="contents" aria-label="On this page">`)
		for _, section := range shown {
			if !section.Folded {
				p.markup(`<a href="#`).text(section.ID).markup(`">`).text(section.Title).markup("</a>")
			}
		}
		p.markup("</nav>")
	}
	paired := false
	for i, section := range shown {
		first := !paired && section.Half && i+1 < len(shown) && shown[i+1].Half
		if err := p.section(section, paired || first); err != nil {
			return nil, err
		}
		paired = first
	}
	out := bytes.NewBuffer(make([]byte, 0, p.out.Len()+4096))
	err := pageTemplate.Execute(out, p)
	return out.Bytes(), err
}

func (p *htmlPage) markup(s string) *htmlPage {
	p.out.WriteString(s)
	return p
}

func (p *htmlPage) text(s string) *htmlPage { return p.markup(html.EscapeString(s)) }

// Link turns a cell's link into an address that works from this page.
func (p *htmlPage) Link(link string) string {
	if isAbsolute(link) {
		return link
	}
	return p.Root + link
}

func isAbsolute(link string) bool {
	return strings.HasPrefix(link, "https://") || strings.HasPrefix(link, "http://")
}

// Sections is the body that html has written, and escaped as it did so.
func (p *htmlPage) Sections() template.HTML { return template.HTML(p.out.String()) }

// Lead is the page's first sentence.
func (p *htmlPage) Lead() string {
	if p.Page.Off != "" {
		return p.Page.Off
	}
	return p.Page.Lead
}

// Window says what the page shows.
func (p *htmlPage) Window() string {
	if p.Page.Dated != "" {
		return p.Page.Dated
	}
	return p.Site.window()
}

// Nav links to the main pages that have data.
func (p *htmlPage) Nav() template.HTML {
	var nav htmlPage
	for i := range p.menu {
		if page := &p.menu[i]; page.Off == "" {
			nav.markup(`<a href="` + p.Root + page.Path + `"`)
			if page.Path == p.Page.Path || page.Path == p.Page.Topic {
				nav.markup(` aria-current="page"`)
			}
			title, _, _ := strings.Cut(page.Title, " ")
			nav.markup(">").text(title).markup("</a>")
		}
	}
	return nav.Sections()
}

// Banners says what a reader must know before trusting the page.
func (p *htmlPage) Banners() template.HTML {
	var out htmlPage
	if p.Page.Dated != "" {
		return ""
	}
	record := p.Site.Record
	if p.Site.Pin == "" && record.Coverage.Harvested != 0 {
		out.markup(`<p class="banner warn" hidden data-harvested="` + record.Coverage.Harvested.String() + `"></p>`)
	}
	for _, notice := range p.Site.notices() {
		out.markup(`<p class="banner ` + string(notice.tone) + `">`).text(notice.text)
		if notice.code != "" {
			out.markup(" <code>").text(notice.code).markup("</code>")
		}
		if notice.tone == doc.Warn {
			out.markup(` <a href="` + p.Root + pages.CoveragePath + `">See coverage</a>`)
		}
		out.markup("</p>")
	}
	return out.Sections()
}

func (p *htmlPage) section(s *doc.Section, half bool) error {
	p.markup(`<section id="`).text(s.ID).markup(`"`)
	if half {
		p.markup(` class="half"`)
	}
	p.markup(`><div class="bar"><h2><a href="#`).text(s.ID).markup(`">`).text(s.Title).markup(`</a></h2><div class="bar">`)
	if s.More != "" {
		p.markup(`<a href="`).text(p.Link(s.More)).markup(`">See all</a>`)
	} else if s.Table != nil && p.main {
		p.markup(`<a download href="tables/`).text(s.ID).markup(`.csv">CSV</a>`)
	}
	p.markup(`<button type="button" class="copy">Copy as markdown</button></div></div>`)
	if s.Note != "" {
		p.markup(`<p class="note">`).text(s.Note).markup(`</p>`)
	}
	switch {
	case s.Table != nil:
		p.table(s)
	case s.Grid != nil:
		p.grid(s.Grid)
	case p.Site.Pin != "":
		p.markup(`<div class="figure">`).markup(string(chart.SVG(s.Chart, s.Title))).markup(`</div>`)
	default:
		spec, err := chart.JSON(s.Chart)
		if err != nil {
			return fmt.Errorf("chart %s: %w", s.ID, err)
		}
		p.Charts = true
		p.markup(`<div class="chart" role="img" aria-label="`).text(s.Title).markup(`"><script type="application/json">`).markup(string(spec)).markup(`</script></div>`)
		if p.main {
			p.markup(`<noscript><img class="figure" src="charts/`).text(s.ID).markup(`.svg" alt="`).text(s.Title).markup(`"></noscript>`)
		}
	}
	m := markdown{site: p.Site, chartData: true}
	m.section(p.Page, s)
	p.markup(`<template>`).text(m.String()).markup("</template></section>\n")
	return nil
}

func (p *htmlPage) table(s *doc.Section) {
	t, shown := s.Table, shownRows
	if s.Whole {
		shown = len(t.Rows)
	} else if s.Folded {
		shown = foldedRows
	}
	p.markup(`<div class="scroll" tabindex="0" role="group" aria-label="`).text(s.Title).markup(`"><table data-shown="` + strconv.Itoa(shown) + `"><thead><tr>`)
	numeric := make([]bool, len(t.Columns))
	for i, title := range t.Columns {
		if numeric[i] = t.Numeric(i); numeric[i] {
			p.markup(`<th scope="col" class="n">`)
		} else {
			p.markup(`<th scope="col">`)
		}
		p.text(title).markup(`</th>`)
	}
	p.markup("</tr></thead><tbody>\n")
	for n, row := range t.Rows {
		if p.markup("<tr"); row.ID != "" {
			p.markup(` id="`).text(row.ID).markup(`"`)
		}
		if n >= shown {
			p.markup(` class="later"`)
		}
		p.markup(">")
		for i := range row.Cells {
			p.cell(&row.Cells[i], numeric[i])
		}
		p.markup("</tr>\n")
	}
	p.markup("</tbody></table></div>")
}

// Longer text than this may wrap.
const shortText = 22

func (p *htmlPage) cell(c *doc.Cell, numeric bool) {
	switch p.markup("<td"); {
	case numeric:
		p.markup(` class="n"`)
	case len(c.Text) > shortText || len(c.Detail) > 2*shortText:
		p.markup(` class="long"`)
	}
	if value := strconv.FormatFloat(c.Value, 'g', 7, 64); c.Numeric && value != c.Text {
		p.markup(` data-v="` + value + `"`)
	}
	p.markup(">")
	var closers []string
	open := func(opener, closer string) {
		p.markup(opener)
		closers = append(closers, closer)
	}
	if c.Link != "" {
		open(`<a href="`+html.EscapeString(p.Link(c.Link))+`">`, "</a>")
	}
	if c.Tone != "" {
		open(`<span class="`+string(c.Tone)+`">`, "</span>")
	}
	if c.Code {
		open("<code>", "</code>")
	}
	p.text(c.Text)
	for _, closer := range slices.Backward(closers) {
		p.markup(closer)
	}
	p.runs(c.RunIDs)
	if c.Detail != "" {
		p.markup("<small>").text(c.Detail).markup("</small>")
	}
	p.markup("</td>")
}

// runs links to the newest few. The CSV and the record have them all.
func (p *htmlPage) runs(ids []int64) {
	for i, id := range ids[max(len(ids)-shownRuns, 0):] {
		if i > 0 {
			p.markup(" ")
		}
		p.run(id, strconv.FormatInt(id, 10), "")
	}
	if more := len(ids) - shownRuns; more > 0 {
		p.markup("<small>and " + strconv.Itoa(more) + " earlier</small>")
	}
}

func (p *htmlPage) run(id int64, text, attributes string) {
	if url := p.Site.runURL(id); url != "" {
		p.markup(`<a href="`).text(url).markup(`"` + attributes + `>` + text + "</a>")
	} else {
		p.markup("<span" + attributes + ">" + text + "</span>")
	}
}

var gridMarks = map[rune][2]string{'p': {"·", "passed"}, 'y': {"~", "passed on a retry"}, 'f': {"×", "failed"}}

func (p *htmlPage) grid(g *doc.Grid) {
	p.markup(`<div class="scroll" tabindex="0" role="group" aria-label="Runs by lane"><table class="grid">`)
	for _, row := range g.Rows {
		p.markup(`<tr><th scope="row"><code>`).text(row.Lane).markup("</code></th><td>")
		for i, letter := range row.Outcomes {
			switch mark := gridMarks[letter]; letter {
			case ' ':
				p.markup("<b></b>")
			case 'p':
				p.markup("<i>·</i>")
			default:
				p.run(g.RunIDs[i], mark[0], fmt.Sprintf(` class="%c" title="Run %d %s"`, letter, g.RunIDs[i], mark[1]))
			}
		}
		p.markup("</td></tr>")
	}
	p.markup("</table></div>")
}
