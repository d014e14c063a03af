package harvest

import (
	"context"
	"net/http"
	"net/url"

	"almanac/internal/gh"
	"almanac/internal/utc"
)

const (
	pullsOverBudgetNote = "older pull requests are not listed, as they get a quarter of --max-requests; " +
		"give a larger one once"
	pullsRefusedNote = "the token cannot list pull requests, so their figures are missing; " +
		"give it pull-requests: read"
	pullsAbsentNote = "GitHub has no listing of pull requests, as if they are turned off, so their figures are missing"
)

// pullListing is what a harvest saw of the pull requests.
type pullListing struct {
	pulls   []gh.Pull
	covered utc.Span // the update times for which it has every pull request
	note    string   // why it stopped early, if it did
}

// listPulls lists pull requests by their last update, back to a time.
// Runs expire and pull requests do not, so these may neither use up a small budget nor end the harvest by a refusal.
func (h *harvester) listPulls(ctx context.Context, from utc.Time) (pullListing, error) {
	listing := pullListing{covered: utc.Span{Since: h.Now + utc.Second, Until: h.Now}}
	pagesLeft := max(h.client.RequestsLeft()/4, 1)
	newestFirst := url.Values{"state": {"all"}, "sort": {"updated"}, "direction": {"desc"}}
	err := h.client.Pulls(ctx, newestFirst, func(page []gh.Pull) bool {
		if !listing.take(page, from) {
			return false
		}
		pagesLeft--
		if pagesLeft == 0 {
			listing.note = pullsOverBudgetNote
		}
		return pagesLeft > 0
	})
	if gh.Status(err) == http.StatusForbidden {
		listing.note = pullsRefusedNote
		return listing, nil
	}
	if gh.IsGone(err) {
		listing.note = pullsAbsentNote
		return listing, nil
	}
	if err == nil && listing.note == "" {
		listing.covered.Since = from
	}
	return listing, err
}

// pullsWantedFrom is the earliest update time that matters to the window and has not been listed.
func (h *harvester) pullsWantedFrom() utc.Time {
	// A pull request of the window was last updated after the window began.
	wanted := utc.Span{Since: max(h.Window.Since, h.Now-h.retention()), Until: h.Now}
	gaps := h.state.PullsListed.Gaps(wanted)
	if len(gaps) == 0 {
		return h.Now
	}
	return gaps[0].Since
}

// take keeps a page's pull requests that were updated since from, and reports whether the next page may have more.
func (l *pullListing) take(page []gh.Pull, from utc.Time) bool {
	for _, pull := range page {
		if pull.Updated >= from-listingLag {
			l.pulls = append(l.pulls, pull)
		}
		// Others that were updated in the same second may be on the next page.
		l.covered.Since = max(from, min(l.covered.Since, pull.Updated+utc.Second))
	}
	return len(page) == gh.PageSize && page[len(page)-1].Updated >= from-listingLag
}

// keepPulls takes a listing into the index, the state and the summary.
func (h *harvester) keepPulls(listing pullListing) {
	for i := range listing.pulls {
		h.index.seePull(&listing.pulls[i])
	}
	h.state.PullsListed = h.state.PullsListed.With(listing.covered)
	h.pullsAreCut = listing.note == pullsOverBudgetNote
	if listing.note != "" {
		h.summary.Notes = append(h.summary.Notes, listing.note)
	}
}
