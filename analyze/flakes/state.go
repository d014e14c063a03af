package flakes

import (
	"fmt"
	"slices"

	"almanac/internal/collect"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// State is what a test's history says about it.
type State string

// The states.
const (
	Broken   State = "broken"    // it keeps failing on the default branch
	Flaky    State = "flaky"     // it passes on retry, or keeps failing and recovering
	Failed   State = "failed"    // it failed, with no sign of flakiness
	OnBranch State = "on-branch" // it missed only on one pull request, which is not merged
	Fixed    State = "fixed"     // it was flaky, and has since passed for too long for luck
	Removed  State = "removed"   // the default branch no longer runs it
	Healthy  State = "healthy"   // it has not missed
)

var statesWorstFirst = []State{Broken, Flaky, Failed, OnBranch, Fixed, Removed, Healthy}

// Mended reports whether the test's misses are history. It then keeps its figures, but its breach raises and blocks
// nothing.
func (s State) Mended() bool {
	return s == Fixed || s == Removed
}

// diagnosis is a state and the evidence for it.
type diagnosis struct {
	state       State
	explanation string
	// since is the run of the first miss of its present trouble, or 0 if it has not missed.
	since utc.Time
	// episode tells this trouble from an earlier one. It is 0 if no earlier one is in sight.
	episode int64
	// breakage is the failures of a broken test.
	breakage *breakage
	// ownedByBranch is set if all its misses are one unmerged pull request's.
	ownedByBranch bool
	// mayBeFixed is set for a flaky test that would be fixed if it passed in the reports that are still to be fetched.
	mayBeFixed bool
}

// diagnose finds a test's state. The first that fits decides: removed, broken, on-branch, fixed, flaky, failed,
// healthy. recent is the part of all in the look-back, and lanes is recent by lane.
func (m *moment) diagnose(all, recent timeline, lanes []timeline, s *standing) diagnosis {
	// A window can be longer than the look-back, and so list a test whose misses are all older.
	missed := collect.Filter(recent, execution.missed)
	if len(missed) == 0 {
		missed = collect.Filter(all, execution.missed)
	}
	pull := m.onlyPull(missed)
	d := diagnosis{ownedByBranch: pull != 0}
	if len(missed) > 0 {
		d.since = missed[0].Run.Created
	}
	if explanation, removed := m.findRemoval(all); removed {
		return d.with(Removed, explanation)
	}
	if d.breakage = m.findBreakage(recent, lanes); d.breakage != nil {
		d.since = d.breakage.first.Run.Created
		d.episode = d.breakage.episode()
		return d.with(Broken, d.breakage.explain())
	}
	if pull != 0 {
		return d.with(OnBranch, fmt.Sprintf("It failed only on pull request %d, which is not merged.", pull))
	}
	if s.eligible.count(flaky) > 0 || recent.mostStreaks() >= m.constants.Streaks {
		return m.diagnoseFlaky(recent, s.eligible, &s.course)
	}
	switch {
	case len(missed) > 0 && recent.firstMiss() < 0:
		last := missed[len(missed)-1].Run.Created
		return d.with(Failed, fmt.Sprintf("It last failed on %s, too long ago to say how it stands.", last.Date()))
	case len(missed) > 0:
		return d.with(Failed, explainFailures(missed))
	case len(recent) == 0:
		return d.with(Healthy, "No report shows that it ran.")
	}
	return d.with(Healthy, fmt.Sprintf("It passed all %s at the first attempt.", words.Count(len(recent), "execution")))
}

func (d diagnosis) with(state State, explanation string) diagnosis {
	d.state = state
	d.explanation = explanation
	return d
}

// onlyPull is the unmerged pull request that all the misses are of, or 0. Those of forks and of mass failures are
// looked at only if there are no others, so that neither can put a test in breach.
func (m *moment) onlyPull(missed timeline) int {
	telling := collect.Filter(missed, func(e execution) bool { return !e.notItsOwn() && !e.is(ofFork) })
	if len(telling) > 0 {
		missed = telling
	}
	if len(missed) == 0 {
		return 0
	}
	number := missed[0].Run.PullNumber
	elsewhere := func(e execution) bool { return e.Run.PullNumber != number || !e.is(ofPull) }
	if slices.ContainsFunc(missed, elsewhere) {
		return 0
	}
	if pull := m.Pulls[number]; pull != nil && pull.Merged != 0 && pull.Merged <= m.Present() {
		return 0
	}
	return number
}

// explainFailures says where a test missed that shows no sign of flakiness.
func explainFailures(missed timeline) string {
	var inForks, inMassFailures, byInfrastructure, onDefault int
	var branches []string
	for _, e := range missed {
		switch {
		case e.is(ofFork):
			inForks++
		case e.mass:
			inMassFailures++
		case e.is(excused):
			byInfrastructure++
		case e.is(ofDefaultBranch):
			onDefault++
		default:
			branches = append(branches, e.Run.Branch)
		}
	}
	var where string
	switch {
	case onDefault > 0 && len(branches) > 0:
		where = fmt.Sprintf("It failed %s on the default branch and %d elsewhere, and passed on no retry.",
			words.Count(onDefault, "time"), len(branches))
	case onDefault > 0:
		where = fmt.Sprintf(
			"It failed %s on the default branch, and passed on no retry.",
			words.Count(onDefault, "time"),
		)
	case len(branches) > 0:
		where = fmt.Sprintf("It failed %s off the default branch: on %s.",
			words.Count(len(branches), "time"), words.List(collect.Distinct(branches), 2))
	case inMassFailures > 0:
		return fmt.Sprintf("It failed only when many tests did together, in %s.", words.Count(inMassFailures, "report"))
	case byInfrastructure > 0:
		return fmt.Sprintf("It failed %s, only by a fault of the infrastructure.",
			words.Count(byInfrastructure, "time"))
	default:
		return fmt.Sprintf("It failed %s, only in the reports of forks, which anyone can forge.",
			words.Count(inForks, "time"))
	}
	if inMassFailures > 0 {
		return fmt.Sprintf("%s That leaves out %s.", where, words.Count(inMassFailures, "mass failure"))
	}
	return where
}
