package suites

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"almanac/analyze/history"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/testid"
	"almanac/internal/utc"
)

const (
	// comparedRuns is how many of a suite's runs are timed at each end of the window. Chance puts all of one seven
	// above all of another once in 3,432 times.
	comparedRuns = 7
	// smallestRise is in seconds. Below it nobody waits longer.
	smallestRise = 0.5
	testsListed  = 200
	// executionsNamed bounds how many days' reports are read for nothing but the names of their tests.
	executionsNamed = 20_000_000
)

// Tests is how long single tests take.
type Tests struct {
	// Runs is how many runs of a suite are timed, at most, at each end of the window.
	Runs    int
	Slowest []TestTime
	Slowing []TestTime // those that gained the most seconds first
	// Known has every test that is known, by id.
	Known []KnownTest
}

// KnownTest is a test and its median in its slowest suite, which is nil if it was not timed.
type KnownTest struct {
	ID      testid.ID
	Seconds *float64
}

// TestTime is one test's passes in one suite.
type TestTime struct {
	Test  testid.ID
	Suite string
	// Seconds is the median in the newest runs, and Share is that over the sum for the whole suite.
	Seconds float64
	Share   float64
	// Earlier is the median in the window's first runs. It is nil unless those are other runs than the newest.
	Earlier *float64
	// NewestRun and EarlierRun are a run at each end.
	NewestRun  int64
	EarlierRun int64

	slowing bool
}

// Gained is how many seconds slower it has become. The test must have an Earlier.
func (t TestTime) Gained() float64 { return t.Seconds - *t.Earlier }

// suiteEnds is a suite's passes at the two ends of the window.
type suiteEnds struct {
	name                  string
	newestRun, earlierRun int64
	tests                 testList
	newest, earlier       []duration
}

// TimeTests times each test in the first and the newest successful runs of its suite, among the counted runs.
func TimeTests(v history.View) (Tests, error) {
	suites, err := readEnds(v)
	if err != nil {
		return Tests{}, err
	}
	out := Tests{Runs: comparedRuns}
	var notable []TestTime
	for _, suite := range suites {
		known, own := suite.describe(v.Config.Runtime.ShiftShare)
		out.Known = concat(out.Known, known)
		notable = append(notable, own...)
	}
	out.Known = eachOnce(out.Known)
	others, err := nameOtherTests(v, out.Known)
	if err != nil {
		return Tests{}, err
	}
	out.Known = eachOnce(concat(out.Known, others))

	slices.SortFunc(notable, slowestFirst)
	listed := map[testid.ID]bool{}
	for _, t := range notable {
		if !listed[t.Test] && t.Seconds > 0 && len(out.Slowest) < testsListed {
			listed[t.Test] = true
			out.Slowest = append(out.Slowest, t)
		}
	}
	slowing := collect.Filter(notable, func(t TestTime) bool { return t.slowing })
	slices.SortStableFunc(slowing, func(a, b TestTime) int {
		return cmp.Compare(b.Gained(), a.Gained())
	})
	out.Slowing = collect.First(slowing, testsListed)
	return out, nil
}

// concat is append, but does not copy a list that is the only one.
func concat(tests, more []KnownTest) []KnownTest {
	if len(tests) == 0 {
		return more
	}
	return append(tests, more...)
}

// eachOnce sorts tests by id, and keeps the longest time of each.
func eachOnce(tests []KnownTest) []KnownTest {
	seconds := func(t KnownTest) float64 {
		if t.Seconds == nil {
			return math.Inf(-1)
		}
		return *t.Seconds
	}
	slices.SortFunc(tests, func(a, b KnownTest) int {
		if a.ID != b.ID {
			return cmp.Compare(a.ID, b.ID)
		}
		return cmp.Compare(seconds(b), seconds(a))
	})
	return slices.CompactFunc(tests, func(a, b KnownTest) bool { return a.ID == b.ID })
}

func slowestFirst(a, b TestTime) int {
	return cmp.Or(cmp.Compare(b.Seconds, a.Seconds), cmp.Compare(a.Test, b.Test), strings.Compare(a.Suite, b.Suite))
}

// nameOtherTests lists the tests in the reports of the newest days, those of runs that failed too, but for the known
// ones, which are in order.
func nameOtherTests(v history.View, known []KnownTest) ([]KnownTest, error) {
	query := data.ResultQuery{NamesOnly: true}
	wanted := map[int64]bool{}
	executions := 0
	for _, r := range slices.Backward(v.Counted) {
		day := utc.WholeDay(r.Created)
		if !query.Days.Touches(day) {
			if executions > executionsNamed {
				break
			}
			query.Days = query.Days.With(day)
		}
		for _, a := range r.Artifacts {
			wanted[a.ID] = a.HasTests()
			executions += a.Executions()
		}
	}
	query.Artifacts = func(id int64) bool { return wanted[id] }
	query.Tests = func(id testid.ID) bool {
		_, isKnown := slices.BinarySearchFunc(known, id, func(t KnownTest, id testid.ID) int {
			return cmp.Compare(t.ID, id)
		})
		return !isKnown
	}
	var others testList
	err := v.Source.ScanResults(query, func(results []data.Result) {
		// A name that is new is cloned, or it would keep all the names of its day in memory.
		if count := len(others.ids); int(others.number(results[0].Test)) == count {
			others.ids[count] = testid.ID(strings.Clone(string(results[0].Test)))
		}
	})
	return collect.Map(others.ids, func(id testid.ID) KnownTest { return KnownTest{ID: id} }), err
}

func readEnds(v history.View) ([]*suiteEnds, error) {
	oldestLast := slices.Clone(v.Counted)
	slices.Reverse(oldestLast)
	earlier := findSamples(oldestLast, comparedRuns)

	// end is where the passes of a report go.
	type end struct {
		tests  *testList
		passes *[]duration
	}
	var suites []*suiteEnds
	var reports []*history.Artifact
	into := map[int64]end{} // by report
	for name, newest := range findSamples(v.Counted, comparedRuns) {
		executions, tests := newest.size()
		suite := &suiteEnds{
			name:       newest.shownName(name),
			newestRun:  newest.runIDs[0],
			earlierRun: earlier[name].runIDs[0],
			newest:     make([]duration, 0, executions),
		}
		suite.tests.expect(tests)
		suites = append(suites, suite)
		for _, a := range earlier[name].reports {
			into[a.ID] = end{tests: &suite.tests, passes: &suite.earlier}
		}
		for _, a := range newest.reports {
			into[a.ID] = end{tests: &suite.tests, passes: &suite.newest}
		}
		reports = slices.Concat(reports, newest.reports, earlier[name].reports)
	}
	err := scanExecutions(v.Source, reports, func(r *data.Result) {
		// A flaky pass's time may hold that of its failed tries.
		if r.Outcome == data.TestPassed && r.DurationMS != data.NoDuration {
			own := into[r.ArtifactID]
			*own.passes = append(*own.passes, duration{test: own.tests.number(r.Test), milliseconds: r.DurationMS})
		}
	})
	return suites, err
}

// describe lists the suite's tests in order, and describes those that are among its slowest, or are slowing.
func (s *suiteEnds) describe(leastShare float64) (known []KnownTest, notable []TestTime) {
	count := len(s.tests.ids)
	newestOf := groupDurations(s.newest, count)
	earlierOf := groupDurations(s.earlier, count)
	known = make([]KnownTest, count)
	medians := make([]float64, count)
	var slowest, slowing []TestTime
	toBeat := 0.0 // to be among the slowest
	total := 0.0
	for i, test := range s.tests.inOrder() {
		known[i].ID = s.tests.ids[test]
		newest, earlier := newestOf.of(test), earlierOf.of(test)
		if len(newest) == 0 {
			continue
		}
		medians[i] = inSeconds(median(newest))
		known[i].Seconds = &medians[i]
		total += medians[i]
		switch {
		case isSlowing(earlier, newest, leastShare):
			slowing = append(slowing, s.timeOf(known[i], earlier))
			slowing[len(slowing)-1].slowing = true
		case medians[i] > toBeat:
			slowest = append(slowest, s.timeOf(known[i], earlier))
		}
		if len(slowest) == 2*testsListed {
			slices.SortFunc(slowest, slowestFirst)
			slowest = slowest[:testsListed]
			toBeat = slowest[testsListed-1].Seconds
		}
	}
	notable = slices.Concat(slowest, slowing)
	if total > 0 {
		for i := range notable {
			notable[i].Share = notable[i].Seconds / total
		}
	}
	return known, notable
}

func (s *suiteEnds) timeOf(test KnownTest, earlier []int32) TestTime {
	t := TestTime{Test: test.ID, Suite: s.name, Seconds: *test.Seconds, NewestRun: s.newestRun}
	if len(earlier) > 0 {
		t.Earlier = new(inSeconds(median(earlier)))
		t.EarlierRun = s.earlierRun
	}
	return t
}

// isSlowing reports whether every new pass took clearly longer than every earlier one, with enough at both ends.
func isSlowing(earlier, newest []int32, leastShare float64) bool {
	if len(earlier) < comparedRuns || len(newest) < comparedRuns {
		return false
	}
	slowestEarlier := inSeconds(slices.Max(earlier))
	rise := inSeconds(slices.Min(newest)) - slowestEarlier
	return rise >= smallestRise && rise >= leastShare*slowestEarlier
}
