package pages

import (
	"fmt"
	"slices"

	"almanac/analyze"
	"almanac/internal/words"
	"almanac/render/doc"
)

// HealthText answers whether CI is healthy.
type HealthText struct {
	Word     string
	Sentence string
	Tone     doc.Tone
}

// DescribeHealth puts CI's overall health into words.
func DescribeHealth(h *analyze.Headline) HealthText {
	state := overallHealth(h)
	return HealthText{Word: string(state), Sentence: healthSentence(state, h), Tone: healthTones[state]}
}

var healthTones = map[healthState]doc.Tone{
	healthFailing:     doc.Bad,
	healthNoData:      doc.Muted,
	healthRed:         doc.Bad,
	healthWarnings:    doc.Warn,
	healthPartlyKnown: doc.Muted,
	healthHealthy:     doc.Good,
}

func healthSentence(state healthState, h *analyze.Headline) string {
	warnings := words.Count(h.Warnings, "warning")
	switch state {
	case healthFailing:
		return fmt.Sprintf("CI needs attention: %s broken, with %s.", words.Count(h.Errors, "limit"), warnings)
	case healthNoData:
		return "There are no runs in this window."
	case healthRed:
		return "CI needs attention: the default branch is red."
	case healthWarnings:
		if h.Warnings == 1 {
			return "No limit is broken, but there is " + warnings + "."
		}
		return "No limit is broken, but there are " + warnings + "."
	case healthPartlyKnown:
		return "No limit is broken in the part of the window that is harvested."
	case healthHealthy:
		return "CI is healthy: no limit is broken, and nothing warns."
	}
	return ""
}

// Badges are the same ones whatever the record holds, since READMEs link to them.
func Badges(h *analyze.Headline) []doc.Badge {
	health := DescribeHealth(h)
	return []doc.Badge{
		{Name: "health", Label: "CI", Value: health.Word, Tone: health.Tone},
		badgeOf("default-branch", defaultBranchTile(h)),
		badgeOf("pr-green", pullRateTile(h)),
		badgeOf("flaky-tests", flakyTestsTile(h)),
		badgeOf("headroom", withinBandTile(h)),
	}
}

func badgeOf(name string, tile doc.Tile) doc.Badge {
	if tile.Empty() {
		return doc.Badge{Name: name, Label: tile.Label, Value: "no data"}
	}
	return doc.Badge{Name: name, Label: tile.Label, Value: tile.Value, Tone: tile.Tone}
}

// headlineTiles shows the headline figures that are known. Each tile's function leaves it empty if its figure is not.
func headlineTiles(h *analyze.Headline) []doc.Tile {
	tiles := []doc.Tile{
		defaultBranchTile(h),
		pullRateTile(h),
		testRateTile(h),
		flakyTestsTile(h),
		withinBandTile(h),
		runnerMinutesTile(h),
	}
	return slices.DeleteFunc(tiles, doc.Tile.Empty)
}

func defaultBranchTile(h *analyze.Headline) doc.Tile {
	tile := doc.Tile{Label: "Default branch", Link: VerdictsPath + "#default-branch"}
	if h.DefaultBranch == "" {
		return tile
	}
	tile.Value = string(h.DefaultBranch)
	tile.Tone = verdictTones[h.DefaultBranch]
	tile.Detail = "not red in this window"
	if *h.RedSeconds > 0 {
		tile.Detail = "red for " + words.Duration(*h.RedSeconds) + " in all"
	}
	return tile
}

func pullRateTile(h *analyze.Headline) doc.Tile {
	tile := doc.Tile{Label: "PRs green at first attempt", Link: VerdictsPath + "#cohorts"}
	if h.PullRate.N == 0 {
		return tile
	}
	tile.Value = words.Percent(*h.PullRate.Value)
	tile.Detail = fmt.Sprintf("of %s; target %s", words.Count(h.PullRate.N, "head"), words.Percent(h.PullTarget))
	tile.Tone = doc.Good
	if missesPullTarget(h) {
		tile.Tone = doc.Warn
	}
	return tile
}

func testRateTile(h *analyze.Headline) doc.Tile {
	tile := doc.Tile{Label: "Tests passed at first attempt", Link: FlakesPath}
	if h.TestRate.N == 0 {
		return tile
	}
	passed := doc.Percent(h.TestRate.Value)
	if h.UpperBound {
		passed = passed.AtMost()
	}
	tile.Value = passed.Text
	tile.Detail = "of " + words.Count(h.TestRate.N, "execution")
	return tile
}

func flakyTestsTile(h *analyze.Headline) doc.Tile {
	tile := doc.Tile{Label: "Flaky tests", Link: FlakesPath + "#tests"}
	if h.TestRate.N == 0 {
		return tile
	}
	tile.Value = words.Int(h.FlakyTests)
	tile.Detail = words.Int(h.BrokenTests) + " broken"
	switch {
	case h.BrokenTests > 0:
		tile.Tone = doc.Bad
	case h.FlakyTests > 0:
		tile.Tone = doc.Warn
	default:
		tile.Tone = doc.Good
	}
	return tile
}

func runnerMinutesTile(h *analyze.Headline) doc.Tile {
	tile := doc.Tile{Label: "Runner minutes", Link: RuntimePath + "#waste"}
	if h.JobSeconds == 0 {
		return tile
	}
	tile.Value = minutes(h.JobSeconds).Text
	tile.Detail = fmt.Sprintf("in %s; %s wasted", words.Count(h.Runs.Total, "run"), minutes(h.WastedSeconds).Text)
	return tile
}
