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

// Charge puts a failed job down to it, with that job's share of its run's re-runs. Failures must come in order of run.
func (h *Harm) Charge(f history.Failure) {
	h.Hit(f.Run, true)
	h.add(ShareOfEachFailure(f.Run))
}

func (h *Harm) add(cost RerunCost) {
	h.RerunSeconds += cost.RunnerSeconds
	h.WaitSeconds += cost.WaitSeconds
}

// ShareOut sets the cost of some harms that are known by their runs, and not by their jobs. Those that caused a run's
// re-runs share evenly the part of them that they answer for together.
func ShareOut(harms []*Harm, partOf func(*history.Run) float64) {
	culprits := map[*history.Run]float64{}
	for _, h := range harms {
		for _, r := range h.reruns {
			culprits[r]++
		}
	}
	shares := make(map[*history.Run]RerunCost, len(culprits))
	for r, count := range culprits {
		shares[r] = costOfReruns(r).part(partOf(r), count)
	}
	for _, h := range harms {
		h.RerunSeconds = 0
		h.WaitSeconds = 0
		for _, r := range h.reruns {
			h.add(shares[r])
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

// RerunCost is what a run's later attempts took, or a share of that.
type RerunCost struct {
	RunnerSeconds float64
	WaitSeconds   float64
}

// ShareOfEachFailure divides the cost of a run's re-runs evenly among its failed jobs.
func ShareOfEachFailure(r *history.Run) RerunCost {
	failures := len(history.Runs{r}.Failures())
	return costOfReruns(r).part(1, float64(max(failures, 1)))
}

func costOfReruns(r *history.Run) RerunCost {
	opening, later := r.Opening()
	if len(later) == 0 {
		return RerunCost{}
	}
	wait := max(r.Latest().End()-opening.End(), 0)
	return RerunCost{RunnerSeconds: history.JobSeconds(later), WaitSeconds: wait.Seconds()}
}

// part is one of some even shares in a fraction of the cost.
func (c RerunCost) part(fraction, shares float64) RerunCost {
	return RerunCost{RunnerSeconds: c.RunnerSeconds * fraction / shares, WaitSeconds: c.WaitSeconds * fraction / shares}
}
