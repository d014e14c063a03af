// Package gate holds two decisions that a workflow makes while it runs: whether the required check passes, and whether
// an earlier green run makes this one needless.
package gate

import (
	"cmp"
	"slices"
	"strings"

	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/config"
)

// Job is a row of the running attempt's job listing.
type Job struct {
	Name       string
	Conclusion string // empty until the job has completed
}

// Selection says which jobs had to run.
type Selection struct {
	// Routed maps each job that the route decides to whether it selected it. Any other job is always on.
	Routed map[string]bool
	// Missing is set if there should be a route, and there is none.
	Missing bool
	// Covered is set if an earlier green run stands in for the routed jobs.
	Covered bool
	// AlwaysOn are the routed jobs that have no groups. They must run even if Covered is set.
	AlwaysOn []string
}

// Needs is the required check's result. The check passes if there are no blockers.
type Needs struct {
	Blockers []string // as name=conclusion, sorted
	TimedOut []string // the names of the blockers that ran out of time, sorted
}

// JudgeNeeds passes only if every job that had to run completed and succeeded. Jobs that match ignored never block.
func JudgeNeeds(rows []Job, selection Selection, ignored config.Globs) Needs {
	rows = collect.Filter(rows, func(row Job) bool { return !ignored.Match(row.Name) })

	var needs Needs
	if selection.Missing {
		needs.Blockers = append(needs.Blockers, "route=missing")
	}
	if len(rows) == 0 {
		needs.Blockers = append(needs.Blockers, "jobs=none")
	}
	for _, row := range rows {
		if selection.accepts(row) {
			continue
		}
		needs.Blockers = append(needs.Blockers, row.Name+"="+cmp.Or(row.Conclusion, "incomplete"))
		if row.Conclusion == data.TimedOut {
			needs.TimedOut = append(needs.TimedOut, row.Name)
		}
	}
	for job := range selection.Routed {
		if selection.requires(job) && !ignored.Match(job) && !isListed(job, rows) {
			needs.Blockers = append(needs.Blockers, job+"=absent")
		}
	}
	slices.Sort(needs.Blockers)
	slices.Sort(needs.TimedOut)
	return needs
}

// accepts reports whether a job succeeded, or was skipped and did not have to run.
func (s *Selection) accepts(row Job) bool {
	if row.Conclusion == data.Skipped {
		return s.maySkip(row)
	}
	return row.Conclusion == data.Success
}

// maySkip reports whether the row belongs to a routed job, and to none that had to run.
func (s *Selection) maySkip(row Job) bool {
	routed := false
	for job := range s.Routed {
		if !row.belongsTo(job) {
			continue
		}
		if s.requires(job) {
			return false
		}
		routed = true
	}
	return routed
}

// requires reports whether a routed job had to run.
func (s *Selection) requires(job string) bool {
	if s.Covered && !slices.Contains(s.AlwaysOn, job) {
		return false
	}
	return s.Routed[job]
}

func isListed(job string, rows []Job) bool {
	return slices.ContainsFunc(rows, func(row Job) bool { return row.belongsTo(job) })
}

// belongsTo reports whether the row is a routed job itself, a leg of its matrix, or a job of a workflow that it calls.
// The routed job's name may be a glob.
func (row Job) belongsTo(job string) bool {
	isLeg := strings.HasPrefix(row.Name, job+" (")
	isCalled := strings.HasPrefix(row.Name, job+" / ")
	return row.Name == job || isLeg || isCalled || config.Glob(job).Match(row.Name)
}
