package cost

import (
	"fmt"
	"slices"
	"strings"

	"almanac/analyze/history"
	"almanac/data"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// stoppingTime is how long after a newer run's creation a concurrency group has surely stopped the older one.
// A job can take longer to obey, but then it still ends as cancelled.
const stoppingTime = utc.Minute

// overtaking is a run that was still at work well after its workflow was started for a newer commit of its branch.
type overtaking struct {
	older   *history.Run
	attempt *history.Attempt // the older's first
	newer   *history.Run
}

// cancelOvertakenRuns proposes a concurrency group for a workflow whose runs go on after a newer push. It leaves out
// the default branch and other long-lived ones, where each commit's verdict is wanted.
func (w *workflow) cancelOvertakenRuns() []proposal {
	ofPulls := w.uncancelled(w.runs.Where((*history.Run).IsPull))
	ofPushes := w.uncancelled(w.runs.Where(func(r *history.Run) bool {
		return isPushToTopic(r, w.longLived) && w.view.OpenPullOfBranch(r) != 0
	}))
	cuts := slices.Concat(ofPulls, ofPushes)
	if len(cuts) == 0 {
		return nil
	}
	sortCuts(cuts)
	const remedy = "Give the workflow this concurrency group, unless it must not be stopped halfway. "
	group := "github.event.pull_request.number || github.run_id"
	spared := "Runs that are not a pull request's are never cancelled."
	if len(ofPushes) > 0 {
		group = w.groupOfBranches()
		spared = "Runs of " + words.List(w.lastingBranches(), mostNamed) + " are never cancelled."
	}
	return []proposal{{
		Saving: Saving{
			Kind:     Concurrency,
			Title:    "Cancel runs that a newer push overtakes",
			Evidence: words.Count(len(runIDs(cuts)), "run") + " went on after a newer push to the same pull request.",
			Remedy:   remedy + spared,
			YAML:     "concurrency:\n  group: ${{ github.workflow }}-${{ " + group + " }}\n  cancel-in-progress: true",
		},
		cuts: cuts,
	}}
}

// groupOfBranches is an expression that differs for each run of a lasting branch, and else for each ref.
func (w *workflow) groupOfBranches() string {
	var tests []string
	for _, branch := range w.lastingBranches() {
		tests = append(tests, fmt.Sprintf("github.ref_name == '%s'", strings.ReplaceAll(branch, "'", "''")))
	}
	return "(" + strings.Join(tests, " || ") + ") && github.run_id || github.ref"
}

// uncancelled gives what cancelling would have saved of some runs of one event, if nothing cancels them today.
func (w *workflow) uncancelled(runs history.Runs) []cut {
	var wentOn habit
	var cuts []cut
	for _, o := range findOvertakings(runs) {
		if !o.isEvidence() {
			continue
		}
		unchecked := !o.wasCancelled() && !o.madeNewerWait()
		wentOn = append(wentOn, unchecked)
		if unchecked && w.view.Counts(o.older) {
			cuts = append(cuts, o.cuts()...)
		}
	}
	if !wentOn.stands() {
		return nil
	}
	return cuts
}

// findOvertakings pairs each run with the next on its branch, if that is of another commit and came before it ended.
func findOvertakings(runs history.Runs) []overtaking {
	var found []overtaking
	newest := map[history.Change]*history.Run{}
	for _, r := range runs {
		// A run that waits for approval cancels nothing.
		if r.Attempts[0].Conclusion == data.ActionRequired {
			continue
		}
		older := newest[r.Change()]
		newest[r.Change()] = r
		if older == nil || older.SHA == r.SHA {
			continue
		}
		attempt := firstTry(older)
		if attempt != nil && attempt.Updated > r.Created && attempt.End() > r.Created {
			found = append(found, overtaking{older: older, attempt: attempt, newer: r})
		}
	}
	return found
}

// isEvidence reports whether the pair shows how the workflow is set up. A run that ended by itself just after the
// push does not, nor does a newer one of which no job is known to have run.
func (o overtaking) isEvidence() bool {
	return o.wasCancelled() || o.attempt.End() > o.newer.Created+stoppingTime && ranAJob(o.newer)
}

// wasCancelled reports whether the older run, or any job of it, was cancelled after the push. A group can be one job's.
// Jobs that a failure of their matrix cancelled later on do not count.
func (o overtaking) wasCancelled() bool {
	if o.attempt.Outcome == history.Stopped {
		return true
	}
	const slowestStop = 5 * utc.Minute // after which GitHub ends a cancelled job by force
	justAfter := utc.Span{Since: o.newer.Created, Until: o.newer.Created + slowestStop + stoppingTime}
	return slices.ContainsFunc(o.attempt.Jobs, func(j *history.Job) bool {
		return j.Cancelled() && justAfter.Holds(j.Completed)
	})
}

// madeNewerWait reports whether no job of the newer run started until the older had ended. A group may then be there,
// and be meant to let each run finish.
func (o overtaking) madeNewerWait() bool {
	startedMeanwhile := func(j *history.Job) bool { return j.Ran() && j.Started < o.attempt.End() }
	return !slices.ContainsFunc(o.newer.Attempts[0].Jobs, startedMeanwhile)
}

func (o overtaking) cuts() []cut {
	var cuts []cut
	for _, j := range o.attempt.Jobs {
		if j.Ran() && j.Completed > o.newer.Created {
			cuts = append(cuts, cutAfter(o.older, j, o.newer.Created-j.Started))
		}
	}
	return cuts
}
