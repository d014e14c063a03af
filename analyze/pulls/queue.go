package pulls

import (
	"fmt"
	"slices"

	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/analyze/verdict"
	"almanac/internal/collect"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// MergeQueue is how the entries of the merge queue fared. An entry is one head.
type MergeQueue struct {
	Entries int `json:"entries"`
	// Wait lasts from an entry's first run to its first job, Execution from there to the end of
	// the first attempts, and Retry from there to the end of the last.
	Wait      stats.Spread `json:"wait"`
	Execution stats.Spread `json:"execution"`
	Retry     stats.Spread `json:"retry"`
	// Reentry lasts from the end of an entry to the same pull request's next.
	Reentry stats.Spread `json:"reentry"`
	// FailedAfterGreen is the share of decided entries that failed although the pull request's last head was green.
	FailedAfterGreen stats.Estimate            `json:"failed_after_green"`
	ByCohort         map[string]stats.Estimate `json:"failed_after_green_by_cohort"`
	FailedRunIDs     []int64                   `json:"failed_run_ids"`
}

// entry is one head of the merge queue.
type entry struct {
	*verdict.Head
	// pullHead is the pull request's last head before it, and previous its last entry. Either may be nil.
	pullHead *verdict.Head
	previous *verdict.Head
}

func (e entry) created() utc.Time {
	return e.First().Created
}

// findEntries lists the entries that the merge queue's runs among some runs make up, oldest first.
func findEntries(v history.View, runs history.Runs) []entry {
	queued := runs.Where(func(r *history.Run) bool { return r.Event == history.MergeGroup })
	if len(queued) == 0 {
		return nil
	}
	pullHeads := verdict.FindHeads(v.UpToPresent().Where((*history.Run).IsPull), &v.Config.Verdicts)
	lastHeads := map[int]*verdict.Head{}
	lastEntries := map[int]*verdict.Head{}
	var entries []entry
	for _, h := range verdict.FindHeads(queued, &v.Config.Verdicts) {
		e := entry{Head: h}
		for len(pullHeads) > 0 && pullHeads[0].First().Created <= e.created() {
			lastHeads[pullHeads[0].First().PullNumber] = pullHeads[0]
			pullHeads = pullHeads[1:]
		}
		if number := h.First().PullNumber; number != 0 {
			e.pullHead = lastHeads[number]
			e.previous = lastEntries[number]
			lastEntries[number] = h
		}
		entries = append(entries, e)
	}
	return entries
}

func (e entry) cameGreen() bool {
	return e.pullHead != nil && e.pullHead.Verdict == verdict.Green
}

// failedRun is the first of the entry's runs whose first decisive attempt was red, or nil.
func (e entry) failedRun() *history.Run {
	for _, r := range e.Counted {
		if r.Judged() && r.FirstDecisive().Red() {
			return r
		}
	}
	return nil
}

// decided reports whether one of the entry's runs failed, or all passed.
func (e entry) decided() bool {
	return e.failedRun() != nil || !slices.ContainsFunc(e.Counted, func(r *history.Run) bool { return !r.Judged() })
}

// cohort is the most specific among those of the pull request's runs: one that names a route sorts last.
func (e entry) cohort() string {
	return slices.Max(collect.Map(e.pullHead.Counted, func(r *history.Run) string { return r.Cohort }))
}

// opening is from the first job's start to the last one's end, over the opening attempts. found is false if none ran.
func (e entry) opening() (span utc.Span, found bool) {
	for _, r := range e.Counted {
		attempt, _ := r.Opening()
		if attempt == nil {
			continue
		}
		span.Until = max(span.Until, attempt.End())
		for _, j := range attempt.Jobs {
			if j.Ran() && (!found || j.Started < span.Since) {
				span.Since = j.Started
				found = true
			}
		}
	}
	return span, found
}

// JudgeQueue describes the window's entries. It is nil if there are none.
func JudgeQueue(v history.View) *MergeQueue {
	entries := history.Within(findEntries(v, admitted(v)), v.Window, entry.created)
	if len(entries) == 0 {
		return nil
	}
	q := &MergeQueue{Entries: len(entries)}
	q.timePhases(entries)
	q.countFailures(entries)
	return q
}

func (q *MergeQueue) timePhases(entries []entry) {
	var wait, execution, retry, reentry []float64
	for _, e := range entries {
		if e.previous != nil {
			reentry = append(reentry, max(e.created()-e.previous.End(), 0).Seconds())
		}
		opening, found := e.opening()
		if !found || e.Verdict == verdict.Running {
			continue
		}
		wait = append(wait, max(opening.Since-e.created(), 0).Seconds())
		execution = append(execution, (opening.Until - opening.Since).Seconds())
		if e.End() > opening.Until {
			retry = append(retry, (e.End() - opening.Until).Seconds())
		}
	}
	q.Wait = stats.SpreadOf(wait)
	q.Execution = stats.SpreadOf(execution)
	q.Retry = stats.SpreadOf(retry)
	q.Reentry = stats.SpreadOf(reentry)
}

func (q *MergeQueue) countFailures(entries []entry) {
	byCohort := map[string]*stats.Tally{}
	for _, e := range entries {
		if !e.cameGreen() || !e.decided() {
			continue
		}
		tally := collect.Entry(byCohort, e.cohort())
		tally.Trials++
		if failed := e.failedRun(); failed != nil {
			tally.Events++
			q.FailedRunIDs = append(q.FailedRunIDs, failed.ID)
		}
	}
	var all stats.Tally
	q.ByCohort = map[string]stats.Estimate{}
	for cohort, tally := range byCohort {
		q.ByCohort[cohort] = stats.Rate(tally.Events, tally.Trials)
		all = all.Plus(*tally)
	}
	q.FailedAfterGreen = stats.Rate(all.Events, all.Trials)
}

// QueueAlerts warns if too many of the window's entries failed after their pull request was green,
// even if all that are still to be fetched passed.
func QueueAlerts(v history.View) alert.List {
	var failures history.Track
	var awaited stats.Tally
	for _, e := range findEntries(v, v.UpToPresent()) {
		switch {
		case !e.cameGreen():
		case e.decided():
			failures.Add(e.created(), e.failedRun() != nil)
		case v.Window.Holds(e.created()) && slices.ContainsFunc(e.Counted, (*history.Run).AwaitsJobs):
			awaited.Trials++
		}
	}
	c := &v.Config.Runtime
	tooMany := func(t stats.Tally) bool { return t.Trials >= c.MinRuns && t.Share() > c.QueueFailureRate }
	known := failures.Within(v.Window)
	if !tooMany(known) || !tooMany(known.Plus(awaited)) || v.HasHoles(v.Window) {
		return nil
	}
	began := alert.FindBeginning(v.Traceable(), func(at utc.Time) bool {
		return tooMany(failures.Within(v.WindowEndingAt(at)))
	})
	var alerts alert.List
	alerts.Raise(alert.Alert{
		Rule:    alert.QueueFailures,
		Subject: "merge queue",
		Message: fmt.Sprintf("%d of %s (%s) failed after passing on the pull request; the limit is %s.", known.Events,
			words.Count(known.Trials, "entry"), words.Percent(known.Share()), words.Percent(c.QueueFailureRate)),
		Since:   began.Since,
		Episode: began.Episode,
	})
	return alerts
}
