package pages

import (
	"cmp"
	"slices"

	"almanac/analyze"
	"almanac/analyze/cost"
	"almanac/analyze/org"
	"almanac/internal/words"
	"almanac/render/doc"
)

// bill lays out the sum of the costs as if it were one repository's. Only what names no repository can be used.
func (l orgLayout) bill() layout { return layout{Record: &analyze.Record{Cost: l.Cost.Cost}} }

func (l orgLayout) costTiles() []doc.Tile {
	c := &l.Cost
	if c.BilledMinutes == 0 {
		return nil
	}
	bill := l.bill()
	total, billed, saveable := bill.dollarsTile(), bill.billedMinutesTile(), bill.saveableTile()
	total.Label = "Cost at list prices"
	total.Link = anchorOf(orgCostID)
	billed.Link = anchorOf(orgCostID)
	saveable.Link = anchorOf(orgSavingID)
	if c.Charged() && (c.Trend == nil || c.Trend.DollarsChange == nil) {
		total.Detail = "prices of " + c.PricesAsOf
	}
	// The change is of the repositories that have one, which must not pass for that of the total.
	if c.Trend != nil && !c.HasWholeTrend() {
		among := " in the " + words.Count(c.TrendRepos, "repository") + " with a known period before"
		if c.Trend.DollarsChange != nil {
			total.Detail = words.Change(*c.Trend.DollarsChange) + among
		}
		billed.Detail = "the period before is not wholly known"
		if c.Trend.MinutesChange != nil {
			billed.Detail = words.Change(*c.Trend.MinutesChange) + among
		}
	}
	return []doc.Tile{total, billed, saveable}
}

// repoDollars is a lower bound if the repository's window is not wholly known.
func repoDollars(c org.RepoCost) doc.Cell {
	if !c.Complete {
		return doc.Dollars(c.Dollars).AtLeast()
	}
	return dollars(c.Amount)
}

// changeOf is the change in dollars if anything was charged before, and else that in minutes. It may be nil.
func changeOf(trend *cost.Trend) *float64 {
	if trend == nil {
		return nil
	}
	return cmp.Or(trend.DollarsChange, trend.MinutesChange)
}

func (l orgLayout) costCell(r org.Repo) doc.Cell {
	if r.Cost == nil || r.Cost.BilledMinutes == 0 {
		return absent(r)
	}
	detail := words.Int(r.Cost.BilledMinutes) + " min"
	if trend := r.Cost.Trend; trend != nil && trend.DollarsChange != nil {
		detail += "; dollars " + words.Change(*trend.DollarsChange)
	} else if change := changeOf(trend); change != nil {
		detail += ", " + words.Change(*change)
	}
	return repoDollars(*r.Cost).With(detail).To(l.within(r.Name, CostPath))
}

const costChangeMeaning = "The change from the period before: in dollars if it cost any, and else in minutes." +
	periodBeforeMeaning

func (l orgLayout) costSections() []doc.Section {
	bill := l.bill()
	byDay := []doc.Section{bill.dailyDollarsSection(), bill.dailyBilledSection()}
	waste := bill.costOfWasteSection("")
	waste.Half = false
	byDay[1].Note = "Of all repositories, free minutes too."
	return slices.Concat(
		[]doc.Section{l.costByRepoSection(), l.savingsSection()},
		byDay,
		[]doc.Section{bill.costByLabelsSection(), waste},
		[]doc.Section{l.costByWorkflowSection(), l.costByJobSection()},
	)
}

func (l orgLayout) costByRepoSection() doc.Section {
	bill := l.bill()
	columns := doc.Columns[org.RepoCost]{
		{
			Heading:    "Repository",
			Definition: "It leads to the repository's own page of costs.",
			Cell:       func(c org.RepoCost) doc.Cell { return l.repoName(c.Repo, CostPath) },
		},
		{Heading: "Cost", Definition: dollarsMeaning, Cell: repoDollars},
		{Heading: "Billed minutes", Definition: billedMinutesMeaning, Cell: repoMinutes},
		{Heading: "Change", Definition: costChangeMeaning, Cell: costChangeCell},
		{
			Heading:    "A merged pull request",
			Definition: typicalPullMeaning,
			Cell: func(c org.RepoCost) doc.Cell {
				if c.TypicalPull == nil {
					return doc.Text(doc.Unknown)
				}
				return l.amountCell(*c.TypicalPull)
			},
		},
		{
			Heading:    "Wasted",
			Definition: "Re-runs, timeouts, superseded runs and needless repeats.",
			Cell:       func(c org.RepoCost) doc.Cell { return l.amountCell(c.Wasted) },
		},
		{
			Heading:    "Could be saved",
			Definition: "What all its savings together would have taken off this window. Some of that is also waste.",
			Cell:       func(c org.RepoCost) doc.Cell { return l.amountCell(c.Saveable) },
		},
	}
	note := bill.describeCost()
	if !l.Cost.Charged() && l.Cost.IfPrivate == nil {
		note += " " + listPricesNote(&l.Cost.Cost)
	}
	if l.Cost.IfPrivate != nil {
		note += " " + l.describeIfPrivate()
	}
	return doc.Section{ID: orgCostID, Title: "Cost by repository", Note: note, Table: columns.Table(l.Cost.ByRepo)}
}

func (l orgLayout) describeIfPrivate() string {
	total := words.Dollars(*l.Cost.IfPrivate)
	if !l.Cost.Complete || l.Cost.UnpricedMinutes > 0 {
		total = "at least " + total
	}
	return "If every repository were private, the same minutes would cost " + total + "."
}

func repoMinutes(c org.RepoCost) doc.Cell {
	if !c.Complete {
		return billedMinutes(c.Amount).AtLeast()
	}
	return billedMinutes(c.Amount)
}

// amountCell is in dollars over minutes if the organisation pays for anything, and else in minutes.
func (l orgLayout) amountCell(a cost.Amount) doc.Cell {
	if !l.Cost.Charged() {
		return billedMinutes(a)
	}
	return dollars(a).With(words.Int(a.BilledMinutes) + " min")
}

func costChangeCell(c org.RepoCost) doc.Cell {
	cell := doc.Number(changeOf(c.Trend), words.Change).In(doc.AsFraction)
	switch {
	case c.Trend == nil:
		return cell
	case c.Trend.DollarsChange != nil:
		return cell.With("from " + dollars(c.Trend.Previous).Text)
	}
	return cell.With("from " + words.Int(c.Trend.Previous.BilledMinutes) + " min")
}

func (l orgLayout) savingsSection() doc.Section {
	columns := doc.Columns[cost.Saving]{
		{
			Heading:    "Saving",
			Definition: "What to change, and where. It leads to the remedy.",
			Cell: func(s cost.Saving) doc.Cell {
				return savingCell(s).To(l.within(s.Repo, cmp.Or(savingCell(s).Link, CostPath+"#savings")))
			},
		},
		{
			Heading:    "Repository",
			Definition: "The repository that has the workflow.",
			Cell:       func(s cost.Saving) doc.Cell { return l.repoName(s.Repo, CostPath) },
		},
		{
			Heading:    "Worth",
			Definition: "What this change alone would have saved in the window.",
			Cell:       func(s cost.Saving) doc.Cell { return l.amountCell(s.Amount) },
		},
		{
			Heading:    "Evidence",
			Definition: "What the history shows. almanac does not read the workflow's file.",
			Cell:       whySaveCell,
		},
	}
	section := l.bill().savingsSection()
	section.Note += " " + listPricesNote(&l.Cost.Cost)
	section.Length = doc.Folded
	section.Table = columns.Table(l.Cost.Savings)
	if l.Cost.BilledMinutes == 0 {
		section.IfEmpty = ""
	}
	return section
}

func (l orgLayout) costByWorkflowSection() doc.Section {
	workflow := doc.Column[cost.Share]{
		Heading:    "Workflow",
		Definition: workflowMeaning,
		Cell: func(s cost.Share) doc.Cell {
			return doc.Name(s.Workflow).To(l.within(s.Repo, CostPath+"#cost-by-workflow"))
		},
	}
	return l.dearestSection("cost-by-workflow", "The dearest workflows", workflow, l.Cost.ByWorkflow)
}

func (l orgLayout) costByJobSection() doc.Section {
	job := doc.Column[cost.Share]{
		Heading:    "Job",
		Definition: jobAndWorkflowMeaning,
		Cell: func(s cost.Share) doc.Cell {
			return doc.Name(brief(s.Job)).With(s.Workflow).To(l.within(s.Repo, CostPath+"#cost-by-job"))
		},
	}
	return l.dearestSection("cost-by-job", "The dearest jobs", job, l.Cost.ByJob)
}

func (l orgLayout) dearestSection(id, title string, name doc.Column[cost.Share], shares []cost.Share) doc.Section {
	repo := doc.Column[cost.Share]{
		Heading:    "Repository",
		Definition: "The repository that has it.",
		Cell:       func(s cost.Share) doc.Cell { return l.repoName(s.Repo, CostPath) },
	}
	columns := append(doc.Columns[cost.Share]{name, repo}, partColumns(l.bill(), amountOfShare)...)
	return doc.Section{
		ID:     id,
		Title:  title,
		Note:   "Each repository's site lists all of its own.",
		Half:   true,
		Length: doc.Folded,
		Table:  columns.Table(shares),
	}
}
