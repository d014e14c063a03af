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

// builds is the runs of one workflow on one commit of a topic branch. Either may be nil.
type builds struct {
	push *history.Run
	pull *history.Run
}

// topicBuilds pairs the runs of the repository's own topic branches, in the order in which their commits first ran.
func (w *workflow) topicBuilds() []*builds {
	var all []*builds
	byCommit := map[branchCommit]*builds{}
	for _, r := range w.runs {
		isOwnPull := r.IsPull() && !r.Fork && !w.longLived[r.Branch]
		if !isOwnPull && !isPushToTopic(r, w.longLived) {
			continue
		}
		b := byCommit[branchCommitOf(r)]
		if b == nil {
			b = &builds{}
			byCommit[branchCommitOf(r)] = b
			all = append(all, b)
		}
		if isOwnPull {
			b.pull = cmp.Or(b.pull, r)
		} else {
			b.push = cmp.Or(b.push, r)
		}
	}
	return all
}

// isEvidence reports whether the commit shows how a pull request's commits are built.
func (b *builds) isEvidence(v history.View) bool {
	if b.pull == nil && v.OpenPullOfBranch(b.push) == 0 {
		return false
	}
	return showsItsJobs(b.push) && showsItsJobs(b.pull)
}

// showsItsJobs reports whether it is known what a run, if there is one, does when a newer push does not stop it.
func showsItsJobs(r *history.Run) bool {
	if r == nil || r.Latest().Conclusion == data.Skipped {
		return true
	}
	attempt := firstTry(r)
	return attempt != nil && (ranAJob(r) || !r.Overtaken(attempt))
}

// buildPullsOnce proposes a filter of branches for a workflow that builds a pull request's commits on push too.
func (w *workflow) buildPullsOnce() []proposal {
	if !slices.ContainsFunc(w.runs, func(r *history.Run) bool { return isPushToTopic(r, w.longLived) }) {
		return nil
	}
	var twice habit
	var cuts []cut
	for _, b := range w.topicBuilds() {
		if !b.isEvidence(w.view) {
			continue
		}
		repeated := repeats(b.push, b.pull)
		twice = append(twice, repeated)
		if repeated && w.view.Counts(b.push) {
			cuts = append(cuts, cutFirstTry(b.push)...)
		}
	}
	if !twice.stands() || len(cuts) == 0 {
		return nil
	}
	sortCuts(cuts)
	branches := strings.Join(collect.Map(w.lastingBranches(), branchFilter), ", ")
	return []proposal{{
		Saving: Saving{
			Kind:  PushAndPull,
			Title: "Build a pull request once, not on push too",
			Evidence: fmt.Sprintf("The same jobs ran for the push and for the pull request on %s.",
				words.Count(len(runIDs(cuts)), "commit")),
			Remedy: "Narrow the push trigger, and keep the others. A branch is then built only once it has a pull " +
				"request. Add any other branch that must be built on push. " +
				"Leave out the tags if the workflow does not build them today.",
			YAML: "on:\n  push:\n    branches: [" + branches + "]\n    tags: [\"**\"]\n  pull_request:",
		},
		cuts: cuts,
	}}
}

// filterEscapes disarms the signs that a branch's name can have, and that mean something in a trigger's filter.
var filterEscapes = strings.NewReplacer("+", `\+`, "!", `\!`)

// branchFilter is a YAML string that matches just one branch.
func branchFilter(branch string) string { return strconv.Quote(filterEscapes.Replace(branch)) }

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
	// After this many passes in the queue with no push, the trigger is gone.
	const mostWithoutPush = 3
	passedInQueue := map[string]*history.Run{}
	withoutPush := 0
	var twice habit
	var cuts []cut
	for _, r := range w.runs {
		if r.Event == history.MergeGroup && r.Latest().Outcome == history.Succeeded {
			passedInQueue[r.SHA] = r
			withoutPush++
		}
		if len(passedInQueue) == 0 || r.Event != history.Push || !r.OnDefault {
			continue
		}
		withoutPush = 0
		if !showsItsJobs(r) {
			continue
		}
		repeated := repeats(r, passedInQueue[r.SHA])
		twice = append(twice, repeated)
		if repeated && w.view.Counts(r) {
			cuts = append(cuts, cutFirstTry(r)...)
		}
	}
	if !twice.stands() || withoutPush >= mostWithoutPush || len(cuts) == 0 {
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

// repeats reports whether a run did most of what another did, and nothing else. Either may be nil. One that has a job
// of its own, such as a deployment, is no mere repeat. Nor is one that skips most jobs, or that the other cancels:
// the workflow then already guards against repeats.
func repeats(r, other *history.Run) bool {
	if r == nil || other == nil || !ranAJob(r) || !ranAJob(other) || gaveWay(r) || gaveWay(other) {
		return false
	}
	own := unskippedJobs(r)
	others := unskippedJobs(other)
	for name := range own {
		if !others[name] {
			return false
		}
	}
	return 2*len(own) > len(others)
}

// gaveWay reports whether a run was cancelled, and not for a newer commit.
func gaveWay(r *history.Run) bool {
	attempt := firstTry(r)
	return attempt.Outcome == history.Stopped && !r.Overtaken(attempt)
}

// unskippedJobs has the names of those of a run's first try.
func unskippedJobs(r *history.Run) map[string]bool {
	names := map[string]bool{}
	for _, j := range firstTry(r).Jobs {
		if j.Conclusion != data.Skipped {
			names[j.Name] = true
		}
	}
	return names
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
