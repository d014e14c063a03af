package stats

import "math"

// Estimate is a value from N observations, with its 95% interval. All three are nil if N is 0.
type Estimate struct {
	N     int      `json:"n"`
	Value *float64 `json:"value"`
	Low   *float64 `json:"low"`
	High  *float64 `json:"high"`
}

const (
	// z95 is how many standard deviations to each side hold 95% of a normal distribution.
	z95 = 1.959963984540054
	// fewestForInterval is the fewest values whose extremes hold their median 95 times in 100.
	fewestForInterval = 6
)

// Rate is count out of n, with Wilson's interval.
func Rate(count, n int) Estimate {
	if n == 0 {
		return Estimate{}
	}
	total := float64(n)
	rate := float64(count) / total
	centre := rate + z95*z95/(2*total)
	half := z95 * math.Sqrt(rate*(1-rate)/total+z95*z95/(4*total*total))
	scale := 1 + z95*z95/total
	// Rounding must not push an end past the rate itself, or out of 0 to 1.
	low := max(min((centre-half)/scale, rate), 0)
	high := min(max((centre+half)/scale, rate), 1)
	return Estimate{N: n, Value: &rate, Low: &low, High: &high}
}

// Median is the p50, with the interval between two ranks if there are enough values for one.
func Median(values []float64) Estimate {
	n := len(values)
	if n == 0 {
		return Estimate{}
	}
	ascending := sorted(values)
	estimate := Estimate{N: n, Value: new(ascending[rank(n, 50)])}
	if n >= fewestForInterval {
		lowRank := math.Round((float64(n) - z95*math.Sqrt(float64(n))) / 2)
		outside := max(int(lowRank)-1, 0)
		estimate.Low = new(ascending[outside])
		estimate.High = new(ascending[n-1-outside])
	}
	return estimate
}

// Mean is the mean of values that cannot be negative, with the normal interval if there are enough for one.
func Mean(values []float64) Estimate {
	if len(values) == 0 {
		return Estimate{}
	}
	n := float64(len(values))
	estimate := Estimate{N: len(values), Value: new(mean(values))}
	if len(values) >= fewestForInterval {
		half := z95 * math.Sqrt(squaredError(values)/(n-1)/n)
		estimate.Low = new(max(*estimate.Value-half, 0))
		estimate.High = new(*estimate.Value + half)
	}
	return estimate
}

func mean(values []float64) float64 {
	return Sum(values) / float64(len(values))
}

// squaredError is the sum of the squared distances of values from their mean.
func squaredError(values []float64) float64 {
	centre := mean(values)
	sum := 0.0
	for _, v := range values {
		sum += (v - centre) * (v - centre)
	}
	return sum
}

// Apart reports whether both estimates have intervals, and these do not meet.
func Apart(a, b Estimate) bool {
	if a.Low == nil || b.Low == nil {
		return false
	}
	return *a.High < *b.Low || *b.High < *a.Low
}
