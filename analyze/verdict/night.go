package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/utc"
	"almanac/internal/words"
)

const (
	// usualNights is how many nights tell how many tests are usual. A suite that has really shrunk is usual again
	// after half of them.
	usualNights = 14
	// fewTests is the share of the usual tests below which a night is no pass.
	fewTests = 0.5
	// shortestRetention is the soonest that GitHub can delete an artifact, after which it no longer lists it.
	shortestRetention = utc.Day
)

// Night is one completed run of a backstop.
type Night struct {
	RunID   int64       `json:"run_id"`
	At      utc.Time    `json:"at"`
	SHA     string      `json:"sha"`
	Tests   int         `json:"tests"`
	Status  NightStatus `json:"status"`
	Problem string      `json:"problem"` // empty if it passed
}

// LastNight judges the last of a backstop's runs, which must have ended. Those before it tell what is usual.
func LastNight(runs history.Runs, want *config.Backstop) Night {
	nights := judgeNights(runs, want, utc.Always.Until)
	return nights[len(nights)-1]
}

// judgeNights judges the runs that had ended by a time, oldest first.
func judgeNights(runs history.Runs, want *config.Backstop, at utc.Time) []Night {
	var nights []Night
	var sizes []float64 // of the nights that succeeded and have reports
	var lastPassed *history.Attempt
	for _, r := range runs {
		a := r.LastEndedBy(at)
		if a == nil {
			continue
		}
		reports := lastReports(r, a)
		night := Night{RunID: r.ID, At: r.Created, SHA: r.SHA, Tests: reports.tests}
		night.Status, night.Problem = judgeNight(r, a, reports, testsNeeded(want, sizes))
		// A suite that skips most of its tests by design says how many it runs, with min_tests.
		if night.Status == NightPassed && want.MinTests == nil && reports.skipped > reports.tests {
			night.Status = NightFailed
			night.Problem = fmt.Sprintf("succeeded, but skipped %d of its %d tests",
				reports.skipped, reports.skipped+reports.tests)
		}
		nights = append(nights, night)
		if night.Status == NightPassed {
			lastPassed = a
		} else if skipsAJobOf(a, lastPassed) {
			continue // a suite has not shrunk because its job is skipped, however long that goes on
		}
		if a.Outcome == history.Succeeded && reports.tests > 0 && !reports.missing {
			sizes = append(sizes, float64(reports.tests))
		}
	}
	return nights
}

// skipsAJobOf reports whether an attempt skipped a job that succeeded in an earlier one, which may be nil.
// A matrix that is skipped is listed once, without the values of its legs.
func skipsAJobOf(a, earlier *history.Attempt) bool {
	if earlier == nil {
		return false
	}
	return slices.ContainsFunc(a.Jobs, func(j *history.Job) bool {
		name, _, _ := strings.Cut(j.Name, "${{")
		ranBefore := func(then *history.Job) bool {
			return then.Conclusion == data.Success && strings.HasPrefix(then.Name, name)
		}
		return j.Conclusion == data.Skipped && slices.ContainsFunc(earlier.Jobs, ranBefore)
	})
}

// testsNeeded is the fewest tests that a night must run. A min_tests of 0 is for a workflow that uploads no reports.
func testsNeeded(want *config.Backstop, earlierSizes []float64) int {
	configured := *cmp.Or(want.MinTests, new(1))
	if configured == 0 || len(earlierSizes) == 0 {
		return configured
	}
	usual := stats.Percentile(collect.Last(earlierSizes, usualNights), 50)
	return max(configured, int(fewTests*usual))
}

// nightReports sums up the last report of each lane.
type nightReports struct {
	tests   int
	failed  int
	skipped int
	// missing is set if some report is known to exist, or may, and has not been read.
	missing bool
}

func lastReports(r *history.Run, upTo *history.Attempt) nightReports {
	artifacts := collect.Filter(r.Artifacts, func(a *history.Artifact) bool {
		return a.Selected && a.Attempt.Number <= upTo.Number
	})
	lastAttempts := map[string]int32{}
	for _, a := range artifacts {
		lastAttempts[a.Lane] = max(lastAttempts[a.Lane], a.Attempt.Number)
	}
	reports := nightReports{missing: r.Pending() || r.Gone}
	for _, a := range artifacts {
		if a.Attempt.Number == lastAttempts[a.Lane] {
			reports.tests += a.Executions()
			reports.skipped += int(a.Skipped)
			reports.failed += int(a.Failed)
			reports.missing = reports.missing || a.Missing()
		}
	}
	return reports
}

// judgeNight goes by the reports too, so that continue-on-error hides no failure and a skipped suite is no pass.
func judgeNight(r *history.Run, a *history.Attempt, reports nightReports, needed int) (NightStatus, string) {
	switch {
	case a.Outcome != history.Succeeded:
		return NightFailed, "concluded " + cmp.Or(a.TrueConclusion(), "with no result")
	case reports.failed > 0:
		return NightFailed, "succeeded, although " + words.Count(reports.failed, "test") + " failed"
	case needed == 0:
		return NightPassed, ""
	case reports.missing:
		return NightUnknown, "succeeded, but not all its reports could be read"
	case reports.tests >= needed:
		return NightPassed, ""
	case reportsMayHaveExpired(r, a, reports):
		return NightUnknown, "succeeded, but its reports may have expired before they were listed"
	}
	shown := words.Count(reports.tests, "test")
	return NightFailed, fmt.Sprintf("succeeded, but its reports show %s and it needs %d", shown, needed)
}

// reportsMayHaveExpired reports whether GitHub may have deleted reports before the harvest looked for them.
// A night with some reports and a skipped job has a likelier reason to be short.
func reportsMayHaveExpired(r *history.Run, a *history.Attempt, reports nightReports) bool {
	skipped := func(j *history.Job) bool { return j.Conclusion == data.Skipped }
	if reports.tests > 0 && (len(a.Jobs) == 1 || slices.ContainsFunc(a.Jobs, skipped)) {
		return false
	}
	return r.ArtifactsListed-a.Started >= shortestRetention
}
