package pages

// This file holds the tables of how jobs ended.

import (
	"almanac/analyze/verdict"
	"almanac/internal/utc"
	"almanac/render/doc"
)

const jobAndWorkflowMeaning = "The job, and under it its workflow."

func (l layout) outcomesJobColumn() doc.Column[*verdict.JobOutcomes] {
	return doc.Column[*verdict.JobOutcomes]{
		Heading:    "Job",
		Definition: jobAndWorkflowMeaning,
		Cell: func(j *verdict.JobOutcomes) doc.Cell {
			if j.Summary {
				return l.jobCell(j.Workflow, j.Job).With(j.Workflow + ", a summary job")
			}
			return l.jobCell(j.Workflow, j.Job)
		},
	}
}

var neverStartedColumn = doc.Column[*verdict.JobOutcomes]{
	Heading:    "Never started",
	Definition: neverStartedMeaning,
	Cell:       func(j *verdict.JobOutcomes) doc.Cell { return doc.Int(j.NeverStarted) },
}

func (l layout) jobFailuresSection() doc.Section {
	columns := doc.Columns[*verdict.JobOutcomes]{
		l.outcomesJobColumn(),
		{
			Heading:    "Failed",
			Definition: "How often it failed or timed out, over every attempt.",
			Cell:       func(j *verdict.JobOutcomes) doc.Cell { return doc.Int(j.Failed) },
		},
		{
			Heading:    "Failure rate",
			Definition: "Its failures, out of the times that it succeeded, failed or timed out." + intervalNote,
			Cell:       func(j *verdict.JobOutcomes) doc.Cell { return rate(j.Rate) },
		},
		{
			Heading:    "On the default branch",
			Definition: "The same rate where no change under review can be the cause." + intervalNote,
			Cell:       func(j *verdict.JobOutcomes) doc.Cell { return rate(j.DefaultRate) },
		},
		{
			Heading:    "Timed out",
			Definition: "How many of its failures were timeouts.",
			Cell:       func(j *verdict.JobOutcomes) doc.Cell { return doc.Int(j.TimedOut) },
		},
		{
			Heading:    "Cancelled",
			Definition: "How often it was cancelled as it ran. That is no failure.",
			Cell:       func(j *verdict.JobOutcomes) doc.Cell { return doc.Int(j.Cancelled) },
		},
		neverStartedColumn,
		{
			Heading:    "Runner minutes",
			Definition: "The time that it ran, however it ended.",
			Cell:       func(j *verdict.JobOutcomes) doc.Cell { return minutes(j.Seconds) },
		},
		{
			Heading:    "Newest failures",
			Definition: "The newest runs in which it failed.",
			Cell:       func(j *verdict.JobOutcomes) doc.Cell { return newestRuns(j.FailedRunIDs) },
		},
	}
	anchor := func(j *verdict.JobOutcomes) string { return "job-" + doc.Slug(j.Workflow, j.Job) }
	return doc.Section{
		ID:    "job-failures",
		Title: "Failure rate by job",
		Note:  "Most failures first. A summary job only reports the failures of others, so it does not rank.",
		Table: columns.AnchoredTable(l.Runs.ByJob, anchor),
	}
}

func (l layout) timeoutsSection() doc.Section {
	columns := doc.Columns[verdict.Timeout]{
		createdColumn(func(t verdict.Timeout) utc.Time { return t.At }),
		{
			Heading:    "Job",
			Definition: jobAndWorkflowMeaning,
			Cell:       func(t verdict.Timeout) doc.Cell { return l.jobCell(t.Workflow, t.Job) },
		},
		{
			Heading:    "Ran for",
			Definition: "The time from the job's start until it was stopped.",
			Cell:       func(t verdict.Timeout) doc.Cell { return doc.Seconds(&t.Seconds) },
		},
		{
			Heading:    "Evidence",
			Definition: timedOutMeaning,
			Cell:       timeoutEvidence,
		},
		runColumn(func(t verdict.Timeout) int64 { return t.RunID }),
	}
	return doc.Section{
		ID:    "timeouts",
		Title: "Jobs that timed out",
		Note:  "GitHub reports a job that hits timeout-minutes as cancelled. " + timedOutMeaning,
		Table: columns.Table(newestFirst(l.Runs.Timeouts)),
	}
}

func timeoutEvidence(t verdict.Timeout) doc.Cell {
	if t.Inferred {
		return doc.Text("inferred from times")
	}
	return doc.Text("GitHub says so")
}
