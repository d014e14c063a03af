package pages

import (
	"almanac/analyze/cost"
	"almanac/analyze/org"
	"almanac/internal/words"
	"almanac/render/doc"
)

func (l orgLayout) orgCostTile() doc.Tile {
	c := &l.Cost
	if c.BilledMinutes == 0 {
		return doc.Tile{}
	}
	return orgDollars(c.Amount, c.Complete).With(words.Count(c.BilledMinutes, "billed minute")).Tile("Cost").
		Meaning("At GitHub's list prices of " + c.PricesAsOf + ".")
}

func orgDollars(a cost.Amount, complete bool) doc.Cell {
	cell := doc.Number(a.Dollars, words.Dollars)
	if !complete || a.UnpricedMinutes > 0 {
		return cell.AtLeast()
	}
	return cell
}

func (l orgLayout) costCell(r org.Repo) doc.Cell {
	if r.Cost == nil || r.Cost.BilledMinutes == 0 {
		return absent(r)
	}
	return orgDollars(r.Cost.Amount, r.Cost.Complete).With(words.Int(r.Cost.BilledMinutes) + " min")
}
