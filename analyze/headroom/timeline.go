package headroom

import (
	"math"
	"slices"

	"almanac/internal/collect"
)

// Charted is how many of the newest job-runs keep their timeline in the record. Those that fail the gate always do.
const Charted = 200

// maxPoints bounds the points of one node's line.
const maxPoints = 400

// Timeline is a job-run's committed vCPUs over time. A value is nil where a node was not reported.
type Timeline struct {
	Seconds []float64             `json:"seconds"` // since the first sample
	Nodes   map[string][]*float64 `json:"nodes"`
	Total   []*float64            `json:"total"`
	Ledger  []*float64            `json:"ledger"`
}

// timelineOf thins a long series evenly. It is nil if no sample has both a time and CPU figures.
func timelineOf(all []sample) *Timeline {
	samples := collect.Filter(all, func(s sample) bool { return s.hasCPU() && s.At != nil })
	if len(samples) == 0 {
		return nil
	}
	start := slices.Min(timestamps(samples))
	stride := (len(samples) + maxPoints - 1) / maxPoints
	points := (len(samples) + stride - 1) / stride
	line := &Timeline{
		Seconds: make([]float64, points),
		Nodes:   map[string][]*float64{},
		Total:   make([]*float64, points),
		Ledger:  make([]*float64, points),
	}
	for point := range points {
		s := &samples[point*stride]
		line.Seconds[point] = math.Round(*s.At - start)
		line.plot(point, s)
	}
	return line
}

func (line *Timeline) plot(point int, s *sample) {
	total := 0.0
	for i := range s.reported {
		n := &s.reported[i]
		if line.Nodes[n.Node] == nil {
			line.Nodes[n.Node] = make([]*float64, len(line.Seconds))
		}
		line.Nodes[n.Node][point] = new(committed(n))
		total += committed(n)
		if limit := ledger(n); limit != nil {
			line.Ledger[point] = new(orZero(line.Ledger[point]) + *limit)
		}
	}
	line.Total[point] = &total
}
