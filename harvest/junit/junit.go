// Package junit reads JUnit XML in the dialects of docs/formats.md.
package junit

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"almanac/data"
	"almanac/harvest/testreport"
	"almanac/harvest/xmlscan"
	"almanac/internal/clean"
	"almanac/internal/testid"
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

// maxCachedNames bounds the cache where test names change in every run.
const maxCachedNames = 200_000

// Parser reads reports one after another. It remembers test names, which repeat from run to run.
type Parser struct {
	names map[string]*name
	key   []byte
	cases int // in the last report, as a guess for the next
}

type name struct {
	id    testid.ID
	file  string
	named bool
	last  sighting
}

// sighting is the latest execution of a name in a suite.
type sighting struct {
	suite  *suite
	index  int
	failed bool // its last record
}

type suite struct {
	name    string
	repeats Repeats
	closed  bool
	// displaced holds sightings that one in a nested suite pushed out of name.last.
	displaced map[*name]sighting
}

// record is one testcase element.
type record struct {
	name                             *name
	durationMS, retries              int32
	failed, flaky, skipped, teardown bool
	message                          []byte
}

type reading struct {
	*Parser
	report   testreport.Report
	repeats  Repeats
	suites   []*suite
	depth    int
	messages int

	inCase      bool
	caseDepth   int
	record      record
	inFailure   bool // the first of a record, or one outside any test
	failDepth   int
	failSummary string
}

// Parse reads one report. A file that is cut off gives its closed test cases.
func (p *Parser) Parse(r io.Reader, repeats Repeats) (*testreport.Report, error) {
	if p.names == nil || len(p.names) > maxCachedNames {
		p.names = map[string]*name{}
	}
	in := &reading{Parser: p, repeats: repeats, suites: []*suite{{}}}
	in.report = testreport.Report{Format: "junit", Cases: make([]testreport.Case, 0, min(p.cases, 4096))}
	err := xmlscan.Walk(r, in)
	for _, s := range in.suites {
		s.closed = true
	}
	if errors.Is(err, xmlscan.ErrMalformed) {
		in.report.Incomplete = err.Error()
	} else if err != nil {
		return nil, err
	}
	p.cases = len(in.report.Cases)
	return &in.report, nil
}

func (in *reading) Start(element []byte, attributes xmlscan.Attributes) error {
	if in.depth++; in.depth == 1 {
		in.recognise(attributes)
	}
	switch {
	case in.inCase:
		if in.depth == in.caseDepth+1 {
			in.startChild(element, attributes)
		}
	case string(element) == "testcase":
		if len(in.report.Cases) >= testreport.MaxCases {
			return testreport.ErrTooManyCases
		}
		in.startCase(attributes)
	case string(element) == "testsuite":
		s := &suite{name: attributes.Get("name"), repeats: in.repeats}
		if s.name == "pytest" && s.repeats == ByProducer {
			s.repeats = Retries
		}
		in.suites = append(in.suites, s)
	case !in.inFailure && (string(element) == "error" || string(element) == "failure"):
		in.record.message = in.record.message[:0]
		in.startFailure(attributes)
	}
	return nil
}

// recognise tells the producer from the root element.
func (in *reading) recognise(root xmlscan.Attributes) {
	repeats := ByProducer
	switch name := root.Get("name"); name {
	case "jest tests", "vitest tests", "Mocha Tests":
		repeats = Separate
		in.report.HidesRetries, _, _ = strings.Cut(strings.ToLower(name), " ")
	case "pytest tests":
		repeats = Retries
	case "":
		if bytes.HasPrefix(root, []byte(`id="" name=""`)) {
			in.report.HidesRetries = "playwright"
		}
	}
	if in.repeats == ByProducer {
		in.repeats = repeats
	}
	in.suites[0].repeats = in.repeats
}

func (in *reading) startCase(attributes xmlscan.Attributes) {
	in.inCase, in.caseDepth = true, in.depth
	in.record = record{durationMS: data.NoDuration, message: in.record.message[:0]}
	var class, title, file []byte
	var run bool
	for key, value := attributes.Next(); key != nil; key, value = attributes.Next() {
		switch string(key) {
		case "classname":
			class = value
		case "name":
			title = value
		case "file":
			file = value
		case "time":
			in.record.durationMS = milliseconds(value)
		case "status", "result":
			switch strings.ToLower(string(value)) {
			case "fail", "failed", "error", "errored":
				in.record.failed = in.record.failed || string(key) == "status"
			case "disabled", "notrun", "skipped", "suppressed":
				in.record.skipped = true
			case "run":
				run = true
			}
		}
	}
	if run && bytes.Equal(class, title) {
		in.report.HidesRetries = "ctest"
	}
	in.record.name = in.lookUp(class, title, file)
}

func (p *Parser) lookUp(class, title, file []byte) *name {
	p.key = append(append(append(append(append(p.key[:0], class...), 0), title...), 0), file...)
	n := p.names[string(p.key)]
	if n == nil {
		n = &name{id: testreport.ID(xmlscan.Unescape(class), xmlscan.Unescape(title)), file: clean.Name(xmlscan.Unescape(file)), named: len(title) > 0}
		p.names[string(p.key)] = n
	}
	return n
}

func (in *reading) startChild(element []byte, attributes xmlscan.Attributes) {
	r := &in.record
	first := !r.failed && !r.flaky
	switch string(element) {
	case "flakyFailure", "flakyError":
		r.flaky = true
		r.retries++
	case "rerunFailure", "rerunError":
		r.failed = true
		r.retries++
	case "failure":
		r.failed = true
	case "error":
		r.failed = true
		r.teardown = first && bytes.HasPrefix(attributes.Raw("message"), []byte("failed on teardown"))
	case "skipped":
		r.skipped = true
		return
	default:
		return
	}
	if len(r.message) == 0 && in.messages < testreport.MaxMessages {
		in.messages++
		in.startFailure(attributes)
	}
}

func (in *reading) startFailure(attributes xmlscan.Attributes) {
	in.inFailure, in.failDepth, in.failSummary = true, in.depth, strings.TrimSpace(attributes.Get("message"))
}

func (in *reading) Text() *[]byte {
	if in.inFailure {
		return &in.record.message
	}
	return nil
}

func (in *reading) End(element []byte) {
	switch {
	case in.inFailure && in.depth == in.failDepth:
		in.endFailure()
	case in.inCase && in.depth == in.caseDepth:
		in.inCase = false
		in.endCase()
	case !in.inCase && string(element) == "testsuite":
		in.suites[len(in.suites)-1].closed = true
		in.suites = in.suites[:len(in.suites)-1]
	}
	in.depth--
}

func (in *reading) endFailure() {
	in.inFailure = false
	if in.failSummary == "Failed" { // as gotestsum's always is
		in.record.message = bytes.Join(slices.DeleteFunc(slices.Collect(bytes.Lines(in.record.message)), testreport.FramesGoTest), nil)
	}
	text := strings.TrimSpace(string(in.record.message))
	// Many producers repeat their summary at the top of the text.
	if summary := in.failSummary; (summary != "Failed" || text == "") && !strings.HasPrefix(text, summary) {
		text = summary + "\n" + text
	}
	in.record.message = append(in.record.message[:0], clean.Message(text)...)
	if !in.inCase {
		where := clean.Name(in.suites[len(in.suites)-1].name)
		in.report.Problems = append(in.report.Problems, testreport.Case{File: where, Outcome: data.TestFailed, Message: string(in.record.message)})
	}
}

func (r *record) outcome() data.Outcome {
	switch {
	case r.flaky:
		return data.TestFlaky
	case r.failed:
		return data.TestFailed
	case r.skipped:
		return data.TestSkipped
	}
	return data.TestPassed
}

func (in *reading) endCase() {
	r, s := &in.record, in.suites[len(in.suites)-1]
	next := testreport.Case{ID: r.name.id, File: r.name.file, Outcome: r.outcome(), Retries: r.retries, DurationMS: r.durationMS, Message: string(r.message)}
	before, repeated := r.name.sightingIn(s)
	index := before.index
	switch {
	case !repeated || !r.name.named || s.repeats == Separate || s.repeats == ByProducer && !before.failed:
		index = len(in.report.Cases)
		in.report.Cases = append(in.report.Cases, next)
	case s.repeats == Retries && before.failed && r.teardown:
		// The same try, whose teardown failed as well.
	default:
		in.report.Cases[index].Retry(&next)
	}
	r.name.see(sighting{s, index, next.Outcome == data.TestFailed})
}

func (n *name) sightingIn(s *suite) (sighting, bool) {
	if n.last.suite == s {
		return n.last, true
	}
	earlier, found := s.displaced[n]
	return earlier, found
}

func (n *name) see(latest sighting) {
	if outer := n.last.suite; outer != nil && outer != latest.suite && !outer.closed {
		if outer.displaced == nil {
			outer.displaced = map[*name]sighting{}
		}
		outer.displaced[n] = n.last
	}
	n.last = latest
}

// milliseconds reads seconds as producers write them: 1.5, 1,234.56, 0,25 or 12ms.
func milliseconds(raw []byte) int32 {
	if seconds, err := strconv.ParseFloat(string(raw), 64); err == nil {
		return testreport.Milliseconds(seconds)
	}
	text := strings.ReplaceAll(string(raw), " ", "")
	if comma := strings.LastIndexByte(text, ','); comma > strings.LastIndexByte(text, '.') {
		text = strings.ReplaceAll(text[:comma], ".", "") + "." + text[comma+1:]
	}
	text = strings.ReplaceAll(text, ",", "")
	for _, unit := range []string{"s", ""} {
		if d, err := time.ParseDuration(text + unit); err == nil {
			return testreport.Milliseconds(d.Seconds())
		}
	}
	return data.NoDuration
}
