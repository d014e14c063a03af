package doc

import "slices"

// Chart is some series over time.
type Chart struct {
	Kind ChartKind
	Unit Unit
	// Elapsed is set if X is minutes since a start. Otherwise it is Unix milliseconds.
	Elapsed bool
	Series  []Series
	Band    *Band // nil if nothing is shaded
	// Events are marked on a chart of lines or points.
	Events []Event
}

// Event is something that happened at one X.
type Event struct {
	X     float64 `json:"x"`
	Label string  `json:"label"`
}

// ChartKind is how a chart draws its series.
type ChartKind string

// The kinds of chart.
const (
	Bars   ChartKind = "bars" // stacked, one for each day; all series have the same X
	Lines  ChartKind = "lines"
	Points ChartKind = "points"
)

// Unit is what a chart's Y values are. The site's script formats numbers by these names.
type Unit string

// The units.
const (
	UnitCount   Unit = "count"
	UnitPercent Unit = "percent" // a fraction, shown as a percentage
	UnitMinutes Unit = "minutes"
	UnitDollars Unit = "dollars"
	UnitLevel   Unit = "level" // a fraction, shown as it is
)

// Band is a range of Y that is shaded as good.
type Band struct {
	Lower float64
	Upper float64
	// Of is set if the two edges are fractions of a series, and so move with it.
	Of *Series
}

// Series is one line, one set of points, or one layer of the bars.
type Series struct {
	Name string
	Tone Tone // NoTone takes the next colour of the palette
	X    []float64
	Y    []*float64 // one for each X; nil where there is no value
	// Links has, for each X, where a click on its value leads, as a cell's link. It is nil if none leads anywhere.
	Links []string
}

// Add appends a value.
func (s *Series) Add(x, y float64) {
	s.X = append(s.X, x)
	s.Y = append(s.Y, &y)
}

// AddLinked appends a value that leads somewhere. A series is built either with it or with Add.
func (s *Series) AddLinked(x, y float64, link string) {
	s.Add(x, y)
	s.Links = append(s.Links, link)
}

// Relinked is a copy of the chart in which each link has been turned into an address.
func (c *Chart) Relinked(address func(link string) string) *Chart {
	relinked := *c
	relinked.Series = slices.Clone(c.Series)
	for i := range relinked.Series {
		links := slices.Clone(relinked.Series[i].Links)
		for j, link := range links {
			if link != "" {
				links[j] = address(link)
			}
		}
		relinked.Series[i].Links = links
	}
	return &relinked
}
