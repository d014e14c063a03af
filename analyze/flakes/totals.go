package flakes

import (
	"strings"

	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// Day is the executions of one day's runs.
type Day struct {
	Day        utc.Time `json:"day"`
	Executions int      `json:"executions"`
	Flaky      int      `json:"flaky"`
	Failed     int      `json:"failed"`
	// WorstRun has the day's report with the most misses. It is 0 if none has one.
	WorstRun int64 `json:"worst_run,omitzero"`
}

// count adds up the counted reports, by day and in all. recovered has a report for each failure that a re-run passed.
func (f *Flakes) count(counted, recovered []*report, calendar history.Calendar) {
	for _, day := range calendar {
		f.Daily = append(f.Daily, Day{Day: day})
	}
	dayOf := func(r *report) *Day { return &f.Daily[calendar.Index(r.Run.Created)] }
	mostMisses := map[*Day]int{}
	for _, r := range counted {
		if r.opening {
			day := dayOf(r)
			if misses := int(r.artifact.Flaky + r.artifact.Failed); misses > mostMisses[day] {
				mostMisses[day] = misses
				day.WorstRun = r.Run.ID
			}
			day.Executions += r.artifact.Executions()
			day.Flaky += int(r.artifact.Flaky)
			day.Failed += int(r.artifact.Failed)
		}
	}
	for _, r := range recovered {
		dayOf(r).Failed--
		dayOf(r).Flaky++
	}
	for _, day := range f.Daily {
		f.Executions += day.Executions
		f.Flaky += day.Flaky
		f.Failed += day.Failed
	}
	f.Passed = f.Executions - f.Flaky - f.Failed
	f.Rate = stats.Rate(f.Passed, f.Executions)
}

// laneDoubts is what may hide some of a lane's misses.
type laneDoubts struct {
	lostReports int
	// hidingProducer writes a retried pass as a plain pass, unless showsRetries proves that it was set up not to.
	hidingProducer string
	showsRetries   bool
}

func (d *laneDoubts) reason() string {
	var reasons []string
	if d.hidingProducer != "" && !d.showsRetries {
		reasons = append(reasons, d.hidingProducer+" reports can show a retried pass as a plain pass")
	}
	if d.lostReports > 0 {
		reasons = append(reasons, "the first attempt's report is missing in "+words.Count(d.lostReports, "run"))
	}
	return strings.Join(reasons, "; ")
}

// findUpperBounds says, by lane, why its pass rates are only upper bounds. It also counts the times that a run has a
// lane's reports only from later attempts.
func findUpperBounds(runs history.Runs, counted []*report) (reasons map[string]string, withoutFirstAttempt int) {
	doubts := map[string]*laneDoubts{}
	for _, r := range counted {
		if doubts[r.lane.name] == nil {
			doubts[r.lane.name] = &laneDoubts{}
		}
		d := doubts[r.lane.name]
		if r.replacesLost {
			withoutFirstAttempt++
			d.lostReports++
		}
		if r.artifact.HidesRetries != "" {
			d.hidingProducer = r.artifact.HidesRetries
		}
		if r.artifact.Flaky > 0 {
			d.showsRetries = true
		}
	}
	for _, r := range runs {
		opening, later := r.Opening()
		if opening == nil || len(later) > 0 {
			continue
		}
		for _, a := range opening.Artifacts {
			if d := doubts[a.Lane]; d != nil && a.Missing() {
				d.lostReports++
			}
		}
	}
	reasons = map[string]string{}
	for lane, d := range doubts {
		if reason := d.reason(); reason != "" {
			reasons[lane] = reason
		}
	}
	return reasons, withoutFirstAttempt
}
