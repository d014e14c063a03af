package pages

// This file holds the headroom page's tables with a row for each job.

import (
	"fmt"

	"almanac/analyze/headroom"
	"almanac/analyze/stats"
	"almanac/internal/words"
	"almanac/render/doc"
)

const (
	refusalNote = "Capacity-stage drops and guard denials are different events and are never added together. " +
		"Both are a sign of estimator drift, not of a small cloud."
	dropsMeaning   = "Nodes that the scheduler passed over for want of capacity."
	denialsMeaning = "Placements that the capacity guard denied."
	rangeNote      = " This is the most in one job-run, and under it the fewest." + cutOffNote
)

var clusterJobColumn = doc.Column[*headroom.Job]{
	Heading:    "Job",
	Definition: "The job that builds the cluster.",
	Cell:       func(j *headroom.Job) doc.Cell { return doc.Name(j.Job) },
}

var topologyColumn = doc.Column[*headroom.Job]{
	Heading:    "Topology",
	Definition: "The name of the cluster's layout. " + retiredMeaning,
	Cell: func(j *headroom.Job) doc.Cell {
		if j.Retired {
			return doc.MaybeName(j.Topology).With("retired")
		}
		return doc.MaybeName(j.Topology)
	},
}

// topologyLabel names a job's topology in one line.
func topologyLabel(j *headroom.Job) string {
	if j.Retired {
		return orZero(j.Topology) + ", retired"
	}
	return orZero(j.Topology)
}

// toneUnlessRetired mutes a verdict on a topology that the job has left.
func toneUnlessRetired(j *headroom.Job, tone doc.Tone) doc.Tone {
	if j.Retired {
		return doc.Muted
	}
	return tone
}

func (l layout) bandColumns() doc.Columns[*headroom.Job] {
	return doc.Columns[*headroom.Job]{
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
			Cell:       func(j *headroom.Job) doc.Cell { return l.extreme(j, level(j.MinP90), clusterP90) },
		},
		{
			Heading:    "Max p90",
			Definition: clusterP90Meaning + " This is the highest.",
			Cell:       func(j *headroom.Job) doc.Cell { return l.extreme(j, level(j.MaxP90), clusterP90) },
		},
		{
			Heading:    "Margin",
			Definition: "The top of the band, less the highest p90. It is negative if a job-run was oversubscribed.",
			Cell:       func(j *headroom.Job) doc.Cell { return level(j.Margin) },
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
			Cell: func(j *headroom.Job) doc.Cell {
				return countOfProblems(j.Oversubscribed, toneUnlessRetired(j, doc.Bad))
			},
		},
		{
			Heading:    "Per-node above",
			Definition: "Job-runs whose fullest node is above the limit for one node.",
			Cell:       func(j *headroom.Job) doc.Cell { return doc.Int(j.PerNodeAbove) },
		},
		{
			Heading:    "Capacity drops",
			Definition: dropsMeaning + rangeNote,
			Cell:       func(j *headroom.Job) doc.Cell { return l.leastToMost(j, j.CapacityDrops, capacityDrops) },
		},
		{
			Heading:    "Guard denials",
			Definition: denialsMeaning + rangeNote,
			Cell:       func(j *headroom.Job) doc.Cell { return l.leastToMost(j, j.GuardDenials, guardDenials) },
		},
	}
}

func (l layout) bandsByJobSection() doc.Section {
	c := &l.Constants.Headroom
	note := "A job needs " + words.Count(c.MinRuns, "run") + " to be judged. "
	note += fmt.Sprintf("The margin is from its highest p90 to %g. ", c.BandUpper)
	note += fmt.Sprintf("Per-node counts job-runs whose fullest node is above %g. ", c.PerNodeBandUpper)
	anchor := func(j *headroom.Job) string { return "job-" + doc.Slug(j.Job, orZero(j.Topology)) }
	return doc.Section{
		ID:    "bands",
		Title: "Bands by job",
		Note:  note + refusalNote,
		Table: l.bandColumns().AnchoredTable(l.Headroom.Jobs, anchor),
	}
}

func bandedRuns(j *headroom.Job) doc.Cell {
	if !j.EnoughRuns {
		return doc.Int(j.Runs).With("too few")
	}
	if j.ForkRuns > 0 {
		return doc.Int(j.Runs).With(words.Int(j.ForkRuns) + " of forks")
	}
	return doc.Int(j.Runs)
}

// leastToMost sorts by the most, and leads to the job-run that had it.
func (l layout) leastToMost(j *headroom.Job, r stats.Range, count func(*headroom.JobRun) doc.Cell) doc.Cell {
	most := counted(l.extreme(j, doc.Number(r.Max, formatWhole), count), j.CutOff)
	if r.Min == nil || *r.Min == *r.Max {
		return most
	}
	return most.With("fewest " + formatWhole(*r.Min))
}
