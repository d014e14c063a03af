// Package terminal writes answers as plain text, for a person at a terminal. It judges nothing.
package terminal

import (
	"fmt"
	"strings"
	"unicode"

	"almanac/internal/collect"
	"almanac/internal/words"
)

// text is an answer under construction.
type text struct {
	strings.Builder
}

// line adds one line. Text from CI can neither break it, nor move the cursor, nor turn the direction of writing.
func (t *text) line(format string, args ...any) {
	harmless := func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return ' '
		}
		return r
	}
	t.WriteString(strings.TrimRight(strings.Map(harmless, fmt.Sprintf(format, args...)), " ") + "\n")
}

// heading begins a paragraph.
func (t *text) heading(format string, args ...any) {
	t.line("")
	t.line(format, args...)
}

// list adds an indented line for each of the first few items, and says how many more there are.
func list[T any](t *text, items []T, most int, describe func(T) string) {
	if len(items) == most+1 { // the last takes no more room than saying that it is there
		most++
	}
	for _, item := range collect.First(items, most) {
		t.line("  %s", describe(item))
	}
	if len(items) > most {
		t.line("  and %s more", words.Int(len(items)-most))
	}
}
