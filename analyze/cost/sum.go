package cost

import (
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// Sum adds up the costs of several repositories over one window, given by their names. It leaves them as they are,
// and sets Repo on each workflow, job, pull request and saving.
func Sum(byRepo map[string]*Cost) Cost {
	sum := Cost{Amount: tally{}.amount(), Complete: true, PricesAsOf: PricesAsOf}
	sum.Saveable = sum.Amount
	sum.Waste = sum.Waste.plus(Waste{})
	ifPrivate := 0.0
	var days []Day
	for _, repo := range collect.SortedKeys(byRepo) {
		c := byRepo[repo]
		sum.Amount = sum.Plus(c.Amount)
		sum.Complete = sum.Complete && c.Complete
		sum.Waste = sum.Waste.plus(c.Waste)
		sum.Saveable = sum.Saveable.Plus(c.Saveable)
		sum.Trend = sum.Trend.plus(c.Trend)
		sum.addRows(repo, c)
		days = append(days, c.Daily...)
		if c.IfPrivate != nil {
			ifPrivate += *c.IfPrivate
		} else {
			ifPrivate += c.tally().dollars
		}
	}
	if rounded(ifPrivate) > sum.tally().dollars {
		sum.IfPrivate = new(rounded(ifPrivate))
	}
	if !sum.Complete && sum.BilledMinutes == 0 {
		sum.Dollars = nil
	}
	sum.ByLabels = uniteLabels(sum.ByLabels)
	sum.Unpriced = unpricedAmong(sum.ByLabels)
	sum.Daily = uniteDays(days)
	sum.Pulls = sumUpPulls(sum.Pulls.List)
	sortShares(sum.ByWorkflow)
	sortShares(sum.ByJob)
	sortSavings(sum.Savings)
	return sum
}

// addRows appends one repository's rows to the lists.
func (c *Cost) addRows(repo string, other *Cost) {
	c.ByLabels = append(c.ByLabels, other.ByLabels...)
	for _, share := range other.ByWorkflow {
		share.Repo = repo
		c.ByWorkflow = append(c.ByWorkflow, share)
	}
	for _, share := range other.ByJob {
		share.Repo = repo
		c.ByJob = append(c.ByJob, share)
	}
	for _, pull := range other.Pulls.List {
		pull.Repo = repo
		c.Pulls.List = append(c.Pulls.List, pull)
	}
	for _, saving := range other.Savings {
		saving.Repo = repo
		c.Savings = append(c.Savings, saving)
	}
}

func (w Waste) plus(other Waste) Waste {
	return Waste{
		Total:      w.Total.Plus(other.Total),
		Reruns:     w.Reruns.Plus(other.Reruns),
		Timeouts:   w.Timeouts.Plus(other.Timeouts),
		Superseded: w.Superseded.Plus(other.Superseded),
		Repeated:   w.Repeated.Plus(other.Repeated),
	}
}

// plus adds two trends, either of which may be nil. So a sum compares like with like.
func (t *Trend) plus(other *Trend) *Trend {
	if other == nil {
		return t
	}
	if t == nil {
		return new(*other)
	}
	return newTrend(t.Before, t.Previous.Plus(other.Previous), t.Current.Plus(other.Current))
}

// uniteDays makes one row of each day, from the first to the last.
func uniteDays(days []Day) []Day {
	if len(days) == 0 {
		return nil
	}
	span := utc.Span{Since: days[0].Day, Until: days[0].Day}
	for _, day := range days {
		span.Since = min(span.Since, day.Day)
		span.Until = max(span.Until, day.Day)
	}
	var united []Day
	for day := span.Since; day <= span.Until; day += utc.Day {
		united = append(united, Day{Day: day, Amount: tally{}.amount(), Wasted: tally{}.amount()})
	}
	for _, day := range days {
		sum := &united[(day.Day-span.Since)/utc.Day]
		sum.Amount = sum.Plus(day.Amount)
		sum.Wasted = sum.Wasted.Plus(day.Wasted)
	}
	return united
}
