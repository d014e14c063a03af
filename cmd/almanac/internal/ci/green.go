package ci

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"almanac/analyze/gate"
	"almanac/internal/gh"
	"almanac/render/actions"
)

// Green lets a pull request that was marked ready skip what has passed on the same merge.
type Green struct {
	Client    func() (*gh.Client, error)
	FullLabel string
	Event     Event
	Step      actions.Step
}

// Run fails only if it cannot write its outputs. Any other fault means that the jobs run.
func (g *Green) Run(ctx context.Context) error {
	decision, err := g.decide(ctx)
	if err != nil {
		// The kind alone: a reply's body or address is not for a public log.
		decision.Reason = "lookup-failed: " + kindOf(err)
		g.Step.Annotate(actions.Warning, "almanac ci green", "Everything runs: %s", decision.Reason)
	}
	var id, attempt string
	if m := &decision.Matched; decision.Skip {
		id, attempt = strconv.FormatInt(m.ID, 10), strconv.Itoa(m.Attempt)
		g.Step.Annotate(actions.Notice, "almanac ci green", "This merge has passed already, in %s", m.URL)
		g.Step.Summary("Skipped, as this merge has passed already in " + m.URL)
	}
	g.Step.Printf("skip=%t reason=%s", decision.Skip, decision.Reason)
	return g.Step.Output("skip", strconv.FormatBool(decision.Skip), "reason", decision.Reason, "marker", decision.Marker,
		"matched-run-id", id, "matched-run-attempt", attempt, "matched-run-url", decision.Matched.URL)
}

type setupError struct{ kind string }

func (e setupError) Error() string { return e.kind }

func kindOf(err error) string {
	if setup, ok := errors.AsType[setupError](err); ok {
		return setup.kind
	}
	_, network := errors.AsType[*url.Error](err)
	switch {
	case gh.Status(err) != 0:
		return fmt.Sprint("http-", gh.Status(err))
	case errors.Is(err, context.DeadlineExceeded):
		return "timeout"
	case network:
		return "network"
	}
	return "bad-reply"
}

func (g *Green) decide(ctx context.Context) (gate.Green, error) {
	ready := gate.Ready{Run: gate.Run{ID: g.Event.RunID, Attempt: g.Event.Attempt, Workflow: g.Event.Workflow, Event: g.Event.Name}}
	if g.Event.Name != "pull_request" {
		return gate.JudgeGreen(ready, nil)
	}
	event, err := g.Event.payload()
	if err != nil || !fullSHA.MatchString(g.Event.SHA) {
		return gate.Green{}, setupError{"event"}
	}
	client, err := g.Client()
	if err != nil {
		return gate.Green{}, setupError{"configuration-or-token"}
	}
	pull := event.Pull
	ready.Run.Repo, ready.Run.HeadRepo, ready.Run.Branch, ready.Run.SHA = pull.Base.Repo.FullName, pull.Head.Repo.FullName, pull.Head.Ref, pull.Head.SHA
	ready.Pull, ready.Action, ready.Full = gatePull(pull), event.Action, slices.Contains(pull.LabelNames(), g.FullLabel)
	return gate.JudgeGreen(ready, &greenLookup{ctx, client, g.Event.SHA, &ready.Run})
}

func gatePull(p *gh.Pull) gate.Pull {
	return gate.Pull{Number: p.Number, Base: p.Base.Ref, SHA: p.Head.SHA}
}

// greenLookup lives for one decision.
type greenLookup struct {
	ctx    context.Context
	client *gh.Client
	merge  string
	own    *gate.Run
}

func (l *greenLookup) MergeParents() ([]string, error) {
	commit, _, err := l.client.Git.GetCommit(l.ctx, l.client.Owner, l.client.Name, l.merge)
	if err != nil {
		return nil, err
	}
	var parents []string
	for _, parent := range commit.Parents {
		parents = append(parents, parent.GetSHA())
	}
	return parents, nil
}

func (l *greenLookup) Runs() ([]gate.Run, error) {
	listed, err := l.client.RunsOfCommit(l.ctx, l.own.SHA, "pull_request")
	runs := make([]gate.Run, len(listed))
	for i, r := range listed {
		runs[i] = gate.Run{ID: r.ID, Attempt: int(r.Attempt), Workflow: r.Workflow(), Event: r.Event, Repo: r.Repository.FullName,
			HeadRepo: r.HeadRepository.FullName, Branch: r.Branch, SHA: r.SHA, URL: r.HTMLURL, Status: r.Status, Conclusion: r.Conclusion}
		for _, p := range r.Pulls {
			runs[i].Pulls = append(runs[i].Pulls, p.Number)
		}
	}
	return runs, err
}

func (l *greenLookup) Artifacts(run int64) ([]string, error) {
	artifacts, err := l.client.Artifacts(l.ctx, run)
	var names []string
	for _, a := range artifacts {
		if !a.Expired {
			names = append(names, a.Name)
		}
	}
	return names, err
}

func (l *greenLookup) PullsOfBranch() ([]gate.Pull, error) {
	owner, _, _ := strings.Cut(l.own.HeadRepo, "/")
	var pulls []gate.Pull
	err := l.client.Pulls(l.ctx, url.Values{"head": {owner + ":" + l.own.Branch}, "state": {"all"}}, func(page []gh.Pull) bool {
		for i := range page {
			pulls = append(pulls, gatePull(&page[i]))
		}
		return len(pulls) < 2
	})
	return pulls, err
}
