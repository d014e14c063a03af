package cost

import (
	"almanac/analyze/history"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// shortJob is the longest that a job may take for at least half of its billed minute to be rounding.
const shortJob = 30 * utc.Second

type ranJob struct {
	run *history.Run
	job *history.Job
}

// jobHistory is what a workflow's runs show of one of its jobs.
type jobHistory struct {
	successes      int
	shortSuccesses int
	longestSuccess utc.Time
	lastSuccess    utc.Time // when its run was created
	// others has the times that it ran and did not succeed, in order.
	others []ranJob
}

// followJobs gives the history of each job that ran, by its name.
func followJobs(runs history.Runs) map[string]*jobHistory {
	byName := map[string]*jobHistory{}
	for r, j := range runs.Jobs() {
		if !j.Ran() {
			continue
		}
		h := collect.Entry(byName, j.Name)
		if !j.Succeeded() {
			h.others = append(h.others, ranJob{run: r, job: j})
			continue
		}
		h.successes++
		if lengthOf(j) <= shortJob {
			h.shortSuccesses++
		}
		h.longestSuccess = max(h.longestSuccess, lengthOf(j))
		h.lastSuccess = r.Created
	}
	return byName
}

// include adds the history of another job. It leaves others out of order.
func (h *jobHistory) include(other *jobHistory) {
	h.successes += other.successes
	h.shortSuccesses += other.shortSuccesses
	h.longestSuccess = max(h.longestSuccess, other.longestSuccess)
	h.lastSuccess = max(h.lastSuccess, other.lastSuccess)
	h.others = append(h.others, other.others...)
}

// shortAmong finds the names of the jobs that are short in nine of ten successes. One that is short only when it finds
// nothing to do is not among them.
func shortAmong(jobs map[string]*jobHistory) map[string]bool {
	short := map[string]bool{}
	for name, h := range jobs {
		if h.successes > 0 && 10*h.shortSuccesses >= 9*h.successes {
			short[name] = true
		}
	}
	return short
}
