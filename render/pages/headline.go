package pages

import (
	"fmt"
	"slices"
	"strings"

	"almanac/analyze"
	"almanac/analyze/alert"
	"almanac/analyze/verdict"
	"almanac/internal/words"
	"almanac/render/doc"
)

// HealthText answers whether CI is healthy.
type HealthText struct {
	Word     string
	Sentence string
	Tone     doc.Tone
}

// DescribeHealth puts a headline's health into words.
func DescribeHealth(stored *analyze.Headline) HealthText {
	h := *stored
	h.FillHealth()
	text := HealthText{Word: string(h.Health)}
	switch h.Health {
	case analyze.Attention:
		text.Sentence = "CI needs attention: " + inProse(troubles(&h)) + "."
		text.Tone = doc.Warn
		if h.Errors > 0 || h.DefaultBranch == verdict.Red {
			text.Tone = doc.Bad
		}
	case analyze.Unknown:
		sentences := append([]string{"It is not known how CI stands."}, h.Unknowns...)
		text.Sentence = strings.Join(sentences, " ")
		text.Tone = doc.Muted
	case analyze.Healthy:
		text.Sentence = "CI is healthy: no limit is broken, and nothing warns."
		text.Tone = doc.Good
	}
	return text
}

// troubles lists why CI needs attention, a clause each.
func troubles(h *analyze.Headline) []string {
	var clauses []string
	if h.DefaultBranch == verdict.Red {
		clauses = append(clauses, "the default branch is red")
	}
	if h.Errors > 0 {
		clauses = append(clauses, words.Count(h.Errors, "limit")+" "+isOrAre(h.Errors)+" broken")
	}
	if h.Warnings > 0 {
		clauses = append(clauses, "there "+isOrAre(h.Warnings)+" "+words.Count(h.Warnings, "warning"))
	}
	return clauses
}

// unknownsSection lists what is not known of the present. Where that is the health itself, the lead has said it.
func unknownsSection(h *analyze.Headline) doc.Section {
	columns := doc.Columns[string]{
		{
			Heading:    "Not known",
			Definition: "Something that a rule needs, and that the store lacks.",
			Cell:       func(sentence string) doc.Cell { return doc.Status(sentence, doc.Muted) },
		},
	}
	section := doc.Section{
		ID:    "unknowns",
		Title: "What is not known",
		Note:  "A rule that cannot tell raises no alert, so more may be wrong than the alerts say.",
	}
	if h.Health != analyze.Unknown {
		section.Table = columns.Table(h.Unknowns)
	}
	return section
}

// summary is the headline figures of a record or of a night, and the alerts that give them their tones.
type summary struct {
	*analyze.Headline
	alerts alert.List // a night keeps only the first few
}

func (l layout) summary() summary { return summary{Headline: &l.Headline, alerts: l.Alerts} }

func (s summary) raises(rule alert.Rule) bool {
	return slices.ContainsFunc(s.alerts, func(a alert.Alert) bool { return a.Rule == rule })
}

// clears reports whether a rule is known to have found nothing wrong in the whole window.
func (s summary) clears(rule alert.Rule) bool {
	hasAllAlerts := len(s.alerts) == s.Errors+s.Warnings
	return s.Complete && hasAllAlerts && !s.raises(rule)
}

// Badges are the same ones whatever the record holds, since READMEs link to them.
func Badges(record *analyze.Record) []doc.Badge {
	s := summary{Headline: &record.Headline, alerts: record.Alerts}
	health := DescribeHealth(s.Headline)
	return []doc.Badge{
		{Name: "health", Label: "CI", Value: health.Word, Tone: health.Tone},
		badgeOf("default-branch", s.defaultBranchTile()),
		badgeOf("pr-green", s.pullRateTile()),
		badgeOf("flaky-tests", s.flakyTestsTile()),
		badgeOf("headroom", s.withinBandTile()),
	}
}

func badgeOf(name string, tile doc.Tile) doc.Badge {
	if tile.Empty() {
		return doc.Badge{Name: name, Label: tile.Label, Value: "no data"}
	}
	return doc.Badge{Name: name, Label: tile.Label, Value: tile.Value, Tone: tile.Tone}
}

// tiles shows the headline figures. Each tile's function leaves it empty if its topic has no data.
func (s summary) tiles() []doc.Tile {
	return filledTiles(
		s.defaultBranchTile(),
		s.pullRateTile(),
		s.testRateTile(),
		s.flakyTestsTile(),
		s.withinBandTile(),
		s.runnerMinutesTile(),
	)
}

func filledTiles(tiles ...doc.Tile) []doc.Tile { return slices.DeleteFunc(tiles, doc.Tile.Empty) }

func (s summary) defaultBranchTile() doc.Tile {
	tile := doc.Tile{
		Label:      "Default branch",
		Link:       VerdictsPath + "#default-branch",
		Definition: "It is red while one of its jobs is failing. " + failingMeaning,
	}
	if s.RedSeconds == nil {
		return tile
	}
	tile.Value = string(s.DefaultBranch)
	tile.Tone = verdictTones[s.DefaultBranch]
	if s.DefaultBranch == "" {
		tile.Value = "unknown"
		tile.Tone = doc.Muted
	}
	if s.DefaultBranch == verdict.Red {
		tile.Link = VerdictsPath + "#failing-jobs"
	}
	switch {
	case *s.RedSeconds > 0:
		tile.Detail = "red for " + words.Duration(*s.RedSeconds) + " of this window"
	case s.DefaultBranch == verdict.Red:
		// It has only just turned red, or did so before a window of which nothing is harvested.
	case s.Complete:
		tile.Detail = "not red in this window"
	default:
		tile.Detail = "not red in what is harvested"
	}
	return tile
}

const pullRateMeaning = "The share of pull requests' commits that passed with no re-run and no retry."

func (s summary) pullRateTile() doc.Tile {
	tile := doc.Tile{Label: "PRs green at first attempt", Link: VerdictsPath + "#cohorts", Definition: pullRateMeaning}
	if s.PullRate.N == 0 {
		return tile
	}
	tile.Value = words.Percent(*s.PullRate.Value)
	tile.Detail = fmt.Sprintf("of %s; target %s", words.Count(s.PullRate.N, "commit"), words.Percent(s.PullTarget))
	switch {
	case s.raises(alert.PullsNotGreenAtOnce):
		tile.Tone = doc.Warn
	case s.clears(alert.PullsNotGreenAtOnce):
		tile.Tone = doc.Good
	}
	return tile
}

func (s summary) testRateTile() doc.Tile {
	tile := doc.Tile{
		Label:      "Tests passed at first attempt",
		Link:       FlakesPath + "#tests",
		Definition: "The share of all executions of tests that passed with no retry. ≤ marks an upper bound.",
	}
	if s.TestRate.N == 0 {
		return tile
	}
	passed := doc.Percent(s.TestRate.Value)
	if s.UpperBound {
		passed = passed.AtMost()
	}
	tile.Value = passed.Text
	tile.Detail = "of " + words.Count(s.TestRate.N, "execution")
	return tile
}

func (s summary) flakyTestsTile() doc.Tile {
	tile := doc.Tile{Label: "Flaky tests", Link: FlakesPath + "#tests", Definition: flakyOrBrokenMeaning}
	if s.TestRate.N == 0 && s.FlakyTests+s.BrokenTests == 0 {
		return tile
	}
	tile.Value = words.Int(s.FlakyTests)
	tile.Detail = "and " + words.Int(s.BrokenTests) + " broken"
	switch {
	case s.BrokenTests > 0:
		tile.Tone = doc.Bad
	case s.FlakyTests > 0:
		tile.Tone = doc.Warn
	case s.Complete:
		tile.Tone = doc.Good
	}
	return tile
}

func (s summary) runnerMinutesTile() doc.Tile {
	tile := doc.Tile{
		Label:      "Runner minutes",
		Link:       RuntimePath + "#runner-minutes",
		Definition: "The time that jobs ran. Re-runs, timeouts, superseded runs and needless repeats are waste.",
	}
	if s.JobSeconds == 0 {
		return tile
	}
	tile.Value = minutes(s.JobSeconds).Text
	tile.Detail = fmt.Sprintf("in %s; %s wasted", words.Count(s.Runs.Total, "run"), minutes(s.WastedSeconds).Text)
	return tile
}
