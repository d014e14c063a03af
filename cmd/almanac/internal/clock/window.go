package clock

import (
	"fmt"
	"strings"
	"time"

	"almanac/cmd/almanac/internal/fault"
	"almanac/internal/utc"
)

// Window is --since and --until as they were typed. Either may be empty.
type Window struct {
	Since string
	Until string
}

// Defaults stands in for the ends of a Window that were left out.
type Defaults struct {
	// Until is the end.
	Until utc.Time
	// Length is how far the start lies before the end, whether that was given or not.
	Length utc.Time
}

// Given reports whether the user chose either end.
func (w Window) Given() bool { return w.Since != "" || w.Until != "" }

// Span reads the window. Ages count back from now.
func (w Window) Span(now utc.Time, defaults Defaults) (utc.Span, error) {
	until, err := w.end(now, defaults)
	if err != nil {
		return utc.Span{}, err
	}
	since, err := w.start(now, until, defaults)
	if err != nil {
		return utc.Span{}, err
	}
	span := utc.Span{Since: since, Until: until}
	if span.Empty() {
		return utc.Span{}, fault.Usagef(
			"the window starts at %s, after its end at %s; swap or widen --since and --until", since, until)
	}
	return span, nil
}

// end takes a bare date to include that whole day.
func (w Window) end(now utc.Time, defaults Defaults) (utc.Time, error) {
	if w.Until == "" {
		return defaults.Until, nil
	}
	if day, err := time.Parse(time.DateOnly, strings.TrimSpace(w.Until)); err == nil {
		return storable(utc.WholeDay(utc.At(day)).Until), nil
	}
	return parseTime("--until", w.Until, now)
}

func (w Window) start(now, until utc.Time, defaults Defaults) (utc.Time, error) {
	if w.Since == "" {
		return storable(until - defaults.Length + utc.Second), nil // both ends are inside the window
	}
	return parseTime("--since", w.Since, now)
}

// Baseline reads SINCE..UNTIL, of which neither end may be left out.
func Baseline(text string, now utc.Time) (utc.Span, error) {
	since, until, _ := strings.Cut(text, "..")
	if since == "" || until == "" {
		return utc.Span{}, fault.Usagef(
			"--baseline %q is not a window; write it like 2026-09-01..2026-09-14 or 28d..14d", text)
	}
	span, err := Window{Since: since, Until: until}.Span(now, Defaults{})
	if err != nil {
		return utc.Span{}, fmt.Errorf("--baseline: %w", err)
	}
	return span, nil
}
