package timing

import (
	"cmp"
	"slices"
	"strings"

	"almanac/analyze/history"
	"almanac/internal/collect"
)

// Waste is runner time that told nobody anything new. A job counts under the first kind that fits it.
type Waste struct {
	// Reruns is the attempts after a run's first decisive one.
	Reruns Lost `json:"reruns"`
	// Timeouts is the jobs that ran out of time.
	Timeouts Lost `json:"timeouts"`
	// Superseded is the cancelled attempts that a newer push overtook.
	Superseded Lost `json:"superseded"`
	// Repeated is the jobs that had passed, or were running, on the same commit in another run of their workflow.
	Repeated Lost `json:"repeated_green"`
}

// Seconds is the waste of all kinds.
func (w *Waste) Seconds() float64 {
	return w.Reruns.Seconds + w.Timeouts.Seconds + w.Superseded.Seconds + w.Repeated.Seconds
}

// Lost is one kind of waste.
type Lost struct {
	Seconds    float64 `json:"seconds"`
	RunIDs     []int64 `json:"run_ids"`
	ByWorkflow []Share `json:"by_workflow"` // most seconds first
	ByJob      []Share `json:"by_job"`      // likewise
}

// Share is the part of some waste that is one workflow's, or one job's.
type Share struct {
	Workflow string  `json:"workflow"`
	Job      string  `json:"job,omitzero"`
	Jobs     int     `json:"jobs"` // how many were wasted
	Seconds  float64 `json:"seconds"`
}

// jobOfRun is a job with the run that it belongs to.
type jobOfRun struct {
	*history.Job
	run *history.Run
}

// WasteKind says why a job's time was wasted. Its values are the keys of Waste in the record.
type WasteKind string

// The kinds of waste.
const (
	Rerun      WasteKind = "reruns"
	Timeout    WasteKind = "timeouts"
	Superseded WasteKind = "superseded"
	Repeated   WasteKind = "repeated_green"
)

// WastedJob is a job whose time was wasted.
type WastedJob struct {
	Run  *history.Run
	Job  *history.Job
	Kind WasteKind
}

// WastedJobs lists those of the counted runs, in order, each under the first kind that fits it.
func WastedJobs(v history.View) []WastedJob {
	var wasted []WastedJob
	repeats := findRepeats(v.UpToPresent())
	for r, a := range v.Counted.Attempts() {
		isRerun := slices.Contains(r.Reruns(), a)
		isSuperseded := a.Outcome == history.Stopped && r.Overtaken(a)
		for _, j := range a.Jobs {
			switch {
			case !j.Ran():
			case isRerun:
				wasted = append(wasted, WastedJob{Run: r, Job: j, Kind: Rerun})
			case j.TimedOut():
				wasted = append(wasted, WastedJob{Run: r, Job: j, Kind: Timeout})
			case isSuperseded:
				wasted = append(wasted, WastedJob{Run: r, Job: j, Kind: Superseded})
			case repeats[j]:
				wasted = append(wasted, WastedJob{Run: r, Job: j, Kind: Repeated})
			}
		}
	}
	return wasted
}

func findWaste(v history.View) Waste {
	byKind := map[WasteKind][]jobOfRun{}
	for _, wasted := range WastedJobs(v) {
		byKind[wasted.Kind] = append(byKind[wasted.Kind], jobOfRun{Job: wasted.Job, run: wasted.Run})
	}
	return Waste{
		Reruns:     sumUp(byKind[Rerun]),
		Timeouts:   sumUp(byKind[Timeout]),
		Superseded: sumUp(byKind[Superseded]),
		Repeated:   sumUp(byKind[Repeated]),
	}
}

func sumUp(jobs []jobOfRun) Lost {
	lost := Lost{
		ByWorkflow: split(jobs, func(j jobOfRun) history.JobKey { return history.JobKey{Workflow: j.run.Workflow} }),
		ByJob:      split(jobs, func(j jobOfRun) history.JobKey { return j.run.Key(j.Job) }),
	}
	for _, j := range jobs {
		lost.Seconds += j.Seconds()
		lost.RunIDs = append(lost.RunIDs, j.run.ID)
	}
	lost.RunIDs = slices.Compact(lost.RunIDs)
	return lost
}

func split(jobs []jobOfRun, keyOf func(jobOfRun) history.JobKey) []Share {
	byKey := map[history.JobKey]*Share{}
	for _, j := range jobs {
		share := collect.Entry(byKey, keyOf(j))
		share.Jobs++
		share.Seconds += j.Seconds()
	}
	var shares []Share
	for key, share := range byKey {
		share.Workflow = key.Workflow
		share.Job = key.Name
		shares = append(shares, *share)
	}
	slices.SortFunc(shares, func(a, b Share) int {
		return cmp.Or(
			cmp.Compare(b.Seconds, a.Seconds),
			strings.Compare(a.Workflow, b.Workflow),
			strings.Compare(a.Job, b.Job),
		)
	})
	return shares
}

// buildsItsCommit reports whether a run's commit is all that it works on. Runs on a schedule, on request or for
// a comment have the default branch's commit too, but each does other work.
func buildsItsCommit(r *history.Run) bool {
	return r.PerChange() || r.Event == "release"
}

// findRepeats finds the jobs that had passed, or were running, on their commit in another run of their workflow.
func findRepeats(runs history.Runs) map[*history.Job]bool {
	type build struct{ workflow, sha string }
	byBuild := map[build]history.Runs{}
	for _, r := range runs {
		if r.SharesCommit && buildsItsCommit(r) {
			key := build{workflow: r.Workflow, sha: r.SHA}
			byBuild[key] = append(byBuild[key], r)
		}
	}
	repeats := map[*history.Job]bool{}
	for _, same := range byBuild {
		if len(same) > 1 {
			markRepeats(same, repeats)
		}
	}
	return repeats
}

// markRepeats goes through the jobs of one workflow on one commit, in the order in which they started.
// A job that was cancelled gave no answer, so none repeats it.
func markRepeats(runs history.Runs, repeats map[*history.Job]bool) {
	var jobs []jobOfRun
	for r, j := range runs.Jobs() {
		if j.Ran() {
			jobs = append(jobs, jobOfRun{Job: j, run: r})
		}
	}
	slices.SortStableFunc(jobs, func(a, b jobOfRun) int { return cmp.Compare(a.Started, b.Started) })
	// originals has, for each name, the first job that passed, or else the newest that failed.
	originals := map[string]jobOfRun{}
	for _, j := range jobs {
		original, found := originals[j.Name]
		if found && original.run != j.run && (original.Succeeded() || original.Completed > j.Started) {
			repeats[j.Job] = true
		}
		if j.Decided() && (!found || !original.Succeeded()) {
			originals[j.Name] = j
		}
	}
}
