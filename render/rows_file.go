package render

// This file holds tables/NAME.js, which has every row of a table as HTML, as markdown and as CSV. assets/rows.js
// reads it.
//
// The three formats repeat a cell's text, and most cells of a column are alike. So the file has each distinct cell
// once, as the values that fill a form. The script only fills forms in: all escaping is done here.

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"almanac/internal/collect"
	"almanac/render/doc"
)

const (
	// shortestValue is in bytes. A shorter text stays in its form, as it would also be found in the markup around it.
	shortestValue = 4
	// linesWithValues bounds the time that a cell with a long list takes. Its other lines stay in its form.
	linesWithValues = 8
)

// tableFile is the argument of receiveRows in rows.js.
type tableFile struct {
	Section     string       `json:"section"`
	CSVHeadings string       `json:"csvHeadings"`
	IDs         []string     `json:"ids"` // each row's anchor, or ""
	Columns     []fileColumn `json:"columns"`
}

type fileColumn struct {
	Forms []cellForm `json:"forms"`
	// FormOf and ValuesOf describe each distinct cell. CellOf has the place among those of each row's cell.
	FormOf   []int      `json:"formOf"`
	ValuesOf [][]string `json:"valuesOf"`
	CellOf   []int      `json:"cellOf"`
}

// cellForm is a cell in each format, without its values.
type cellForm struct {
	HTML     form `json:"html"`
	Markdown form `json:"markdown"`
	CSV      form `json:"csv"`
}

// form is a text with gaps. Between Fixed[i] and Fixed[i+1] goes the value whose place is Gaps[i].
type form struct {
	Fixed []string `json:"fixed"`
	Gaps  []int    `json:"gaps"`
}

// formOf makes a gap wherever a text has one of some values. Of two that start together, the earlier in values wins.
func formOf(text string, values []string) form {
	var f form
	for {
		start, found := len(text), -1
		for place, value := range values {
			if at := strings.Index(text, value); at >= 0 && at < start {
				start, found = at, place
			}
		}
		f.Fixed = append(f.Fixed, text[:start])
		if found < 0 {
			return f
		}
		f.Gaps = append(f.Gaps, found)
		text = text[start+len(values[found]):]
	}
}

// appendKey adds bytes that no other form would.
func (f form) appendKey(key []byte) []byte {
	for i, fixed := range f.Fixed {
		key = strconv.AppendInt(key, int64(len(fixed)), 10)
		key = append(append(key, ':'), fixed...)
		if i < len(f.Gaps) {
			key = append(strconv.AppendInt(key, int64(f.Gaps[i]), 10), ',')
		}
	}
	return append(key, ';')
}

// valuesOf lists the texts by which a cell differs from those like it, the longest first.
func valuesOf(cell *doc.Cell) []string {
	values := ownValues(cell)
	for _, line := range collect.First(cell.Lines, linesWithValues) {
		for i := range line {
			values = append(values, ownValues(&line[i])...)
		}
	}
	values = collect.Filter(values, func(value string) bool { return len(value) >= shortestValue })
	slices.SortStableFunc(values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return slices.Compact(values)
}

func ownValues(cell *doc.Cell) []string {
	// The formats lead to one thing by different addresses, which end alike.
	endOfLink := cell.Link[strings.LastIndexAny(cell.Link, "/=#")+1:]
	values := []string{cell.Text, cell.Detail, endOfLink}
	if cell.Numeric {
		values = append(values, csvValue(cell), sortValue(cell))
	}
	shown := collect.Last(cell.RunIDs, shownRuns)
	for _, id := range shown {
		values = append(values, strconv.FormatInt(id, 10))
	}
	return append(values, doc.ListRuns(cell.RunIDs[:len(cell.RunIDs)-len(shown)]))
}

func (s *Site) rowsScript(page *doc.Page, section *doc.Section) ([]byte, error) {
	table := section.Table
	file := tableFile{
		Section:     section.ID,
		CSVHeadings: newCSVWriter().headings(csvColumns(table)),
		IDs:         collect.Map(table.Rows, func(row doc.Row) string { return row.ID }),
	}
	for column := range table.Headers {
		file.Columns = append(file.Columns, s.fileColumn(page, table, column))
	}
	return asScript("receiveRows", file)
}

func (s *Site) fileColumn(page *doc.Page, table *doc.Table, column int) fileColumn {
	// A cell's HTML and CSV together say all that its markdown does.
	type writtenCell struct{ html, csv string }
	var (
		out      fileColumn
		cells    = map[writtenCell]int{}
		forms    = map[string]int{}
		p        = &htmlPage{Site: s, Page: page}
		markdown = markdownWriter{site: s}
		csv      = newCSVWriter()
		inCSV    = csvColumnsOf(table, column)
		numeric  = table.Numeric(column)
	)
	for _, row := range table.Rows {
		cell := &row.Cells[column]
		p.body.out.Reset()
		p.writeCell(cell, numeric)
		written := writtenCell{html: string(p.body.html()), csv: csv.fields(inCSV, row)}
		place, known := cells[written]
		if !known {
			place = len(cells)
			cells[written] = place
			values := valuesOf(cell)
			out.addCell(forms, values, cellForm{
				HTML:     formOf(written.html, values),
				Markdown: formOf(markdown.cell(cell), values),
				CSV:      formOf(written.csv, values),
			})
		}
		out.CellOf = append(out.CellOf, place)
	}
	return out
}

// addCell adds a distinct cell. forms has the place of each of the column's forms, by its key.
func (c *fileColumn) addCell(forms map[string]int, values []string, f cellForm) {
	key := f.CSV.appendKey(f.Markdown.appendKey(f.HTML.appendKey(nil)))
	place, known := forms[string(key)]
	if !known {
		place = len(c.Forms)
		forms[string(key)] = place
		c.Forms = append(c.Forms, f)
	}
	c.FormOf = append(c.FormOf, place)
	c.ValuesOf = append(c.ValuesOf, values)
}
