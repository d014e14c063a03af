package harvest

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"almanac/internal/gh"
	"almanac/internal/utc"
)

const (
	// resumeWithin is how long the listings of a harvest that ran out of budget serve those that follow it.
	resumeWithin = utc.Hour
	// nearPresent is how far back a listing that starts at the newest entry gets in a few pages.
	nearPresent = 7 * utc.Day
)

// list brings the index up to date with GitHub's listings. What it saw before an error stays in the index.
func (h *harvester) list(ctx context.Context) error {
	if h.Run != 0 {
		return h.listOneRun(ctx)
	}
	return h.listWindow(ctx)
}

func (h *harvester) listWindow(ctx context.Context) error {
	if h.Now-h.state.ResumeFrom > resumeWithin {
		h.state.Resume = nil
		h.state.ResumeFrom = h.Now
	}
	if err := h.index.load(h.state.Finished.Gaps(h.Window)); err != nil {
		return err
	}

	// Three requests that do not depend on the runs go while those are listed. None of them touches the index.
	var (
		meanwhile      errgroup.Group
		repo           *gh.Repository
		repoErr        error
		firstArtifacts *gh.Page
		pulls          pullListing
	)
	meanwhile.Go(func() error {
		repo, repoErr = h.describeRepo(ctx)
		return nil // this error outranks the others, which a wrong name or address causes too
	})
	meanwhile.Go(func() (err error) {
		if h.reachesPresent(h.Window) {
			firstArtifacts, err = h.client.Page(ctx, gh.AllArtifacts, 1)
		}
		return err
	})
	meanwhile.Go(func() (err error) {
		pulls, err = h.listPulls(ctx)
		return err
	})
	listed, runsErr := h.listRuns(ctx)
	err := cmp.Or(runsErr, meanwhile.Wait())
	if repoErr != nil {
		return repoErr
	}
	h.noteRunsListed(listed, repo)
	h.keepPulls(pulls)
	if err != nil {
		return err
	}

	h.state.Harvested = max(h.state.Harvested, h.Window.Until)
	if err := h.refreshUnfinished(ctx); err != nil {
		return err
	}
	return h.listArtifacts(ctx, firstArtifacts)
}

// listOneRun lists the run that the options name, and narrows the window to it.
func (h *harvester) listOneRun(ctx context.Context) error {
	if _, err := h.describeRepo(ctx); err != nil {
		return err
	}
	listed, err := h.client.Run(ctx, h.Run, 0)
	if gh.IsGone(err) {
		const advice = "check the id, which is the number in the run's address"
		return fmt.Errorf("%s has no run %d; %s", h.client.Repo(), h.Run, advice)
	}
	if err != nil {
		return err
	}
	h.Window = utc.Span{Since: listed.Created, Until: listed.Created}
	if err := h.index.load(utc.Spans{h.Window}); err != nil {
		return err
	}
	r := h.index.seeRun(listed)
	if r == nil {
		return fmt.Errorf("run %d was removed with `store forget`, and is not harvested again", h.Run)
	}
	return h.listArtifactsOfEach(ctx, []*run{r})
}

// describeRepo fetches the repository, and notes in the state what reports need of it.
func (h *harvester) describeRepo(ctx context.Context) (*gh.Repository, error) {
	repo, err := h.client.Repository(ctx)
	if err != nil {
		return nil, err
	}
	if repo.DefaultBranch == "" {
		return nil, errors.New("the reply does not describe a GitHub repository; check --api-url")
	}
	h.state.URL = repo.HTMLURL
	h.state.DefaultBranch = repo.DefaultBranch
	return repo, nil
}

// reachesPresent reports whether a listing that starts at the newest entry soon gets to a span.
func (h *harvester) reachesPresent(span utc.Span) bool { return h.Now-span.Until < nearPresent }
