package harvest

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"almanac/internal/collect"
	"almanac/internal/gh"
	"almanac/internal/utc"
)

// nearPresent is how far back a listing that starts at the newest entry gets in a few pages.
const nearPresent = 7 * utc.Day

// list brings the index nearer to GitHub's listings. Rounds count from 1. The error is one that ends the harvest, and
// what was seen before it stays in the index.
func (h *harvester) list(ctx context.Context, round int) error {
	if h.Run != 0 {
		return h.listOneRun(ctx)
	}
	var firstArtifacts *gh.Page
	var err error
	if round == 1 {
		firstArtifacts, err = h.listFirst(ctx)
	} else {
		err = h.listRuns(ctx)
	}
	if err != nil {
		return err
	}
	h.dropExpired()
	if err := h.refreshUnfinished(ctx); err != nil {
		return err
	}
	return h.listArtifacts(ctx, firstArtifacts)
}

// listFirst lists runs, and meanwhile what does not depend on them: the pull requests, and the first page of the
// artifacts. It returns that page, or nil.
func (h *harvester) listFirst(ctx context.Context) (*gh.Page, error) {
	if err := h.index.load(h.state.Finished.Gaps(h.Window)...); err != nil {
		return nil, err
	}
	var (
		meanwhile    sync.WaitGroup
		artifacts    *gh.Page
		artifactsErr error
		pulls        pullListing
		pullsErr     error
	)
	// In an organisation most repositories have no new run, and the page would be of no use.
	if h.reachesPresent(h.Window) && h.member == nil {
		meanwhile.Go(func() { artifacts, artifactsErr = h.client.Page(ctx, gh.AllArtifacts, 1) })
	}
	pullsFrom := h.pullsWantedFrom()
	listsPulls := h.member == nil || !h.repo.PullsOff()
	if listsPulls {
		meanwhile.Go(func() { pulls, pullsErr = h.listPulls(ctx, pullsFrom) })
	}
	runsErr := h.listRuns(ctx)
	meanwhile.Wait()

	if listsPulls {
		h.keepPulls(pulls)
	}
	return artifacts, cmp.Or(
		runsErr,
		h.goOnWithout(ctx, "pull requests", pullsErr),
		h.goOnWithoutSweep(ctx, artifactsErr),
	)
}

// goOnWithout notes the failure of a listing. It returns only an error that ends the harvest.
func (h *harvester) goOnWithout(ctx context.Context, what string, err error) error {
	if err == nil || endsHarvest(ctx, err) {
		return err
	}
	h.summary.Failures = append(h.summary.Failures, fmt.Errorf("%s: %w", what, err))
	return nil
}

// listOneRun lists the run that the options name, and narrows the window to it.
func (h *harvester) listOneRun(ctx context.Context) error {
	listed, err := h.client.Run(ctx, h.Run, 0)
	if gh.IsGone(err) {
		const advice = "check the id, which is the number in the run's address"
		return fmt.Errorf("%s has no run %d; %s", h.client.Repo(), h.Run, advice)
	}
	if err != nil {
		return err
	}
	h.Window = instant(listed.Created)
	if err := h.index.load(h.Window); err != nil {
		return err
	}
	r := h.index.seeRun(listed)
	if r == nil {
		return fmt.Errorf("run %d was removed with `store forget`, and is not harvested again", h.Run)
	}
	return h.listArtifactsOfEach(ctx, []*run{r})
}

// refreshUnfinished asks by id for the unfinished runs that no listing showed. Those that have been so for over a day,
// as when they wait for an approval, are asked for once a day.
func (h *harvester) refreshUnfinished(ctx context.Context) error {
	var unfinished []*run
	for _, r := range h.selected() {
		isLively := h.firstOfDay || h.Now-r.latest().Started < utc.Day
		if !r.seen && !r.Gone && !r.latest().Done() && isLively && h.setbacks.isDue(r.subject(ofStatus)) {
			unfinished = append(unfinished, r)
		}
	}
	for _, r := range collect.First(h.newestFirst(unfinished), h.share(quarter)) {
		status := r.subject(ofStatus)
		if h.setbacks.isHopeless(status) {
			continue
		}
		latest, err := h.client.Run(ctx, r.ID, 0)
		switch {
		case err == nil:
			h.setbacks.clear(status)
			h.index.seeRun(latest)
		case gh.IsGone(err):
			h.markGone(r)
		case endsHarvest(ctx, err):
			return err
		default:
			h.setbacks.fail(status, err)
		}
	}
	return nil
}

// markGone notes that GitHub says that it has deleted a run. The next harvest lists its day again, in case it has not.
func (h *harvester) markGone(r *run) {
	h.index.markGone(r)
	h.state.Daily.Listed = without(h.state.Daily.Listed, utc.WholeDay(r.Created))
	h.state.Weekly.Listed = without(h.state.Weekly.Listed, utc.WholeDay(r.Created))
}

// reachesPresent reports whether a listing that starts at the newest entry soon gets to a span.
func (h *harvester) reachesPresent(span utc.Span) bool { return h.Now-span.Until < nearPresent }
