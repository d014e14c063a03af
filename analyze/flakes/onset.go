package flakes

import (
	"almanac/analyze/stats"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// Onset is when a test's miss rate rose: after From, and no later than To.
type Onset struct {
	From    utc.Time `json:"from"`
	To      utc.Time `json:"to"`
	FromRun int64    `json:"from_run"`
	ToRun   int64    `json:"to_run"`
	// FromSHA and ToSHA are the default branch's last commit up to From, and its first from To on. A pull request's
	// commit is never named, as the rise shows elsewhere too. Each is empty if the test did not run on such a commit.
	FromSHA string         `json:"from_sha"`
	ToSHA   string         `json:"to_sha"`
	Before  stats.Estimate `json:"miss_rate_before"`
	After   stats.Estimate `json:"miss_rate_after"`
}

// findOnset looks for the likeliest single rise in the miss rate. It is nil if there is too little evidence of one.
func findOnset(eligible timeline, evidence float64) *Onset {
	rise, found := stats.FindRise(collect.Map(eligible, execution.missed), evidence)
	if !found {
		return nil
	}
	from := eligible[rise.LastBefore].Run
	to := eligible[rise.FirstAfter].Run
	onset := &Onset{
		From:    from.Created,
		To:      to.Created,
		FromRun: from.ID,
		ToRun:   to.ID,
		Before:  stats.Rate(rise.Before.Events, rise.Before.Trials),
		After:   stats.Rate(rise.After.Events, rise.After.Trials),
	}
	for i, e := range eligible {
		if e.is(ofDefaultBranch) && i <= rise.LastBefore {
			onset.FromSHA = e.Run.SHA
		}
		if e.is(ofDefaultBranch) && i >= rise.FirstAfter {
			onset.ToSHA = e.Run.SHA
			break
		}
	}
	return onset
}
