package config

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"almanac/internal/utc"

	"github.com/dustin/go-humanize"
	"github.com/pelletier/go-toml/v2"
)

// Duration is written as in Go, such as "14m30s". It is a struct so that a bare number is refused.
type Duration struct{ time.Duration }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	if d.Duration, err = time.ParseDuration(strings.ReplaceAll(string(text), " ", "")); err != nil || d.Duration < 0 {
		return fmt.Errorf(`%q is not a duration; write it like "14m30s"`, text)
	}
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// Length is d, to add to a utc.Time.
func (d Duration) Length() utc.Time { return utc.Time(d.Milliseconds()) }

// Bytes is a size such as "12GiB".
type Bytes struct{ N int64 }

// UnmarshalText implements encoding.TextUnmarshaler.
func (b *Bytes) UnmarshalText(text []byte) error {
	n, err := humanize.ParseBytes(string(text))
	if err != nil || strings.Contains(string(text), ",") || !strings.ContainsAny(string(text), "Bb") {
		return fmt.Errorf(`%q is not a size; write it like "12GiB"`, text)
	}
	b.N = int64(n)
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (b Bytes) MarshalText() ([]byte, error) { return []byte(humanize.IBytes(uint64(b.N))), nil }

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

// Glob matches names. `*` stands for any text, `/` included, and `?` for one character.
// Brackets stand for themselves, since job names are full of them.
type Glob string

var literals = strings.NewReplacer("/", "\x00", "[", `\[`, `\`, `\\`)

// Match reports whether the glob matches the whole name.
func (g Glob) Match(name string) bool {
	if !strings.ContainsAny(string(g), "*?") {
		return string(g) == name
	}
	matched, _ := path.Match(literals.Replace(string(g)), strings.ReplaceAll(name, "/", "\x00")) // escaped, so well formed
	return matched
}

// Globs matches what any of them does.
type Globs []Glob

// Match reports whether some glob matches the whole name.
func (gs Globs) Match(name string) bool {
	return slices.ContainsFunc(gs, func(g Glob) bool { return g.Match(name) })
}
