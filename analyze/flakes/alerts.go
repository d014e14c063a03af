package flakes

import (
	"fmt"
	"slices"

	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/internal/config"
	"almanac/internal/testid"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// testAlerts gathers the alerts of one test at one moment.
type testAlerts struct {
	*moment
	id       testid.ID
	all      timeline
	standing standing
	// family is shared by a Go test and its subtests, which miss together. It is empty for any other test.
	family string
	raised alert.List
}

// alertsOf raises a test's alerts at a moment. An allowlist exception silences its breach and its entry's expiry.
func (j *judge) alertsOf(id testid.ID, all timeline, m *moment, s standing) alert.List {
	t := testAlerts{moment: m, id: id, all: all, standing: s, family: j.familyOf(id)}
	entry := testid.Lookup(j.allowlist, id)
	listing := &Listing{}
	if entry != nil {
		listing = JudgeListing(entry, false, m.Present(), j.constants)
	}
	if BreachStands(s.breach, s.state) && !listing.Excepted {
		t.raiseBreach()
	}
	if s.state == Broken {
		t.raiseBroken()
	}
	if entry == nil {
		if len(j.allowlist) > 0 && (s.state == Flaky || s.state == Broken) {
			t.raiseUnlistedRetry()
		}
		return t.raised
	}
	if listing.Expired && !listing.Excepted {
		t.raiseExpired(entry, listing)
	}
	if entry.Owner == "" || entry.Issue == 0 {
		t.raiseAboutEntry(entry, alert.AllowlistUnowned, "Its allowlist entry needs both an owner and an issue.")
	}
	if m.settled && !j.tracks[id].reported && !j.tracks[id].fromLog {
		t.raiseAboutEntry(
			entry,
			alert.ConfigUnmatched,
			"The allowlist names this test, but no report has it. Check its id, or remove the entry.",
		)
	}
	t.raiseRising()
	return t.raised
}

func (j *judge) familyOf(id testid.ID) string {
	top := id
	for parent, found := id.GoParent(); found; parent, found = parent.GoParent() {
		top = parent
	}
	if !j.misses.of(top).hasSubtests {
		return ""
	}
	return "subtests of " + string(top)
}

func (t *testAlerts) raise(a alert.Alert) {
	a.Subject = string(t.id)
	t.raised.Raise(a)
}

func (t *testAlerts) raiseBreach() {
	set := t.standing.rolling
	where := ""
	if set.Status != Breach {
		i := slices.IndexFunc(t.standing.lanes, func(l LaneRolling) bool { return l.Rolling.Status == Breach })
		set = t.standing.lanes[i].Rolling
		where = " in " + t.standing.lanes[i].Lane
	}
	// Its state may be broken, which has a beginning of its own.
	course := followFlaky(t.standing.eligible, t.constants)
	t.raise(alert.Alert{
		Rule: alert.TestBreach,
		Message: fmt.Sprintf("It missed %d of its last %s%s; the target allows %d of %d.", set.Misses,
			words.Count(set.Executions, "first attempt"), where, AllowedMisses(t.constants), t.constants.Rolling),
		Since:   course.firstMiss.Run.Created,
		Group:   t.family,
		Episode: course.relapse,
	})
}

func (t *testAlerts) raiseBroken() {
	s := t.standing
	t.raise(alert.Alert{
		Rule:    alert.TestBroken,
		Message: s.explanation,
		Since:   s.since,
		Group:   s.breakage.group(),
		Episode: s.episode,
	})
}

// raiseUnlistedRetry warns if the test passed on an in-run retry in the last week.
func (t *testAlerts) raiseUnlistedRetry() {
	retried := func(e execution) bool { return e.outcome == flaky && !e.rerun }
	eligible := t.standing.eligible
	if !slices.ContainsFunc(eligible.within(t.Last(history.Week)), retried) {
		return
	}
	t.raise(alert.Alert{
		Rule:    alert.RetryNotAllowlisted,
		Message: "It passed on an in-run retry in the last 7 days, but is not on the allowlist.",
		Since:   eligible[slices.IndexFunc(eligible, retried)].Run.Created,
	})
}

func (t *testAlerts) raiseExpired(entry *config.Retry, listing *Listing) {
	lastDay := config.Midnight(entry.Added) + utc.Time(t.constants.AllowlistDays)*utc.Day
	since := max(lastDay, config.Midnight(entry.ExceptionUntil)) + utc.Day
	message := fmt.Sprintf("Its allowlist entry is %d days old; entries last %d.",
		listing.AgeDays, t.constants.AllowlistDays)
	if t.standing.state.Mended() {
		message += fmt.Sprintf(" The test is %s, so the entry can go.", t.standing.state)
	}
	t.raise(alert.Alert{Rule: alert.AllowlistExpired, Message: message, Since: since, Episode: int64(since)})
}

func (t *testAlerts) raiseAboutEntry(entry *config.Retry, rule alert.Rule, message string) {
	added := config.Midnight(entry.Added)
	t.raise(alert.Alert{Rule: rule, Message: message, Since: min(added, t.Present()), Episode: int64(added)})
}

// raiseRising warns if the test's miss rate over the last 7 days is above that of the 7 before.
func (t *testAlerts) raiseRising() {
	rose := func(at utc.Time) bool {
		now, before := t.all.weekUntil(at), t.all.weekUntil(at-history.Week)
		return now.Misses*before.Executions > before.Misses*now.Executions
	}
	twoWeeks := t.Last(2 * history.Week)
	if !rose(t.Present()) || t.awaitedAfter(twoWeeks.Since, t.all.within(twoWeeks)) > 0 {
		return
	}
	began := alert.FindBeginning(utc.Span{Since: t.lookBack.Since + 2*history.Week, Until: t.Present()}, rose)
	now, before := t.all.weekUntil(t.Present()), t.all.weekUntil(t.Present()-history.Week)
	t.raise(alert.Alert{
		Rule: alert.TestRising,
		Message: fmt.Sprintf("It missed %d of %d this week, up from %d of %d the week before.",
			now.Misses, now.Executions, before.Misses, before.Executions),
		Since:   began.Since,
		Episode: began.Episode,
	})
}
