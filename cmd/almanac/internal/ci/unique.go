package ci

import (
	"fmt"
	"regexp"
	"strings"

	"almanac/analyze/unique"
	"almanac/cmd/almanac/internal/fault"
	"almanac/data"
	"almanac/harvest/artifact"
	"almanac/harvest/junit"
	"almanac/internal/clean"
	"almanac/internal/config"
	"almanac/internal/testid"
	"almanac/internal/words"
	"almanac/render/actions"
)

// Unique checks that no two jobs of one OS tier select the same test.
type Unique struct {
	Config *config.Unique
	Step   actions.Step
	// Jobs has each job as JOB@RUNS-ON=FILE.
	Jobs []string
	// BaseConfigFile is the configuration of the branch that is being merged into, or "".
	BaseConfigFile string
}

// Run is violated by an overlap that the allowlist does not cover, by a check that would prove nothing,
// and by an allowlist that has grown or has a useless entry.
func (u *Unique) Run() error {
	var jobs []unique.Job
	for _, text := range u.Jobs {
		job, err := u.readJob(text)
		if err != nil {
			return err
		}
		jobs = append(jobs, job)
	}
	growth, err := u.checkGrowth()
	if err != nil {
		return err
	}
	unique.Respell(jobs)
	result := unique.Compare(jobs, u.Config, true)
	var faults []string
	for _, overlap := range result.Overlaps {
		if overlap.Tests > 0 {
			faults = append(faults, fmt.Sprintf(
				"%s and %s both select %s: %s",
				overlap.Jobs[0],
				overlap.Jobs[1],
				words.Count(overlap.Tests, "test"),
				strings.Join(overlap.Examples, ", "),
			))
		}
	}
	for _, why := range result.Vacuous {
		faults = append(faults, "the check would prove nothing: "+why)
	}
	faults = append(faults, growth...)
	faults = append(faults, result.BadEntries...)
	finding := Finding{
		Title:    "almanac ci unique",
		Faults:   faults,
		AllClear: fmt.Sprintf("No two of the %s select the same test on one tier.", words.Count(len(jobs), "job")),
	}
	return finding.Report(u.Step)
}

// checkGrowth compares the allowlist with the base branch's.
func (u *Unique) checkGrowth() (faults []string, err error) {
	if u.BaseConfigFile == "" {
		return nil, nil
	}
	base, err := config.Load(u.BaseConfigFile)
	if err != nil {
		return nil, fault.AsUsage(err)
	}
	return unique.Growth(&base.Unique, u.Config), nil
}

var jobForm = regexp.MustCompile(`^(.+)@([^@=]+)=(.+)$`)

func (u *Unique) readJob(text string) (unique.Job, error) {
	fields := jobForm.FindStringSubmatch(text)
	if fields == nil {
		return unique.Job{}, fault.Usagef("%q is not a job; write it like unit@ubuntu-latest=tests.txt", text)
	}
	name := fields[1]
	runsOn := fields[2]
	path := fields[3]
	tier := unique.Tier(strings.Split(runsOn, ","), u.Config.Tiers)
	if tier == "" {
		return unique.Job{}, fault.Usagef("the runner %s names no OS; give it a tier under [unique.tiers]", runsOn)
	}
	tests, source, err := readSelection(path)
	if err != nil {
		return unique.Job{}, fmt.Errorf("job %s: %w", name, err)
	}
	return unique.Job{Name: name, Tier: tier, Tests: tests, Source: source}, nil
}

// selection is the tests that one job runs.
type selection map[testid.ID]unique.Test

// readSelection reads a job's test reports or, if path holds none, a listing.
func readSelection(path string) (selection, unique.Source, error) {
	contents, err := artifact.ReadPath(path, junit.ByProducer)
	if err != nil {
		return nil, unique.Reported, err
	}
	if len(contents.Damage) > 0 {
		return nil, unique.Reported, fmt.Errorf("%s, so its tests are not all known", contents.Damage[0])
	}
	if len(contents.Reports) > 0 {
		return reportedTests(contents.Reports), unique.Reported, nil
	}
	text, err := clean.ReadFile(path)
	if err != nil {
		return nil, unique.Listed, err
	}
	tests, err := parseListing(string(text))
	return tests, unique.Listed, err
}

func reportedTests(reports []artifact.File) selection {
	tests := selection{}
	for _, c := range artifact.Cases(reports) {
		if c.Outcome == data.TestSkipped {
			continue
		}
		test := unique.Test{File: c.File}
		if c.DurationMS > 0 {
			test.Seconds = float64(c.DurationMS) / 1000
		}
		tests[c.ID] = test
	}
	return tests
}
