package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var usualLimits = LevelLimits{Share: 0.1, Size: 5, Evidence: 4}

func level(seconds float64, runs int) []float64 {
	return slices.Repeat([]float64{seconds}, runs)
}

func slope(from, to float64, runs int) []float64 {
	values := make([]float64, runs)
	for i := range values {
		values[i] = from + (to-from)*float64(i)/float64(runs)
	}
	return values
}

func TestLevelChangesWithoutNoise(t *testing.T) {
	cases := []struct {
		name   string
		series []float64
		want   []LevelChange
	}{
		{name: "flat", series: level(600, 50)},
		{name: "too short to tell", series: slices.Concat(level(60, 4), level(600, 5))},
		{name: "one slow run", series: slices.Concat(level(600, 30), level(6000, 1), level(600, 30))},
		{name: "a step under a tenth", series: slices.Concat(level(600, 30), level(650, 30))},
		{name: "a step of two seconds", series: slices.Concat(level(4, 30), level(6, 30))},
		{name: "a slope", series: slope(600, 900, 90)},
		{
			name:   "five runs at five times the length",
			series: slices.Concat(level(240, 50), level(1200, 5)),
			want:   []LevelChange{{LastBefore: 49, FirstAfter: 50, Before: 240, After: 1200}},
		},
		{
			name:   "a short level inside a long one",
			series: slices.Concat(level(600, 200), level(1200, 8), level(600, 200)),
			want: []LevelChange{
				{LastBefore: 199, FirstAfter: 200, Before: 600, After: 1200},
				{LastBefore: 207, FirstAfter: 208, Before: 1200, After: 600},
			},
		},
	}
	for _, c := range cases {
		if diff := cmp.Diff(c.want, FindLevelChanges(c.series, usualLimits)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

// noise gives the factors by which successive runs differ from their level.
type noise func(rng *rand.Rand) func() float64

func normal(deviation float64) noise {
	return func(rng *rand.Rand) func() float64 {
		return func() float64 { return math.Exp(deviation * rng.NormFloat64()) }
	}
}

// coldCaches makes one run in ten take three times as long.
func coldCaches(rng *rand.Rand) func() float64 {
	return func() float64 {
		factor := math.Exp(0.08 * rng.NormFloat64())
		if rng.IntN(10) == 0 {
			return 3 * factor
		}
		return factor
	}
}

// spells makes each run keep half of the last one's slowness.
func spells(rng *rand.Rand) func() float64 {
	slowness := 0.0
	return func() float64 {
		slowness = 0.5*slowness + 0.104*rng.NormFloat64()
		return math.Exp(slowness)
	}
}

const trials = 1000

// eachTrial hands over the changes that are found in many noisy copies of a series.
func eachTrial(series []float64, kind noise, visit func([]LevelChange)) {
	rng := rand.New(rand.NewPCG(2027, uint64(len(series))))
	noisy := make([]float64, len(series))
	for range trials {
		factor := kind(rng)
		for i, v := range series {
			noisy[i] = v * factor()
		}
		visit(FindLevelChanges(noisy, usualLimits))
	}
}

// TestRangesHoldTheStep gives, with -v, the first table on shifts in docs/figures.md.
func TestRangesHoldTheStep(t *testing.T) {
	cases := []struct {
		name          string
		noise         noise
		factor        float64
		before, after int
		leastFound    float64
	}{
		{name: "30% slower; noise of 12%", noise: normal(0.12), factor: 1.3, before: 60, after: 60, leastFound: 0.98},
		{name: "15% slower; noise of 12%", noise: normal(0.12), factor: 1.15, before: 150, after: 150, leastFound: 0.9},
		{name: "5 times as slow; noise of 12%", noise: normal(0.12), factor: 5, before: 50, after: 5, leastFound: 0.98},
		{name: "50% slower; cold caches", noise: coldCaches, factor: 1.5, before: 60, after: 60, leastFound: 0.95},
		{name: "50% slower; spells", noise: spells, factor: 1.5, before: 60, after: 60, leastFound: 0.95},
	}
	for _, c := range cases {
		var found, held float64
		var widths []float64
		series := slices.Concat(level(600, c.before), level(600*c.factor, c.after))
		eachTrial(series, c.noise, func(changes []LevelChange) {
			if len(changes) == 0 {
				return
			}
			found++
			i := slices.IndexFunc(changes, func(change LevelChange) bool {
				return change.LastBefore < c.before && c.before <= change.FirstAfter
			})
			if i >= 0 {
				held++
				widths = append(widths, float64(changes[i].FirstAfter-changes[i].LastBefore))
			}
		})
		t.Logf("| %s | %d + %d | %.1f%% | %.1f%% | %g |",
			c.name, c.before, c.after, 100*found/trials, 100*held/found, Percentile(widths, 50))
		if found/trials < c.leastFound || held/found < 0.95 {
			t.Errorf("%s: found %g times of %d, and held the step in %g of those", c.name, found, trials, held)
		}
	}
}

// TestFalseAlarms gives, with -v, the second table on shifts in docs/figures.md.
func TestFalseAlarms(t *testing.T) {
	cases := []struct {
		name   string
		series []float64
		noise  noise
		most   float64
	}{
		{name: "No change; noise of 12%", series: level(600, 80), noise: normal(0.12), most: 0.01},
		{name: "No change; noise of 30%", series: level(600, 500), noise: normal(0.3), most: 0.01},
		{name: "No change; cold caches", series: level(600, 200), noise: coldCaches, most: 0.02},
		{name: "No change; spells", series: level(600, 200), noise: spells, most: 0.05},
		{name: "A creep of 50%; noise of 2%", series: slope(600, 900, 90), noise: normal(0.02), most: 0.01},
		{name: "A creep of 50%; noise of 12%", series: slope(600, 900, 90), noise: normal(0.12), most: 0.05},
	}
	for _, c := range cases {
		alarms := 0.0
		eachTrial(c.series, c.noise, func(changes []LevelChange) {
			if len(changes) > 0 {
				alarms++
			}
		})
		t.Logf("| %s | %d | %.1f%% |", c.name, len(c.series), 100*alarms/trials)
		if alarms/trials > c.most {
			t.Errorf("%s: %g false alarms in %d series", c.name, alarms, trials)
		}
	}
}
