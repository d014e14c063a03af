package shards

import (
	"fmt"

	"almanac/internal/collect"
	"almanac/internal/words"
)

// fastPart names the part that runs the roster.
const fastPart = "fast"

// Part is what one job really selects. Its name is "fast" or "i/n".
type Part struct {
	Name  string
	Items []string
}

// Prove lists every way in which the parts fail to divide base, the whole suite, between the roster and n shards.
func Prove(parts []Part, n int, base, roster []string) []string {
	var faults []string
	report := func(fault string, items []string) {
		if len(items) > 0 {
			faults = append(faults, fmt.Sprintf("%s (%d): %s", fault, len(items), words.List(items, mostNamed)))
		}
	}

	var names, selected []string
	for _, part := range parts {
		names = append(names, part.Name)
		selected = append(selected, collect.Distinct(part.Items)...)
		if part.Name == fastPart {
			report("in the roster, but not in the fast part", without(roster, part.Items))
			report("in the fast part, but not in the roster", without(part.Items, roster))
		}
	}
	if len(base) == 0 {
		faults = append(faults, "the base list is empty, so there is nothing to prove")
	}
	expected := partNames(n, roster)
	report("parts that are missing", without(expected, names))
	report("parts that are unknown", without(names, expected))
	report("parts that are given twice", repeated(names))
	report("in the roster, but not in the base", without(roster, base))
	report("in no part", without(base, selected))
	report("in a part, but not in the base", without(selected, base))
	report("in several parts", repeated(selected))
	return faults
}

// partNames lists the parts that there must be.
func partNames(n int, roster []string) []string {
	var names []string
	if len(roster) > 0 {
		names = append(names, fastPart)
	}
	for shard := 1; shard <= n; shard++ {
		names = append(names, fmt.Sprintf("%d/%d", shard, n))
	}
	return names
}

// without lists the distinct items that are not among others, sorted.
func without(items, others []string) []string {
	rest := make(map[string]bool, len(items))
	for _, item := range items {
		rest[item] = true
	}
	for _, other := range others {
		delete(rest, other)
	}
	return collect.SortedKeys(rest)
}

// repeated lists the items that occur more than once, sorted.
func repeated(items []string) []string {
	counts := map[string]int{}
	for _, item := range items {
		counts[item]++
	}
	return collect.Filter(collect.SortedKeys(counts), func(item string) bool { return counts[item] > 1 })
}
