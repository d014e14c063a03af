package headroom

import (
	"fmt"

	"almanac/internal/config"
	"almanac/internal/words"
)

// Band is where a p90 lies, against the bounds in the configuration.
type Band string

// The bands. A cluster is in one of the first three, and its fullest node is WithinBand or AboveBand.
const (
	Oversized      Band = "OVERSIZED"
	WithinBand     Band = "WITHIN BAND"
	Oversubscribed Band = "OVERSUBSCRIBED"
	AboveBand      Band = "ABOVE BAND"
)

// Verdict is a summary judged by today's constants.
type Verdict struct {
	P90              *float64 `json:"p90_cpu_fraction"`
	Band             *Band    `json:"band"`
	BandLower        float64  `json:"band_lower"`
	BandUpper        float64  `json:"band_upper"`
	RefusalWarning   *bool    `json:"refusal_warning"`
	PerNodeP90       *float64 `json:"per_node_max_p90_fraction"`
	PerNodePeak      *float64 `json:"per_node_max_peak_fraction"`
	PerNodeBand      *Band    `json:"per_node_band"`
	PerNodeBandUpper float64  `json:"per_node_band_upper"`
	// Gates is set if the job-run fails the gate: it is oversubscribed, and the gate is not withheld.
	Gates bool `json:"gates"`
	// GateWithheld has the reasons for which the series cannot be trusted to fail a job.
	GateWithheld []string `json:"gate_withheld"`
}

// Is reports whether the job-run is in a band. AboveBand asks about its fullest node, and the others about the cluster.
func (v *Verdict) Is(band Band) bool {
	if band == AboveBand {
		return orZero(v.PerNodeBand) == band
	}
	return orZero(v.Band) == band
}

// trusted reports whether the job-run has a band that the gate would act on.
func (v *Verdict) trusted() bool {
	return v.Band != nil && len(v.GateWithheld) == 0
}

// Judge replaces the summary's verdict.
func (s *Summary) Judge(c *config.Headroom) {
	v := Verdict{
		P90:              s.Cluster.CPU.P90Fraction,
		Band:             clusterBand(s.Cluster.CPU.P90Fraction, c),
		BandLower:        c.BandLower,
		BandUpper:        c.BandUpper,
		PerNodeP90:       s.PerNodeMax.P90,
		PerNodePeak:      s.PerNodeMax.Peak,
		PerNodeBand:      nodeBand(s.PerNodeMax.P90, c),
		PerNodeBandUpper: c.PerNodeBandUpper,
		GateWithheld:     s.reasonsToWithholdGate(c.GateMinSamples),
	}
	if s.Census.hasStageEvents() {
		v.RefusalWarning = new(*s.Census.CapacityDrops > 0)
	}
	v.Gates = v.Is(Oversubscribed) && v.trusted()
	s.Verdict = v
}

func clusterBand(p90 *float64, c *config.Headroom) *Band {
	switch {
	case p90 == nil:
		return nil
	case *p90 < c.BandLower:
		return new(Oversized)
	case *p90 > c.BandUpper:
		return new(Oversubscribed)
	}
	return new(WithinBand)
}

func nodeBand(p90 *float64, c *config.Headroom) *Band {
	switch {
	case p90 == nil:
		return nil
	case *p90 > c.PerNodeBandUpper:
		return new(AboveBand)
	}
	return new(WithinBand)
}

// hasGateCounters is false for an imported record of an old version.
func (s *Summary) hasGateCounters() bool {
	return s.Cluster.CPU.NFraction != nil &&
		s.Series.Degraded != nil &&
		s.Series.DegradedAbsent != nil &&
		s.Series.UnreadablePrefix != nil
}

// reasonsToWithholdGate words its reasons as the summary's format does.
func (s *Summary) reasonsToWithholdGate(minSamples int) []string {
	if !s.hasGateCounters() {
		return []string{"the record predates the counters that the gate needs"}
	}
	var reasons []string
	series := &s.Series
	if distinct := *s.Cluster.CPU.NFraction - series.Repeated; distinct < minSamples {
		reasons = append(reasons, fmt.Sprintf("only %s produced a cluster CPU fraction, fewer than the %d",
			words.Count(distinct, "sample"), minSamples))
	}
	if *series.Degraded > 0 {
		reasons = append(reasons, "the capacity read reported failing on "+words.Count(*series.Degraded, "sample"))
	}
	if *series.DegradedAbsent > 0 {
		reasons = append(reasons, words.Count(*series.DegradedAbsent, "sample")+" carried no capacity_degraded flag")
	}
	switch late := series.Unreadable - *series.UnreadablePrefix; {
	case late == 1:
		reasons = append(reasons, "1 sample was unreadable after the warm-up prefix")
	case late > 1:
		reasons = append(reasons, fmt.Sprintf("%d samples were unreadable after the warm-up prefix", late))
	}
	return reasons
}
