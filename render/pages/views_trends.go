package pages

// This file holds the long view: all that the store has, week by week.

import (
	"cmp"
	"slices"

	"almanac/analyze/stats"
	"almanac/analyze/weeks"
	"almanac/internal/collect"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render/doc"
)

const partialWeekMeaning = "A week is incomplete if it has not ended, if the store begins within it, " +
	"or if some of it is not harvested."

func monday(w weeks.Week) utc.Time { return w.Monday }

func (l layout) trendsPage() doc.Page {
	all := l.Detail.Weeks
	page := doc.Page{Path: TrendsPath, Title: "The long view", MenuTitle: "Trends"}
	if len(all) == 0 {
		page.Off = "The store has no run yet."
		return page
	}
	page.Lead = "All that the store holds, whatever the dates above: " + words.Count(len(all), "week") +
		" from " + all[0].Monday.Date() + ". A week begins on Monday, in UTC."
	// A week that has just begun has too few runs to stand beside the others.
	charted := all
	if last := len(all) - 1; last > 0 && all[last].Partial {
		charted = all[:last]
		page.Lead += " The charts leave out the newest until it is complete."
	}
	page.Sections = []doc.Section{
		weeklyGreenSection(charted),
		weeklyMissesSection(charted),
		weeklyDurationsSection(charted),
		weeklyWaitsSection(charted),
		weeklyMinutesSection(charted),
		weeklyCostSection(charted),
		weeklyRunsSection(charted),
		weeksSection(all),
	}
	return page
}

func weeklyChart(id, title, note string, chart *doc.Chart) doc.Section {
	return doc.Section{ID: id, Title: title, Note: note, Half: true, Chart: chart}
}

func rateLine(name string, all []weeks.Week, rate func(weeks.Week) stats.Estimate) doc.Series {
	return lineOf(name, all, monday, func(w weeks.Week) *float64 {
		if value := rate(w).Value; value != nil {
			return new(toSixDigits(*value))
		}
		return nil
	})
}

// totalLine has a gap for an incomplete week, whose total would look like a fall.
func totalLine(name string, all []weeks.Week, total func(weeks.Week) float64) doc.Series {
	return lineOf(name, all, monday, func(w weeks.Week) *float64 {
		if w.Partial {
			return nil
		}
		return new(toDecimals(total(w), 0))
	})
}

func weeklyGreenSection(all []weeks.Week) doc.Section {
	chart := &doc.Chart{Kind: doc.Lines, Unit: doc.UnitPercent}
	lines := []doc.Series{
		rateLine("all runs", all, func(w weeks.Week) stats.Estimate { return w.FirstAttempt }),
		rateLine("pushes to the default branch", all, func(w weeks.Week) stats.Estimate { return w.OnDefault }),
	}
	chart.Series = collect.Filter(lines, func(s doc.Series) bool {
		return slices.ContainsFunc(s.Y, func(y *float64) bool { return y != nil })
	})
	const note = "The share of runs that passed with no re-run and no retry."
	return weeklyChart("weekly-green", "Green at the first attempt", note, chart)
}

func weeklyMissesSection(all []weeks.Week) doc.Section {
	line := rateLine("failed or retried", all, func(w weeks.Week) stats.Estimate { return w.MissRate })
	const note = "The share of tests' executions in first attempts that did not pass at once, whatever the cause."
	return weeklyChart("weekly-misses", "Tests that failed or needed a retry", note, linesOf(doc.UnitPercent, line))
}

func weeklyDurationsSection(all []weeks.Week) doc.Section {
	seconds := map[string]float64{}
	for _, w := range all {
		for name, workflow := range w.Workflows {
			seconds[name] += workflow.JobSeconds
		}
	}
	names := collect.SortedKeys(seconds)
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(seconds[b], seconds[a]) })
	lines := collect.Map(collect.First(names, mostSeries), func(name string) doc.Series {
		return lineOf(name, all, monday, func(w weeks.Week) *float64 {
			return maybeMinutes(w.Workflows[name].Duration.P50)
		})
	})
	const note = "The median successful attempt, of the workflows with the most runner time."
	return weeklyChart("weekly-durations", "How long a run takes", note, linesOf(doc.UnitMinutes, lines...))
}

func weeklyWaitsSection(all []weeks.Week) doc.Section {
	chart := waitsChart(all, monday, func(w weeks.Week) stats.Spread { return w.Wait })
	return weeklyChart("weekly-waits", "Waits for a runner", "Over all jobs.", chart)
}

func weeklyMinutesSection(all []weeks.Week) doc.Section {
	chart := linesOf(doc.UnitMinutes,
		totalLine("in all", all, func(w weeks.Week) float64 { return inMinutes(w.JobSeconds) }),
		totalLine("in re-runs", all, func(w weeks.Week) float64 { return inMinutes(w.RerunSeconds) }),
	)
	return weeklyChart("weekly-minutes", "Runner time", "Complete weeks only.", chart)
}

func weeklyCostSection(all []weeks.Week) doc.Section {
	line := lineOf("cost", all, monday, func(w weeks.Week) *float64 {
		if w.Partial {
			return nil
		}
		return w.Cost.Dollars
	})
	const note = "Complete weeks only, all at today's prices. Minutes with no known price are left out."
	return weeklyChart("weekly-cost", "Cost", note, linesOf(doc.UnitDollars, line))
}

func weeklyRunsSection(all []weeks.Week) doc.Section {
	line := totalLine("runs", all, func(w weeks.Week) float64 { return float64(w.Runs) })
	return weeklyChart("weekly-runs", "Runs", "Complete weeks only.", linesOf(doc.UnitCount, line))
}

// weekTotal marks the total of an incomplete week as a lower bound.
func weekTotal(w weeks.Week, total doc.Cell) doc.Cell {
	if w.Partial {
		return total.AtLeast()
	}
	return total
}

func weeksSection(all []weeks.Week) doc.Section {
	columns := doc.Columns[weeks.Week]{
		{Heading: "Week", Definition: "Its Monday. " + partialWeekMeaning, Cell: weekName},
		{
			Heading:    "Runs",
			Definition: "The runs that were created in it.",
			Cell:       func(w weeks.Week) doc.Cell { return weekTotal(w, doc.Int(w.Runs)) },
		},
		{
			Heading:    "Green at once",
			Definition: "The share of runs that passed with no re-run and no retry, with its 95% interval.",
			Cell:       func(w weeks.Week) doc.Cell { return rate(w.FirstAttempt) },
		},
		{
			Heading:    "On the default branch",
			Definition: "The same share, of the pushes to the default branch.",
			Cell:       func(w weeks.Week) doc.Cell { return rate(w.OnDefault) },
		},
		{
			Heading:    "Runner minutes",
			Definition: runnerMinutesMeaning,
			Cell:       func(w weeks.Week) doc.Cell { return weekTotal(w, minutes(w.JobSeconds)) },
		},
		{
			Heading:    "Minutes in re-runs",
			Definition: "The part of that time in attempts after the first that passed or failed.",
			Cell:       func(w weeks.Week) doc.Cell { return weekTotal(w, minutes(w.RerunSeconds)) },
		},
		{
			Heading:    "Median wait",
			Definition: waitMeaning,
			Cell:       func(w weeks.Week) doc.Cell { return doc.Seconds(w.Wait.P50) },
		},
		{
			Heading:    "Tests failed or retried",
			Definition: "The executions in first attempts that did not pass at once, of all that reports show.",
			Cell:       weekMisses,
		},
		{
			Heading:    "Billed minutes",
			Definition: billedMinutesMeaning,
			Cell:       func(w weeks.Week) doc.Cell { return weekTotal(w, billedMinutes(w.Cost)) },
		},
	}
	if slices.ContainsFunc(all, func(w weeks.Week) bool { return w.Cost.Charged() }) {
		columns = append(columns, doc.Column[weeks.Week]{Heading: "Cost", Definition: dollarsMeaning, Cell: weekCost})
	}
	return doc.Section{
		ID:    "weeks",
		Title: "Week by week",
		Note:  partialWeekMeaning,
		Table: columns.Table(newestFirst(all)),
	}
}

func weekCost(w weeks.Week) doc.Cell {
	if w.Partial {
		return doc.Dollars(w.Cost.Dollars).AtLeast()
	}
	return dollars(w.Cost)
}

func weekName(w weeks.Week) doc.Cell {
	if w.Partial {
		return doc.Date(w.Monday).With("incomplete")
	}
	return doc.Date(w.Monday)
}

func weekMisses(w weeks.Week) doc.Cell {
	if w.Executions == 0 {
		return doc.Text(doc.Unknown)
	}
	return outOf(w.Misses, w.Executions)
}
