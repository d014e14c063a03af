// Package utc holds instants, and ranges of them, in the form in which they are stored and judged.
package utc

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// Time is an instant in Unix milliseconds. Zero means unknown, and is null in Parquet and JSON.
type Time int64

// Lengths of time, to add to a Time.
const (
	Second Time = 1000
	Minute      = 60 * Second
	Hour        = 60 * Minute
	Day         = 24 * Hour
)

// At converts t. The zero time.Time gives the unknown Time.
func At(t time.Time) Time {
	if t.IsZero() {
		return 0
	}
	return Time(t.UnixMilli())
}

// UTC converts t back.
func (t Time) UTC() time.Time { return time.UnixMilli(int64(t)).UTC() }

// Seconds is a difference of two times in seconds.
func (t Time) Seconds() float64 { return float64(t) / float64(Second) }

// Midnight is the start of t's day in UTC.
func (t Time) Midnight() Time { return t - t%Day }

// Date is t's day in UTC, as YYYY-MM-DD.
func (t Time) Date() string { return t.UTC().Format(time.DateOnly) }

func (t Time) String() string { return t.UTC().Format(time.RFC3339) }

// MarshalJSON writes RFC 3339 in UTC, or null.
func (t Time) MarshalJSON() ([]byte, error) {
	if t == 0 {
		return []byte("null"), nil
	}
	return append(t.UTC().AppendFormat([]byte{'"'}, time.RFC3339), '"'), nil
}

// UnmarshalJSON reads RFC 3339 with any offset, or null.
func (t *Time) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		*t = 0
		return nil
	}
	parsed, err := time.Parse(time.RFC3339, strings.Trim(string(text), `"`))
	if err != nil {
		return fmt.Errorf("%s is not an RFC 3339 time", text)
	}
	*t = At(parsed)
	return nil
}

// Span is a range of whole seconds. Both ends are inside it.
type Span struct {
	Since Time `json:"since"`
	Until Time `json:"until"`
}

// Always holds every known time.
var Always = Span{Second, math.MaxInt64 / 2}

// Holds reports whether t is inside s.
func (s Span) Holds(t Time) bool { return s.Since <= t && t <= s.Until }

// Empty reports whether s holds nothing.
func (s Span) Empty() bool { return s.Until < s.Since }

// Clip is the part of s inside other.
func (s Span) Clip(other Span) Span {
	return Span{max(s.Since, other.Since), min(s.Until, other.Until)}
}

// WholeDay is the UTC day that holds t.
func WholeDay(t Time) Span { return Span{t.Midnight(), t.Midnight() + Day - Second} }

// Spans is a set of times: ascending spans that neither overlap nor touch.
type Spans []Span

// With is the union of ss and more.
func (ss Spans) With(more ...Span) Spans {
	all := slices.DeleteFunc(slices.Concat(ss, more), Span.Empty)
	slices.SortFunc(all, func(a, b Span) int { return int(a.Since - b.Since) })
	var union Spans
	for _, s := range all {
		if last := len(union) - 1; last >= 0 && s.Since <= union[last].Until+Second {
			union[last].Until = max(union[last].Until, s.Until)
		} else {
			union = append(union, s)
		}
	}
	return union
}

// Gaps is the part of window that ss does not hold.
func (ss Spans) Gaps(window Span) Spans {
	var gaps Spans
	for _, s := range ss {
		if before := window.Clip(Span{window.Since, s.Since - Second}); !before.Empty() {
			gaps = append(gaps, before)
		}
		window.Since = max(window.Since, s.Until+Second)
	}
	return gaps.With(window)
}

// Touches reports whether ss holds any part of s.
func (ss Spans) Touches(s Span) bool {
	return slices.ContainsFunc(ss, func(own Span) bool { return !own.Clip(s).Empty() })
}
