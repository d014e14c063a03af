package flakes

import (
	"cmp"
	"slices"
	"strings"

	"almanac/analyze/history"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// report is an artifact with tests from a completed attempt, or a job that stands for one.
type report struct {
	*history.Artifact
	// Run is the artifact's own. It is repeated here as every pass over a timeline reads it, and little else.
	Run    *history.Run
	lane   *lane
	order  int // its index among all reports
	slot   int // its index among its lane's reports
	misses []miss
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
	number   int // its index among the lanes
	workflow string
	reports  []*report
	// defaultTimes has the creation time of each default-branch run in whose opening attempt it reported.
	defaultTimes []utc.Time
}

// laneSet goes by the lanes' numbers. It is asked about each execution, for which a map is too slow.
type laneSet []bool

func (s *laneSet) has(l *lane) bool {
	return l.number < len(*s) && (*s)[l.number]
}

func (s *laneSet) add(l *lane) {
	if lacking := l.number + 1 - len(*s); lacking > 0 {
		*s = append(*s, make(laneSet, lacking)...)
	}
	(*s)[l.number] = true
}

func (s *laneSet) remove(l *lane) {
	if s.has(l) {
		(*s)[l.number] = false
	}
}

// reports is the reports of some span, in order of run, lane name and attempt.
type reports struct {
	all   []*report
	byID  map[int64]*report
	lanes []*lane // by name
}

func findReports(v history.View, span utc.Span) *reports {
	rs := &reports{}
	runs := v.Runs.Within(span)
	loggedJobs := jobsThatNameTests(v, runs)
	for _, run := range runs {
		rs.all = append(rs.all, reportsOf(v, run, loggedJobs)...)
	}
	rs.byID = make(map[int64]*report, len(rs.all))
	lanes := map[string]*lane{}
	for i, r := range rs.all {
		r.order = i
		r.counted = v.Counts(r.Run)
		if r.job == nil {
			rs.byID[r.ID] = r
		}
		collect.Entry(lanes, r.Lane).add(r)
	}
	for i, name := range collect.SortedKeys(lanes) {
		lanes[name].number = i
		rs.lanes = append(rs.lanes, lanes[name])
	}
	return rs
}

func reportsOf(v history.View, run *history.Run, loggedJobs logLanes) []*report {
	opening, _ := run.Opening()
	if opening == nil {
		return nil
	}
	found := uploadedReports(run, opening)
	if len(loggedJobs) == 0 {
		return found
	}
	for _, lost := range collect.Filter(found, func(r *report) bool { return r.replacesLost }) {
		if standIn := standInFor(v, lost); standIn != nil {
			found = append(found, standIn)
		}
	}
	found = append(found, jobReports(v, run, loggedJobs)...)
	slices.SortStableFunc(found, byLaneAndTime)
	return found
}

func uploadedReports(run *history.Run, opening *history.Attempt) []*report {
	found := make([]*report, 0, len(run.Artifacts))
	for _, a := range run.Artifacts {
		if a.HasTests() && a.Attempt.Done() && a.Attempt.Number >= opening.Number {
			found = append(found, &report{Artifact: a, Run: run, opening: a.Attempt == opening})
		}
	}
	slices.SortFunc(found, byLaneAndTime)
	for i, r := range found {
		if r.opening || i > 0 && found[i-1].Lane == r.Lane {
			continue
		}
		// The opening attempt's may only have been set aside, as a copy of another lane's.
		setAside := func(a *history.Artifact) bool { return a.Copy && a.Lane == r.Lane }
		r.replacesLost = !slices.ContainsFunc(opening.Artifacts, setAside)
	}
	return found
}

func byLaneAndTime(a, b *report) int {
	return cmp.Or(
		strings.Compare(a.Lane, b.Lane),
		cmp.Compare(a.Attempt.Number, b.Attempt.Number),
		cmp.Compare(a.Created, b.Created),
		cmp.Compare(a.ID, b.ID),
	)
}

func (l *lane) add(r *report) {
	l.name = r.Lane
	l.workflow = r.Run.Workflow
	r.lane = l
	r.slot = len(l.reports)
	l.reports = append(l.reports, r)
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
