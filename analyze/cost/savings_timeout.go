package cost

import (
	"fmt"
	"strings"

	"almanac/analyze/history"
	"almanac/data"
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

// definedJob is one job of a workflow's file. The legs of a matrix are one such job, as they share a limit.
type definedJob struct {
	successes      int
	longestSuccess utc.Time
	lastSuccess    utc.Time // when its run was created
	// others has the times that it ran and did not succeed, in order.
	others []ranJob
}

type ranJob struct {
	run *history.Run
	job *history.Job
}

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
func (w *workflow) limitHungJobs() []proposal {
	jobs := map[string]*definedJob{}
	for r, j := range w.runs.Jobs() {
		if !j.Ran() {
			continue
		}
		defined := collect.Entry(jobs, withoutLeg(j.Name))
		if j.Conclusion == data.Success {
			defined.successes++
			defined.longestSuccess = max(defined.longestSuccess, lengthOf(j))
			defined.lastSuccess = r.Created
		} else {
			defined.others = append(defined.others, ranJob{run: r, job: j})
		}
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
func (d *definedJob) limit() utc.Time {
	steps := (2*d.longestSuccess + limitStep - 1) / limitStep
	return max(steps*limitStep, shortestLimit)
}

// hangs lists the times that the job ran past a limit, since a limit of its own last stopped it in good time.
// A job that lost its runner lingers whatever its limit.
func (d *definedJob) hangs(v history.View, limit utc.Time) []ranJob {
	var hangs []ranJob
	for _, other := range d.others {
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

func (w *workflow) limitJob(name string, d *definedJob) (p proposal, found bool) {
	limit := d.limit()
	hangs := d.hangs(w.view, limit)
	if d.successes < fewestSuccesses || len(hangs) == 0 {
		return proposal{}, false
	}
	// A job that has not passed since may really need longer now, and one that has not run of late may be gone.
	last := hangs[len(hangs)-1]
	if d.lastSuccess < last.run.Created || w.view.Known()-d.lastSuccess > patience {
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
			words.Count(d.successes, "success"), words.Duration(d.longestSuccess.Seconds())),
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
