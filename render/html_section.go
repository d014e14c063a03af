package render

import (
	"encoding/json"
	"fmt"
	"strings"

	"almanac/render/chart"
	"almanac/render/doc"
	"almanac/render/pages"
)

// A page with more sections than this lists them at its top.
const mostSectionsWithoutContents = 5

func (p *htmlPage) writeSections() error {
	var shown []*doc.Section
	for i := range p.page.Sections {
		section := &p.page.Sections[i]
		if p.page.Shows(section) {
			shown = append(shown, section)
		} else {
			p.writeAbsence(section)
		}
	}
	if p.isMain() && p.page.Path != pages.OverviewPath && len(shown) > mostSectionsWithoutContents {
		p.writeContents(shown)
	}
	paired := pairUp(shown)
	for _, section := range shown {
		if err := p.writeSection(section, paired[section]); err != nil {
			return err
		}
	}
	return nil
}

// writeAbsence keeps the anchor of an empty section. It shows only to a reader who has followed a link to it.
func (p *htmlPage) writeAbsence(section *doc.Section) {
	p.body.markup(`<p class="absent"`).attribute("id", section.ID).markup(">")
	p.body.text(section.Title + ": nothing in this report.").markup("</p>")
}

// pairUp finds the sections that share a row: two neighbours that may both be half as wide as the page.
func pairUp(sections []*doc.Section) map[*doc.Section]bool {
	paired := map[*doc.Section]bool{}
	for i := 1; i < len(sections); i++ {
		left, right := sections[i-1], sections[i]
		if mayShareRow(left) && mayShareRow(right) && !paired[left] {
			paired[left] = true
			paired[right] = true
		}
	}
	return paired
}

// mayShareRow is false for a section that is only a sentence, which would be stretched to its neighbour's height.
func mayShareRow(section *doc.Section) bool { return section.Half && !section.Empty() }

func (p *htmlPage) writeContents(sections []*doc.Section) {
	w := &p.body
	w.markup(`<nav class="contents" aria-label="On this page">`)
	for _, section := range sections {
		if section.Length != doc.Folded {
			w.link("#"+section.ID, section.Title)
		}
	}
	w.markup("</nav>")
}

func (p *htmlPage) writeSection(section *doc.Section, half bool) error {
	w := &p.body
	w.markup("<section").attribute("id", section.ID)
	if half {
		w.markup(` class="half"`)
	}
	w.markup(">")
	if section.Empty() {
		w.markup("<h2>").link("#"+section.ID, section.Title).markup("</h2>")
		w.markup(`<p class="none">`).text(section.IfEmpty).markup("</p></section>\n")
		return nil
	}
	p.writeTitleBar(section)
	if section.Note != "" {
		w.markup(`<p class="note">`).text(section.Note).markup("</p>")
	}
	switch {
	case section.Table != nil:
		p.writeTable(section)
	case section.Grid != nil:
		p.writeGrid(section.Grid)
	case section.Matrix != nil:
		p.writeMatrix(section.Matrix)
	case section.Log != nil:
		p.writeLog(section.Log)
	case section.Chart != nil:
		if err := p.writeChart(section); err != nil {
			return fmt.Errorf("chart %s: %w", section.ID, err)
		}
	}
	// tables.js copies from this when the reader asks for markdown.
	toCopy, err := json.Marshal(p.site.markdownToCopy(p.page, section, p.rowsInPage(section)))
	w.markup(`<script type="application/json" class="markdown">`).markup(string(toCopy)).markup("</script>")
	w.markup("</section>\n")
	return err
}

func (p *htmlPage) writeLog(log *doc.Log) {
	w := &p.body
	w.markup(`<pre class="log">`)
	for _, line := range log.Lines {
		if log.Headline != "" && strings.Contains(line, log.Headline) {
			w.element("mark", line)
		} else {
			w.element("span", line)
		}
	}
	w.markup("</pre>")
}

func (p *htmlPage) writeTitleBar(section *doc.Section) {
	w := &p.body
	w.markup(`<div class="bar">`)
	w.markup("<h2>").link("#"+section.ID, section.Title).markup("</h2>")
	w.markup(`<div class="bar">`)
	if section.IsExcerpt() {
		w.link(p.link(section.More), "See all")
	} else if p.hasFiles(section) {
		w.markup("<a download").attribute("href", csvPath(section)).markup(">CSV</a>")
	}
	w.markup(`<button type="button" class="copy">Copy as markdown</button>`)
	w.markup("</div></div>")
}

// writeImages writes a chart for a wide screen and for a phone. The style sheet shows one of them.
func (p *htmlPage) writeImages(c *doc.Chart, title string) {
	p.body.markup(`<div class="figure wide">`).markup(string(chart.SVG(c, title))).markup("</div>")
	if c.Kind == doc.Points { // hundreds lie too close for a finger, and their links are most of the image's bytes
		c = c.Relinked(func(string) string { return "" })
	}
	p.body.markup(`<div class="figure narrow">`).markup(string(chart.NarrowSVG(c, title))).markup("</div>")
}

// writeChart leaves the drawing to charts.js, except in a pinned report, which holds the image itself.
func (p *htmlPage) writeChart(section *doc.Section) error {
	w := &p.body
	linked := section.Chart.Relinked(p.link)
	if p.site.isPinned() {
		p.writeImages(linked, section.Title)
		return nil
	}
	spec, err := chart.JSON(linked)
	if err != nil {
		return err
	}
	p.hasCharts = true
	w.markup(`<div class="chart" role="group"`).attribute("aria-label", section.Title).markup(">")
	w.markup(`<script type="application/json">`).markup(string(spec)).markup("</script>")
	w.markup("</div>")
	if p.isMain() {
		w.markup(`<noscript><img class="figure"`)
		w.attribute("src", chartPath(section)).attribute("alt", section.Title)
		w.markup("></noscript>")
	}
	return nil
}
