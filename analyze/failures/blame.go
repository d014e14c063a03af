package failures

import (
	"cmp"
	"fmt"
	"slices"

	"almanac/analyze/history"
	"almanac/internal/collect"
	"almanac/internal/joblog"
	"almanac/internal/testid"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// Blame says whose a failure is.
type Blame string

// The blames.
const (
	Infrastructure Blame = "infrastructure"
	KnownFlake     Blame = "known-flake"
	DefaultBranch  Blame = "default-branch" // it was failing there already
	ThisChange     Blame = "this-change"
	Unknown        Blame = "unknown"
)

// Finding is a blame, and the evidence for it.
type Finding struct {
	Blame Blame `json:"blame"`
	// Reason gives the evidence in a sentence or two, and SeeRuns has the newest of the runs that show it.
	Reason  string  `json:"reason"`
	SeeRuns []int64 `json:"see_runs"`
	// Suspects is the commits of which one began it, if it is a failure of the default branch.
	Suspects []history.Commit `json:"suspects"`
}

const (
	// lately is how old a job's last run elsewhere may be, and still say how the job stood.
	lately = 30 * utc.Day
	// outageReach is how near in time other branches' failures must be, to suggest a cause that they share.
	outageReach = utc.Day
	runsShown   = 5
)

// blame applies the rules in order. The first that has an answer decides.
func (b *Blamer) blame(f history.Failure) Finding {
	rules := []func(history.Failure) *Finding{
		b.blameInfrastructure,
		b.blameTests,
		b.blameRerun,
		b.blameUnknownCause,
		b.blameDefaultBranch,
		b.blameRecurringCause,
		b.blameSharedCause,
	}
	for _, rule := range rules {
		if finding := rule(f); finding != nil {
			return *finding
		}
	}
	return b.blameChange(f, "")
}

func runsOf(failures []history.Failure) []int64 {
	ids := collect.Map(failures, func(f history.Failure) int64 { return f.Run.ID })
	return collect.Last(slices.Compact(ids), runsShown)
}

// sameCause lists the failures of other runs that are in a failure's group.
func (b *Blamer) sameCause(f history.Failure) []history.Failure {
	group := b.byGroup[GroupID(f, b.view.Cause(f.Job))]
	return collect.Filter(group, func(other history.Failure) bool { return other.Run != f.Run })
}

// blameInfrastructure goes by the failure's kind, or by the user's rules on the messages of all its tests.
func (b *Blamer) blameInfrastructure(f history.Failure) *Finding {
	if kind := b.view.Cause(f.Job).Kind; kind.Infrastructure() {
		finding := &Finding{Blame: Infrastructure, Reason: fmt.Sprintf("It is a failure of the %s.", kind)}
		if others := b.sameCause(f); len(others) > 0 {
			finding.Reason += fmt.Sprintf(" The same has failed %s, of which %d passed on a re-run.",
				words.Count(len(others), "other job"), collect.Count(others, history.Failure.Recovered))
			finding.SeeRuns = runsOf(others)
		}
		return finding
	}
	tests := b.failedTests[f.Job]
	own := func(test joblog.TestFailure) bool { return !b.view.IsInfrastructures(test.Message) }
	if len(tests) > 0 && !slices.ContainsFunc(tests, own) {
		return &Finding{
			Blame:  Infrastructure,
			Reason: "Your own rules put each failed test down to the infrastructure.",
		}
	}
	return nil
}

// blameTests excuses a job only if it can excuse each of its failed tests.
func (b *Blamer) blameTests(f history.Failure) *Finding {
	tests := b.failedTests[f.Job]
	cause := b.view.Cause(f.Job)
	if len(tests) == 0 || cause.Kind != joblog.Test && cause.Kind != joblog.Other && cause.Kind != joblog.Unknown {
		return nil
	}
	failingAlready := b.failingOnDefault(f.Run)
	var onDefault, knownFlake *Finding
	var unexcused, changedFlakes []testid.ID
	for _, test := range tests {
		if s := b.streakOfTest(failingAlready, test.ID); s != nil {
			onDefault = cmp.Or(onDefault, b.alreadyFailing(string(test.ID), s))
			continue
		}
		if finding := b.knownFlake(f, test); finding != nil {
			knownFlake = cmp.Or(knownFlake, finding)
			continue
		}
		unexcused = append(unexcused, test.ID)
		if slices.ContainsFunc(b.flakes[test.ID], func(other flake) bool { return isElsewhere(other.run, f) }) {
			changedFlakes = append(changedFlakes, test.ID)
		}
	}
	switch {
	case len(unexcused) == 0 && cause.Cut:
		return &Finding{
			Blame:  Unknown,
			Reason: "Its log names more failed tests than are kept, so not all can be excused.",
		}
	case len(unexcused) == 0:
		return cmp.Or(onDefault, knownFlake)
	case f.Recovered():
		return b.blameRerun(f)
	case len(changedFlakes) > 0:
		return new(b.blameChange(f, words.List(changedFlakes, 2)+" has flaked before, but never with this message. "))
	case len(unexcused) < len(tests):
		return new(b.blameChange(f, "Nothing excuses "+words.List(unexcused, 2)+". "))
	}
	return cmp.Or(b.blameSharedCause(f), new(b.blameChange(f, "")))
}

// blameRerun excuses a job that passed on a re-run of the same commit.
func (b *Blamer) blameRerun(f history.Failure) *Finding {
	if !f.Recovered() {
		return nil
	}
	return &Finding{Blame: KnownFlake, Reason: "It passed on a re-run of the same commit."}
}

func (b *Blamer) blameUnknownCause(f history.Failure) *Finding {
	if b.view.Cause(f.Job).Kind != joblog.Unknown {
		return nil
	}
	finding := &Finding{Blame: Unknown, Reason: "Neither a log nor an annotation says why it failed."}
	if last, found := b.lastOnDefault(f); found && last.Job.Failed() {
		finding.Reason += " The job was failing on the default branch too."
		finding.SeeRuns = []int64{last.Run.ID}
	}
	return finding
}

// blameRecurringCause excuses a cause that a re-run has cured in most of the other runs that it hit, and in two at
// least.
func (b *Blamer) blameRecurringCause(f history.Failure) *Finding {
	const fewestCured = 2
	others := collect.Filter(b.sameCause(f), func(other history.Failure) bool { return !other.Run.Fork })
	cured := collect.Filter(others, history.Failure.Recovered)
	if b.view.Cause(f.Job).Key == "" || len(cured) < fewestCured || 2*len(cured) < len(others) {
		return nil
	}
	return &Finding{
		Blame: KnownFlake,
		Reason: fmt.Sprintf("The same has failed %s, and %d of them passed on a re-run.",
			words.Count(len(others), "other job"), len(cured)),
		SeeRuns: runsOf(cured),
	}
}

// blameSharedCause holds back from blaming a change for what two other branches suffered at about the same time.
func (b *Blamer) blameSharedCause(f history.Failure) *Finding {
	const fewestBranches = 2
	near := utc.Span{Since: f.Run.Created - outageReach, Until: f.Run.Created + outageReach}
	// Branches that were cut from a broken commit of the default branch share its failure, and it is still that
	// commit's.
	if f.Run.OnDefault {
		near.Until = f.Run.Created
	}
	others := collect.Filter(b.sameCause(f), func(other history.Failure) bool {
		return near.Holds(other.Run.Created) && other.Run.Change() != f.Run.Change()
	})
	if b.view.Cause(f.Job).Key == "" || countBranches(others) < fewestBranches {
		return nil
	}
	return &Finding{
		Blame: Unknown,
		Reason: fmt.Sprintf(
			"%d other branches failed the same way within a day, so the cause may lie outside this change.",
			countBranches(others),
		),
		SeeRuns: runsOf(others),
	}
}

// blameChange blames the run's own change, if the job is known to have worked without it. lead begins the reason.
func (b *Blamer) blameChange(f history.Failure, lead string) Finding {
	last, found := b.lastOnDefault(f)
	where := "on the default branch"
	if !found {
		last, found = b.lastPassElsewhere(f)
		where = "on another branch"
	}
	if !found {
		return Finding{Blame: Unknown, Reason: lead + "No earlier run of this job is known to compare it with."}
	}
	finding := Finding{Blame: ThisChange, SeeRuns: []int64{last.Run.ID}}
	switch {
	case last.Job.Failed() && b.view.Cause(last.Job).Kind == joblog.Unknown && len(b.failedTests[last.Job]) == 0:
		finding.Blame = Unknown
		finding.Reason = lead + "The job was failing on the default branch too, and it is not known why."
	case last.Job.Failed():
		finding.Reason = lead + "The job was failing on the default branch too, but for another reason."
	case last.Run.SHA == f.Run.SHA:
		finding.Blame = Unknown
		finding.Reason = lead + "The job passed on this same commit before, so something else has changed."
	case f.Run.OnDefault && last.Run.OnDefault:
		finding.Suspects = b.view.CommitsBetween(last.Run, f.Run)
		finding.Reason = fmt.Sprintf(
			"%sThe job last passed at %s.%s",
			lead,
			words.Short(last.Run.SHA),
			began(finding.Suspects),
		)
	default:
		finding.Reason = fmt.Sprintf("%sThe job last passed %s, and this is no known flake.", lead, where)
	}
	return finding
}

func (b *Blamer) lastPassElsewhere(f history.Failure) (turn history.Failure, found bool) {
	for _, turn := range slices.Backward(before(b.turns()[f.Job.Ref], f.Run)) {
		if f.Run.Created-turn.Run.Created > lately {
			break
		}
		if turn.Job.Succeeded() && turn.Run.Change() != f.Run.Change() {
			return turn, true
		}
	}
	return history.Failure{}, false
}
