package verdict

import (
	"cmp"
	"fmt"

	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/data"
	"almanac/internal/config"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// A schedule can start hours late.
const usualBackstopGap = 30 * utc.Hour

// Backstop is how a nightly workflow did.
type Backstop struct {
	Workflow string `json:"workflow"`
	// Status is that of the latest night: passed, failed, or missing if it is overdue.
	Status string     `json:"status"`
	Reason string     `json:"reason"`
	Passed int        `json:"passed"`
	Nights []Night    `json:"nights"`
	Gaps   []utc.Span `json:"gaps"` // longer than max_gap, with no run
}

// Night is one completed run of a backstop.
type Night struct {
	RunID   int64    `json:"run_id"`
	At      utc.Time `json:"at"`
	SHA     string   `json:"sha"`
	Tests   int      `json:"tests"`
	Problem string   `json:"problem"` // empty if it passed
}

// JudgeBackstops checks that each configured nightly ran on the default branch, and ran its tests.
// runs may begin before the window.
func JudgeBackstops(runs history.Runs, window utc.Span, backstops []config.Backstop, alerts *alert.List) []Backstop {
	var out []Backstop
	for _, want := range backstops {
		b, maxGap := Backstop{Workflow: want.Workflow}, cmp.Or(want.MaxGap.Length(), usualBackstopGap)
		var latest Night
		for _, r := range runs {
			if r.Workflow != want.Workflow || !r.OnDefault || !r.Latest().Done() || r.Created > window.Until {
				continue
			}
			before := latest.At
			if latest = judgeNight(r, &want); window.Holds(r.Created) {
				b.Nights, b.Passed = append(b.Nights, latest), b.Passed+stats.One(latest.Problem == "")
				if before != 0 && r.Created-before > maxGap {
					b.Gaps = append(b.Gaps, utc.Span{Since: before, Until: r.Created})
				}
			}
		}
		switch {
		case latest.At == 0:
			b.Status, b.Reason = "missing", "It has no completed run on the default branch."
		case window.Until-latest.At > maxGap:
			b.Status, b.Reason = "missing", fmt.Sprintf("It has not run since %s.", latest.At.Date())
			b.Gaps = append(b.Gaps, utc.Span{Since: latest.At, Until: window.Until})
		case latest.Problem != "":
			b.Status, b.Reason = "failed", fmt.Sprintf("Run %d %s.", latest.RunID, latest.Problem)
		default:
			b.Status, b.Reason = "passed", fmt.Sprintf("Run %d passed, with %s.", latest.RunID, words.Count(latest.Tests, "test"))
		}
		if b.Status != "passed" {
			alerts.Raise(alert.Error, "nightly-backstop", b.Workflow, "%s", b.Reason)
		}
		out = append(out, b)
	}
	return out
}

// judgeNight goes by each lane's last reports, so that continue-on-error hides no failure.
func judgeNight(r *history.Run, want *config.Backstop) Night {
	night, failed := Night{RunID: r.ID, At: r.Created, SHA: r.SHA}, 0
	last := map[string]*history.Attempt{}
	for _, a := range r.Artifacts {
		if last[a.Lane] == nil || a.Attempt.Number > last[a.Lane].Number {
			last[a.Lane] = a.Attempt
		}
	}
	for _, a := range r.Artifacts {
		if last[a.Lane] == a.Attempt {
			night.Tests, failed = night.Tests+a.Executions(), failed+int(a.Failed)
		}
	}
	minTests := 1
	if want.MinTests != nil {
		minTests = *want.MinTests
	}
	switch conclusion := r.Latest().Conclusion; {
	case conclusion != data.Success:
		night.Problem = "concluded " + cmp.Or(conclusion, "with no result")
	case failed > 0:
		night.Problem = "succeeded, although " + words.Count(failed, "test") + " failed"
	case night.Tests < minTests:
		night.Problem = fmt.Sprintf("succeeded, but its reports show %s and it needs %d", words.Count(night.Tests, "test"), minTests)
	}
	return night
}
