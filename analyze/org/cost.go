package org

import (
	"slices"
	"strings"

	"almanac/analyze/cost"
	"almanac/internal/collect"
)

// workflowsKept is how many of the dearest workflows are listed.
const workflowsKept = 50

// Cost is what all the repositories cost at list prices. The fields that cost.Cost also has mean the same.
type Cost struct {
	cost.Amount
	// Complete is false if a repository's bill is not wholly known. The amounts are then too low.
	Complete   bool     `json:"complete"`
	PricesAsOf string   `json:"prices_as_of"`
	IfPrivate  *float64 `json:"dollars_if_private"`
	Unpriced   []string `json:"unpriced_labels"`

	// ByRepo and ByLabels are each the whole bill, and ByWorkflow is only its dearest rows. The dearest is first.
	ByRepo     []RepoCost    `json:"by_repo"`
	ByLabels   []cost.Labels `json:"by_labels"`
	ByWorkflow []cost.Share  `json:"by_workflow"`

	Daily []cost.Day `json:"daily"`
	// Trend is of the repositories whose two periods are both known, and TrendRepos counts those.
	Trend      *cost.Trend `json:"trend"`
	TrendRepos int         `json:"trend_repos"`
	Waste      cost.Waste  `json:"waste"`

	Savings  []cost.Saving `json:"savings"`
	Saveable cost.Amount   `json:"saveable"`
}

// RepoCost is the chief figures of one repository's cost.
type RepoCost struct {
	Repo string `json:"repo"`
	cost.Amount
	Complete bool        `json:"complete"`
	Trend    *cost.Trend `json:"trend"`
	Wasted   cost.Amount `json:"wasted"`
	Saveable cost.Amount `json:"saveable"`
	// TypicalPull is the cost of the median merged pull request, or nil if none was merged.
	TypicalPull *cost.Amount `json:"typical_merged_pull_request"`
}

func repoCostOf(repo string, c *cost.Cost) *RepoCost {
	return &RepoCost{
		Repo:        repo,
		Amount:      c.Amount,
		Complete:    c.Complete,
		Trend:       c.Trend,
		Wasted:      c.Waste.Total,
		Saveable:    c.Saveable,
		TypicalPull: c.Pulls.Typical,
	}
}

// billOf copies what a sum needs of a repository's cost. Its jobs and pull requests are left to its own site.
func billOf(c cost.Cost) *cost.Cost {
	c.ByJob = nil
	c.Pulls = cost.Pulls{}
	c.ByWorkflow = collect.Map(collect.First(c.ByWorkflow, workflowsKept), func(share cost.Share) cost.Share {
		share.Workflow = strings.Clone(share.Workflow)
		return share
	})
	return &c
}

func costOf(repos []Repo) Cost {
	var c Cost
	bills := map[string]*cost.Cost{}
	for _, repo := range repos {
		if repo.Cost == nil {
			if repo.IsLacking() {
				bills[repo.Name] = &cost.Cost{Complete: false}
			}
			continue
		}
		bills[repo.Name] = repo.bill
		if repo.Cost.BilledMinutes > 0 {
			c.ByRepo = append(c.ByRepo, *repo.Cost)
		}
		if repo.Cost.Trend != nil {
			c.TrendRepos++
		}
	}
	slices.SortStableFunc(c.ByRepo, func(a, b RepoCost) int { return cost.DearestFirst(a.Amount, b.Amount) })
	sum := cost.Sum(bills)
	c.Amount = sum.Amount
	c.Complete = sum.Complete
	c.PricesAsOf = sum.PricesAsOf
	c.IfPrivate = sum.IfPrivate
	c.Unpriced = sum.Unpriced
	c.ByLabels = sum.ByLabels
	c.ByWorkflow = collect.First(sum.ByWorkflow, workflowsKept)
	c.Daily = sum.Daily
	c.Trend = sum.Trend
	c.Waste = sum.Waste
	c.Savings = sum.Savings
	c.Saveable = sum.Saveable
	return c
}
