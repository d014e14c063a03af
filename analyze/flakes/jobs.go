package flakes

import (
	"cmp"
	"slices"

	"almanac/analyze/harm"

	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// Job is a job that failed, and then passed on a re-run of the same commit.
type Job struct {
	Workflow string         `json:"workflow"`
	Job      string         `json:"job"`
	Runs     int            `json:"runs"`
	Flaky    int            `json:"flaky"`
	Rate     stats.Estimate `json:"rate"`
	Steps    map[string]int `json:"steps"` // those that failed
	RunIDs   []int64        `json:"run_ids"`
	LastAt   utc.Time       `json:"last_at"` // when it last failed that way
	// Harm counts only the runs that no flaky test explains.
	Harm harm.Harm `json:"harm"`

	unexplainedSteps map[string]int // that failed in those runs
}

// findJobs lists the flaky jobs, the most often flaky first. A summary job only follows the others, so it is never one.
func findJobs(runs history.Runs, tests []*Test) []*Job {
	explained := map[*history.Run]bool{}
	for _, t := range tests {
		for _, r := range t.Harm.Reruns() {
			explained[r] = true
		}
	}
	jobs := map[history.JobKey]*Job{}
	var found []*Job
	for _, r := range runs {
		opening, _ := r.Opening()
		if opening == nil {
			continue
		}
		for _, first := range opening.Jobs {
			if !first.Decided() || first.Summary {
				continue
			}
			job := collect.Entry(jobs, r.Key(first))
			job.Runs++
			failure := history.Failure{Run: r, Attempt: opening, Job: first}
			if first.Succeeded() || !failure.Recovered() {
				continue
			}
			if job.Flaky == 0 {
				found = append(found, job)
			}
			job.addFlake(r, first, explained[r])
		}
	}
	for _, job := range found {
		job.Rate = stats.Rate(job.Flaky, job.Runs)
	}
	slices.SortStableFunc(found, func(a, b *Job) int { return cmp.Compare(b.Flaky, a.Flaky) })
	return found
}

func (job *Job) addFlake(r *history.Run, first *history.Job, explainedByATest bool) {
	if job.Flaky == 0 {
		job.Workflow = r.Workflow
		job.Job = first.Name
		job.Steps = map[string]int{}
		job.unexplainedSteps = map[string]int{}
	}
	job.Flaky++
	job.LastAt = max(job.LastAt, first.Completed)
	job.RunIDs = append(job.RunIDs, r.ID)
	if !explainedByATest {
		job.chargeFailuresIn(r)
	}
	step := first.FailedStep()
	if step == "" {
		return
	}
	job.Steps[step]++
	if !explainedByATest {
		job.unexplainedSteps[step]++
	}
}

func (job *Job) chargeFailuresIn(r *history.Run) {
	for _, f := range (history.Runs{r}).Failures() {
		if f.Job.Name == job.Job {
			job.Harm.Charge(f)
		}
	}
}
