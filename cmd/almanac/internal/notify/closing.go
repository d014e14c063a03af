package notify

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"almanac/analyze"
	"almanac/analyze/flakes"
	"almanac/internal/collect"
	"almanac/internal/gh"
	"almanac/internal/utc"
	"almanac/render/comment"
)

// planClosing closes an issue once all that it is about is over. One that a person opened again is theirs to close.
func (p *planner) planClosing(ctx context.Context, issue *flakeIssue, record *analyze.Record) error {
	if !issue.Open || comment.WasClosed(issue.Body) || p.isProposal {
		return nil
	}
	evidence := evidenceOfEnd(issue.marks, record)
	if evidence == "" {
		return nil
	}
	comments, err := p.client.Comments(ctx, issue.Number)
	if err != nil {
		return err
	}
	givesEvidence := func(post gh.Post) bool {
		return post.Ours && strings.HasPrefix(post.Body, comment.ClosingMarker(issue.marks))
	}
	if slices.ContainsFunc(comments, givesEvidence) { // an earlier night got only that far
		evidence = ""
	}
	p.plan.add(change{
		action:  closeIssue,
		summary: fmt.Sprintf("close #%d, which is over: %s", issue.Number, issue.Title),
		number:  issue.Number,
		body:    comment.AsClosed(issue.Body),
		comment: evidence,
	})
	return nil
}

// evidenceOfEnd is the comment that closes an issue, or "" if it must stay open.
func evidenceOfEnd(marks comment.FlakeMarks, record *analyze.Record) string {
	if len(marks.Tests) == 0 {
		return ""
	}
	if !marks.IsAboutTests() {
		last := max(marks.Tests[marks.Cause], lastFailure(marks.Cause, record))
		if runs, quiet := record.QuietSince(last); quiet {
			return comment.GoneQuiet(last, runs, marks)
		}
		return ""
	}
	over := collect.Filter(slices.Concat(record.Flakes.Tests, record.Flakes.Quiet), func(test *flakes.Test) bool {
		flaked, isMarked := marks.Tests[comment.TestKey(test.ID)]
		return isMarked && record.FlakeIsOver(test, flaked)
	})
	if len(over) < len(marks.Tests) {
		return ""
	}
	return comment.TestsMended(over, marks)
}

// lastFailure is when the record last saw the flaky job or the cause of a marker, or 0.
func lastFailure(cause string, record *analyze.Record) utc.Time {
	for _, job := range record.Flakes.Jobs {
		if comment.JobCause(job.Workflow, job.Job) == cause {
			return job.LastAt
		}
	}
	for _, group := range record.Failures.Groups {
		if comment.GroupCause(group.ID) == cause {
			return group.LastAt
		}
	}
	return 0
}
