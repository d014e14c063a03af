package timing

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/analyze/shards"
	"almanac/analyze/stats"
	"almanac/analyze/unique"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/testid"
	"almanac/internal/utc"
	"almanac/internal/words"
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
	// Timings is each test's median seconds, by its file and name if the reports give a file. It is too large for the record.
	Timings map[string]float64 `json:"-"`
}

// Split is the predicted seconds of the slowest shard.
type Split struct {
	Shards int     `json:"shards"`
	ByFile float64 `json:"by_file_seconds"`
	ByTest float64 `json:"by_test_seconds"`
}

// Duplicates is the tests that two lanes of one OS tier both ran, on the newest head that has the most lanes.
type Duplicates struct {
	SHA    string  `json:"sha"`
	RunIDs []int64 `json:"run_ids"`
	unique.Finding
	// Untiered lists the lanes whose runner's labels name no OS, and which were therefore not compared.
	Untiered []string `json:"untiered"`
}

const (
	timedRuns   = 3
	maxShards   = 16
	recentHeads = 20
)

var shardNumber = regexp.MustCompile(`(?i)[-_. (]*(?:shard|part|split|group|chunk)?[-_ ]?\d+(?:[-_ ]?of[-_ ]?\d+|-\d+)?\)?$`)

type timedTest struct {
	file    string
	seconds []float64
}

type suiteSample struct {
	Suite
	lanes map[string]bool
	tests map[testid.ID]*timedTest
}

func judgeSuites(in Input, c *config.Unique, alerts *alert.List) ([]*Suite, *Duplicates, error) {
	samples, sampleOf, days := sampleSuites(in.History.Runs.Within(in.Window))
	duplicates, jobs, jobOf, headDays := sampleHead(in, c)
	query := data.ResultQuery{Days: days.With(headDays...), Detail: true, Artifacts: func(id int64) bool { return sampleOf[id] != nil || jobOf[id] != nil }}
	err := in.Repo.ScanResults(query, func(results []data.Result) {
		for i := range results {
			r := &results[i]
			if r.Outcome == data.TestSkipped {
				continue
			}
			seconds := float64(max(r.DurationMS, 0)) / 1000
			if job := jobOf[r.ArtifactID]; job != nil {
				job.Tests[r.Test] = unique.Test{File: r.File, Seconds: max(job.Tests[r.Test].Seconds, seconds)}
			}
			if s := sampleOf[r.ArtifactID]; s != nil && r.DurationMS != data.NoDuration {
				t := collect.Entry(s.tests, r.Test)
				t.file, t.seconds = max(t.file, r.File), append(t.seconds, seconds)
			}
		}
	})
	if err != nil {
		return nil, nil, err
	}
	var suites []*Suite
	for _, name := range collect.SortedKeys(samples) {
		if s := samples[name]; len(s.tests) > 0 {
			suites = append(suites, s.finish(name))
		}
	}
	if duplicates != nil {
		compared := make([]unique.Job, 0, len(jobs))
		for _, job := range jobs {
			compared = append(compared, *job)
		}
		duplicates.Finding = unique.Compare(compared, c, false)
		duplicates.raise(alerts)
	}
	return suites, duplicates, nil
}

func sampleSuites(runs history.Runs) (samples map[string]*suiteSample, sampleOf map[int64]*suiteSample, days utc.Spans) {
	samples, sampleOf = map[string]*suiteSample{}, map[int64]*suiteSample{}
	suiteOf := map[string]string{}
	for _, r := range slices.Backward(runs) {
		opening, _ := r.Opening()
		if r.Fork || opening == nil || opening.Conclusion != data.Success {
			continue
		}
		for _, a := range opening.Artifacts {
			if !a.HasTests() {
				continue
			}
			if suiteOf[a.Lane] == "" {
				suiteOf[a.Lane] = shardNumber.ReplaceAllString(a.Lane, "")
			}
			s := collect.Entry(samples, suiteOf[a.Lane])
			if s.lanes == nil {
				s.lanes, s.tests = map[string]bool{}, map[testid.ID]*timedTest{}
			}
			if !slices.Contains(s.RunIDs, r.ID) && len(s.RunIDs) < timedRuns {
				s.RunIDs, days = append(s.RunIDs, r.ID), days.With(utc.WholeDay(r.Created))
			}
			if slices.Contains(s.RunIDs, r.ID) {
				s.lanes[a.Lane], sampleOf[a.ID] = true, s
			}
		}
	}
	return samples, sampleOf, days
}

func (s *suiteSample) finish(name string) *Suite {
	if s.Name, s.Lanes = name, len(s.lanes); s.Lanes == 1 {
		s.Name = collect.SortedKeys(s.lanes)[0]
	}
	s.Tests, s.Timings = len(s.tests), make(map[string]float64, len(s.tests))
	// Sums of whole milliseconds come out the same in any order.
	byFile, byTest := map[string]float64{}, make([]float64, 0, len(s.tests))
	for id, t := range s.tests {
		slices.Sort(t.seconds)
		seconds := t.seconds[(len(t.seconds)-1)/2]
		group := id.Group()
		byFile[cmp.Or(t.file, group)] += math.Round(seconds * 1000)
		if byTest = append(byTest, math.Round(seconds*1000)); t.file != "" && t.file != group {
			id = testid.New(t.file, string(id))
		}
		s.Timings[string(id)] = seconds
	}
	files := make([]float64, 0, len(byFile))
	for _, ms := range byFile {
		files = append(files, ms)
	}
	for _, weights := range [][]float64{files, byTest} {
		slices.Sort(weights)
		slices.Reverse(weights)
	}
	s.Files, s.Seconds = len(files), stats.Sum(byTest)/1000
	for n := 2; n <= maxShards; n++ {
		s.WhatIf = append(s.WhatIf, Split{n, shards.Slowest(files, n) / 1000, shards.Slowest(byTest, n) / 1000})
	}
	return new(s.Suite)
}

func sampleHead(in Input, c *config.Unique) (d *Duplicates, jobs map[string]*unique.Job, jobOf map[int64]*unique.Job, days utc.Spans) {
	var best []*history.Artifact
	seen := 0
	for _, h := range slices.Backward(in.Heads) {
		var reports []*history.Artifact
		for _, r := range h.Counted {
			if opening, _ := r.Opening(); opening != nil && opening.Done() && !r.Fork && in.Window.Holds(r.Created) {
				reports = append(reports, slices.DeleteFunc(slices.Clone(opening.Artifacts), func(a *history.Artifact) bool { return !a.HasTests() })...)
			}
		}
		if len(reports) > len(best) {
			best = reports
		}
		if seen += min(len(reports), 1); seen == recentHeads {
			break
		}
	}
	if len(best) < 2 {
		return nil, nil, nil, nil
	}
	d, jobs, jobOf = &Duplicates{SHA: best[0].Run.SHA}, map[string]*unique.Job{}, map[int64]*unique.Job{}
	for _, a := range best {
		d.RunIDs, days = slices.Compact(append(d.RunIDs, a.RunID)), days.With(utc.WholeDay(a.Run.Created))
		tier := ""
		if job := a.UploadingJob(); job != nil {
			tier = unique.Tier(strings.Split(job.Labels, ","), c.Tiers)
		}
		// Jobs end close together, so an OS in the artifact's own name is better evidence.
		tier = cmp.Or(unique.Tier(strings.FieldsFunc(a.Name, func(r rune) bool { return strings.ContainsRune("-_. (),", r) }), c.Tiers), tier)
		if tier == "" {
			d.Untiered = append(d.Untiered, a.Lane)
			continue
		}
		if jobs[a.Lane] == nil {
			jobs[a.Lane] = &unique.Job{Name: a.Lane, Tier: tier, Tests: map[testid.ID]unique.Test{}}
		}
		jobOf[a.ID] = jobs[a.Lane]
	}
	return d, jobs, jobOf, days
}

func (d *Duplicates) raise(alerts *alert.List) {
	tests, seconds := 0, 0.0
	for _, o := range d.Overlaps {
		tests, seconds = tests+o.Tests, seconds+o.Seconds
	}
	if tests > 0 {
		alerts.Raise(alert.Warning, "duplicate-tests", "test selection", "%s repeat one that another job of the same OS tier ran, at %s for each commit.",
			words.Count(tests, "execution"), words.Duration(seconds))
	}
}
