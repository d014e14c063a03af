package junit

import (
	"bytes"
	"strings"

	"almanac/data"
	"almanac/harvest/testreport"
	"almanac/harvest/xmlscan"
	"almanac/internal/clean"
)

// record is one testcase element.
type record struct {
	depth      int // 0 once it has ended
	name       *name
	durationMS int32
	message    string

	failed      bool  // by its status or a child
	skipped     bool  // the same
	excused     bool  // its failure is the runner's way of writing a skip
	failures    int32 // its failure and error children
	retries     int32
	flakyChild  bool // it has a flakyFailure or a flakyError
	markedFlaky bool // it passed in the end, so that its failures are of earlier tries

	failedInTeardown bool // pytest: its only failure came after the test
	standIn          bool // see testreport.Case
	inTimeline       bool // Ginkgo: the log of its steps is being read
	hasTimeline      bool
}

func (r *record) isOpen() bool {
	return r.depth > 0
}

func (in *reading) startCase(attributes xmlscan.Attributes) {
	in.record = record{depth: in.depth, durationMS: data.NoDuration}
	r := &in.record
	var class, title, file []byte
	status := ""
	for key, value := attributes.Next(); key != nil; key, value = attributes.Next() {
		switch string(key) {
		case "classname":
			class = value
		case "name":
			title = value
		case "file":
			file = value
		case "time":
			r.durationMS = testreport.ParseSeconds(value)
		case "status":
			status = strings.ToLower(string(value))
		case "result":
			r.skipped = meansSkipped(strings.ToLower(string(value)))
		case "flaky":
			r.markedFlaky = bytes.EqualFold(value, []byte("true"))
		}
	}
	r.skipped = r.skipped || meansSkipped(status)
	if meansFailed(status) {
		r.failed = true
		r.markedFlaky = false
	}
	isOwnClass := bytes.Equal(class, title)
	if isOwnClass && status == "run" {
		in.report.HidesRetries = "ctest"
	}
	// Vitest names a case after its file when the file could not be loaded.
	r.standIn = isOwnClass && in.producer == vitest
	in.recogniseClass(class)
	r.name = in.names.lookUp(class, title, file)
}

func meansFailed(status string) bool {
	return status == "fail" || status == "failed" || status == "error" || status == "errored"
}

func meansSkipped(status string) bool {
	return status == "disabled" || status == "notrun" || status == "skipped" || status == "suppressed"
}

func (in *reading) startChild(element []byte, attributes xmlscan.Attributes) {
	r := &in.record
	switch string(element) {
	case "flakyFailure", "flakyError":
		r.flakyChild = true
		r.retries++
	case "rerunFailure", "rerunError":
		r.failed = true
		r.retries++
	case "failure":
		r.failed = true
		r.failures++
	case "error":
		r.readError(attributes)
	case "skipped":
		r.skipped = true
		// node:test lets a test that is marked as still to do fail.
		r.excused = in.producer == nodeTest && string(attributes.Raw("type")) == "todo"
		return
	case "system-err":
		r.inTimeline = in.producer == ginkgo
		return
	default:
		return
	}
	if r.message == "" && in.wantsMessage() {
		in.failure.open(in.depth, attributes)
	}
}

func (r *record) readError(attributes xmlscan.Attributes) {
	summary := attributes.Raw("message")
	isFirst := !r.failed && !r.flakyChild
	r.failedInTeardown = isFirst && bytes.HasPrefix(summary, []byte("failed on teardown"))
	if string(summary) == "collection failure" { // pytest could not import a module
		r.standIn = true
	}
	if string(attributes.Raw("type")) == "org.testng.SkipException" {
		r.excused = true
	}
	r.failed = true
	r.failures++
}

// wantsMessage counts one more failure's text against the report's allowance, and reports whether there was room.
func (in *reading) wantsMessage() bool {
	in.messages++
	return in.messages <= testreport.MaxMessages
}

func (r *record) outcome() data.Outcome {
	switch {
	case r.flakyChild:
		return data.TestFlaky
	case r.excused || r.skipped && !r.failed:
		return data.TestSkipped
	case r.markedFlaky:
		return data.TestFlaky
	case r.failed:
		return data.TestFailed
	}
	return data.TestPassed
}

// execution is what the record says by itself.
func (r *record) execution() testreport.Case {
	c := testreport.Case{
		ID:         r.name.id,
		File:       r.name.group.cleanedFile,
		Outcome:    r.outcome(),
		Retries:    r.retries,
		DurationMS: r.durationMS,
		Written:    r.name.written,
		StandIn:    r.name.standIn || r.standIn,
	}
	if c.Outcome == data.TestFlaky && !r.flakyChild {
		c.Retries = max(r.retries+r.failures, 1)
	}
	if c.Missed() {
		c.Message = r.message
	}
	return c
}

// failure gathers the text of a failure or error element.
type failure struct {
	depth   int // 0 once it has ended
	summary string
	text    []byte
}

func (f *failure) isOpen() bool {
	return f.depth > 0
}

func (f *failure) open(depth int, attributes xmlscan.Attributes) {
	f.depth = depth
	f.summary = strings.TrimSpace(attributes.Get("message"))
	f.text = f.text[:0]
}

// close gives the summary and the text as one cleaned message.
func (f *failure) close() string {
	const gotestsumSummary = "Failed"
	f.depth = 0
	if f.summary == gotestsumSummary {
		if output := clean.Message(withoutGoFrames(f.text)); output != "" {
			return output
		}
		return f.summary
	}
	text := strings.TrimSpace(string(f.text))
	// Many producers repeat their summary at the top of the text.
	if !strings.HasPrefix(text, f.summary) {
		text = f.summary + "\n" + text
	}
	return clean.Message(text)
}

func withoutGoFrames(output []byte) string {
	var kept strings.Builder
	for line := range bytes.Lines(output) {
		if !testreport.FramesGoTest(line) {
			kept.Write(line)
		}
	}
	return kept.String()
}
