package verdict

import (
	"slices"

	"almanac/analyze/history"
	"almanac/internal/collect"
)

// Pass is what it took for a run to succeed.
type Pass struct {
	// Colour is yellow or green.
	Colour history.Colour
	// RedAttempts counts the attempts that failed before it was re-run.
	RedAttempts int
	// Retried counts the executions that passed only on a retry.
	Retried int
	// Unread is set if not all its reports could be read, and so there may be more of those.
	Unread bool
}

// PassOf describes a run that succeeded, together with any that ran its tests for it.
func PassOf(runs history.Runs) Pass {
	pass := Pass{Colour: history.Green}
	for _, r := range runs {
		if r.Colour() == history.Yellow {
			pass.Colour = history.Yellow
		}
		if r.AwaitsArtifacts() || slices.ContainsFunc(r.Artifacts, (*history.Artifact).Missing) {
			pass.Unread = true
		}
		pass.RedAttempts += collect.Count(r.Attempts, (*history.Attempt).Red)
		for _, report := range r.Artifacts {
			pass.Retried += int(report.Flaky)
		}
	}
	return pass
}

// Colour sums up a head as a run's colour does. A green head is yellow if one of its runs is.
func Colour(verdict Verdict, passes []Pass) history.Colour {
	switch verdict {
	case Red:
		return history.Red
	case Running:
		return history.Running
	case InfraError, Superseded:
		return history.Cancelled
	case Green:
	}
	for _, pass := range passes {
		if pass.Colour == history.Yellow {
			return history.Yellow
		}
	}
	return history.Green
}
