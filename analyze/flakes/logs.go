package flakes

import (
	"cmp"
	"maps"
	"slices"

	"almanac/analyze/history"
	"almanac/internal/collect"
	"almanac/internal/joblog"
	"almanac/internal/testid"
)

// Source says what a test is known from.
type Source string

// The sources.
const (
	FromReport Source = "report"
	// FromLog is for a test that only the logs of failed jobs name. Its executions are its job's runs, so its rate is
	// an estimate, and never a breach.
	FromLog Source = "log"
)

// logLaneSuffix follows a job's name in the name of the lane that stands for its runs.
const logLaneSuffix = " (log)"

func (f *reportFinder) findLogLanes(runs history.Runs) {
	failures := runs.Failures()
	f.view.ExplainAll(failures)
	f.logLanes = map[history.JobRef]*lane{}
	for _, failure := range failures {
		if job := failure.Job; f.logLanes[job.Ref] == nil && namesTests(f.view.Cause(job)) {
			f.logLanes[job.Ref] = f.laneNamed(failure.Run.Workflow + "/" + job.Name + logLaneSuffix)
		}
	}
}

func namesTests(cause *joblog.Explanation) bool {
	return len(cause.Failed)+len(cause.Flaky) > 0
}

// addJobs adds a report for each time that a job with a lane ran its tests. A job that failed with no test named may
// never have reached them, so it has none.
func (f *reportFinder) addJobs(run *history.Run, opening *history.Attempt) {
	for _, attempt := range run.Attempts {
		if attempt.Number < opening.Number {
			continue
		}
		for _, job := range attempt.Jobs {
			l := f.logLanes[job.Ref]
			if l != nil && job.Decided() && (job.Succeeded() || namesTests(f.view.Cause(job))) {
				r := report{Run: run, attempt: attempt, job: job, lane: l, opening: attempt == opening}
				f.found = append(f.found, r)
			}
		}
	}
}

// addStandIn lets the log of a lane's job stand in for the opening attempt's report, which a re-run deleted.
// later is the re-run's report. It adds nothing if no such log names a test.
func (f *reportFinder) addStandIn(later *report) {
	opening, _ := later.Run.Opening()
	uploader := later.artifact.UploadingJob()
	for _, job := range opening.Failures() {
		if uploader != nil && job.Name == uploader.Name && namesTests(f.view.Cause(job)) {
			r := report{Run: later.Run, attempt: opening, job: job, lane: later.lane, opening: true, standIn: true}
			f.found = append(f.found, r)
			return
		}
	}
}

// loggedMiss is a test that the log behind a report names.
type loggedMiss struct {
	joblog.TestFailure
	report  *report
	outcome outcome
}

// findLoggedMisses lists what the logs name, by test, but for the misses that their attempt's reports have too.
// A log may spell an id in its own way, so those are known by the test's own name, and teach the report's spelling.
func findLoggedMisses(v history.View, rs *reports) map[testid.ID][]loggedMiss {
	withLogs := collect.Filter(rs.all, (*report).isOfFailedJob)
	spellings := map[testid.ID]testid.ID{}
	var all []loggedMiss
	reported := reportedMisses(rs, withLogs)
	for _, r := range withLogs {
		for _, m := range missesInLog(v, r) {
			if id, found := reported[reportedMiss{attempt: r.attempt, leaf: m.ID.Leaf()}]; found {
				spellings[m.ID] = id
			} else {
				all = append(all, m)
			}
		}
	}
	byTest := map[testid.ID][]loggedMiss{}
	for _, m := range all {
		if id, learnt := spellings[m.ID]; learnt {
			m.ID = id
		}
		byTest[m.ID] = append(byTest[m.ID], m)
	}
	return byTest
}

// isOfFailedJob reports whether the report is what the log of a job that failed says.
func (r *report) isOfFailedJob() bool {
	return r.job != nil && !r.job.Succeeded()
}

func missesInLog(v history.View, r *report) []loggedMiss {
	cause := v.Cause(r.job)
	var misses []loggedMiss
	for _, test := range cause.Failed {
		misses = append(misses, loggedMiss{TestFailure: test, report: r, outcome: failed})
	}
	for _, test := range cause.Flaky {
		misses = append(misses, loggedMiss{TestFailure: test, report: r, outcome: flaky})
	}
	return misses
}

type reportedMiss struct {
	attempt *history.Attempt
	leaf    string
}

// reportedMisses has the ids of the reports' misses, in the attempts of those that are made from failed jobs' logs.
func reportedMisses(rs *reports, withLogs []*report) map[reportedMiss]testid.ID {
	attempts := map[*history.Attempt]bool{}
	for _, r := range withLogs {
		attempts[r.attempt] = true
	}
	ids := map[reportedMiss]testid.ID{}
	for _, r := range rs.all {
		if len(r.misses) == 0 || !attempts[r.attempt] {
			continue
		}
		for _, m := range r.misses {
			ids[reportedMiss{attempt: r.attempt, leaf: m.test.id.Leaf()}] = m.test.id
		}
	}
	return ids
}

// addLoggedMisses adds to the tracks, which must have been read, what the logs say. A test that reports have gets only
// the misses of lost reports. Any other passed in each run of its jobs whose log does not name it.
func (j *judge) addLoggedMisses(byTest map[testid.ID][]loggedMiss) {
	byReport := map[*report][]loggedMiss{}
	passes := map[*lane]*track{}
	for _, id := range collect.SortedKeys(byTest) {
		t := j.tracks[id]
		if t == nil { // reports have it, as namesakes that the log does not tell apart
			continue
		}
		misses := collect.Filter(byTest[id], func(m loggedMiss) bool { return m.report.standIn == t.reported })
		if !t.reported {
			t.fromLog = true
			j.assumePasses(t, misses, passes)
		}
		for _, m := range misses {
			t.set(m.report, m.outcome)
			byReport[m.report] = append(byReport[m.report], m)
		}
	}
	inOrder := func(a, b *report) int { return cmp.Compare(a.order, b.order) }
	for _, r := range slices.SortedFunc(maps.Keys(byReport), inOrder) {
		j.misses.addLogged(r, byReport[r])
	}
}

func (j *judge) assumePasses(t *track, misses []loggedMiss, passes map[*lane]*track) {
	done := map[*lane]bool{}
	for _, m := range misses {
		l := m.report.lane
		if done[l] {
			continue
		}
		done[l] = true
		if passes[l] == nil {
			passes[l] = j.passesIn(l)
		}
		t.copyBlocks(passes[l])
	}
}

// passesIn is the track of a test that none of a lane's logs names.
func (j *judge) passesIn(l *lane) *track {
	t := newTrack()
	for _, r := range l.reports {
		// A log that names more tests than are kept says nothing of the others.
		if r.job.Succeeded() || !j.view.Cause(r.job).Cut {
			t.set(r, passed)
		}
	}
	return t
}
