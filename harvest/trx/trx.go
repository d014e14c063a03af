// Package trx reads the test results of Visual Studio and `dotnet test`.
package trx

import (
	"bytes"
	"io"
	"strings"
	"time"

	"almanac/data"
	"almanac/harvest/testreport"
	"almanac/harvest/xmlscan"
	"almanac/internal/clean"
)

// result is a UnitTestResult element, or one of its kind.
type result struct {
	testID      string
	name        string
	outcome     data.Outcome
	durationMS  int32
	message     []byte
	hasChildren bool // it only sums up its data rows
}

// reading is the state of one report's walk.
type reading struct {
	report     *testreport.Report
	open       []*result
	closed     []*result
	classes    map[string]string // by test id; they come after the results
	definition string            // the id of the open UnitTest
	runErrors  [][]byte
	inRunError bool
	text       *[]byte // where the open element's text goes, or nil
}

// Parse reads one report. A file that is cut off gives its closed results.
func Parse(r io.Reader) (*testreport.Report, error) {
	report := testreport.New(testreport.TRX)
	report.HidesRetries = testreport.TRX
	in := &reading{report: report, classes: map[string]string{}}
	if err := xmlscan.WalkReport(r, in, report); err != nil {
		return nil, err
	}
	report.Held = 0 // the cases take the place of the results
	anyFailed := false
	for _, r := range in.closed {
		class := in.classes[r.testID]
		c := testreport.NewCase(class, strings.TrimPrefix(r.name, class+"."), "")
		c.Outcome = r.outcome
		c.DurationMS = r.durationMS
		if c.Missed() {
			c.Message = clean.Message(string(r.message))
			anyFailed = true
		}
		if err := report.Add(c); err != nil {
			return nil, err
		}
	}
	for _, text := range in.runErrors {
		// xUnit repeats each failed test as an error of the run.
		if anyFailed && bytes.Contains(text, []byte("[FAIL]")) {
			continue
		}
		report.AddProblem("", string(text))
	}
	testreport.TellApart(report.Cases)
	return report, nil
}

func isResult(element []byte) bool {
	return bytes.HasSuffix(element, []byte("TestResult")) || string(element) == "TestResultAggregation"
}

// Start implements xmlscan.Handler.
func (in *reading) Start(element []byte, attributes xmlscan.Attributes) error {
	if isResult(element) {
		return in.startResult(attributes)
	}
	switch string(element) {
	case "UnitTest":
		in.definition = attributes.Get("id")
	case "TestMethod":
		class, _, _ := strings.Cut(attributes.Get("className"), ", ") // the rest names the assembly
		in.classes[in.definition] = strings.Clone(class)
		in.report.Hold(len(in.definition) + len(class))
	case "RunInfo":
		in.inRunError = attributes.Get("outcome") == "Error"
	case "Text":
		if in.inRunError {
			in.report.Hold(clean.MessageInput)
			in.runErrors = append(in.runErrors, nil)
			in.text = &in.runErrors[len(in.runErrors)-1]
		}
	case "Message", "StackTrace":
		if len(in.open) > 0 {
			r := in.open[len(in.open)-1]
			r.message = append(r.message, '\n')
			in.text = &r.message
		}
	}
	return nil
}

func (in *reading) startResult(attributes xmlscan.Attributes) error {
	if len(in.closed) >= testreport.MaxCases {
		return testreport.ErrTooManyCases
	}
	if len(in.open) > 0 {
		in.open[len(in.open)-1].hasChildren = true
	}
	in.open = append(in.open, &result{
		testID:     attributes.Get("testId"),
		name:       attributes.Get("testName"),
		outcome:    outcomeOf(attributes.Get("outcome")),
		durationMS: milliseconds(attributes.Get("duration")),
	})
	return nil
}

// End implements xmlscan.Handler.
func (in *reading) End(element []byte) error {
	in.text = nil
	if !isResult(element) {
		return nil
	}
	r := in.open[len(in.open)-1]
	in.open = in.open[:len(in.open)-1]
	if !r.hasChildren {
		in.closed = append(in.closed, r)
		in.report.Hold(len(r.testID) + len(r.name) + cap(r.message))
	}
	return nil
}

// Text implements xmlscan.Handler.
func (in *reading) Text(text xmlscan.Text) {
	if in.text != nil {
		*in.text = text.AppendTo(*in.text)
	}
}

func outcomeOf(text string) data.Outcome {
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
	hours, rest, _ := strings.Cut(text, ":")
	minutes, seconds, _ := strings.Cut(rest, ":")
	duration, err := time.ParseDuration(hours + "h" + minutes + "m" + seconds + "s")
	if err != nil {
		return data.NoDuration
	}
	return testreport.Milliseconds(duration.Seconds())
}
