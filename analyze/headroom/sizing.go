package headroom

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// Headroom is the record's figures about cluster size.
type Headroom struct {
	JobRuns []*JobRun `json:"job_runs"`
	Jobs    []*Job    `json:"jobs"`
	Health  []Check   `json:"health"`
	// SkippedRuns completed without running any instrumented job, in a workflow that has some.
	SkippedRuns []int64 `json:"skipped_runs"`
}

// Job is the job-runs of one job on one topology.
type Job struct {
	Job            string      `json:"job"`
	Topology       *string     `json:"topology"`
	Runs           int         `json:"runs"` // those with a band
	RunIDs         []int64     `json:"run_ids"`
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
	Drops          []Refusals  `json:"drops_by_stage"`
	Denials        []Refusals  `json:"denials_by_stage"`
	Waits          JobWaits    `json:"waits"`
	BelowMinimum   int         `json:"below_structural_minimum"`
	Gate           Gate        `json:"gate"`
	Size           *Size       `json:"size"`
	jobRuns        []*JobRun
}

// Refusals counts the drops of one stage and reason, or the denials of one stage and dimension.
type Refusals struct {
	Stage string `json:"stage"`
	Cause string `json:"cause"`
	Count int    `json:"count"`
	Runs  int    `json:"runs"`
}

// JobWaits sums the waits of the job-runs that recorded them.
type JobWaits struct {
	Runs    int      `json:"runs"`
	Count   *int     `json:"count"`
	Seconds *float64 `json:"seconds"`
	Longest *float64 `json:"longest_seconds"`
}

// Gate is the replay of the gate over a job's runs.
type Gate struct {
	Armed    bool `json:"armed"`
	Withheld int  `json:"withheld"`
	// Of the runs that it would have failed, those whose job succeeded, and those whose conclusion is unknown.
	FailedHealthy int    `json:"would_fail_healthy"`
	FailedUnknown int    `json:"would_fail_unknown"`
	Ready         bool   `json:"ready"`
	Reason        string `json:"reason"`
}

// Size is the what-if for a job's ledger, in vCPUs.
type Size struct {
	Ledger *float64 `json:"ledger"`     // of the newest job-run
	Demand float64  `json:"max_demand"` // the highest p90 of any job-run
	// Smallest keeps every job-run at or under band_upper. Largest keeps them all at or over band_lower.
	Smallest int  `json:"smallest_ledger"`
	Largest  *int `json:"largest_ledger"`
}

// Judge describes the bundles of a window's runs.
func Judge(repo *data.Repo, runs history.Runs, window utc.Span, filter *history.Filter, cfg *config.Config, alerts *alert.List) (Headroom, error) {
	jobRuns, err := loadJobRuns(repo, runs, window, filter, cfg)
	if err != nil {
		return Headroom{}, err
	}
	c := &cfg.Headroom
	h := Headroom{JobRuns: jobRuns, Jobs: Jobs(jobRuns, c), SkippedRuns: skippedRuns(runs, jobRuns, c)}
	if len(jobRuns) > 0 {
		h.Health = checkHealth(jobRuns, window.Until, c)
	}
	h.raise(c, filter, alerts)
	return h, nil
}

// Jobs groups the job-runs that have a summary.
func Jobs(jobRuns []*JobRun, c *config.Headroom) []*Job {
	byName := map[string]*Job{}
	for _, j := range jobRuns {
		if j.Summary != nil {
			job := collect.Entry(byName, j.Job+"\x00"+*cmp.Or(j.Topology, new("")))
			job.Job, job.Topology, job.jobRuns = j.Job, j.Topology, append(job.jobRuns, j)
		}
	}
	var jobs []*Job
	for _, name := range collect.SortedKeys(byName) {
		job := byName[name]
		job.countBands(c)
		job.countRefusals()
		job.replayGate(c)
		job.findSize(c)
		jobs = append(jobs, job)
	}
	return jobs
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

func (job *Job) countBands(c *config.Headroom) {
	for _, j := range job.jobRuns {
		v := &j.Summary.Verdict
		if v.Band != nil {
			job.RunIDs = append(job.RunIDs, j.RunID)
		}
		job.Within += stats.One(v.Is(WithinBand))
		job.Oversized += stats.One(v.Is(Oversized))
		job.Oversubscribed += stats.One(v.Is(Oversubscribed))
		job.PerNodeAbove += stats.One(v.Is(AboveBand))
		job.WouldGate += stats.One(v.Gates)
		job.BelowMinimum += stats.One(j.Structure != nil && !j.Structure.Met)
		job.Waits.add(j.Waits)
	}
	job.Runs = len(job.RunIDs)
	if job.EnoughRuns = job.Runs >= c.MinRuns; job.Runs > 0 {
		job.MinP90, job.MaxP90 = new(slices.Min(job.P90s())), new(slices.Max(job.P90s()))
		job.Margin = new(c.BandUpper - *job.MaxP90)
	}
}

// add takes an empty file for no waits, and a missing one for unknown.
func (sum *JobWaits) add(w *Waits) {
	if w == nil || !w.Available && w.State != data.FileEmpty {
		return
	}
	if sum.Runs++; sum.Runs == 1 {
		sum.Count, sum.Seconds, sum.Longest = new(0), new(0.0), new(0.0)
	}
	if w.Available {
		*sum.Count += *w.Count
		*sum.Seconds += *w.Seconds
		*sum.Longest = max(*sum.Longest, orZero(w.Longest))
	}
}

func (job *Job) countRefusals() {
	drops, denials := map[string]*Refusals{}, map[string]*Refusals{}
	add := func(into map[string]*Refusals, stage string, causes map[string]int) {
		for cause, n := range causes {
			if cause != missingDataReason {
				r := collect.Entry(into, stage+"\x00"+cause)
				*r = Refusals{stage, cause, r.Count + n, r.Runs + 1}
			}
		}
	}
	for _, j := range job.jobRuns {
		census, guard := &j.Summary.Census, &j.Summary.Guard
		if census.CapacityDrops != nil && census.Stages != nil {
			job.CapacityDrops.Add(float64(*census.CapacityDrops))
			for _, name := range capacityStages {
				if stage := (*census.Stages)[name]; stage != nil {
					add(drops, name, stage.Reasons)
				}
			}
		}
		if guard.Denials != nil && guard.GuardDetail != nil {
			job.GuardDenials.Add(float64(*guard.Denials))
			for stage, dimensions := range guard.StageDimensions {
				add(denials, stage, dimensions)
			}
		}
	}
	list := func(from map[string]*Refusals) (rows []Refusals) {
		for _, key := range collect.SortedKeys(from) {
			rows = append(rows, *from[key])
		}
		slices.SortStableFunc(rows, func(a, b Refusals) int { return cmp.Compare(b.Count, a.Count) })
		return rows
	}
	job.Drops, job.Denials = list(drops), list(denials)
}

func (job *Job) replayGate(c *config.Headroom) {
	g, judged := &job.Gate, 0
	for _, j := range job.jobRuns {
		v := &j.Summary.Verdict
		g.Armed = g.Armed || armed(j, c)
		g.Withheld += stats.One(len(v.GateWithheld) > 0)
		judged += stats.One(len(v.GateWithheld) == 0 && v.Band != nil)
		g.FailedHealthy += stats.One(v.Gates && j.JobConclusion != nil && *j.JobConclusion == data.Success)
		g.FailedUnknown += stats.One(v.Gates && j.JobConclusion == nil)
	}
	switch {
	case g.FailedHealthy > 0:
		g.Reason = fmt.Sprintf("It would have failed %s whose job succeeded.", words.Count(g.FailedHealthy, "run"))
	case g.FailedUnknown > 0:
		g.Reason = fmt.Sprintf("It would have failed %s whose job's conclusion is unknown; set github_job.", words.Count(g.FailedUnknown, "run"))
	case judged < c.MinRuns:
		g.Reason = fmt.Sprintf("It could judge only %s, and %d are needed.", words.Count(judged, "run"), c.MinRuns)
	default:
		g.Ready, g.Reason = true, fmt.Sprintf("It would have failed no healthy run of the %d that it could judge.", judged)
	}
}

func armed(j *JobRun, c *config.Headroom) bool {
	entry := c.BundleFor(j.ArtifactName)
	return entry != nil && entry.GateArmed || j.Summary != nil && j.Summary.Label != nil && slices.Contains(c.Health.GatedLabels, *j.Summary.Label)
}

func (job *Job) findSize(c *config.Headroom) {
	var demand stats.Range
	var newest *float64
	for _, j := range job.jobRuns {
		if cpu := &j.Summary.Cluster.CPU; cpu.P90 != nil && cpu.P90Fraction != nil {
			demand.Add(*cpu.P90)
			newest = cpu.LedgerMax
		}
	}
	if demand.Max == nil {
		return
	}
	const rounding = 1e-9 // 7 / 0.7 is a little over 10
	job.Size = &Size{Ledger: newest, Demand: *demand.Max, Smallest: int(math.Ceil(*demand.Max/c.BandUpper - rounding))}
	if c.BandLower > 0 {
		job.Size.Largest = new(int(*demand.Min/c.BandLower + rounding))
	}
}

func skippedRuns(runs history.Runs, jobRuns []*JobRun, c *config.Headroom) []int64 {
	measured, instrumented := map[int64]bool{}, map[string]bool{}
	for _, j := range jobRuns {
		measured[j.RunID] = true
	}
	for _, r := range runs {
		instrumented[r.Workflow] = instrumented[r.Workflow] || measured[r.ID]
	}
	ranOne := func(a *history.Attempt) bool {
		return slices.ContainsFunc(c.Bundles, func(b config.Bundle) bool {
			job := matchJob(a.Jobs, b.GitHubJob)
			return job != nil && job.Conclusion != data.Skipped
		})
	}
	var skipped []int64
	for _, r := range runs {
		unread := slices.ContainsFunc(r.Artifacts, func(a *history.Artifact) bool { return a.State == data.Listed && c.BundleFor(a.Name) != nil })
		if instrumented[r.Workflow] && !measured[r.ID] && r.Judged() && r.Latest().Done() && !unread && !slices.ContainsFunc(r.Attempts, ranOne) {
			skipped = append(skipped, r.ID)
		}
	}
	return skipped
}

func (h *Headroom) raise(c *config.Headroom, filter *history.Filter, alerts *alert.List) {
	gating, unknown, measured, small := map[string]int{}, map[string]bool{}, map[string]bool{}, map[string]int{}
	for _, j := range h.JobRuns {
		if len(c.Bundles) > 0 && c.BundleFor(j.ArtifactName) == nil {
			unknown[j.ArtifactName] = true
		}
		if j.Summary != nil && j.Summary.Verdict.Gates {
			gating[j.Job]++
		}
		if j.Structure != nil && !j.Structure.Met && c.BundleFor(j.ArtifactName) != nil {
			small[j.Job]++
		}
		measured[j.Job] = measured[j.Job] || j.Summary != nil && j.Summary.Verdict.Band != nil
	}
	for _, job := range collect.SortedKeys(gating) {
		alerts.Raise(alert.Error, "headroom-oversubscribed", job, "%s had a cluster p90 above %g, and would fail the gate.", words.Count(gating[job], "job-run"), c.BandUpper)
	}
	for _, name := range collect.SortedKeys(unknown) {
		alerts.Raise(alert.Warning, "unknown-bundle", name, "No [[headroom.bundle]] entry names this bundle. Add one, or list it in headroom.uninstrumented.")
	}
	for _, job := range collect.SortedKeys(small) {
		alerts.Raise(alert.Warning, "structural-minimum", job, "%s ran on a cluster below the structural minimum.", words.Count(small[job], "job-run"))
	}
	for _, b := range c.Bundles {
		if b.GateArmed && !measured[b.Job] && !filter.Any() {
			alerts.Raise(alert.Warning, "gate-unmeasured", b.Job, "Its gate is armed, but the window has no measurement of it.")
			measured[b.Job] = true // once is enough
		}
	}
	var failed []string
	for _, check := range h.Health {
		if !check.Passed {
			failed = append(failed, check.Name)
		}
	}
	if len(failed) > 0 && !filter.Any() {
		alerts.Raise(alert.Warning, "headroom-instrument", "probe", "These checks of the instrument failed: %s.", strings.Join(failed, ", "))
	}
}
