package pages

// This file holds the table of tests, and the cells that it shares with each test's own page.

import (
	"fmt"

	"almanac/analyze/flakes"
	"almanac/analyze/stats"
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
	statesMeaning = "Broken: " + brokenMeaning + " Flaky: " + flakyMeaning +
		" Failed: " + failedMeaning + " On-branch: " + onBranchMeaning +
		" Fixed: " + fixedMeaning + " Removed: " + removedMeaning
	firstAttemptMeaning = "The share of the test's executions that passed with no retry." + intervalNote
	targetMeaning       = "Whether the test's last executions, its rolling set, meet the target. " +
		"Breach: " + breachMeaning
)

// testAnchor is the anchor of a test's row.
func testAnchor(id testid.ID) string { return "test-" + doc.Slug(string(id)) }

func (l layout) testsSection() doc.Section {
	c := &l.Constants.Flakes
	target := fmt.Sprintf("%s of first attempts over the last %d executions", words.Percent(c.Target), c.Rolling)
	return doc.Section{
		ID:    "tests",
		Title: "Tests",
		Note: "Every test with a miss or an alert, and every allowlisted one, worst first. " +
			"The target is " + target + ", pooled and in each lane. ≤ marks an upper bound.",
		Table: l.testColumns().AnchoredTable(l.Flakes.Tests, func(t *flakes.Test) string { return testAnchor(t.ID) }),
	}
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
			Heading:    "First miss",
			Definition: "The first miss of its present trouble, or of its last, in UTC.",
			Cell:       func(t *flakes.Test) doc.Cell { return doc.Date(t.Since) },
		},
		{
			Heading:    "First attempt",
			Definition: firstAttemptMeaning,
			Cell:       firstAttemptRate,
		},
		{
			Heading:    "Yellow",
			Definition: "Its executions that passed only on a retry.",
			Cell:       func(t *flakes.Test) doc.Cell { return doc.Int(t.Flaky) },
		},
		{
			Heading:    "Failed",
			Definition: "Its executions that failed, and passed on no retry.",
			Cell:       func(t *flakes.Test) doc.Cell { return doc.Int(t.Failed) },
		},
		{
			Heading:    "Target",
			Definition: targetMeaning,
			Cell:       testTarget,
		},
		{
			Heading:    "Owner",
			Definition: "Who answers for the test, by the allowlist or by CODEOWNERS.",
			Cell:       func(t *flakes.Test) doc.Cell { return doc.Name(orZero(t.Owner)) },
		},
		{
			Heading:    "Issue",
			Definition: "The issue that the test's entry on the allowlist names, or else the one that notify opened.",
			Cell:       func(t *flakes.Test) doc.Cell { return l.issue(orZero(t.Issue)) },
		},
		{
			Heading: "Allowlist",
			Definition: "Whether the test may be retried, and the age of its entry. " +
				"An entry blocks once it has expired or its test is in breach, unless it is excepted.",
			Cell: allowlistStatus,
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
		return state.With(words.Int(t.InMass) + " in mass failures")
	}
	return state
}

func firstAttemptRate(t *flakes.Test) doc.Cell { return passRate(t, t.Rate) }

// passRate is one of a test's rates, marked if they are upper bounds.
func passRate(t *flakes.Test, passed stats.Estimate) doc.Cell {
	if t.UpperBound != nil {
		return rate(passed).AtMost()
	}
	return rate(passed)
}

// rollingStatus shows one of a test's sets. Misses that are history, or one pull request's own, sound no alarm.
func rollingStatus(t *flakes.Test, r flakes.Rolling) doc.Cell {
	missed := fmt.Sprintf("%d of %d missed", r.Misses, r.Executions)
	status := doc.Status(r.Status, rollingTones[r.Status]).With(missed)
	switch {
	case t.State.Mended() && r.Status == flakes.Breach:
		return doc.Status("past breach", doc.Muted).With(missed)
	case r.Status == flakes.Over && (t.State.Mended() || t.State == flakes.OnBranch):
		return status.Toned(doc.Muted)
	}
	return status
}

// testTarget shows the rolling set over all lanes. If only a single lane's set is in breach, it still says breach.
func testTarget(t *flakes.Test) doc.Cell {
	pooled := t.Rolling
	if !t.Breach || pooled.Status == flakes.Breach {
		return rollingStatus(t, pooled)
	}
	pooled.Status = flakes.Breach
	cell := rollingStatus(t, pooled)
	return cell.With("in a lane; " + cell.Detail + " in all")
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
