// Package cost prices the jobs that ran, splits the bill several ways, and finds what would make it smaller.
// docs/cost.md defines each figure.
package cost

import (
	"cmp"
	"slices"

	"almanac/analyze/history"
	"almanac/analyze/timing"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// Cost is what the counted runs cost at list prices, before any included minutes are taken off.
type Cost struct {
	Amount
	// Complete is false if runs of the window are not listed, or their jobs not known. The amounts are then too low.
	Complete bool `json:"complete"`
	// PricesAsOf is the date of the list prices.
	PricesAsOf string `json:"prices_as_of"`
	// Visibility is the repository's at the last harvest, or empty if that is not known. A sum has none.
	Visibility data.Visibility `json:"visibility,omitzero"`
	// IfPrivate is Dollars as it would be in a private repository. It is nil unless that makes a difference.
	IfPrivate *float64 `json:"dollars_if_private"`
	// Unpriced names the rows of ByLabels that have minutes without a price.
	Unpriced []string `json:"unpriced_labels"`

	// These three are each the whole bill, the dearest row first.
	ByLabels   []Labels `json:"by_labels"`
	ByWorkflow []Share  `json:"by_workflow"`
	ByJob      []Share  `json:"by_job"`

	Daily []Day `json:"daily"` // from the first run's day to the last's
	// Trend is nil if the window, or the period of the same length before it, is not wholly known.
	Trend *Trend `json:"trend"`
	Pulls Pulls  `json:"merged_pull_requests"`
	Waste Waste  `json:"waste"`

	// Savings has the dearest first. They can overlap, so their worths must not be added up.
	Savings []Saving `json:"savings"`
	// Saveable is the worth of all the savings together. No minute counts twice.
	Saveable Amount `json:"saveable"`
}

// Labels is the cost of the jobs that asked for one kind of runner.
type Labels struct {
	// Labels is their runs-on in lower case, ascending and joined by commas. It is empty for a bare runner group.
	Labels string `json:"labels"`
	Amount
	Jobs int `json:"jobs"`
	// Rates has what these jobs were priced at, most minutes first. There is usually one.
	Rates []Rate `json:"rates"`
}

// Rate is a price, and the minutes that were billed at it.
type Rate struct {
	Basis         Basis    `json:"basis"`
	PerMinute     *float64 `json:"dollars_a_minute"` // nil if the basis has no price
	BilledMinutes int      `json:"billed_minutes"`
}

// Share is the cost of one workflow, or of one job of it.
type Share struct {
	Repo     string `json:"repo,omitzero"` // set only in a sum
	Workflow string `json:"workflow"`
	Job      string `json:"job,omitzero"`
	Amount
	Jobs int `json:"jobs"` // how many ran
	// Seconds is the time that they really took.
	Seconds float64 `json:"seconds"`
}

// Day is the cost of the runs that were created on one day, in UTC.
type Day struct {
	Day utc.Time `json:"day"`
	Amount
	Wasted Amount `json:"wasted"` // a part of the amount
}

// Waste is the cost of each kind of timing.Waste. No job is under two kinds.
type Waste struct {
	Total      Amount `json:"total"`
	Reruns     Amount `json:"reruns"`
	Timeouts   Amount `json:"timeouts"`
	Superseded Amount `json:"superseded"`
	Repeated   Amount `json:"repeated_green"`
}

// Brief is the few figures of a Cost that sum it up.
type Brief struct {
	Amount
	Complete   bool     `json:"complete"`
	PricesAsOf string   `json:"prices_as_of"`
	Trend      *Trend   `json:"trend"`
	Savings    []Saving `json:"savings"` // the first few
	Saveable   Amount   `json:"saveable"`
}

// Brief sums up the cost.
func (c *Cost) Brief() Brief {
	const savingsShown = 3
	return Brief{
		Amount:     c.Amount,
		Complete:   c.Complete,
		PricesAsOf: c.PricesAsOf,
		Trend:      c.Trend,
		Savings:    collect.First(c.Savings, savingsShown),
		Saveable:   c.Saveable,
	}
}

// Judge prices the counted runs.
func Judge(v history.View) Cost {
	meter := NewMeter(v.History)
	c := Cost{Complete: isComplete(v), PricesAsOf: PricesAsOf, Visibility: v.State.Visibility}
	wasted := timing.WastedJobs(v)
	c.split(meter, v.Counted)
	c.Daily = findDays(meter, v.Counted, wasted)
	c.Waste = priceWaste(meter, wasted)
	c.Pulls = pricePulls(meter, v)
	c.Savings, c.Saveable = findSavings(meter, v, c.ByWorkflow)
	if c.Complete {
		c.Trend = findTrend(meter, v, c.Amount)
	} else if c.BilledMinutes == 0 {
		c.Dollars = nil
	}
	return c
}

// isComplete reports whether every run of a view's window is listed, and the jobs of the counted ones are known.
func isComplete(v history.View) bool {
	return len(v.Gaps(v.Window)) == 0 && !slices.ContainsFunc(v.Counted, lacksJobs)
}

// lacksJobs reports whether a completed attempt's jobs are not known. Their annotations have no bearing on the bill.
func lacksJobs(r *history.Run) bool {
	if r.Latest().Conclusion == data.Skipped {
		return false
	}
	unlisted := func(a *history.Attempt) bool { return a.Done() && !a.JobsListed && a.Conclusion != data.Skipped }
	return !r.HasAllAttempts() || slices.ContainsFunc(r.Attempts, unlisted)
}

// used is what some jobs came to.
type used struct {
	tally
	jobs   int
	length utc.Time
}

func (u *used) addJob(charge tally, j *history.Job) {
	u.add(charge)
	u.jobs++
	u.length += lengthOf(j)
}

// split fills in the total, and its parts by labels, workflow and job.
func (c *Cost) split(meter *Meter, runs history.Runs) {
	var total tally
	ifPrivate := 0.0
	byRate := map[*rate]*used{}
	byWorkflow := map[history.JobKey]*used{}
	byJob := map[history.JobKey]*used{}
	for r, j := range runs.Jobs() {
		if !j.Ran() {
			continue
		}
		rate := meter.rateOf(r, j)
		charge := rate.of(billedMinutes(lengthOf(j)))
		total.add(charge)
		ifPrivate += float64(charge.minutes) * rate.ifPrivate
		collect.Entry(byRate, rate).addJob(charge, j)
		collect.Entry(byWorkflow, history.JobKey{Workflow: r.Workflow}).addJob(charge, j)
		collect.Entry(byJob, r.Key(j)).addJob(charge, j)
	}
	c.Amount = total.amount()
	if rounded(ifPrivate) > rounded(total.dollars) {
		c.IfPrivate = new(rounded(ifPrivate))
	}
	var rows []Labels
	for rate, use := range byRate {
		rows = append(rows, labelsAt(rate, use))
	}
	c.ByLabels = uniteLabels(rows)
	c.Unpriced = unpricedAmong(c.ByLabels)
	c.ByWorkflow = sharesOf(byWorkflow)
	c.ByJob = sharesOf(byJob)
}

func labelsAt(r *rate, use *used) Labels {
	billed := Rate{Basis: r.basis, BilledMinutes: use.minutes}
	if r.basis.Priced() {
		billed.PerMinute = new(r.dollars)
	}
	return Labels{Labels: r.labels, Amount: use.amount(), Jobs: use.jobs, Rates: []Rate{billed}}
}

// uniteLabels makes one row of those with the same labels.
func uniteLabels(rows []Labels) []Labels {
	byLabels := map[string]*Labels{}
	for _, row := range rows {
		united := collect.Entry(byLabels, row.Labels)
		united.Labels = row.Labels
		united.Amount = united.Plus(row.Amount)
		united.Jobs += row.Jobs
		for _, rate := range row.Rates {
			united.addRate(rate)
		}
	}
	var united []Labels
	for _, labels := range collect.SortedKeys(byLabels) {
		row := byLabels[labels]
		slices.SortStableFunc(row.Rates, func(a, b Rate) int {
			return cmp.Or(cmp.Compare(b.BilledMinutes, a.BilledMinutes), cmp.Compare(a.Basis, b.Basis))
		})
		united = append(united, *row)
	}
	slices.SortStableFunc(united, func(a, b Labels) int { return DearestFirst(a.Amount, b.Amount) })
	return united
}

func (l *Labels) addRate(rate Rate) {
	for i, known := range l.Rates {
		if known.Basis == rate.Basis && (rate.PerMinute == nil || *known.PerMinute == *rate.PerMinute) {
			l.Rates[i].BilledMinutes += rate.BilledMinutes
			return
		}
	}
	l.Rates = append(l.Rates, rate)
}

func unpricedAmong(rows []Labels) []string {
	unpriced := collect.Filter(rows, func(row Labels) bool { return row.UnpricedMinutes > 0 })
	return collect.Map(unpriced, func(row Labels) string { return row.Labels })
}

func sharesOf(byKey map[history.JobKey]*used) []Share {
	var shares []Share
	for key, use := range byKey {
		shares = append(shares, Share{
			Workflow: key.Workflow,
			Job:      key.Name,
			Amount:   use.amount(),
			Jobs:     use.jobs,
			Seconds:  use.length.Seconds(),
		})
	}
	sortShares(shares)
	return shares
}

func sortShares(shares []Share) {
	slices.SortFunc(shares, func(a, b Share) int {
		return cmp.Or(
			DearestFirst(a.Amount, b.Amount),
			cmp.Compare(a.Repo, b.Repo),
			cmp.Compare(a.Workflow, b.Workflow),
			cmp.Compare(a.Job, b.Job),
		)
	})
}

func priceWaste(meter *Meter, wasted []timing.WastedJob) Waste {
	var total tally
	byKind := map[timing.WasteKind]*tally{}
	for _, w := range wasted {
		charge := meter.charge(w.Run, w.Job)
		total.add(charge)
		collect.Entry(byKind, w.Kind).add(charge)
	}
	return Waste{
		Total:      total.amount(),
		Reruns:     collect.Entry(byKind, timing.Rerun).amount(),
		Timeouts:   collect.Entry(byKind, timing.Timeout).amount(),
		Superseded: collect.Entry(byKind, timing.Superseded).amount(),
		Repeated:   collect.Entry(byKind, timing.Repeated).amount(),
	}
}
