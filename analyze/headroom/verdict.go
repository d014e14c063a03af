package headroom

import (
	"fmt"
	"slices"

	"almanac/analyze/stats"
	"almanac/data"
	"almanac/internal/config"
	"almanac/internal/words"
)

// The bands.
const (
	Oversized      = "OVERSIZED"
	WithinBand     = "WITHIN BAND"
	Oversubscribed = "OVERSUBSCRIBED"
	AboveBand      = "ABOVE BAND"
)

// Verdict is a summary judged by today's constants.
type Verdict struct {
	P90              *float64 `json:"p90_cpu_fraction"`
	Band             *string  `json:"band"`
	BandLower        float64  `json:"band_lower"`
	BandUpper        float64  `json:"band_upper"`
	RefusalWarning   *bool    `json:"refusal_warning"`
	PerNodeP90       *float64 `json:"per_node_max_p90_fraction"`
	PerNodePeak      *float64 `json:"per_node_max_peak_fraction"`
	PerNodeBand      *string  `json:"per_node_band"`
	PerNodeBandUpper float64  `json:"per_node_band_upper"`
	Gates            bool     `json:"gates"`
	GateWithheld     []string `json:"gate_withheld"`
}

// Is reports whether the cluster or its fullest node is in a band. WithinBand asks about the cluster.
func (v *Verdict) Is(band string) bool {
	if band == AboveBand {
		return v.PerNodeBand != nil && *v.PerNodeBand == band
	}
	return v.Band != nil && *v.Band == band
}

// Judge replaces the summary's verdict.
func (s *Summary) Judge(c *config.Headroom) {
	v := Verdict{P90: s.Cluster.CPU.P90Fraction, BandLower: c.BandLower, BandUpper: c.BandUpper,
		PerNodeP90: s.PerNodeMax.P90, PerNodePeak: s.PerNodeMax.Peak, PerNodeBandUpper: c.PerNodeBandUpper}
	switch {
	case v.P90 == nil:
	case *v.P90 < c.BandLower:
		v.Band = new(Oversized)
	case *v.P90 > c.BandUpper:
		v.Band = new(Oversubscribed)
	default:
		v.Band = new(WithinBand)
	}
	if v.PerNodeP90 != nil {
		if v.PerNodeBand = new(WithinBand); *v.PerNodeP90 > c.PerNodeBandUpper {
			v.PerNodeBand = new(AboveBand)
		}
	}
	if census := &s.Census; census.StageEvents != nil && *census.StageEvents > 0 && census.CapacityDrops != nil {
		v.RefusalWarning = new(*census.CapacityDrops > 0)
	}
	v.GateWithheld = s.gateWithheld(c.GateMinSamples)
	v.Gates = v.Is(Oversubscribed) && len(v.GateWithheld) == 0
	s.Verdict = v
}

func (s *Summary) hasGateCounters() bool {
	return s.Cluster.CPU.NFraction != nil && s.Series.Degraded != nil && s.Series.DegradedAbsent != nil && s.Series.UnreadablePrefix != nil
}

func (s *Summary) gateWithheld(minSamples int) []string {
	if !s.hasGateCounters() {
		return []string{"the record predates the counters that the gate needs"}
	}
	var reasons []string
	series := &s.Series
	if n := *s.Cluster.CPU.NFraction - series.Repeated; n < minSamples {
		reasons = append(reasons, fmt.Sprintf("only %s produced a cluster CPU fraction, fewer than the %d", words.Count(n, "sample"), minSamples))
	}
	if *series.Degraded > 0 {
		reasons = append(reasons, "the capacity read reported failing on "+words.Count(*series.Degraded, "sample"))
	}
	if *series.DegradedAbsent > 0 {
		reasons = append(reasons, words.Count(*series.DegradedAbsent, "sample")+" carried no capacity_degraded flag")
	}
	if late := series.Unreadable - *series.UnreadablePrefix; late == 1 {
		reasons = append(reasons, "1 sample was unreadable after the warm-up prefix")
	} else if late > 1 {
		reasons = append(reasons, fmt.Sprintf("%d samples were unreadable after the warm-up prefix", late))
	}
	return reasons
}

// Shortfall is a requirement of the structural minimum that a cluster does not meet.
type Shortfall struct {
	Requirement string  `json:"requirement"`
	Observed    float64 `json:"observed"`
	Minimum     float64 `json:"minimum"`
	Message     string  `json:"message"`
}

// Structure says whether a cluster is as large as the tests need.
type Structure struct {
	Met bool `json:"met"`
	// SingleMachine is set for one node that holds all three roles, to which the minimum does not apply.
	SingleMachine bool        `json:"single_machine"`
	Unmet         []Shortfall `json:"unmet"`
}

// JudgeStructure holds a series against the structural minimum. As a cluster warms up, any one
// sample that meets it is enough; otherwise the last one is described. It is nil if no sample has a roster.
func JudgeStructure(t *data.Traces, want *config.Minimum) *Structure {
	var last *Structure
	for _, s := range slices.Backward(samplesOf(t)) {
		if !s.HasRoster {
			continue
		}
		if structure := judgeSample(s.rows, want); structure.Met {
			return structure
		} else if last == nil {
			last = structure
		}
	}
	return last
}

func judgeSample(rows []data.SampleNode, want *config.Minimum) *Structure {
	var nodes, hypervisors, others, allRoles int
	vcpus := 0.0
	for i := range rows {
		n := &rows[i]
		vcpus += orZero(ledger(n))
		nodes += stats.One(n.Rostered)
		hypervisors += stats.One(isTrue(n.Hypervisor))
		others += stats.One(isTrue(n.Hypervisor) && !n.Network)
		allRoles += stats.One(isTrue(n.Hypervisor) && n.Network && n.Database)
	}
	s := &Structure{SingleMachine: nodes == 1 && allRoles == 1}
	require := func(name, what string, observed, minimum float64) {
		if observed < minimum && !s.SingleMachine {
			s.Unmet = append(s.Unmet, Shortfall{name, observed, minimum, fmt.Sprintf("%s: %g, but the tests need %g", what, observed, minimum)})
		}
	}
	require("nodes", "nodes", float64(nodes), float64(want.Nodes))
	require("hypervisors", "hypervisors", float64(hypervisors), float64(want.Hypervisors))
	require("non_network_hypervisors", "hypervisors besides the network node", float64(others), float64(want.NonNetworkHypervisors))
	require("hypervisor_ledger", "vCPUs in the ledger", vcpus, want.HypervisorLedger)
	s.Met = len(s.Unmet) == 0
	return s
}
