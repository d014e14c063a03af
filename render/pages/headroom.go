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
	chartedJobRunsOnOverview = 60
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
	tile := doc.Tile{
		Label:      "Job-runs within band",
		Link:       HeadroomPath + "#bands",
		Definition: jobRunMeaning + " " + bandMeaning,
	}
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

const bandChartNote = "The p90 of committed vCPUs, as a share of the cluster's capacity. The band is shaded."

func (l layout) bandsOverTimeSection() doc.Section {
	return doc.Section{
		ID:    "bands-over-time",
		Title: "How full each cluster was",
		Note:  bandChartNote,
		Half:  true,
		Chart: l.bandChart(l.newestSummarised(chartedJobRuns)),
	}
}

func (l layout) bandsExcerpt() doc.Section {
	return doc.Section{
		ID:    "overview-bands",
		Title: "How full each cluster was",
		Note:  "The newest job-runs. " + bandChartNote,
		More:  HeadroomPath + "#bands-over-time",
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
		Note:  "How often the scheduler turned down a node or a placement, in the newest job-runs.",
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
		series.AddLinked(float64(j.At), toDecimals(*p90, 3), jobRunLink(j))
	}
	c := &l.Constants.Headroom
	chart := &doc.Chart{Kind: doc.Points, Unit: doc.UnitLevel, Band: &doc.Band{Lower: c.BandLower, Upper: c.BandUpper}}
	for _, name := range collect.SortedKeys(byJob) {
		chart.Series = append(chart.Series, *byJob[name])
	}
	return chart
}

// refusalChart has no point for a count that is unknown. Counts from a cut-off log have their own series.
func refusalChart(jobRuns []*headroom.JobRun) *doc.Chart {
	byKind := map[string]*doc.Series{}
	add := func(j *headroom.JobRun, kind string, count doc.Cell) {
		if !count.Numeric {
			return
		}
		if count.Bound == doc.AtLeast {
			kind += " (≥: log cut off)"
		}
		series := collect.Entry(byKind, kind)
		series.Name = kind
		series.AddLinked(float64(j.At), count.Value, jobRunLink(j))
	}
	for _, j := range jobRuns {
		add(j, "capacity-stage drops", capacityDrops(j))
		add(j, "guard denials", guardDenials(j))
	}
	chart := &doc.Chart{Kind: doc.Points, Unit: doc.UnitCount}
	for _, kind := range byName(byKind) {
		chart.Series = append(chart.Series, *kind.value)
	}
	return chart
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
	return doc.Section{
		ID:    "instrument",
		Title: "Health of the probe",
		Note:  "The probe takes the samples on which every figure of this page rests.",
		Table: columns.AnchoredTable(
			l.Headroom.Health,
			func(c headroom.Check) string { return rowAnchor("check", c.Name) },
		),
	}
}

// failedCheckAnchor is the anchor of the first check that failed, or "".
func (l layout) failedCheckAnchor() string {
	for _, c := range l.Headroom.Health {
		if !c.Passed && !c.Unknown {
			return rowAnchor("check", c.Name)
		}
	}
	return ""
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
		Note:   "Nothing about size can be learnt from " + words.Count(len(skipped), "such run") + ".",
		Length: doc.Folded,
		Table:  runsTable(skipped),
	}
}
