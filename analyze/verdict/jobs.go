package verdict

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/internal/collect"
)

// JobOutcomes is how one job ended, over every attempt.
type JobOutcomes struct {
	Workflow string `json:"workflow"`
	Job      string `json:"job"`
	// Summary is set if it only reports on the others, so that its failures are theirs.
	Summary bool `json:"summary"`

	// Decided counts the times that it ran to a success, a failure or a timeout. Failed counts the last two.
	Decided  int            `json:"decided"`
	Failed   int            `json:"failed"`
	TimedOut int            `json:"timed_out"`
	Rate     stats.Estimate `json:"failure_rate"`
	// DefaultRate is that rate on the default branch, where a change under review cannot be the cause.
	DefaultRate stats.Estimate `json:"default_branch_failure_rate"`

	Cancelled    int     `json:"cancelled"` // as it ran
	NeverStarted int     `json:"never_started"`
	Seconds      float64 `json:"job_seconds"`
	FailedRunIDs []int64 `json:"failed_run_ids"` // the newest

	onDefault stats.Tally
}

const failedRunsKept = 5

func countJobs(runs history.Runs) []*JobOutcomes {
	byJob := map[history.JobKey]*JobOutcomes{}
	for r, j := range runs.Jobs() {
		if j.Ran() || j.NeverStarted() {
			collect.Entry(byJob, r.Key(j)).add(r, j)
		}
	}
	jobs := slices.Collect(maps.Values(byJob))
	for _, job := range jobs {
		job.Rate = stats.Rate(job.Failed, job.Decided)
		job.DefaultRate = stats.Rate(job.onDefault.Events, job.onDefault.Trials)
		job.FailedRunIDs = collect.Last(slices.Compact(job.FailedRunIDs), failedRunsKept)
	}
	slices.SortFunc(jobs, func(a, b *JobOutcomes) int {
		return cmp.Or(
			cmp.Compare(b.ownFailures(), a.ownFailures()),
			strings.Compare(a.Workflow, b.Workflow),
			strings.Compare(a.Job, b.Job),
		)
	})
	return jobs
}

func (o *JobOutcomes) add(r *history.Run, j *history.Job) {
	o.Workflow = r.Workflow
	o.Job = j.Name
	o.Summary = j.Summary
	if j.NeverStarted() {
		o.NeverStarted++
		return
	}
	o.Seconds += j.Seconds()
	if j.Cancelled() {
		o.Cancelled++
	}
	if !j.Decided() {
		return
	}
	o.Decided++
	if r.OnDefault {
		o.onDefault.Trials++
	}
	if !j.Failed() {
		return
	}
	o.Failed++
	o.FailedRunIDs = append(o.FailedRunIDs, r.ID)
	if r.OnDefault {
		o.onDefault.Events++
	}
	if j.TimedOut() {
		o.TimedOut++
	}
}

func (o *JobOutcomes) ownFailures() int {
	if o.Summary {
		return 0
	}
	return o.Failed
}
