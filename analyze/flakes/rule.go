package flakes

import (
	"math"

	"almanac/analyze/alert"
	"almanac/analyze/stats"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/testid"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// Rolling is one rolling set of a test.
type Rolling struct {
	Executions int `json:"executions"`
	Misses     int `json:"misses"`
	// Status is breach, met, over (too many misses, but no sign of flakiness), or undecided while the set is not full.
	Status string `json:"status"`
}

// The statuses of a rolling set.
const (
	Breach    = "breach"
	Met       = "met"
	Over      = "over"
	Undecided = "undecided"
)

// LaneRolling is the rolling set of one lane.
type LaneRolling struct {
	Lane    string  `json:"lane"`
	Rolling Rolling `json:"rolling"`
}

// AllowedMisses is the most misses that a full set may have.
func AllowedMisses(c *config.Flakes) int {
	return int(math.Floor((1-c.Target)*float64(c.Rolling) + 1e-9)) // 1 − 0.9 is a little under 0.1
}

// mayRoll leaves out forks, whose reports anyone can forge, and failures on pull requests,
// which are usually the change's own fault.
func mayRoll(e execution) bool { return !e.Run.Fork && (e.outcome != failed || !e.Run.IsPull()) }

func judgeSet(executions []execution, c *config.Flakes) Rolling {
	set := collect.Last(executions, c.Rolling)
	r := Rolling{len(set), misses(set), Met}
	switch tooMany := r.Misses > AllowedMisses(c); {
	case tooMany && (count(set, flaky) > 0 || mostStreaks(set) >= c.Streaks):
		r.Status = Breach
	case len(set) < c.Rolling:
		r.Status = Undecided
	case tooMany:
		r.Status = Over
	}
	return r
}

// mostStreaks is the most separate streaks of failures among one lane's default-branch executions.
func mostStreaks(executions []execution) int {
	type lane struct {
		streaks int
		failing bool
	}
	lanes, most := map[int]lane{}, 0
	for _, e := range executions {
		if !e.Run.OnDefault || e.outcome != failed && len(lanes) == 0 {
			continue
		}
		l := lanes[e.lane]
		l.streaks += stats.One(e.outcome == failed && !l.failing)
		l.failing = e.outcome == failed
		lanes[e.lane], most = l, max(most, l.streaks)
	}
	return most
}

// Listing is how a test stands on the retry allowlist.
type Listing struct {
	AgeDays  int  `json:"age_days"`
	Expired  bool `json:"expired"`
	Excepted bool `json:"excepted"`
	Blocking bool `json:"blocking"`
}

// JudgeListing judges an allowlist entry at a time.
func JudgeListing(entry *config.Retry, breach bool, at utc.Time, c *config.Flakes) *Listing {
	l := &Listing{AgeDays: int((at.Midnight() - config.Midnight(entry.Added)) / utc.Day), Excepted: at.Midnight() <= config.Midnight(entry.ExceptionUntil)}
	l.Expired = l.AgeDays > c.AllowlistDays
	l.Blocking = (l.Expired || breach) && !l.Excepted
	return l
}

// Blocks says why a flaky pass of a test must fail its job, or is empty. entry is nil if it is not listed.
func Blocks(entry *config.Retry, breach bool, at utc.Time, c *config.Flakes) string {
	if entry != nil {
		if l := JudgeListing(entry, breach, at, c); !l.Blocking {
			return ""
		} else if l.Expired {
			return "its allowlist entry is " + words.Count(l.AgeDays, "day") + " old"
		}
	}
	if breach {
		return "it is below the first-attempt target of " + words.Percent(c.Target)
	}
	return ""
}

// Entries is the allowlist by test.
func Entries(c *config.Flakes) map[testid.ID]*config.Retry {
	entries := map[testid.ID]*config.Retry{}
	for i := range c.Allowlist {
		entries[c.Allowlist[i].Test] = &c.Allowlist[i]
	}
	return entries
}

// Week is a test's executions and misses over seven days.
type Week struct {
	Executions int `json:"executions"`
	Misses     int `json:"misses"`
}

func weekUntil(executions []execution, until utc.Time) Week {
	week := within(executions, utc.Span{Since: until - 7*utc.Day + 1, Until: until})
	return Week{len(week), misses(week)}
}

func (t *Test) raise(entry *config.Retry, c *config.Flakes, alerts *alert.List) {
	excepted := entry != nil && t.Allowlist.Excepted
	if t.Breach && !excepted {
		worst, where := t.Rolling, ""
		for _, l := range t.Lanes {
			if l.Rolling.Status == Breach && worst.Status != Breach {
				worst, where = l.Rolling, " in "+l.Lane
			}
		}
		alerts.Raise(alert.Error, "test-breach", string(t.ID), "It missed %d of its last %s%s; the target allows %d of %d.",
			worst.Misses, words.Count(worst.Executions, "first attempt"), where, AllowedMisses(c), c.Rolling)
	}
	if t.UnlistedRetry {
		alerts.Raise(alert.Warning, "retry-not-allowlisted", string(t.ID), "It passed on an in-run retry, but is not on the allowlist.")
	}
	if entry == nil {
		return
	}
	if t.Allowlist.Expired && !excepted {
		alerts.Raise(alert.Error, "allowlist-expired", string(t.ID), "Its allowlist entry is %d days old; entries last %d.", t.Allowlist.AgeDays, c.AllowlistDays)
	}
	if entry.Owner == "" || entry.Issue == 0 {
		alerts.Raise(alert.Warning, "allowlist-unowned", string(t.ID), "Its allowlist entry needs both an owner and an issue.")
	}
	if now, before := t.ThisWeek, t.LastWeek; now.Misses*before.Executions > before.Misses*now.Executions {
		alerts.Raise(alert.Warning, "test-rising", string(t.ID), "It missed %d of %d this week, up from %d of %d the week before.", now.Misses, now.Executions, before.Misses, before.Executions)
	}
}
