package data

import (
	"cmp"
	"slices"
)

// Table is one of the store's tables. Each method works on that table's part of a Rows.
//
// There are two kinds. A keyed table holds what GitHub may report again, such as a run. It has one file a day, with
// one row for each key. Any other table holds the contents of artifacts. Those never change, so rows are only
// appended, to as many files as they need.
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
	absorb(into, from *Rows)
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
type table[T any] struct {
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

func (t *table[T]) absorb(into, from *Rows) {
	own := t.field(into)
	*own = append(*own, *t.field(from)...)
	if t.keyed() {
		*own = t.mergeByKey(*own)
	}
}

// mergeByKey sorts rows in place, and merges those with the same key in the order in which they came.
func (t *table[T]) mergeByKey(rows []T) []T {
	slices.SortStableFunc(rows, func(a, b T) int { return t.key(&a).compare(t.key(&b)) })
	merged := rows[:0]
	for i := range rows {
		last := len(merged) - 1
		if last >= 0 && t.key(&merged[last]) == t.key(&rows[i]) {
			merged[last] = t.merge(merged[last], rows[i])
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
