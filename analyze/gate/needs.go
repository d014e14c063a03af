// Package gate holds the decisions of workflow steps that history has no use for.
package gate

import (
	"cmp"
	"slices"
	"strings"

	"almanac/data"
	"almanac/internal/config"
)

// Job is a row of the running attempt's job listing.
type Job struct{ Name, Conclusion string }

// Selection says which jobs had to run.
type Selection struct {
	// Routed maps each job that the route decides to whether it selected it. Any other job is always on.
	Routed map[string]bool
	// Missing is set if there should be a route, and there is none.
	Missing bool
	// Covered is set if an earlier green run stands in for the routed jobs.
	Covered bool
	// AlwaysOn are the routed jobs that have no groups.
	AlwaysOn []string
}

// Needs is the required check's result.
type Needs struct {
	Blockers []string // as name=conclusion, sorted
	TimedOut []string
}

// routedAs reports whether a row is that job, one leg of its matrix, or a job of the workflow that it calls.
func routedAs(row, job string) bool {
	return row == job || strings.HasPrefix(row, job+" (") || strings.HasPrefix(row, job+" / ") || config.Glob(job).Match(row)
}

func (s *Selection) wants(job string) bool {
	return s.Routed[job] && (!s.Covered || slices.Contains(s.AlwaysOn, job))
}

// maySkip reports whether every routed job that the row stands for was left out.
func (s *Selection) maySkip(row string) bool {
	routed := false
	for job := range s.Routed {
		if routedAs(row, job) {
			if routed = true; s.wants(job) {
				return false
			}
		}
	}
	return routed
}

// JudgeNeeds passes only if every job that had to run completed and succeeded. ignored has the check's own row and the advisory jobs.
func JudgeNeeds(rows []Job, s Selection, ignored config.Globs) Needs {
	var n Needs
	rows = slices.DeleteFunc(slices.Clone(rows), func(row Job) bool { return ignored.Match(row.Name) })
	if s.Missing {
		n.Blockers = append(n.Blockers, "route=missing")
	}
	if len(rows) == 0 {
		n.Blockers = append(n.Blockers, "jobs=none")
	}
	for _, row := range rows {
		if row.Conclusion != data.Success && (row.Conclusion != data.Skipped || !s.maySkip(row.Name)) {
			n.Blockers = append(n.Blockers, row.Name+"="+cmp.Or(row.Conclusion, "incomplete"))
		}
		if row.Conclusion == data.TimedOut {
			n.TimedOut = append(n.TimedOut, row.Name)
		}
	}
	for job := range s.Routed {
		if s.wants(job) && !ignored.Match(job) && !slices.ContainsFunc(rows, func(row Job) bool { return routedAs(row.Name, job) }) {
			n.Blockers = append(n.Blockers, job+"=absent")
		}
	}
	slices.Sort(n.Blockers)
	slices.Sort(n.TimedOut)
	return n
}
