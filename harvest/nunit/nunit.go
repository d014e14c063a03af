// Package nunit reads the XML of NUnit 3 and later, which nunit3-console, Unity and the NUnit loggers write.
package nunit

import (
	"cmp"
	"io"
	"strings"

	"almanac/data"
	"almanac/harvest/testreport"
	"almanac/harvest/xmlscan"
	"almanac/internal/clean"
)

// node is a test-suite or test-case element.
type node struct {
	fullName string
	message  []byte

	execution testreport.Case // of a test-case

	scope          *testreport.Scope // of a test-suite
	failed         bool
	failedTearDown bool // after its tests had run
	explained      bool // a failure inside it has been reported
}

// reading is the state of one report's walk.
type reading struct {
	report    *testreport.Report
	open      []*node
	inFailure bool
	inText    bool // of a failure
}

// Parse reads one report. A file that is cut off gives its closed test cases.
func Parse(r io.Reader) (*testreport.Report, error) {
	report := testreport.New(testreport.NUnit)
	in := &reading{report: report, open: []*node{{}}}
	if err := xmlscan.WalkReport(r, in, report); err != nil {
		return nil, err
	}
	testreport.TellApart(report.Cases)
	return report, nil
}

func (in *reading) innermost() *node {
	return in.open[len(in.open)-1]
}

// Start implements xmlscan.Handler.
func (in *reading) Start(element []byte, attributes xmlscan.Attributes) error {
	switch string(element) {
	case "test-suite":
		in.open = append(in.open, &node{
			fullName:       cmp.Or(attributes.Get("fullname"), attributes.Get("name")),
			scope:          &testreport.Scope{RunsEachOnce: true},
			failed:         attributes.Get("result") == "Failed",
			failedTearDown: attributes.Get("site") == "TearDown",
		})
	case "test-case":
		c := executionOf(attributes)
		c.Scope = in.innermost().scope
		in.open = append(in.open, &node{execution: c})
	case "property":
		// A test with the Retry attribute shows only its last try.
		if attributes.Get("name") == "Retry" {
			in.report.HidesRetries = testreport.NUnit
		}
	case "failure":
		in.inFailure = true
	case "message", "stack-trace":
		if in.inFailure {
			in.inText = true
			in.innermost().message = append(in.innermost().message, '\n')
		}
	}
	return nil
}

func executionOf(attributes xmlscan.Attributes) testreport.Case {
	name := attributes.Get("name")
	// The full name has the arguments of a fixture, which the class lacks.
	fixture, found := strings.CutSuffix(attributes.Get("fullname"), "."+name)
	if !found {
		fixture = attributes.Get("classname")
	}
	c := testreport.NewCase(fixture, name, "")
	c.DurationMS = testreport.ParseSeconds(attributes.Raw("duration"))
	// Unity adds a label to the result, as in "Failed(Child)" and "Skipped:Ignored".
	switch result := attributes.Get("result"); {
	case strings.HasPrefix(result, "Passed"), strings.HasPrefix(result, "Warning"):
		c.Outcome = data.TestPassed
	case strings.HasPrefix(result, "Failed"):
		c.Outcome = data.TestFailed
	default:
		c.Outcome = data.TestSkipped
	}
	return c
}

// Text implements xmlscan.Handler.
func (in *reading) Text(text xmlscan.Text) {
	if in.inText {
		in.innermost().message = text.AppendTo(in.innermost().message)
	}
}

// End implements xmlscan.Handler.
func (in *reading) End(element []byte) error {
	in.inText = false
	switch string(element) {
	case "failure":
		in.inFailure = false
	case "test-case":
		return in.endCase(in.close())
	case "test-suite":
		in.endSuite(in.close())
	}
	return nil
}

func (in *reading) close() *node {
	closed := in.innermost()
	in.open = in.open[:len(in.open)-1]
	return closed
}

func (in *reading) endCase(n *node) error {
	if n.execution.Missed() {
		n.execution.Message = clean.Message(string(n.message))
		in.innermost().explained = true
	}
	return in.report.Add(n.execution)
}

// endSuite reports a suite's failure, unless that only repeats one inside it.
func (in *reading) endSuite(n *node) {
	if n.failed && (n.failedTearDown || !n.explained) {
		in.report.AddProblem(n.fullName, string(n.message))
	}
	if n.failed || n.explained {
		in.innermost().explained = true
	}
}
