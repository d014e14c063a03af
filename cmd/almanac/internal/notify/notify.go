// Package notify plans what to post about flakes, stale heads and nightlies, and then posts it.
// A plan comes from what GitHub holds now, so a change that took effect is never planned again.
package notify

import (
	"context"
	"errors"
	"maps"
	"os"

	"almanac/analyze"
	"almanac/cmd/almanac/internal/report"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/internal/gh"
	"almanac/internal/testid"
	"almanac/internal/words"
	"almanac/render/comment"
)

// Mode says what becomes of a plan once it is printed.
type Mode int

const (
	// DryRun writes nothing.
	DryRun Mode = iota
	// Post carries the plan out.
	Post
)

// Run judges the store, and notifies about what it shows.
func Run(ctx context.Context, ws *workspace.Workspace, mode Mode) error {
	now, err := ws.Now()
	if err != nil {
		return err
	}
	if err := ws.RequireStore(); err != nil {
		return err
	}
	store, err := ws.OpenWriter(ctx, "notify")
	if err != nil {
		return err
	}
	defer store.Close()
	record, err := report.Judge(ctx, ws, store.Store, report.Question{Now: now, Window: ws.Flags.Window})
	if err != nil {
		return err
	}
	return About(ctx, ws, store, record, mode)
}

// About notifies about a record. With Post, the store then remembers the issue of each flaky test.
func About(ctx context.Context, ws *workspace.Workspace, store *data.Writer, record *analyze.Record, mode Mode) error {
	client, err := ws.ClientFor(ctx, record.Repo)
	if err != nil {
		return err
	}
	repo := store.Repo(record.Repo)
	p := newPlanner(ws, client, record.Generated)
	p.links = comment.Links{Repo: repo.URL, Site: ws.SiteURL()}
	if err := p.planFlakes(ctx, record.Flakes.Tests, repo.Issues); err != nil {
		return err
	}
	if len(ws.Config.Verdicts.Required) > 0 { // with none, no verdicts are posted, so none can be stale
		if err := p.planSweep(ctx, repo.DefaultBranch); err != nil {
			return err
		}
	}
	if mayEscalate(record, repo.DefaultBranch) {
		p.planEscalations(ctx, record.Heads.Backstops)
	}
	err = carryOut(ctx, ws, client, p.plan, mode)
	if mode == DryRun {
		return err
	}
	return errors.Join(err, remember(store, repo.Name, p.plan.issueOf))
}

// Sweep only looks for stale heads, which needs no store.
func Sweep(ctx context.Context, ws *workspace.Workspace, mode Mode) error {
	now, err := ws.Now()
	if err != nil {
		return err
	}
	client, err := ws.Client(ctx)
	if err != nil {
		return err
	}
	repo, err := client.Repository(ctx)
	if err != nil {
		return err
	}
	p := newPlanner(ws, client, now)
	if err := p.planSweep(ctx, repo.DefaultBranch); err != nil {
		return err
	}
	return carryOut(ctx, ws, client, p.plan, mode)
}

// mayEscalate is false in a workflow run on another branch than the default, whose configuration is only a proposal.
// It is also false while the harvest is behind, as a nightly that is not fetched yet looks like one that did not run.
func mayEscalate(record *analyze.Record, defaultBranch string) bool {
	if ref := os.Getenv("GITHUB_REF"); ref != "" && ref != "refs/heads/"+defaultBranch {
		return false
	}
	return record.Coverage.RunsPending == 0 && record.Coverage.ArtifactsPending == 0
}

func carryOut(ctx context.Context, ws *workspace.Workspace, client *gh.Client, planned *plan, mode Mode) error {
	if len(planned.changes) == 0 {
		ws.Printf("There is nothing to post.")
		return nil
	}
	for _, c := range planned.changes {
		ws.Printf("Plan: %s", c.summary)
	}
	if mode == DryRun {
		ws.Printf("Nothing was written. Add --post to make %s.", words.Count(len(planned.changes), "change"))
		return nil
	}
	return planned.apply(ctx, client, ws.Step())
}

func remember(store *data.Writer, repo string, issueOf map[testid.ID]int) error {
	if len(issueOf) == 0 {
		return nil
	}
	return store.Commit(repo, nil, func(state *data.State) {
		if state.Issues == nil {
			state.Issues = map[testid.ID]int{}
		}
		maps.Copy(state.Issues, issueOf)
	})
}
