package headroom

import (
	"fmt"
	"math"
	"slices"

	"almanac/analyze/stats"
	"almanac/data"
	"almanac/internal/config"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// Check is one test of whether the instrument itself works.
type Check struct {
	Name   string  `json:"name"`
	Passed bool    `json:"passed"`
	Detail string  `json:"detail"`
	RunIDs []int64 `json:"run_ids"` // those at fault
}

// checkHealth needs at least one job-run. Those whose job was cancelled count for the age alone.
func checkHealth(all []*JobRun, until utc.Time, c *config.Headroom) []Check {
	limits := &c.Health
	jobRuns := slices.DeleteFunc(slices.Clone(all), func(j *JobRun) bool { return j.JobConclusion != nil && *j.JobConclusion == data.Cancelled })
	summarised := slices.DeleteFunc(slices.Clone(jobRuns), func(j *JobRun) bool { return j.Summary == nil })
	each := func(name, fault string, among []*JobRun, allowed int, bad func(*JobRun) bool) Check {
		check, n := Check{Name: name}, 0
		for _, j := range among {
			if bad(j) {
				check.RunIDs, n = append(check.RunIDs, j.RunID), n+1
			}
		}
		check.RunIDs, check.Passed = slices.Compact(check.RunIDs), n <= allowed
		check.Detail = fmt.Sprintf("%d of %s %s", n, words.Count(len(among), "job-run"), fault)
		return check
	}
	age := until - all[len(all)-1].At
	present := each("series present rate", "lack a series", jobRuns, 0, func(j *JobRun) bool { return j.Summary == nil })
	present.Passed = len(jobRuns) > 0 && float64(len(summarised))/float64(len(jobRuns)) >= limits.SeriesPresent &&
		!slices.ContainsFunc(jobRuns, func(j *JobRun) bool { return j.seriesPresent && j.Summary == nil })
	checks := []Check{
		{Name: "window age", Passed: age <= utc.Time(limits.MaxWindowAgeDays)*utc.Day,
			Detail: fmt.Sprintf("the newest job-run is %s old; the limit is %d days", words.Duration(age.Seconds()), limits.MaxWindowAgeDays)},
		{Name: "records harvested", Passed: len(jobRuns) >= limits.MinRecords,
			Detail: fmt.Sprintf("%s; %d are needed", words.Count(len(jobRuns), "job-run"), limits.MinRecords)},
		present,
		each("usable samples per record", "have too few samples", summarised, 0, func(j *JobRun) bool {
			return j.Summary.Series.SamplesUsable < []int{limits.MinSamplesUngated, limits.MinSamplesGated}[stats.One(armed(j, c))]
		}),
		each("failed samples", "have failed polls", summarised, 0, func(j *JobRun) bool { return j.Summary.Series.SamplesFailed > limits.MaxSamplesFailed }),
		each("census stage events", "have no stage events", summarised, 0, func(j *JobRun) bool { return j.Summary.Verdict.RefusalWarning == nil }),
		each("sample cadence", "were not polled every "+limits.ProbeInterval.String(), summarised, 0, func(j *JobRun) bool {
			series := &j.Summary.Series
			window := orZero(series.WindowSeconds)
			return series.SamplesUsable > 1 &&
				(window == 0 || math.Abs(window/float64(series.SamplesUsable-1)-limits.ProbeInterval.Seconds()) > limits.CadenceTolerance.Seconds())
		}),
	}
	if len(limits.GatedLabels) > 0 || slices.ContainsFunc(c.Bundles, func(b config.Bundle) bool { return b.GateArmed }) {
		gated := slices.DeleteFunc(slices.Clone(summarised), func(j *JobRun) bool { return !armed(j, c) || !j.Summary.hasGateCounters() })
		withheld := each("gate withheld", "with an armed gate had it withheld", gated, limits.MaxGateWithheld, func(j *JobRun) bool { return len(j.Summary.Verdict.GateWithheld) > 0 })
		if len(gated) == 0 && len(summarised) > 0 {
			withheld.Passed, withheld.Detail = false, "no job-run with an armed gate was measured"
		}
		checks = append(checks, withheld)
	}
	return checks
}
