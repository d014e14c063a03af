package org

import (
	"slices"

	"almanac/analyze/cost"
	"almanac/internal/collect"
)

// rowsKept is how many of the dearest workflows, jobs and pull requests are listed.
const rowsKept = 50

// Cost is the sum of the repositories' costs. Of its workflows, jobs and pull requests it lists only the dearest.
type Cost struct {
	cost.Cost
	// ByRepo has those with any billed minutes, the dearest first.
	ByRepo []RepoCost `json:"by_repo"`
	// TrendRepos counts those whose two periods are both known. The trend is of them alone.
	TrendRepos int `json:"trend_repos"`
}

// HasWholeTrend reports whether the trend is of all the billed minutes, and not only of some repositories'.
func (c *Cost) HasWholeTrend() bool {
	return c.Trend != nil && c.Trend.Current.BilledMinutes == c.BilledMinutes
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

// billOf copies what a sum needs of a repository's cost. The median needs every pull request, but not its title.
func billOf(c cost.Cost) *cost.Cost {
	c.ByWorkflow = slices.Clone(collect.First(c.ByWorkflow, rowsKept))
	c.ByJob = slices.Clone(collect.First(c.ByJob, rowsKept))
	c.Pulls.List = slices.Clone(c.Pulls.List)
	for i := rowsKept; i < len(c.Pulls.List); i++ {
		c.Pulls.List[i].Title = ""
	}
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
	c.Cost = cost.Sum(bills)
	c.ByWorkflow = collect.First(c.ByWorkflow, rowsKept)
	c.ByJob = collect.First(c.ByJob, rowsKept)
	c.Pulls.List = collect.First(c.Pulls.List, rowsKept)
	return c
}
