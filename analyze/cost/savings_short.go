package cost

import (
	"fmt"

	"almanac/analyze/history"
	"almanac/internal/collect"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// fewestShortJobs is how many must run side by side for joining them to be worth the trouble.
const fewestShortJobs = 3

// joinShortJobs proposes to make one job of several that take seconds, and are each billed a minute. They must ask for
// the same runner and run side by side: a job that others wait for, or that reports on them, cannot be joined to them.
func (w *workflow) joinShortJobs(short map[string]bool) []proposal {
	if len(short) < fewestShortJobs {
		return nil
	}
	var cuts []cut
	var lastSeen *history.Run
	var length utc.Time
	jobs := 0
	names := map[string]int{}
	for r, a := range w.runs.Within(w.view.Window).Attempts() {
		for _, group := range w.shortGroups(r, a, short) {
			lastSeen = r
			if !w.view.Counts(r) {
				continue
			}
			var together utc.Time
			for _, j := range group {
				together += lengthOf(j)
				names[j.Name]++
			}
			jobs += len(group)
			length += together
			// As one job, they would be billed as much as the first few are now.
			for _, j := range group[billedMinutes(together):] {
				cuts = append(cuts, cutWhole(r, j))
			}
		}
	}
	if len(cuts) == 0 || w.passedOftenSince(lastSeen) {
		return nil
	}
	return []proposal{{
		Saving: Saving{
			Kind:  ShortJobs,
			Title: "Join jobs that take seconds",
			Evidence: fmt.Sprintf("%s took %s on average, and each was billed a minute: %s.",
				words.Count(jobs, "job"), words.Duration(length.Seconds()/float64(jobs)),
				words.List(collect.Commonest(names), mostNamed)),
			Remedy: "Make them steps of one job, and update the required checks. " +
				"Give each step this condition, so that it runs though an earlier one failed.",
			YAML: "if: ${{ !cancelled() }}",
		},
		cuts: cuts,
	}}
}

// shortGroups lists the sets of an attempt's short jobs that could have been one job. Where minutes are free, or it is
// not known who bills them and how, rounding is not known to cost anything.
func (w *workflow) shortGroups(r *history.Run, a *history.Attempt, short map[string]bool) [][]*history.Job {
	var groups [][]*history.Job
	for _, j := range a.Jobs {
		if !short[j.Name] || j.Summary || !j.Ran() || lengthOf(j) == 0 || lengthOf(j) > utc.Minute {
			continue
		}
		if rate := w.meter.rateOf(r, j); rate.dollars > 0 || rate.basis == UnknownVisibility {
			groups = addToGroup(groups, j)
		}
	}
	return collect.Filter(groups, func(group []*history.Job) bool { return len(group) >= fewestShortJobs })
}

// addToGroup puts a job into the group whose first job has its labels, and was queued or running at the same time.
func addToGroup(groups [][]*history.Job, j *history.Job) [][]*history.Job {
	for i, group := range groups {
		first := group[0]
		if j.Labels == first.Labels && j.Queued() < first.Completed && first.Queued() < j.Completed {
			groups[i] = append(group, j)
			return groups
		}
	}
	return append(groups, []*history.Job{j})
}
