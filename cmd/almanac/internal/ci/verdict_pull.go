package ci

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"almanac/analyze/verdict"
	"almanac/internal/collect"
	"almanac/internal/gh"
	"almanac/render/comment"
)

// pullRequest gets its verdicts as comments.
type pullRequest struct{ *Verdict }

func (p pullRequest) read(ctx context.Context) (*comment.Evidence, error) {
	pull, err := p.Client.Pull(ctx, p.Pull)
	if gh.IsGone(err) {
		return nil, fmt.Errorf("%s has no pull request %d; check --pr and --repo", p.Client.Repo(), p.Pull)
	}
	if err != nil {
		return nil, err
	}
	if pull.State != "open" {
		return nil, fmt.Errorf("pull request %d is not open, so it gets no verdict", p.Pull)
	}
	tip := head{
		repo:   cmp.Or(pull.Base.Repo.FullName, p.Client.Repo()),
		sha:    pull.Head.SHA,
		event:  pullRequestEvent,
		labels: pull.LabelNames(),
		owns:   func(run *gh.Run) bool { return ranFor(run, pull) },
	}
	if err := p.addRequired(ctx, &tip, pull); err != nil {
		return nil, err
	}
	return p.gather(ctx, tip)
}

// ranFor reports whether GitHub ties a run to a pull request's present head. The same commit may be in others.
func ranFor(run *gh.Run, pull *gh.Pull) bool {
	return slices.ContainsFunc(run.Pulls, func(tied gh.Pull) bool {
		return tied.Number == pull.Number && tied.Head.SHA == pull.Head.SHA && tied.Base.Repo.ID == pull.Base.Repo.ID
	})
}

// addRequired notes the workflows that a pull request starts, apart from the advisory ones.
// Each must be in verdicts.required unless that is empty, so that a new workflow cannot be overlooked.
func (p pullRequest) addRequired(ctx context.Context, tip *head, pull *gh.Pull) error {
	triggers, err := p.triggers(pullRequestEvent)
	if err != nil {
		return err
	}
	tip.anyWorkflow = len(triggers) == 0
	changedPaths := sync.OnceValues(func() ([]string, error) { return p.Client.ChangedPaths(ctx, pull) })
	for _, workflow := range collect.SortedKeys(triggers) {
		trigger := triggers[workflow]
		if !trigger.Listens || p.Config.Verdicts.Advisory.Match(workflow) {
			continue
		}
		if !verdict.Counts(workflow, &p.Config.Verdicts) {
			return fmt.Errorf(
				"%s runs on pull requests; add it to verdicts.required, or to verdicts.advisory",
				workflow,
			)
		}
		if trigger.HasPaths() {
			paths, err := changedPaths()
			if err != nil {
				return err
			}
			if !trigger.AdmitsPaths(paths) {
				continue
			}
		}
		if !trigger.AdmitsBranch(pull.Base.Ref) {
			continue
		}
		tip.required = append(tip.required, workflow)
		if trigger.Occasional && p.requiresAll() {
			tip.conditional = append(tip.conditional, workflow)
		}
	}
	return nil
}

// plan adds a comment, unless the newest verdict on the head says the same already.
func (p pullRequest) plan(ctx context.Context, evidence *comment.Evidence, text string) (write, error) {
	comments, err := p.Client.Comments(ctx, p.Pull)
	if err != nil {
		return nil, err
	}
	newest, found := newestVerdict(comments, evidence.Head)
	if found && saysTheSame(newest, evidence) {
		return nil, nil
	}
	return pullComment{pull: p.Pull, body: text}, nil
}

// newestVerdict looks at everyone's comments, as readers take the last for the truth whoever wrote it.
func newestVerdict(comments []gh.Post, sha string) (newest gh.Post, found bool) {
	for _, post := range slices.Backward(comments) {
		if comment.VerdictOn(sha, post.Body) != "" {
			return post, true
		}
	}
	return gh.Post{}, false
}

// saysTheSame reports whether a comment is almanac's own verdict on the same evidence.
// A head that is still running needs no second comment, whatever else has changed.
func saysTheSame(post gh.Post, evidence *comment.Evidence) bool {
	if !post.Ours || !strings.Contains(post.Body, comment.VerdictMarker) {
		return false
	}
	if evidence.State == verdict.Running && comment.VerdictOn(evidence.Head, post.Body) == verdict.Running {
		return true
	}
	return comment.FingerprintIn(post.Body) == evidence.Fingerprint()
}

type pullComment struct {
	pull int
	body string
}

func (c pullComment) apply(ctx context.Context, client *gh.Client) error {
	return client.Comment(ctx, c.pull, c.body)
}
