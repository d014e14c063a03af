package runners

import (
	"cmp"
	"slices"

	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

const (
	// workloadSpan is how long before the present a runner's work is described.
	workloadSpan = 30 * utc.Day
	// neighbours is how many of a job's turns on other runners, before a turn and again after it, say how often the
	// job failed at that time.
	neighbours = 15
	// mostSingleUse is how many runners can have been seen once, before they are taken to be made for one job each.
	mostSingleUse = 100
)

// Workload is what one named runner has lately done for one repository. It can be too little to judge the runner by,
// and is meant to be added to the workloads of other repositories.
type Workload struct {
	Runner string
	Days   []Work // oldest first
	// Failures is its failed jobs, but for those that also failed on another runner with the same commit.
	Failures []history.Failure
}

// Work is a runner's part in some commits. The jobs and re-runs of one commit fail together, and so count once.
type Work struct {
	Day     utc.Time
	Commits int
	Failed  int
	// Expected is how many would have failed if its jobs had fared as they did on other runners at the time.
	Expected float64
}

// Workloads describes each named runner that shared a job with another, in the order of their names.
func Workloads(v history.View) []Workload {
	pools := findPools(v)
	// Sums of fractions depend on their order.
	slices.SortFunc(pools, func(a, b *pool) int {
		return cmp.Or(cmp.Compare(a.job.Workflow, b.job.Workflow), cmp.Compare(a.job.Name, b.job.Name))
	})
	byRunner := map[string]*parts{}
	singleUse := findSingleUse(pools)
	for _, p := range pools {
		p.addParts(byRunner, v.Last(workloadSpan), singleUse)
	}
	return collect.Map(collect.SortedKeys(byRunner), func(runner string) Workload {
		return byRunner[runner].workload(runner)
	})
}

// findSingleUse is empty unless so many runners took only one job that they must be made afresh for each.
func findSingleUse(pools []*pool) map[string]bool {
	turns := map[string]int{}
	for _, p := range pools {
		for runner, own := range p.byRunner {
			turns[runner] += len(own)
		}
	}
	singleUse := map[string]bool{}
	for runner, count := range turns {
		if count == 1 {
			singleUse[runner] = true
		}
	}
	if len(singleUse) <= mostSingleUse {
		return nil
	}
	return singleUse
}

// part is all that one runner did for one commit.
type part struct {
	ended  utc.Time
	failed bool
	// chance is how likely one of those jobs was to fail on another runner.
	chance float64
}

// parts is one runner's, by the commit's SHA.
type parts struct {
	byCommit map[string]*part
	failures []history.Failure
}

func (p *pool) addParts(byRunner map[string]*parts, span utc.Span, leftOut map[string]bool) {
	failedOn := map[string][]string{} // runners, by commit
	for _, t := range collect.Filter(p.turns, turn.failed) {
		failedOn[t.run.SHA] = append(failedOn[t.run.SHA], t.job.Runner)
	}
	for i, t := range p.turns {
		isCommitsFault := t.failed() && len(collect.Distinct(failedOn[t.run.SHA])) > 1
		if !span.Holds(t.ended()) || leftOut[t.job.Runner] || isCommitsFault {
			continue
		}
		own := collect.Entry(byRunner, t.job.Runner)
		own.add(t, p.rateOfOthersAround(i))
	}
}

// rateOfOthersAround is how often the job failed on other runners, just before and after one of its turns.
// It is never 0, and is high where there is little to go by.
func (p *pool) rateOfOthersAround(index int) float64 {
	// A runner that takes nearly every turn has few others near it, and is not searched further for them.
	const reach = 10 * neighbours
	var others stats.Tally
	for _, step := range []int{-1, 1} {
		found := 0
		for distance := 1; distance <= reach && found < neighbours; distance++ {
			i := index + step*distance
			if i < 0 || i >= len(p.turns) {
				break
			}
			if p.turns[i].job.Runner != p.turns[index].job.Runner {
				found++
				others = others.Plus(tallyOf(p.turns[i : i+1]))
			}
		}
	}
	return (float64(others.Events) + 0.5) / (float64(others.Trials) + 1)
}

func (ps *parts) add(t turn, chance float64) {
	if ps.byCommit == nil {
		ps.byCommit = map[string]*part{}
	}
	p := collect.Entry(ps.byCommit, t.run.SHA)
	p.chance = 1 - (1-p.chance)*(1-chance)
	if !p.failed {
		p.ended = t.ended()
	}
	if t.failed() {
		p.failed = true
		ps.failures = append(ps.failures, t.failure())
	}
}

func (t turn) failure() history.Failure {
	f := history.Failure{Run: t.run, Job: t.job, Attempt: t.run.Latest()}
	for _, a := range t.run.Attempts {
		if a.Number == t.job.Attempt {
			f.Attempt = a
		}
	}
	return f
}

func (ps *parts) workload(runner string) Workload {
	byDay := map[utc.Time]*Work{}
	for _, sha := range collect.SortedKeys(ps.byCommit) {
		p := ps.byCommit[sha]
		work := collect.Entry(byDay, p.ended.Midnight())
		work.Day = p.ended.Midnight()
		work.Commits++
		work.Expected += p.chance
		if p.failed {
			work.Failed++
		}
	}
	days := collect.Map(collect.SortedKeys(byDay), func(day utc.Time) Work { return *byDay[day] })
	return Workload{Runner: runner, Days: days, Failures: ps.failures}
}
