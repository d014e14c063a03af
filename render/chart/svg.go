package chart

import (
	"bytes"
	"fmt"
	"html"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"almanac/internal/clean"
	"almanac/internal/utc"
	"almanac/render/doc"
)

// The layout, in pixels. The legend is above the plot, and takes as many lines as it needs.
const (
	leftMargin   = 64.0
	rightMargin  = 14.0
	bottomMargin = 26.0
	plotHeight   = 180.0

	legendLineHeight = 18.0
	characterWidth   = 6.2 // an estimate, as the viewer picks the font
	widestBar        = 36.0
)

// format is how large an image is.
type format struct {
	width                 float64
	longestLegendName     int // bytes
	mostXLabels           float64
	labelsNewestEventOnly bool
	// idPrefix keeps the patterns of two formats apart, as a browser does not draw one from an image that is hidden.
	idPrefix string
}

var (
	wide   = format{width: 640, longestLegendName: 85, mostXLabels: 8}
	narrow = format{width: 340, longestLegendName: 38, mostXLabels: 4, labelsNewestEventOnly: true, idPrefix: "narrow-"}
)

// drawing is a chart on its way to SVG.
type drawing struct {
	format

	chart   *doc.Chart
	scale   scale
	plotTop float64 // known once the legend is drawn
	shapes  bytes.Buffer
}

// box is a rectangle, by its top left corner.
type box struct{ x, y, width, height float64 }

// SVG draws a chart that needs no script.
func SVG(c *doc.Chart, title string) []byte { return wide.draw(c, title) }

// NarrowSVG draws it for a phone, on which the text of the other would be too small to read.
func NarrowSVG(c *doc.Chart, title string) []byte { return narrow.draw(c, title) }

func (f format) draw(c *doc.Chart, title string) []byte {
	d := &drawing{format: f, chart: c, scale: scaleOf(c)}
	d.legend()
	d.band()
	d.yAxis()
	d.xAxis()
	d.events()
	switch c.Kind {
	case doc.Bars:
		d.bars()
	case doc.Lines:
		d.lines()
	case doc.Points:
		d.points()
	}
	if c.Kind != doc.Bars {
		d.pointLinks()
	}

	height := d.plotTop + plotHeight + bottomMargin
	var svg bytes.Buffer
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %g %g" role="img"`, d.width, height)
	fmt.Fprintf(&svg, ` font-family="system-ui,sans-serif" font-size="11" fill="%s">`, ink)
	patterns := fmt.Sprintf(hatchings, d.idPrefix)
	fmt.Fprintf(&svg, "<title>%s</title>%s%s</svg>\n", html.EscapeString(title), patterns, d.shapes.Bytes())
	return svg.Bytes()
}

func (d *drawing) printf(format string, args ...any) { fmt.Fprintf(&d.shapes, format, args...) }

// x is the pixel at which a value of X lies.
func (d *drawing) x(value float64) float64 {
	return leftMargin + (value-d.scale.xMin)/(d.scale.xMax-d.scale.xMin)*(d.width-leftMargin-rightMargin)
}

// y is the pixel at which a value of Y lies. Pixels count downwards.
func (d *drawing) y(value float64) float64 {
	return d.plotTop + plotHeight*(1-min(value/d.scale.yMax, 1))
}

func (d *drawing) legend() {
	x, baseline := leftMargin, 12.0
	for i, series := range d.chart.Series {
		name := clean.Cut(series.Name, d.longestLegendName)
		entryWidth := 30 + characterWidth*float64(utf8.RuneCountInString(name))
		if x > leftMargin && x+entryWidth > d.width {
			x = leftMargin
			baseline += legendLineHeight
		}
		d.swatch(styleOf(d.chart, i), x, baseline)
		d.printf(`<text x="%.1f" y="%.1f">%s</text>`, x+18, baseline, html.EscapeString(name))
		x += entryWidth
	}
	d.plotTop = baseline + 20
}

// swatch is the sample of a series that stands before its name in the legend.
func (d *drawing) swatch(s style, x, baseline float64) {
	switch d.chart.Kind {
	case doc.Bars:
		d.bar(s, box{x: x + 3, y: baseline - 9, width: 10, height: 10})
	case doc.Points:
		d.printf(`<path d="M%.1f %.1f%s" fill="%s"/>`, x+8, baseline-4, s.marker, s.colour)
	case doc.Lines:
		d.printf(`<path d="M%.1f %.1fh15"`, x, baseline-4)
		d.printf(` stroke="%s" stroke-width="2" stroke-dasharray="%s"/>`, s.colour, s.dashes)
	}
}

func (d *drawing) band() {
	band := d.chart.Band
	if band == nil {
		return
	}
	steps := bandSteps(band)
	if band.Of == nil {
		steps = []bandStep{{From: d.scale.xMin, To: d.scale.xMax, Lower: band.Lower, Upper: band.Upper}}
	}
	for _, step := range steps {
		left, top := d.x(step.From), d.y(step.Upper)
		d.printf(`<rect x="%.1f" y="%.1f"`, left, top)
		d.printf(` width="%.1f" height="%.1f"`, d.x(step.To)-left, d.y(step.Lower)-top)
		d.printf(` fill="%s" opacity=".14"/>`, toneColours[doc.Good])
	}
}

func (d *drawing) events() {
	for i, event := range d.chart.Events {
		x := d.x(event.X)
		d.printf(`<path d="M%.1f %gv%g" stroke="%s" stroke-dasharray="4 3"/>`, x, d.plotTop, plotHeight, ink)
		if d.labelsNewestEventOnly && i < len(d.chart.Events)-1 {
			continue
		}
		centre := min(x, d.width-characterWidth*float64(len(event.Label))/2)
		d.printf(`<text x="%.1f" y="%g" text-anchor="middle">`, centre, d.plotTop-4)
		d.printf("%s</text>", html.EscapeString(event.Label))
	}
}

// yAxis draws a grid line and a label at each step.
func (d *drawing) yAxis() {
	end := d.scale.yMax + d.scale.yStep/2 // so that rounding cannot lose the top line
	for value := 0.0; value <= end; value += d.scale.yStep {
		y := d.y(value)
		d.printf(`<path d="M%g %.1fH%g" stroke="%s" opacity=".25"/>`, leftMargin, y, d.width-rightMargin, ink)
		d.printf(`<text x="%g" y="%.1f" text-anchor="end">%s</text>`, leftMargin-6, y+4, d.yLabel(value))
	}
}

func (d *drawing) yLabel(value float64) string {
	grouped := humanize.Commaf(math.Round(value*1000) / 1000)
	switch d.chart.Unit {
	case doc.UnitPercent:
		return strconv.FormatFloat(100*value, 'g', 4, 64) + "%"
	case doc.UnitMinutes:
		return grouped + " min"
	case doc.UnitDollars:
		return "$" + grouped
	case doc.UnitCount:
		return grouped
	default:
		return doc.SixDigits(value)
	}
}

// xAxis draws labels at whole days, or at whole minutes of elapsed time.
func (d *drawing) xAxis() {
	unit := day
	if d.chart.Elapsed {
		unit = 1
	}
	first := math.Ceil(d.scale.xMin/unit) * unit
	step := unit * math.Ceil((d.scale.xMax-d.scale.xMin)/unit/d.mostXLabels)
	baseline := d.plotTop + plotHeight + 17
	for value := first; value <= d.scale.xMax; value += step {
		centre := min(d.x(value), d.width-20) // the last label stays inside the image
		d.printf(`<text x="%.1f" y="%g" text-anchor="middle">%s</text>`, centre, baseline, d.xLabel(value))
	}
}

func (d *drawing) xLabel(value float64) string {
	if d.chart.Elapsed {
		return fmt.Sprintf("%g min", value)
	}
	const longestWithoutYears = 300 * day
	if d.scale.xMax-d.scale.xMin > longestWithoutYears {
		return utc.Time(value).UTC().Format("Jan 2006")
	}
	return utc.Time(value).UTC().Format("Jan 2")
}

func (d *drawing) bars() {
	dayWidth := d.x(d.scale.xMin+day) - leftMargin
	barWidth := min(0.72*dayWidth, widestBar)
	stacks := map[float64]float64{} // the height so far, by X
	for n, series := range d.chart.Series {
		look := styleOf(d.chart, n)
		for i, y := range series.Y {
			if y == nil || *y <= 0 {
				continue
			}
			x := series.X[i]
			bottom := d.y(stacks[x])
			stacks[x] += *y
			top := d.y(stacks[x])
			shape := box{x: d.x(x) - barWidth/2, y: top, width: barWidth, height: bottom - top}
			d.linked(series, i, func() { d.bar(look, shape) })
		}
	}
	for _, x := range d.chart.Series[0].X {
		if d.scale.cutsBars && stacks[x] > d.scale.yMax {
			d.printf(`<text x="%.1f" y="%g" text-anchor="middle">↑%s</text>`, d.x(x), d.plotTop-4, d.yLabel(stacks[x]))
		}
	}
}

// linked draws one value of a series, inside its link if it has one.
func (d *drawing) linked(series doc.Series, index int, draw func()) {
	if series.Links == nil || series.Links[index] == "" {
		draw()
		return
	}
	// A chart can have thousands, which would bar the keyboard's way. The tables have the same links.
	d.printf(`<a href="%s" tabindex="-1">`, html.EscapeString(series.Links[index]))
	draw()
	d.printf("</a>")
}

// pointLinks lays an unseen circle over each point that leads somewhere.
func (d *drawing) pointLinks() {
	for _, series := range d.chart.Series {
		for i, link := range series.Links {
			if y := series.Y[i]; y != nil && link != "" {
				d.linked(series, i, func() {
					d.printf(`<circle cx="%.1f" cy="%.1f" r="5" opacity="0"/>`, d.x(series.X[i]), d.y(*y))
				})
			}
		}
	}
}

func (d *drawing) bar(s style, b box) {
	d.rectangle(b, s.colour)
	if s.hatching != "" {
		d.rectangle(b, "url(#"+d.idPrefix+s.hatching+")")
	}
}

func (d *drawing) rectangle(b box, fill string) {
	d.printf(`<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="%s"/>`, b.x, b.y, b.width, b.height, fill)
}

func (d *drawing) lines() {
	for n, series := range d.chart.Series {
		look := styleOf(d.chart, n)
		d.line(series, look)
		d.markers(loneValues(series), look)
	}
}

func (d *drawing) points() {
	for n, series := range d.chart.Series {
		d.markers(series, styleOf(d.chart, n))
	}
}

// line joins a series' values, and breaks where one is missing.
func (d *drawing) line(series doc.Series, s style) {
	const moveTo, lineTo = 'M', 'L'
	var path []byte
	command := moveTo
	for i, y := range series.Y {
		if y == nil {
			command = moveTo
			continue
		}
		path = fmt.Appendf(path, "%c%.1f %.1f", command, d.x(series.X[i]), d.y(*y))
		command = lineTo
	}
	d.printf(`<path d="%s" fill="none" stroke="%s"`, path, s.colour)
	d.printf(` stroke-width="1.8" stroke-dasharray="%s"/>`, s.dashes)
}

func (d *drawing) markers(series doc.Series, s style) {
	var path []byte
	for i, y := range series.Y {
		if y != nil {
			path = fmt.Appendf(path, "M%.1f %.1f%s", d.x(series.X[i]), d.y(*y), s.marker)
		}
	}
	if len(path) > 0 {
		d.printf(`<path d="%s" fill="%s" opacity=".85"/>`, path, s.colour)
	}
}
