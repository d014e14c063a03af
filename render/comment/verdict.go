package comment

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"almanac/analyze/branch"
	"almanac/analyze/failures"
	"almanac/analyze/history"
	"almanac/analyze/verdict"
	"almanac/internal/collect"
	"almanac/internal/words"
	"almanac/render/md"
)

// The markers of a verdict, and of the issue that stays open while the default branch is red.
const (
	VerdictMarker  = "<!-- almanac-verdict-v1 -->"
	IncidentMarker = "<!-- almanac-main-incident-v1 -->"
)

// Evidence is what a verdict rests on. Its fields, and those of Run, stay in the alphabetical order of their keys,
// because fingerprints are compared as text.
type Evidence struct {
	NotObserved []string        `json:"conditional_gates_not_observed,omitempty"`
	Head        string          `json:"head"`
	Labels      []string        `json:"labels"`
	Runs        map[string]*Run `json:"runs"` // by workflow; nil if none matches yet
	State       verdict.Verdict `json:"state"`
	// Colour follows from the rest.
	Colour history.Colour `json:"-"`
}

// Run is the run that counts for a workflow.
type Run struct {
	Conclusion *string `json:"conclusion"` // nil until it has ended
	// Correction says how it really ended, if GitHub's conclusion misleads.
	Correction string `json:"correction,omitempty"`
	URL        string `json:"html_url"`
	ID         int64  `json:"id"`
	// RedAttempts counts those that failed before it passed, and Retried the executions that passed only on a retry.
	// These and UnreadReports are known only on a green head.
	RedAttempts   int      `json:"red_attempts,omitempty"`
	Retried       int      `json:"retried,omitempty"`
	RetriedTests  []string `json:"-"`
	Attempt       int32    `json:"run_attempt"`
	Status        string   `json:"status"`
	UnreadReports bool     `json:"unread_reports,omitempty"`

	// Failures says why its jobs failed. FailingOnDefault has their suspects, if it is the default branch's run.
	Failures         []failures.FailedJob `json:"-"`
	FailingOnDefault []branch.FailingJob  `json:"-"`
}

// Fingerprint is a marker that differs whenever the evidence does.
// encoding/json escapes ">", so no label can end the marker early.
func (e *Evidence) Fingerprint() string {
	text, _ := json.Marshal(e) // strings and whole numbers cannot fail
	return "<!-- evidence: " + string(text) + " -->"
}

var fingerprintLine = regexp.MustCompile(`(?m)^<!-- evidence: .* -->`)

// FingerprintIn is the fingerprint of a post, or "".
func FingerprintIn(body string) string { return fingerprintLine.FindString(body) }

// Reporter is the workflow run that posts a verdict. Outside Actions, it has only a Repo.
type Reporter struct {
	Repo    string
	RunID   string
	Attempt string
}

var verdictSentences = map[verdict.Verdict]string{
	verdict.Green:      "Every required workflow passed on this head.",
	verdict.Red:        "A required workflow failed on this head.",
	verdict.Running:    "There is no verdict on this head yet. The code is not at fault.",
	verdict.InfraError: "A required workflow was cancelled and none failed. The code is not at fault; re-run it.",
}

// Verdict is the comment that gives a head's verdict. Its first line and its trailers are for other programs to read.
func Verdict(e *Evidence, by Reporter) string {
	var text strings.Builder
	fmt.Fprintf(&text, "[ci] %s @%s on github-actions\n\n", e.State, e.Head)
	text.WriteString(VerdictMarker + "\n")
	text.WriteString(verdictSentences[e.State])
	if e.Colour == history.Yellow {
		text.WriteString(" It is **yellow**: something passed only on a retry or a re-run.")
	}
	text.WriteString("\n\n")
	for _, workflow := range collect.SortedKeys(e.Runs) {
		fmt.Fprintf(&text, "- %s: %s\n", md.Text(workflow), describeRun(e.Runs[workflow]))
		text.WriteString(describeFailures(e.Runs[workflow]))
	}
	text.WriteString("\n" + e.Fingerprint() + "\n\n")
	text.WriteString(trailers(e.Head, by))
	return text.String()
}

func describeRun(run *Run) string {
	if run == nil {
		return "no run matches yet"
	}
	conclusion := "none"
	if run.Conclusion != nil {
		conclusion = *run.Conclusion
	}
	text := fmt.Sprintf("%s/%s (%s, attempt %d)", run.Status, conclusion, run.URL, run.Attempt)
	if run.Correction != "" {
		text += "; " + run.Correction
	}
	return text + describePass(run)
}

// describePass says what it took for a run to pass. It is empty if that is known to be nothing.
func describePass(run *Run) string {
	const mostTests = 5
	text := ""
	if run.RedAttempts > 0 {
		text += "; it passed on a re-run, after " + words.Count(run.RedAttempts, "failed attempt")
	}
	if run.Retried > 0 {
		text += "; passed only on a retry: " + words.List(collect.Map(run.RetriedTests, md.Code), mostTests)
	}
	if run.UnreadReports {
		text += "; not all its reports could be read, so a retry may have gone unseen"
	}
	return text
}

// trailers say who gave a verdict, and on what.
func trailers(head string, by Reporter) string {
	lines := []string{
		"Verdict-Role: ci",
		"Verdict-Account-Class: bot",
		"Verdict-Session: github-actions-" + cmp.Or(by.RunID, "local"),
		"Verdict-Repo: " + by.Repo,
		"Verdict-Head: " + head,
		"Verdict-Host: github-actions",
		"Verdict-Attempt: " + cmp.Or(by.Attempt, "1"),
		"Verdict-Contract-Version: 1",
	}
	return strings.Join(lines, "\n") + "\n"
}

// verdictLine has two groups: the state and the head.
var verdictLine = regexp.MustCompile(`^\[ci\] (green|red|running|infra-error|no suite) @([0-9a-f]{40})\b`)

// VerdictOn is the state that a comment or an incident gives to a head, or "" if it is no verdict on that head.
func VerdictOn(head, body string) verdict.Verdict {
	body = strings.TrimPrefix(body, IncidentMarker)
	body = strings.TrimLeft(body, "\r\n")
	match := verdictLine.FindStringSubmatch(body)
	if match == nil {
		return ""
	}
	state, judgedHead := match[1], match[2]
	if judgedHead != head {
		return ""
	}
	return verdict.Verdict(state)
}
