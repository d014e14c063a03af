// Package testreport holds what the parsers of all test report formats share.
package testreport

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"

	"almanac/data"
	"almanac/internal/clean"
	"almanac/internal/testid"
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
}

// Case is one execution of a test, with its retries folded in.
type Case struct {
	ID         testid.ID
	File       string
	Outcome    data.Outcome
	Retries    int32
	DurationMS int32  // over all tries, or data.NoDuration
	Message    string // of its first failure
}

// Missed reports whether the first try failed.
func (c *Case) Missed() bool { return c.Outcome == data.TestFlaky || c.Outcome == data.TestFailed }

// Retry folds in a later try of a test whose earlier tries failed.
func (c *Case) Retry(next *Case) {
	c.Retries += 1 + next.Retries
	c.Outcome = data.TestFailed
	if next.Outcome == data.TestPassed || next.Outcome == data.TestFlaky {
		c.Outcome = data.TestFlaky
	}
	if next.DurationMS != data.NoDuration {
		c.DurationMS = int32(min(int64(max(c.DurationMS, 0))+int64(next.DurationMS), math.MaxInt32))
	}
	if c.Message == "" {
		c.Message = next.Message
	}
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

// Milliseconds converts seconds. What cannot be a duration gives data.NoDuration.
func Milliseconds(seconds float64) int32 {
	if ms := math.Round(seconds * 1000); ms >= 0 && ms <= math.MaxInt32 {
		return int32(ms)
	}
	return data.NoDuration
}

// ID is a test's cleaned id: group::name, or whichever of the two it has.
func ID(group, name string) testid.ID {
	if group == "" && name == "" {
		return "(unnamed)"
	}
	return testid.ID(clean.Name(string(testid.New(group, name))))
}

// FramesGoTest reports whether a line of output only says that a Go test began or ended.
func FramesGoTest(line []byte) bool {
	line = bytes.TrimLeft(line, " \t")
	return bytes.HasPrefix(line, []byte("=== ")) || bytes.HasPrefix(line, []byte("--- "))
}

// EachLine calls visit with each line of r, without its ending, until visit fails.
func EachLine(r io.Reader, visit func(line []byte) error) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, MaxToken)
	for lines.Scan() {
		if err := visit(lines.Bytes()); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("%w: a line is longer than %d MiB", ErrLimit, MaxToken>>20)
	}
	return lines.Err()
}
