// Package notify plans what to post about flakes, stale heads and nightlies, and then posts it.
// A plan comes from what GitHub holds now, so a write that took effect is never planned again.
package notify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"almanac/analyze"
	"almanac/analyze/verdict"
	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/internal/testid"
	"almanac/internal/utc"
	"almanac/render/actions"
	"almanac/render/comment"
	"almanac/render/md"
)

// Write is one planned change on GitHub.
type Write struct {
	Summary string
	do      func(context.Context) error
	// optional is set if a failure is only worth a warning.
	optional bool
}

// Notifier gathers a plan.
type Notifier struct {
	Client *gh.Client
	Config *config.Config
	Step   actions.Step
	Now    utc.Time
	Links  comment.Links

	Plan []Write
	// Issues has the flake issue of each test that has one. Applying the plan adds to it.
	Issues map[testid.ID]int
}

func (n *Notifier) plan(do func(context.Context) error, format string, args ...any) *Write {
	n.Plan = append(n.Plan, Write{Summary: fmt.Sprintf(format, args...), do: do})
	return &n.Plan[len(n.Plan)-1]
}

// Apply makes the planned writes. One that fails does not hold up the others, and is not tried again.
func (n *Notifier) Apply(ctx context.Context) error {
	var failures []error
	for _, w := range n.Plan {
		if err := w.do(ctx); err != nil && w.optional {
			n.Step.Annotate(actions.Warning, "almanac notify", "could not %s: %v", w.Summary, err)
		} else if err != nil {
			failures = append(failures, fmt.Errorf("could not %s: %w", w.Summary, gh.Explain(err)))
		}
	}
	return errors.Join(failures...)
}

// PlanEscalation keeps one open issue for each nightly that is not passing.
func (n *Notifier) PlanEscalation(ctx context.Context, record *analyze.Record) {
	if len(record.Heads.Backstops) == 0 {
		return
	}
	issues, err := n.Client.OurIssues(ctx, "open", n.Config.Verdicts.IncidentLabels[:1])
	for i := 0; i < len(record.Heads.Backstops) && err == nil; i++ {
		err = n.escalate(ctx, &record.Heads.Backstops[i], issues)
	}
	if err != nil {
		n.Step.Annotate(actions.Warning, "almanac notify", "could not look for the nightlies' issues: %v", err)
	}
}

func (n *Notifier) escalate(ctx context.Context, b *verdict.Backstop, issues []gh.Issue) error {
	text, passed := comment.Escalation(b, n.Links), b.Status == "passed"
	i := slices.IndexFunc(issues, func(i gh.Issue) bool { return strings.HasPrefix(i.Body, comment.EscalationKey(b.Workflow)) })
	if i < 0 {
		if !passed {
			n.plan(func(ctx context.Context) error {
				_, err := n.Client.OpenIssue(ctx, "The nightly "+md.Title(b.Workflow)+" is not passing", text, n.Config.Verdicts.IncidentLabels[:1])
				return err
			}, "open an issue for the nightly %s: %s", b.Workflow, b.Reason).optional = true
		}
		return nil
	}
	issue := issues[i]
	comments, err := n.Client.Comments(ctx, issue.Number)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(append(comments, issue.Post), func(p gh.Post) bool { return p.Ours && strings.Contains(p.Body, comment.EscalationEvent(b)) }) {
		n.plan(func(ctx context.Context) error { return n.Client.Comment(ctx, issue.Number, text) },
			"comment on #%d about the nightly %s: %s", issue.Number, b.Workflow, b.Reason).optional = true
	}
	if passed {
		n.plan(func(ctx context.Context) error { return n.Client.EditIssue(ctx, issue.Number, "", "closed") },
			"close #%d, as the nightly %s passed", issue.Number, b.Workflow).optional = true
	}
	return nil
}
