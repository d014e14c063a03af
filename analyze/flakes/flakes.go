// Package flakes judges tests and jobs by their first attempts. docs/figures.md defines each figure.
//
// Each test that has missed gets a timeline of its executions. The part of it in the window gives the test's counts.
// The part that leads up to a moment gives its standing then: its rolling sets, its state, and so its alerts.
package flakes

import (
	"slices"

	"almanac/analyze/alert"
	"almanac/analyze/allowlist"
	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/testid"
	"almanac/internal/utc"
)

// Flakes is the record's figures about tests.
type Flakes struct {
	// The totals are of the uploaded reports. What only logs say is in Tests.
	Executions int            `json:"executions"`
	Passed     int            `json:"passed"`
	Flaky      int            `json:"flaky"`
	Failed     int            `json:"failed"`
	Rate       stats.Estimate `json:"first_attempt_rate"`

	LanesWithoutFirstAttempt int `json:"lanes_without_first_attempt"`
	// TestsOmitted counts the tests that missed and have no row, for want of room. The totals include their misses.
	TestsOmitted int `json:"tests_omitted"`
	// UpperBounds has, for each lane whose rates are only upper bounds, the reason.
	UpperBounds map[string]string `json:"upper_bounds"`

	Daily        []Day          `json:"daily"`
	Ranked       []Fix          `json:"ranked"`
	Tests        []*Test        `json:"tests"` // worst first
	Jobs         []*Job         `json:"jobs"`
	Causes       []*Cause       `json:"causes"`
	MassFailures []*MassFailure `json:"mass_failures"` // oldest first
	Problems     []*Problem     `json:"problems"`

	// Past has the tests that are in breach or have been retried, whether or not they have a row.
	Past map[testid.ID]allowlist.Past `json:"past"`
	// Quiet is the tests that have an issue and no row, as they have not missed for long.
	Quiet []*Test `json:"-"`
}

// Result is the figures of a window, and the alerts that stand at its end and stood at an earlier moment.
type Result struct {
	Figures       Flakes
	Alerts        alert.List
	EarlierAlerts alert.List
}

// Owners gives the owners of a test, or "". file is empty if no report names it.
type Owners func(test testid.ID, file string) string

// Options says what Judge needs besides a view.
type Options struct {
	// Earlier is the second moment at which the alerts are judged.
	Earlier utc.Time
	Owners  Owners // may be nil
	// Only, if set, is the one test to judge. It gets a row even if it has not missed. The totals are then not whole.
	Only testid.ID
	// Checkout is its part of the allowlist, and Now the clock, by which an entry's date may be too far ahead.
	Checkout allowlist.Checkout
	Now      utc.Time
}

// LookBack is how much history before a moment decides how a test stands then.
func LookBack(c *config.Flakes) utc.Time {
	return max(utc.Time(c.RollingDays)*utc.Day, 2*history.Week)
}

// judge holds what all the tests of one report are judged from.
type judge struct {
	view        history.View
	constants   *config.Flakes
	options     Options
	allowlist   *allowlist.List
	reports     *reports
	misses      *missLog
	tracks      map[testid.ID]*track
	upperBounds map[string]string
	present     *moment
	earlier     *moment
}

// Judge describes the tests and the flaky jobs of a view.
func Judge(v history.View, options Options) (Result, error) {
	j, err := newJudge(v, options)
	if err != nil {
		return Result{}, err
	}
	counted := collect.Filter(j.reports.all, func(r *report) bool { return r.counted })
	uploaded := collect.Filter(counted, func(r *report) bool { return r.job == nil })
	var out Flakes
	out.UpperBounds, out.LanesWithoutFirstAttempt = findUpperBounds(v.Counted, uploaded)
	j.upperBounds = out.UpperBounds

	tests := j.judgeTests()
	out.Tests = collect.Filter(tests, (*Test).listed)
	out.Quiet = collect.Filter(tests, func(t *Test) bool { return !t.listed() && v.State.Issues[t.ID] != 0 })
	out.Past = pastOf(tests)
	var recovered []*report
	out.TestsOmitted, recovered = j.omittedTests(uploaded)
	for _, t := range out.Tests {
		recovered = append(recovered, t.recovered...)
	}
	out.count(uploaded, recovered, v.Counted.Calendar())
	out.LinkIssues(v.State.Issues)
	out.Problems = j.misses.problems()
	out.MassFailures = describeMassFailures(counted)
	out.Jobs = findJobs(v.Counted, out.Tests)
	out.Weigh(func(*history.Run) float64 { return 1 })
	out.Causes = findCauses(out.Tests)
	j.addEvidence(out.Tests)

	result := Result{Figures: out, Alerts: j.present.massFailureAlerts(), EarlierAlerts: j.earlier.massFailureAlerts()}
	for _, t := range out.Tests {
		result.Alerts = append(result.Alerts, t.alerts...)
	}
	for _, t := range tests {
		result.EarlierAlerts = append(result.EarlierAlerts, t.earlierAlerts...)
		t.working = working{} // or the record would keep the whole history in memory
	}
	return result, nil
}

func newJudge(v history.View, options Options) (*judge, error) {
	c := &v.Config.Flakes
	span := utc.Span{Since: min(v.Window.Since, options.Earlier-LookBack(c)), Until: v.Present()}
	j := &judge{view: v, constants: c, options: options, reports: findReports(v, span)}
	j.allowlist = allowlist.New(c, options.Checkout, max(options.Now, v.Present()))
	var err error
	j.misses, err = readMisses(v, span, j.reports)
	if err != nil {
		return nil, err
	}
	j.present = newMoment(v, j.reports)
	j.earlier = newMoment(v.At(v.WindowEndingAt(options.Earlier)), j.reports)
	logged := findLoggedMisses(v, j.reports)
	follow := slices.Concat(j.testsToFollow(), collect.SortedKeys(logged))
	if options.Only != "" {
		// The tests that logs name decide which of a job's runs were mass failures.
		follow = append(collect.SortedKeys(logged), options.Only)
	}
	j.tracks, err = j.readTracks(span, follow)
	if err != nil {
		return nil, err
	}
	j.addLoggedMisses(logged)
	markMassFailures(j.reports, v.Last(LookBack(c)), c)
	return j, nil
}

func pastOf(tests []*Test) map[testid.ID]allowlist.Past {
	past := map[testid.ID]allowlist.Past{}
	for _, t := range tests {
		if t.past != (allowlist.Past{}) {
			past[t.ID] = t.past
		}
	}
	return past
}

// LinkIssues gives each test that has no issue yet the one that `notify` found or opened for it.
func (f *Flakes) LinkIssues(issues map[testid.ID]int) {
	for _, t := range f.Tests {
		if number := issues[t.ID]; number != 0 && t.Issue == nil {
			t.Issue = &number
		}
	}
}
