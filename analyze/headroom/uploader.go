package headroom

import (
	"slices"
	"strings"

	"almanac/analyze/history"
	"almanac/data"
	"almanac/internal/collect"
)

// jobMatch is what came of looking for the job that uploaded a bundle.
type jobMatch uint8

const (
	notSought     jobMatch = iota // github_job is not set, or the attempt's jobs are not all known
	matchedNone                   // no job has that name
	matchedOne                    // exactly one has
	matchedByTime                 // several have, and only one of them was running at the upload
	ambiguous                     // several have, and the time of the upload does not tell them apart
)

// findUploader ties a bundle to the one job of its attempt that github_job names. The job is nil if there is none.
func findUploader(a *history.Artifact, githubJob string) (*history.Job, jobMatch) {
	if githubJob == "" || len(a.Attempt.Jobs) == 0 {
		return nil, notSought
	}
	named := jobsNamed(a.Attempt.Jobs, githubJob)
	unfinished := func(j *history.Job) bool { return j.Status != data.Completed }
	switch {
	case len(named) == 0:
		return nil, matchedNone
	case len(named) == 1:
		return named[0], matchedOne
	case slices.ContainsFunc(named, unfinished):
		return nil, notSought
	}
	running := collect.Filter(a.PossibleUploaders(), func(j *history.Job) bool { return slices.Contains(named, j) })
	if len(running) == 1 {
		return running[0], matchedByTime
	}
	return nil, ambiguous
}

// jobsNamed is the jobs that github_job stands for: those of that very name; failing that, those of the reusable
// workflow that a job of that name calls; failing that, any whose name starts so.
func jobsNamed(jobs []*history.Job, githubJob string) []*history.Job {
	if githubJob == "" {
		return nil
	}
	starting := collect.Filter(jobs, func(j *history.Job) bool { return strings.HasPrefix(j.Name, githubJob) })
	exact := collect.Filter(starting, func(j *history.Job) bool { return j.Name == githubJob })
	if len(exact) > 0 {
		return exact
	}
	called := collect.Filter(starting, func(j *history.Job) bool { return strings.HasPrefix(j.Name, githubJob+" /") })
	if len(called) > 0 {
		return called
	}
	return starting
}
