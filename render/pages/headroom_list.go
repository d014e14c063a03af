package pages

// This file holds the table of job-runs, and the cells that it shares with each job-run's own page.

import (
	"cmp"
	"strconv"
	"strings"

	"almanac/analyze/headroom"
	"almanac/internal/collect"
	"almanac/render/doc"
)

const jobAndTopologyMeaning = "The job that builds the cluster, and under it the name of the cluster's layout."

var bandTones = map[headroom.Band]doc.Tone{
	headroom.WithinBand:     doc.Good,
	headroom.Oversized:      doc.Info,
	headroom.Oversubscribed: doc.Bad,
	headroom.AboveBand:      doc.Warn,
}

var jobRunColumns = doc.Columns[*headroom.JobRun]{
	{
		Heading:    "Run",
		Definition: "The workflow run, and under it when it was created, in UTC.",
		Cell:       func(j *headroom.JobRun) doc.Cell { return doc.Runs(j.RunID).With(doc.When(j.At).Text) },
	},
	{
		Heading:    "Job",
		Definition: jobAndTopologyMeaning,
		Cell:       jobRunName,
	},
	{
		Heading:    "p90",
		Definition: clusterP90Meaning,
		Cell:       func(j *headroom.JobRun) doc.Cell { return doc.Number(summaryOf(j).Verdict.P90, formatLevel) },
	},
	{
		Heading:    "Band",
		Definition: "Oversized if the p90 is below the band, oversubscribed if it is above, and otherwise within.",
		Cell:       func(j *headroom.JobRun) doc.Cell { return band(summaryOf(j).Verdict.Band) },
	},
	{
		Heading:    "Per-node p90",
		Definition: "The p90 of the share of its ledger that each sample's fullest node had committed.",
		Cell: func(j *headroom.JobRun) doc.Cell {
			return doc.Number(summaryOf(j).Verdict.PerNodeP90, formatLevel)
		},
	},
	{
		Heading:    "Per-node band",
		Definition: "Whether that is above the limit for one node.",
		Cell:       func(j *headroom.JobRun) doc.Cell { return band(summaryOf(j).Verdict.PerNodeBand) },
	},
	{
		Heading:    "Capacity drops",
		Definition: dropsMeaning + cutOffNote,
		Cell:       capacityDrops,
	},
	{
		Heading:    "Guard denials",
		Definition: denialsMeaning + cutOffNote,
		Cell:       guardDenials,
	},
	{
		Heading:    "Gate",
		Definition: gateMeaning,
		Cell:       gateVerdict,
	},
	{
		Heading:    "Job concluded",
		Definition: "How the job ended on GitHub. It is a dash if the bundle cannot be tied to one job.",
		Cell:       func(j *headroom.JobRun) doc.Cell { return doc.Text(cmp.Or(orZero(j.JobConclusion), doc.Unknown)) },
	},
	{
		Heading:    "Minimum",
		Definition: "Whether the cluster was as large as headroom.minimum asks.",
		Cell:       structuralMinimum,
	},
}

const cutOffNote = " ≥ marks a count from a log that was cut off."

func (l layout) jobRunsSection() doc.Section {
	anchor := func(j *headroom.JobRun) string { return "job-run-" + strconv.FormatInt(j.ArtifactID, 10) }
	return doc.Section{
		ID:    "job-runs",
		Title: "Job-runs",
		Table: jobRunColumns.AnchoredTable(newestFirst(l.Headroom.JobRuns), anchor),
	}
}

// nothingMeasured stands for the summary of a job-run that has none. It is never written to.
var nothingMeasured headroom.Summary

func summaryOf(j *headroom.JobRun) *headroom.Summary {
	if j.Summary == nil {
		return &nothingMeasured
	}
	return j.Summary
}

func jobRunName(j *headroom.JobRun) doc.Cell {
	var details []string
	if j.Topology != nil {
		details = append(details, *j.Topology)
	}
	if j.Imported {
		details = append(details, "imported")
	}
	if j.Fork {
		details = append(details, "of a fork")
	}
	name := doc.Name(j.Job).With(strings.Join(details, ", "))
	if hasJobRunPage(j) {
		return name.To(jobRunPath(j))
	}
	return name
}

func band(name *headroom.Band) doc.Cell {
	if name == nil {
		return doc.Text(doc.Unknown)
	}
	return doc.Status(string(*name), bandTones[*name])
}

func capacityDrops(j *headroom.JobRun) doc.Cell {
	census := &summaryOf(j).Census
	drops := doc.MaybeInt(census.CapacityDrops)
	if orZero(census.Truncated) {
		return drops.AtLeast()
	}
	return drops
}

func guardDenials(j *headroom.JobRun) doc.Cell {
	summary := summaryOf(j)
	denials := doc.MaybeInt(summary.Guard.Denials)
	if orZero(summary.Census.Truncated) {
		return denials.AtLeast()
	}
	return denials
}

func gateVerdict(j *headroom.JobRun) doc.Cell {
	if j.Summary == nil {
		return doc.Status("no series", doc.Muted).With(orZero(j.AbsentReason))
	}
	verdict := &j.Summary.Verdict
	switch {
	case verdict.Gates:
		return doc.Status("fails", doc.Bad)
	case len(verdict.GateWithheld) > 0:
		return doc.Status("withheld", doc.Muted).With(strings.Join(verdict.GateWithheld, "; "))
	default:
		return doc.Text("passes")
	}
}

func structuralMinimum(j *headroom.JobRun) doc.Cell {
	structure := j.Structure
	switch {
	case structure == nil:
		return doc.Text(doc.Unknown)
	case structure.SingleMachine:
		return doc.Text("single machine")
	case structure.Met:
		return doc.Text("met")
	default:
		unmet := collect.Map(structure.Unmet, func(s headroom.Shortfall) string { return s.Message })
		return doc.Status("not met", doc.Warn).With(strings.Join(unmet, "; "))
	}
}
