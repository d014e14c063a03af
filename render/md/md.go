// Package md puts text into GitHub's markdown so that it stays text: no markup, link, mention or hidden marker.
package md

import (
	"regexp"
	"strings"
)

const zeroWidthSpace = "\u200b"

var (
	escapes = strings.NewReplacer(
		"\r\n", " ", "\n", " ", "\r", " ", `\`, `\\`, "`", "\\`", "*", `\*`, "[", `\[`, "]", `\]`, "<", "&lt;", ">", "&gt;", "&", "&amp;",
		"|", `\|`, "~", `\~`, "$", `\$`, "{", `\{`, "://", `\://`, "www.", `www\.`, "@", "@"+zeroWidthSpace, "#", "#"+zeroWidthSpace)
	// An underscore inside a word is not emphasis.
	outerUnderscores = regexp.MustCompile(`\b_+|_+\b`)
	// Markers are found by searching a comment's source, and a runner or Jekyll acts on its own signs, whatever markdown makes of them.
	inert = strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ", "<!--", "<!"+zeroWidthSpace+"--", "[ci]", "[ci"+zeroWidthSpace+"]",
		"##[", "##"+zeroWidthSpace+"[", "{{", "{"+zeroWidthSpace+"{"+zeroWidthSpace, "{%", "{"+zeroWidthSpace+"%")
)

// Text escapes prose for a paragraph or a table's cell.
func Text(text string) string {
	if text = escapes.Replace(text); strings.Contains(text, "_") {
		text = outerUnderscores.ReplaceAllStringFunc(text, func(run string) string { return strings.Repeat(`\_`, len(run)) })
	}
	return text
}

// Code makes a code span of one line.
func Code(text string) string {
	if text = inert.Replace(text); strings.TrimSpace(text) == "" {
		return ""
	}
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 || strings.HasSuffix(text, `\`) {
		text = " " + text + " "
	}
	return fence + text + fence
}

// Cell makes a code span for a table, where a pipe would end the cell even inside one.
func Cell(text string) string { return strings.ReplaceAll(Code(text), "|", `\|`) }

// Title makes text safe for an issue's title, which is not markdown but can mention and link.
func Title(text string) string {
	return strings.NewReplacer("@", "@"+zeroWidthSpace, "#", "#"+zeroWidthSpace).Replace(inert.Replace(text))
}
