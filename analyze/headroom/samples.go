package headroom

import (
	"slices"

	"almanac/data"
)

// sample is a usable line of a series, with its nodes.
type sample struct {
	*data.Sample
	// nodes has the reported nodes by name, and then those that are only in the roster.
	nodes []data.SampleNode
	// reported is the nodes whose resources the sample has.
	reported []data.SampleNode
	// unreadable is set if it reports several nodes, and none has a row in the capacity table.
	unreadable bool
}

// samplesOf pairs each usable line with its nodes. Both are stored in order of line.
func samplesOf(t *data.Traces) []sample {
	samples := make([]sample, 0, len(t.Samples))
	remaining := t.Nodes
	for i := range t.Samples {
		line := &t.Samples[i]
		if line.Kind != data.LineSample {
			continue
		}
		own := 0
		for own < len(remaining) && remaining[own].Line == line.Line {
			own++
		}
		samples = append(samples, newSample(line, remaining[:own]))
		remaining = remaining[own:]
	}
	return samples
}

func newSample(line *data.Sample, nodes []data.SampleNode) sample {
	var reported, withoutRow int
	for i := range nodes {
		if !nodes[i].Reported {
			continue
		}
		reported++
		if isFalse(nodes[i].RowPresent) {
			withoutRow++
		}
	}
	return sample{
		Sample:     line,
		nodes:      nodes,
		reported:   nodes[:reported],
		unreadable: reported > 1 && withoutRow == reported,
	}
}

// hasCPU reports whether the sample counts towards the CPU figures.
func (s *sample) hasCPU() bool {
	return len(s.reported) > 0 && !s.unreadable
}

// warmUp is the unreadable samples with which a series begins.
func warmUp(samples []sample) []sample {
	firstReadable := slices.IndexFunc(samples, func(s sample) bool { return !s.unreadable })
	if firstReadable < 0 {
		return samples
	}
	return samples[:firstReadable]
}

// timestamps lists the times of the samples that have one, in Unix seconds.
func timestamps(samples []sample) []float64 {
	times := make([]float64, 0, len(samples))
	for _, s := range samples {
		if s.At != nil {
			times = append(times, *s.At)
		}
	}
	return times
}

// committed is a node's vCPUs: the greater of those running and those booked.
func committed(n *data.SampleNode) float64 {
	return max(orZero(n.CPUMeasured), orZero(n.CPUCommitted))
}

// ledger is how many vCPUs a node may commit, or nil if that is not known.
func ledger(n *data.SampleNode) *float64 {
	if n.CPULimit != nil {
		return n.CPULimit
	}
	return n.CPUHardMax
}

func hasMemory(n *data.SampleNode) bool {
	return orZero(n.RAMMax) > 0 && n.RAMAvailable != nil
}
