// Package reporttest helps to test the parsers of test reports.
package reporttest

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"almanac/data"
	"almanac/harvest/testreport"
	"almanac/internal/testid"
)

// Parser is the Parse function of a format.
type Parser func(io.Reader) (*testreport.Report, error)

// Test is what an execution is expected to be.
type Test struct {
	ID      testid.ID
	Outcome data.Outcome
	Retries int32
	// Message is the first line of the first failure. It is compared only if it is set.
	Message string
	// IsProblem is set for a failure that the report lists as a test, and that is none.
	IsProblem bool
}

// Passed is a test that passed on its first try.
func Passed(id testid.ID) Test { return Test{ID: id, Outcome: data.TestPassed} }

// Failed is a test that failed on its only try.
func Failed(id testid.ID) Test { return Test{ID: id, Outcome: data.TestFailed} }

// Skipped is a test that did not run.
func Skipped(id testid.ID) Test { return Test{ID: id, Outcome: data.TestSkipped} }

// Problem is a failure outside any test.
type Problem struct {
	Where   string
	Message string // its first line
}

// Want is what a report is expected to be.
type Want struct {
	Tests        []Test
	Problems     []Problem
	HidesRetries string
	Incomplete   bool
}

// Example is an input and what is to be read in it.
type Example struct {
	Name string
	// File names a file in testdata. If it is empty, Text is the input.
	File string
	Text string
	Want Want
}

// Input is the example's file or text.
func (e Example) Input(t testing.TB) []byte {
	t.Helper()
	if e.File == "" {
		return []byte(e.Text)
	}
	content, err := os.ReadFile(filepath.Join("testdata", e.File))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// Run checks each example in a subtest.
func Run(t *testing.T, parse Parser, examples []Example) {
	t.Helper()
	for _, example := range examples {
		t.Run(example.Name, func(t *testing.T) {
			report, err := parse(bytes.NewReader(example.Input(t)))
			if err != nil {
				t.Fatal(err)
			}
			Check(t, report, example.Want)
		})
	}
}

// Check compares a report with what it is expected to be.
func Check(t *testing.T, report *testreport.Report, want Want) {
	t.Helper()
	got := Want{HidesRetries: report.HidesRetries, Incomplete: report.Incomplete != ""}
	for i, c := range report.Cases {
		test := Test{ID: c.ID, Outcome: c.Outcome, Retries: c.Retries, IsProblem: c.IsProblem()}
		if i < len(want.Tests) && want.Tests[i].Message != "" {
			test.Message = firstLine(c.Message)
		}
		got.Tests = append(got.Tests, test)
	}
	for _, p := range report.Problems {
		got.Problems = append(got.Problems, Problem{Where: p.File, Message: firstLine(p.Message)})
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the report differs (-want +got):\n%s", diff)
	}
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// Fuzz checks, starting from the examples, that whatever the parser accepts is fit to store.
func Fuzz(f *testing.F, parse Parser, examples []Example) {
	for _, example := range examples {
		f.Add(example.Input(f))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		report, err := parse(bytes.NewReader(input))
		if err != nil {
			return
		}
		for _, c := range report.Cases {
			if !IsStorable(c) {
				t.Errorf("bad case %+v", c)
			}
		}
	})
}

// IsStorable reports whether an execution has an id on one line, an outcome, valid text and possible numbers.
func IsStorable(c testreport.Case) bool {
	if c.ID == "" || strings.ContainsAny(string(c.ID), "\n\x00") || c.Outcome == "" {
		return false
	}
	return utf8.ValidString(string(c.ID)+c.File+c.Message) && c.Retries >= 0 && c.DurationMS >= data.NoDuration
}
