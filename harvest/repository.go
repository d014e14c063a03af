package harvest

import (
	"context"
	"errors"
	"slices"
	"strings"

	"almanac/data"
	"almanac/internal/clean"
	"almanac/internal/gh"
	"almanac/internal/utc"
)

// clockSlack is how far ahead of GitHub's clock ours may be. Every listing overlaps the last by more than that.
const clockSlack = 5 * utc.Minute

const clockAheadNote = "the clock says %s, but GitHub's says %s, so the harvest goes by GitHub's"

// describeRepo fetches the repository, and takes it up.
func (h *harvester) describeRepo(ctx context.Context) error {
	repo, err := h.client.Repository(ctx)
	if err != nil {
		return err
	}
	if repo.DefaultBranch == "" {
		return errors.New("the reply does not describe a GitHub repository; check --api-url")
	}
	if err := h.identify(ctx, repo); err != nil {
		return err
	}
	h.takeUp(repo)
	return nil
}

// takeUp opens a repository's part of the store, which must have been identified, and brings its state up to date.
func (h *harvester) takeUp(repo *gh.Repository) {
	h.repo = repo
	h.storeLock.RLock()
	stored := h.store.Repo(h.client.Repo())
	h.storeLock.RUnlock()
	h.state = stored.State
	h.index = newIndex(stored, h.storeLock.RLocker())
	h.checkClock(repo.AsOf)

	if repo.FullName != "" && !strings.EqualFold(repo.FullName, h.client.Repo()) {
		h.note("%s is now named %s", h.client.Repo(), clean.Name(repo.FullName))
	}
	h.state.ID = repo.ID
	h.state.URL = repo.HTMLURL
	h.state.Visibility = visibilityOf(repo)
	if repo.DefaultBranch == "" {
		return
	}
	if h.state.DefaultBranch != "" && h.state.DefaultBranch != repo.DefaultBranch {
		former := data.FormerBranch{Name: h.state.DefaultBranch, LastSeen: h.state.Harvested, Until: h.Now}
		h.state.FormerBranches = append(slices.Clone(h.state.FormerBranches), former)
	}
	h.state.DefaultBranch = repo.DefaultBranch
}

func visibilityOf(repo *gh.Repository) data.Visibility {
	if repo.Public() {
		return data.VisibilityPublic
	}
	return data.VisibilityPrivate
}

// identify has the store gather the repository's history under its present name. A history of format 1 has no id, so
// if the name is new to the store, GitHub is asked where the names of such histories now lead.
func (h *harvester) identify(ctx context.Context, repo *gh.Repository) error {
	current := clean.Name(repo.FullName)
	if !h.store.HasRepo(current) && !h.store.HasRepo(h.client.Repo()) {
		for _, name := range h.store.Repos() {
			if stored := h.store.Repo(name); stored.ID != 0 || stored.DefaultBranch == "" {
				continue
			}
			id, err := h.client.IDOf(ctx, name)
			if err != nil && endsHarvest(ctx, err) {
				return err
			}
			if err != nil || id != repo.ID {
				continue
			}
			if err := h.store.Identify(name, current, id); err != nil {
				return err
			}
		}
	}
	return h.store.Identify(h.client.Repo(), current, repo.ID)
}

// checkClock keeps a clock that is ahead from marking the future as harvested, and undoes that if one has.
// theirs is GitHub's clock, or 0 if that is not known.
func (h *harvester) checkClock(theirs utc.Time) {
	if theirs == 0 {
		return
	}
	if h.Now > theirs+clockSlack {
		h.note(clockAheadNote, h.Now, theirs)
		h.Now = theirs
		h.summary.Now = theirs
	}
	if h.state.Harvested > theirs+clockSlack {
		// It is not known when that harvest really ran, so nothing that it listed is sure.
		h.note("an earlier harvest's clock was ahead, at %s, so all runs are listed again", h.state.Harvested)
		h.state.Harvested = 0
		h.state.Listed = without(h.state.Listed, utc.Span{Since: theirs - h.retention(), Until: utc.Always.Until})
		h.state.Settled = nil
		h.state.Finished = nil
		h.state.PullsListed = nil
		h.state.Daily = data.Pass{}
		h.state.Weekly = data.Pass{}
	}
}
