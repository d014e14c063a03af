package pages

// This file holds the decisions that the pages need and the record does not hold.

import (
	"strings"

	"almanac/analyze"
	"almanac/analyze/alert"
	"almanac/analyze/verdict"
	"almanac/internal/testid"
)

// healthState is how CI stands overall. Its value is the word on the badge.
type healthState string

const (
	healthFailing     healthState = "failing"
	healthNoData      healthState = "no data"
	healthRed         healthState = "red"
	healthWarnings    healthState = "warnings"
	healthPartlyKnown healthState = "partly known"
	healthHealthy     healthState = "healthy"
)

// overallHealth is the first state that fits.
func overallHealth(h *analyze.Headline) healthState {
	switch {
	case h.Errors > 0:
		return healthFailing
	case h.Runs.Total == 0 && h.Banded == 0:
		return healthNoData
	case h.DefaultBranch == verdict.Red:
		return healthRed
	case h.Warnings > 0:
		return healthWarnings
	case !h.Complete:
		return healthPartlyKnown
	}
	return healthHealthy
}

// missesPullTarget reports whether too few pull requests are green at first attempt. The rate must be known.
func missesPullTarget(h *analyze.Headline) bool {
	return *h.PullRate.Value < h.PullTarget
}

// alertPlace is the address of an alert's evidence, going by the first word of its rule.
func alertPlace(a alert.Alert) string {
	firstWord, _, _ := strings.Cut(string(a.Rule), "-")
	switch firstWord {
	case "test", "allowlist", "retry":
		return FlakesPath + "#" + testAnchor(testid.ID(a.Subject))
	case "headroom", "unknown", "gate", "structural":
		return HeadroomPath
	case "default", "nightly":
		return VerdictsPath
	}
	if a.Rule == "pr-first-attempt-green" {
		return VerdictsPath
	}
	return RuntimePath
}
