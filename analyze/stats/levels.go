package stats

import (
	"math"
	"slices"
)

// LevelChange is a step in a series of positive values. Ninety-five times in 100 the step lies between the values at
// the indexes LastBefore and FirstAfter.
type LevelChange struct {
	LastBefore int
	FirstAfter int
	// Before and After are the medians of the two levels.
	Before float64
	After  float64
}

// LevelLimits says how clear a step must be.
type LevelLimits struct {
	Share    float64 // the least change, as a share of the lower level
	Size     float64 // the least change, in the values' own unit
	Evidence float64 // in standard errors
}

// shortestLevel is the fewest values that make a level.
const shortestLevel = 5

// FindLevelChanges finds the steps of a series, oldest first.
//
// It works on logarithms, as noise grows with the level. It first splits the series wherever that might pay, by
// binary segmentation over seeded intervals. It then takes the weakest split out again, for as long as one is not a
// clear step between the levels next to it.
func FindLevelChanges(values []float64, limits LevelLimits) []LevelChange {
	if len(values) < 2*shortestLevel {
		return nil
	}
	s := newSeries(values)
	// The levels lie between the bounds. The first and last bound are the ends of the series.
	bounds := slices.Concat([]int{0}, s.segment(stretch{start: 0, end: len(values)}), []int{len(values)})
	bounds = s.keepClearSteps(bounds, limits)
	var changes []LevelChange
	for i := 1; i < len(bounds)-1; i++ {
		change := s.locate(around(bounds, i), bounds[i])
		change.Before = Percentile(values[bounds[i-1]:bounds[i]], 50)
		change.After = Percentile(values[bounds[i]:bounds[i+1]], 50)
		changes = append(changes, change)
	}
	return changes
}

// stretch is the indexes from start up to, but not including, end.
type stretch struct{ start, end int }

func (s stretch) length() int {
	return s.end - s.start
}

// around is the two levels that meet at a bound.
func around(bounds []int, i int) stretch {
	return stretch{start: bounds[i-1], end: bounds[i+1]}
}

// series is the values in the form in which they are searched.
type series struct {
	values []float64
	logs   []float64 // with lone outliers pulled in
	sums   []float64 // of the logs before each index
	noise  float64   // the standard deviation of the logs within a level
}

func newSeries(values []float64) *series {
	raw := make([]float64, len(values))
	for i, v := range values {
		raw[i] = logOf(v)
	}
	s := &series{values: values, noise: noiseOf(raw), sums: make([]float64, len(raw)+1)}
	s.logs = withoutOutliers(raw, s.noise)
	for i, v := range s.logs {
		s.sums[i+1] = s.sums[i] + v
	}
	return s
}

// noiseOf estimates the standard deviation from the differences of neighbours, which a step hardly touches.
func noiseOf(logs []float64) float64 {
	const (
		keptShare = 0.7
		// keptVariance is the variance of that middle share of a standard normal distribution.
		keptVariance = 0.309
		leastNoise   = 0.01
	)
	squares := make([]float64, len(logs)-1)
	for i := range squares {
		difference := logs[i+1] - logs[i]
		squares[i] = difference * difference
	}
	slices.Sort(squares)
	kept := squares[:int(keptShare*float64(len(squares)))]
	return max(math.Sqrt(mean(kept)/keptVariance/2), leastNoise)
}

// withoutOutliers pulls each value to within three deviations of the median of it and its neighbours.
// That leaves a step as it is, and takes the weight off a few slow runs.
func withoutOutliers(logs []float64, noise float64) []float64 {
	// In this many values the shortest level is still the greater part.
	const width = 2*shortestLevel - 1
	pulled := make([]float64, len(logs))
	neighbours := sorted(logs[:width])
	for i, v := range logs {
		if entering := i + width/2; entering >= width && entering < len(logs) {
			replaceInSorted(neighbours, logs[entering-width], logs[entering])
		}
		middle := neighbours[width/2]
		pulled[i] = min(max(v, middle-3*noise), middle+3*noise)
	}
	return pulled
}

// replaceInSorted puts a value in the place of another, and keeps the order.
func replaceInSorted(ascending []float64, old, value float64) {
	i := slices.Index(ascending, old)
	for ; i > 0 && ascending[i-1] > value; i-- {
		ascending[i] = ascending[i-1]
	}
	for ; i < len(ascending)-1 && ascending[i+1] < value; i++ {
		ascending[i] = ascending[i+1]
	}
	ascending[i] = value
}

// gain is by how much the squared error of a stretch falls if a new level begins at an index.
func (s *series) gain(within stretch, at int) float64 {
	before := float64(at - within.start)
	after := float64(within.end - at)
	difference := (s.sums[at]-s.sums[within.start])/before - (s.sums[within.end]-s.sums[at])/after
	return difference * difference * before * after / (before + after)
}

// bestSplit is the split of a stretch with the highest gain. Its gain is 0 if the stretch is too short for two levels.
func (s *series) bestSplit(within stretch) (at int, gain float64) {
	for i := within.start + shortestLevel; i <= within.end-shortestLevel; i++ {
		if own := s.gain(within, i); own > gain {
			at, gain = i, own
		}
	}
	return at, gain
}

// segment lists the likely steps of a stretch. It also searches overlapping halves, quarters and so on, as a short
// level in the middle of a long one shows only in those.
func (s *series) segment(within stretch) []int {
	const leastGain = 12 // in variances
	best, bestGain := 0, 0.0
	for length := within.length(); length >= 2*shortestLevel; length /= 2 {
		for start := within.start; start < within.end-length/2; start += length / 2 {
			part := stretch{start: start, end: min(start+length, within.end)}
			if at, gain := s.bestSplit(part); gain > bestGain {
				best, bestGain = at, gain
			}
		}
	}
	if bestGain < leastGain*s.noise*s.noise {
		return nil
	}
	earlier := s.segment(stretch{start: within.start, end: best})
	later := s.segment(stretch{start: best, end: within.end})
	return slices.Concat(earlier, []int{best}, later)
}

// keepClearSteps removes the unclear bounds, the weakest of each neighbourhood first, until all are clear.
func (s *series) keepClearSteps(bounds []int, limits LevelLimits) []int {
	type step struct {
		within stretch
		at     int
	}
	verdicts := map[step]bool{}
	for {
		s.refine(bounds)
		// weakness has the gain of each unclear bound. The others, and the ends, are never removed.
		weakness := slices.Repeat([]float64{math.Inf(1)}, len(bounds))
		for i := 1; i < len(bounds)-1; i++ {
			own := step{within: around(bounds, i), at: bounds[i]}
			if _, judged := verdicts[own]; !judged {
				verdicts[own] = s.isClearStep(own.within, own.at, limits)
			}
			if !verdicts[own] {
				weakness[i] = s.gain(own.within, own.at)
			}
		}
		kept := []int{bounds[0]}
		for i := 1; i < len(bounds)-1; i++ {
			// A bound may become clear once its neighbour is gone, so two neighbours never go in one round.
			isWeakest := weakness[i] < weakness[i-1] && weakness[i] <= weakness[i+1]
			if !isWeakest {
				kept = append(kept, bounds[i])
			}
		}
		kept = append(kept, bounds[len(bounds)-1])
		if len(kept) == len(bounds) {
			return bounds
		}
		bounds = kept
	}
}

// refine moves each bound to the best split between its neighbours.
func (s *series) refine(bounds []int) {
	for i := 1; i < len(bounds)-1; i++ {
		if at, gain := s.bestSplit(around(bounds, i)); gain > 0 {
			bounds[i] = at
		}
	}
}

// locate gives the range that holds a step. It weighs each split by its likelihood, and cuts off both tails.
func (s *series) locate(within stretch, likeliest int) LevelChange {
	const tail = 0.005 // of the weight, on each side; far less than half of 5%, as real noise is not normal
	weights := s.weighSplits(within, likeliest)
	spare := tail * Sum(weights)
	first := 0
	for cut := weights[first]; cut < spare; cut += weights[first] {
		first++
	}
	last := len(weights) - 1
	for cut := weights[last]; cut < spare; cut += weights[last] {
		last--
	}
	return LevelChange{LastBefore: within.start + first, FirstAfter: within.start + last + 1}
}

// weighSplits gives the relative likelihood that a step comes after each value of a stretch but the last.
// A value that is far from both levels, as that of a run with a cold cache is, speaks for neither.
func (s *series) weighSplits(within stretch, likeliest int) []float64 {
	const mostSurprise = 8 // that of a value four deviations from its level
	variance := s.residualsOf(within, likeliest).effectiveVariance()
	surprise := func(value, level float64) float64 {
		distance := logOf(value) - level
		return min(distance*distance/(2*variance), mostSurprise)
	}
	old := mean(s.logs[within.start:likeliest])
	now := mean(s.logs[likeliest:within.end])
	weights := make([]float64, within.length()-1)
	evidence := 0.0
	for i, value := range s.values[within.start : within.end-1] {
		evidence += surprise(value, now) - surprise(value, old)
		weights[i] = evidence
	}
	best := slices.Max(weights)
	for i := range weights {
		weights[i] = math.Exp(weights[i] - best)
	}
	return weights
}

func logOf(value float64) float64 {
	return math.Log(max(value, 1))
}
