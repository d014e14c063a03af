package columns

import (
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/cespare/xxhash/v2"
)

const (
	// The dictionaries that are kept have so many bytes, unless they are no more than the fewest.
	mostBytesKept = 32 << 20
	fewestKept    = 2
)

// Dictionaries decodes the dictionaries of a column of texts whose files have much the same ones, in order. It keeps
// the latest, so that one that comes again is not decoded again. One that is new shares the texts that it has in common
// with the last. It is safe for concurrent use, and the zero value is empty.
type Dictionaries struct {
	mu     sync.Mutex
	recent []*dictionary // the latest to be used is last
	// last is the texts of the latest to be decoded.
	last []string
}

type dictionary struct {
	key   dictionaryKey
	bytes int // 0 until it is decoded

	decoding sync.Once
	texts    []string
	err      error
}

// dictionaryKey tells pages apart, by two independent checksums of their bytes.
type dictionaryKey struct {
	count       int
	storedBytes int
	checksum    uint32
	hash        uint64
}

// Sharer is for a Column whose dictionaries are to come from here.
func (d *Dictionaries) Sharer() Sharer[string] {
	return d.values
}

func (d *Dictionaries) values(p *page, buffer *[]byte) ([]string, error) {
	key := dictionaryKey{count: p.count, storedBytes: len(p.stored), checksum: p.checksum, hash: xxhash.Sum64(p.stored)}
	entry := d.entry(key)
	entry.decoding.Do(func() { entry.err = d.decode(entry, p, buffer) })
	return entry.texts, entry.err
}

// entry finds or adds a dictionary.
func (d *Dictionaries) entry(key dictionaryKey) *dictionary {
	d.mu.Lock()
	defer d.mu.Unlock()
	found := &dictionary{key: key}
	if i := slices.IndexFunc(d.recent, func(known *dictionary) bool { return known.key == key }); i >= 0 {
		found = d.recent[i]
		d.recent = slices.Delete(d.recent, i, i+1)
	}
	d.recent = append(d.recent, found)
	return found
}

func (d *Dictionaries) decode(into *dictionary, p *page, buffer *[]byte) error {
	content, err := p.unpack(buffer, false)
	if err != nil {
		return err
	}
	texts, err := Texts.appendPage(nil, content.values, p.encoding, p.count)
	if err != nil {
		return err
	}
	d.mu.Lock()
	last := d.last
	d.mu.Unlock()
	own, isDetached := detach(texts, last)
	if !isDetached {
		own = cap(*buffer)
		*buffer = nil // the texts keep it
	}
	into.texts = slices.Clip(texts)

	d.mu.Lock()
	defer d.mu.Unlock()
	into.bytes = own + len(texts)*int(unsafe.Sizeof(""))
	d.last = into.texts
	d.dropOldest()
	return nil
}

// detach replaces each text by the same one among the known, or else by a clone, and counts the bytes of the clones.
// It gives up if too many are new for that to save memory.
func detach(texts, known []string) (cloned int, done bool) {
	var fresh []int
	mostFresh := len(texts) / 2
	if len(known) < mostFresh {
		return 0, false
	}
	Match(texts, known, func(i, inKnown int) {
		if inKnown >= 0 {
			texts[i] = known[inKnown]
		} else {
			fresh = append(fresh, i)
		}
	})
	if len(fresh) > mostFresh {
		return 0, false
	}
	for _, i := range fresh {
		texts[i] = strings.Clone(texts[i])
		cloned += len(texts[i])
	}
	return cloned, true
}

func (d *Dictionaries) dropOldest() {
	total := 0
	for _, kept := range d.recent {
		total += kept.bytes
	}
	for total > mostBytesKept && len(d.recent) > fewestKept {
		total -= d.recent[0].bytes
		d.recent = slices.Delete(d.recent, 0, 1)
	}
}

// Match visits each text with its place among the known ones, or -1. It walks both lists side by side, which is
// faster than hashing. If they are not in order it misses some matches, but makes no false one.
func Match(texts, known []string, visit func(i, inKnown int)) {
	next := 0
	for i, text := range texts {
		found := -1
		for next < len(known) && found < 0 {
			if known[next] == text {
				found = next
			} else if known[next] > text {
				break
			}
			next++
		}
		visit(i, found)
	}
}
