package pages

import (
	"cmp"

	"almanac/analyze/alert"
)

var ruleTitles = map[alert.Rule]string{
	alert.DefaultBranchRed:    "Default branch is red",
	alert.ScheduledFailing:    "Scheduled workflow fails",
	alert.WorkflowFailing:     "Workflow keeps failing",
	alert.NightlyBackstop:     "Nightly run did not pass",
	alert.FullMatrixRed:       "Full matrix is often red",
	alert.OuterReruns:         "PRs need many re-runs",
	alert.PullsNotGreenAtOnce: "Few PRs pass at once",

	alert.TestBreach:          "Test flakes too often",
	alert.TestBroken:          "Test is broken",
	alert.TestRising:          "Test fails more often",
	alert.AllowlistExpired:    "Allowlist entry has expired",
	alert.AllowlistUnowned:    "Retried test has no owner",
	alert.RetryNotAllowlisted: "Retried test is not allowlisted",
	alert.QuarantineEnded:     "Quarantine has ended",
	alert.QuarantineRelease:   "Test can leave quarantine",
	alert.MassFailures:        "Many tests fail together",

	alert.Budget:         "Job is over its budget",
	alert.RuntimeShift:   "Job became slower",
	alert.QueueWait:      "Long wait for a runner",
	alert.RunnerFailing:  "Runner fails its jobs",
	alert.PullCostRise:   "PRs cost more",
	alert.QueueFailures:  "PRs fail in the merge queue",
	alert.DuplicateTests: "Tests run twice",

	alert.HeadroomOversubscribed: "Cluster is too small",
	alert.HeadroomInstrument:     "Probe is unreliable",
	alert.GateUnmeasured:         "Gate has nothing to judge",
	alert.StructuralMinimum:      "Cluster is below the minimum",
	alert.UnknownBundle:          "Bundle is not configured",

	alert.DateTooFarAhead: "Date is too far ahead",
	alert.ConfigUnmatched: "Setting matches nothing",
}

// RuleTitle says in plain words what a rule's alerts are about. A stored night can have a rule that is gone.
func RuleTitle(rule alert.Rule) string { return cmp.Or(ruleTitles[rule], string(rule)) }
