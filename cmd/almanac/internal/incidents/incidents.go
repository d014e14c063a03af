// Package incidents finds again the issues that almanac opened about a red default branch or a failing nightly.
package incidents

import (
	"context"
	"strings"

	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/render/comment"
)

// Label is the one by which such an issue is looked for. The configuration always has one.
func Label(verdicts *config.Verdicts) string { return verdicts.IncidentLabels[0] }

// Open is the open issues that almanac may have written, lowest number first.
type Open []gh.Issue

// ListOpen asks GitHub for them.
func ListOpen(ctx context.Context, client *gh.Client, verdicts *config.Verdicts) (Open, error) {
	return client.OurIssues(ctx, gh.StateOpen, []string{Label(verdicts)})
}

// OfDefaultBranch returns those about the default branch. There should be one at most.
func (o Open) OfDefaultBranch() []gh.Issue { return o.startingWith(comment.IncidentMarker) }

// OfNightly returns those about a nightly workflow. There should be one at most.
func (o Open) OfNightly(workflow string) []gh.Issue {
	return o.startingWith(comment.EscalationKey(workflow))
}

// startingWith looks only at the start of a body, where no text from CI can stand.
func (o Open) startingWith(marker string) []gh.Issue {
	return collect.Filter(o, func(issue gh.Issue) bool { return strings.HasPrefix(issue.Body, marker) })
}
