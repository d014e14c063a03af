package cost

import (
	"cmp"
	"slices"

	"almanac/analyze/history"
	"almanac/internal/utc"
)

// Pulls is the cost of the pull requests that were merged in the window.
type Pulls struct {
	// Merged counts those that have runs, all with known jobs. The other figures are of them.
	Merged int    `json:"merged"`
	Total  Amount `json:"total"`
	// Typical is the cost of the median one. It is nil if there is none.
	Typical *Amount `json:"typical"`
	List    []Pull  `json:"list"` // the dearest first
}

// Pull is the cost of a merged pull request: its own runs, those in the merge queue, and those of pushes to its
// branch, before the window too.
type Pull struct {
	Repo   string   `json:"repo,omitzero"` // set only in a sum
	Number int      `json:"number"`
	Title  string   `json:"title"`
	Merged utc.Time `json:"merged_at"`
	Amount
	Runs int `json:"runs"`
	// Complete is false if it was opened before the history begins, so that it may have cost more.
	Complete bool `json:"complete"`
}

func pricePulls(meter *Meter, v history.View) Pulls {
	var list []Pull
	for number, runs := range runsOfMergedPulls(v) {
		if slices.ContainsFunc(runs, lacksJobs) {
			continue
		}
		p := v.Pulls[number]
		list = append(list, Pull{
			Number:   number,
			Title:    p.Title,
			Merged:   p.Merged,
			Amount:   meter.Total(runs),
			Runs:     len(runs),
			Complete: !v.PullIsOlder(number),
		})
	}
	return sumUpPulls(list)
}

// runsOfMergedPulls finds the runs that pass the filter, by the number of a pull request that the window merged.
func runsOfMergedPulls(v history.View) map[int]history.Runs {
	runs := v.UpToPresent()
	// The first push to a branch comes before its pull request, and is known by its commit.
	pullOfCommit := map[branchCommit]int{}
	for _, r := range runs {
		if r.SharesCommit && r.IsPull() && !r.Fork {
			pullOfCommit[branchCommitOf(r)] = r.PullNumber
		}
	}
	longLived := longLivedBranches(v)
	byPull := map[int]history.Runs{}
	for _, r := range runs {
		number := r.PullNumber
		if isPushToTopic(r, longLived) {
			number = cmp.Or(pullOfCommit[branchCommitOf(r)], v.OpenPullOfBranch(r))
		}
		if p := v.Pulls[number]; r.Admitted && p != nil && v.Window.Holds(p.Merged) {
			byPull[number] = append(byPull[number], r)
		}
	}
	return byPull
}

// branchCommit is a commit as the head of one of the repository's own branches.
type branchCommit struct {
	branch string
	sha    string
}

func branchCommitOf(r *history.Run) branchCommit {
	return branchCommit{branch: r.Branch, sha: r.SHA}
}

// isPushToTopic reports whether a run is of a push to a tag, or to a branch that is not there to stay.
func isPushToTopic(r *history.Run, longLived map[string]bool) bool {
	return r.Event == history.Push && !r.OnDefault && !longLived[r.Branch]
}

// longLivedBranches finds those into which changes are merged, such as develop or a release's. The base of a stacked
// pull request is not one: it has a pull request of its own, and few others go into it.
func longLivedBranches(v history.View) map[string]bool {
	const mostStacked = 2
	basedOn := map[string]int{}
	isHead := map[string]bool{}
	for _, p := range v.Pulls {
		basedOn[p.Base]++
		if p.HeadRepo == v.State.Name {
			isHead[p.Branch] = true
		}
	}
	longLived := map[string]bool{}
	for branch, pulls := range basedOn {
		if branch != "" && (pulls > mostStacked || !isHead[branch]) {
			longLived[branch] = true
		}
	}
	return longLived
}

func sumUpPulls(list []Pull) Pulls {
	slices.SortFunc(list, func(a, b Pull) int {
		return cmp.Or(DearestFirst(a.Amount, b.Amount), cmp.Compare(a.Repo, b.Repo), cmp.Compare(a.Number, b.Number))
	})
	var total tally
	for _, p := range list {
		total.add(p.tally())
	}
	pulls := Pulls{Merged: len(list), Total: total.amount(), List: list}
	if len(list) > 0 {
		// From the dearest down, this is rank ceil(n/2) from the cheapest up.
		pulls.Typical = new(list[len(list)/2].Amount)
	}
	return pulls
}
