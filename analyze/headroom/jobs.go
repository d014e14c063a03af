package headroom

import (
	"slices"

	"almanac/analyze/stats"
	"almanac/internal/collect"
	"almanac/internal/config"
)

// Job is the job-runs of one job on one topology.
type Job struct {
	Job      string  `json:"job"`
	Topology *string `json:"topology"`
	// Retired is set if the job has since moved to another topology. Its figures are history, and raise no alert.
	Retired bool `json:"retired"`
	// Runs counts the job-runs that have a band, and RunIDs lists their runs.
	Runs   int     `json:"runs"`
	RunIDs []int64 `json:"run_ids"`
	// ForkRuns is how many of them are of forks. Those play no part in Gate and Size.
	ForkRuns       int         `json:"fork_runs"`
	EnoughRuns     bool        `json:"enough_runs"`
	MinP90         *float64    `json:"min_p90"`
	MaxP90         *float64    `json:"max_p90"`
	Margin         *float64    `json:"margin"` // band_upper − max_p90
	Within         int         `json:"within"`
	Oversized      int         `json:"oversized"`
	Oversubscribed int         `json:"oversubscribed"`
	PerNodeAbove   int         `json:"per_node_above"`
	WouldGate      int         `json:"would_gate"`
	CapacityDrops  stats.Range `json:"capacity_drops"`
	GuardDenials   stats.Range `json:"guard_denials"`
	// CutOff is set if a job-run's census was cut off. The drops and the denials are then lower bounds.
	CutOff  bool       `json:"census_truncated"`
	Drops   []Refusals `json:"drops_by_stage"`
	Denials []Refusals `json:"denials_by_stage"`
	Waits   JobWaits   `json:"waits"`
	// BelowMinimum counts the job-runs below the structural minimum. It is nil if none has a roster to tell by.
	BelowMinimum *int `json:"below_structural_minimum"`
	Gate         Gate `json:"gate"`
	Size         Size `json:"size"`

	cluster cluster
	jobRuns []*JobRun
}

// Jobs groups the job-runs that have a summary, in order of job and topology. jobRuns is oldest first.
func Jobs(jobRuns []*JobRun, c *config.Headroom) []*Job {
	groups := groupJobRuns(collect.Filter(jobRuns, (*JobRun).summarised), (*JobRun).cluster)
	var jobs []*Job
	for _, key := range sortedClusters(groups) {
		jobs = append(jobs, newJob(key, groups[key], c))
	}
	return jobs
}

func newJob(key cluster, jobRuns []*JobRun, c *config.Headroom) *Job {
	job := &Job{
		Job:          key.job,
		Topology:     optional(key.topology),
		Waits:        sumWaits(jobRuns),
		BelowMinimum: countBelowMinimum(jobRuns),
		Gate:         replayGate(jobRuns, c),
		Size:         findSize(withoutForks(jobRuns), c),
		cluster:      key,
		jobRuns:      jobRuns,
	}
	for _, j := range jobRuns {
		job.countBands(j)
		if orZero(j.Summary.Census.Truncated) {
			job.CutOff = true
		}
	}
	job.EnoughRuns = job.Runs >= c.MinRuns
	if p90s := job.P90s(); len(p90s) > 0 {
		job.MinP90 = new(slices.Min(p90s))
		job.MaxP90 = new(slices.Max(p90s))
		job.Margin = new(c.BandUpper - *job.MaxP90)
	}
	job.CapacityDrops, job.Drops = sumDrops(jobRuns)
	job.GuardDenials, job.Denials = sumDenials(jobRuns)
	return job
}

// P90s lists the cluster p90 of each of the job's runs that has one.
func (job *Job) P90s() []float64 {
	var values []float64
	for _, j := range job.jobRuns {
		if p90 := j.Summary.Verdict.P90; p90 != nil {
			values = append(values, *p90)
		}
	}
	return values
}

// newestWithP90 takes one of P90s.
func (job *Job) newestWithP90(p90 float64) *JobRun {
	for _, j := range slices.Backward(job.jobRuns) {
		if own := j.Summary.Verdict.P90; own != nil && *own == p90 {
			return j
		}
	}
	return nil
}

func (job *Job) countBands(j *JobRun) {
	v := &j.Summary.Verdict
	if v.Is(AboveBand) {
		job.PerNodeAbove++
	}
	if v.Band == nil {
		return
	}
	job.Runs++
	job.RunIDs = append(job.RunIDs, j.RunID)
	switch {
	case v.Is(Oversized):
		job.Oversized++
	case v.Is(Oversubscribed):
		job.Oversubscribed++
	default:
		job.Within++
	}
	if v.Gates {
		job.WouldGate++
	}
	if j.Fork {
		job.ForkRuns++
	}
}

func (job *Job) retire() {
	job.Retired = true
	job.Size.Advice = "The job has left this topology. " + job.Size.Advice
}

func countBelowMinimum(jobRuns []*JobRun) *int {
	known := collect.Filter(jobRuns, (*JobRun).hasStructure)
	if len(known) == 0 {
		return nil
	}
	return new(collect.Count(known, func(j *JobRun) bool { return !j.Structure.Met }))
}

func (j *JobRun) hasStructure() bool {
	return j.Structure != nil
}
