// Package ctrf reads the Common Test Report Format.
package ctrf

import (
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"almanac/harvest/testreport"
)

// reading is the state of one report's reading.
type reading struct {
	*jsontext.Decoder
	scopes scopes
}

// Parse reads one report. A file that is cut off gives its closed tests.
func Parse(r io.Reader) (*testreport.Report, error) {
	source := &valueLimit{source: r}
	in := &reading{
		Decoder: jsontext.NewDecoder(source, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)),
		scopes:  scopes{byBrowser: map[string]*testreport.Scope{}},
	}
	source.decoder = in.Decoder
	if !in.enter("results") || !in.enter("tests") || in.PeekKind() != '[' {
		return nil, in.whyNoTests()
	}
	report := testreport.New(testreport.CTRF)
	err := in.readTests(report)
	if errors.Is(err, testreport.ErrLimit) {
		return nil, err
	}
	if err != nil {
		report.Incomplete = fmt.Sprintf("the JSON is cut off or broken after %d tests: %v", len(report.Cases), err)
	}
	testreport.TellApart(report.Cases)
	return report, nil
}

// enter moves to the value of a member of the object that comes next, and reports whether there is one.
// If it passes the report's tool on the way, it notes its name.
func (in *reading) enter(member string) bool {
	open, err := in.ReadToken()
	if err != nil || open.Kind() != '{' {
		return false
	}
	for in.PeekKind() == '"' {
		name, err := in.ReadToken()
		if err != nil {
			return false
		}
		switch name.String() {
		case member:
			return true
		case "tool":
			err = in.readTool()
		default:
			err = in.SkipValue()
		}
		if err != nil {
			return false
		}
	}
	return false
}

func (in *reading) readTool() error {
	if in.PeekKind() != '{' {
		return in.SkipValue()
	}
	var tool struct {
		Name loose `json:"name"`
	}
	err := json.UnmarshalDecode(in.Decoder, &tool)
	in.scopes.tool = string(tool.Name)
	return err
}

// whyNoTests tells a broken report from a file of another kind, by whether the decoder can go on.
func (in *reading) whyNoTests() error {
	_, err := in.ReadToken()
	switch {
	case errors.Is(err, testreport.ErrLimit):
		return err
	case err != nil && !errors.Is(err, io.EOF):
		return fmt.Errorf("the JSON is cut off or broken before its tests: %w", err)
	}
	return testreport.ErrNotReport
}

// readTests reads the list of tests, and then the rest of the document to see that it is whole.
func (in *reading) readTests(report *testreport.Report) error {
	if _, err := in.ReadToken(); err != nil {
		return err
	}
	var t test // declared here so that it is allocated once
	for in.PeekKind() != ']' {
		t = test{}
		if err := json.UnmarshalDecode(in.Decoder, &t); err != nil {
			return err
		}
		c, err := t.execution()
		if err != nil {
			return err
		}
		c.Scope = in.scopes.of(&t, report)
		if err := report.Add(c); err != nil {
			return err
		}
	}
	for in.StackDepth() > 0 {
		if _, err := in.ReadToken(); err != nil {
			return err
		}
	}
	return nil
}

// valueLimit refuses to fill a decoder's buffer with one value that is longer than testreport.MaxToken.
type valueLimit struct {
	source  io.Reader
	decoder *jsontext.Decoder
	read    int64
}

func (l *valueLimit) Read(p []byte) (int, error) {
	if l.read-l.decoder.InputOffset() > testreport.MaxToken {
		return 0, fmt.Errorf("%w: a value is longer than %d MiB", testreport.ErrLimit, testreport.MaxToken>>20)
	}
	n, err := l.source.Read(p)
	l.read += int64(n)
	return n, err
}
