package columns

// This file reads some of the rows of a column that has no nulls.

import (
	"errors"
	"slices"
)

var errNulls = errors.New("it has nulls")

// Found is some rows, in order, each with its index into a column's values.
type Found struct {
	Rows    []int32
	Indexes []uint32
}

func (f *Found) add(row int32, index uint32) {
	f.Rows = append(f.Rows, row)
	f.Indexes = append(f.Indexes, index)
}

// Find visits the rows whose value is marked, a page at a time. marks goes by Values. found is memory for it to use.
func (c *Column[V]) Find(marks []bool, found *Found, visit func() error) error {
	for i := range c.pages {
		found.Rows = found.Rows[:0]
		found.Indexes = found.Indexes[:0]
		if err := c.findIn(&c.pages[i], marks, found); err != nil {
			return c.named(err)
		}
		if len(found.Rows) == 0 {
			continue
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return nil
}

func (c *Column[V]) findIn(p *page, marks []bool, found *Found) error {
	if err := c.turnTo(p); err != nil {
		return err
	}
	if p.usesDictionary() {
		return c.runs.find(marks[:c.inDictionary], int32(p.firstRow), found)
	}
	for i := range p.count {
		if marks[p.firstValue+i] {
			found.add(int32(p.firstRow+i), uint32(p.firstValue+i))
		}
	}
	return nil
}

// turnTo makes a page the one that is loaded.
func (c *Column[V]) turnTo(p *page) error {
	err := c.load(p)
	if err == nil && p.nulls > 0 {
		return errNulls
	}
	return err
}

// Gather gives the index of each of some rows of the group, which ascend. It unpacks only the pages that they are in.
func (c *Column[V]) Gather(rows []int32) ([]uint32, error) {
	c.indexes = resized(c.indexes, len(rows))
	indexes := c.indexes
	for i := range c.pages {
		p := &c.pages[i]
		inPage, _ := slices.BinarySearch(rows, int32(p.firstRow+p.count))
		if inPage == 0 {
			continue
		}
		if err := c.gatherIn(p, rows[:inPage], indexes[:inPage]); err != nil {
			return nil, c.named(err)
		}
		rows = rows[inPage:]
		indexes = indexes[inPage:]
	}
	return c.indexes, nil
}

func (c *Column[V]) gatherIn(p *page, rows []int32, indexes []uint32) error {
	if err := c.turnTo(p); err != nil {
		return err
	}
	if p.usesDictionary() {
		c.runs.gather(rows, int32(p.firstRow), indexes)
		return c.check(indexes)
	}
	for i, row := range rows {
		indexes[i] = uint32(p.firstValue + int(row) - p.firstRow)
	}
	return nil
}
