package verdict

import (
	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// Colours counts runs by colour.
type Colours struct {
	Total     int `json:"total"`
	Green     int `json:"green"`
	Yellow    int `json:"yellow"`
	Red       int `json:"red"`
	Cancelled int `json:"cancelled"`
	Running   int `json:"running"`
	Other     int `json:"other"`
}

func (c *Colours) add(colour history.Colour) {
	c.Total++
	switch colour {
	case history.Green:
		c.Green++
	case history.Yellow:
		c.Yellow++
	case history.Red:
		c.Red++
	case history.Cancelled:
		c.Cancelled++
	case history.Running:
		c.Running++
	case history.Other:
		c.Other++
	}
}

// FirstAttempts counts what was judged, and what of that was green at the first attempt.
type FirstAttempts struct {
	Judged int            `json:"judged"`
	Green  int            `json:"first_attempt_green"`
	Rate   stats.Estimate `json:"rate"`
}

func (f *FirstAttempts) add(green bool) {
	f.Judged++
	if green {
		f.Green++
	}
}

func (f *FirstAttempts) estimate() {
	f.Rate = stats.Rate(f.Green, f.Judged)
}

// Group is the runs of one event, cohort or workflow.
type Group struct {
	Colours
	FirstAttempts
	Reruns int `json:"reruns"`
	// Tests is the first-attempt pass rate of the executions in these runs.
	Tests stats.Estimate `json:"tests"`

	passes stats.Tally
}

// GroupRuns counts the runs under the name that each is given.
func GroupRuns(runs history.Runs, nameOf func(*history.Run) string) map[string]*Group {
	groups := map[string]*Group{}
	for _, r := range runs {
		g := collect.Entry(groups, nameOf(r))
		g.Colours.add(r.Colour())
		if r.Judged() {
			g.FirstAttempts.add(r.FirstAttemptGreen())
		}
		g.Reruns += len(r.Reruns())
		executions, passed := r.Tests()
		g.passes.Trials += executions
		g.passes.Events += passed
	}
	for _, g := range groups {
		g.estimate()
		g.Tests = stats.Rate(g.passes.Events, g.passes.Trials)
	}
	return groups
}

// DayColours is the runs of one day.
type DayColours struct {
	Day utc.Time `json:"day"`
	Colours
}

// Timeout is a job that ran out of time.
type Timeout struct {
	RunID    int64    `json:"run_id"`
	At       utc.Time `json:"at"`
	Workflow string   `json:"workflow"`
	Job      string   `json:"job"`
	Seconds  float64  `json:"seconds"`
	// Inferred is set if only its times say so, as it has no annotations.
	Inferred bool `json:"inferred"`
}

// Runs is the record's figures about runs.
type Runs struct {
	Colours
	Reruns     int               `json:"reruns"`
	ByEvent    map[string]*Group `json:"by_event"`
	ByCohort   map[string]*Group `json:"by_cohort"`
	ByWorkflow map[string]*Group `json:"by_workflow"`
	ByJob      []*JobOutcomes    `json:"by_job"` // most failures first
	Daily      []DayColours      `json:"daily"`
	Timeouts   []Timeout         `json:"timeouts"`
}

// JudgeRuns counts the runs of a window.
func JudgeRuns(runs history.Runs) Runs {
	out := Runs{
		ByEvent:    GroupRuns(runs, func(r *history.Run) string { return r.Event }),
		ByCohort:   GroupRuns(runs, func(r *history.Run) string { return r.Cohort }),
		ByWorkflow: GroupRuns(runs, func(r *history.Run) string { return r.Workflow }),
		ByJob:      countJobs(runs),
		Timeouts:   listTimeouts(runs),
	}
	calendar := runs.Calendar()
	for _, day := range calendar {
		out.Daily = append(out.Daily, DayColours{Day: day})
	}
	for _, r := range runs {
		out.add(r.Colour())
		out.Daily[calendar.Index(r.Created)].add(r.Colour())
		out.Reruns += len(r.Reruns())
	}
	return out
}

func listTimeouts(runs history.Runs) []Timeout {
	var timeouts []Timeout
	for r, j := range runs.Jobs() {
		if j.TimedOut() {
			timeouts = append(timeouts, Timeout{
				RunID:    r.ID,
				At:       r.Created,
				Workflow: r.Workflow,
				Job:      j.Name,
				Seconds:  j.Seconds(),
				Inferred: j.Timeout == history.TimeoutInferred,
			})
		}
	}
	return timeouts
}
