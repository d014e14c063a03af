// Package chart draws a doc.Chart: as an ECharts option for the live site, and as SVG for everything else.
package chart

import (
	"encoding/json"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"almanac/internal/collect"
	"almanac/internal/utc"
	"almanac/render/doc"
)

// Spec is what the site's script needs to draw a chart. The script picks the colours, which depend on the theme.
type Spec struct {
	Option Option     `json:"option"`
	Unit   doc.Unit   `json:"unit"`
	Tones  []doc.Tone `json:"tones"` // one for each series
	// Links has, for each value of each series, the index of its address. Many values share one.
	Links     [][]int  `json:"links"`
	Addresses []string `json:"addresses"`
	// Ceiling is where the y axis ends, if some bars go beyond it.
	Ceiling float64 `json:"ceiling,omitzero"`
	// Band is the shaded range, if it moves.
	Band   []bandStep  `json:"band,omitempty"`
	Events []doc.Event `json:"events,omitempty"`
}

// Option is the argument of ECharts' setOption, in the only type that go-echarts gives it.
type Option = map[string]any

// JSON is the chart's Spec, with nothing in it that could end a script element.
// go-echarts only builds the option: its own rendering would run names as code.
func JSON(c *doc.Chart) ([]byte, error) {
	spec := Spec{Unit: c.Unit, Band: bandSteps(c.Band), Events: c.Events}
	if s := scaleOf(c); s.cutsBars {
		spec.Ceiling = s.yMax
	}
	for _, series := range c.Series {
		spec.Tones = append(spec.Tones, series.Tone)
	}
	spec.addLinks(c.Series)
	switch c.Kind {
	case doc.Bars:
		spec.Option = barsOption(c)
	case doc.Lines, doc.Points:
		spec.Option = linesOption(c)
	}
	return json.Marshal(spec)
}

func (s *Spec) addLinks(all []doc.Series) {
	indexes := map[string]int{}
	indexOf := func(address string) int {
		if _, found := indexes[address]; !found {
			indexes[address] = len(s.Addresses)
			s.Addresses = append(s.Addresses, address)
		}
		return indexes[address]
	}
	for _, series := range all {
		s.Links = append(s.Links, collect.Map(series.Links, indexOf))
	}
}

func barsOption(c *doc.Chart) Option {
	var days []string
	for _, x := range c.Series[0].X {
		days = append(days, utc.Time(x).Date())
	}
	chart := charts.NewBar()
	chart.SetXAxis(days)
	for _, series := range c.Series {
		chart.AddSeries(series.Name, nil, bareData(series.Y), charts.WithBarChartOpts(opts.BarChart{Stack: "all"}))
	}
	chart.Validate() // despite its name, this completes the option
	return chart.JSON()
}

func linesOption(c *doc.Chart) Option {
	chart := charts.NewLine()
	chart.SetGlobalOptions(charts.WithXAxisOpts(timeAxis(c)))
	for i := range c.Series {
		chart.AddSeries(c.Series[i].Name, nil, append(seriesOptions(c, i), bareData(points(&c.Series[i])))...)
	}
	chart.Validate()
	return chart.JSON()
}

func timeAxis(c *doc.Chart) opts.XAxis {
	if c.Elapsed {
		return opts.XAxis{Type: "value", Name: "minutes", NameLocation: "middle", NameGap: 24, Max: scaleOf(c).xMax}
	}
	return opts.XAxis{Type: "time"}
}

// bareData gives a series its values as they are. go-echarts would wrap each in an object, at several times the size.
func bareData(values any) charts.SeriesOpts {
	return func(s *charts.SingleSeries) { s.Data = values }
}

// points has the array [x, y] for each value, as ECharts takes them.
func points(series *doc.Series) [][2]*float64 {
	all := make([][2]*float64, len(series.Y))
	for i, y := range series.Y {
		all[i] = [2]*float64{&series.X[i], y}
	}
	return all
}

func seriesOptions(c *doc.Chart, index int) []charts.SeriesOpts {
	// Samples over elapsed time are too close together for a symbol each, but one with no neighbour draws no line.
	symbols := !c.Elapsed || len(loneValues(c.Series[index]).X) > 0
	options := []charts.SeriesOpts{charts.WithLineChartOpts(opts.LineChart{ShowSymbol: opts.Bool(symbols)})}
	if c.Kind == doc.Points {
		options = append(options, func(s *charts.SingleSeries) { s.Type = "scatter" })
	}
	// In ECharts a shaded area belongs to a series, so the first one carries the band.
	if c.Band != nil && c.Band.Of == nil && index == 0 {
		options = append(options, shade(c.Band))
	}
	return options
}

// shade marks a range of the y axis. go-echarts' own type spells the key YAxis, which ECharts
// ignores, shading the whole chart.
func shade(band *doc.Band) charts.SeriesOpts {
	type edge struct {
		Y float64 `json:"yAxis"`
	}
	area := []edge{{Y: band.Lower}, {Y: band.Upper}}
	return func(s *charts.SingleSeries) {
		s.MarkAreas = &opts.MarkAreas{Data: []any{area}}
	}
}
