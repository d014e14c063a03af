package flakes

import (
	"cmp"
	"fmt"
	"slices"

	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// Harm is what a test or a job cost over the window. A run's cost is shared among all that caused its re-run.
type Harm struct {
	RerunSeconds float64 `json:"rerun_seconds"` // of runners
	Pulls        int     `json:"pull_requests"`
	WaitSeconds  float64 `json:"wait_seconds"` // from the red attempt's end to the last one's
	// Score is the mean of its shares in the three totals.
	Score float64 `json:"score"`
	pulls map[int]bool
	runs  []*history.Run // that it made someone re-run
}

func (h *Harm) hit(r *history.Run, rerun bool) {
	if r.PullNumber != 0 {
		if h.pulls == nil {
			h.pulls = map[int]bool{}
		}
		h.pulls[r.PullNumber] = true
		h.Pulls = len(h.pulls)
	}
	if rerun && (len(h.runs) == 0 || h.runs[len(h.runs)-1] != r) {
		h.runs = append(h.runs, r)
	}
}

// Job is a job that failed, and then passed on a re-run of the same commit.
type Job struct {
	Workflow string         `json:"workflow"`
	Job      string         `json:"job"`
	Runs     int            `json:"runs"`
	Flaky    int            `json:"flaky"`
	Rate     stats.Estimate `json:"rate"`
	Steps    map[string]int `json:"steps"` // those that failed
	RunIDs   []int64        `json:"run_ids"`
	// Harm counts only the runs that no flaky test explains.
	Harm     Harm           `json:"harm"`
	ownSteps map[string]int // that failed in those runs
}

func findJobs(runs history.Runs, explained map[*history.Run]bool) []*Job {
	jobs := map[[2]string]*Job{}
	var found []*Job
	for _, r := range runs {
		opening, later := r.Opening()
		if opening == nil {
			continue
		}
		recovered := map[string]bool{}
		for _, a := range later {
			for _, j := range a.Jobs {
				recovered[j.Name] = recovered[j.Name] || j.Succeeded()
			}
		}
		for _, j := range opening.Jobs {
			if !j.Ran() || !j.Failed() && !j.Succeeded() {
				continue
			}
			job := collect.Entry(jobs, [2]string{r.Workflow, j.Name})
			if job.Runs++; j.Succeeded() || !recovered[j.Name] {
				continue
			}
			if job.Flaky++; job.Flaky == 1 {
				job.Workflow, job.Job, job.Steps, job.ownSteps = r.Workflow, j.Name, map[string]int{}, map[string]int{}
				found = append(found, job)
			}
			job.RunIDs = append(job.RunIDs, r.ID)
			if i := slices.IndexFunc(j.Steps, func(s history.Step) bool { return s.Failed }); i >= 0 {
				job.Steps[j.Steps[i].Name]++
				job.ownSteps[j.Steps[i].Name] += stats.One(!explained[r])
			}
			if !explained[r] {
				job.Harm.hit(r, true)
			}
		}
	}
	for _, job := range found {
		job.Rate = stats.Rate(job.Flaky, job.Runs)
	}
	slices.SortStableFunc(found, func(a, b *Job) int { return cmp.Compare(b.Flaky, a.Flaky) })
	return found
}

func weigh(harms []*Harm) {
	culprits := map[*history.Run]float64{}
	for _, h := range harms {
		for _, r := range h.runs {
			culprits[r]++
		}
	}
	costs := make(map[*history.Run][2]float64, len(culprits))
	for r, n := range culprits {
		if opening, later := r.Opening(); len(later) > 0 {
			costs[r] = [2]float64{history.JobSeconds(later) / n, max(r.Latest().End()-opening.End(), 0).Seconds() / n}
		}
	}
	var total Harm
	for _, h := range harms {
		for _, r := range h.runs {
			h.RerunSeconds, h.WaitSeconds = h.RerunSeconds+costs[r][0], h.WaitSeconds+costs[r][1]
		}
		total.RerunSeconds, total.WaitSeconds, total.Pulls = total.RerunSeconds+h.RerunSeconds, total.WaitSeconds+h.WaitSeconds, total.Pulls+h.Pulls
	}
	for _, h := range harms {
		h.Score = (h.RerunSeconds/max(total.RerunSeconds, 1) + h.WaitSeconds/max(total.WaitSeconds, 1) + float64(h.Pulls)/float64(max(total.Pulls, 1))) / 3
	}
}

// Fix is an entry of the one list of what to fix.
type Fix struct {
	Kind        string `json:"kind"` // test or job
	Name        string `json:"name"`
	State       State  `json:"state"`
	Explanation string `json:"explanation"`
	Harm        Harm   `json:"harm"`
}

const fixesKept = 100

// rank sorts the tests worst first, and lists what to fix: what is broken now, and then by harm.
func rank(tests []*Test, jobs []*Job) []Fix {
	slices.SortFunc(tests, func(a, b *Test) int {
		return cmp.Or(
			cmp.Compare(stats.One(a.setApart), stats.One(b.setApart)),
			cmp.Compare(stats.One(a.FoldedUnder != ""), stats.One(b.FoldedUnder != "")),
			cmp.Compare(slices.Index(statesWorstFirst, a.State), slices.Index(statesWorstFirst, b.State)),
			cmp.Compare(b.Harm.Score, a.Harm.Score), cmp.Compare(b.Flaky+b.Failed, a.Flaky+a.Failed), cmp.Compare(a.ID, b.ID))
	})
	var fixes []Fix
	for _, t := range collect.First(tests, fixesKept) {
		if t.FoldedUnder == "" && (t.State == Broken || t.State == Flaky) {
			fixes = append(fixes, Fix{"test", string(t.ID), t.State, t.Explanation, t.Harm})
		}
	}
	for _, j := range jobs {
		if n := len(j.Harm.runs); n > 0 {
			why := fmt.Sprintf("It failed and then passed on a re-run %s, with no flaky test to explain it.", words.Count(n, "time"))
			if steps := collect.Commonest(j.ownSteps); len(steps) > 0 && j.ownSteps[steps[0]] > 0 {
				why += fmt.Sprintf(" The step that fails most is “%s”.", steps[0])
			}
			fixes = append(fixes, Fix{"job", j.Workflow + " / " + j.Job, Flaky, why, j.Harm})
		}
	}
	slices.SortStableFunc(fixes, func(a, b Fix) int {
		return cmp.Or(cmp.Compare(stats.One(b.State == Broken), stats.One(a.State == Broken)), cmp.Compare(b.Harm.Score, a.Harm.Score))
	})
	return collect.First(fixes, fixesKept)
}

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

// Miss is one missed execution.
type Miss struct {
	RunID   int64        `json:"run_id"`
	At      utc.Time     `json:"at"`
	SHA     string       `json:"sha"`
	Branch  string       `json:"branch"`
	Fork    bool         `json:"fork,omitzero"`
	Lane    string       `json:"lane"`
	Outcome data.Outcome `json:"outcome"`
}

const gridRuns, gridLanes = 48, 16

func gatherEvidence(window []execution, calendar history.Calendar) *Evidence {
	ev := &Evidence{Executions: make([]int, len(calendar)), Misses: make([]int, len(calendar))}
	for _, e := range window {
		day := calendar.Index(e.Run.Created)
		ev.Executions[day]++
		ev.Misses[day] += stats.One(e.missed())
	}
	rows, missed := map[string][]byte{}, map[string]int{}
	for _, e := range slices.Backward(window) {
		if e.missed() && len(ev.RecentMisses) < idsKept {
			r := e.Run
			ev.RecentMisses = append(ev.RecentMisses, Miss{r.ID, r.Created, r.SHA, r.Branch, r.Fork, e.Lane, []data.Outcome{flaky: data.TestFlaky, failed: data.TestFailed}[e.outcome]})
		}
		if len(ev.Runs) == 0 || ev.Runs[len(ev.Runs)-1] != e.RunID {
			if len(ev.Runs) == gridRuns {
				continue
			}
			ev.Runs = append(ev.Runs, e.RunID)
		}
		if rows[e.Lane] == nil {
			rows[e.Lane] = slices.Repeat([]byte{' '}, gridRuns)
		}
		if cell := &rows[e.Lane][gridRuns-len(ev.Runs)]; *cell == ' ' || *cell == 'p' || e.outcome == failed {
			*cell = " pyf"[e.outcome]
		}
		missed[e.Lane] += stats.One(e.missed())
	}
	slices.Reverse(ev.Runs)
	for _, lane := range slices.Sorted(slices.Values(collect.First(collect.Commonest(missed), gridLanes))) {
		ev.Grid = append(ev.Grid, GridRow{lane, string(rows[lane][gridRuns-len(ev.Runs):])})
	}
	return ev
}
