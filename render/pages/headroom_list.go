package pages

// This file holds the table of job-runs, and the cells that it shares with each job-run's own page.

import (
	"cmp"
	"slices"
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
		Heading:    "Job",
		Definition: jobAndTopologyMeaning,
		Cell:       jobRunName,
	},
	{
		Heading:    "Run",
		Definition: runAndTimeMeaning,
		Cell:       func(j *headroom.JobRun) doc.Cell { return doc.Runs(j.RunID).With(doc.When(j.At).Text) },
	},
	{
		Heading:    "p90",
		Definition: clusterP90Meaning,
		Cell:       clusterP90,
	},
	{
		Heading:    "Band",
		Definition: bandMeaning,
		Cell:       func(j *headroom.JobRun) doc.Cell { return band(summaryOf(j).Verdict.Band) },
	},
	{
		Heading:    "Per-node p90",
		Definition: perNodeP90Meaning,
		Cell: func(j *headroom.JobRun) doc.Cell {
			return level(summaryOf(j).Verdict.PerNodeP90)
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
		Definition: minimumMeaning,
		Cell:       structuralMinimum,
	},
}

const (
	cutOffNote        = " ≥ marks a count from a log that was cut off."
	minimumMeaning    = "Whether the cluster was as large as headroom.minimum asks. A dash means not measured."
	perNodeP90Meaning = "The p90 of the share of its capacity that each sample's fullest node had committed."
)

func (l layout) jobRunsSection() doc.Section {
	return doc.Section{
		ID:    "job-runs",
		Title: "Job-runs",
		Note:  jobRunMeaning + " Newest first.",
		Table: jobRunColumns.AnchoredTable(newestFirst(l.Headroom.JobRuns), jobRunAnchor),
	}
}

func jobRunAnchor(j *headroom.JobRun) string { return "job-run-" + strconv.FormatInt(j.ArtifactID, 10) }

// jobRunLink is the address of a job-run's series or, if the record has none, of its row.
func jobRunLink(j *headroom.JobRun) string {
	if hasJobRunPage(j) {
		return jobRunPath(j)
	}
	return HeadroomPath + "#" + jobRunAnchor(j)
}

// extreme makes a link of a job's highest or lowest figure, to the newest of its job-runs that has that figure.
func (l layout) extreme(job *headroom.Job, cell doc.Cell, figure func(*headroom.JobRun) doc.Cell) doc.Cell {
	for _, j := range slices.Backward(l.Headroom.JobRuns) {
		if j.Job != job.Job || orZero(j.Topology) != orZero(job.Topology) {
			continue
		}
		if own := figure(j); cell.Numeric && own.Numeric && own.Value == cell.Value {
			return cell.To(jobRunLink(j))
		}
	}
	return cell
}

func clusterP90(j *headroom.JobRun) doc.Cell { return level(summaryOf(j).Verdict.P90) }

func demand(j *headroom.JobRun) doc.Cell { return cpus(orZero(summaryOf(j).Cluster).CPU.P90) }

// counted is a count from the scheduler's log, which is only a lower bound if the log was cut off.
func counted(count doc.Cell, cutOff bool) doc.Cell {
	if cutOff {
		return count.AtLeast()
	}
	return count
}

func isCutOff(j *headroom.JobRun) bool { return orZero(summaryOf(j).Census.Truncated) }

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
	return counted(doc.MaybeInt(summaryOf(j).Census.CapacityDrops), isCutOff(j))
}

func guardDenials(j *headroom.JobRun) doc.Cell {
	return counted(doc.MaybeInt(summaryOf(j).Guard.Denials), isCutOff(j))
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
