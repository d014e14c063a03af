package budget

import (
	"slices"

	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// timeline tells how one limit stood in one workflow, at any moment of a view's history.
type timeline struct {
	limit
	view    history.View
	matches []match
	// attempts has a trial for each attempt that gave a value.
	attempts history.Track
	// shards has a trial for each value, which is an event if it is over the limit.
	shards map[string]*history.Track
}

func (s *subject) follow(l limit) *timeline {
	t := &timeline{limit: l, view: s.view, matches: s.matches, shards: map[string]*history.Track{}}
	for _, e := range s.evidence {
		observations := l.observe(e)
		if len(observations) > 0 {
			t.attempts.Add(e.At, false)
		}
		for _, o := range observations {
			collect.Entry(t.shards, o.shard).Add(e.At, l.isOver(o.value))
		}
	}
	return t
}

func (t *timeline) missedAt(at utc.Time) bool {
	return t.valueIsOver(at, stats.Tally{}) || t.timeoutAt(at) != nil
}

// valueIsOver reports whether the window that ends at a time would miss the limit, if it had some more attempts.
func (t *timeline) valueIsOver(at utc.Time, more stats.Tally) bool {
	window := t.view.WindowEndingAt(at)
	if t.attempts.Within(window).Trials < t.view.Config.Runtime.MinRuns {
		return false
	}
	for _, shard := range t.shards {
		if known := shard.Within(window); known.Trials > 0 && stats.PercentileIsOver(known.Plus(more), t.percent) {
			return true
		}
	}
	return false
}

// Timeout is a job that ran out of time past a limit.
type Timeout struct {
	Job     string   `json:"job"`
	RunID   int64    `json:"run_id"`
	At      utc.Time `json:"at"` // the run's creation
	Seconds float64  `json:"seconds"`
}

// timeoutAt finds a matching job whose newest attempt, at some moment, had timed out past the limit. It may be nil.
// An attempt in which the job was skipped or cancelled says nothing of it. One in which all the matching jobs succeeded
// ends the search, as a job that it lacks has been taken out.
func (t *timeline) timeoutAt(at utc.Time) *Timeout {
	ranSince := map[string]bool{}
	for _, m := range slices.Backward(matchesWithin(t.matches, history.Ending(at, history.LookBack))) {
		succeeded := 0
		for _, j := range m.jobs {
			if !j.Decided() || j.Completed > at {
				continue
			}
			if !ranSince[j.Name] && t.isBrokenByTimeout(m, j) {
				return &Timeout{Job: j.Name, RunID: m.run.ID, At: m.run.Created, Seconds: j.Seconds()}
			}
			ranSince[j.Name] = true
			if j.Succeeded() {
				succeeded++
			}
		}
		if succeeded == len(m.jobs) {
			break
		}
	}
	return nil
}

// isSurelyMissed reports whether the limit is missed, whatever the runs that are still to be fetched turn out to hold.
func (t *timeline) isSurelyMissed(runs history.Runs) bool {
	present := t.view.Present()
	if timeout := t.timeoutAt(present); timeout != nil {
		since := utc.Span{Since: timeout.At + utc.Second, Until: present}
		if !t.view.HasHoles(since) && t.awaited(runs.Within(since)) == 0 {
			return true
		}
	}
	if t.percent != highest && t.view.HasHoles(t.view.Window) {
		return false
	}
	allUnder := stats.Tally{Trials: t.awaited(runs.Within(t.view.Window))}
	return t.valueIsOver(present, allUnder)
}

// isSurelyMet reports whether the runs that are still to be fetched cannot break a limit that the others meet.
func (t *timeline) isSurelyMet(runs history.Runs, newestEvidence utc.Time) bool {
	present := t.view.Present()
	mayHaveTimedOut := t.awaited(runs.Within(utc.Span{Since: newestEvidence + utc.Second, Until: present})) > 0
	if mayHaveTimedOut || t.view.HasHoles(t.view.Window) {
		return false
	}
	awaited := t.awaited(runs.Within(t.view.Window))
	return !t.valueIsOver(present, stats.Tally{Events: awaited, Trials: awaited})
}

// awaited is the most attempts of some runs that may yet give the limit a value.
func (l limit) awaited(runs history.Runs) int {
	attempts := 0
	for _, r := range runs {
		if l.awaits(r) {
			attempts += int(r.Latest().Number)
		}
	}
	return attempts
}

func (l limit) awaits(r *history.Run) bool {
	if l.readsUploads() {
		return !r.Fork && r.Latest().Done() && r.Awaited()
	}
	return r.AwaitsJobs()
}
