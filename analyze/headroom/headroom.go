// Package headroom judges the size of the clusters that CI jobs run on. docs/headroom.md has the rules.
//
// A bundle's traces are measured into a Summary, which the constants judge into a Verdict. With what is known of the
// job that uploaded it, that is a JobRun. The job-runs of one job on one topology are a Job, which says whether its
// gate is ready and what size would do.
package headroom

import (
	"slices"
	"strings"

	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/utc"
)

// Headroom is the record's figures about cluster size.
type Headroom struct {
	JobRuns []*JobRun `json:"job_runs"`
	Jobs    []*Job    `json:"jobs"`
	// Health is how the probe itself stands, whatever the filter.
	Health []Check `json:"health"`
	// SkippedRuns completed without running any instrumented job, in a workflow that has some.
	SkippedRuns []int64 `json:"skipped_runs"`
}

// Result is the figures of a view, and its alerts at two moments.
type Result struct {
	Figures Headroom
	// Alerts stand at the view's present.
	Alerts alert.List
	// EarlierAlerts stood at the earlier moment.
	EarlierAlerts alert.List
}

// Judge gives a view's figures and alerts, and the alerts that stood at an earlier time.
func Judge(v history.View, earlier utc.Time) (Result, error) {
	r := newReader(v)
	var result Result
	var err error
	result.Figures, err = figures(v, r)
	if err != nil {
		return Result{}, err
	}
	result.Alerts, err = standingAlerts(v, r)
	if err != nil {
		return Result{}, err
	}
	result.EarlierAlerts, err = standingAlerts(v.At(v.WindowEndingAt(earlier)), r)
	if err != nil {
		return Result{}, err
	}
	return result, nil
}

// Figures describes the bundles of a view's window and filter.
func Figures(v history.View) (Headroom, error) {
	return figures(v, newReader(v))
}

func figures(v history.View, r *reader) (Headroom, error) {
	all, err := r.within(v.Window)
	if err != nil {
		return Headroom{}, err
	}
	c := &v.Config.Headroom
	present := newMoment(v.History, v.Window, all, v.Settled())
	counted := collect.Filter(all, func(j *JobRun) bool { return j.admitted })
	jobs := Jobs(counted, c)
	for _, job := range jobs {
		if present.topologies.retired(job.cluster) {
			job.retire()
		}
	}
	if err := r.chartHighest(jobs); err != nil {
		return Headroom{}, err
	}
	return Headroom{
		JobRuns:     counted,
		Jobs:        jobs,
		Health:      present.checkHealth(),
		SkippedRuns: skippedRuns(v.Counted, counted, c),
	}, nil
}

func skippedRuns(runs history.Runs, jobRuns []*JobRun, c *config.Headroom) []int64 {
	hasBundle := map[int64]bool{}
	for _, j := range jobRuns {
		hasBundle[j.RunID] = true
	}
	instrumented := map[string]bool{}
	for _, r := range runs {
		if hasBundle[r.ID] {
			instrumented[r.Workflow] = true
		}
	}
	var skipped []int64
	for _, r := range runs {
		if !instrumented[r.Workflow] || hasBundle[r.ID] || !r.Judged() || !r.Latest().Done() {
			continue
		}
		if !mayHaveUnreadBundle(r, c) && !ranInstrumentedJob(r, c) {
			skipped = append(skipped, r.ID)
		}
	}
	return skipped
}

func mayHaveUnreadBundle(r *history.Run, c *config.Headroom) bool {
	return r.Pending() || slices.ContainsFunc(r.Artifacts, func(a *history.Artifact) bool {
		if a.State != data.Listed || c.Uninstrumented.Match(a.Name) {
			return false
		}
		return c.BundleFor(a.Name) != nil || strings.HasPrefix(a.Name, bundlePrefix)
	})
}

func ranInstrumentedJob(r *history.Run, c *config.Headroom) bool {
	notSkipped := func(j *history.Job) bool { return j.Conclusion != data.Skipped }
	for _, attempt := range r.Attempts {
		for _, entry := range c.Bundles {
			if slices.ContainsFunc(jobsNamed(attempt.Jobs, entry.GitHubJob), notSkipped) {
				return true
			}
		}
	}
	return false
}
