package pages

import (
	"testing"

	"almanac/analyze/allowlist"
	"almanac/analyze/flakes"
	"almanac/analyze/stats"
)

func TestHowATestIsListed(t *testing.T) {
	breached := flakes.Rolling{Executions: 200, Misses: 9, Status: flakes.Breach}
	over := flakes.Rolling{Executions: 200, Misses: 3, Status: flakes.Over}
	met := flakes.Rolling{Executions: 200, Misses: 2, Status: flakes.Met}
	tests := map[string]struct {
		test flakes.Test
		want row
	}{
		"flaky": {
			test: flakes.Test{State: flakes.Flaky, Since: today, Breach: true, Rolling: breached},
			want: row{"State": "[warn] flaky", "First miss": "2026-09-04", "Target": "[bad] breach (9 of 200 missed)"},
		},
		"in breach in one lane": {
			test: flakes.Test{State: flakes.Flaky, Breach: true, Rolling: met},
			want: row{"Target": "[bad] breach (in a lane; 2 of 200 missed in all)"},
		},
		"fixed": {
			test: flakes.Test{State: flakes.Fixed, Breach: true, Rolling: breached},
			want: row{"State": "[good] fixed (history)", "Target": "[muted] past breach (9 of 200 missed)"},
		},
		"removed": {
			test: flakes.Test{State: flakes.Removed, Breach: true, Rolling: met},
			want: row{
				"State":  "[muted] removed (history)",
				"Target": "[muted] past breach (in a lane; 2 of 200 missed in all)",
			},
		},
		"on a branch": {
			test: flakes.Test{State: flakes.OnBranch, Rolling: over},
			want: row{"State": "[info] on-branch", "Target": "[muted] over (3 of 200 missed)"},
		},
		"in mass failures": {
			test: flakes.Test{State: flakes.Failed, InMass: 2},
			want: row{"State": "[info] failed (2 in mass failures)"},
		},
		"an upper bound": {
			test: flakes.Test{Rate: stats.Rate(5, 10), UpperBound: new("its retries are hidden")},
			want: row{"First attempt": "≤ 50.0% (23.7% to 76.3%, n=10)"},
		},
		"expired on the allowlist": {
			test: flakes.Test{Allowlist: &allowlist.Listing{AgeDays: 20, Expired: true, Blocking: true}},
			want: row{"Allowlist": "[bad] blocking (20 days, expired)", "First miss": "–"},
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

func TestTestsThatBrokeTogetherAreOneThingToFix(t *testing.T) {
	record := quietRecord()
	record.Flakes.Ranked = []flakes.Fix{
		{Kind: flakes.FixTest, Name: "a::b", State: flakes.Broken, Others: 40},
		{Kind: flakes.FixJob, Name: "ci.yml / test", State: flakes.Flaky},
	}
	wantRows(t, newLayout(record).fixFirstExcerpt(),
		row{"Test or job": "a::b (and 40 more that broke with it)", "State": "[bad] broken"},
		row{"Test or job": "ci.yml / test", "State": "[warn] flaky"},
	)
}

func TestAnOnsetNamesNoCommitThatIsNotKnown(t *testing.T) {
	test := &flakes.Test{Onset: &flakes.Onset{FromRun: 1, ToRun: 2, ToSHA: "abc"}}
	wantRows(t, newLayout(quietRecord()).testOnsetSection(test),
		row{"Run": "1", "Commit": "–"},
		row{"Run": "2", "Commit": "abc"},
	)
}
