package headroom

import (
	"fmt"
	"slices"
	"strings"

	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/config"
)

// Structure says whether a cluster meets the structural minimum: the nodes and vCPUs that the tests need at any load.
type Structure struct {
	Met bool `json:"met"`
	// SingleMachine is set for one node that holds all three roles, to which the minimum does not apply.
	SingleMachine bool        `json:"single_machine"`
	Unmet         []Shortfall `json:"unmet"`
}

// Shortfall is a requirement of the structural minimum that a cluster does not meet.
type Shortfall struct {
	Requirement string  `json:"requirement"`
	Observed    float64 `json:"observed"`
	Minimum     float64 `json:"minimum"`
	Message     string  `json:"message"`
}

// JudgeStructure holds a series against the structural minimum. As a cluster warms up, any one
// sample that meets it is enough; otherwise the last one is described. It is nil if no sample has a roster.
func JudgeStructure(t *data.Traces, want *config.Minimum) *Structure {
	return judgeStructure(samplesOf(t), want)
}

func judgeStructure(samples []sample, want *config.Minimum) *Structure {
	var last *Structure
	for _, s := range slices.Backward(samples) {
		if !s.HasRoster {
			continue
		}
		structure := shapeOf(s.nodes).judge(want)
		if structure.Met {
			return structure
		}
		if last == nil {
			last = structure
		}
	}
	return last
}

// shape is what one sample shows a cluster to be made of.
type shape struct {
	nodes                 int
	hypervisors           int
	nonNetworkHypervisors int
	withAllRoles          int
	ledger                float64
}

func shapeOf(nodes []data.SampleNode) shape {
	var s shape
	for i := range nodes {
		n := &nodes[i]
		s.ledger += orZero(ledger(n))
		if n.Rostered {
			s.nodes++
		}
		if !isTrue(n.Hypervisor) {
			continue
		}
		s.hypervisors++
		if !n.Network {
			s.nonNetworkHypervisors++
		}
		if n.Network && n.Database {
			s.withAllRoles++
		}
	}
	return s
}

func (s shape) judge(want *config.Minimum) *Structure {
	if s.nodes == 1 && s.withAllRoles == 1 {
		return &Structure{Met: true, SingleMachine: true}
	}
	var unmet []Shortfall
	require := func(requirement, inWords string, observed, minimum float64) {
		if observed < minimum {
			unmet = append(unmet, Shortfall{
				Requirement: requirement,
				Observed:    observed,
				Minimum:     minimum,
				Message:     fmt.Sprintf("%s: %g, but the tests need %g", inWords, observed, minimum),
			})
		}
	}
	require("nodes", "nodes", float64(s.nodes), float64(want.Nodes))
	require("hypervisors", "hypervisors", float64(s.hypervisors), float64(want.Hypervisors))
	require("non_network_hypervisors", "hypervisors besides the network node",
		float64(s.nonNetworkHypervisors), float64(want.NonNetworkHypervisors))
	require("hypervisor_ledger", "vCPUs in the ledger", s.ledger, want.HypervisorLedger)
	return &Structure{Met: len(unmet) == 0, Unmet: unmet}
}

// describeUnmet joins the messages of the requirements that are not met.
func (s *Structure) describeUnmet() string {
	return strings.Join(collect.Map(s.Unmet, func(u Shortfall) string { return u.Message }), "; ")
}
