// Package doc is a report as pages, sections, tables and charts, in no particular format.
// Every string in it is plain text: each format escapes for itself.
package doc

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"almanac/internal/utc"
	"almanac/internal/words"
)

// Tone is how good or bad a thing is. Formats show it by a sign as well as a colour.
type Tone string

// The tones.
const (
	Good  Tone = "good"
	Warn  Tone = "warn"
	Bad   Tone = "bad"
	Muted Tone = "muted"
	Info  Tone = "info"
)

// Page is one address of the site.
type Page struct {
	Path  string // from the site's root
	Title string
	Topic string // the path of the page that it belongs under, if any
	Lead  string
	Tone  Tone // of the lead
	// Dated is the window that the page shows, if that is not the site's.
	Dated string
	// Off is the one line that stands for a topic with no data.
	Off      string
	Notes    []string
	Tiles    []Tile
	Sections []Section
}

// Tile is a headline figure.
type Tile struct {
	Label, Value, Detail, Link string
	Tone                       Tone
}

// Section is one thing to cite. Its ID never changes, and is unique among the main pages.
type Section struct {
	ID, Title, Note string
	Half            bool // it may share a row with another
	Folded          bool // it is evidence, and takes little room until it is asked for
	Whole           bool // it is for reference, and is never cut short
	Chart           *Chart
	Table           *Table
	Grid            *Grid
	More            string // the page that has the whole of it
}

// Empty reports whether there is nothing to show.
func (s *Section) Empty() bool {
	return (s.Chart == nil || len(s.Chart.Series) == 0) && (s.Table == nil || len(s.Table.Rows) == 0) && (s.Grid == nil || len(s.Grid.Rows) == 0)
}

// Table is rows under a header.
type Table struct {
	Columns []string
	Rows    []Row
}

// NewTable starts a table.
func NewTable(columns ...string) *Table { return &Table{Columns: columns} }

// Row is a table's row. ID is its anchor, if it has one.
type Row struct {
	ID    string
	Cells []Cell
}

// Add appends a row.
func (t *Table) Add(cells ...Cell) { t.AddAt("", cells...) }

// AddAt appends a row with an anchor.
func (t *Table) AddAt(id string, cells ...Cell) { t.Rows = append(t.Rows, Row{id, cells}) }

// Numeric reports whether a column holds numbers.
func (t *Table) Numeric(column int) bool {
	for _, row := range t.Rows {
		if c := &row.Cells[column]; c.Text != Unknown && c.Text != "" {
			return c.Numeric
		}
	}
	return false
}

// Cell is one value.
type Cell struct {
	Text    string
	Detail  string // a second, lesser line
	Link    string // a path from the site's root, or an address on GitHub
	Tone    Tone
	Code    bool // a name from CI
	Numeric bool
	Value   float64 // to sort by, and for CSV
	RunIDs  []int64 // in place of Text
}

// Unknown is the text of a value that was not measured.
const Unknown = "–"

// Text is a cell of prose.
func Text(text string) Cell { return Cell{Text: text} }

// Name is a cell with a name from CI.
func Name(name string) Cell { return Cell{Text: name, Code: name != ""} }

// Maybe is a name that may be unknown.
func Maybe(name *string) Cell {
	if name == nil {
		return Text(Unknown)
	}
	return Name(*name)
}

// Status is a cell with a verdict.
func Status(text string, tone Tone) Cell { return Cell{Text: text, Tone: tone} }

// Number is a cell with a number, or Unknown for nil.
func Number(v *float64, format func(float64) string) Cell {
	if v == nil {
		return Text(Unknown)
	}
	return Cell{Text: format(*v), Numeric: true, Value: *v}
}

// Int is a cell with a count.
func Int(n int) Cell { return Cell{Text: words.Int(n), Numeric: true, Value: float64(n)} }

// MaybeInt is a count that may be unknown.
func MaybeInt(n *int) Cell {
	if n == nil {
		return Text(Unknown)
	}
	return Int(*n)
}

// Percent is a cell with a fraction.
func Percent(v *float64) Cell { return Number(v, words.Percent) }

// Seconds is a cell with a duration.
func Seconds(v *float64) Cell { return Number(v, words.Duration) }

// When is a cell with a time, to the minute, in UTC.
func When(t utc.Time) Cell {
	if t == 0 {
		return Text(Unknown)
	}
	return Text(t.UTC().Format("2006-01-02 15:04"))
}

// Runs is a cell with links to runs.
func Runs(ids ...int64) Cell { return Cell{RunIDs: ids} }

// To makes the cell a link.
func (c Cell) To(link string) Cell {
	c.Link = link
	return c
}

// With adds a second line.
func (c Cell) With(detail string) Cell {
	c.Detail = detail
	return c
}

// Prefixed puts a sign before the cell's text.
func (c Cell) Prefixed(sign string) Cell {
	c.Text = sign + c.Text
	return c
}

// Toned gives the cell a tone if yes.
func (c Cell) Toned(tone Tone, yes bool) Cell {
	if yes {
		c.Tone = tone
	}
	return c
}

// Grid is outcomes by lane and run.
type Grid struct {
	RunIDs []int64
	Rows   []GridRow
}

// GridRow has a letter for each run: p passed, y flaky, f failed, or a space.
type GridRow struct{ Lane, Outcomes string }

// ChartKind is how a chart draws its series.
type ChartKind string

// The kinds of chart.
const (
	Bars   ChartKind = "bars" // stacked, one for each day
	Lines  ChartKind = "lines"
	Points ChartKind = "points"
)

// The units of a chart's values.
const (
	UnitCount   = "count"
	UnitPercent = "percent"
	UnitMinutes = "minutes"
	UnitLevel   = "level"
)

// Chart is some series over time.
type Chart struct {
	Kind ChartKind
	Unit string
	// Elapsed is set if X is minutes since a start. Otherwise it is Unix milliseconds.
	Elapsed bool
	Series  []Series
	Band    *[2]float64
}

// Series is one line, or one layer of the bars. Y is nil where there is no value.
type Series struct {
	Name string
	Tone Tone // empty: the next colour of the palette
	X    []float64
	Y    []*float64
}

var unsafeInSlug = regexp.MustCompile(`[^a-z0-9]+`)

// Slug makes a file name or an anchor that is stable, unique and safe for any text.
func Slug(parts ...string) string {
	text := strings.Join(parts, "\x00")
	readable := strings.Trim(unsafeInSlug.ReplaceAllString(strings.ToLower(text[max(len(text)-48, 0):]), "-"), "-")
	return cmp.Or(readable, "x") + "-" + strconv.FormatUint(xxhash.Sum64String(text)>>12, 36)
}
