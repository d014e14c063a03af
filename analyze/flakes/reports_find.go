package flakes

import (
	"cmp"
	"slices"
	"strings"

	"almanac/analyze/history"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// reportFinder gathers reports side by side in memory, as a busy repository has tens of thousands.
type reportFinder struct {
	view  history.View
	found []report
	lanes map[string]*lane
	// logLanes has the lane that stands for each job of which some log names a test.
	logLanes map[history.JobRef]*lane
}

func findReports(v history.View, span utc.Span) *reports {
	runs := v.Runs.Within(span)
	f := &reportFinder{view: v, lanes: map[string]*lane{}}
	f.findLogLanes(runs)
	uploads := countUploads(runs)
	f.found = make([]report, 0, uploads+f.countJobsWithLanes(runs))
	for _, run := range runs {
		f.addRun(run)
	}

	rs := &reports{all: make([]*report, len(f.found)), byID: make(map[int64]*report, uploads)}
	for i := range f.found {
		r := &f.found[i]
		rs.all[i] = r
		r.order = i
		r.counted = v.Counts(r.Run)
		if r.artifact != nil {
			rs.byID[r.artifact.ID] = r
		}
		r.lane.add(r)
	}
	for _, name := range collect.SortedKeys(f.lanes) {
		if l := f.lanes[name]; len(l.reports) > 0 {
			l.number = laneNumber(len(rs.lanes))
			rs.lanes = append(rs.lanes, l)
		}
	}
	rs.executions = collect.Map(rs.all, executionIn)
	return rs
}

func (f *reportFinder) laneNamed(name string) *lane {
	l := collect.Entry(f.lanes, name)
	l.name = name
	return l
}

func countUploads(runs history.Runs) int {
	count := 0
	for _, run := range runs {
		count += collect.Count(run.Artifacts, (*history.Artifact).HasTests)
	}
	return count
}

func (f *reportFinder) countJobsWithLanes(runs history.Runs) int {
	if len(f.logLanes) == 0 {
		return 0
	}
	count := 0
	for _, job := range runs.Jobs() {
		if f.logLanes[job.Ref] != nil {
			count++
		}
	}
	return count
}

func (f *reportFinder) addRun(run *history.Run) {
	opening, _ := run.Opening()
	if opening == nil {
		return
	}
	first := len(f.found)
	f.addUploads(run, opening)
	if len(f.logLanes) == 0 {
		return
	}
	uploads := f.found[first:]
	for i := range uploads {
		if uploads[i].replacesLost {
			f.addStandIn(&uploads[i])
		}
	}
	f.addJobs(run, opening)
	slices.SortStableFunc(f.found[first:], byLaneAndTime)
}

func (f *reportFinder) addUploads(run *history.Run, opening *history.Attempt) {
	first := len(f.found)
	for _, a := range run.Artifacts {
		if a.HasTests() && a.Attempt.Done() && a.Attempt.Number >= opening.Number {
			r := report{Run: run, attempt: a.Attempt, artifact: a, lane: f.laneNamed(a.Lane)}
			r.opening = a.Attempt == opening
			f.found = append(f.found, r)
		}
	}
	uploads := f.found[first:]
	slices.SortFunc(uploads, byLaneAndTime)
	for i := range uploads {
		r := &uploads[i]
		if r.opening || i > 0 && uploads[i-1].lane == r.lane {
			continue
		}
		// The opening attempt's may only have been set aside, as a copy of another lane's.
		setAside := func(a *history.Artifact) bool { return a.Copy && a.Lane == r.lane.name }
		r.replacesLost = !slices.ContainsFunc(opening.Artifacts, setAside)
	}
}

func byLaneAndTime(a, b report) int {
	if a.lane != b.lane {
		return strings.Compare(a.lane.name, b.lane.name)
	}
	return cmp.Or(
		cmp.Compare(a.attempt.Number, b.attempt.Number),
		cmp.Compare(a.made(), b.made()),
		cmp.Compare(a.artifactID(), b.artifactID()),
	)
}
