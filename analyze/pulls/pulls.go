// Package pulls judges what pull requests cost, and how they fare in the merge queue.
package pulls

import (
	"cmp"
	"slices"

	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/analyze/verdict"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/utc"
)

// Pulls is what the window's pull requests cost.
type Pulls struct {
	// FirstGreen sums up Pull.FirstGreen, for those whose first run is in the window.
	FirstGreen stats.Spread `json:"time_to_first_green"`
	// MergedCost is the mean runner seconds of the pull requests that were merged in the window.
	MergedCost stats.Estimate `json:"job_seconds_per_merged"`
	Reruns     stats.Estimate `json:"reruns_each"`
	List       []*Pull        `json:"list"` // most re-runs first
}

// Pull is a pull request with a run or its merge in the window. Its figures cover all its runs that pass the filter:
// those before the window too, and those in the merge queue.
type Pull struct {
	Number     int      `json:"number"`
	Title      string   `json:"title"`
	Merged     utc.Time `json:"merged_at"`
	Reruns     int      `json:"reruns"`
	JobSeconds float64  `json:"job_seconds"`
	// FirstGreen is the time from its first run to the end of its first green head. It is nil if none was green,
	// or if the pull request is older than the history, so that its first run is not known.
	FirstGreen *float64 `json:"first_green_seconds"`
	RunIDs     []int64  `json:"run_ids"`
}

// Judge describes the pull requests of the window.
func Judge(v history.View) Pulls {
	var out Pulls
	var firstGreen, reruns []float64
	byPull := runsByPull(admitted(v))
	for _, number := range collect.SortedKeys(byPull) {
		runs := byPull[number]
		if len(runs.Within(v.Window)) == 0 && !v.Window.Holds(mergeTime(v, number)) {
			continue
		}
		p := describe(v, number, runs)
		out.List = append(out.List, p)
		reruns = append(reruns, float64(p.Reruns))
		if p.FirstGreen != nil && v.Window.Holds(runs[0].Created) {
			firstGreen = append(firstGreen, *p.FirstGreen)
		}
	}
	slices.SortStableFunc(out.List, func(a, b *Pull) int {
		return cmp.Or(cmp.Compare(b.Reruns, a.Reruns), cmp.Compare(b.JobSeconds, a.JobSeconds))
	})
	out.FirstGreen = stats.SpreadOf(firstGreen)
	out.MergedCost = findMerges(v, byPull).meanCost(v.Window, 0)
	out.Reruns = stats.Mean(reruns)
	return out
}

// admitted is the runs up to the present that pass the filter.
func admitted(v history.View) history.Runs {
	return v.UpToPresent().Where(func(r *history.Run) bool { return r.Admitted })
}

func runsByPull(runs history.Runs) map[int]history.Runs {
	byPull := map[int]history.Runs{}
	for _, r := range runs {
		if r.PullNumber != 0 {
			byPull[r.PullNumber] = append(byPull[r.PullNumber], r)
		}
	}
	return byPull
}

// mergeTime is when a pull request was merged, or 0 if it is not known to have been.
func mergeTime(v history.View, number int) utc.Time {
	if p := v.Pulls[number]; p != nil {
		return p.Merged
	}
	return 0
}

func describe(v history.View, number int, runs history.Runs) *Pull {
	p := &Pull{Number: number, Merged: mergeTime(v, number), RunIDs: runs.IDs()}
	if known := v.Pulls[number]; known != nil {
		p.Title = known.Title
	}
	for _, r := range runs {
		p.Reruns += len(r.Reruns())
		p.JobSeconds += history.JobSeconds(r.Attempts)
	}
	if !v.PullIsOlder(number) {
		p.FirstGreen = secondsToFirstGreen(runs, &v.Config.Verdicts)
	}
	return p
}

func secondsToFirstGreen(runs history.Runs, c *config.Verdicts) *float64 {
	var first *float64
	for _, h := range verdict.FindHeads(runs.Where((*history.Run).IsPull), c) {
		seconds := (h.End() - runs[0].Created).Seconds()
		if h.Verdict == verdict.Green && (first == nil || seconds < *first) {
			first = &seconds
		}
	}
	return first
}
