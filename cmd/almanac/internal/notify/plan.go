package notify

import (
	"context"
	"errors"
	"fmt"

	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/internal/owners"
	"almanac/internal/slack"
	"almanac/internal/testid"
	"almanac/internal/utc"
	"almanac/render/actions"
	"almanac/render/comment"
)

const notifyTitle = "almanac notify"

// action is a kind of write.
type action int

const (
	openIssue action = iota
	rewriteIssue
	reopenIssue // and rewrite it
	closeIssue
	addComment
	tellSlack
)

// change is one planned write.
type change struct {
	action action
	// summary completes both "Plan: ..." and "could not ...".
	summary string
	// number is that of the issue or pull request. It is 0 for openIssue.
	number int
	body   string
	// title, labels, assignees and tests are for openIssue. The tests are those whose flakes the new issue tracks.
	title     string
	labels    []string
	assignees []string
	tests     []testid.ID
	// comment is for closeIssue, and may be empty. The issue stays open unless it is posted.
	comment string
	// told is for tellSlack. It notes what the message has told.
	told func(*data.Notified)
	// optional is set if a failure is only worth a warning.
	optional bool
}

// plan is all that is to be written, in order.
type plan struct {
	changes []change
	// issueOf has the issue of each flaky test that has one. Applying the plan adds those that it opens.
	issueOf map[testid.ID]int
	// notified starts as the store has it, and follows what is applied.
	notified data.Notified
	webhook  *slack.Webhook // set if a change needs it
}

func (p *plan) add(c change) { p.changes = append(p.changes, c) }

func (p *plan) link(tests []testid.ID, issue int) {
	for _, id := range tests {
		p.issueOf[id] = issue
	}
}

// carryOut prints the plan, and with Post applies it.
func (p *plan) carryOut(ctx context.Context, client *gh.Client, step actions.Step, mode Mode) error {
	for _, c := range p.changes {
		step.Printf("Plan: %s", c.summary)
	}
	if mode == DryRun {
		return nil
	}
	return p.apply(ctx, client, step)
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
		issue, err := client.OpenAssigned(
			ctx,
			gh.NewIssue{Title: c.title, Body: c.body, Labels: c.labels, Assignees: c.assignees},
		)
		if err != nil {
			return err
		}
		p.link(c.tests, issue.Number)
		p.notified.Author = issue.Author
		return nil
	case rewriteIssue:
		return client.EditIssue(ctx, c.number, c.body, gh.StateUnchanged)
	case reopenIssue:
		return client.EditIssue(ctx, c.number, c.body, gh.StateOpen)
	case closeIssue:
		if c.comment != "" {
			if err := client.Comment(ctx, c.number, c.comment); err != nil {
				return err
			}
		}
		return client.EditIssue(ctx, c.number, c.body, gh.StateClosed)
	case tellSlack:
		if err := p.webhook.Send(ctx, c.body); err != nil {
			return err
		}
		c.told(&p.notified)
		return nil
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
	owners *owners.Owners // nil if there is no CODEOWNERS
	// isProposal is set in a workflow run on another branch than the default, whose configuration is not yet agreed.
	isProposal bool
	plan       *plan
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
