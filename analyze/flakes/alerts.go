package flakes

import (
	"fmt"
	"slices"
	"strings"

	"almanac/analyze/alert"
	"almanac/analyze/allowlist"
	"almanac/analyze/history"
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
	past := m.past(s)
	listing := j.allowlist.Judge(id, past, m.Present())
	quarantine := j.judgeQuarantine(id, all, m, s.state)
	if past.Breach && (listing == nil || !listing.Excepted) {
		t.raiseBreach()
	}
	if s.state == Broken {
		t.raiseBroken()
	}
	if quarantine != nil {
		t.raiseAboutQuarantine(quarantine)
	}
	if listing != nil {
		t.raiseAboutListing(listing)
	}
	isUnlisted := listing == nil && quarantine == nil
	if isUnlisted && j.allowlist.InUse() && past.FirstRetry != 0 && (s.state == Flaky || s.state == Broken) {
		t.raiseUnlistedRetry(past.FirstRetry, j.allowlist.LastDay(past.FirstRetry))
	}
	if m.settled && !j.tracks[id].reported && !j.tracks[id].fromLog {
		t.raiseUnmatched(listing, quarantine)
	}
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
	course := t.standing.course
	t.raise(alert.Alert{
		Rule: alert.TestBreach,
		Message: fmt.Sprintf("It failed %d of its last %s%s; the target allows %d of %d.", set.Misses,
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
func (t *testAlerts) raiseUnlistedRetry(firstRetry, lastDay utc.Time) {
	if !slices.ContainsFunc(t.standing.eligible.within(t.Last(history.Week)), execution.retriedInRun) {
		return
	}
	t.raise(alert.Alert{
		Rule: alert.RetryNotAllowlisted,
		Message: "It passed on an in-run retry in the last 7 days, but is not on the allowlist. " +
			fmt.Sprintf("Any retry after %s blocks.", lastDay.Date()),
		Since: firstRetry,
	})
}

func (t *testAlerts) raiseAboutListing(listing *allowlist.Listing) {
	if listing.Expired && !listing.Excepted {
		t.raiseExpired(listing)
	}
	if len(listing.Ignored) > 0 {
		t.raise(
			alert.Alert{Rule: alert.DateTooFarAhead, Detail: "allowlist", Message: strings.Join(listing.Ignored, " ")},
		)
	}
	// An override of nextest has no place for either.
	if listing.Source == allowlist.FromConfig && (listing.Owner == "" || listing.Issue == 0) {
		t.raiseFrom(listing.Since, alert.AllowlistUnowned, "Its allowlist entry needs both an owner and an issue.")
	}
	t.raiseRising()
}

func (t *testAlerts) raiseExpired(listing *allowlist.Listing) {
	message := fmt.Sprintf("Its allowlist entry is %s old; entries last %d.",
		words.Count(listing.AgeDays, "day"), t.constants.AllowlistDays)
	if listing.Source == allowlist.FromNextest {
		message += fmt.Sprintf(" The entry is a retry override in %s.", t.constants.NextestConfig)
	}
	if t.standing.state.Mended() {
		message += fmt.Sprintf(" The test is %s, so the entry can go.", t.standing.state)
	}
	t.raiseFrom(listing.LastDay+utc.Day, alert.AllowlistExpired, message)
}

func (t *testAlerts) raiseAboutQuarantine(q *Quarantine) {
	switch {
	case q.Status == allowlist.TooFarAhead:
		message := fmt.Sprintf("Its quarantine until %s does not count, as it ends more than %s ahead.",
			q.Until.Date(), words.Count(t.constants.ExceptionDays, "day"))
		t.raise(alert.Alert{Rule: alert.DateTooFarAhead, Detail: "quarantine", Message: message})
	// An entry for many tests cannot go because one of them is well.
	case q.Earned && allowlist.NewPattern(q.Entry).Spells(t.id):
		message := q.Explanation + " It has earned its release from quarantine."
		t.raise(alert.Alert{Rule: alert.QuarantineRelease, Message: message, Episode: int64(q.Since)})
	case q.Status == allowlist.Ended && !q.Earned:
		message := fmt.Sprintf(
			"Its quarantine ended on %s, so a failure blocks again. %s",
			q.Until.Date(),
			q.Explanation,
		)
		t.raiseFrom(q.Until+utc.Day, alert.QuarantineEnded, message)
	}
}

func (t *testAlerts) raiseUnmatched(listing *allowlist.Listing, quarantine *Quarantine) {
	const advice = " names this test, but no report has it. Check its id, or remove the entry."
	if quarantine != nil {
		t.raiseFrom(quarantine.Since, alert.ConfigUnmatched, "The quarantine"+advice)
	} else if listing != nil {
		t.raiseFrom(listing.Since, alert.ConfigUnmatched, "The allowlist"+advice)
	}
}

// raiseFrom raises an alert about an entry, which began on some day.
func (t *testAlerts) raiseFrom(day utc.Time, rule alert.Rule, message string) {
	t.raise(alert.Alert{Rule: rule, Message: message, Since: min(day, t.Present()), Episode: int64(day)})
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
		Message: fmt.Sprintf("It failed %d of %d first attempts this week, up from %d of %d the week before.",
			now.Misses, now.Executions, before.Misses, before.Executions),
		Since:   began.Since,
		Episode: began.Episode,
	})
}
