package columns

import (
	"bytes"
	"slices"
	"sync"
)

// dictionariesKept is enough for a few scans that are each at another day.
const dictionariesKept = 4

// Dictionaries keeps the last few dictionaries that were decoded. A file whose dictionary has the very same bytes as
// one of them gets its values. It is safe for concurrent use, and the zero value is empty.
type Dictionaries[V any] struct {
	mu     sync.Mutex
	recent []*dictionary[V] // the latest to be used is last
}

type dictionary[V any] struct {
	page   page
	values func() ([]V, error)
}

// entry finds or adds the dictionary of a page. Its values are decoded by the first caller who asks.
func (d *Dictionaries[V]) entry(p page, kind Kind[V]) *dictionary[V] {
	d.mu.Lock()
	defer d.mu.Unlock()
	var found *dictionary[V]
	if i := slices.IndexFunc(d.recent, func(known *dictionary[V]) bool { return known.isOf(&p) }); i >= 0 {
		found = d.recent[i]
		d.recent = slices.Delete(d.recent, i, i+1)
	} else {
		found = &dictionary[V]{page: p}
		found.page.stored = bytes.Clone(p.stored)
		found.values = sync.OnceValues(func() ([]V, error) { return found.decode(kind) })
	}
	if len(d.recent) == dictionariesKept {
		d.recent = slices.Delete(d.recent, 0, 1)
	}
	d.recent = append(d.recent, found)
	return found
}

func (d *dictionary[V]) isOf(p *page) bool {
	known := &d.page
	sameHeader := known.count == p.count && known.codec == p.codec && known.checksum == p.checksum
	return sameHeader && bytes.Equal(known.stored, p.stored)
}

func (d *dictionary[V]) decode(kind Kind[V]) ([]V, error) {
	content, err := d.page.unpack(new([]byte), false)
	if err != nil {
		return nil, err
	}
	values, err := kind.appendPage(nil, content.values, d.page.encoding, d.page.count)
	return slices.Clip(values), err
}
