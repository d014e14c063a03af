package harvest

import (
	"cmp"
	"context"
	"fmt"
	"net/url"

	"almanac/internal/gh"
	"almanac/internal/utc"
)

// maxListingFailures is how many listings of runs may fail before a harvest makes do with the runs that it has.
const maxListingFailures = 3

// runLister is how far a harvest has got with the listing of runs.
//
// It prefers the unfiltered listing, which is never stale, but which starts at the newest run and ends at some depth.
// Whatever that does not lead to, it searches for by time.
type runLister struct {
	newest    utc.Span // the times that every harvest lists
	pagesLeft int      // for this round
	pagesRead int      // by this harvest

	listed      utc.Spans // the creation times of which this harvest has seen every run
	unrecorded  utc.Spans // the part of listed that is not in the state yet
	leftOut     utc.Spans // those that it tried in vain
	failures    int
	wasAnswered bool // some page has come

	top      *gh.Page // the last page that was read of the unfiltered listing
	topEnded bool     // the unfiltered listing leads no further
}

// leftOf is the parts of a span that are still to be tried.
func (l *runLister) leftOf(span utc.Span) utc.Spans {
	if span.Empty() {
		return nil
	}
	return l.listed.With(l.leftOut...).Gaps(span)
}

func (l *runLister) countPage() {
	l.pagesLeft--
	l.pagesRead++
}

func (l *runLister) hasGivenUp() bool { return l.failures >= maxListingFailures }

func (l *runLister) takeUnrecorded() utc.Spans {
	spans := l.unrecorded
	l.unrecorded = nil
	return spans
}

// listSpan lists the runs that were created in a span, newest first, for as long as the round has pages left.
func (h *harvester) listSpan(ctx context.Context, span utc.Span) error {
	l := &h.lister
	for l.pagesLeft > 0 && !l.hasGivenUp() {
		parts := l.leftOf(span)
		if len(parts) == 0 {
			return nil
		}
		left := parts[len(parts)-1]
		if h.topLeadsTo(left) {
			if err := h.walkFromTop(ctx, left); err != nil {
				return err
			}
			continue
		}
		if err := h.search(ctx, left); err != nil {
			if h.isFirstRefusal(err) {
				return &refusedError{err}
			}
			l.leftOut = l.leftOut.With(left)
			l.failures++
			what := fmt.Sprintf("runs up to %s", left.Until)
			if err := h.goOnWithout(ctx, what, err); err != nil {
				return err
			}
		}
	}
	return nil
}

// topLeadsTo reports whether the next page of the unfiltered listing is about where a span ends.
func (h *harvester) topLeadsTo(span utc.Span) bool {
	if h.lister.topEnded {
		return false
	}
	reached := h.Now
	if h.lister.top != nil {
		reached = oldestOf(h.lister.top)
	}
	return span.Until <= reached && reached-span.Until <= overlap
}

// walkFromTop goes on with the unfiltered listing until it is past a span. If the listing fails, or does not agree with
// its total, a search takes over.
func (h *harvester) walkFromTop(ctx context.Context, span utc.Span) error {
	l := &h.lister
	resumed := l.top
	var loadErr error
	err := h.client.Walk(ctx, gh.AllRuns, resumed, func(page *gh.Page) bool {
		if page == resumed {
			return true
		}
		l.countPage()
		if loadErr = h.takeRuns(page, h.Window); loadErr != nil {
			return false
		}
		l.topEnded = page.Last || page.Short || len(page.Runs) == 0
		if page.Short || len(page.Runs) == 0 && page.Number > 1 {
			return false
		}
		l.top = page
		seen := utc.Span{Since: utc.Always.Since, Until: h.Now}
		if !l.topEnded || page.EndsEarly {
			seen.Since = oldestOf(page) + utc.Second // others of that second may be on the next page
		}
		h.markListed(seen)
		return !l.topEnded && l.pagesLeft > 0 && seen.Since > span.Since
	})
	if h.isFirstRefusal(err) {
		return &refusedError{err}
	}
	if err != nil && !endsHarvest(ctx, err) {
		l.topEnded = true
		return nil
	}
	return cmp.Or(loadErr, err)
}

// search lists the newest runs of a span. Each search starts anew, at the times that are left. So it gets past the cap
// on a search's results, and a run that is deleted meanwhile cannot move another out of sight.
func (h *harvester) search(ctx context.Context, span utc.Span) error {
	listing := gh.RunsWhere(url.Values{"created": {span.Since.String() + ".." + span.Until.String()}})
	// It takes another page only if all the runs so far were created in the span's last second.
	for number := 1; number*gh.PageSize <= gh.SearchCap; number++ {
		h.lister.countPage()
		page, err := h.client.Page(ctx, listing, number)
		if err != nil {
			return err
		}
		if err := h.takeRuns(page, span); err != nil {
			return err
		}
		if page.Short {
			h.leaveOutShort(span, page)
			return nil
		}
		// GitHub ends a search at its cap, whether or not there are more.
		isAtCap := number*gh.PageSize == gh.SearchCap
		isLast := page.Last && !page.EndsEarly && !isAtCap
		if isLast || len(page.Runs) < gh.PageSize {
			h.markListed(span)
			return nil
		}
		if oldest := oldestOf(page); oldest < span.Until {
			h.markListed(utc.Span{Since: max(oldest+utc.Second, span.Since), Until: span.Until})
			return nil
		}
	}
	return fmt.Errorf(
		"more than %d runs were created at %s, and GitHub will not list them all",
		gh.SearchCap,
		span.Until,
	)
}

// leaveOutShort leaves to a later harvest the times that a short page was for. The older ones are still tried.
func (h *harvester) leaveOutShort(span utc.Span, page *gh.Page) {
	if len(page.Runs) > 0 && span.Holds(oldestOf(page)) {
		span.Since = oldestOf(page)
	}
	h.lister.leftOut = h.lister.leftOut.With(span)
	day := subject{kind: ofDay, created: span.Since.Midnight()}
	if len(page.Runs) == 0 {
		day.created = span.Until.Midnight()
	}
	h.setbacks.fail(day, fmt.Errorf("%w: %d of %d", gh.ErrShort, len(page.Runs), page.Total))
	if h.setbacks.isHopeless(day) {
		h.lister.failures = maxListingFailures
	}
}

// takeRuns takes in those of a page's runs that were created in a span.
func (h *harvester) takeRuns(page *gh.Page, span utc.Span) error {
	h.lister.wasAnswered = true
	var runs []*gh.Run
	var times []utc.Span
	for i := range page.Runs {
		if listed := &page.Runs[i]; span.Holds(listed.Created) {
			runs = append(runs, listed)
			times = append(times, instant(listed.Created))
		}
	}
	if err := h.index.load(times...); err != nil {
		return err
	}
	for _, listed := range runs {
		h.index.seeRun(listed)
	}
	return nil
}

func (h *harvester) markListed(span utc.Span) {
	span = span.Clip(h.Window)
	h.lister.listed = h.lister.listed.With(span)
	h.lister.unrecorded = h.lister.unrecorded.With(span)
}

// oldestOf is the creation time of the last run of a page that has some.
func oldestOf(page *gh.Page) utc.Time { return page.Runs[len(page.Runs)-1].Created }
