package ci

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"almanac/analyze/allowlist"
	"almanac/analyze/history"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/workflows"
	"almanac/data"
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
	// How many misses are listed.
	listedWarnings = 50
	listedErrors   = 100
)

// Tests judges the test reports of the running job.
type Tests struct {
	Config    *config.Config
	Step      actions.Step
	Allowlist *allowlist.List
	Now       utc.Time
	// Repo is the job's repository, or "" if that is not known.
	Repo    string
	History []HistorySource

	Files []string
	// Artifact is the name under which the files are uploaded. If it is "", it is looked for in Uploads.
	Artifact string
	Uploads  []workflows.Upload
	// ExitCode is the test runner's, or nil if it was not given. With one of FailureCodes, the runner says that it ran
	// to its end and that a test failed.
	ExitCode     *int
	FailureCodes []int
	// AllowSkipped makes a job in which every test was skipped yellow, and not red.
	AllowSkipped bool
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
	// quarantined is a failure that only makes the job yellow.
	quarantined
	// doubtful is a report that proves nothing. It makes the job yellow.
	doubtful
)

// miss is a test that did not pass at its first try, or a trouble that is no test's.
type miss struct {
	kind missKind
	test testid.ID // "" if it is no test's
	text string
}

func (m miss) blocks() bool { return m.kind == failed || m.kind == flakyBlocking }

// Run is violated by a failure that no quarantine covers, and by a flaky pass of a test that may not be retried.
func (t *Tests) Run(ctx context.Context) error {
	read, err := t.readReports()
	if err != nil {
		return err
	}
	hasProblem := slices.ContainsFunc(read.troubles, miss.blocks)
	if len(read.cases) == 0 && !hasProblem {
		return fmt.Errorf("there are no test results in %s; check the path with `almanac inspect`",
			words.List(t.Files, 3))
	}
	misses := slices.Concat(read.troubles, t.judgeFailures(read.cases), t.judgeRetries(ctx, read.cases))
	misses = slices.Concat(t.judgeSkips(read.cases), t.judgeExit(misses), misses)
	return t.report(len(read.cases), misses)
}

func endedAs(outcome data.Outcome, cases []testreport.Case) []testreport.Case {
	return collect.Filter(cases, func(c testreport.Case) bool { return c.Outcome == outcome })
}

func (t *Tests) judgeSkips(cases []testreport.Case) []miss {
	if len(cases) == 0 || len(endedAs(data.TestSkipped, cases)) < len(cases) {
		return nil
	}
	if t.AllowSkipped {
		return []miss{{kind: doubtful, text: "Every test was skipped."}}
	}
	return []miss{{kind: failed, text: "Every test was skipped. If that is meant, add --allow-skipped."}}
}

// judgeExit finds a runner's failure that the reports do not account for, as when it was killed half-way.
func (t *Tests) judgeExit(misses []miss) []miss {
	isQuarantined := func(m miss) bool { return m.kind == quarantined }
	isFailure := func(m miss) bool { return m.kind == failed }
	forgives := slices.ContainsFunc(misses, isQuarantined)
	var text string
	switch {
	case t.ExitCode == nil && forgives:
		t.Step.Annotate(actions.Warning, testsTitle,
			"Give --exit-code, or a runner that crashed after a quarantined failure goes unnoticed.")
		return nil
	case t.ExitCode == nil || *t.ExitCode == 0 || slices.ContainsFunc(misses, isFailure):
		return nil
	case !forgives:
		text = "but its reports show no failure."
	case !slices.Contains(t.FailureCodes, *t.ExitCode):
		text = "which is not one of --failure-codes, so it may not have run every test."
	default:
		return nil
	}
	return []miss{{kind: failed, text: fmt.Sprintf("The runner exited with %d, %s", *t.ExitCode, text)}}
}

func (t *Tests) judgeFailures(cases []testreport.Case) []miss {
	failures := endedAs(data.TestFailed, cases)
	misses := collect.Map(failures, t.judgeFailure)
	for _, i := range followingSubtests(misses) {
		if !allowlist.IsCrash(failures[i].Message) {
			misses[i] = miss{
				kind: quarantined,
				test: misses[i].test,
				text: "failed with a subtest that is in quarantine.",
			}
		}
	}
	return misses
}

func (t *Tests) judgeFailure(c testreport.Case) miss {
	m := miss{kind: failed, test: c.ID}
	q := t.Allowlist.Quarantine(c.ID, t.Now)
	switch {
	case q == nil || c.StandIn:
		m.text = "failed."
	case q.Status == allowlist.Ended:
		m.text = fmt.Sprintf("failed, and its quarantine ended on %s.", q.Until.Date())
	case q.Status == allowlist.TooFarAhead:
		m.text = fmt.Sprintf("failed, and its quarantine does not count, as it ends more than %s ahead.",
			words.Count(t.Config.Flakes.ExceptionDays, "day"))
	case allowlist.IsCrash(c.Message):
		m.text = "crashed, which its quarantine does not cover."
	default:
		m.kind = quarantined
		m.text = fmt.Sprintf("failed, but is in quarantine until %s (%s, issue %d).", q.Until.Date(), q.Owner, q.Issue)
	}
	m.text += " " + c.Message
	return m
}

// followingSubtests finds the Go tests that block although none of the subtests that made them miss does.
func followingSubtests(misses []miss) (indexes []int) {
	isParent := map[testid.ID]bool{}
	for _, m := range misses {
		for _, parent := range goParents(m.test) {
			isParent[parent] = true
		}
	}
	hasBlockingSubtest := map[testid.ID]bool{}
	for _, m := range misses {
		if !m.blocks() || isParent[m.test] {
			continue
		}
		for _, parent := range goParents(m.test) {
			hasBlockingSubtest[parent] = true
		}
	}
	for i, m := range misses {
		if m.blocks() && isParent[m.test] && !hasBlockingSubtest[m.test] {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func goParents(test testid.ID) (parents []testid.ID) {
	for parent, found := test.GoParent(); found; parent, found = parent.GoParent() {
		parents = append(parents, parent)
	}
	return parents
}

// judgeRetries reads the history only if a test was retried, so that most jobs spend nothing on it.
func (t *Tests) judgeRetries(ctx context.Context, cases []testreport.Case) []miss {
	retried := endedAs(data.TestFlaky, cases)
	if len(retried) == 0 {
		return nil
	}
	past := t.readPast(ctx)
	misses := collect.Map(retried, func(c testreport.Case) miss { return t.judgeRetry(c.ID, past[c.ID]) })
	for _, i := range followingSubtests(misses) {
		misses[i] = miss{kind: flakyAllowed, test: misses[i].test, text: "passed only on a retry of its subtests."}
	}
	return misses
}

// readPast takes the first history that can be trusted, and says what was wrong with those before it.
func (t *Tests) readPast(ctx context.Context) map[testid.ID]allowlist.Past {
	var faults []string
	for _, source := range t.History {
		found, err := source.Read(ctx)
		if err == nil {
			err = found.Check(t.Repo, t.Now, &t.Config.Flakes)
		}
		if err != nil {
			faults = append(faults, fmt.Sprintf("%s: %v", source.Name, err))
			continue
		}
		for _, passedOver := range faults {
			t.Step.Annotate(actions.Warning, testsTitle, "A history was passed over. %s", passedOver)
		}
		t.Step.Printf("History is from %s, up to %s.", source.Name, found.AsOf)
		return found.Tests
	}
	if len(faults) == 0 {
		faults = []string{"set remote or publish.url, or give --history"}
	}
	t.Step.Annotate(actions.Warning, testsTitle,
		"History is missing, so only expired allowlist entries block: %s", strings.Join(faults, "; "))
	return nil
}

func (t *Tests) judgeRetry(test testid.ID, past allowlist.Past) miss {
	m := miss{kind: flakyAllowed, test: test, text: "passed only on a retry."}
	if why := t.Allowlist.Blocks(test, past, t.Now); why != "" {
		m.kind = flakyBlocking
		m.text = "passed only on a retry, which blocks because " + why + "."
	} else if t.Allowlist.InUse() && !t.Allowlist.Has(test) {
		m.text = "passed only on a retry, and is not on the allowlist."
	}
	if listing := t.Allowlist.Judge(test, past, t.Now); listing != nil {
		m.text = strings.Join(slices.Concat([]string{m.text}, listing.Ignored), " ")
	}
	return m
}

func (t *Tests) report(tests int, misses []miss) error {
	count := func(kind missKind) int {
		return collect.Count(misses, func(m miss) bool { return m.kind == kind })
	}
	failures := count(failed)
	blocking := count(flakyBlocking)
	flaky := blocking + count(flakyAllowed)
	colour := history.ColourOfTests(failures, len(misses)-failures)

	lines := t.annotate(misses)
	headline := fmt.Sprintf("%s: %s, %d failed, %d passed on a retry, %d of those blocking",
		colour, words.Count(tests, "test"), failures, flaky, blocking)
	if forgiven := count(quarantined); forgiven > 0 {
		headline += fmt.Sprintf(", %d failed in quarantine", forgiven)
	}
	t.Step.Printf("%s", headline)
	t.Step.Summary("### Tests are " + headline + "\n\n" + strings.Join(lines, "\n"))
	err := t.Step.Output(
		"colour", string(colour),
		"flaky", strconv.Itoa(flaky),
		"failed", strconv.Itoa(failures),
		"blocking", strconv.Itoa(blocking),
		"quarantined", strconv.Itoa(count(quarantined)),
	)
	if err != nil {
		return err
	}
	if failures > 0 || blocking > 0 {
		return fault.Violationf("%s and %s",
			words.Count(failures, "failure"), words.Count(blocking, "blocking flaky pass"))
	}
	return nil
}

// annotate raises an annotation for each of the first misses, and returns those as lines of markdown.
func (t *Tests) annotate(misses []miss) (lines []string) {
	listed := map[string]int{} // by level
	for _, m := range misses {
		level, limit := actions.Warning, listedWarnings
		if m.blocks() {
			level, limit = actions.Error, listedErrors
		}
		listed[level]++
		if listed[level] > limit {
			continue
		}
		t.Step.Annotate(level, testsTitle, "%s", strings.TrimSpace(string(m.test)+" "+m.text))
		lines = append(lines, "- "+md.Code(string(m.test))+" "+md.Text(m.text))
	}
	return lines
}
