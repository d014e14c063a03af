package gate

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const testedKey = "ci-tested-key-pr7-base-base"

var errDown = errors.New("GitHub is down")

// scene is a run that asks whether it may skip, and the evidence that it will find.
type scene struct {
	Ready
	parents   []string
	runs      []Run
	artifacts map[int64][]string
	pulls     []Pull
	jobs      []Job
	selection Selection
	hidden    bool // a failure, in any run that is asked about

	parentsErr   error
	runsErr      error
	artifactsErr error
	pullsErr     error
	jobsErr      error
}

func (s *scene) MergeParents() ([]string, error)      { return s.parents, s.parentsErr }
func (s *scene) Runs() ([]Run, error)                 { return slices.Clone(s.runs), s.runsErr }
func (s *scene) Artifacts(id int64) ([]string, error) { return s.artifacts[id], s.artifactsErr }
func (s *scene) PullsOfBranch() ([]Pull, error)       { return s.pulls, s.pullsErr }
func (s *scene) Jobs(int64) ([]Job, error)            { return s.jobs, s.jobsErr }
func (s *scene) HidesFailure(int64) (bool, error)     { return s.hidden, nil }
func (s *scene) Selection() Selection                 { return s.selection }

// addRun adds a run of the same head, which has no key.
func (s *scene) addRun(id int64, conclusion string) *Run {
	run := s.runs[0]
	run.ID = id
	run.Conclusion = conclusion
	s.runs = append(s.runs, run)
	return &s.runs[len(s.runs)-1]
}

// skippable is a scene in which run 20 may skip, because run 10 has tested the same merge.
func skippable() *scene {
	own := Run{
		ID:       20,
		Attempt:  1,
		Workflow: "ci.yml",
		Event:    "pull_request",
		Repo:     "a/b",
		HeadRepo: "a/b",
		Branch:   "topic",
		SHA:      "head",
	}
	earlier := own
	earlier.ID = 10
	earlier.Attempt = 2
	earlier.Status = "completed"
	earlier.Conclusion = "success"
	earlier.Pulls = []int{7}
	pull := Pull{Number: 7, Base: "main", SHA: "head"}
	return &scene{
		Ready:     Ready{Run: own, Pull: pull, Action: "ready_for_review"},
		parents:   []string{"base", "head"},
		runs:      []Run{earlier},
		artifacts: map[int64][]string{10: {testedKey}},
		pulls:     []Pull{pull},
		jobs:      listing("unit=success,plan=success,docs=skipped"),
		selection: Selection{Routed: map[string]bool{"unit": true, "docs": false}},
	}
}

// changes has, by their descriptions, ways to alter the skippable scene.
type changes map[string]func(*scene)

func TestJudgeGreen(t *testing.T) {
	cases := []struct {
		after   changes
		want    Green
		wantErr error
	}{
		{
			after: changes{
				"nothing":                   func(*scene) {},
				"an older run failed":       func(s *scene) { s.addRun(9, "failure") },
				"a newer run was cancelled": func(s *scene) { s.addRun(11, "cancelled") },
				"another workflow failed":   func(s *scene) { s.addRun(11, "failure").Workflow = "other.yml" },
				"it skipped a deployment": func(s *scene) {
					s.jobs = append(s.jobs, Job{Name: "deploy", Conclusion: "skipped", StaysSkipped: true})
				},
			},
			want: Green{
				Skip:    true,
				Reason:  "matched-green-run",
				Marker:  "ci-green-match-run-10-attempt-2",
				Matched: skippable().runs[0],
			},
		},
		{
			after: changes{
				"a push":        func(s *scene) { s.Run.Event = "push" },
				"a merge queue": func(s *scene) { s.Run.Event = "merge_group" },
			},
			want: Green{Reason: "not-a-pull-request"},
		},
		{
			after: changes{
				"one parent":              func(s *scene) { s.parents = []string{"head"} },
				"three parents":           func(s *scene) { s.parents = append(s.parents, "third") },
				"a merge of another head": func(s *scene) { s.parents[1] = "other" },
			},
			want: Green{Reason: "merge-ref-unbound"},
		},
		{
			after: changes{"a new commit": func(s *scene) { s.Action = "synchronize" }},
			want:  Green{Reason: "not-ready-for-review", Marker: testedKey},
		},
		{
			after: changes{"a re-run": func(s *scene) { s.Run.Attempt = 2 }},
			want:  Green{Reason: "re-run-never-suppressed", Marker: testedKey},
		},
		{
			after: changes{"the label for a full run": func(s *scene) { s.Full = true }},
			want:  Green{Reason: "full-requested", Marker: testedKey},
		},
		{
			after: changes{
				"a newer run failed":           func(s *scene) { s.addRun(11, "failure") },
				"a newer run timed out":        func(s *scene) { s.addRun(11, "timed_out") },
				"an older run failed a re-run": func(s *scene) { s.addRun(9, "failure").Started++ },
				"a cancellation hides a newer failure": func(s *scene) {
					s.addRun(11, "cancelled")
					s.hidden = true
				},
				"it skipped a selected job":      func(s *scene) { s.jobs[0].Conclusion = "skipped" },
				"it lacks a selected job":        func(s *scene) { s.jobs = s.jobs[1:] },
				"it ran part of a job":           func(s *scene) { s.jobs[0].Partial = true },
				"it skipped a job with no route": func(s *scene) { s.selection = Selection{} },
				"it lists no job":                func(s *scene) { s.jobs = nil },
				"no earlier run":                 func(s *scene) { s.runs = nil },
				"it is still running":            func(s *scene) { s.runs[0].Status = "in_progress" },
				"it was cancelled":               func(s *scene) { s.runs[0].Conclusion = "cancelled" },
				"it is this very run":            func(s *scene) { s.Run.ID = 10 },
				"another workflow":               func(s *scene) { s.runs[0].Workflow = "other.yml" },
				"another head":                   func(s *scene) { s.runs[0].SHA = "other" },
				"another event":                  func(s *scene) { s.runs[0].Event = "push" },
				"another repository":             func(s *scene) { s.runs[0].Repo = "x/y" },
				"another branch":                 func(s *scene) { s.runs[0].Branch = "other" },
				"a fork":                         func(s *scene) { s.runs[0].HeadRepo = "fork/y" },
				"no linked pull request":         func(s *scene) { s.runs[0].Pulls = nil },
				"its key has expired":            func(s *scene) { s.artifacts[10] = nil },
				"an older base":                  func(s *scene) { s.artifacts[10][0] = KeyMarker(7, "older") },
				"another pull request key":       func(s *scene) { s.artifacts[10][0] = KeyMarker(8, "base") },
				"it skipped too":                 func(s *scene) { s.artifacts[10][0] = fmt.Sprintf(SkipMarker, 9, 1) },
				"unknown head repositories": func(s *scene) {
					s.runs[0].HeadRepo = ""
					s.Run.HeadRepo = ""
				},
			},
			want: Green{Reason: "no-green-run-for-key", Marker: testedKey},
		},
		{
			after: changes{
				"no pull request":       func(s *scene) { s.pulls = nil },
				"a second pull request": func(s *scene) { s.pulls = append(s.pulls, Pull{Number: 3}) },
				"a new base branch":     func(s *scene) { s.pulls[0].Base = "release" },
				"a newer head":          func(s *scene) { s.pulls[0].SHA = "newer" },
				"an empty pull request": func(s *scene) { s.pulls[0] = Pull{} },
			},
			want: Green{Reason: "head-not-unique-to-pr", Marker: testedKey},
		},
		{
			after:   changes{"the parents cannot be read": func(s *scene) { s.parentsErr = errDown }},
			want:    Green{Reason: "merge-ref-unbound"},
			wantErr: errDown,
		},
		{
			after: changes{
				"the runs cannot be read":      func(s *scene) { s.runsErr = errDown },
				"the jobs cannot be read":      func(s *scene) { s.jobsErr = errDown },
				"the artifacts cannot be read": func(s *scene) { s.artifactsErr = errDown },
			},
			want:    Green{Reason: "no-green-run-for-key", Marker: testedKey},
			wantErr: errDown,
		},
		{
			after:   changes{"the pull requests cannot be read": func(s *scene) { s.pullsErr = errDown }},
			want:    Green{Reason: "head-not-unique-to-pr", Marker: testedKey},
			wantErr: errDown,
		},
	}
	for _, c := range cases {
		for name, change := range c.after {
			s := skippable()
			change(s)
			got, err := JudgeGreen(s.Ready, s)
			if !errors.Is(err, c.wantErr) {
				t.Errorf("%s: got the error %v, want %v", name, err, c.wantErr)
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("%s (-want +got):\n%s", name, diff)
			}
		}
	}
}
