package pages

import (
	"fmt"
	"slices"
	"strings"

	"almanac/analyze"
	"almanac/analyze/alert"
	"almanac/analyze/stats"
	"almanac/analyze/timing"
	"almanac/analyze/verdict"
	"almanac/internal/clean"
	"almanac/internal/collect"
	"almanac/internal/words"
	"almanac/render/doc"
)

// The overview shows this many rows of a table, and this many job-runs in a chart.
const overviewRows, overviewPoints = 5, 400

// Health answers whether CI is healthy, in a word and in a sentence.
func Health(h *analyze.Headline) (word, sentence string, tone doc.Tone) {
	warnings := words.Count(h.Warnings, "warning")
	switch {
	case h.Errors > 0:
		return "failing", fmt.Sprintf("CI needs attention: %s broken, with %s.", words.Count(h.Errors, "limit"), warnings), doc.Bad
	case h.Runs.Total == 0 && h.Banded == 0:
		return "no data", "There are no runs in this window.", doc.Muted
	case h.DefaultBranch == verdict.Red:
		return "red", "CI needs attention: the default branch is red.", doc.Bad
	case h.Warnings > 0:
		return "warnings", "No limit is broken, but there " + either(h.Warnings == 1, "is ", "are ") + warnings + ".", doc.Warn
	case !h.Complete:
		return "partly known", "No limit is broken in the part of the window that is harvested.", doc.Muted
	}
	return "healthy", "CI is healthy: no limit is broken, and nothing warns.", doc.Good
}

// Tiles shows the headline figures.
func Tiles(h *analyze.Headline) []doc.Tile {
	var tiles []doc.Tile
	if h.DefaultBranch != "" {
		tiles = append(tiles, doc.Tile{Label: "Default branch", Value: string(h.DefaultBranch), Tone: verdictTones[h.DefaultBranch],
			Detail: either(*h.RedSeconds > 0, "red for "+words.Duration(*h.RedSeconds)+" in all", "not red in this window"), Link: VerdictsPath + "#default-branch"})
	}
	if rate := h.PullRate; rate.N > 0 {
		tiles = append(tiles, doc.Tile{Label: "PRs green at first attempt", Value: words.Percent(*rate.Value), Tone: either(*rate.Value < h.PullTarget, doc.Warn, doc.Good),
			Detail: fmt.Sprintf("of %s; target %s", words.Count(rate.N, "head"), words.Percent(h.PullTarget)), Link: VerdictsPath + "#cohorts"})
	}
	if rate := h.TestRate; rate.N > 0 {
		tiles = append(tiles,
			doc.Tile{Label: "Tests passed at first attempt", Value: either(h.UpperBound, "≤ ", "") + words.Percent(*rate.Value), Detail: "of " + words.Count(rate.N, "execution"), Link: FlakesPath},
			doc.Tile{Label: "Flaky tests", Value: words.Int(h.FlakyTests), Detail: words.Int(h.BrokenTests) + " broken", Link: FlakesPath + "#tests",
				Tone: either(h.BrokenTests > 0, doc.Bad, either(h.FlakyTests > 0, doc.Warn, doc.Good))})
	}
	if h.Banded > 0 {
		tiles = append(tiles, doc.Tile{Label: "Job-runs within band", Value: words.Int(h.WithinBand) + " of " + words.Int(h.Banded),
			Detail: words.Int(h.WouldGate) + " would gate", Tone: either(h.WouldGate > 0, doc.Bad, ""), Link: HeadroomPath})
	}
	if h.JobSeconds > 0 {
		tiles = append(tiles, doc.Tile{Label: "Runner minutes", Value: minutes(h.JobSeconds).Text,
			Detail: fmt.Sprintf("in %s; %s wasted", words.Count(h.Runs.Total, "run"), minutes(h.WastedSeconds).Text), Link: RuntimePath + "#waste"})
	}
	return tiles
}

func (l layout) overview(topics []doc.Page) doc.Page {
	p := doc.Page{Path: OverviewPath, Title: "Overview", Tiles: Tiles(&l.Headline)}
	_, p.Lead, p.Tone = Health(&l.Headline)
	moved := slices.DeleteFunc(slices.Clone(l.Comparison.Rows), func(c analyze.Change) bool { return c.Verdict == analyze.Unclear })
	slices.SortStableFunc(moved, func(a, b analyze.Change) int {
		return stats.One(b.Verdict == "worse") - stats.One(a.Verdict == "worse")
	})
	changed := doc.Section{ID: "changed", Title: "What changed", Half: true, More: AlertsPath + "#comparison", Note: l.baselineNote(), Table: doc.NewTable("Figure", "Before", "Now")}
	for _, c := range collect.First(moved, overviewRows) {
		format := unitFormat(c.Unit)
		changed.Table.Add(doc.Text(c.Figure+", "+c.Cohort), doc.Number(c.Before.Value, format), doc.Number(c.After.Value, format).Toned(changeTones[c.Verdict], true))
	}
	if len(moved) == 0 {
		changed.Table = doc.NewTable("Figure")
		changed.Table.Add(doc.Text(either(len(l.Comparison.Rows) == 0, "There are no earlier runs to compare with.", "No figure moved by more than its 95% interval.")))
	}
	first := doc.Section{ID: "fix-first", Title: "What to fix first", Half: true, More: FlakesPath + "#ranked", Table: doc.NewTable("Test or job", "State", "Re-run min", "PRs hit"),
		Note: "What is broken now, then by the harm done."}
	for _, f := range collect.First(l.Flakes.Ranked, overviewRows) {
		first.Table.Add(fixName(f), doc.Status(string(f.State), stateTones[f.State]), minutes(f.Harm.RerunSeconds), doc.Int(f.Harm.Pulls))
	}
	p.Sections = []doc.Section{
		l.trial("trial-first", overviewRows), first, changed,
		{ID: "top-alerts", Title: "Alerts", More: AlertsPath, Table: AlertTable(collect.First(l.Alerts, overviewRows+3), l.alertLink)},
		{ID: "overview-runs", Title: "Runs by colour", Half: true, More: VerdictsPath, Chart: l.coloursChart()},
		{ID: "overview-misses", Title: "Flake and failure rates", Half: true, More: FlakesPath, Chart: l.missChart()},
		{ID: "overview-bands", Title: "Cluster p90 for each job-run, against the band", Half: true, More: HeadroomPath, Chart: l.bandChart(overviewPoints)},
		{ID: "overview-refusals", Title: "Refusals for each job-run", Half: true, More: HeadroomPath + "#refusals", Chart: l.refusalChart(overviewPoints)},
	}
	for _, topic := range topics {
		if topic.Off != "" {
			p.Notes = append(p.Notes, topic.Off)
		}
	}
	return p
}

var changeTones = map[string]doc.Tone{"better": doc.Good, "worse": doc.Bad, "higher": doc.Info, "lower": doc.Info}

func unitFormat(unit string) func(float64) string {
	switch unit {
	case timing.Seconds:
		return words.Duration
	case analyze.Level:
		return level
	}
	return words.Percent
}

func (l layout) baselineNote() string {
	return "Against " + Span(l.Comparison.Baseline) + either(l.Comparison.Complete, ".", ", which is only partly harvested.")
}

func (l layout) trial(id string, most int) doc.Section {
	s := doc.Section{ID: id, Title: "Verdicts that the tried constants change"}
	if l.Trial == nil {
		return s
	}
	s.Note = fmt.Sprintf("%s with %s.", words.Count(len(l.Trial.Differences), "difference"), strings.Join(l.Trial.Settings, ", "))
	s.Table, s.More = doc.NewTable("Verdict", "Of", "Configured", "Tried"), either(most < len(l.Trial.Differences), AlertsPath+"#trial", "")
	for _, d := range collect.First(l.Trial.Differences, most) {
		s.Table.Add(doc.Text(d.Kind), doc.Name(d.Subject), doc.Text(d.Configured), doc.Text(d.Tried))
	}
	if len(s.Table.Rows) == 0 {
		s.Table.Add(doc.Text("No verdict changes."), doc.Text(""), doc.Text(""), doc.Text(""))
	}
	return s
}

func (l layout) alertLink(a alert.Alert) string {
	switch topic, _, _ := strings.Cut(a.Rule, "-"); {
	case topic == "test" || topic == "allowlist" || topic == "retry":
		return FlakesPath + "#test-" + doc.Slug(a.Subject)
	case topic == "headroom" || topic == "unknown" || topic == "gate" || topic == "structural":
		return HeadroomPath
	case topic == "default" || topic == "nightly" || a.Rule == "pr-first-attempt-green":
		return VerdictsPath
	}
	return RuntimePath
}

// AlertTable lists alerts. link gives the address of each one's evidence.
func AlertTable(alerts alert.List, link func(alert.Alert) string) *doc.Table {
	t := doc.NewTable("Severity", "Subject", "What is wrong", "Rule")
	for _, a := range alerts {
		t.Add(doc.Status(a.Severity, either(a.Severity == alert.Error, doc.Bad, doc.Warn)), doc.Name(clean.Cut(a.Subject, 500)).To(link(a)), doc.Text(clean.Cut(a.Message, 1000)), doc.Text(a.Rule))
	}
	return t
}

func (l layout) alerts() doc.Page {
	comparison := doc.NewTable("Figure", "Cohort", "Baseline", "Window", "Change")
	for _, c := range l.Comparison.Rows {
		format := unitFormat(c.Unit)
		comparison.Add(doc.Text(c.Figure), doc.Name(c.Cohort), estimate(c.Before, format), estimate(c.After, format), doc.Status(c.Verdict, changeTones[c.Verdict]))
	}
	p := doc.Page{Path: AlertsPath, Title: "Alerts and changes", Sections: []doc.Section{
		l.trial("trial", 1<<30),
		{ID: "alerts", Title: "Alerts", Note: "An error is a broken limit, and fails report --check. A warning is a trend, or something to look at.", Table: AlertTable(l.Alerts, l.alertLink)},
		{ID: "comparison", Title: either(l.Comparison.Asked, "The baseline and the window", "The previous period and the window"), Table: comparison,
			Note: l.baselineNote() + " A change is clear only if the 95% intervals are apart. Compare within a cohort, never across."},
	}}
	if len(l.Alerts) == 0 {
		p.Lead, p.Tone = "There are no alerts.", doc.Good
	}
	return p
}
