package cost

import (
	"cmp"
	"slices"

	"almanac/analyze/history"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// Saving is one change to a workflow, and what it would have saved of the window's bill.
type Saving struct {
	Repo     string     `json:"repo,omitzero"` // set only in a sum
	Kind     SavingKind `json:"kind"`
	Workflow string     `json:"workflow"`
	Job      string     `json:"job,omitzero"` // set if it is about one job, or one matrix
	// Title says what to do, in a few words.
	Title string `json:"title"`
	// Evidence says what the history shows, and Remedy how to make the change. Both are whole sentences.
	Evidence string `json:"evidence"`
	Remedy   string `json:"remedy"`
	// YAML is for pasting into the workflow. It is empty if the remedy has none.
	YAML string `json:"yaml,omitzero"`
	// Amount is its worth, were it the only change.
	Amount
	// Overlaps is set if another saving would save some of the same minutes.
	Overlaps bool `json:"overlaps"`
	// RunIDs has the newest few runs that it would have made cheaper, oldest first.
	RunIDs []int64 `json:"run_ids"`
	// Last is when the newest of them was created.
	Last utc.Time `json:"last_at"`
}

// SavingKind names the rule that found a saving.
type SavingKind string

// The kinds of saving.
const (
	Concurrency  SavingKind = "concurrency"
	PushAndPull  SavingKind = "push-and-pull-request"
	QueueAndPush SavingKind = "merge-queue-and-push"
	HungJobs     SavingKind = "timeout"
	ShortJobs    SavingKind = "short-jobs"
	SlimRunner   SavingKind = "slim-runner"
	WholeReruns  SavingKind = "rerun-all"
	RedSchedule  SavingKind = "failing-schedule"
)

const (
	// A saving is worth a reader's time from fewestDollars, or else from fewestMinutes and smallestShare of its
	// workflow's minutes.
	fewestDollars = 1
	fewestMinutes = 10
	smallestShare = 0.001
	runsCited     = 20
	// patience is how long a workflow or a job may rest and still get advice.
	patience = 14 * utc.Day
)

// workflow is what a rule about savings goes by.
type workflow struct {
	view  history.View
	meter *Meter
	file  string
	// runs is all of its runs up to the present, whatever the window and the filter. They show how it is set up.
	runs      history.Runs
	longLived map[string]bool // branches
}

// proposal is a saving before it is priced.
type proposal struct {
	Saving
	cuts []cut // of counted runs, in their order; at most one for each job
}

// cut is what a saving would have taken off one job: some billed minutes, or else some dollars.
type cut struct {
	run      *history.Run
	job      *history.Job
	minutes  int
	discount float64
}

func (c cut) worth(meter *Meter) tally {
	worth := meter.rateOf(c.run, c.job).of(c.minutes)
	worth.dollars += c.discount
	return worth
}

func sortCuts(cuts []cut) {
	slices.SortStableFunc(cuts, func(a, b cut) int { return history.InOrder(a.run, b.run) })
}

// cutWhole is a job that would not have run.
func cutWhole(r *history.Run, j *history.Job) cut {
	return cutAfter(r, j, 0)
}

// cutAfter is a job that would have been stopped after some time. If that is negative, it would not have started.
func cutAfter(r *history.Run, j *history.Job, kept utc.Time) cut {
	kept = min(max(kept, 0), lengthOf(j))
	return cut{run: r, job: j, minutes: billedMinutes(lengthOf(j)) - billedMinutes(kept)}
}

// runIDs lists the runs that some cuts are in.
func runIDs(cuts []cut) []int64 {
	return slices.Compact(collect.Map(cuts, func(c cut) int64 { return c.run.ID }))
}

// proposals applies every rule.
func (w *workflow) proposals() []proposal {
	jobs := followJobs(w.runs)
	short := shortAmong(jobs)
	return slices.Concat(
		w.cancelOvertakenRuns(),
		w.buildPullsOnce(),
		w.buildMergesOnce(),
		w.limitHungJobs(jobs),
		w.joinShortJobs(short),
		w.moveToSlim(short),
		w.rerunOnlyFailures(),
		w.mendSchedule(),
	)
}

// findSavings gives the savings, and their worth together.
func findSavings(meter *Meter, v history.View, byWorkflow []Share) ([]Saving, Amount) {
	evidence := utc.Span{Since: min(v.Window.Since, v.Last(history.LookBack).Since), Until: v.Present()}
	// Nobody can edit the workflows that GitHub runs by itself.
	editable := v.Runs.Within(evidence).Where(func(r *history.Run) bool { return r.Event != dynamic })
	runs := editable.ByWorkflow()
	longLived := longLivedBranches(v)
	var proposals []proposal
	for _, share := range byWorkflow {
		w := &workflow{view: v, meter: meter, file: share.Workflow, runs: runs[share.Workflow], longLived: longLived}
		if !v.StillInUse(w.runs.Times(), patience) {
			continue
		}
		for _, p := range w.proposals() {
			p.cuts = collect.Filter(p.cuts, func(c cut) bool { return c.minutes > 0 || c.discount > 0 })
			p.Amount = worthOf(meter, p.cuts)
			if !isWorthTelling(p.Amount, share.Amount) {
				continue
			}
			p.Workflow = w.file
			p.RunIDs = slices.Clone(collect.Last(runIDs(p.cuts), runsCited))
			p.Last = p.cuts[len(p.cuts)-1].run.Created
			proposals = append(proposals, p)
		}
	}
	return settleOverlaps(meter, proposals)
}

func isWorthTelling(saved, ofWorkflow Amount) bool {
	enoughMinutes := max(fewestMinutes, smallestShare*float64(ofWorkflow.BilledMinutes))
	return float64(saved.BilledMinutes) >= enoughMinutes || saved.tally().dollars >= fewestDollars
}

func worthOf(meter *Meter, cuts []cut) Amount {
	var worth tally
	for _, c := range cuts {
		worth.add(c.worth(meter))
	}
	return worth.amount()
}

// settleOverlaps marks the savings that cut the same job. Together they save only the deepest cut of each job.
func settleOverlaps(meter *Meter, proposals []proposal) ([]Saving, Amount) {
	// place is where a job's deepest cut is kept, and which proposal first cut the job.
	type place struct{ index, proposal int }
	places := map[*history.Job]place{}
	var deepest []cut
	savings := collect.Map(proposals, func(p proposal) Saving { return p.Saving })
	for i, p := range proposals {
		for _, c := range p.cuts {
			first, alreadyCut := places[c.job]
			if !alreadyCut {
				places[c.job] = place{index: len(deepest), proposal: i}
				deepest = append(deepest, c)
				continue
			}
			savings[i].Overlaps = true
			savings[first.proposal].Overlaps = true
			// A whole minute is worth more than any discount on it.
			if c.minutes > deepest[first.index].minutes {
				deepest[first.index] = c
			}
		}
	}
	sortSavings(savings)
	return savings, worthOf(meter, deepest)
}

func sortSavings(savings []Saving) {
	slices.SortStableFunc(savings, func(a, b Saving) int {
		return cmp.Or(
			DearestFirst(a.Amount, b.Amount),
			cmp.Compare(a.Repo, b.Repo),
			cmp.Compare(a.Workflow, b.Workflow),
		)
	})
}

// habit has, for each time that a workflow could have been wasteful in some way, whether it was. The oldest is first.
type habit []bool

// stands reports whether the workflow is set up that way today: it was wasteful the last time, at least three times,
// and at least three times in four of late. One that was mended, or is wasteful only on some branches, gets no advice.
func (h habit) stands() bool {
	const (
		timesJudged = 20
		fewestTimes = 3
	)
	recent := collect.Last(h, timesJudged)
	wasteful := collect.Count(recent, func(was bool) bool { return was })
	return wasteful >= fewestTimes && recent[len(recent)-1] && 4*wasteful >= 3*len(recent)
}

// passedOftenSince reports whether the workflow has passed three times after a run, under the same event.
// What it has not done since that run has then been taken out.
func (w *workflow) passedOftenSince(last *history.Run) bool {
	const often = 3
	later := w.runs.Within(utc.Span{Since: last.Created + utc.Second, Until: w.view.Present()})
	passed := func(r *history.Run) bool { return r.Event == last.Event && r.Latest().Whole() }
	return collect.Count(later, passed) >= often
}

// firstTry is the first attempt of a run that was not held for approval. It is nil unless it has ended, and its jobs
// are known.
func firstTry(r *history.Run) *history.Attempt {
	opening, _ := r.Opening()
	if opening == nil || !opening.Done() || !opening.JobsListed {
		return nil
	}
	return opening
}
