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
	// farMore is how many times the others' failure rate a runner's must be.
	farMore = 2
	// patience is how long a busy runner may be idle and still be in use. It covers a weekend.
	patience = 3 * utc.Day
)

// turn is one job that ran to a success, a failure or a timeout.
type turn struct {
	run *history.Run
	job *history.Job
}

func (t turn) ended() utc.Time {
	return t.job.Completed
}

func (t turn) failed() bool {
	return t.job.Failed()
}

func tallyOf(turns []turn) stats.Tally {
	return stats.Tally{Events: collect.Count(turns, turn.failed), Trials: len(turns)}
}

// pool is one job's turns on all named runners.
type pool struct {
	job   history.JobKey
	turns []turn // in the order in which they ended
	// all has a trial for each turn, which is an event if it failed.
	all      history.Track
	byRunner map[string][]turn // in the order in which they ended
}

func findPools(v history.View) []*pool {
	byJob := map[history.JobKey]*[]turn{}
	for r, j := range v.Recent().Jobs() {
		if j.OnNamedRunner() && j.Decided() && !j.Summary && j.Completed <= v.Present() {
			turns := collect.Entry(byJob, r.Key(j))
			*turns = append(*turns, turn{run: r, job: j})
		}
	}
	var pools []*pool
	for job, gathered := range byJob {
		turns := *gathered
		onAnother := func(t turn) bool { return t.job.Runner != turns[0].job.Runner }
		if !slices.ContainsFunc(turns, onAnother) {
			continue
		}
		slices.SortFunc(turns, func(a, b turn) int {
			return cmp.Or(cmp.Compare(a.ended(), b.ended()), cmp.Compare(a.job.ID, b.job.ID))
		})
		p := &pool{job: job, turns: turns, byRunner: map[string][]turn{}}
		for _, t := range turns {
			p.all.Add(t.ended(), t.failed())
			p.byRunner[t.job.Runner] = append(p.byRunner[t.job.Runner], t)
		}
		pools = append(pools, p)
	}
	return pools
}

// spell is a time in which one job failed far more often on one runner than on the others.
type spell struct {
	runner string
	job    history.JobKey
	// all is the job's turns on that runner. during is those of the spell, and after those since.
	all    []turn
	during []turn
	after  []turn
	// others is the job on the other runners during the spell.
	others stats.Tally
}

// findSpells finds the newest spell of each runner and job that has one.
func findSpells(v history.View) []*spell {
	c := &v.Config.Runtime
	pools := findPools(v)
	// A spell could begin at any turn of any runner, so each turn is one more chance of bad luck.
	comparisons := 0
	for _, p := range pools {
		for _, turns := range p.byRunner {
			if len(turns) >= c.MinRuns {
				comparisons += len(turns)
			}
		}
	}
	var spells []*spell
	for _, p := range pools {
		for runner, turns := range p.byRunner {
			if len(turns) < c.MinRuns {
				continue
			}
			for _, s := range slices.Backward(p.candidates(runner)) {
				if s.isBeyondLuck(c.MinRuns, c.RunnerChance/float64(comparisons)) {
					spells = append(spells, s)
					break
				}
			}
		}
	}
	return spells
}

// candidates lists the stretches in which a runner failed more than the others do on the whole, oldest first.
func (p *pool) candidates(runner string) []*spell {
	turns := p.byRunner[runner]
	others := p.all.Within(utc.Always).Minus(tallyOf(turns))
	// One more failure and one more success keep the rate off 0 and 1.
	usual := others.Plus(stats.Tally{Events: 1, Trials: 2}).Share()
	var spells []*spell
	for _, found := range stats.FindSpells(collect.Map(turns, turn.failed), usual) {
		s := &spell{
			runner: runner,
			job:    p.job,
			all:    turns,
			during: turns[found.First : found.Last+1],
			after:  turns[found.Last+1:],
		}
		s.others = p.all.Within(s.span()).Minus(tallyOf(history.Within(turns, s.span(), turn.ended)))
		spells = append(spells, s)
	}
	return spells
}

// span is from the end of the spell's first failure to that of its last.
func (s *spell) span() utc.Span {
	return utc.Span{Since: s.during[0].ended(), Until: s.during[len(s.during)-1].ended()}
}

func (s *spell) failedRuns() history.Runs {
	return collect.Map(collect.Filter(s.during, turn.failed), func(t turn) *history.Run { return t.run })
}

// isBeyondLuck reports whether the runner failed on several commits, far more often than the others did at the time,
// and too often for bad luck.
func (s *spell) isBeyondLuck(fewestCommits int, chance float64) bool {
	own := tallyOf(s.during)
	if own.Events < fewestCommits || s.others.Trials == 0 || own.Share() < farMore*s.others.Share() {
		return false
	}
	commits := collect.Distinct(collect.Map(s.failedRuns(), func(r *history.Run) string { return r.SHA }))
	return len(commits) >= fewestCommits && stats.ChanceOfExcess(own, s.others) < chance
}

// state tells how the runner stands with this job at the present.
func (s *spell) state(v history.View) State {
	c := &v.Config.Runtime
	isMendedBy := func(since stats.Tally) bool {
		return since.Trials >= c.MinRuns && stats.ChanceOfExcess(tallyOf(s.during), since) < c.RunnerChance
	}
	if isMendedBy(tallyOf(s.after)) {
		return Mended
	}
	since := utc.Span{Since: s.span().Until, Until: v.Present()}
	awaited := collect.Count(v.Runs.Within(since), func(r *history.Run) bool {
		return r.Workflow == s.job.Workflow && r.AwaitsJobs()
	})
	if v.HasHoles(since) || isMendedBy(tallyOf(s.after).Plus(stats.Tally{Trials: awaited})) {
		return Unknown
	}
	if !v.StillInUse(collect.Map(s.all, turn.ended), patience) {
		return Retired
	}
	return Failing
}
