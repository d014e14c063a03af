package ci

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"almanac/analyze/flakes"
	"almanac/analyze/history"
	"almanac/cmd/almanac/internal/fault"
	"almanac/data"
	"almanac/harvest"
	"almanac/harvest/artifact"
	"almanac/harvest/testreport"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/testid"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render/actions"
	"almanac/render/md"
)

const (
	testsTitle = "almanac ci tests"
	// Once this many misses are listed, no more warnings are. Errors go on up to a second limit.
	listedWarnings = 50
	listedErrors   = 100
)

// Tests judges the test reports of the running job.
type Tests struct {
	Config *config.Config
	Step   actions.Step
	Files  []string
	// History is the path or address of the last report.json, or "".
	History string
	Now     utc.Time
}

// missKind is how a test missed, and so what that does to the job.
type missKind int

const (
	// failed makes the job red.
	failed missKind = iota
	// flakyBlocking is a pass on a retry that fails the job all the same.
	flakyBlocking
	// flakyAllowed is a pass on a retry that only makes the job yellow.
	flakyAllowed
)

// miss is a test that did not pass at its first try, or a failure that is no test's.
type miss struct {
	kind missKind
	test testid.ID // "" if it is no test's
	text string
}

// Run is violated by a failure, and by a flaky pass of a test that may not be retried.
func (t *Tests) Run(ctx context.Context) error {
	cases, misses, err := t.readReports()
	if err != nil {
		return err
	}
	if len(cases) == 0 && len(misses) == 0 {
		return fmt.Errorf(
			"there are no test results in %s; check the path with `almanac inspect`",
			words.List(t.Files, 3),
		)
	}
	inBreach, err := readBreaches(ctx, t.History)
	if err != nil {
		t.Step.Annotate(
			actions.Warning,
			testsTitle,
			"History is missing, so only expired allowlist entries block: %v",
			err,
		)
	}
	misses = append(misses, t.missesAmong(cases, inBreach)...)
	return t.report(len(cases), misses)
}

// readReports also returns what went wrong outside any test, a damaged report included.
func (t *Tests) readReports() ([]testreport.Case, []miss, error) {
	var reports []artifact.File
	var misses []miss
	for _, path := range t.Files {
		contents, err := artifact.ReadPath(path, harvest.Repeats(&t.Config.Harvest, path))
		if err != nil {
			return nil, nil, err
		}
		reports = append(reports, contents.Reports...)
		for _, damage := range contents.Damage {
			misses = append(misses, miss{kind: failed, text: damage})
		}
	}
	for _, report := range reports {
		for _, problem := range report.Problems {
			text := problem.File + " failed outside any test: " + problem.Message
			misses = append(misses, miss{kind: failed, text: text})
		}
	}
	return artifact.Cases(reports), misses, nil
}

func (t *Tests) missesAmong(cases []testreport.Case, inBreach map[testid.ID]bool) []miss {
	allowlist := flakes.Entries(&t.Config.Flakes)
	var misses []miss
	for _, c := range cases {
		if c.Outcome == data.TestFailed {
			misses = append(misses, miss{kind: failed, test: c.ID, text: "failed. " + c.Message})
		}
		if c.Outcome == data.TestFlaky {
			misses = append(misses, t.flakyPass(c.ID, allowlist, inBreach[c.ID]))
		}
	}
	return misses
}

func (t *Tests) flakyPass(test testid.ID, allowlist map[testid.ID]*config.Retry, inBreach bool) miss {
	entry := testid.Lookup(allowlist, test)
	if why := flakes.Blocks(entry, inBreach, t.Now, &t.Config.Flakes); why != "" {
		return miss{kind: flakyBlocking, test: test, text: "passed only on a retry, which blocks because " + why + "."}
	}
	if entry == nil && len(allowlist) > 0 {
		return miss{kind: flakyAllowed, test: test, text: "passed only on a retry, and is not on the allowlist."}
	}
	return miss{kind: flakyAllowed, test: test, text: "passed only on a retry."}
}

func (t *Tests) report(tests int, misses []miss) error {
	count := func(kind missKind) int {
		return collect.Count(misses, func(m miss) bool { return m.kind == kind })
	}
	failures := count(failed)
	blocking := count(flakyBlocking)
	flaky := blocking + count(flakyAllowed)
	colour := history.ColourOfTests(failures, flaky)

	lines := t.annotate(misses)
	headline := fmt.Sprintf("%s: %s, %d failed, %d passed on a retry, %d of those blocking",
		colour, words.Count(tests, "test"), failures, flaky, blocking)
	t.Step.Printf("%s", headline)
	t.Step.Summary("### Tests are " + headline + "\n\n" + strings.Join(lines, "\n"))
	err := t.Step.Output(
		"colour", string(colour),
		"flaky", strconv.Itoa(flaky),
		"failed", strconv.Itoa(failures),
		"blocking", strconv.Itoa(blocking),
	)
	if err != nil {
		return err
	}
	if failures > 0 || blocking > 0 {
		return fault.Violationf(
			"%s and %s",
			words.Count(failures, "failure"),
			words.Count(blocking, "blocking flaky pass"),
		)
	}
	return nil
}

// annotate raises an annotation for each of the first misses, and returns those as lines of markdown.
func (t *Tests) annotate(misses []miss) (lines []string) {
	for _, m := range misses {
		level, limit := actions.Error, listedErrors
		if m.kind == flakyAllowed {
			level, limit = actions.Warning, listedWarnings
		}
		if len(lines) >= limit {
			continue
		}
		t.Step.Annotate(level, testsTitle, "%s", strings.TrimSpace(string(m.test)+" "+m.text))
		lines = append(lines, "- "+md.Code(string(m.test))+" "+md.Text(m.text))
	}
	return lines
}
