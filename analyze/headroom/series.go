package headroom

import (
	"slices"

	"almanac/data"
)

func describeSeries(t *data.Traces, samples []sample) Series {
	series := Series{
		ReadError:           optional(t.Bundle.SeriesError),
		SamplesUsable:       len(samples),
		TotalLines:          len(t.Samples),
		FailedSampleReasons: map[string]int{},
		Degraded:            new(0),
		DegradedAbsent:      new(0),
	}
	for i := range t.Samples {
		series.countUnusable(&t.Samples[i])
	}
	for i := range samples {
		series.countDoubts(&samples[i])
	}
	if times := timestamps(samples); len(times) > 0 {
		series.WindowStart = new(slices.Min(times))
		series.WindowEnd = new(slices.Max(times))
		series.WindowSeconds = new(*series.WindowEnd - *series.WindowStart)
	}
	prefix := warmUp(samples)
	series.UnreadablePrefix = new(len(prefix))
	if times := timestamps(prefix); len(times) > 1 {
		series.UnreadablePrefixSeconds = new(slices.Max(times) - slices.Min(times))
	}
	return series
}

// countUnusable counts a line if it is no sample.
func (series *Series) countUnusable(line *data.Sample) {
	switch line.Kind {
	case data.LineFailed:
		series.SamplesFailed++
		series.FailedSampleReasons[line.Error]++
	case data.LineUnparseable:
		series.UnparseableLines++
	case data.LineUnrecognised:
		series.UnrecognisedLines++
	case data.LineSample: // usable
	}
}

// countDoubts counts the signs that a sample was taken without the capacity table.
func (series *Series) countDoubts(s *sample) {
	if s.unreadable {
		series.Unreadable++
	}
	if len(s.reported) == 1 && isFalse(s.reported[0].RowPresent) {
		series.SoleNode++
	}
	switch {
	case s.Degraded == nil:
		*series.DegradedAbsent++
	case *s.Degraded:
		*series.Degraded++
	}
}

// capacityCoverage finds the first sample in which every hypervisor had a capacity row. start is the series' own.
func capacityCoverage(samples []sample, start *float64) *CapacityCoverage {
	coverage := &CapacityCoverage{WindowStart: start}
	for _, s := range samples {
		if slices.ContainsFunc(s.nodes, func(n data.SampleNode) bool { return n.RowPresent != nil }) {
			coverage.FlagPresent = true
		}
		if s.At != nil && everyHypervisorHasARow(s.nodes) {
			coverage.Achieved = true
			coverage.CoveredAt = new(*s.At)
			coverage.Seconds = new(*s.At - *start)
			break
		}
	}
	return coverage
}

// everyHypervisorHasARow is false if there is no hypervisor.
func everyHypervisorHasARow(nodes []data.SampleNode) bool {
	hypervisors := 0
	for i := range nodes {
		if !isTrue(nodes[i].Hypervisor) {
			continue
		}
		if !isTrue(nodes[i].RowPresent) {
			return false
		}
		hypervisors++
	}
	return hypervisors > 0
}

func ledgerProvenance(samples []sample) LedgerProvenance {
	var p LedgerProvenance
	for _, s := range samples {
		for i := range s.reported {
			n := &s.reported[i]
			p.Total++
			if !hasMemory(n) {
				p.WithoutMemory++
			}
			switch {
			case n.CPULimit != nil:
				p.WithRow++
			case n.CPUHardMax == nil:
				p.WithoutLedger++
			case s.unreadable:
				p.FallbackUnreadable++
			default:
				p.Fallback++
			}
		}
	}
	return p
}
