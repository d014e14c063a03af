package joblog

import (
	"regexp"
	"strings"

	"almanac/internal/joblog/tools"
)

// comparison matches the words of an assertion. A test that expects an error quotes it, and has not suffered it.
var comparison = regexp.MustCompile(`(?i)assert|\bexpect|\bwant(?:ed)?\b|\bshould\b|\bto (?:equal|be|contain|match)\b`)

// namesServer matches a sign that a network error involved another machine. A bare "connection reset" in a test mostly
// comes from the server that it tests.
var namesServer = regexp.MustCompile(`https://|[:= ]443\b|TLS|[Rr]esolv|name resolution|EAI_AGAIN|no such host`)

// ExplainMessage applies the user's rules, and then the rules for infrastructure, to the message of a failed test. The
// explanation has a kind, a label, a headline and a key. If no rule applies, the failure is the test's own, and found
// is false. A user's rule can give any kind, so ask the kind whether it is infrastructure.
func ExplainMessage(message string, rules []Rule) (e Explanation, found bool) {
	var lines []tools.Line
	for text := range strings.Lines(message) {
		text = strings.TrimRight(text, "\r\n")
		lines = append(lines, tools.Line{Raw: text, Text: text})
	}
	for _, rule := range rules {
		for _, line := range lines {
			if rule.matches(line) {
				return rule.explain(line), true
			}
		}
	}
	matches, _ := matchLines(lines, nil)
	for i, m := range matches {
		if m.Kind == Network && !namesServer.MatchString(message) {
			continue
		}
		if m.Role == tools.Cause && m.Kind.Infrastructure() && !comparison.MatchString(message) {
			said := headline(lines[i].Text)
			return Explanation{Kind: m.Kind, Label: m.label(), Headline: said, Key: Key(m.Kind, said)}, true
		}
	}
	return Explanation{}, false
}
