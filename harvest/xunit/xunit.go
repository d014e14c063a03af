// Package xunit reads the XML of xUnit.net, in the format of its versions 2 and 3.
package xunit

import (
	"cmp"
	"io"
	"path"
	"strconv"
	"strings"

	"almanac/data"
	"almanac/harvest/testreport"
	"almanac/harvest/xmlscan"
	"almanac/internal/clean"
	"almanac/internal/testid"
)

// reading is the state of one report's walk.
type reading struct {
	report    *testreport.Report
	hasTotals bool            // an assembly counts its tests, as one in another program's file would not
	assembly  string          // the open one's file name
	test      testreport.Case // the open test element
	errorName string          // what the open error element is of
	message   []byte          // of either
	inFailure bool
	inText    bool // of a failure
}

// Parse reads one report. A file that is cut off gives its closed tests.
func Parse(r io.Reader) (*testreport.Report, error) {
	report := testreport.New(testreport.XUnit)
	in := &reading{report: report}
	if err := xmlscan.WalkReport(r, in, report); err != nil {
		return nil, err
	}
	if !in.hasTotals && len(report.Cases) == 0 && len(report.Problems) == 0 {
		return nil, testreport.ErrNotReport
	}
	testreport.TellApart(report.Cases)
	return report, nil
}

// Start implements xmlscan.Handler.
func (in *reading) Start(element []byte, attributes xmlscan.Attributes) error {
	switch string(element) {
	case "assembly":
		in.assembly = path.Base(testid.Path(attributes.Get("name")))
		in.hasTotals = in.hasTotals || attributes.Raw("total") != nil
	case "test":
		in.test = executionOf(attributes)
		in.message = in.message[:0]
	case "error": // of a fixture's clean-up, or fatal to the assembly
		in.errorName = cmp.Or(attributes.Get("name"), in.assembly)
		in.message = in.message[:0]
	case "failure":
		in.inFailure = true
	case "message", "stack-trace":
		if in.inFailure {
			in.inText = true
			in.message = append(in.message, '\n')
		}
	}
	return nil
}

func executionOf(attributes xmlscan.Attributes) testreport.Case {
	class := attributes.Get("type")
	name := strings.TrimPrefix(unescapeName(attributes.Get("name")), class+".")
	c := testreport.NewCase(class, name, attributes.Get("source-file"))
	c.DurationMS = testreport.ParseSeconds(attributes.Raw("time"))
	switch attributes.Get("result") {
	case "Pass":
		c.Outcome = data.TestPassed
	case "Fail":
		c.Outcome = data.TestFailed
	default: // Skip or NotRun
		c.Outcome = data.TestSkipped
	}
	return c
}

// unescapeName takes out the backslashes that xUnit's own runners put before quotes, so that a test has the name
// that it has in TRX. A name from another writer has bare quotes, and is left as it is.
func unescapeName(name string) string {
	if !strings.Contains(name, `\"`) {
		return name
	}
	unescaped, err := strconv.Unquote(`"` + name + `"`)
	if err != nil {
		return name
	}
	return unescaped
}

// Text implements xmlscan.Handler.
func (in *reading) Text(text xmlscan.Text) {
	if in.inText {
		in.message = text.AppendTo(in.message)
	}
}

// End implements xmlscan.Handler.
func (in *reading) End(element []byte) error {
	in.inText = false
	switch string(element) {
	case "failure":
		in.inFailure = false
	case "error":
		in.report.AddProblem(in.errorName, string(in.message))
	case "test":
		if in.test.Missed() {
			in.test.Message = clean.Message(string(in.message))
		}
		return in.report.Add(in.test)
	}
	return nil
}
