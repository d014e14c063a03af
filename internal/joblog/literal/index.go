package literal

import (
	"encoding/binary"
	"slices"
	"strings"
)

// MinLength is the length, in bytes, of the shortest string that an Index can look for.
const MinLength = shortWindow

// A short string is found by a window of 4 bytes, tried at every position. A long one is found by a window of 8 bytes,
// tried at every fourth position, so it is entered under four windows that follow each other.
const (
	shortWindow = 4
	longWindow  = 8
	longStride  = 4
	longLength  = longWindow + longStride - 1
	hashBits    = 15
)

// Index finds which of many strings a text holds. The zero Index is empty. Once filled, it is safe for concurrent use.
type Index struct {
	short, long table
	// always holds the ids that were added with no string to look for.
	always []int
}

type table struct {
	// used is a filter, small enough for the processor's cache. Each window sets one bit of the byte at its hash.
	used [1 << hashBits]uint8
	// latest holds, for each hash, the position in entries of the last one that was added, counted from 1.
	latest  [1 << hashBits]int32
	entries []entry
}

type entry struct {
	text string
	// offset is where in text the window starts.
	offset int
	id     int
	// earlier is the position of the entry before it with the same hash, counted from 1.
	earlier int32
}

// Add makes Find report id for a text that holds any of the strings. With no strings, or with one shorter than
// MinLength, id is reported for every text.
func (x *Index) Add(id int, texts []string) {
	if shortest(texts) < MinLength {
		x.always = append(x.always, id)
		return
	}
	for _, text := range texts {
		if len(text) < longLength {
			offset := rarest(text, shortWindow)
			window := binary.LittleEndian.Uint32([]byte(text[offset:]))
			x.short.add(uint64(window), entry{text: text, offset: offset, id: id})
			continue
		}
		first := rarest(text, longLength)
		for offset := first; offset < first+longStride; offset++ {
			window := binary.LittleEndian.Uint64([]byte(text[offset:]))
			x.long.add(window, entry{text: text, offset: offset, id: id})
		}
	}
}

// Find appends to ids, once each, the ids whose strings text holds.
func (x *Index) Find(ids []int, text []byte) []int {
	ids = append(ids, x.always...)
	at := 0
	for {
		at = x.nextCandidate(text, at)
		if at+longWindow > len(text) {
			break
		}
		ids = x.long.confirm(ids, text, at, binary.LittleEndian.Uint64(text[at:]))
		ids = x.findShort(ids, text, at, at+longStride)
		at += longStride
	}
	return x.findShort(ids, text, at, len(text)-shortWindow+1)
}

// nextCandidate skips the strides in which no window passes its filter. Nearly all the time of a search is spent here.
func (x *Index) nextCandidate(text []byte, at int) int {
	for ; at+longWindow <= len(text); at += longStride {
		window := binary.LittleEndian.Uint64(text[at : at+longWindow])
		short := x.short.used[hash(uint64(uint32(window)))] |
			x.short.used[hash(uint64(uint32(window>>8)))] |
			x.short.used[hash(uint64(uint32(window>>16)))] |
			x.short.used[hash(uint64(uint32(window>>24)))]
		if short|x.long.used[hash(window)]&bit(window) != 0 {
			break
		}
	}
	return at
}

func (x *Index) findShort(ids []int, text []byte, from, to int) []int {
	for at := from; at < to; at++ {
		window := uint64(binary.LittleEndian.Uint32(text[at:]))
		if x.short.used[hash(window)]&bit(window) != 0 {
			ids = x.short.confirm(ids, text, at, window)
		}
	}
	return ids
}

func (t *table) add(window uint64, e entry) {
	slot := hash(window)
	e.earlier = t.latest[slot]
	t.entries = append(t.entries, e)
	t.latest[slot] = int32(len(t.entries))
	t.used[slot] |= bit(window)
}

// confirm appends the ids of the strings that really stand around the window at this position.
func (t *table) confirm(ids []int, text []byte, at int, window uint64) []int {
	for next := t.latest[hash(window)]; next != 0; {
		e := &t.entries[next-1]
		next = e.earlier
		start := at - e.offset
		end := start + len(e.text)
		if start >= 0 && end <= len(text) && string(text[start:end]) == e.text && !slices.Contains(ids, e.id) {
			ids = append(ids, e.id)
		}
	}
	return ids
}

// goldenRatio spreads a window over the high bits of their product.
const goldenRatio = 0x9e3779b97f4a7c15

func hash(window uint64) uint64 { return window * goldenRatio >> (64 - hashBits) }

// bit picks a bit of a byte by the three bits below the hash.
func bit(window uint64) uint8 { return 1 << (window * goldenRatio >> (64 - hashBits - 3) & 7) }

// commonText holds what the logs of tests are full of, even when all is well.
const commonText = " errors _error_ failures failed PASSED Tests tests/test_.py::test warning: [INFO] Running"

// rarest returns where the stretch of this length starts that logs are least likely to hold: one that is not in
// commonText, and has many capitals and signs.
func rarest(text string, length int) int {
	best := 0
	bestScore := 0
	for start := 0; start+length <= len(text); start++ {
		score := 0
		for _, b := range []byte(text[start : start+length]) {
			if b != ' ' && (b < 'a' || b > 'z') {
				score++
			}
		}
		if !strings.Contains(commonText, text[start:start+length]) {
			score += length + 1
		}
		if score > bestScore {
			best = start
			bestScore = score
		}
	}
	return best
}
