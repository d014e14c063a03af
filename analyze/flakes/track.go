package flakes

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"almanac/analyze/history"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/testid"
	"almanac/internal/utc"
)

const (
	outcomeBits     = 2
	outcomeMask     = 1<<outcomeBits - 1
	outcomesPerByte = 8 / outcomeBits
	blockSlots      = 256
)

// block holds a test's outcomes in consecutive reports of one lane, at two bits each.
type block [blockSlots / outcomesPerByte]byte

func (b *block) set(slot int, o outcome) {
	shift := slot % outcomesPerByte * outcomeBits
	packed := &b[slot/outcomesPerByte]
	*packed = *packed&^(outcomeMask<<shift) | byte(o)<<shift
}

type blockKey struct {
	lane   laneNumber
	number int32 // among the lane's blocks
	repeat int32 // 0 for the test's first execution in a report, 1 for its second, and so on
}

func (k blockKey) compare(other blockKey) int {
	return cmp.Or(cmp.Compare(k.number, other.number), cmp.Compare(k.lane, other.lane))
}

// track is a test's outcomes in every report. Packing them keeps memory far below the number of results.
type track struct {
	blocks map[blockKey]*block
	// reported is set if any report has the test, if only as skipped.
	reported bool
	// fromLog is set if only logs name the test.
	fromLog bool
}

func newTrack() *track {
	return &track{blocks: map[blockKey]*block{}}
}

// readTracks scans the results of a span for the tests to follow, and for those that an entry asks about.
func (j *judge) readTracks(span utc.Span, follow []testid.ID) (map[testid.ID]*track, error) {
	entries := newEntryFinder(j.allowlist)
	followed := map[testid.ID]bool{}
	tracks := map[testid.ID]*track{}
	for _, id := range follow {
		entries.picks(id) // a test that only logs name is in no result
		followed[id] = true
		tracks[id] = newTrack()
	}
	// With no test to follow, the scan decodes nothing, but still finds a damaged file.
	followsAny := len(followed) > 0 || len(entries.patterns) > 0
	query := data.ResultQuery{
		Days:      utc.Spans{span},
		Tests:     func(id testid.ID) bool { return entries.picks(id) || followed[id] },
		Artifacts: func(id int64) bool { return followsAny && j.reports.byID[id] != nil },
	}
	err := j.view.Source.ScanResults(query, func(results []data.Result) {
		id := results[0].Test
		if tracks[id] == nil {
			tracks[testid.ID(strings.Clone(string(id)))] = newTrack()
		}
		tracks[id].add(results, j.reports)
	})
	for _, id := range entries.unmatchedIDs() {
		tracks[id] = newTrack()
	}
	return tracks, err
}

// add takes in a test's results from one file, which has an artifact's results next to each other.
func (t *track) add(results []data.Result, rs *reports) {
	t.reported = true
	var previous *report
	var key blockKey
	var into *block
	var repeat int32
	for i := range results {
		r := rs.byID[results[i].ArtifactID]
		o := outcomeOf(results[i].Outcome)
		if r == nil || o == absent {
			continue
		}
		if r == previous {
			repeat++
		} else {
			previous = r
			repeat = 0
		}
		next := blockKey{lane: r.lane.number, number: int32(r.slot / blockSlots), repeat: repeat}
		if into == nil || next != key {
			key = next
			into = t.block(key)
		}
		into.set(r.slot%blockSlots, o)
	}
}

// set gives the test an outcome in a report.
func (t *track) set(r *report, o outcome) {
	t.block(blockKey{lane: r.lane.number, number: int32(r.slot / blockSlots)}).set(r.slot%blockSlots, o)
}

// copyBlocks gives the test another's outcomes, in lanes in which it has none.
func (t *track) copyBlocks(from *track) {
	for key, outcomes := range from.blocks {
		t.blocks[key] = new(*outcomes)
	}
}

func (t *track) block(key blockKey) *block {
	if t.blocks[key] == nil {
		t.blocks[key] = new(block)
	}
	return t.blocks[key]
}

// sortable is one outcome as a number that sorts by report, and then by its place in the report.
type sortable uint64

const reportShift = 32

func sortableOf(order, repeat int32, o outcome) sortable {
	return sortable(order)<<reportShift | sortable(repeat)<<outcomeBits | sortable(o)
}

// workspace is memory that one test after another can use. What a method returns lasts until its next call.
type workspace struct {
	sortables []sortable
	unpacked  timeline
	admitted  timeline
	eligible  timeline
	ofOneLane timeline
	lanes     []timeline // by the lane's number
}

// unpack lists a test's executions. A later attempt can only turn a failure into a flake.
// excusedIn has the reports in which its miss was the infrastructure's.
func (w *workspace) unpack(t *track, excusedIn map[*report]bool, rs *reports) timeline {
	w.sortables = w.sortables[:0]
	// In this order, a test that runs once in one lane needs no sorting.
	for _, key := range slices.SortedFunc(maps.Keys(t.blocks), blockKey.compare) {
		w.addBlock(t.blocks[key], key.repeat, rs.lanes[key.lane].orders[int(key.number)*blockSlots:])
	}
	slices.Sort(w.sortables)
	w.unpacked = slices.Grow(w.unpacked[:0], len(w.sortables))
	for _, s := range w.sortables {
		e := rs.executions[s>>reportShift]
		e.outcome = outcome(s & outcomeMask)
		if e.missed() && excusedIn[e.report] {
			e.facts |= excused
		}
		if !e.is(ofLaterAttempt) {
			w.unpacked = append(w.unpacked, e)
		} else if e.outcome != failed {
			w.unpacked.passOnRerun(e.report)
		}
	}
	return w.unpacked
}

func (w *workspace) addBlock(outcomes *block, repeat int32, orders []int32) {
	for i, packed := range outcomes {
		for slot := i * outcomesPerByte; packed != 0; slot++ {
			if o := outcome(packed & outcomeMask); o != absent {
				w.sortables = append(w.sortables, sortableOf(orders[slot], repeat, o))
			}
			packed >>= outcomeBits
		}
	}
}

// counted is the executions that are in a view's window and pass its filter.
func (w *workspace) counted(all timeline, v history.View) timeline {
	window := all.within(v.Window)
	if !v.Filter.Any() {
		return window
	}
	w.admitted = collect.AppendWhere(w.admitted[:0], window, func(e execution) bool { return e.counted })
	return w.admitted
}

// mayRoll is the executions that may be part of a rolling set.
func (w *workspace) mayRoll(all timeline) timeline {
	return all.rolling(&w.eligible)
}

// mayRollInLane does the same for one lane, and leaves what mayRoll returned as it is.
func (w *workspace) mayRollInLane(inLane timeline) timeline {
	return inLane.rolling(&w.ofOneLane)
}

// byLane splits executions by lane, in order of the lanes' names.
func (w *workspace) byLane(all timeline, rs *reports) []timeline {
	if all.isOfOneLane() {
		return []timeline{all}
	}
	if w.lanes == nil {
		w.lanes = make([]timeline, len(rs.lanes))
	}
	var used []laneNumber
	for _, e := range all {
		number := e.inLane
		if len(w.lanes[number]) == 0 {
			used = append(used, number)
		}
		w.lanes[number] = append(w.lanes[number], e)
	}
	slices.Sort(used)
	groups := make([]timeline, len(used))
	for i, number := range used {
		groups[i] = w.lanes[number]
		w.lanes[number] = w.lanes[number][:0]
	}
	return groups
}
