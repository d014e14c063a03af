package pages

import (
	"fmt"
	"slices"
	"strings"

	"almanac/analyze/flakes"
	"almanac/data"
	"almanac/internal/clean"
	"almanac/internal/collect"
	"almanac/internal/testid"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render/doc"
)

var (
	stateTones   = map[flakes.State]doc.Tone{flakes.Broken: doc.Bad, flakes.Flaky: doc.Warn, flakes.Failed: doc.Info, flakes.Fixed: doc.Good, flakes.Healthy: doc.Good}
	rollingTones = map[string]doc.Tone{flakes.Breach: doc.Bad, flakes.Met: doc.Good, flakes.Over: doc.Warn, flakes.Undecided: doc.Muted}
)

func fixName(f flakes.Fix) doc.Cell {
	return doc.Name(clean.Cut(f.Name, 500)).To(either(f.Kind == "test", TestPath(testid.ID(f.Name)), FlakesPath+"#flaky-jobs"))
}

func (l layout) missChart() *doc.Chart {
	return dailyBars(doc.UnitPercent, l.Flakes.Daily, func(d *flakes.Day) utc.Time { return d.Day },
		layer[flakes.Day]{"passed on a retry", doc.Warn, func(d *flakes.Day) float64 { return share(d.Flaky, d.Executions) }},
		layer[flakes.Day]{"failed", doc.Bad, func(d *flakes.Day) float64 { return share(d.Failed, d.Executions) }})
}

func (l layout) flakes() doc.Page {
	f := &l.Flakes
	p := doc.Page{Path: FlakesPath, Title: "Flakes"}
	noReports := "No test reports: upload JUnit XML, go test -json, CTRF or TRX files in an artifact named like junit-*."
	switch {
	case f.Executions > 0:
		p.Lead = fmt.Sprintf("%s%s of %s passed at the first attempt. %s passed on a retry, and %s failed.", either(l.Headline.UpperBound, "At most ", ""),
			words.Percent(*f.Rate.Value), words.Count(f.Executions, "execution"), words.Int(f.Flaky), words.Int(f.Failed))
	case len(f.Jobs)+len(f.Tests)+len(f.Problems) > 0:
		p.Lead = noReports
	default:
		p.Off = noReports
	}
	ranked := doc.NewTable("Test or job", "State", "Re-run minutes", "PRs hit", "Waiting")
	for _, fix := range f.Ranked {
		ranked.Add(fixName(fix).With(fix.Explanation), doc.Status(string(fix.State), stateTones[fix.State]), minutes(fix.Harm.RerunSeconds), doc.Int(fix.Harm.Pulls), doc.Seconds(&fix.Harm.WaitSeconds))
	}
	causes := doc.NewTable("Cause", "Share of flaky reds", "Flaky reds", "Misses", "Tests", "Newest runs")
	for _, c := range f.Causes {
		causes.AddAt("cause-"+c.ID, doc.Name(c.Pattern).With(words.List(c.TopTests, 2)), doc.Percent(c.Share), doc.Int(c.FlakyReds), doc.Int(c.Misses), doc.Int(c.Tests), doc.Runs(c.RunIDs...))
	}
	jobs := doc.NewTable("Job", "Workflow", "Flaky runs", "Rate", "Step that failed", "Runs")
	for _, j := range f.Jobs {
		var steps []string
		for _, step := range collect.Commonest(j.Steps) {
			steps = append(steps, fmt.Sprintf("%s (%d)", step, j.Steps[step]))
		}
		jobs.AddAt("flaky-job-"+doc.Slug(j.Workflow, j.Job), doc.Name(j.Job), doc.Name(j.Workflow), doc.Int(j.Flaky), estimate(j.Rate, words.Percent), doc.Text(words.List(steps, 3)), doc.Runs(j.RunIDs...))
	}
	mass := doc.NewTable("Run", "Created", "Misses", "Executions", "Lanes", "Commonest message")
	for _, m := range f.MassFailures {
		mass.Add(doc.Runs(m.RunID), doc.When(m.At), doc.Int(m.Misses), doc.Int(m.Executions), doc.Text(words.List(m.Lanes, 3)), doc.Name(m.Pattern))
	}
	problems := doc.NewTable("Suite or package", "Message", "Times", "Newest runs")
	for _, problem := range f.Problems {
		problems.Add(doc.Name(problem.Where), doc.Name(problem.Message), doc.Int(problem.Count), doc.Runs(problem.RunIDs...))
	}
	bounds := doc.NewTable("Lane", "Why its rates are upper bounds")
	for _, lane := range collect.SortedKeys(f.UpperBounds) {
		bounds.Add(doc.Name(lane), doc.Text(f.UpperBounds[lane]))
	}
	c := &l.Constants.Flakes
	p.Sections = []doc.Section{
		{ID: "ranked", Title: "What to fix, by harm", Table: ranked, Note: "What is broken now comes first. The cost of a re-run is shared among all that caused it."},
		{ID: "tests", Title: "Tests", Table: l.testTable(), Note: fmt.Sprintf("Every test with a miss, and every allowlisted one. The target is %s of first attempts over the last %d executions, pooled and in each lane. ≤ marks an upper bound.", words.Percent(c.Target), c.Rolling)},
		{ID: "miss-rate", Title: "Flake and failure rates", Chart: l.missChart(), Note: "As a share of each day's executions."},
		{ID: "causes", Title: "Causes", Table: causes, Note: "Misses grouped by their message, without numbers and ids. A flaky red is a miss that passed on a retry, or a flaky test's failure on the default branch."},
		{ID: "flaky-jobs", Title: "Flaky jobs", Table: jobs, Note: "They failed, then passed on a re-run of the same commit."},
		{ID: "mass-failures", Title: "Runs in which nearly everything failed", Table: mass, Note: "Each is one event. Its misses count in the rates, but say nothing about a test's state."},
		{ID: "problems", Title: "Failures outside any test", Table: problems},
		{ID: "upper-bounds", Title: "Upper bounds", Table: bounds},
	}
	return p
}

func firstAttemptRate(t *flakes.Test) doc.Cell {
	return estimate(t.Rate, words.Percent).Prefixed(either(t.UpperBound != nil, "≤ ", ""))
}

func rolling(r flakes.Rolling, breach bool) doc.Cell {
	status := either(breach, flakes.Breach, r.Status)
	return doc.Status(status, rollingTones[status]).With(fmt.Sprintf("%d of %d missed", r.Misses, r.Executions) + either(status != r.Status, " over all lanes", ""))
}

func listing(t *flakes.Test) doc.Cell {
	switch l := t.Allowlist; {
	case t.UnlistedRetry:
		return doc.Status("not listed", doc.Warn)
	case l == nil:
		return doc.Text("")
	case l.Blocking:
		return doc.Status("blocking", doc.Bad).With(words.Count(l.AgeDays, "day") + either(l.Expired, ", expired", ""))
	default:
		return doc.Status(either(l.Excepted, "excepted", "allowed"), doc.Muted).With(words.Count(l.AgeDays, "day"))
	}
}

func (l layout) testTable() *doc.Table {
	table := doc.NewTable("Test", "State", "First attempt", "Yellow", "Failed", "Target", "Owner", "Issue", "Allowlist", "Regressions")
	for _, t := range l.Flakes.Tests {
		name := doc.Name(string(t.ID)).To(either(t.Evidence != nil, TestPath(t.ID), ""))
		if t.FoldedUnder != "" {
			name = name.With("only through its subtest " + t.FoldedUnder.Leaf())
		}
		table.AddAt("test-"+doc.Slug(string(t.ID)), name, doc.Status(string(t.State), stateTones[t.State]), firstAttemptRate(t), doc.Int(t.Flaky), doc.Int(t.Failed),
			rolling(t.Rolling, t.Breach), doc.Name(orZero(t.Owner)), l.issue(orZero(t.Issue)), listing(t), doc.Int(t.Regressions))
	}
	return table
}

func (l layout) test(t *flakes.Test) doc.Page {
	rate, target := firstAttemptRate(t), rolling(t.Rolling, t.Breach)
	p := doc.Page{Path: TestPath(t.ID), Title: string(t.ID), Topic: FlakesPath, Tone: stateTones[t.State],
		Lead: strings.ToUpper(string(t.State[:1])) + string(t.State[1:]) + ". " + t.Explanation,
		Tiles: []doc.Tile{
			{Label: "Passed at first attempt", Value: rate.Text, Detail: rate.Detail},
			{Label: "Rolling target", Value: target.Text, Detail: target.Detail, Tone: target.Tone},
			{Label: "Passed on a retry", Value: words.Int(t.Flaky), Detail: words.Int(t.Failed) + " failed"},
			{Label: "Re-run minutes", Value: minutes(t.Harm.RerunSeconds).Text, Detail: words.Count(t.Harm.Pulls, "pull request") + " hit"},
		}}
	if allowed := listing(t); allowed.Text != "" {
		p.Tiles = append(p.Tiles, doc.Tile{Label: "Allowlist", Value: allowed.Text, Detail: allowed.Detail, Tone: allowed.Tone})
	}
	if issue := l.issue(orZero(t.Issue)); t.Owner != nil || t.Issue != nil {
		p.Tiles = append(p.Tiles, doc.Tile{Label: "Owner", Value: doc.Maybe(t.Owner).Text, Detail: issue.Text, Link: issue.Link})
	}
	if t.UpperBound != nil {
		p.Notes = append(p.Notes, "The rate is an upper bound: "+*t.UpperBound+".")
	}
	onset := doc.NewTable("", "Run", "Created", "Commit", "Miss rate")
	if o := t.Onset; o != nil {
		onset.Add(doc.Text("After"), doc.Runs(o.FromRun), doc.When(o.From), l.commit(o.FromSHA), estimate(o.Before, words.Percent))
		onset.Add(doc.Text("No later than"), doc.Runs(o.ToRun), doc.When(o.To), l.commit(o.ToSHA), estimate(o.After, words.Percent))
	}
	causes := doc.NewTable("Message", "Misses")
	for _, c := range t.Causes {
		causes.Add(doc.Name(either(c.Example == "", c.Pattern, c.Example)), doc.Int(c.Misses).To(FlakesPath+"#cause-"+c.ID))
	}
	lanes := doc.NewTable("Lane", "Target")
	for _, lane := range t.Lanes {
		lanes.Add(doc.Name(lane.Lane), rolling(lane.Rolling, false))
	}
	cohorts := doc.NewTable("Cohort", "First attempt")
	for _, cohort := range collect.SortedKeys(t.ByCohort) {
		cohorts.Add(doc.Name(cohort), estimate(t.ByCohort[cohort], words.Percent))
	}
	misses := doc.NewTable("Run", "Created", "Outcome", "Lane", "Branch", "Commit")
	for _, m := range t.Evidence.RecentMisses {
		misses.Add(doc.Runs(m.RunID), doc.When(m.At), doc.Status(string(m.Outcome), either(m.Outcome == data.TestFlaky, doc.Warn, doc.Bad)),
			doc.Name(m.Lane), branch(m.Branch).With(either(m.Fork, "of a fork", "")), l.commit(m.SHA))
	}
	regressions := doc.NewTable("Pull request")
	for _, number := range t.RegressionPulls {
		regressions.Add(l.issue(number))
	}
	grid := &doc.Grid{RunIDs: t.Evidence.Runs}
	for _, row := range t.Evidence.Grid {
		grid.Rows = append(grid.Rows, doc.GridRow(row))
	}
	p.Sections = []doc.Section{
		{ID: "grid", Title: "Newest runs by lane", Grid: grid, Note: "Oldest first. · passed, ~ passed on a retry, × failed."},
		{ID: "rate", Title: "Miss rate", Half: true, Chart: l.testChart(t.Evidence), Note: "As a share of each day's executions."},
		{ID: "causes", Title: "Failure groups", Half: true, Table: causes},
		{ID: "onset", Title: "When its miss rate rose", Table: onset},
		{ID: "lanes", Title: "Rolling set of each lane with a miss", Half: true, Table: lanes},
		{ID: "cohorts", Title: "By cohort", Half: true, Table: cohorts},
		{ID: "misses", Title: "Newest misses", Table: misses},
		{ID: "regressions", Title: "Merged while it was flaky, just before it failed on the default branch", Table: regressions},
	}
	return p
}

func (l layout) testChart(e *flakes.Evidence) *doc.Chart {
	days := slices.Clone(l.Flakes.Daily)
	for i := range days {
		days[i].Executions, days[i].Failed = e.Executions[i], e.Misses[i]
	}
	return dailyBars(doc.UnitPercent, days, func(d *flakes.Day) utc.Time { return d.Day },
		layer[flakes.Day]{"missed", doc.Warn, func(d *flakes.Day) float64 { return share(d.Failed, d.Executions) }})
}
