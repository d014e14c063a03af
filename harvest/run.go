package harvest

import (
	"cmp"
	"slices"

	"almanac/data"
	"almanac/internal/utc"
)

// listingLag allows for an entry that GitHub lists late.
const listingLag = utc.Hour

// run is as much of a run as it takes to tell what is still to be fetched.
type run struct {
	data.Run
	attempts  []data.Attempt // in order of number; some may be missing, but never the latest
	artifacts []data.Artifact
	troubled  []*troubledJob // those of its jobs of which more than the listing is wanted
	seen      bool           // GitHub showed it during this harvest
	// artifactsAsked is set once this harvest has listed its artifacts, or has tried to.
	artifactsAsked bool
}

func (r *run) latest() *data.Attempt { return &r.attempts[len(r.attempts)-1] }

// attempt is the attempt with a number, or nil.
func (r *run) attempt(number int32) *data.Attempt {
	for i := range r.attempts {
		if r.attempts[i].Number == number {
			return &r.attempts[i]
		}
	}
	return nil
}

// setAttempt adds an attempt, or replaces the one with its number.
func (r *run) setAttempt(a data.Attempt) {
	if known := r.attempt(a.Number); known != nil {
		*known = a
		return
	}
	r.attempts = append(r.attempts, a)
	slices.SortFunc(r.attempts, func(a, b data.Attempt) int { return cmp.Compare(a.Number, b.Number) })
}

// artifact is the artifact with an id, or nil. It is valid until another is added.
func (r *run) artifact(id int64) *data.Artifact {
	for i := range r.artifacts {
		if r.artifacts[i].ID == id {
			return &r.artifacts[i]
		}
	}
	return nil
}

// wasSkipped reports whether nothing ran, so that there is nothing to fetch.
func (r *run) wasSkipped() bool {
	return r.latest().Number == 1 && r.latest().Conclusion == data.Skipped
}

// hasFailed reports whether some attempt failed. One that was re-run probably did.
func (r *run) hasFailed() bool {
	latest := r.latest()
	return latest.Number > 1 || latest.Conclusion == data.Failure || latest.Conclusion == data.TimedOut
}

// lacksJobs reports whether an attempt that is over, or the jobs of one, are still to be fetched.
func (r *run) lacksJobs() bool {
	if r.Gone {
		return false
	}
	latest := r.latest().Number
	if len(r.attempts) < int(latest) {
		return true
	}
	return slices.ContainsFunc(r.attempts, func(a data.Attempt) bool {
		if a.Done() {
			return !a.JobsListed
		}
		return a.Number < latest // it was last seen running, and has been re-run since
	})
}

// awaitsArtifacts reports whether the run may have artifacts that are not listed yet.
func (r *run) awaitsArtifacts() bool { return r.unlistedArtifactsFrom() != 0 }

// unlistedArtifactsFrom is the earliest creation time of an artifact that is not listed yet, or 0 if there can be none.
func (r *run) unlistedArtifactsFrom() utc.Time {
	if r.ArtifactsListed == 0 {
		return r.Created
	}
	surelyListed := r.ArtifactsListed - listingLag
	previousEnd := r.Created
	for i, a := range r.attempts {
		if int(a.Number) != i+1 { // an attempt is missing, and it began after the one before it ended
			return max(previousEnd, surelyListed)
		}
		if !a.Done() || a.Updated > surelyListed {
			return max(a.Started, r.Created, surelyListed)
		}
		previousEnd = a.Updated
	}
	return 0
}
