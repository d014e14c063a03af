package flakes

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"almanac/analyze/history"
	"almanac/data"
	"almanac/internal/config"
	"almanac/internal/utc"
)

// report is an artifact with tests, from a completed attempt.
type report struct {
	*history.Artifact
	order   int // among all reports: by run, lane and attempt
	lane    int // lanes are numbered by name
	slot    int // among its lane's reports
	opening bool
	// mass is set if nearly everything in it missed, which says little about any one test.
	mass bool
}

type reports struct {
	all   []*report
	byID  map[int64]*report
	lanes [][]*report
	names []string // of the lanes
}

func findReports(runs history.Runs, c *config.Flakes) *reports {
	rs := &reports{byID: map[int64]*report{}}
	lanes := map[string]int{}
	for _, r := range runs {
		opening, _ := r.Opening()
		start := len(rs.all)
		for _, a := range r.Artifacts {
			if a.HasTests() && a.Attempt.Done() && opening != nil && a.Attempt.Number >= opening.Number {
				misses := int(a.Flaky + a.Failed)
				mass := misses >= c.MassFailureTests && float64(misses) >= c.MassFailureShare*float64(a.Executions())
				rs.all, lanes[a.Lane] = append(rs.all, &report{Artifact: a, opening: a.Attempt == opening, mass: mass}), 0
			}
		}
		slices.SortFunc(rs.all[start:], func(a, b *report) int {
			return cmp.Or(strings.Compare(a.Lane, b.Lane), cmp.Compare(a.Attempt.Number, b.Attempt.Number), cmp.Compare(a.Created, b.Created), cmp.Compare(a.ID, b.ID))
		})
	}
	rs.names, rs.lanes = slices.Sorted(maps.Keys(lanes)), make([][]*report, len(lanes))
	for i, name := range rs.names {
		lanes[name] = i
	}
	for i, r := range rs.all {
		r.order, r.lane = i, lanes[r.Lane]
		r.slot, rs.lanes[r.lane] = len(rs.lanes[r.lane]), append(rs.lanes[r.lane], r)
		rs.byID[r.ID] = r
	}
	return rs
}

type outcome uint8

const (
	absent outcome = iota
	passed
	flaky
	failed
)

func outcomeOf(o data.Outcome) outcome {
	switch o {
	case data.TestPassed:
		return passed
	case data.TestFlaky:
		return flaky
	case data.TestFailed:
		return failed
	default:
		return absent
	}
}

// execution is one run of a test in an opening attempt.
type execution struct {
	*report
	outcome outcome
	// rerun is set if it is flaky because a later attempt passed it.
	rerun bool
}

func (e execution) missed() bool { return e.outcome != passed }

const blockSlots = 256

// block holds a test's outcomes in consecutive reports of one lane, at two bits each.
type block [blockSlots / 4]byte

type blockKey struct {
	lane, number int32
	repeat       int32 // of the test within one report
}

// track is a test's outcomes in every report. Its size keeps memory far below the number of results.
type track map[blockKey]*block

// add takes in a test's results from one file, which has an artifact's results next to each other.
func (t track) add(results []data.Result, rs *reports) {
	var last *report
	var key blockKey
	var into *block
	repeat := int32(0)
	for i := range results {
		r, o := rs.byID[results[i].ArtifactID], outcomeOf(results[i].Outcome)
		if r == nil || o == absent {
			continue
		}
		if repeat++; r != last {
			last, repeat = r, 0
		}
		if next := (blockKey{int32(r.lane), int32(r.slot / blockSlots), repeat}); into == nil || next != key {
			if key, into = next, t[next]; into == nil {
				into = new(block)
				t[key] = into
			}
		}
		into[r.slot%blockSlots/4] |= byte(o) << (r.slot % 4 * 2)
	}
}

// workspace is memory that one test after another can use.
type workspace struct {
	packed               []uint64
	all, eligible, lanes []execution
}

// executions lists a test's executions by run, then lane. A later attempt can only turn a failure into a flake.
func (w *workspace) executions(t track, rs *reports) []execution {
	keys := slices.SortedFunc(maps.Keys(t), func(a, b blockKey) int { return cmp.Compare(a.number, b.number) })
	w.packed = w.packed[:0]
	for _, key := range keys {
		lane := rs.lanes[key.lane][int(key.number)*blockSlots:]
		for i, four := range t[key] {
			for slot := i * 4; four != 0; slot, four = slot+1, four>>2 {
				if four&3 != 0 {
					w.packed = append(w.packed, uint64(lane[slot].order)<<32|uint64(key.repeat)<<2|uint64(four&3))
				}
			}
		}
	}
	slices.Sort(w.packed)
	all := w.all[:0]
	for _, p := range w.packed {
		r, o := rs.all[p>>32], outcome(p&3)
		if r.opening {
			all = append(all, execution{report: r, outcome: o})
			continue
		}
		for i := len(all) - 1; o != failed && i >= 0 && all[i].Run == r.Run && all[i].lane == r.lane; i-- {
			if all[i].outcome == failed {
				all[i].outcome, all[i].rerun = flaky, true
			}
		}
	}
	w.all = all
	return all
}

// byLane splits executions by lane, keeping their order. The groups last until the next call.
func (w *workspace) byLane(executions []execution) [][]execution {
	if !slices.ContainsFunc(executions, func(e execution) bool { return e.lane != executions[0].lane }) {
		return [][]execution{executions}[:min(len(executions), 1)]
	}
	sizes := map[int]int{}
	for _, e := range executions {
		sizes[e.lane]++
	}
	w.lanes = slices.Grow(w.lanes[:0], len(executions))
	groups, index, start := make([][]execution, len(sizes)), make(map[int]int, len(sizes)), 0
	for i, lane := range slices.Sorted(maps.Keys(sizes)) {
		groups[i], index[lane], start = w.lanes[start:start:start+sizes[lane]], i, start+sizes[lane]
	}
	for _, e := range executions {
		groups[index[e.lane]] = append(groups[index[e.lane]], e)
	}
	return groups
}

func within(executions []execution, span utc.Span) []execution {
	return history.Within(executions, span, func(e execution) utc.Time { return e.Run.Created })
}

func count(executions []execution, o outcome) int {
	n := 0
	for i := range executions {
		if executions[i].outcome == o {
			n++
		}
	}
	return n
}

func misses(executions []execution) int { return len(executions) - count(executions, passed) }
