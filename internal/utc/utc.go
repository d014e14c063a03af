// Package utc holds instants, and ranges of them, in the form in which they are stored and judged.
package utc

import (
	"fmt"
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

// At converts a time.Time. The zero time.Time gives the unknown Time.
func At(t time.Time) Time {
	if t.IsZero() {
		return 0
	}
	return Time(t.UnixMilli())
}

// UTC converts t to a time.Time.
func (t Time) UTC() time.Time { return time.UnixMilli(int64(t)).UTC() }

// Seconds is a difference of two times in seconds.
func (t Time) Seconds() float64 { return float64(t) / float64(Second) }

// Midnight is the start of t's day in UTC.
func (t Time) Midnight() Time { return t - t%Day }

// Date is t's day in UTC, as YYYY-MM-DD.
func (t Time) Date() string { return t.UTC().Format(time.DateOnly) }

// String is RFC 3339 in UTC.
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
