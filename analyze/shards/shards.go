// Package shards splits a suite by its timings, and proves that a split is whole.
package shards

import (
	"cmp"
	"fmt"
	"slices"

	"almanac/internal/collect"
	"almanac/internal/testid"
	"almanac/internal/words"
)

// Item is a file or a test, and its seconds.
type Item struct {
	Name   string
	Weight float64
}

// Split deals the items to n shards, longest first, each to the shard with the least load.
// Equal weights keep their order, and equal loads take the lowest shard.
func Split(items []Item, n int) (parts [][]string, loads []float64) {
	items = slices.Clone(items)
	slices.SortStableFunc(items, func(a, b Item) int { return cmp.Compare(b.Weight, a.Weight) })
	parts, loads = make([][]string, n), make([]float64, n)
	for _, item := range items {
		i := lightest(loads)
		parts[i], loads[i] = append(parts[i], item.Name), loads[i]+item.Weight
	}
	return parts, loads
}

func lightest(loads []float64) int { return slices.Index(loads, slices.Min(loads)) }

// Slowest is the load of the fullest of n shards. The weights must be sorted, heaviest first.
func Slowest(weights []float64, n int) float64 {
	loads := make([]float64, n)
	for _, weight := range weights {
		loads[lightest(loads)] += weight
	}
	return slices.Max(loads)
}

// Mismatch is how the timings differ from the items.
type Mismatch struct {
	Missing, Stale []string // items with no timing; timings with no item
	Fill           float64  // the weight of the missing
	Items, Keys    int
}

// Any reports whether there is anything to warn about.
func (m *Mismatch) Any() bool { return len(m.Missing)+len(m.Stale) > 0 }

// Drift is the larger of the shares that are missing and stale.
func (m *Mismatch) Drift() float64 {
	return max(float64(len(m.Missing))/float64(max(m.Items, 1)), float64(len(m.Stale))/float64(max(m.Keys, 1)))
}

func (m *Mismatch) String() string {
	text := fmt.Sprintf("%d of %s have no timing and weigh %gs each", len(m.Missing), words.Count(m.Items, "item"), m.Fill)
	if len(m.Missing) > 0 {
		text += " (" + words.List(m.Missing, 10) + ")"
	}
	text += fmt.Sprintf("; %d of %s name no item", len(m.Stale), words.Count(m.Keys, "timing"))
	if len(m.Stale) > 0 {
		text += " (" + words.List(m.Stale, 10) + ")"
	}
	return text
}

// Weigh gives every name a weight: its timing, or else the median of those that have one.
// Timings for names in the roster are not stale.
func Weigh(names []string, timings map[string]float64, roster []string) ([]Item, Mismatch) {
	m := Mismatch{Fill: 1, Items: len(names), Keys: len(timings)}
	known := map[string]bool{}
	for _, name := range slices.Concat(names, roster) {
		known[name] = true
	}
	m.Stale = slices.DeleteFunc(collect.SortedKeys(timings), func(key string) bool { return known[key] })
	var timed []float64
	for _, name := range names {
		if seconds, found := timings[name]; found {
			timed = append(timed, seconds)
		} else {
			m.Missing = append(m.Missing, name)
		}
	}
	if slices.Sort(timed); len(timed) > 0 {
		m.Fill = (timed[(len(timed)-1)/2] + timed[len(timed)/2]) / 2
	}
	items := make([]Item, len(names))
	for i, name := range names {
		seconds, found := timings[name]
		if items[i] = (Item{name, seconds}); !found {
			items[i].Weight = m.Fill
		}
	}
	return items, m
}

// ByFile sums timings for each of the files, in order of key. What names no file keeps a key of its own.
func ByFile(timings map[string]float64, files []string) map[string]float64 {
	finder, sums := testid.NewFileFinder(files), map[string]float64{}
	for _, key := range collect.SortedKeys(timings) {
		file, _ := finder.Find(testid.ID(key))
		sums[file] += timings[key]
	}
	return sums
}

// ByTest renames the timings that came from JUnit reports to the pytest ids among tests that they stand for.
func ByTest(timings map[string]float64, tests []string) map[string]float64 {
	alias := map[string]string{}
	for _, test := range tests {
		alias[string(testid.ID(test).InJUnit())] = test
	}
	for _, test := range tests {
		alias[test] = test
	}
	renamed := make(map[string]float64, len(timings))
	for _, key := range collect.SortedKeys(timings) {
		renamed[cmp.Or(alias[key], key)] = timings[key]
	}
	return renamed
}

// Part is what one job really selects. Its name is "fast" or "i/n".
type Part struct {
	Name  string
	Items []string
}

// Prove lists every way in which the parts fail to be a partition of base into the roster and n shards.
func Prove(parts []Part, n int, base, roster []string) []string {
	var faults []string
	fault := func(what string, items []string) {
		if len(items) > 0 {
			faults = append(faults, fmt.Sprintf("%s (%d): %s", what, len(items), words.List(items, 10)))
		}
	}
	expected := []string{"fast"}[:min(len(roster), 1)]
	for i := range n {
		expected = append(expected, fmt.Sprintf("%d/%d", i+1, n))
	}
	var names, taken []string
	for _, p := range parts {
		names, taken = append(names, p.Name), append(taken, slices.Compact(slices.Sorted(slices.Values(p.Items)))...)
		if p.Name == "fast" {
			fault("in the roster, but not in the fast part", without(roster, p.Items))
			fault("in the fast part, but not in the roster", without(p.Items, roster))
		}
	}
	if len(base) == 0 {
		faults = append(faults, "the base list is empty, so there is nothing to prove")
	}
	fault("parts that are missing", without(expected, names))
	fault("parts that are unknown", without(names, expected))
	fault("parts that are given twice", repeated(names))
	fault("in the roster, but not in the base", without(roster, base))
	fault("in no part", without(base, taken))
	fault("in a part, but not in the base", without(taken, base))
	fault("in several parts", repeated(taken))
	return faults
}

func without(items, others []string) []string {
	rest := map[string]bool{}
	for _, item := range items {
		rest[item] = true
	}
	for _, other := range others {
		delete(rest, other)
	}
	return collect.SortedKeys(rest)
}

func repeated(items []string) []string {
	counts := map[string]int{}
	for _, item := range items {
		counts[item]++
	}
	return slices.DeleteFunc(collect.SortedKeys(counts), func(item string) bool { return counts[item] == 1 })
}
