package data

import (
	"cmp"
	"fmt"
	"slices"
)

// Table is one of the store's tables. Each method works on that table's part of a Rows.
//
// There are two kinds. A keyed table holds what GitHub may report again, such as a run. It has one row for each key.
// Any other table holds the contents of artifacts, whose rows are appended, and only ever replaced all together.
type Table interface {
	// Name is also the name of the table's folder.
	Name() string
	keyed() bool
	count(rows *Rows) int
	// reset empties the table, but may keep its memory.
	reset(rows *Rows)
	// decode appends the rows of a Parquet file.
	decode(file []byte, into *Rows) error
	encode(rows *Rows) ([]byte, error)
	// absorb adds the rows of from to into. In a keyed table, rows with the same key are merged.
	absorb(into, from *Rows, way mergeWay)
	// halve splits two rows or more into the first and the second half.
	halve(rows *Rows) []*Rows
	// remove drops the rows whose owner is unwanted.
	remove(rows *Rows, unwanted func(owner) bool)
}

// owner is the run and the artifact that a row belongs to. An id is 0 if the table does not record it.
type owner struct {
	run      int64
	artifact int64
}

// rowKey tells the rows of a keyed table apart, and orders them: a job's id and a step's number, for instance.
type rowKey struct {
	parent int64
	child  int64
}

func (k rowKey) compare(other rowKey) int {
	if k.parent != other.parent {
		return cmp.Compare(k.parent, other.parent)
	}
	return cmp.Compare(k.child, other.child)
}

// table is a Table whose rows are a plain slice.
type table[T comparable] struct {
	name string
	// field is the slice in Rows.
	field func(*Rows) *[]T
	owner func(*T) owner
	// key and merge are set for a keyed table. merge makes one row of two with the same key.
	key   func(*T) rowKey
	merge func(stored, latest T) T
	// upgrade, if set, brings the rows of a file of an earlier format up to date.
	upgrade func(file []byte, rows []T) error
}

func (t *table[T]) Name() string {
	return t.name
}

func (t *table[T]) keyed() bool {
	return t.key != nil
}

func (t *table[T]) count(rows *Rows) int {
	return len(*t.field(rows))
}

func (t *table[T]) reset(rows *Rows) {
	own := t.field(rows)
	*own = (*own)[:0]
}

func (t *table[T]) decode(file []byte, into *Rows) error {
	rows := t.field(into)
	before := len(*rows)
	if err := decodeRows(file, rows); err != nil || t.upgrade == nil {
		return err
	}
	return t.upgrade(file, (*rows)[before:])
}

func (t *table[T]) encode(rows *Rows) ([]byte, error) {
	return encodeRows(slices.Values([][]T{*t.field(rows)}))
}

func (t *table[T]) absorb(into, from *Rows, way mergeWay) {
	own := t.field(into)
	*own = append(*own, *t.field(from)...)
	if t.keyed() {
		*own = t.mergeByKey(*own, way)
	}
}

func (t *table[T]) halve(rows *Rows) []*Rows {
	all := *t.field(rows)
	first, second := &Rows{}, &Rows{}
	*t.field(first) = all[:len(all)/2]
	*t.field(second) = all[len(all)/2:]
	return []*Rows{first, second}
}

// mergeWay says what settles the differences between two rows with one key that no rule of their table does.
type mergeWay int

const (
	// latestWins is for a harvest, whose rows are known to be the later ones.
	latestWins mergeWay = iota
	// eitherOrder is for two stores. It goes by the rows alone, so that it does not matter which was stored.
	eitherOrder
)

func mergeRows[T comparable](stored, latest T, merge func(stored, latest T) T, way mergeWay) T {
	if way == eitherOrder && stored != latest && fmt.Sprint(stored) > fmt.Sprint(latest) {
		return merge(latest, stored)
	}
	return merge(stored, latest)
}

// mergeByKey sorts rows in place, and merges those with the same key in the order in which they came.
func (t *table[T]) mergeByKey(rows []T, way mergeWay) []T {
	slices.SortStableFunc(rows, func(a, b T) int { return t.key(&a).compare(t.key(&b)) })
	merged := rows[:0]
	for i := range rows {
		last := len(merged) - 1
		if last >= 0 && t.key(&merged[last]) == t.key(&rows[i]) {
			merged[last] = mergeRows(merged[last], rows[i], t.merge, way)
		} else {
			merged = append(merged, rows[i])
		}
	}
	return merged
}

func (t *table[T]) remove(rows *Rows, unwanted func(owner) bool) {
	all := *t.field(rows)
	kept := all[:0]
	for i := range all {
		if !unwanted(t.owner(&all[i])) {
			kept = append(kept, all[i])
		}
	}
	*t.field(rows) = kept
}

func (t *table[T]) byArtifact(rows *Rows) map[int64][]T {
	return GroupBy(*t.field(rows), func(row *T) int64 { return t.owner(row).artifact })
}
