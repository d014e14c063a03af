package org

// This file finds the causes that struck several repositories at one time, more than chance would have them.

import (
	"math"
	"slices"

	"almanac/analyze/stats"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

const (
	// coincidence is how often a cause that strikes at random may be taken for a shared one, in one window.
	coincidence = 0.01
	// A lasting spell strikes at least lastingRepos repositories on more than one day each.
	lastingRepos = 3
)

// scale is a length of time by which spells are looked for.
type scale struct {
	step utc.Time
	// lull is the most steps without a rise that lie within one spell.
	lull utc.Time
	// busy is how many times its mean a cause's rate is in working time, with nothing amiss.
	busy float64
}

var (
	// byHours finds an outage, and byDays a breakage that lasts, with pauses for nights and weekends.
	byHours = scale{step: utc.Hour, lull: 2, busy: 4}
	byDays  = scale{step: utc.Day, lull: 2, busy: 1.5}
)

// findOutages leaves out the failures that are taken.
func findOutages(repos []Repo, taken map[*failure]bool, present utc.Time) []*Shared {
	byKey := map[string][]hit{}
	for i := range repos {
		repo := &repos[i]
		for j := range repo.evidence.failures {
			if f := &repo.evidence.failures[j]; f.canBeShared() && !taken[f] {
				byKey[f.cause.key] = append(byKey[f.cause.key], hit{repo: repo, failure: f})
			}
		}
	}
	var all []*Shared
	for _, key := range collect.SortedKeys(byKey) {
		hits := byKey[key]
		slices.SortStableFunc(hits, inOrderOfTime)
		if spells := findSpells(hits); len(spells) > 0 {
			all = append(all, describeOutage(key, spells, present))
		}
	}
	return all
}

// canBeShared is false for a fork's failure unless it is the infrastructure's, as one change can be sent to many.
func (f *failure) canBeShared() bool {
	return f.cause != nil && f.cause.key != "" && (!f.fork || f.cause.kind.Infrastructure())
}

func describeOutage(key string, spells [][]hit, present utc.Time) *Shared {
	s := newShared(key, slices.Concat(spells...))
	s.Type = SharedLine
	s.Name = s.Headline
	if host := spells[0][0].cause.host; host != "" {
		s.Type = SharedHost
		s.Name = host
	}
	s.Spells = collect.Map(spells, spanOf)
	s.Ongoing = s.Latest().Until > present-utc.Day
	return s
}

// findSpells takes the hits of one cause in order of time, and gives those of each spell, oldest first.
func findSpells(hits []hit) [][]hit {
	fewest := fewestRepos(hits[0].cause.kind)
	if len(reposOf(hits)) < fewest {
		return nil
	}
	var spells [][]hit
	rest := hits
	for _, by := range []scale{byDays, byHours} {
		usual := newBackground(rest, by)
		for _, candidate := range usual.candidates(rest) {
			isWide := len(reposOf(candidate)) >= fewest && (by == byHours || lasts(candidate))
			if isWide && commonestCause(candidate) != nil && usual.cannotExplain(candidate) {
				spells = append(spells, candidate)
			}
		}
		rest = collect.Filter(hits, func(h hit) bool {
			return !slices.ContainsFunc(spells, func(spell []hit) bool { return spanOf(spell).Holds(h.at) })
		})
	}
	slices.SortFunc(spells, func(a, b []hit) int { return inOrderOfTime(a[0], b[0]) })
	return spells
}

// lasts reports whether several repositories were each struck again a day or more later.
func lasts(hits []hit) bool {
	lasting := 0
	for _, own := range groupBy(hits, func(h hit) *Repo { return h.repo }) {
		if span := spanOf(own); span.Until-span.Since >= utc.Day {
			lasting++
		}
	}
	return lasting >= lastingRepos
}

// background is how often one cause strikes each repository.
type background struct {
	scale
	repos []*Repo
	// steps has the steps in which each repository was struck, in order. Many jobs in one step are one stroke.
	steps map[*Repo][]utc.Time
	// struck counts the repositories of each step.
	struck map[utc.Time]int
	// length is the most steps for which one of the repositories has runs.
	length float64
}

func newBackground(hits []hit, by scale) *background {
	b := &background{scale: by, steps: map[*Repo][]utc.Time{}, struck: map[utc.Time]int{}}
	for _, h := range hits {
		step := h.at / b.step
		own := b.steps[h.repo]
		if len(own) == 0 {
			b.repos = append(b.repos, h.repo)
			b.length = max(b.length, b.activeSteps(h.repo))
		}
		if len(own) == 0 || own[len(own)-1] != step {
			b.steps[h.repo] = append(own, step)
			b.struck[step]++
		}
	}
	return b
}

func (b *background) activeSteps(repo *Repo) float64 {
	return max(float64(repo.evidence.active/b.step), 1)
}

// candidates gives the hits of each stretch of steps in which more repositories were struck than is usual.
func (b *background) candidates(hits []hit) [][]hit {
	strokes := 0
	for _, count := range b.struck {
		strokes += count
	}
	usual := b.busy * float64(strokes) / b.length
	var stretches [][]hit
	first, last := -1, -1
	for i, h := range hits {
		if float64(b.struck[h.at/b.step]) <= usual {
			continue
		}
		if first >= 0 && h.at/b.step-hits[last].at/b.step > b.lull+1 {
			stretches = append(stretches, hits[first:last+1])
			first = -1
		}
		if first < 0 {
			first = i
		}
		last = i
	}
	if first >= 0 {
		stretches = append(stretches, hits[first:last+1])
	}
	return stretches
}

// cannotExplain reports whether so many repositories would hardly be struck in so short a time, anywhere in the
// window, if the cause struck as it does outside that time.
func (b *background) cannotExplain(hits []hit) bool {
	span := spanOf(hits)
	during := utc.Span{Since: span.Since / b.step, Until: span.Until / b.step}
	steps := float64(during.Until - during.Since + 1)
	// What fills most of the window has no usual time to be set against.
	if 2*steps > b.length {
		return false
	}
	strokes, stepsOutside := 0, 0.0
	for _, repo := range b.repos {
		strokes += collect.Count(b.steps[repo], func(step utc.Time) bool { return !during.Holds(step) })
		stepsOutside += max(b.activeSteps(repo)-steps, 1)
	}
	// With one rate for all, more repositories are expected than with a rate for each. That is the safe side.
	rate := b.busy * float64(strokes) / stepsOutside
	expected := float64(len(b.repos)) * (1 - math.Exp(-rate*steps))
	occasions := max(b.length/steps/b.busy, 1)
	struck := len(reposOf(hits))
	// Among very many repositories, a day that is only somewhat busier than most would also be beyond chance.
	return float64(struck) >= farMore*expected && occasions*stats.ChanceOfCount(struck, expected) < coincidence
}
