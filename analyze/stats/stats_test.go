package stats

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

func TestKnownValues(t *testing.T) {
	ten, rate := []float64{10, 9, 8, 7, 6, 5, 4, 3, 2, 1}, Rate(198, 200)
	median := Median(ten)
	got := fmt.Sprintf("%v %v %.4f %.4f %v %v %v", Percentile(ten, 50), Percentile(ten, 90), *rate.Low, *rate.High, *median.Low, *median.High, Rate(0, 0).Value)
	if want := "5 9 0.9643 0.9973 2 9 <nil>"; got != want {
		t.Errorf("got %s, want %s", got, want)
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
			e := Median(values)
			held += One(*e.Low <= 0 && 0 <= *e.High)
		}
		if held < 1880 {
			t.Errorf("with %d values, it held %d of 2000 times", n, held)
		}
	}
}
