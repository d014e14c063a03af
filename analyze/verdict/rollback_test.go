package verdict_test

import (
	"fmt"
	"testing"

	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/analyze/verdict"
	"almanac/data"
)

const routed = "[flakes]\nfull_jobs = ['matrix']"

// pipeline is some changes, each with one run. Each of the first red ones fails, and is then re-run.
type pipeline struct {
	event   string
	changes int
	red     int
	reruns  int // of each red one
	fast    bool
}

func (p pipeline) plant(t *testing.T) *planted.History {
	h := planted.New(t)
	for i := range p.changes {
		matrix := planted.Job{Name: "matrix"}
		if p.fast {
			matrix.Conclusion = data.Skipped
		}
		attempts := []planted.Attempt{{Jobs: []planted.Job{matrix}}}
		if i < p.red {
			attempts[0].Conclusion = data.Failure
			for range p.reruns {
				attempts = append(attempts, planted.Attempt{Jobs: []planted.Job{matrix}})
			}
		}
		h.Add(data.Run{Event: p.event, Branch: fmt.Sprint("topic-", i), Pull: int32(i + 1)}, attempts...)
	}
	return h
}

func TestRollbackAlerts(t *testing.T) {
	const pull = history.PullRequest
	for name, c := range map[string]struct {
		pipeline      pipeline
		configuration string
		want          []string
	}{
		"15% red": {pipeline: pipeline{event: pull, changes: 20, red: 3, reruns: 1}, configuration: routed},
		"20% red, though a re-run passed": {
			pipeline:      pipeline{event: pull, changes: 20, red: 4, reruns: 1},
			configuration: routed,
			want:          []string{"full-matrix-red full matrix on pull_request"},
		},
		"red on the fast route": {
			pipeline:      pipeline{event: pull, changes: 20, red: 9, fast: true},
			configuration: routed,
		},
		"red in the queue, with only routes configured": {
			pipeline:      pipeline{event: history.MergeGroup, changes: 10, red: 2},
			configuration: "[route.jobs]\nmatrix = []",
			want:          []string{"full-matrix-red full matrix on merge_group"},
		},
		"half a re-run each": {
			pipeline:      pipeline{event: pull, changes: 10, red: 5, reruns: 1, fast: true},
			configuration: routed,
		},
		"more re-runs": {
			pipeline:      pipeline{event: pull, changes: 10, red: 3, reruns: 2, fast: true},
			configuration: routed,
			want:          []string{"outer-reruns pull requests"},
		},
		"too few to judge": {pipeline: pipeline{event: pull, changes: 9, red: 9, reruns: 1}, configuration: routed},
		"not routed":       {pipeline: pipeline{event: pull, changes: 20, red: 20, reruns: 1}},
	} {
		v := c.pipeline.plant(t).View(c.configuration)
		same(t, name, c.want, raised(verdict.RollbackAlerts(v, verdict.FindHeads(v.Runs, &v.Config.Verdicts))))
	}
}

func TestARollbackAlertDoesNotStandBeforeItsEvidence(t *testing.T) {
	v := pipeline{event: history.PullRequest, changes: 10, red: 10, reruns: 1}.plant(t).View(routed)
	heads := verdict.FindHeads(v.Runs, &v.Config.Verdicts)
	same(t, "at the present", 2, len(verdict.RollbackAlerts(v, heads)))
	earlier := v.At(v.WindowEndingAt(v.Runs[8].Created))
	same(t, "before the tenth", 0, len(verdict.RollbackAlerts(earlier, heads)))
}
