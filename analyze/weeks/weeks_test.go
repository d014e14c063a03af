package weeks

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// follow loads only the last few days, as a report does not load all that the store holds.
func follow(t *testing.T, h *planted.History, loaded utc.Time) []Week {
	t.Helper()
	window := history.Ending(h.Window().Until, loaded)
	store := h.Store()
	recent, err := history.Load(store, store.State, h.Config(""), history.Scope{Runs: window})
	if err != nil {
		t.Fatal(err)
	}
	weeks, _, err := Follow(recent.At(window), Memory{})
	if err != nil {
		t.Fatal(err)
	}
	return weeks
}

func TestEveryWeekOfTheStoreCountsOnceHoweverMuchWasLoaded(t *testing.T) {
	h := planted.New(t).Tell("p fp pr:f y")
	h.Wait(10 * history.Week)
	h.Tell("p p")
	h.Wait(history.Week)
	h.Tell("f")

	weeks := follow(t, h, 20*history.Week)
	runs := collect.Map(weeks, func(w Week) int { return w.Runs })
	if diff := cmp.Diff([]int{4, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 1}, runs); diff != "" {
		t.Fatal(diff)
	}
	first := weeks[0]
	onlyEndsArePartial := first.Partial && !weeks[1].Partial && weeks[len(weeks)-1].Partial
	if first.Monday.UTC().Weekday() != time.Monday || !onlyEndsArePartial {
		t.Errorf("want weeks from a Monday, whole but for the first and the last, got %+v", weeks)
	}
	if *first.FirstAttempt.Value != 0.25 || first.OnDefault.N != 3 || first.Misses != 3 || first.Executions != 4 {
		t.Errorf("the first week is %+v", first)
	}
	for _, loaded := range []utc.Time{utc.Day, 6 * utc.Day, 3 * history.Week} {
		if diff := cmp.Diff(weeks, follow(t, h, loaded)); diff != "" {
			t.Errorf("with %d days loaded: %s", loaded/utc.Day, diff)
		}
	}
}

func TestAWeekThatWasNotWhollyHarvestedIsPartial(t *testing.T) {
	h := planted.New(t).Tell("p")
	h.State.Listed = utc.Spans{{Since: planted.Start, Until: planted.Start + 5*history.Week}}
	h.Wait(2 * history.Week)
	h.Tell("p")
	partial := collect.Map(follow(t, h, utc.Day), func(w Week) bool { return w.Partial })
	if diff := cmp.Diff([]bool{true, false, true}, partial); diff != "" {
		t.Error(diff)
	}
}
