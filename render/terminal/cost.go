package terminal

import (
	"path"

	"almanac/analyze/cost"
	"almanac/internal/clean"
	"almanac/internal/words"
)

// cost adds a line for the bill, and one for the largest saving.
func (t *text) cost(c cost.Brief) {
	if c.BilledMinutes == 0 {
		return
	}
	line := "Cost: "
	if !c.Complete {
		line += "at least "
	}
	line += describeAmount(c.Amount) + describeTrend(c)
	if c.Dollars == nil {
		line += "; no price is known"
	} else if c.UnpricedMinutes > 0 {
		line += "; " + words.Count(c.UnpricedMinutes, "minute") + " with no known price"
	} else if !c.Charged() {
		line += "; GitHub charges for none"
	}
	if c.Charged() {
		line += " (list prices of " + c.PricesAsOf + ", before included minutes)"
	}
	t.line("%s.", line)
	if len(c.Savings) > 0 {
		s := c.Savings[0]
		where := clean.Cut(s.Workflow, longestPart)
		if s.Repo != "" {
			where += " of " + path.Base(s.Repo)
		}
		t.line("Largest saving, in %s: %s (%s).", where, s.Title, describeAmount(s.Amount))
	}
}

func describeAmount(a cost.Amount) string {
	minutes := words.Count(a.BilledMinutes, "billed minute")
	switch {
	case !a.Charged():
		return minutes
	case a.BilledMinutes == 0:
		return words.Dollars(*a.Dollars)
	}
	return words.Dollars(*a.Dollars) + " for " + minutes
}

// describeTrend is about the figure that describeAmount puts first.
func describeTrend(c cost.Brief) string {
	if c.Trend == nil {
		return ""
	}
	change := c.Trend.MinutesChange
	if c.Charged() {
		change = c.Trend.DollarsChange
	}
	if change == nil {
		return ""
	}
	return ", " + words.Change(*change)
}
