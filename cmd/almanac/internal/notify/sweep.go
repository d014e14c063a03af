package notify

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"almanac/analyze/verdict"
	"almanac/data"
	"almanac/internal/gh"
	"almanac/internal/utc"
	"almanac/render/actions"
	"almanac/render/comment"
)

const sweepTitle = "stale-running sweep"

// PlanSweep watches for heads left at running because the reporter itself was cancelled.
// It only ever adds a comment of its own: no verdict, no edit and no re-run.
func (n *Notifier) PlanSweep(ctx context.Context, defaultBranch string) error {
	var pulls []gh.Pull
	err := n.Client.Pulls(ctx, url.Values{"state": {"open"}}, func(page []gh.Pull) bool {
		pulls = append(pulls, page...)
		return true
	})
	if err != nil {
		return err
	}
	slices.SortFunc(pulls, func(a, b gh.Pull) int { return a.Number - b.Number })
	planned := len(n.Plan)
	for _, pull := range slices.CompactFunc(pulls, func(a, b gh.Pull) bool { return a.Number == b.Number }) {
		if err := n.sweepPull(ctx, &pull); err != nil {
			return err
		}
	}
	staleMain, err := n.sweepMain(ctx, defaultBranch)
	if err == nil && !staleMain && len(n.Plan) == planned {
		n.Step.Annotate(actions.Notice, sweepTitle, "No head is newly stale.")
	}
	return err
}

// stale looks at the runs of a head only if our newest verdict on it says running.
func (n *Notifier) stale(ctx context.Context, posts []gh.Post, head, event string) (runs []gh.Run, isStale bool, err error) {
	var posted verdict.Verdict
	for _, p := range posts {
		if state := comment.VerdictOn(head, p.Body); p.Ours && state != "" {
			posted = state
		}
	}
	if posted != verdict.Running {
		return nil, false, nil
	}
	runs, err = n.Client.RunsOfCommit(ctx, head, event)
	var states []verdict.State
	var lastEnd utc.Time
	for _, r := range runs {
		states, lastEnd = append(states, verdict.State{Status: r.Status, Conclusion: r.Conclusion}), max(lastEnd, r.Updated)
	}
	return runs, err == nil && verdict.Stale(posted, states, lastEnd, n.Now, n.Config.Notify.SweepGrace.Length()), err
}

func (n *Notifier) sweepPull(ctx context.Context, pull *gh.Pull) error {
	if n.Config.Verdicts.Defers(pull.LabelNames()) {
		return nil
	}
	head := pull.Head.SHA
	comments, err := n.Client.Comments(ctx, pull.Number)
	watched := slices.ContainsFunc(comments, func(p gh.Post) bool {
		return p.Ours && strings.Contains(p.Body, comment.SweepMarker) && strings.Contains(p.Body, comment.SweepFingerprint(pull.Number, head))
	})
	if err != nil || watched {
		return err
	}
	runs, stale, err := n.stale(ctx, comments, head, "pull_request")
	if !stale {
		return err
	}
	var cancelled []string
	for _, r := range runs {
		if r.Conclusion == data.Cancelled {
			cancelled = append(cancelled, r.Workflow())
		}
	}
	slices.Sort(cancelled)
	n.Step.Annotate(actions.Warning, sweepTitle, "pr#%d is still at running on %s, though all its runs have ended.", pull.Number, head)
	n.plan(func(ctx context.Context) error {
		return n.Client.Comment(ctx, pull.Number, comment.Watch(pull.Number, head, len(runs), slices.Compact(cancelled)))
	}, "comment on #%d, whose head is stuck at running", pull.Number)
	return nil
}

// sweepMain only annotates. The default branch has verdicts only in an open incident.
func (n *Notifier) sweepMain(ctx context.Context, branch string) (bool, error) {
	issues, err := n.Client.OurIssues(ctx, "open", n.Config.Verdicts.IncidentLabels[:1])
	i := slices.IndexFunc(issues, func(i gh.Issue) bool { return strings.HasPrefix(i.Body, comment.IncidentMarker) })
	if err != nil || i < 0 {
		return false, err
	}
	head, err := n.Client.Tip(ctx, branch)
	if err != nil {
		return false, err
	}
	comments, err := n.Client.Comments(ctx, issues[i].Number)
	if err != nil {
		return false, err
	}
	_, stale, err := n.stale(ctx, comments, head, "push")
	if stale {
		n.Step.Annotate(actions.Warning, sweepTitle, "%s is still at running on %s, though all its runs have ended.", branch, head)
	}
	return stale, err
}
