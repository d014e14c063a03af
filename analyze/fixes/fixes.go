// Package fixes makes the one list of what to fix first, over tests, jobs, causes, runners and queues.
package fixes

import (
	"cmp"
	"slices"

	"almanac/analyze/alert"
	"almanac/analyze/branch"
	"almanac/analyze/failures"
	"almanac/analyze/flakes"
	"almanac/analyze/harm"
	"almanac/analyze/history"
	"almanac/analyze/runners"
	"almanac/analyze/timing"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// Fix is one thing to fix.
type Fix struct {
	Kind Kind `json:"kind"`
	// Name is a test's id, a job's or a runner's name, a cause's headline, a queue's labels, or the workflow that has
	// mass failures.
	Name     string `json:"name"`
	Workflow string `json:"workflow,omitzero"` // of a job
	// Group is the id of its cause in the record's failures, and Cause is the line that says why. Both may be empty.
	Group       string `json:"group,omitzero"`
	Cause       string `json:"cause,omitzero"`
	Explanation string `json:"explanation"`
	// Broken is set for what fails every time, on the default branch.
	Broken bool      `json:"broken"`
	Harm   harm.Harm `json:"harm"`
	// Recurrence is set for a flaky job or a cause that happened in a run that is no fork's.
	Recurrence *Recurrence `json:"recurrence,omitzero"`
}

// Recurrence counts the runs that a thing made fail, and names the last. It leaves out forks, which can fake anything.
type Recurrence struct {
	Runs     int      `json:"runs"`
	RunID    int64    `json:"last_run_id"`
	Workflow string   `json:"last_workflow"`
	LastAt   utc.Time `json:"last_at"`
}

// recurrenceOf takes failures in order of run. It is nil if all are of forks.
func recurrenceOf(failures []history.Failure) *Recurrence {
	var r Recurrence
	for _, f := range failures {
		if f.Run.Fork {
			continue
		}
		if f.Run.ID != r.RunID {
			r.Runs++
		}
		r.RunID = f.Run.ID
		r.Workflow = f.Run.Workflow
		r.LastAt = max(r.LastAt, f.Run.Created, f.Job.Completed)
	}
	if r.Runs == 0 {
		return nil
	}
	return &r
}

// Recurs reports whether it is a flaky job or a cause that has made at least so many runs fail.
func (f Fix) Recurs(runs int) bool {
	return f.Recurrence != nil && f.Recurrence.Runs >= runs
}

// ForksOnly reports whether it is a flaky job or a cause whose name only forks have given.
func (f Fix) ForksOnly() bool {
	return (f.Kind == Cause || f.Kind == Job && !f.Broken) && f.Recurrence == nil
}

// Kind says what a Fix names.
type Kind string

// The kinds.
const (
	Test         Kind = "test"
	Job          Kind = "job"
	Cause        Kind = "cause"
	Runner       Kind = "runner"
	Queue        Kind = "queue"
	MassFailures Kind = "mass-failures"
	// Slowdown is a job that has become slower, and Unexplained one that often fails with nothing to say why.
	Slowdown    Kind = "slowdown"
	Unexplained Kind = "unexplained-job"
)

// Findings is what the topics have found in a view.
type Findings struct {
	Flakes      *flakes.Flakes
	Groups      []*failures.Group
	Runners     []runners.Runner
	FailingJobs []branch.FailingJob
	Jobs        []*timing.Timed
	Alerts      alert.List
}

const fixesKept = 100

// Rank lists what is broken now, and then the rest by harm. What has been mended is left out.
// Jobs whose failures may be the fault of the changes come last, and are scored among themselves.
// Each failed job is put down to one thing, the first of: its runner, a mass failure, a test, its cause, the job
// itself. What is put down to another thing is taken off the harm of the tests in found.Flakes.
func Rank(v history.View, found Findings) []Fix {
	r := &ranker{
		view:     v,
		found:    found,
		failures: v.Counted.Failures(),
		claimed:  map[*history.Job]bool{},
		ofTests:  map[*history.Job]bool{},
	}
	own := slices.Concat(r.runnerFixes(), r.massFailureFixes())
	r.claimForTests()
	own = slices.Concat(own, r.brokenJobFixes(), r.causeFixes(), r.flakyJobFixes())
	found.Flakes.Weigh(r.partOfTests)

	all := slices.Concat(r.testFixes(), own, r.queueFixes(), r.slowdownFixes(), r.unexplainedJobFixes())
	return collect.First(InOrder(all, func(f *Fix) *Fix { return f }), fixesKept)
}

// InOrder scores the fixes of some items, and gives the items in the order of Rank.
func InOrder[T any](items []T, fixOf func(*T) *Fix) []T {
	byHarm := func(keep func(*Fix) bool) []T {
		kept := collect.Filter(items, func(item T) bool { return keep(fixOf(&item)) })
		harms := make([]*harm.Harm, len(kept))
		for i := range kept {
			harms[i] = &fixOf(&kept[i]).Harm
		}
		harm.Score(harms)
		slices.SortStableFunc(kept, func(a, b T) int { return cmp.Compare(fixOf(&b).Harm.Score, fixOf(&a).Harm.Score) })
		return kept
	}
	explained := byHarm(func(f *Fix) bool { return f.Kind != Unexplained })
	broken := collect.Filter(explained, func(item T) bool { return fixOf(&item).Broken })
	others := collect.Filter(explained, func(item T) bool { return !fixOf(&item).Broken })
	return slices.Concat(broken, others, byHarm(func(f *Fix) bool { return f.Kind == Unexplained }))
}

// ranker hands out the failed jobs of the counted runs.
type ranker struct {
	view     history.View
	found    Findings
	failures []history.Failure
	claimed  map[*history.Job]bool
	// ofTests has those that were claimed for tests.
	ofTests map[*history.Job]bool
}

// claim takes those of some failures that match and that nothing has claimed yet.
func (r *ranker) claim(among []history.Failure, match func(history.Failure) bool) []history.Failure {
	taken := collect.Filter(among, func(f history.Failure) bool { return !r.claimed[f.Job] && match(f) })
	for _, f := range taken {
		r.claimed[f.Job] = true
	}
	return taken
}

func harmOf(failures []history.Failure) harm.Harm {
	var h harm.Harm
	for _, f := range failures {
		h.Charge(f)
	}
	return h
}

// stillHappens reports whether some failures, oldest first, are a problem of the present.
func (r *ranker) stillHappens(failures []history.Failure) bool {
	runs := history.Runs(collect.Map(failures, func(f history.Failure) *history.Run { return f.Run }))
	return r.view.StillInUse(runs.Times(), history.Week)
}
