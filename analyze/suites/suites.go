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
	"almanac/internal/testid"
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
	// Timings is each test's median seconds, by its file and name if the reports give a file.
	// It is too large for the record.
	Timings map[string]float64 `json:"-"`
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
	tests   map[testid.ID]*timedTest
}

type timedTest struct {
	file string
	// milliseconds is whole numbers, whose sums come out the same in any order.
	milliseconds []float64
}

// Time describes the suites of the counted runs, by name.
func Time(v history.View) ([]*Suite, error) {
	samples := findSamples(v.Counted, timedRuns)
	var reports []*history.Artifact
	byReport := map[int64]*sample{}
	for _, s := range samples {
		reports = append(reports, s.reports...)
		for _, a := range s.reports {
			byReport[a.ID] = s
		}
	}
	err := scanExecutions(v.Source, reports, func(r *data.Result) {
		if r.DurationMS != data.NoDuration {
			t := collect.Entry(byReport[r.ArtifactID].tests, r.Test)
			t.file = max(t.file, r.File)
			t.milliseconds = append(t.milliseconds, float64(r.DurationMS))
		}
	})
	if err != nil {
		return nil, err
	}
	var suites []*Suite
	for _, name := range collect.SortedKeys(samples) {
		if len(samples[name].tests) > 0 {
			suites = append(suites, samples[name].describe(name))
		}
	}
	return suites, nil
}

// reportsOf lists the test reports of a run's opening attempt, if that has ended and the run is no fork's.
func reportsOf(r *history.Run) []*history.Artifact {
	opening, _ := r.Opening()
	if r.Fork || opening == nil || !opening.Done() {
		return nil
	}
	return collect.Filter(opening.Artifacts, func(a *history.Artifact) bool { return a.HasTests() })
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
		for _, a := range reportsOf(r) {
			if a.Attempt.Outcome != history.Succeeded {
				continue
			}
			if byLane[a.Lane] == nil {
				name := shardNumber.ReplaceAllString(a.Lane, "")
				if samples[name] == nil {
					samples[name] = &sample{tests: map[testid.ID]*timedTest{}}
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

func (s *sample) describe(name string) *Suite {
	suite := &Suite{
		Name:    s.shownName(name),
		Lanes:   len(s.lanes()),
		Tests:   len(s.tests),
		RunIDs:  s.runIDs,
		Timings: make(map[string]float64, len(s.tests)),
	}
	byFile := map[string]float64{}
	tests := make([]float64, 0, len(s.tests))
	for id, t := range s.tests {
		median := stats.Percentile(t.milliseconds, 50)
		tests = append(tests, median)
		byFile[cmp.Or(t.file, id.Group())] += median
		suite.Timings[timingKey(id, t.file)] = median / msPerSecond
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

// timingKey puts a test's file before its id, unless the id begins with it.
func timingKey(id testid.ID, file string) string {
	if file == "" || file == id.Group() {
		return string(id)
	}
	return string(testid.New(file, string(id)))
}

func sortDescending(values []float64) {
	slices.Sort(values)
	slices.Reverse(values)
}
