package pages

import (
	"math"
	"strconv"

	"almanac/internal/utc"
	"almanac/render/doc"
)

// mostSeries is how many series a chart can show and still be read.
const mostSeries = 8

// dailyBars describes a chart with a stack of bars for each day. Day is what the record holds of one.
type dailyBars[Day any] struct {
	unit   doc.Unit
	date   func(Day) utc.Time
	layers []layer[Day] // from the bottom up
	// link is where a click on a day's bar leads, unless the layer has a link of its own.
	link func(Day) string
}

// layer is one series of a dailyBars.
type layer[Day any] struct {
	name  string
	tone  doc.Tone
	value func(Day) float64
	link  func(Day) string // may be nil
}

// chart leaves out the layers that are zero on every day.
func (b dailyBars[Day]) chart(days []Day) *doc.Chart {
	chart := &doc.Chart{Kind: doc.Bars, Unit: b.unit}
	for _, layer := range b.layers {
		series := doc.Series{Name: layer.name, Tone: layer.tone}
		sum := 0.0
		for _, day := range days {
			value := toSixDigits(layer.value(day))
			link := ""
			if value > 0 {
				link = b.linkOf(layer, day)
			}
			series.AddLinked(float64(b.date(day)), value, link)
			sum += value
		}
		if sum > 0 {
			chart.Series = append(chart.Series, series)
		}
	}
	return chart
}

func (b dailyBars[Day]) linkOf(layer layer[Day], day Day) string {
	if layer.link != nil {
		return layer.link(day)
	}
	return b.link(day)
}

// indexesOf stands for some days, where what is drawn of them lies in several lists.
func indexesOf[Day any](days []Day) []int {
	indexes := make([]int, len(days))
	for i := range indexes {
		indexes[i] = i
	}
	return indexes
}

// rowsOfDay is the address of one day's rows in a table of the newest few, or of the table if it ends before that day.
func rowsOfDay(path, sectionID string, day utc.Time, listed map[utc.Time]bool) string {
	if !listed[day] {
		return path + "#" + sectionID
	}
	return doc.SearchLink(path, sectionID, day.Date())
}

// toSixDigits rounds a chart's value. More digits would only add bytes to the page.
func toSixDigits(value float64) float64 {
	if value == math.Trunc(value) && math.Abs(value) < 1e6 { // as most are, and formatting is slow
		return value
	}
	rounded, _ := strconv.ParseFloat(doc.SixDigits(value), 64) // it reads all that FormatFloat writes
	return rounded
}

// toDecimals rounds a chart's value to some decimal places.
func toDecimals(value float64, places int) float64 {
	scale := math.Pow10(places)
	return math.Round(value*scale) / scale
}

// share is part / whole, or 0 on a day with nothing to count.
func share(part, whole int) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}
