package history_test

import (
	"testing"

	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/internal/utc"
)

func TestATrackCountsBothEndsOfASpan(t *testing.T) {
	var track history.Track
	for hour := range utc.Time(10) {
		track.Add(hour*utc.Hour, hour%3 == 0)
	}
	got := track.Within(utc.Span{Since: 3 * utc.Hour, Until: 6 * utc.Hour})
	if want := (stats.Tally{Events: 2, Trials: 4}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
