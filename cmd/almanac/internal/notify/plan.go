package notify

import (
	"context"
	"errors"
	"fmt"

	"almanac/cmd/almanac/internal/workspace"
	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/internal/testid"
	"almanac/internal/utc"
	"almanac/render/actions"
	"almanac/render/comment"
)

const notifyTitle = "almanac notify"

// action is a kind of write to GitHub.
type action int

const (
	openIssue action = iota
	rewriteIssue
	reopenIssue // and rewrite it
	closeIssue
	addComment
)

// change is one planned write.
type change struct {
	action action
	// summary completes both "Plan: ..." and "could not ...".
	summary string
	// number is that of the issue or pull request. It is 0 for openIssue.
	number int
	body   string
	// title, labels and tests are for openIssue. The tests are those whose flakes the new issue tracks.
	title  string
	labels []string
	tests  []testid.ID
	// optional is set if a failure is only worth a warning.
	optional bool
}

// plan is all that is to be written, in order.
type plan struct {
	changes []change
	// issueOf has the issue of each flaky test that has one. Applying the plan adds those that it opens.
	issueOf map[testid.ID]int
}

func (p *plan) add(c change) { p.changes = append(p.changes, c) }

func (p *plan) link(tests []testid.ID, issue int) {
	for _, id := range tests {
		p.issueOf[id] = issue
	}
}

// apply makes the changes. One that fails does not hold up the others. Nor is it tried again, as it may have
// taken effect all the same.
func (p *plan) apply(ctx context.Context, client *gh.Client, step actions.Step) error {
	var failures []error
	for _, c := range p.changes {
		err := p.write(ctx, client, c)
		if err == nil {
			continue
		}
		if c.optional {
			step.Annotate(actions.Warning, notifyTitle, "could not %s: %v", c.summary, err)
		} else {
			failures = append(failures, fmt.Errorf("could not %s: %w", c.summary, gh.Explain(err)))
		}
	}
	return errors.Join(failures...)
}

func (p *plan) write(ctx context.Context, client *gh.Client, c change) error {
	switch c.action {
	case openIssue:
		number, err := client.OpenIssue(ctx, c.title, c.body, c.labels)
		if err != nil {
			return err
		}
		p.link(c.tests, number)
		return nil
	case rewriteIssue:
		return client.EditIssue(ctx, c.number, c.body, gh.StateUnchanged)
	case reopenIssue:
		return client.EditIssue(ctx, c.number, c.body, gh.StateOpen)
	case closeIssue:
		return client.EditIssue(ctx, c.number, "", gh.StateClosed)
	case addComment:
		return client.Comment(ctx, c.number, c.body)
	}
	return fmt.Errorf("action %d is not known", c.action)
}

// planner reads GitHub and adds to a plan. It writes nothing.
type planner struct {
	client *gh.Client
	config *config.Config
	step   actions.Step
	now    utc.Time
	links  comment.Links
	plan   *plan
}

func newPlanner(ws *workspace.Workspace, client *gh.Client, now utc.Time) *planner {
	return &planner{
		client: client,
		config: ws.Config,
		step:   ws.Step(),
		now:    now,
		plan:   &plan{issueOf: map[testid.ID]int{}},
	}
}
