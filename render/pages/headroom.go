package pages

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"almanac/analyze/headroom"
	"almanac/analyze/stats"
	"almanac/internal/collect"
	"almanac/internal/words"
	"almanac/render/doc"
)

// RefusalNote says how refusals are to be read.
const RefusalNote = "Capacity-stage drops and guard denials are different events and are never added together. Both are a sign of estimator drift, not of a small cloud."

var bandTones = map[string]doc.Tone{headroom.WithinBand: doc.Good, headroom.Oversized: doc.Info, headroom.Oversubscribed: doc.Bad, headroom.AboveBand: doc.Warn}

func jobRunPath(j *headroom.JobRun) string {
	return "job-runs/" + strconv.FormatInt(j.ArtifactID, 10) + ".html"
}

func band(name *string) doc.Cell {
	if name == nil {
		return doc.Text(doc.Unknown)
	}
	return doc.Status(*name, bandTones[*name])
}

func extent(r stats.Range) doc.Cell {
	if r.Min == nil {
		return doc.Text(doc.Unknown)
	}
	return doc.Text(plain(*r.Min) + either(*r.Min == *r.Max, "", " to "+plain(*r.Max)))
}

func (l layout) summarised(most int) []*headroom.JobRun {
	return collect.Last(slices.DeleteFunc(slices.Clone(l.Headroom.JobRuns), func(j *headroom.JobRun) bool { return j.Summary == nil }), most)
}

func (l layout) bandChart(most int) *doc.Chart {
	c := &doc.Chart{Kind: doc.Points, Unit: doc.UnitLevel, Band: &[2]float64{l.Constants.Headroom.BandLower, l.Constants.Headroom.BandUpper}}
	byJob := map[string]*doc.Series{}
	for _, j := range l.summarised(most) {
		if p90 := j.Summary.Verdict.P90; p90 != nil {
			s := collect.Entry(byJob, either(byJob[j.Job] != nil || len(byJob) < maxSeries, j.Job, "other jobs"))
			s.X, s.Y = append(s.X, float64(j.At)), append(s.Y, new(math.Round(*p90*1000)/1000))
		}
	}
	for _, job := range collect.SortedKeys(byJob) {
		c.Series = append(c.Series, doc.Series{Name: job, X: byJob[job].X, Y: byJob[job].Y})
	}
	return c
}

func (l layout) refusalChart(most int) *doc.Chart {
	series := []doc.Series{{Name: "capacity-stage drops"}, {Name: "guard denials"}}
	for _, j := range l.summarised(most) {
		for i, n := range []*int{j.Summary.Census.CapacityDrops, j.Summary.Guard.Denials} {
			if n != nil {
				series[i].X, series[i].Y = append(series[i].X, float64(j.At)), append(series[i].Y, new(float64(*n)))
			}
		}
	}
	return &doc.Chart{Kind: doc.Points, Unit: doc.UnitCount, Series: slices.DeleteFunc(series, func(s doc.Series) bool { return len(s.X) == 0 })}
}

func (l layout) headroom() doc.Page {
	h, c := &l.Headroom, &l.Constants.Headroom
	p := doc.Page{Path: HeadroomPath, Title: "Headroom"}
	if len(h.JobRuns) == 0 {
		p.Off = "No headroom bundles: run almanac ci probe in a job, and upload its series in an artifact named like bundle-*."
	}
	p.Lead = fmt.Sprintf("%s of %s had a cluster-wide p90 within %g to %g, and %s would fail the gate.",
		words.Int(l.Headline.WithinBand), words.Count(l.Headline.Banded, "job-run"), c.BandLower, c.BandUpper, words.Int(l.Headline.WouldGate))
	bands := doc.NewTable("Job", "Topology", "Runs", "Min p90", "Max p90", "Margin", "Within", "Oversized", "Oversubscribed", "Per-node above", "Capacity drops", "Guard denials")
	gates := doc.NewTable("Job", "Topology", "Gate", "Replay", "Would fail", "Of those healthy", "Withheld", "Runs")
	sizes := doc.NewTable("Job", "Topology", "Ledger now", "Highest p90 demand", "Smallest ledger", "Largest ledger", "Below the minimum", "Waits", "Time waited")
	drops, denials := doc.NewTable("Job", "Stage", "Reason", "Drops", "Job-runs"), doc.NewTable("Job", "Stage", "Dimension", "Denials", "Job-runs")
	for _, j := range h.Jobs {
		name, topology := doc.Name(j.Job), doc.Maybe(j.Topology)
		bands.AddAt("job-"+doc.Slug(j.Job, orZero(j.Topology)), name, topology, doc.Int(j.Runs).With(either(j.EnoughRuns, "", "too few")), doc.Number(j.MinP90, level), doc.Number(j.MaxP90, level),
			doc.Number(j.Margin, level), doc.Int(j.Within), doc.Int(j.Oversized), doc.Int(j.Oversubscribed).Toned(doc.Bad, j.Oversubscribed > 0), doc.Int(j.PerNodeAbove), extent(j.CapacityDrops), extent(j.GuardDenials))
		gates.Add(name, topology, doc.Text(either(j.Gate.Armed, "armed", "off")), doc.Status(either(j.Gate.Ready, "ready", "not ready"), either(j.Gate.Ready, doc.Good, doc.Warn)).With(j.Gate.Reason),
			doc.Int(j.WouldGate), doc.Int(j.Gate.FailedHealthy), doc.Int(j.Gate.Withheld), doc.Runs(j.RunIDs...))
		if s := j.Size; s != nil {
			sizes.Add(name, topology, doc.Number(s.Ledger, plain), doc.Number(&s.Demand, plain), doc.Int(s.Smallest), doc.MaybeInt(s.Largest), doc.Int(j.BelowMinimum), doc.MaybeInt(j.Waits.Count), doc.Seconds(j.Waits.Seconds))
		}
		for table, refusals := range map[*doc.Table][]headroom.Refusals{drops: j.Drops, denials: j.Denials} {
			for _, r := range refusals {
				table.Add(name.With(orZero(j.Topology)), doc.Name(r.Stage), doc.Text(r.Cause), doc.Int(r.Count), doc.Int(r.Runs))
			}
		}
	}
	health := doc.NewTable("Check", "Result", "Detail", "Runs at fault")
	for _, check := range h.Health {
		health.Add(doc.Text(check.Name), doc.Status(either(check.Passed, "passed", "failed"), either(check.Passed, doc.Good, doc.Warn)), doc.Text(check.Detail), doc.Runs(check.RunIDs...))
	}
	skipped := doc.NewTable("Run")
	for _, id := range slices.Backward(h.SkippedRuns) {
		skipped.Add(doc.Runs(id))
	}
	const points = 3000
	p.Sections = []doc.Section{
		{ID: "bands-over-time", Title: "Cluster p90 for each job-run", Half: true, Chart: l.bandChart(points), Note: "Committed vCPUs as a share of the ledger. The band is shaded."},
		{ID: "refusals", Title: "Refusals for each job-run", Half: true, Chart: l.refusalChart(points), Note: "A sign of estimator drift, not of a small cloud."},
		{ID: "bands", Title: "Bands by job", Table: bands, Note: fmt.Sprintf("A job needs %d runs to be judged. The margin is from its highest p90 to %g. Per-node counts job-runs whose fullest node is above %g. %s", c.MinRuns, c.BandUpper, c.PerNodeBandUpper, RefusalNote)},
		{ID: "gate-replay", Title: "Gate replay", Table: gates, Note: "A gate that would have failed a run whose job succeeded is not ready."},
		{ID: "size", Title: "What size would do", Table: sizes, Note: "In vCPUs, for the same demand. Under the smallest ledger some job-run is oversubscribed; over the largest, some job-run is oversized."},
		{ID: "job-runs", Title: "Job-runs", Table: l.jobRunTable()},
		{ID: "drops", Title: "Capacity-stage drops", Half: true, Table: drops},
		{ID: "denials", Title: "Guard denials", Half: true, Table: denials, Note: "A denial counts once for each dimension that it exceeds."},
		{ID: "instrument", Title: "Health of the instrument", Table: health},
		{ID: "skipped-runs", Title: "Runs that skipped every instrumented job", Table: skipped, Folded: true, Note: words.Count(len(h.SkippedRuns), "run") + ", which say nothing about size."},
	}
	return p
}

func gate(v *headroom.Verdict) doc.Cell {
	switch {
	case v.Gates:
		return doc.Status("fails", doc.Bad)
	case len(v.GateWithheld) > 0:
		return doc.Status("withheld", doc.Muted).With(strings.Join(v.GateWithheld, "; "))
	}
	return doc.Text("passes")
}

func structure(s *headroom.Structure) doc.Cell {
	if s == nil {
		return doc.Text(doc.Unknown)
	}
	var unmet []string
	for _, u := range s.Unmet {
		unmet = append(unmet, u.Message)
	}
	return doc.Text(either(s.SingleMachine, "single machine", either(s.Met, "met", "not met"))).Toned(doc.Warn, !s.Met).With(strings.Join(unmet, "; "))
}

func (l layout) jobRunTable() *doc.Table {
	t := doc.NewTable("Run", "Job", "p90", "Band", "Per-node p90", "Per-node band", "Capacity drops", "Guard denials", "Gate", "Job concluded", "Minimum")
	for _, j := range slices.Backward(l.Headroom.JobRuns) {
		s, verdict := j.Summary, doc.Status("no series", doc.Muted).With(orZero(j.AbsentReason))
		if s == nil {
			s = &headroom.Summary{}
		} else {
			verdict = gate(&s.Verdict)
		}
		drops := doc.MaybeInt(s.Census.CapacityDrops).Prefixed(either(orZero(s.Census.Truncated), "≥ ", ""))
		denials := doc.MaybeInt(s.Guard.Denials).Prefixed(either(orZero(s.Census.Truncated) && s.Guard.Denials != nil, "≥ ", ""))
		t.AddAt("job-run-"+strconv.FormatInt(j.ArtifactID, 10), doc.Runs(j.RunID).With(doc.When(j.At).Text),
			doc.Name(j.Job).To(either(j.Timeline != nil, jobRunPath(j), "")).With(orZero(j.Topology)+either(j.Imported, " (imported)", "")),
			doc.Number(s.Verdict.P90, level), band(s.Verdict.Band), doc.Number(s.Verdict.PerNodeP90, level), band(s.Verdict.PerNodeBand),
			drops, denials, verdict, doc.Text(cmp.Or(orZero(j.JobConclusion), doc.Unknown)), structure(j.Structure))
	}
	return t
}

func (l layout) jobRun(j *headroom.JobRun) doc.Page {
	s, v := j.Summary, &j.Summary.Verdict
	verdict, minimum := gate(v), structure(j.Structure)
	p := doc.Page{Path: jobRunPath(j), Title: fmt.Sprintf("%s, run %d", j.Job, j.RunID), Topic: HeadroomPath, Tone: band(v.Band).Tone,
		Lead: fmt.Sprintf("%s on %s, created %s UTC.", cmp.Or(orZero(v.Band), "No verdict"), cmp.Or(orZero(j.Topology), "an unknown topology"), doc.When(j.At).Text),
		Tiles: []doc.Tile{
			{Label: "Cluster-wide p90", Value: doc.Number(v.P90, level).Text, Detail: "over " + words.Count(s.Cluster.CPU.N, "sample"), Tone: band(v.Band).Tone},
			{Label: "Per-node maximum p90", Value: doc.Number(v.PerNodeP90, level).Text, Detail: orZero(v.PerNodeBand), Tone: band(v.PerNodeBand).Tone},
			{Label: "Capacity-stage drops", Value: doc.MaybeInt(s.Census.CapacityDrops).Text, Detail: "census " + string(s.Census.State)},
			{Label: "Guard denials", Value: doc.MaybeInt(s.Guard.Denials).Text},
			{Label: "Gate", Value: verdict.Text, Detail: cmp.Or(verdict.Detail, "job: "+doc.Maybe(j.JobConclusion).Text), Tone: verdict.Tone, Link: l.github("/actions/runs/%d", j.RunID)},
			{Label: "Structural minimum", Value: minimum.Text, Detail: minimum.Detail, Tone: minimum.Tone},
		}, Notes: []string{RefusalNote}}
	x, total := make([]float64, len(j.Timeline.Seconds)), j.Timeline.Total
	for i, seconds := range j.Timeline.Seconds {
		x[i] = math.Round(seconds/60*100) / 100
	}
	cluster := &doc.Chart{Kind: doc.Lines, Unit: doc.UnitCount, Elapsed: true, Series: []doc.Series{{Name: "committed", Tone: doc.Info, X: x, Y: total}, {Name: "ledger", Tone: doc.Muted, X: x, Y: j.Timeline.Ledger}}}
	if ledger := s.Cluster.CPU.LedgerMax; ledger != nil {
		cluster.Band = &[2]float64{v.BandLower * *ledger, v.BandUpper * *ledger}
	}
	byNode, nodes := &doc.Chart{Kind: doc.Lines, Unit: doc.UnitCount, Elapsed: true}, doc.NewTable("Node", "vCPU ledger", "p90", "Peak", "p90 share", "Memory p90 share", "Samples")
	for _, name := range collect.SortedKeys(s.PerNode) {
		n := s.PerNode[name]
		nodes.Add(doc.Name(name), doc.Number(n.CPU.LedgerMax, plain), doc.Number(n.CPU.P90, plain), doc.Number(n.CPU.Peak, plain), doc.Number(n.CPU.P90Fraction, level), doc.Number(n.Memory.P90Fraction, level), doc.Int(n.CPU.N))
		if line := j.Timeline.Nodes[name]; line != nil && len(byNode.Series) < 2*maxSeries {
			short, _, _ := strings.Cut(name, "-")
			byNode.Series = append(byNode.Series, doc.Series{Name: fmt.Sprintf("%s (of %s)", either(len(name) == 36, short, name), doc.Number(n.CPU.LedgerMax, plain).Text), X: x, Y: line})
		}
	}
	stages := doc.NewTable("Stage", "Events", "Aborts", "Nodes dropped", "Commonest reason")
	for _, name := range collect.SortedKeys(orZero(s.Census.Stages)) {
		stage := (*s.Census.Stages)[name]
		stages.Add(doc.Name(name), doc.Int(stage.Events), doc.Int(stage.Aborts), doc.Int(stage.Dropped), doc.Text(words.List(collect.Commonest(stage.Reasons), 1)))
	}
	waits := doc.NewTable("Waits", "Time waited", "Longest", "In")
	if w := j.Waits; w != nil && w.Available {
		waits.Add(doc.MaybeInt(w.Count), doc.Seconds(w.Seconds), doc.Seconds(w.Longest), doc.Maybe(w.LongestTest))
	}
	p.Sections = []doc.Section{
		{ID: "cluster", Title: "vCPUs of the cluster, against its ledger", Half: true, Chart: cluster},
		{ID: "by-node", Title: "vCPUs by node", Half: true, Chart: byNode},
		{ID: "nodes", Title: "Nodes", Table: nodes},
		{ID: "stages", Title: "Scheduler stages", Table: stages},
		{ID: "waits", Title: "Waits for capacity", Table: waits},
	}
	return p
}
