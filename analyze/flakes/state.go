package flakes

import (
	"fmt"
	"math"
	"slices"

	"almanac/analyze/stats"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// State is what a test's history says about it.
type State string

// The states, worst first.
const (
	Broken  State = "broken"
	Flaky   State = "flaky"
	Failed  State = "failed"
	Fixed   State = "fixed"
	Healthy State = "healthy"
)

var statesWorstFirst = []State{Broken, Flaky, Failed, Fixed, Healthy}

// diagnosis is a state and the evidence for it.
type diagnosis struct {
	state       State
	explanation string
	brokenSince utc.Time
}

// diagnose judges a test. trusted leaves out of all what says nothing about it: what may not roll, and mass failures.
func diagnose(all, trusted []execution, lanes [][]execution, until utc.Time, c *config.Flakes) diagnosis {
	for _, lane := range lanes {
		if d, broken := brokenIn(lane, until, c); broken {
			return d
		}
	}
	retried, streaks := count(trusted, flaky), mostStreaks(trusted)
	if retried == 0 && streaks < c.Streaks {
		return explainFailures(all)
	}
	evidence := fmt.Sprintf("passed on a retry in %d of %s", retried, words.Count(len(trusted), "execution"))
	if retried == 0 {
		evidence = fmt.Sprintf("failed and recovered on the default branch %d times", streaks)
	}
	evidence += " since " + trusted[0].Run.Created.Date()
	if passes, last, chance := chanceOfCalm(trusted); chance < c.FixedChance {
		return diagnosis{state: Fixed, explanation: fmt.Sprintf("It %s, but has passed %d in a row after %s; by luck that would happen %s of the time.",
			evidence, passes, last.Date(), words.Percent(max(chance, 1e-5)))}
	}
	return diagnosis{state: Flaky, explanation: "It " + evidence + "."}
}

func brokenIn(lane []execution, until utc.Time, c *config.Flakes) (diagnosis, bool) {
	var first, newest execution
	streak := 0
	for _, e := range slices.Backward(lane) {
		if !e.Run.OnDefault {
			continue
		}
		if e.outcome != failed {
			break
		}
		if first, streak = e, streak+1; streak == 1 {
			newest = e
		}
	}
	if streak < c.BrokenAfter || newest.Run.Created <= until-utc.Time(c.BrokenDays)*utc.Day {
		return diagnosis{}, false
	}
	return diagnosis{Broken, fmt.Sprintf("Its last %d executions on the default branch failed in %s, starting with commit %s on %s.",
		streak, first.Lane, words.Short(first.Run.SHA), first.Run.Created.Date()), first.Run.Created}, true
}

func explainFailures(all []execution) diagnosis {
	var forks, mass, onDefault, elsewhere int
	branches := map[string]bool{}
	for _, e := range all {
		switch {
		case !e.missed():
		case e.Run.Fork:
			forks++
		case e.mass:
			mass++
		case e.Run.OnDefault:
			onDefault++
		default:
			elsewhere, branches[e.Run.Branch] = elsewhere+1, true
		}
	}
	d := diagnosis{state: Failed}
	switch {
	case onDefault > 0:
		d.explanation = fmt.Sprintf("It failed %s on the default branch and %d elsewhere, and never passed on a retry.", words.Count(onDefault, "time"), elsewhere)
	case elsewhere > 0:
		d.explanation = fmt.Sprintf("It failed %s, only off the default branch: on %s.", words.Count(elsewhere, "time"), words.List(collect.SortedKeys(branches), 2))
	case mass > 0:
		d.explanation = fmt.Sprintf("It missed only in %s where nearly everything did.", words.Count(mass, "report"))
	case forks > 0:
		d.explanation = fmt.Sprintf("It missed %s, only in the reports of forks, which anyone can forge.", words.Count(forks, "time"))
	case len(all) == 0:
		d.state, d.explanation = Healthy, "It is on the allowlist, but no report has a test of this id."
	default:
		d.state, d.explanation = Healthy, fmt.Sprintf("It passed all %s at the first attempt.", words.Count(len(all), "execution"))
	}
	return d
}

// chanceOfCalm is how likely a test with an unchanged miss rate is to end on as many passes, in the lanes
// where it has missed. It is the chance that all its misses fall so early, which allows for a rate
// that is known from only a few of them.
func chanceOfCalm(executions []execution) (passes int, lastMiss utc.Time, chance float64) {
	missedIn := map[int]bool{}
	for _, e := range executions {
		if e.missed() {
			missedIn[e.lane], lastMiss = true, e.Run.Created
		}
	}
	total, missed := 0, 0
	for _, e := range executions {
		if missedIn[e.lane] {
			if total, passes = total+1, passes+1; e.missed() {
				missed, passes = missed+1, 0
			}
		}
	}
	chance = 1
	for i := range missed {
		chance *= float64(total-passes-i) / float64(total-i)
	}
	return passes, lastMiss, chance
}

// Onset is when a test's miss rate rose: after From, and no later than To.
type Onset struct {
	From    utc.Time       `json:"from"`
	To      utc.Time       `json:"to"`
	FromRun int64          `json:"from_run"`
	ToRun   int64          `json:"to_run"`
	FromSHA string         `json:"from_sha"`
	ToSHA   string         `json:"to_sha"`
	Before  stats.Estimate `json:"miss_rate_before"`
	After   stats.Estimate `json:"miss_rate_after"`
}

// onsetMargin is how much less likely, as a logarithm, a split may be than the best and still be in the range.
const onsetMargin = 3

// findOnset looks for the likeliest single rise in the miss rate. It is nil if there is too little evidence of one.
func findOnset(executions []execution, evidence float64) *Onset {
	n, total := len(executions), misses(executions)
	likelihood := func(missed, of int) float64 {
		if missed == 0 || missed == of {
			return 0
		}
		p := float64(missed) / float64(of)
		return float64(missed)*math.Log(p) + float64(of-missed)*math.Log(1-p)
	}
	gain := func(at, before int) float64 {
		if at == 0 || before*(n-at) >= (total-before)*at {
			return 0
		}
		return likelihood(before, at) + likelihood(total-before, n-at) - likelihood(total, n)
	}
	// The best split is always just before a miss that follows a pass.
	best, bestBefore, bestGain, before := 0, 0, 0.0, 0
	for at, e := range executions {
		if e.missed() {
			if at > 0 && !executions[at-1].missed() && gain(at, before) > bestGain {
				best, bestBefore, bestGain = at, before, gain(at, before)
			}
			before++
		}
	}
	if best == 0 || bestGain < evidence || total-bestBefore < 3 {
		return nil
	}
	first, last := best, best
	for before = bestBefore; first > 1; first-- {
		if before -= stats.One(executions[first-1].missed()); gain(first-1, before) < bestGain-onsetMargin {
			break
		}
	}
	// A miss long before the others is the old rate's, but a first one soon after the best split may be too.
	for at, before := best+1, bestBefore+1; at < n && before <= bestBefore+2; at++ {
		if executions[at].missed() {
			if gain(at, before) >= bestGain-onsetMargin {
				last = at
			}
			before++
		}
	}
	from, to := executions[first-1].Run, executions[last].Run
	return &Onset{from.Created, to.Created, from.ID, to.ID, from.SHA, to.SHA, stats.Rate(bestBefore, best), stats.Rate(total-bestBefore, n-best)}
}

// regressions lists the merged pull requests in which a test was flaky, after which it began to fail on the default branch.
func regressions(all []execution, lanes [][]execution, pulls map[int]*data.Pull, window utc.Span, within utc.Time) []int {
	var merges []*data.Pull
	for _, e := range all {
		if e.outcome != flaky {
			continue
		}
		if p := pulls[e.Run.PullNumber]; p != nil && p.Merged != 0 && !slices.Contains(merges, p) {
			merges = append(merges, p)
		}
	}
	blamed := map[int]bool{}
	for _, lane := range lanes[:len(lanes)*min(len(merges), 1)] {
		var passingSince utc.Time // 0 while it fails, or is not known to pass
		for _, e := range lane {
			if !e.Run.OnDefault {
				continue
			}
			at := e.Run.Created
			if e.outcome != failed {
				if passingSince == 0 {
					passingSince = at
				}
				continue
			}
			var latest *data.Pull
			for _, p := range merges {
				if passingSince != 0 && passingSince < p.Merged && p.Merged <= at && at-p.Merged <= within && (latest == nil || p.Merged > latest.Merged) {
					latest = p
				}
			}
			if passingSince = 0; latest != nil && window.Holds(at) {
				blamed[int(latest.Number)] = true
			}
		}
	}
	return collect.SortedKeys(blamed)
}
