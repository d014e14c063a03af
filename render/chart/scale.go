package chart

import (
	"math"
	"slices"

	"almanac/internal/collect"
	"almanac/internal/utc"
	"almanac/render/doc"
)

const day = float64(utc.Day)

// scale is the range of values that a plot shows. The y axis always starts at 0.
type scale struct {
	xMin  float64
	xMax  float64 // always above xMin
	yMax  float64 // a multiple of yStep
	yStep float64 // between two grid lines
	// cutsBars is set if a few bars are higher than yMax, so that the others can be read.
	cutsBars bool
}

func scaleOf(c *doc.Chart) scale {
	var s scale
	s.xMin, s.xMax = xRange(c)

	top := highestValue(c)
	highest := top
	if c.Kind == doc.Bars {
		top = highestUsualBar(c)
	}
	if c.Band != nil && c.Band.Of == nil {
		top = max(top, c.Band.Upper*1.1)
	}
	if top <= 0 {
		top = 1
	}
	s.yStep = roundStep(top)
	if c.Unit == doc.UnitCount {
		s.yStep = max(s.yStep, 1)
	}
	const roundingError = 1e-9 // must not add a step
	s.yMax = math.Ceil(top/s.yStep-roundingError) * s.yStep
	s.cutsBars = highest > top && highest > s.yMax
	return s
}

// xRange holds every value. Over dates it has half a day more on each side, as room for a bar.
func xRange(c *doc.Chart) (least, most float64) {
	least, most = math.Inf(1), math.Inf(-1)
	for _, series := range c.Series {
		for _, x := range series.X {
			least = min(least, x)
			most = max(most, x)
		}
	}
	if !c.Elapsed {
		least -= day / 2
		most += day / 2
	}
	return least, max(most, least+1)
}

// highestValue is the highest point, or the top of the highest stack of bars.
func highestValue(c *doc.Chart) float64 {
	highest := 0.0
	if c.Kind == doc.Bars {
		return slices.Max(append(stackHeights(c), highest))
	}
	for _, series := range c.Series {
		for _, y := range series.Y {
			if y != nil {
				highest = max(highest, *y)
			}
		}
	}
	return highest
}

// stackHeights has the height of each day's stack of bars.
func stackHeights(c *doc.Chart) []float64 {
	heights := make([]float64, len(c.Series[0].X))
	for _, series := range c.Series {
		for i, y := range series.Y {
			if y != nil {
				heights[i] += *y
			}
		}
	}
	return heights
}

// highestUsualBar leaves out the few stacks that dwarf the usual ones, as an outage's do, and leaves room to label
// them.
func highestUsualBar(c *doc.Chart) float64 {
	const (
		dwarfs       = 6 // times the median
		standsApart  = 2 // times the next highest
		fewestOthers = 2
		oneOutlierIn = 5
		room         = 1.25
	)
	heights := collect.Filter(stackHeights(c), func(height float64) bool { return height > 0 })
	slices.Sort(heights)
	mostOutliers := max(len(heights)/oneOutlierIn, 1)
	for i := max(len(heights)-mostOutliers, fewestOthers); i < len(heights); i++ {
		if heights[i] > dwarfs*heights[(len(heights)-1)/2] && heights[i] > standsApart*heights[i-1] {
			return room * heights[i-1]
		}
	}
	return highestValue(c)
}

// roundStep is 1, 2 or 5 times a power of ten, and reaches top in at most five steps.
func roundStep(top float64) float64 {
	const mostSteps = 5
	step := math.Pow(10, math.Floor(math.Log10(top/4)))
	for _, factor := range []float64{2, 2.5, 2} { // from 1 to 2, to 5, to 10
		if top/step > mostSteps {
			step *= factor
		}
	}
	return step
}
