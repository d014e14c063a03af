package pages

// This file holds the table of tests, and the cells that it shares with each test's own page.

import (
	"cmp"
	"fmt"
	"slices"

	"almanac/analyze/flakes"
	"almanac/analyze/stats"
	"almanac/internal/collect"
	"almanac/internal/testid"
	"almanac/internal/words"
	"almanac/render/doc"
)

var stateTones = map[flakes.State]doc.Tone{
	flakes.Broken:   doc.Bad,
	flakes.Flaky:    doc.Warn,
	flakes.Failed:   doc.Info,
	flakes.OnBranch: doc.Info,
	flakes.Removed:  doc.Muted,
	flakes.Fixed:    doc.Good,
	flakes.Healthy:  doc.Good,
}

var rollingTones = map[flakes.SetStatus]doc.Tone{
	flakes.Breach:    doc.Bad,
	flakes.Met:       doc.Good,
	flakes.Over:      doc.Warn,
	flakes.Undecided: doc.Muted,
}

const (
	flakyOrBrokenMeaning = "Broken: " + brokenMeaning + " Flaky: " + flakyMeaning
	retriedMeaning       = "Its executions that passed only on a retry."
	testFailedMeaning    = "Its executions that failed, and passed on no retry."
	ownerMeaning         = "Who answers for the test, by the allowlist or by CODEOWNERS."
	testIssueMeaning     = "The issue that the test's entry on the allowlist names, or else the one that notify opened."
	allowlistMeaning     = "Whether the test may be retried, and the age of its entry. " +
		"An entry blocks once it has expired or its test is in breach, unless it is excepted."
	fromLogMeaning = "No test report has this test: only the logs of failed jobs name it. " +
		"It is taken to have passed whenever its job did, so its rates are estimates, marked ≈."
	statesMeaning = flakyOrBrokenMeaning +
		" Failed: " + failedMeaning + " On-branch: " + onBranchMeaning +
		" Fixed: " + fixedMeaning + " Removed: " + removedMeaning
	firstAttemptMeaning = "The share of the test's executions that passed with no retry." + intervalNote
	targetMeaning       = "Whether the test's last executions meet the target. " +
		"Breach: " + breachMeaning
)

// testAnchor is the anchor of a test's row.
func testAnchor(id testid.ID) string { return "test-" + doc.Slug(string(id)) }

func (l layout) describeTarget() string {
	c := &l.Constants.Flakes
	return fmt.Sprintf("The target is that %s of its last %s pass at the first attempt, in all and in each matrix leg.",
		words.Percent(c.Target), words.Count(c.Rolling, "execution"))
}

func (l layout) testsSection() doc.Section {
	section := doc.Section{
		ID:    "tests",
		Title: "Tests",
		Note: "Each test that failed, was retried, has an alert or is on the allowlist, worst first. " +
			l.describeTarget() + " ≤ marks an upper bound, and ≈ an estimate.",
		IfNoMatch: "No miss in this window: no test that matches has failed or needed a retry.",
		Table: l.testColumns().
			AnchoredTable(l.Flakes.Tests, func(t *flakes.Test) string { return testAnchor(t.ID) }),
	}
	if l.Flakes.Executions > 0 {
		section.IfEmpty = "No test failed or needed a retry in the reports of this window."
	}
	return section
}

func (l layout) testColumns() doc.Columns[*flakes.Test] {
	return doc.Columns[*flakes.Test]{
		{
			Heading:    "Test",
			Definition: "The test, by its class, file or package, and its name.",
			Cell:       testName,
		},
		{
			Heading:    "State",
			Definition: statesMeaning,
			Cell:       testState,
		},
		{
			Heading:    "Since",
			Definition: "The first failure of its present trouble, or of its last, in UTC.",
			Cell:       func(t *flakes.Test) doc.Cell { return doc.Date(t.Since) },
		},
		{
			Heading:    "Passed at first attempt",
			Definition: firstAttemptMeaning,
			Cell:       firstAttemptRate,
		},
		{
			Heading:    "Retried",
			Definition: retriedMeaning,
			Cell:       func(t *flakes.Test) doc.Cell { return doc.Int(t.Flaky) },
		},
		{
			Heading:    "Failed",
			Definition: testFailedMeaning,
			Cell:       func(t *flakes.Test) doc.Cell { return doc.Int(t.Failed) },
		},
		{
			Heading:    "Target",
			Definition: targetMeaning,
			Cell:       testTarget,
		},
		{
			Heading:    "Owner",
			Definition: ownerMeaning,
			Cell:       func(t *flakes.Test) doc.Cell { return doc.Name(orZero(t.Owner)) },
		},
		{
			Heading:    "Issue",
			Definition: testIssueMeaning,
			Cell:       func(t *flakes.Test) doc.Cell { return l.issue(orZero(t.Issue)) },
		},
		{
			Heading:    "Allowlist",
			Definition: allowlistMeaning,
			Cell:       allowlistStatus,
		},
		{
			Heading:    "Regressions",
			Definition: regressionMeaning,
			Cell:       func(t *flakes.Test) doc.Cell { return doc.Int(t.Regressions) },
		},
	}
}

func testName(t *flakes.Test) doc.Cell {
	name := doc.Name(string(t.ID))
	if hasPage(t) {
		name = name.To(TestPath(t.ID))
	}
	if t.Source == flakes.FromLog {
		name = name.With("only logs name it")
	}
	if t.FoldedUnder != "" {
		name = name.With("only through its subtest " + t.FoldedUnder.Leaf())
	}
	return name
}

func testState(t *flakes.Test) doc.Cell {
	state := doc.Status(t.State, stateTones[t.State])
	switch {
	case t.State.Mended():
		return state.With("history")
	case t.InMass > 0:
		return state.With(words.Count(t.InMass, "time") + " in a mass failure")
	}
	return state
}

func firstAttemptRate(t *flakes.Test) doc.Cell { return passRate(t, t.Rate) }

// passRate is one of a test's rates, marked if they are upper bounds or estimates.
func passRate(t *flakes.Test, passed stats.Estimate) doc.Cell {
	if t.UpperBound != nil && t.Source != flakes.FromLog {
		return rate(passed).AtMost()
	}
	return estimatedIfFromLog(t, rate(passed))
}

func estimatedIfFromLog(t *flakes.Test, figure doc.Cell) doc.Cell {
	if t.Source == flakes.FromLog {
		return figure.Roughly()
	}
	return figure
}

// rollingStatus shows one of a test's sets. Misses that are history, or one pull request's own, sound no alarm.
func rollingStatus(t *flakes.Test, r flakes.Rolling) doc.Cell {
	executions := estimatedIfFromLog(t, doc.Int(r.Executions)).Text
	missed := fmt.Sprintf("%s of %s failed or retried", words.Int(r.Misses), executions)
	status := doc.Status(r.Status, rollingTones[r.Status]).With(missed)
	switch {
	case t.State.Mended() && r.Status == flakes.Breach:
		return doc.Status("past breach", doc.Muted).With(missed)
	case r.Status == flakes.Over && (t.State.Mended() || t.State == flakes.OnBranch):
		return status.Toned(doc.Muted)
	}
	return status
}

// testTarget shows the rolling set over all lanes, unless only the sets of single lanes are in breach.
// It then shows the worst of those.
func testTarget(t *flakes.Test) doc.Cell {
	breached := collect.Filter(
		t.Lanes,
		func(lane flakes.LaneRolling) bool { return lane.Rolling.Status == flakes.Breach },
	)
	if t.Rolling.Status == flakes.Breach || len(breached) == 0 {
		return rollingStatus(t, t.Rolling)
	}
	worst := slices.MaxFunc(
		breached,
		func(a, b flakes.LaneRolling) int { return cmp.Compare(a.Rolling.Misses, b.Rolling.Misses) },
	)
	cell := rollingStatus(t, worst.Rolling)
	return cell.With(cell.Detail + " in " + worst.Lane)
}

// allowlistStatus is blank for a test that is not on the allowlist, and need not be.
func allowlistStatus(t *flakes.Test) doc.Cell {
	if t.UnlistedRetry {
		return doc.Status("not listed", doc.Warn)
	}
	entry := t.Allowlist
	if entry == nil {
		return doc.Blank()
	}
	age := words.Count(entry.AgeDays, "day")
	switch {
	case entry.Blocking && entry.Expired:
		return doc.Status("blocking", doc.Bad).With(age + ", expired")
	case entry.Blocking:
		return doc.Status("blocking", doc.Bad).With(age)
	case entry.Excepted:
		return doc.Status("excepted", doc.Muted).With(age)
	default:
		return doc.Status("allowed", doc.Muted).With(age)
	}
}
