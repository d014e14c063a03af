package flakes

import (
	"fmt"

	"almanac/analyze/stats"
	"almanac/internal/config"
	"almanac/internal/words"
)

// flakyCourse is how a flaky test has gone in the lanes where it has missed. Passes elsewhere say nothing of its rate.
type flakyCourse struct {
	tally stats.Tally
	// calm is the passes after the last miss.
	calm     int
	lastMiss execution
	// firstMiss begins its present trouble. An earlier one ends with a whole rolling set of passes that shows it fixed.
	firstMiss execution
	// relapse is the run of the first miss after it was last fixed, or 0 if it never was.
	relapse int64
}

func followFlaky(eligible timeline, c *config.Flakes) flakyCourse {
	var missedIn laneSet
	for _, e := range eligible {
		if e.missed() {
			missedIn.add(e.inLane)
		}
	}
	var course flakyCourse
	for _, e := range eligible {
		if e.missed() {
			course.addMiss(e, c)
		} else if missedIn.has(e.inLane) {
			course.tally.Trials++
			course.calm++
		}
	}
	return course
}

func (f *flakyCourse) addMiss(e execution, c *config.Flakes) {
	wasFixed := f.tally.Events > 0 && f.chanceOfCalm(0) < c.FixedChance
	if wasFixed {
		f.relapse = e.Run.ID
	}
	if f.tally.Events == 0 || wasFixed && f.calm >= c.Rolling {
		f.firstMiss = e
	}
	f.tally.Events++
	f.tally.Trials++
	f.calm = 0
	f.lastMiss = e
}

// chanceOfCalm is how likely the test is to end on its passes, and some more, if its miss rate never changed.
func (f *flakyCourse) chanceOfCalm(morePasses int) float64 {
	tally := stats.Tally{Events: f.tally.Events, Trials: f.tally.Trials + morePasses}
	return stats.ChanceOfCalm(tally, f.calm+morePasses)
}

// diagnoseFlaky tells whether a test that has shown flakiness is still flaky, or fixed.
func (m *moment) diagnoseFlaky(recent, eligible timeline, course *flakyCourse) diagnosis {
	const smallestShown = 1e-5
	c := m.constants
	d := diagnosis{since: course.firstMiss.Run.Created, episode: course.relapse}
	evidence := describeFlakiness(recent, eligible, course.firstMiss)
	lastMiss := course.lastMiss.Run.Created
	if chance := course.chanceOfCalm(0); chance < c.FixedChance {
		return d.with(Fixed, fmt.Sprintf(
			"It %s, but has passed %d in a row after %s; by luck that would happen %s of the time.",
			evidence, course.calm, lastMiss.Date(), words.Percent(max(chance, smallestShown))))
	}
	d.mayBeFixed = course.chanceOfCalm(m.awaitedAfter(lastMiss, eligible)) < c.FixedChance
	return d.with(Flaky, fmt.Sprintf("It %s. It last failed on %s.", evidence, lastMiss.Date()))
}

func describeFlakiness(recent, eligible timeline, firstMiss execution) string {
	since := firstMiss.Run.Created.Date()
	sinceThen := eligible.from(firstMiss.report)
	if retried := sinceThen.count(flaky); retried > 0 {
		return fmt.Sprintf(
			"passed on a retry in %d of %s since %s",
			retried,
			words.Count(len(sinceThen), "execution"),
			since,
		)
	}
	if streaks := recent.from(firstMiss.report).mostStreaks(); streaks > 1 {
		return fmt.Sprintf("failed in %d separate streaks on the default branch since %s", streaks, since)
	}
	return fmt.Sprintf(
		"was flaky before, and has failed %s since %s",
		words.Count(sinceThen.count(failed), "time"),
		since,
	)
}
