// Package suites judges how tests are spread over jobs: what more shards would gain, and which tests run twice.
// It reads only the reports of a few recent runs, and none of a fork's.
package suites

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"almanac/analyze/history"
	"almanac/analyze/shards"
	"almanac/analyze/stats"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// Suite is the lanes that differ only by a number, timed over their newest successful runs.
type Suite struct {
	Name    string  `json:"name"`
	Lanes   int     `json:"lanes"`
	Tests   int     `json:"tests"`
	Files   int     `json:"files"`
	Seconds float64 `json:"seconds"`
	RunIDs  []int64 `json:"run_ids"`
	// WhatIf predicts the slowest shard, without set-up time, for 2 to 16 shards.
	WhatIf []Split `json:"what_if"`
	// Timings is too large for the record.
	Timings Timings `json:"-"`
}

// Split is the predicted seconds of the slowest shard.
type Split struct {
	Shards int     `json:"shards"`
	ByFile float64 `json:"by_file_seconds"`
	ByTest float64 `json:"by_test_seconds"`
}

const (
	timedRuns   = 3
	mostShards  = 16
	msPerSecond = 1000
)

var shardNumber = regexp.MustCompile(
	`(?i)[-_. (]*(?:shard|part|split|group|chunk)?[-_ ]?\d+(?:[-_ ]?of[-_ ]?\d+|-\d+)?\)?$`)

// sample is the reports on which one suite is timed.
type sample struct {
	runIDs  []int64 // newest first
	reports []*history.Artifact
}

// size is how many executions its reports have, and how many of those one run has on average.
func (s *sample) size() (executions, tests int) {
	for _, a := range s.reports {
		executions += a.Executions()
	}
	return executions, executions / len(s.runIDs)
}

// timedSuite is a sample, and the executions in it that have a duration.
type timedSuite struct {
	*sample
	name      string
	tests     testList
	files     []string // by the test's number
	durations []duration
}

func newTimedSuite(name string, s *sample) *timedSuite {
	executions, tests := s.size()
	timed := &timedSuite{sample: s, name: name}
	timed.tests.expect(tests)
	timed.files = make([]string, 0, tests)
	timed.durations = make([]duration, 0, executions)
	return timed
}

func (s *timedSuite) add(r *data.Result) {
	if r.DurationMS == data.NoDuration {
		return
	}
	test := s.tests.number(r.Test)
	if int(test) == len(s.files) {
		s.files = append(s.files, "")
	}
	s.files[test] = max(s.files[test], r.File)
	s.durations = append(s.durations, duration{test: test, milliseconds: r.DurationMS})
}

// Time describes the suites of the counted runs, by name.
func Time(v history.View) ([]*Suite, error) {
	samples := findSamples(v.Counted, timedRuns)
	var reports []*history.Artifact
	var all []*timedSuite
	byReport := map[int64]*timedSuite{}
	for _, name := range collect.SortedKeys(samples) {
		s := newTimedSuite(name, samples[name])
		all = append(all, s)
		reports = append(reports, s.reports...)
		for _, a := range s.reports {
			byReport[a.ID] = s
		}
	}
	if err := scanExecutions(v.Source, reports, func(r *data.Result) { byReport[r.ArtifactID].add(r) }); err != nil {
		return nil, err
	}
	var suites []*Suite
	for _, s := range all {
		if len(s.durations) > 0 {
			suites = append(suites, s.describe())
		}
	}
	return suites, nil
}

// trustedOpening is a run's opening attempt, if that has ended and the run is no fork's.
func trustedOpening(r *history.Run) *history.Attempt {
	opening, _ := r.Opening()
	if r.Fork || opening == nil || !opening.Done() {
		return nil
	}
	return opening
}

// appendReports adds the test reports of a run's trusted opening attempt.
func appendReports(reports []*history.Artifact, r *history.Run) []*history.Artifact {
	opening := trustedOpening(r)
	if opening == nil {
		return reports
	}
	return collect.AppendWhere(reports, opening.Artifacts, (*history.Artifact).HasTests)
}

// scanExecutions calls visit with each test of some reports that was not skipped.
func scanExecutions(source history.Source, reports []*history.Artifact, visit func(*data.Result)) error {
	if len(reports) == 0 {
		return nil
	}
	wanted := map[int64]bool{}
	query := data.ResultQuery{Detail: true, Artifacts: func(id int64) bool { return wanted[id] }}
	for _, a := range reports {
		wanted[a.ID] = true
		query.Days = query.Days.With(utc.WholeDay(a.Run.Created))
	}
	return source.ScanResults(query, func(results []data.Result) {
		for i := range results {
			if results[i].Outcome != data.TestSkipped {
				visit(&results[i])
			}
		}
	})
}

// findSamples picks the reports of each suite's last few successful runs, by the suite's name.
func findSamples(runs history.Runs, mostRuns int) map[string]*sample {
	samples := map[string]*sample{}
	byLane := map[string]*sample{} // as the pattern is slow
	for _, r := range slices.Backward(runs) {
		opening := trustedOpening(r)
		if opening == nil || opening.Outcome != history.Succeeded {
			continue
		}
		for _, a := range opening.Artifacts {
			if !a.HasTests() {
				continue
			}
			if byLane[a.Lane] == nil {
				name := shardNumber.ReplaceAllString(a.Lane, "")
				if samples[name] == nil {
					samples[name] = &sample{}
				}
				byLane[a.Lane] = samples[name]
			}
			byLane[a.Lane].offer(a, mostRuns)
		}
	}
	return samples
}

// offer takes a report unless there are enough runs without its own.
func (s *sample) offer(a *history.Artifact, mostRuns int) {
	if !slices.Contains(s.runIDs, a.RunID) {
		if len(s.runIDs) == mostRuns {
			return
		}
		s.runIDs = append(s.runIDs, a.RunID)
	}
	s.reports = append(s.reports, a)
}

func (s *sample) lanes() []string {
	return collect.Distinct(collect.Map(s.reports, func(a *history.Artifact) string { return a.Lane }))
}

// shownName keeps the number of a lane that is a suite by itself.
func (s *sample) shownName(name string) string {
	if lanes := s.lanes(); len(lanes) == 1 {
		return lanes[0]
	}
	return name
}

func (s *timedSuite) describe() *Suite {
	ids := s.tests.ids
	suite := &Suite{
		Name:    s.shownName(s.name),
		Lanes:   len(s.lanes()),
		Tests:   len(ids),
		RunIDs:  s.runIDs,
		Timings: Timings{tests: ids, files: s.files, milliseconds: make([]int32, len(ids))},
	}
	durations := groupDurations(s.durations, len(ids))
	// These are whole milliseconds, whose sums come out the same in any order.
	byFile := map[string]float64{}
	tests := make([]float64, len(ids))
	for i, id := range ids {
		milliseconds := median(durations.of(int32(i)))
		suite.Timings.milliseconds[i] = milliseconds
		tests[i] = float64(milliseconds)
		byFile[cmp.Or(s.files[i], id.Group())] += tests[i]
	}
	files := slices.Collect(maps.Values(byFile))
	sortDescending(files)
	sortDescending(tests)
	suite.Files = len(files)
	suite.Seconds = stats.Sum(tests) / msPerSecond
	for n := 2; n <= mostShards; n++ {
		suite.WhatIf = append(suite.WhatIf, Split{
			Shards: n,
			ByFile: shards.Slowest(files, n) / msPerSecond,
			ByTest: shards.Slowest(tests, n) / msPerSecond,
		})
	}
	return suite
}

func sortDescending(values []float64) {
	slices.Sort(values)
	slices.Reverse(values)
}
