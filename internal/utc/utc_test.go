package utc

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func TestATimeBelongsToItsDayInUTC(t *testing.T) {
	eveningInDenver := At(time.Date(2026, 11, 14, 20, 17, 0, 0, time.FixedZone("", -7*3600)))
	day := WholeDay(eveningInDenver)
	cases := []struct{ name, got, want string }{
		{name: "the time", got: eveningInDenver.String(), want: "2026-11-15T03:17:00Z"},
		{name: "its date", got: eveningInDenver.Date(), want: "2026-11-15"},
		{name: "the start of its day", got: day.Since.String(), want: "2026-11-15T00:00:00Z"},
		{name: "the end of its day", got: day.Until.String(), want: "2026-11-15T23:59:59Z"},
	}
	for _, c := range cases {
		if c.got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, c.got, c.want)
		}
	}
	if got := (eveningInDenver - day.Since).Seconds(); got != 3*3600+17*60 {
		t.Errorf("got %g seconds since midnight", got)
	}
}

func TestJSON(t *testing.T) {
	cases := []struct {
		read    string
		want    Time
		written string
	}{
		{read: `null`, want: 0, written: `null`},
		{read: `"0001-01-01T00:00:00Z"`, want: 0, written: `null`},
		{read: `"1970-01-02T02:00:00+02:00"`, want: Day, written: `"1970-01-02T00:00:00Z"`},
	}
	for _, c := range cases {
		got := Hour
		if err := json.Unmarshal([]byte(c.read), &got); err != nil || got != c.want {
			t.Errorf("%s: got %d and the error %v, want %d", c.read, got, err, c.want)
		}
		if written, err := json.Marshal(got); string(written) != c.written {
			t.Errorf("%s: wrote %s with the error %v, want %s", c.read, written, err, c.written)
		}
	}
	if err := json.Unmarshal([]byte(`"yesterday"`), new(Time)); err == nil {
		t.Error("yesterday was read as a time")
	}
}

func TestSpansBehaveAsSets(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	instant := func() Time { return Time(1+rng.IntN(40)) * Second }
	span := func() Span { return Span{Since: instant(), Until: instant()} }
	for range 500 {
		added := []Span{span(), span(), span(), span()}
		window := span()
		union := Spans{}.With(added...)
		gaps := union.Gaps(window)
		for at := Second; at <= 41*Second; at += Second {
			wasAdded := slices.ContainsFunc(added, func(s Span) bool { return s.Holds(at) })
			isGap := window.Holds(at) && !wasAdded
			point := Span{Since: at, Until: at}
			if union.Touches(point) != wasAdded {
				t.Fatalf("the union of %v is wrong at %v", added, at)
			}
			if gaps.Touches(point) != isGap {
				t.Fatalf("the gaps of %v in %v are wrong at %v", added, window, at)
			}
		}
	}
}
