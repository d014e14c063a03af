// Package junit reads JUnit XML in the dialects of docs/formats.md.
package junit

import (
	"io"

	"almanac/data"
	"almanac/harvest/testreport"
	"almanac/harvest/xmlscan"
)

// Repeats says what it means when a suite has two test cases of one name.
type Repeats int

const (
	// ByProducer goes by the producer if it is known, and else takes a repeat after a failure for a retry.
	ByProducer Repeats = iota
	// Separate takes them for different executions.
	Separate
	// Retries takes every one but the last for a failed try.
	Retries
)

// Parser reads reports one after another. It remembers test names, which repeat from run to run.
// The zero value is ready to use.
type Parser struct {
	names nameCache
}

// Parse reads one report. A file that is cut off gives its closed test cases.
func (p *Parser) Parse(r io.Reader, repeats Repeats) (*testreport.Report, error) {
	defer p.names.trim()
	report := testreport.New(testreport.JUnit)
	in := &reading{names: &p.names, report: report, setting: repeats, scopes: map[string]*testreport.Scope{}}
	in.suites = []*suite{{}}
	err := xmlscan.WalkReport(r, in, report)
	for _, s := range in.suites {
		s.close()
	}
	if err != nil {
		return nil, err
	}
	if in.producer == testNG && repeats == ByProducer {
		foldTestNGRetries(report)
	}
	testreport.TellApart(report.Cases)
	return report, nil
}

// reading is the state of one report's walk.
type reading struct {
	names    *nameCache
	report   *testreport.Report
	setting  Repeats // the user's choice
	producer producer
	bareRoot bool // the root element has no attributes

	depth  int      // of the open element; the root's is 1
	suites []*suite // the open ones, after one that holds the cases outside any suite
	// scopes has those that suites of one name share, by name.
	scopes map[string]*testreport.Scope

	record   record  // the open testcase element
	failure  failure // the open element whose text is wanted
	messages int     // how many failures have kept their text
}

// Start implements xmlscan.Handler.
func (in *reading) Start(element []byte, attributes xmlscan.Attributes) error {
	in.depth++
	if in.depth == 1 {
		in.recogniseRoot(attributes)
	}
	if in.record.isOpen() {
		if in.depth == in.record.depth+1 {
			in.startChild(element, attributes)
		}
		return nil
	}
	switch string(element) {
	case "testcase":
		in.startCase(attributes)
	case "testsuite":
		in.startSuite(attributes)
	case "property":
		in.recogniseProperty(attributes)
	case "error", "failure":
		if !in.failure.isOpen() {
			in.failure.open(in.depth, attributes)
		}
	}
	return nil
}

// Text implements xmlscan.Handler.
func (in *reading) Text(text xmlscan.Text) {
	if in.failure.isOpen() {
		in.failure.text = text.AppendTo(in.failure.text)
	} else if in.record.inTimeline {
		in.readTimeline(text)
	}
}

// End implements xmlscan.Handler.
func (in *reading) End(element []byte) error {
	depth := in.depth
	in.depth--
	in.record.inTimeline = false
	switch {
	case depth == in.failure.depth:
		in.endFailure()
	case depth == in.record.depth:
		return in.endCase()
	case !in.record.isOpen() && string(element) == "testsuite":
		in.innermostSuite().close()
		in.suites = in.suites[:len(in.suites)-1]
	}
	return nil
}

func (in *reading) endFailure() {
	message := in.failure.close()
	if in.record.isOpen() {
		in.record.message = message
		return
	}
	in.report.AddProblem(in.innermostSuite().name, message)
}

// endCase adds the record as an execution, or folds it into the one that it retries.
func (in *reading) endCase() error {
	r := &in.record
	r.depth = 0
	s := in.innermostSuite()
	next := r.execution()
	next.Scope = in.scopeOf(s)
	if !s.hasCases { // its cases keep it in memory
		s.hasCases = true
		const sizeOfASuite = 200
		in.report.Hold(sizeOfASuite + len(s.path) + len(s.hostname))
	}
	// A name is cached as it is written, which may be far longer than its id.
	if in.names.bytes > maxCachedBytes+testreport.MaxHeld {
		return testreport.ErrTooMuchText
	}
	before, isRepeat := r.name.sightingIn(s)
	isRepeat = isRepeat && r.name.title != ""
	in.noteHiddenRetries(&next, before, isRepeat)

	index := before.index
	repeats := in.repeatsIn(s)
	switch {
	case !isRepeat || repeats == Separate || repeats == ByProducer && !before.failed:
		index = int32(len(in.report.Cases))
		if err := in.report.Add(next); err != nil {
			return err
		}
	case repeats == Retries && before.failed && r.failedInTeardown:
		// It is the same try, whose teardown failed as well.
	default:
		in.report.Cases[index].Retry(&next)
	}
	r.name.see(sighting{
		suite:   s,
		index:   index,
		failed:  next.Outcome == data.TestFailed,
		skipped: next.Outcome == data.TestSkipped,
	})
	return nil
}
