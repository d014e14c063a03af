package doc

import (
	"strconv"
	"strings"

	"almanac/internal/collect"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// Cell is one value. The zero Cell is blank.
type Cell struct {
	Text   string
	Detail string // a second, lesser line
	Link   string // a path from the site's root, or an address on GitHub
	Tone   Tone
	// Code is set if Text is a name from CI, such as a test's or a job's.
	Code bool
	// Numeric is set if Text is a formatted Value. Sorting and CSV use the Value.
	Numeric bool
	Bound   Bound
	Value   float64
	Measure Measure // of Value
	// RunIDs stand in place of Text. The newest is last.
	RunIDs []int64
	// Lines stand in place of Text too.
	Lines []Line
}

// Line is one item of a list in a cell. Only the text, link and tone of its parts are shown, with spaces between them.
type Line []Cell

// Unknown is the text of a value that was not measured.
const Unknown = "–"

// Bound says how a cell's number relates to the true one.
type Bound uint8

// The bounds.
const (
	Exact   Bound = iota
	AtMost        // the true number may be lower
	AtLeast       // the true number may be higher
	Roughly       // it may be either
)

// Measure is the unit of a cell's bare number, as CSV names it.
type Measure string

// The measures. A count has none.
const (
	InSeconds  Measure = "seconds"
	InMinutes  Measure = "minutes"
	InDollars  Measure = "US dollars"
	InBytes    Measure = "bytes"
	InCPUs     Measure = "vCPUs"
	AsFraction Measure = "fraction"
)

// Format writes a number for a reader.
type Format func(float64) string

// SixDigits is the Format of a number with no unit: up to six significant digits.
func SixDigits(value float64) string { return strconv.FormatFloat(value, 'g', 6, 64) }

// Blank is a cell for what does not apply. What applies but was not measured is Unknown.
func Blank() Cell { return Cell{} }

// Text is a cell of prose.
func Text(text string) Cell { return Cell{Text: text} }

// Name is a cell with a name from CI.
func Name(name string) Cell { return Cell{Text: name, Code: name != ""} }

// MaybeName is a Name, or Unknown for nil.
func MaybeName(name *string) Cell {
	if name == nil {
		return Text(Unknown)
	}
	return Name(*name)
}

// Status is a cell with a verdict.
func Status[S ~string](status S, tone Tone) Cell { return Cell{Text: string(status), Tone: tone} }

// Number is a cell with a number, or Unknown for nil.
func Number(value *float64, format Format) Cell {
	if value == nil {
		return Text(Unknown)
	}
	return Cell{Text: format(*value), Numeric: true, Value: *value}
}

// Int is a cell with a count.
func Int(n int) Cell { return Cell{Text: words.Int(n), Numeric: true, Value: float64(n)} }

// MaybeInt is an Int, or Unknown for nil.
func MaybeInt(n *int) Cell {
	if n == nil {
		return Text(Unknown)
	}
	return Int(*n)
}

// Percent is a cell with a fraction, or Unknown for nil.
func Percent(fraction *float64) Cell { return Number(fraction, words.Percent).In(AsFraction) }

// Seconds is a cell with a duration, or Unknown for nil.
func Seconds(seconds *float64) Cell { return Number(seconds, words.Duration).In(InSeconds) }

// Dollars is a cell with US dollars, or Unknown for nil.
func Dollars(dollars *float64) Cell { return Number(dollars, words.Dollars).In(InDollars) }

// When is a cell with a time, to the minute, in UTC.
func When(t utc.Time) Cell {
	if t == 0 {
		return Text(Unknown)
	}
	return Text(t.UTC().Format("2006-01-02 15:04"))
}

// Date is a cell with a day, in UTC.
func Date(t utc.Time) Cell {
	if t == 0 {
		return Text(Unknown)
	}
	return Text(t.Date())
}

// Runs is a cell with links to runs, given oldest first.
func Runs(ids ...int64) Cell { return Cell{RunIDs: ids} }

// List is a cell with several lines.
func List(lines ...Line) Cell { return Cell{Lines: lines} }

// JoinLines writes a list on one line, given how to write a part.
func JoinLines(lines []Line, write func(*Cell) string) string {
	var text strings.Builder
	for i, line := range lines {
		if i > 0 {
			text.WriteString("; ")
		}
		for j := range line {
			if j > 0 {
				text.WriteString(" ")
			}
			text.WriteString(write(&line[j]))
		}
	}
	return text.String()
}

// ListRuns writes the ids of runs as text, with spaces between them.
func ListRuns(ids []int64) string {
	texts := collect.Map(ids, func(id int64) string { return strconv.FormatInt(id, 10) })
	return strings.Join(texts, " ")
}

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

// In gives the cell's number its unit.
func (c Cell) In(measure Measure) Cell {
	c.Measure = measure
	return c
}

// Toned gives the cell a tone.
func (c Cell) Toned(tone Tone) Cell {
	c.Tone = tone
	return c
}

// AtMost marks the cell's number, if it has one, as an upper bound.
func (c Cell) AtMost() Cell { return c.bounded(AtMost, "≤ ") }

// AtLeast marks the cell's number, if it has one, as a lower bound.
func (c Cell) AtLeast() Cell { return c.bounded(AtLeast, "≥ ") }

// Roughly marks the cell's number, if it has one, as an estimate.
func (c Cell) Roughly() Cell { return c.bounded(Roughly, "≈ ") }

func (c Cell) bounded(bound Bound, sign string) Cell {
	if c.Numeric {
		c.Bound = bound
		c.Text = sign + c.Text
	}
	return c
}

// Tile shows the cell as a headline figure.
func (c Cell) Tile(label string) Tile {
	return Tile{Label: label, Value: c.Text, Detail: c.Detail, Link: c.Link, Tone: c.Tone}
}
