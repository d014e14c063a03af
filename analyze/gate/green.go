package gate

import (
	"cmp"
	"fmt"
	"slices"

	"almanac/data"
)

// Run is a workflow run, as far as skipping goes.
type Run struct {
	ID                               int64
	Attempt                          int
	Workflow, Event                  string
	Repo, HeadRepo, Branch, SHA, URL string
	Status, Conclusion               string
	Pulls                            []int
}

// Pull is a pull request, as far as skipping goes.
type Pull struct {
	Number    int
	Base, SHA string
}

// Ready is the run that asks whether it may skip.
type Ready struct {
	Run    Run
	Pull   Pull
	Action string
	// Full is set if the pull request asks for everything to be tested.
	Full bool
}

// GreenEvidence is looked up only as far as the decision gets.
type GreenEvidence interface {
	MergeParents() ([]string, error)
	Runs() ([]Run, error)
	// Artifacts names those of a run that have not expired.
	Artifacts(run int64) ([]string, error)
	PullsOfBranch() ([]Pull, error)
}

// Green is the decision. Marker names the artifact that the run is to upload, if any.
type Green struct {
	Skip           bool
	Reason, Marker string
	Matched        Run
}

const maxCandidates = 10

// KeyMarker names the artifact of a run that tested a pull request on a base.
func KeyMarker(pull int, base string) string {
	return fmt.Sprintf("ci-tested-key-pr%d-base-%s", pull, base)
}

// SkipMarker is the format of the name of the artifact of a run that skipped: the matched run and attempt.
const SkipMarker = "ci-green-match-run-%d-attempt-%d"

// TestedBase is the base that a merge commit binds a head to, or "".
func TestedBase(parents []string, head string) string {
	if len(parents) != 2 || parents[1] != head {
		return ""
	}
	return parents[0]
}

// JudgeGreen decides whether an earlier run has tested the same merge. With an error, the decision is to run.
func JudgeGreen(ready Ready, evidence GreenEvidence) (Green, error) {
	if ready.Run.Event != "pull_request" {
		return Green{Reason: "not-a-pull-request"}, nil
	}
	parents, err := evidence.MergeParents()
	base := TestedBase(parents, ready.Pull.SHA)
	if err != nil || base == "" {
		return Green{Reason: "merge-ref-unbound"}, err
	}
	key := KeyMarker(ready.Pull.Number, base)
	switch {
	case ready.Action != "ready_for_review":
		return Green{Reason: "not-ready-for-review", Marker: key}, nil
	case ready.Run.Attempt != 1:
		return Green{Reason: "re-run-never-suppressed", Marker: key}, nil
	case ready.Full:
		return Green{Reason: "full-requested", Marker: key}, nil
	}
	matched, err := findGreen(&ready, key, evidence)
	if err != nil || matched == nil {
		return Green{Reason: "no-green-run-for-key", Marker: key}, err
	}
	// A pull request controls its own artifact names, so the branch must have had no other.
	pulls, err := evidence.PullsOfBranch()
	if err != nil || len(pulls) != 1 || pulls[0] != ready.Pull {
		return Green{Reason: "head-not-unique-to-pr", Marker: key}, err
	}
	return Green{true, "matched-green-run", fmt.Sprintf(SkipMarker, matched.ID, matched.Attempt), *matched}, nil
}

// StandsIn reports whether other is a green run of the same workflow on the same head as own.
func StandsIn(other, own *Run) bool {
	same := func(a, b string) bool { return a != "" && a == b }
	return other.ID != own.ID && other.Status == data.Completed && other.Conclusion == data.Success && other.Event == "pull_request" &&
		same(other.Workflow, own.Workflow) && same(other.Repo, own.Repo) && same(other.SHA, own.SHA) &&
		same(other.Branch, own.Branch) && same(other.HeadRepo, own.HeadRepo)
}

func findGreen(ready *Ready, key string, evidence GreenEvidence) (*Run, error) {
	runs, err := evidence.Runs()
	if err != nil {
		return nil, err
	}
	runs = slices.DeleteFunc(runs, func(r Run) bool { return !StandsIn(&r, &ready.Run) || !slices.Contains(r.Pulls, ready.Pull.Number) })
	slices.SortFunc(runs, func(a, b Run) int { return cmp.Compare(b.ID, a.ID) })
	for i := range runs[:min(len(runs), maxCandidates)] {
		if names, err := evidence.Artifacts(runs[i].ID); err != nil || slices.Contains(names, key) {
			return &runs[i], err
		}
	}
	return nil, nil
}
