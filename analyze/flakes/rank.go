package flakes

import (
	"cmp"
	"fmt"
	"slices"

	"almanac/analyze/harm"
	"almanac/analyze/history"
	"almanac/internal/collect"
	"almanac/internal/words"
)

// Fix is an entry of the one list of what to fix.
type Fix struct {
	Kind        FixKind `json:"kind"`
	Name        string  `json:"name"`
	State       State   `json:"state"`
	Explanation string  `json:"explanation"`
	// Others counts the tests that broke in the same run as this one. They have no entry of their own.
	Others int       `json:"others,omitzero"`
	Harm   harm.Harm `json:"harm"`
}

// FixKind says what a Fix names.
type FixKind string

// The kinds.
const (
	FixTest FixKind = "test"
	FixJob  FixKind = "job"
)

const fixesKept = 100

// Weigh shares out the cost of each re-run among its tests, and ranks them and the jobs by harm. partOfTests is how
// much of a run's re-runs is put down to nothing else. A later call replaces the results of an earlier one.
func (f *Flakes) Weigh(partOfTests func(*history.Run) float64) {
	ofTests := collect.Map(f.Tests, func(t *Test) *harm.Harm { return &t.Harm })
	ofJobs := collect.Map(f.Jobs, func(job *Job) *harm.Harm { return &job.Harm })
	harm.ShareOut(ofTests, partOfTests)
	harm.Score(slices.Concat(ofTests, ofJobs))
	slices.SortFunc(f.Tests, worstFirst)
	f.Ranked = rank(f.Tests, f.Jobs)
}

func worstFirst(a, b *Test) int {
	return cmp.Or(
		cmp.Compare(a.tier(), b.tier()),
		cmp.Compare(slices.Index(statesWorstFirst, a.State), slices.Index(statesWorstFirst, b.State)),
		cmp.Compare(b.Harm.Score, a.Harm.Score),
		cmp.Compare(b.Flaky+b.Failed, a.Flaky+a.Failed),
		cmp.Compare(a.ID, b.ID),
	)
}

// tier puts last the tests whose misses are not their own.
func (t *Test) tier() int {
	switch {
	case t.onlyInMassFailures():
		return 2
	case t.FoldedUnder != "":
		return 1
	}
	return 0
}

// rank lists what to fix: what is broken now, and then the rest by harm. The tests must be worst first.
func rank(tests []*Test, jobs []*Job) []Fix {
	flakyOnes := slices.Concat(flakyTestFixes(tests), jobFixes(jobs))
	return collect.First(slices.Concat(byHarm(brokenTestFixes(tests)), byHarm(flakyOnes)), fixesKept)
}

func byHarm(fixes []Fix) []Fix {
	slices.SortStableFunc(fixes, func(a, b Fix) int { return cmp.Compare(b.Harm.Score, a.Harm.Score) })
	return fixes
}

func (t *Test) fix() Fix {
	return Fix{Kind: FixTest, Name: string(t.ID), State: t.State, Explanation: t.Explanation, Harm: t.Harm}
}

// brokenTestFixes folds the tests that broke in one run into one entry.
func brokenTestFixes(tests []*Test) []Fix {
	var fixes []Fix
	indexes := map[string]int{}
	for _, t := range tests {
		if t.State != Broken || t.FoldedUnder != "" {
			continue
		}
		i, found := indexes[t.Group]
		if !found {
			indexes[t.Group] = len(fixes)
			fixes = append(fixes, t.fix())
			continue
		}
		fix := &fixes[i]
		fix.Others++
		fix.Harm.RerunSeconds += t.Harm.RerunSeconds
		fix.Harm.WaitSeconds += t.Harm.WaitSeconds
		fix.Harm.Score += t.Harm.Score
		fix.Harm.Pulls = max(fix.Harm.Pulls, t.Harm.Pulls) // they are mostly the same ones
	}
	for i, fix := range fixes {
		if fix.Others > 0 {
			fixes[i].Explanation += fmt.Sprintf(
				" %s began to fail in the same run.",
				words.Count(fix.Others, "other test"),
			)
		}
	}
	return fixes
}

func flakyTestFixes(tests []*Test) []Fix {
	ownFlakes := collect.Filter(tests, func(t *Test) bool { return t.State == Flaky && t.FoldedUnder == "" })
	return collect.Map(collect.First(ownFlakes, fixesKept), (*Test).fix)
}

func jobFixes(jobs []*Job) []Fix {
	var fixes []Fix
	for _, job := range jobs {
		unexplained := len(job.Harm.Reruns())
		if unexplained == 0 {
			continue
		}
		why := fmt.Sprintf("It failed and then passed on a re-run %s, with no flaky test to explain it.",
			words.Count(unexplained, "time"))
		if steps := collect.Commonest(job.unexplainedSteps); len(steps) > 0 {
			why += fmt.Sprintf(" The step that fails most is “%s”.", steps[0])
		}
		name := job.Workflow + " / " + job.Job
		fixes = append(fixes, Fix{Kind: FixJob, Name: name, State: Flaky, Explanation: why, Harm: job.Harm})
	}
	return fixes
}
