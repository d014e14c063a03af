package suites

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"almanac/analyze/history"
	"almanac/analyze/stats"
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
	// Seconds has every test that is known, with its median in its slowest suite. That is nil if it was not timed.
	Seconds map[testid.ID]*float64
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

// suiteEnds is a suite's tests at the two ends of the window, each with its seconds in each of its passes.
type suiteEnds struct {
	name                  string
	newestRun, earlierRun int64
	newest, earlier       map[testid.ID][]float64
}

// TimeTests times each test in the first and the newest successful runs of its suite, among the counted runs.
func TimeTests(v history.View) (Tests, error) {
	out := Tests{Runs: comparedRuns, Seconds: map[testid.ID]*float64{}}
	if err := nameTests(v, out.Seconds); err != nil {
		return Tests{}, err
	}
	suites, err := readEnds(v)
	if err != nil {
		return Tests{}, err
	}
	var all []TestTime
	for _, suite := range suites {
		all = append(all, suite.describe(v.Config.Runtime.ShiftShare)...)
		for id := range suite.earlier {
			out.Seconds[id] = nil
		}
	}
	slices.SortFunc(all, func(a, b TestTime) int { return cmp.Or(cmp.Compare(b.Seconds, a.Seconds), byTest(a, b)) })
	for _, t := range all {
		if out.Seconds[t.Test] != nil {
			continue
		}
		out.Seconds[t.Test] = new(t.Seconds)
		if t.Seconds > 0 && len(out.Slowest) < testsListed {
			out.Slowest = append(out.Slowest, t)
		}
	}
	slowing := collect.Filter(all, func(t TestTime) bool { return t.slowing })
	slices.SortStableFunc(slowing, func(a, b TestTime) int {
		return cmp.Compare(b.Gained(), a.Gained())
	})
	out.Slowing = collect.First(slowing, testsListed)
	return out, nil
}

func byTest(a, b TestTime) int {
	return cmp.Or(cmp.Compare(a.Test, b.Test), strings.Compare(a.Suite, b.Suite))
}

// nameTests adds the tests in the reports of the newest days, those of runs that failed too.
func nameTests(v history.View, into map[testid.ID]*float64) error {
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
	return v.Source.ScanResults(query, func(results []data.Result) {
		if _, known := into[results[0].Test]; !known {
			into[testid.ID(strings.Clone(string(results[0].Test)))] = nil
		}
	})
}

func readEnds(v history.View) ([]*suiteEnds, error) {
	oldestLast := slices.Clone(v.Counted)
	slices.Reverse(oldestLast)
	earlier := findSamples(oldestLast, comparedRuns)

	var suites []*suiteEnds
	var reports []*history.Artifact
	into := map[int64]map[testid.ID][]float64{} // by report
	for name, newest := range findSamples(v.Counted, comparedRuns) {
		suite := &suiteEnds{
			name:       newest.shownName(name),
			newestRun:  newest.runIDs[0],
			earlierRun: earlier[name].runIDs[0],
			newest:     map[testid.ID][]float64{},
			earlier:    map[testid.ID][]float64{},
		}
		suites = append(suites, suite)
		for _, a := range earlier[name].reports {
			into[a.ID] = suite.earlier
		}
		for _, a := range newest.reports {
			into[a.ID] = suite.newest
		}
		reports = slices.Concat(reports, newest.reports, earlier[name].reports)
	}
	err := scanExecutions(v.Source, reports, func(r *data.Result) {
		// A flaky pass's time may hold that of its failed tries.
		if r.Outcome == data.TestPassed && r.DurationMS != data.NoDuration {
			times := into[r.ArtifactID]
			times[r.Test] = append(times[r.Test], float64(r.DurationMS)/msPerSecond)
		}
	})
	return suites, err
}

func (s *suiteEnds) describe(leastShare float64) []TestTime {
	var tests []TestTime
	total := 0.0
	for _, id := range slices.Sorted(maps.Keys(s.newest)) {
		newest, earlier := s.newest[id], s.earlier[id]
		t := TestTime{Test: id, Suite: s.name, Seconds: stats.Percentile(newest, 50), NewestRun: s.newestRun}
		if len(earlier) > 0 {
			t.Earlier = new(stats.Percentile(earlier, 50))
			t.EarlierRun = s.earlierRun
			t.slowing = isSlowing(earlier, newest, leastShare)
		}
		total += t.Seconds
		tests = append(tests, t)
	}
	if total > 0 {
		for i := range tests {
			tests[i].Share = tests[i].Seconds / total
		}
	}
	return tests
}

// isSlowing reports whether every new pass took clearly longer than every earlier one, with enough at both ends.
func isSlowing(earlier, newest []float64, leastShare float64) bool {
	if len(earlier) < comparedRuns || len(newest) < comparedRuns {
		return false
	}
	slowestEarlier := slices.Max(earlier)
	rise := slices.Min(newest) - slowestEarlier
	return rise >= smallestRise && rise >= leastShare*slowestEarlier
}
