// Package notify plans what to post about flakes, stale heads and nightlies, and what to tell Slack. Then it does so.
// A plan comes from what GitHub holds now, so a change that took effect is never planned again.
package notify

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"

	"almanac/analyze"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/report"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/testid"
	"almanac/internal/utc"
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

// Run judges the store, and notifies about the present, whatever the window.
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
	if ws.Flags.Window.Given() {
		ws.Logf("Note: notify is about the present, so it ignores --since and --until.")
	}
	if ws.Org() != "" {
		return aboutOrg(ctx, ws, store, now, mode)
	}
	return aboutPresent(ctx, ws, store, now, mode)
}

// aboutOrg notifies about each repository in turn. With --json, each prints a result of its own.
func aboutOrg(ctx context.Context, ws *workspace.Workspace, store *data.Writer, now utc.Time, mode Mode) error {
	members, err := report.Members(ctx, ws, store.Store)
	if err != nil {
		return err
	}
	var failures []error
	for _, member := range members {
		if member.Retired() || member.DefaultBranch == "" || ctx.Err() != nil {
			continue
		}
		member.WS.Printf("%s:", member.Name)
		failures = append(failures, member.Blame(aboutPresent(ctx, member.WS, store, now, mode)))
	}
	return cmp.Or(ctx.Err(), report.JoinDistinct(failures))
}

func aboutPresent(ctx context.Context, ws *workspace.Workspace, store *data.Writer, now utc.Time, mode Mode) error {
	record, err := report.Judge(ctx, ws, store.Store, report.Question{Now: now})
	if err != nil {
		return err
	}
	harvested := store.Repo(record.Repo).Harvested
	if mode == Post && ws.Flags.Now != "" && harvested > now {
		return fault.Usagef(
			"--now is before the last harvest, at %s, and notify --post is only about the present",
			harvested,
		)
	}
	return About(ctx, ws, store, record, mode)
}

// About notifies about a record of the present. With Post, the store then remembers what was opened and told.
// What cannot be planned does not hold up the rest.
func About(ctx context.Context, ws *workspace.Workspace, store *data.Writer, record *analyze.Record, mode Mode) error {
	client, err := ws.ClientFor(ctx, record.Repo)
	if err != nil {
		return err
	}
	repo := store.Repo(record.Repo)
	p := newPlanner(ws, client, record.Generated)
	p.links = comment.Links{Repo: repo.URL, Site: ws.SiteURL()}
	p.owners = report.Owners(ctx, ws, record.Repo)
	p.isProposal = isProposal(hostsDefaultBranch(store.Store, repo))
	p.plan.notified = repo.Notified

	failures := []error{p.planFlakes(ctx, record, repo.Issues)}
	// While the harvest is behind, a nightly that is not fetched yet looks like one that did not run.
	if !p.isProposal && !record.Behind() {
		p.planEscalations(ctx, record.Heads.Backstops)
	}
	if !p.isProposal {
		failures = append(failures, p.planSlack(ctx, ws, store.Store, record))
	}
	failures = append(failures, p.plan.carryOut(ctx, client, p.step, mode))
	if mode == Post {
		failures = append(failures, remember(store, repo, p.plan))
	}

	// The sweep takes a request for each open pull request, so it gets only what the rest has left.
	sparing, err := ws.SparingClientFor(ctx, record.Repo)
	if err != nil {
		return errors.Join(append(failures, err)...)
	}
	sweeper := newPlanner(ws, sparing, record.Generated)
	failures = append(failures, sweeper.planSweepIfOfUse(ctx, repo.DefaultBranch))
	failures = append(failures, sweeper.plan.carryOut(ctx, client, p.step, mode))
	if err := errors.Join(failures...); err != nil {
		return err
	}
	return conclude(ws, slices.Concat(p.plan.changes, sweeper.plan.changes), mode)
}

// Sweep only looks for stale heads, which needs no store.
func Sweep(ctx context.Context, ws *workspace.Workspace, mode Mode) error {
	if ws.Flags.Org != "" {
		return fault.Usagef("--sweep-only is about one repository; give --repo %s/NAME in place of --org", ws.Org())
	}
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
	if err := p.plan.carryOut(ctx, client, p.step, mode); err != nil {
		return err
	}
	return conclude(ws, p.plan.changes, mode)
}

// isProposal reports whether this runs in a workflow, on anything but the default branch. A schedule runs only there.
func isProposal(defaultBranch string) bool {
	ref := os.Getenv("GITHUB_REF")
	return ref != "" && ref != "refs/heads/"+defaultBranch && os.Getenv("GITHUB_EVENT_NAME") != "schedule"
}

// hostsDefaultBranch is that of the repository whose workflow is running, which need not be the one that is judged.
func hostsDefaultBranch(store *data.Store, judged *data.Repo) string {
	return cmp.Or(store.Repo(os.Getenv("GITHUB_REPOSITORY")).DefaultBranch, judged.DefaultBranch)
}

// result is what `notify --json` prints.
type result struct {
	// Repo is set within an organisation.
	Repo   string   `json:"repo,omitzero"`
	Posted bool     `json:"posted"`
	Plan   []string `json:"plan"`
}

func conclude(ws *workspace.Workspace, changes []change, mode Mode) error {
	switch {
	case len(changes) == 0:
		ws.Printf("There is nothing to post.")
	case mode == DryRun:
		ws.Printf("Nothing was written. Add --post to make %s.", words.Count(len(changes), "change"))
	default:
		ws.Printf("The plan has been carried out.")
	}
	summaries := collect.Map(changes, func(c change) string { return c.summary })
	outcome := result{Posted: mode == Post, Plan: summaries}
	if ws.MemberOf != "" {
		outcome.Repo = ws.Flags.Repo
	}
	return ws.Result(outcome, "")
}

func remember(store *data.Writer, repo *data.Repo, applied *plan) error {
	if len(applied.issueOf) == 0 && len(applied.changes) == 0 {
		return nil
	}
	return store.Commit(repo.Name, nil, func(state *data.State) {
		if state.Issues == nil {
			state.Issues = map[testid.ID]int{}
		}
		maps.Copy(state.Issues, applied.issueOf)
		state.Notified = applied.notified
	})
}
