// Package testreport holds what the parsers of all test report formats share.
package testreport

import (
	"errors"
	"sync"

	"almanac/data"
	"almanac/internal/clean"
)

// ErrNotReport means that a file is well formed, but is something else.
var ErrNotReport = errors.New("not a test report")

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
	// Held is about how many bytes of text were kept in memory to read it.
	Held int

	messages int // how many of its cases have one
}

// manyCases is more than nearly any report has.
const manyCases = 100_000

// spareCases holds the memory of reports that were released.
var spareCases sync.Pool

// New starts a report, in the memory of a released one if there is any.
func New(format string) *Report {
	r := &Report{Format: format}
	if spare, found := spareCases.Get().(*[]Case); found {
		r.Cases = *spare
	}
	return r
}

// Release empties the report, and lets a later one use the memory of its cases. Their strings stay valid.
func (r *Report) Release() {
	if cap(r.Cases) <= manyCases {
		spareCases.Put(new(r.Cases[:0]))
	}
	r.Cases = nil
}

// Trim releases the room that the report has no use for.
func (r *Report) Trim() {
	if cap(r.Cases) <= 2*len(r.Cases) {
		return
	}
	cases := append([]Case(nil), r.Cases...)
	r.Release()
	r.Cases = cases
}

// Add adds an execution, unless the report is full.
func (r *Report) Add(c Case) error {
	if len(r.Cases) >= MaxCases {
		return ErrTooManyCases
	}
	if c.Message != "" {
		r.messages++
	}
	// Some more than will be stored are kept, as a retry may yet take the place of its first try.
	if r.messages > 4*MaxMessages {
		c.Message = ""
	}
	r.Hold(len(c.ID) + len(c.Written) + len(c.Message))
	if len(r.Cases) == 0 || r.Cases[len(r.Cases)-1].File != c.File {
		r.Hold(len(c.File))
	}
	if len(r.Cases) == cap(r.Cases) {
		r.grow()
	}
	r.Cases = append(r.Cases, c)
	return r.CheckHeld()
}

// grow makes room for more cases. Doubling copies far less than append, which grows a long slice by a quarter. A very
// large report gets all the room that it may need at once, which takes no memory until it is used.
func (r *Report) grow() {
	room := max(2*len(r.Cases), 1)
	if room > manyCases {
		room = MaxCases
	}
	r.Cases = append(make([]Case, 0, room), r.Cases...)
}

// AddProblem adds a failure that belongs to no test. where is its suite or package.
func (r *Report) AddProblem(where, message string) {
	problem := Case{File: clean.Name(where), Outcome: data.TestFailed, Message: clean.Message(message)}
	const sizeOfACase = 128
	r.Hold(sizeOfACase + len(problem.File) + len(problem.Message))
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
