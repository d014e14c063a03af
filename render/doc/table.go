package doc

import (
	"net/url"
	"slices"
)

// Column is all that a table knows about one of its columns. T is what a row describes.
type Column[T any] struct {
	Heading string
	// Definition says what the column's cells mean, in a sentence or two.
	Definition string
	Cell       func(T) Cell
}

// Columns describes a table, from left to right.
type Columns[T any] []Column[T]

// Table has a row for each item, in their order.
func (columns Columns[T]) Table(items []T) *Table {
	table := &Table{Headers: make([]Header, len(columns)), Rows: make([]Row, len(items))}
	for i, column := range columns {
		table.Headers[i] = Header{Heading: column.Heading, Definition: column.Definition}
	}
	for i, item := range items {
		cells := make([]Cell, len(columns))
		for j, column := range columns {
			cells[j] = column.Cell(item)
		}
		table.Rows[i].Cells = cells
	}
	return table
}

// AnchoredTable is a Table whose rows can be linked to. Of the rows that would share an anchor, the first has it.
func (columns Columns[T]) AnchoredTable(items []T, anchor func(T) string) *Table {
	table := columns.Table(items)
	taken := make(map[string]bool, len(items))
	for i, item := range items {
		if id := anchor(item); !taken[id] {
			table.Rows[i].ID = id
			taken[id] = true
		}
	}
	return table
}

// Table is what Columns makes of some items, and what each format writes.
type Table struct {
	Headers []Header
	Rows    []Row
}

// Header is the top of a column.
type Header struct {
	Heading    string
	Definition string
}

// Row has one cell for each header.
type Row struct {
	ID    string // its anchor, if it has one
	Cells []Cell
}

// Numeric reports whether a column holds numbers, going by its first cell with a value.
func (t *Table) Numeric(column int) bool {
	for _, row := range t.Rows {
		cell := &row.Cells[column]
		if cell.Text != Unknown && cell.Text != "" {
			return cell.Numeric
		}
	}
	return false
}

// HasStates reports whether a column holds verdicts, which sort by their tones.
func (t *Table) HasStates(column int) bool {
	return slices.ContainsFunc(t.Rows, func(row Row) bool {
		cell := &row.Cells[column]
		return cell.Tone != NoTone && !cell.Numeric && !cell.Code
	})
}

// SearchLink is the address of a page's table, with only the rows that hold some words.
// A word such as kind:test asks for the rows in which the column of that heading starts so.
func SearchLink(path, sectionID, words string) string {
	query := url.Values{sectionID + ".q": {words}}
	return path + "?" + query.Encode() + "#" + sectionID
}
