package verdict

import (
	"fmt"
	"slices"

	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/data"
	"almanac/internal/config"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// fewestForRollback is how many pull requests, or heads, it takes to judge a routed pipeline.
const fewestForRollback = 10

// RollbackAlerts warns of the two signs that routing, and the retries that go with it, cost more than they save:
// people re-run their pull requests by hand, or the full matrix is often red. A pipeline that is not routed has
// neither. allHeads is those of every run that passes the filter.
func RollbackAlerts(v history.View, allHeads []*Head) alert.List {
	if len(v.Config.Flakes.FullJobs) == 0 && len(v.Config.Route.Jobs) == 0 {
		return nil
	}
	alerts := rerunAlerts(v)
	for _, event := range []string{history.PullRequest, history.MergeGroup, history.Push} {
		alerts = append(alerts, fullMatrixAlerts(v, allHeads, event)...)
	}
	return alerts
}

// rerunCount is the pull requests that were tested, and how often their runs were re-run after a pass or a failure.
type rerunCount struct {
	pulls  int
	reruns int
}

func countReruns(v history.View, window utc.Span) rerunCount {
	var count rerunCount
	pulls := map[int]bool{}
	for _, r := range v.Runs.Within(window) {
		if !r.Admitted || !r.PerChange() || r.PullNumber == 0 || !Counts(r.Workflow, &v.Config.Verdicts) {
			continue
		}
		pulls[r.PullNumber] = true
		for _, again := range r.Reruns() {
			if again.Started <= window.Until {
				count.reruns++
			}
		}
	}
	count.pulls = len(pulls)
	return count
}

func (c rerunCount) each() float64 {
	return float64(c.reruns) / float64(c.pulls)
}

func (c rerunCount) above(limit float64) bool {
	return c.pulls >= fewestForRollback && c.each() > limit
}

func rerunAlerts(v history.View) alert.List {
	limit := v.Config.Verdicts.MaxRerunsPerPull
	count := countReruns(v, v.Window)
	if !count.above(limit) {
		return nil
	}
	began := alert.FindBeginning(v.Traceable(), func(at utc.Time) bool {
		return countReruns(v, v.WindowEndingAt(at)).above(limit)
	})
	var alerts alert.List
	alerts.Raise(alert.Alert{
		Rule:    alert.OuterReruns,
		Subject: "pull requests",
		Message: fmt.Sprintf("%s needed %s of a workflow, or %.2f each; the limit is %g.",
			words.Count(count.pulls, "pull request"), words.Count(count.reruns, "re-run"), count.each(), limit),
		Since:   began.Since,
		Episode: began.Episode,
	})
	return alerts
}

// fullMatrixCount is the heads of one event that ran the full matrix.
type fullMatrixCount struct {
	judged int
	red    int // at the first attempt
	// awaited counts the heads that may be judged once they are fetched.
	awaited int
}

// countFullMatrix goes by the attempts that had ended at a time. A head is judged once one of its counted runs was red
// at the first attempt, or all of them passed.
func countFullMatrix(heads []*Head, event string, fullJobs config.Globs, at utc.Time) fullMatrixCount {
	decided := func(r *history.Run) bool { return r.Judged() && r.FirstDecisive().End() <= at }
	red := func(r *history.Run) bool { return decided(r) && r.FirstDecisive().Red() }
	undecided := func(r *history.Run) bool { return !decided(r) }
	var count fullMatrixCount
	for _, h := range heads {
		switch {
		case h.First().Event != event:
		case slices.ContainsFunc(h.Counted, (*history.Run).AwaitsJobs):
			count.awaited++
		case !ranFullMatrix(h, fullJobs):
		case slices.ContainsFunc(h.Counted, red):
			count.judged++
			count.red++
		case !slices.ContainsFunc(h.Counted, undecided):
			count.judged++
		}
	}
	return count
}

// ranFullMatrix reports whether a head ran one of the jobs of a full route. The merge queue always takes that route.
func ranFullMatrix(h *Head, fullJobs config.Globs) bool {
	if h.First().Event == history.MergeGroup {
		return true
	}
	for _, j := range h.Counted.Jobs() {
		if j.Conclusion != data.Skipped && fullJobs.Match(j.Name) {
			return true
		}
	}
	return false
}

// above reports whether the share of red heads is over a limit, even if every head that is still to be fetched passed.
func (c fullMatrixCount) above(limit float64) bool {
	return c.judged >= fewestForRollback && float64(c.red)/float64(c.judged+c.awaited) > limit
}

// fullMatrixAlerts judges one event alone, as rates are compared only within a cohort.
func fullMatrixAlerts(v history.View, allHeads []*Head, event string) alert.List {
	limit := v.Config.Verdicts.MaxFullMatrixRed
	countAt := func(at utc.Time) fullMatrixCount {
		return countFullMatrix(HeadsWithin(allHeads, v.WindowEndingAt(at)), event, v.Config.Flakes.FullJobs, at)
	}
	count := countAt(v.Present())
	if !count.above(limit) {
		return nil
	}
	began := alert.FindBeginning(v.Traceable(), func(at utc.Time) bool { return countAt(at).above(limit) })
	var alerts alert.List
	alerts.Raise(alert.Alert{
		Rule:    alert.FullMatrixRed,
		Subject: "full matrix on " + event,
		Message: fmt.Sprintf("%d of %s (%s) that ran the full matrix were red at the first attempt; the limit is %s.",
			count.red, words.Count(count.judged, "commit"),
			words.Percent(float64(count.red)/float64(count.judged)), words.Percent(limit)),
		Since:   began.Since,
		Episode: began.Episode,
	})
	return alerts
}
