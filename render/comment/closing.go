package comment

import (
	"fmt"
	"strings"

	"almanac/analyze/flakes"
	"almanac/internal/clean"
	"almanac/internal/collect"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render/doc"
	"almanac/render/md"
)

// closedMarker is the second line of an issue that almanac has closed, until it rewrites the issue.
const closedMarker = "<!-- almanac-closed-v1 -->"

// AsClosed is the body of a flake issue, with the mark that almanac closed it.
func AsClosed(body string) string {
	first, rest, _ := strings.Cut(body, "\n")
	return first + "\n" + closedMarker + "\n" + rest
}

// WasClosed reports whether a body has that mark.
func WasClosed(body string) bool {
	_, rest, _ := strings.Cut(body, "\n")
	return strings.HasPrefix(rest, closedMarker)
}

// ClosingMarker starts the comment that closes an issue with these marks, so that it is posted once.
func ClosingMarker(marks FlakeMarks) string {
	return "<!-- almanac-closing-v1 " + doc.Hash(marks.marker()) + " -->"
}

const closingFooter = "almanac reopens this issue if it happens again.\n"

// TestsMended gives the evidence that none of an issue's tests flakes any more.
func TestsMended(tests []*flakes.Test, marks FlakeMarks) string {
	var text strings.Builder
	text.WriteString(ClosingMarker(marks) + "\n")
	for _, test := range collect.First(tests, mostDescribedTests) {
		name := md.Code(clean.Cut(string(test.ID), longestIDInBody))
		fmt.Fprintf(&text, "- %s is **%s**. %s", name, test.State, md.Text(test.Explanation))
		if test.Quarantine != nil && test.Quarantine.Earned {
			text.WriteString(" It has earned its release: run `almanac quarantine --release` on it.")
		}
		if test.Allowlist != nil {
			text.WriteString(" It no longer needs to be on the allowlist.")
		}
		text.WriteString("\n")
	}
	if more := len(tests) - mostDescribedTests; more > 0 {
		fmt.Fprintf(&text, "- The same goes for %s.\n", words.Count(more, "more test"))
	}
	return text.String() + "\n" + closingFooter
}

// GoneQuiet gives the evidence that a flaky job or a recurring cause has stopped.
func GoneQuiet(last utc.Time, runsSince int, marks FlakeMarks) string {
	return fmt.Sprintf("%s\nThis last happened on %s. The repository has had at least %s since. %s",
		ClosingMarker(marks), last.Date(), words.Count(runsSince, "successful run"), closingFooter)
}
