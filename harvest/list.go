package harvest

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"almanac/data"
	"almanac/internal/gh"
	"almanac/internal/utc"
)

// listRuns lists the creation times that are new or may have changed, newest first.
// It returns those that it got through, also with an error.
func (h *harvester) listRuns(ctx context.Context) (listed utc.Spans, err error) {
	for _, span := range slices.Backward(h.state.Settled.With(h.state.Resume...).Gaps(h.Window)) {
		left := span
		// Only the unfiltered listing is never stale, but it starts at the newest run.
		if h.reachesPresent(span) {
			if err = h.walkRuns(ctx, &left); gh.Status(err) == http.StatusUnprocessableEntity { // too deep for it
				err = nil
			}
		}
		if err == nil {
			err = h.searchRuns(ctx, &left)
		}
		if listed = listed.With(utc.Span{Since: max(left.Until+utc.Second, span.Since), Until: span.Until}); err != nil {
			return listed, err
		}
	}
	return listed, nil
}

// takeRuns takes in a page, and narrows left to the times that may have more runs.
func (h *harvester) takeRuns(page *gh.Page, left *utc.Span) {
	for i := range page.Runs {
		if r := &page.Runs[i]; left.Holds(r.Created) {
			h.index.see(r)
		}
	}
	if page.Last || len(page.Runs) == 0 {
		left.Until = left.Since - utc.Second
	} else {
		left.Until = min(left.Until, page.Runs[len(page.Runs)-1].Created)
	}
}

func (h *harvester) walkRuns(ctx context.Context, left *utc.Span) error {
	return h.client.Walk(ctx, gh.AllRuns, nil, func(page *gh.Page) bool {
		h.takeRuns(page, left)
		return !left.Empty()
	})
}

// searchRuns moves the end of the range down after each page, which gets past both the cap and drift.
func (h *harvester) searchRuns(ctx context.Context, left *utc.Span) error {
	for number := 1; !left.Empty(); {
		asked := *left
		page, err := h.client.Page(ctx, gh.RunsWhere(url.Values{"created": {asked.Since.String() + ".." + asked.Until.String()}}), number)
		if err != nil {
			return err
		}
		page.Last = page.Last && number*gh.PageSize < gh.SearchCap || len(page.Runs) < gh.PageSize
		if h.takeRuns(page, left); left.Until < asked.Until {
			number = 1
		} else if number++; number*gh.PageSize > gh.SearchCap {
			return fmt.Errorf("more than %d runs were created at %s, and GitHub will not list them all", gh.SearchCap, asked.Until)
		}
	}
	return nil
}

// noteListed records coverage. What GitHub may have deleted already does not count as covered.
func (h *harvester) noteListed(listed utc.Spans, repo *gh.Repository) {
	kept := utc.Span{Since: h.Now - utc.Time(h.Config.Harvest.RetentionDays)*utc.Day, Until: h.Now}
	for _, r := range h.index.runs {
		if r.seen {
			kept.Since = min(kept.Since, r.Created)
		}
	}
	if repo.Created >= kept.Since {
		kept.Since = utc.Always.Since
	}
	for _, span := range listed {
		h.state.Listed = h.state.Listed.With(span.Clip(kept))
		h.state.Settled = h.state.Settled.With(span.Clip(utc.Span{Since: span.Since, Until: h.Now - rerunHorizon}))
	}
	h.state.Resume = h.state.Resume.With(listed...)
}

// refreshUnfinished asks by id for the unfinished runs that no listing showed.
func (h *harvester) refreshUnfinished(ctx context.Context) error {
	for _, r := range h.selected() {
		if r.seen || r.Gone || r.latest().Done() {
			continue
		}
		if latest, err := h.client.Run(ctx, r.ID, 0); gh.IsGone(err) {
			h.index.markGone(r)
		} else if err != nil {
			return err
		} else {
			h.index.see(latest)
		}
	}
	return nil
}

// pullSweep lists pull requests by their last update, back to what is known already.
type pullSweep struct {
	pulls   []data.Pull
	covered utc.Span
	// shortOf says why it stopped early, if it did.
	shortOf string
}

func (s *pullSweep) run(ctx context.Context, h *harvester) error {
	s.covered = utc.Span{Since: h.Now + utc.Second, Until: h.Now}
	// A pull request of the window was last updated after the window began.
	wanted := utc.Span{Since: max(h.Window.Since, h.Now-utc.Time(h.Config.Harvest.RetentionDays)*utc.Day), Until: h.Now}
	from := h.Now
	if gaps := h.state.PullsListed.Gaps(wanted); len(gaps) > 0 {
		from = gaps[0].Since
	}
	// Runs expire and pull requests do not, so these may not use up a small budget, or end the harvest.
	pagesLeft := max(h.client.RequestsLeft()/4, 1)
	err := h.client.Pulls(ctx, url.Values{"state": {"all"}, "sort": {"updated"}, "direction": {"desc"}}, func(pulls []gh.Pull) bool {
		for i := range pulls {
			if pulls[i].Updated >= from-listingLag {
				s.pulls = append(s.pulls, pullRow(&pulls[i]))
			}
			s.covered.Since = max(from, min(s.covered.Since, pulls[i].Updated+utc.Second))
		}
		more := len(pulls) == gh.PageSize && pulls[len(pulls)-1].Updated >= from-listingLag
		if pagesLeft--; more && pagesLeft == 0 {
			s.shortOf = "older pull requests are not listed, as they get a quarter of --max-requests; give a larger one once"
		}
		return more && pagesLeft > 0
	})
	if gh.Status(err) == http.StatusForbidden {
		s.shortOf, err = "the token cannot list pull requests, so their figures are missing; give it pull-requests: read", nil
	}
	if err == nil && s.shortOf == "" {
		s.covered.Since = from
	}
	return err
}

func (s *pullSweep) keep(h *harvester) {
	for _, p := range s.pulls {
		rows := h.index.changes.On(p.Created)
		rows.Pulls = append(rows.Pulls, p)
	}
	h.state.PullsListed = h.state.PullsListed.With(s.covered)
	if s.shortOf != "" {
		h.summary.Notes = append(h.summary.Notes, s.shortOf)
	}
}
