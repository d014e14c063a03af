package analyze

import (
	"fmt"

	"almanac/analyze/headroom"
)

func (v verdicts) noteHeadroom(figures *headroom.Headroom) {
	for _, j := range figures.JobRuns {
		v.noteJobRun(j)
	}
	for _, j := range figures.Jobs {
		subject := j.Job + " on " + orNone(j.Topology)
		if j.Gate.Ready {
			v.note("gate readiness", subject, "ready")
		} else {
			v.note("gate readiness", subject, "not ready")
		}
	}
	for _, check := range figures.Health {
		if check.Passed {
			v.note("instrument check", check.Name, "passed")
		} else {
			v.note("instrument check", check.Name, "failed")
		}
	}
}

func (v verdicts) noteJobRun(j *headroom.JobRun) {
	subject := fmt.Sprintf("%s, run %d", j.Job, j.RunID)
	switch {
	case j.Structure == nil:
	case j.Structure.Met:
		v.note("structural minimum", subject, "met")
	default:
		v.note("structural minimum", subject, "not met")
	}
	if j.Summary == nil {
		return
	}
	v.note("band", subject, orNone(j.Summary.Verdict.Band))
	v.note("per-node band", subject, orNone(j.Summary.Verdict.PerNodeBand))
	if j.Summary.Verdict.Gates {
		v.note("gate", subject, "fails")
	} else {
		v.note("gate", subject, "passes")
	}
}

func orNone[T ~string](value *T) string {
	if value == nil {
		return noVerdict
	}
	return string(*value)
}
