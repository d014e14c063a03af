// Package clean makes text from CI fit to store and show: valid UTF-8, with no control
// characters and nothing shaped like a credential.
package clean

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Limits on stored text, in bytes.
const (
	MaxName    = 4096
	MaxMessage = 600
	// MessageInput is how much of a message is worth passing to Message. It is larger than
	// MaxMessage, so that a credential across the cut is still recognised.
	MessageInput = 2048
)

// Name cleans the name of a thing, such as a test or a job, and puts it on one line. It masks less than Line:
// a value that is known as a secret only by the word before it, as in "password=wrong", must also look random.
//
// A name that loses a secret or its end gains a tag such as " #5f0c91ab", made from the whole name. Names that
// differed only in the lost part so stay apart. The tag is too short to give a token away, but it can confirm
// a guess at a weak password, so use Line for text that identifies nothing.
func Name(text string) string {
	whole := printable(text, ' ')
	masked := maskSecrets(whole, identifier)
	if masked == whole && len(whole) <= MaxName {
		return whole
	}
	digest := sha256.Sum256([]byte(whole))
	tag := fmt.Sprintf(" #%x", digest[:4])
	return Cut(masked, MaxName-len(tag)) + tag
}

// Line cleans text that is only shown, such as a title or a line of a log, and puts it on one line.
// It keeps its indentation and its length.
func Line(text string) string {
	return Secrets(printable(text, ' '))
}

// Message cleans a failure message, and keeps its start.
func Message(text string) string {
	text = Cut(strings.TrimSpace(text), MessageInput)
	text = printable(strings.ReplaceAll(text, "\r\n", "\n"), '\n')
	return Cut(strings.TrimSpace(Secrets(text)), MaxMessage)
}

var terminalCodes = regexp.MustCompile("\x1b\\[[0-9;?]*[A-Za-z]")

// printable removes terminal colours, writes every line break as newline, and replaces what cannot be shown.
func printable(text string, newline rune) string {
	if isPlainASCII(text) {
		return text
	}
	if strings.Contains(text, "\x1b") {
		text = terminalCodes.ReplaceAllString(text, "")
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r >= ' ' && r <= '~':
			return r
		case r == '\n' || r == '\r' || r == '\u2028' || r == '\u2029':
			return newline
		case r == '\t':
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == 0xFFFE || r == 0xFFFF:
			return utf8.RuneError
		}
		return r
	}, text)
}

func isPlainASCII(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

// Cut shortens text to at most limit bytes, ending it with an ellipsis if any was lost.
func Cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len("…")], "") + "…"
}
