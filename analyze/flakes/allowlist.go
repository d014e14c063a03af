package flakes

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"almanac/analyze/allowlist"
	"almanac/internal/collect"
	"almanac/internal/testid"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// BreachStands reports whether a test's breach is a problem of the present, which raises an alert and blocks.
func BreachStands(breach bool, state State) bool {
	return breach && !state.Mended()
}

// past is what the allowlist's rules need of a standing.
func (m *moment) past(s standing) allowlist.Past {
	return allowlist.Past{Breach: BreachStands(s.breach, s.state), FirstRetry: m.firstRetry(s)}
}

func (e execution) retriedInRun() bool {
	return e.outcome == flaky && !e.is(curedByRerun)
}

// firstRetry is a test's first pass on an in-run retry since it was last fixed, or 0.
func (m *moment) firstRetry(s standing) utc.Time {
	if s.state.Mended() || !slices.ContainsFunc(s.eligible, execution.retriedInRun) {
		return 0
	}
	since := s.eligible
	if relapse := s.course.relapse; relapse != 0 {
		since = since[slices.IndexFunc(since, func(e execution) bool { return e.Run.ID == relapse }):]
	}
	if first := slices.IndexFunc(since, execution.retriedInRun); first >= 0 {
		return since[first].Run.Created
	}
	return 0
}

// Quarantine is how a test stands in quarantine, and whether it may leave.
type Quarantine struct {
	allowlist.Quarantine
	// Passes counts its first attempts since its last miss.
	Passes int `json:"passes"`
	// Earned is set once it has earned its release. Explanation says why, or what it still lacks.
	Earned      bool   `json:"earned_release"`
	Explanation string `json:"explanation"`
}

// judgeQuarantine is nil for a test that is not in quarantine. Failures on pull requests count against a release,
// since those are what the quarantine forgives.
func (j *judge) judgeQuarantine(id testid.ID, all timeline, m *moment, state State) *Quarantine {
	entry := j.allowlist.Quarantine(id, m.Present())
	if entry == nil {
		return nil
	}
	q := &Quarantine{Quarantine: *entry}
	for _, e := range all.within(m.lookBack) {
		switch {
		case e.is(ofFork):
		case !e.missed():
			q.Passes++
		case !e.notItsOwn():
			q.Passes = 0
		}
	}
	passes := words.Count(q.Passes, "first attempt")
	switch {
	case state == Removed:
		q.Earned = true
		q.Explanation = "The default branch no longer runs it."
	case state == Broken:
		q.Explanation = "It is still broken."
	case q.Passes < j.constants.ReleaseAfter:
		q.Explanation = fmt.Sprintf(
			"It has passed %s in a row, and needs at least %d.",
			passes,
			j.constants.ReleaseAfter,
		)
	case state == Flaky:
		q.Explanation = fmt.Sprintf("It has passed %s in a row, which at its rate could still be luck.", passes)
	default:
		q.Earned = true
		q.Explanation = fmt.Sprintf("It has passed %s in a row.", passes)
	}
	return q
}

// entryFinder is shown the ids in the store, from several goroutines, and picks those that an entry asks about.
type entryFinder struct {
	list     *allowlist.List
	patterns []allowlist.Pattern

	mu     sync.Mutex
	picked map[testid.ID]bool // for each id that it was shown
	// unmatched is the patterns that have covered no id so far.
	unmatched []allowlist.Pattern
}

func newEntryFinder(list *allowlist.List) *entryFinder {
	return &entryFinder{list: list, patterns: list.Patterns(), picked: map[testid.ID]bool{}, unmatched: list.Patterns()}
}

// picks reports whether an entry spells a test's id, or has it in quarantine. A glob of the allowlist may cover
// thousands of tests, so it gives a row only to those that have missed.
func (f *entryFinder) picks(id testid.ID) bool {
	if len(f.patterns) == 0 {
		return false
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if picked, shown := f.picked[id]; shown {
		return picked
	}
	spells := func(p allowlist.Pattern) bool { return p.Spells(id) }
	picked := slices.ContainsFunc(f.patterns, spells) || f.list.Quarantines(id)
	f.picked[testid.ID(strings.Clone(string(id)))] = picked
	f.unmatched = slices.DeleteFunc(f.unmatched, func(p allowlist.Pattern) bool {
		return p.Spells(id) || p.IsGlob() && p.Covers(id)
	})
	return picked
}

// unmatchedIDs is the entries that stand for no test. Each gets a row of its own, to say so.
func (f *entryFinder) unmatchedIDs() []testid.ID {
	return collect.Map(f.unmatched, func(p allowlist.Pattern) testid.ID { return p.ID })
}
