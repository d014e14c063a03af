package history

import (
	"math"
	"slices"

	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/utc"
)

const (
	// briefJob is as long as a job may take that only checks out the code, installs a tool and reads some results.
	briefJob = 3 * utc.Minute
	// instantJob is as long as one may take that has never been seen to report a failure.
	instantJob = utc.Minute
	// usually is the share of its attempts in which a job must behave as a summary job does.
	usually = 0.8
)

// conduct counts how one job behaved towards the others of its attempts.
type conduct struct {
	ran     int
	brief   int
	instant int
	// followed counts the attempts in which it started after most of the others had ended.
	followed int
	// reported counts its failures after another job had not succeeded, and failedAlone its other failures.
	reported    int
	failedAlone int
	// ignored counts the attempts in which another job failed, and it was then skipped or succeeded.
	ignored int
}

// isSummary reports whether the job starts when the others have ended, is brief, and fails when one of them did not
// succeed. It may let some failures pass, as not every job is among its needs.
func (c *conduct) isSummary() bool {
	enough := usually * float64(c.ran)
	if c.ran == 0 || float64(c.followed) < enough || float64(c.brief) < enough {
		return false
	}
	failures := c.reported + c.failedAlone
	if failures == 0 {
		return c.ignored == 0 && float64(c.instant) >= enough
	}
	return float64(c.reported) >= usually*float64(failures) && c.reported >= c.ignored
}

// findSummaryJobs sets Summary on the jobs that the configuration names, and on those that behave like one.
func findSummaryJobs(runs Runs, named config.Globs) {
	conducts := map[JobRef]*conduct{}
	var others attemptJobs
	for _, a := range runs.Attempts() {
		others.turnTo(a)
		for _, j := range a.Jobs {
			collect.Entry(conducts, j.Ref).observe(j, &others)
		}
	}
	summaries := map[JobRef]bool{}
	for ref, c := range conducts {
		if c.isSummary() || named.Match(ref.Value().Name) {
			summaries[ref] = true
		}
	}
	if len(summaries) == 0 {
		return
	}
	for _, j := range runs.Jobs() {
		j.Summary = summaries[j.Ref]
	}
}

// attemptJobs is what a summary job can know of an attempt's jobs.
type attemptJobs struct {
	ends []utc.Time // ascending, of all that were not skipped
	// firstFailure and firstTrouble are when a job first failed, and first did not succeed. They are 0 if none did.
	firstFailure utc.Time
	firstTrouble utc.Time
}

// turnTo describes another attempt, in the same memory.
func (jobs *attemptJobs) turnTo(a *Attempt) {
	*jobs = attemptJobs{ends: jobs.ends[:0]}
	for _, j := range a.Jobs {
		if j.Skipped() || j.Completed == 0 {
			continue
		}
		jobs.ends = append(jobs.ends, j.Completed)
		if j.ending != endedInSuccess {
			jobs.firstTrouble = earlier(jobs.firstTrouble, j.Completed)
		}
		if j.Failed() {
			jobs.firstFailure = earlier(jobs.firstFailure, j.Completed)
		}
	}
	slices.Sort(jobs.ends)
}

// earlier is the earlier of two times, of which the first may be unknown.
func earlier(known, t utc.Time) utc.Time {
	if known == 0 {
		return t
	}
	return min(known, t)
}

func (c *conduct) observe(j *Job, attempt *attemptJobs) {
	if j.Skipped() && attempt.firstFailure != 0 {
		c.ignored++
	}
	others := len(attempt.ends) - 1
	if !j.Decided() || others == 0 {
		return
	}
	c.ran++
	if j.Completed-j.Started <= briefJob {
		c.brief++
	}
	if j.Completed-j.Started <= instantJob {
		c.instant++
	}
	// A job of no length would count as having ended before itself.
	began := min(j.Started, j.Completed-utc.Second)
	endedBefore, _ := slices.BinarySearch(attempt.ends, began+1)
	if endedBefore > 0 && float64(endedBefore) >= math.Floor(usually*float64(others)) {
		c.followed++
	}
	before := utc.Span{Since: utc.Always.Since, Until: began}
	switch {
	case j.Failed() && before.Holds(attempt.firstTrouble):
		c.reported++
	case j.Failed():
		c.failedAlone++
	case before.Holds(attempt.firstFailure):
		c.ignored++
	}
}
