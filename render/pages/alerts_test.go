package pages

import (
	"fmt"
	"strings"
	"testing"

	"almanac/analyze"
	"almanac/analyze/alert"
	"almanac/analyze/flakes"
	"almanac/analyze/stats"
	"almanac/internal/testid"
	"almanac/internal/utc"
)

func TestAlertsOfOneGroupAreOneProblem(t *testing.T) {
	record := quietRecord()
	record.Alerts.Raise(alert.Alert{Rule: alert.TestBreach, Subject: "a"})
	record.Alerts.Raise(alert.Alert{Rule: alert.TestBreach, Subject: "b", Since: today})
	record.Alerts.Raise(alert.Alert{Rule: alert.TestBroken, Subject: "c", Since: today, Group: "7"})
	record.Alerts.Raise(alert.Alert{Rule: alert.RuntimeShift, Subject: "d", Since: today, Group: "7"})
	record.Alerts.Raise(alert.Alert{Rule: alert.TestBroken, Subject: "e", Since: today - utc.Day, Group: "7"})
	l := newLayout(record)

	want := []row{
		{"Severity": "[bad] error", "Subject": "a", "Since": "–"},
		{"Severity": "[bad] error", "Subject": "b", "Since": "2026-09-04"},
		{"Severity": "[warn] warning", "Subject": "c (and 1 more that began with it)", "Since": "2026-09-03"},
		{"Severity": "[warn] warning", "Subject": "d", "Since": "2026-09-04"},
	}
	wantRows(t, l.foldedAlertsSection(), want...)
	if got := len(l.alertsSection().Table.Rows); got != len(record.Alerts) {
		t.Errorf("the list of every alert has %d rows, want %d", got, len(record.Alerts))
	}
}

func TestManyBreachesDoNotHideARedBranchOnTheOverview(t *testing.T) {
	record := quietRecord()
	for i := range 100 {
		record.Alerts.Raise(alert.Alert{Rule: alert.TestBreach, Subject: fmt.Sprint(i)})
	}
	record.Alerts.Raise(alert.Alert{Rule: alert.DefaultBranchRed, Subject: "main"})

	wantRows(t, newLayout(record).alertsExcerpt(),
		row{"Alert": "Test flakes too often", "Where": "0 (and 99 more)"},
		row{"Alert": "Default branch is red", "Where": "main"},
	)
}

func TestTheOverviewDatesTheAlertThatItDescribes(t *testing.T) {
	record := quietRecord()
	record.Alerts.Raise(alert.Alert{Rule: alert.RuntimeShift, Subject: "lint", Since: today})
	record.Alerts.Raise(alert.Alert{Rule: alert.RuntimeShift, Subject: "test", Since: today - 9*utc.Day})

	wantRows(t, newLayout(record).alertsExcerpt(), row{"Where": "lint (and 1 more)", "Since": "2026-09-04"})
}

func TestWhatIsNewAndResolved(t *testing.T) {
	record := quietRecord()
	record.Changes.New.Raise(alert.Alert{Rule: alert.Budget, Subject: "build", Message: "It is slow."})
	record.Changes.Resolved.Raise(alert.Alert{Rule: alert.DefaultBranchRed, Subject: "main", Message: "It is red."})
	l := newLayout(record)

	wantRows(t, l.newsSection(),
		row{"Change": "[bad] new error", "Subject": "build", "What": "It is slow."},
		row{"Change": "[good] resolved", "Subject": "main", "What": "A day ago: It is red."},
	)
	if got, want := l.describeNews(), "Since 2026-09-03 00:00 UTC, 1 alert began and 1 ended."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	record.Headline.Unknowns = []string{"The last day is not harvested."}
	if got := l.describeNews(); !strings.Contains(got, "can no longer tell") {
		t.Errorf("%q takes an alert's end for a cure, although the present is not known", got)
	}
}

func TestNoAlertsIsNoGoodNewsIfThePresentIsUnknown(t *testing.T) {
	record := quietRecord()
	record.Headline.Health = analyze.Unknown
	page := newLayout(record).alertsPage()
	if want := "There are no alerts. It is not known how CI stands."; page.Lead != want || page.Tone != "muted" {
		t.Errorf("the lead is %q with the tone %q, want %q, muted", page.Lead, page.Tone, want)
	}
}

func TestATestsAlertLeadsToTheMostThatTheSiteHasOfIt(t *testing.T) {
	record := quietRecord()
	record.Flakes.Tests = []*flakes.Test{{ID: "detailed", Evidence: &flakes.Evidence{}}, {ID: "listed"}}
	wantLinks := map[testid.ID]string{
		"detailed": TestPath("detailed"),
		"listed":   "flakes.html#" + testAnchor("listed"),
		"gone":     "alerts.html#changed-alerts",
	}
	for id, want := range wantLinks {
		if got := newLayout(record).evidenceLink(alert.Alert{Place: alert.InTests, Subject: string(id)}); got != want {
			t.Errorf("%s: got %q, want %q", id, got, want)
		}
	}
}

func TestTheOverviewShowsOnlyClearChangesWithTheWorseFirst(t *testing.T) {
	record := quietRecord()
	record.Comparison.Rows = []analyze.Change{
		{
			Figure:  "Time",
			Cohort:  "a",
			Unit:    analyze.Seconds,
			Verdict: analyze.Better,
			After:   stats.Estimate{Value: new(60.0)},
		},
		{Figure: "Time", Cohort: "b", Unit: analyze.Seconds, Verdict: analyze.Unclear},
		{Figure: "Green", Cohort: "c", Unit: analyze.Fraction, Verdict: analyze.Worse, After: stats.Rate(1, 2)},
	}
	wantRows(t, newLayout(record).changesExcerpt(),
		row{"Figure": "Green (c)", "Now": "[bad] 50.0%"},
		row{"Figure": "Time (a)", "Now": "[good] 1m 00s"},
	)
}
