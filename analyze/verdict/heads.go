package verdict

import (
	"fmt"
	"slices"

	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// Verdicts counts heads by verdict.
type Verdicts struct {
	Green      int `json:"green"`
	Red        int `json:"red"`
	InfraError int `json:"infra_error"`
	Running    int `json:"running"`
	Superseded int `json:"superseded"`
}

func (v *Verdicts) add(verdict Verdict) {
	switch verdict {
	case Green:
		v.Green++
	case Red:
		v.Red++
	case InfraError:
		v.InfraError++
	case Running:
		v.Running++
	case Superseded:
		v.Superseded++
	}
}

// DayVerdicts is the heads of one day.
type DayVerdicts struct {
	Day utc.Time `json:"day"`
	Verdicts
}

// Heads is the record's figures about the heads of a window.
type Heads struct {
	Verdicts
	PullRequest FirstAttempts `json:"pull_request"`
	Daily       []DayVerdicts `json:"daily"`
	NotGreen    []HeadRow     `json:"not_green"` // newest first
}

// JudgeHeads describes the heads of the counted runs.
func JudgeHeads(v history.View) Heads {
	heads := FindHeads(v.Counted, &v.Config.Verdicts)
	out := Heads{PullRequest: countPulls(heads).FirstAttempts}
	calendar := v.Counted.Calendar()
	for _, day := range calendar {
		out.Daily = append(out.Daily, DayVerdicts{Day: day})
	}
	for _, h := range slices.Backward(heads) {
		out.add(h.Verdict)
		out.Daily[calendar.Index(h.First().Created)].add(h.Verdict)
		if h.Verdict != Green {
			out.NotGreen = append(out.NotGreen, h.row())
		}
	}
	return out
}

// pullCount is the pull request heads that can be judged, and how many more may be once they are fetched.
type pullCount struct {
	FirstAttempts
	awaited int
}

// countPulls judges a head once all its counted runs are judged, or one of them was not green at the first attempt.
// So a head whose lint passed and whose tests were cancelled is not judged.
func countPulls(heads []*Head) pullCount {
	var count pullCount
	for _, h := range heads {
		if !h.First().IsPull() {
			continue
		}
		missed := func(r *history.Run) bool { return r.Judged() && !r.FirstAttemptGreen() }
		unjudged := func(r *history.Run) bool { return !r.Judged() }
		switch {
		case slices.ContainsFunc(h.Counted, missed):
			count.add(false)
		case !slices.ContainsFunc(h.Counted, unjudged):
			count.add(true)
		case slices.ContainsFunc(h.Counted, (*history.Run).AwaitsJobs):
			count.awaited++
		}
	}
	count.estimate()
	return count
}

// below reports whether the rate is under a target, even if every head that is still to be fetched was green.
func (c pullCount) below(target float64) bool {
	return c.Judged > 0 && float64(c.Green+c.awaited)/float64(c.Judged+c.awaited) < target
}

// PullAlerts warns if too few of the window's pull request heads were green at the first attempt. It goes by heads,
// so that always-green bots do not dilute it. allHeads is those of every run that passes the filter.
func PullAlerts(v history.View, allHeads []*Head) alert.List {
	target := v.Config.Flakes.PRGreenTarget
	count := countPulls(FindHeads(v.Counted, &v.Config.Verdicts))
	if !count.below(target) {
		return nil
	}
	began := alert.FindBeginning(v.Traceable(), func(at utc.Time) bool {
		return countPulls(HeadsWithin(allHeads, v.WindowEndingAt(at))).below(target)
	})
	var alerts alert.List
	alerts.Raise(alert.Alert{
		Rule:    alert.PullsNotGreenAtOnce,
		Subject: "pull requests",
		Message: fmt.Sprintf("%d of %s (%s) were green at the first attempt; the target is %s.",
			count.Green, words.Count(count.Judged, "commit"), words.Percent(*count.Rate.Value), words.Percent(target)),
		Since:   began.Since,
		Episode: began.Episode,
	})
	return alerts
}
