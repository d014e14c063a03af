// Package stats holds statistics, and knows nothing of CI.
package stats

import "slices"

// Percentile is the value at rank ceil(percent/100 × n), ascending. values must not be empty, and is left as it is.
func Percentile(values []float64, percent int) float64 {
	return sorted(values)[rank(len(values), percent)]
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
	ascending := sorted(seconds)
	return Spread{N: n, P50: new(ascending[rank(n, 50)]), P90: new(ascending[rank(n, 90)])}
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
