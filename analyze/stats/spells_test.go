package stats_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"almanac/analyze/stats"
)

func TestFindSpells(t *testing.T) {
	for _, c := range []struct {
		name   string
		trials string // x for an event
		want   []stats.Spell
	}{
		{name: "no event", trials: "...."},
		{
			name:   "a spell with a gap in it",
			trials: "..xx.xx...",
			want:   []stats.Spell{{First: 2, Last: 6, Tally: stats.Tally{Events: 4, Trials: 5}}},
		},
		{
			name:   "a long calm parts two spells",
			trials: "xxxxxxxx" + strings.Repeat(".", 40) + "xx",
			want: []stats.Spell{
				{First: 0, Last: 7, Tally: stats.Tally{Events: 8, Trials: 8}},
				{First: 48, Last: 49, Tally: stats.Tally{Events: 2, Trials: 2}},
			},
		},
	} {
		var happened []bool
		for _, letter := range c.trials {
			happened = append(happened, letter == 'x')
		}
		if got := stats.FindSpells(happened, 0.05); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}

func TestPercentileIsOverAgreesWithPercentile(t *testing.T) {
	const limit = 0.7
	rng := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		values := make([]float64, 1+rng.IntN(30))
		over := stats.Tally{Trials: len(values)}
		for i := range values {
			values[i] = rng.Float64()
			if values[i] > limit {
				over.Events++
			}
		}
		percent := 1 + rng.IntN(100)
		want := stats.Percentile(values, percent) > limit
		if got := stats.PercentileIsOver(over, percent); got != want {
			t.Fatalf("p%d of %+v: got %v, want %v", percent, over, got, want)
		}
	}
}
