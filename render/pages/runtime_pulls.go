package pages

import (
	"fmt"

	"almanac/analyze/pulls"
	"almanac/analyze/stats"
	"almanac/internal/words"
	"almanac/render/doc"
)

func pullTiles(figures *pulls.Pulls) []doc.Tile {
	if len(figures.List) == 0 {
		return nil
	}
	return []doc.Tile{
		{
			Label:      "Time to first green",
			Definition: "The median time from a pull request's first run until one of its commits was green.",
			Value:      doc.Seconds(figures.FirstGreen.P50).Text,
			Detail:     "median of " + words.Count(figures.FirstGreen.N, "pull request"),
		},
		{
			Label:      "Runner time for each merged PR",
			Definition: "The time of all the jobs of a merged pull request, those in the merge queue too.",
			Value:      doc.Seconds(figures.MergedCost.Value).Text,
			Detail:     "mean of " + words.Int(figures.MergedCost.N),
		},
		{
			Label:      "Re-runs for each PR",
			Definition: "How often one of a pull request's runs was run again.",
			Value:      doc.Number(figures.Reruns.Value, formatMean).Text,
			Detail:     "mean of " + words.Int(figures.Reruns.N),
		},
	}
}

func formatMean(mean float64) string { return fmt.Sprintf("%.2f", mean) }

func (l layout) pullRequestsSection() doc.Section {
	columns := doc.Columns[*pulls.Pull]{
		{
			Heading:    "Pull request",
			Definition: "A pull request with a run or its merge in the window.",
			Cell:       func(p *pulls.Pull) doc.Cell { return l.issue(p.Number) },
		},
		{
			Heading:    "Title",
			Definition: "Its title on GitHub.",
			Cell:       func(p *pulls.Pull) doc.Cell { return doc.Text(p.Title) },
		},
		{
			Heading:    "Re-runs",
			Definition: "How often one of its runs was run again.",
			Cell:       func(p *pulls.Pull) doc.Cell { return doc.Int(p.Reruns) },
		},
		{
			Heading:    "Runner minutes",
			Definition: "The time of all its jobs, those in the merge queue too.",
			Cell:       func(p *pulls.Pull) doc.Cell { return minutes(p.JobSeconds) },
		},
		{
			Heading:    "First green after",
			Definition: "The time from its first run until one of its commits was green.",
			Cell:       func(p *pulls.Pull) doc.Cell { return doc.Seconds(p.FirstGreen) },
		},
		{
			Heading:    "Merged",
			Definition: "When it was merged, in UTC.",
			Cell:       func(p *pulls.Pull) doc.Cell { return doc.When(p.Merged) },
		},
		{
			Heading:    "Runs",
			Definition: "Its runs, those in the merge queue too.",
			Cell:       func(p *pulls.Pull) doc.Cell { return doc.Runs(p.RunIDs...) },
		},
	}
	return doc.Section{
		ID:    "pull-requests",
		Title: "Pull requests",
		Note:  "What each has cost, and how long it took to pass.",
		Table: columns.Table(l.Runtime.Pulls.List),
	}
}

// queuePhase is the durations of one part of a stay in the merge queue.
type queuePhase = named[stats.Spread]

func queuePhases(queue *pulls.MergeQueue) []queuePhase {
	if queue == nil {
		return nil
	}
	return []queuePhase{
		{name: "Wait for the first job", value: queue.Wait},
		{name: "First attempts", value: queue.Execution},
		{name: "Retry", value: queue.Retry},
		{name: "Until re-entry", value: queue.Reentry},
	}
}

func (l layout) mergeQueueSection() doc.Section {
	durations := func(p queuePhase) stats.Spread { return p.value }
	columns := doc.Columns[queuePhase]{
		{
			Heading: "Phase",
			Definition: "An entry waits for its first job, executes until its first attempts end, " +
				"and retries until its last one does. Re-entry lasts until the same pull request's next entry.",
			Cell: func(p queuePhase) doc.Cell { return doc.Text(p.name) },
		},
		{
			Heading:    "Entries",
			Definition: "How many entries of the merge queue had this phase.",
			Cell:       func(p queuePhase) doc.Cell { return doc.Int(p.value.N) },
		},
		p50Column(durations),
		p90Column(durations),
	}
	return doc.Section{
		ID:    "merge-queue",
		Title: "Merge queue",
		Note:  "Where an entry's time goes.",
		Half:  true,
		Table: columns.Table(queuePhases(l.Runtime.MergeQueue)),
	}
}

// queueFailures is how often some pull requests were green, and then failed in the merge queue.
type queueFailures struct {
	cohort doc.Cell
	failed stats.Estimate
	runIDs []int64
}

// queueFailureRows has one row for all pull requests and, if they are of several cohorts, one for each.
func queueFailureRows(queue *pulls.MergeQueue) []queueFailures {
	if queue == nil {
		return nil
	}
	rows := []queueFailures{{cohort: doc.Text("all"), failed: queue.FailedAfterGreen, runIDs: queue.FailedRunIDs}}
	if len(queue.ByCohort) > 1 {
		for _, cohort := range byName(queue.ByCohort) {
			rows = append(rows, queueFailures{cohort: doc.Name(cohort.name), failed: cohort.value})
		}
	}
	return rows
}

func (l layout) queueFailuresSection() doc.Section {
	columns := doc.Columns[queueFailures]{
		{
			Heading:    "Kind of pull request",
			Definition: cohortMeaning,
			Cell:       func(f queueFailures) doc.Cell { return f.cohort },
		},
		{
			Heading:    "Failed in the queue",
			Definition: "The share of entries that failed although the pull request was green." + intervalNote,
			Cell:       func(f queueFailures) doc.Cell { return rate(f.failed) },
		},
		{
			Heading:    "Runs",
			Definition: "The runs of the entries that failed.",
			Cell:       func(f queueFailures) doc.Cell { return doc.Runs(f.runIDs...) },
		},
	}
	return doc.Section{
		ID:    "queue-failures",
		Title: "Passed on the pull request, then failed in the queue",
		Note:  "What the checks of pull requests let through.",
		Half:  true,
		Table: columns.Table(queueFailureRows(l.Runtime.MergeQueue)),
	}
}
