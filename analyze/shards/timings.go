package shards

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"almanac/internal/collect"
	"almanac/internal/testid"
	"almanac/internal/words"
)

// mostNamed is how many items a message names before it counts the rest.
const mostNamed = 10

// Mismatch is how the timings differ from the items.
type Mismatch struct {
	Missing []string // items with no timing
	Stale   []string // timings with no item
	Fill    float64  // the weight that each missing item is given
	Items   int      // how many items there are
	Keys    int      // how many timings there are
}

// Any reports whether there is anything to warn about.
func (m *Mismatch) Any() bool {
	return len(m.Missing) > 0 || len(m.Stale) > 0
}

// Drift is the larger of two shares: of the items that are missing, and of the timings that are stale.
func (m *Mismatch) Drift() float64 {
	return max(share(len(m.Missing), m.Items), share(len(m.Stale), m.Keys))
}

func share(part, whole int) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

func (m *Mismatch) String() string {
	items := words.Count(m.Items, "item")
	text := fmt.Sprintf("%d of %s have no timing and weigh %gs each", len(m.Missing), items, m.Fill)
	if len(m.Missing) > 0 {
		text += " (" + words.List(m.Missing, mostNamed) + ")"
	}
	text += fmt.Sprintf("; %d of %s name no item", len(m.Stale), words.Count(m.Keys, "timing"))
	if len(m.Stale) > 0 {
		text += " (" + words.List(m.Stale, mostNamed) + ")"
	}
	return text
}

// Weigh gives every name a weight: its timing, or else the median of those that have one.
// The roster is what the fast job runs in place of the shards. Its timings are not stale.
func Weigh(names []string, timings map[string]float64, roster []string) ([]Item, Mismatch) {
	mismatch := Mismatch{
		Stale: without(slices.Collect(maps.Keys(timings)), slices.Concat(names, roster)),
		Fill:  typicalWeight(names, timings),
		Items: len(names),
		Keys:  len(timings),
	}
	items := make([]Item, len(names))
	for i, name := range names {
		seconds, found := timings[name]
		if !found {
			seconds = mismatch.Fill
			mismatch.Missing = append(mismatch.Missing, name)
		}
		items[i] = Item{Name: name, Weight: seconds}
	}
	return items, mismatch
}

// typicalWeight is the median of the names' timings. If none has one, it is 1, so that shards get equal counts.
func typicalWeight(names []string, timings map[string]float64) float64 {
	var known []float64
	for _, name := range names {
		if seconds, found := timings[name]; found {
			known = append(known, seconds)
		}
	}
	if len(known) == 0 {
		return 1
	}
	slices.Sort(known)
	lowerMiddle := known[(len(known)-1)/2]
	upperMiddle := known[len(known)/2]
	return (lowerMiddle + upperMiddle) / 2
}

// ByFile sums the timings of tests for each of the files. A test that is in none of them is summed under its group.
func ByFile(timings map[string]float64, files []string) map[string]float64 {
	finder := testid.NewFileFinder(files)
	sums := map[string]float64{}
	// Every shard must get the very same sums, and those of floats depend on their order.
	for _, test := range collect.SortedKeys(timings) {
		file, _ := finder.Find(testid.ID(test))
		sums[file] += timings[test]
	}
	return sums
}

// ByTest renames the timings that came from JUnit reports to the pytest ids among tests that they stand for.
func ByTest(timings map[string]float64, tests []string) map[string]float64 {
	testOf := make(map[string]string, len(tests))
	for _, test := range tests {
		testOf[string(testid.ID(test).InJUnit())] = test
	}
	// A timing that names a test exactly belongs to it, even if that is also another test's name in JUnit.
	for _, test := range tests {
		testOf[test] = test
	}
	renamed := make(map[string]float64, len(timings))
	for _, key := range collect.SortedKeys(timings) {
		name := cmp.Or(testOf[key], key)
		renamed[name] = timings[key]
	}
	return renamed
}
