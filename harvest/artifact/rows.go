package artifact

import (
	"fmt"
	"slices"
	"strings"

	"almanac/data"
	"almanac/harvest/testreport"
	"almanac/internal/clean"
)

// AddTo adds the artifact, as read, and its contents.
func (c *Contents) AddTo(rows *data.Rows, a data.Artifact) {
	cases, problems := c.testsAndProblems()
	var counts testreport.Counts
	counts.Add(cases)

	a.State = data.Read
	a.Reason = c.reason()
	a.Parser = ParserVersion
	a.ReportSums = reportSums(c.Reports)
	a.Passed = int32(counts.Passed)
	a.Flaky = int32(counts.Flaky)
	a.Failed = int32(counts.Failed)
	a.Skipped = int32(counts.Skipped)
	// A retry in the reports shows that the runner has been told to write them.
	if counts.Retries == 0 {
		a.HidesRetries = c.producerHidingRetries()
	}
	rows.Artifacts = append(rows.Artifacts, a)

	addResults(rows, &a, cases)
	addMisses(rows, &a, problems, cases)
	if c.Traces != nil {
		rows.AddTraces(c.Traces)
	}
	rows.Measurements = append(rows.Measurements, c.Measurements...)
}

// Release lets later readings use the memory of the reports, whose cases are gone after it.
func (c *Contents) Release() {
	for _, f := range c.Reports {
		f.Release()
	}
}

// testsAndProblems gives the executions of tests, and the failures outside any test.
// These include the hooks and imports that a runner lists among its tests when they fail.
func (c *Contents) testsAndProblems() (tests, problems []testreport.Case) {
	for _, f := range c.Reports {
		problems = append(problems, f.Problems...)
	}
	listed := len(problems)
	tests = Cases(c.Reports)
	for i := range tests {
		if tests[i].IsProblem() {
			problems = append(problems, tests[i].AsProblem())
		}
	}
	if len(problems) > listed {
		tests = slices.DeleteFunc(slices.Clone(tests), func(c testreport.Case) bool { return c.IsProblem() })
	}
	return tests, problems
}

func (c *Contents) producerHidingRetries() string {
	for _, f := range slices.Backward(c.Reports) {
		if f.HidesRetries != "" {
			return f.HidesRetries
		}
	}
	return ""
}

func addResults(rows *data.Rows, a *data.Artifact, cases []testreport.Case) {
	rows.Results.AddEach(len(cases), func(i int) data.Result {
		c := &cases[i]
		return data.Result{
			RunID:      a.RunID,
			ArtifactID: a.ID,
			Test:       c.ID,
			File:       c.File,
			Outcome:    c.Outcome,
			Retries:    c.Retries,
			DurationMS: c.DurationMS,
		}
	})
}

// addMisses adds a row for every miss. Only the first testreport.MaxMessages keep their text.
func addMisses(rows *data.Rows, a *data.Artifact, problems, cases []testreport.Case) {
	added := 0
	for _, list := range [][]testreport.Case{problems, cases} {
		for i := range list {
			c := &list[i]
			if !c.Missed() {
				continue
			}
			miss := data.Miss{RunID: a.RunID, ArtifactID: a.ID, Test: c.ID, File: c.File, Outcome: c.Outcome}
			if added < testreport.MaxMessages {
				miss.Message = c.Message
			}
			rows.Misses = append(rows.Misses, miss)
			added++
		}
	}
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

// reason says why all or part of the artifact gave no rows, or is empty.
func (c *Contents) reason() string {
	switch {
	case len(c.Damage) > 1:
		return clean.Message(fmt.Sprintf("%s (and %d more files)", c.Damage[0], len(c.Damage)-1))
	case len(c.Damage) == 1:
		return clean.Message(c.Damage[0])
	case c.Empty():
		return "it holds no test report and no series"
	}
	return ""
}
