package pages

import (
	"cmp"
	"strings"

	"almanac/analyze/cost"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/words"
	"almanac/render/doc"
)

const (
	billedMinutesMeaning = "The time that jobs ran, with each job rounded up to a whole minute, as GitHub bills it. " +
		"Free minutes count too."
	dollarsMeaning = "Billed minutes at the list price of their runner, or at the configured one, in US dollars. " +
		"≥ marks a sum that leaves out minutes with no known price."
	typicalPullMeaning = "The median cost of the pull requests that were merged in the window. " + pullCostMeaning
	pullCostMeaning    = "A pull request's cost is that of its own runs, its runs in the merge queue and the pushes " +
		"to its branch, before the window too."
)

func (l layout) costPage() doc.Page {
	c := &l.Cost
	page := doc.Page{Path: CostPath, Title: "Cost"}
	if len(c.ByWorkflow) == 0 {
		page.Off = "No job ran in this window: run almanac harvest, or widen --since."
	}
	page.Lead = l.describeCost()
	page.Tiles = filledTiles(
		l.dollarsTile(),
		l.billedMinutesTile(),
		l.ifPrivateTile(),
		l.typicalPullTile(),
		l.wastedTile(),
		l.saveableTile(),
	)
	page.Sections = append(page.Sections, l.savingsSection())
	page.Sections = append(page.Sections, l.remedySections()...)
	page.Sections = append(page.Sections,
		l.dailyDollarsSection(),
		l.dailyBilledSection(),
		l.costByLabelsSection(),
		l.costByWorkflowSection(),
		l.costOfWasteSection(RuntimePath+"#waste"),
		l.costByJobSection(),
		l.costByPullSection(),
	)
	page.Notes = []string{
		"This is no invoice. It leaves out storage, and the runs of workflows that almanac does not harvest, " +
			"its own among them. Earlier runs are priced as today's are.",
	}
	return page
}

func (l layout) describeCost() string {
	c := &l.Cost
	billed := words.Count(c.BilledMinutes, "billed minute")
	if !c.Complete {
		billed = "at least " + billed
	}
	sentences := []string{"Jobs took " + billed + l.describeCharge()}
	if c.UnpricedMinutes > 0 {
		sentences = append(sentences, l.describeUnpriced())
	}
	if c.Charged() || c.IfPrivate != nil {
		sentences = append(sentences, listPricesNote(c))
	}
	return strings.Join(sentences, " ")
}

// describeCharge ends the lead's first sentence.
func (l layout) describeCharge() string {
	c := &l.Cost
	switch {
	case c.Charged() && (!c.Complete || c.UnpricedMinutes > 0):
		return ", and cost at least " + words.Dollars(*c.Dollars) + "."
	case c.Charged():
		return ", and cost " + words.Dollars(*c.Dollars) + "."
	case c.UnpricedMinutes > 0 || !c.Complete:
		return "."
	case c.Visibility == data.VisibilityPublic && c.IfPrivate != nil:
		return ", and cost nothing: standard runners are free in a public repository."
	}
	return ", all on runners that cost nothing."
}

func listPricesNote(c *cost.Cost) string {
	prices := "Dollars are at GitHub's list prices of " + c.PricesAsOf
	if hasBasis(c, cost.Configured) {
		prices += " and the configured ones"
	}
	return prices + ", and a plan's included minutes are not taken off."
}

func hasBasis(c *cost.Cost, basis cost.Basis) bool {
	for _, row := range c.ByLabels {
		for _, rate := range row.Rates {
			if rate.Basis == basis {
				return true
			}
		}
	}
	return false
}

func (l layout) describeUnpriced() string {
	const labelsNamed = 3
	c := &l.Cost
	which := words.Int(c.UnpricedMinutes) + " of them"
	if c.Dollars == nil {
		which = "them"
	}
	labels := words.List(collect.Map(c.Unpriced, func(labels string) string { return brief(cmp.Or(labels, noLabels)) }),
		labelsNamed)
	text := "No price is known for " + which + " (" + labels + ")"
	if hasBasis(c, cost.UnknownVisibility) {
		return text + ": the next harvest finds out whether the repository is public."
	}
	return text + ": set one under [cost.prices]."
}

// dollars is the cost of an amount. It is a lower bound if some of its minutes have no price.
func dollars(a cost.Amount) doc.Cell {
	if a.UnpricedMinutes > 0 {
		return doc.Dollars(a.Dollars).AtLeast()
	}
	return doc.Dollars(a.Dollars)
}

func billedMinutes(a cost.Amount) doc.Cell { return doc.Int(a.BilledMinutes).In(doc.InMinutes) }

// worth is an amount in dollars if it has any, and else in minutes.
func worth(a cost.Amount) string {
	if a.Charged() {
		return dollars(a).Text
	}
	return words.Int(a.BilledMinutes) + " min"
}

// minutesBesideWorth begins a tile's second line with the minutes that worth leaves out.
func minutesBesideWorth(a cost.Amount) string {
	if a.Charged() {
		return words.Int(a.BilledMinutes) + " min; "
	}
	return ""
}

// describeChange words a change from the period before, given as a fraction.
func describeChange(change float64, from string) string {
	return words.Change(change) + " from " + from + " in the period before"
}

const periodBeforeMeaning = " The period before is as long as the window. Both must be wholly known."

func (l layout) dollarsTile() doc.Tile {
	c := &l.Cost
	if !c.Charged() && (c.UnpricedMinutes > 0 || !c.Complete) {
		why := "the window is not wholly known"
		if c.UnpricedMinutes > 0 {
			why = "no price for " + words.Int(c.UnpricedMinutes) + " of " + words.Count(c.BilledMinutes, "minute")
		}
		return doc.Tile{Label: "Cost", Value: "unknown", Detail: why, Tone: doc.Muted, Definition: dollarsMeaning}
	}
	total := dollars(c.Amount)
	if !c.Complete {
		total = doc.Dollars(c.Dollars).AtLeast()
	}
	total.Detail = "at list prices"
	if c.Trend != nil && c.Trend.DollarsChange != nil {
		total.Detail = describeChange(*c.Trend.DollarsChange, dollars(c.Trend.Previous).Text)
	}
	return total.Tile("Cost").Meaning(dollarsMeaning + " " + listPricesNote(c) + periodBeforeMeaning)
}

// overviewCostTile is empty where nothing is known to be charged. The runner minutes then say all that there is.
func (l layout) overviewCostTile() doc.Tile {
	if !l.Cost.Charged() {
		return doc.Tile{}
	}
	tile := l.dollarsTile()
	tile.Label = "Cost at list prices"
	tile.Link = CostPath
	if l.Cost.Trend == nil || l.Cost.Trend.DollarsChange == nil {
		tile.Detail = "in this window"
	}
	return tile
}

func (l layout) billedMinutesTile() doc.Tile {
	c := &l.Cost
	total := billedMinutes(c.Amount)
	if !c.Complete {
		total = total.AtLeast()
	}
	total.Detail = "the period before is not wholly known"
	switch {
	case !c.Complete:
		total.Detail = "the window is not wholly known"
	case c.Trend == nil:
	case c.Trend.MinutesChange == nil:
		total.Detail = "none in the period before"
	default:
		total.Detail = describeChange(*c.Trend.MinutesChange, words.Int(c.Trend.Previous.BilledMinutes))
	}
	return total.Tile("Billed minutes").Meaning(billedMinutesMeaning + periodBeforeMeaning)
}

func (l layout) ifPrivateTile() doc.Tile {
	tile := doc.Tile{
		Label:      "If it were private",
		Detail:     "for the same minutes",
		Definition: "The cost if standard runners were charged for. A private repository's are smaller, and so slower.",
	}
	if l.Cost.IfPrivate != nil {
		tile.Value = words.Dollars(*l.Cost.IfPrivate)
	}
	if hasBasis(&l.Cost, cost.UnknownVisibility) {
		tile.Label = "If it is private"
		tile.Detail = "at list prices"
	}
	return tile
}

func (l layout) typicalPullTile() doc.Tile {
	pulls := &l.Cost.Pulls
	if pulls.Typical == nil {
		return doc.Tile{}
	}
	return doc.Tile{
		Label:      "A merged pull request",
		Value:      worth(*pulls.Typical),
		Detail:     minutesBesideWorth(*pulls.Typical) + "the median of " + words.Int(pulls.Merged),
		Link:       CostPath + "#cost-by-pull",
		Definition: typicalPullMeaning,
	}
}

// partTile shows a part of the bill. It is empty if the part is.
func (l layout) partTile(label string, part cost.Amount, anchor string) doc.Tile {
	if part.BilledMinutes == 0 && !part.Charged() {
		return doc.Tile{}
	}
	ofAll := words.Percent(share(part.BilledMinutes, l.Cost.BilledMinutes)) + " of minutes"
	if part.Charged() {
		ofAll = words.Percent(*part.Dollars / *l.Cost.Dollars) + " of the dollars"
	}
	return doc.Tile{
		Label:  label,
		Value:  worth(part),
		Detail: minutesBesideWorth(part) + ofAll,
		Link:   CostPath + "#" + anchor,
	}
}

func (l layout) wastedTile() doc.Tile {
	const meaning = "Re-runs, timeouts, superseded runs and needless repeats. No job counts under two kinds."
	return l.partTile("Wasted", l.Cost.Waste.Total, "cost-of-waste").Meaning(meaning)
}

func (l layout) saveableTile() doc.Tile {
	const meaning = "What all the savings together would have taken off this window. No minute counts twice. " +
		"It is not to be added to the waste, which has some of the same minutes."
	return l.partTile("Could be saved", l.Cost.Saveable, "savings").Meaning(meaning)
}
