// Package testreport holds what the parsers of all test report formats share.
package testreport

import (
	"errors"
	"fmt"
	"slices"

	"almanac/data"
	"almanac/internal/clean"
)

// Limits on one report. They are far above what real suites produce.
const (
	MaxToken = 128 << 20 // bytes in one line, tag or text
	MaxDepth = 256
	MaxCases = 5_000_000
)

// MaxMessages is how many failures of one artifact keep their text. It bounds a day on which everything failed.
const MaxMessages = 250

// ErrLimit marks input that was refused for its size or nesting.
var ErrLimit = errors.New("refused")

// ErrNotReport means that a file is well formed, but is something else.
var ErrNotReport = errors.New("not a test report")

// ErrTooManyCases is the refusal for MaxCases.
var ErrTooManyCases = fmt.Errorf("%w: more than %d tests", ErrLimit, MaxCases)

// The formats of reports, as `almanac inspect` names them.
const (
	GoTest = "gotest-json"
	CTRF   = "ctrf"
	JUnit  = "junit"
	TRX    = "trx"
	NUnit  = "nunit"
	XUnit  = "xunit"
)

// Report is the content of one file.
type Report struct {
	Format string
	Cases  []Case
	// Problems are failures that belong to no test. Their File is the suite or package.
	Problems []Case
	// HidesRetries names the producer, if it is one that may write a retried pass as a plain pass.
	HidesRetries string
	// Incomplete says why only a part of the file could be read, if so.
	Incomplete string
	// Secondary is set if the producer writes the same results to another file too, and better there.
	Secondary bool
}

// Add adds an execution, unless the report has MaxCases already.
func (r *Report) Add(c Case) error {
	if len(r.Cases) >= MaxCases {
		return ErrTooManyCases
	}
	if len(r.Cases) == cap(r.Cases) {
		// Doubling copies far less than append, which grows a long slice by a quarter.
		r.Cases = slices.Grow(r.Cases, len(r.Cases))
	}
	r.Cases = append(r.Cases, c)
	return nil
}

// AddProblem adds a failure that belongs to no test. where is its suite or package.
func (r *Report) AddProblem(where, message string) {
	if len(r.Problems) >= MaxCases {
		return
	}
	problem := Case{File: clean.Name(where), Outcome: data.TestFailed, Message: clean.Message(message)}
	r.Problems = append(r.Problems, problem)
}

// Counts tallies executions by outcome.
type Counts struct {
	Tests   int `json:"tests"`
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Flaky   int `json:"flaky"`
	Skipped int `json:"skipped"`
	Retries int `json:"retries"`
}

// Add counts the cases.
func (n *Counts) Add(cases []Case) {
	for i := range cases {
		n.Tests++
		n.Retries += int(cases[i].Retries)
		switch cases[i].Outcome {
		case data.TestPassed:
			n.Passed++
		case data.TestFailed:
			n.Failed++
		case data.TestFlaky:
			n.Flaky++
		case data.TestSkipped:
			n.Skipped++
		}
	}
}
