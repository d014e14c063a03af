package grid

import (
	"almanac/analyze/history"
	"almanac/data"
	"almanac/internal/joblog"
)

// Cell is how one job did on one commit, over all its attempts.
type Cell struct {
	State State
	// RunID is the run of its newest failure if it has one, and else its newest run.
	RunID int64
	// Kind and Line say why it failed. Line is empty if the job left none.
	Kind joblog.Kind
	Line string

	// redundant marks a whole run's cell that says no more than those of its jobs.
	redundant bool
}

// State sums up a cell.
type State uint8

// The states.
const (
	NotRun State = iota
	Passed
	Flaky      // it failed and then passed on this commit, or a test passed only on a retry
	FailedOnce // it passed on the next commit
	FirstRed   // it passed on the commit before, and a streak begins
	StillRed
	Cancelled
	Unfinished
)

// IsRed reports whether the job's last word on the commit was a failure.
func (s State) IsRed() bool {
	return s == FailedOnce || s == FirstRed || s == StillRed
}

// cells is those of one commit.
type cells map[history.JobKey]*Cell

// cellsOf leaves every red cell as StillRed.
func cellsOf(v history.View, runs history.Runs) cells {
	all := cells{}
	for r, a := range runs.Attempts() {
		all.addWholeRun(r, a)
		for _, j := range a.Jobs {
			if !j.Summary && !j.CarriedOver {
				all.add(r.Key(j), Cell{State: stateOf(j), RunID: r.ID})
			}
		}
		all.addRetries(r, a)
		// Failures come last, so that of two jobs with one name, the one that passed does not hide the other.
		for _, j := range a.Failures() {
			// In an attempt that was stopped, a failure may be the work of the cancellation.
			if a.Outcome == history.Stopped {
				all.add(r.Key(j), Cell{State: Cancelled, RunID: r.ID})
				continue
			}
			cause := v.Cause(j)
			all.add(r.Key(j), Cell{State: StillRed, RunID: r.ID, Kind: cause.Kind, Line: cause.Headline})
		}
	}
	return all
}

// stateOf is NotRun for a job that failed, as the attempt knows better which did.
func stateOf(j *history.Job) State {
	switch {
	case j.Status != data.Completed:
		return Unfinished
	case j.Conclusion == data.Success:
		return Passed
	case j.Cancelled():
		return Cancelled
	}
	return NotRun
}

// addRetries marks the jobs whose reports show a pass on a retry.
func (all cells) addRetries(r *history.Run, a *history.Attempt) {
	for _, report := range a.Artifacts {
		if report.Flaky == 0 {
			continue
		}
		if j := report.UploadingJob(); j != nil && j.Succeeded() && !j.Summary {
			all.add(r.Key(j), Cell{State: Flaky, RunID: r.ID})
		}
	}
}

// addWholeRun keeps a run in sight whose jobs do not show how it ended, as when its workflow's file is not valid.
func (all cells) addWholeRun(r *history.Run, a *history.Attempt) {
	cell := Cell{RunID: r.ID, redundant: len(a.Jobs) > 0}
	switch a.Outcome {
	case history.Succeeded:
		cell.State = Passed
	case history.Failed:
		cell.State = StillRed
		cell.Kind = joblog.Unknown
		cell.redundant = false
		if len(a.Failures()) > 0 {
			return
		}
	case history.Stopped:
		cell.State = Cancelled
	case history.Unfinished:
		cell.State = Unfinished
	case history.Undecided:
	}
	all.add(history.JobKey{Workflow: r.Workflow}, cell)
}

// add takes in a job's next result on the commit. One with no verdict never replaces a verdict.
func (all cells) add(job history.JobKey, next Cell) {
	cell := all[job]
	switch {
	case next.State == NotRun:
	case cell == nil:
		all[job] = &next
	case next.State == StillRed || next.State == Flaky:
		*cell = next
	case next.State == Passed && cell.State == StillRed:
		cell.State = Flaky
	case cell.State == Cancelled || cell.State == Unfinished:
		*cell = next
	}
}
