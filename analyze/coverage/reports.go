package coverage

import (
	"slices"

	"almanac/analyze/history"
	"almanac/data"
)

// sightings is how many reports of a lane are enough to learn which job uploads it.
const sightings = 5

// withoutReports finds the completed runs that ran a job which usually uploads reports, and yet have none.
// GitHub no longer lists an artifact that has expired, so this is the only trace of one.
func withoutReports(runs history.Runs) []int64 {
	reporting := reportingJobs(runs)
	var ids []int64
	for _, r := range runs {
		// A missing artifact is counted by itself.
		accountedFor := func(a *history.Artifact) bool { return a.HasTests() || a.Missing() }
		if r.Latest().Done() && !r.Pending() && ranAnyOf(r, reporting) &&
			!slices.ContainsFunc(r.Artifacts, accountedFor) {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

func reportingJobs(runs history.Runs) map[history.JobKey]bool {
	reporting := map[history.JobKey]bool{}
	seen := map[string]int{}
	for _, r := range runs {
		for _, a := range r.Artifacts {
			if !a.HasTests() || seen[a.Lane] == sightings {
				continue
			}
			seen[a.Lane]++
			if job := a.UploadingJob(); job != nil {
				reporting[r.Key(job)] = true
			}
		}
	}
	return reporting
}

func ranAnyOf(r *history.Run, jobs map[history.JobKey]bool) bool {
	for _, j := range (history.Runs{r}).Jobs() {
		if j.Ran() && j.Conclusion != data.Cancelled && jobs[r.Key(j)] {
			return true
		}
	}
	return false
}
