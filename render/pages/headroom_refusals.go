package pages

// This file holds the headroom page's tables of why the scheduler refused a node or a placement.

import (
	"almanac/analyze/headroom"
	"almanac/render/doc"
)

// jobRefusals is one job's refusals at one stage, for one cause.
type jobRefusals struct {
	headroom.Refusals
	job *headroom.Job
}

// refusalRows lists one kind of refusal, job by job.
func (l layout) refusalRows(kind func(*headroom.Job) []headroom.Refusals) []jobRefusals {
	var rows []jobRefusals
	for _, job := range l.Headroom.Jobs {
		for _, refusals := range kind(job) {
			rows = append(rows, jobRefusals{Refusals: refusals, job: job})
		}
	}
	return rows
}

func (l layout) dropsSection() doc.Section {
	columns := doc.Columns[jobRefusals]{
		refusedJobColumn,
		{Heading: "Stage", Definition: stageMeaning, Cell: refusalStage},
		{Heading: "Reason", Definition: "Why the scheduler dropped the node.", Cell: refusalCause},
		{Heading: "Drops", Definition: dropsMeaning + cutOffNote, Cell: refusalCount},
		refusedJobRunsColumn,
	}
	drops := l.refusalRows(func(j *headroom.Job) []headroom.Refusals { return j.Drops })
	return doc.Section{
		ID:    "drops",
		Title: "Capacity-stage drops",
		Note:  dropsMeaning,
		Half:  true,
		Table: columns.Table(drops),
	}
}

func (l layout) denialsSection() doc.Section {
	columns := doc.Columns[jobRefusals]{
		refusedJobColumn,
		{Heading: "Stage", Definition: "The guard's check that failed: node, cluster or claim.", Cell: refusalStage},
		{Heading: "Dimension", Definition: "The resource whose limit was exceeded.", Cell: refusalCause},
		{Heading: "Denials", Definition: denialsMeaning + cutOffNote, Cell: refusalCount},
		refusedJobRunsColumn,
	}
	denials := l.refusalRows(func(j *headroom.Job) []headroom.Refusals { return j.Denials })
	return doc.Section{
		ID:    "denials",
		Title: "Guard denials",
		Note:  "A denial counts once for each dimension that it exceeds.",
		Half:  true,
		Table: columns.Table(denials),
	}
}

var refusedJobColumn = doc.Column[jobRefusals]{
	Heading:    "Job",
	Definition: jobAndTopologyMeaning,
	Cell:       func(r jobRefusals) doc.Cell { return doc.Name(r.job.Job).With(topologyLabel(r.job)) },
}

var refusedJobRunsColumn = doc.Column[jobRefusals]{
	Heading:    "Job-runs",
	Definition: "In how many job-runs it happened.",
	Cell:       func(r jobRefusals) doc.Cell { return counted(doc.Int(r.Runs), r.job.CutOff) },
}

func refusalStage(r jobRefusals) doc.Cell { return doc.Name(r.Stage) }

func refusalCause(r jobRefusals) doc.Cell { return doc.Text(r.Cause) }

func refusalCount(r jobRefusals) doc.Cell { return counted(doc.Int(r.Count), r.job.CutOff) }
