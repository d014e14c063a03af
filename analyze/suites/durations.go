package suites

import (
	"cmp"
	"slices"

	"almanac/analyze/stats"
	"almanac/internal/collect"
	"almanac/internal/testid"
)

// testList numbers tests as they come. A suite can have half a million, which as the keys of a few maps would be most
// of a report's memory.
type testList struct {
	ids   []testid.ID // by number
	index collect.Index
}

// expect makes room for so many tests.
func (l *testList) expect(tests int) {
	l.ids = slices.Grow(l.ids, tests)
	l.index.Grow(tests)
}

// number finds or adds a test.
func (l *testList) number(id testid.ID) int32 {
	last := int32(len(l.ids) - 1)
	if last >= 0 && l.ids[last] == id {
		return last
	}
	hash := collect.HashOf(string(id))
	if number, found := l.index.Find(hash, func(number int32) bool { return l.ids[number] == id }); found {
		return number
	}
	l.ids = append(l.ids, id)
	l.index.Add(hash, last+1)
	return last + 1
}

// inOrder lists the numbers in the order of their ids.
func (l *testList) inOrder() []int32 {
	numbers := make([]int32, len(l.ids))
	for i := range numbers {
		numbers[i] = int32(i)
	}
	slices.SortFunc(numbers, func(a, b int32) int { return cmp.Compare(l.ids[a], l.ids[b]) })
	return numbers
}

// duration is that of one execution of a test in a testList.
type duration struct {
	test         int32
	milliseconds int32
}

// durationsByTest is the milliseconds of each test's executions.
type durationsByTest struct {
	all []int32
	// starts has where those of each test begin in all, and then its length.
	starts []int32
}

// groupDurations sorts the durations of so many tests by counting them.
func groupDurations(durations []duration, tests int) durationsByTest {
	d := durationsByTest{all: make([]int32, len(durations)), starts: make([]int32, tests+1)}
	for _, one := range durations {
		d.starts[one.test]++
	}
	for test := range tests {
		d.starts[test+1] += d.starts[test]
	}
	// Each start is now its test's end, and moves back as the test's place fills.
	for _, one := range durations {
		d.starts[one.test]--
		d.all[d.starts[one.test]] = one.milliseconds
	}
	for test := range int32(tests) {
		slices.Sort(d.of(test))
	}
	return d
}

// of is a test's milliseconds, ascending.
func (d durationsByTest) of(test int32) []int32 {
	return d.all[d.starts[test]:d.starts[test+1]]
}

// median is that of some milliseconds, which ascend.
func median(milliseconds []int32) int32 {
	return stats.PercentileOfSorted(milliseconds, 50)
}

func inSeconds(milliseconds int32) float64 {
	return float64(milliseconds) / msPerSecond
}
