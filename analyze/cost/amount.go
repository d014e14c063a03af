package cost

import (
	"cmp"
	"math"
)

// Amount is some billed minutes, and what they cost.
type Amount struct {
	// BilledMinutes has each job rounded up to a whole minute, whatever its price.
	BilledMinutes int `json:"billed_minutes"`
	// Dollars is the cost of the minutes that have a price. It is nil if there are minutes, and none has one.
	Dollars *float64 `json:"dollars"`
	// UnpricedMinutes is the part of BilledMinutes that Dollars leaves out.
	UnpricedMinutes int `json:"unpriced_minutes"`
}

// Plus adds two amounts. The zero Amount adds nothing.
func (a Amount) Plus(other Amount) Amount {
	sum := a.tally()
	sum.add(other.tally())
	return sum.amount()
}

// Charged reports whether any of the minutes is known to cost money.
func (a Amount) Charged() bool {
	return a.Dollars != nil && *a.Dollars > 0
}

// DearestFirst orders amounts by their dollars, and then by their minutes.
func DearestFirst(a, b Amount) int {
	return cmp.Or(cmp.Compare(b.tally().dollars, a.tally().dollars), cmp.Compare(b.BilledMinutes, a.BilledMinutes))
}

func (a Amount) tally() tally {
	t := tally{minutes: a.BilledMinutes, unpriced: a.UnpricedMinutes}
	if a.Dollars != nil {
		t.dollars = *a.Dollars
	}
	return t
}

// tally is an Amount that is being added up.
type tally struct {
	minutes  int
	unpriced int
	dollars  float64
}

func (t *tally) add(other tally) {
	t.minutes += other.minutes
	t.unpriced += other.unpriced
	t.dollars += other.dollars
}

func (t tally) amount() Amount {
	a := Amount{BilledMinutes: t.minutes, UnpricedMinutes: t.unpriced}
	if t.minutes == 0 || t.unpriced < t.minutes {
		a.Dollars = new(rounded(t.dollars))
	}
	return a
}

// rounded keeps millionths, which drops the noise that adding fractions leaves.
func rounded(value float64) float64 {
	const scale = 1e6
	return math.Round(value*scale) / scale
}
