package chart

import (
	"bytes"
	"fmt"
	"html"
	"math"
	"strconv"
	"unicode/utf8"

	"almanac/internal/clean"
	"almanac/internal/utc"
	"almanac/render/doc"
)

const (
	width, plotHeight   = 640.0, 180.0
	left, right, bottom = 46.0, 14.0, 26.0
	legendLine          = 18.0
)

// These read on both a light and a dark page, since an image cannot know which it is on.
var (
	palette = []string{"#3b82d9", "#d9822b", "#2a9d8f", "#a367dc", "#d1578a", "#7f8c3a", "#8896a6"}
	toned   = map[doc.Tone]string{doc.Good: "#3a9e6a", doc.Warn: "#d9a21b", doc.Bad: "#d9534f", doc.Muted: "#8896a6", doc.Info: "#3b82d9"}
	dashes  = []string{"none", "6 3", "2 3", "8 3 2 3"}
	markers = []string{"m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0", "m-3-3h6v6h-6z", "m0-4l4 7h-8z", "m0-4l4 4l-4 4l-4-4z"}
)

// Colour is a tone's colour in images.
func Colour(tone doc.Tone) string { return toned[tone] }

type drawing struct {
	bytes.Buffer
	*doc.Chart
	top, xMin, xMax, yMax float64
}

func (d *drawing) printf(format string, args ...any) { _, _ = fmt.Fprintf(d, format, args...) }

func (d *drawing) x(v float64) float64 { return left + (v-d.xMin)/(d.xMax-d.xMin)*(width-left-right) }
func (d *drawing) y(v float64) float64 { return d.top + plotHeight*(1-v/d.yMax) }

func (d *drawing) colour(series int) string {
	if tone := d.Series[series].Tone; tone != "" {
		return toned[tone]
	}
	return palette[series%len(palette)]
}

// SVG draws a chart that needs no script.
func SVG(c *doc.Chart, title string) []byte {
	d := &drawing{Chart: c}
	d.legend()
	step := d.scale()
	d.axes(step)
	if c.Kind == doc.Bars {
		d.bars()
	} else {
		d.lines()
	}
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %g %g" role="img" font-family="system-ui,sans-serif" font-size="11" fill="#7d8896">`+
		`<title>%s</title><defs><pattern id="warn" width="5" height="5" patternUnits="userSpaceOnUse"><circle cx="2" cy="2" r="1" fill="#fff" opacity=".6"/></pattern>`+
		`<pattern id="bad" width="5" height="5" patternUnits="userSpaceOnUse"><path d="M0 5L5 0" stroke="#fff" opacity=".6"/></pattern></defs>%s</svg>`+"\n",
		width, d.top+plotHeight+bottom, html.EscapeString(title), d.Bytes())
}

func (d *drawing) legend() {
	x, y := left, 12.0
	for i, s := range d.Series {
		name := clean.Cut(s.Name, 40)
		room := 30 + 6.2*float64(utf8.RuneCountInString(name))
		if x+room > width {
			x, y = left, y+legendLine
		}
		switch d.Kind {
		case doc.Bars:
			d.box(i, x+3, y-9, 10, 10)
		case doc.Points:
			d.printf(`<path d="M%.1f %.1f%s" fill="%s"/>`, x+8, y-4, markers[i%len(markers)], d.colour(i))
		case doc.Lines:
			d.printf(`<path d="M%.1f %.1fh15" stroke="%s" stroke-width="2" stroke-dasharray="%s"/>`, x, y-4, d.colour(i), dashes[i%len(dashes)])
		}
		d.printf(`<text x="%.1f" y="%.1f">%s</text>`, x+18, y, html.EscapeString(name))
		x += room
	}
	d.top = y + 14
}

// scale sets the ranges, and returns a round step for the y axis.
func (d *drawing) scale() float64 {
	d.xMin, d.xMax = math.Inf(1), math.Inf(-1)
	stacks := map[float64]float64{}
	for _, s := range d.Series {
		for i, y := range s.Y {
			d.xMin, d.xMax = min(d.xMin, s.X[i]), max(d.xMax, s.X[i])
			if y != nil && d.Kind == doc.Bars {
				stacks[s.X[i]] += *y
				d.yMax = max(d.yMax, stacks[s.X[i]])
			} else if y != nil {
				d.yMax = max(d.yMax, *y)
			}
		}
	}
	if !d.Elapsed {
		d.xMin, d.xMax = d.xMin-float64(utc.Day)/2, d.xMax+float64(utc.Day)/2
	}
	if d.xMax = max(d.xMax, d.xMin+1); d.Band != nil {
		d.yMax = max(d.yMax, d.Band[1]*1.1)
	}
	if d.yMax <= 0 {
		d.yMax = 1
	}
	step := math.Pow(10, math.Floor(math.Log10(d.yMax/4)))
	for _, factor := range []float64{2, 2.5, 2} {
		if d.yMax/step > 5 {
			step *= factor
		}
	}
	if d.Unit == doc.UnitCount {
		step = max(step, 1)
	}
	d.yMax = math.Ceil(d.yMax/step-1e-9) * step
	return step
}

func (d *drawing) axes(step float64) {
	if d.Band != nil {
		d.printf(`<rect x="%g" y="%.1f" width="%g" height="%.1f" fill="%s" opacity=".14"/>`, left, d.y(d.Band[1]), width-left-right, d.y(d.Band[0])-d.y(d.Band[1]), toned[doc.Good])
	}
	for v := 0.0; v <= d.yMax+step/2; v += step {
		label := strconv.FormatFloat(v, 'g', 6, 64)
		if d.Unit == doc.UnitPercent {
			label = strconv.FormatFloat(100*v, 'g', 4, 64) + "%"
		}
		d.printf(`<path d="M%g %.1fH%g" stroke="#7d8896" opacity=".25"/><text x="%g" y="%.1f" text-anchor="end">%s</text>`, left, d.y(v), width-right, left-6, d.y(v)+4, label)
	}
	unit := float64(utc.Day)
	if d.Elapsed {
		unit = 1
	}
	every := unit * math.Ceil((d.xMax-d.xMin)/unit/8)
	for v := math.Ceil(d.xMin/unit) * unit; v <= d.xMax; v += every {
		label := utc.Time(v).UTC().Format("Jan 2")
		if d.Elapsed {
			label = fmt.Sprintf("%g min", v)
		}
		d.printf(`<text x="%.1f" y="%g" text-anchor="middle">%s</text>`, min(d.x(v), width-20), d.top+plotHeight+17, label)
	}
}

func (d *drawing) box(series int, x, y, w, h float64) {
	d.printf(`<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="%s"/>`, x, y, w, h, d.colour(series))
	if tone := d.Series[series].Tone; tone == doc.Warn || tone == doc.Bad {
		d.printf(`<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="url(#%s)"/>`, x, y, w, h, tone)
	}
}

func (d *drawing) bars() {
	w := min(0.72*(d.x(d.xMin+float64(utc.Day))-left), 36)
	stacks := map[float64]float64{}
	for n, s := range d.Series {
		for i, y := range s.Y {
			if y != nil && *y > 0 {
				base := stacks[s.X[i]]
				stacks[s.X[i]] += *y
				d.box(n, d.x(s.X[i])-w/2, d.y(base+*y), w, d.y(base)-d.y(base+*y))
			}
		}
	}
}

func (d *drawing) lines() {
	for n, s := range d.Series {
		var line, marks []byte
		pen := 'M'
		for i, y := range s.Y {
			if y == nil {
				continue
			}
			line, pen = fmt.Appendf(line, "%c%.1f %.1f", pen, d.x(s.X[i]), d.y(*y)), 'L'
			if d.Kind == doc.Points || len(s.Y) == 1 {
				marks = fmt.Appendf(marks, "M%.1f %.1f%s", d.x(s.X[i]), d.y(*y), markers[n%len(markers)])
			}
		}
		if d.Kind == doc.Lines {
			d.printf(`<path d="%s" fill="none" stroke="%s" stroke-width="1.8" stroke-dasharray="%s"/>`, line, d.colour(n), dashes[n%len(dashes)])
		}
		if len(marks) > 0 {
			d.printf(`<path d="%s" fill="%s" opacity=".85"/>`, marks, d.colour(n))
		}
	}
}
