package chart

// This file holds what both ways of drawing derive from a series.

import "almanac/render/doc"

// loneValues is the values that have no neighbour, and which a line therefore does not show.
func loneValues(series doc.Series) doc.Series {
	known := func(i int) bool { return i >= 0 && i < len(series.Y) && series.Y[i] != nil }
	var lone doc.Series
	for i, y := range series.Y {
		if known(i) && !known(i-1) && !known(i+1) {
			lone.Add(series.X[i], *y)
		}
	}
	return lone
}

// bandStep is a stretch of X over which a band does not move.
type bandStep struct {
	From  float64 `json:"from"`
	To    float64 `json:"to"`
	Lower float64 `json:"lower"`
	Upper float64 `json:"upper"`
}

// bandSteps follows a band along its series. Each value holds until the next. It is nil for a band that is fixed.
func bandSteps(band *doc.Band) []bandStep {
	if band == nil || band.Of == nil {
		return nil
	}
	var steps []bandStep
	xs := band.Of.X
	for i, y := range band.Of.Y {
		if y == nil {
			continue
		}
		step := bandStep{From: xs[i], To: xs[min(i+1, len(xs)-1)], Lower: band.Lower * *y, Upper: band.Upper * *y}
		if len(xs) == 1 {
			step.To++ // as far as the axis of a single sample goes
		}
		if last := len(steps) - 1; last >= 0 && steps[last].To == step.From && steps[last].Upper == step.Upper {
			steps[last].To = step.To
		} else {
			steps = append(steps, step)
		}
	}
	return steps
}
