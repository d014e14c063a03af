// Package stats holds statistics, and knows nothing of CI.
package stats

import (
	"math/bits"
	"slices"
)

// Percentile is the value at rank ceil(percent/100 × n), ascending. values must not be empty, and is left as it is.
func Percentile(values []float64, percent int) float64 {
	return selectRank(slices.Clone(values), rank(len(values), percent))
}

// PercentileOfSorted is Percentile for values that ascend already.
func PercentileOfSorted[T any](ascending []T, percent int) T {
	return ascending[rank(len(ascending), percent)]
}

func sorted(values []float64) []float64 {
	ascending := slices.Clone(values)
	slices.Sort(ascending)
	return ascending
}

// selectRank moves the value that a sort would put at an index there, with none greater before it, and returns it.
// It is Hoare's selection, which leaves the last few values, or many after bad luck, to a sort.
func selectRank(values []float64, index int) float64 {
	const fewValues = 12
	for rounds := 2 * bits.Len(uint(len(values))); len(values) > fewValues && rounds > 0; rounds-- {
		split := partition(values)
		if index < split {
			values = values[:split]
		} else {
			values = values[split:]
			index -= split
		}
	}
	slices.Sort(values)
	return values[index]
}

// partition splits two values or more so that none before the result is greater than any from it on.
func partition(values []float64) int {
	pivot := values[(len(values)-1)/2]
	low, high := 0, len(values)-1
	for {
		for values[low] < pivot {
			low++
		}
		for pivot < values[high] {
			high--
		}
		if low >= high {
			return high + 1
		}
		values[low], values[high] = values[high], values[low]
		low++
		high--
	}
}

// rank is the index of a percentile among n ascending values.
func rank(n, percent int) int {
	return max((percent*n+99)/100-1, 0)
}

// Spread describes some durations. The percentiles are nil if there are none.
type Spread struct {
	N   int      `json:"n"`
	P50 *float64 `json:"p50_seconds"`
	P90 *float64 `json:"p90_seconds"`
}

// SpreadOf describes seconds.
func SpreadOf(seconds []float64) Spread {
	n := len(seconds)
	if n == 0 {
		return Spread{}
	}
	values := slices.Clone(seconds)
	p90 := selectRank(values, rank(n, 90))
	p50 := selectRank(values[:rank(n, 90)+1], rank(n, 50))
	return Spread{N: n, P50: &p50, P90: &p90}
}

// Sum adds values in order.
func Sum(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += v
	}
	return sum
}

// Skew is (max − min) / max, or 0 if the largest value is. values must not be empty.
func Skew(values []float64) float64 {
	most := slices.Max(values)
	if most <= 0 {
		return 0
	}
	return (most - slices.Min(values)) / most
}

// Range is the least and the most of some numbers. Both are nil if there are none.
type Range struct {
	Min *float64 `json:"min"`
	Max *float64 `json:"max"`
}

// Add widens the range to hold v.
func (r *Range) Add(v float64) {
	if r.Min == nil {
		r.Min = new(v)
		r.Max = new(v)
	}
	*r.Min = min(*r.Min, v)
	*r.Max = max(*r.Max, v)
}
