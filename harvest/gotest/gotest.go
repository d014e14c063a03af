// Package gotest reads the event stream of `go test -json`.
package gotest

import (
	"bytes"
	"io"
	"maps"
	"slices"

	"github.com/valyala/fastjson"

	"almanac/data"
	"almanac/harvest/testreport"
	"almanac/internal/clean"
	"almanac/internal/testid"
)

type test struct {
	id     testid.ID
	output []byte
	// Of its last execution:
	index, round int
	failed       bool
}

type goPackage struct {
	tests   map[string]*test
	running map[testid.ID]*test
	output  []byte
	round   int // how often the package has ended
	open    bool
	failed  bool // some test of this round
}

type reading struct {
	report   testreport.Report
	packages map[string]*goPackage
	builds   map[string][]byte // compiler output by import path
}

// Parse reads one stream. Lines that are not JSON are ignored.
func Parse(r io.Reader) (*testreport.Report, error) {
	in := &reading{testreport.Report{Format: "gotest-json"}, map[string]*goPackage{}, map[string][]byte{}}
	var parser fastjson.Parser
	torn := false
	err := testreport.EachLine(r, func(line []byte) error {
		if line = bytes.TrimSpace(line); !bytes.HasPrefix(line, []byte("{")) {
			return nil
		}
		event, err := parser.ParseBytes(line)
		if torn = err != nil; !torn {
			in.handle(event)
		} else if bytes.Contains(line, []byte(`"Action"`)) {
			in.report.Incomplete = "an event is broken, as when other output is mixed in; a test may have lost its result"
		}
		if len(in.report.Cases) > testreport.MaxCases {
			return testreport.ErrTooManyCases
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(in.packages)+len(in.builds) == 0 {
		return nil, testreport.ErrNotReport
	}
	for _, name := range slices.Sorted(maps.Keys(in.packages)) {
		if p := in.packages[name]; p.open {
			torn = true
			in.endRunning(p, data.TestFailed)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(in.builds)) {
		if output := in.builds[path]; bytes.HasSuffix(output, []byte(buildFailed)) {
			in.problem(path, output)
		}
	}
	if torn {
		in.report.Incomplete = "the stream ends before its last package does"
	}
	return &in.report, nil
}

const buildFailed = "[build failed]"

func (in *reading) handle(event *fastjson.Value) {
	action, name := event.GetStringBytes("Action"), event.GetStringBytes("Package")
	if path := event.GetStringBytes("ImportPath"); len(name) == 0 {
		switch string(action) {
		case "build-output":
			in.builds[string(path)] = keep(in.builds[string(path)], event.GetStringBytes("Output"))
		case "build-fail":
			in.builds[string(path)] = append(in.builds[string(path)], buildFailed...)
		}
		return
	}
	p := in.packages[string(name)]
	if p == nil {
		p = &goPackage{tests: map[string]*test{}, running: map[testid.ID]*test{}}
		in.packages[string(name)] = p
	}
	title := event.GetStringBytes("Test")
	if len(title) == 0 || bytes.HasPrefix(title, []byte("Benchmark")) {
		in.handlePackage(p, name, event, len(title) == 0)
		return
	}
	t := p.tests[string(title)]
	if t == nil {
		t = &test{id: testreport.ID(string(name), string(title))}
		p.tests[string(title)] = t
	}
	p.open = true
	if outcome := ending(action); outcome != "" {
		duration := int32(data.NoDuration)
		if event.Exists("Elapsed") {
			duration = testreport.Milliseconds(event.GetFloat64("Elapsed"))
		}
		in.endTest(p, t, outcome, duration)
	} else if string(action) == "run" {
		p.running[t.id], t.output = t, nil
	} else {
		t.output = keep(t.output, event.GetStringBytes("Output"))
	}
}

func ending(action []byte) data.Outcome {
	switch string(action) {
	case "pass":
		return data.TestPassed
	case "fail":
		return data.TestFailed
	case "skip":
		return data.TestSkipped
	}
	return ""
}

func (in *reading) handlePackage(p *goPackage, name []byte, event *fastjson.Value, own bool) {
	outcome := ending(event.GetStringBytes("Action"))
	if outcome == "" || !own {
		p.output = keep(p.output, event.GetStringBytes("Output"))
		p.open = p.open || string(event.GetStringBytes("Action")) == "start"
		return
	}
	if outcome == data.TestPassed {
		in.endRunning(p, data.TestPassed)
	} else {
		in.endRunning(p, data.TestFailed)
	}
	if outcome == data.TestFailed && !p.failed {
		build := string(event.GetStringBytes("FailedBuild"))
		in.problem(string(name), slices.Concat(bytes.TrimSuffix(in.builds[build], []byte(buildFailed)), p.output))
		delete(in.builds, build)
	}
	p.round++
	p.open, p.failed, p.output = false, false, nil
}

func (in *reading) problem(where string, output []byte) {
	in.report.Problems = append(in.report.Problems, testreport.Case{File: clean.Name(where), Outcome: data.TestFailed, Message: clean.Message(string(output))})
}

func (in *reading) endRunning(p *goPackage, outcome data.Outcome) {
	for _, id := range slices.Sorted(maps.Keys(p.running)) {
		in.endTest(p, p.running[id], outcome, data.NoDuration)
	}
}

func (in *reading) endTest(p *goPackage, t *test, outcome data.Outcome, durationMS int32) {
	next := testreport.Case{ID: t.id, Outcome: outcome, DurationMS: durationMS}
	if outcome == data.TestFailed {
		next.Message, p.failed = clean.Message(string(t.output)), true
	}
	// Within one round of the package, a repeat comes from -count.
	if t.failed && t.round < p.round {
		in.report.Cases[t.index].Retry(&next)
	} else {
		t.index = len(in.report.Cases)
		in.report.Cases = append(in.report.Cases, next)
	}
	t.failed, t.round, t.output = outcome == data.TestFailed, p.round, nil
	delete(p.running, t.id)
}

// keep adds a line of output, unless there is enough or it only frames the test's own.
func keep(output, line []byte) []byte {
	line = bytes.TrimLeft(line, " \t")
	if len(output) >= clean.MessageInput || testreport.FramesGoTest(line) {
		return output
	}
	return append(output, line[:min(len(line), 2*clean.MessageInput)]...)
}
