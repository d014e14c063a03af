package headroom

import (
	"math"
	"slices"

	"almanac/analyze/stats"
	"almanac/data"
	"almanac/internal/collect"
)

// sample is a usable line of a series, with its nodes.
type sample struct {
	*data.Sample
	rows       []data.SampleNode // reported nodes by name, then those only in the roster
	reported   []data.SampleNode
	unreadable bool
}

func samplesOf(t *data.Traces) []sample {
	samples, nodes := make([]sample, 0, len(t.Samples)), t.Nodes
	for i := range t.Samples {
		if t.Samples[i].Kind != data.LineSample {
			continue
		}
		s, rows, reported, withoutRow := sample{Sample: &t.Samples[i]}, 0, 0, 0
		for ; rows < len(nodes) && nodes[rows].Line == s.Line; rows++ {
			if n := &nodes[rows]; n.Reported {
				reported++
				withoutRow += stats.One(n.RowPresent != nil && !*n.RowPresent)
			}
		}
		s.rows, s.reported, s.unreadable = nodes[:rows], nodes[:reported], reported > 1 && withoutRow == reported
		samples, nodes = append(samples, s), nodes[rows:]
	}
	return samples
}

// hasCPU reports whether the sample counts towards the CPU figures.
func (s *sample) hasCPU() bool { return len(s.reported) > 0 && !s.unreadable }

func orZero(v *float64) float64 {
	if v == nil {
		return 0
	}
	return *v
}

func isTrue(v *bool) bool { return v != nil && *v }

func committed(n *data.SampleNode) float64 { return max(orZero(n.CPUMeasured), orZero(n.CPUCommitted)) }

func ledger(n *data.SampleNode) *float64 {
	if n.CPULimit != nil {
		return n.CPULimit
	}
	return n.CPUHardMax
}

func hasMemory(n *data.SampleNode) bool { return orZero(n.RAMMax) > 0 && n.RAMAvailable != nil }

// metric gathers the values behind a Block.
type metric struct {
	values, fractions []float64
	ledgers           stats.Range
}

// add takes a value, and the part of it that lies on a ledger. It reports whether that gave a fraction.
func (m *metric) add(value, onLedger float64, ledger *float64) bool {
	m.values = append(m.values, value)
	if ledger == nil {
		return false
	}
	if m.ledgers.Add(*ledger); *ledger == 0 {
		return false
	}
	m.fractions = append(m.fractions, onLedger / *ledger)
	return true
}

// rankedP90 sorts values. The rank rounds half to even, as the format's first reader did.
func rankedP90(values []float64) (p90, peak *float64) {
	if len(values) == 0 {
		return nil, nil
	}
	slices.Sort(values)
	return new(values[int(math.RoundToEven(0.9*float64(len(values)-1)))]), new(values[len(values)-1])
}

func (m *metric) block() Block {
	b := Block{N: len(m.values), NFraction: new(len(m.fractions)), LedgerMin: m.ledgers.Min, LedgerMax: m.ledgers.Max}
	b.P90, b.Peak = rankedP90(m.values)
	b.P90Fraction, b.PeakFraction = rankedP90(m.fractions)
	return b
}

type metrics struct{ cpu, memory metric }

func newMetrics(samples int) *metrics {
	room := make([]float64, 4*min(samples, 256))
	part := func(i int) []float64 { return room[i*len(room)/4 : i*len(room)/4 : (i+1)*len(room)/4] }
	return &metrics{metric{values: part(0), fractions: part(1)}, metric{values: part(2), fractions: part(3)}}
}

func (m *metrics) blocks() NodeBlocks { return NodeBlocks{m.cpu.block(), m.memory.block()} }

// Measure summarises a bundle, short of its verdict.
func Measure(t *data.Traces, censusLimit int) *Summary {
	samples := samplesOf(t)
	s := &Summary{RecordVersion: RecordVersion, Label: optional(t.Bundle.Label), Series: describeSeries(t, samples), Absences: absences(samples)}
	s.CapacityCoverage = capacityCoverage(samples, s.Series.WindowStart)
	s.measureUse(samples)
	s.Census, s.Guard = tallyCensus(t, censusLimit)
	return s
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func (s *Summary) measureUse(samples []sample) {
	cluster, nodes := newMetrics(len(samples)), map[string]*metrics{}
	withoutLedger, times := map[string]bool{}, make(map[float64]bool, len(samples))
	var fullest []float64
	for i := range samples {
		sample := &samples[i]
		var all, onLedger, ledgers, memory, memoryLedgers float64
		var ledgerSum *float64
		largest := math.Inf(-1)
		for j := range sample.reported {
			n := &sample.reported[j]
			own := nodes[n.Node]
			if own == nil {
				own = newMetrics(len(samples))
				nodes[n.Node] = own
			}
			s.LedgerProvenance.count(n, sample.unreadable)
			if hasMemory(n) {
				used := *n.RAMMax - *n.RAMAvailable
				own.memory.add(used, used, n.RAMMax)
				memory, memoryLedgers = memory+used, memoryLedgers+*n.RAMMax
			}
			if !sample.hasCPU() {
				continue
			}
			used := committed(n)
			if all += used; own.cpu.add(used, used, ledger(n)) {
				largest = max(largest, used / *ledger(n))
			}
			if ledger(n) == nil {
				withoutLedger[n.Node] = true
			} else {
				onLedger, ledgers, ledgerSum = onLedger+used, ledgers+*ledger(n), &ledgers
			}
		}
		if memoryLedgers > 0 {
			cluster.memory.add(memory, memory, &memoryLedgers)
		}
		if sample.hasCPU() && cluster.cpu.add(all, onLedger, ledgerSum) && sample.At != nil {
			s.Series.Repeated += stats.One(times[*sample.At])
			times[*sample.At] = true
		}
		if !math.IsInf(largest, -1) {
			fullest = append(fullest, largest)
		}
	}
	s.Cluster, s.PerNode = &Cluster{cluster.blocks(), collect.SortedKeys(withoutLedger)}, map[string]NodeBlocks{}
	for name, m := range nodes {
		s.PerNode[name] = m.blocks()
	}
	s.PerNodeMax.N = len(fullest)
	s.PerNodeMax.P90, s.PerNodeMax.Peak = rankedP90(fullest)
}

func (p *LedgerProvenance) count(n *data.SampleNode, unreadable bool) {
	p.Total++
	p.WithoutMemory += stats.One(!hasMemory(n))
	switch {
	case n.CPULimit != nil:
		p.WithRow++
	case n.CPUHardMax == nil:
		p.WithoutLedger++
	case unreadable:
		p.FallbackUnreadable++
	default:
		p.Fallback++
	}
}

// timeRange gives the first and last timestamp, and how many samples have one.
func timeRange(samples []sample) (first, last float64, n int) {
	first, last = math.Inf(1), math.Inf(-1)
	for _, s := range samples {
		if s.At != nil {
			first, last, n = min(first, *s.At), max(last, *s.At), n+1
		}
	}
	return first, last, n
}

func describeSeries(t *data.Traces, samples []sample) Series {
	s := Series{ReadError: optional(t.Bundle.SeriesError), SamplesUsable: len(samples), TotalLines: len(t.Samples), FailedSampleReasons: map[string]int{}}
	for i := range t.Samples {
		switch line := &t.Samples[i]; line.Kind {
		case data.LineFailed:
			s.SamplesFailed++
			s.FailedSampleReasons[line.Error]++
		case data.LineUnparseable:
			s.UnparseableLines++
		case data.LineUnrecognised:
			s.UnrecognisedLines++
		}
	}
	var prefix, degraded, absent int
	for i, sample := range samples {
		s.Unreadable += stats.One(sample.unreadable)
		prefix += stats.One(sample.unreadable && prefix == i)
		degraded, absent = degraded+stats.One(isTrue(sample.Degraded)), absent+stats.One(sample.Degraded == nil)
		if len(sample.reported) == 1 {
			flag := sample.reported[0].RowPresent
			s.SoleNode += stats.One(flag != nil && !*flag)
		}
	}
	s.UnreadablePrefix, s.Degraded, s.DegradedAbsent = &prefix, &degraded, &absent
	if first, last, n := timeRange(samples); n > 0 {
		s.WindowStart, s.WindowEnd, s.WindowSeconds = &first, &last, new(last-first)
	}
	if first, last, n := timeRange(samples[:prefix]); n > 1 {
		s.UnreadablePrefixSeconds = new(last - first)
	}
	return s
}

func capacityCoverage(samples []sample, start *float64) *CapacityCoverage {
	c := &CapacityCoverage{WindowStart: start}
	for _, s := range samples {
		hypervisors, withRow := 0, 0
		for i := range s.rows {
			n := &s.rows[i]
			c.FlagPresent = c.FlagPresent || n.RowPresent != nil
			hypervisors += stats.One(isTrue(n.Hypervisor))
			withRow += stats.One(isTrue(n.Hypervisor) && isTrue(n.RowPresent))
		}
		if hypervisors > 0 && withRow == hypervisors && s.At != nil {
			c.Achieved, c.CoveredAt, c.Seconds = true, new(*s.At), new(*s.At-*start)
			break
		}
	}
	return c
}

func absenceClass(n *data.SampleNode) string {
	switch {
	case n.Reported && n.Rostered:
		return ""
	case n.Reported:
		return "UNEXPLAINED: in per_node but not in that sample roster"
	case n.Hypervisor == nil:
		return "UNEXPLAINED: roster does not say whether it is a hypervisor"
	case *n.Hypervisor:
		return "UNEXPLAINED: roster says hypervisor (stale metrics, long queue, or down)"
	}
	return "not a hypervisor (the roster says so)"
}

func absences(samples []sample) Absences {
	a := Absences{Classifications: map[string]Absence{}, Samples: len(samples)}
	counts := map[[2]string]int{}
	for _, s := range samples {
		visible := len(s.reported)
		if a.VisibleMin == nil {
			a.VisibleMin, a.VisibleMax = new(visible), new(visible)
		}
		*a.VisibleMin, *a.VisibleMax = min(*a.VisibleMin, visible), max(*a.VisibleMax, visible)
		if !s.HasRoster {
			counts[[2]string{"UNEXPLAINED: the sample recorded no roster", "(this sample)"}]++
			continue
		}
		for i := range s.rows {
			if class := absenceClass(&s.rows[i]); class != "" {
				counts[[2]string{class, s.rows[i].Node}]++
			}
		}
	}
	for key, n := range counts {
		before := a.Classifications[key[0]]
		a.Classifications[key[0]] = Absence{before.NodeSamples + n, append(before.Nodes, key[1])}
	}
	for _, absence := range a.Classifications {
		slices.Sort(absence.Nodes)
	}
	return a
}
