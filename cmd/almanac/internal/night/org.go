package night

import (
	"context"
	"os"
	"slices"

	"almanac/analyze"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/privacy"
	"almanac/cmd/almanac/internal/report"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
)

// orgNight is the night of an organisation, or one leg of it.
type orgNight struct {
	*work
	fetch OrgFetch
	veil  *privacy.Veil
}

func prepareOrg(ctx context.Context, w *work) (stages, error) {
	if err := w.question.CheckForOrg(w.ws); err != nil {
		return nil, err
	}
	leg := w.options.Leg
	if leg.IsGiven() {
		if w.remote == nil {
			return nil, fault.Usagef("a leg hands on its rows through the remote, so --leg needs --remote")
		}
		if w.options.SkipHarvest {
			return nil, fault.Usagef("a leg only harvests, so --leg cannot go with --skip-harvest")
		}
		w.choice.Repos = func(repo data.State) bool { return leg.Has(repo.ID) }
	}
	fetch, err := w.options.Limits.startOrg(ctx, w.ws, w.question.Now)
	fetch.Chooses = func(id int64, _ string) bool { return leg.Has(id) }
	return &orgNight{work: w, fetch: fetch, veil: privacy.NewVeil(w.ws)}, err
}

func (n *orgNight) harvest(ctx context.Context) error {
	n.fetch.Before = func(member *workspace.Workspace) bool {
		repo := member.Flags.Repo
		n.veil.Lift(ctx, n.store.Store, repo)
		// A runner keeps nothing, so it would fetch such a repository's whole history each night, and then lose it.
		if os.Getenv("GITHUB_ACTIONS") == "true" && privacy.IsBarred(ctx, member, n.store.Store, repo) {
			return false
		}
		keepLogsPrivate(ctx, member, n.store.Store, repo)
		return true
	}
	_, err := n.fetch.Into(ctx, n.ws, n.store)
	return err
}

// hasHistory reports whether any listing, tonight or before, has found a repository.
func (n *orgNight) hasHistory() bool { return len(n.ws.OrgRepos(n.store.Store)) > 0 }

// present writes each repository's site as soon as it is judged, so that few records are in memory at a time.
// Nothing is published until the push after that.
func (n *orgNight) present(ctx, saving context.Context) {
	if n.options.Leg.IsGiven() {
		return
	}
	if n.options.SkipHarvest && (n.question.Public || n.ws.Config.Publish.IsSetUp()) {
		n.listAgain(ctx)
	}
	n.veil.Lift(ctx, n.store.Store, n.store.Repos()...)
	if n.isOnlyAnAnswer() {
		if n.writeSite(ctx, nil) {
			n.note(ctx, n.offerAnswer())
		}
		return
	}
	isWritten := n.writeSite(ctx, func(member *workspace.Workspace, record *analyze.Record) error {
		if n.store.Repo(record.Repo).Harvested == 0 {
			return nil
		}
		return n.actOn(ctx, member, record)
	})
	removals := n.removals()
	n.push(saving)
	// A push also pulls, so it may have learnt that something on the site is forgotten.
	if isWritten && !slices.Equal(n.removals(), removals) {
		isWritten = n.writeSite(ctx, nil)
	}
	if isWritten && ctx.Err() == nil {
		n.offerLiveSite(ctx)
	}
}

// listAgain brings the store up to date on which repositories are public. A leg that saw one turn private could not say
// so through a remote that may be public.
func (n *orgNight) listAgain(ctx context.Context) {
	listing := n.fetch
	listing.Before = func(*workspace.Workspace) bool { return false }
	if _, err := listing.Into(ctx, n.ws.Silenced(), n.store); err != nil && ctx.Err() == nil {
		// Nothing is published on the strength of the old listing, as publishing asks GitHub again.
		n.ws.Logf("Note: the repositories could not be listed again: %s", fault.Describe(ctx, err))
	}
}

// writeSite reports whether there is a new site. It also writes the workflow's summary.
func (n *orgNight) writeSite(ctx context.Context, visit report.Visit) (isWritten bool) {
	whole, err := report.WriteOrgSite(ctx, n.ws, n.store.Store, n.question, visit)
	if err != nil {
		n.note(ctx, err)
		return false
	}
	n.note(ctx, whole.Failure)
	n.ws.Step().Summary(whole.View(n.ws).Summary())
	return true
}

// removals counts what the store has forgotten of each repository.
func (n *orgNight) removals() []int {
	var counts []int
	for _, repo := range n.ws.OrgRepos(n.store.Store) {
		counts = append(counts, n.store.Repo(repo).Forgotten())
	}
	return counts
}
