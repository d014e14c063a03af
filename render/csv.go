package render

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strconv"
	"strings"

	"almanac/render/doc"
)

// tableCSV writes every row, with numbers unformatted. A column whose cells have second lines or bounds
// is followed by one that holds those.
func tableCSV(table *doc.Table) []byte {
	hasDetail := make([]bool, len(table.Headers))
	var fields []string
	for column, header := range table.Headers {
		hasDetail[column] = slices.ContainsFunc(table.Rows, func(row doc.Row) bool {
			cell := &row.Cells[column]
			return cell.Detail != "" || csvBound(cell) != ""
		})
		fields = append(fields, header.Heading)
		if hasDetail[column] {
			fields = append(fields, header.Heading+" (detail)")
		}
	}

	var out bytes.Buffer
	writer := csv.NewWriter(&out)
	_ = writer.Write(fields) // writing to memory cannot fail
	for _, row := range table.Rows {
		fields = fields[:0]
		for column := range row.Cells {
			cell := &row.Cells[column]
			fields = append(fields, csvValue(cell))
			if hasDetail[column] {
				fields = append(fields, csvDetail(cell))
			}
		}
		_ = writer.Write(fields)
	}
	writer.Flush()
	return out.Bytes()
}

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
