package verdict

import (
	"cmp"
	"slices"
	"strings"

	"almanac/analyze/history"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// Head is one commit under one event.
type Head struct {
	Runs    history.Runs // all of them, in order
	Counted history.Runs // the newest of each workflow that counts, by workflow; never empty
	Verdict Verdict
}

// Counts reports whether a workflow has a say in the verdict of a head.
func Counts(workflow string, c *config.Verdicts) bool {
	required := len(c.Required) == 0 || slices.Contains(c.Required, workflow)
	return required && !c.Advisory.Match(workflow)
}

// FindHeads groups and judges the runs. It returns the heads that have a counted run, oldest first.
func FindHeads(runs history.Runs, c *config.Verdicts) []*Head {
	heads := groupByHead(runs)
	room := collect.NewRoom[*history.Run](len(runs))
	for _, h := range heads {
		h.Counted = room.Keep(appendCounted(room.Spare(), h.Runs, c))
		h.Verdict = h.judge()
	}
	return slices.DeleteFunc(heads, func(h *Head) bool { return len(h.Counted) == 0 })
}

func groupByHead(runs history.Runs) []*Head {
	heads := make([]*Head, 0, len(runs))
	room := collect.NewRoom[Head](len(runs))
	shared := map[*history.Run]*Head{}
	for i, r := range runs {
		if !r.PerChange() {
			continue
		}
		if h := shared[r.Head]; h != nil {
			h.Runs = append(h.Runs, r)
			continue
		}
		h := room.New()
		h.Runs = slices.Clip(runs[i : i+1])
		heads = append(heads, h)
		if r.SharesCommit {
			shared[r.Head] = h
		}
	}
	return heads
}

// appendCounted adds to an empty list the run with the highest id of each workflow that counts, unless it was skipped.
func appendCounted(counted, runs history.Runs, c *config.Verdicts) history.Runs {
	counted = collect.AppendWhere(counted, runs, func(r *history.Run) bool { return Counts(r.Workflow, c) })
	slices.SortFunc(counted, func(a, b *history.Run) int {
		return cmp.Or(strings.Compare(a.Workflow, b.Workflow), cmp.Compare(b.ID, a.ID))
	})
	counted = slices.CompactFunc(counted, func(a, b *history.Run) bool { return a.Workflow == b.Workflow })
	return slices.DeleteFunc(counted, func(r *history.Run) bool { return r.Latest().Conclusion == data.Skipped })
}

func (h *Head) judge() Verdict {
	const usualWorkflows = 16
	states := make([]State, 0, usualWorkflows)
	for _, r := range h.Counted {
		states = append(states, stateOfRun(r))
	}
	verdict := Classify(states, false)
	overtaken := func(r *history.Run) bool { return stateOfRun(r).cancelled() && r.Overtaken(r.Latest()) }
	if verdict == InfraError && slices.ContainsFunc(h.Counted, overtaken) {
		return Superseded
	}
	return verdict
}

func stateOfRun(r *history.Run) State {
	return StateOf(r.Latest())
}

// First is the head's first run.
func (h *Head) First() *history.Run {
	return h.Runs[0]
}

// End is when the last of its counted runs ended.
func (h *Head) End() utc.Time {
	var end utc.Time
	for _, r := range h.Counted {
		end = max(end, r.Latest().End())
	}
	return end
}

// HeadsWithin is the heads whose first run was created in a span.
func HeadsWithin(heads []*Head, span utc.Span) []*Head {
	return history.Within(heads, span, func(h *Head) utc.Time { return h.First().Created })
}

// HeadRow describes a head that is not green.
type HeadRow struct {
	SHA     string   `json:"sha"`
	Title   string   `json:"title"`
	Event   string   `json:"event"`
	Branch  string   `json:"branch"`
	Pull    int      `json:"pull,omitzero"`
	At      utc.Time `json:"at"`
	Verdict Verdict  `json:"verdict"`
	// Reason names the runs that kept it from green, and RunIDs has their ids.
	Reason string  `json:"reason"`
	RunIDs []int64 `json:"run_ids"`
}

func (h *Head) row() HeadRow {
	first := h.First()
	row := HeadRow{
		SHA:     first.SHA,
		Title:   first.Title,
		Event:   first.Event,
		Branch:  first.Branch,
		Pull:    first.PullNumber,
		At:      first.Created,
		Verdict: h.Verdict,
	}
	var reasons []string
	for _, r := range h.Counted {
		if r.Latest().Outcome == history.Succeeded || h.Verdict == Red && !stateOfRun(r).red() {
			continue
		}
		reason := Explain(r, r.Latest())
		if h.Verdict == Superseded {
			reason += " by a newer push"
		}
		reasons = append(reasons, reason)
		row.RunIDs = append(row.RunIDs, r.ID)
	}
	row.Reason = strings.Join(reasons, "; ")
	return row
}

// Explain says how an attempt ended, and which of its jobs failed.
func Explain(r *history.Run, a *history.Attempt) string {
	text := r.Workflow + ": " + strings.ReplaceAll(cmp.Or(a.TrueConclusion(), a.Status), "_", " ")
	culprits := collect.Map(a.Culprits(), func(j *history.Job) string {
		if j.TimedOut() {
			return j.Name + " timed out"
		}
		return j.Name
	})
	if a.Red() && len(culprits) > 0 {
		text += " (" + words.List(culprits, 3) + ")"
	}
	return text
}
