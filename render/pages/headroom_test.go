package pages

import (
	"testing"

	"almanac/analyze/headroom"
	"almanac/render/internal/filled"
)

func TestEachClusterGetsItsAnswer(t *testing.T) {
	record := quietRecord()
	record.Headroom.Jobs = []*headroom.Job{
		{
			Job:            "tier",
			Topology:       new("small"),
			Retired:        true,
			Oversubscribed: 3,
			Size:           headroom.Size{Answer: headroom.TooSmall},
			Gate:           headroom.Gate{FailedHealthy: 2, FailedUnknown: 1, Reason: "It would fail good runs."},
		},
		{
			Job:      "tier",
			Topology: new("large"),
			Size:     headroom.Size{Answer: headroom.RightSize},
			Gate:     headroom.Gate{Ready: true},
		},
		{Job: "new", Size: headroom.Size{Answer: headroom.UnknownSize}, Gate: headroom.Gate{Reason: "Too few."}},
		{Job: "primary", Oversubscribed: 1, Size: headroom.Size{Answer: headroom.TooSmall, Advice: "24 would do."}},
	}
	l := newLayout(record)

	if got, want := l.describeSizes(), "Too small: primary. Not known: new. Right: tier. "; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	wantRows(t, l.sizeSection(),
		row{"Job": "primary", "Size": "[bad] too small", "What would do": "24 would do."},
		row{"Job": "new", "Size": "[muted] not known", "Smallest that fits": "–"},
		row{"Topology": "large", "Size": "[good] right"},
		row{"Topology": "small (retired)", "Size": "[muted] too small (history)"},
	)
	wantRows(t, l.gateReplaySection(),
		row{"Replay": "[warn] not ready"},
		row{"Replay": "[warn] not ready (Too few.)"},
		row{"Replay": "[good] ready"},
		row{"Replay": "[muted] not ready (It would fail good runs.)", "How those ended": "2 succeeded; 1 not known"},
	)
	wantRows(t, l.bandsByJobSection(),
		row{"Oversubscribed": "[muted] 3"},
		row{"Oversubscribed": "0"},
		row{"Oversubscribed": "0"},
		row{"Oversubscribed": "[bad] 1"},
	)
}

func TestACheckOfTheInstrumentCanBeUnknown(t *testing.T) {
	record := quietRecord()
	record.Headroom.Health = []headroom.Check{{Passed: true}, {Unknown: true}, {}}
	wantRows(t, newLayout(record).instrumentSection(),
		row{"Result": "[good] passed"},
		row{"Result": "[muted] unknown"},
		row{"Result": "[warn] failed"},
	)
}

func TestAJobRunWithoutASeriesClaimsNothing(t *testing.T) {
	record := quietRecord()
	record.Headroom.JobRuns = []*headroom.JobRun{{Job: "tier", Fork: true, AbsentReason: new("expired")}}
	wantRows(t, newLayout(record).jobRunsSection(), row{
		"Job":            "tier (of a fork)",
		"p90":            "–",
		"Band":           "–",
		"Capacity drops": "–",
		"Gate":           "[muted] no series (expired)",
		"Job concluded":  "–",
		"Minimum":        "–",
	})
}

func TestACountFromACutOffLogIsALowerBoundEverywhere(t *testing.T) {
	record := filled.Record("x", true)
	l := newLayout(record)
	jobRun := record.Headroom.JobRuns[0]
	wantRows(t, l.bandsByJobSection(), row{"Capacity drops": "≥ 1", "Guard denials": "≥ 1"})
	wantRows(t, l.jobRunsSection(), row{"Capacity drops": "≥ 1", "Guard denials": "≥ 1"})
	wantRows(t, l.dropsSection(), row{"Drops": "≥ 1"})
	wantRows(t, l.denialsSection(), row{"Denials": "≥ 1"})
	wantRows(t, stagesSection(jobRun), row{"Events": "≥ 1", "Nodes dropped": "≥ 1"})
	jobRun.Structure = nil
	want := map[string]string{"Capacity-stage drops": "≥ 1", "Guard denials": "≥ 1", "Structural minimum": "–"}
	for _, tile := range l.jobRunTiles(jobRun) {
		if value, named := want[tile.Label]; named && tile.Value != value {
			t.Errorf("%s is %q, want %q", tile.Label, tile.Value, value)
		}
	}
	if name := l.refusalsSection().Chart.Series[0].Name; name != "capacity-stage drops (≥: log cut off)" {
		t.Errorf("the chart's series is %q", name)
	}
}

func TestAMaximumLeadsToItsJobRunPastThoseWithNoSeries(t *testing.T) {
	record := filled.Record("x", true)
	highest := record.Headroom.JobRuns[0]
	lost := &headroom.JobRun{Job: highest.Job, Topology: highest.Topology}
	record.Headroom.JobRuns = append(record.Headroom.JobRuns, lost)
	job := record.Headroom.Jobs[0]
	if got := newLayout(record).extreme(job, cpus(job.Size.Demand), demand).Link; got != jobRunPath(highest) {
		t.Errorf("the highest demand leads to %q", got)
	}
}
