// Package runners judges the machines that jobs run on: how long jobs wait for one, and whether one of them is broken.
package runners

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/internal/collect"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// Queue is how long the jobs with some runs-on labels waited for a runner.
type Queue struct {
	Labels string `json:"labels"`
	// Spread includes the jobs that never started, with all their length.
	stats.Spread
	NeverStarted int `json:"never_started"`

	seconds []float64
}

// Queues describes the waits of some runs' jobs, the longest p90 first.
func Queues(runs history.Runs) []Queue {
	byLabels := map[string]*Queue{}
	for _, j := range runs.Jobs() {
		seconds, known := j.Wait()
		if !known {
			continue
		}
		q := collect.Entry(byLabels, j.Labels)
		q.seconds = append(q.seconds, seconds)
		if j.NeverStarted() {
			q.NeverStarted++
		}
	}
	var queues []Queue
	for labels, q := range byLabels {
		queues = append(queues, Queue{Labels: labels, Spread: stats.SpreadOf(q.seconds), NeverStarted: q.NeverStarted})
	}
	slices.SortFunc(queues, func(a, b Queue) int {
		return cmp.Or(
			cmp.Compare(*b.P90, *a.P90),
			cmp.Compare(b.NeverStarted, a.NeverStarted),
			strings.Compare(a.Labels, b.Labels),
		)
	})
	return queues
}

const judgedPercentile = 90

// NoLabels is the subject of the alert about jobs that have none.
const NoLabels = "no labels"

// wait is one job's time in the queue.
type wait struct {
	run          *history.Run
	ended        utc.Time
	seconds      float64
	neverStarted bool
}

func waitOf(r *history.Run, j *history.Job) (w wait, known bool) {
	w = wait{run: r, ended: j.Started, neverStarted: j.NeverStarted()}
	if w.neverStarted {
		w.ended = j.Completed
	}
	w.seconds, known = j.Wait()
	return w, known
}

// QueueAlerts warns of the labels whose jobs have waited too long in the last 7 days.
func QueueAlerts(v history.View) alert.List {
	var alerts alert.List
	week := v.Last(history.Week)
	if v.HasHoles(week) {
		return nil
	}
	for _, labels := range labelsWithLongWaits(v) {
		line := followLine(v, labels)
		if !line.isSlow(v.Present(), line.mostAwaited(v.Runs.Within(week))) {
			continue
		}
		traceable := v.Last(history.LookBack - history.Week)
		began := alert.FindBeginning(traceable, func(at utc.Time) bool { return line.isSlow(at, 0) })
		alerts.Raise(alert.Alert{
			Rule:    alert.QueueWait,
			Subject: cmp.Or(labels, NoLabels),
			Message: line.describe(week),
			Since:   began.Since,
			Episode: began.Episode,
		})
	}
	return alerts
}

// labelsWithLongWaits finds, cheaply, the labels that had a wait over the limit in the last 7 days.
func labelsWithLongWaits(v history.View) []string {
	week := v.Last(history.Week)
	limit := v.Config.Runtime.QueueWait.Seconds()
	found := map[string]bool{}
	for r, j := range v.Recent().Jobs() {
		if w, known := waitOf(r, j); known && w.seconds > limit && week.Holds(w.ended) {
			found[j.Labels] = true
		}
	}
	return collect.SortedKeys(found)
}

// line is the waits for one set of labels over the look-back.
type line struct {
	limit   float64
	minRuns int
	waits   []wait // in the order in which they ended
	// track has a trial for each wait, which is an event if it is over the limit. long has those waits.
	track history.Track
	long  []wait
	// mostJobs is the most of these jobs that one run has had, by workflow.
	mostJobs map[string]int
}

func followLine(v history.View, labels string) *line {
	c := &v.Config.Runtime
	l := &line{limit: c.QueueWait.Seconds(), minRuns: c.MinRuns, mostJobs: map[string]int{}}
	for _, r := range v.Recent() {
		before := len(l.waits)
		for _, j := range (history.Runs{r}).Jobs() {
			if w, known := waitOf(r, j); known && j.Labels == labels {
				l.waits = append(l.waits, w)
			}
		}
		l.mostJobs[r.Workflow] = max(l.mostJobs[r.Workflow], len(l.waits)-before)
	}
	slices.SortFunc(l.waits, func(a, b wait) int { return cmp.Compare(a.ended, b.ended) })
	for _, w := range l.waits {
		l.track.Add(w.ended, w.seconds > l.limit)
		if w.seconds > l.limit {
			l.long = append(l.long, w)
		}
	}
	return l
}

func waitsWithin(waits []wait, span utc.Span) []wait {
	return history.Within(waits, span, func(w wait) utc.Time { return w.ended })
}

// mostAwaited is how many of these jobs may be in the runs that are still to be fetched.
func (l *line) mostAwaited(runs history.Runs) int {
	jobs := 0
	for _, r := range runs {
		if r.AwaitsJobs() {
			jobs += l.mostJobs[r.Workflow]
		}
	}
	return jobs
}

// isSlow reports whether the p90 of the 7 days up to a time is over the limit, even with some more short waits.
// The long waits must be of several runs, as one unlucky run can be most of a quiet week.
func (l *line) isSlow(at utc.Time, moreShortWaits int) bool {
	week := history.Ending(at, history.Week)
	over := l.track.Within(week).Plus(stats.Tally{Trials: moreShortWaits})
	if !stats.PercentileIsOver(over, judgedPercentile) {
		return false
	}
	delayed := map[*history.Run]bool{}
	for _, w := range waitsWithin(l.long, week) {
		delayed[w.run] = true
		if len(delayed) >= l.minRuns {
			return true
		}
	}
	return false
}

func (l *line) describe(week utc.Span) string {
	waits := waitsWithin(l.waits, week)
	p90 := stats.Percentile(collect.Map(waits, func(w wait) float64 { return w.seconds }), judgedPercentile)
	text := fmt.Sprintf(
		"In the last 7 days, %s of %s waited over %s for a runner, and the p90 is %s.",
		words.Int(
			l.track.Within(week).Events,
		),
		words.Count(len(waits), "job"),
		words.Duration(l.limit),
		words.Duration(p90),
	)
	if neverStarted := collect.Count(waits, func(w wait) bool { return w.neverStarted }); neverStarted > 0 {
		text += fmt.Sprintf(" %s never started.", words.Count(neverStarted, "job"))
	}
	return text
}
