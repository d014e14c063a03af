package analyze

import (
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"almanac/analyze/alert"
	"almanac/analyze/flakes"
	"almanac/analyze/stats"
	"almanac/analyze/verdict"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// Headline is the few figures that say whether CI is healthy.
type Headline struct {
	Errors        int             `json:"errors"`
	Warnings      int             `json:"warnings"`
	Complete      bool            `json:"complete"`
	Runs          verdict.Colours `json:"runs"`
	PullRate      stats.Estimate  `json:"pull_request_rate"`
	PullTarget    float64         `json:"pull_request_target"`
	DefaultBranch verdict.Verdict `json:"default_branch,omitzero"`
	RedSeconds    *float64        `json:"red_seconds"`
	TestRate      stats.Estimate  `json:"test_rate"`
	UpperBound    bool            `json:"upper_bound"`
	FlakyTests    int             `json:"flaky_tests"`
	BrokenTests   int             `json:"broken_tests"`
	JobSeconds    float64         `json:"job_seconds"`
	WastedSeconds float64         `json:"wasted_seconds"`
	Banded        int             `json:"banded_job_runs"`
	WithinBand    int             `json:"within_band"`
	WouldGate     int             `json:"would_gate"`
}

func (r *Record) headline() Headline {
	waste := &r.Runtime.Waste
	h := Headline{
		Errors: r.Alerts.Count(alert.Error), Warnings: r.Alerts.Count(alert.Warning), Complete: r.Coverage.Complete, Runs: r.Runs.Colours,
		PullRate: r.Heads.PullRequest.Rate, PullTarget: r.Constants.Flakes.PRGreenTarget,
		DefaultBranch: r.Heads.DefaultBranch.Latest, RedSeconds: r.Heads.DefaultBranch.RedSeconds,
		TestRate: r.Flakes.Rate, UpperBound: len(r.Flakes.UpperBounds) > 0,
		JobSeconds: r.Runtime.JobSeconds, WastedSeconds: waste.Reruns.Seconds + waste.Superseded.Seconds + waste.Repeated.Seconds,
	}
	for _, t := range r.Flakes.Tests {
		h.FlakyTests += stats.One(t.State == flakes.Flaky && t.FoldedUnder == "")
		h.BrokenTests += stats.One(t.State == flakes.Broken && t.FoldedUnder == "")
	}
	for _, j := range r.Headroom.Jobs {
		h.Banded, h.WithinBand, h.WouldGate = h.Banded+j.Runs, h.WithinBand+j.Within, h.WouldGate+j.WouldGate
	}
	return h
}

// Night is the small part of a record that is kept for ever. It is stored data: add fields, but change none.
type Night struct {
	At       utc.Time   `json:"at"`
	Window   utc.Span   `json:"window"`
	Headline Headline   `json:"headline"`
	Alerts   alert.List `json:"alerts"`     // the first few
	New      alert.List `json:"new_alerts"` // the first few that the night before did not have
	Keys     []string   `json:"alert_keys"` // of all alerts, sorted
	// Pages are the addresses that the site had for the first time, so that it can keep answering at them.
	Pages []string `json:"new_pages"`
}

const nightAlerts = 40

// AlertKey identifies an alert from night to night.
func AlertKey(a alert.Alert) string {
	return strconv.FormatUint(xxhash.Sum64String(a.Rule+"\x00"+a.Subject)>>16, 36)
}

// Night sums up the record, given the nights before it.
func (r *Record) Night(earlier []Night) Night {
	n := Night{At: r.Generated, Window: r.Window, Headline: r.Headline, Alerts: collect.First(r.Alerts, nightAlerts)}
	var known []string
	if len(earlier) > 0 {
		known = earlier[len(earlier)-1].Keys
	}
	for _, a := range r.Alerts {
		if _, old := slices.BinarySearch(known, AlertKey(a)); !old && len(n.New) < nightAlerts {
			n.New = append(n.New, a)
		}
		n.Keys = append(n.Keys, AlertKey(a))
	}
	slices.Sort(n.Keys)
	return n
}
