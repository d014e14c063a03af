package flakes

import (
	"slices"

	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/utc"
)

const (
	// A count of new misses is far more than usual if it is over massFactor times the usual count, and chance would
	// give it less often than massChance.
	massFactor = 2
	massChance = 0.001
	// calmPercentile picks a report that is calm, even in a lane where storms are the greater part of its history.
	calmPercentile = 25
)

// markMassFailures marks each opening report in which far more tests began to miss than is usual in its lane.
// What is usual is learnt from a fixed span, so that it does not depend on the window.
func markMassFailures(rs *reports, learnFrom utc.Span, c *config.Flakes) {
	for _, l := range rs.lanes {
		opening := collect.Filter(l.reports, func(r *report) bool { return r.opening })
		if !slices.ContainsFunc(opening, func(r *report) bool { return len(r.misses) >= c.MassFailureTests }) {
			continue
		}
		began := countNewMisses(opening)
		var lessons []float64
		for i, r := range opening {
			if !r.Run.Fork && learnFrom.Holds(r.Run.Created) {
				lessons = append(lessons, float64(began[i]))
			}
		}
		usual := usualCount(lessons)
		for i, r := range opening {
			nearlyAll := r.job == nil && float64(began[i]) >= c.MassFailureShare*float64(r.artifact.Executions())
			r.mass = began[i] >= c.MassFailureTests && (nearlyAll || farMoreThan(usual, began[i]))
		}
	}
}

func farMoreThan(usual float64, count int) bool {
	return float64(count) > massFactor*usual && stats.ChanceOfCount(count, usual) < massChance
}

// usualCount is the mean number of new misses in a lane's calm reports.
func usualCount(counts []float64) float64 {
	// One report with no miss is assumed, so that a lane's very first reports do not set their own standard.
	counts = append(counts, 0)
	low := max(stats.Percentile(counts, calmPercentile), 1)
	calm := collect.Filter(counts, func(count float64) bool { return !farMoreThan(low, int(count)) })
	return stats.Sum(calm) / float64(len(calm))
}

// testSet is some of the tests that have missed.
type testSet map[*missedTest]bool

// countNewMisses counts, for each of a lane's opening reports, the tests that began to miss in it. A failure is not
// new if the test was already failing on that branch, or on the default one. A flake is always new.
func countNewMisses(opening []*report) []int {
	failingOn := map[history.Change]testSet{}
	var failingOnBase testSet
	seenDefault := false
	counts := make([]int, len(opening))
	for i, r := range opening {
		own := r.Run.Change()
		failing := r.stillFailing()
		for _, m := range r.misses {
			old := failing[m.test] && (failingOn[own][m.test] || failingOnBase[m.test])
			if !old && m.subtest == "" {
				counts[i]++
			}
		}
		failingOn[own] = failing
		// In a lane that never runs on the default branch, the last report of any branch stands for it.
		seenDefault = seenDefault || r.Run.OnDefault
		if r.Run.OnDefault || !seenDefault && !r.Run.Fork {
			failingOnBase = failing
		}
	}
	return counts
}

// stillFailing is the tests that failed in an opening report, and in its lane's last re-run if there was one.
func (r *report) stillFailing() testSet {
	failing := r.failures()
	if reruns := r.reruns(); len(failing) > 0 && len(reruns) > 0 {
		again := reruns[len(reruns)-1].failures()
		for test := range failing {
			if !again[test] {
				delete(failing, test)
			}
		}
	}
	return failing
}

func (r *report) failures() testSet {
	if len(r.misses) == 0 {
		return nil
	}
	failed := testSet{}
	for _, m := range r.misses {
		if m.failed {
			failed[m.test] = true
		}
	}
	return failed
}

// recovered is the number of an opening report's misses that passed on a retry or a re-run.
func (r *report) recovered() int {
	failing := r.stillFailing()
	return collect.Count(r.misses, func(m miss) bool { return !failing[m.test] })
}
