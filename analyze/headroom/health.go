package headroom

import (
	"fmt"
	"math"
	"slices"

	"almanac/analyze/history"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// Check is one test of whether the instrument itself works.
type Check struct {
	Name   string `json:"name"`
	Passed bool   `json:"passed"`
	// Unknown is set if it neither passed nor failed, as what it needs has expired or is not harvested.
	Unknown bool    `json:"unknown,omitzero"`
	Detail  string  `json:"detail"`
	RunIDs  []int64 `json:"run_ids"` // those at fault
}

// Failed reports whether the check found a fault.
func (c Check) Failed() bool {
	return !c.Passed && !c.Unknown
}

// checkHealth gives no checks if there is no job-run. Those whose job was cancelled count only for the window's age,
// and a fault on a retired topology is history.
func (m *moment) checkHealth() []Check {
	if len(m.jobRuns) == 0 {
		return nil
	}
	c := m.constants
	finished := collect.Filter(m.current, notCancelled)
	summarised := collect.Filter(finished, (*JobRun).summarised)
	checks := []Check{
		m.checkAge(),
		m.checkCount(),
		checkSeriesPresent(finished, &c.Health),
		checkUsableSamples(summarised, c),
		checkFailedSamples(summarised, &c.Health),
		checkStageEvents(summarised),
		checkCadence(summarised, &c.Health),
	}
	if len(c.Health.GatedLabels) > 0 || slices.ContainsFunc(c.Bundles, config.Bundle.Armed) {
		checks = append(checks, m.checkGateWithheld(summarised))
	}
	return checks
}

func notCancelled(j *JobRun) bool {
	return !j.concluded(data.Cancelled)
}

// checkAge counts up to the last harvest, as a newer job-run may have come since.
func (m *moment) checkAge() Check {
	known := history.View{History: m.history, Window: m.window}.Known()
	age := max(known-newest(m.jobRuns).At, 0)
	limit := m.constants.Health.MaxWindowAgeDays
	return m.unknownUntilSettled(Check{
		Name:   "window age",
		Passed: age <= utc.Time(limit)*utc.Day,
		Detail: fmt.Sprintf("the newest job-run is %s old; the limit is %s",
			words.Duration(age.Seconds()), words.Count(limit, "day")),
	})
}

func (m *moment) checkCount() Check {
	count := collect.Count(m.jobRuns, notCancelled)
	needed := m.constants.Health.MinRecords
	return m.unknownUntilSettled(Check{
		Name:   "records harvested",
		Passed: count >= needed,
		Detail: fmt.Sprintf("%s; %d are needed", words.Count(count, "job-run"), needed),
	})
}

// unknownUntilSettled is for a check that fails for want of job-runs, which the harvest may still find.
// A store with only imported records has no harvest to wait for.
func (m *moment) unknownUntilSettled(check Check) Check {
	check.Unknown = !check.Passed && !m.settled && len(m.history.Runs) > 0
	return check
}

// checkSeriesPresent allows a share of the bundles to have no series, but none to have one that cannot be read.
func checkSeriesPresent(jobRuns []*JobRun, limits *config.Health) Check {
	seen := collect.Filter(jobRuns, func(j *JobRun) bool { return !j.expired })
	lacking := collect.Filter(seen, func(j *JobRun) bool { return !j.summarised() })
	check := checkNone("series present rate", seen, lacking, "lack a series")
	if len(seen) > 0 {
		share := float64(len(seen)-len(lacking)) / float64(len(seen))
		unreadable := slices.ContainsFunc(lacking, func(j *JobRun) bool { return j.seriesPresent })
		check.Passed = share >= limits.SeriesPresent && !unreadable
	}
	return check
}

func checkUsableSamples(jobRuns []*JobRun, c *config.Headroom) Check {
	thin := collect.Filter(jobRuns, func(j *JobRun) bool {
		if j.armed(c) {
			return j.Summary.Series.SamplesUsable < c.Health.MinSamplesGated
		}
		return j.Summary.Series.SamplesUsable < c.Health.MinSamplesUngated
	})
	return checkNone("usable samples per record", jobRuns, thin, "have too few samples")
}

func checkFailedSamples(jobRuns []*JobRun, limits *config.Health) Check {
	failing := collect.Filter(jobRuns, func(j *JobRun) bool {
		return j.Summary.Series.SamplesFailed > limits.MaxSamplesFailed
	})
	return checkNone("failed samples", jobRuns, failing, "have failed polls")
}

func checkStageEvents(jobRuns []*JobRun) Check {
	silent := collect.Filter(jobRuns, func(j *JobRun) bool { return !j.Summary.Census.hasStageEvents() })
	return checkNone("census stage events", jobRuns, silent, "have no stage events")
}

func checkCadence(jobRuns []*JobRun, limits *config.Health) Check {
	irregular := collect.Filter(jobRuns, func(j *JobRun) bool {
		series := &j.Summary.Series
		if series.SamplesUsable < 2 {
			return false
		}
		interval := orZero(series.WindowSeconds) / float64(series.SamplesUsable-1)
		return interval == 0 || math.Abs(interval-limits.ProbeInterval.Seconds()) > limits.CadenceTolerance.Seconds()
	})
	return checkNone("sample cadence", jobRuns, irregular, "were not polled every "+limits.ProbeInterval.String())
}

func (m *moment) checkGateWithheld(jobRuns []*JobRun) Check {
	const name = "gate withheld"
	armed := collect.Filter(
		jobRuns,
		func(j *JobRun) bool { return j.armed(m.constants) && j.Summary.hasGateCounters() },
	)
	if len(armed) == 0 && len(jobRuns) > 0 {
		return m.unknownUntilSettled(Check{Name: name, Detail: "no job-run with an armed gate was measured"})
	}
	withheld := collect.Filter(armed, func(j *JobRun) bool { return len(j.Summary.Verdict.GateWithheld) > 0 })
	check := checkNone(name, armed, withheld, "with an armed gate had it withheld")
	if len(armed) > 0 {
		check.Passed = len(withheld) <= m.constants.Health.MaxGateWithheld
	}
	return check
}

// checkNone passes if none of the job-runs is at fault. With no job-runs to go by, it is unknown.
func checkNone(name string, jobRuns, atFault []*JobRun, fault string) Check {
	if len(jobRuns) == 0 {
		return Check{Name: name, Unknown: true, Detail: "there is no job-run to go by"}
	}
	return Check{
		Name:   name,
		Passed: len(atFault) == 0,
		Detail: fmt.Sprintf("%d of %s %s", len(atFault), words.Count(len(jobRuns), "job-run"), fault),
		RunIDs: slices.Compact(collect.Map(atFault, func(j *JobRun) int64 { return j.RunID })),
	}
}
