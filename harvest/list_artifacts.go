package harvest

import (
	"context"
	"errors"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/gh"
	"almanac/internal/utc"
)

// justListed is how long a listing of a finished run's artifacts serves the harvests that follow it.
const justListed = 15 * utc.Minute

// listArtifacts lists the artifacts of the runs that may have new ones, with a share of the requests. first is the
// first page of the repository's listing, or nil.
//
// A run's own listing costs a request for each run, and the repository's costs one for each hundred artifacts, from
// the newest back. So it sweeps the repository's for as long as that is cheaper, and then asks for each run left.
func (h *harvester) listArtifacts(ctx context.Context, first *gh.Page) error {
	waiting := collect.Filter(h.selected(), h.isToListArtifacts)
	if !h.sweepFailed && (first != nil || len(waiting) > 2) {
		if err := h.goOnWithoutSweep(ctx, h.newSweep(waiting).walk(ctx, first)); err != nil {
			return err
		}
	}
	// Only the most urgent are asked for, so that there are requests left to fetch what they have.
	var next []*run
	room := h.share(third)
	for _, r := range h.byUrgency(collect.Filter(h.selected(), h.isIncomplete)) {
		if room > 0 && h.isToListArtifacts(r) {
			next = append(next, r)
			room--
		}
	}
	return h.listArtifactsOfEach(ctx, next)
}

// goOnWithoutSweep notes a failure of the repository's listing. It returns only an error that ends the harvest.
func (h *harvester) goOnWithoutSweep(ctx context.Context, err error) error {
	if err == nil || endsHarvest(ctx, err) {
		return err
	}
	h.sweepFailed = true
	h.note("the listing of all artifacts failed, so each run's own is used, which costs more requests: %v", err)
	return nil
}

// isToListArtifacts reports whether this harvest is still to try the listing of a run's artifacts.
func (h *harvester) isToListArtifacts(r *run) bool {
	return !r.artifactsAsked && h.needsArtifactListing(r) && h.setbacks.isDue(r.subject(ofArtifacts))
}

func (h *harvester) needsArtifactListing(r *run) bool {
	if r.Gone || r.ArtifactsListed >= h.Now {
		return false
	}
	if !r.awaitsArtifacts() {
		return h.needsSecondLook(r)
	}
	return !r.latest().Done() || r.ArtifactsListed < max(h.Now-justListed, r.latest().Updated)
}

// needsSecondLook reports whether to list again a finished run's artifacts: on the next day if that was done in haste,
// and every week if one is said to have expired before its time.
func (h *harvester) needsSecondLook(r *run) bool {
	if h.wasListedInHaste(r) {
		return r.ArtifactsListed < h.Now.Midnight() && !h.isFresh(r)
	}
	wentEarly := func(a data.Artifact) bool { return a.State == data.Expired && a.Expires > h.Now }
	return r.seen && h.Now-r.ArtifactsListed >= week && slices.ContainsFunc(r.artifacts, wentEarly)
}

// listArtifactsOfEach asks for each run's own listing. The error is one that ends the harvest.
func (h *harvester) listArtifactsOfEach(ctx context.Context, runs []*run) error {
	var indexLock sync.Mutex
	// Requests under way are paid for, so they use ctx, and an error stops only those that have not begun.
	group, untilError := errgroup.WithContext(ctx)
	group.SetLimit(maxWorkers)
	for _, r := range runs {
		r.artifactsAsked = true
		group.Go(func() error {
			if untilError.Err() != nil || h.setbacks.isHopeless(r.subject(ofArtifacts)) {
				return context.Cause(untilError)
			}
			artifacts, err := h.client.Artifacts(ctx, r.ID)
			err = h.checkIfGone(ctx, r, err)
			if err != nil && endsHarvest(ctx, err) {
				return err
			}
			indexLock.Lock()
			defer indexLock.Unlock()
			h.takeArtifacts(r, artifacts, err)
			return nil
		})
	}
	return group.Wait()
}

// takeArtifacts takes in what a run's own listing gave. One that stays short of its total is believed in the end,
// because the total may count artifacts that have expired.
func (h *harvester) takeArtifacts(r *run, artifacts []gh.Artifact, err error) {
	for i := range artifacts {
		h.index.seeArtifact(r, &artifacts[i], h.Now)
	}
	listing := r.subject(ofArtifacts)
	isShort := errors.Is(err, gh.ErrShort)
	switch {
	case err == nil || isShort && h.setbacks.hasLasted(listing):
		h.setbacks.clear(listing)
		h.index.markArtifactsListed(r, h.Now)
	case isShort:
		h.setbacks.doubt(listing)
	case errors.Is(err, errRunGone):
		h.markGone(r)
	default:
		h.setbacks.fail(listing, err)
	}
}
