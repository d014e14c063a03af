package terminal

import (
	"cmp"
	"fmt"
	"strings"

	"almanac/analyze"
	"almanac/analyze/failures"
	"almanac/analyze/history"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/testid"
	"almanac/internal/words"
)

var blameWords = map[failures.Blame]string{
	failures.Infrastructure: "the infrastructure's",
	failures.KnownFlake:     "a flake",
	failures.DefaultBranch:  "the default branch's",
	failures.ThisChange:     "this change's",
	failures.Unknown:        "not known",
}

// Why says why a run failed, a job at a time.
func Why(why *analyze.Why) string {
	var t text
	where := why.Branch
	if why.Pull != 0 {
		where = fmt.Sprint("pull request ", why.Pull)
	}
	t.line("Run %d of %s is %s: %s of %s on %s, %s.",
		why.RunID, why.Workflow, why.Colour, why.Event, words.Short(why.SHA), where, why.Created.Date())
	switch {
	case why.Attempt == 0 && why.Colour == history.Yellow:
		t.line("No job failed, but a test passed only on a retry.")
	case why.Attempt == 0:
		t.line("No attempt of it has failed.")
	case len(why.Jobs) == 0:
		t.line("Attempt %d failed with no job to blame. Its workflow file may be invalid.", why.Attempt)
	case why.Colour != history.Red:
		t.line("These jobs failed in attempt %d.", why.Attempt)
	}
	if why.Fork && len(why.Jobs) > 0 {
		t.line("It is a fork's run, so its author chose what it printed.")
	}
	for _, job := range why.Jobs {
		t.failedJob(job)
	}
	return t.String()
}

func (t *text) failedJob(job failures.FailedJob) {
	const testsShown = 10
	about := []string{string(job.Kind)}
	if job.Label != "" && job.Label != string(job.Kind) {
		about = append(about, job.Label)
	}
	if job.Step != "" {
		about = append(about, "in the step “"+job.Step+"”")
	}
	t.heading("%s (%s)", job.Name, strings.Join(about, ", "))
	lines := job.Excerpt
	if len(lines) == 0 {
		lines = []string{cmp.Or(job.Headline, withoutALine(job.Log))}
	}
	for _, line := range lines {
		t.line("  | %s", line)
	}
	list(t, job.Tests, testsShown, func(id testid.ID) string { return "Failed: " + string(id) })
	if job.MoreTests {
		t.line("  Its log names more tests than are kept.")
	}
	t.line("  Whose: %s. %s", blameWords[job.Blame], job.Reason)
	if len(job.SeeRuns) > 0 {
		t.line(
			"  See: run %s",
			strings.Join(collect.Map(job.SeeRuns, func(id int64) string { return fmt.Sprint(id) }), ", "),
		)
	}
}

func withoutALine(log data.LogState) string {
	switch log {
	case data.LogRead:
		return "(no line of its log says why)"
	case data.LogGone:
		return "(GitHub has no log of it)"
	default:
		return "(its log has not been fetched)"
	}
}
