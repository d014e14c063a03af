package clock_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"almanac/cmd/almanac/internal/clock"
	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/fault"
	"almanac/internal/utc"
)

var (
	now        = utc.At(time.Date(2026, 11, 15, 3, 17, 0, 0, time.UTC))
	thirtyDays = clock.Defaults{Until: now, Length: 30 * utc.Day}
)

func TestWindows(t *testing.T) {
	for _, c := range []struct {
		name  string
		typed clock.Window
		since string
		until string
	}{
		{name: "the default", since: "2026-10-16T03:17:01Z", until: "2026-11-15T03:17:00Z"},
		{
			name:  "one whole day",
			typed: clock.Window{Since: "2026-11-01", Until: " 2026-11-01 "},
			since: "2026-11-01T00:00:00Z",
			until: "2026-11-01T23:59:59Z",
		},
		{
			name:  "the start follows the end",
			typed: clock.Window{Until: "2026-09-30"},
			since: "2026-09-01T00:00:00Z",
			until: "2026-09-30T23:59:59Z",
		},
		{
			name:  "weeks and hours",
			typed: clock.Window{Since: "2w", Until: "36h"},
			since: "2026-11-01T03:17:00Z",
			until: "2026-11-13T15:17:00Z",
		},
		{
			name:  "days and minutes",
			typed: clock.Window{Since: "1d", Until: "17m"},
			since: "2026-11-14T03:17:00Z",
			until: "2026-11-15T03:00:00Z",
		},
		{
			name:  "a zone, and UTC without one",
			typed: clock.Window{Since: "2026-11-13T09:00+02:00", Until: "2026-11-13 09:00"},
			since: "2026-11-13T07:00:00Z",
			until: "2026-11-13T09:00:00Z",
		},
		{
			name:  "one second, whatever its fraction",
			typed: clock.Window{Since: "2026-11-13T09:00:05.9Z", Until: "2026-11-13T09:00:05"},
			since: "2026-11-13T09:00:05Z",
			until: "2026-11-13T09:00:05Z",
		},
		{
			name:  "before any time that can be stored",
			typed: clock.Window{Since: "99999w"},
			since: utc.Always.Since.String(),
			until: "2026-11-15T03:17:00Z",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			span, err := c.typed.Span(now, thirtyDays)
			cmdtest.Must(t, err)
			cmdtest.Equal(t, "the start", span.Since.String(), c.since)
			cmdtest.Equal(t, "the end", span.Until.String(), c.until)
			cmdtest.Equal(t, "whether it was given", c.typed.Given(), c.typed != clock.Window{})
		})
	}
}

func TestAMistakeNamesItsFlag(t *testing.T) {
	for typed, want := range map[clock.Window]string{
		{Since: "yesterday"}:                       `--since "yesterday" is not a time`,
		{Until: "2026-02-30"}:                      `--until "2026-02-30" is not a time`,
		{Since: "-3d"}:                             `--since "-3d" is not a time`,
		{Since: "2026-10-02", Until: "2026-10-01"}: "after its end",
	} {
		_, err := typed.Span(now, thirtyDays)
		cmdtest.FailsAs(t, err, fault.ErrUsage, want)
	}
	_, err := clock.Now("noon")
	cmdtest.FailsAs(t, err, fault.ErrUsage, `--now "noon" is not a time`)
}

func TestBaseline(t *testing.T) {
	span, err := clock.Baseline("28d..2026-11-01", now)
	cmdtest.Must(t, err)
	cmdtest.Equal(t, "the start", span.Since.String(), "2026-10-18T03:17:00Z")
	cmdtest.Equal(t, "the end", span.Until.String(), "2026-11-01T23:59:59Z")
	for _, text := range []string{"14d", "..14d", "28d..", "14d..28d", "x..14d"} {
		_, err := clock.Baseline(text, now)
		cmdtest.FailsAs(t, err, fault.ErrUsage, "--baseline")
	}
}

func TestNowIsAWholeSecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(1500 * time.Millisecond) // from midnight on 1 January 2000
		for flag, want := range map[string]string{
			"":           "2000-01-01T00:00:01Z",
			"1h":         "1999-12-31T23:00:01Z",
			"2026-11-15": "2026-11-15T00:00:00Z",
		} {
			got, err := clock.Now(flag)
			cmdtest.Must(t, err)
			cmdtest.Equal(t, "--now="+flag, got.UTC().Format(time.RFC3339Nano), want)
		}
	})
}

func TestSleepEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		began := time.Now()
		clock.Sleep(ctx, time.Second)
		cmdtest.Equal(t, "a short sleep", time.Since(began), time.Second)
		clock.Sleep(ctx, time.Hour)
		cmdtest.Equal(t, "a long one", time.Since(began), time.Minute)
	})
}

func FuzzWindow(f *testing.F) {
	f.Add("30d", "2026-11-14")
	f.Add("0001-01-01", "9999-12-31T23:59:59-23:59")
	f.Fuzz(func(t *testing.T, since, until string) {
		span, err := clock.Window{Since: since, Until: until}.Span(now, thirtyDays)
		if errors.Is(err, fault.ErrUsage) {
			return
		}
		cmdtest.Must(t, err)
		if span.Since <= 0 || span.Until < span.Since {
			t.Errorf("the window is %s to %s", span.Since, span.Until)
		}
	})
}
