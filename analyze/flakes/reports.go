package flakes

import (
	"almanac/analyze/history"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// report is an artifact with tests from a completed attempt, or a job that stands for one.
type report struct {
	Run      *history.Run
	attempt  *history.Attempt
	artifact *history.Artifact
	lane     *lane
	order    int // its index among all reports
	slot     int // its index among its lane's reports
	misses   []miss
	// job is set if there is no artifact, and the report is what that job's conclusion and log say. With standIn, it
	// takes the place of a lost report in that report's lane. Without, its lane is the job's own.
	job     *history.Job
	standIn bool
	opening bool // it is of its run's opening attempt
	counted bool // its run is in the window, and passes the filter
	// mass is set if it is a mass failure, which says little about any one test.
	mass bool
	// replacesLost is set for a later attempt's report that is the first that its run has in its lane.
	replacesLost bool
}

// lane is the reports of one leg of a matrix.
type lane struct {
	name     string
	number   laneNumber
	workflow string
	reports  []*report
	// orders has that of each of its reports.
	orders []int32
	// defaultTimes has the creation time of each default-branch run in whose opening attempt it reported.
	defaultTimes []utc.Time
}

// laneNumber is a lane's index among all lanes.
type laneNumber int32

// laneSet goes by the lanes' numbers. It is asked about each execution, for which a map is too slow.
type laneSet []bool

func (s *laneSet) has(l laneNumber) bool {
	return int(l) < len(*s) && (*s)[l]
}

func (s *laneSet) add(l laneNumber) {
	if lacking := int(l) + 1 - len(*s); lacking > 0 {
		*s = append(*s, make(laneSet, lacking)...)
	}
	(*s)[l] = true
}

func (s *laneSet) remove(l laneNumber) {
	if s.has(l) {
		(*s)[l] = false
	}
}

// reports is the reports of some span, in order of run, lane name and attempt.
type reports struct {
	all   []*report
	byID  map[int64]*report
	lanes []*lane // by name
	// executions has one for each of all, with no outcome yet.
	executions timeline
}

// made is when the artifact was, or when the job that stands for one ended.
func (r *report) made() utc.Time {
	if r.artifact == nil {
		return r.job.Completed
	}
	return r.artifact.Created
}

// artifactID is 0 if a job stands for the report.
func (r *report) artifactID() int64 {
	if r.artifact == nil {
		return 0
	}
	return r.artifact.ID
}

// knownExecutions counts the tests that it shows. A log names only the misses.
func (r *report) knownExecutions() int {
	if r.artifact == nil {
		return len(r.misses)
	}
	return max(r.artifact.Executions(), len(r.misses))
}

func (l *lane) add(r *report) {
	l.workflow = r.Run.Workflow
	r.slot = len(l.reports)
	l.reports = collect.Append(l.reports, r)
	l.orders = collect.Append(l.orders, int32(r.order))
	if r.opening && !r.standIn && r.Run.OnDefault && r.firstOfItsRun() {
		l.defaultTimes = append(l.defaultTimes, r.Run.Created)
	}
}

// reportedOnDefault lists when the lane reported on the default branch within a span.
func (l *lane) reportedOnDefault(span utc.Span) []utc.Time {
	return history.Within(l.defaultTimes, span, func(t utc.Time) utc.Time { return t })
}

// firstOfItsRun reports whether the run has no earlier report in this lane.
func (r *report) firstOfItsRun() bool {
	return r.slot == 0 || r.lane.reports[r.slot-1].Run != r.Run
}

// reruns lists the reports that later attempts of the run made in this lane.
func (r *report) reruns() []*report {
	var later []*report
	for _, next := range r.lane.reports[r.slot+1:] {
		if next.Run != r.Run {
			break
		}
		if !next.opening {
			later = append(later, next)
		}
	}
	return later
}

func reportsWithin(all []*report, span utc.Span) []*report {
	return history.Within(all, span, func(r *report) utc.Time { return r.Run.Created })
}
