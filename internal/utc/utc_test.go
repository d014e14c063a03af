package utc

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSpansBehaveAsSets(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	random := func() Span { return Span{Time(1+rng.IntN(40)) * Second, Time(1+rng.IntN(40)) * Second} }
	for range 500 {
		added, window := []Span{random(), random(), random(), random()}, random()
		union := Spans(nil).With(added...)
		for at := Second; at <= 41*Second; at += Second {
			want := slices.ContainsFunc(added, func(s Span) bool { return s.Holds(at) })
			if instant := (Span{at, at}); union.Touches(instant) != want || union.Gaps(window).Touches(instant) != (window.Holds(at) && !want) {
				t.Fatalf("%v in %v: wrong at %d", added, window, at)
			}
		}
	}
}
