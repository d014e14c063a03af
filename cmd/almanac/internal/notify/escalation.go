package notify

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"almanac/analyze/verdict"
	"almanac/cmd/almanac/internal/incidents"
	"almanac/internal/gh"
	"almanac/render/actions"
	"almanac/render/comment"
	"almanac/render/md"
)

// planEscalations keeps one open issue for each nightly that is not passing.
// The report raises the same alert, so no failure here is worth more than a warning.
func (p *planner) planEscalations(ctx context.Context, nightlies []verdict.Backstop) {
	if len(nightlies) == 0 {
		return
	}
	if err := p.escalateEach(ctx, nightlies); err != nil {
		p.step.Annotate(actions.Warning, notifyTitle, "could not look for the nightlies' issues: %v", err)
	}
}

func (p *planner) escalateEach(ctx context.Context, nightlies []verdict.Backstop) error {
	open, err := incidents.ListOpen(ctx, p.client, &p.config.Verdicts)
	if err != nil {
		return err
	}
	for i := range nightlies {
		nightly := &nightlies[i]
		if nightly.Status == verdict.NightUnknown { // it is no news, good or bad
			continue
		}
		issues := open.OfNightly(nightly.Workflow)
		if len(issues) == 0 {
			p.planNewEscalation(nightly)
			continue
		}
		if err := p.planFollowUp(ctx, nightly, issues[0]); err != nil {
			return err
		}
	}
	return nil
}

func (p *planner) planNewEscalation(nightly *verdict.Backstop) {
	if !nightly.Broken() {
		return
	}
	p.plan.add(change{
		action:   openIssue,
		summary:  fmt.Sprintf("open an issue for the nightly %s: %s", nightly.Workflow, nightly.Reason),
		title:    "The nightly " + md.Title(nightly.Workflow) + " is not passing",
		body:     comment.Escalation(nightly, p.links),
		labels:   []string{incidents.Label(&p.config.Verdicts)},
		optional: true,
	})
}

// planFollowUp reports each night in the open issue once, and closes it when the nightly passes.
func (p *planner) planFollowUp(ctx context.Context, nightly *verdict.Backstop, issue gh.Issue) error {
	comments, err := p.client.Comments(ctx, issue.Number)
	if err != nil {
		return err
	}
	event := comment.EscalationEvent(nightly)
	reportsEvent := func(post gh.Post) bool { return post.Ours && strings.Contains(post.Body, event) }
	if !reportsEvent(issue.Post) && !slices.ContainsFunc(comments, reportsEvent) {
		summary := fmt.Sprintf("comment on #%d about the nightly %s: %s",
			issue.Number, nightly.Workflow, nightly.Reason)
		p.plan.add(change{
			action:   addComment,
			summary:  summary,
			number:   issue.Number,
			body:     comment.Escalation(nightly, p.links),
			optional: true,
		})
	}
	if nightly.Status == verdict.NightPassed {
		p.plan.add(change{
			action:   closeIssue,
			summary:  fmt.Sprintf("close #%d, as the nightly %s passed", issue.Number, nightly.Workflow),
			number:   issue.Number,
			optional: true,
		})
	}
	return nil
}
