package failures

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"almanac/analyze/flakes"
	"almanac/analyze/history"
	"almanac/internal/collect"
	"almanac/internal/joblog"
	"almanac/internal/testid"
	"almanac/internal/words"
)

// symptom is a test, with the pattern of a message that it failed with.
type symptom struct {
	test    testid.ID
	pattern string
}

// jobSymptom is a symptom in one job.
type jobSymptom struct {
	symptom
	job history.JobRef
}

// knownFlake excuses a test that has failed with this message and then passed with no change, or that keeps failing
// with it and recovering on the default branch.
func (b *Blamer) knownFlake(f history.Failure, test joblog.TestFailure) *Finding {
	s := symptom{test: test.ID, pattern: b.patternOf(test.Message)}
	runs := b.flakyRuns.Get(s, b.findFlakyRuns).Where(func(r *history.Run) bool { return isElsewhere(r, f) })
	evidence := "has failed with this message and then passed on a retry"
	if len(runs) == 0 {
		mended := b.mendedRuns.Get(jobSymptom{symptom: s, job: f.Job.Ref}, b.findMendedRuns)
		runs = mended.Where(func(r *history.Run) bool { return r != f.Run })
		evidence = "has failed with this message on the default branch and recovered"
		if len(runs) < b.view.Config.Flakes.Streaks {
			return nil
		}
	}
	runs = slices.Compact(runs)
	return &Finding{
		Blame:   KnownFlake,
		Reason:  fmt.Sprintf("%s %s, in %s.", test.ID, evidence, words.Count(len(runs), "other run")),
		SeeRuns: history.Runs(collect.Last(runs, runsShown)).IDs(),
	}
}

// isElsewhere is false for the runs of a failure's own change, which may have brought a flake in.
func isElsewhere(r *history.Run, f history.Failure) bool {
	return r != f.Run && (r.OnDefault || r.Change() != f.Run.Change())
}

// findFlakyRuns lists the run of each flake with a symptom, in order of id.
func (b *Blamer) findFlakyRuns(s symptom) history.Runs {
	var runs history.Runs
	for _, other := range b.flakes[s.test] {
		if samePattern(b.patternOf(other.message), s.pattern) {
			runs = append(runs, other.run)
		}
	}
	slices.SortFunc(runs, byID)
	return runs
}

// findMendedRuns lists the default branch's runs in which a job failed with a symptom, and then passed, in order of id.
func (b *Blamer) findMendedRuns(s jobSymptom) history.Runs {
	alike := func(other joblog.TestFailure) bool {
		return other.ID == s.test && samePattern(b.patternOf(other.Message), s.pattern)
	}
	var runs history.Runs
	for _, failed := range b.mendedOnDefault()[s.job] {
		if slices.ContainsFunc(b.failedTests[failed.Job], alike) {
			runs = append(runs, failed.Run)
		}
	}
	slices.SortFunc(runs, byID)
	return runs
}

func byID(a, b *history.Run) int {
	return cmp.Compare(a.ID, b.ID)
}

// samePattern compares the patterns of two messages. One may hold the other, as a log and a report cut the same message
// in different places.
func samePattern(first, second string) bool {
	return strings.Contains(first, second) || strings.Contains(second, first)
}

// patternOf is a message without what varies in it.
func (b *Blamer) patternOf(message string) string {
	return b.patterns.Get(message, flakes.Normalise)
}
