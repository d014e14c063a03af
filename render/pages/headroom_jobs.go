package pages

// This file holds the headroom page's tables with a row for each job.

import (
	"fmt"

	"almanac/analyze/headroom"
	"almanac/analyze/stats"
	"almanac/render/doc"
)

const (
	refusalNote = "Capacity-stage drops and guard denials are different events and are never added together. " +
		"Both are a sign of estimator drift, not of a small cloud."
	dropsMeaning   = "Nodes that the scheduler passed over for want of capacity."
	denialsMeaning = "Placements that the capacity guard denied."
	rangeNote      = " This is the least and the most in one job-run."
)

var clusterJobColumn = doc.Column[*headroom.Job]{
	Heading:    "Job",
	Definition: "The job that builds the cluster.",
	Cell:       func(j *headroom.Job) doc.Cell { return doc.Name(j.Job) },
}

var topologyColumn = doc.Column[*headroom.Job]{
	Heading:    "Topology",
	Definition: "The name of the cluster's layout.",
	Cell:       func(j *headroom.Job) doc.Cell { return doc.MaybeName(j.Topology) },
}

var bandColumns = doc.Columns[*headroom.Job]{
	clusterJobColumn,
	topologyColumn,
	{
		Heading:    "Runs",
		Definition: "Its job-runs that have a band.",
		Cell:       bandedRuns,
	},
	{
		Heading:    "Min p90",
		Definition: clusterP90Meaning + " This is the lowest.",
		Cell:       func(j *headroom.Job) doc.Cell { return doc.Number(j.MinP90, formatLevel) },
	},
	{
		Heading:    "Max p90",
		Definition: clusterP90Meaning + " This is the highest.",
		Cell:       func(j *headroom.Job) doc.Cell { return doc.Number(j.MaxP90, formatLevel) },
	},
	{
		Heading:    "Margin",
		Definition: "The top of the band, less the highest p90. It is negative if a job-run was oversubscribed.",
		Cell:       func(j *headroom.Job) doc.Cell { return doc.Number(j.Margin, formatLevel) },
	},
	{
		Heading:    "Within",
		Definition: "Job-runs whose p90 is within the band.",
		Cell:       func(j *headroom.Job) doc.Cell { return doc.Int(j.Within) },
	},
	{
		Heading:    "Oversized",
		Definition: "Job-runs whose p90 is below the band: the cluster was larger than it had to be.",
		Cell:       func(j *headroom.Job) doc.Cell { return doc.Int(j.Oversized) },
	},
	{
		Heading:    "Oversubscribed",
		Definition: "Job-runs whose p90 is above the band: the cluster was too small.",
		Cell:       func(j *headroom.Job) doc.Cell { return countOfProblems(j.Oversubscribed, doc.Bad) },
	},
	{
		Heading:    "Per-node above",
		Definition: "Job-runs whose fullest node is above the limit for one node.",
		Cell:       func(j *headroom.Job) doc.Cell { return doc.Int(j.PerNodeAbove) },
	},
	{
		Heading:    "Capacity drops",
		Definition: dropsMeaning + rangeNote,
		Cell:       func(j *headroom.Job) doc.Cell { return leastToMost(j.CapacityDrops) },
	},
	{
		Heading:    "Guard denials",
		Definition: denialsMeaning + rangeNote,
		Cell:       func(j *headroom.Job) doc.Cell { return leastToMost(j.GuardDenials) },
	},
}

func (l layout) bandsByJobSection() doc.Section {
	c := &l.Constants.Headroom
	note := fmt.Sprintf("A job needs %d runs to be judged. ", c.MinRuns)
	note += fmt.Sprintf("The margin is from its highest p90 to %g. ", c.BandUpper)
	note += fmt.Sprintf("Per-node counts job-runs whose fullest node is above %g. ", c.PerNodeBandUpper)
	anchor := func(j *headroom.Job) string { return "job-" + doc.Slug(j.Job, orZero(j.Topology)) }
	return doc.Section{
		ID:    "bands",
		Title: "Bands by job",
		Note:  note + refusalNote,
		Table: bandColumns.AnchoredTable(l.Headroom.Jobs, anchor),
	}
}

func bandedRuns(j *headroom.Job) doc.Cell {
	if !j.EnoughRuns {
		return doc.Int(j.Runs).With("too few")
	}
	return doc.Int(j.Runs)
}

func leastToMost(r stats.Range) doc.Cell {
	switch {
	case r.Min == nil:
		return doc.Text(doc.Unknown)
	case *r.Min == *r.Max:
		return doc.Text(doc.SixDigits(*r.Min))
	default:
		return doc.Text(doc.SixDigits(*r.Min) + " to " + doc.SixDigits(*r.Max))
	}
}

func (l layout) gateReplaySection() doc.Section {
	columns := doc.Columns[*headroom.Job]{
		clusterJobColumn,
		topologyColumn,
		{
			Heading:    "Gate",
			Definition: "Whether the configuration says that the gate is armed. " + gateMeaning,
			Cell:       gateArmed,
		},
		{
			Heading:    "Replay",
			Definition: "Whether the gate is safe to arm, going by what it would have done in the window.",
			Cell:       gateReadiness,
		},
		{
			Heading:    "Would fail",
			Definition: "Job-runs that the gate would have failed.",
			Cell:       func(j *headroom.Job) doc.Cell { return doc.Int(j.WouldGate) },
		},
		{
			Heading:    "Of those healthy",
			Definition: "Those of them whose job succeeded.",
			Cell:       func(j *headroom.Job) doc.Cell { return doc.Int(j.Gate.FailedHealthy) },
		},
		{
			Heading:    "Withheld",
			Definition: "Job-runs whose series is too thin or too degraded for the gate to judge.",
			Cell:       func(j *headroom.Job) doc.Cell { return doc.Int(j.Gate.Withheld) },
		},
		{
			Heading:    "Runs",
			Definition: "The runs in which the job has a band.",
			Cell:       func(j *headroom.Job) doc.Cell { return doc.Runs(j.RunIDs...) },
		},
	}
	return doc.Section{
		ID:    "gate-replay",
		Title: "Gate replay",
		Note:  "A gate that would have failed a run whose job succeeded is not ready.",
		Table: columns.Table(l.Headroom.Jobs),
	}
}

func gateArmed(j *headroom.Job) doc.Cell {
	if j.Gate.Armed {
		return doc.Text("armed")
	}
	return doc.Text("off")
}

func gateReadiness(j *headroom.Job) doc.Cell {
	if j.Gate.Ready {
		return doc.Status("ready", doc.Good).With(j.Gate.Reason)
	}
	return doc.Status("not ready", doc.Warn).With(j.Gate.Reason)
}

func (l layout) sizeSection() doc.Section {
	columns := doc.Columns[*headroom.Job]{
		clusterJobColumn,
		topologyColumn,
		{
			Heading:    "Ledger now",
			Definition: "The vCPUs that the cluster of the newest job-run could commit.",
			Cell:       func(j *headroom.Job) doc.Cell { return doc.Number(j.Size.Ledger, doc.SixDigits) },
		},
		{
			Heading:    "Highest p90 demand",
			Definition: "The highest p90 of committed vCPUs in any job-run.",
			Cell:       func(j *headroom.Job) doc.Cell { return doc.Number(j.Size.Demand, doc.SixDigits) },
		},
		{
			Heading:    "Smallest ledger",
			Definition: "The fewest vCPUs with which no job-run would have been oversubscribed.",
			Cell:       func(j *headroom.Job) doc.Cell { return doc.MaybeInt(j.Size.Smallest) },
		},
		{
			Heading:    "Largest ledger",
			Definition: "The most vCPUs with which no job-run would have been oversized.",
			Cell:       func(j *headroom.Job) doc.Cell { return doc.MaybeInt(j.Size.Largest) },
		},
		{
			Heading:    "Below the minimum",
			Definition: "Job-runs whose cluster was smaller than headroom.minimum.",
			Cell:       func(j *headroom.Job) doc.Cell { return doc.MaybeInt(j.BelowMinimum) },
		},
		{
			Heading:    "Waits",
			Definition: waitsMeaning,
			Cell:       func(j *headroom.Job) doc.Cell { return doc.MaybeInt(j.Waits.Count) },
		},
		{
			Heading:    "Time waited",
			Definition: timeWaitedMeaning,
			Cell:       func(j *headroom.Job) doc.Cell { return doc.Seconds(j.Waits.Seconds) },
		},
	}
	return doc.Section{
		ID:    "size",
		Title: "What size would do",
		Note: "In vCPUs, for the same demand. Under the smallest ledger some job-run is oversubscribed; " +
			"over the largest, some job-run is oversized.",
		Table: columns.Table(l.Headroom.Jobs),
	}
}
