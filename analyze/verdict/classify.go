// Package verdict judges runs, heads and workflows: their colours, their verdicts, and what follows from them.
package verdict

import (
	"slices"

	"almanac/analyze/history"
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

// StateOf is the state of an attempt, in which a cancellation neither hides a failure nor passes for one.
func StateOf(a *history.Attempt) State {
	return State{Status: a.Status, Conclusion: a.TrueConclusion()}
}

// Correction says how an attempt really ended, if GitHub's conclusion misleads. It is empty otherwise.
func Correction(a *history.Attempt) string {
	switch {
	case a.TrueConclusion() == a.Conclusion:
		return ""
	case a.Outcome == history.Stopped:
		return "it was cancelled, and only a summary job failed"
	case slices.ContainsFunc(a.Jobs, (*history.Job).TimedOut):
		return "a job timed out"
	}
	return "a job failed before it was cancelled"
}

func (s State) unfinished() bool {
	return s.Status != data.Completed
}

func (s State) cancelled() bool {
	return !s.unfinished() && s.Conclusion == data.Cancelled
}

func (s State) red() bool {
	switch s.Conclusion {
	case data.Failure, data.TimedOut, data.StartupFailure, data.ActionRequired:
		return !s.unfinished()
	}
	return false
}

// Classify gives the verdict of a head from its required runs.
func Classify(runs []State, deferred bool) Verdict {
	switch {
	case slices.ContainsFunc(runs, State.red):
		return Red
	case deferred || len(runs) == 0 || slices.ContainsFunc(runs, State.unfinished):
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
	if posted != Running || len(runs) == 0 || slices.ContainsFunc(runs, State.unfinished) {
		return false
	}
	return lastEnd+grace <= now
}
