package render

import (
	"fmt"
	"strconv"
	"strings"

	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render/doc"
	"almanac/render/md"
	"almanac/render/pages"
)

// Rows of a table in markdown. The CSV has them all.
const markdownRows, foldedMarkdownRows = 50, 15

type markdown struct {
	strings.Builder
	site *Site
	// A chart is an image beside the file, or a table of its values, or else left out.
	chartImages, chartData bool
}

// Markdown is the whole report, with no reference to another file.
func (s *Site) Markdown() string { return s.markdown(pages.Main(s.Record), false) }

// Summary is the overview alone, for the summary of a workflow step.
func (s *Site) Summary() string { return s.markdown(pages.Main(s.Record)[:1], false) }

func (s *Site) markdown(all []doc.Page, images bool) string {
	m := &markdown{site: s, chartImages: images}
	m.paragraph("# CI report for " + md.Text(s.Record.Repo))
	m.paragraph(md.Text(s.window() + ". almanac " + s.Record.Version + "."))
	for _, notice := range s.notices() {
		m.paragraph("> " + strings.TrimSpace(md.Text(notice.text)+" "+md.Code(notice.code)))
	}
	for i := range all {
		if page := &all[i]; page.Off == "" {
			m.page(page, len(all) > 1)
		}
	}
	return strings.TrimSuffix(m.String(), "\n")
}

func (m *markdown) paragraph(text string) {
	if text != "" {
		m.WriteString(text + "\n\n")
	}
}

func (m *markdown) page(p *doc.Page, withOthers bool) {
	m.paragraph("## " + md.Text(p.Title))
	m.paragraph(md.Text(p.Lead))
	var tiles []string
	for _, tile := range p.Tiles {
		tiles = append(tiles, strings.TrimSuffix(fmt.Sprintf("- %s: **%s** (%s)", md.Text(tile.Label), md.Text(tile.Value), md.Text(tile.Detail)), " ()"))
	}
	m.paragraph(strings.Join(tiles, "\n"))
	for i := range p.Sections {
		// What only points to another page would be said twice.
		if s := &p.Sections[i]; !s.Empty() && (!withOthers || s.More == "") && (s.Chart == nil || m.chartImages) {
			m.section(p, s)
		}
	}
	for _, note := range p.Notes {
		m.paragraph(md.Text(note))
	}
}

func (m *markdown) section(p *doc.Page, s *doc.Section) {
	m.paragraph("### " + md.Text(s.Title))
	m.paragraph(md.Text(s.Note))
	most := markdownRows
	if s.Folded {
		most = foldedMarkdownRows
	}
	switch {
	case s.Table != nil && s.Whole:
		m.table(s.Table, len(s.Table.Rows))
	case s.Table != nil:
		m.table(s.Table, most)
	case s.Grid != nil:
		m.table(gridTable(s.Grid), most)
	case m.chartData:
		m.table(chartTable(s.Chart, most), most)
	default:
		m.paragraph(fmt.Sprintf("![%s](charts/%s.svg)", md.Text(s.Title), s.ID))
	}
	if m.chartData { // it is copied on its own, so it says where it is from
		source := m.site.Record.Repo + ", " + pages.Span(m.site.Record.Window)
		if p.Dated != "" {
			source = m.site.Record.Repo + ", " + p.Dated
		}
		m.paragraph("From almanac: " + m.link(md.Text(source), p.Path+"#"+s.ID) + ".")
	}
}

func (m *markdown) table(t *doc.Table, most int) {
	header, rule := "|", "|"
	for i, title := range t.Columns {
		header += " " + md.Text(title) + " |"
		if t.Numeric(i) {
			rule += "--:|"
		} else {
			rule += "---|"
		}
	}
	m.WriteString(header + "\n" + rule + "\n")
	for _, row := range t.Rows[:min(len(t.Rows), most)] {
		m.WriteString("|")
		for i := range row.Cells {
			m.WriteString(" " + m.cell(&row.Cells[i]) + " |")
		}
		m.WriteString("\n")
	}
	m.WriteString("\n")
	if more := len(t.Rows) - most; more > 0 {
		m.paragraph(words.Count(more, "more row") + " in the site and in report.json.")
	}
}

// link makes a link only to where it will still lead once the text is pasted elsewhere.
func (m *markdown) link(text, link string) string {
	if link != "" && !isAbsolute(link) {
		link = m.site.address(link)
	}
	if link == "" || strings.ContainsAny(link, " ()<>|\\\"\n") {
		return text
	}
	return "[" + text + "](" + link + ")"
}

func (m *markdown) cell(c *doc.Cell) string {
	text := md.Text(c.Text)
	if c.Code {
		text = md.Cell(c.Text)
	}
	if c.Tone == doc.Bad {
		text = "**" + text + "**"
	}
	text = m.link(text, c.Link)
	for _, id := range c.RunIDs[max(len(c.RunIDs)-shownRuns, 0):] {
		text += " " + m.link(strconv.FormatInt(id, 10), m.site.runURL(id))
	}
	if more := len(c.RunIDs) - shownRuns; more > 0 {
		text += fmt.Sprintf(" and %d earlier", more)
	}
	if c.Detail != "" {
		text += " (" + md.Text(c.Detail) + ")"
	}
	return strings.TrimSpace(text)
}

var gridSigns = strings.NewReplacer("p", gridMarks['p'][0], "y", gridMarks['y'][0], "f", gridMarks['f'][0], " ", "_")

func gridTable(g *doc.Grid) *doc.Table {
	t := doc.NewTable("Lane", "Runs")
	for _, row := range g.Rows {
		t.Add(doc.Name(row.Lane), doc.Name(gridSigns.Replace(row.Outcomes)))
	}
	return t
}

// chartTable lists a chart's newest values that are not zero.
func chartTable(c *doc.Chart, most int) *doc.Table {
	format := func(v float64) string { return strconv.FormatFloat(v, 'g', 6, 64) }
	if c.Unit == doc.UnitPercent {
		format = words.Percent
	}
	t := doc.NewTable("Series", "At", "Value")
	for _, s := range c.Series {
		for i, room := len(s.Y)-1, max(most/len(c.Series), 1); i >= 0 && room > 0; i-- {
			at := doc.Text(utc.Time(s.X[i]).Date())
			if c.Elapsed {
				at = doc.Text(words.Duration(60 * s.X[i]))
			}
			if s.Y[i] != nil && *s.Y[i] != 0 {
				t.Add(doc.Text(s.Name), at, doc.Number(s.Y[i], format))
				room--
			}
		}
	}
	return t
}
