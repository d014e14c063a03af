// Package waterfall describes single runs: when each job waited and ran, which jobs set the length of an attempt,
// and why those that failed did.
package waterfall

import (
	"slices"

	"almanac/analyze/failures"
	"almanac/analyze/history"
	"almanac/internal/collect"
	"almanac/internal/parallel"
	"almanac/internal/utc"
)

// mostJobs bounds how far before the window runs are described. The window's own runs always are.
const mostJobs = 100_000

// Runs is the runs that are described.
type Runs struct {
	Days []*Day // oldest first

	ids []int64 // ascending
}

// Day is the runs that were created on one day, oldest first.
type Day struct {
	Day  utc.Time
	Runs []Run
}

// Run is one workflow run.
type Run struct {
	ID       int64
	Workflow string
	Event    string
	Created  utc.Time
	Colour   history.Colour
	Change   Change
	Attempts []Attempt
}

// Change is what a run tested.
type Change struct {
	SHA       string
	Title     string
	Branch    string
	Fork      bool
	Pull      int // that was tested, or that merged the commit; 0 if none
	PullTitle string
}

// Attempt is one try of a run.
type Attempt struct {
	Number     int32
	Conclusion string // empty until it has ended
	Started    utc.Time
	Ended      utc.Time // 0 until it has
	// JobsKnown is false until the harvest has listed its jobs.
	JobsKnown bool
	Jobs      []Job // in the order in which they began to wait
	Failures  []Failure
}

// Failure says why a job failed, and where.
type Failure struct {
	failures.FailedJob
	Runner string
}

// Describe covers the window, and as many days before it as fit, back to the time oldest.
// It leaves out the runs that do not pass the filter.
func Describe(v history.View, oldest utc.Time) (Runs, error) {
	blamer, err := failures.NewBlamer(v)
	if err != nil {
		return Runs{}, err
	}
	chosen := chooseDays(v, oldest)
	ids := slices.Concat(chosen...).IDs()
	slices.Sort(ids)
	days := parallel.Map(chosen, func(runs history.Runs) *Day {
		described := collect.Map(runs, func(r *history.Run) Run { return describeRun(v, blamer, r) })
		return &Day{Day: runs[0].Created.Midnight(), Runs: described}
	})
	return Runs{Days: days, ids: ids}, nil
}

// Has reports whether a run is described.
func (rs *Runs) Has(id int64) bool {
	_, found := slices.BinarySearch(rs.ids, id)
	return found
}

func chooseDays(v history.View, oldest utc.Time) []history.Runs {
	first := v.Window.Since.Midnight()
	var days []history.Runs
	jobs := 0
	for day := v.Present().Midnight(); day >= oldest.Midnight(); day -= utc.Day {
		runs := v.Runs.Within(utc.WholeDay(day).Clip(utc.Span{Since: oldest, Until: v.Present()}))
		runs = runs.Where(func(r *history.Run) bool { return r.Admitted })
		for _, a := range runs.Attempts() {
			jobs += len(a.Jobs)
		}
		if day < first && jobs > mostJobs {
			break
		}
		if len(runs) > 0 {
			days = append(days, runs)
		}
	}
	slices.Reverse(days)
	return days
}

func describeRun(v history.View, blamer *failures.Blamer, r *history.Run) Run {
	run := Run{
		ID:       r.ID,
		Workflow: r.Workflow,
		Event:    r.Event,
		Created:  r.Created,
		Colour:   r.Colour(),
		Change:   describeChange(v, r),
	}
	for _, a := range r.Attempts {
		run.Attempts = append(run.Attempts, describeAttempt(blamer, r, a))
	}
	return run
}

func describeChange(v history.View, r *history.Run) Change {
	change := Change{SHA: r.SHA, Title: r.Title, Branch: r.Branch, Fork: r.Fork, Pull: r.PullNumber}
	if r.OnDefault {
		change.Pull = v.CommitOf(r).Pull
	}
	if pull := v.Pulls[change.Pull]; pull != nil {
		change.PullTitle = pull.Title
	}
	return change
}

func describeAttempt(blamer *failures.Blamer, r *history.Run, a *history.Attempt) Attempt {
	attempt := Attempt{Number: a.Number, Started: a.Started, JobsKnown: a.JobsListed, Jobs: describeJobs(a)}
	if a.Done() {
		attempt.Conclusion = a.TrueConclusion()
		attempt.Ended = a.End()
	}
	failed := a.Failures()
	for i, why := range blamer.FailedJobs(r, a) {
		attempt.Failures = append(attempt.Failures, Failure{FailedJob: why, Runner: failed[i].Runner})
	}
	return attempt
}
