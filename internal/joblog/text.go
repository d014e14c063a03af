package joblog

import (
	"bytes"
	"strings"

	"almanac/internal/utc"
)

const (
	byteOrderMark = "\ufeff"
	escape        = 0x1b
	// secondsLength is the length of a timestamp up to its seconds, and stampLength that of the runner's whole one.
	secondsLength = len("2006-01-02T15:04:05")
	stampLength   = len("2006-01-02T15:04:05.1234567Z")
	// longestLine is how much of a line rules see: its start and its end.
	longestLine = 3000
)

// IsLog reports whether a file that starts with these bytes is a job's log: its first line has the runner's timestamp,
// or one of its lines has the runner's marks.
func IsLog(start []byte) bool {
	if stamp, _ := splitStamp(start); len(stamp) > 0 {
		return true
	}
	content := bytes.TrimLeft(start, byteOrderMark+" \t\r\n")
	if hasPrefix(content, "<") || hasPrefix(content, "{") {
		return false
	}
	for line := range bytes.Lines(start) {
		_, text := splitStamp(line)
		if hasPrefix(text, "##[group]") || hasPrefix(text, "##[error]") {
			return true
		}
	}
	return false
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

// splitStamp parts a line into the runner's timestamp, if it has one, and the rest.
func splitStamp(line []byte) (stamp, text []byte) {
	if hasPrefix(line, byteOrderMark) {
		line = line[len(byteOrderMark):]
	}
	if len(line) <= secondsLength || line[4] != '-' || line[10] != 'T' || line[16] != ':' {
		return nil, line
	}
	length := stampLength
	if len(line) < length || line[length-1] != 'Z' {
		rest := bytes.TrimLeft(line[secondsLength:], ".0123456789")
		if !hasPrefix(rest, "Z") {
			return nil, line
		}
		length = len(line) - len(rest) + 1
	}
	if len(line) > length && line[length] == ' ' {
		return line[:length], line[length+1:]
	}
	return line[:length], line[length:]
}

func wholeSeconds(stamp []byte) string { return string(stamp[:secondsLength]) + "Z" }

// parseStamp gives the unknown time for anything but a timestamp.
func parseStamp(stamp string) utc.Time {
	var at utc.Time
	if stamp == "" || at.UnmarshalJSON([]byte(`"`+stamp+`"`)) != nil {
		return 0
	}
	return at
}

// plainText puts text into buffer without its terminal codes.
func plainText(buffer, text []byte) []byte {
	plain := buffer[:0]
	for at := bytes.IndexByte(text, escape); at >= 0; at = bytes.IndexByte(text, escape) {
		plain = append(plain, text[:at]...)
		text = text[at:]
		for len(text) > 0 && text[0] == escape {
			text = text[codeLength(text):]
		}
	}
	return append(plain, text...)
}

// replaceTabs turns each tab of text into a space.
func replaceTabs(text []byte) {
	for at := bytes.IndexByte(text, '\t'); at >= 0; at = bytes.IndexByte(text, '\t') {
		text[at] = ' '
		text = text[at:]
	}
}

// codeLength is the length of the terminal code that text starts with.
func codeLength(text []byte) int {
	if len(text) < 2 {
		return len(text)
	}
	switch text[1] {
	case '[': // a colour or a movement, which a letter ends
		for i := 2; i < len(text); i++ {
			if text[i] >= '@' {
				return i + 1
			}
		}
		return len(text)
	case ']': // a link or a title, which a bell or another code ends
		if end := bytes.IndexAny(text[2:], "\a\x1b"); end >= 0 {
			return end + 2
		}
		return 2
	case '(':
		return min(len("\x1b(B"), len(text))
	case '\\':
		return 2
	}
	return 1
}

// printedText is a line as rules see it: without terminal codes or trailing space, and with spaces for tabs.
func printedText(text []byte) string {
	plain := plainText(make([]byte, 0, min(len(text), longestLine)), text)
	for i, b := range plain {
		if b < ' ' {
			plain[i] = ' '
		}
	}
	return shorten(string(bytes.TrimRight(plain, " ")), longestLine)
}

// shorten cuts whole words out of the middle of a text that is longer than limit bytes. Tools put the cause at either
// end of a long line. No part of a word stays, because a part of a secret would no longer be recognised.
func shorten(text string, limit int) string {
	const ellipsis = " … "
	if len(text) <= limit {
		return text
	}
	tailLength := limit / 3
	head := text[:limit-tailLength-len(ellipsis)]
	if space := strings.LastIndexByte(head, ' '); space > len(head)/2 {
		head = head[:space]
	} else {
		head = strings.TrimRightFunc(head, isTokenCharacter)
	}
	_, tail, _ := strings.Cut(text[len(text)-tailLength:], " ")
	return strings.TrimRight(strings.ToValidUTF8(head, "")+ellipsis+tail, " ")
}

// isTokenCharacter reports whether r can be part of a token or a key.
func isTokenCharacter(r rune) bool {
	return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || strings.ContainsRune("+/=_-", r)
}
