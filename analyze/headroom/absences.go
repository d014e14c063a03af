package headroom

import (
	"slices"

	"almanac/data"
)

// The classes of absence. Their wording is part of the summary's format.
const (
	absentRoster        = "UNEXPLAINED: the sample recorded no roster"
	absentFromRoster    = "UNEXPLAINED: in per_node but not in that sample roster"
	absentOfUnknownRole = "UNEXPLAINED: roster does not say whether it is a hypervisor"
	absentHypervisor    = "UNEXPLAINED: roster says hypervisor (stale metrics, long queue, or down)"
	absentNoHypervisor  = "not a hypervisor (the roster says so)"
)

// absentNode is one node that is absent for one reason.
type absentNode struct {
	class string
	name  string
}

// findAbsences explains each difference between a sample's roster and the nodes that it reports.
func findAbsences(samples []sample) Absences {
	absences := Absences{Classifications: map[string]Absence{}, Samples: len(samples)}
	for node, count := range countAbsentNodes(samples) {
		absence := absences.Classifications[node.class]
		absence.NodeSamples += count
		absence.Nodes = append(absence.Nodes, node.name)
		absences.Classifications[node.class] = absence
	}
	for _, absence := range absences.Classifications {
		slices.Sort(absence.Nodes)
	}
	if len(samples) > 0 {
		visible := make([]int, len(samples))
		for i, s := range samples {
			visible[i] = len(s.reported)
		}
		absences.VisibleMin = new(slices.Min(visible))
		absences.VisibleMax = new(slices.Max(visible))
	}
	return absences
}

func countAbsentNodes(samples []sample) map[absentNode]int {
	counts := map[absentNode]int{}
	for _, s := range samples {
		if !s.HasRoster {
			counts[absentNode{class: absentRoster, name: "(this sample)"}]++
			continue
		}
		for i := range s.nodes {
			n := &s.nodes[i]
			if !n.Reported || !n.Rostered {
				counts[absentNode{class: absenceClass(n), name: n.Node}]++
			}
		}
	}
	return counts
}

// absenceClass is for a node that is either reported or rostered, but not both.
func absenceClass(n *data.SampleNode) string {
	switch {
	case n.Reported:
		return absentFromRoster
	case n.Hypervisor == nil:
		return absentOfUnknownRole
	case *n.Hypervisor:
		return absentHypervisor
	}
	return absentNoHypervisor
}
