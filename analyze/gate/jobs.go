package gate

import (
	"slices"
	"strings"

	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/config"
)

// Job is a row of an attempt's job listing.
type Job struct {
	Name string
	// Keys has its job's key in the workflow file, or several if its name fits several. It is empty if none is known.
	Keys       []string
	Conclusion string // empty until the job has completed
	// Instant is set if it ended at once, with no runner and no labels. That is so for a check that a reporting action
	// made, and for a job that failed before it started.
	Instant bool
	// StaysSkipped is set if it was skipped for a reason that holds in every run of the pull request.
	StaysSkipped bool
	// Partial is set if it may have left out some of its work, because the pull request was a draft.
	Partial bool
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
	// Keys has the keys of all the workflow's jobs. It is empty if the workflow's file is not known.
	Keys []string
	// Advisory matches the names or keys of the jobs that never matter.
	Advisory config.Globs
}

func isFailure(conclusion string) bool {
	return conclusion == data.Failure || conclusion == data.TimedOut || conclusion == data.StartupFailure
}

// realJobs leaves out the advisory jobs, and the checks that reporting actions made. A failure is taken for such a
// check only if the workflow's file shows that no job has its name.
func (s *Selection) realJobs(rows []Job) []Job {
	return collect.Filter(rows, func(row Job) bool {
		if s.Advisory.Match(row.Name) || allMatch(row.Keys, s.Advisory) {
			return false
		}
		mayBeAJob := len(row.Keys) > 0 || len(s.Keys) == 0
		return !row.Instant || isFailure(row.Conclusion) && mayBeAJob
	})
}

func allMatch(keys []string, globs config.Globs) bool {
	return len(keys) > 0 && collect.Count(keys, globs.Match) == len(keys)
}

// requires reports whether a routed job had to run.
func (s *Selection) requires(job string) bool {
	if s.Covered && !slices.Contains(s.AlwaysOn, job) {
		return false
	}
	return s.Routed[job]
}

// routesOf lists the routed jobs that a row belongs to.
func (s *Selection) routesOf(row Job) []string {
	return collect.Filter(collect.SortedKeys(s.Routed), func(job string) bool { return s.belongs(row, job) })
}

// isRequired reports whether a row belongs to a routed job that had to run.
func (s *Selection) isRequired(row Job) bool {
	return slices.ContainsFunc(s.routesOf(row), s.requires)
}

// maySkip reports whether the row belongs to a routed job, and to none that had to run.
func (s *Selection) maySkip(row Job) bool {
	return len(s.routesOf(row)) > 0 && !s.isRequired(row)
}

// belongs reports whether a row is a routed job itself, a leg of its matrix, or a job of a workflow that it calls.
// The routed job is a key or else a display name, and may be a glob.
func (s *Selection) belongs(row Job, job string) bool {
	glob := config.Glob(job)
	if slices.ContainsFunc(row.Keys, glob.Match) {
		return true
	}
	if len(row.Keys) > 0 && slices.Contains(s.Keys, job) {
		return false
	}
	return glob.Match(row.Name) || strings.HasPrefix(row.Name, job+" (") || strings.HasPrefix(row.Name, job+" / ")
}

// absent lists the routed jobs that had to run, and have no row.
func (s *Selection) absent(rows []Job) []string {
	return collect.Filter(collect.SortedKeys(s.Routed), func(job string) bool {
		isListed := slices.ContainsFunc(rows, func(row Job) bool { return s.belongs(row, job) })
		return s.requires(job) && !s.Advisory.Match(job) && !isListed
	})
}

// withoutChecks leaves out the rows that cannot show that a job is there, as a reporting action may have made them.
func withoutChecks(rows []Job) []Job {
	return collect.Filter(rows, func(row Job) bool { return !row.Instant || isFailure(row.Conclusion) })
}
