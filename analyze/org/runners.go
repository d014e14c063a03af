package org

// This file finds the self-hosted runners that fail the jobs of several repositories.

import (
	"math"
	"slices"

	"almanac/analyze/history"
	"almanac/analyze/runners"
	"almanac/analyze/stats"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// farMore is how many times what is expected a bad runner's failures are, and the repositories of an outage.
const farMore = 2

// Excess is how a runner fared in all repositories during its spell. The jobs of one commit count once.
type Excess struct {
	Commits int `json:"commits"`
	Failed  int `json:"failed"`
	// Expected is how many would have failed if its jobs had fared as they did on other runners at the time.
	Expected float64 `json:"expected"`
}

func (e *Excess) add(work runners.Work) {
	e.Commits += work.Commits
	e.Failed += work.Failed
	e.Expected += work.Expected
}

func (e *Excess) isFarMore() bool { return e.Failed > 0 && float64(e.Failed) >= farMore*e.Expected }

func (e *Excess) chance() float64 { return stats.ChanceOfCount(e.Failed, e.Expected) }

func (e *Excess) tally() stats.Tally { return stats.Tally{Events: e.Failed, Trials: e.Commits} }

// machine is one runner, and the repositories that it works for.
type machine struct {
	name  string
	repos []*Repo
	days  []runners.Work // of all repositories together, oldest first
}

func findMachines(repos []Repo) []*machine {
	byName := map[string]*machine{}
	for i := range repos {
		for name := range repos[i].evidence.work {
			m := collect.Entry(byName, name)
			m.name = name
			m.repos = append(m.repos, &repos[i])
		}
	}
	var shared []*machine
	for _, name := range collect.SortedKeys(byName) {
		if m := byName[name]; len(m.repos) > 1 {
			m.addUpDays()
			shared = append(shared, m)
		}
	}
	return shared
}

func (m *machine) addUpDays() {
	byDay := map[utc.Time]*Excess{}
	for _, repo := range m.repos {
		for _, work := range repo.evidence.work[m.name] {
			collect.Entry(byDay, work.Day).add(work)
		}
	}
	for _, day := range collect.SortedKeys(byDay) {
		sum := byDay[day]
		work := runners.Work{Day: day, Commits: sum.Commits, Failed: sum.Failed, Expected: sum.Expected}
		m.days = append(m.days, work)
	}
}

func findBadRunners(repos []Repo, present utc.Time) []*Shared {
	machines := findMachines(repos)
	// A spell could begin on any day of any runner, so each is one more chance of bad luck.
	comparisons := 0
	for _, m := range machines {
		comparisons += len(m.days)
	}
	var all []*Shared
	for _, m := range machines {
		if s := m.judge(comparisons, present); s != nil {
			all = append(all, s)
		}
	}
	return all
}

// judge is nil unless the runner has failed far more than its share, in more than one repository.
func (m *machine) judge(comparisons int, present utc.Time) *Shared {
	// Where the repositories' constants differ, the strictest hold.
	minRuns, chance := 0, 1.0
	ownFindings := 0
	for _, repo := range m.repos {
		minRuns = max(minRuns, repo.evidence.minRuns)
		chance = min(chance, repo.evidence.runnerChance)
		if _, failing := repo.evidence.failing[m.name]; failing {
			ownFindings++
		}
	}
	spell, during := m.worstSpell()
	isBeyondLuck := during.Failed >= minRuns && during.chance() < chance/float64(comparisons)
	if !during.isFarMore() || !isBeyondLuck && ownFindings == 0 {
		return nil
	}
	hits := m.hitsIn(spell)
	if len(reposOf(hits)) < 2 {
		return nil
	}
	s := newShared("runner "+m.name, hits)
	s.Type = SharedRunner
	s.Name = m.name
	s.Spells = []utc.Span{spanOf(hits)}
	// Failures from before the window are evidence too, but are not among the hits.
	if spell.Since < s.Spells[0].Since.Midnight() {
		s.Spells[0].Since = spell.Since
	}
	s.Runner = &during

	after := sumOf(m.days, utc.Span{Since: spell.Until + utc.Second, Until: present})
	isMended := after.Commits >= minRuns && stats.ChanceOfExcess(during.tally(), after.tally()) < chance
	isInUse := m.days[len(m.days)-1].Day >= present-history.Week
	s.Ongoing = ownFindings > 0 || isInUse && !isMended
	return s
}

// worstSpell is the whole days whose failures are least likely to be bad luck.
func (m *machine) worstSpell() (utc.Span, Excess) {
	var spell utc.Span
	var worst Excess
	most := 0.0
	for i, first := range m.days {
		if first.Failed == 0 {
			continue
		}
		var sum Excess
		for _, last := range m.days[i:] {
			sum.add(last)
			if evidence := sum.evidence(); last.Failed > 0 && evidence > most {
				most = evidence
				worst = sum
				spell = utc.Span{Since: first.Day, Until: utc.WholeDay(last.Day).Until}
			}
		}
	}
	return spell, worst
}

// evidence is the log-likelihood ratio of the rate that was seen against the expected one, or 0 if it is no higher.
// Unlike a chance, it still tells two very bad spells apart.
func (e *Excess) evidence() float64 {
	failed := float64(e.Failed)
	if failed <= e.Expected {
		return 0
	}
	return failed*math.Log(failed/e.Expected) - (failed - e.Expected)
}

// hitsIn lists, in order of time, its failures in the repositories in which it failed far more than its share.
func (m *machine) hitsIn(spell utc.Span) []hit {
	var hits []hit
	for _, repo := range m.repos {
		if own := sumOf(repo.evidence.work[m.name], spell); !own.isFarMore() {
			continue
		}
		for i := range repo.evidence.failures {
			if f := &repo.evidence.failures[i]; f.runner == m.name && spell.Holds(f.at) {
				hits = append(hits, hit{repo: repo, failure: f})
			}
		}
	}
	slices.SortStableFunc(hits, inOrderOfTime)
	return hits
}

func sumOf(days []runners.Work, span utc.Span) Excess {
	var sum Excess
	for _, work := range days {
		if span.Holds(work.Day) {
			sum.add(work)
		}
	}
	return sum
}
