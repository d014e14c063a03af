package pages

import (
	"testing"

	"almanac/analyze/allowlist"
	"almanac/analyze/flakes"
	"almanac/analyze/stats"
	"almanac/data"
)

func TestHowATestIsListed(t *testing.T) {
	breached := flakes.Rolling{Executions: 200, Misses: 9, Status: flakes.Breach}
	over := flakes.Rolling{Executions: 200, Misses: 3, Status: flakes.Over}
	met := flakes.Rolling{Executions: 200, Misses: 2, Status: flakes.Met}
	lanes := []flakes.LaneRolling{{Lane: "amd", Rolling: met}, {Lane: "arm", Rolling: breached}}
	tests := map[string]struct {
		test flakes.Test
		want row
	}{
		"flaky": {
			test: flakes.Test{State: flakes.Flaky, Since: today, Breach: true, Rolling: breached},
			want: row{
				"State":  "[warn] flaky",
				"Since":  "2026-09-04",
				"Target": "[bad] breach (9 of 200 failed or retried)",
			},
		},
		"in breach in one lane": {
			test: flakes.Test{State: flakes.Flaky, Breach: true, Rolling: met, Lanes: lanes},
			want: row{"Target": "[bad] breach (9 of 200 failed or retried in arm)"},
		},
		"fixed": {
			test: flakes.Test{State: flakes.Fixed, Breach: true, Rolling: breached},
			want: row{"State": "[good] fixed (history)", "Target": "[muted] past breach (9 of 200 failed or retried)"},
		},
		"removed": {
			test: flakes.Test{State: flakes.Removed, Breach: true, Rolling: met, Lanes: lanes},
			want: row{
				"State":  "[muted] removed (history)",
				"Target": "[muted] past breach (9 of 200 failed or retried in arm)",
			},
		},
		"on a branch": {
			test: flakes.Test{State: flakes.OnBranch, Rolling: over},
			want: row{"State": "[info] on-branch", "Target": "[muted] over (3 of 200 failed or retried)"},
		},
		"in mass failures": {
			test: flakes.Test{State: flakes.Failed, InMass: 2},
			want: row{"State": "[info] failed (2 times in a mass failure)"},
		},
		"an upper bound": {
			test: flakes.Test{Rate: stats.Rate(5, 10), UpperBound: new("its retries are hidden")},
			want: row{"Passed at first attempt": "≤ 50.0% (23.7% to 76.3%, of 10)"},
		},
		"known only from logs": {
			test: flakes.Test{ID: "a", Source: flakes.FromLog, Rate: stats.Rate(5, 10), Rolling: over},
			want: row{
				"Test":                    "a (only logs name it)",
				"Passed at first attempt": "≈ 50.0% (23.7% to 76.3%, of 10)",
				"Target":                  "[warn] over (3 of ≈ 200 failed or retried)",
			},
		},
		"expired on the allowlist": {
			test: flakes.Test{Allowlist: &allowlist.Listing{AgeDays: 20, Expired: true, Blocking: true}},
			want: row{"Allowlist": "[bad] blocking (20 days, expired)", "Since": "–"},
		},
		"excepted on the allowlist": {
			test: flakes.Test{Allowlist: &allowlist.Listing{AgeDays: 20, Expired: true, Excepted: true}},
			want: row{"Allowlist": "[muted] excepted (20 days)"},
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			record := quietRecord()
			record.Flakes.Tests = []*flakes.Test{&test.test}
			wantRows(t, newLayout(record).testsSection(), test.want)
		})
	}
}

func TestATestsPageMarksWhatForksSay(t *testing.T) {
	test := &flakes.Test{
		Causes: []flakes.TestCause{{Example: "slow", Misses: 3, Recovered: 2}, {Example: "lie", ForksOnly: true}},
		Evidence: &flakes.Evidence{RecentMisses: []flakes.Miss{
			{Message: "lie", Fork: true, Pull: 7},
			{Message: "slow", Outcome: data.TestFlaky},
		}},
	}
	wantRows(t, testCausesSection(test),
		row{"Message": "slow", "Passed on a retry": "[warn] 2 times"},
		row{"Message": "lie (" + onlyForksNote + ")", "Passed on a retry": "[bad] never"},
	)
	wantRows(t, newLayout(quietRecord()).testMissesSection(test),
		row{"Message": "lie (a fork's text)", "Pull request": "#7", "Outcome": "[bad] failed"},
		row{"Message": "slow", "Pull request": "", "Outcome": "[warn] passed on a retry"},
	)
}

func TestATestWithNoOwnerSaysWhy(t *testing.T) {
	owner := testOwner(&flakes.Test{NoOwner: flakes.NoRule})
	if got, want := shown(&owner), "none (no rule of CODEOWNERS gives its file an owner)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnOnsetNamesNoCommitThatIsNotKnown(t *testing.T) {
	test := &flakes.Test{Onset: &flakes.Onset{FromRun: 1, ToRun: 2, ToSHA: "abc"}}
	wantRows(t, newLayout(quietRecord()).testOnsetSection(test),
		row{"Run": "1", "Commit": "–"},
		row{"Run": "2", "Commit": "abc"},
	)
}

func TestNoReportIsNoGoodNewsOfTests(t *testing.T) {
	record := quietRecord()
	if got := newLayout(record).testsSection().IfEmpty; got != "" {
		t.Errorf("with no report, the table says %q", got)
	}
	record.Flakes.Executions = 1
	if newLayout(record).testsSection().IfEmpty == "" {
		t.Error("with only passes, the table says nothing")
	}
}
