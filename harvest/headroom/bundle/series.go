package bundle

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/valyala/fastjson"

	"almanac/data"
	"almanac/internal/clean"
)

// readSeries reads the samples of the cluster's resources, one a line. Every line gives a row, whatever it holds.
func (r *Reader) readSeries(source io.Reader) error {
	return r.eachObject(source, r.addSample)
}

func (r *Reader) addSample(line *fastjson.Value) {
	s := data.Sample{
		ArtifactID: r.Bundle.ArtifactID,
		Line:       int32(len(r.Samples) + 1),
		At:         number(line.Get("sampled_at")),
	}
	resources := line.Get("resources")
	failure := line.Get("error")
	switch {
	case line == nil:
		s.Kind = data.LineUnparseable
	case resources == nil && failure != nil:
		s.Kind = data.LineFailed
		s.Error = errorText(failure)
	case !is(resources, fastjson.TypeObject):
		s.Kind = data.LineUnrecognised
	default:
		s.Kind = data.LineSample
		s.HasRoster = is(line.Get("nodes"), fastjson.TypeArray)
		if degraded := resources.Get("total", "capacity_degraded"); degraded != nil {
			s.Degraded = new(truthy(degraded))
		}
		nodes := r.reportedNodes(s.Line, resources.Get("per_node"))
		r.Nodes = append(r.Nodes, r.withRoster(s.Line, nodes, line.GetArray("nodes"))...)
	}
	r.Samples = append(r.Samples, s)
}

// errorText writes a sampler's error as Python, in which the format was first read, would print it.
func errorText(v *fastjson.Value) string {
	switch v.Type() {
	case fastjson.TypeNull:
		return "None"
	case fastjson.TypeString:
		return clean.Message(string(v.GetStringBytes()))
	default:
		return clean.Message(v.String())
	}
}

// reportedNodes gives the nodes that a sample has figures for, sorted by name.
func (r *Reader) reportedNodes(line int32, perNode *fastjson.Value) []data.SampleNode {
	var nodes []data.SampleNode
	eachMember(perNode, func(uuid []byte, n *fastjson.Value) {
		if !is(n, fastjson.TypeObject) {
			return
		}
		nodes = append(nodes, data.SampleNode{
			ArtifactID:   r.Bundle.ArtifactID,
			Line:         line,
			Node:         r.parser.name(uuid),
			Reported:     true,
			CPUMeasured:  number(n.Get("cpu_measured")),
			CPUCommitted: number(n.Get("cpu_committed")),
			CPULimit:     number(n.Get("cpu_limit")),
			CPUHardMax:   number(n.Get("cpu_hard_max")),
			RowPresent:   boolean(n.Get("cpu_committed_row_present")),
			RAMMax:       number(n.Get("ram_max")),
			RAMAvailable: number(n.Get("ram_available")),
		})
	})
	slices.Reverse(nodes) // so that the last of a repeated key stands
	slices.SortStableFunc(nodes, func(a, b data.SampleNode) int { return strings.Compare(a.Node, b.Node) })
	return slices.CompactFunc(nodes, func(a, b data.SampleNode) bool { return a.Node == b.Node })
}

// withRoster gives the reported nodes their roles, and adds the roster's entries that match none of them.
func (r *Reader) withRoster(line int32, nodes []data.SampleNode, roster []*fastjson.Value) []data.SampleNode {
	reported := len(nodes)
	byName := func(n data.SampleNode, uuid string) int { return strings.Compare(n.Node, uuid) }
	for _, entry := range roster {
		if !is(entry, fastjson.TypeObject) {
			continue
		}
		uuid := r.parser.name(entry.GetStringBytes("uuid"))
		index, found := slices.BinarySearchFunc(nodes[:reported], uuid, byName)
		if !found {
			name := cmp.Or(uuid, r.parser.name(entry.GetStringBytes("fqdn")), "(unnamed roster entry)")
			index = len(nodes)
			nodes = append(nodes, data.SampleNode{ArtifactID: r.Bundle.ArtifactID, Line: line, Node: name})
		}
		node := &nodes[index]
		node.Rostered = true
		node.Hypervisor = boolean(entry.Get("is_hypervisor"))
		node.Network = truthy(entry.Get("is_network_node"))
		node.Database = truthy(entry.Get("is_database_node"))
	}
	return nodes
}
