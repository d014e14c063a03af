package timing

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/internal/collect"
	"almanac/internal/utc"
	"almanac/internal/words"
)

const (
	// smallestSlowdown is how many seconds something must have lost for an alert.
	smallestSlowdown = 30
	// runsToMend is how many quick runs can show a new level.
	runsToMend = 5
)

// slowdown is a workflow or a job that is still slower than it was before some shift.
type slowdown struct {
	key      history.JobKey
	timeline *timeline
	began    Shift
	// now is the median of the newest level.
	now float64
}

// alerts warns of each slowdown. That of a workflow is left out if a job's explains it.
// Those of one workflow that began together are a group.
func (l *levels) alerts() alert.List {
	var alerts alert.List
	all := l.slowdowns()
	for _, s := range all {
		together := collect.Filter(all, func(other slowdown) bool {
			return other.key.Name != "" && other.key.Workflow == s.key.Workflow && other.began.overlaps(s.began)
		})
		if s.key.Name == "" && len(together) > 0 {
			continue
		}
		a := alert.Alert{
			Rule:    alert.RuntimeShift,
			Subject: s.key.Workflow,
			Message: s.describe(),
			Since:   s.began.To,
			Episode: int64(l.dayFirstSeen(s)),
		}
		if s.key.Name != "" {
			a.Subject = s.key.Name
			a.Detail = s.key.Workflow
		}
		if len(together) > 1 {
			a.Group = s.key.Workflow + " " + strconv.FormatInt(together[0].began.ToRun, 10)
		}
		alerts.Raise(a)
	}
	return alerts
}

func (s Shift) overlaps(other Shift) bool {
	return s.From < other.To && other.From < s.To
}

// slowdowns lists those that stand, the most seconds lost first.
func (l *levels) slowdowns() []slowdown {
	var all []slowdown
	for key, t := range l.timelines {
		began, found := l.lastingShift(t.shifts)
		if !found {
			continue
		}
		s := slowdown{key: key, timeline: t, began: began, now: t.shifts[len(t.shifts)-1].After}
		if l.stands(s) {
			all = append(all, s)
		}
	}
	slices.SortFunc(all, func(a, b slowdown) int {
		return cmp.Or(
			cmp.Compare(b.now-b.began.Before, a.now-a.began.Before),
			strings.Compare(a.key.Workflow, b.key.Workflow),
			strings.Compare(a.key.Name, b.key.Name),
		)
	})
	return all
}

// lastingShift finds the earliest shift since which every level has been slower than the one before it.
func (l *levels) lastingShift(shifts []Shift) (lasting Shift, found bool) {
	for i, shift := range shifts {
		slower := shift.Before + max(l.view.Config.Runtime.ShiftShare*shift.Before, smallestSlowdown)
		if !slices.ContainsFunc(shifts[i:], func(later Shift) bool { return later.After < slower }) {
			return shift, true
		}
	}
	return Shift{}, false
}

// stands reports whether the slow workflow or job is still in use, is slow for more than one change under review,
// and cannot be shown mended by the runs that are still to be fetched.
func (l *levels) stands(s slowdown) bool {
	runs := history.Runs(collect.Map(s.timeline.successes, func(one success) *history.Run { return one.run }))
	if !l.view.StillInUse(runs.Times(), history.Week) {
		return false
	}
	slow := runs.Within(utc.Span{Since: s.began.To, Until: l.view.Present()})
	elsewhere := func(r *history.Run) bool { return r.OnDefault || r.Branch != slow[0].Branch }
	if !slices.ContainsFunc(slow, elsewhere) {
		return false
	}
	since := utc.Span{Since: runs[len(runs)-1].Created, Until: l.view.Present()}
	awaited := collect.Count(l.view.Runs.Within(since), func(r *history.Run) bool {
		wouldCount := !r.Fork && (r.OnDefault || !s.timeline.onDefault)
		return r.Workflow == s.key.Workflow && wouldCount && r.AwaitsJobs()
	})
	return awaited < runsToMend && !l.view.HasHoles(since)
}

// dayFirstSeen is the day by whose end the successes first showed the slowdown. It stays the same from night to night,
// where the ends of the shift's range move as more runs come in.
func (l *levels) dayFirstSeen(s slowdown) utc.Time {
	created := func(one success) utc.Time { return one.run.Created }
	today := l.view.Present().Midnight()
	searched := 0
	for day := s.began.From.Midnight(); day < today; day += utc.Day {
		known := history.Within(s.timeline.successes, utc.Span{Until: utc.WholeDay(day).Until}, created)
		if len(known) == searched {
			continue
		}
		searched = len(known)
		seen, found := l.lastingShift(l.findShifts(known, false))
		if found && seen.To > s.began.From {
			return day
		}
	}
	return today
}

func (s slowdown) describe() string {
	subject := "Its median, waits for a runner aside,"
	if s.key.Name != "" {
		subject = "Its median in " + s.key.Workflow
	}
	text := fmt.Sprintf("%s went from %s to %s %s%s.",
		subject, words.Duration(s.began.Before), words.Duration(s.began.After), s.began.when(), s.began.cause())
	if s.now != s.began.After {
		text += fmt.Sprintf(" It is now %s.", words.Duration(s.now))
	}
	return text
}

func (s Shift) when() string {
	if s.From.Date() == s.To.Date() {
		return "on " + s.To.Date()
	}
	return "between " + s.From.Date() + " and " + s.To.Date()
}

// cause ends a sentence with what is known of the commits. The cause may also lie outside the repository.
func (s Shift) cause() string {
	switch {
	case !s.OnDefault:
		return fmt.Sprintf(", after run %d and by run %d", s.FromRun, s.ToRun)
	case s.Commits == 0:
		return ", with no new commit"
	}
	return ", at " + history.NameSuspects(s.between)
}
