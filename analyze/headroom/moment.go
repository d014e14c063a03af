package headroom

import (
	"almanac/analyze/history"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/utc"
)

// moment is what decides how the clusters stand at one time: the job-runs of the window that ends then, whatever the
// filter, and without those of forks.
type moment struct {
	history   *history.History
	constants *config.Headroom
	window    utc.Span
	// settled is set if the harvest has caught up, so that a job-run that is missing does not exist.
	settled bool

	jobRuns    []*JobRun
	topologies topologies
	// current leaves out the job-runs on retired topologies.
	current []*JobRun
}

func newMoment(h *history.History, window utc.Span, jobRuns []*JobRun, settled bool) *moment {
	m := &moment{
		history:   h,
		constants: &h.Config.Headroom,
		window:    window,
		settled:   settled,
		jobRuns:   withoutForks(jobRuns),
	}
	m.topologies = findTopologies(m.jobRuns)
	m.current = collect.Filter(m.jobRuns, func(j *JobRun) bool { return !m.topologies.retired(j.cluster()) })
	return m
}
