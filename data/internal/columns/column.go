package columns

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go/format"
)

// Null is the index of a row that has no value.
const Null = math.MaxUint32

var errBadIndex = errors.New("a row's index is outside its dictionary")

// Sharer decodes a dictionary for several columns. It may use the buffer, and may take its memory.
type Sharer[V any] func(dictionary *page, buffer *[]byte) ([]V, error)

// Column is one column of one row group: some values, and for each row an index into them. It can be opened again and
// again, and reuses its memory. What a method returns lasts until the next call.
type Column[V any] struct {
	// Values has the dictionary, and then a value for each row that is stored without it. It must not be changed.
	Values []V
	// Shared, if set, is where the dictionary comes from. Values may then be kept, unless some rows are stored without.
	Shared Sharer[V]

	name     string
	kind     Kind[V]
	optional bool
	pages    []page // those of data
	// inDictionary is how many of the Values are the dictionary's.
	inDictionary int

	// levels has 0 for each row that is null, and 1 for the others, in the pages that were unpacked.
	levels []uint32
	// loaded is the page whose indexes are in runs, or nil.
	loaded *page
	runs   runs

	headers   headerReader
	ownValues []V
	buffer    []byte
	indexes   []uint32
}

// Open turns to a column of a group, and reads its values.
func (c *Column[V]) Open(group Group, name string, kind Kind[V]) error {
	c.name = name
	c.kind = kind
	c.pages = c.pages[:0]
	c.loaded = nil
	c.inDictionary = 0
	c.Values = c.ownValues[:0]
	return c.named(c.open(group))
}

func (c *Column[V]) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("column %s: %w", c.name, err)
}

func (c *Column[V]) open(group Group) error {
	stored, err := group.chunk(c.name)
	if err != nil {
		return err
	}
	if stored.kind != c.kind.stored {
		return fmt.Errorf("it holds %s, not %s", stored.kind, c.kind.stored)
	}
	c.optional = stored.optional
	if c.optional {
		c.levels = resized(c.levels, group.Rows())
	}
	rows := 0
	for isFirst := true; len(stored.pages) > 0; isFirst = false {
		p, err := c.headers.next(&stored)
		if err != nil {
			return err
		}
		if p.kind == format.DictionaryPage && isFirst {
			err = c.readDictionary(p)
		} else {
			p.firstRow = rows
			rows += p.count
			err = c.addPage(p, group.Rows())
		}
		if err != nil {
			return err
		}
	}
	if rows != group.Rows() {
		return fmt.Errorf("it has %d rows, not %d", rows, group.Rows())
	}
	return nil
}

func (c *Column[V]) readDictionary(p page) (err error) {
	if c.Shared != nil {
		c.Values, err = c.Shared(&p, &c.buffer)
	} else {
		err = c.appendValues(&p)
	}
	c.inDictionary = len(c.Values)
	return err
}

func (c *Column[V]) addPage(p page, groupRows int) error {
	if p.kind == format.DictionaryPage || p.firstRow+p.count > groupRows {
		return errors.New("it has a page too many")
	}
	p.firstValue = len(c.Values)
	c.pages = append(c.pages, p)
	if p.usesDictionary() {
		return nil
	}
	return c.appendValues(&c.pages[len(c.pages)-1])
}

// appendValues reads a page that holds values, and not indexes.
func (c *Column[V]) appendValues(p *page) error {
	buffer := &c.buffer
	if c.kind.keepsPage {
		buffer = new([]byte)
	}
	encoded, err := c.unpack(p, buffer)
	if err != nil {
		return err
	}
	c.Values, err = c.kind.appendPage(c.Values, encoded, p.encoding, p.count-p.nulls)
	if c.Shared == nil {
		c.ownValues = c.Values
	}
	return err
}

// unpack decompresses a page's values, and notes which of its rows are null.
func (c *Column[V]) unpack(p *page, buffer *[]byte) ([]byte, error) {
	c.loaded = nil
	content, err := p.unpack(buffer, c.optional)
	if err != nil || !c.optional || p.kind == format.DictionaryPage {
		return content.values, err
	}
	if err := c.runs.parse(content.levels, 1, p.count); err != nil {
		return nil, err
	}
	levels := c.levelsOf(p)
	c.runs.expand(levels)
	present := 0
	for _, level := range levels {
		present += int(level)
	}
	p.nulls = p.count - present
	return content.values, nil
}

func (c *Column[V]) levelsOf(p *page) []uint32 {
	return c.levels[p.firstRow : p.firstRow+p.count]
}

// load reads the runs of a page, if it uses the dictionary.
func (c *Column[V]) load(p *page) error {
	if c.loaded == p || !p.usesDictionary() {
		return nil
	}
	encoded, err := c.unpack(p, &c.buffer)
	if err != nil {
		return err
	}
	// The first byte is the width of a packed index. A page of nothing but nulls may lack it.
	width := uint(0)
	if len(encoded) > 0 {
		width = uint(encoded[0])
		encoded = encoded[1:]
	}
	if err := c.runs.parse(encoded, width, p.count-p.nulls); err != nil {
		return err
	}
	c.loaded = p
	return nil
}

func resized[T any](items []T, length int) []T {
	return slices.Grow(items[:0], length)[:length]
}

// All gives the index of every row, which may be Null.
func (c *Column[V]) All() ([]uint32, error) {
	c.indexes = c.indexes[:0]
	for i := range c.pages {
		p := &c.pages[i]
		c.indexes = slices.Grow(c.indexes, p.count)[:p.firstRow+p.count]
		if err := c.expand(p, c.indexes[p.firstRow:]); err != nil {
			return nil, c.named(err)
		}
	}
	return c.indexes, nil
}

func (c *Column[V]) expand(p *page, indexes []uint32) error {
	if err := c.load(p); err != nil {
		return err
	}
	present := indexes[:p.count-p.nulls]
	if p.usesDictionary() {
		c.runs.expand(present)
		if err := c.check(present); err != nil {
			return err
		}
	} else {
		for i := range present {
			present[i] = uint32(p.firstValue + i)
		}
	}
	if p.nulls > 0 {
		spread(indexes, len(present), c.levelsOf(p))
	}
	return nil
}

// spread moves the first count indexes to the rows that are not null.
func spread(indexes []uint32, count int, levels []uint32) {
	for row, level := range slices.Backward(levels) {
		if level == 0 {
			indexes[row] = Null
			continue
		}
		count--
		indexes[row] = indexes[count]
	}
}

func (c *Column[V]) check(indexes []uint32) error {
	if len(indexes) > 0 && int(slices.Max(indexes)) >= c.inDictionary {
		return errBadIndex
	}
	return nil
}
