package harvest

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"almanac/data"
	"almanac/internal/gh"
)

const blockedNote = "GitHub has blocked access to it"

// member is a repository in the harvest of its organisation.
type member struct {
	repo    *gh.Repository
	options Options
	place   int64 // as the last harvest left it
	summary RepoSummary

	hasEnded bool // its last turn was not stopped by a budget
	// pullsCutAt is the share of requests with which its last turn could not list all pull requests, or 0.
	pullsCutAt int
	isClosed   bool // it gets no more turns
}

func (m *member) isUnfinished() bool { return !m.hasEnded }

func (m *member) wantsMore() bool { return !m.hasEnded || m.pullsCutAt > 0 }

// canUse reports whether a turn with so many requests would get further. Pull requests are listed from the newest
// each time, so only a much larger share reaches older ones.
func (m *member) canUse(requests int) bool { return !m.hasEnded || requests/2 >= m.pullsCutAt }

// turn is one harvest of a member.
type turn struct {
	*member
	place int64 // that it gets, unless it is cut short
	share roundShare
}

// take harvests, and notes how that went in the store and in the member. The error is one that ends all turns.
func (t turn) take(ctx context.Context, owner *gh.Client, shared *commons) error {
	client, err := owner.For(t.repo.FullName, t.share.fromNow())
	if err != nil {
		return err
	}
	h := newHarvester(client, shared, t.options)
	h.member = t.member
	h.takeUp(t.repo)
	stopped := h.harvest(ctx)
	if stopped != nil && !isStoreError(stopped) {
		stopped = cmp.Or(context.Cause(ctx), stopped)
	}
	stopsAll := stopped != nil && (ctx.Err() != nil || gh.IsWholeBudget(stopped) || isTokenRefused(stopped))
	if stopsAll && client.Requests() == 0 {
		return stopped
	}

	t.takeIn(h, stopped, stopsAll)
	if !isStoreError(stopped) { // the state may then speak of rows that were not stored
		h.state.Turn = t.record(h, stopsAll && client.Requests() < leastTurn)
		if err := h.commit(h.index.takeChanges()); err != nil {
			t.takeFailure(err)
		}
	}
	if stopsAll {
		return stopped
	}
	return nil
}

// takeIn adds a turn's work to the member's summary.
func (t turn) takeIn(h *harvester, stopped error, stopsAll bool) {
	s := &t.summary
	t.hasEnded = !stopsAll && !errors.Is(stopped, gh.ErrShare)
	earlierFailures := s.Failures
	s.Summary = added(s.Summary, h.summary)
	if !t.hasEnded && len(s.Failures) == 0 { // it may not have got to try them again
		s.Failures = earlierFailures
	}
	s.Reached = true
	t.pullsCutAt = 0
	if h.pullsAreCut {
		t.pullsCutAt = t.share.requests
	}
	_, isRefused := errors.AsType[*refusedError](stopped)
	s.Blocked = isRefused && (gh.IsBlocked(stopped) || t.repo.Disabled)
	s.ActionsOff = isRefused && !s.Blocked && gh.IsActionsOff(stopped)
	if s.Blocked || s.ActionsOff {
		s.Failures = nil
		s.Notes = nil
		s.Unlisted = false
	}
	s.Failure = firstOf(s.Failures)
	s.Complete = t.hasEnded && s.Failure == nil
	switch {
	case s.Blocked:
		s.Notes = []string{blockedNote}
	case stopped != nil && t.hasEnded && !s.ActionsOff:
		t.takeFailure(stopped)
	}
}

// takeFailure notes a failure after which the member gets no more turns.
func (t turn) takeFailure(err error) {
	t.summary.Failure = err
	t.summary.Complete = false
	t.hasEnded = true
	t.pullsCutAt = 0
}

// record is what the store keeps of the turn. One that was cut short keeps its place, and so is first the next time.
func (t turn) record(h *harvester, wasCutShort bool) data.Turn {
	record := data.Turn{
		At:         h.Now,
		Place:      t.place,
		ActionsOff: t.summary.ActionsOff,
		Failure:    t.summary.FailureInBrief(),
	}
	if wasCutShort {
		record.Place = h.state.Turn.Place
	}
	return record
}

// added sums the work of two turns. What is left, and what failed, is the later one's.
func added(earlier, later Summary) Summary {
	sum := later
	sum.Runs += earlier.Runs
	sum.Downloads += earlier.Downloads
	sum.Expired += earlier.Expired
	sum.Unreadable += earlier.Unreadable
	sum.Requests += earlier.Requests
	for _, note := range earlier.Notes {
		if note != pullsOverBudgetNote && !slices.Contains(sum.Notes, note) {
			sum.Notes = append(sum.Notes, note)
		}
	}
	if len(sum.Workflows) == 0 {
		sum.Workflows = earlier.Workflows
		sum.Artifacts = earlier.Artifacts
	}
	return sum
}
