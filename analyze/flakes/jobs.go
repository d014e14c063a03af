package flakes

import (
	"cmp"
	"slices"

	"almanac/analyze/harm"

	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/internal/collect"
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
		opening, later := r.Opening()
		if opening == nil {
			continue
		}
		for _, first := range opening.Jobs {
			if !first.Decided() || first.Summary {
				continue
			}
			job := collect.Entry(jobs, r.Key(first))
			job.Runs++
			if first.Succeeded() || !succeedsIn(later, first.Name) {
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

func succeedsIn(attempts []*history.Attempt, name string) bool {
	succeeded := func(j *history.Job) bool { return j.Name == name && j.Succeeded() }
	return slices.ContainsFunc(
		attempts,
		func(a *history.Attempt) bool { return slices.ContainsFunc(a.Jobs, succeeded) },
	)
}

func (job *Job) addFlake(r *history.Run, first *history.Job, explainedByATest bool) {
	if job.Flaky == 0 {
		job.Workflow = r.Workflow
		job.Job = first.Name
		job.Steps = map[string]int{}
		job.unexplainedSteps = map[string]int{}
	}
	job.Flaky++
	job.RunIDs = append(job.RunIDs, r.ID)
	if !explainedByATest {
		job.Harm.Hit(r, true)
	}
	i := slices.IndexFunc(first.Steps, func(s history.Step) bool { return s.Failed })
	if i < 0 {
		return
	}
	job.Steps[first.Steps[i].Name]++
	if !explainedByATest {
		job.unexplainedSteps[first.Steps[i].Name]++
	}
}
