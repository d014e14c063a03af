// Package stats holds the statistics that several topics use.
package stats

import (
	"cmp"
	"math"
	"slices"
)

// Percentile is the value at rank ceil(percent/100 × n), ascending. values must not be empty, and is left as it is.
func Percentile(values []float64, percent int) float64 {
	return slices.Sorted(slices.Values(values))[rank(len(values), percent)]
}

func rank(n, percent int) int { return max((percent*n+99)/100-1, 0) }

// Spread describes some durations. The percentiles are nil if there are none.
type Spread struct {
	N   int      `json:"n"`
	P50 *float64 `json:"p50_seconds"`
	P90 *float64 `json:"p90_seconds"`
}

// SpreadOf describes seconds.
func SpreadOf(seconds []float64) Spread {
	if len(seconds) == 0 {
		return Spread{}
	}
	sorted := slices.Clone(seconds)
	slices.Sort(sorted)
	return Spread{len(sorted), new(sorted[rank(len(sorted), 50)]), new(sorted[rank(len(sorted), 90)])}
}

// Estimate is a value from N observations, with its 95% interval. All three are nil if N is 0.
type Estimate struct {
	N     int      `json:"n"`
	Value *float64 `json:"value"`
	Low   *float64 `json:"low"`
	High  *float64 `json:"high"`
}

const z95 = 1.959963984540054

// Rate is count out of n, with Wilson's interval.
func Rate(count, n int) Estimate {
	if n == 0 {
		return Estimate{}
	}
	p, total := float64(count)/float64(n), float64(n)
	centre, half := p+z95*z95/(2*total), z95*math.Sqrt(p*(1-p)/total+z95*z95/(4*total*total))
	scale := 1 + z95*z95/total
	return Estimate{n, &p, new(max(min((centre-half)/scale, p), 0)), new(min(max((centre+half)/scale, p), 1))}
}

// Median is the p50, with the interval between two ranks. Under six values there is no such interval.
func Median(values []float64) Estimate {
	n := len(values)
	if n == 0 {
		return Estimate{}
	}
	sorted := slices.Sorted(slices.Values(values))
	e := Estimate{N: n, Value: new(sorted[rank(n, 50)])}
	if n >= 6 {
		outside := max(int((float64(n)-z95*math.Sqrt(float64(n)))/2+0.5)-1, 0)
		e.Low, e.High = new(sorted[outside]), new(sorted[n-1-outside])
	}
	return e
}

// Mean is the mean, with the normal interval if there are at least six values.
func Mean(values []float64) Estimate {
	n := float64(len(values))
	if n == 0 {
		return Estimate{}
	}
	mean, squares := Sum(values)/n, 0.0
	for _, v := range values {
		squares += (v - mean) * (v - mean)
	}
	e := Estimate{N: len(values), Value: &mean}
	if n >= 6 {
		half := z95 * math.Sqrt(squares/(n-1)/n)
		e.Low, e.High = new(max(mean-half, 0)), new(mean+half)
	}
	return e
}

// Apart reports whether both estimates have intervals, and these do not meet.
func Apart(a, b Estimate) bool {
	return a.Low != nil && b.Low != nil && (*a.High < *b.Low || *b.High < *a.Low)
}

// Sum adds values in order.
func Sum(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += v
	}
	return sum
}

// Skew is (max − min) / max, or 0 if the largest value is.
func Skew(values []float64) float64 {
	if most := slices.Max(values); most > 0 {
		return (most - slices.Min(values)) / most
	}
	return 0
}

// minLevel is how many values each side of a change of level needs.
const minLevel = 8

// LevelChange finds the split of a series at which the ranks on the two sides differ most
// (Pettitt's test), so that one slow runner weighs no more than any other value.
// It returns the index of the first value after the split, and the difference in standard deviations.
func LevelChange(series []float64) (at int, deviations float64) {
	n := len(series)
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(series[a], series[b]) })
	ranks := make([]float64, n)
	for start, end := 0, 0; start < n; start = end {
		for end < n && series[order[end]] == series[order[start]] {
			end++
		}
		for _, i := range order[start:end] {
			ranks[i] = float64(start+end+1) / 2
		}
	}
	excess := 0.0
	for before := 1; before <= n-minLevel; before++ {
		excess += ranks[before-1] - float64(n+1)/2
		z := math.Abs(excess) / math.Sqrt(float64(before)*float64(n-before)*float64(n+1)/12)
		if before >= minLevel && z > deviations {
			at, deviations = before, z
		}
	}
	return at, deviations
}

// Range is the least and the most of some numbers. Both are nil if there are none.
type Range struct {
	Min *float64 `json:"min"`
	Max *float64 `json:"max"`
}

// Add widens the range to hold v.
func (r *Range) Add(v float64) {
	if r.Min == nil {
		r.Min, r.Max = new(v), new(v)
	}
	*r.Min, *r.Max = min(*r.Min, v), max(*r.Max, v)
}

// One is 1 if yes.
func One(yes bool) int {
	if yes {
		return 1
	}
	return 0
}
