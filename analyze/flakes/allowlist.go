package flakes

import (
	"almanac/internal/config"
	"almanac/internal/testid"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// Listing is how a test stands on the retry allowlist.
type Listing struct {
	AgeDays  int  `json:"age_days"`
	Expired  bool `json:"expired"`
	Excepted bool `json:"excepted"`
	Blocking bool `json:"blocking"`
}

// Entries is the allowlist by the canonical id of each test. Search it with testid.Lookup.
func Entries(c *config.Flakes) map[testid.ID]*config.Retry {
	entries := map[testid.ID]*config.Retry{}
	for i := range c.Allowlist {
		entries[c.Allowlist[i].Test.Canonical()] = &c.Allowlist[i]
	}
	return entries
}

// BreachStands reports whether a test's breach is a problem of the present, which raises an alert and blocks.
func BreachStands(breach bool, state State) bool {
	return breach && !state.Mended()
}

// JudgeListing judges an allowlist entry at a time. breach is what BreachStands says of its test.
func JudgeListing(entry *config.Retry, breach bool, at utc.Time, c *config.Flakes) *Listing {
	today := at.Midnight()
	l := &Listing{
		AgeDays:  int((today - config.Midnight(entry.Added)) / utc.Day),
		Excepted: today <= config.Midnight(entry.ExceptionUntil),
	}
	l.Expired = l.AgeDays > c.AllowlistDays
	l.Blocking = (l.Expired || breach) && !l.Excepted
	return l
}

// Blocks says why a flaky pass of a test must fail its job, or is empty. entry is nil if the test is not listed, and
// breach is what BreachStands says of it.
func Blocks(entry *config.Retry, breach bool, at utc.Time, c *config.Flakes) string {
	if entry != nil {
		listing := JudgeListing(entry, breach, at, c)
		if !listing.Blocking {
			return ""
		}
		if listing.Expired {
			return "its allowlist entry is " + words.Count(listing.AgeDays, "day") + " old"
		}
	}
	if breach {
		return "it is below the first-attempt target of " + words.Percent(c.Target)
	}
	return ""
}
