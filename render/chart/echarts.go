// Package chart draws a doc.Chart: as an ECharts option for the live site, and as SVG for everything else.
package chart

import (
	"encoding/json"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"almanac/internal/utc"
	"almanac/render/doc"
)

// Spec is what the site's script needs to draw a chart. It picks the colours, which depend on the theme.
type Spec struct {
	Option map[string]any `json:"option"` // go-echarts gives no other type
	Unit   string         `json:"unit"`
	Tones  []doc.Tone     `json:"tones"`
}

// JSON is the chart's Spec, with nothing in it that could end a script element.
// go-echarts only builds the option: its own rendering would run names as code.
func JSON(c *doc.Chart) ([]byte, error) {
	spec := Spec{Unit: c.Unit}
	for _, s := range c.Series {
		spec.Tones = append(spec.Tones, s.Tone)
	}
	global := []charts.GlobalOpts{
		charts.WithTooltipOpts(opts.Tooltip{Show: opts.Bool(true), Trigger: "axis"}),
		charts.WithLegendOpts(opts.Legend{Show: opts.Bool(true), Type: "scroll", Left: "0"}),
	}
	if c.Kind == doc.Bars {
		spec.Option = bars(c, global)
	} else {
		spec.Option = lines(c, global)
	}
	return json.Marshal(spec)
}

func bars(c *doc.Chart, global []charts.GlobalOpts) map[string]any {
	var days []string
	for _, x := range c.Series[0].X {
		days = append(days, utc.Time(x).Date())
	}
	chart := charts.NewBar()
	chart.SetXAxis(days).SetGlobalOptions(global...)
	for _, s := range c.Series {
		values := make([]opts.BarData, len(s.Y))
		for i, y := range s.Y {
			values[i].Value = y
		}
		chart.AddSeries(s.Name, values, charts.WithBarChartOpts(opts.BarChart{Stack: "all"}))
	}
	chart.Validate()
	return chart.JSON()
}

func lines(c *doc.Chart, global []charts.GlobalOpts) map[string]any {
	axis := opts.XAxis{Type: "time"}
	if c.Elapsed {
		axis = opts.XAxis{Type: "value", Name: "minutes", NameLocation: "middle", NameGap: 24, Max: "dataMax"}
	}
	chart := charts.NewLine()
	chart.SetGlobalOptions(append(global, charts.WithXAxisOpts(axis))...)
	for n, s := range c.Series {
		points := make([]opts.LineData, len(s.Y))
		for i, y := range s.Y {
			points[i].Value = [2]*float64{&s.X[i], y}
		}
		options := []charts.SeriesOpts{charts.WithLineChartOpts(opts.LineChart{ShowSymbol: opts.Bool(!c.Elapsed)})}
		if c.Kind == doc.Points {
			options = append(options, func(s *charts.SingleSeries) { s.Type = "scatter" })
		}
		if c.Band != nil && n == 0 {
			options = append(options, shade(*c.Band))
		}
		chart.AddSeries(s.Name, points, options...)
	}
	chart.Validate()
	return chart.JSON()
}

// shade marks a range of the y axis. go-echarts' own type spells the key YAxis, which ECharts
// ignores, shading the whole chart.
func shade(band [2]float64) charts.SeriesOpts {
	type edge struct {
		Y float64 `json:"yAxis"`
	}
	return func(s *charts.SingleSeries) {
		s.MarkAreas = &opts.MarkAreas{Data: []any{[2]edge{{band[0]}, {band[1]}}}}
	}
}
