package pages

import (
	"almanac/analyze/alert"
	"almanac/internal/testid"
)

// evidenceLink is the address of what an alert rests on.
func (l layout) evidenceLink(a alert.Alert) string {
	switch a.Place {
	case alert.InDefaultBranch:
		return VerdictsPath + "#failing-jobs"
	case alert.InPullRequests:
		return VerdictsPath + "#cohorts"
	case alert.InBackstops:
		return VerdictsPath + "#backstops"
	case alert.InWorkflows:
		return VerdictsPath + "#by-workflow"
	case alert.InTests:
		return l.testLink(testid.ID(a.Subject))
	case alert.InMassFailures:
		return FlakesPath + "#mass-failures"
	case alert.InBudgets:
		return RuntimePath + "#budgets"
	case alert.InDurations:
		return RuntimePath + "#shifts"
	case alert.InQueues:
		return RuntimePath + "#queue-time"
	case alert.InRunners:
		return RuntimePath + "#runners"
	case alert.InPullCosts:
		return RuntimePath + "#pull-requests"
	case alert.InMergeQueue:
		return RuntimePath + "#queue-failures"
	case alert.InDuplicates:
		return RuntimePath + "#duplicates"
	case alert.InClusterJobs:
		return HeadroomPath + "#size"
	case alert.InProbeHealth:
		return HeadroomPath + "#instrument"
	case alert.InConstants:
		return ConstantsPath + "#constants"
	}
	return ""
}

// testLink is the address of a test's page, or else of its row, or else of the table of tests.
func (l layout) testLink(id testid.ID) string {
	t := l.tests[id]
	switch {
	case t == nil:
		return FlakesPath + "#tests"
	case hasPage(t):
		return TestPath(id)
	}
	return FlakesPath + "#" + testAnchor(id)
}
