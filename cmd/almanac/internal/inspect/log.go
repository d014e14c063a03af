package inspect

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"io"
	"os"

	"almanac/internal/clean"
	"almanac/internal/collect"
	"almanac/internal/joblog"
	"almanac/internal/testid"
)

// logStart is how much of a file tells whether it is a job's log.
const logStart = 16 << 10

// Log is what a Reading says of a job's log.
type Log struct {
	// Kind is the kind of failure, or "passed" if the log shows none.
	Kind        string      `json:"kind"`
	Label       string      `json:"label,omitzero"`
	Headline    string      `json:"headline"`
	Evidence    []string    `json:"evidence"`
	FailedTests []testid.ID `json:"failed_tests"`
	FlakyTests  []testid.ID `json:"flaky_tests"`
	// Excerpt is the text that a harvest would store.
	Excerpt string `json:"excerpt"`
}

// readLog reads a job's log, which may be compressed with gzip, as the harvest and then the analysis would. It returns
// nil for anything else, and leaves it to the reader of reports to say what is wrong with that.
func readLog(path string, rules []joblog.Rule) (*Reading, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	text := bufio.NewReaderSize(decoded(file), logStart)
	var log io.Reader = text
	if start, _ := text.Peek(logStart); viewedColumns.Match(start) {
		log = newViewedLog(text)
	} else if !joblog.IsLog(start) {
		return nil, nil
	}
	excerpt, err := joblog.Excerpt(log, rules...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return describeLog(path, excerpt, joblog.Explain(joblog.Job{Excerpt: excerpt}, rules)), nil
}

// decoded undoes gzip, and the UTF-16 in which PowerShell saves a command's output.
func decoded(file io.Reader) io.Reader {
	content := bufio.NewReader(file)
	magic, _ := content.Peek(2)
	switch string(magic) {
	case "\x1f\x8b":
		if unzipped, err := gzip.NewReader(content); err == nil {
			return unzipped
		}
	case "\xff\xfe", "\xfe\xff":
		return clean.Reader(content)
	}
	return content
}

func describeLog(path, excerpt string, e joblog.Explanation) *Reading {
	r := &Reading{File: path, Format: "log", Incomplete: e.Cut}
	r.Failed = len(e.Failed)
	r.Flaky = len(e.Flaky)
	r.Tests = r.Failed + r.Flaky
	r.Log = &Log{
		Kind:        string(e.Kind),
		Label:       e.Label,
		Headline:    e.Headline,
		Evidence:    append([]string{}, e.Evidence...),
		FailedTests: testIDs(e.Failed),
		FlakyTests:  testIDs(e.Flaky),
		Excerpt:     excerpt,
	}
	if e.Kind == joblog.Unknown {
		r.Kind = "passed"
		r.say("passed: it shows no failure")
		return r
	}
	r.say("%s: %s", e.Kind, e.Headline)
	for _, line := range e.Evidence {
		if line != e.Headline {
			r.say("| %s", line)
		}
	}
	r.sayTests("failed", e.Failed)
	r.sayTests("flaky", e.Flaky)
	if e.Cut {
		r.say("incomplete: the log names more tests than an excerpt holds")
	}
	return r
}

func (r *Reading) sayTests(outcome string, tests []joblog.TestFailure) {
	for _, test := range collect.First(tests, listed) {
		r.say("%-6s %s", outcome, withFirstLine(string(test.ID), test.Message))
	}
	if len(tests) > listed {
		r.say("%-6s and %d more", outcome, len(tests)-listed)
	}
}

// testIDs is never nil, so that JSON has a list.
func testIDs(tests []joblog.TestFailure) []testid.ID {
	ids := []testid.ID{}
	for _, test := range tests {
		ids = append(ids, test.ID)
	}
	return ids
}
