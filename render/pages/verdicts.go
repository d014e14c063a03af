package pages

import (
	"fmt"
	"slices"

	"almanac/analyze/verdict"
	"almanac/internal/collect"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render/doc"
)

var verdictTones = map[verdict.Verdict]doc.Tone{verdict.Green: doc.Good, verdict.Red: doc.Bad, verdict.InfraError: doc.Warn, verdict.Running: doc.Info, verdict.Superseded: doc.Muted}

func (l layout) coloursChart() *doc.Chart {
	type day = verdict.DayColours
	return dailyBars(doc.UnitCount, l.Runs.Daily, func(d *day) utc.Time { return d.Day },
		layer[day]{"green", doc.Good, func(d *day) float64 { return float64(d.Green) }},
		layer[day]{"yellow", doc.Warn, func(d *day) float64 { return float64(d.Yellow) }},
		layer[day]{"red", doc.Bad, func(d *day) float64 { return float64(d.Red) }},
		layer[day]{"cancelled or other", doc.Muted, func(d *day) float64 { return float64(d.Cancelled + d.Other) }},
		layer[day]{"running", doc.Info, func(d *day) float64 { return float64(d.Running) }})
}

func groups(title string, all map[string]*verdict.Group) *doc.Table {
	t := doc.NewTable(title, "Runs", "Green", "Yellow", "Red", "Cancelled", "Running", "Other", "Re-runs", "Green at first attempt", "Tests passed at first attempt")
	for _, name := range collect.SortedKeys(all) {
		g := all[name]
		t.Add(doc.Name(name), doc.Int(g.Total), doc.Int(g.Colours.Green), doc.Int(g.Yellow), doc.Int(g.Red), doc.Int(g.Cancelled), doc.Int(g.Running), doc.Int(g.Other),
			doc.Int(g.Reruns), estimate(g.Rate, words.Percent), estimate(g.Tests, words.Percent))
	}
	return t
}

func (l layout) verdicts() doc.Page {
	r, h := &l.Runs, &l.Heads
	p := doc.Page{Path: VerdictsPath, Title: "Verdicts", Lead: fmt.Sprintf("Of %s, %s were green, %s yellow and %s red. Of the heads, %s were green, %s red, %s infra-error, %s superseded and %s running.",
		words.Count(r.Total, "run"), words.Int(r.Green), words.Int(r.Yellow), words.Int(r.Red), words.Int(h.Green), words.Int(h.Red), words.Int(h.InfraError), words.Int(h.Superseded), words.Int(h.Running))}
	if r.Total == 0 && len(h.Backstops) == 0 {
		p.Off = "No runs in this window: run almanac harvest, or widen --since."
	}
	type day = verdict.DayVerdicts
	heads := dailyBars(doc.UnitCount, h.Daily, func(d *day) utc.Time { return d.Day },
		layer[day]{"green", doc.Good, func(d *day) float64 { return float64(d.Green) }},
		layer[day]{"infra-error", doc.Warn, func(d *day) float64 { return float64(d.InfraError) }},
		layer[day]{"red", doc.Bad, func(d *day) float64 { return float64(d.Red) }},
		layer[day]{"superseded", doc.Muted, func(d *day) float64 { return float64(d.Superseded) }},
		layer[day]{"running", doc.Info, func(d *day) float64 { return float64(d.Running) }})
	red := doc.NewTable("From", "To", "Red for", "Commit", "Why", "Runs")
	for _, period := range slices.Backward(h.DefaultBranch.RedPeriods) {
		red.Add(doc.When(period.From), either(period.To == 0, doc.Status("still red", doc.Bad), doc.When(period.To)), doc.Seconds(&period.Seconds), l.commit(period.SHA), doc.Text(period.Reason), doc.Runs(period.RunIDs...))
	}
	notGreen := doc.NewTable("Created", "Verdict", "Commit", "Branch", "Pull request", "Why", "Runs")
	for _, head := range h.NotGreen {
		notGreen.Add(doc.When(head.At), doc.Status(string(head.Verdict), verdictTones[head.Verdict]), l.commit(head.SHA),
			branch(head.Branch).With(head.Event), l.issue(head.Pull), doc.Text(head.Reason), doc.Runs(head.RunIDs...))
	}
	timeouts := doc.NewTable("Created", "Job", "Ran for", "GitHub says", "Run")
	for _, t := range slices.Backward(r.Timeouts) {
		timeouts.Add(doc.When(t.At), doc.Name(t.Job).With(t.Workflow), doc.Seconds(&t.Seconds), doc.Text(either(t.Inferred, "cancelled", "timed out")), doc.Runs(t.RunID))
	}
	backstops := doc.NewTable("Workflow", "Latest night", "Nights", "Passed", "Gaps", "Runs that did not pass")
	for _, b := range h.Backstops {
		var failed []int64
		for _, night := range b.Nights {
			if night.Problem != "" {
				failed = append(failed, night.RunID)
			}
		}
		backstops.Add(doc.Name(b.Workflow), doc.Status(b.Status, either(b.Status == "passed", doc.Good, doc.Bad)).With(b.Reason), doc.Int(len(b.Nights)), doc.Int(b.Passed), doc.Int(len(b.Gaps)), doc.Runs(failed...))
	}
	p.Sections = []doc.Section{
		{ID: "run-colours", Title: "Runs by colour", Half: true, Chart: l.coloursChart(), Note: "A pass after any retry is yellow, never green."},
		{ID: "head-verdicts", Title: "Heads by verdict", Half: true, Chart: heads, Note: "A head is one commit under one event."},
		{ID: "cohorts", Title: "Runs by cohort", Table: groups("Cohort", r.ByCohort), Note: "Cohorts test different things, so compare each only with its own past."},
		{ID: "by-workflow", Title: "Runs by workflow", Table: groups("Workflow", r.ByWorkflow)},
		{ID: "default-branch", Title: "When the default branch was red", Table: red, Note: fmt.Sprintf("%s in all, over %s.", doc.Seconds(h.DefaultBranch.RedSeconds).Text, words.Int(h.DefaultBranch.Pushes)+" pushes")},
		{ID: "backstops", Title: "Nightly backstops", Table: backstops},
		{ID: "not-green", Title: "Heads that are not green", Table: notGreen},
		{ID: "timeouts", Title: "Jobs that timed out", Table: timeouts, Note: "GitHub reports a job that hits timeout-minutes as cancelled. One is listed if it stopped on a whole minute, later than any success of that job."},
	}
	return p
}
