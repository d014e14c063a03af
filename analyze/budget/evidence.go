package budget

import (
	"cmp"
	"slices"

	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/utc"
)

// Evidence is an attempt in which every matching job ran and succeeded.
type Evidence struct {
	RunID     int64    `json:"run_id"`
	Attempt   int32    `json:"attempt"`
	At        utc.Time `json:"at"` // the run's creation
	Shards    int      `json:"shards"`
	Slowest   float64  `json:"slowest_seconds"`
	Fastest   float64  `json:"fastest_seconds"`
	Skew      float64  `json:"skew"`
	FromStart float64  `json:"from_pipeline_start_seconds"`
	// The rest comes from what the attempt uploaded. It is nil if that is not known, and for a fork's run.
	SlowestTest     *float64 `json:"slowest_test_seconds"`
	SlowestTestName string   `json:"slowest_test,omitzero"`
	PeakBytes       *float64 `json:"peak_memory_bytes"`
	Workers         *int32   `json:"workers"`

	match `json:"-"`
}

// Run is the run that the attempt is of.
func (e *Evidence) Run() *history.Run {
	return e.run
}

// LeftOut is an attempt that has matching jobs, but cannot be measured.
type LeftOut struct {
	RunID   int64  `json:"run_id"`
	Attempt int32  `json:"attempt"`
	Reason  string `json:"reason"`
}

// match is an attempt that has jobs of a budget.
type match struct {
	run     *history.Run
	attempt *history.Attempt
	jobs    []*history.Job
}

// Gather finds the attempts that a budget can be measured on, by workflow and oldest first.
func Gather(runs history.Runs, want *config.Budget) map[string][]*Evidence {
	evidence := map[string][]*Evidence{}
	for workflow, matches := range findMatches(runs, want) {
		evidence[workflow] = evidenceOf(matches)
	}
	return evidence
}

// findMatches finds the attempts that have a budget's jobs, by workflow and oldest first.
func findMatches(runs history.Runs, want *config.Budget) map[string][]match {
	matching := map[string]bool{} // by name, as a glob is slow
	isWanted := func(j *history.Job) bool {
		wanted, known := matching[j.Name]
		if !known {
			wanted = want.Job.Match(j.Name)
			matching[j.Name] = wanted
		}
		return wanted
	}
	matches := map[string][]match{}
	for r, a := range runs.Attempts() {
		if want.Workflow != "" && r.Workflow != want.Workflow {
			continue
		}
		if jobs := collect.Filter(a.Jobs, isWanted); len(jobs) > 0 {
			matches[r.Workflow] = append(matches[r.Workflow], match{run: r, attempt: a, jobs: jobs})
		}
	}
	return matches
}

func matchesWithin(matches []match, span utc.Span) []match {
	return history.Within(matches, span, func(m match) utc.Time { return m.run.Created })
}

func evidenceWithin(evidence []*Evidence, span utc.Span) []*Evidence {
	return history.Within(evidence, span, func(e *Evidence) utc.Time { return e.At })
}

func evidenceOf(matches []match) []*Evidence {
	return collect.Map(collect.Filter(matches, match.measurable), match.measure)
}

func (m match) measurable() bool {
	return m.obstacle() == nil
}

// obstacle is the first of the jobs that did not run and succeed, or nil.
func (m match) obstacle() *history.Job {
	for _, j := range m.jobs {
		if !j.Succeeded() {
			return j
		}
	}
	return nil
}

func (m match) measure() *Evidence {
	seconds := collect.Map(m.jobs, (*history.Job).Seconds)
	return &Evidence{
		RunID:     m.run.ID,
		Attempt:   m.attempt.Number,
		At:        m.run.Created,
		Shards:    len(seconds),
		Slowest:   slices.Max(seconds),
		Fastest:   slices.Min(seconds),
		Skew:      stats.Skew(seconds),
		FromStart: slices.Max(collect.Map(m.jobs, m.secondsFromStart)),
		match:     m,
	}
}

// secondsFromStart is the time from the start of the attempt to the end of one of its jobs.
func (m match) secondsFromStart(j *history.Job) float64 {
	return max(j.Completed-m.attempt.Started, 0).Seconds()
}

func (m match) leftOut() LeftOut {
	return LeftOut{RunID: m.run.ID, Attempt: m.attempt.Number, Reason: whyNotMeasured(m.obstacle())}
}

func whyNotMeasured(j *history.Job) string {
	switch {
	case j.CarriedOver:
		return j.Name + " was carried over from an earlier attempt"
	case j.TimedOut():
		return j.Name + " timed out"
	case j.NeverStarted():
		return j.Name + " never got a runner"
	case j.Conclusion == data.Success:
		return j.Name + " has no usable times"
	}
	return j.Name + ": " + cmp.Or(j.Conclusion, j.Status)
}
