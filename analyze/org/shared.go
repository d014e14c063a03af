package org

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"almanac/analyze/harm"
	"almanac/analyze/history"
	"almanac/internal/collect"
	"almanac/internal/joblog"
	"almanac/internal/utc"
)

// SharedType says what several repositories have in common.
type SharedType string

// The types.
const (
	SharedHost   SharedType = "host"   // one host did not answer
	SharedLine   SharedType = "line"   // their logs have one line that says why
	SharedRunner SharedType = "runner" // one self-hosted runner fails their jobs
)

// Shared is one thing that has failed several repositories at once.
type Shared struct {
	// ID is the same in every report.
	ID   string     `json:"id"`
	Type SharedType `json:"type"`
	// Name is the host, the line or the runner.
	Name string `json:"name"`
	// Kind and Headline are those of its commonest cause that is no fork's. They are empty if no log says why.
	Kind     joblog.Kind `json:"kind,omitzero"`
	Headline string      `json:"headline,omitzero"`
	// Ongoing is set for a runner that is still failing, and for any other cause that struck in the last 24 hours.
	Ongoing bool `json:"ongoing"`
	// Spells is when it struck, oldest first.
	Spells    []utc.Span `json:"spells"`
	Repos     []Struck   `json:"repos"` // most jobs first
	Jobs      int        `json:"jobs"`
	Recovered int        `json:"recovered"` // the jobs that passed on a re-run
	Harm      harm.Harm  `json:"harm"`
	// Runner is the evidence against a runner, and nil for the other types.
	Runner *Excess `json:"runner,omitzero"`

	hits []hit
}

// Struck is one repository's part in a shared cause.
type Struck struct {
	Repo string `json:"repo"`
	Jobs int    `json:"jobs"`
	// Group is the id of its commonest cause in that repository's failures, or "".
	Group string `json:"group,omitzero"`
	RunID int64  `json:"last_run_id"`
}

// Latest is its last spell.
func (s *Shared) Latest() utc.Span { return s.Spells[len(s.Spells)-1] }

// findShared puts each failure down to one thing at most: to its runner if that is bad, or else to its cause.
func findShared(repos []Repo, present utc.Time) []*Shared {
	badRunners := findBadRunners(repos, present)
	taken := map[*failure]bool{}
	for _, runner := range badRunners {
		for _, h := range runner.hits {
			taken[h.failure] = true
		}
	}
	all := slices.Concat(badRunners, findOutages(repos, taken, present))
	slices.SortFunc(all, func(a, b *Shared) int {
		return cmp.Or(
			trueFirst(a.Ongoing, b.Ongoing),
			cmp.Compare(b.Latest().Until, a.Latest().Until),
			cmp.Compare(a.ID, b.ID),
		)
	})
	return all
}

func inOrderOfTime(a, b hit) int {
	return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.repo.Name, b.repo.Name), cmp.Compare(a.runID, b.runID))
}

// spanOf takes hits in order of time.
func spanOf(hits []hit) utc.Span { return utc.Span{Since: hits[0].at, Until: hits[len(hits)-1].at} }

// newShared describes some hits, which are in order of time. key tells the cause from any other.
func newShared(key string, hits []hit) *Shared {
	s := &Shared{
		ID:        strconv.FormatUint(xxhash.Sum64String(key), 36),
		Jobs:      len(hits),
		Recovered: collect.Count(hits, func(h hit) bool { return h.recovered }),
		hits:      hits,
	}
	if c := commonestCause(hits); c != nil {
		s.Kind = c.kind
		s.Headline = c.headline
	}
	byRepo := groupBy(hits, func(h hit) string { return h.repo.Name })
	for _, name := range collect.SortedKeys(byRepo) {
		own := byRepo[name]
		struck := Struck{Repo: name, Jobs: len(own), RunID: own[len(own)-1].runID}
		if c := commonestCause(own); c != nil {
			struck.Group = c.group
		}
		s.Repos = append(s.Repos, struck)
		pulls := map[int]bool{}
		for _, h := range own {
			s.Harm.RerunSeconds += h.rerunSeconds
			s.Harm.WaitSeconds += h.waitSeconds
			if h.pull != 0 {
				pulls[h.pull] = true
			}
		}
		s.Harm.Pulls += len(pulls)
	}
	slices.SortStableFunc(s.Repos, func(a, b Struck) int { return cmp.Compare(b.Jobs, a.Jobs) })
	return s
}

// commonestCause is nil if no hit has a cause whose headline can be trusted.
func commonestCause(hits []hit) *cause {
	counts := map[string]int{}
	newest := map[string]*cause{}
	for _, h := range hits {
		if h.cause != nil && h.cause.trusted {
			counts[h.cause.group]++
			newest[h.cause.group] = h.cause
		}
	}
	if len(counts) == 0 {
		return nil
	}
	return newest[collect.Commonest(counts)[0]]
}

// isCurrent reports whether it is still something to fix, by the same week as a repository's own causes.
func (s *Shared) isCurrent(present utc.Time) bool {
	if s.Type == SharedRunner {
		return s.Ongoing
	}
	return s.Latest().Until >= present-history.Week
}

func groupBy[T any, K comparable](items []T, keyOf func(T) K) map[K][]T {
	groups := map[K][]T{}
	for _, item := range items {
		groups[keyOf(item)] = append(groups[keyOf(item)], item)
	}
	return groups
}
