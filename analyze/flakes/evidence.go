package flakes

import (
	"slices"

	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

const (
	// Detailed is how many tests have their evidence in the record, and so a page. It bounds the site.
	Detailed = 3000
	// detailedInMass is the same for the tests that missed only in mass failures. They come last, with little to show.
	detailedInMass = 200

	gridRuns  = 48
	gridLanes = 16
)

// Evidence is what a test's page shows.
type Evidence struct {
	// Executions and Misses go by the days of Flakes.Daily.
	Executions []int `json:"daily_executions"`
	Misses     []int `json:"daily_misses"`
	// Runs are the columns of the grid, oldest first.
	Runs         []int64   `json:"grid_runs"`
	Grid         []GridRow `json:"grid"`
	RecentMisses []Miss    `json:"recent_misses"` // newest first
}

// GridRow has a letter for each run: p passed, y flaky, f failed, or a space.
type GridRow struct {
	Lane     string `json:"lane"`
	Outcomes string `json:"outcomes"`
}

var gridLetters = [...]byte{absent: ' ', passed: 'p', flaky: 'y', failed: 'f'}

// Miss is one missed execution.
type Miss struct {
	RunID   int64        `json:"run_id"`
	At      utc.Time     `json:"at"`
	SHA     string       `json:"sha"`
	Branch  string       `json:"branch"`
	Fork    bool         `json:"fork,omitzero"`
	Mass    bool         `json:"mass_failure,omitzero"`
	Lane    string       `json:"lane"`
	Outcome data.Outcome `json:"outcome"`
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
		t.Evidence = &Evidence{RecentMisses: recentMisses(counted)}
		t.Evidence.countDays(counted, calendar)
		t.Evidence.drawGrid(counted)
	})
}

func ratesByCohort(counted timeline) map[string]stats.Estimate {
	passes := map[string]*stats.Tally{}
	for _, e := range counted {
		tally := collect.Entry(passes, e.Run.Cohort)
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

func recentMisses(counted timeline) []Miss {
	var misses []Miss
	for _, e := range slices.Backward(counted) {
		if len(misses) == idsKept {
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
			Fork:    e.Run.Fork,
			Mass:    e.mass,
			Lane:    e.Lane,
			Outcome: data.TestFailed,
		}
		if e.outcome == flaky {
			m.Outcome = data.TestFlaky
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
		if len(ev.Runs) == 0 || ev.Runs[len(ev.Runs)-1] != e.RunID {
			if len(ev.Runs) == gridRuns {
				break
			}
			ev.Runs = append(ev.Runs, e.RunID)
		}
		cell := &collect.Entry(newestFirst, e.Lane)[len(ev.Runs)-1]
		*cell = max(*cell, e.outcome)
		count := misses[e.Lane]
		if e.missed() {
			count++
		}
		misses[e.Lane] = count
	}
	slices.Reverse(ev.Runs)
	for _, lane := range collect.Distinct(collect.First(collect.Commonest(misses), gridLanes)) {
		letters := collect.Map(newestFirst[lane][:len(ev.Runs)], func(o outcome) byte { return gridLetters[o] })
		slices.Reverse(letters)
		ev.Grid = append(ev.Grid, GridRow{Lane: lane, Outcomes: string(letters)})
	}
}
