// Package failures says why jobs failed: by kind, by cause, and for one run, whose failure each is.
package failures

import (
	"almanac/analyze/history"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/joblog"
	"almanac/internal/utc"
)

// Failures is the record's figures about the jobs that failed, timed out or never got a runner.
type Failures struct {
	Jobs int `json:"jobs"`
	// Infrastructure counts those of the kinds network, disk, memory and runner.
	Infrastructure int `json:"infrastructure"`
	// LogsPending counts those whose logs a harvest is still to fetch. Their kind is unknown until then.
	LogsPending int                    `json:"logs_pending"`
	ByKind      map[joblog.Kind]*Total `json:"by_kind"`
	Daily       []Day                  `json:"daily"`
	Groups      []*Group               `json:"groups"` // most jobs first
}

// Total is some failed jobs, and their time on runners.
type Total struct {
	Jobs    int     `json:"jobs"`
	Seconds float64 `json:"seconds"`
}

func (t *Total) add(j *history.Job) {
	t.Jobs++
	if j.Ran() {
		t.Seconds += j.Seconds()
	}
}

// Day is the failed jobs of one day's runs.
type Day struct {
	Day    utc.Time            `json:"day"`
	ByKind map[joblog.Kind]int `json:"by_kind"`
}

// Judge describes the failures of the counted runs.
func Judge(v history.View) Failures {
	all := v.Counted.Failures()
	v.ExplainAll(all)
	out := Failures{Jobs: len(all), ByKind: map[joblog.Kind]*Total{}, Groups: findGroups(v, all)}
	calendar := v.Counted.Calendar()
	for _, day := range calendar {
		out.Daily = append(out.Daily, Day{Day: day, ByKind: map[joblog.Kind]int{}})
	}
	for _, f := range all {
		kind := v.Cause(f.Job).Kind
		collect.Entry(out.ByKind, kind).add(f.Job)
		out.Daily[calendar.Index(f.Run.Created)].ByKind[kind]++
		if kind.Infrastructure() {
			out.Infrastructure++
		}
		if f.Job.LogState() == data.LogPending {
			out.LogsPending++
		}
	}
	return out
}
