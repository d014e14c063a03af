package chart

import (
	"math"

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
}

func scaleOf(c *doc.Chart) scale {
	var s scale
	s.xMin, s.xMax = xRange(c)

	top := highestValue(c)
	if c.Band != nil {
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
	stacks := map[float64]float64{} // by X
	for _, series := range c.Series {
		for i, y := range series.Y {
			if y == nil {
				continue
			}
			height := *y
			if c.Kind == doc.Bars {
				stacks[series.X[i]] += *y
				height = stacks[series.X[i]]
			}
			highest = max(highest, height)
		}
	}
	return highest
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
