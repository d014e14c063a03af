package flakes

import (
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

// logLanes has the name of the lane that stands for each of some jobs.
type logLanes map[history.JobKey]string

// jobsThatNameTests finds the jobs of which some log names a test.
func jobsThatNameTests(v history.View, runs history.Runs) logLanes {
	failures := runs.Failures()
	v.ExplainAll(failures)
	jobs := logLanes{}
	for _, f := range failures {
		if namesTests(v.Cause(f.Job)) {
			jobs[f.Run.Key(f.Job)] = f.Run.Workflow + "/" + f.Job.Name + logLaneSuffix
		}
	}
	return jobs
}

func namesTests(cause *joblog.Explanation) bool {
	return len(cause.Failed)+len(cause.Flaky) > 0
}

// logReport lets a job stand for a report in a lane.
func logReport(run *history.Run, attempt *history.Attempt, job *history.Job, lane string) *report {
	artifact := &history.Artifact{Run: run, Attempt: attempt, Lane: lane}
	artifact.RunID = run.ID
	artifact.Created = job.Completed
	opening, _ := run.Opening()
	return &report{Artifact: artifact, Run: run, opening: attempt == opening, job: job}
}

// jobReports has a report for each time that one of some jobs ran its tests. A job that failed with no test named may
// never have reached them, so it has none.
func jobReports(v history.View, run *history.Run, jobs logLanes) []*report {
	opening, later := run.Opening()
	var reports []*report
	for _, attempt := range slices.Concat([]*history.Attempt{opening}, later) {
		for _, job := range attempt.Jobs {
			lane, isLogged := jobs[run.Key(job)]
			if isLogged && job.Decided() && (job.Succeeded() || namesTests(v.Cause(job))) {
				reports = append(reports, logReport(run, attempt, job, lane))
			}
		}
	}
	return reports
}

// standInFor lets the log of a lane's job stand in for the opening attempt's report, which a re-run deleted.
// later is the re-run's report. It returns nil if no such log names a test.
func standInFor(v history.View, later *report) *report {
	opening, _ := later.Run.Opening()
	uploader := later.UploadingJob()
	for _, job := range opening.Failures() {
		if uploader != nil && job.Name == uploader.Name && namesTests(v.Cause(job)) {
			r := logReport(later.Run, opening, job, later.Lane)
			r.standIn = true
			return r
		}
	}
	return nil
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
	reported := reportedMisses(rs)
	spellings := map[testid.ID]testid.ID{}
	var all []loggedMiss
	for _, r := range rs.all {
		for _, m := range missesInLog(v, r) {
			if id, found := reported[reportedMiss{attempt: r.Attempt, leaf: m.ID.Leaf()}]; found {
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

func missesInLog(v history.View, r *report) []loggedMiss {
	if r.job == nil || r.job.Succeeded() {
		return nil
	}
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

// reportedMisses has the ids of the reports' misses, in the attempts that have a failed job's log too.
func reportedMisses(rs *reports) map[reportedMiss]testid.ID {
	withLogs := map[*history.Attempt]bool{}
	for _, r := range rs.all {
		if r.job != nil && !r.job.Succeeded() {
			withLogs[r.Attempt] = true
		}
	}
	ids := map[reportedMiss]testid.ID{}
	for _, r := range rs.all {
		if withLogs[r.Attempt] {
			for _, m := range r.misses {
				ids[reportedMiss{attempt: r.Attempt, leaf: m.test.id.Leaf()}] = m.test.id
			}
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
	for _, r := range j.reports.all {
		if len(byReport[r]) > 0 {
			j.misses.addLogged(r, byReport[r])
		}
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
