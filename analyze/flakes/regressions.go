package flakes

import (
	"slices"

	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// findRegressions lists the merged pull requests in whose runs a test was flaky, after which it began to fail on the
// default branch in a counted run. Each streak of failures is put down to the latest such merge.
func (j *judge) findRegressions(all timeline) []int {
	merges := j.mergesWhereFlaky(all)
	if len(merges) == 0 {
		return nil
	}
	var blamed []int
	passingSince := map[laneNumber]utc.Time{} // has no entry while the test fails there, or is not known to pass
	for _, e := range all {
		if !e.is(ofDefaultBranch) || !e.mayRoll() {
			continue
		}
		since, passing := passingSince[e.inLane]
		if e.outcome != failed {
			if !passing {
				passingSince[e.inLane] = e.Run.Created
			}
			continue
		}
		delete(passingSince, e.inLane)
		if !passing || !e.counted {
			continue
		}
		earliest := max(since+utc.Second, e.Run.Created-j.constants.RegressionWindow.Length())
		if merge := latestMerge(merges, utc.Span{Since: earliest, Until: e.Run.Created}); merge != nil {
			blamed = append(blamed, int(merge.Number))
		}
	}
	return collect.Distinct(blamed)
}

func (j *judge) mergesWhereFlaky(all timeline) []*data.Pull {
	var merges []*data.Pull
	for _, e := range all {
		if e.outcome != flaky || e.notItsOwn() {
			continue
		}
		pull := j.view.Pulls[e.Run.PullNumber]
		if pull != nil && pull.Merged != 0 && !slices.Contains(merges, pull) {
			merges = append(merges, pull)
		}
	}
	return merges
}

func latestMerge(merges []*data.Pull, within utc.Span) *data.Pull {
	var latest *data.Pull
	for _, pull := range merges {
		if within.Holds(pull.Merged) && (latest == nil || pull.Merged > latest.Merged) {
			latest = pull
		}
	}
	return latest
}
