package bundle

import (
	"errors"
	"io"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"almanac/analyze"
	"almanac/analyze/headroom"
	"almanac/data"
	"almanac/internal/config"
)

// readFiles reads trace files, given by name, into an artifact whose id is 0.
func readFiles(files map[string]string) *data.Traces {
	reader := NewReader(0, 0)
	for name, content := range files {
		reader.Member(name, func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(content)), nil })
	}
	return &reader.Traces
}

func expect[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestEveryLineOfASeriesGivesASample(t *testing.T) {
	traces := readFiles(map[string]string{SeriesFile: `
{"sampled_at":1.5,"resources":{"total":{"capacity_degraded":"yes"}},"nodes":[]}
{"sampled_at":NaN,"resources":{"total":{"capacity_degraded":0}}}

{"sampled_at":1e200,"error":"timed out"}
{"error":null}
{"error":{"code":503}}
{"resources":[]}
{"resources":`})
	expect(t, []data.Sample{
		{Line: 1, Kind: data.LineSample, At: new(1.5), Degraded: new(true), HasRoster: true},
		{Line: 2, Kind: data.LineSample, Degraded: new(false)},
		{Line: 3, Kind: data.LineFailed, Error: "timed out"},
		{Line: 4, Kind: data.LineFailed, Error: "None"},
		{Line: 5, Kind: data.LineFailed, Error: `{"code":503}`},
		{Line: 6, Kind: data.LineUnrecognised},
		{Line: 7, Kind: data.LineUnparseable},
	}, traces.Samples)
}

func TestNodesJoinTheirFiguresToTheRoster(t *testing.T) {
	const perNode = `{"b":{"cpu_limit":1},"a":{"cpu_limit":"six","cpu_committed_row_present":true},` +
		`"b":{"cpu_limit":2},"c":null}`
	const roster = `[{"uuid":"b","is_hypervisor":true,"is_network_node":[1]},{"fqdn":"db","is_database_node":1},{},7]`
	traces := readFiles(map[string]string{
		SeriesFile: `{"resources":{"per_node":` + perNode + `},"nodes":` + roster + `}`,
	})
	expect(t, []data.SampleNode{
		{Line: 1, Node: "a", Reported: true, RowPresent: new(true)},
		{Line: 1, Node: "b", Reported: true, CPULimit: new(2.0), Rostered: true, Hypervisor: new(true), Network: true},
		{Line: 1, Node: "db", Rostered: true, Database: true},
		{Line: 1, Node: "(unnamed roster entry)", Rostered: true},
	}, traces.Nodes)
}

// censusOf is a Loki reply whose records were all logged 2 ms after the epoch.
func censusOf(records ...string) string {
	var entries []string
	for _, record := range records {
		entries = append(entries, `["2000000",`+strconv.Quote(record)+`]`)
	}
	return `{"data":{"result":[{"values":[` + strings.Join(entries, ",") + `]}]}}`
}

var exampleCensus = censusOf(
	`{"message":"schedule at stage cpu","extra":{"dropped":{"a":{"reason":"full"},"b":{}}}}`,
	`{"message":"schedule has no candidates at stage ram, aborting"}`,
	`{"message":"instance placement denied","extra":{"failing_stage":"node",`+
		`"dimensions":[{"dimension":"cpus","exceeded":true,"limit":6},3]}}`,
	`{"message":"placement admitted over namespace capacity claim",`+
		`"extra":{"namespace":"ci","enforce":false,"claim_dimensions":[]}}`,
	`{"message":"placement recorded despite exceeding capacity guard"}`,
	`{"message":"started"}`,
	`not JSON`,
)

func TestACensusGivesAnEventForEachRecord(t *testing.T) {
	traces := readFiles(map[string]string{CensusFile: exampleCensus})
	expect(t, []data.Event{
		{Index: 0, At: 2, Kind: data.EventStage, Subject: "cpu"},
		{Index: 1, At: 2, Kind: data.EventAbort, Subject: "ram"},
		{Index: 2, At: 2, Kind: data.EventDenial, Subject: "node"},
		{Index: 3, At: 2, Kind: data.EventClaim, Subject: "ci", Unenforced: true},
		{Index: 4, At: 2, Kind: data.EventForcedWrite, Malformed: true},
		{Index: 5, At: 2, Kind: data.EventOther},
		{Index: 6, Kind: data.EventUnparseable},
	}, traces.Events)
	expect(t, []data.Drop{{Node: "a", Reason: "full", HasReason: true}, {Node: "b"}}, traces.Drops)
	expect(t, []data.Dimension{{Event: 2, Name: "cpus", Exceeded: true, Limit: new(6.0)}}, traces.Dimensions)
}

func TestAFileThatGivesNoRowsSaysWhy(t *testing.T) {
	censusState := func(content string) any { return readFiles(map[string]string{CensusFile: content}).Bundle.Census }
	expect[any](t, data.FileEmpty, censusState(" \n"))
	expect[any](t, data.Unparseable, censusState(`{"data":`))
	expect[any](t, data.UnexpectedShape, censusState(`{"status":"error"}`))
	expect(t, data.FileEmpty, readFiles(map[string]string{WaitsFile: "\n"}).Bundle.Waits)
	expect(t, data.Unparseable, readFiles(map[string]string{WaitsFile: "{\n"}).Bundle.Waits)
	expect(t, data.NotRequested, readFiles(nil).Bundle.Series)
}

func TestWaitsAndTheLabel(t *testing.T) {
	traces := readFiles(map[string]string{
		WaitsFile: `{"test_id":"boots","mode":"retry","binding_dimension":"cpus","seconds_waited":12}` + "\n[]",
		LabelFile: "\ufeffslim-tier\n",
	})
	expect(t, []data.Wait{{Test: "boots", Mode: "retry", Binding: "cpus", Seconds: new(12.0)}}, traces.Waits)
	expect(t, data.Bundle{
		Label:          "slim-tier",
		Series:         data.NotRequested,
		Census:         data.NotRequested,
		Waits:          data.FileRead,
		MalformedWaits: 1,
	}, traces.Bundle)
}

func TestAFileThatFailsPartOfTheWayGivesNoRows(t *testing.T) {
	reader := NewReader(0, 0)
	for _, name := range []string{SeriesFile, CensusFile, WaitsFile} {
		source := io.MultiReader(strings.NewReader(`{"resources":{}}`+"\n"), iotest.ErrReader(errors.New("bad sum")))
		reader.Member(name, func() (io.ReadCloser, error) { return io.NopCloser(source), nil })
	}
	reader.Member(LabelFile, func() (io.ReadCloser, error) { return nil, errors.New("cannot open") })
	expect(t, data.Traces{Bundle: data.Bundle{
		Series:      data.FileUnreadable,
		SeriesError: "bad sum",
		Census:      data.FileUnreadable,
		CensusError: "bad sum",
		Waits:       data.FileUnreadable,
	}}, reader.Traces)
}

// FuzzTraces checks that any traces give a summary which can be written.
func FuzzTraces(f *testing.F) {
	const node = `{"cpu_limit":1e-99,"cpu_measured":NaN,"ram_max":1e99,"ram_available":-1e99}`
	const roster = `[{"uuid":"a","is_hypervisor":true}]`
	f.Add(`{"sampled_at":1,"resources":{"total":{},"per_node":{"a":`+node+`}},"nodes":`+roster+`}`, exampleCensus)
	f.Fuzz(func(t *testing.T, series, census string) {
		traces := readFiles(map[string]string{SeriesFile: series, CensusFile: census, WaitsFile: series})
		constants := &config.Default().Headroom
		summary := headroom.Measure(traces, 10)
		summary.Judge(constants)
		figures := []any{summary, headroom.MeasureWaits(traces), headroom.JudgeStructure(traces, &constants.Minimum)}
		if err := analyze.WriteJSON(io.Discard, figures, false); err != nil {
			t.Error(err)
		}
	})
}
