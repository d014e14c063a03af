package headroom_test

import (
	"fmt"
	"strings"
	"testing"

	"almanac/analyze/headroom"
	"almanac/data"
	"almanac/harvest/headroom/bundle"
	"almanac/internal/config"
)

const censusLimit = 5

func summarise(f files) *headroom.Summary {
	s := headroom.Measure(f.read(0, 0), censusLimit)
	s.Judge(&config.Default().Headroom)
	return s
}

func summariseSeries(series string) *headroom.Summary {
	return summarise(files{bundle.SeriesFile: series})
}

// line is a sample of two nodes of 50 vCPUs each, with all the load on the first.
func line(at int, used string, hasRows bool) string {
	return fmt.Sprintf(`{"sampled_at":%d,"resources":{"total":{"capacity_degraded":false},"per_node":{`+
		`"a":{"cpu_limit":50,"cpu_measured":%s,"cpu_committed":1,"cpu_committed_row_present":%t},`+
		`"b":{"cpu_limit":null,"cpu_hard_max":50,"cpu_committed_row_present":%[3]t}}}}`+"\n", at, used, hasRows)
}

func steady(samples int, used string) string {
	var text strings.Builder
	for i := range samples {
		text.WriteString(line(100+15*i, used, true))
	}
	return text.String()
}

func TestBands(t *testing.T) {
	for name, c := range map[string]struct {
		used    string
		cluster headroom.Band
		node    headroom.Band
		gates   bool
	}{
		"under the band":        {used: "34", cluster: headroom.Oversized, node: headroom.WithinBand},
		"on its lower bound":    {used: "35", cluster: headroom.WithinBand, node: headroom.WithinBand},
		"on its upper bound":    {used: "70", cluster: headroom.WithinBand, node: headroom.AboveBand},
		"over it":               {used: "71", cluster: headroom.Oversubscribed, node: headroom.AboveBand, gates: true},
		"NaN is not a number":   {used: "NaN", cluster: headroom.Oversized, node: headroom.WithinBand},
		"nor is a quoted digit": {used: `"99"`, cluster: headroom.Oversized, node: headroom.WithinBand},
	} {
		v := summariseSeries(steady(20, c.used)).Verdict
		equal(t, name+": band", v.Band, &c.cluster)
		equal(t, name+": per-node band", v.PerNodeBand, &c.node)
		equal(t, name+": gates", v.Gates, c.gates)
	}
}

func TestTheGateIsWithheldFromADoubtfulSeries(t *testing.T) {
	full := steady(20, "71")
	unreadable := line(1, "0", false)
	for name, c := range map[string]struct {
		series  string
		reasons []string
	}{
		"after a warm-up": {series: unreadable + "junk\n" + unreadable + full},
		"too thin": {
			series:  steady(19, "71"),
			reasons: []string{"only 19 samples produced a cluster CPU fraction, fewer than the 20"},
		},
		"padded with repeats": {
			series:  steady(10, "71") + steady(10, "71"),
			reasons: []string{"only 10 samples produced a cluster CPU fraction, fewer than the 20"},
		},
		"unreadable later": {
			series:  full + unreadable,
			reasons: []string{"1 sample was unreadable after the warm-up prefix"},
		},
		"unreadable twice": {
			series:  full + unreadable + unreadable,
			reasons: []string{"2 samples were unreadable after the warm-up prefix"},
		},
		"degraded": {
			series:  strings.Replace(full, `degraded":false`, `degraded":"false"`, 2),
			reasons: []string{"the capacity read reported failing on 2 samples"},
		},
		"with no flag": {
			series:  strings.Replace(full, `capacity_degraded`, `other`, 1),
			reasons: []string{"1 sample carried no capacity_degraded flag"},
		},
	} {
		v := summariseSeries(c.series).Verdict
		equal(t, name+": reasons", v.GateWithheld, c.reasons)
		equal(t, name+": gates", v.Gates, len(c.reasons) == 0)
	}
}

func TestTheRankRoundsHalfToEven(t *testing.T) {
	for samples, index := range map[int]int{6: 4, 16: 14, 26: 22, 36: 32, 46: 40} {
		var series strings.Builder
		for i := range samples {
			series.WriteString(line(i, fmt.Sprint(i+1), true))
		}
		p90 := summariseSeries(series.String()).Cluster.CPU.P90
		equal(t, fmt.Sprint("p90 of ", samples), p90, new(float64(index+1)))
	}
}

func TestABadLineLosesOnlyItself(t *testing.T) {
	lines := []string{
		"\ufeff" + steady(2, "40"),
		strings.Replace(line(1, "99", true), "total", "tot\xffal", 1),
		"\r\n",
		`{"error":null}` + "\n",
		"[1]\n",
		`{"resources":7}` + "\n",
		line(2, "01", true),
		`{"sampled_at":`,
	}
	equal(t, "series", summariseSeries(strings.Join(lines, "")).Series, headroom.Series{
		SamplesUsable:       2,
		SamplesFailed:       1,
		UnparseableLines:    4,
		UnrecognisedLines:   1,
		TotalLines:          8,
		FailedSampleReasons: map[string]int{"None": 1},
		WindowStart:         new(100.0),
		WindowEnd:           new(115.0),
		WindowSeconds:       new(15.0),
		UnreadablePrefix:    new(0),
		Degraded:            new(0),
		DegradedAbsent:      new(0),
	})
}

func TestANodeWithoutALedgerCountsInTheValueButNotTheFraction(t *testing.T) {
	s := summariseSeries(`{"resources":{"per_node":{` +
		`"a":{"cpu_limit":10,"cpu_committed":5,"ram_max":100,"ram_available":25},` +
		`"b":{"cpu_measured":3},"c":{"cpu_hard_max":0}}}}`)
	equal(t, "vCPUs", s.Cluster.CPU.P90, new(8.0))
	equal(t, "fraction", s.Cluster.CPU.P90Fraction, new(0.5))
	equal(t, "memory", s.Cluster.Memory.P90Fraction, new(0.75))
	equal(t, "nodes without a ledger", s.Cluster.NodesWithoutLedger, []string{"b"})
	equal(t, "fraction of a ledger of 0", s.PerNode["c"].CPU.P90Fraction, nil)
	equal(t, "provenance", s.LedgerProvenance, headroom.LedgerProvenance{
		WithRow: 1, Fallback: 1, WithoutLedger: 1, Total: 3, WithoutMemory: 2,
	})
}

func TestAbsencesAreExplainedByTheRoster(t *testing.T) {
	s := summariseSeries(`{"resources":{"per_node":{"stray":{}}},"nodes":[` +
		`{"uuid":"down","is_hypervisor":true},{"uuid":"db","is_hypervisor":false},{"uuid":"odd"}]}` + "\n" +
		`{"resources":{}}`)
	once := func(node string) headroom.Absence { return headroom.Absence{NodeSamples: 1, Nodes: []string{node}} }
	equal(t, "absences", s.Absences, headroom.Absences{
		Classifications: map[string]headroom.Absence{
			"UNEXPLAINED: in per_node but not in that sample roster":                   once("stray"),
			"UNEXPLAINED: roster says hypervisor (stale metrics, long queue, or down)": once("down"),
			"not a hypervisor (the roster says so)":                                    once("db"),
			"UNEXPLAINED: roster does not say whether it is a hypervisor":              once("odd"),
			"UNEXPLAINED: the sample recorded no roster":                               once("(this sample)"),
		},
		Samples:    2,
		VisibleMin: new(0),
		VisibleMax: new(1),
	})
	equal(t, "band", s.Verdict.Band, nil)
}

func TestCoverageBeginsWhenEveryHypervisorHasARow(t *testing.T) {
	const warmingSamples, nodes = 2, 3
	series := strings.Replace(upload{}.series(), `present":true`, `present":false`, warmingSamples*nodes)
	s := summariseSeries(series)
	equal(t, "coverage", s.CapacityCoverage, &headroom.CapacityCoverage{
		Achieved: true, FlagPresent: true, WindowStart: new(100.0), CoveredAt: new(130.0), Seconds: new(30.0),
	})
	equal(t, "warm-up", s.Series.UnreadablePrefixSeconds, new(15.0))
}

func TestCensus(t *testing.T) {
	s := summarise(files{bundle.CensusFile: census(
		`{"message":"schedule at stage sufficient_idle_disk ","extra":{"dropped":`+
			`{"a":{"reason":"full"},"b":{"reason":"no memory_max in node metrics"},"c":7}}}`,
		`{"message":"schedule has no candidates at stage is_hypervisor, aborting",`+
			`"extra":{"dropped":{"a":{"reason":""}}}}`,
		`{"message":"instance placement denied"}`,
		`{"message":"other"}`,
		`{"message":"other"}`,
		"{\"message\":\"\xff\"}",
	)})
	equal(t, "census", s.Census, headroom.Census{
		State:            data.FileRead,
		Available:        true,
		Limit:            censusLimit,
		Records:          new(5),
		StageEvents:      new(2),
		GuardEvents:      new(1),
		UnparseableLines: new(1),
		Truncated:        new(true),
		Stages: &map[string]*headroom.Stage{
			"sufficient_idle_disk": {
				Events:        1,
				Dropped:       3,
				ShortageDrops: 2,
				Reasons:       map[string]int{"full": 1, "no memory_max in node metrics": 1, "(no reason recorded)": 1},
			},
			"is_hypervisor": {Events: 1, Aborts: 1, Dropped: 1, ShortageDrops: 1, Reasons: map[string]int{"": 1}},
		},
		CapacityDrops:     new(2),
		UnclassifiedDrops: new(1),
		BandwidthDrops:    new(2),
		MissingDataDrops:  new(1),
	})
	equal(t, "refusal warning", s.Verdict.RefusalWarning, new(true))
}

func TestGuard(t *testing.T) {
	const denied = `{"message":"instance placement denied","extra":`
	s := summarise(files{bundle.CensusFile: census(
		denied+`{"failing_stage":"rack","dimensions":[`+
			`{"dimension":"demand","exceeded":true,"limit":1,"cpu_load_1":2,"expected_demand":0,"shortfall":-1}]}}`,
		denied+`{"failing_stage":"node","dimensions":[{"dimension":"demand","exceeded":true},`+
			`{"dimension":"demand","exceeded":true,"limit":3,"cpu_load_1":2,"expected_demand":2},`+
			`{"dimension":"gpus","exceeded":true},{"dimension":"cpus","exceeded":false,"shortfall":9}]}}`,
		denied+`{"failing_stage":"node","dimensions":[]}}`,
		denied+`{"enforce":false}}`,
		`{"message":"placement admitted over namespace capacity claim"}`,
		`{"message":"placement recorded despite exceeding capacity guard"}`,
	)})
	equal(t, "guard", s.Guard, headroom.Guard{
		State:        headroom.GuardCollected,
		Denials:      new(4),
		Claims:       new(1),
		ForcedWrites: new(1),
		GuardDetail: &headroom.GuardDetail{
			Unenforced:      1,
			Malformed:       1,
			EmptyDimensions: 1,
			NothingExceeded: 1,
			Stages:          map[string]int{"rack": 1, "node": 2, "(no failing_stage recorded)": 1},
			Exceeded:        map[string]int{"demand": 2, "gpus": 1},
			SoleExceedance:  map[string]int{"demand": 1},
			StageDimensions: map[string]map[string]int{
				"rack": {"demand": 1},
				"node": {"demand": 1, "gpus": 1, "(no dimensions recorded)": 1},
			},
			DemandMeasuredAlone:    1,
			DemandEstimateTipped:   1,
			DemandUnsplit:          1,
			Shortfalls:             map[string]float64{"demand": -1},
			UnrecognisedStages:     []string{"rack"},
			UnrecognisedDimensions: []string{"gpus"},
			ClaimMalformed:         1,
			ClaimNamespaces:        map[string]int{"(no namespace recorded)": 1},
			ForcedWriteMalformed:   new(1),
			ForcedWriteStages:      map[string]int{"(no failing_stage recorded)": 1},
		},
	})
}

func TestRefusalsAreUnknownWithoutACensus(t *testing.T) {
	for name, c := range map[string]struct {
		files files
		want  headroom.GuardState
	}{
		"no file":       {want: headroom.GuardNoCensus},
		"blank":         {files: files{bundle.CensusFile: " "}, want: headroom.GuardCensusUnavailable},
		"cut off":       {files: files{bundle.CensusFile: "{"}, want: headroom.GuardCensusUnavailable},
		"another shape": {files: files{bundle.CensusFile: "[]"}, want: headroom.GuardCensusUnavailable},
		"no events":     {files: files{bundle.CensusFile: census()}, want: headroom.GuardNotCollected},
	} {
		s := summarise(c.files)
		equal(t, name+": guard", s.Guard, headroom.Guard{State: c.want})
		equal(t, name+": refusal warning", s.Verdict.RefusalWarning, nil)
	}
}

func TestWaits(t *testing.T) {
	const someWaits = `{"test_id":"a","seconds_waited":3,"mode":"informed"}` + "\nx\n" +
		`{"test_id":"b","seconds_waited":5.5,"mode":"new"}` + "\n" + `{"mode":"degraded"}`
	for text, want := range map[string]headroom.Waits{
		"":  {State: data.FileEmpty},
		"x": {State: data.Unparseable, MalformedLines: new(1)},
		someWaits: {
			State:          data.FileRead,
			Available:      true,
			Count:          new(3),
			MalformedLines: new(1),
			Seconds:        new(8.5),
			Longest:        new(5.5),
			LongestTest:    new("b"),
			Informed:       new(1),
			Degraded:       new(1),
			Other:          new(1),
		},
	} {
		equal(t, text, headroom.MeasureWaits(files{bundle.WaitsFile: text}.read(0, 0)), want)
	}
}

func TestStructure(t *testing.T) {
	for name, c := range map[string]struct {
		series string
		want   *headroom.Structure
	}{
		"with no roster": {series: steady(1, "1")},
		"at the minimum": {series: upload{ledger: 24}.series(), want: &headroom.Structure{Met: true}},
		"met in some sample": {
			series: upload{}.series() + upload{nodes: 2}.series(),
			want:   &headroom.Structure{Met: true},
		},
		"a single machine": {
			series: upload{nodes: 1, ledger: 4}.series(),
			want:   &headroom.Structure{Met: true, SingleMachine: true},
		},
		"with too few vCPUs": {
			series: upload{ledger: 21}.series(),
			want: &headroom.Structure{Unmet: []headroom.Shortfall{{
				Requirement: "hypervisor_ledger",
				Observed:    21,
				Minimum:     24,
				Message:     "vCPUs in the ledger: 21, but the tests need 24",
			}}},
		},
	} {
		traces := files{bundle.SeriesFile: c.series}.read(0, 0)
		equal(t, name, headroom.JudgeStructure(traces, &config.Default().Headroom.Minimum), c.want)
	}
}
