// Package trx reads the test results of Visual Studio and `dotnet test`.
package trx

import (
	"errors"
	"io"
	"strings"
	"time"

	"almanac/data"
	"almanac/harvest/testreport"
	"almanac/harvest/xmlscan"
	"almanac/internal/clean"
)

type result struct {
	testID, name string
	outcome      data.Outcome
	durationMS   int32
	message      []byte
	hasChildren  bool
}

type reading struct {
	open, closed []*result
	classes      map[string]string // by test id; they come after the results
	definition   string            // the id of the open UnitTest
	runErrors    [][]byte
	inRunError   bool
	text         *[]byte
}

// Parse reads one report. A file that is cut off gives its closed results.
func Parse(r io.Reader) (*testreport.Report, error) {
	in := &reading{classes: map[string]string{}}
	report := &testreport.Report{Format: "trx", HidesRetries: "trx"}
	if err := xmlscan.Walk(r, in); errors.Is(err, xmlscan.ErrMalformed) {
		report.Incomplete = err.Error()
	} else if err != nil {
		return nil, err
	}
	failed := false
	for _, r := range in.closed {
		class := in.classes[r.testID]
		c := testreport.Case{ID: testreport.ID(class, strings.TrimPrefix(r.name, class+".")), Outcome: r.outcome, DurationMS: r.durationMS}
		if c.Missed() {
			c.Message, failed = clean.Message(string(r.message)), true
		}
		report.Cases = append(report.Cases, c)
	}
	// xUnit repeats each failed test as an error of the run.
	for _, text := range in.runErrors {
		if !failed || !strings.Contains(string(text), "[FAIL]") {
			report.Problems = append(report.Problems, testreport.Case{Outcome: data.TestFailed, Message: clean.Message(string(text))})
		}
	}
	return report, nil
}

func isResult(element []byte) bool {
	return strings.HasSuffix(string(element), "TestResult") || string(element) == "TestResultAggregation"
}

func (in *reading) Start(element []byte, attributes xmlscan.Attributes) error {
	if isResult(element) {
		if len(in.closed) >= testreport.MaxCases {
			return testreport.ErrTooManyCases
		}
		if len(in.open) > 0 {
			in.open[len(in.open)-1].hasChildren = true
		}
		in.open = append(in.open, &result{testID: attributes.Get("testId"), name: attributes.Get("testName"),
			outcome: outcome(attributes.Get("outcome")), durationMS: milliseconds(attributes.Get("duration"))})
		return nil
	}
	switch string(element) {
	case "UnitTest":
		in.definition = attributes.Get("id")
	case "TestMethod":
		in.classes[in.definition], _, _ = strings.Cut(attributes.Get("className"), ", ") // the rest names the assembly
	case "RunInfo":
		in.inRunError = attributes.Get("outcome") == "Error"
	case "Text":
		if in.inRunError {
			in.runErrors = append(in.runErrors, nil)
			in.text = &in.runErrors[len(in.runErrors)-1]
		}
	case "Message", "StackTrace":
		if len(in.open) > 0 {
			in.text = &in.open[len(in.open)-1].message
			*in.text = append(*in.text, '\n')
		}
	}
	return nil
}

func (in *reading) End(element []byte) {
	in.text = nil
	if isResult(element) {
		r := in.open[len(in.open)-1]
		if in.open = in.open[:len(in.open)-1]; !r.hasChildren {
			in.closed = append(in.closed, r)
		}
	}
}

func (in *reading) Text() *[]byte { return in.text }

func outcome(text string) data.Outcome {
	switch strings.ToLower(text) {
	case "passed", "passedbutrunaborted", "completed", "warning":
		return data.TestPassed
	case "failed", "error", "timeout", "aborted", "": // the schema's default is Error
		return data.TestFailed
	}
	return data.TestSkipped
}

// milliseconds reads hh:mm:ss.fffffff.
func milliseconds(text string) int32 {
	d, err := time.ParseDuration(strings.Replace(strings.Replace(text, ":", "h", 1), ":", "m", 1) + "s")
	if err != nil {
		return data.NoDuration
	}
	return testreport.Milliseconds(d.Seconds())
}
