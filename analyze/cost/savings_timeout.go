package cost

import (
	"fmt"
	"slices"
	"strings"

	"almanac/analyze/history"
	"almanac/internal/collect"
	"almanac/internal/joblog"
	"almanac/internal/utc"
	"almanac/internal/words"
)

const (
	// fewestSuccesses is how many it takes to know how long a job needs.
	fewestSuccesses = 10
	// A proposed limit is at least shortestLimit, and a multiple of limitStep.
	shortestLimit = 10 * utc.Minute
	limitStep     = 5 * utc.Minute
)

// withoutLeg cuts the values of a matrix from a job's name: "test (linux, 3.12)" is "test".
func withoutLeg(name string) string {
	before, _, found := strings.Cut(name, " (")
	if !found || before == "" {
		return name
	}
	// In "caller (leg) / called", the last part is a job of a reusable workflow.
	if _, called, isCall := strings.Cut(name, ") / "); isCall {
		return before + " / " + withoutLeg(called)
	}
	return before
}

// limitHungJobs proposes timeout-minutes for each job that hung: it was stopped, or failed, only after more than twice
// the time of its longest success.
func (w *workflow) limitHungJobs(byName map[string]*jobHistory) []proposal {
	// The legs of a matrix share one limit.
	jobs := map[string]*jobHistory{}
	for _, name := range collect.SortedKeys(byName) {
		collect.Entry(jobs, withoutLeg(name)).include(byName[name])
	}
	for _, h := range jobs {
		slices.SortStableFunc(h.others, func(a, b ranJob) int { return history.InOrder(a.run, b.run) })
	}
	var proposals []proposal
	for _, name := range collect.SortedKeys(jobs) {
		if p, found := w.limitJob(name, jobs[name]); found {
			proposals = append(proposals, p)
		}
	}
	return proposals
}

// limit is twice the longest success, rounded up.
func (h *jobHistory) limit() utc.Time {
	steps := (2*h.longestSuccess + limitStep - 1) / limitStep
	return max(steps*limitStep, shortestLimit)
}

// hangs lists the times that the job ran past a limit, since a limit of its own last stopped it in good time.
// A job that lost its runner lingers whatever its limit.
func (h *jobHistory) hangs(v history.View, limit utc.Time) []ranJob {
	var hangs []ranJob
	for _, other := range h.others {
		switch {
		case lengthOf(other.job) > limit+limitStep:
			if other.job.TimedOut() || v.Cause(other.job).Kind != joblog.Runner {
				hangs = append(hangs, other)
			}
		case other.job.TimedOut():
			hangs = nil
		}
	}
	return hangs
}

func (w *workflow) limitJob(name string, h *jobHistory) (p proposal, found bool) {
	limit := h.limit()
	hangs := h.hangs(w.view, limit)
	if h.successes < fewestSuccesses || len(hangs) == 0 {
		return proposal{}, false
	}
	// A job that has not passed since may really need longer now, and one that has not run of late may be gone.
	last := hangs[len(hangs)-1]
	if h.lastSuccess < last.run.Created || w.view.Known()-h.lastSuccess > patience {
		return proposal{}, false
	}
	var longest utc.Time
	for _, hang := range hangs {
		if w.view.Counts(hang.run) {
			p.cuts = append(p.cuts, cutAfter(hang.run, hang.job, limit))
			longest = max(longest, lengthOf(hang.job))
		}
	}
	howOften := "once, for"
	if len(p.cuts) > 1 {
		howOften = words.Int(len(p.cuts)) + " times, for up to"
	}
	p.Saving = Saving{
		Kind:  HungJobs,
		Job:   name,
		Title: "Stop a hung job sooner",
		Evidence: fmt.Sprintf("It hung %s %s. The longest of its %s took %s.",
			howOften, words.Duration(longest.Seconds()),
			words.Count(h.successes, "success"), words.Duration(h.longestSuccess.Seconds())),
		Remedy: remedyForHang(last.job) + " If it is a leg of a matrix, allow for the slowest leg.",
		YAML:   fmt.Sprintf("timeout-minutes: %d", limit/utc.Minute),
	}
	return p, len(p.cuts) > 0
}

// remedyForHang goes by what ended the newest hang.
func remedyForHang(j *history.Job) string {
	switch {
	case lengthOf(j) >= history.DefaultJobLimit-utc.Minute:
		return "Give the job a limit. Without one, GitHub lets it run for 6 hours."
	case j.TimedOut():
		return fmt.Sprintf("Lower the job's limit, which stopped it only after %s.", words.Duration(j.Seconds()))
	}
	return "Give the job a limit, or lower the one that it has."
}
