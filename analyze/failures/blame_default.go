package failures

import (
	"cmp"
	"fmt"
	"slices"

	"almanac/analyze/history"
	"almanac/internal/joblog"
	"almanac/internal/testid"
)

// lastOnDefault is the job's last success or failure on the default branch before a failure's run.
func (b *Blamer) lastOnDefault(f history.Failure) (turn history.Failure, found bool) {
	turns := before(b.turnsOnDefault()[f.Job.Ref], f.Run)
	if len(turns) == 0 {
		return history.Failure{}, false
	}
	last := turns[len(turns)-1]
	return last, f.Run.Created-last.Run.Created <= lately
}

// failingOnDefault has, for each job that was failing on the default branch when a run began, its turns up to then.
// It looks at every job, as pull requests and pushes often run the same checks under different names.
func (b *Blamer) failingOnDefault(r *history.Run) [][]history.Failure {
	var failing [][]history.Failure
	for _, all := range b.turnsOnDefault() {
		turns := before(all, r)
		if len(turns) == 0 {
			continue
		}
		if last := turns[len(turns)-1]; last.Job.Failed() && r.Created-last.Run.Created <= history.Week {
			failing = append(failing, turns)
		}
	}
	slices.SortFunc(failing, func(x, y []history.Failure) int { return cmp.Compare(x[0].Job.ID, y[0].Job.ID) })
	return failing
}

// streak is the failures with which one job's turns on the default branch end, and the turn before them.
type streak struct {
	failures []history.Failure
	before   *history.Run // nil if there is none
}

// findStreak looks among failing jobs for one whose last failures are all alike. It returns nil if there is none.
func findStreak(failing [][]history.Failure, alike func(history.Failure) bool) *streak {
	for _, turns := range failing {
		start := len(turns)
		for start > 0 && turns[start-1].Job.Failed() && alike(turns[start-1]) {
			start--
		}
		if start == len(turns) {
			continue
		}
		s := &streak{failures: turns[start:]}
		if start > 0 {
			s.before = turns[start-1].Run
		}
		return s
	}
	return nil
}

func (b *Blamer) streakOfTest(failing [][]history.Failure, id testid.ID) *streak {
	return findStreak(failing, func(turn history.Failure) bool {
		return slices.ContainsFunc(b.failedTests[turn.Job], func(test joblog.TestFailure) bool { return test.ID == id })
	})
}

// blameDefaultBranch excuses a failure whose cause the default branch had when the run began.
func (b *Blamer) blameDefaultBranch(f history.Failure) *Finding {
	group := GroupID(f, b.view.Cause(f.Job))
	s := findStreak(b.failingOnDefault(f.Run), func(turn history.Failure) bool {
		return GroupID(turn, b.view.Cause(turn.Job)) == group
	})
	if s == nil {
		return nil
	}
	return b.alreadyFailing(s.failures[0].Job.Name, s)
}

func (b *Blamer) alreadyFailing(what string, s *streak) *Finding {
	first := s.failures[0].Run
	finding := &Finding{Blame: DefaultBranch, SeeRuns: runsOf(s.failures)}
	if s.before != nil {
		finding.Suspects = b.view.CommitsBetween(s.before, first)
	}
	finding.Reason = fmt.Sprintf("%s has been failing on the default branch since %s.%s",
		what, first.Created.Date(), began(finding.Suspects))
	return finding
}

// began is a sentence that names the suspects, after a space. It is empty if there are none.
func began(suspects []history.Commit) string {
	if len(suspects) == 0 {
		return ""
	}
	return " It began with " + history.NameSuspects(suspects) + "."
}
