package comment

import (
	"cmp"
	"fmt"
	"strings"

	"almanac/analyze/failures"
	"almanac/analyze/history"
	"almanac/internal/collect"
	"almanac/internal/testid"
	"almanac/internal/words"
	"almanac/render/md"
)

const (
	mostFailedJobs  = 10
	mostFailedTests = 5
)

// describeFailures has a nested list item for each job that failed in a run. It may be empty.
func describeFailures(run *Run) string {
	if run == nil {
		return ""
	}
	var text strings.Builder
	for _, job := range collect.First(run.Failures, mostFailedJobs) {
		fmt.Fprintf(&text, "  - %s (%s)", md.Code(job.Name), job.Kind)
		if job.Headline != "" {
			text.WriteString(": " + md.Code(job.Headline))
		}
		text.WriteString("\n")
		for _, detail := range detailsOf(job, run) {
			text.WriteString("    - " + detail + "\n")
		}
	}
	if more := len(run.Failures) - mostFailedJobs; more > 0 {
		fmt.Fprintf(&text, "  - and %s\n", words.Count(more, "more job"))
	}
	return text.String()
}

// blameSentences has only the blames that need no store. Without one, a step cannot know which tests are flaky.
var blameSentences = map[failures.Blame]string{
	failures.Infrastructure: "This is the infrastructure's failure, and not the code's.",
	failures.DefaultBranch:  "The default branch was failing in the same way already.",
}

func detailsOf(job failures.FailedJob, run *Run) []string {
	var details []string
	if len(job.Tests) > 0 {
		tests := collect.Map(job.Tests, func(id testid.ID) string { return md.Code(string(id)) })
		details = append(details, "Failed: "+words.List(tests, mostFailedTests))
	}
	if sentence := blameSentences[job.Blame]; sentence != "" {
		details = append(details, sentence)
	}
	for _, failing := range run.FailingOnDefault {
		if cmp.Or(failing.Job, failing.Workflow) == job.Name && len(failing.Suspects) > 0 {
			details = append(details, "It began with "+md.Text(history.NameSuspects(failing.Suspects))+".")
		}
	}
	return details
}
