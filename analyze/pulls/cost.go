package pulls

import (
	"cmp"
	"fmt"
	"slices"

	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/internal/collect"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// Life is how long before a window a history should begin, to have the runs of the pull requests merged in it.
const Life = 30 * utc.Day

// merge is a merged pull request that has runs.
type merge struct {
	at   utc.Time
	runs history.Runs
	// seconds is the runner time of each of the runs. It is nil unless all their jobs are known.
	seconds []float64
}

// merges is in order of time.
type merges []merge

func findMerges(v history.View, byPull map[int]history.Runs) merges {
	var all merges
	for _, number := range collect.SortedKeys(byPull) {
		if at := mergeTime(v, number); at != 0 {
			all = append(all, merge{at: at, runs: byPull[number], seconds: secondsOfEach(byPull[number])})
		}
	}
	slices.SortStableFunc(all, func(a, b merge) int { return cmp.Compare(a.at, b.at) })
	return all
}

func secondsOfEach(runs history.Runs) []float64 {
	seconds := make([]float64, len(runs))
	for i, r := range runs {
		if !r.HasAllJobs() {
			return nil
		}
		seconds[i] = history.JobSeconds(r.Attempts)
	}
	return seconds
}

func (ms merges) within(window utc.Span) merges {
	return history.Within(ms, window, func(m merge) utc.Time { return m.at })
}

// meanCost is the mean runner seconds of the merges of a window, over their runs from a time on.
// One whose jobs are not all known is left out, as its cost is not.
func (ms merges) meanCost(window utc.Span, runsSince utc.Time) stats.Estimate {
	var costs []float64
	for _, m := range ms.within(window) {
		if m.seconds != nil {
			counted := m.runs.Within(utc.Span{Since: runsSince, Until: utc.Always.Until})
			costs = append(costs, stats.Sum(collect.Last(m.seconds, len(counted))))
		}
	}
	return stats.Mean(costs)
}

func (m merge) awaitsJobs() bool {
	return slices.ContainsFunc(m.runs, (*history.Run).AwaitsJobs)
}

// MergedCost is Pulls.MergedCost alone.
func MergedCost(v history.View) stats.Estimate {
	return findMerges(v, runsByPull(admitted(v))).meanCost(v.Window, 0)
}

// costs compares the merges of a window with those of the window before it.
type costs struct {
	view   history.View
	merges merges
}

// CostAlerts warns if a merged pull request costs too much more than in the window before.
func CostAlerts(v history.View) alert.List {
	c := costs{view: v, merges: findMerges(v, runsByPull(v.UpToPresent()))}
	previous := c.before(v.Window)
	both := utc.Span{Since: previous.Since, Until: v.Present()}
	if !c.roseAt(v.Present()) || v.HasHoles(both) || slices.ContainsFunc(c.merges.within(both), merge.awaitsJobs) {
		return nil
	}
	traceable := v.Traceable()
	traceable.Since = max(traceable.Since, v.Span.Since+both.Until-both.Since)
	began := alert.FindBeginning(traceable, c.roseAt)
	before := c.merges.meanCost(previous, 0)
	now := c.merges.meanCost(v.Window, 0)
	var alerts alert.List
	alerts.Raise(alert.Alert{
		Rule:    alert.PullCostRise,
		Subject: "merged pull requests",
		Message: fmt.Sprintf("Runner time for each rose by %s, from %s (n=%d) to %s (n=%d).",
			words.Percent(*now.Value / *before.Value - 1),
			words.Duration(*before.Value), before.N, words.Duration(*now.Value), now.N),
		Since:   began.Since,
		Episode: began.Episode,
	})
	return alerts
}

func (c costs) before(window utc.Span) utc.Span {
	return c.view.WindowEndingAt(window.Since - utc.Second)
}

// roseAt reports whether the cost had risen in the window that ends at a time.
//
// The earlier window's pull requests may have runs from before the history, which makes them look cheap. So the rise
// must also show when both windows' runs are counted from equally far back.
func (c costs) roseAt(at utc.Time) bool {
	if len(c.merges) == 0 {
		return false
	}
	window := c.view.WindowEndingAt(at)
	previous := c.before(window)
	if !c.isRise(c.merges.meanCost(previous, 0), c.merges.meanCost(window, 0)) {
		return false
	}
	reach := min(previous.Since-c.view.Runs[0].Created, Life)
	return c.isRise(c.merges.meanCost(previous, previous.Since-reach), c.merges.meanCost(window, window.Since-reach))
}

func (c costs) isRise(before, now stats.Estimate) bool {
	limits := &c.view.Config.Runtime
	if before.N < limits.MinRuns || now.N < limits.MinRuns || *before.Value == 0 {
		return false
	}
	return *now.Value > *before.Value*(1+limits.CostRise)
}
