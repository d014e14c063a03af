// Package verdict judges runs and heads: their colours, their verdicts, and what follows from them.
package verdict

import (
	"slices"

	"almanac/data"
	"almanac/internal/utc"
)

// Verdict is the state of a head.
type Verdict string

// The verdicts. Superseded exists only in history, where it is taken out of InfraError.
const (
	Red        Verdict = "red"
	Running    Verdict = "running"
	InfraError Verdict = "infra-error"
	Green      Verdict = "green"
	Superseded Verdict = "superseded"
)

// State is the run that counts for one required workflow. The zero State is an absent run.
type State struct{ Status, Conclusion string }

func (s State) done() bool      { return s.Status == data.Completed }
func (s State) cancelled() bool { return s.done() && s.Conclusion == data.Cancelled }

func (s State) red() bool {
	return s.done() && slices.Contains([]string{data.Failure, data.TimedOut, data.StartupFailure, data.ActionRequired}, s.Conclusion)
}

// Classify gives the verdict of a head from its required runs.
func Classify(runs []State, deferred bool) Verdict {
	switch {
	case slices.ContainsFunc(runs, State.red):
		return Red
	case deferred || len(runs) == 0 || slices.ContainsFunc(runs, func(s State) bool { return !s.done() }):
		return Running
	case slices.ContainsFunc(runs, State.cancelled):
		return InfraError
	case slices.ContainsFunc(runs, func(s State) bool { return s.Conclusion != data.Success }):
		return Running
	}
	return Green
}

// Stale reports whether a head was left at running although all its runs ended, at lastEnd.
func Stale(posted Verdict, runs []State, lastEnd, now, grace utc.Time) bool {
	return posted == Running && len(runs) > 0 && lastEnd+grace <= now &&
		!slices.ContainsFunc(runs, func(s State) bool { return !s.done() })
}
