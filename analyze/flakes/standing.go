package flakes

import (
	"almanac/analyze/history"
	"almanac/internal/config"
	"almanac/internal/utc"
)

// moment is a time at which tests are judged: the present of its view.
type moment struct {
	history.View
	constants *config.Flakes
	reports   *reports
	// lookBack is the runs by which a test stands.
	lookBack utc.Span
	// awaited has, by workflow, the runs of the look-back whose reports a harvest is still to fetch.
	awaited map[string]history.Runs
	settled bool
}

func newMoment(v history.View, rs *reports) *moment {
	c := &v.Config.Flakes
	lookBack := utc.Span{Since: v.Present() - utc.Time(c.RollingDays)*utc.Day, Until: v.Present()}
	awaited := v.Runs.Within(lookBack).Where(func(r *history.Run) bool { return r.Awaited() && !r.Fork })
	return &moment{
		View:      v,
		constants: c,
		reports:   rs,
		lookBack:  lookBack,
		awaited:   awaited.ByWorkflow(),
		settled:   v.Settled(),
	}
}

// after is the rest of the look-back after a time.
func (m *moment) after(t utc.Time) utc.Span {
	return utc.Span{Since: t + utc.Second, Until: m.Present()}
}

// awaitedAfter is the most executions after a time that a harvest may yet add to the lanes of a timeline.
func (m *moment) awaitedAfter(t utc.Time, executions timeline) int {
	if len(m.awaited) == 0 {
		return 0
	}
	count := 0
	for _, l := range executions.lanes() {
		count += len(m.awaited[l.workflow].Within(m.after(t)))
	}
	return count
}

// standing is how a test stands at one moment.
type standing struct {
	diagnosis
	rolling Rolling
	lanes   []LaneRolling // those with a miss
	breach  bool
	// eligible is the executions of the look-back that may roll. It is part of a workspace.
	eligible timeline
	course   flakyCourse // of eligible
}

// judgeStanding finds a test's state and rolling sets.
func (m *moment) judgeStanding(all timeline, w *workspace) standing {
	recent := all.within(m.lookBack)
	s := standing{eligible: w.mayRoll(recent)}
	lanes := w.byLane(recent, m.reports)
	s.course = followFlaky(s.eligible, m.constants)
	s.diagnosis = m.diagnose(all.within(utc.Span{Until: m.Present()}), recent, lanes, &s)

	s.rolling = m.judgeSet(recent, s.eligible)
	for _, inLane := range lanes {
		if inLane.firstMiss() < 0 {
			continue
		}
		set := m.judgeSet(inLane, w.mayRollInLane(inLane))
		if set.Misses > 0 {
			s.lanes = append(s.lanes, LaneRolling{Lane: inLane[0].lane.name, Rolling: set})
		}
	}
	s.weighBreach(&s.rolling)
	for i := range s.lanes {
		s.weighBreach(&s.lanes[i].Rolling)
	}
	return s
}

// weighBreach lets a set in breach put the test in breach, unless its misses are one unmerged change's own, or its
// executions are only an estimate from logs.
func (s *standing) weighBreach(set *Rolling) {
	switch {
	case set.Status != Breach:
	case s.ownedByBranch || s.eligible.fromLog():
		set.Status = Over
	case s.mayBeFixed:
		set.Status = Undecided
	default:
		s.breach = true
	}
}
