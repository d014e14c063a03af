package stats

import (
	"math"
	"slices"
	"sort"
)

// isClearStep reports whether two neighbouring levels differ by enough to matter, by more than their noise explains,
// in most of their values and not just a few, and more like a step than like a slope.
func (s *series) isClearStep(within stretch, at int, limits LevelLimits) bool {
	// The tests that need no sorting come first.
	errors := s.residualsOf(within, at)
	variance := errors.effectiveVariance()
	if s.gain(within, at) < limits.Evidence*limits.Evidence*variance {
		return false
	}
	if errors.squared+stepMargin*variance >= lineError(s.logs[within.start:within.end]) {
		return false
	}
	before := sorted(s.values[within.start:at])
	after := sorted(s.values[at:within.end])
	old := before[rank(len(before), 50)]
	now := after[rank(len(after), 50)]
	if math.Abs(now-old) < max(limits.Share*min(old, now), limits.Size) {
		return false
	}
	// A few values cannot be far from the others by rank, however they differ. Then they must be nearly all apart.
	deviations, most := rankDistance(before, after)
	return deviations >= min(limits.Evidence*math.Sqrt(errors.dependence()), nearlyApart*most)
}

const (
	// nearlyApart is how close two levels must come to having no value in each other's range.
	nearlyApart = 0.95
	// stepMargin is by how many variances a step must fit better than a straight line.
	stepMargin = 7
)

// residuals describes how the logs lie around two levels.
type residuals struct {
	n       int
	squared float64 // the sum of their squares
	lagged  float64 // the sum of the products of neighbours
}

func (s *series) residualsOf(within stretch, at int) residuals {
	r := residuals{n: within.length()}
	for _, level := range [][]float64{s.logs[within.start:at], s.logs[at:within.end]} {
		centre := mean(level)
		previous := 0.0
		for _, v := range level {
			r.squared += (v - centre) * (v - centre)
			r.lagged += (v - centre) * previous
			previous = v - centre
		}
	}
	return r
}

// dependence is how many values are worth one independent value. It is above 1 where slow runs come in spells,
// as they do after a cache is lost.
func (r residuals) dependence() float64 {
	const strongest = 0.8
	if r.squared == 0 {
		return 1
	}
	correlation := min(max(r.lagged/r.squared, 0), strongest)
	return (1 + correlation) / (1 - correlation)
}

// effectiveVariance is the variance that independent values would need, to be as uncertain as these.
func (r residuals) effectiveVariance() float64 {
	const least = 1e-6
	return max(r.squared/float64(r.n-2), least) * r.dependence()
}

// rankDistance is Mann and Whitney's test of two ascending samples, in standard deviations.
// most is what it would be if they did not overlap.
func rankDistance(a, b []float64) (deviations, most float64) {
	wins := 0.0
	for _, v := range b {
		below, _ := slices.BinarySearch(a, v)
		notAbove := sort.Search(len(a), func(i int) bool { return a[i] > v })
		wins += float64(below+notAbove) / 2
	}
	pairs := float64(len(a) * len(b))
	deviation := math.Sqrt(pairs * float64(len(a)+len(b)+1) / 12)
	return math.Abs(wins-pairs/2) / deviation, pairs / 2 / deviation
}

// lineError is the squared error of the straight line that fits a series best.
func lineError(values []float64) float64 {
	middle := float64(len(values)-1) / 2
	var products, squares float64
	for i, v := range values {
		offset := float64(i) - middle
		products += offset * v
		squares += offset * offset
	}
	return squaredError(values) - products*products/squares
}
