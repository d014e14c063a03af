package analyze

import (
	"fmt"
	"slices"

	"almanac/analyze/alert"
	"almanac/analyze/flakes"
	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/analyze/verdict"
	"almanac/internal/collect"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// Health is how CI stands at the present, in one word.
type Health string

// The states of health.
const (
	Attention Health = "attention" // there is an alert
	Unknown   Health = "unknown"   // there is none, but the present is not known
	Healthy   Health = "healthy"
)

// Headline is the few figures that say whether CI is healthy. Nights store it: add fields, but change none.
type Headline struct {
	Health Health `json:"health"`
	// Unknowns says, a sentence each, what is not known of the present. It may have entries beside an alert.
	Unknowns      []string        `json:"unknowns"`
	Errors        int             `json:"errors"`
	Warnings      int             `json:"warnings"`
	Complete      bool            `json:"complete"`
	Runs          verdict.Colours `json:"runs"`
	PullRate      stats.Estimate  `json:"pull_request_rate"`
	PullTarget    float64         `json:"pull_request_target"`
	DefaultBranch verdict.Verdict `json:"default_branch,omitzero"` // empty if it is not known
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

// FillHealth gives a headline from format 1 of the store, which kept no health, the one that its other figures show.
func (h *Headline) FillHealth() {
	switch {
	case h.Health != "":
	case h.Errors+h.Warnings > 0:
		h.Health = Attention
	case !h.Complete || h.Runs.Green+h.Runs.Yellow == 0:
		h.Health = Unknown
	default:
		h.Health = Healthy
	}
}

func (b *builder) headline() Headline {
	r := b.record
	h := Headline{
		Unknowns:      b.unknowns(),
		Errors:        r.Alerts.Count(alert.Error),
		Warnings:      r.Alerts.Count(alert.Warning),
		Complete:      r.Coverage.Complete,
		Runs:          r.Runs.Colours,
		PullRate:      r.Heads.PullRequest.Rate,
		PullTarget:    r.Constants.Flakes.PRGreenTarget,
		RedSeconds:    r.Heads.DefaultBranch.RedSeconds,
		TestRate:      r.Flakes.Rate,
		UpperBound:    len(r.Flakes.UpperBounds) > 0,
		FlakyTests:    countTests(r.Flakes.Tests, flakes.Flaky),
		BrokenTests:   countTests(r.Flakes.Tests, flakes.Broken),
		JobSeconds:    r.Runtime.JobSeconds,
		WastedSeconds: r.Runtime.Waste.Seconds(),
	}
	if latest := r.Heads.DefaultBranch.Latest; latest != nil {
		h.DefaultBranch = *latest
	}
	for _, job := range r.Headroom.Jobs {
		h.Banded += job.Runs
		h.WithinBand += job.Within
		h.WouldGate += job.WouldGate
	}
	switch {
	case len(r.Alerts) > 0:
		h.Health = Attention
	case len(h.Unknowns) > 0:
		h.Health = Unknown
	default:
		h.Health = Healthy
	}
	return h
}

// countTests counts the tests in a state. A Go test that only follows its subtests is not one more.
func countTests(tests []*flakes.Test, state flakes.State) int {
	return collect.Count(tests, func(t *flakes.Test) bool { return t.State == state && t.FoldedUnder == "" })
}

// unknowns lists what keeps the present from being known.
func (b *builder) unknowns() []string {
	v := b.view
	var unknowns []string
	say := func(format string, args ...any) { unknowns = append(unknowns, fmt.Sprintf(format, args...)) }
	if gaps := v.Gaps(v.Last(utc.Day)); len(gaps) > 0 {
		whole := v.Gaps(utc.Span{Until: gaps[0].Until})
		if since := whole[len(whole)-1].Since; since > 0 {
			say("The runs from %s to %s have not been harvested.", since, gaps[0].Until)
		} else {
			say("The runs up to %s have not been harvested.", gaps[0].Until)
		}
	}
	if awaited := v.Runs.Within(v.Last(history.Week)).Where((*history.Run).Awaited); len(awaited) > 0 {
		say("A harvest is still to fetch %s of the last 7 days.", words.Count(len(awaited), "run"))
	}
	if behind := b.runsBehind(); behind > 0 {
		say("The harvest is falling behind: it has stopped at its budget since %s, and is still to fetch %s made "+
			"since then. Harvest more often, or select fewer workflows.",
			v.State.ShortSince.Date(), words.Count(behind, "run"))
	}
	if len(unknowns) == 0 && !b.hasLatelySucceeded() {
		say("No run of the last 30 days has succeeded.")
	}
	if b.branchUnknown {
		say("It is not known whether %s is red or green.", v.State.DefaultBranch)
	}
	for _, backstop := range b.record.Heads.Backstops {
		if backstop.Status == verdict.NightUnknown {
			say("It is not known whether %s passed. %s", backstop.Workflow, backstop.Reason)
		}
	}
	return unknowns
}

// runsBehind counts the runs that harvests have left although they were made after those began to run out of budget.
// A backlog of older runs only takes time, but one of these grows. It is 0 during the first day.
func (b *builder) runsBehind() int {
	const aboutADay = 20 * utc.Hour
	v := b.view
	if v.State.ShortSince == 0 || v.Known()-v.State.ShortSince < aboutADay {
		return 0
	}
	return len(v.Runs.Within(utc.Span{Since: v.State.ShortSince, Until: v.Present()}).Where((*history.Run).Awaited))
}

// hasLatelySucceeded reports whether anything shows that CI works. The absence of alerts does not.
func (b *builder) hasLatelySucceeded() bool {
	const lately = 30 * utc.Day
	succeeded := func(r *history.Run) bool { return r.Latest().Outcome == history.Succeeded }
	return slices.ContainsFunc(b.view.Runs.Within(b.view.Last(lately)), succeeded)
}
