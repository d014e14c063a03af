package harvest

import (
	"cmp"
	"context"
	"math/bits"
	"slices"

	"almanac/internal/collect"
	"almanac/internal/gh"
	"almanac/internal/utc"
)

// The repository's artifacts are listed by id, and ids can be hours out of the order of time. So a sweep reads past a
// run's own times by a margin. For a run that has just ended the margin is a hasty one, which keeps frequent harvests
// cheap, and the run gets a second look on the next day.
const (
	wholeMargin = utc.Day
	hastyMargin = 2 * utc.Hour
	freshFor    = 3 * utc.Hour
)

func (h *harvester) isFresh(r *run) bool {
	return !r.latest().Done() || h.Now-r.latest().Updated < freshFor
}

// wasListedInHaste reports whether a run was still fresh when its artifacts were last listed.
func (h *harvester) wasListedInHaste(r *run) bool {
	return r.ArtifactsListed-r.latest().Updated < freshFor && h.isRetained(r)
}

// awaited is a run, and the times of the pages that may have artifacts of it which are not listed yet.
type awaited struct {
	*run
	times utc.Span
}

// sweep goes through the repository's artifacts, back in time.
type sweep struct {
	*harvester
	waiting  []awaited // in the order in which the sweep gets past them
	requests int       // that it may still send
	page     *gh.Page  // the last one taken in
	reached  utc.Time  // the latest creation time on that page
	newest   utc.Time  // the latest creation time seen
}

func (h *harvester) newSweep(runs []*run) *sweep {
	waiting := collect.Map(runs, func(r *run) awaited {
		times := utc.Span{Since: cmp.Or(r.unlistedArtifactsFrom(), r.Created), Until: r.latest().Updated}
		if !r.latest().Done() {
			times.Until = h.Now
		}
		if h.isFresh(r) {
			return awaited{run: r, times: utc.Span{Since: times.Since - hastyMargin, Until: times.Until + hastyMargin}}
		}
		if h.wasListedInHaste(r) {
			times.Since = r.Created
		}
		return awaited{run: r, times: utc.Span{Since: times.Since - wholeMargin, Until: times.Until + wholeMargin}}
	})
	slices.SortFunc(waiting, func(a, b awaited) int { return cmp.Compare(b.times.Since, a.times.Since) })
	return &sweep{harvester: h, waiting: waiting, requests: h.share(third)}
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
		if err == nil && (s.page.Short || s.page.EndsEarly) {
			return gh.ErrShort
		}
		if err != nil || next != skipAhead || s.page.Last {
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
	s.requests--
	s.page = page
	s.reached = creationTimes(page).Until
	s.newest = max(s.newest, s.reached)
	if page.Short {
		return
	}
	isEnd := page.Last && !page.EndsEarly
	for len(s.waiting) > 0 && (isEnd || s.reached < s.waiting[0].times.Since) {
		s.setbacks.clear(s.waiting[0].subject(ofArtifacts))
		s.index.markArtifactsListed(s.waiting[0].run, s.Now)
		s.waiting = s.waiting[1:]
	}
}

// chooseMove picks the move that is likely to cost the fewest requests. advanced is false if the page just taken in
// is no further than the one before it, as after a skip; another skip would then get nowhere.
func (s *sweep) chooseMove(advanced bool) move {
	if s.page.Short || len(s.waiting) <= 1 || s.requests <= 0 {
		return endSweep
	}
	if s.page.Number == 1 { // one page does not show how fast artifacts are made
		return readNextPage
	}
	pagesTooNew := s.pagesUntil(s.newestWanted())
	costOfSeeking := bits.Len(uint(max(s.pagesLeft(), 0))) // a binary search
	if advanced && pagesTooNew > 2*costOfSeeking && s.pays(pagesTooNew-costOfSeeking) {
		return skipAhead
	}
	if s.pays(0) {
		return readNextPage
	}
	return endSweep
}

// pays reports whether the sweep can afford to get past some of the waiting runs, with fewer requests than there are of
// them. saved is the pages that it would not have to read.
func (s *sweep) pays(saved int) bool {
	for passed, r := range s.waiting {
		cost := s.pagesUntil(r.times.Since) + 1 - saved
		if cost > s.requests {
			return false
		}
		if cost <= passed {
			return true
		}
	}
	return false
}

// newestWanted is the time of the first page that matters to a waiting run.
func (s *sweep) newestWanted() utc.Time {
	var newest utc.Time
	for _, r := range s.waiting {
		newest = max(newest, r.times.Until)
	}
	return newest
}

// pagesLeft is about how many pages follow the current one.
func (s *sweep) pagesLeft() int { return s.page.Total/gh.PageSize - s.page.Number + 1 }

// pagesUntil estimates how many more pages lead back to a time, if artifacts were always made at the rate seen so far.
func (s *sweep) pagesUntil(t utc.Time) int {
	pagesSoFar := float64(s.page.Number - 1)
	timeSoFar := float64(max(s.newest-s.reached, 1))
	estimate := int(pagesSoFar * float64(s.reached-t) / timeSoFar)
	return min(max(estimate, 0), s.pagesLeft())
}

// seek moves, by a binary search, to the last page that is wholly newer than what is wanted.
func (s *sweep) seek(ctx context.Context) error {
	newestWanted := s.newestWanted()
	tooFar := s.page.Total/gh.PageSize + 2
	for tooFar-s.page.Number > 1 {
		s.requests--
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
