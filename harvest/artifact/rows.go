package artifact

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"almanac/data"
	"almanac/harvest/testreport"
	"almanac/internal/clean"
	"almanac/internal/testid"
)

// formatsByDetail has the formats that say most about retries first.
var formatsByDetail = []string{"gotest-json", "ctrf", "junit", "trx"}

// Cases gives the executions in all reports. A test that several formats describe, as gotestsum's
// two outputs do, is taken from the most detailed alone.
func Cases(reports []File) []testreport.Case {
	if len(reports) == 1 {
		return reports[0].Cases
	}
	var all []testreport.Case
	described := map[testid.ID]bool{}
	for _, format := range formatsByDetail {
		ofFormat := slices.DeleteFunc(slices.Clone(reports), func(f File) bool { return f.Format != format })
		cases := slices.DeleteFunc(foldBazelAttempts(ofFormat), func(c testreport.Case) bool { return described[c.ID] })
		if all = append(all, cases...); len(ofFormat) < len(reports) {
			for i := range cases {
				described[cases[i].ID] = true
			}
		}
	}
	return all
}

// foldBazelAttempts joins the reports, with each test_attempts/attempt_N.xml folded into the test.xml beside that folder.
func foldBazelAttempts(reports []File) []testreport.Case {
	type key struct {
		folder string
		test   testid.ID
	}
	failedTries := map[key]*testreport.Case{}
	var finals []File
	for _, f := range reports {
		folder := path.Dir(f.Name)
		if path.Base(folder) != "test_attempts" {
			finals = append(finals, f)
			continue
		}
		for _, c := range f.Cases {
			if k := (key{path.Dir(folder), c.ID}); c.Missed() && failedTries[k] == nil {
				failedTries[k] = &c
			} else if c.Missed() {
				failedTries[k].Retry(&c)
			}
		}
	}
	var cases []testreport.Case
	for _, f := range finals {
		folder := path.Dir(f.Name)
		for _, c := range f.Cases {
			if earlier := failedTries[key{folder, c.ID}]; earlier != nil {
				earlier.Retry(&c)
				c = *earlier
				delete(failedTries, key{folder, c.ID})
			}
			cases = append(cases, c)
		}
	}
	return cases
}

// AddTo adds the artifact, as read, and its contents.
func (c *Contents) AddTo(rows *data.Rows, a data.Artifact) {
	cases := Cases(c.Reports)
	var counts testreport.Counts
	counts.Add(cases)
	a.State, a.Reason = data.Read, c.reason()
	a.Passed, a.Flaky, a.Failed, a.Skipped = int32(counts.Passed), int32(counts.Flaky), int32(counts.Failed), int32(counts.Skipped)

	a.Parser, a.ReportSums = ParserVersion, reportSums(c.Reports)

	misses := 0
	addMiss := func(c *testreport.Case) {
		m := data.Miss{RunID: a.RunID, ArtifactID: a.ID, Test: c.ID, File: c.File, Outcome: c.Outcome}
		if misses++; misses <= testreport.MaxMessages {
			m.Message = c.Message
		}
		rows.Misses = append(rows.Misses, m)
	}
	for _, f := range c.Reports {
		for i := range f.Problems {
			addMiss(&f.Problems[i])
		}
		if f.HidesRetries != "" && counts.Retries == 0 {
			a.HidesRetries = f.HidesRetries
		}
	}
	results := make([]data.Result, 0, min(len(cases), 1024))
	for chunk := range slices.Chunk(cases, 1024) {
		for i := range chunk {
			c := &chunk[i]
			results = append(results, data.Result{RunID: a.RunID, ArtifactID: a.ID, Test: c.ID, File: c.File, Outcome: c.Outcome, Retries: c.Retries, DurationMS: c.DurationMS})
			if c.Missed() {
				addMiss(c)
			}
		}
		rows.Results.Add(results)
		results = results[:0]
	}
	if c.Traces != nil {
		rows.AddTraces(c.Traces)
	}
	rows.Measurements = append(rows.Measurements, c.Measurements...)
	rows.Artifacts = append(rows.Artifacts, a)
}

// reportSums writes the checksums of the reports that have a test, as data.Artifact.ReportSums has them.
func reportSums(reports []File) string {
	var sums []string
	for _, f := range reports {
		if len(f.Cases) > 0 {
			sums = append(sums, fmt.Sprintf("%016x", f.Sum)[:data.ReportSumLength])
		}
	}
	slices.Sort(sums)
	return strings.Join(slices.Compact(sums), "")
}

func (c *Contents) reason() string {
	switch {
	case len(c.Damage) > 1:
		return clean.Message(fmt.Sprintf("%s (and %d more files)", c.Damage[0], len(c.Damage)-1))
	case len(c.Damage) == 0 && c.Empty():
		return "it holds no test report and no series"
	}
	return clean.Message(strings.Join(c.Damage, ""))
}
