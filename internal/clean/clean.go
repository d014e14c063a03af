// Package clean makes text from CI fit to store and show: valid UTF-8, with no control
// characters and nothing shaped like a credential.
package clean

import (
	"regexp"
	"slices"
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

const mask = "***"

type shape struct {
	hints   []string // in lower case; the pattern is tried only if the text has one
	pattern *regexp.Regexp
}

// The first group of a pattern is kept. These shapes are safe to mask even in a name.
var tokenShapes = []shape{
	{[]string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"}, regexp.MustCompile(`()(?:gh[pousr]_[A-Za-z0-9]{20,}|ghs_\d+_[\w.-]{20,}|github_pat_\w{30,})`)},
	{[]string{"akia", "asia"}, regexp.MustCompile(`()A[KS]IA[A-Z0-9]{16}`)},
	{[]string{"xox", "glpat-", "pypi-", "aiza"}, regexp.MustCompile(`()(?:xox[abeprs]-[\w-]{10,}|glpat-[\w-]{20,}|pypi-Ag[\w-]{40,}|AIza[\w-]{35})`)},
	{[]string{"sk-", "k_live_", "npm_"}, regexp.MustCompile(`()\b(?:sk-[\w-]*[A-Za-z0-9]{24}[\w-]*|[sr]k_live_\w{16,}|npm_[A-Za-z0-9]{36})`)},
	{[]string{"eyj"}, regexp.MustCompile(`()eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)?`)},
	{[]string{"://"}, regexp.MustCompile(`(://[^\s/:@"]*:)[^\s/@"]+(@)`)},
	{[]string{"sig=", "signature="}, regexp.MustCompile(`(?i)([?&;](?:sig|[\w-]*signature)=)[^\s&"'\\]+`)},
	{[]string{"private key"}, regexp.MustCompile(`()-----BEGIN [A-Z ]*PRIVATE KEY[^"]*`)},
}

// In a name these would merge tests that differ only in a parameter.
var assignmentShapes = []shape{
	{[]string{"bearer ", "basic ", "authorization"}, regexp.MustCompile(`(?i)(authorization["']?\s*[:=]\s*["']?(?:\w+ )?|\bbearer )[\w.~+/=-]{8,}`)},
	{[]string{"passw", "secret", "token", "key"}, regexp.MustCompile(`(?i)((?:passw(?:or)?d|secret|token|(?:api|access|secret|account|private)[_-]?key)["']?\s*(?:=>?|:)\s*["']?)[^\s"',;&=]{6,}=*`)},
}

var terminalCodes = regexp.MustCompile("\x1b\\[[0-9;?]*[A-Za-z]")

// hintPairs marks the first two letters of each hint, in either case. Most names have none, and cost one pass.
var hintPairs = func() (pairs [1 << 14]bool) {
	for _, s := range slices.Concat(tokenShapes, assignmentShapes) {
		for _, hint := range s.hints {
			pairs[pairAt(hint, 0)] = true
		}
	}
	return pairs
}()

func pairAt(text string, i int) int { return int(text[i]&0x7f|0x20)<<7 | int(text[i+1]&0x7f|0x20) }

func hinted(text string, shapes []shape) (found []*regexp.Regexp) {
	for i := range max(len(text)-2, 0) {
		if !hintPairs[pairAt(text, i)] {
			continue
		}
		for _, s := range shapes {
			for _, hint := range s.hints {
				if text[i]|0x20 == hint[0] && strings.EqualFold(text[i:min(i+len(hint), len(text))], hint) && !slices.Contains(found, s.pattern) {
					found = append(found, s.pattern)
				}
			}
		}
	}
	return found
}

func masked(text string, shapes []shape) string {
	for _, pattern := range hinted(text, shapes) {
		text = pattern.ReplaceAllString(text, "${1}"+mask+"${2}")
	}
	return text
}

// Secrets masks whatever has the shape of a token or a key, and changes nothing else.
func Secrets(text string) string { return masked(text, tokenShapes) }

// Name cleans a name of one line.
func Name(text string) string { return Cut(Secrets(printable(text, ' ')), MaxName) }

// Message cleans a failure message, and keeps its start.
func Message(text string) string {
	text = Cut(strings.TrimSpace(text), MessageInput)
	text = printable(strings.ReplaceAll(text, "\r\n", "\n"), '\n')
	return Cut(strings.TrimSpace(masked(Secrets(text), assignmentShapes)), MaxMessage)
}

func printable(text string, newline rune) string {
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

// Cut shortens text to at most limit bytes, ending it with an ellipsis if any was lost.
func Cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len("…")], "") + "…"
}
