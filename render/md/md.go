// Package md puts text into GitHub's markdown so that it stays text: no markup, link, mention or hidden marker.
package md

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// zeroWidthSpace breaks a sign that no escape can disarm, and is invisible to the reader.
const zeroWidthSpace = "\u200b"

// proseEscapes disarms all that means something in a paragraph, except underscores.
var proseEscapes = strings.NewReplacer(
	// A line break would end a table's row, or start a list or a heading.
	"\r\n", " ",
	"\n", " ",
	"\r", " ",
	// Markdown, with GitHub's tables and mathematics, and Jekyll's templates.
	`\`, `\\`,
	"`", "\\`",
	"*", `\*`,
	"[", `\[`,
	"]", `\]`,
	"|", `\|`,
	"~", `\~`,
	"$", `\$`,
	"{", `\{`,
	// HTML.
	"<", "&lt;",
	">", "&gt;",
	"&", "&amp;",
	// What GitHub links by itself: addresses, mentions and issue numbers.
	"://", `\://`,
	"www.", `www\.`,
	"@", "@"+zeroWidthSpace,
	"#", "#"+zeroWidthSpace,
)

// outerUnderscores are those that can be emphasis. One inside a word cannot.
var outerUnderscores = regexp.MustCompile(`\b_+|_+\b`)

const brokenBraces = "{" + zeroWidthSpace + "{" + zeroWidthSpace

// sourceEscapes disarms what programs look for in the source of a text, and so find even inside a code span.
var sourceEscapes = strings.NewReplacer(
	"\r\n", " ",
	"\n", " ",
	"\r", " ",
	// The markers of almanac's own posts.
	"<!--", "<!"+zeroWidthSpace+"--",
	"[ci]", "[ci"+zeroWidthSpace+"]",
	// A command to the runner.
	"##[", "##"+zeroWidthSpace+"[",
	// Jekyll's templates.
	"{{", brokenBraces,
	"{%", "{"+zeroWidthSpace+"%",
)

var mentionEscapes = strings.NewReplacer(
	"@", "@"+zeroWidthSpace,
	"#", "#"+zeroWidthSpace,
)

// Text escapes prose for a paragraph or a table's cell.
func Text(text string) string {
	if isPlain(text, " %()+,-/;=") {
		return text
	}
	text = proseEscapes.Replace(text)
	if !strings.Contains(text, "_") { // most text has none, and the pattern is slow
		return text
	}
	return outerUnderscores.ReplaceAllStringFunc(text, func(underscores string) string {
		return strings.Repeat(`\_`, len(underscores))
	})
}

// isPlain reports whether a text has only letters, digits and some harmless signs. Most has, and escaping is slow.
func isPlain(text, harmless string) bool {
	for _, c := range []byte(text) {
		isInWord := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c >= utf8.RuneSelf
		if !isInWord && strings.IndexByte(harmless, c) < 0 {
			return false
		}
	}
	return true
}

// Code makes a code span of one line. It is empty for blank text.
func Code(text string) string {
	if !isPlain(text, " %()+,-/;=.:_") {
		text = sourceEscapes.Replace(text)
	}
	if strings.TrimSpace(text) == "" {
		return ""
	}
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	// Spaces keep a backtick or a backslash away from the fence. Markdown does not show them.
	if len(fence) > 1 || strings.HasSuffix(text, `\`) {
		text = " " + text + " "
	}
	return fence + text + fence
}

// Block makes a block of code that can be pasted. So it keeps {{ whole, and tells Jekyll to leave that alone.
func Block(language string, lines []string) string {
	escaped := make([]string, len(lines))
	for i, line := range lines {
		escaped[i] = strings.ReplaceAll(sourceEscapes.Replace(line), brokenBraces, "{{")
		escaped[i] = strings.ReplaceAll(escaped[i], "{%", "{"+zeroWidthSpace+"%")
	}
	text := strings.Join(escaped, "\n")
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	block := fence + language + "\n" + text + "\n" + fence
	if !strings.Contains(text, "{{") {
		return block
	}
	return "<!-- {% raw %} -->\n" + block + "\n<!-- {% endraw %} -->"
}

// Cell makes a code span for a table, where a pipe would end the cell even inside one.
func Cell(text string) string { return strings.ReplaceAll(Code(text), "|", `\|`) }

// Title makes text safe for an issue's title, which is not markdown but can mention and link.
func Title(text string) string { return mentionEscapes.Replace(sourceEscapes.Replace(text)) }
