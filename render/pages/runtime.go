package pages

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"almanac/analyze/stats"
	"almanac/analyze/timing"
	"almanac/internal/collect"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render/doc"
)

func (l layout) runtime() doc.Page {
	rt := &l.Runtime
	p := doc.Page{Path: RuntimePath, Title: "Runtime", Lead: fmt.Sprintf("Jobs took %s runner minutes, %s of them in re-runs.", minutes(rt.JobSeconds).Text, minutes(rt.RerunJobSeconds).Text)}
	if rt.JobSeconds == 0 && len(rt.Budgets) == 0 {
		p.Off = "No job ran in this window: run almanac harvest, or widen --since."
	}
	if pulls := &rt.Pulls; len(pulls.List) > 0 {
		p.Tiles = []doc.Tile{
			{Label: "Time to first green, p50", Value: doc.Seconds(pulls.FirstGreen.P50).Text, Detail: "over " + words.Count(pulls.FirstGreen.N, "pull request")},
			{Label: "Runner time for each merged PR", Value: doc.Seconds(pulls.MergedCost.Value).Text, Detail: "mean of " + words.Int(pulls.MergedCost.N)},
			{Label: "Re-runs for each PR", Value: fmt.Sprintf("%.2f", *pulls.Reruns.Value), Detail: "mean of " + words.Int(pulls.Reruns.N)},
		}
	}
	queues := doc.NewTable("Runner labels", "Jobs", "p50", "p90")
	for _, q := range rt.Queues {
		queues.Add(spread(doc.Name(q.Labels), q.Spread)...)
	}
	waste := doc.NewTable("Spent on", "Minutes", "Count", "Runs")
	for i, lost := range []timing.Lost{rt.Waste.Reruns, rt.Waste.Superseded, rt.Waste.Repeated} {
		if lost.Seconds > 0 {
			waste.Add(doc.Text([]string{"Re-runs", "Superseded runs", "Repeating a green commit"}[i]), minutes(lost.Seconds), doc.Int(len(lost.RunIDs)), doc.Runs(lost.RunIDs...))
		}
	}
	pulls := doc.NewTable("Pull request", "Title", "Re-runs", "Runner minutes", "First green after", "Merged", "Runs")
	for _, pull := range rt.Pulls.List {
		pulls.Add(l.issue(pull.Number), doc.Text(pull.Title), doc.Int(pull.Reruns), minutes(pull.JobSeconds), doc.Seconds(pull.FirstGreen), doc.When(pull.Merged), doc.Runs(pull.RunIDs...))
	}
	cost := dailyBars(doc.UnitMinutes, rt.Daily, func(d *timing.Day) utc.Time { return d.Day },
		layer[timing.Day]{"first attempts", doc.Info, func(d *timing.Day) float64 { return math.Round((d.JobSeconds - d.RerunJobSeconds) / 60) }},
		layer[timing.Day]{"re-runs", doc.Warn, func(d *timing.Day) float64 { return math.Round(d.RerunJobSeconds / 60) }})
	p.Sections = slices.Concat([]doc.Section{
		{ID: "workflow-time", Title: "Median minutes of each workflow", Half: true, Chart: l.workflowChart()},
		{ID: "runner-minutes", Title: "Runner minutes", Half: true, Chart: cost},
	}, l.budgets(), []doc.Section{
		{ID: "workflows", Title: "Workflows", Table: l.timed("workflow", rt.Workflows), Note: "Successful attempts that ran every job, from start to last job. The trend sets the later half of them against the earlier."},
		{ID: "jobs", Title: "Jobs", Table: l.timed("job", rt.Jobs), Note: "Successful jobs. The job that finishes last is the one that people wait for."},
		{ID: "steps", Title: "Slow steps", Table: l.timed("step", rt.Steps)},
		{ID: "queue-time", Title: "Waiting for a runner", Half: true, Table: queues},
		{ID: "waste", Title: "Wasted minutes", Half: true, Table: waste},
	}, l.mergeQueue(), []doc.Section{{ID: "pull-requests", Title: "Pull requests", Table: pulls}, l.duplicates(), l.whatIf()})
	return p
}

func spread(name doc.Cell, s stats.Spread) []doc.Cell {
	return []doc.Cell{name, doc.Int(s.N), doc.Seconds(s.P50), doc.Seconds(s.P90)}
}

func (l layout) workflowChart() *doc.Chart {
	c := &doc.Chart{Kind: doc.Lines, Unit: doc.UnitMinutes}
	for _, w := range collect.First(l.Runtime.Workflows, maxSeries) {
		s := doc.Series{Name: w.Workflow}
		for i, seconds := range w.Daily {
			if seconds != nil {
				s.X, s.Y = append(s.X, float64(l.Runtime.Daily[i].Day)), append(s.Y, new(math.Round(*seconds/6)/10))
			}
		}
		c.Series = append(c.Series, s)
	}
	return c
}

func (l layout) timed(kind string, all []*timing.Timed) *doc.Table {
	t := doc.NewTable("Name", "n", "p50", "p90", "Trend", "Change of level", "Slowest run")
	if kind == "job" {
		t.Columns = append(t.Columns, "Finished last")
	}
	for _, x := range all {
		name := map[string]doc.Cell{"workflow": doc.Name(x.Workflow), "job": doc.Name(x.Job).With(x.Workflow), "step": doc.Name(x.Step).With(x.Workflow + " / " + x.Job)}[kind]
		shift := doc.Text("")
		if s := x.Shift; s != nil {
			shift = doc.Status(words.Duration(s.Before)+" to "+words.Duration(s.After), either(s.After > s.Before, doc.Warn, doc.Good)).
				With(fmt.Sprintf("from %s on %s, run %d", words.Short(s.SHA), s.At.Date(), s.RunID))
		}
		cells := append(spread(name, x.Spread), doc.Number(x.Trend, func(v float64) string { return fmt.Sprintf("%+d%%", int(math.Round(100*v))) }), shift, doc.Runs(x.SlowestRun))
		if kind == "job" {
			cells = append(cells, doc.Int(x.FinishedLast).With("of "+words.Int(x.Attempts)))
		}
		t.AddAt(kind+"-"+doc.Slug(x.Workflow, x.Job, x.Step), cells...)
	}
	return t
}

func (l layout) budgets() []doc.Section {
	tones := map[string]doc.Tone{timing.Met: doc.Good, timing.Missed: doc.Bad, timing.TooFewRuns: doc.Muted}
	summary := doc.NewTable("Jobs", "Measure", "Value", "Limit", "Status", "Attempts")
	sections := []doc.Section{{ID: "budgets", Title: "Budgets", Table: summary, Note: "Over the attempts in which every matching job ran and succeeded."}}
	for _, b := range l.Runtime.Budgets {
		summary.Add(doc.Name(b.Job), doc.Text(b.Measure), doc.Number(b.Value, b.Format), doc.Number(&b.Limit, b.Format), doc.Status(b.Status, tones[b.Status]), doc.Int(b.N))
		id := "budget-" + doc.Slug(b.Job)
		if len(b.Evidence)+len(b.LeftOut) == 0 || slices.ContainsFunc(sections, func(s doc.Section) bool { return s.ID == id }) {
			continue
		}
		evidence := doc.NewTable("Run", "Attempt", "Created", "Shards", "Slowest", "Fastest", "Skew", "From start", "Slowest test", "Peak memory")
		for _, e := range slices.Backward(b.Evidence) {
			memory := doc.Number(e.PeakBytes, func(v float64) string { return humanize.IBytes(uint64(v)) })
			if e.Workers != nil {
				memory = memory.With(words.Count(int(*e.Workers), "worker"))
			}
			evidence.Add(doc.Runs(e.RunID), doc.Int(int(e.Attempt)), doc.When(e.At), doc.Int(e.Shards), doc.Seconds(&e.Slowest), doc.Seconds(&e.Fastest),
				doc.Percent(&e.Skew), doc.Seconds(&e.FromStart), doc.Seconds(e.SlowestTest).With(e.SlowestTestName), memory)
		}
		leftOut := doc.NewTable("Run", "Attempt", "Why")
		for _, x := range slices.Backward(b.LeftOut) {
			leftOut.Add(doc.Runs(x.RunID), doc.Int(int(x.Attempt)), doc.Text(x.Reason))
		}
		sections = append(sections, doc.Section{ID: id, Title: "Evidence for " + b.Job, Table: evidence, Folded: true},
			doc.Section{ID: id + "-left-out", Title: "Attempts left out for " + b.Job, Table: leftOut, Folded: true})
	}
	return sections
}

func (l layout) mergeQueue() []doc.Section {
	phases, failures := doc.NewTable("Phase", "Entries", "p50", "p90"), doc.NewTable("Pull request's cohort", "Failed in the queue", "Runs")
	if q := l.Runtime.MergeQueue; q != nil {
		for i, s := range []stats.Spread{q.Wait, q.Execution, q.Retry, q.Reentry} {
			phases.Add(spread(doc.Text([]string{"Wait for the first job", "Execution", "Retry", "Until re-entry"}[i]), s)...)
		}
		failures.Add(doc.Text("all"), estimate(q.FailedAfterGreen, words.Percent), doc.Runs(q.FailedRunIDs...))
		for _, cohort := range collect.SortedKeys(q.ByCohort) {
			if len(q.ByCohort) > 1 {
				failures.Add(doc.Name(cohort), estimate(q.ByCohort[cohort], words.Percent), doc.Text(""))
			}
		}
	}
	return []doc.Section{
		{ID: "merge-queue", Title: "Merge queue", Half: true, Table: phases},
		{ID: "queue-failures", Title: "Passed on the pull request, then failed in the queue", Half: true, Table: failures},
	}
}

func (l layout) duplicates() doc.Section {
	s := doc.Section{ID: "duplicates", Title: "Tests that two jobs of one OS tier both ran", Table: doc.NewTable("Lane", "Also in", "Tier", "Tests", "Cost", "Allowed", "For example")}
	d := l.Runtime.Duplicates
	if d == nil {
		return s
	}
	s.Note = fmt.Sprintf("On commit %s, in runs %s.", words.Short(d.SHA), strings.Trim(fmt.Sprint(d.RunIDs), "[]"))
	if len(d.Untiered) > 0 {
		s.Note += " Not compared, as their runners name no OS: " + words.List(d.Untiered, 3) + "."
	}
	if len(d.BadEntries) > 0 {
		s.Note += " " + words.List(d.BadEntries, 10) + "."
	}
	for _, o := range d.Overlaps {
		s.Table.Add(doc.Name(o.Jobs[1]), doc.Name(o.Jobs[0]), doc.Text(o.Tier), doc.Int(o.Tests).Toned(doc.Warn, o.Tests > 0), doc.Seconds(&o.Seconds), doc.Int(o.Allowed), doc.Name(words.List(collect.First(o.Examples, 2), 2)))
	}
	return s
}

func (l layout) whatIf() doc.Section {
	t := doc.NewTable("Suite", "Shards", "Slowest, split by file", "Slowest, split by test", "Timed on")
	for _, s := range l.Runtime.Suites {
		for _, split := range s.WhatIf {
			name := doc.Name(s.Name)
			if split.Shards == 2 {
				name = name.With(fmt.Sprintf("%s in %s, %s in all", words.Count(s.Tests, "test"), words.Count(s.Files, "file"), words.Duration(s.Seconds)))
			}
			t.Add(name, doc.Int(split.Shards), doc.Seconds(&split.ByFile), doc.Seconds(&split.ByTest), doc.Runs(either(split.Shards == 2, s.RunIDs, nil)...))
		}
	}
	return doc.Section{ID: "shards", Title: "What if there were more shards", Table: t, Folded: true, Note: "Test time alone, from each test's median over the newest successful runs. A job's set-up comes on top."}
}
