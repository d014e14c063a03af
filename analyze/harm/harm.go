// Package harm measures what a source of failures has cost, so that unlike things can be ranked in one list.
package harm

import "almanac/analyze/history"

// Harm is what a test, a job or a cause cost over the window. A run's cost is shared among all that caused its re-run.
type Harm struct {
	RerunSeconds float64 `json:"rerun_seconds"` // of runners
	Pulls        int     `json:"pull_requests"`
	WaitSeconds  float64 `json:"wait_seconds"` // from the red attempt's end to the last one's
	// LostSeconds is other time of runners: what a slowdown has added, or what an unexplained job's failures took.
	LostSeconds float64 `json:"lost_seconds,omitzero"`
	// Score is the mean of its shares in the three totals.
	Score float64 `json:"score"`

	pulls  map[int]bool
	reruns []*history.Run // the runs that it gave someone a reason to re-run
}

// Hit notes a miss in a run. Runs must come in order.
func (h *Harm) Hit(r *history.Run, needsRerun bool) {
	if r.PullNumber != 0 {
		if h.pulls == nil {
			h.pulls = map[int]bool{}
		}
		h.pulls[r.PullNumber] = true
		h.Pulls = len(h.pulls)
	}
	if needsRerun && (len(h.reruns) == 0 || h.reruns[len(h.reruns)-1] != r) {
		h.reruns = append(h.reruns, r)
	}
}

// Reruns is the runs that it gave someone a reason to re-run, in order.
func (h *Harm) Reruns() []*history.Run {
	return h.reruns
}

// Figures is a copy that does not keep the runs in memory.
func (h Harm) Figures() Harm {
	h.pulls = nil
	h.reruns = nil
	return h
}

// ShareOut gives each of some harms its share of the cost of the re-runs that they caused.
func ShareOut(harms []*Harm) {
	shares := shareCosts(harms)
	for _, h := range harms {
		for _, r := range h.reruns {
			h.RerunSeconds += shares[r].runnerSeconds
			h.WaitSeconds += shares[r].waitSeconds
		}
	}
}

// Score sets each harm's score, against the totals of all.
func Score(harms []*Harm) {
	var total Harm
	for _, h := range harms {
		total.RerunSeconds += h.RerunSeconds
		total.LostSeconds += h.LostSeconds
		total.WaitSeconds += h.WaitSeconds
		total.Pulls += h.Pulls
	}
	for _, h := range harms {
		ofRunners := (h.RerunSeconds + h.LostSeconds) / max(total.RerunSeconds+total.LostSeconds, 1)
		ofWaiting := h.WaitSeconds / max(total.WaitSeconds, 1)
		ofPulls := float64(h.Pulls) / float64(max(total.Pulls, 1))
		h.Score = (ofRunners + ofWaiting + ofPulls) / 3
	}
}

type rerunCost struct {
	runnerSeconds float64
	waitSeconds   float64
}

// shareCosts finds what each run's later attempts cost, for each of its culprits.
func shareCosts(harms []*Harm) map[*history.Run]rerunCost {
	culprits := map[*history.Run]float64{}
	for _, h := range harms {
		for _, r := range h.reruns {
			culprits[r]++
		}
	}
	shares := make(map[*history.Run]rerunCost, len(culprits))
	for r, count := range culprits {
		opening, later := r.Opening()
		if len(later) == 0 {
			continue
		}
		wait := max(r.Latest().End()-opening.End(), 0)
		shares[r] = rerunCost{runnerSeconds: history.JobSeconds(later) / count, waitSeconds: wait.Seconds() / count}
	}
	return shares
}
