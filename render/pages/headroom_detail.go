package pages

// This file holds the page of a single job-run.

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"almanac/analyze/headroom"
	"almanac/internal/collect"
	"almanac/internal/words"
	"almanac/render/doc"
)

const (
	stageMeaning      = "A step in which the scheduler narrows down the nodes that could take an instance."
	waitsMeaning      = "How often a test had to wait for capacity."
	timeWaitedMeaning = "How long those waits took together."
)

func jobRunPath(j *headroom.JobRun) string {
	return jobRunsFolder + strconv.FormatInt(j.ArtifactID, 10) + ".html"
}

// hasJobRunPage is true for the newest and the worst job-runs, whose timeline the record holds.
func hasJobRunPage(j *headroom.JobRun) bool { return j.Timeline != nil }

func (l layout) jobRunPages() []Detail {
	var details []Detail
	for _, j := range l.Headroom.JobRuns {
		if hasJobRunPage(j) {
			details = append(details, Detail{Path: jobRunPath(j), Page: func() doc.Page { return l.jobRunPage(j) }})
		}
	}
	return details
}

func (l layout) jobRunPage(j *headroom.JobRun) doc.Page {
	return doc.Page{
		Path:  jobRunPath(j),
		Title: fmt.Sprintf("%s, run %d", j.Job, j.RunID),
		Topic: HeadroomPath,
		Lead:  describeJobRun(j),
		Tone:  band(j.Summary.Verdict.Band).Tone,
		Tiles: l.jobRunTiles(j),
		Sections: []doc.Section{
			clusterUseSection(j),
			nodeUseSection(j),
			nodesSection(j),
			stagesSection(j),
			waitsSection(j),
		},
		Notes: []string{refusalNote},
	}
}

func describeJobRun(j *headroom.JobRun) string {
	verdict := cmp.Or(string(orZero(j.Summary.Verdict.Band)), "No verdict")
	topology := cmp.Or(orZero(j.Topology), "an unknown topology")
	return fmt.Sprintf("%s on %s, created %s UTC.", verdict, topology, doc.When(j.At).Text)
}

func (l layout) jobRunTiles(j *headroom.JobRun) []doc.Tile {
	summary, verdict := j.Summary, &j.Summary.Verdict
	cluster := clusterP90(
		j,
	).Toned(band(verdict.Band).Tone).
		With("over " + words.Count(orZero(summary.Cluster).CPU.N, "sample"))
	perNode := level(verdict.PerNodeP90).Toned(band(verdict.PerNodeBand).Tone).With(string(orZero(verdict.PerNodeBand)))
	log := "scheduler's log: " + string(summary.Census.State)
	if isCutOff(j) {
		log = "the scheduler's log was cut off"
	}
	return []doc.Tile{
		cluster.Tile("Cluster-wide p90").Meaning(clusterP90Meaning),
		perNode.Tile("Per-node maximum p90").Meaning(perNodeP90Meaning),
		capacityDrops(j).With(log).Tile("Capacity-stage drops").Meaning(dropsMeaning + cutOffNote),
		guardDenials(j).Tile("Guard denials").Meaning(denialsMeaning + cutOffNote),
		l.gateTile(j).Meaning(gateMeaning),
		structuralMinimum(j).Tile("Structural minimum").Meaning(minimumMeaning),
	}
}

// gateTile says why the gate was withheld or, if it was not, how the job itself ended.
func (l layout) gateTile(j *headroom.JobRun) doc.Tile {
	tile := gateVerdict(j).Tile("Gate")
	tile.Link = l.runLink(j.RunID)
	if tile.Detail == "" {
		tile.Detail = "job: " + doc.MaybeName(j.JobConclusion).Text
	}
	return tile
}

// elapsedMinutes is the X of a timeline's series.
func elapsedMinutes(timeline *headroom.Timeline) []float64 {
	return collect.Map(timeline.Seconds, func(seconds float64) float64 { return toDecimals(seconds/60, 2) })
}

func clusterUseSection(j *headroom.JobRun) doc.Section {
	elapsed := elapsedMinutes(j.Timeline)
	capacity := doc.Series{Name: "capacity", Tone: doc.Muted, X: elapsed, Y: j.Timeline.Ledger}
	verdict := &j.Summary.Verdict
	chart := &doc.Chart{
		Kind:    doc.Lines,
		Unit:    doc.UnitCount,
		Elapsed: true,
		Series:  []doc.Series{{Name: "committed", Tone: doc.Info, X: elapsed, Y: j.Timeline.Total}, capacity},
		Band:    &doc.Band{Lower: verdict.BandLower, Upper: verdict.BandUpper, Of: &capacity},
	}
	return doc.Section{
		ID:    "cluster",
		Title: "vCPUs of the cluster",
		Note:  "The band is shaded, as a share of the capacity at each moment.",
		Half:  true,
		Chart: chart,
	}
}

func nodeUseSection(j *headroom.JobRun) doc.Section {
	const mostNodes = 2 * mostSeries
	elapsed := elapsedMinutes(j.Timeline)
	var lines []doc.Series
	for _, node := range byName(j.Summary.PerNode) {
		committed := j.Timeline.Nodes[node.name]
		if committed == nil {
			continue
		}
		ledger := cpus(node.value.CPU.LedgerMax).Text
		name := fmt.Sprintf("%s (of %s)", shortNodeName(node.name), ledger)
		lines = append(lines, doc.Series{Name: name, X: elapsed, Y: committed})
	}
	return doc.Section{
		ID:    "by-node",
		Title: "vCPUs by node",
		Note:  "What each had committed, with its capacity in brackets.",
		Half:  true,
		Chart: &doc.Chart{Kind: doc.Lines, Unit: doc.UnitCount, Elapsed: true, Series: collect.First(lines, mostNodes)},
	}
}

// shortNodeName cuts a name that has the length of a UUID at its first dash.
func shortNodeName(name string) string {
	const uuidLength = 36
	if len(name) != uuidLength {
		return name
	}
	short, _, _ := strings.Cut(name, "-")
	return short
}

func nodesSection(j *headroom.JobRun) doc.Section {
	type node = named[headroom.NodeBlocks]
	columns := doc.Columns[node]{
		nameColumn[headroom.NodeBlocks]("Node", "A machine of the cluster."),
		{
			Heading:    "Capacity",
			Definition: "The most vCPUs that the node could commit.",
			Cell:       func(n node) doc.Cell { return cpus(n.value.CPU.LedgerMax) },
		},
		{
			Heading:    "p90",
			Definition: "The p90 of its committed vCPUs: the greater of those running and those booked.",
			Cell:       func(n node) doc.Cell { return cpus(n.value.CPU.P90) },
		},
		{
			Heading:    "Peak",
			Definition: "The most vCPUs that it had committed in one sample.",
			Cell:       func(n node) doc.Cell { return cpus(n.value.CPU.Peak) },
		},
		{
			Heading:    "p90 share",
			Definition: "The p90 of its committed vCPUs, as a share of its capacity.",
			Cell:       func(n node) doc.Cell { return level(n.value.CPU.P90Fraction) },
		},
		{
			Heading:    "Memory p90 share",
			Definition: "The p90 of its committed memory, as a share of what it could commit.",
			Cell:       func(n node) doc.Cell { return level(n.value.Memory.P90Fraction) },
		},
		{
			Heading:    "Samples",
			Definition: "How many samples its vCPU figures rest on.",
			Cell:       func(n node) doc.Cell { return doc.Int(n.value.CPU.N) },
		},
	}
	return doc.Section{
		ID:    "nodes",
		Title: "Nodes",
		Note:  "How full each machine of the cluster was.",
		Table: columns.Table(byName(j.Summary.PerNode)),
	}
}

func stagesSection(j *headroom.JobRun) doc.Section {
	type stage = named[*headroom.Stage]
	columns := doc.Columns[stage]{
		nameColumn[*headroom.Stage]("Stage", stageMeaning),
		{
			Heading:    "Events",
			Definition: "How often the scheduler logged this stage.",
			Cell:       func(s stage) doc.Cell { return counted(doc.Int(s.value.Events), isCutOff(j)) },
		},
		{
			Heading:    "Aborts",
			Definition: "How often the stage left no node at all.",
			Cell:       func(s stage) doc.Cell { return counted(doc.Int(s.value.Aborts), isCutOff(j)) },
		},
		{
			Heading:    "Nodes dropped",
			Definition: "How often the stage dropped a node.",
			Cell:       func(s stage) doc.Cell { return counted(doc.Int(s.value.Dropped), isCutOff(j)) },
		},
		{
			Heading:    "Commonest reason",
			Definition: "The reason that it gave most often.",
			Cell:       func(s stage) doc.Cell { return doc.Text(words.List(collect.Commonest(s.value.Reasons), 1)) },
		},
	}
	stages := byName(orZero(j.Summary.Census.Stages))
	return doc.Section{
		ID:    "stages",
		Title: "Scheduler stages",
		Note:  "From the scheduler's log." + cutOffNote,
		Table: columns.Table(stages),
	}
}

func waitsSection(j *headroom.JobRun) doc.Section {
	columns := doc.Columns[*headroom.Waits]{
		{
			Heading:    "Waits",
			Definition: waitsMeaning,
			Cell:       func(w *headroom.Waits) doc.Cell { return doc.MaybeInt(w.Count) },
		},
		{
			Heading:    "Time waited",
			Definition: timeWaitedMeaning,
			Cell:       func(w *headroom.Waits) doc.Cell { return doc.Seconds(w.Seconds) },
		},
		{
			Heading:    "Longest",
			Definition: "How long the longest wait took.",
			Cell:       func(w *headroom.Waits) doc.Cell { return doc.Seconds(w.Longest) },
		},
		{
			Heading:    "In",
			Definition: "The test that waited longest.",
			Cell:       func(w *headroom.Waits) doc.Cell { return doc.MaybeName(w.LongestTest) },
		},
	}
	section := doc.Section{
		ID:    "waits",
		Title: "Waits for capacity",
		Note:  "When the cluster was full, tests waited for room.",
	}
	if j.Waits != nil && j.Waits.Available {
		section.Table = columns.Table([]*headroom.Waits{j.Waits})
	}
	return section
}
