package headroom

import (
	"cmp"
	"slices"

	"almanac/analyze/stats"
	"almanac/internal/collect"
)

// Refusals counts the drops of one stage and reason, or the denials of one stage and dimension.
type Refusals struct {
	Stage string `json:"stage"`
	Cause string `json:"cause"`
	Count int    `json:"count"`
	Runs  int    `json:"runs"` // the job-runs that had any
}

// sumDrops gives the range of capacity drops in one job-run, and their causes, over those that collected them.
func sumDrops(jobRuns []*JobRun) (stats.Range, []Refusals) {
	var perRun stats.Range
	tally := refusalTally{}
	for _, j := range jobRuns {
		census := &j.Summary.Census
		if census.CapacityDrops == nil || census.Stages == nil {
			continue
		}
		perRun.Add(float64(*census.CapacityDrops))
		for _, name := range capacityStages {
			if stage := (*census.Stages)[name]; stage != nil {
				tally.add(name, stage.Reasons)
			}
		}
	}
	return perRun, tally.commonestFirst()
}

// sumDenials does the same for the guard's denials.
func sumDenials(jobRuns []*JobRun) (stats.Range, []Refusals) {
	var perRun stats.Range
	tally := refusalTally{}
	for _, j := range jobRuns {
		guard := &j.Summary.Guard
		if guard.Denials == nil || guard.GuardDetail == nil {
			continue
		}
		perRun.Add(float64(*guard.Denials))
		for stage, dimensions := range guard.StageDimensions {
			tally.add(stage, dimensions)
		}
	}
	return perRun, tally.commonestFirst()
}

type refusalKey struct {
	stage string
	cause string
}

type refusalTally map[refusalKey]*Refusals

// add counts one job-run's refusals at one stage. A node that was dropped for want of metrics was not refused.
func (t refusalTally) add(stage string, causes map[string]int) {
	for cause, count := range causes {
		if cause == missingDataReason {
			continue
		}
		refusals := collect.Entry(t, refusalKey{stage: stage, cause: cause})
		refusals.Count += count
		refusals.Runs++
	}
}

func (t refusalTally) commonestFirst() []Refusals {
	var rows []Refusals
	for key, refusals := range t {
		rows = append(rows, Refusals{Stage: key.stage, Cause: key.cause, Count: refusals.Count, Runs: refusals.Runs})
	}
	slices.SortFunc(rows, func(a, b Refusals) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Stage, b.Stage), cmp.Compare(a.Cause, b.Cause))
	})
	return rows
}
