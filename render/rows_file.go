package render

// This file holds tables/NAME.js, which has every row of a table as HTML, as markdown and as CSV. assets/rows.js
// reads it.
//
// The three formats repeat a cell's text, and most cells of a column are alike. So the file has each distinct cell
// once, as the values that fill a form. The script only fills forms in: all escaping is done here.

import (
	"bytes"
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

// appendKey adds bytes that no other cellForm would.
func (f *cellForm) appendKey(key []byte) []byte {
	key = f.HTML.appendKey(key)
	key = f.Markdown.appendKey(key)
	return f.CSV.appendKey(key)
}

// form is a text with gaps. Between Fixed[i] and Fixed[i+1] goes the value whose place is Gaps[i].
type form struct {
	Fixed []string `json:"fixed"`
	Gaps  []int    `json:"gaps"`
}

// cut becomes a text with a gap wherever that has one of some values. Of two that start together, the earlier in values
// wins. It reuses the form's memory.
func (f *form) cut(text string, values []string) {
	f.Fixed = f.Fixed[:0]
	f.Gaps = f.Gaps[:0]
	for {
		start, found := len(text), -1
		for place, value := range values {
			if at := strings.Index(text, value); at >= 0 && at < start {
				start, found = at, place
			}
		}
		f.Fixed = append(f.Fixed, text[:start])
		if found < 0 {
			return
		}
		f.Gaps = append(f.Gaps, found)
		text = text[start+len(values[found]):]
	}
}

// appendKey adds bytes that no other form would.
func (f *form) appendKey(key []byte) []byte {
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
	const usualValues = 3
	values := appendOwnValues(make([]string, 0, usualValues), cell)
	for _, line := range collect.First(cell.Lines, linesWithValues) {
		for i := range line {
			values = appendOwnValues(values, &line[i])
		}
	}
	slices.SortStableFunc(values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return slices.Compact(values)
}

func appendOwnValues(values []string, cell *doc.Cell) []string {
	add := func(value string) {
		if len(value) >= shortestValue {
			values = append(values, value)
		}
	}
	add(cell.Text)
	add(cell.Detail)
	// The formats lead to one thing by different addresses, which end alike.
	add(cell.Link[strings.LastIndexAny(cell.Link, "/=#")+1:])
	if cell.Numeric {
		add(csvValue(cell))
		add(sortValue(cell))
	}
	shown := collect.Last(cell.RunIDs, shownRuns)
	for _, id := range shown {
		add(strconv.FormatInt(id, 10))
	}
	add(doc.ListRuns(cell.RunIDs[:len(cell.RunIDs)-len(shown)]))
	return values
}

func (s *Site) rowsScript(page *doc.Page, section *doc.Section) ([]byte, error) {
	table := section.Table
	w := s.newColumnWriter(page, table)
	file := tableFile{
		Section:     section.ID,
		CSVHeadings: string(w.csv.headings(csvColumns(table))),
		IDs:         collect.Map(table.Rows, func(row doc.Row) string { return row.ID }),
	}
	for column := range table.Headers {
		file.Columns = append(file.Columns, w.column(column))
	}
	return asScript("receiveRows", file)
}

// columnWriter makes one of a table's columns after another, in the same memory.
type columnWriter struct {
	table    *doc.Table
	html     *htmlPage
	markdown markdownWriter
	csv      *csvWriter
	// cells has the place of each of the column's distinct cells, by its HTML and its CSV. Together they say all that
	// its markdown does.
	cells map[string]int
	// forms has the place of each of the column's forms, by its key.
	forms map[string]int
	// draft is the form of the latest distinct cell, and draftKey its key.
	draft    cellForm
	draftKey []byte
}

func (s *Site) newColumnWriter(page *doc.Page, table *doc.Table) *columnWriter {
	return &columnWriter{
		table:    table,
		html:     &htmlPage{site: s, page: page, body: htmlWriter{out: new(bytes.Buffer)}},
		markdown: markdownWriter{site: s},
		csv:      newCSVWriter(),
		cells:    make(map[string]int, len(table.Rows)),
		forms:    map[string]int{},
	}
}

func (w *columnWriter) column(column int) fileColumn {
	table := w.table
	clear(w.cells)
	clear(w.forms)
	out := fileColumn{CellOf: make([]int, len(table.Rows))}
	inCSV := csvColumnsOf(table, column)
	numeric := table.Numeric(column)
	written := w.html.body.out
	for i, row := range table.Rows {
		cell := &row.Cells[column]
		written.Reset()
		w.html.writeCell(cell, numeric)
		endOfHTML := written.Len()
		written.Write(w.csv.fields(inCSV, row))
		place, known := w.cells[string(written.Bytes())]
		if !known {
			both := written.String()
			place = len(w.cells)
			w.cells[both] = place
			w.addCell(&out, cell, both[:endOfHTML], both[endOfHTML:])
		}
		out.CellOf[i] = place
	}
	return out
}

// addCell adds a distinct cell to a column.
func (w *columnWriter) addCell(out *fileColumn, cell *doc.Cell, html, csv string) {
	values := valuesOf(cell)
	w.draft.HTML.cut(html, values)
	w.draft.Markdown.cut(w.markdown.cell(cell), values)
	w.draft.CSV.cut(csv, values)
	w.draftKey = w.draft.appendKey(w.draftKey[:0])
	place, known := w.forms[string(w.draftKey)]
	if !known {
		place = len(out.Forms)
		w.forms[string(w.draftKey)] = place
		out.Forms = append(out.Forms, w.draft)
		w.draft = cellForm{} // its memory is now the column's
	}
	out.FormOf = append(out.FormOf, place)
	out.ValuesOf = append(out.ValuesOf, values)
}
