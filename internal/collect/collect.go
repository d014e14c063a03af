// Package collect holds the few operations on slices and maps that the standard library lacks.
package collect

import (
	"cmp"
	"maps"
	"slices"
)

// SortedKeys lists a map's keys in ascending order.
func SortedKeys[K cmp.Ordered, V any](m map[K]V) []K {
	keys := slices.AppendSeq(slices.Grow([]K(nil), len(m)), maps.Keys(m))
	slices.Sort(keys)
	return keys
}

// Commonest lists the keys of counts, the highest count first. Equal counts go by key.
func Commonest[K cmp.Ordered](counts map[K]int) []K {
	keys := SortedKeys(counts)
	slices.SortStableFunc(keys, func(a, b K) int { return cmp.Compare(counts[b], counts[a]) })
	return keys
}

// Entry returns the value at key, adding a zero one if there is none.
func Entry[K comparable, V any](m map[K]*V, key K) *V {
	value := m[key]
	if value == nil {
		value = new(V)
		m[key] = value
	}
	return value
}

// First is the first n of items, or all of them if there are fewer.
func First[T any](items []T, n int) []T {
	return items[:min(len(items), n)]
}

// Last is the last n of items, or all of them if there are fewer.
func Last[T any](items []T, n int) []T {
	return items[max(len(items)-n, 0):]
}

// Filter returns a new slice with the items that keep accepts, in their order.
func Filter[S ~[]T, T any](items S, keep func(T) bool) S {
	// The room doubles from this, but never passes what could be kept. append would make far more garbage.
	const firstRoom = 32
	var kept S
	for i, item := range items {
		if !keep(item) {
			continue
		}
		if len(kept) == cap(kept) {
			room := min(max(2*len(kept), firstRoom), len(kept)+len(items)-i)
			kept = append(make(S, 0, room), kept...)
		}
		kept = append(kept, item)
	}
	return kept
}

// Append adds an item to a list that may become long. It doubles the room, where append adds only a quarter to a long
// list, and so leaves twice the garbage.
func Append[S ~[]T, T any](list S, item T) S {
	if len(list) == cap(list) {
		list = slices.Grow(list, len(list)+1)
	}
	return append(list, item)
}

// AppendWhere adds to a list the items that keep accepts, in their order.
func AppendWhere[S ~[]T, T any](list, items S, keep func(T) bool) S {
	for _, item := range items {
		if keep(item) {
			list = append(list, item)
		}
	}
	return list
}

// Count is the number of items that match.
func Count[T any](items []T, match func(T) bool) int {
	count := 0
	for _, item := range items {
		if match(item) {
			count++
		}
	}
	return count
}

// Map returns what convert makes of each item, in their order.
func Map[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Distinct returns the different values among items, in ascending order.
func Distinct[T cmp.Ordered](items []T) []T {
	if len(items) == 0 {
		return nil
	}
	ascending := slices.Clone(items)
	slices.Sort(ascending)
	return slices.Compact(ascending)
}
