package history

import (
	"cmp"
	"slices"

	"almanac/data"
	"almanac/internal/collect"
)

// Artifact is an upload and where it belongs.
type Artifact struct {
	data.Artifact
	Run     *Run
	Attempt *Attempt
	// Selected is set if the harvest reads it, or has.
	Selected bool
	// Lane is the leg of a matrix that it stands for, as WORKFLOW/NAME. It is set if the artifact is selected.
	Lane string
	// Copy is set if other artifacts of its attempt hold the same reports. Its counts of tests are then 0.
	Copy bool
}

// Pending reports whether a harvest is still to download it.
func (a *Artifact) Pending() bool {
	return a.Selected && a.State == data.Listed && !a.Run.Gone
}

// Missing reports whether it is selected, and what it holds is not known.
func (a *Artifact) Missing() bool {
	return a.Selected && a.State != data.Read
}

// PossibleUploaders lists the jobs that were running when the artifact was made. GitHub does not say which made it.
func (a *Artifact) PossibleUploaders() []*Job {
	return collect.Filter(a.Attempt.Jobs, func(j *Job) bool { return j.Ran() && j.RunningAt(a.Created) })
}

// UploadingJob guesses the job that made the artifact: the one that ended soonest after it. It may be nil.
func (a *Artifact) UploadingJob() *Job {
	return firstToEnd(a.PossibleUploaders())
}

// FailedUploader is the same guess among the jobs that failed, for an artifact that has failed tests.
func (a *Artifact) FailedUploader() *Job {
	return firstToEnd(collect.Filter(a.PossibleUploaders(), (*Job).Failed))
}

func firstToEnd(jobs []*Job) *Job {
	if len(jobs) == 0 {
		return nil
	}
	return slices.MinFunc(jobs, func(x, y *Job) int { return cmp.Compare(x.Completed, y.Completed) })
}
