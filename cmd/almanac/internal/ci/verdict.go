// Package ci holds the steps that run inside a workflow. Each gathers evidence, asks a rule in
// analyze, and writes the answer as annotations, outputs and a summary.
package ci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"almanac/analyze/verdict"
	"almanac/cmd/almanac/internal/workflows"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/render/actions"
	"almanac/render/comment"
)

// ErrViolated marks the failure of a gate, as opposed to a failure to judge.
var ErrViolated = errors.New("a rule is violated")

type violation string

func (v violation) Error() string      { return string(v) }
func (violation) Is(target error) bool { return target == ErrViolated }

// Violation is an ErrViolated with a message of its own.
func Violation(format string, args ...any) error { return violation(fmt.Sprintf(format, args...)) }

// Verdict reports on the head of a pull request or, if Pull is 0, of the default branch.
type Verdict struct {
	Client   *gh.Client
	Config   *config.Verdicts
	Step     actions.Step
	Checkout string // of the default branch
	Pull     int
	Post     bool
	Reporter comment.Reporter
	// Pause is the first wait when the evidence changes between two readings. It doubles.
	Pause time.Duration
}

const verdictTries = 4

// Run prints the verdict comment. With Post it also writes it, once two readings agree.
func (v *Verdict) Run(ctx context.Context) error {
	read, plan := v.readPull, v.planComment
	if v.Pull == 0 {
		read, plan = v.readDefaultBranch, v.planIncident
	}
	for try := range verdictTries {
		if try > 0 {
			time.Sleep(v.Pause << (try - 1))
		}
		evidence, err := read(ctx)
		if err != nil {
			return err
		}
		text := comment.Verdict(evidence, v.Reporter)
		var write func() error
		if v.Post {
			if write, err = plan(ctx, evidence, text); err != nil {
				return err
			}
		}
		if write != nil {
			again, err := read(ctx)
			if err != nil {
				return err
			}
			if again.Fingerprint() != evidence.Fingerprint() {
				continue
			}
			if err := write(); err != nil {
				return err
			}
		}
		v.Step.Printf("%s", strings.TrimSuffix(text, "\n"))
		return v.Step.Output("verdict", string(evidence.State), "head", evidence.Head, "posted", fmt.Sprint(write != nil))
	}
	v.Step.Annotate(actions.Notice, "almanac ci verdict", "The runs kept changing, so nothing was posted. The next one to end reports again.")
	return nil
}

var fullSHA = regexp.MustCompile(`^[0-9a-f]{40}$`)

func (v *Verdict) readPull(ctx context.Context) (*comment.Evidence, error) {
	pull, err := v.Client.Pull(ctx, v.Pull)
	switch {
	case gh.IsGone(err):
		return nil, fmt.Errorf("%s has no pull request %d; check --pr and --repo", v.Client.Repo(), v.Pull)
	case err != nil:
		return nil, err
	case pull.State != "open":
		return nil, fmt.Errorf("pull request %d is not open, so it gets no verdict", v.Pull)
	}
	required, err := v.requiredOn(ctx, pull)
	if err != nil {
		return nil, err
	}
	return v.judge(ctx, pull.Head.SHA, "pull_request", required, nil, pull.LabelNames(), func(r *gh.Run) bool {
		return slices.ContainsFunc(r.Pulls, func(p gh.Pull) bool {
			return p.Number == pull.Number && p.Head.SHA == pull.Head.SHA && p.Base.Repo.ID == pull.Base.Repo.ID
		})
	})
}

func (v *Verdict) triggers(event string) (map[string]workflows.Trigger, error) {
	triggers, err := workflows.Triggers(v.Checkout, event)
	if err != nil {
		return nil, err
	}
	if len(triggers) == 0 { // with no workflow files, every required workflow runs on everything
		for _, name := range v.Config.Required {
			triggers[name] = workflows.Trigger{}
		}
	}
	for _, name := range v.Config.Required {
		if _, found := triggers[name]; !found {
			return nil, fmt.Errorf("verdicts.required names %s, which is not in %s", name, workflows.Folder)
		}
	}
	return triggers, nil
}

func (v *Verdict) requiredOn(ctx context.Context, pull *gh.Pull) ([]string, error) {
	triggers, err := v.triggers("pull_request")
	if err != nil {
		return nil, err
	}
	var required, paths []string
	for _, name := range collect.SortedKeys(triggers) {
		trigger := triggers[name]
		if trigger == nil || v.Config.Advisory.Match(name) {
			continue
		}
		if !slices.Contains(v.Config.Required, name) {
			return nil, fmt.Errorf("%s runs on pull requests; add it to verdicts.required, or to verdicts.advisory", name)
		}
		if trigger.HasPaths() && paths == nil {
			if paths, err = v.Client.ChangedPaths(ctx, pull); err != nil {
				return nil, err
			}
		}
		if trigger.AdmitsBranch(pull.Base.Ref) && (!trigger.HasPaths() || trigger.AdmitsPaths(paths)) {
			required = append(required, name)
		}
	}
	return required, nil
}

func (v *Verdict) readDefaultBranch(ctx context.Context) (*comment.Evidence, error) {
	repo, err := v.Client.Repository(ctx)
	if err != nil {
		return nil, err
	}
	head, err := v.Client.Tip(ctx, repo.DefaultBranch)
	if err != nil {
		return nil, err
	}
	triggers, err := v.triggers("push")
	if err != nil {
		return nil, err
	}
	required := slices.DeleteFunc(slices.Clone(v.Config.Required), func(name string) bool { return !triggers[name].AdmitsBranch(repo.DefaultBranch) })
	return v.judge(ctx, head, "push", required, triggers, nil, func(r *gh.Run) bool { return r.Branch == repo.DefaultBranch && !r.Fork() })
}

// judge counts each required workflow's newest eligible run. One with a path filter in conditional counts only if it has a run.
func (v *Verdict) judge(ctx context.Context, head, event string, required []string, conditional map[string]workflows.Trigger, labels []string, eligible func(*gh.Run) bool) (*comment.Evidence, error) {
	if !fullSHA.MatchString(head) {
		return nil, fmt.Errorf("GitHub gave %q as the head, which is not a commit", head)
	}
	runs, err := v.Client.RunsOfCommit(ctx, head, event)
	if err != nil {
		return nil, err
	}
	e := &comment.Evidence{Head: head, Labels: append([]string{}, slices.Sorted(slices.Values(labels))...), Runs: map[string]*comment.Run{}}
	var counted []*gh.Run
	for _, name := range slices.Sorted(slices.Values(required)) {
		run := newest(runs, func(r *gh.Run) bool {
			return r.Path == workflows.Folder+"/"+name && r.SHA == head && r.Event == event && strings.EqualFold(r.Repository.FullName, v.Client.Repo()) && eligible(r)
		})
		if run == nil && conditional[name].HasPaths() {
			e.NotObserved = append(e.NotObserved, name)
		} else {
			e.Runs[name], counted = evidenceOf(run), append(counted, run)
		}
	}
	if name := v.Config.FollowOn; name != "" && len(counted) > 0 {
		run, err := v.followOn(ctx, slices.DeleteFunc(slices.Clone(counted), func(r *gh.Run) bool { return r == nil }))
		if err != nil {
			return nil, err
		}
		e.Runs[name], counted = evidenceOf(run), append(counted, run)
	}
	states := make([]verdict.State, len(counted))
	for i, run := range counted {
		if run != nil {
			states[i] = verdict.State{Status: run.Status, Conclusion: run.Conclusion}
		}
	}
	e.State = verdict.Classify(states, v.Config.Defers(labels))
	return e, nil
}

// newest goes by id, then attempt: never by time or by outcome.
func newest(runs []gh.Run, eligible func(*gh.Run) bool) (best *gh.Run) {
	for i := range runs {
		r := &runs[i]
		if r.ID > 0 && r.Attempt > 0 && eligible(r) && (best == nil || cmp.Or(cmp.Compare(r.ID, best.ID), cmp.Compare(r.Attempt, best.Attempt)) > 0) {
			best = r
		}
	}
	return best
}

func evidenceOf(r *gh.Run) *comment.Run {
	if r == nil {
		return nil
	}
	run := &comment.Run{URL: r.HTMLURL, ID: r.ID, Attempt: r.Attempt, Status: r.Status}
	if r.Conclusion != "" {
		run.Conclusion = &r.Conclusion
	}
	return run
}

// followOn finds a workflow_run run by its title, since its own head is the default branch's.
func (v *Verdict) followOn(ctx context.Context, sources []*gh.Run) (*gh.Run, error) {
	if len(sources) == 0 {
		return nil, nil
	}
	var titles []string
	since := sources[0].Created
	for _, s := range sources {
		titles, since = append(titles, fmt.Sprintf(`\b%d\D+%d\b`, s.ID, s.Attempt)), min(since, s.Created)
	}
	title := regexp.MustCompile(strings.Join(titles, "|"))
	listing := gh.Listing{Path: "/actions/workflows/" + url.PathEscape(v.Config.FollowOn) + "/runs", Query: url.Values{"event": {"workflow_run"}, "created": {">=" + since.String()}}}
	var runs []gh.Run
	err := v.Client.Walk(ctx, listing, nil, func(page *gh.Page) bool {
		runs = append(runs, page.Runs...)
		return true
	})
	return newest(runs, func(r *gh.Run) bool { return title.MatchString(r.Title) }), err
}

// planComment returns nil if the newest verdict on the head says the same already.
func (v *Verdict) planComment(ctx context.Context, e *comment.Evidence, text string) (func() error, error) {
	comments, err := v.Client.Comments(ctx, v.Pull)
	if err != nil {
		return nil, err
	}
	for _, c := range slices.Backward(comments) {
		if posted := comment.VerdictOn(e.Head, c.Body); posted != "" {
			same := comment.FingerprintIn(c.Body) == e.Fingerprint() || posted == verdict.Running && e.State == verdict.Running
			if same && c.Ours && strings.Contains(c.Body, comment.VerdictMarker) {
				return nil, nil
			}
			break
		}
	}
	return func() error { return v.Client.Comment(ctx, v.Pull, text) }, nil
}

// planIncident opens an incident for red alone, and otherwise keeps the open one up to date. It never closes one.
func (v *Verdict) planIncident(ctx context.Context, e *comment.Evidence, text string) (func() error, error) {
	issues, err := v.Client.OurIssues(ctx, "open", v.Config.IncidentLabels[:1])
	incidents := slices.DeleteFunc(issues, func(i gh.Issue) bool { return !strings.HasPrefix(i.Body, comment.IncidentMarker) })
	switch {
	case err != nil || len(incidents) == 0 && e.State != verdict.Red:
		return nil, err
	case len(incidents) == 0:
		return func() error {
			_, err := v.Client.OpenIssue(ctx, "The default branch is red at "+e.Head[:12], comment.IncidentMarker+"\n"+text, v.Config.IncidentLabels)
			return err
		}, nil
	case len(incidents) > 1:
		return nil, fmt.Errorf("incidents #%d and #%d are both open; close all but one", incidents[0].Number, incidents[1].Number)
	}
	incident := incidents[0]
	comments, err := v.Client.Comments(ctx, incident.Number)
	latest := comment.FingerprintIn(incident.Body)
	for _, c := range comments {
		if c.Ours {
			latest = cmp.Or(comment.FingerprintIn(c.Body), latest)
		}
	}
	if err != nil || latest == e.Fingerprint() {
		return nil, err
	}
	return func() error {
		if now, err := v.Client.Issue(ctx, incident.Number); err != nil || !now.Open {
			return cmp.Or(err, fmt.Errorf("incident #%d was closed meanwhile; run this step again", incident.Number))
		}
		return v.Client.Comment(ctx, incident.Number, text)
	}, nil
}
