package doc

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

// AnchoredTable is a Table whose rows can be linked to.
func (columns Columns[T]) AnchoredTable(items []T, anchor func(T) string) *Table {
	table := columns.Table(items)
	for i, item := range items {
		table.Rows[i].ID = anchor(item)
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
