package flakes

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"almanac/analyze/stats"
	"almanac/data"
	"almanac/internal/clean"
	"almanac/internal/collect"
	"almanac/internal/testid"
	"almanac/internal/utc"
)

// Cause is the misses that share one message, once what varies in it is taken out.
type Cause struct {
	ID      string `json:"id"`
	Pattern string `json:"pattern"`
	Example string `json:"example"`
	Misses  int    `json:"misses"`
	// FlakyReds counts the misses that came from flakiness, and Share is their part of all such.
	FlakyReds int         `json:"flaky_reds"`
	Share     *float64    `json:"share_of_flaky_reds"`
	Tests     int         `json:"tests"`
	TopTests  []testid.ID `json:"top_tests"`
	RunIDs    []int64     `json:"run_ids"` // the newest
	tests     map[testid.ID]int
}

// TestCause is a cause's part in one test's misses.
type TestCause struct {
	ID      string `json:"id"`
	Pattern string `json:"pattern"`
	Example string `json:"example"`
	Misses  int    `json:"misses"`
}

// Flake is one miss that came from flakiness.
type Flake struct {
	RunID   int64    `json:"run_id"`
	At      utc.Time `json:"at"`
	Lane    string   `json:"lane"`
	Cause   string   `json:"cause"`
	Message string   `json:"message"`
}

// NoMessage is the pattern of misses whose report gave no text. They are not one cause.
const NoMessage = "(the report gives no message)"

var varying = []struct {
	pattern *regexp.Regexp
	with    string
}{
	{regexp.MustCompile(`(?:/private)?/(?:tmp|var/folders)/[^\s'":]*|[A-Z]:\\[^\s'"]*\\Temp\\[^\s'"]*`), "TMP"},
	{regexp.MustCompile(`(?i)\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b0x[0-9a-f]+\b|\b[0-9a-f]*(?:\d[a-f]|[a-f]\d)[0-9a-f]{5,}\b`), "ID"},
	{regexp.MustCompile(`\d+(?:[.,:T-]\d+)*`), "N"},
}

// A Go test's file and line, and a Rust test's thread, name the test and not the cause.
var location = regexp.MustCompile(`^(?:[\w./-]+\.go:\d+: *|thread '.*' (?:\(\d+\) )?panicked at \S+:$)`)

// Normalise reduces a message to its first line, without numbers, ids and temporary paths.
func Normalise(message string) string {
	for line := range strings.Lines(message) {
		if line = strings.Join(strings.Fields(location.ReplaceAllString(strings.TrimSpace(line), "")), " "); line != "" {
			for _, v := range varying {
				line = v.pattern.ReplaceAllString(line, v.with)
			}
			return clean.Cut(line, 200)
		}
	}
	return NoMessage
}

// miss is a miss of an opening attempt in the window.
type miss struct {
	report  *report
	message string
	// folded names the subtest that made this Go test fail, if one did.
	folded testid.ID
}

// Problem is a failure that belongs to no test.
type Problem struct {
	Where   string  `json:"where"`
	Message string  `json:"message"`
	Count   int     `json:"count"`
	RunIDs  []int64 `json:"run_ids"` // the newest
}

const idsKept = 10

// missesOfWindow is the text side of the window's misses.
type missesOfWindow struct {
	byTest   map[testid.ID][]miss
	files    map[testid.ID]string
	problems []*Problem
}

func loadMisses(repo *data.Repo, window utc.Span, rs *reports, inWindow map[int64]bool) (*missesOfWindow, error) {
	days, err := data.MapDays(repo, utc.Spans{window}, []data.Table{data.MissTable}, func(rows *data.Rows) []data.Miss { return rows.Misses })
	if err != nil {
		return nil, err
	}
	m := &missesOfWindow{byTest: map[testid.ID][]miss{}, files: map[testid.ID]string{}}
	problems := map[string]*Problem{}
	for i, day := range days {
		days[i] = nil
		groups := data.GroupBy(day, func(row *data.Miss) int64 { return row.ArtifactID })
		for _, id := range collect.SortedKeys(groups) {
			rows, r := groups[id], rs.byID[id]
			parents := parentsIn(rows)
			for _, row := range rows {
				if !inWindow[row.RunID] {
					break
				}
				if row.Test == "" {
					p := collect.Entry(problems, row.File+"\x00"+Normalise(row.Message))
					*p = Problem{row.File, row.Message, p.Count + 1, collect.Last(slices.Compact(append(p.RunIDs, row.RunID)), idsKept)}
				} else if r != nil && r.opening {
					m.byTest[row.Test] = append(m.byTest[row.Test], miss{r, row.Message, parents[row.Test]})
					if row.File != "" {
						m.files[row.Test] = row.File
					}
				}
			}
		}
	}
	for _, key := range collect.SortedKeys(problems) {
		m.problems = append(m.problems, problems[key])
	}
	slices.SortStableFunc(m.problems, func(a, b *Problem) int { return cmp.Compare(b.Count, a.Count) })
	return m, nil
}

// parentsIn maps each Go test that has a subtest among the misses to the deepest such subtest.
func parentsIn(rows []data.Miss) map[testid.ID]testid.ID {
	parents := map[testid.ID]testid.ID{}
	for _, row := range rows {
		for parent, found := row.Test.GoParent(); found; parent, found = parent.GoParent() {
			if parents[parent] == "" || strings.HasPrefix(string(row.Test), string(parents[parent])+"/") {
				parents[parent] = row.Test
			}
		}
	}
	return parents
}

// findCauses groups the misses of the tests, leaving out folded parents and mass failures.
func findCauses(tests []*Test) []*Cause {
	causes, patterns := map[string]*Cause{}, map[string]string{}
	flakyReds := 0
	for _, t := range tests {
		own := map[string]*TestCause{}
		for _, m := range t.misses {
			if m.folded != "" || m.report.mass {
				continue
			}
			if patterns[m.message] == "" {
				patterns[m.message] = Normalise(m.message)
			}
			key := patterns[m.message]
			if key == NoMessage {
				key += string(t.ID)
			}
			c := collect.Entry(causes, key)
			if c.tests == nil {
				*c = Cause{ID: strconv.FormatUint(xxhash.Sum64String(key), 36), Pattern: patterns[m.message], tests: map[testid.ID]int{}}
			}
			// A fork's text is shown only for want of any other.
			if c.Example == "" || !m.report.Run.Fork {
				c.Example = m.message
			}
			red := stats.One(t.flakyIn[m.report])
			c.Misses, c.FlakyReds, c.RunIDs, flakyReds = c.Misses+1, c.FlakyReds+red, append(c.RunIDs, m.report.RunID), flakyReds+red
			c.tests[t.ID]++
			if r := m.report; red == 1 && !r.Run.Fork && (t.LastFlake == nil || r.Run.Created >= t.LastFlake.At) {
				t.LastFlake = &Flake{r.RunID, r.Run.Created, r.Lane, c.ID, m.message}
			}
			mine := collect.Entry(own, c.ID)
			*mine = TestCause{c.ID, c.Pattern, m.message, mine.Misses + 1}
		}
		for _, id := range collect.SortedKeys(own) {
			t.Causes = append(t.Causes, *own[id])
		}
		slices.SortStableFunc(t.Causes, func(a, b TestCause) int { return cmp.Compare(b.Misses, a.Misses) })
		t.Causes = collect.First(t.Causes, idsKept)
	}
	var list []*Cause
	for _, key := range collect.SortedKeys(causes) {
		c := causes[key]
		slices.Sort(c.RunIDs)
		c.Tests, c.TopTests, c.RunIDs = len(c.tests), collect.First(collect.Commonest(c.tests), idsKept), collect.Last(slices.Compact(c.RunIDs), idsKept)
		c.Share = stats.Rate(c.FlakyReds, flakyReds).Value
		list = append(list, c)
	}
	slices.SortStableFunc(list, func(a, b *Cause) int {
		return cmp.Or(cmp.Compare(b.FlakyReds, a.FlakyReds), cmp.Compare(b.Misses, a.Misses))
	})
	return list
}

// MassFailure is a run in which nearly everything in some lanes missed.
type MassFailure struct {
	RunID      int64    `json:"run_id"`
	At         utc.Time `json:"at"`
	Lanes      []string `json:"lanes"`
	Misses     int      `json:"misses"`
	Executions int      `json:"executions"`
	Pattern    string   `json:"pattern"` // of the commonest message
}

func findMassFailures(reports []*report, tests []*Test) []*MassFailure {
	messages := map[int64]map[string]int{}
	var events []*MassFailure
	for _, r := range reports {
		if !r.mass || !r.opening {
			continue
		}
		if messages[r.RunID] == nil {
			messages[r.RunID], events = map[string]int{}, append(events, &MassFailure{RunID: r.RunID, At: r.Run.Created})
		}
		e := events[len(events)-1]
		e.Lanes, e.Misses, e.Executions = append(e.Lanes, r.Lane), e.Misses+int(r.Flaky+r.Failed), e.Executions+r.Executions()
	}
	const enough = 50 // distinct messages to tell the commonest
	for _, t := range tests {
		for _, m := range t.misses {
			if seen := messages[m.report.RunID]; m.report.mass && m.message != "" && (len(seen) < enough || seen[m.message] > 0) {
				seen[m.message]++
			}
		}
	}
	for _, e := range events {
		patterns := map[string]int{NoMessage: 0}
		for message, n := range messages[e.RunID] {
			patterns[Normalise(message)] += n
		}
		e.Pattern = collect.Commonest(patterns)[0]
	}
	return events
}
