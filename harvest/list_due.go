package harvest

import (
	"context"
	"slices"

	"almanac/data"
	"almanac/internal/gh"
	"almanac/internal/utc"
)

const (
	// rerunHorizon is how long after its creation a run can still get another attempt.
	rerunHorizon = 31 * utc.Day
	// overlap is how far before the last harvest each one lists, for the runs that have ended or were re-run since.
	// Older ones wait for the daily pass.
	overlap   = 6 * utc.Hour
	longPause = 12 * utc.Hour
	week      = 7 * utc.Day
)

// beginPasses begins the daily pass if this is the day's first harvest, or the first after a long pause. It begins the
// weekly one if it is time.
func (h *harvester) beginPasses() {
	today := h.Now.Midnight()
	if h.state.Daily.Began != today || h.Window.Until-h.state.Harvested >= longPause {
		h.state.Daily = data.Pass{Began: today}
		h.firstOfDay = true
	}
	if age := today - h.state.Weekly.Began; age < 0 || age >= week {
		h.state.Weekly = data.Pass{Began: today}
	}
	h.lister.newest = h.Window
	if h.state.Harvested != 0 {
		h.lister.newest = h.Window.Clip(utc.Span{Since: h.state.Harvested - overlap, Until: h.Now})
	}
}

// neverListed is the creation times of the window whose runs no harvest has listed.
func (h *harvester) neverListed() utc.Spans {
	return h.state.Listed.With(h.state.Settled...).Gaps(h.Window)
}

// dueSpans lists the creation times that are to be listed, the most pressing first. They can overlap.
func (h *harvester) dueSpans() []utc.Span {
	if h.pagesForPasses() == 0 {
		return h.pressingSpans()
	}
	return slices.Concat(h.pressingSpans(), h.spansOfPasses())
}

// pressingSpans lists the creation times that can have runs which the store has never seen.
func (h *harvester) pressingSpans() []utc.Span {
	return newestOfEachFirst(h.neverListed(), utc.Spans{h.lister.newest})
}

// spansOfPasses lists the creation times that are to be listed once more.
func (h *harvester) spansOfPasses() []utc.Span {
	unsettled := h.state.Settled.Gaps(h.Window)
	retained := h.Window.Clip(utc.Span{Since: h.Now - h.retention(), Until: h.Now})
	return newestOfEachFirst(
		// If the budget never pays for a whole daily pass, each day thus goes on where the one before it ended.
		without(unsettled, h.state.Weekly.Listed...),
		without(unsettled, h.state.Daily.Listed...),
		h.state.Weekly.Listed.Gaps(retained),
		h.state.Daily.Listed.Gaps(h.overdueSpan()),
	)
}

func newestOfEachFirst(groups ...utc.Spans) []utc.Span {
	var all []utc.Span
	for _, spans := range groups {
		for _, span := range slices.Backward(spans) {
			all = append(all, span)
		}
	}
	return all
}

// overdueSpan covers the incomplete runs that GitHub has probably deleted. One listing shows that of them all.
func (h *harvester) overdueSpan() utc.Span {
	span := utc.Span{Since: utc.Always.Until, Until: utc.Always.Since}
	for _, r := range h.selected() {
		if h.isOverdue(r) && !r.Gone && h.isIncomplete(r) {
			span.Since = min(span.Since, r.Created)
			span.Until = max(span.Until, r.Created)
		}
	}
	return span
}

// hasRunsToList reports whether another round would list more runs.
func (h *harvester) hasRunsToList() bool {
	if h.Run != 0 || h.lister.hasGivenUp() {
		return false
	}
	return slices.ContainsFunc(h.dueSpans(), func(span utc.Span) bool { return len(h.lister.leftOf(span)) > 0 })
}

// listRuns lists what is due, with a share of the requests. The error is one that ends the harvest.
func (h *harvester) listRuns(ctx context.Context) error {
	defer h.noteRunsListed()
	h.lister.pagesLeft = h.share(quarter)
	if err := h.listWithin(ctx, half, h.lister.newest); err != nil {
		return err
	}
	h.noteRunsListed()

	// A listing from the newest run back would not get to the oldest before GitHub deletes them.
	if h.lister.top != nil && h.lister.top.Total/gh.PageSize > h.lister.pagesLeft {
		deletedNow := h.Now - h.retention()
		endangered := utc.Span{Since: deletedNow, Until: deletedNow + expiryNotice}.Clip(h.Window)
		if err := h.listWithin(ctx, half, h.state.Listed.With(h.state.Settled...).Gaps(endangered)...); err != nil {
			return err
		}
	}
	if err := h.listWithin(ctx, 1, h.pressingSpans()...); err != nil {
		return err
	}
	h.lister.pagesLeft = min(h.lister.pagesLeft, h.pagesForPasses())
	return h.listWithin(ctx, 1, h.spansOfPasses()...)
}

// listWithin lists spans in their order, with one in so many of the round's pages that are left.
func (h *harvester) listWithin(ctx context.Context, oneIn int, spans ...utc.Span) error {
	spared := h.lister.pagesLeft - min(max(h.lister.pagesLeft/oneIn, 1), h.lister.pagesLeft)
	h.lister.pagesLeft -= spared
	defer func() { h.lister.pagesLeft += spared }()
	for _, span := range spans {
		if err := h.listSpan(ctx, span); err != nil {
			return err
		}
	}
	return nil
}

// noteRunsListed records which creation times the store now covers.
func (h *harvester) noteRunsListed() {
	retained := h.retainedSpan()
	pastRerunning := utc.Span{Since: utc.Always.Since, Until: h.Now - rerunHorizon}
	for _, span := range h.lister.takeUnrecorded() {
		h.state.Settled = h.state.Settled.With(span.Clip(pastRerunning))
		h.state.Daily.Listed = h.state.Daily.Listed.With(span)
		h.state.Weekly.Listed = h.state.Weekly.Listed.With(span)
	}
	for _, span := range h.lister.listed {
		h.state.Listed = h.state.Listed.With(span.Clip(retained))
		if span.Holds(h.Window.Until) {
			h.state.Harvested = max(h.state.Harvested, h.Window.Until)
		}
	}
}

// retainedSpan is the creation times of which GitHub has deleted no run for its age. An empty listing of an earlier
// time does not show that nothing ran.
func (h *harvester) retainedSpan() utc.Span {
	retained := utc.Span{Since: h.Now - h.retention(), Until: h.Now}
	for _, r := range h.index.runs {
		if r.seen {
			retained.Since = min(retained.Since, r.Created)
		}
	}
	if h.repo.Created >= retained.Since { // it is too young to have lost any
		retained.Since = utc.Always.Since
	}
	return retained
}
