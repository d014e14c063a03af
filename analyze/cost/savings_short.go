package cost

import (
	"fmt"

	"almanac/analyze/history"
	"almanac/internal/collect"
	"almanac/internal/utc"
	"almanac/internal/words"
)

const (
	// shortJob is the longest that a job may take for at least half of its billed minute to be rounding.
	shortJob = 30 * utc.Second
	// fewestShortJobs is how many must run side by side for joining them to be worth the trouble.
	fewestShortJobs = 3
)

// joinShortJobs proposes to make one job of several that take seconds, and are each billed a minute. They must ask for
// the same runner and run side by side: a job that others wait for, or that reports on them, cannot be joined to them.
func (w *workflow) joinShortJobs() []proposal {
	short := w.shortJobs()
	if len(short) < fewestShortJobs {
		return nil
	}
	var cuts []cut
	var lastSeen utc.Time
	var length utc.Time
	jobs := 0
	names := map[string]int{}
	for r, a := range w.runs.Attempts() {
		for _, group := range w.shortGroups(r, a, short) {
			lastSeen = r.Created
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

// shortJobs finds the names of the jobs that are short in nine of ten successes. One that is short only when it finds
// nothing to do is not among them.
func (w *workflow) shortJobs() map[string]bool {
	type count struct{ successes, short int }
	counts := map[string]*count{}
	for _, j := range w.runs.Jobs() {
		if !j.Succeeded() || j.Summary {
			continue
		}
		c := collect.Entry(counts, j.Name)
		c.successes++
		if lengthOf(j) <= shortJob {
			c.short++
		}
	}
	short := map[string]bool{}
	for name, c := range counts {
		if 10*c.short >= 9*c.successes {
			short[name] = true
		}
	}
	return short
}

// shortGroups lists the sets of an attempt's short jobs that could have been one job. Where minutes are free, or it is
// not known who bills them and how, rounding is not known to cost anything.
func (w *workflow) shortGroups(r *history.Run, a *history.Attempt, short map[string]bool) [][]*history.Job {
	var groups [][]*history.Job
	for _, j := range a.Jobs {
		if !short[j.Name] || !j.Ran() || lengthOf(j) == 0 || lengthOf(j) > utc.Minute {
			continue
		}
		if rate := w.meter.rateOf(r, j); rate.dollars > 0 || rate.basis == UnknownVisibility {
			groups = addToGroup(groups, j)
		}
	}
	return collect.Filter(groups, func(group []*history.Job) bool { return len(group) >= fewestShortJobs })
}

// addToGroup puts a job with those of its labels of which it neither needs nor is needed by the first.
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

// passedOftenSince reports whether the workflow has passed three times since a time.
// If something has not been seen since then, it has been taken out.
func (w *workflow) passedOftenSince(t utc.Time) bool {
	const often = 3
	later := w.runs.Within(utc.Span{Since: t + utc.Second, Until: w.view.Present()})
	return collect.Count(later, func(r *history.Run) bool { return r.Latest().Whole() }) >= often
}
