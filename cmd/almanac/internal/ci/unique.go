package ci

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"almanac/analyze/unique"
	"almanac/data"
	"almanac/harvest/artifact"
	"almanac/harvest/junit"
	"almanac/internal/config"
	"almanac/internal/testid"
	"almanac/internal/words"
	"almanac/render/actions"
)

// ReadListFile reads a file of one item a line.
func ReadListFile(path string) ([]string, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return ReadList(f)
}

// Selected reads the tests of a job: its reports, or a list of ids, each with any markers after a tab.
func Selected(path string) (map[testid.ID]unique.Test, error) {
	contents, err := artifact.ReadPath(path, junit.ByProducer)
	if err != nil {
		return nil, err
	}
	if len(contents.Damage) > 0 {
		return nil, fmt.Errorf("%s, so its tests are not all known", contents.Damage[0])
	}
	tests := map[testid.ID]unique.Test{}
	for _, c := range artifact.Cases(contents.Reports) {
		if c.Outcome != data.TestSkipped {
			tests[c.ID] = unique.Test{File: c.File, Seconds: float64(max(c.DurationMS, 0)) / 1000}
		}
	}
	if len(contents.Reports) > 0 {
		return tests, nil
	}
	lines, err := ReadListFile(path)
	for _, line := range lines {
		id, markers, _ := strings.Cut(line, "\t")
		tests[testid.ID(key(id))] = unique.Test{Markers: strings.FieldsFunc(markers, func(r rune) bool { return r == ',' || r == ' ' })}
	}
	return tests, err
}

// Unique is violated if two jobs of one tier select a test that the allowlist does not cover.
// base is the configuration of the branch being merged into, or nil.
func Unique(jobs []unique.Job, c, base *config.Unique, step actions.Step) error {
	finding := unique.Compare(jobs, c, true)
	var faults []string
	for _, o := range finding.Overlaps {
		if o.Tests > 0 {
			faults = append(faults, fmt.Sprintf("%s and %s both select %s: %s", o.Jobs[0], o.Jobs[1], words.Count(o.Tests, "test"), strings.Join(o.Examples, ", ")))
		}
	}
	for _, why := range finding.Vacuous {
		faults = append(faults, "the check would prove nothing: "+why)
	}
	if base != nil && (c.Ceiling > base.Ceiling || len(c.Allow) > len(base.Allow) && len(base.Allow) > 0) {
		faults = append(faults, fmt.Sprintf("the allowlist may only shrink, but went from %d of %d entries to %d of %d", len(base.Allow), base.Ceiling, len(c.Allow), c.Ceiling))
	}
	return report(step, "almanac ci unique", slices.Concat(faults, finding.BadEntries), fmt.Sprintf("No two of the %s select the same test on one tier.", words.Count(len(jobs), "job")))
}
