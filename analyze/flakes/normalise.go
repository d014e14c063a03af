package flakes

import (
	"regexp"
	"strings"

	"almanac/internal/clean"
)

// NoMessage is the pattern of misses whose report gave no text. They are not one cause.
const NoMessage = "(the report gives no message)"

const longestPattern = 200

var (
	temporaryPath = regexp.MustCompile(`(?:/private)?/(?:tmp|var/folders)/[^\s'":]*|[A-Z]:\\[^\s'"]*\\Temp\\[^\s'"]*`)
	// A UUID, an address, or a hash: seven or more hexadecimal digits with both letters and figures among them.
	identifier = regexp.MustCompile(`(?i)\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b` +
		`|\b0x[0-9a-f]+\b` +
		`|\b[0-9a-f]*(?:\d[a-f]|[a-f]\d)[0-9a-f]{5,}\b`)
	numberOrTime = regexp.MustCompile(`\d+(?:[.,:T-]\d+)*`)
	// A Go test's file and line, and a Rust test's thread, name the test and not the cause.
	location = regexp.MustCompile(`^(?:[\w./-]+\.go:\d+: *|thread '.*' (?:\(\d+\) )?panicked at \S+:$)`)
)

// Normalise reduces a message to its first line, without numbers, ids and temporary paths.
// The patterns are slow, so each is tried only on a line that has what it needs.
func Normalise(message string) string {
	for line := range strings.Lines(message) {
		line = strings.TrimSpace(line)
		if strings.Contains(line, ".go:") || strings.HasPrefix(line, "thread '") {
			line = location.ReplaceAllString(line, "")
		}
		line = strings.Join(strings.Fields(line), " ")
		if line == "" {
			continue
		}
		if mayHaveTemporaryPath(line) {
			line = temporaryPath.ReplaceAllString(line, "TMP")
		}
		if mayHaveIdentifier(line) {
			line = identifier.ReplaceAllString(line, "ID")
		}
		if strings.ContainsAny(line, "0123456789") {
			line = numberOrTime.ReplaceAllString(line, "N")
		}
		return clean.Cut(line, longestPattern)
	}
	return NoMessage
}

func mayHaveTemporaryPath(line string) bool {
	return strings.Contains(line, "/tmp/") ||
		strings.Contains(line, "/var/folders/") ||
		strings.Contains(line, `\Temp\`)
}

func mayHaveIdentifier(line string) bool {
	const shortestHash = 7
	digits := 0 // hexadecimal ones, in a row
	for _, c := range []byte(line) {
		if '0' <= c && c <= '9' || 'a' <= c && c <= 'f' || 'A' <= c && c <= 'F' {
			digits++
		} else {
			digits = 0
		}
		if digits == shortestHash {
			return true
		}
	}
	return strings.Contains(line, "0x") || strings.Contains(line, "0X")
}
