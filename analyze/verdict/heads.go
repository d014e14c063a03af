package verdict

import (
	"cmp"
	"slices"
	"strings"

	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// Head is one commit under one event.
type Head struct {
	Runs    history.Runs // all of them, in order
	Counted history.Runs // by workflow
	Verdict Verdict      // empty if no run counts
}

// First is the head's first run.
func (h *Head) First() *history.Run { return h.Runs[0] }

// End is when the last of its counted runs ended.
func (h *Head) End() utc.Time {
	var end utc.Time
	for _, r := range h.Counted {
		end = max(end, r.Latest().End())
	}
	return end
}

func stateOf(r *history.Run) State { return State{r.Latest().Status, r.Latest().Conclusion} }

// FindHeads groups and judges the runs, and returns the heads that have a counted run, oldest first.
func FindHeads(runs history.Runs, required []string) []*Head {
	var heads []*Head
	byCommit := map[[2]string]*Head{}
	for _, r := range runs.Where((*history.Run).PerChange) {
		h := collect.Entry(byCommit, [2]string{r.Event, r.SHA})
		if h.Runs = append(h.Runs, r); len(h.Runs) == 1 {
			heads = append(heads, h)
		}
	}
	nextPush := map[[3]string]utc.Time{}
	for _, h := range slices.Backward(heads) {
		line := [3]string{h.First().Event, h.First().HeadRepo, h.First().Branch}
		h.judge(required, nextPush[line])
		nextPush[line] = h.First().Created
	}
	return slices.DeleteFunc(heads, func(h *Head) bool { return len(h.Counted) == 0 })
}

func (h *Head) judge(required []string, nextPush utc.Time) {
	newest := map[string]*history.Run{}
	for _, r := range h.Runs {
		if (len(required) == 0 || slices.Contains(required, r.Workflow)) && (newest[r.Workflow] == nil || r.ID > newest[r.Workflow].ID) {
			newest[r.Workflow] = r
		}
	}
	var states []State
	var cancelledAt utc.Time
	for _, workflow := range collect.SortedKeys(newest) {
		if r := newest[workflow]; r.Latest().Conclusion != data.Skipped {
			h.Counted, states = append(h.Counted, r), append(states, stateOf(r))
			if stateOf(r).cancelled() {
				cancelledAt = max(cancelledAt, r.Latest().Updated)
			}
		}
	}
	if h.Verdict = Classify(states, false); h.Verdict == InfraError && nextPush != 0 && nextPush <= cancelledAt {
		h.Verdict = Superseded
	}
}

// reason says which runs kept the head from green.
func (h *Head) reason(timedOut map[int64]string) (text string, runs []int64) {
	var parts []string
	for _, r := range h.Counted {
		latest := r.Latest()
		if latest.Conclusion == data.Success || h.Verdict == Red && !stateOf(r).red() {
			continue
		}
		part := r.Workflow + ": " + strings.ReplaceAll(cmp.Or(latest.Conclusion, latest.Status), "_", " ")
		var failed []string
		for _, j := range latest.Jobs {
			if j.Failed() {
				failed = append(failed, j.Name)
			}
		}
		switch {
		case len(failed) > 0:
			part += " (" + words.List(failed, 3) + ")"
		case h.Verdict == Superseded:
			part += " by a newer push"
		case timedOut[r.ID] != "":
			part += " (" + timedOut[r.ID] + " timed out)"
		}
		parts, runs = append(parts, part), append(runs, r.ID)
	}
	return strings.Join(parts, "; "), runs
}

// Verdicts counts heads by verdict.
type Verdicts struct {
	Green      int `json:"green"`
	Red        int `json:"red"`
	InfraError int `json:"infra_error"`
	Running    int `json:"running"`
	Superseded int `json:"superseded"`
}

func (v *Verdicts) add(verdict Verdict) {
	v.Green += stats.One(verdict == Green)
	v.Red += stats.One(verdict == Red)
	v.InfraError += stats.One(verdict == InfraError)
	v.Running += stats.One(verdict == Running)
	v.Superseded += stats.One(verdict == Superseded)
}

// DayVerdicts is the heads of one day.
type DayVerdicts struct {
	Day utc.Time `json:"day"`
	Verdicts
}

// HeadRow describes a head.
type HeadRow struct {
	SHA     string   `json:"sha"`
	Event   string   `json:"event"`
	Branch  string   `json:"branch"`
	Pull    int      `json:"pull,omitzero"`
	At      utc.Time `json:"at"`
	Verdict Verdict  `json:"verdict"`
	Reason  string   `json:"reason"`
	RunIDs  []int64  `json:"run_ids"`
}

// RedPeriod lasts from the end of a red push to the default branch until the end of the next green one.
type RedPeriod struct {
	HeadRow
	From    utc.Time `json:"from"`
	To      utc.Time `json:"to"` // null: still red at the end of the window
	Seconds float64  `json:"seconds"`
}

// DefaultBranch is how the pushes to the default branch went.
type DefaultBranch struct {
	Name       string      `json:"name"`
	Pushes     int         `json:"pushes"`
	Latest     Verdict     `json:"latest,omitzero"` // of the newest push that is red or green
	RedSeconds *float64    `json:"red_seconds"`
	RedPeriods []RedPeriod `json:"red_periods"`
}

// Heads is the record's figures about heads.
type Heads struct {
	Verdicts
	PullRequest   FirstAttempts `json:"pull_request"`
	Daily         []DayVerdicts `json:"daily"`
	NotGreen      []HeadRow     `json:"not_green"` // newest first
	DefaultBranch DefaultBranch `json:"default_branch"`
	Backstops     []Backstop    `json:"backstops"`
}

// PullRate counts the pull request heads whose judged runs were all green at the first attempt.
func PullRate(heads []*Head) FirstAttempts {
	var rate FirstAttempts
	for _, h := range heads {
		if judged := h.Counted.Where((*history.Run).Judged); h.First().IsPull() && len(judged) > 0 {
			rate.add(len(judged.Where((*history.Run).FirstAttemptGreen)) == len(judged))
		}
	}
	rate.estimate()
	return rate
}

// JudgeHeads describes the heads of a window.
func JudgeHeads(heads []*Head, runs *Runs, c *config.Constants, alerts *alert.List) Heads {
	out := Heads{PullRequest: PullRate(heads)}
	for _, day := range runs.Daily {
		out.Daily = append(out.Daily, DayVerdicts{Day: day.Day})
	}
	timedOut := map[int64]string{}
	for _, t := range runs.Timeouts {
		timedOut[t.RunID] = t.Job
	}
	for _, h := range slices.Backward(heads) {
		out.add(h.Verdict)
		out.Daily[(h.First().Created-out.Daily[0].Day)/utc.Day].add(h.Verdict)
		if h.Verdict != Green {
			out.NotGreen = append(out.NotGreen, h.row(timedOut))
		}
	}
	if pulls := out.PullRequest; pulls.Judged > 0 && *pulls.Rate.Value < c.Flakes.PRGreenTarget {
		alerts.Raise(alert.Warning, "pr-first-attempt-green", "pull requests", "%d of %s (%s) were green at the first attempt; the target is %s.",
			pulls.Green, words.Count(pulls.Judged, "head"), words.Percent(*pulls.Rate.Value), words.Percent(c.Flakes.PRGreenTarget))
	}
	return out
}

func (h *Head) row(timedOut map[int64]string) HeadRow {
	first := h.First()
	row := HeadRow{SHA: first.SHA, Event: first.Event, Branch: first.Branch, Pull: first.PullNumber, At: first.Created, Verdict: h.Verdict}
	row.Reason, row.RunIDs = h.reason(timedOut)
	return row
}

// JudgeDefaultBranch finds the periods in which the default branch was red. The heads may
// begin before the window, as a period may.
func JudgeDefaultBranch(name string, heads []*Head, window utc.Span, alerts *alert.List) DefaultBranch {
	out := DefaultBranch{Name: name}
	var periods []RedPeriod
	for _, h := range heads {
		if !h.First().OnDefault || h.First().Event != "push" {
			continue
		}
		out.Pushes += stats.One(window.Holds(h.First().Created))
		if h.Verdict != Red && h.Verdict != Green {
			continue
		}
		if h.Verdict == Red && out.Latest != Red {
			from := h.End()
			if len(periods) > 0 {
				from = max(from, periods[len(periods)-1].To)
			}
			periods = append(periods, RedPeriod{HeadRow: h.row(nil), From: from})
		} else if h.Verdict == Green && out.Latest == Red {
			last := &periods[len(periods)-1]
			last.To = max(h.End(), last.From)
		}
		out.Latest = h.Verdict
	}
	if out.Latest == "" {
		return out
	}
	out.RedSeconds = new(0.0)
	for _, p := range periods {
		if p.To == 0 || p.To >= window.Since {
			inside := window.Clip(utc.Span{Since: p.From, Until: cmp.Or(p.To, window.Until)})
			p.Seconds = max(inside.Until-inside.Since, 0).Seconds()
			*out.RedSeconds += p.Seconds
			out.RedPeriods = append(out.RedPeriods, p)
		}
	}
	if out.Latest == Red {
		since := periods[len(periods)-1]
		alerts.Raise(alert.Warning, "default-branch-red", name, "Red since %s on %s: %s.", words.Short(since.SHA), since.From.Date(), since.Reason)
	}
	return out
}
