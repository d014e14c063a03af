package harvest

import (
	"context"
	"math/bits"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"almanac/internal/collect"
	"almanac/internal/gh"
	"almanac/internal/utc"
)

// listArtifacts lists the artifacts of the runs that may have new ones. first is the first page of the repository's
// listing, or nil.
//
// A run's own listing costs a request for each run, and the repository's costs one for each hundred artifacts, from
// the newest back. So it sweeps the repository's for as long as that is cheaper, and then asks for each run left.
func (h *harvester) listArtifacts(ctx context.Context, first *gh.Page) error {
	s := &sweep{harvester: h, waiting: collect.Filter(h.selected(), h.needsArtifactListing)}
	if first != nil || len(s.waiting) > 2 {
		if err := s.walk(ctx, first); err != nil {
			return err
		}
	}
	return h.listArtifactsOfEach(ctx, s.waiting)
}

func (h *harvester) needsArtifactListing(r *run) bool {
	if r.Gone || !r.awaitsArtifacts() {
		return false
	}
	// A harvest that resumes need not list again what the one before it just did.
	justListed := r.latest().Done() && r.ArtifactsListed >= max(h.state.ResumeFrom, r.latest().Updated)
	return !justListed
}

// listArtifactsOfEach asks for each run's own listing.
func (h *harvester) listArtifactsOfEach(ctx context.Context, runs []*run) error {
	var indexLock sync.Mutex
	// Requests under way are paid for, so they use ctx, and an error stops only those that have not begun.
	group, untilError := errgroup.WithContext(ctx)
	group.SetLimit(maxWorkers)
	for _, r := range runs {
		group.Go(func() error {
			if untilError.Err() != nil {
				return context.Cause(untilError)
			}
			artifacts, err := h.client.Artifacts(ctx, r.ID)
			indexLock.Lock()
			defer indexLock.Unlock()
			if gh.IsGone(err) {
				h.index.markGone(r)
				return nil
			}
			if err != nil {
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

// sweep goes through the repository's artifacts, back in time.
type sweep struct {
	*harvester
	waiting []*run   // the runs that may have artifacts on later pages
	newest  utc.Time // the latest creation time seen
	page    *gh.Page // the last one taken in
}

// move is what a sweep does after a page.
type move int

const (
	readNextPage move = iota
	skipAhead         // many of the next pages are too new to matter
	endSweep          // it is cheaper to ask for each run that is still waiting
)

// walk sweeps from a page, or from the top if that is nil.
func (s *sweep) walk(ctx context.Context, from *gh.Page) error {
	for {
		next := readNextPage
		err := s.client.Walk(ctx, gh.AllArtifacts, from, func(page *gh.Page) bool {
			advanced := s.page == nil || page.Number > s.page.Number
			s.take(page)
			next = s.chooseMove(advanced)
			return next == readNextPage
		})
		if err != nil || next != skipAhead {
			return err
		}
		if err := s.seek(ctx); err != nil {
			return err
		}
		from = s.page
	}
}

// take takes in a page, and stops waiting for the runs that can have nothing on later ones.
func (s *sweep) take(page *gh.Page) {
	for i := range page.Artifacts {
		if r := s.index.runs[page.Artifacts[i].Run.ID]; r != nil {
			s.index.seeArtifact(r, &page.Artifacts[i], s.Now)
		}
	}
	reached := creationTimes(page).Until
	isWhole := func(r *run) bool { return page.Last || reached < r.unlistedArtifactsFrom()-listingLag }
	var stillWaiting []*run
	for _, r := range s.waiting {
		if isWhole(r) {
			s.index.markArtifactsListed(r, s.Now)
		} else {
			stillWaiting = append(stillWaiting, r)
		}
	}
	s.waiting = stillWaiting
	s.page = page
	s.newest = max(s.newest, reached)
}

// chooseMove picks the move that is likely to cost the fewest requests. advanced is false if the page just taken in
// is no further than the one before it, as after a skip; another skip would then get nowhere.
func (s *sweep) chooseMove(advanced bool) move {
	costOfAskingEach := len(s.waiting)
	if s.page.Number == 1 { // one page does not show how fast artifacts are made
		if costOfAskingEach > 1 {
			return readNextPage
		}
		return endSweep
	}
	wanted := s.wanted()
	pagesTooNew := s.pagesUntil(wanted.Until)
	costOfReading := s.pagesUntil(wanted.Since) + 1
	costOfSeeking := bits.Len(uint(max(s.pagesLeft(), 0))) // a binary search
	costOfSkipping := costOfReading - pagesTooNew + costOfSeeking

	// Every sweep starts at the top, so under a small budget none might ever get to a page that matters.
	const fewUsefulPages = 3
	costOfGettingThere := min(pagesTooNew, 2*costOfSeeking)
	if s.page.Number == 2 && costOfGettingThere+fewUsefulPages > s.client.RequestsLeft() {
		return endSweep
	}
	if advanced && pagesTooNew > 2*costOfSeeking && costOfSkipping < costOfAskingEach {
		return skipAhead
	}
	if costOfReading < costOfAskingEach {
		return readNextPage
	}
	return endSweep
}

// wanted is the range of times in which the waiting runs may have made artifacts that are not listed yet.
func (s *sweep) wanted() utc.Span {
	span := utc.Span{Since: s.Now}
	for _, r := range s.waiting {
		span.Since = min(span.Since, r.unlistedArtifactsFrom())
		span.Until = max(span.Until, r.latest().Updated)
		if !r.latest().Done() {
			span.Until = max(span.Until, s.Now)
		}
	}
	return utc.Span{Since: span.Since - listingLag, Until: span.Until + listingLag}
}

// pagesLeft is about how many pages follow the current one.
func (s *sweep) pagesLeft() int { return s.page.Total/gh.PageSize - s.page.Number + 1 }

// pagesUntil estimates how many more pages lead back to a time, if artifacts were always made at the rate seen so far.
func (s *sweep) pagesUntil(t utc.Time) int {
	reached := creationTimes(s.page).Until
	pagesSoFar := float64(s.page.Number - 1)
	timeSoFar := float64(max(s.newest-reached, 1))
	estimate := int(pagesSoFar * float64(reached-t) / timeSoFar)
	return min(max(estimate, 0), s.pagesLeft())
}

// seek moves, by a binary search, to the last page that is wholly newer than what is wanted.
func (s *sweep) seek(ctx context.Context) error {
	newestWanted := s.wanted().Until
	tooFar := s.page.Total/gh.PageSize + 2
	for tooFar-s.page.Number > 1 {
		middle, err := s.client.Page(ctx, gh.AllArtifacts, (s.page.Number+tooFar)/2)
		if err != nil {
			return err
		}
		if creationTimes(middle).Since > newestWanted {
			s.page = middle
		} else {
			tooFar = middle.Number
		}
	}
	return nil
}

// creationTimes spans the artifacts of a page. It is the zero span if there are none.
func creationTimes(page *gh.Page) utc.Span {
	if len(page.Artifacts) == 0 {
		return utc.Span{}
	}
	times := collect.Map(page.Artifacts, func(a gh.Artifact) utc.Time { return a.Created })
	return utc.Span{Since: slices.Min(times), Until: slices.Max(times)}
}
