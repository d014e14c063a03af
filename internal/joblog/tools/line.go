package tools

import (
	"bytes"
	"strings"
)

// ErrorMark starts a line that the runner shows as an error.
const ErrorMark = "##[error]"

// Line is one line of a step's output, without timestamp or colours, and with a space for each tab.
type Line struct {
	// Raw is the whole line.
	Raw string
	// Text is what the tool itself printed: Raw without ErrorMark and without the prefixes of wrappers.
	Text string
	// Number counts the step's lines. Lines that say nothing are left out, so numbers have gaps.
	Number int
	// Marked reports whether the line had ErrorMark.
	Marked bool
}

// wrapperPrefix matches what other programs put before each line of a tool's output.
var wrapperPrefix = pattern(`^(?:` + strings.Join([]string{
	`#\d+ \d+\.\d+`,      // buildx
	`\d+\.\d{2,3}`,       // buildx, repeating the stage that failed
	`[\w.-]+[-_]\d+ +\|`, // Docker Compose
	` +\[(?:junit|junitlauncher|javac|exec|java|testng)\]`, // Ant
	`\[ant:\w+\]`,                      // Ant inside Gradle
	`\d+:`,                             // ctest --verbose
	`(?:➤ YN0000: \[|\[@)[\w@/.-]+\]:`, // Yarn's workspaces
	`\[\d\]`,                           // concurrently
	`(?:\.|[\w.-]+/[\w./-]+) (?:build|test|lint|type|check|e2e|cov|ci|post|pre|install)[\w:-]*:`, // pnpm --recursive
	`@[\w.-]+/[\w.-]+(?::[\w:-]+)?:`,                               // Turborepo and Lerna, with a scoped package
	`[a-z][\w.-]*:(?:build|test|lint|typecheck|check|e2e)[\w:-]*:`, // Turborepo
	`\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?Z?\]?`,   // a clock
}, "|") + `)(?: |$)`)

// mavenPrefix matches the milliseconds, the thread or the module that Maven can put before a line's level.
var mavenPrefix = pattern(`^(\d+ |\[[a-z][\w.-]*\] )\[(?:ERROR|INFO|WARN)`)

// NewLine takes the marks and prefixes off a line.
func NewLine(raw string, number int) Line {
	text, marked := strings.CutPrefix(raw, ErrorMark)
	if mayHavePrefix(text) {
		if match := mavenPrefix.Find(text); match != nil {
			text = text[len(match[1]):]
		} else if match := wrapperPrefix.Find(text); match != nil {
			text = text[len(match[0]):]
		}
	}
	return Line{Raw: raw, Text: text, Number: number, Marked: marked}
}

// mayHavePrefix spares most lines the search: a prefix starts with a digit or a sign, or ends in a colon or a bar.
func mayHavePrefix(text string) bool {
	trimmed := strings.TrimLeft(text, " ")
	if trimmed == "" {
		return false
	}
	if strings.IndexByte("#[@0123456789", trimmed[0]) >= 0 {
		return true
	}
	first, rest, _ := strings.Cut(text, " ")
	second, _, _ := strings.Cut(strings.TrimLeft(rest, " "), " ")
	return first != "" && (strings.HasSuffix(first, ":") || strings.HasSuffix(second, ":") || second == "|")
}

// IsIndented reports whether the Text of a line with this Raw is sure to be indented. Ant indents its own prefix.
func IsIndented(raw []byte) bool {
	trimmed := bytes.TrimLeft(raw, " ")
	return len(trimmed) > 0 && len(trimmed) < len(raw) && trimmed[0] != '['
}

// Trimmed is the text without its indentation.
func (l Line) Trimmed() string { return strings.TrimSpace(l.Text) }

func (l Line) indent() int { return len(l.Text) - len(strings.TrimLeft(l.Text, " ")) }
