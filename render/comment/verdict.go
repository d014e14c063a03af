// Package comment writes the issues and comments that almanac posts, and reads their markers back.
package comment

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"almanac/analyze/verdict"
	"almanac/internal/collect"
	"almanac/render/md"
)

// The markers by which a post is found again.
const (
	VerdictMarker  = "<!-- almanac-verdict-v1 -->"
	IncidentMarker = "<!-- almanac-main-incident-v1 -->"
	SweepMarker    = "<!-- almanac-sweep-v1 -->"
)

// Evidence is what a verdict rests on. Its fields are in the order of their keys.
type Evidence struct {
	NotObserved []string        `json:"conditional_gates_not_observed,omitempty"`
	Head        string          `json:"head"`
	Labels      []string        `json:"labels"`
	Runs        map[string]*Run `json:"runs"` // by workflow; nil if none matches yet
	State       verdict.Verdict `json:"state"`
}

// Run is the run that counts for a workflow.
type Run struct {
	Conclusion *string `json:"conclusion"`
	URL        string  `json:"html_url"`
	ID         int64   `json:"id"`
	Attempt    int32   `json:"run_attempt"`
	Status     string  `json:"status"`
}

// Fingerprint is one line that differs whenever the evidence does. encoding/json escapes ">", so no label can end it.
func (e *Evidence) Fingerprint() string {
	text, _ := json.Marshal(e) // it holds only strings and numbers
	return "<!-- evidence: " + string(text) + " -->"
}

// Reporter is the workflow run that posts a verdict.
type Reporter struct{ Repo, RunID, Attempt string }

var verdictProse = map[verdict.Verdict]string{
	verdict.Green:      "Every required workflow passed on this head.",
	verdict.Red:        "A required workflow failed on this head.",
	verdict.Running:    "There is no verdict on this head yet. The code is not at fault.",
	verdict.InfraError: "A required workflow was cancelled and none failed. The code is not at fault; re-run it.",
}

// Verdict is the comment that gives a head's verdict.
func Verdict(e *Evidence, by Reporter) string {
	var text strings.Builder
	fmt.Fprintf(&text, "[ci] %s @%s on github-actions\n\n%s\n%s\n\n", e.State, e.Head, VerdictMarker, verdictProse[e.State])
	for _, name := range collect.SortedKeys(e.Runs) {
		if r := e.Runs[name]; r == nil {
			fmt.Fprintf(&text, "- %s: no run matches yet\n", md.Text(name))
		} else {
			fmt.Fprintf(&text, "- %s: %s/%s (%s, attempt %d)\n", md.Text(name), r.Status, *cmp.Or(r.Conclusion, new("none")), r.URL, r.Attempt)
		}
	}
	fmt.Fprintf(&text, "\n%s\n\nVerdict-Role: ci\nVerdict-Account-Class: bot\nVerdict-Session: github-actions-%s\nVerdict-Repo: %s\n"+
		"Verdict-Head: %s\nVerdict-Host: github-actions\nVerdict-Attempt: %s\nVerdict-Contract-Version: 1\n",
		e.Fingerprint(), cmp.Or(by.RunID, "local"), by.Repo, e.Head, cmp.Or(by.Attempt, "1"))
	return text.String()
}

var (
	firstLine   = regexp.MustCompile(`^\[ci\] (green|red|running|infra-error|no suite) @([0-9a-f]{40})\b`)
	fingerprint = regexp.MustCompile(`(?m)^<!-- evidence: .* -->`)
)

// VerdictOn is the state that a comment gives to a head, or "" if it is no verdict on that head.
func VerdictOn(head, body string) verdict.Verdict {
	if m := firstLine.FindStringSubmatch(strings.TrimLeft(strings.TrimPrefix(body, IncidentMarker), "\r\n")); m != nil && m[2] == head {
		return verdict.Verdict(m[1])
	}
	return ""
}

// FingerprintIn is the fingerprint line of a post, or "".
func FingerprintIn(body string) string { return fingerprint.FindString(body) }

// SweepFingerprint identifies the watch on one head.
func SweepFingerprint(pull int, head string) string {
	return fmt.Sprintf("<!-- ci-sweep-fingerprint: pr#%d@%s -->", pull, head)
}

// Watch is the sweep's comment on a head that was left at running.
func Watch(pull int, head string, runs int, cancelled []string) string {
	text := fmt.Sprintf("[ci-sweep] stale-running watch for pr#%d @%s\n\n%s\n%s\nThis is not a verdict. All %d runs on this head have ended, but its last verdict says that they have not.",
		pull, head, SweepMarker, SweepFingerprint(pull, head), runs)
	for _, workflow := range cancelled {
		text += "\n- " + md.Code(workflow) + " was cancelled"
	}
	return text + "\n\nRe-run a workflow on this head to get a verdict.\n"
}
