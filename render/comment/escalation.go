package comment

import (
	"fmt"
	"strings"

	"almanac/analyze/verdict"
	"almanac/render/doc"
	"almanac/render/md"
)

// EscalationKey is the marker that starts the issue of a nightly suite.
func EscalationKey(suite string) string { return "<!-- nightly-escalation-key: " + suite + " -->" }

// EscalationEvent is a marker for what a post about a nightly reports, so that it is reported once.
func EscalationEvent(b *verdict.Backstop) string {
	return "<!-- nightly-escalation-event: " + doc.Slug(string(b.Status), b.Reason) + " -->"
}

// Escalation reports a nightly's latest night.
func Escalation(b *verdict.Backstop, links Links) string {
	var text strings.Builder
	text.WriteString(EscalationKey(b.Workflow) + "\n")
	text.WriteString(EscalationEvent(b) + "\n")
	fmt.Fprintf(&text, "The nightly %s: **%s**. %s", md.Code(b.Workflow), b.Status, md.Text(b.Reason))
	if len(b.Nights) > 0 {
		latest := b.Nights[len(b.Nights)-1]
		fmt.Fprintf(&text, " The latest is %s.", links.run(latest.RunID))
	}
	text.WriteString("\n")
	return text.String()
}
