package pages

// This file holds the tables about the machines that jobs wait for and run on.

import (
	"cmp"
	"slices"

	"almanac/analyze/alert"
	"almanac/analyze/runners"
	"almanac/analyze/stats"
	"almanac/analyze/verdict"
	"almanac/internal/collect"
	"almanac/render/doc"
)

func (l layout) queueTimeSection() doc.Section {
	waits := func(q runners.Queue) stats.Spread { return q.Spread }
	columns := doc.Columns[runners.Queue]{
		{
			Heading:    "Runner labels",
			Definition: "The labels that the jobs asked for in runs-on, and under them their alert, if they have one.",
			Cell:       l.queueLabels,
		},
		{
			Heading:    "Jobs",
			Definition: "The jobs whose wait, from their creation to their start, is known.",
			Cell:       func(q runners.Queue) doc.Cell { return doc.Int(q.N) },
		},
		p50Column(waits),
		p90Column(waits),
		{
			Heading:    "Never started",
			Definition: neverStartedMeaning,
			Cell:       func(q runners.Queue) doc.Cell { return doc.Int(q.NeverStarted) },
		},
	}
	return doc.Section{
		ID:    "queue-time",
		Title: "Waiting for a runner",
		Note: "Worst first, over the whole window. An alert goes by the last 7 days alone. " +
			"A job that never started waited for all its length.",
		Half: true,
		Table: columns.AnchoredTable(l.Runtime.Queues, func(q runners.Queue) string {
			return rowAnchor("queue", cmp.Or(q.Labels, runners.NoLabels))
		}),
	}
}

func (l layout) queueLabels(q runners.Queue) doc.Cell {
	cell := doc.Name(q.Labels)
	if q.Labels == "" {
		cell = doc.Text(runners.NoLabels)
	}
	for _, a := range l.Alerts {
		if a.Place == alert.InQueues && a.Subject == cell.Text {
			return cell.Toned(severityTones[a.Severity]).With(a.Message)
		}
	}
	return cell
}

func (l layout) neverStartedSection() doc.Section {
	jobs := collect.Filter(l.Runs.ByJob, func(j *verdict.JobOutcomes) bool { return j.NeverStarted > 0 })
	slices.SortStableFunc(jobs, func(a, b *verdict.JobOutcomes) int {
		return cmp.Compare(b.NeverStarted, a.NeverStarted)
	})
	columns := doc.Columns[*verdict.JobOutcomes]{l.outcomesJobColumn(), neverStartedColumn}
	return doc.Section{
		ID:     "never-started",
		Title:  "Jobs that never got a runner",
		Note:   "They ended in the queue. They took no runner minutes, and are no timeouts.",
		Half:   true,
		Length: doc.Folded,
		Table:  columns.Table(jobs),
	}
}

var runnerTones = map[runners.State]doc.Tone{
	runners.Failing: doc.Bad,
	runners.Mended:  doc.Good,
	runners.Retired: doc.Muted,
	runners.Unknown: doc.Muted,
}

func (l layout) runnersSection() doc.Section {
	columns := doc.Columns[runners.Runner]{
		{
			Heading:    "Runner",
			Definition: "The runner, by its name on GitHub.",
			Cell:       func(r runners.Runner) doc.Cell { return doc.Name(r.Runner) },
		},
		{
			Heading:    "Job",
			Definition: jobAndWorkflowMeaning,
			Cell:       func(r runners.Runner) doc.Cell { return l.jobCell(r.Workflow, r.Job) },
		},
		{
			Heading: "State",
			Definition: "Failing while the job still fails on it, mended once it passes there again, " +
				"and retired once it no longer runs there. " +
				"It is unknown while runs that could tell are still to be fetched.",
			Cell: func(r runners.Runner) doc.Cell { return doc.Status(r.State, runnerTones[r.State]) },
		},
		{
			Heading:    "When",
			Definition: "From the job's first failure on this runner to its last.",
			Cell:       func(r runners.Runner) doc.Cell { return doc.Text(dates(r.Spell.From, r.Spell.To)) },
		},
		{
			Heading:    "Failed on it",
			Definition: "The job's failures on this runner in that time, out of its runs there.",
			Cell:       func(r runners.Runner) doc.Cell { return outOf(r.Spell.Failed, r.Spell.Runs) },
		},
		{
			Heading:    "Failed on others",
			Definition: "The job's failures on the other runners, out of its runs there.",
			Cell:       func(r runners.Runner) doc.Cell { return outOf(r.Spell.OthersFailed, r.Spell.OthersRuns) },
		},
		{
			Heading:    "In the window",
			Definition: "The job's failures on this runner in the window, out of its runs there.",
			Cell:       func(r runners.Runner) doc.Cell { return outOf(r.Failed, r.Runs) },
		},
		{
			Heading:    "Newest failures",
			Definition: "The newest runs in which it failed there.",
			Cell:       func(r runners.Runner) doc.Cell { return newestRuns(r.Spell.FailedRunIDs) },
		},
	}
	return doc.Section{
		ID:    "runners",
		Title: "Bad runners",
		Note:  "Those on which a job fails far more often than on others.",
		Table: columns.AnchoredTable(
			l.Runtime.Runners,
			func(r runners.Runner) string { return rowAnchor("runner", r.Runner) },
		),
	}
}
