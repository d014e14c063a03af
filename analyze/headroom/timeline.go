package headroom

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"almanac/internal/collect"
)

// Charted is how many of the newest job-runs keep their timeline in the record. Those that are
// oversubscribed, and the highest of each job, always do.
const Charted = 200

// maxPoints is how long a series can be before it is thinned.
const maxPoints = 400

// Timeline is a job-run's committed vCPUs over time. A value is nil where a node was not reported.
type Timeline struct {
	Seconds []float64             `json:"seconds"` // since the first sample
	Nodes   map[string][]*float64 `json:"nodes"`
	Total   []*float64            `json:"total"`
	Ledger  []*float64            `json:"ledger"`
}

// timelineOf is nil if no sample has both a time and CPU figures.
func timelineOf(all []sample) *Timeline {
	samples := collect.Filter(all, func(s sample) bool { return s.hasCPU() && s.At != nil })
	if len(samples) == 0 {
		return nil
	}
	start := slices.Min(timestamps(samples))
	kept := thin(samples)
	line := &Timeline{
		Seconds: make([]float64, len(kept)),
		Nodes:   map[string][]*float64{},
		Total:   make([]*float64, len(kept)),
		Ledger:  make([]*float64, len(kept)),
	}
	for point, i := range kept {
		line.Seconds[point] = math.Round(*samples[i].At - start)
		line.plot(point, &samples[i])
	}
	return line
}

// thin gives the indexes of the samples to draw. So that no spike is lost, it keeps the lowest and the highest of each
// stretch, the peak of each node, and the two ends.
func thin(samples []sample) []int {
	indexes := make([]int, len(samples))
	for i := range indexes {
		indexes[i] = i
	}
	if len(samples) <= maxPoints {
		return indexes
	}
	totals := make([]float64, len(samples))
	peakOf := map[string]float64{}
	peakAt := map[string]int{}
	for i, s := range samples {
		for j := range s.reported {
			n := &s.reported[j]
			totals[i] += committed(n)
			if committed(n) > peakOf[n.Node] {
				peakOf[n.Node] = committed(n)
				peakAt[n.Node] = i
			}
		}
	}
	const stretches = maxPoints / 2
	byTotal := func(a, b int) int { return cmp.Compare(totals[a], totals[b]) }
	kept := slices.AppendSeq([]int{0, len(samples) - 1}, maps.Values(peakAt))
	for stretch := range slices.Chunk(indexes, (len(samples)+stretches-1)/stretches) {
		kept = append(kept, slices.MinFunc(stretch, byTotal), slices.MaxFunc(stretch, byTotal))
	}
	return collect.Distinct(kept)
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
