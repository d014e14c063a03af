// Package inspect shows what a harvest would read in a file or a folder.
package inspect

import (
	"errors"
	"fmt"
	"strings"

	"almanac/analyze"
	"almanac/analyze/headroom"
	"almanac/cmd/almanac/internal/console"
	"almanac/data"
	"almanac/harvest"
	"almanac/harvest/artifact"
	"almanac/harvest/testreport"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/words"
)

// listed is how many missed tests of one report are shown, and how many failures outside any test.
const listed = 20

// Reading is what was read in one file. As JSON, it is one line of `inspect --json`.
type Reading struct {
	File   string `json:"file"`
	Format string `json:"format"`
	testreport.Counts
	Incomplete bool `json:"incomplete"`
	// Problems counts the failures outside any test.
	Problems int `json:"problems"`
	// HidesRetries names the report's producer, if that can show a retried pass as a plain one.
	HidesRetries string            `json:"hides_retries,omitzero"`
	Summary      *headroom.Summary `json:"summary,omitzero"`
	Measurement  *data.Measurement `json:"measurement,omitzero"`
	// Log is nil unless the file is a job's log.
	*Log
	// Lines says the same for people. The first is the headline.
	Lines []string `json:"-"`
}

// Run prints what is in each path. A path that cannot be read does not keep the others from being shown.
func Run(out console.Console, cfg *config.Config, paths []string, asJSON bool) error {
	var failures []error
	for _, path := range paths {
		readings, err := Path(path, cfg)
		failures = append(failures, err)
		for _, reading := range readings {
			if asJSON {
				failures = append(failures, analyze.WriteJSON(out.Stdout, reading, false))
			} else {
				out.Printf("%s: %s, %s", reading.File, reading.Format, strings.Join(reading.Lines, "\n  "))
			}
		}
	}
	return errors.Join(failures...)
}

// Path reads a file, an archive or a folder. If only some of it is unreadable, it returns the rest with the error.
func Path(path string, cfg *config.Config) ([]Reading, error) {
	log, err := readLog(path, cfg.Failures.LogRules())
	if err != nil {
		return nil, err
	}
	if log != nil {
		return []Reading{*log}, nil
	}
	contents, err := artifact.ReadPath(path, harvest.Repeats(&cfg.Harvest, path))
	if err != nil && (contents == nil || contents.Empty()) {
		return nil, err
	}
	if contents.Empty() {
		return nil, fmt.Errorf(
			"%s has no test report or headroom series; almanac reads "+
				"JUnit XML, go test -json, CTRF, TRX, NUnit 3 XML and xUnit.net XML", path)
	}
	readings := collect.Map(contents.Reports, readReport)
	if contents.Traces != nil {
		readings = append(readings, readBundle(path, contents.Traces, &cfg.Headroom))
	}
	for _, measurement := range contents.Measurements {
		readings = append(readings, readMeasurement(path, measurement))
	}
	if unreadable := unreadableFiles(contents); len(unreadable) > 0 {
		return readings, fmt.Errorf(
			"%s cannot be read: %s",
			words.Count(len(unreadable), "file"),
			words.List(unreadable, 3),
		)
	}
	return readings, nil
}

// unreadableFiles is the damage that no Reading shows. Damage ends with one entry for each incomplete report.
func unreadableFiles(contents *artifact.Contents) []string {
	incomplete := collect.Count(contents.Reports, func(f artifact.File) bool { return f.Incomplete != "" })
	if len(contents.Damage) <= incomplete {
		return nil
	}
	return contents.Damage[:len(contents.Damage)-incomplete]
}

func readMeasurement(path string, m data.Measurement) Reading {
	return Reading{
		File:        path,
		Format:      "measurements",
		Measurement: &m,
		Lines:       []string{fmt.Sprintf("job %s peaked at %d bytes", m.Job, m.PeakBytes)},
	}
}

func readReport(f artifact.File) Reading {
	r := Reading{File: f.Name, Format: f.Format, Incomplete: f.Incomplete != "", Problems: len(f.Problems)}
	r.Add(f.Cases)
	r.say("%s: %d passed, %d flaky, %d failed, %d skipped; %s",
		words.Count(r.Tests, "test"), r.Passed, r.Flaky, r.Failed, r.Skipped, words.Count(r.Retries, "retry"))

	missed := collect.Filter(f.Cases, func(c testreport.Case) bool { return c.Missed() })
	for _, c := range collect.First(missed, listed) {
		r.say("%-6s %s", c.Outcome, withFirstLine(string(c.ID), c.Message))
	}
	for _, problem := range collect.First(f.Problems, listed) {
		r.say("failed outside any test, in %s", withFirstLine(problem.File, problem.Message))
	}
	if r.Incomplete {
		r.say("incomplete: %s", f.Incomplete)
	}
	if f.HidesRetries != "" && r.Retries == 0 { // a report that shows a retry evidently does not hide them
		r.HidesRetries = f.HidesRetries
		r.say("%s reports can show a retried pass as a plain pass; see docs/formats.md", f.HidesRetries)
	}
	return r
}

func (r *Reading) say(format string, args ...any) {
	r.Lines = append(r.Lines, fmt.Sprintf(format, args...))
}

// withFirstLine follows a subject with the first line of its message, if that says anything.
func withFirstLine(subject, message string) string {
	line := words.FirstLine(message)
	if line == "" {
		return subject
	}
	return subject + ": " + strings.TrimSuffix(line, ": ")
}
