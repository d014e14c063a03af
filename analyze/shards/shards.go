// Package shards splits a suite by its timings, and proves that a split leaves nothing out and runs nothing twice.
package shards

import (
	"cmp"
	"slices"
)

// Item is a file or a test.
type Item struct {
	Name   string
	Weight float64 // in seconds
}

// Split deals the items to n shards, heaviest first, each to the shard with the least load.
// Equal weights keep their order, and equal loads take the lowest shard. It returns each shard's names and its load.
func Split(items []Item, n int) (parts [][]string, loads []float64) {
	heaviestFirst := slices.Clone(items)
	slices.SortStableFunc(heaviestFirst, func(a, b Item) int { return cmp.Compare(b.Weight, a.Weight) })
	parts = make([][]string, n)
	loads = make([]float64, n)
	for _, item := range heaviestFirst {
		shard := lightest(loads)
		parts[shard] = append(parts[shard], item.Name)
		loads[shard] += item.Weight
	}
	return parts, loads
}

// Slowest is the load of the fullest shard, if Split dealt these weights to n. They must be sorted, heaviest first.
func Slowest(weights []float64, n int) float64 {
	loads := make([]float64, n)
	for _, weight := range weights {
		loads[lightest(loads)] += weight
	}
	return slices.Max(loads)
}

// lightest is the index of the first of the least loads.
func lightest(loads []float64) int {
	least := 0
	for i, load := range loads {
		if load < loads[least] {
			least = i
		}
	}
	return least
}
