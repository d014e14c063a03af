package shakenfist_test

import (
	"fmt"
	"strings"
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/shakenfist"
)

func headroomStep(s *cmdtest.Sandbox, series string) *shakenfist.Headroom {
	return &shakenfist.Headroom{Config: &s.WS.Config.Headroom, Step: s.WS.Step(), SeriesFile: series}
}

// steadyLoad is a series of one node with 10 vCPUs.
type steadyLoad struct {
	samples int
	used    int
}

func (l steadyLoad) step(s *cmdtest.Sandbox) *shakenfist.Headroom {
	node := fmt.Sprintf(`{"cpu_measured": %d, "cpu_limit": 10, "cpu_committed_row_present": true}`, l.used)
	resources := `{"total": {"capacity_degraded": false}, "per_node": {"a": ` + node + `}}`
	var series strings.Builder
	for i := range l.samples {
		fmt.Fprintf(&series, `{"sampled_at": %d, "resources": %s}`+"\n", 15*i, resources)
	}
	s.Write("series.jsonl", series.String())
	return headroomStep(s, "series.jsonl")
}

var comfortable = steadyLoad{samples: 30, used: 5}

func TestOnlyAnOversubscribedClusterFailsTheJob(t *testing.T) {
	for _, c := range []struct {
		name  string
		load  steadyLoad
		band  string
		gates bool
		says  []string
	}{
		{name: "within the band", load: comfortable, band: "WITHIN BAND", says: []string{"Annotations raised: 0"}},
		{
			name: "too large",
			load: steadyLoad{samples: 30, used: 2},
			band: "OVERSIZED",
			says: []string{"p90 is 0.200, outside the band of 0.35 to 0.7"},
		},
		{
			name:  "too small",
			load:  steadyLoad{samples: 30, used: 9},
			band:  "OVERSUBSCRIBED",
			gates: true,
			says:  []string{"Gate: fails, with exit status 3", "The fullest node's p90 is 0.900", "raised: 2"},
		},
		{
			name: "too small, on too few samples",
			load: steadyLoad{samples: 3, used: 9},
			band: "OVERSUBSCRIBED",
			says: []string{"Gate: WITHHELD, as "},
		},
		{name: "no samples", says: []string{"instrument fault", "Cluster-wide p90: NO VERDICT"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := cmdtest.NewSandbox(t, nil)
			err := c.load.step(s).Run()
			if c.gates {
				cmdtest.FailsAs(t, err, fault.ErrViolated)
			} else {
				cmdtest.Must(t, err)
			}
			want := map[string]string{"band": c.band, "gates": fmt.Sprint(c.gates)}
			cmdtest.Equal(t, "the outputs", s.Outputs(), want)
			cmdtest.Contains(t, s.Stdout(), c.says...)
		})
	}
}

// census is the scheduler's log of one placement at the CPU stage.
func census(extra string) string {
	line := `{"message": "schedule at stage sufficient_idle_cpu", "extra": ` + extra + `}`
	return fmt.Sprintf(
		`{"status": "success", "data": {"resultType": "streams", "result": [{"stream": {}, "values": [["1", %q]]}]}}`,
		line)
}

func TestRefusalsAndWaitsOnlyInform(t *testing.T) {
	for _, c := range []struct {
		name   string
		census string
		waits  string
		says   string
	}{
		{name: "no census", says: "Refusal warning: UNKNOWN"},
		{name: "no drops", census: census(`{"candidates": ["a"]}`), says: "Refusal warning: no, with 0"},
		{
			name:   "a drop",
			census: census(`{"dropped": {"a": {"reason": "would exceed hard max CPUs"}}}`),
			says:   "Refusal warning: YES, with 1 capacity-stage drop",
		},
		{name: "a broken census", census: "{", says: "instrument fault::The census is"},
		{
			name: "two waits",
			waits: `{"test_id": "test_boot", "mode": "informed", "seconds_waited": 40}
{"test_id": "test_disk", "mode": "degraded", "seconds_waited": 5}`,
			says: "Capacity waits: 2 (1 informed, 1 degraded), 45s in all; the longest was 40s, in test_boot",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := cmdtest.NewSandbox(t, nil)
			step := comfortable.step(s)
			if c.census != "" {
				step.CensusFile = "census.json"
				s.Write(step.CensusFile, c.census)
			}
			if c.waits != "" {
				step.WaitsFile = "waits.jsonl"
				s.Write(step.WaitsFile, c.waits)
			}
			cmdtest.Must(t, step.Run())
			cmdtest.Contains(t, s.Stdout(), c.says)
		})
	}
}

func TestTheLabelNamesTheClusterEverywhere(t *testing.T) {
	s := cmdtest.NewSandbox(t, nil)
	step := steadyLoad{samples: 30, used: 2}.step(s)
	step.Label = "100%,tier"
	cmdtest.Must(t, step.Run())
	cmdtest.Contains(t, s.Stdout(), "::warning title=CI headroom%3A cluster OVERSIZED::", "(100%25,tier)")
	cmdtest.Contains(t, s.Summary(), "\n### CI headroom band verdict -- 100%,tier\n", "* Annotations raised: 1")
}

func TestAFaultOfTheInstrumentIsNoViolation(t *testing.T) {
	s := cmdtest.NewSandbox(t, nil)
	cmdtest.FailsAs(t, headroomStep(s, "").Run(), fault.ErrUsage, "--series is required")

	step := headroomStep(s, "absent.jsonl")
	step.WaitsFile = "absent-too.jsonl"
	step.RecordFile = "no/such/folder.json"
	step.Step.OutputFile = "no/such/outputs"
	cmdtest.Must(t, step.Run())
	cmdtest.Contains(t, s.Stdout(), "The series cannot be read", "Capacity waits: the file is ",
		"The record was not written", "The outputs were not written")

	step.Config = nil
	cmdtest.Fails(t, step.Run(), "almanac crashed")
}

func TestTheGateCanBeTurnedOff(t *testing.T) {
	const bundles = `[headroom]
bundle = [
  {artifact = "bundle-smoke*", job = "smoke", topology = "slim", gate_armed = false},
  {artifact = "bundle-tier", job = "tier", topology = "slim", gate_armed = true},
  {artifact = "bundle-guests", job = "Guests", topology = "wide", gate_armed = false},
  {artifact = "bundle-silent", job = "silent"},
]`
	for _, c := range []struct {
		name    string
		setting string
		job     string
		label   string
		bundle  string
		fails   bool
	}{
		{name: "nothing says so", fails: true},
		{name: "the variable is false", setting: "False", job: "tier"},
		{name: "the variable is 0", setting: "0"},
		{name: "the variable is true", setting: "true", fails: true},
		{name: "its job is disarmed", job: "smoke", label: "slim"},
		{name: "another job of its topology is disarmed", job: "tier", label: "slim", fails: true},
		{name: "its label fits an armed job too", label: "slim", fails: true},
		{name: "its label fits only a disarmed job", label: "wide"},
		{name: "its entry does not say", job: "silent", fails: true},
		{name: "its bundle is named", bundle: "bundle-smoke-2", label: "slim"},
		{name: "its bundle has no entry", bundle: "bundle-new", label: "wide", fails: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := cmdtest.NewSandbox(t, nil)
			s.Configure(bundles)
			step := steadyLoad{samples: 30, used: 9}.step(s)
			step.GateSetting = c.setting
			step.Job = c.job
			step.Label = c.label
			step.Bundle = c.bundle
			cmdtest.Equal(t, "whether it failed", step.Run() != nil, c.fails)
			cmdtest.Equal(
				t,
				"the outputs",
				s.Outputs(),
				map[string]string{"band": "OVERSUBSCRIBED", "gates": fmt.Sprint(c.fails)},
			)
			cmdtest.Equal(t, "whether it says that it is off", strings.Contains(s.Stdout(), "but is off"), !c.fails)
		})
	}
}
