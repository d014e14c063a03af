package comment

import (
	"fmt"
	"strings"

	"almanac/render/md"
)

// SweepMarker is in every comment of the sweep.
const SweepMarker = "<!-- almanac-sweep-v1 -->"

// SweepFingerprint is a marker for the watch on one head, so that it is posted once.
func SweepFingerprint(pull int, head string) string {
	return fmt.Sprintf("<!-- ci-sweep-fingerprint: pr#%d@%s -->", pull, head)
}

// IsVerdict reports whether a comment gives a verdict, on any head.
func IsVerdict(body string) bool { return verdictLine.MatchString(body) }

// Watch is the sweep's comment on a head whose last verdict is "running", although all its runs have ended.
// It takes how many runs those are, and the workflows among them that were cancelled.
func Watch(pull int, head string, runs int, cancelled []string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "[ci-sweep] stale-running watch for pr#%d @%s\n\n", pull, head)
	text.WriteString(SweepMarker + "\n")
	text.WriteString(SweepFingerprint(pull, head) + "\n")
	text.WriteString("This is not a verdict. ")
	fmt.Fprintf(&text, "All %d runs on this head have ended, but its last verdict says that they have not.\n", runs)
	for _, workflow := range cancelled {
		fmt.Fprintf(&text, "- %s was cancelled\n", md.Code(workflow))
	}
	text.WriteString("\nRe-run a workflow on this head to get a verdict.\n")
	return text.String()
}
