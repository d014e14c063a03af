package harvest

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"almanac/internal/gh"
	"almanac/internal/utc"
)

// rerunHorizon is how long after its creation a run can still get another attempt.
const rerunHorizon = 31 * utc.Day

// listRuns lists the runs that are new or may have changed, newest first.
// It returns the creation times that it got through, also with an error.
func (h *harvester) listRuns(ctx context.Context) (utc.Spans, error) {
	known := h.state.Settled.With(h.state.Resume...)
	var listed utc.Spans
	for _, span := range slices.Backward(known.Gaps(h.Window)) {
		left := span
		err := h.listRunsOf(ctx, &left)
		listed = listed.With(utc.Span{Since: max(left.Until+utc.Second, span.Since), Until: span.Until})
		if err != nil {
			return listed, err
		}
	}
	return listed, nil
}

// listRunsOf lists the runs that were created in left, and moves its end down as it goes, until it is empty.
func (h *harvester) listRunsOf(ctx context.Context, left *utc.Span) error {
	// A search can be stale. The unfiltered listing never is, but it starts at the newest run.
	if h.reachesPresent(*left) {
		err := h.client.Walk(ctx, gh.AllRuns, nil, func(page *gh.Page) bool {
			h.takeRuns(page, left)
			return !left.Empty()
		})
		pagedTooDeep := gh.Status(err) == http.StatusUnprocessableEntity
		if !pagedTooDeep && err != nil {
			return err
		}
	}
	return h.searchRuns(ctx, left)
}

// searchRuns searches anew after each page, for the times that are left. So it gets past the cap on a search's
// results, and a run that is deleted meanwhile cannot move another out of sight.
func (h *harvester) searchRuns(ctx context.Context, left *utc.Span) error {
	number := 1
	for !left.Empty() {
		asked := *left
		search := gh.RunsWhere(url.Values{"created": {asked.Since.String() + ".." + asked.Until.String()}})
		page, err := h.client.Page(ctx, search, number)
		if err != nil {
			return err
		}
		atCap := number*gh.PageSize >= gh.SearchCap
		if len(page.Runs) < gh.PageSize {
			page.Last = true
		} else if atCap {
			page.Last = false // GitHub ends a search here, whether or not there are more
		}
		h.takeRuns(page, left)
		switch {
		case left.Until < asked.Until:
			number = 1
		case atCap:
			const format = "more than %d runs were created at %s, and GitHub will not list them all"
			return fmt.Errorf(format, gh.SearchCap, asked.Until)
		default: // the whole page was created in one second
			number++
		}
	}
	return nil
}

// takeRuns takes in a page, and narrows left to the times that may have more runs.
func (h *harvester) takeRuns(page *gh.Page, left *utc.Span) {
	for i := range page.Runs {
		if left.Holds(page.Runs[i].Created) {
			h.index.seeRun(&page.Runs[i])
		}
	}
	if page.Last || len(page.Runs) == 0 {
		left.Until = left.Since - utc.Second
		return
	}
	oldest := page.Runs[len(page.Runs)-1]
	left.Until = min(left.Until, oldest.Created)
}

// noteRunsListed records which creation times the store now covers.
func (h *harvester) noteRunsListed(listed utc.Spans, repo *gh.Repository) {
	retained := h.retainedSpan(repo)
	pastRerunning := utc.Span{Since: utc.Always.Since, Until: h.Now - rerunHorizon}
	for _, span := range listed {
		h.state.Listed = h.state.Listed.With(span.Clip(retained))
		h.state.Settled = h.state.Settled.With(span.Clip(pastRerunning))
	}
	h.state.Resume = h.state.Resume.With(listed...)
}

// retainedSpan is the creation times of which GitHub has deleted no run for its age. An empty listing of an earlier
// time does not show that nothing ran.
func (h *harvester) retainedSpan(repo *gh.Repository) utc.Span {
	retained := utc.Span{Since: h.Now - h.retention(), Until: h.Now}
	for _, r := range h.index.runs {
		if r.seen {
			retained.Since = min(retained.Since, r.Created)
		}
	}
	if repo.Created >= retained.Since { // it is too young to have lost any
		retained.Since = utc.Always.Since
	}
	return retained
}

// refreshUnfinished asks by id for the unfinished runs that no listing showed.
func (h *harvester) refreshUnfinished(ctx context.Context) error {
	for _, r := range h.selected() {
		if r.seen || r.Gone || r.latest().Done() {
			continue
		}
		latest, err := h.client.Run(ctx, r.ID, 0)
		switch {
		case gh.IsGone(err):
			h.index.markGone(r)
		case err != nil:
			return err
		default:
			h.index.seeRun(latest)
		}
	}
	return nil
}
