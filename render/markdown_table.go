package render

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"almanac/internal/collect"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render/doc"
	"almanac/render/md"
	"almanac/render/pages"
)

// mostMarkdownRows is where a section's table is cut off. The site and the CSV have all its rows.
func mostMarkdownRows(section *doc.Section) int {
	switch section.Length {
	case doc.Whole:
		return math.MaxInt
	case doc.Folded:
		return 15
	default:
		return 50
	}
}

func (m *markdownWriter) table(table *doc.Table, mostRows int) {
	m.tableHead(table)
	for _, row := range collect.First(table.Rows, mostRows) {
		m.out.WriteString(m.row(row))
	}
	m.out.WriteString("\n")
	if more := len(table.Rows) - mostRows; more > 0 {
		m.paragraph(words.Count(more, "more row") + " in the site and in report.json.")
	}
}

// row is one line of a table, with its line break.
func (m *markdownWriter) row(row doc.Row) string {
	var line strings.Builder
	const usualCell = 32 // bytes
	line.Grow(usualCell * len(row.Cells))
	line.WriteString("|")
	for i := range row.Cells {
		line.WriteString(" ")
		line.WriteString(m.cell(&row.Cells[i]))
		line.WriteString(" |")
	}
	line.WriteString("\n")
	return line.String()
}

// tableHead writes the headings, and under them the line that aligns numbers to the right.
func (m *markdownWriter) tableHead(table *doc.Table) {
	headings, alignments := "|", "|"
	for column, header := range table.Headers {
		headings += " " + md.Text(header.Heading) + " |"
		if table.Numeric(column) {
			alignments += "--:|"
		} else {
			alignments += "---|"
		}
	}
	m.out.WriteString(headings + "\n" + alignments + "\n")
}

func (m *markdownWriter) cell(cell *doc.Cell) string {
	var text string
	if cell.Code {
		text = md.Cell(cell.Text)
	} else {
		text = md.Text(cell.Text)
	}
	if cell.Tone == doc.Bad {
		text = "**" + text + "**"
	}
	text = m.link(text, cell.Link)
	text += doc.JoinLines(collect.First(cell.Lines, shownLines), m.cell)
	if more := len(cell.Lines) - shownLines; more > 0 {
		text += fmt.Sprintf("; %d more", more)
	}
	for _, id := range collect.Last(cell.RunIDs, shownRuns) {
		text += " " + m.link(strconv.FormatInt(id, 10), pages.RunLink(m.site.Record, id))
	}
	if earlier := len(cell.RunIDs) - shownRuns; earlier > 0 {
		text += fmt.Sprintf(" and %d earlier", earlier)
	}
	if cell.Detail != "" {
		text += " (" + md.Text(cell.Detail) + ")"
	}
	return strings.TrimSpace(text)
}

// gridColumns shows a grid as a table, with each lane's outcomes as a string of signs.
var gridColumns = doc.Columns[doc.GridRow]{
	{Heading: "Matrix leg", Cell: func(row doc.GridRow) doc.Cell { return doc.Name(row.Lane) }},
	{Heading: "Runs", Cell: outcomeSigns},
}

func outcomeSigns(row doc.GridRow) doc.Cell {
	signs := collect.Map(row.Outcomes, doc.Outcome.Sign)
	return doc.Name(strings.Join(signs, ""))
}

// chartValue is one value of a chart.
type chartValue struct {
	series string
	x, y   float64
}

// chartTable shows a chart as a table of its newest values. The series share the rows equally.
func chartTable(c *doc.Chart, mostRows int) *doc.Table {
	rowsEach := max(mostRows/len(c.Series), 1)
	var values []chartValue
	for _, series := range c.Series {
		values = append(values, newestValues(series, rowsEach)...)
	}
	columns := doc.Columns[chartValue]{
		{Heading: "Series", Cell: func(v chartValue) doc.Cell { return doc.Text(v.series) }},
		{Heading: "At", Cell: func(v chartValue) doc.Cell { return xCell(c, v.x) }},
		{Heading: "Value", Cell: func(v chartValue) doc.Cell { return yCell(c, v.y) }},
	}
	return columns.Table(values)
}

// newestValues lists a series from its end, without the values that are missing or zero.
func newestValues(series doc.Series, most int) []chartValue {
	var values []chartValue
	for i, y := range slices.Backward(series.Y) {
		if len(values) == most {
			break
		}
		if y != nil && *y != 0 {
			values = append(values, chartValue{series: series.Name, x: series.X[i], y: *y})
		}
	}
	return values
}

func xCell(c *doc.Chart, x float64) doc.Cell {
	if c.Elapsed {
		return doc.Text(words.Duration(60 * x))
	}
	return doc.Text(utc.Time(x).Date())
}

func yCell(c *doc.Chart, y float64) doc.Cell {
	if c.Unit == doc.UnitPercent {
		return doc.Percent(&y)
	}
	return doc.Number(&y, doc.SixDigits)
}
