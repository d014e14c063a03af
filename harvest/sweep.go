package harvest

import (
	"context"
	"math/bits"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"almanac/internal/gh"
	"almanac/internal/utc"
)

// sweep walks the repository's artifacts back in time, for as long as that is cheaper
// than asking for each run that is still waiting.
type sweep struct {
	*harvester
	waiting []*run
	newest  utc.Time // on the first page
	page    *gh.Page // the last one taken in
	skip    bool     // the next pages are too new to matter
}

// listArtifacts lists the artifacts of the runs that may have new ones. first is the repository's first page, or nil.
func (h *harvester) listArtifacts(ctx context.Context, first *gh.Page) error {
	s := &sweep{harvester: h, waiting: slices.DeleteFunc(h.selected(), func(r *run) bool {
		// A harvest that resumes need not list again what the one before it just did.
		justListed := r.latest().Done() && r.ArtifactsListed >= max(h.state.ResumeFrom, r.latest().Updated)
		return r.Gone || r.awaitsArtifacts() == 0 || justListed
	})}
	for again := first != nil || len(s.waiting) > 2; again; again = s.skip {
		s.skip = false
		err := h.client.Walk(ctx, gh.AllArtifacts, first, s.take)
		if err == nil && s.skip {
			first, err = s.seek(ctx)
		}
		if err != nil {
			return err
		}
	}
	return h.listArtifactsOf(ctx, s.waiting)
}

// extent is the range of creation times on a page.
func extent(page *gh.Page) utc.Span {
	if len(page.Artifacts) == 0 {
		return utc.Span{}
	}
	span := utc.Span{Since: utc.Always.Until}
	for i := range page.Artifacts {
		span.Since, span.Until = min(span.Since, page.Artifacts[i].Created), max(span.Until, page.Artifacts[i].Created)
	}
	return span
}

// wanted is the range of times in which the waiting runs may have made artifacts.
func (s *sweep) wanted() utc.Span {
	span := utc.Span{Since: s.Now}
	for _, r := range s.waiting {
		span.Since, span.Until = min(span.Since, r.awaitsArtifacts()), max(span.Until, r.latest().Updated)
		if !r.latest().Done() {
			span.Until = s.Now
		}
	}
	return utc.Span{Since: span.Since - listingLag, Until: span.Until + listingLag}
}

// take takes in a page, and reports whether to go on to the next.
func (s *sweep) take(page *gh.Page) bool {
	for i := range page.Artifacts {
		if r := s.index.runs[page.Artifacts[i].Run.ID]; r != nil {
			s.index.seeArtifact(r, &page.Artifacts[i], s.Now)
		}
	}
	reached := extent(page).Until
	s.waiting = slices.DeleteFunc(s.waiting, func(r *run) bool {
		whole := page.Last || reached < r.awaitsArtifacts()-listingLag
		if whole {
			s.index.markArtifactsListed(r, s.Now)
		}
		return whole
	})
	moved := s.page == nil || page.Number > s.page.Number
	s.page, s.newest = page, max(s.newest, reached)
	if page.Number == 1 { // there is no rate to go by yet
		return len(s.waiting) > 1
	}
	left := page.Total/gh.PageSize - page.Number + 1
	pagesTo := func(t utc.Time) int {
		return min(max(int(float64(page.Number-1)*float64(reached-t)/float64(max(s.newest-reached, 1))), 0), left)
	}
	wanted, seekCost := s.wanted(), bits.Len(uint(max(left, 0)))
	cost := pagesTo(wanted.Since) + 1
	tooNew := pagesTo(wanted.Until)
	// A sweep starts at the top each time, so under a small budget it might never get further.
	if min(tooNew, 2*seekCost)+3 > s.client.RequestsLeft() && page.Number == 2 {
		return false
	}
	if moved && tooNew > 2*seekCost && cost-tooNew+seekCost < len(s.waiting) {
		s.skip = true
		return false
	}
	return cost < len(s.waiting)
}

// seek finds the last page that is wholly newer than what is wanted.
func (s *sweep) seek(ctx context.Context) (*gh.Page, error) {
	found, until := s.page, s.wanted().Until
	for beyond := s.page.Total/gh.PageSize + 2; beyond-found.Number > 1; {
		page, err := s.client.Page(ctx, gh.AllArtifacts, (found.Number+beyond)/2)
		if err != nil {
			return nil, err
		}
		if extent(page).Since > until {
			found = page
		} else {
			beyond = page.Number
		}
	}
	s.page = found
	return found, nil
}

func (h *harvester) listArtifactsOf(ctx context.Context, runs []*run) error {
	var turn sync.Mutex
	// Requests under way are paid for, so an error stops only those that have not begun.
	group, going := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for _, r := range runs {
		group.Go(func() error {
			if going.Err() != nil {
				return context.Cause(going)
			}
			artifacts, err := h.client.Artifacts(ctx, r.ID)
			turn.Lock()
			defer turn.Unlock()
			if gh.IsGone(err) {
				h.index.markGone(r)
				return nil
			} else if err != nil {
				return err
			}
			for i := range artifacts {
				h.index.seeArtifact(r, &artifacts[i], h.Now)
			}
			h.index.markArtifactsListed(r, h.Now)
			return nil
		})
	}
	return group.Wait()
}
