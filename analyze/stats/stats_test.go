package stats

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

var roughly = cmpopts.EquateApprox(0, 0.0005)

func TestAPercentileIsWhatASortFinds(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		values := make([]float64, 1+rng.IntN(300))
		different := 1 + rng.IntN(300)
		for i := range values {
			values[i] = float64(rng.IntN(different))
		}
		ascending := slices.Sorted(slices.Values(values))
		percent := rng.IntN(101)
		if got, want := Percentile(values, percent), PercentileOfSorted(ascending, percent); got != want {
			t.Fatalf("percentile %d of %v is %v, want %v", percent, values, got, want)
		}
		spread := SpreadOf(values)
		if *spread.P50 != PercentileOfSorted(ascending, 50) || *spread.P90 != PercentileOfSorted(ascending, 90) {
			t.Fatalf("the spread of %v is %v and %v", values, *spread.P50, *spread.P90)
		}
	}
}

func TestEstimates(t *testing.T) {
	oneToTen := []float64{3, 1, 2, 4, 5, 10, 9, 8, 7, 6}
	cases := []struct {
		name      string
		got, want Estimate
	}{
		{name: "no trials", got: Rate(0, 0)},
		{
			name: "3 of 10",
			got:  Rate(3, 10),
			want: Estimate{N: 10, Value: new(0.3), Low: new(0.1078), High: new(0.6032)},
		},
		{name: "all of 5", got: Rate(5, 5), want: Estimate{N: 5, Value: new(1.0), Low: new(0.5655), High: new(1.0)}},
		{name: "median of none", got: Median(nil)},
		{name: "median of three", got: Median(oneToTen[:3]), want: Estimate{N: 3, Value: new(2.0)}},
		{name: "median", got: Median(oneToTen), want: Estimate{N: 10, Value: new(5.0), Low: new(2.0), High: new(9.0)}},
		{name: "mean of none", got: Mean(nil)},
		{
			name: "mean",
			got:  Mean(oneToTen),
			want: Estimate{N: 10, Value: new(5.5), Low: new(3.6235), High: new(7.3765)},
		},
	}
	for _, c := range cases {
		if diff := cmp.Diff(c.want, c.got, roughly); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
	if !Apart(Rate(1, 100), Rate(50, 100)) || Apart(Rate(1, 10), Rate(3, 10)) ||
		Apart(Median(oneToTen[:3]), Rate(1, 9)) {
		t.Error("only estimates whose intervals exist and do not meet are apart")
	}
}

func TestNumbers(t *testing.T) {
	var seen Range
	for _, v := range []float64{4, -1, 9} {
		seen.Add(v)
	}
	cases := []struct {
		name      string
		got, want float64
	}{
		{name: "p50 of four is the second", got: Percentile([]float64{4, 1, 3, 2}, 50), want: 2},
		{name: "p90 of ten is the ninth", got: *SpreadOf([]float64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}).P90, want: 9},
		{name: "skew", got: Skew([]float64{100, 80}), want: 0.2},
		{name: "skew of nothing but zeros", got: Skew([]float64{0, 0}), want: 0},
		{name: "range", got: *seen.Max - *seen.Min, want: 10},
		{
			name: "both events in the first half of four",
			got:  ChanceOfCalm(Tally{Events: 2, Trials: 4}, 2),
			want: 1.0 / 6,
		},
		{
			name: "the lady tasting tea",
			got:  ChanceOfExcess(Tally{Events: 3, Trials: 4}, Tally{Events: 1, Trials: 4}),
			want: 17.0 / 70,
		},
		{name: "three or more where one is expected", got: ChanceOfCount(3, 1), want: 0.0803},
		{name: "any where none is expected", got: ChanceOfCount(1, 0), want: 0},
		{name: "none or more", got: ChanceOfCount(0, 0), want: 1},
	}
	for _, c := range cases {
		if !cmp.Equal(c.want, c.got, roughly) {
			t.Errorf("%s: got %g, want %g", c.name, c.got, c.want)
		}
	}
}

func TestFindRise(t *testing.T) {
	calm := make([]bool, 100)
	everyOther := slices.Repeat([]bool{true, false}, 15)
	rise, found := FindRise(slices.Concat(calm, everyOther), 7)
	if !found || rise.LastBefore < 90 || rise.LastBefore > 99 || rise.FirstAfter < 100 || rise.FirstAfter > 104 {
		t.Errorf("a rise at 100: got %+v, %v", rise, found)
	}
	if want := (Tally{Events: 15, Trials: 30}); rise.After != want {
		t.Errorf("after the rise: got %+v, want %+v", rise.After, want)
	}
	for name, series := range map[string][]bool{"steady": everyOther, "a fall": slices.Concat(everyOther, calm)} {
		if rise, found := FindRise(series, 7); found {
			t.Errorf("%s: got %+v, want no rise", name, rise)
		}
	}
}

func TestTheMediansIntervalHoldsTheTruth(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{6, 8, 11, 30, 200} {
		held := 0
		for range 2000 {
			values := make([]float64, n)
			for i := range values {
				values[i] = rng.NormFloat64()
			}
			if estimate := Median(values); *estimate.Low <= 0 && 0 <= *estimate.High {
				held++
			}
		}
		if held < 1880 {
			t.Errorf("with %d values, it held %d of 2000 times", n, held)
		}
	}
}
