package headroom

import (
	"math"
	"slices"

	"almanac/analyze/stats"
	"almanac/data"
	"almanac/internal/collect"
)

// Measure summarises a bundle. The summary has no verdict until it is judged.
func Measure(t *data.Traces, censusLimit int) *Summary {
	return measure(t, samplesOf(t), censusLimit)
}

func measure(t *data.Traces, samples []sample, censusLimit int) *Summary {
	s := &Summary{
		RecordVersion:    RecordVersion,
		Label:            optional(t.Bundle.Label),
		Series:           describeSeries(t, samples),
		LedgerProvenance: ledgerProvenance(samples),
		Absences:         findAbsences(samples),
		Census:           tallyCensus(t, censusLimit),
		Guard:            tallyGuard(t),
	}
	s.CapacityCoverage = capacityCoverage(samples, s.Series.WindowStart)
	u := newUsage(len(samples))
	for i := range samples {
		u.addMemory(&samples[i])
		u.addCPU(&samples[i])
	}
	u.describe(s)
	return s
}

// usage gathers what a cluster and each of its nodes had committed in each sample.
type usage struct {
	samples int
	cluster *resources
	nodes   map[string]*resources
	// fullest has the CPU fraction of each sample's fullest node.
	fullest       []float64
	withoutLedger map[string]bool
	// fractionTimes has the timestamps that gave a cluster CPU fraction. repeated counts those that did so again.
	fractionTimes map[float64]bool
	repeated      int
}

func newUsage(samples int) *usage {
	return &usage{
		samples:       samples,
		cluster:       newResources(samples),
		nodes:         map[string]*resources{},
		withoutLedger: map[string]bool{},
		fractionTimes: make(map[float64]bool, samples),
	}
}

func (u *usage) node(name string) *resources {
	own := u.nodes[name]
	if own == nil {
		own = newResources(u.samples)
		u.nodes[name] = own
	}
	return own
}

func (u *usage) addMemory(s *sample) {
	var clusterUsed, clusterLedger float64
	for i := range s.reported {
		n := &s.reported[i]
		own := u.node(n.Node) // a node is listed even if it has no figures
		if !hasMemory(n) {
			continue
		}
		used := *n.RAMMax - *n.RAMAvailable
		own.memory.addValue(used)
		own.memory.addFraction(used, *n.RAMMax)
		clusterUsed += used
		clusterLedger += *n.RAMMax
	}
	if clusterLedger > 0 {
		u.cluster.memory.addValue(clusterUsed)
		u.cluster.memory.addFraction(clusterUsed, clusterLedger)
	}
}

// addCPU counts every node's vCPUs in the cluster's value, but only those of nodes with a ledger in its fraction.
func (u *usage) addCPU(s *sample) {
	if !s.hasCPU() {
		return
	}
	var clusterUsed, usedOnLedgers, clusterLedger float64
	hasLedger := false
	fullest := math.Inf(-1)
	for i := range s.reported {
		n := &s.reported[i]
		own := u.node(n.Node)
		used := committed(n)
		own.cpu.addValue(used)
		clusterUsed += used

		limit := ledger(n)
		if limit == nil {
			u.withoutLedger[n.Node] = true
			continue
		}
		own.cpu.addFraction(used, *limit)
		hasLedger = true
		usedOnLedgers += used
		clusterLedger += *limit
		if *limit != 0 {
			fullest = max(fullest, used / *limit)
		}
	}
	u.cluster.cpu.addValue(clusterUsed)
	if hasLedger {
		u.cluster.cpu.addFraction(usedOnLedgers, clusterLedger)
	}
	if clusterLedger != 0 && s.At != nil {
		u.noteFractionAt(*s.At)
	}
	if !math.IsInf(fullest, -1) {
		u.fullest = append(u.fullest, fullest)
	}
}

func (u *usage) noteFractionAt(at float64) {
	if u.fractionTimes[at] {
		u.repeated++
	}
	u.fractionTimes[at] = true
}

// describe puts what was gathered into a summary.
func (u *usage) describe(s *Summary) {
	s.Series.Repeated = u.repeated
	s.Cluster = &Cluster{NodeBlocks: u.cluster.blocks(), NodesWithoutLedger: collect.SortedKeys(u.withoutLedger)}
	s.PerNode = map[string]NodeBlocks{}
	for name, own := range u.nodes {
		s.PerNode[name] = own.blocks()
	}
	s.PerNodeMax.N = len(u.fullest)
	s.PerNodeMax.P90, s.PerNodeMax.Peak = p90AndPeak(u.fullest)
}

// resources is the metrics of one node, or of a whole cluster.
type resources struct {
	cpu    metric
	memory metric
}

func newResources(samples int) *resources {
	return &resources{cpu: newMetric(samples), memory: newMetric(samples)}
}

func (r *resources) blocks() NodeBlocks {
	return NodeBlocks{CPU: r.cpu.block(), Memory: r.memory.block()}
}

// metric gathers the values behind a Block.
type metric struct {
	values    []float64
	fractions []float64
	ledgers   stats.Range
}

func newMetric(samples int) metric {
	// A series may name another node in every sample, so room for all samples is not kept for each node.
	const usualSamples = 256
	room := min(samples, usualSamples)
	return metric{values: make([]float64, 0, room), fractions: make([]float64, 0, room)}
}

func (m *metric) addValue(value float64) {
	m.values = append(m.values, value)
}

// addFraction notes a ledger, and the share of it that is used. A ledger of 0 gives no share.
func (m *metric) addFraction(used, ledger float64) {
	m.ledgers.Add(ledger)
	if ledger != 0 {
		m.fractions = append(m.fractions, used/ledger)
	}
}

func (m *metric) block() Block {
	b := Block{N: len(m.values), NFraction: new(len(m.fractions)), LedgerMin: m.ledgers.Min, LedgerMax: m.ledgers.Max}
	b.P90, b.Peak = p90AndPeak(m.values)
	b.P90Fraction, b.PeakFraction = p90AndPeak(m.fractions)
	return b
}

// p90AndPeak sorts values. The p90's index rounds half to even, as in Shaken Fist's own report.
func p90AndPeak(values []float64) (p90, peak *float64) {
	if len(values) == 0 {
		return nil, nil
	}
	slices.Sort(values)
	last := len(values) - 1
	index := int(math.RoundToEven(0.9 * float64(last)))
	return new(values[index]), new(values[last])
}
