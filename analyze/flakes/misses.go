package flakes

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"almanac/analyze/history"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/testid"
	"almanac/internal/utc"
)

// idsKept is how many runs, tests or causes an entry of the record names as examples.
const idsKept = 10

// miss is a flaky or failed execution, as its report has it.
type miss struct {
	test   *missedTest
	report *report
	failed bool
	// message is kept only if the report is counted.
	message string
	// subtest names the subtest that made this Go test miss, if one did.
	subtest testid.ID
}

// missedTest is what the misses of opening attempts say of one test.
type missedTest struct {
	id testid.ID
	// excused has the reports in which its miss was the infrastructure's.
	excused   map[*report]bool
	file      string
	counted   []miss
	notForged int // its misses in runs that are no fork's
	// hasSubtests is set for a Go test that has missed because a subtest did.
	hasSubtests bool
	// retried is set if it has passed on an in-run retry.
	retried bool
}

// Problem is a failure that belongs to no test.
type Problem struct {
	Where   string `json:"where"`
	Message string `json:"message"`
	// ForksOnly is set if only the runs of forks gave it. Otherwise the message is no fork's.
	ForksOnly bool    `json:"forks_only"`
	Count     int     `json:"count"`
	RunIDs    []int64 `json:"run_ids"` // the newest
}

// missLog is the store's misses over some span. They are few beside the passes, so they say which tests to follow.
type missLog struct {
	view         history.View
	byTest       map[testid.ID]*missedTest
	outsideTests map[problemKey]*Problem
}

type problemKey struct {
	where   string
	pattern string
}

// readMisses reads the misses of a span, and gives each report its own.
func readMisses(v history.View, span utc.Span, rs *reports) (*missLog, error) {
	days, err := history.ReadDays(v.Source, span, func(day utc.Time) ([]data.Miss, error) {
		return readDayOfMisses(v, day)
	})
	if err != nil {
		return nil, err
	}
	// Few reports have a failure outside any test, so this is seldom needed.
	counted := sync.OnceValue(func() map[int64]*history.Run { return countedArtifacts(v.Counted) })
	isOutsideTests := func(row data.Miss) bool { return row.Test == "" }
	log := &missLog{view: v, byTest: map[testid.ID]*missedTest{}, outsideTests: map[problemKey]*Problem{}}
	for i, day := range days {
		days[i] = nil
		byArtifact := data.GroupBy(day, func(row *data.Miss) int64 { return row.ArtifactID })
		for _, id := range collect.SortedKeys(byArtifact) {
			if slices.ContainsFunc(byArtifact[id], isOutsideTests) && counted()[id] != nil {
				log.addProblems(counted()[id], byArtifact[id])
			}
			if r := rs.byID[id]; r != nil {
				log.addMisses(r, byArtifact[id])
			}
		}
	}
	return log, nil
}

// readDayOfMisses drops the messages of a day outside the window, as they are most of its size, unless the
// user's own rules need them.
func readDayOfMisses(v history.View, day utc.Time) ([]data.Miss, error) {
	rows, err := v.Source.Load(day, data.MissTable)
	if err != nil {
		return nil, err
	}
	if v.Window.Clip(utc.WholeDay(day)).Empty() && len(v.Config.Failures.Rules) == 0 {
		for i := range rows.Misses {
			rows.Misses[i].Message = ""
		}
	}
	return rows.Misses, nil
}

// countedArtifacts has the run of each artifact that is no copy.
func countedArtifacts(runs history.Runs) map[int64]*history.Run {
	counted := map[int64]*history.Run{}
	for _, r := range runs {
		for _, a := range r.Artifacts {
			if !a.Copy {
				counted[a.ID] = r
			}
		}
	}
	return counted
}

func (log *missLog) addProblems(run *history.Run, rows []data.Miss) {
	for _, row := range rows {
		if row.Test != "" {
			continue
		}
		p := collect.Entry(log.outsideTests, problemKey{where: row.File, pattern: Normalise(row.Message)})
		p.Where = row.File
		if p.Count == 0 || !run.Fork {
			p.Message = row.Message
			p.ForksOnly = run.Fork
		}
		p.Count++
		p.RunIDs = collect.Last(slices.Compact(append(p.RunIDs, row.RunID)), idsKept)
	}
}

func (log *missLog) addMisses(r *report, rows []data.Miss) {
	subtests := deepestSubtests(rows)
	r.misses = make([]miss, 0, len(rows))
	for _, row := range rows {
		if row.Test == "" {
			continue
		}
		test := collect.Entry(log.byTest, row.Test)
		test.id = row.Test
		if log.isInfrastructures(r, row.Message) {
			test.excuse(r)
		}
		m := miss{test: test, report: r, failed: row.Outcome == data.TestFailed, subtest: subtests[row.Test]}
		if r.counted {
			m.message = row.Message
		}
		r.misses = append(r.misses, m)
		if r.opening {
			test.add(m, row.File)
		}
	}
}

// addLogged takes in the misses that the log behind a report names.
func (log *missLog) addLogged(r *report, misses []loggedMiss) {
	log.addMisses(r, collect.Map(misses, func(m loggedMiss) data.Miss {
		row := data.Miss{Test: m.ID, Message: m.Message, Outcome: data.TestFailed}
		if m.outcome == flaky {
			row.Outcome = data.TestFlaky
		}
		return row
	}))
}

func (log *missLog) isInfrastructures(r *report, message string) bool {
	return r.job != nil && log.view.Cause(r.job).Kind.Infrastructure() || log.view.IsInfrastructures(message)
}

// of is what is known of a test's misses. It may have none.
func (log *missLog) of(id testid.ID) *missedTest {
	return cmp.Or(log.byTest[id], &missedTest{})
}

func (t *missedTest) excuse(r *report) {
	if t.excused == nil {
		t.excused = map[*report]bool{}
	}
	t.excused[r] = true
}

func (t *missedTest) add(m miss, file string) {
	run := m.report.Run
	if !m.failed {
		t.retried = true
	}
	if m.subtest != "" {
		t.hasSubtests = true
	}
	if m.report.counted {
		t.counted = append(t.counted, m)
	}
	if !run.Fork {
		t.notForged++
	}
	// The file decides the owner, so a fork's word is taken only for want of any other.
	if file != "" && (!run.Fork || t.file == "") {
		t.file = file
	}
}

// deepestSubtests maps each Go test that has a subtest among the misses to the deepest such subtest.
func deepestSubtests(rows []data.Miss) map[testid.ID]testid.ID {
	var deepest map[testid.ID]testid.ID // most reports need none
	for _, row := range rows {
		for parent, found := row.Test.GoParent(); found; parent, found = parent.GoParent() {
			if deepest == nil {
				deepest = map[testid.ID]testid.ID{}
			}
			if deepest[parent] == "" || strings.HasPrefix(string(row.Test), string(deepest[parent])+"/") {
				deepest[parent] = row.Test
			}
		}
	}
	return deepest
}

// problems lists the counted failures that belong to no test, the commonest first.
func (log *missLog) problems() []*Problem {
	var problems []*Problem
	for _, p := range log.outsideTests {
		problems = append(problems, p)
	}
	slices.SortFunc(problems, func(a, b *Problem) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Where, b.Where), cmp.Compare(a.Message, b.Message))
	})
	return problems
}
