// Package gotest reads the event stream of `go test -json`.
package gotest

import (
	"bytes"
	"cmp"
	"io"
	"slices"

	"github.com/valyala/fastjson"

	"almanac/data"
	"almanac/harvest/testreport"
	"almanac/internal/clean"
	"almanac/internal/collect"
)

// test is a test or subtest of one package.
type test struct {
	title  string
	blank  testreport.Case // an execution with no outcome yet
	output []byte          // since it last started

	// Of its last execution:
	index  int // in the report
	round  int
	failed bool
}

// goPackage is a package whose tests are run, perhaps in several rounds, as gotestsum's reruns are.
type goPackage struct {
	name    string
	tests   map[string]*test // by title
	running map[string]*test
	output  []byte // outside any test, in this round
	round   int    // how often the package has ended
	open    bool   // this round has begun
	failed  bool   // some test of this round has
}

// build is the compilation of a package.
type build struct {
	output []byte
	failed bool
}

// About how much memory these take, besides their names.
const (
	sizeOfAPackage = 200
	sizeOfATest    = 100
)

// reading is the state of one stream.
type reading struct {
	report   *testreport.Report
	parser   fastjson.Parser
	packages map[string]*goPackage
	builds   map[string]build // by import path
	cutOff   bool             // the last event is broken, or some package has no end
	refusal  error            // set once the report is full
}

// Parse reads one stream. Lines that are not JSON are ignored.
func Parse(r io.Reader) (*testreport.Report, error) {
	in := &reading{
		report:   testreport.New(testreport.GoTest),
		packages: map[string]*goPackage{},
		builds:   map[string]build{},
	}
	if err := testreport.EachLine(r, in.readLine); err != nil {
		return nil, err
	}
	if len(in.packages) == 0 && len(in.builds) == 0 {
		return nil, testreport.ErrNotReport
	}
	in.finish()
	if in.refusal != nil {
		return nil, in.refusal
	}
	testreport.TellApart(in.report.Cases)
	return in.report, nil
}

func (in *reading) readLine(line []byte) error {
	line = bytes.TrimSpace(line)
	if !bytes.HasPrefix(line, []byte("{")) {
		return nil
	}
	if err := testreport.CheckValues(line); err != nil {
		return err
	}
	event, err := in.parser.ParseBytes(line)
	in.cutOff = err != nil
	if err == nil {
		in.handle(event)
	} else if bytes.Contains(line, []byte(`"Action"`)) {
		in.report.Incomplete = "an event is broken, as when other output is mixed in; a test may have lost its result"
	}
	return cmp.Or(in.refusal, in.report.CheckHeld())
}

// finish reports the tests that never ended, and the failed builds that no package has claimed.
func (in *reading) finish() {
	for _, name := range collect.SortedKeys(in.packages) {
		if p := in.packages[name]; p.open {
			in.cutOff = true
			in.endRunning(p, data.TestFailed)
		}
	}
	for _, path := range collect.SortedKeys(in.builds) {
		if b := in.builds[path]; b.failed {
			in.report.AddProblem(path, string(b.output)+"[build failed]")
		}
	}
	if in.cutOff {
		in.report.Incomplete = "the stream ends before its last package does"
	}
}

func (in *reading) handle(event *fastjson.Value) {
	name := event.GetStringBytes("Package")
	if len(name) == 0 {
		in.handleBuild(event)
		return
	}
	p := in.packages[string(name)]
	if p == nil {
		p = &goPackage{name: string(name), tests: map[string]*test{}, running: map[string]*test{}}
		in.packages[p.name] = p
		in.report.Hold(sizeOfAPackage + len(name))
	}
	switch title := event.GetStringBytes("Test"); {
	case len(title) == 0:
		in.handlePackage(p, event)
	case bytes.HasPrefix(title, []byte("Benchmark")):
		// A benchmark is no test, but its output may explain why the package failed.
		p.output = in.keep(p.output, event.GetStringBytes("Output"))
	default:
		in.handleTest(p, in.testNamed(p, title), event)
	}
}

func (in *reading) handleBuild(event *fastjson.Value) {
	path := string(event.GetStringBytes("ImportPath"))
	b, known := in.builds[path]
	if !known {
		in.report.Hold(sizeOfAPackage + len(path))
	}
	switch string(event.GetStringBytes("Action")) {
	case "build-output":
		b.output = in.keep(b.output, event.GetStringBytes("Output"))
	case "build-fail":
		b.failed = true
	default:
		return
	}
	in.builds[path] = b
}

func (in *reading) testNamed(p *goPackage, title []byte) *test {
	t := p.tests[string(title)]
	if t == nil {
		t = &test{title: string(title)}
		t.blank = testreport.NewCase(p.name, t.title, "")
		p.tests[t.title] = t
		in.report.Hold(sizeOfATest + len(title))
	}
	return t
}

func (in *reading) handleTest(p *goPackage, t *test, event *fastjson.Value) {
	p.open = true
	action := event.GetStringBytes("Action")
	outcome, isEnd := outcomeOf(action)
	switch {
	case isEnd:
		in.endTest(p, t, outcome, durationOf(event))
	case string(action) == "run":
		p.running[t.title] = t
		in.drop(&t.output)
	default:
		t.output = in.keep(t.output, event.GetStringBytes("Output"))
	}
}

func outcomeOf(action []byte) (outcome data.Outcome, isEnd bool) {
	switch string(action) {
	case "pass":
		return data.TestPassed, true
	case "fail":
		return data.TestFailed, true
	case "skip":
		return data.TestSkipped, true
	}
	return "", false
}

func durationOf(event *fastjson.Value) int32 {
	if !event.Exists("Elapsed") {
		return data.NoDuration
	}
	return testreport.Milliseconds(event.GetFloat64("Elapsed"))
}

func (in *reading) handlePackage(p *goPackage, event *fastjson.Value) {
	action := event.GetStringBytes("Action")
	outcome, isEnd := outcomeOf(action)
	if !isEnd {
		p.output = in.keep(p.output, event.GetStringBytes("Output"))
		if string(action) == "start" {
			p.open = true
		}
		return
	}
	if outcome == data.TestPassed {
		in.endRunning(p, data.TestPassed)
	} else {
		in.endRunning(p, data.TestFailed)
	}
	if outcome == data.TestFailed && !p.failed {
		path := string(event.GetStringBytes("FailedBuild"))
		in.report.AddProblem(p.name, string(slices.Concat(in.builds[path].output, p.output)))
		delete(in.builds, path)
	}
	p.round++
	p.open = false
	p.failed = false
	in.drop(&p.output)
}

// endRunning gives an outcome to the tests that have no event of their own to end them, as after a timeout.
func (in *reading) endRunning(p *goPackage, outcome data.Outcome) {
	for _, title := range collect.SortedKeys(p.running) {
		in.endTest(p, p.running[title], outcome, data.NoDuration)
	}
}

func (in *reading) endTest(p *goPackage, t *test, outcome data.Outcome, durationMS int32) {
	next := t.blank
	next.Outcome = outcome
	next.DurationMS = durationMS
	if outcome == data.TestFailed {
		next.Message = clean.Message(string(t.output))
		p.failed = true
	}
	// Within one round of the package, a repeat comes from -count.
	if t.failed && t.round < p.round && in.refusal == nil {
		in.report.Cases[t.index].Retry(&next)
	} else {
		t.index = len(in.report.Cases)
		in.refusal = cmp.Or(in.refusal, in.report.Add(next))
	}
	t.failed = outcome == data.TestFailed
	t.round = p.round
	in.drop(&t.output)
	delete(p.running, t.title)
}

// keep adds a line of output, unless there is enough or it only frames the test's own.
func (in *reading) keep(output, line []byte) []byte {
	line = bytes.TrimLeft(line, " \t")
	if len(output) >= clean.MessageInput || testreport.FramesGoTest(line) {
		return output
	}
	line = line[:min(len(line), 2*clean.MessageInput)]
	in.report.Held += len(line)
	return append(output, line...)
}

// drop forgets some output that was kept.
func (in *reading) drop(output *[]byte) {
	in.report.Held -= len(*output)
	*output = nil
}
