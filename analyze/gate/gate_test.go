package gate

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"almanac/internal/config"
)

func TestNeeds(t *testing.T) {
	routed := Selection{Routed: map[string]bool{"lint": true, "unit": true, "docs": false}, AlwaysOn: []string{"lint"}}
	covered := routed
	covered.Covered = true
	for _, c := range []struct {
		rows      string
		selection Selection
		want      string
	}{
		{"lint=success,unit (1)=success,docs=skipped,bench=failure", routed, "[] []"},
		{"lint=success,unit=skipped,docs=skipped", covered, "[] []"},
		{"lint=skipped,unit=skipped", covered, "[lint=skipped] []"},
		{"lint=success,unit / call=skipped", routed, "[unit / call=skipped] []"},
		{"lint=success,unit=success,unknown=skipped", routed, "[unknown=skipped] []"},
		{"lint=success,unit=success,docs=failure", routed, "[docs=failure] []"},
		{"unit=,lint=timed_out,x=cancelled,y=novel", routed, "[lint=timed_out unit=incomplete x=cancelled y=novel] [lint]"},
		{"lint=success", routed, "[unit=absent] []"},
		{"bench=success", Selection{}, "[jobs=none] []"},
		{"lint=success", Selection{Missing: true}, "[route=missing] []"},
	} {
		var rows []Job
		for row := range strings.SplitSeq(c.rows, ",") {
			name, conclusion, _ := strings.Cut(row, "=")
			rows = append(rows, Job{name, conclusion})
		}
		if got := JudgeNeeds(rows, c.selection, config.Globs{"bench"}); fmt.Sprint(got.Blockers, got.TimedOut) != c.want {
			t.Errorf("%s: got %v, want %s", c.rows, got, c.want)
		}
	}
}

// scene is a run that may skip, until a case changes something.
type scene struct {
	Ready
	parents   []string
	runs      []Run
	artifacts map[int64][]string
	pulls     []Pull
	failing   string
}

func (s *scene) fails(step string) error {
	if s.failing == step {
		return errors.New("down")
	}
	return nil
}

func (s *scene) MergeParents() ([]string, error)      { return s.parents, s.fails("parents") }
func (s *scene) Runs() ([]Run, error)                 { return slices.Clone(s.runs), s.fails("runs") }
func (s *scene) Artifacts(id int64) ([]string, error) { return s.artifacts[id], s.fails("artifacts") }
func (s *scene) PullsOfBranch() ([]Pull, error)       { return s.pulls, s.fails("pulls") }

func TestGreen(t *testing.T) {
	const key = " ci-tested-key-pr7-base-base"
	for want, changes := range map[string][]func(*scene){
		"skip matched-green-run ci-green-match-run-10-attempt-2": {
			func(*scene) {},
			func(s *scene) { s.runs = append(s.runs, s.runs[0]); s.runs[1].ID, s.runs[1].Conclusion = 11, "failure" },
		},
		"not-a-pull-request": {func(s *scene) { s.Run.Event = "push" }, func(s *scene) { s.Run.Event = "merge_group" }},
		"merge-ref-unbound": {
			func(s *scene) { s.parents = []string{"head"} }, func(s *scene) { s.parents[1] = "other" }, func(s *scene) { s.parents = append(s.parents, "third") },
		},
		"not-ready-for-review" + key:    {func(s *scene) { s.Action = "synchronize" }},
		"re-run-never-suppressed" + key: {func(s *scene) { s.Run.Attempt = 2 }},
		"full-requested" + key:          {func(s *scene) { s.Full = true }},
		"no-green-run-for-key" + key: {
			func(s *scene) { s.runs = nil }, func(s *scene) { s.runs[0].Status = "in_progress" }, func(s *scene) { s.runs[0].Conclusion = "cancelled" },
			func(s *scene) { s.Run.ID = 10 }, func(s *scene) { s.runs[0].Workflow = "other.yml" }, func(s *scene) { s.runs[0].SHA = "other" },
			func(s *scene) { s.runs[0].Event = "push" }, func(s *scene) { s.runs[0].Repo = "x/y" }, func(s *scene) { s.runs[0].Branch = "other" },
			func(s *scene) { s.runs[0].HeadRepo = "fork/y" }, func(s *scene) { s.runs[0].HeadRepo, s.Run.HeadRepo = "", "" }, func(s *scene) { s.runs[0].Pulls = nil },
			func(s *scene) { s.artifacts[10] = nil }, func(s *scene) { s.artifacts[10][0] = KeyMarker(7, "older") }, func(s *scene) { s.artifacts[10][0] = KeyMarker(8, "base") },
			func(s *scene) { s.artifacts[10][0] = fmt.Sprintf(SkipMarker, 9, 1) },
		},
		"head-not-unique-to-pr" + key: {
			func(s *scene) { s.pulls = nil }, func(s *scene) { s.pulls = append(s.pulls, Pull{Number: 3}) },
			func(s *scene) { s.pulls[0].Base = "release" }, func(s *scene) { s.pulls[0].SHA = "newer" }, func(s *scene) { s.pulls[0] = Pull{} },
		},
		"error":       {func(s *scene) { s.failing = "parents"; s.parents = nil }},
		"error" + key: {func(s *scene) { s.failing = "runs" }, func(s *scene) { s.failing = "artifacts" }, func(s *scene) { s.failing = "pulls" }},
	} {
		for i, change := range changes {
			own := Run{ID: 20, Attempt: 1, Workflow: "ci.yml", Event: "pull_request", Repo: "a/b", HeadRepo: "a/b", Branch: "topic", SHA: "head"}
			earlier, pull := own, Pull{7, "main", "head"}
			earlier.ID, earlier.Attempt, earlier.Status, earlier.Conclusion, earlier.Pulls = 10, 2, "completed", "success", []int{7}
			s := &scene{Ready{own, pull, "ready_for_review", false}, []string{"base", "head"}, []Run{earlier}, map[int64][]string{10: {key[1:]}}, []Pull{pull}, ""}
			change(s)
			decision, err := JudgeGreen(s.Ready, s)
			if err != nil {
				decision.Reason = "error"
			}
			if decision.Skip {
				decision.Reason = "skip " + decision.Reason
			}
			if got := strings.TrimSpace(decision.Reason + " " + decision.Marker); got != want {
				t.Errorf("%s, case %d: got %s", want, i, got)
			}
		}
	}
}
