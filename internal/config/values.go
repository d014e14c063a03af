package config

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/pelletier/go-toml/v2"

	"almanac/internal/utc"
)

// Duration is written as in Go, such as "14m30s". It is a struct so that a bare number is refused.
type Duration struct{ time.Duration }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(strings.ReplaceAll(string(text), " ", ""))
	if err != nil || parsed < 0 {
		return fmt.Errorf(`%q is not a duration; write it like "14m30s"`, text)
	}
	d.Duration = parsed
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) {
	return []byte(d.String()), nil
}

// Length is d, to add to a utc.Time.
func (d Duration) Length() utc.Time {
	return utc.Time(d.Milliseconds())
}

// Bytes is a size such as "12GiB".
type Bytes struct{ N int64 }

// UnmarshalText implements encoding.TextUnmarshaler.
func (b *Bytes) UnmarshalText(text []byte) error {
	size := string(text)
	n, err := humanize.ParseBytes(size)
	hasUnit := strings.ContainsAny(size, "Bb")
	hasComma := strings.Contains(size, ",") // "1,5GB" would be read as 15GB
	if err != nil || !hasUnit || hasComma {
		return fmt.Errorf(`%q is not a size; write it like "12GiB"`, text)
	}
	b.N = int64(n)
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (b Bytes) MarshalText() ([]byte, error) {
	return []byte(humanize.IBytes(uint64(b.N))), nil
}

// Date is a UTC day, with or without quotes.
type Date = toml.LocalDate

// Midnight is the start of a day, or 0 if it is not set.
func Midnight(d Date) utc.Time {
	if d == (Date{}) {
		return 0
	}
	return utc.At(d.AsTime(time.UTC))
}

// Regexp is a regular expression in Go's syntax.
type Regexp struct{ *regexp.Regexp }

// UnmarshalText implements encoding.TextUnmarshaler.
func (r *Regexp) UnmarshalText(text []byte) (err error) {
	r.Regexp, err = regexp.Compile(string(text))
	return err
}
