// Package bundle turns the traces of a headroom bundle into rows. docs/headroom.md has the format.
package bundle

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/valyala/fastjson"

	"almanac/data"
	"almanac/harvest/testreport"
	"almanac/internal/clean"
)

// The names of a bundle's trace files.
const (
	SeriesFile = "headroom.jsonl"
	CensusFile = "headroom-census.json"
	LabelFile  = "headroom-label"
	WaitsFile  = "instance-waits.jsonl"
)

// maxRows bounds the memory of one bundle. A real one has a few thousand.
const maxRows = 2_000_000

var errTooManyRows = errors.New("refused: the bundle has more than 2 million samples or events")

// Reader gathers the traces of one artifact. A member that cannot be read leaves its reason in the Bundle row.
type Reader struct {
	data.Traces
	parser parser
}

// NewReader starts with no member present.
func NewReader(run, artifact int64) *Reader {
	return &Reader{Traces: data.Traces{Bundle: data.Bundle{
		RunID: run, ArtifactID: artifact, Series: data.NotRequested, Census: data.NotRequested, Waits: data.NotRequested,
	}}}
}

// Member reads the trace file of that name, which open gives.
func (r *Reader) Member(name string, open func() (io.ReadCloser, error)) {
	read := func(parse func(io.Reader) error) error {
		source, err := open()
		if err != nil {
			return err
		}
		return errors.Join(parse(clean.Reader(source)), source.Close())
	}
	b := &r.Bundle
	switch name {
	case SeriesFile:
		b.Series = data.FileRead
		if err := read(r.readSeries); err != nil {
			b.Series, b.SeriesError, r.Samples, r.Nodes = data.FileUnreadable, err.Error(), nil, nil
		}
	case CensusFile:
		if err := read(r.readCensus); err != nil {
			b.Census, b.CensusError, r.Events, r.Drops, r.Dimensions = data.FileUnreadable, err.Error(), nil, nil, nil
		}
	case WaitsFile:
		if read(r.readWaits) != nil {
			b.Waits, r.Waits = data.FileUnreadable, nil
		}
	case LabelFile:
		_ = read(func(source io.Reader) error { // a label that cannot be read is no label
			text, err := io.ReadAll(io.LimitReader(source, clean.MaxName))
			b.Label = clean.Name(strings.TrimSpace(string(text)))
			return err
		})
	}
}

// eachObject visits the lines that are not blank, with nil for one that is not a JSON object.
func (r *Reader) eachObject(source io.Reader, visit func(*fastjson.Value)) error {
	return testreport.EachLine(source, func(line []byte) error {
		if line = bytes.TrimSpace(line); len(line) > 0 {
			visit(r.parser.object(line))
		}
		if len(r.Samples)+len(r.Nodes)+len(r.Waits) > maxRows {
			return errTooManyRows
		}
		return nil
	})
}

func (r *Reader) readSeries(source io.Reader) error {
	return r.eachObject(source, func(line *fastjson.Value) {
		s := data.Sample{ArtifactID: r.Bundle.ArtifactID, Line: int32(len(r.Samples) + 1), At: number(line.Get("sampled_at"))}
		switch resources, failure := line.Get("resources"), line.Get("error"); {
		case line == nil:
			s.Kind = data.LineUnparseable
		case resources == nil && failure != nil:
			s.Kind, s.Error = data.LineFailed, errorText(failure)
		case !is(resources, fastjson.TypeObject):
			s.Kind = data.LineUnrecognised
		default:
			s.Kind, s.HasRoster = data.LineSample, is(line.Get("nodes"), fastjson.TypeArray)
			if total := resources.Get("total"); is(total, fastjson.TypeObject) && total.Exists("capacity_degraded") {
				s.Degraded = new(truthy(total.Get("capacity_degraded")))
			}
			r.addNodes(s.Line, resources.Get("per_node"), line.GetArray("nodes"))
		}
		r.Samples = append(r.Samples, s)
	})
}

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

// addNodes adds the reported nodes by name, and then the roster's entries that match none of them.
func (r *Reader) addNodes(line int32, perNode *fastjson.Value, roster []*fastjson.Value) {
	var nodes []data.SampleNode
	eachMember(perNode, func(uuid []byte, n *fastjson.Value) {
		if is(n, fastjson.TypeObject) {
			nodes = append(nodes, data.SampleNode{
				ArtifactID: r.Bundle.ArtifactID, Line: line, Node: r.parser.name(uuid), Reported: true,
				CPUMeasured: number(n.Get("cpu_measured")), CPUCommitted: number(n.Get("cpu_committed")),
				CPULimit: number(n.Get("cpu_limit")), CPUHardMax: number(n.Get("cpu_hard_max")),
				RowPresent: boolean(n.Get("cpu_committed_row_present")),
				RAMMax:     number(n.Get("ram_max")), RAMAvailable: number(n.Get("ram_available")),
			})
		}
	})
	slices.Reverse(nodes) // so that the last of a repeated key stands
	slices.SortStableFunc(nodes, func(a, b data.SampleNode) int { return strings.Compare(a.Node, b.Node) })
	nodes = slices.CompactFunc(nodes, func(a, b data.SampleNode) bool { return a.Node == b.Node })
	reported := len(nodes)
	for _, entry := range roster {
		if !is(entry, fastjson.TypeObject) {
			continue
		}
		uuid := r.parser.name(entry.GetStringBytes("uuid"))
		i, found := slices.BinarySearchFunc(nodes[:reported], uuid, func(n data.SampleNode, uuid string) int { return strings.Compare(n.Node, uuid) })
		if !found {
			name := cmp.Or(uuid, r.parser.name(entry.GetStringBytes("fqdn")), "(unnamed roster entry)")
			i, nodes = len(nodes), append(nodes, data.SampleNode{ArtifactID: r.Bundle.ArtifactID, Line: line, Node: name})
		}
		n := &nodes[i]
		n.Rostered, n.Hypervisor = true, boolean(entry.Get("is_hypervisor"))
		n.Network, n.Database = truthy(entry.Get("is_network_node")), truthy(entry.Get("is_database_node"))
	}
	r.Nodes = append(r.Nodes, nodes...)
}

func (r *Reader) readWaits(source io.Reader) error {
	b := &r.Bundle
	err := r.eachObject(source, func(line *fastjson.Value) {
		if line == nil {
			b.MalformedWaits++
			return
		}
		r.Waits = append(r.Waits, data.Wait{
			ArtifactID: b.ArtifactID, Test: r.parser.name(line.GetStringBytes("test_id")), Mode: r.parser.name(line.GetStringBytes("mode")),
			Binding: r.parser.name(line.GetStringBytes("binding_dimension")), Seconds: number(line.Get("seconds_waited")),
		})
	})
	switch {
	case len(r.Waits) > 0:
		b.Waits = data.FileRead
	case b.MalformedWaits > 0:
		b.Waits = data.Unparseable
	default:
		b.Waits = data.FileEmpty
	}
	return err
}
