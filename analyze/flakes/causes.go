package flakes

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"almanac/analyze/stats"
	"almanac/internal/collect"
	"almanac/internal/testid"
	"almanac/internal/utc"
)

// Cause is the misses that share one message, once what varies in it is taken out.
type Cause struct {
	ID      string `json:"id"`
	Pattern string `json:"pattern"`
	Example string `json:"example"`
	// ForksOnly is set if only the runs of forks gave it. A fork can print anything.
	ForksOnly bool `json:"forks_only"`
	Misses    int  `json:"misses"`
	// FlakyReds counts the misses that came from flakiness, and Share is their part of all such.
	FlakyReds int         `json:"flaky_reds"`
	Share     *float64    `json:"share_of_flaky_reds"`
	Tests     int         `json:"tests"`
	TopTests  []testid.ID `json:"top_tests"`
	RunIDs    []int64     `json:"run_ids"` // the newest

	missesByTest map[testid.ID]int
}

// TestCause is a cause's part in one test's misses.
type TestCause struct {
	ID      string `json:"id"`
	Pattern string `json:"pattern"`
	Example string `json:"example"`
	// ForksOnly is set if only the runs of forks gave it. Otherwise the example is no fork's.
	ForksOnly bool `json:"forks_only"`
	Misses    int  `json:"misses"`
	// Recovered counts the misses that passed on a retry or a re-run.
	Recovered int `json:"recovered"`
}

// Flake is one miss that came from flakiness.
type Flake struct {
	RunID   int64    `json:"run_id"`
	At      utc.Time `json:"at"`
	Lane    string   `json:"lane"`
	Cause   string   `json:"cause"`
	Message string   `json:"message"`
}

type causeFinder struct {
	causes    map[string]*Cause
	patterns  map[string]string // by message, as normalising is slow
	flakyReds int
}

// findCauses groups the counted misses by cause, the most flaky reds first, and gives each test its own causes.
// It leaves out mass failures, and the misses of Go tests that only follow their subtests.
func findCauses(tests []*Test) []*Cause {
	f := causeFinder{causes: map[string]*Cause{}, patterns: map[string]string{}}
	for _, t := range tests {
		f.addTest(t)
	}
	var causes []*Cause
	for _, key := range collect.SortedKeys(f.causes) {
		c := f.causes[key]
		c.Tests = len(c.missesByTest)
		c.TopTests = collect.First(collect.Commonest(c.missesByTest), idsKept)
		c.RunIDs = collect.Last(collect.Distinct(c.RunIDs), idsKept)
		c.Share = stats.Rate(c.FlakyReds, f.flakyReds).Value
		causes = append(causes, c)
	}
	slices.SortStableFunc(causes, func(a, b *Cause) int {
		return cmp.Or(cmp.Compare(b.FlakyReds, a.FlakyReds), cmp.Compare(b.Misses, a.Misses))
	})
	return causes
}

func (f *causeFinder) addTest(t *Test) {
	own := map[string]*TestCause{}
	for _, m := range t.misses {
		if m.subtest != "" || m.report.mass {
			continue
		}
		c := f.causeOf(t.ID, m.message)
		c.add(t.ID, m)
		if t.flakyIn[m.report] {
			c.FlakyReds++
			f.flakyReds++
			t.noteFlake(m, c)
		}
		if own[c.ID] == nil {
			own[c.ID] = &TestCause{ID: c.ID, Pattern: c.Pattern, ForksOnly: true}
		}
		own[c.ID].add(m, !m.failed || t.passedOnRerun[m.report])
	}
	for _, id := range collect.SortedKeys(own) {
		t.Causes = append(t.Causes, *own[id])
	}
	slices.SortStableFunc(t.Causes, func(a, b TestCause) int { return cmp.Compare(b.Misses, a.Misses) })
	ofForks := collect.Filter(t.Causes, func(c TestCause) bool { return c.ForksOnly })
	trusted := collect.Filter(t.Causes, func(c TestCause) bool { return !c.ForksOnly })
	t.Causes = collect.First(slices.Concat(trusted, ofForks), idsKept)
}

func (c *TestCause) add(m miss, recovered bool) {
	c.Misses++
	if recovered {
		c.Recovered++
	}
	if c.ForksOnly || !m.report.Run.Fork {
		c.Example = m.message
		c.ForksOnly = m.report.Run.Fork
	}
}

func (f *causeFinder) causeOf(test testid.ID, message string) *Cause {
	if f.patterns[message] == "" {
		f.patterns[message] = Normalise(message)
	}
	pattern := f.patterns[message]
	key := pattern
	if pattern == NoMessage {
		key += string(test)
	}
	if f.causes[key] == nil {
		id := strconv.FormatUint(xxhash.Sum64String(key), 36)
		f.causes[key] = &Cause{ID: id, Pattern: pattern, missesByTest: map[testid.ID]int{}}
	}
	return f.causes[key]
}

func (c *Cause) add(test testid.ID, m miss) {
	c.Misses++
	c.missesByTest[test]++
	c.RunIDs = append(c.RunIDs, m.report.Run.ID)
	// A fork's text is shown only for want of any other.
	if c.Misses == 1 || !m.report.Run.Fork {
		c.Example = m.message
		c.ForksOnly = m.report.Run.Fork
	}
}

func (t *Test) noteFlake(m miss, c *Cause) {
	run := m.report.Run
	if run.Fork || t.LastFlake != nil && t.LastFlake.At > run.Created {
		return
	}
	t.LastFlake = &Flake{RunID: run.ID, At: run.Created, Lane: m.report.lane.name, Cause: c.ID, Message: m.message}
}
