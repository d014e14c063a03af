// Package ctrf reads the Common Test Report Format.
package ctrf

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"almanac/data"
	"almanac/harvest/testreport"
	"almanac/internal/clean"
)

// loose is a field that producers write with different types. A bad one never loses the test.
type loose string

func (l *loose) UnmarshalJSON(raw []byte) error {
	switch raw[0] {
	case '"':
		text, _ := jsontext.AppendUnquote(nil, raw) // it replaces bad UTF-8, and says so
		*l = loose(text)
	case '[':
		var parts []string
		if json.Unmarshal(raw, &parts, jsontext.AllowInvalidUTF8(true)) == nil {
			*l = loose(strings.Join(parts, " > "))
		}
	case 'n', '{':
	default:
		*l = loose(raw)
	}
	return nil
}

type try struct {
	Status  loose `json:"status"`
	Message loose `json:"message"`
	Trace   loose `json:"trace"`
}

type test struct {
	try
	Name     loose `json:"name"`
	Suite    loose `json:"suite"`
	File     loose `json:"filePath"`
	Duration loose `json:"duration"`
	Retries  loose `json:"retries"`
	Flaky    loose `json:"flaky"`
	Attempts []try `json:"retryAttempts"`
}

// Parse reads one report. A file that is cut off gives its closed tests.
func Parse(r io.Reader) (*testreport.Report, error) {
	in := jsontext.NewDecoder(r, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if !enter(in, "results") || !enter(in, "tests") || in.PeekKind() != '[' {
		if _, err := in.ReadToken(); errors.Is(err, testreport.ErrLimit) {
			return nil, err
		} else if err != nil && !errors.Is(err, io.EOF) {
			return nil, fmt.Errorf("the JSON is cut off or broken before its tests: %w", err)
		}
		return nil, testreport.ErrNotReport
	}
	report := &testreport.Report{Format: "ctrf"}
	_, err := in.ReadToken()
	for err == nil && in.PeekKind() != ']' {
		if len(report.Cases) >= testreport.MaxCases {
			return nil, testreport.ErrTooManyCases
		}
		var t test
		if err = json.UnmarshalDecode(in, &t); err == nil {
			var c testreport.Case
			c, err = t.execution()
			if err == nil {
				report.Cases = append(report.Cases, c)
			}
		}
	}
	for err == nil && in.StackDepth() > 0 {
		_, err = in.ReadToken()
	}
	if errors.Is(err, testreport.ErrLimit) {
		return nil, err
	} else if err != nil {
		report.Incomplete = fmt.Sprintf("the JSON is cut off or broken after %d tests: %v", len(report.Cases), err)
	}
	return report, nil
}

// enter moves to the value of a member of the object that comes next.
func enter(in *jsontext.Decoder, member string) bool {
	if open, err := in.ReadToken(); err != nil || open.Kind() != '{' {
		return false
	}
	for in.PeekKind() == '"' {
		name, err := in.ReadToken()
		if err != nil {
			return false
		}
		if name.String() == member {
			return true
		}
		if in.SkipValue() != nil {
			return false
		}
	}
	return false
}

func (t *test) execution() (testreport.Case, error) {
	c := testreport.Case{ID: testreport.ID(string(t.Suite), string(t.Name)), File: clean.Name(string(t.File)), DurationMS: data.NoDuration}
	if ms, err := strconv.ParseFloat(string(t.Duration), 64); err == nil {
		c.DurationMS = testreport.Milliseconds(ms / 1000)
	}
	first := t.try
	for _, attempt := range t.Attempts {
		if strings.EqualFold(string(attempt.Status), "failed") {
			if c.Retries++; c.Retries == 1 && attempt.Message+attempt.Trace != "" {
				first = attempt
			}
		}
	}
	if retries, err := strconv.ParseFloat(string(t.Retries), 64); err == nil && retries >= 0 && retries < 1e6 {
		c.Retries = int32(retries)
	}
	switch status := strings.ToLower(strings.TrimSpace(string(t.Status))); status {
	case "passed":
		c.Outcome = data.TestPassed
		if c.Retries > 0 || t.Flaky == "true" {
			c.Outcome, c.Retries = data.TestFlaky, max(c.Retries, 1)
		}
	case "failed":
		c.Outcome = data.TestFailed
	case "skipped", "pending", "other":
		c.Outcome = data.TestSkipped
	default:
		return c, fmt.Errorf("%s has the status %q, which CTRF does not define", c.ID, clean.Cut(clean.Name(status), 40))
	}
	if c.Missed() {
		c.Message = clean.Message(string(cmp.Or(first.Message, first.Trace)))
	}
	return c, nil
}
