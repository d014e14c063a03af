package pages

// This file holds the sections that split the bill: by day, runner, workflow, job, kind of waste and pull request.

import (
	"slices"
	"strconv"
	"strings"

	"almanac/analyze/cost"
	"almanac/analyze/history"
	"almanac/analyze/runners"
	"almanac/internal/collect"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render/doc"
)

const (
	noLabels         = runners.NoLabels
	dearestFirstNote = "The dearest first."
)

// dollarsColumns is a column of dollars, or none if nothing is known to be charged.
func dollarsColumns[T any](l layout, amount func(T) cost.Amount) doc.Columns[T] {
	if !l.Cost.Charged() {
		return nil
	}
	return doc.Columns[T]{
		{Heading: "Cost", Definition: dollarsMeaning, Cell: func(row T) doc.Cell { return dollars(amount(row)) }},
	}
}

// amountColumns shows an amount in dollars and in minutes.
func amountColumns[T any](l layout, amount func(T) cost.Amount) doc.Columns[T] {
	return append(dollarsColumns(l, amount), doc.Column[T]{
		Heading:    "Billed minutes",
		Definition: billedMinutesMeaning,
		Cell:       func(row T) doc.Cell { return billedMinutes(amount(row)) },
	})
}

// partColumns also shows how much of the window's minutes an amount is.
func partColumns[T any](l layout, amount func(T) cost.Amount) doc.Columns[T] {
	return append(amountColumns(l, amount), doc.Column[T]{
		Heading:    "Of all minutes",
		Definition: "Its share of the window's billed minutes.",
		Cell: func(row T) doc.Cell {
			return doc.Percent(new(share(amount(row).BilledMinutes, l.Cost.BilledMinutes)))
		},
	})
}

// dailyCostChart draws one measure of each day's amount, with its waste on top.
func (l layout) dailyCostChart(unit doc.Unit, measure func(cost.Amount) float64) *doc.Chart {
	costliestRuns := map[utc.Time]int64{}
	for _, day := range l.Runtime.Daily {
		costliestRuns[day.Day] = day.CostliestRun
	}
	useful := func(d cost.Day) float64 { return toDecimals(measure(d.Amount)-measure(d.Wasted), 2) }
	wasted := func(d cost.Day) float64 { return toDecimals(measure(d.Wasted), 2) }
	bars := dailyBars[cost.Day]{
		unit: unit,
		date: func(d cost.Day) utc.Time { return d.Day },
		link: func(d cost.Day) string { return l.runLink(costliestRuns[d.Day]) },
		layers: []layer[cost.Day]{
			{name: "useful", tone: doc.Info, value: useful},
			{name: "wasted", tone: doc.Warn, value: wasted},
		},
	}
	return bars.chart(l.Cost.Daily)
}

func (l layout) dailyDollarsSection() doc.Section {
	return doc.Section{
		ID:    "daily-cost",
		Title: "Cost by day",
		Note:  "Of the minutes that have a price, by the day on which their run was created.",
		Half:  true,
		Chart: l.dailyCostChart(doc.UnitDollars, func(a cost.Amount) float64 { return orZero(a.Dollars) }),
	}
}

func (l layout) dailyBilledSection() doc.Section {
	return doc.Section{
		ID:    "daily-billed-minutes",
		Title: "Billed minutes by day",
		Note:  "A bar leads to the day's run with the most minutes.",
		Half:  l.Cost.Charged(),
		Chart: l.dailyCostChart(doc.UnitMinutes, func(a cost.Amount) float64 { return float64(a.BilledMinutes) }),
	}
}

// basisWords says why a price is what it is.
var basisWords = map[cost.Basis]string{
	cost.ListPrice:         "list price",
	cost.Configured:        "configured",
	cost.SelfHosted:        "self-hosted",
	cost.Public:            "public repository",
	cost.Waived:            "Dependabot or Pages",
	cost.UnknownLabel:      "not a label of GitHub's",
	cost.UnknownVisibility: "the repository may be public",
	cost.UnknownRunner:     "not one of GitHub's standard runners",
}

func describeRate(labels string, r cost.Rate) string {
	reason := basisWords[r.Basis]
	switch {
	case r.PerMinute == nil && labels == "":
		return `unknown: with no label, only "*" under [cost.prices] gives one`
	case r.PerMinute == nil:
		return "unknown: " + reason
	case *r.PerMinute == 0:
		return "free: " + reason
	}
	return "$" + strconv.FormatFloat(*r.PerMinute, 'f', -1, 64) + " a minute, " + reason
}

func ratesCell(row cost.Labels) doc.Cell {
	if len(row.Rates) == 1 {
		return doc.Text(describeRate(row.Labels, row.Rates[0]))
	}
	return doc.List(collect.Map(row.Rates, func(r cost.Rate) doc.Line {
		return doc.Line{doc.Text(describeRate(row.Labels, r) + " (" + words.Int(r.BilledMinutes) + " min)")}
	})...)
}

func labelsCell(row cost.Labels) doc.Cell {
	if row.Labels == "" {
		return doc.Text(noLabels)
	}
	return doc.Name(strings.ReplaceAll(row.Labels, ",", ", "))
}

const jobsThatRanMeaning = "How many jobs ran, in all attempts."

func (l layout) costByLabelsSection() doc.Section {
	columns := slices.Concat(
		doc.Columns[cost.Labels]{
			{Heading: "Runner", Definition: "The labels of the jobs' runs-on.", Cell: labelsCell},
			{Heading: "Price", Definition: "What a minute costs, and where that comes from.", Cell: ratesCell},
		},
		partColumns(l, func(row cost.Labels) cost.Amount { return row.Amount }),
		doc.Columns[cost.Labels]{{
			Heading:    "Jobs",
			Definition: jobsThatRanMeaning,
			Cell:       func(row cost.Labels) doc.Cell { return doc.Int(row.Jobs) },
		}},
	)
	return doc.Section{
		ID:    "cost-by-runner",
		Title: "By runner",
		Note:  dearestFirstNote + " " + listPricesNote(&l.Cost),
		Table: columns.Table(l.Cost.ByLabels),
	}
}

func amountOfShare(s cost.Share) cost.Amount { return s.Amount }

func (l layout) costByWorkflowSection() doc.Section {
	workflow := doc.Column[cost.Share]{
		Heading:    "Workflow",
		Definition: workflowMeaning,
		Cell: func(s cost.Share) doc.Cell {
			return doc.Name(s.Workflow).To(l.profileLink(history.JobKey{Workflow: s.Workflow}))
		},
	}
	columns := append(doc.Columns[cost.Share]{workflow}, partColumns(l, amountOfShare)...)
	return doc.Section{
		ID:    "cost-by-workflow",
		Title: "By workflow",
		Note:  dearestFirstNote,
		Half:  true,
		Table: columns.Table(l.Cost.ByWorkflow),
	}
}

func (l layout) costByJobSection() doc.Section {
	columns := slices.Concat(
		doc.Columns[cost.Share]{{
			Heading:    "Job",
			Definition: jobAndWorkflowMeaning,
			Cell:       func(s cost.Share) doc.Cell { return l.jobCell(s.Workflow, s.Job) },
		}},
		partColumns(l, amountOfShare),
		doc.Columns[cost.Share]{
			{
				Heading:    "Times run",
				Definition: "How often it ran, in all attempts.",
				Cell:       func(s cost.Share) doc.Cell { return doc.Int(s.Jobs) },
			},
			{
				Heading:    "Minutes run",
				Definition: "The time that it really took. The rest of its billed minutes is rounding.",
				Cell:       func(s cost.Share) doc.Cell { return minutes(s.Seconds) },
			},
		},
	)
	return doc.Section{ID: "cost-by-job", Title: "By job", Note: dearestFirstNote, Table: columns.Table(l.Cost.ByJob)}
}

// costOfWasteSection takes the address that each kind leads to, or "".
func (l layout) costOfWasteSection(link string) doc.Section {
	spentOn := doc.Column[wasteKind]{
		Heading:    "Spent on",
		Definition: wasteMeaning,
		Cell:       func(k wasteKind) doc.Cell { return doc.Text(k.name).With(k.meaning).To(link) },
	}
	amount := func(k wasteKind) cost.Amount { return k.cost }
	columns := append(doc.Columns[wasteKind]{spentOn}, partColumns(l, amount)...)
	kinds := l.wasteKinds()
	slices.SortStableFunc(kinds, func(a, b wasteKind) int { return cost.DearestFirst(a.cost, b.cost) })
	return doc.Section{
		ID:    "cost-of-waste",
		Title: "Cost of waste",
		Note:  "No job counts under two kinds.",
		Half:  true,
		Table: columns.Table(kinds),
	}
}

func (l layout) costByPullSection() doc.Section {
	columns := slices.Concat(
		doc.Columns[cost.Pull]{{
			Heading:    "Pull request",
			Definition: "Its number, and under it its title.",
			Cell:       func(p cost.Pull) doc.Cell { return l.issue(p.Number).With(brief(p.Title)) },
		}},
		amountColumns(l, func(p cost.Pull) cost.Amount { return p.Amount }),
		doc.Columns[cost.Pull]{
			{
				Heading:    "Runs",
				Definition: "How many runs it had. ≥ marks one that is older than the history, and may have cost more.",
				Cell:       runsOfPull,
			},
			{
				Heading:    "Merged",
				Definition: "The day on which it was merged, in UTC.",
				Cell:       func(p cost.Pull) doc.Cell { return doc.Date(p.Merged) },
			},
		},
	)
	return doc.Section{
		ID:     "cost-by-pull",
		Title:  "By merged pull request",
		Note:   dearestFirstNote + " " + pullCostMeaning,
		Length: doc.Folded,
		Table:  columns.Table(l.Cost.Pulls.List),
	}
}

func runsOfPull(p cost.Pull) doc.Cell {
	if p.Complete {
		return doc.Int(p.Runs)
	}
	return doc.Int(p.Runs).AtLeast()
}
