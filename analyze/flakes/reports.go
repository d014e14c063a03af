package flakes

import (
	"cmp"
	"slices"
	"strings"

	"almanac/analyze/history"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// report is an artifact with tests, from a completed attempt.
type report struct {
	*history.Artifact
	lane    *lane
	order   int  // its index among all reports
	slot    int  // its index among its lane's reports
	opening bool // it is of its run's opening attempt
	counted bool // its run is in the window, and passes the filter
	misses  []miss
	// mass is set if it is a mass failure, which says little about any one test.
	mass bool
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

// reports is the reports of some span, in order of run, lane name and attempt.
type reports struct {
	all   []*report
	byID  map[int64]*report
	lanes []*lane // by name
}

func findReports(v history.View, span utc.Span) *reports {
	rs := &reports{byID: map[int64]*report{}}
	for _, run := range v.Runs.Within(span) {
		rs.all = append(rs.all, reportsOf(run, v.Counts(run))...)
	}
	lanes := map[string]*lane{}
	for i, r := range rs.all {
		r.order = i
		rs.byID[r.ID] = r
		collect.Entry(lanes, r.Lane).add(r)
	}
	for i, name := range collect.SortedKeys(lanes) {
		lanes[name].number = i
		rs.lanes = append(rs.lanes, lanes[name])
	}
	return rs
}

func reportsOf(run *history.Run, counted bool) []*report {
	opening, _ := run.Opening()
	if opening == nil {
		return nil
	}
	var found []*report
	for _, a := range run.Artifacts {
		if a.HasTests() && a.Attempt.Done() && a.Attempt.Number >= opening.Number {
			found = append(found, &report{Artifact: a, opening: a.Attempt == opening, counted: counted})
		}
	}
	slices.SortFunc(found, func(a, b *report) int {
		return cmp.Or(
			strings.Compare(a.Lane, b.Lane),
			cmp.Compare(a.Attempt.Number, b.Attempt.Number),
			cmp.Compare(a.Created, b.Created),
			cmp.Compare(a.ID, b.ID),
		)
	})
	return found
}

func (l *lane) add(r *report) {
	l.name = r.Lane
	l.workflow = r.Run.Workflow
	r.lane = l
	r.slot = len(l.reports)
	l.reports = append(l.reports, r)
	if r.opening && r.Run.OnDefault && r.firstOfItsRun() {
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
