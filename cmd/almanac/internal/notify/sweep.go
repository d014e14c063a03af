package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"almanac/analyze/verdict"
	"almanac/cmd/almanac/internal/incidents"
	"almanac/cmd/almanac/internal/workflows"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/gh"
	"almanac/internal/utc"
	"almanac/render/actions"
	"almanac/render/comment"
)

const sweepTitle = "stale-running sweep"

// planSweepIfOfUse sweeps only where verdicts are posted, as no head can be stale elsewhere.
// A sweep that the rate limit cuts short is only worth a warning.
func (p *planner) planSweepIfOfUse(ctx context.Context, defaultBranch string) error {
	inUse, err := p.verdictsAreInUse(ctx)
	if inUse {
		err = p.planSweep(ctx, defaultBranch)
	}
	if errors.Is(err, gh.ErrBudget) {
		p.step.Annotate(actions.Warning, sweepTitle, "It did not finish: %v", err)
		return nil
	}
	return err
}

// verdictsAreInUse looks for the step in the checkout's workflows. It may be hidden in a script or an action, so if
// workflows are required it also looks for a verdict among the newest comments, which takes one request.
func (p *planner) verdictsAreInUse(ctx context.Context) (bool, error) {
	if workflows.Mention(workspace.Checkout(), "ci verdict") {
		return true, nil
	}
	if len(p.config.Verdicts.Required) == 0 {
		return false, nil
	}
	newest, err := p.client.NewestComments(ctx)
	return slices.ContainsFunc(
		newest,
		func(post gh.Post) bool { return post.Ours && comment.IsVerdict(post.Body) },
	), err
}

// planSweep watches for heads that were left at running because the workflow that posts verdicts was cancelled.
// It only ever adds a comment of its own: no verdict, no edit and no re-run.
func (p *planner) planSweep(ctx context.Context, defaultBranch string) error {
	pulls, err := p.openPulls(ctx)
	if err != nil {
		return err
	}
	anyStale := false
	for i := range pulls {
		stale, err := p.sweepPull(ctx, &pulls[i])
		if err != nil {
			return err
		}
		anyStale = anyStale || stale
	}
	branchStale, err := p.sweepDefaultBranch(ctx, defaultBranch)
	if err != nil {
		return err
	}
	if !anyStale && !branchStale {
		p.step.Annotate(actions.Notice, sweepTitle, "No head is newly stale.")
	}
	return nil
}

// openPulls lists each once, by number. GitHub repeats one that moves to another page while it is being listed.
func (p *planner) openPulls(ctx context.Context) ([]gh.Pull, error) {
	var pulls []gh.Pull
	err := p.client.Pulls(ctx, url.Values{"state": {"open"}}, func(page []gh.Pull) bool {
		pulls = append(pulls, page...)
		return true
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(pulls, func(a, b gh.Pull) int { return cmp.Compare(a.Number, b.Number) })
	return slices.CompactFunc(pulls, func(a, b gh.Pull) bool { return a.Number == b.Number }), nil
}

// sweepPull plans one comment on a stale head, and reports whether it did.
func (p *planner) sweepPull(ctx context.Context, pull *gh.Pull) (bool, error) {
	if p.config.Verdicts.Defers(pull.LabelNames()) { // it is meant to stay at running
		return false, nil
	}
	comments, err := p.client.Comments(ctx, pull.Number)
	if err != nil {
		return false, err
	}
	head := pull.Head.SHA
	if isWatched(pull, comments) || lastVerdict(head, comments) != verdict.Running {
		return false, nil
	}
	runs, err := p.client.RunsOfCommit(ctx, head, "pull_request")
	if err != nil {
		return false, err
	}
	if !p.endedLongAgo(runs) {
		return false, nil
	}
	p.warnStale(fmt.Sprintf("pr#%d", pull.Number), head)
	p.plan.add(change{
		action:  addComment,
		summary: fmt.Sprintf("comment on #%d, whose head is stuck at running", pull.Number),
		number:  pull.Number,
		body:    comment.Watch(pull.Number, head, len(runs), cancelledWorkflows(runs)),
	})
	return true, nil
}

// sweepDefaultBranch only warns, and reports whether it did. The branch has verdicts only in an open incident.
func (p *planner) sweepDefaultBranch(ctx context.Context, branch string) (bool, error) {
	open, err := incidents.ListOpen(ctx, p.client, &p.config.Verdicts)
	if err != nil {
		return false, err
	}
	issues := open.OfDefaultBranch()
	if len(issues) == 0 {
		return false, nil
	}
	head, err := p.client.Tip(ctx, branch)
	if err != nil {
		return false, err
	}
	comments, err := p.client.Comments(ctx, issues[0].Number)
	if err != nil {
		return false, err
	}
	if lastVerdict(head, comments) != verdict.Running {
		return false, nil
	}
	runs, err := p.client.RunsOfCommit(ctx, head, "push")
	if err != nil {
		return false, err
	}
	if !p.endedLongAgo(runs) {
		return false, nil
	}
	p.warnStale(branch, head)
	return true, nil
}

func (p *planner) warnStale(subject, head string) {
	p.step.Annotate(actions.Warning, sweepTitle,
		"%s is still at running on %s, though all its runs have ended.", subject, head)
}

// isWatched reports whether an earlier sweep has commented on the pull request's present head.
func isWatched(pull *gh.Pull, comments []gh.Post) bool {
	fingerprint := comment.SweepFingerprint(pull.Number, pull.Head.SHA)
	return slices.ContainsFunc(comments, func(post gh.Post) bool {
		return post.Ours && strings.Contains(post.Body, comment.SweepMarker) && strings.Contains(post.Body, fingerprint)
	})
}

// lastVerdict is the newest that almanac gave a head, or "".
func lastVerdict(head string, comments []gh.Post) verdict.Verdict {
	for _, post := range slices.Backward(comments) {
		if given := comment.VerdictOn(head, post.Body); post.Ours && given != "" {
			return given
		}
	}
	return ""
}

// endedLongAgo reports whether the runs of a head that is at running should have given it another verdict by now.
func (p *planner) endedLongAgo(runs []gh.Run) bool {
	var states []verdict.State
	var lastEnd utc.Time
	for _, run := range runs {
		states = append(states, verdict.State{Status: run.Status, Conclusion: run.Conclusion})
		lastEnd = max(lastEnd, run.Updated)
	}
	return verdict.Stale(verdict.Running, states, lastEnd, p.now, p.config.Notify.SweepGrace.Length())
}

func cancelledWorkflows(runs []gh.Run) []string {
	var workflows []string
	for _, run := range runs {
		if run.Conclusion == data.Cancelled {
			workflows = append(workflows, run.Workflow())
		}
	}
	return collect.Distinct(workflows)
}
