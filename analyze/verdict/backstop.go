package verdict

import (
	"cmp"
	"fmt"
	"slices"

	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/internal/config"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// usualBackstopGap is a day, and some hours by which a schedule can start late.
const usualBackstopGap = 30 * utc.Hour

// NightStatus is how a backstop's night went.
type NightStatus string

// The statuses.
const (
	NightPassed  NightStatus = "passed"
	NightFailed  NightStatus = "failed"
	NightMissing NightStatus = "missing" // it is overdue
	NightUnknown NightStatus = "unknown" // its reports have expired, or something is still to be harvested
)

// Backstop is how a nightly workflow that runs the whole suite did.
type Backstop struct {
	Workflow string `json:"workflow"`
	// Status and Reason are those of the latest night.
	Status NightStatus `json:"status"`
	Reason string      `json:"reason"`
	// Passed, Nights and Gaps are of the window.
	Passed int        `json:"passed"`
	Nights []Night    `json:"nights"`
	Gaps   []utc.Span `json:"gaps"` // longer than max_gap, with no run

	// since is when it last ceased to pass, or 0 if it is not known ever to have passed.
	since utc.Time
	// firstSeen is the time of its oldest night.
	firstSeen utc.Time
}

// Broken reports whether the backstop is known not to be doing its job.
func (b *Backstop) Broken() bool {
	return b.Status == NightFailed || b.Status == NightMissing
}

// JudgeBackstops checks that each configured nightly ran on the default branch, and ran its tests.
func JudgeBackstops(v history.View) []Backstop {
	var backstops []Backstop
	for _, want := range v.Config.Verdicts.Backstops {
		backstops = append(backstops, judgeBackstop(v, &want))
	}
	return backstops
}

func judgeBackstop(v history.View, want *config.Backstop) Backstop {
	span := utc.Span{Since: min(v.Window.Since, v.Present()-history.LookBack), Until: v.Present()}
	runs := v.Runs.Within(span).Where(func(r *history.Run) bool { return r.Workflow == want.Workflow && r.OnDefault })
	nights := judgeNights(runs, want, v.Present())
	maxGap := cmp.Or(want.MaxGap.Length(), usualBackstopGap)
	b := Backstop{Workflow: want.Workflow}
	for i, night := range nights {
		if !v.Window.Holds(night.At) {
			continue
		}
		b.Nights = append(b.Nights, night)
		if night.Status == NightPassed {
			b.Passed++
		}
		if i > 0 && night.At-nights[i-1].At > maxGap {
			b.addGap(v, utc.Span{Since: nights[i-1].At, Until: night.At})
		}
	}
	b.judgeLatest(v, runs, nights, maxGap)
	b.findBeginning(nights, maxGap)
	return b
}

// addGap notes a time with no run, unless some of it has not been harvested.
func (b *Backstop) addGap(v history.View, gap utc.Span) {
	if len(v.Gaps(gap)) == 0 {
		b.Gaps = append(b.Gaps, gap)
	}
}

func (b *Backstop) judgeLatest(v history.View, runs history.Runs, nights []Night, maxGap utc.Time) {
	var lastStart utc.Time
	if len(runs) > 0 {
		lastStart = runs[len(runs)-1].Created
	}
	lastGap := history.Ending(v.Known(), maxGap)
	switch {
	case lastStart < lastGap.Since && len(v.Gaps(lastGap)) > 0:
		b.set(NightUnknown, "The harvest has not yet listed the runs of the last night.")
	case len(runs) == 0:
		b.set(NightMissing, "It has no run on the default branch.")
	case lastStart < lastGap.Since:
		b.set(NightMissing, fmt.Sprintf("It has not run since %s.", lastStart.Date()))
		b.addGap(v, utc.Span{Since: lastStart, Until: v.Known()})
	case v.Present()-lastStart > maxGap:
		b.set(NightUnknown, "Its last night came after the last harvest.")
	case len(nights) == 0:
		b.set(NightUnknown, "Its first night has not ended.")
	default:
		latest := nights[len(nights)-1]
		passed := "passed, with " + words.Count(latest.Tests, "test")
		b.set(latest.Status, fmt.Sprintf("Run %d %s.", latest.RunID, cmp.Or(latest.Problem, passed)))
	}
}

func (b *Backstop) set(status NightStatus, reason string) {
	b.Status = status
	b.Reason = reason
}

// findBeginning looks for the first night, or the first missing one, after the last that did not fail.
func (b *Backstop) findBeginning(nights []Night, maxGap utc.Time) {
	for i, night := range slices.Backward(nights) {
		b.firstSeen = night.At
		if night.Status == NightFailed {
			continue
		}
		b.since = night.At + maxGap
		if i+1 < len(nights) {
			b.since = min(b.since, nights[i+1].At)
		}
		return
	}
}

// BackstopAlerts raises an error for each backstop that failed or is overdue.
func BackstopAlerts(v history.View) alert.List {
	var alerts alert.List
	for _, b := range JudgeBackstops(v) {
		if b.Broken() {
			alerts.Raise(alert.Alert{
				Rule:    alert.NightlyBackstop,
				Subject: b.Workflow,
				Message: b.Reason,
				Since:   cmp.Or(b.since, b.firstSeen),
				Episode: int64(b.since),
			})
		}
	}
	return alerts
}
