package history

import (
	"slices"

	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// The events that have a meaning here.
const (
	PullRequest = "pull_request"
	Push        = "push"
	MergeGroup  = "merge_group"
	Schedule    = "schedule"
)

// Run is a workflow run with all that belongs to it.
type Run struct {
	data.Run
	// Attempts is never empty. Earlier ones are missing until the run is fetched.
	Attempts  []*Attempt
	Artifacts []*Artifact
	// PullNumber is the pull request that it tested, also in the merge queue, or 0.
	PullNumber int
	// OnDefault is set for a run of the default branch that is no fork's and no pull request's.
	OnDefault bool
	// Cohort is its event, and for a pull request its route if routes are configured.
	Cohort string
	// NextPush is when another commit first ran under the same event, repository and branch, or 0 if none has.
	NextPush utc.Time
	// Admitted is set if it passes the report's filter.
	Admitted bool
	// SharesCommit is set if another run has its commit.
	SharesCommit bool
	// Head is the first run of its commit under its event, which may be itself. It stands for both in a map.
	Head *Run
}

// Colour sums up a run.
type Colour string

// The colours.
const (
	Running   Colour = "running"
	Red       Colour = "red"
	Yellow    Colour = "yellow"
	Green     Colour = "green"
	Cancelled Colour = "cancelled"
	Other     Colour = "other"
)

// Colour sums up the run. A pass after any retry is yellow, never green.
func (r *Run) Colour() Colour {
	switch r.Latest().Outcome {
	case Unfinished:
		return Running
	case Failed:
		return Red
	case Stopped:
		return Cancelled
	case Undecided:
		return Other
	case Succeeded:
	}
	if slices.ContainsFunc(r.Attempts, func(a *Attempt) bool { return a.Red() || a.PassedOnRetry() }) {
		return Yellow
	}
	return Green
}

// ColourOfTests sums up one job's reports by the same rule.
func ColourOfTests(failed, flaky int) Colour {
	switch {
	case failed > 0:
		return Red
	case flaky > 0:
		return Yellow
	}
	return Green
}

// Key names one of the run's jobs across runs.
func (r *Run) Key(j *Job) JobKey {
	return JobKey{Workflow: r.Workflow, Name: j.Name}
}

// Change names a line of work: a pull request, in the merge queue too, or else a branch.
type Change struct {
	pull   int
	branch branchKey
}

// Change is the line of work that the run tested.
func (r *Run) Change() Change {
	if r.PullNumber != 0 {
		return Change{pull: r.PullNumber}
	}
	return Change{branch: branchKey{repo: r.HeadRepo, branch: r.Branch}}
}

// Latest is the run's last attempt.
func (r *Run) Latest() *Attempt {
	return r.Attempts[len(r.Attempts)-1]
}

// LastEndedBy is the last of its attempts that had ended by a time, or nil.
func (r *Run) LastEndedBy(t utc.Time) *Attempt {
	for _, a := range slices.Backward(r.Attempts) {
		if a.Done() && a.End() <= t {
			return a
		}
	}
	return nil
}

// HasAllAttempts reports whether its earlier attempts are known. A listing gives only the latest.
func (r *Run) HasAllAttempts() bool {
	return len(r.Attempts) == int(r.Latest().Number)
}

// HasAllJobs reports whether every completed attempt is known, with its jobs.
func (r *Run) HasAllJobs() bool {
	if r.Latest().Conclusion == data.Skipped {
		return true
	}
	return r.HasAllAttempts() &&
		!slices.ContainsFunc(r.Attempts, func(a *Attempt) bool { return a.Done() && !a.Fetched() })
}

// AwaitsJobs reports whether a harvest is still to fetch some of its attempts or jobs.
func (r *Run) AwaitsJobs() bool {
	return !r.Gone && !r.HasAllJobs()
}

// AwaitsArtifacts reports whether a harvest is still to list its artifacts.
func (r *Run) AwaitsArtifacts() bool {
	return !r.Gone && r.ArtifactsListed == 0 && r.Latest().Conclusion != data.Skipped
}

// Pending reports whether a harvest is still to fetch its jobs, or to list its artifacts.
func (r *Run) Pending() bool {
	return r.AwaitsJobs() || r.AwaitsArtifacts()
}

// Awaited reports whether the run has ended, and a harvest is still to fetch its jobs or some of its artifacts.
func (r *Run) Awaited() bool {
	return r.Latest().Done() && (r.Pending() || slices.ContainsFunc(r.Artifacts, (*Artifact).Pending))
}

// FirstDecisive is the earliest attempt that is red or succeeded. It is nil if there is none, or if that is not known.
func (r *Run) FirstDecisive() *Attempt {
	i := slices.IndexFunc(r.Attempts, (*Attempt).Decisive)
	if i < 0 || int(r.Attempts[i].Number) != i+1 {
		return nil
	}
	return r.Attempts[i]
}

// Reruns is the completed attempts after the first decisive one.
func (r *Run) Reruns() []*Attempt {
	first := r.FirstDecisive()
	if first == nil || first == r.Latest() {
		return nil
	}
	return collect.Filter(r.Attempts, func(a *Attempt) bool { return a.Number > first.Number && a.Done() })
}

// Judged reports whether the run's first decisive attempt is known.
func (r *Run) Judged() bool {
	return r.FirstDecisive() != nil
}

// FirstAttemptGreen reports whether the first decisive attempt succeeded with no pass on retry.
func (r *Run) FirstAttemptGreen() bool {
	first := r.FirstDecisive()
	return first != nil && first.Outcome == Succeeded && !first.PassedOnRetry()
}

// Opening is the first attempt that was not held for approval, and later is those after it.
// opening is nil if there is none, or if that is not known.
func (r *Run) Opening() (opening *Attempt, later []*Attempt) {
	for i, a := range r.Attempts {
		if int(a.Number) != i+1 {
			break
		}
		if a.Conclusion != data.ActionRequired {
			return a, r.Attempts[i+1:]
		}
	}
	return nil, nil
}

// IsPull reports whether a pull request's own event started the run.
func (r *Run) IsPull() bool {
	return r.Event == PullRequest
}

// PerChange reports whether the run tested a change, as opposed to a schedule or a request.
func (r *Run) PerChange() bool {
	return r.Event == PullRequest || r.Event == Push || r.Event == MergeGroup
}

// Overtaken reports whether a newer push came before one of the run's attempts ended.
func (r *Run) Overtaken(a *Attempt) bool {
	return r.NextPush != 0 && r.NextPush <= a.Updated
}

// Tests counts the executions in the opening attempt, and those of them that passed at once.
func (r *Run) Tests() (executions, passed int) {
	opening, _ := r.Opening()
	if opening == nil || !opening.Done() {
		return 0, 0
	}
	for _, a := range opening.Artifacts {
		executions += a.Executions()
		passed += int(a.Passed)
	}
	return executions, passed
}
