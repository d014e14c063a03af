package testreport

import (
	"errors"
	"fmt"
)

// Limits on one report, and on all those of one artifact together. They are far above what real suites produce, and
// low enough that reading an artifact and storing it take under 1 GiB.
const (
	MaxToken = 128 << 20 // bytes in one line, tag or text
	MaxDepth = 256
	MaxCases = 750_000
	// MaxHeld is the bytes of names and messages that are kept in memory. Storing them takes several times as much.
	MaxHeld = 64 << 20
	// MaxValues is the values in one JSON text that is parsed whole. Each takes a hundred times its size in memory.
	MaxValues = 1_000_000
)

// MaxMessages is how many failures of one artifact keep their text. It bounds a day on which everything failed.
const MaxMessages = 250

// ErrLimit marks input that was refused for its size or nesting.
var ErrLimit = errors.New("refused")

// The refusals.
var (
	ErrTooManyCases  = fmt.Errorf("%w: more than %d tests", ErrLimit, MaxCases)
	ErrTooMuchText   = fmt.Errorf("%w: its names and messages take more than %d MiB", ErrLimit, MaxHeld>>20)
	ErrTooManyValues = fmt.Errorf("%w: one JSON text has more than %d values", ErrLimit, MaxValues)
)

// Hold notes that a parser keeps one more thing, with so many bytes of text, until the report's end.
func (r *Report) Hold(bytes int) {
	const overhead = 32 // so that things with no text count too
	r.Held += overhead + bytes
}

// CheckHeld refuses a report that holds too much.
func (r *Report) CheckHeld() error {
	if r.Held > MaxHeld {
		return ErrTooMuchText
	}
	return nil
}

// CheckValues refuses a JSON text with more than MaxValues values, without parsing it.
func CheckValues(text []byte) error {
	if len(text) <= MaxValues {
		return nil
	}
	values := 0
	inString := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case !inString && (c == ',' || c == '[' || c == '{'):
			values++
		}
	}
	if values > MaxValues {
		return ErrTooManyValues
	}
	return nil
}
