package gate

import (
	"cmp"
	"fmt"
	"slices"

	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// Run is what the decision to skip needs to know of a workflow run.
type Run struct {
	ID         int64
	Attempt    int
	Workflow   string
	Event      string
	Repo       string
	HeadRepo   string // differs from Repo for a fork
	Branch     string
	SHA        string
	URL        string
	Status     string
	Conclusion string
	Started    utc.Time // of its latest attempt
	Pulls      []int    // the numbers of the pull requests that GitHub links to the run
}

// Pull is what the decision to skip needs to know of a pull request.
type Pull struct {
	Number int
	Base   string // the branch that it is to be merged into
	SHA    string // of its head
}

// Ready is the run that asks whether it may skip its tests.
type Ready struct {
	Run  Run
	Pull Pull
	// Action is that of the pull_request event, such as "ready_for_review".
	Action string
	// Full is set if the pull request asks for everything to be tested.
	Full bool
}

// GreenEvidence looks up facts for JudgeGreen, which asks only for those that it needs.
type GreenEvidence interface {
	// MergeParents lists the parents of the merge commit that the run has checked out.
	MergeParents() ([]string, error)
	// Runs lists other runs that may have tested the same head.
	Runs() ([]Run, error)
	// Artifacts names those of a run that have not expired.
	Artifacts(run int64) ([]string, error)
	// Jobs lists those of a run's latest attempt.
	Jobs(run int64) ([]Job, error)
	// HidesFailure reports whether a run that was cancelled, or has not ended, has a job that failed or timed out.
	HidesFailure(run int64) (bool, error)
	// Selection says which jobs the change needs now.
	Selection() Selection
	// PullsOfBranch lists every pull request, open or closed, that was made from the run's branch.
	PullsOfBranch() ([]Pull, error)
}

// Green is the decision whether to skip.
type Green struct {
	Skip   bool
	Reason Reason
	// Marker names the artifact that the run is to upload, if any.
	Marker string
	// Matched is the earlier run that stands in for this one, if Skip is set.
	Matched Run
}

// Reason names the rule that decided whether to skip.
type Reason string

// The reasons. Only MatchedGreenRun skips.
const (
	NotAPullRequest   Reason = "not-a-pull-request"
	MergeRefUnbound   Reason = "merge-ref-unbound"
	NotReadyForReview Reason = "not-ready-for-review"
	ReRun             Reason = "re-run-never-suppressed"
	FullRequested     Reason = "full-requested"
	NoGreenRun        Reason = "no-green-run-for-key"
	HeadNotUnique     Reason = "head-not-unique-to-pr"
	MatchedGreenRun   Reason = "matched-green-run"
)

// maxCandidates is how many earlier runs have their artifacts listed, at one request each.
const maxCandidates = 10

// How the names of the two kinds of marker start.
const (
	skipMarkerStart = "ci-green-match-run-"
	keyMarkerStart  = "ci-tested-key-pr"
)

// SkipMarker is the format of the name of the artifact that a run uploads when it skips.
// It takes the id and the attempt of the matched run.
const SkipMarker = skipMarkerStart + "%d-attempt-%d"

// KeyMarker names the artifact by which a run records that it tested a pull request on a base commit.
func KeyMarker(pull int, base string) string {
	return fmt.Sprintf("%s%d-base-%s", keyMarkerStart, pull, base)
}

// TestedBase is the base commit into which a merge commit merged head. It is empty if the parents are of anything else.
func TestedBase(parents []string, head string) string {
	if len(parents) != 2 || parents[1] != head {
		return ""
	}
	return parents[0]
}

// JudgeGreen lets a run skip its tests if a pull request has just left draft, and a green run has already tested the
// same head on the same base. If a lookup fails, the error comes with a decision to run the tests.
func JudgeGreen(ready Ready, evidence GreenEvidence) (Green, error) {
	if ready.Run.Event != "pull_request" {
		return Green{Reason: NotAPullRequest}, nil
	}
	parents, err := evidence.MergeParents()
	base := TestedBase(parents, ready.Pull.SHA)
	if err != nil || base == "" {
		return Green{Reason: MergeRefUnbound}, err
	}
	key := KeyMarker(ready.Pull.Number, base)
	switch {
	case ready.Action != "ready_for_review":
		return Green{Reason: NotReadyForReview, Marker: key}, nil
	case ready.Run.Attempt != 1:
		return Green{Reason: ReRun, Marker: key}, nil
	case ready.Full:
		return Green{Reason: FullRequested, Marker: key}, nil
	}
	matched, err := findGreen(&ready, key, evidence)
	if err != nil || matched == nil {
		return Green{Reason: NoGreenRun, Marker: key}, err
	}
	// A pull request can give its artifacts any name. Another one from the same branch could have forged the key.
	pulls, err := evidence.PullsOfBranch()
	if err != nil || len(pulls) != 1 || pulls[0] != ready.Pull {
		return Green{Reason: HeadNotUnique, Marker: key}, err
	}
	return Green{
		Skip:    true,
		Reason:  MatchedGreenRun,
		Marker:  fmt.Sprintf(SkipMarker, matched.ID, matched.Attempt),
		Matched: *matched,
	}, nil
}

// findGreen returns the newest run that stands in for ready's, has uploaded the key and ran all that is needed now.
// It returns nil if there is none, or if a later run of the same head failed.
func findGreen(ready *Ready, key string, evidence GreenEvidence) (*Run, error) {
	runs, err := evidence.Runs()
	if err != nil {
		return nil, err
	}
	candidates := collect.Filter(runs, func(run Run) bool {
		return StandsIn(&run, &ready.Run) && slices.Contains(run.Pulls, ready.Pull.Number)
	})
	slices.SortFunc(candidates, func(a, b Run) int { return cmp.Compare(b.ID, a.ID) })
	for _, run := range collect.First(candidates, maxCandidates) {
		artifacts, err := evidence.Artifacts(run.ID)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(artifacts, key) {
			continue
		}
		failed, err := failedSince(&run, runs, &ready.Run, evidence)
		if err != nil || failed {
			return nil, err
		}
		jobs, err := evidence.Jobs(run.ID)
		if err != nil {
			return nil, err
		}
		if testedAll(jobs, evidence.Selection()) {
			return &run, nil
		}
	}
	return nil, nil
}

// failedSince reports whether a run of the same head, begun or re-run after the green one, failed. It need not have
// the key, as it may have failed before it could upload that.
func failedSince(green *Run, runs []Run, own *Run, evidence GreenEvidence) (bool, error) {
	for _, run := range runs {
		isLater := run.ID > green.ID || run.Started > green.Started
		if !isLater || !sameHead(&run, own) || run.succeeded() {
			continue
		}
		if run.Status == data.Completed && isFailure(run.Conclusion) {
			return true, nil
		}
		if failed, err := evidence.HidesFailure(run.ID); err != nil || failed {
			return failed, err
		}
	}
	return false, nil
}

// testedAll reports whether a green run's jobs did all that a run would do now. A job that the route does not decide
// may have been skipped only for a reason that still holds.
func testedAll(listed []Job, selection Selection) bool {
	rows := selection.realJobs(listed)
	if len(rows) == 0 || len(selection.absent(withoutChecks(listed))) > 0 {
		return false
	}
	for _, row := range rows {
		switch {
		case selection.maySkip(row):
		case row.Partial:
			return false
		case selection.isRequired(row) && row.Conclusion != data.Success:
			return false
		case row.Conclusion == data.Skipped && !row.StaysSkipped:
			return false
		}
	}
	return true
}

// StandsIn reports whether other is a green pull request run of the same workflow on the same head as own.
func StandsIn(other, own *Run) bool {
	return other.succeeded() && sameHead(other, own)
}

func (r *Run) succeeded() bool {
	return r.Status == data.Completed && r.Conclusion == data.Success
}

// sameHead reports whether other is another pull request run of own's workflow on own's head.
func sameHead(other, own *Run) bool {
	if other.ID == own.ID || other.Event != "pull_request" {
		return false
	}
	return knownAndEqual(other.Workflow, own.Workflow) &&
		knownAndEqual(other.Repo, own.Repo) &&
		knownAndEqual(other.HeadRepo, own.HeadRepo) &&
		knownAndEqual(other.Branch, own.Branch) &&
		knownAndEqual(other.SHA, own.SHA)
}

func knownAndEqual(a, b string) bool {
	return a != "" && a == b
}
