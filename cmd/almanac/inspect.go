package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"almanac/analyze"
	"almanac/analyze/headroom"
	"almanac/analyze/stats"
	"almanac/data"
	"almanac/harvest"
	"almanac/harvest/artifact"
	"almanac/harvest/testreport"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/words"
)

// inspection is one line of `inspect --json`.
type inspection struct {
	File   string `json:"file"`
	Format string `json:"format"`
	testreport.Counts
	Incomplete   bool              `json:"incomplete"`
	Problems     int               `json:"problems"`
	HidesRetries string            `json:"hides_retries,omitzero"`
	Summary      *headroom.Summary `json:"summary,omitzero"`
	Measurement  *data.Measurement `json:"measurement,omitzero"`
	details      []string
}

func (a *app) inspectCommand() *cobra.Command {
	var asJSON bool
	c := &cobra.Command{
		Use: "inspect FILE...", Short: "Show what almanac reads in a report, a bundle or a folder", Args: arguments(1, -1),
		Example: "  almanac inspect junit.xml\n  almanac inspect --json build/test-results bundle.zip",
		RunE: a.configured(func(_ *cobra.Command, cfg *config.Config, paths []string) error {
			var failures []error
			for _, path := range paths {
				found, err := inspect(path, cfg)
				failures = append(failures, err)
				for _, i := range found {
					if asJSON {
						failures = append(failures, analyze.WriteJSON(a.stdout, i, false))
					} else {
						a.printf("%s: %s, %s", i.File, i.Format, strings.Join(i.details, "\n  "))
					}
				}
			}
			return errors.Join(failures...)
		}),
	}
	c.Flags().BoolVar(&asJSON, "json", false, "print one JSON object for each file")
	return c
}

func inspect(path string, cfg *config.Config) ([]inspection, error) {
	contents, err := artifact.ReadPath(path, harvest.Repeats(&cfg.Harvest, path))
	if contents == nil || contents.Empty() && err != nil {
		return nil, err
	}
	if contents.Empty() {
		return nil, fmt.Errorf("%s has no test report or headroom series; almanac reads JUnit XML, go test -json, CTRF and TRX", path)
	}
	var found []inspection
	for _, f := range contents.Reports {
		found = append(found, inspectReport(f))
	}
	if t := contents.Traces; t != nil {
		s := headroom.Measure(t, cfg.Headroom.CensusLimit)
		s.Judge(&cfg.Headroom)
		i := inspection{File: path, Format: "headroom", Summary: s, Incomplete: t.Bundle.Series != data.FileRead || s.Series.UnparseableLines > 0}
		i.details = []string{fmt.Sprintf("%s in %s, census %s", words.Count(s.Series.SamplesUsable, "sample"), words.Count(s.Series.TotalLines, "line"), s.Census.State)}
		if s.Verdict.P90 != nil {
			i.details = append(i.details, fmt.Sprintf("cluster-wide p90 %.3f, %s", *s.Verdict.P90, *s.Verdict.Band))
		}
		found = append(found, i)
	}
	for _, m := range contents.Measurements {
		found = append(found, inspection{File: path, Format: "measurements", Measurement: &m, details: []string{fmt.Sprintf("job %s peaked at %d bytes", m.Job, m.PeakBytes)}})
	}
	if unread := len(contents.Damage) - countIncomplete(contents.Reports); unread > 0 {
		return found, fmt.Errorf("%s cannot be read: %s", words.Count(unread, "file"), words.List(contents.Damage[:unread], 3))
	}
	return found, nil
}

func countIncomplete(reports []artifact.File) int {
	n := 0
	for _, f := range reports {
		n += stats.One(f.Incomplete != "")
	}
	return n
}

const inspectedMisses = 20

func inspectReport(f artifact.File) inspection {
	i := inspection{File: f.Name, Format: f.Format, Incomplete: f.Incomplete != "", Problems: len(f.Problems)}
	i.Add(f.Cases)
	i.details = []string{fmt.Sprintf("%s: %d passed, %d flaky, %d failed, %d skipped; %s", words.Count(i.Tests, "test"), i.Passed, i.Flaky, i.Failed, i.Skipped, words.Count(i.Retries, "retry"))}
	firstLine := func(message string) string { return strings.TrimSuffix(": "+strings.SplitN(message, "\n", 2)[0], ": ") }
	for _, c := range f.Cases {
		if c.Missed() && len(i.details) <= inspectedMisses {
			i.details = append(i.details, fmt.Sprintf("%-6s %s%s", c.Outcome, c.ID, firstLine(c.Message)))
		}
	}
	for _, p := range collect.First(f.Problems, inspectedMisses) {
		i.details = append(i.details, "failed outside any test, in "+p.File+firstLine(p.Message))
	}
	if i.Incomplete {
		i.details = append(i.details, "incomplete: "+f.Incomplete)
	}
	if f.HidesRetries != "" && i.Retries == 0 {
		i.HidesRetries = f.HidesRetries
		i.details = append(i.details, f.HidesRetries+" reports can show a retried pass as a plain pass; see docs/formats.md")
	}
	return i
}
