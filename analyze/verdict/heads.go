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
	out := Heads{PullRequest: followPulls(heads).within(v.Window).FirstAttempts}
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

// pullHeads is the first attempts of pull requests' heads, by when each head first ran.
type pullHeads struct {
	// judged has an event for each that was green. awaited has those that may be judged once they are fetched.
	judged  history.Track
	awaited history.Track
}

// followPulls judges a head once all its counted runs are judged, or one of them was not green at the first attempt.
// So a head whose lint passed and whose tests were cancelled is not judged.
func followPulls(heads []*Head) *pullHeads {
	missed := func(r *history.Run) bool { return r.Judged() && !r.FirstAttemptGreen() }
	unjudged := func(r *history.Run) bool { return !r.Judged() }
	var pulls pullHeads
	for _, h := range heads {
		at := h.First().Created
		switch {
		case !h.First().IsPull():
		case slices.ContainsFunc(h.Counted, missed):
			pulls.judged.Add(at, false)
		case !slices.ContainsFunc(h.Counted, unjudged):
			pulls.judged.Add(at, true)
		case slices.ContainsFunc(h.Counted, (*history.Run).AwaitsJobs):
			pulls.awaited.Add(at, false)
		}
	}
	return &pulls
}

// pullCount is the pull request heads that can be judged, and how many more may be once they are fetched.
type pullCount struct {
	FirstAttempts
	awaited int
}

func (p *pullHeads) within(span utc.Span) pullCount {
	judged := p.judged.Within(span)
	count := pullCount{awaited: p.awaited.Within(span).Trials}
	count.Judged = judged.Trials
	count.Green = judged.Events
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
	count := followPulls(FindHeads(v.Counted, &v.Config.Verdicts)).within(v.Window)
	if !count.below(target) {
		return nil
	}
	all := followPulls(allHeads)
	began := alert.FindBeginning(v.Traceable(), func(at utc.Time) bool {
		return all.within(v.WindowEndingAt(at)).below(target)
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
