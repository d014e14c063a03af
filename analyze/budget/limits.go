package budget

import (
	"github.com/dustin/go-humanize"

	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/words"
)

// Unit is what a limit and its value are in.
type Unit string

// The units.
const (
	Seconds  Unit = "seconds"
	Fraction Unit = "fraction"
	Bytes    Unit = "bytes"
)

// Format writes a value in the unit.
func (u Unit) Format(value float64) string {
	switch u {
	case Fraction:
		return words.Percent(value)
	case Bytes:
		return humanize.IBytes(uint64(value))
	default:
		return words.Duration(value)
	}
}

// The percentiles that sum up the attempts.
const (
	median  = 50
	p90     = 90
	highest = 100
)

// reading is what a measure reads off each attempt.
type reading uint8

const (
	slowestShard reading = iota
	eachShard
	skew
	fromStart
	slowestTest
	peakMemory
)

// limit is one key of a [[budget]]: a percentile of some reading must not be over most.
type limit struct {
	measure string
	reading reading
	percent int
	most    float64
}

// limitsOf lists the limits that a [[budget]] sets.
func limitsOf(want *config.Budget) []limit {
	var limits []limit
	addIfSet := func(l limit) {
		if l.most > 0 {
			limits = append(limits, l)
		}
	}
	addIfSet(
		limit{measure: "slowest_median", reading: slowestShard, percent: median, most: want.SlowestMedian.Seconds()},
	)
	addIfSet(limit{measure: "p90", reading: eachShard, percent: p90, most: want.P90.Seconds()})
	if want.Skew != nil {
		limits = append(limits, limit{measure: "skew", reading: skew, percent: median, most: *want.Skew})
	}
	addIfSet(
		limit{
			measure: "from_pipeline_start",
			reading: fromStart,
			percent: highest,
			most:    want.FromPipelineStart.Seconds(),
		},
	)
	addIfSet(
		limit{measure: "pipeline_median", reading: fromStart, percent: median, most: want.PipelineMedian.Seconds()},
	)
	addIfSet(limit{measure: "longest", reading: slowestShard, percent: highest, most: want.Longest.Seconds()})
	addIfSet(limit{measure: "slowest_test", reading: slowestTest, percent: highest, most: want.SlowestTest.Seconds()})
	addIfSet(limit{measure: "peak_memory", reading: peakMemory, percent: highest, most: float64(want.PeakMemory.N)})
	return limits
}

func (l limit) unit() Unit {
	switch l.reading {
	case skew:
		return Fraction
	case peakMemory:
		return Bytes
	default:
		return Seconds
	}
}

// readsUploads reports whether the limit is on what jobs upload, as opposed to GitHub's own times.
func (l limit) readsUploads() bool {
	return l.reading == slowestTest || l.reading == peakMemory
}

// isOver reports whether a value breaks the limit. A limit is inclusive, except for memory.
func (l limit) isOver(value float64) bool {
	const rounding = 1e-12 // of a fraction
	if l.reading == peakMemory {
		return value >= l.most
	}
	return value > l.most+rounding
}

// isBrokenByTimeout reports whether a job timed out, and had passed the limit by then.
func (l limit) isBrokenByTimeout(m match, j *history.Job) bool {
	if !j.TimedOut() {
		return false
	}
	switch l.reading {
	case slowestShard, eachShard:
		return l.isOver(j.Seconds())
	case fromStart:
		return l.isOver(m.secondsFromStart(j))
	default:
		return false
	}
}

// observation is one value of an attempt. Those of different shards are summed up apart.
type observation struct {
	shard string // empty if the value is the whole attempt's
	value float64
}

// observe reads the limit's values off an attempt. There are none if it uploaded nothing to go by.
func (l limit) observe(e *Evidence) []observation {
	var value *float64
	switch l.reading {
	case eachShard:
		shards := make([]observation, len(e.jobs))
		for i, j := range e.jobs {
			shards[i] = observation{shard: j.Name, value: j.Seconds()}
		}
		return shards
	case slowestShard:
		value = &e.Slowest
	case skew:
		value = &e.Skew
	case fromStart:
		value = &e.FromStart
	case slowestTest:
		value = e.SlowestTest
	case peakMemory:
		value = e.PeakBytes
	}
	if value == nil {
		return nil
	}
	return []observation{{value: *value}}
}

// measureOn sums up some attempts: it is the percentile of the worst shard.
func (l limit) measureOn(evidence []*Evidence, minRuns int) Result {
	result := Result{Status: TooFewRuns}
	byShard := map[string][]float64{}
	for _, e := range evidence {
		observations := l.observe(e)
		if len(observations) > 0 {
			result.N++
		}
		for _, o := range observations {
			byShard[o.shard] = append(byShard[o.shard], o.value)
		}
	}
	if result.N < minRuns {
		return result
	}
	for _, shard := range collect.SortedKeys(byShard) {
		value := stats.Percentile(byShard[shard], l.percent)
		if result.Value != nil && value <= *result.Value {
			continue
		}
		result.Value = &value
		if len(byShard) > 1 {
			result.WorstShard = &Shard{Job: shard, N: len(byShard[shard])}
		}
	}
	result.Status = Met
	if l.isOver(*result.Value) {
		result.Status = Missed
	}
	return result
}
