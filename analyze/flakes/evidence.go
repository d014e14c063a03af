package flakes

import (
	"slices"

	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/data"
	"almanac/internal/clean"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

const (
	// Detailed is how many tests have their evidence in the record, and so a page. It bounds the site.
	Detailed = 3000
	// detailedInMass is the same for the tests that missed only in mass failures. They come last, with little to show.
	detailedInMass = 200

	// The first few tests list many of their misses, and the others idsKept.
	testsWithManyMisses = 200
	manyMisses          = 100
	longestMessage      = 400 // bytes

	gridRuns  = 48
	gridLanes = 16
)

// Evidence is what a test's page shows.
type Evidence struct {
	// Executions and Misses go by the days of Flakes.Daily.
	Executions []int `json:"daily_executions"`
	Misses     []int `json:"daily_misses"`
	// Runs are the columns of the grid, oldest first, and RunTimes is when each was created.
	Runs         []int64    `json:"grid_runs"`
	RunTimes     []utc.Time `json:"grid_times"`
	Grid         []GridRow  `json:"grid"`
	RecentMisses []Miss     `json:"recent_misses"` // newest first
}

// GridRow has a letter for each run: p passed, y flaky, f failed, or a space.
type GridRow struct {
	Lane     string `json:"lane"`
	Outcomes string `json:"outcomes"`
}

var gridLetters = [...]byte{absent: ' ', passed: 'p', flaky: 'y', failed: 'f'}

// Miss is one missed execution.
type Miss struct {
	RunID  int64    `json:"run_id"`
	At     utc.Time `json:"at"`
	SHA    string   `json:"sha"`
	Branch string   `json:"branch"`
	Fork   bool     `json:"fork,omitzero"`
	Mass   bool     `json:"mass_failure,omitzero"`
	// Excused is set if the miss was the infrastructure's.
	Excused bool         `json:"infrastructure,omitzero"`
	Pull    int          `json:"pull,omitzero"`
	Lane    string       `json:"lane"`
	Outcome data.Outcome `json:"outcome"`
	Message string       `json:"message"` // only the start of a long one
}

// addEvidence gives the first of the tests, which must be worst first, what their pages show.
func (j *judge) addEvidence(tests []*Test) {
	var detailed []*Test
	for i, t := range collect.First(tests, Detailed) {
		if i < detailedInMass || !t.onlyInMassFailures() {
			detailed = append(detailed, t)
		}
	}
	calendar := j.view.Counted.Calendar()
	j.eachTest(detailed, func(t *Test, all timeline, w *workspace) {
		counted := w.counted(all, j.view)
		t.ByCohort = ratesByCohort(counted)
		most := idsKept
		if slices.Contains(collect.First(detailed, testsWithManyMisses), t) {
			most = manyMisses
		}
		t.Evidence = &Evidence{RecentMisses: t.recentMisses(counted, most)}
		t.Evidence.countDays(counted, calendar)
		t.Evidence.drawGrid(counted)
	})
}

func ratesByCohort(counted timeline) map[string]stats.Estimate {
	passes := map[string]*stats.Tally{}
	var tally *stats.Tally
	for i, e := range counted {
		if i == 0 || e.Run.Cohort != counted[i-1].Run.Cohort {
			tally = collect.Entry(passes, e.Run.Cohort)
		}
		tally.Trials++
		if !e.missed() {
			tally.Events++
		}
	}
	rates := map[string]stats.Estimate{}
	for cohort, tally := range passes {
		rates[cohort] = stats.Rate(tally.Events, tally.Trials)
	}
	return rates
}

func (t *Test) recentMisses(counted timeline, most int) []Miss {
	// A test that ran twice in a report can have missed twice in it.
	messages := map[*report][]string{}
	for _, m := range t.misses {
		messages[m.report] = append(messages[m.report], m.message)
	}
	var misses []Miss
	for _, e := range slices.Backward(counted) {
		if len(misses) == most {
			break
		}
		if !e.missed() {
			continue
		}
		m := Miss{
			RunID:   e.Run.ID,
			At:      e.Run.Created,
			SHA:     e.Run.SHA,
			Branch:  e.Run.Branch,
			Fork:    e.is(ofFork),
			Mass:    e.mass,
			Excused: e.is(excused),
			Pull:    e.Run.PullNumber,
			Lane:    e.lane.name,
			Outcome: data.TestFailed,
		}
		if e.outcome == flaky {
			m.Outcome = data.TestFlaky
		}
		if left := messages[e.report]; len(left) > 0 {
			m.Message = clean.Cut(left[len(left)-1], longestMessage)
			messages[e.report] = left[:len(left)-1]
		}
		misses = append(misses, m)
	}
	return misses
}

func (ev *Evidence) countDays(counted timeline, calendar history.Calendar) {
	ev.Executions = make([]int, len(calendar))
	ev.Misses = make([]int, len(calendar))
	for _, e := range counted {
		day := calendar.Index(e.Run.Created)
		ev.Executions[day]++
		if e.missed() {
			ev.Misses[day]++
		}
	}
}

// drawGrid shows the newest runs in the lanes that missed most. A test that ran twice in a cell shows its worse
// outcome.
func (ev *Evidence) drawGrid(counted timeline) {
	newestFirst := map[string]*[gridRuns]outcome{}
	misses := map[string]int{}
	for _, e := range slices.Backward(counted) {
		if len(ev.Runs) == 0 || ev.Runs[len(ev.Runs)-1] != e.Run.ID {
			if len(ev.Runs) == gridRuns {
				break
			}
			ev.Runs = append(ev.Runs, e.Run.ID)
			ev.RunTimes = append(ev.RunTimes, e.Run.Created)
		}
		cell := &collect.Entry(newestFirst, e.lane.name)[len(ev.Runs)-1]
		*cell = max(*cell, e.outcome)
		count := misses[e.lane.name]
		if e.missed() {
			count++
		}
		misses[e.lane.name] = count
	}
	slices.Reverse(ev.Runs)
	slices.Reverse(ev.RunTimes)
	for _, lane := range collect.Distinct(collect.First(collect.Commonest(misses), gridLanes)) {
		letters := collect.Map(newestFirst[lane][:len(ev.Runs)], func(o outcome) byte { return gridLetters[o] })
		slices.Reverse(letters)
		ev.Grid = append(ev.Grid, GridRow{Lane: lane, Outcomes: string(letters)})
	}
}
