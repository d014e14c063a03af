package literal

import (
	"encoding/binary"
	"slices"
	"strings"
)

// MinLength is the length, in bytes, of the shortest string that an Index can look for.
const MinLength = shortWindow + shortStride - 1

// A short string is found by a window of 4 bytes, tried at every second position, so it is entered under two windows
// that follow each other. A long one is found by a window of 8 bytes, tried at every fourth, and is entered under four.
const (
	shortWindow = 4
	shortStride = 2
	longWindow  = 8
	longStride  = 4
	longLength  = longWindow + longStride - 1
	hashBits    = 18
	buckets     = 1 << 13
)

// Index finds which of many strings a text holds. The zero Index is empty. Once filled, it is safe for concurrent use.
type Index struct {
	short, long table
	// always holds the ids that were added with no string to look for.
	always []int
}

type table struct {
	// used has a 1 at the hash of each window. Few of its bytes are, so that few other windows pass for one.
	used [1 << hashBits]uint8
	// latest holds, for each bucket, the position in entries of the last one that was added, counted from 1.
	latest  [buckets]int32
	entries []entry
}

type entry struct {
	text string
	// offset is where in text the window starts.
	offset int
	id     int
	// earlier is the position of the entry before it in its bucket, counted from 1.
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
			first := rarest(text, shortWindow, shortStride)
			for offset := first; offset < first+shortStride; offset++ {
				window := binary.LittleEndian.Uint32([]byte(text[offset:]))
				x.short.add(uint64(window), entry{text: text, offset: offset, id: id})
			}
			continue
		}
		first := rarest(text, longWindow, longStride)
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
		if window := binary.LittleEndian.Uint64(text[at:]); x.long.filter(window) != 0 {
			ids = x.long.confirm(ids, text, at, window)
		}
		ids = x.findShort(ids, text, at, at+longStride)
		at += longStride
	}
	return x.findShort(ids, text, at, len(text)-shortWindow+1)
}

// nextCandidate skips the strides in which no window passes its filter. Nearly all the time of a search is spent here.
func (x *Index) nextCandidate(text []byte, at int) int {
	for ; at+longWindow <= len(text); at += longStride {
		window := binary.LittleEndian.Uint64(text[at : at+longWindow])
		first := uint64(uint32(window))
		second := uint64(uint32(window >> (8 * shortStride)))
		if x.long.filter(window)|x.short.filter(first)|x.short.filter(second) != 0 {
			break
		}
	}
	return at
}

func (x *Index) findShort(ids []int, text []byte, from, to int) []int {
	for at := from; at < to; at += shortStride {
		window := uint64(binary.LittleEndian.Uint32(text[at:]))
		if x.short.filter(window) != 0 {
			ids = x.short.confirm(ids, text, at, window)
		}
	}
	return ids
}

func (t *table) add(window uint64, e entry) {
	t.used[hash(window)] = 1
	slot := hash(window) % buckets
	e.earlier = t.latest[slot]
	t.entries = append(t.entries, e)
	t.latest[slot] = int32(len(t.entries))
}

// filter is 0 if no string has this window.
func (t *table) filter(window uint64) uint8 { return t.used[hash(window)] }

// confirm appends the ids of the strings that really stand around the window at this position.
func (t *table) confirm(ids []int, text []byte, at int, window uint64) []int {
	for next := t.latest[hash(window)%buckets]; next != 0; {
		e := &t.entries[next-1]
		next = e.earlier
		start := at - e.offset
		end := start + len(e.text)
		if start < 0 || end > len(text) || text[end-1] != e.text[len(e.text)-1] || text[start] != e.text[0] {
			continue
		}
		if string(text[start:end]) == e.text && !slices.Contains(ids, e.id) {
			ids = append(ids, e.id)
		}
	}
	return ids
}

// goldenRatio spreads a window over the high bits of their product.
const goldenRatio = 0x9e3779b97f4a7c15

func hash(window uint64) uint64 { return window * goldenRatio >> (64 - hashBits) }

// commonText holds what the logs of tests are full of, even when all is well.
const commonText = " errors _error_ failures failed PASSED Tests tests/test_.py::test warning: [INFO] Running format"

// rarest returns where in text the first of count windows should start, so that logs are least likely to hold them:
// they are not in commonText, and have many capitals and signs.
func rarest(text string, window, count int) int {
	best := 0
	bestScore := 0
	for first := 0; first+count-1+window <= len(text); first++ {
		score := 0
		for _, b := range []byte(text[first : first+count-1+window]) {
			if b != ' ' && (b < 'a' || b > 'z') {
				score++
			}
		}
		for start := first; start < first+count; start++ {
			if window == longWindow || !strings.Contains(commonText, text[start:start+window]) {
				score += window
			}
		}
		if score > bestScore {
			best = first
			bestScore = score
		}
	}
	return best
}
