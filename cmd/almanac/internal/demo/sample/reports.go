package sample

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"strings"

	"almanac/data"
)

// Test is one planted execution.
type Test struct {
	ID      string       // classname::name
	Outcome data.Outcome // passed, if empty
	Seconds float64
	Message string
}

func (t Test) failed() bool {
	return t.Outcome == data.TestFailed
}

// junitElements has the child element that marks each outcome but a pass.
var junitElements = map[data.Outcome]string{
	data.TestFlaky:   "flakyFailure",
	data.TestFailed:  "failure",
	data.TestSkipped: "skipped",
}

// JUnit writes tests as Maven Surefire does, with retries as child elements.
func JUnit(tests []Test) []byte {
	var xml bytes.Buffer
	xml.WriteString(`<?xml version="1.0" encoding="UTF-8"?>` + "\n")
	xml.WriteString(`<testsuite name="synthetic">` + "\n")
	for _, t := range tests {
		class, name, _ := strings.Cut(html.EscapeString(t.ID), "::")
		fmt.Fprintf(&xml, `<testcase classname="%s" name="%s" time="%.3f"`, class, name, t.Seconds)
		if element, found := junitElements[t.Outcome]; found {
			fmt.Fprintf(&xml, `><%s message="%s"/></testcase>`+"\n", element, html.EscapeString(t.Message))
		} else {
			xml.WriteString("/>\n")
		}
	}
	xml.WriteString("</testsuite>\n")
	return xml.Bytes()
}

type goTestEvent struct {
	Action  string
	Package string
	Test    string  `json:",omitempty"`
	Output  string  `json:",omitempty"`
	Elapsed float64 `json:",omitempty"`
}

// goTest writes the tests of one package as `go test -json` does.
func goTest(pkg string, tests []Test) []byte {
	var stream bytes.Buffer
	encoder := json.NewEncoder(&stream)
	emit := func(event goTestEvent) {
		event.Package = pkg
		_ = encoder.Encode(event) // writing to memory cannot fail
	}
	packageAction := "pass"
	for _, t := range tests {
		_, name, _ := strings.Cut(t.ID, "::")
		emit(goTestEvent{Action: "run", Test: name})
		action := "pass"
		if t.failed() {
			action = "fail"
			packageAction = "fail"
			emit(goTestEvent{Action: "output", Test: name, Output: t.Message + "\n"})
		}
		emit(goTestEvent{Action: action, Test: name, Elapsed: t.Seconds})
	}
	emit(goTestEvent{Action: packageAction})
	return stream.Bytes()
}
