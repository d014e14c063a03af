package verdict

import (
	"slices"

	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/data"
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
	f.Green += stats.One(green)
}

func (f *FirstAttempts) estimate() { f.Rate = stats.Rate(f.Green, f.Judged) }

// Group is the runs of one event, cohort or workflow.
type Group struct {
	Colours
	FirstAttempts
	Reruns int `json:"reruns"`
	// Tests is the first-attempt pass rate of the executions in these runs.
	Tests              stats.Estimate `json:"tests"`
	executions, passed int
}

func (g *Group) addRun(r *history.Run) {
	g.Colours.add(r.Colour())
	if r.Judged() {
		g.FirstAttempts.add(r.FirstAttemptGreen())
	}
	g.Reruns += len(r.Reruns())
	executions, passed := r.Tests()
	g.executions, g.passed = g.executions+executions, g.passed+passed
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
	// Inferred is set if GitHub says cancelled, as it does for timeout-minutes.
	Inferred bool `json:"inferred"`
}

// Runs is the record's figures about runs.
type Runs struct {
	Colours
	Reruns     int               `json:"reruns"`
	ByEvent    map[string]*Group `json:"by_event"`
	ByCohort   map[string]*Group `json:"by_cohort"`
	ByWorkflow map[string]*Group `json:"by_workflow"`
	Daily      []DayColours      `json:"daily"`
	Timeouts   []Timeout         `json:"timeouts"`
}

// JudgeRuns counts the runs of a window.
func JudgeRuns(runs history.Runs) Runs {
	out := Runs{ByEvent: map[string]*Group{}, ByCohort: map[string]*Group{}, ByWorkflow: map[string]*Group{}, Timeouts: timeouts(runs)}
	calendar := runs.Calendar()
	for _, day := range calendar {
		out.Daily = append(out.Daily, DayColours{Day: day})
	}
	for _, r := range runs {
		out.add(r.Colour())
		out.Daily[calendar.Index(r.Created)].add(r.Colour())
		out.Reruns += len(r.Reruns())
		collect.Entry(out.ByEvent, r.Event).addRun(r)
		collect.Entry(out.ByCohort, r.Cohort).addRun(r)
		collect.Entry(out.ByWorkflow, r.Workflow).addRun(r)
	}
	for _, groups := range []map[string]*Group{out.ByEvent, out.ByCohort, out.ByWorkflow} {
		for _, g := range groups {
			g.estimate()
			g.Tests = stats.Rate(g.passed, g.executions)
		}
	}
	return out
}

// A timeout is set in whole minutes, and the runner takes a while to stop.
const timeoutSlack = 30 * utc.Second

// timeouts takes a cancelled job for timed out if it ended just after a whole number of minutes,
// had run longer than any success of that job, and no other job's failure can have stopped it.
func timeouts(runs history.Runs) []Timeout {
	longest := map[[2]string]float64{}
	for _, r := range runs {
		for _, a := range r.Attempts {
			for _, j := range a.Jobs {
				if key := [2]string{r.Workflow, j.Name}; j.Succeeded() {
					longest[key] = max(longest[key], j.Seconds())
				}
			}
		}
	}
	var found []Timeout
	for _, r := range runs {
		for _, a := range r.Attempts {
			for _, j := range a.Jobs {
				if !j.Ran() || j.Conclusion != data.TimedOut && j.Conclusion != data.Cancelled {
					continue
				}
				usual, known := longest[[2]string{r.Workflow, j.Name}]
				took := j.Completed - j.Started
				inferred := j.Conclusion == data.Cancelled && took >= utc.Minute && took%utc.Minute <= timeoutSlack &&
					(known && j.Seconds() > usual || took >= 6*utc.Hour) &&
					!slices.ContainsFunc(a.Jobs, func(other *history.Job) bool {
						return other.Failed() && other.Completed <= j.Completed && j.Completed-other.Completed < 2*utc.Minute
					})
				if inferred || j.Conclusion == data.TimedOut {
					found = append(found, Timeout{r.ID, r.Created, r.Workflow, j.Name, j.Seconds(), inferred})
				}
			}
		}
	}
	return found
}
