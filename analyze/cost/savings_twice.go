package cost

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"almanac/analyze/history"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/words"
)

// mostNamed is how many names a sentence lists.
const mostNamed = 3

// buildPullsOnce proposes a filter of branches for a workflow that builds a pull request's commits on push too.
func (w *workflow) buildPullsOnce() []proposal {
	pushes := map[branchCommit]*history.Run{}
	for _, r := range w.runs {
		if isPushToTopic(r, w.longLived) {
			pushes[branchCommitOf(r)] = r
		}
	}
	if len(pushes) == 0 {
		return nil
	}
	var twice habit
	var cuts []cut
	seen := map[branchCommit]bool{}
	for _, r := range w.runs {
		commit := branchCommitOf(r)
		if !r.IsPull() || r.Fork || w.longLived[r.Branch] || seen[commit] || !ranAJob(r) {
			continue
		}
		seen[commit] = true
		push := pushes[commit]
		if push != nil && firstTry(push) == nil {
			continue
		}
		repeated := push != nil && addsNothingTo(push, r)
		twice = append(twice, repeated)
		if repeated && w.view.Counts(push) {
			cuts = append(cuts, cutFirstTry(push)...)
		}
	}
	if !twice.stands() || len(cuts) == 0 {
		return nil
	}
	slices.SortStableFunc(cuts, func(a, b cut) int { return history.InOrder(a.run, b.run) })
	branches := strings.Join(collect.Map(w.lastingBranches(), strconv.Quote), ", ")
	return []proposal{{
		Saving: Saving{
			Kind:  PushAndPull,
			Title: "Build a pull request once, not on push too",
			Evidence: fmt.Sprintf("The same jobs ran for the push and for the pull request on %s.",
				words.Count(len(runIDs(cuts)), "commit")),
			Remedy: "Narrow the push trigger, and keep the others. A branch is then built once it has a pull request. " +
				"Leave out the tags if the workflow does not build them today.",
			YAML: "on:\n  push:\n    branches: [" + branches + "]\n    tags: [\"**\"]\n  pull_request:",
		},
		cuts: cuts,
	}}
}

// lastingBranches lists the default branch, and then the other long-lived ones that the workflow builds on push.
func (w *workflow) lastingBranches() []string {
	defaultBranch := cmp.Or(w.view.State.DefaultBranch, "main")
	others := map[string]bool{}
	for _, r := range w.runs {
		if r.Event == history.Push && w.longLived[r.Branch] && r.Branch != defaultBranch {
			others[r.Branch] = true
		}
	}
	return append([]string{defaultBranch}, collect.SortedKeys(others)...)
}

// buildMergesOnce proposes to drop the push trigger of a workflow that builds again what passed in the merge queue.
func (w *workflow) buildMergesOnce() []proposal {
	passedInQueue := map[string]*history.Run{}
	var twice habit
	var cuts []cut
	for _, r := range w.runs {
		if r.Event == history.MergeGroup && r.Latest().Outcome == history.Succeeded {
			passedInQueue[r.SHA] = r
		}
		if len(passedInQueue) == 0 || r.Event != history.Push || !r.OnDefault || firstTry(r) == nil {
			continue
		}
		queued := passedInQueue[r.SHA]
		repeated := queued != nil && addsNothingTo(r, queued)
		twice = append(twice, repeated)
		if repeated && w.view.Counts(r) {
			cuts = append(cuts, cutFirstTry(r)...)
		}
	}
	if !twice.stands() || len(cuts) == 0 {
		return nil
	}
	return []proposal{{
		Saving: Saving{
			Kind:  QueueAndPush,
			Title: "Do not build again what the merge queue passed",
			Evidence: fmt.Sprintf("The same jobs ran in the merge queue and then for the push on %s.",
				words.Count(len(runIDs(cuts)), "commit")),
			Remedy: "Take the default branch out of the push trigger, unless its runs publish something or fill the " +
				"caches that pull requests read. almanac judges the default branch by these runs too.",
		},
		cuts: cuts,
	}}
}

func ranAJob(r *history.Run) bool {
	attempt := firstTry(r)
	return attempt != nil && slices.ContainsFunc(attempt.Jobs, (*history.Job).Ran)
}

// addsNothingTo reports whether a run ran some jobs, and another run did not skip or lack any of them.
// A run that has a job of its own, such as a deployment, is no mere repeat.
func addsNothingTo(r, other *history.Run) bool {
	if !ranAJob(r) || firstTry(other) == nil {
		return false
	}
	otherJobs := firstTry(other).Jobs
	for _, j := range firstTry(r).Jobs {
		same := func(o *history.Job) bool { return o.Name == j.Name && o.Conclusion != data.Skipped }
		if j.Ran() && !slices.ContainsFunc(otherJobs, same) {
			return false
		}
	}
	return true
}

// cutFirstTry cuts all the jobs of a run's first try.
func cutFirstTry(r *history.Run) []cut {
	var cuts []cut
	for _, j := range firstTry(r).Jobs {
		if j.Ran() {
			cuts = append(cuts, cutWhole(r, j))
		}
	}
	return cuts
}
