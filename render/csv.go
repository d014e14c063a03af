package render

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strconv"
	"strings"

	"almanac/internal/collect"
	"almanac/render/doc"
)

// csvColumn is one column of a CSV file. A table's column can give several.
type csvColumn struct {
	heading string
	source  int // the table's column
	field   func(*doc.Cell) string
}

func csvColumns(table *doc.Table) []csvColumn {
	var columns []csvColumn
	for i := range table.Headers {
		columns = append(columns, csvColumnsOf(table, i)...)
	}
	return columns
}

// csvColumnsOf names a column's unit in its heading. A column whose cells differ in their units is followed by one
// that names them, and a column whose cells have second lines or bounds by one that holds those.
func csvColumnsOf(table *doc.Table, i int) []csvColumn {
	header := table.Headers[i]
	measures := measuresOf(table, i)
	heading := header.Heading
	if len(measures) == 1 && !strings.Contains(strings.ToLower(heading), strings.ToLower(string(measures[0]))) {
		heading += " (" + string(measures[0]) + ")"
	}
	columns := []csvColumn{{heading: heading, source: i, field: csvValue}}
	if len(measures) > 1 {
		columns = append(columns, csvColumn{heading: header.Heading + " (unit)", source: i, field: csvMeasure})
	}
	if slices.ContainsFunc(table.Rows, func(row doc.Row) bool { return csvDetail(&row.Cells[i]) != "" }) {
		columns = append(columns, csvColumn{heading: header.Heading + " (detail)", source: i, field: csvDetail})
	}
	return columns
}

func measuresOf(table *doc.Table, column int) []doc.Measure {
	var measures []doc.Measure
	for _, row := range table.Rows {
		if measure := row.Cells[column].Measure; measure != "" && !slices.Contains(measures, measure) {
			measures = append(measures, measure)
		}
	}
	return measures
}

// csvWriter quotes fields, and puts commas between them. It ends no line. What it returns lasts until its next call.
type csvWriter struct {
	out    bytes.Buffer
	writer *csv.Writer
	record []string
}

func newCSVWriter() *csvWriter {
	w := &csvWriter{}
	w.writer = csv.NewWriter(&w.out)
	return w
}

func (w *csvWriter) join(fields []string) []byte {
	w.out.Reset()
	_ = w.writer.Write(fields) // writing to memory cannot fail
	w.writer.Flush()
	return bytes.TrimSuffix(w.out.Bytes(), []byte("\n"))
}

func (w *csvWriter) headings(columns []csvColumn) []byte {
	return w.join(collect.Map(columns, func(c csvColumn) string { return c.heading }))
}

// fields writes some columns of a row. Numbers are unformatted.
func (w *csvWriter) fields(columns []csvColumn, row doc.Row) []byte {
	w.record = w.record[:0]
	for _, column := range columns {
		w.record = append(w.record, column.field(&row.Cells[column.source]))
	}
	return w.join(w.record)
}

func tableCSV(table *doc.Table) []byte {
	w := newCSVWriter()
	columns := csvColumns(table)
	file := borrowBuffer()
	defer spareBuffers.Put(file)
	file.Write(w.headings(columns))
	file.WriteByte('\n')
	for _, row := range table.Rows {
		file.Write(w.fields(columns, row))
		file.WriteByte('\n')
	}
	return bytes.Clone(file.Bytes())
}

func csvMeasure(cell *doc.Cell) string { return string(cell.Measure) }

func csvValue(cell *doc.Cell) string {
	switch {
	case cell.Numeric:
		return strconv.FormatFloat(cell.Value, 'f', -1, 64)
	case len(cell.RunIDs) > 0:
		return doc.ListRuns(cell.RunIDs)
	case len(cell.Lines) > 0:
		return notFormula(doc.JoinLines(cell.Lines, func(part *doc.Cell) string { return part.Text }))
	case cell.Text == doc.Unknown:
		return ""
	}
	return notFormula(cell.Text)
}

func csvDetail(cell *doc.Cell) string {
	return notFormula(strings.TrimSpace(csvBound(cell) + " " + cell.Detail))
}

// csvBound says in words what the sign before a number does, since the bare number has lost it.
func csvBound(cell *doc.Cell) string {
	if !cell.Numeric {
		return ""
	}
	switch cell.Bound {
	case doc.AtMost:
		return "upper bound;"
	case doc.AtLeast:
		return "lower bound;"
	case doc.Roughly:
		return "estimate;"
	default:
		return ""
	}
}

// notFormula keeps a spreadsheet from running text as a formula, by an apostrophe before it.
func notFormula(text string) string {
	trimmed := strings.TrimSpace(text)
	if trimmed == "" {
		return text
	}
	switch trimmed[0] {
	case '=', '+', '-', '@':
		return "'" + text
	}
	return text
}
