// Package grid sets the default branch's commits against its jobs, and tells streaks from lone failures and flakes.
package grid

import (
	"cmp"
	"slices"
	"strings"

	"almanac/analyze/history"
	"almanac/internal/collect"
	"almanac/internal/utc"
	"almanac/internal/words"
)

const (
	mostCommits = 500
	mostJobs    = 120
	// commitsFollowed is more than are shown, so that the oldest of those are known to begin a streak or not.
	commitsFollowed = 2 * mostCommits
)

// Grid is the window's newest pushes to the default branch.
type Grid struct {
	Branch string
	// Jobs is in order of workflow and name. A job with no name stands for runs whose jobs do not say how they ended.
	Jobs    []history.JobKey
	Commits []Commit // newest first
	// JobsLeftOut and CommitsLeftOut count what there was no room for: the jobs that failed least, and the oldest.
	JobsLeftOut    int
	CommitsLeftOut int
	Streaks        []Streak // those that last first, then the newest
}

// Commit is one row.
type Commit struct {
	history.Commit
	Pushed utc.Time
	Cells  []Cell // one for each of the grid's jobs
}

// Streak is a job's failures on commits in a row: two or more, or one that is its newest result.
type Streak struct {
	Job history.JobKey
	// First is its first red commit, unless OutOfSight is set: then no pass before it is known.
	First      history.Commit
	OutOfSight bool
	Began      utc.Time
	Commits    int
	// Cell is its newest failure.
	Cell Cell
	// MendedBy is the next commit on which the job passed, or nil while the streak lasts.
	MendedBy *history.Commit
}

// push is one commit while the grid is made.
type push struct {
	first *history.Run
	cells map[history.JobKey]*Cell
}

// Make builds the grid from the runs that pass the filter.
func Make(v history.View) Grid {
	pushes := findPushes(v)
	shown := collect.Filter(pushes, func(p *push) bool { return v.Window.Holds(p.first.Created) })
	g := Grid{Branch: v.State.DefaultBranch, CommitsLeftOut: max(countPushes(v)-mostCommits, 0)}
	shown = collect.Last(shown, mostCommits)
	if len(shown) == 0 {
		return g
	}
	jobs := jobsByTrouble(shown)
	g.Jobs = collect.First(jobs, mostJobs)
	g.JobsLeftOut = len(jobs) - len(g.Jobs)
	slices.SortFunc(g.Jobs, byName)
	for _, job := range g.Jobs {
		g.Streaks = append(g.Streaks, markStreaks(v, job, pushes, shown[0].first.Created)...)
	}
	slices.SortStableFunc(g.Streaks, lastingThenNewest)
	for _, p := range slices.Backward(shown) {
		g.Commits = append(g.Commits, p.row(v, g.Jobs))
	}
	return g
}

func isPush(r *history.Run) bool {
	return r.Admitted && r.OnDefault && r.Event == history.Push
}

func countPushes(v history.View) int {
	shas := collect.Map(v.Counted.Where(isPush), func(r *history.Run) string { return r.SHA })
	return len(collect.Distinct(shas))
}

// findPushes lists the newest commits with their cells, oldest first.
func findPushes(v history.View) []*push {
	var firsts history.Runs
	bySHA := map[string]history.Runs{}
	for _, r := range v.Runs.Within(utc.Span{Until: v.Present()}).Where(isPush) {
		if bySHA[r.SHA] == nil {
			firsts = append(firsts, r)
		}
		bySHA[r.SHA] = append(bySHA[r.SHA], r)
	}
	return collect.Map(collect.Last(firsts, commitsFollowed), func(first *history.Run) *push {
		return &push{first: first, cells: cellsOf(v, bySHA[first.SHA])}
	})
}

func (p *push) row(v history.View, jobs []history.JobKey) Commit {
	row := Commit{Commit: v.CommitOf(p.first), Pushed: p.first.Created, Cells: make([]Cell, len(jobs))}
	for i, job := range jobs {
		if cell := p.cells[job]; cell != nil && !cell.redundant {
			row.Cells[i] = *cell
		}
	}
	return row
}

// jobsByTrouble lists the jobs that have something to show, those that failed or flaked most first.
func jobsByTrouble(pushes []*push) []history.JobKey {
	type tally struct{ troubles, results int }
	tallies := map[history.JobKey]*tally{}
	var jobs []history.JobKey
	for _, p := range pushes {
		for job, cell := range p.cells {
			if cell.redundant {
				continue
			}
			if tallies[job] == nil {
				jobs = append(jobs, job)
			}
			t := collect.Entry(tallies, job)
			t.results++
			if cell.State.IsRed() || cell.State == Flaky {
				t.troubles++
			}
		}
	}
	slices.SortFunc(jobs, func(a, b history.JobKey) int {
		x, y := tallies[a], tallies[b]
		return cmp.Or(cmp.Compare(y.troubles, x.troubles), cmp.Compare(y.results, x.results), byName(a, b))
	})
	return jobs
}

func byName(a, b history.JobKey) int {
	return cmp.Or(strings.Compare(a.Workflow, b.Workflow), words.CompareNaturally(a.Name, b.Name))
}

func lastingThenNewest(a, b Streak) int {
	switch {
	case a.MendedBy == nil && b.MendedBy != nil:
		return -1
	case a.MendedBy != nil && b.MendedBy == nil:
		return 1
	}
	return cmp.Compare(b.Began, a.Began)
}

// markStreaks tells a job's red cells apart, and returns the streaks that reach to a time or past it.
// A commit on which the job had no verdict neither ends a streak nor adds to it.
func markStreaks(v history.View, job history.JobKey, pushes []*push, since utc.Time) []Streak {
	var streaks []Streak
	var red []*push
	passedBefore := false
	finish := func(mendedBy *history.Commit) {
		if len(red) == 0 {
			return
		}
		first, newest := red[0], red[len(red)-1]
		if len(red) == 1 && mendedBy != nil {
			first.cells[job].State = FailedOnce
			return
		}
		if passedBefore {
			first.cells[job].State = FirstRed
		}
		if newest.first.Created >= since {
			streaks = append(streaks, Streak{
				Job:        job,
				First:      v.CommitOf(first.first),
				OutOfSight: !passedBefore,
				Began:      first.first.Created,
				Commits:    len(red),
				Cell:       *newest.cells[job],
				MendedBy:   mendedBy,
			})
		}
	}
	for _, p := range pushes {
		switch cell := p.cells[job]; {
		case cell == nil:
		case cell.State.IsRed():
			red = append(red, p)
		case cell.State == Passed || cell.State == Flaky:
			finish(new(v.CommitOf(p.first)))
			red = nil
			passedBefore = true
		}
	}
	finish(nil)
	return streaks
}
