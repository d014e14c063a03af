package headroom

import (
	"fmt"
	"slices"

	"almanac/data"
	"almanac/internal/config"
	"almanac/internal/words"
)

// Gate is the replay of the gate over a job's runs, those of forks aside.
type Gate struct {
	Armed    bool `json:"armed"`
	Withheld int  `json:"withheld"`
	// The job-runs that it would have failed, by how their job ended. Only FailedBroken speaks for the gate.
	FailedHealthy   int `json:"would_fail_healthy"`   // it succeeded
	FailedUnknown   int `json:"would_fail_unknown"`   // that is not known
	FailedCancelled int `json:"would_fail_cancelled"` // it was cancelled
	FailedArmed     int `json:"would_fail_armed"`     // it failed, which may be the armed gate's own doing
	FailedBroken    int `json:"would_fail_broken"`    // it failed with the gate off, or timed out
	// Ready is set if there are enough job-runs, and each that it would have failed is known to have been bad anyway.
	Ready  bool   `json:"ready"`
	Reason string `json:"reason"`
}

// replayGate takes job-runs that have a summary.
func replayGate(jobRuns []*JobRun, c *config.Headroom) Gate {
	gate := Gate{Armed: slices.ContainsFunc(jobRuns, func(j *JobRun) bool { return j.armed(c) })}
	own := withoutForks(jobRuns)
	judged := 0
	for _, j := range own {
		if len(j.Summary.Verdict.GateWithheld) > 0 {
			gate.Withheld++
		}
		if j.trusted() {
			judged++
		}
		if j.gates() {
			gate.countFailed(j, c)
		}
	}
	gate.Reason = gate.objection(judged, c.MinRuns)
	if gate.Reason == "" {
		gate.Ready = true
		gate.Reason = fmt.Sprintf("It would have failed no healthy run of the %d that it could judge.", judged)
	}
	if forks := len(jobRuns) - len(own); forks > 0 {
		gate.Reason += fmt.Sprintf(" That leaves out %s.", words.Count(forks, "fork run"))
	}
	return gate
}

func (g *Gate) countFailed(j *JobRun, c *config.Headroom) {
	switch {
	case j.concluded(data.Success):
		g.FailedHealthy++
	case j.timedOut || j.concluded(data.TimedOut):
		g.FailedBroken++
	case j.concluded(data.Cancelled):
		g.FailedCancelled++
	case !j.concluded(data.Failure):
		g.FailedUnknown++
	case j.armed(c):
		g.FailedArmed++
	default:
		g.FailedBroken++
	}
}

// objection is the weightiest reason for which the gate is not ready, or empty if there is none.
func (g *Gate) objection(judged, needed int) string {
	switch {
	case g.FailedHealthy > 0:
		return fmt.Sprintf("It would have failed %s whose job succeeded.", words.Count(g.FailedHealthy, "run"))
	case g.FailedUnknown > 0:
		return fmt.Sprintf(
			"It would have failed %s whose job's conclusion is unknown. Check that github_job names one job.",
			words.Count(g.FailedUnknown, "run"))
	case g.FailedCancelled > 0:
		return fmt.Sprintf("It would have failed %s whose job was cancelled, and might have succeeded.",
			words.Count(g.FailedCancelled, "run"))
	case g.FailedArmed > 0:
		return fmt.Sprintf("It is armed, and failed %s. Nothing shows that the job would have failed without it.",
			words.Count(g.FailedArmed, "run"))
	case judged < needed:
		return fmt.Sprintf("It could judge only %s, and %d are needed.", words.Count(judged, "run"), needed)
	}
	return ""
}
