package branch

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"almanac/analyze/history"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// retirement is how long a workflow may go without a run before its failures no longer count.
const retirement = 30 * utc.Day

// wholeRun stands for a job's name where a run is red and no job is known to have failed.
const wholeRun = ""

// commitIndex numbers the branch's commits in the order in which they were pushed.
type commitIndex int

const noCommit commitIndex = -1

// ending is an attempt that has ended.
type ending struct {
	at      utc.Time
	commit  commitIndex
	run     *history.Run
	attempt *history.Attempt
}

// spell is a time during which one job was failing.
type spell struct {
	job  history.JobKey
	from utc.Time
	to   utc.Time // 0 while it lasts
	// failures has the attempts in which it failed, in the order in which they ended.
	failures []ending
	// lastGreen is the newest commit before the oldest of those on which the job succeeded.
	lastGreen commitIndex
}

func (s *spell) oldestFailure() ending {
	return slices.MinFunc(s.failures, func(a, b ending) int { return cmp.Compare(a.commit, b.commit) })
}

func (s *spell) newestCommit() commitIndex {
	return slices.MaxFunc(s.failures, func(a, b ending) int { return cmp.Compare(a.commit, b.commit) }).commit
}

// timeline follows the jobs of one workflow through its attempts, in the order in which those ended.
type timeline struct {
	workflow string
	endings  []ending
	spells   []*spell
	failing  map[string]*spell // by job
	// newestPass is the newest commit on which each job has succeeded so far.
	newestPass map[string]commitIndex
	// newestGreen is the successful attempt on the newest commit so far. Its attempt is nil if there is none.
	newestGreen ending
}

// followWorkflow finds the spells of one workflow's runs up to the present. known is how far its runs are listed.
func followWorkflow(runs history.Runs, commits map[string]commitIndex, present, known utc.Time) *timeline {
	t := &timeline{workflow: runs[0].Workflow, failing: map[string]*spell{}, newestPass: map[string]commitIndex{}}
	for r, a := range runs.Attempts() {
		if a.Done() && a.End() <= present {
			t.endings = append(t.endings, ending{at: a.End(), commit: commits[r.SHA], run: r, attempt: a})
		}
	}
	slices.SortStableFunc(t.endings, func(a, b ending) int { return cmp.Compare(a.at, b.at) })
	var lastRun utc.Time
	for _, e := range t.endings {
		t.retireIfIdle(lastRun, e.attempt.Started)
		t.take(e)
		lastRun = max(lastRun, e.attempt.Started)
	}
	t.retireIfIdle(max(lastRun, runs[len(runs)-1].Created), known)
	byCommit := slices.Clone(t.endings)
	slices.SortFunc(byCommit, func(a, b ending) int { return cmp.Compare(a.commit, b.commit) })
	for _, s := range t.spells {
		s.lastGreen = lastGreenBefore(s, byCommit)
	}
	return t
}

func (t *timeline) retireIfIdle(lastRun, now utc.Time) {
	if now-lastRun < retirement {
		return
	}
	for job, s := range t.failing {
		s.to = max(lastRun+retirement, s.from)
		delete(t.failing, job)
	}
}

// take ends the spells that an attempt ends, and begins or adds to those of the jobs that failed in it.
func (t *timeline) take(e ending) {
	for job, s := range t.failing {
		// A success on an older commit ends nothing.
		if e.commit >= s.newestCommit() && clears(e.attempt, job) {
			s.to = e.at
			delete(t.failing, job)
		}
	}
	for _, job := range failedJobs(e.attempt) {
		if !t.passedOnNewerCommit(job, e.commit) {
			t.fail(job, e)
		}
	}
	for _, j := range e.attempt.Jobs {
		if j.Succeeded() {
			t.newestPass[j.Name] = max(t.newestPass[j.Name], e.commit)
		}
	}
	if e.attempt.Outcome == history.Succeeded && e.commit >= t.newestGreen.commit {
		t.newestGreen = e
	}
}

func (t *timeline) fail(job string, e ending) {
	s := t.failing[job]
	if s == nil {
		s = &spell{job: history.JobKey{Workflow: t.workflow, Name: job}, from: e.at}
		t.failing[job] = s
		t.spells = append(t.spells, s)
	}
	s.failures = append(s.failures, e)
}

func (t *timeline) passedOnNewerCommit(job string, commit commitIndex) bool {
	if t.newestPass[job] > commit {
		return true
	}
	return t.newestGreen.commit > commit && clears(t.newestGreen.attempt, job)
}

// lastGreenBefore takes the workflow's endings in order of commit.
func lastGreenBefore(s *spell, byCommit []ending) commitIndex {
	firstRed := s.oldestFailure().commit
	earlier := sort.Search(len(byCommit), func(i int) bool { return byCommit[i].commit >= firstRed })
	for _, e := range slices.Backward(byCommit[:earlier]) {
		if passed(e.attempt, s.job.Name) {
			return e.commit
		}
	}
	return noCommit
}

// failedJobs names the jobs that make an attempt red.
func failedJobs(a *history.Attempt) []string {
	if !a.Red() {
		return nil
	}
	names := collect.Distinct(collect.Map(a.Culprits(), func(j *history.Job) string { return j.Name }))
	if len(names) == 0 {
		return []string{wholeRun}
	}
	return names
}

// passed reports whether a job succeeded in an attempt. Where its jobs are not known, the attempt stands for them.
func passed(a *history.Attempt, job string) bool {
	if job == wholeRun || !a.JobsListed {
		return a.Outcome == history.Succeeded
	}
	return a.Passed(job)
}

// clears reports whether an attempt shows that a job is no longer failing: it passed, or the workflow succeeded and no
// longer has it. A run that skips it shows nothing.
func clears(a *history.Attempt, job string) bool {
	if slices.Contains(failedJobs(a), job) {
		return false
	}
	if passed(a, job) {
		return true
	}
	if job == wholeRun {
		return a.Red() // the jobs that failed in it take over
	}
	has := func(j *history.Job) bool {
		return j.Name == job || j.Conclusion == data.Skipped && standsFor(j.Name, job)
	}
	return a.Outcome == history.Succeeded && !slices.ContainsFunc(a.Jobs, has)
}

// standsFor reports whether a skipped job stands for another. GitHub lists a skipped matrix, or a skipped call of
// another workflow, as one job, with the expressions in its name left as they were written.
func standsFor(skipped, job string) bool {
	if start, _, hasExpression := strings.Cut(skipped, "${{"); hasExpression {
		return strings.HasPrefix(job, start)
	}
	return strings.HasPrefix(job, skipped+" (") || strings.HasPrefix(job, skipped+" / ")
}
