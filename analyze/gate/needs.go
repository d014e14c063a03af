// Package gate holds the decisions that a workflow makes while it runs: whether the required check passes, and whether
// an earlier green run makes this one needless.
package gate

import (
	"cmp"
	"slices"

	"almanac/data"
	"almanac/internal/collect"
)

// Needs is the required check's result. The check passes if there are no blockers.
type Needs struct {
	Blockers []string // as name=conclusion, sorted
	TimedOut []string // the names of the blockers that ran out of time, sorted
	// MayLag is set if every blocker is a job that is unfinished or not listed, as when the listing is out of date.
	MayLag bool
}

// JudgeNeeds passes only if every job that had to run completed and succeeded. It judges the jobs whose keys are in
// needed and those that the route selected. With none needed, it judges all.
func JudgeNeeds(listed []Job, needed []string, selection Selection) Needs {
	var ended, awaited, timedOut []string
	if selection.Missing {
		ended = append(ended, "route=missing")
	}
	rows := collect.Filter(selection.realJobs(listed), func(row Job) bool { return selection.concerns(row, needed) })
	if len(rows) == 0 {
		awaited = append(awaited, "jobs=none")
	}
	for _, row := range rows {
		if selection.accepts(row) {
			continue
		}
		blocker := row.Name + "=" + cmp.Or(row.Conclusion, "incomplete")
		if row.Conclusion == "" {
			awaited = append(awaited, blocker)
		} else {
			ended = append(ended, blocker)
		}
		if row.Conclusion == data.TimedOut {
			timedOut = append(timedOut, row.Name)
		}
	}
	for _, job := range selection.unlisted(withoutChecks(listed), needed) {
		awaited = append(awaited, job+"=absent")
	}
	return Needs{
		Blockers: slices.Sorted(slices.Values(slices.Concat(ended, awaited))),
		TimedOut: slices.Sorted(slices.Values(timedOut)),
		MayLag:   len(ended) == 0 && len(awaited) > 0,
	}
}

// concerns reports whether the required check judges a row. It does so for one whose job is not known.
func (s *Selection) concerns(row Job, needed []string) bool {
	if len(needed) == 0 || len(row.Keys) == 0 {
		return true
	}
	isNeeded := func(key string) bool { return slices.Contains(needed, key) }
	return slices.ContainsFunc(row.Keys, isNeeded) || s.isRequired(row)
}

// accepts reports whether a job succeeded, or was skipped and did not have to run.
func (s *Selection) accepts(row Job) bool {
	if row.Conclusion == data.Skipped {
		return s.maySkip(row)
	}
	return row.Conclusion == data.Success
}

// unlisted lists the jobs, needed or selected, that had to run and have no row.
func (s *Selection) unlisted(rows []Job, needed []string) []string {
	jobs := s.absent(rows)
	for _, key := range needed {
		isListed := slices.ContainsFunc(rows, func(row Job) bool { return slices.Contains(row.Keys, key) })
		if !isListed && !s.Advisory.Match(key) && !s.maySkip(Job{Name: key, Keys: []string{key}}) {
			jobs = append(jobs, key)
		}
	}
	return collect.Distinct(jobs)
}
