package render

import (
	"cmp"
	"fmt"
	"strings"

	"almanac/internal/collect"
	"almanac/render/doc"
	"almanac/render/md"
	"almanac/render/pages"
)

// chartForm is what becomes of a chart in markdown.
type chartForm int

const (
	chartsLeftOut  chartForm = iota
	chartsAsImages           // from the site's files
	chartsAsTables           // of their newest values
)

// markdownWriter builds markdown. Its callers escape the text that they pass to paragraph and link.
type markdownWriter struct {
	site   *Site
	charts chartForm
	// skipExcerpts is set if the text also has the pages that the excerpts are from.
	skipExcerpts bool
	out          strings.Builder
}

// Markdown is the whole report, with no reference to another file.
func (s *Site) Markdown() string {
	m := markdownWriter{site: s, charts: chartsLeftOut, skipExcerpts: true}
	return m.report(pages.Main(s.Record)...)
}

// Summary is the overview alone, for the summary of a workflow step.
func (s *Site) Summary() string {
	overview := pages.Main(s.Record)[0]
	m := markdownWriter{site: s, charts: chartsLeftOut}
	return m.report(overview)
}

// markdownFile is the site's report.md, which has the images of its charts beside it.
func (s *Site) markdownFile(mainPages []doc.Page) string {
	m := markdownWriter{site: s, charts: chartsAsImages, skipExcerpts: true}
	return m.report(mainPages...)
}

// copiable is one section as markdown, in parts, so that a script can pick the rows that are on screen.
type copiable struct {
	Before string   `json:"before"`
	Rows   []string `json:"rows,omitempty"` // of its table, if it has one
	After  string   `json:"after"`
}

// markdownToCopy is one section with its first few rows, to be pasted elsewhere. It therefore says where it is from.
func (s *Site) markdownToCopy(page *doc.Page, section *doc.Section, rows int) copiable {
	m := markdownWriter{site: s, charts: chartsAsTables}
	window := cmp.Or(page.Dated, pages.Span(s.Record.Window))
	source := md.Text(s.Record.Repo + ", " + window)
	parts := copiable{After: "From almanac: " + m.link(source, page.Path+"#"+section.ID) + ".\n"}
	if section.Table == nil {
		m.section(section)
	} else {
		m.sectionHead(section)
		m.tableHead(section.Table)
		parts.Rows = collect.Map(section.Table.Rows[:rows], m.row)
	}
	parts.Before = m.out.String()
	return parts
}

func (m *markdownWriter) report(all ...doc.Page) string {
	record := m.site.Record
	m.paragraph("# CI report for " + md.Text(record.Repo))
	m.paragraph(md.Text(m.site.describeWindow() + ". almanac " + record.Version + "."))
	for _, notice := range m.site.notices() {
		m.paragraph("> " + strings.TrimSpace(md.Text(notice.text)+" "+md.Code(notice.code)))
	}
	for i := range all {
		if !all[i].IsOff() {
			m.page(&all[i])
		}
	}
	return strings.TrimSuffix(m.out.String(), "\n")
}

// paragraph writes nothing for empty text.
func (m *markdownWriter) paragraph(text string) {
	if text != "" {
		m.out.WriteString(text + "\n\n")
	}
}

func (m *markdownWriter) page(page *doc.Page) {
	m.paragraph("## " + md.Text(page.Title))
	m.paragraph(md.Text(page.Lead))
	m.tiles(page.Tiles)
	for i := range page.Sections {
		if section := &page.Sections[i]; m.includes(section) {
			m.section(section)
		}
	}
	for _, note := range page.Notes {
		m.paragraph(md.Text(note))
	}
}

func (m *markdownWriter) tiles(tiles []doc.Tile) {
	var items []string
	for _, tile := range tiles {
		item := fmt.Sprintf("- %s: **%s**", md.Text(tile.Label), md.Text(tile.Value))
		if tile.Detail != "" {
			item += " (" + md.Text(tile.Detail) + ")"
		}
		items = append(items, item)
	}
	m.paragraph(strings.Join(items, "\n"))
}

func (m *markdownWriter) includes(section *doc.Section) bool {
	if section.IsExcerpt() && m.skipExcerpts {
		return false
	}
	if section.Chart != nil && m.charts == chartsLeftOut {
		return false
	}
	return !section.Empty()
}

func (m *markdownWriter) sectionHead(section *doc.Section) {
	m.paragraph("### " + md.Text(section.Title))
	m.paragraph(md.Text(section.Note))
}

func (m *markdownWriter) section(section *doc.Section) {
	m.sectionHead(section)
	mostRows := mostMarkdownRows(section)
	switch {
	case section.Table != nil:
		m.table(section.Table, mostRows)
	case section.Grid != nil:
		m.table(gridColumns.Table(section.Grid.Rows), mostRows)
	case section.Matrix != nil:
		m.table(matrixColumns.Table(section.Matrix.Rows), mostRows)
	case section.Log != nil && section.Log.Language != "":
		m.paragraph(md.Block(section.Log.Language, section.Log.Lines))
	case section.Log != nil:
		m.paragraph(strings.Join(collect.Map(section.Log.Lines, md.Code), "  \n"))
	case m.charts == chartsAsTables:
		m.table(chartTable(section.Chart, mostRows), mostRows)
	default:
		m.paragraph(fmt.Sprintf("![%s](%s)", md.Text(section.Title), chartPath(section)))
	}
}

// breaksLink has the characters that would end a link's address, or the table's cell around it.
const breaksLink = " ()<>|\\\"\n"

// link makes a link only if it will still work once the text is pasted elsewhere. Otherwise it gives the text.
func (m *markdownWriter) link(text, address string) string {
	address = pages.AwayFromSite(m.site.Record, address)
	if address != "" && !isAbsolute(address) {
		address = m.site.publishedURL(address)
	}
	if address == "" || strings.ContainsAny(address, breaksLink) {
		return text
	}
	return "[" + text + "](" + address + ")"
}
