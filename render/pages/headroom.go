package pages

// This file holds the page on the size of Shaken Fist clusters, with its charts and its part of the overview.

import (
	"fmt"
	"slices"

	"almanac/analyze/alert"
	"almanac/analyze/headroom"
	"almanac/internal/collect"
	"almanac/internal/words"
	"almanac/render/doc"
)

// A chart shows this many of the newest job-runs.
const (
	chartedJobRuns           = 3000
	chartedJobRunsOnOverview = 400
)

func (l layout) headroomPage() doc.Page {
	page := doc.Page{
		Path:  HeadroomPath,
		Title: "Headroom",
		Sections: []doc.Section{
			l.sizeSection(),
			l.bandsOverTimeSection(),
			l.refusalsSection(),
			l.bandsByJobSection(),
			l.gateReplaySection(),
			l.jobRunsSection(),
			l.dropsSection(),
			l.denialsSection(),
			l.instrumentSection(),
			l.skippedRunsSection(),
		},
	}
	switch {
	case len(l.Headroom.JobRuns) > 0:
		page.Lead = l.describeSizes() + l.describeBands()
	case l.hasHeadroomAlerts():
		page.Lead = "No job-run counts in this report, but some alerts are about the clusters."
	default:
		page.Off = "No headroom bundles: " +
			"run almanac ci probe in a job, and upload its series in an artifact named like bundle-*."
	}
	return page
}

func (l layout) hasHeadroomAlerts() bool {
	return slices.ContainsFunc(l.Alerts, func(a alert.Alert) bool {
		return a.Place == alert.InClusterJobs || a.Place == alert.InProbeHealth
	})
}

func (l layout) describeBands() string {
	h, c := &l.Headline, &l.Constants.Headroom
	text := fmt.Sprintf("%s of %s had a cluster-wide p90 within %g to %g, and %s would fail the gate.",
		words.Int(h.WithinBand), words.Count(h.Banded, "job-run"), c.BandLower, c.BandUpper, words.Int(h.WouldGate))
	if slices.ContainsFunc(l.Headroom.Jobs, func(j *headroom.Job) bool { return j.Retired }) {
		text += " That includes topologies that are now retired."
	}
	return text
}

func (s summary) withinBandTile() doc.Tile {
	tile := doc.Tile{Label: "Job-runs within band", Link: HeadroomPath}
	if s.Banded == 0 {
		return tile
	}
	tile.Value = words.Int(s.WithinBand) + " of " + words.Int(s.Banded)
	tile.Detail = words.Int(s.WouldGate) + " would have gated"
	if s.raises(alert.HeadroomOversubscribed) {
		tile.Tone = doc.Bad
	}
	return tile
}

func (l layout) bandsOverTimeSection() doc.Section {
	return doc.Section{
		ID:    "bands-over-time",
		Title: "Cluster p90 for each job-run",
		Note:  "Committed vCPUs as a share of the ledger. The band is shaded.",
		Half:  true,
		Chart: l.bandChart(l.newestSummarised(chartedJobRuns)),
	}
}

func (l layout) bandsExcerpt() doc.Section {
	return doc.Section{
		ID:    "overview-bands",
		Title: "Cluster p90 for each job-run, against the band",
		More:  HeadroomPath,
		Half:  true,
		Chart: l.bandChart(l.newestSummarised(chartedJobRunsOnOverview)),
	}
}

func (l layout) refusalsSection() doc.Section {
	return doc.Section{
		ID:    "refusals",
		Title: "Refusals for each job-run",
		Note:  "A sign of estimator drift, not of a small cloud.",
		Half:  true,
		Chart: refusalChart(l.newestSummarised(chartedJobRuns)),
	}
}

func (l layout) refusalsExcerpt() doc.Section {
	return doc.Section{
		ID:    "overview-refusals",
		Title: "Refusals for each job-run",
		More:  HeadroomPath + "#refusals",
		Half:  true,
		Chart: refusalChart(l.newestSummarised(chartedJobRunsOnOverview)),
	}
}

// newestSummarised lists the newest job-runs that have a summary, oldest first.
func (l layout) newestSummarised(most int) []*headroom.JobRun {
	summarised := collect.Filter(l.Headroom.JobRuns, func(j *headroom.JobRun) bool { return j.Summary != nil })
	return collect.Last(summarised, most)
}

// bandChart has a series for each of the first few jobs, and one for all the others.
func (l layout) bandChart(jobRuns []*headroom.JobRun) *doc.Chart {
	byJob := map[string]*doc.Series{}
	for _, j := range jobRuns {
		p90 := j.Summary.Verdict.P90
		if p90 == nil {
			continue
		}
		name := j.Job
		if byJob[name] == nil && len(byJob) >= mostSeries {
			name = "other jobs"
		}
		series := collect.Entry(byJob, name)
		series.Name = name
		series.Add(float64(j.At), toDecimals(*p90, 3))
	}
	c := &l.Constants.Headroom
	chart := &doc.Chart{Kind: doc.Points, Unit: doc.UnitLevel, Band: &doc.Band{Lower: c.BandLower, Upper: c.BandUpper}}
	for _, name := range collect.SortedKeys(byJob) {
		chart.Series = append(chart.Series, *byJob[name])
	}
	return chart
}

// refusalChart has no point for a count that is unknown.
func refusalChart(jobRuns []*headroom.JobRun) *doc.Chart {
	drops := doc.Series{Name: "capacity-stage drops"}
	denials := doc.Series{Name: "guard denials"}
	for _, j := range jobRuns {
		if count := j.Summary.Census.CapacityDrops; count != nil {
			drops.Add(float64(j.At), float64(*count))
		}
		if count := j.Summary.Guard.Denials; count != nil {
			denials.Add(float64(j.At), float64(*count))
		}
	}
	measured := collect.Filter([]doc.Series{drops, denials}, func(s doc.Series) bool { return len(s.X) > 0 })
	return &doc.Chart{Kind: doc.Points, Unit: doc.UnitCount, Series: measured}
}

func (l layout) instrumentSection() doc.Section {
	columns := doc.Columns[headroom.Check]{
		{
			Heading:    "Check",
			Definition: "A check of the probe itself, on which every other figure here rests.",
			Cell:       func(c headroom.Check) doc.Cell { return doc.Text(c.Name) },
		},
		{
			Heading:    "Result",
			Definition: "Whether the job-runs pass the check. It is unknown if what it needs is missing.",
			Cell:       checkResult,
		},
		{
			Heading:    "Detail",
			Definition: "What the check measured.",
			Cell:       func(c headroom.Check) doc.Cell { return doc.Text(c.Detail) },
		},
		{
			Heading:    "Runs at fault",
			Definition: "The runs that count against the check.",
			Cell:       func(c headroom.Check) doc.Cell { return doc.Runs(c.RunIDs...) },
		},
	}
	return doc.Section{ID: "instrument", Title: "Health of the instrument", Table: columns.Table(l.Headroom.Health)}
}

func checkResult(c headroom.Check) doc.Cell {
	if c.Unknown {
		return doc.Status("unknown", doc.Muted)
	}
	if c.Passed {
		return doc.Status("passed", doc.Good)
	}
	return doc.Status("failed", doc.Warn)
}

func (l layout) skippedRunsSection() doc.Section {
	skipped := l.Headroom.SkippedRuns
	return doc.Section{
		ID:     "skipped-runs",
		Title:  "Runs that skipped every instrumented job",
		Note:   words.Count(len(skipped), "run") + ", which say nothing about size.",
		Length: doc.Folded,
		Table:  runsTable(skipped),
	}
}
