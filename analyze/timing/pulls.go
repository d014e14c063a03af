package timing

import (
	"cmp"
	"slices"

	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/analyze/verdict"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// Waste is runner time that told nobody anything new. No second counts twice.
type Waste struct {
	Reruns     Lost `json:"reruns"`
	Superseded Lost `json:"superseded"`
	// Repeated is runs of a workflow on a commit that it had passed already.
	Repeated Lost `json:"repeated_green"`
}

// Lost is one kind of waste.
type Lost struct {
	Seconds float64 `json:"seconds"`
	RunIDs  []int64 `json:"run_ids"`
}

func (l *Lost) add(r *history.Run, seconds float64) {
	if seconds > 0 {
		l.Seconds, l.RunIDs = l.Seconds+seconds, append(l.RunIDs, r.ID)
	}
}

func findWaste(in Input) Waste {
	superseded := map[*history.Run]bool{}
	for _, h := range in.Heads {
		for _, r := range h.Counted {
			superseded[r] = h.Verdict == verdict.Superseded && r.Latest().Conclusion == data.Cancelled
		}
	}
	var w Waste
	greenAt := map[[2]string]utc.Time{}
	for _, r := range in.History.Runs {
		key := [2]string{r.Workflow, r.SHA}
		if in.Window.Holds(r.Created) {
			again := history.JobSeconds(r.Reruns())
			w.Reruns.add(r, again)
			if first := history.JobSeconds(r.Attempts) - again; superseded[r] {
				w.Superseded.add(r, first)
			} else if r.PerChange() && greenAt[key] != 0 && greenAt[key] <= r.Created {
				w.Repeated.add(r, first)
			}
		}
		if greenAt[key] == 0 && r.PerChange() && r.Latest().Conclusion == data.Success {
			greenAt[key] = r.Latest().End()
		}
	}
	return w
}

// Pulls is what the window's pull requests cost.
type Pulls struct {
	// FirstGreen is the time from a pull request's first run to the end of its first green head, for those begun in the window.
	FirstGreen stats.Spread `json:"time_to_first_green"`
	// MergedCost is the mean runner seconds of the pull requests merged in the window.
	MergedCost stats.Estimate `json:"job_seconds_per_merged"`
	Reruns     stats.Estimate `json:"reruns_each"`
	List       []*Pull        `json:"list"` // most re-runs first
}

// Pull is a pull request with a run or its merge in the window. Its figures cover all its runs, those in the merge queue too.
type Pull struct {
	Number     int      `json:"number"`
	Title      string   `json:"title"`
	Merged     utc.Time `json:"merged_at"`
	Reruns     int      `json:"reruns"`
	JobSeconds float64  `json:"job_seconds"`
	FirstGreen *float64 `json:"first_green_seconds"`
	RunIDs     []int64  `json:"run_ids"`
	began      utc.Time
	active     bool
}

func judgePulls(in Input) Pulls {
	byNumber := map[int]*Pull{}
	for _, r := range in.History.Runs.Within(utc.Span{Until: in.Window.Until}) {
		if r.PullNumber != 0 {
			p := collect.Entry(byNumber, r.PullNumber)
			p.Number, p.began, p.active = r.PullNumber, cmp.Or(p.began, r.Created), p.active || in.Window.Holds(r.Created)
			p.Reruns, p.JobSeconds, p.RunIDs = p.Reruns+len(r.Reruns()), p.JobSeconds+history.JobSeconds(r.Attempts), append(p.RunIDs, r.ID)
		}
	}
	for _, h := range in.Heads {
		if p := byNumber[h.First().PullNumber]; p != nil && h.First().IsPull() && h.Verdict == verdict.Green && h.First().Created <= in.Window.Until {
			if seconds := (h.End() - p.began).Seconds(); p.FirstGreen == nil || seconds < *p.FirstGreen {
				p.FirstGreen = &seconds
			}
		}
	}
	var out Pulls
	var firstGreen, costs, reruns []float64
	for _, number := range collect.SortedKeys(byNumber) {
		p := byNumber[number]
		if known := in.History.Pulls[number]; known != nil {
			p.Title, p.Merged = known.Title, known.Merged
		}
		if in.Window.Holds(p.Merged) {
			costs = append(costs, p.JobSeconds)
		} else if !p.active {
			continue
		}
		if p.FirstGreen != nil && in.Window.Holds(p.began) {
			firstGreen = append(firstGreen, *p.FirstGreen)
		}
		out.List, reruns = append(out.List, p), append(reruns, float64(p.Reruns))
	}
	slices.SortStableFunc(out.List, func(a, b *Pull) int {
		return cmp.Or(cmp.Compare(b.Reruns, a.Reruns), cmp.Compare(b.JobSeconds, a.JobSeconds))
	})
	out.FirstGreen, out.MergedCost, out.Reruns = stats.SpreadOf(firstGreen), stats.Mean(costs), stats.Mean(reruns)
	return out
}

// MergedCost is the mean runner seconds of the pull requests merged in a window.
func MergedCost(in Input) stats.Estimate { return judgePulls(in).MergedCost }

// JudgeCost raises an alert if a merged pull request costs too much more than it did before.
func JudgeCost(before, now stats.Estimate, c *config.Runtime, alerts *alert.List) {
	if before.N >= c.MinRuns && now.N >= c.MinRuns && *before.Value > 0 && *now.Value / *before.Value - 1 > c.CostRise {
		alerts.Raise(alert.Warning, "pr-cost-rise", "merged pull requests", "Runner time for each rose by %s, from %s (n=%d) to %s (n=%d).",
			words.Percent(*now.Value / *before.Value - 1), words.Duration(*before.Value), before.N, words.Duration(*now.Value), now.N)
	}
}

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

func judgeMergeQueue(in Input, c *config.Runtime, alerts *alert.List) *MergeQueue {
	q := &MergeQueue{ByCohort: map[string]stats.Estimate{}}
	var wait, execution, retry, reentry []float64
	lastHead, lastEntry := map[int]*verdict.Head{}, map[int]*verdict.Head{}
	judged, failed := map[string]int{}, map[string]int{}
	for _, h := range in.Heads {
		first := h.First()
		if first.IsPull() {
			lastHead[first.PullNumber] = h
		}
		if first.Event != "merge_group" {
			continue
		}
		before := lastEntry[first.PullNumber]
		if lastEntry[first.PullNumber] = h; !in.Window.Holds(first.Created) {
			continue
		}
		q.Entries++
		if before != nil && first.PullNumber != 0 {
			reentry = append(reentry, max(first.Created-before.End(), 0).Seconds())
		}
		if began, ended := openingSpan(h); began != 0 && h.Verdict != verdict.Running {
			wait, execution = append(wait, max(began-first.Created, 0).Seconds()), append(execution, (ended-began).Seconds())
			if h.End() > ended {
				retry = append(retry, (h.End() - ended).Seconds())
			}
		}
		decided := h.Counted.Where((*history.Run).Judged)
		if pull := lastHead[first.PullNumber]; first.PullNumber != 0 && pull != nil && pull.Verdict == verdict.Green && len(decided) > 0 {
			cohort := routeOf(pull)
			judged[cohort]++
			if red := decided.Where(func(r *history.Run) bool { return r.Decisive()[0].Red() }); len(red) > 0 {
				failed[cohort]++
				q.FailedRunIDs = append(q.FailedRunIDs, red[0].ID)
			}
		}
	}
	if q.Entries == 0 {
		return nil
	}
	total := 0
	for cohort, n := range judged {
		q.ByCohort[cohort], total = stats.Rate(failed[cohort], n), total+n
	}
	q.Wait, q.Execution, q.Retry, q.Reentry = stats.SpreadOf(wait), stats.SpreadOf(execution), stats.SpreadOf(retry), stats.SpreadOf(reentry)
	if q.FailedAfterGreen = stats.Rate(len(q.FailedRunIDs), total); total >= c.MinRuns && *q.FailedAfterGreen.Value > c.QueueFailureRate {
		alerts.Raise(alert.Warning, "queue-failures", "merge queue", "%d of %s (%s) failed after passing on the pull request; the limit is %s.",
			len(q.FailedRunIDs), words.Count(total, "entry"), words.Percent(*q.FailedAfterGreen.Value), words.Percent(c.QueueFailureRate))
	}
	return q
}

// routeOf is the most specific cohort among a head's runs.
func routeOf(h *verdict.Head) string {
	return slices.MaxFunc(h.Counted, func(a, b *history.Run) int { return cmp.Compare(a.Cohort, b.Cohort) }).Cohort
}

// openingSpan is from the first job's start to the last one's end, over the opening attempts of a head.
func openingSpan(h *verdict.Head) (began, ended utc.Time) {
	for _, r := range h.Counted {
		if opening, _ := r.Opening(); opening != nil {
			ended = max(ended, opening.End())
			for _, j := range opening.Jobs {
				if j.Ran() {
					began = min(cmp.Or(began, j.Started), j.Started)
				}
			}
		}
	}
	return began, ended
}
