// Package allowlist says which tests may pass on a retry, which may fail in quarantine, and until when.
// The report and `ci tests` both ask it, so that they agree.
package allowlist

import (
	"fmt"
	"slices"

	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/testid"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// Covers reports whether a list, or an entry of one, has a test.
type Covers func(testid.ID) bool

// Checkout is what a checkout adds to the configuration's entries. The zero value adds nothing.
type Checkout struct {
	// Overrides is the filters by which the runner's own configuration retries tests.
	Overrides []Covers
	// Revisions is the allowlist as each commit that changed it left it, newest first.
	Revisions []Revision
	// Shallow is set if there may be older commits than those.
	Shallow bool
}

// Revision is the allowlist at one commit.
type Revision struct {
	At      utc.Time
	Entries []Covers
}

func anyCovers(entries []Covers, test testid.ID) bool {
	return slices.ContainsFunc(entries, func(covers Covers) bool { return covers(test) })
}

// Past is what history says of a test. The zero value is that of a test with none.
type Past struct {
	// Breach is set if it is below the first-attempt target, and not mended.
	Breach bool `json:"breach,omitzero"`
	// FirstRetry is its first pass on an in-run retry since it was last fixed, or 0.
	FirstRetry utc.Time `json:"first_retry,omitzero"`
}

// List is the retry allowlist and the quarantine.
type List struct {
	constants   *config.Flakes
	checkout    Checkout
	today       utc.Time
	entries     []*entry
	quarantined []*quarantined
}

type entry struct {
	config.Retry
	pattern Pattern
}

// New joins the configuration's entries with the checkout's. now is the clock, by which a date may be too far ahead.
func New(c *config.Flakes, checkout Checkout, now utc.Time) *List {
	l := &List{constants: c, checkout: checkout, today: now.Midnight()}
	for _, written := range c.Allowlist {
		l.entries = append(l.entries, &entry{Retry: written, pattern: NewPattern(written.Test)})
	}
	for _, written := range c.Quarantine {
		l.quarantined = append(l.quarantined, &quarantined{Quarantined: written, pattern: NewPattern(written.Test)})
	}
	return l
}

// InUse reports whether there is an allowlist.
func (l *List) InUse() bool {
	return len(l.entries) > 0 || len(l.checkout.Overrides) > 0
}

// Patterns lists those of the configuration's allowlist and quarantine.
func (l *List) Patterns() []Pattern {
	return slices.Concat(
		collect.Map(l.entries, (*entry).patternOf),
		collect.Map(l.quarantined, (*quarantined).patternOf),
	)
}

func (e *entry) patternOf() Pattern { return e.pattern }

// Has reports whether a test is on the allowlist or in quarantine.
func (l *List) Has(test testid.ID) bool {
	return l.entryOf(test) != nil || anyCovers(l.checkout.Overrides, test) || l.Quarantines(test)
}

func (l *List) entryOf(test testid.ID) *entry {
	return closest(l.entries, test, (*entry).patternOf)
}

// Source is the file in which an entry is.
type Source string

// The sources.
const (
	FromConfig  Source = "almanac"
	FromNextest Source = "nextest"
)

// Listing is how a test stands on the retry allowlist.
type Listing struct {
	Source Source `json:"source"`
	// Since is the day from which its age counts.
	Since    utc.Time `json:"since"`
	AgeDays  int      `json:"age_days"`
	Expired  bool     `json:"expired"`
	Excepted bool     `json:"excepted"`
	Blocking bool     `json:"blocking"`
	// Ignored says which of the entry's dates are too far ahead to count, a sentence each.
	Ignored []string `json:"ignored,omitempty"`

	// LastDay is the last before it expires, or that of its exception if that is later.
	LastDay utc.Time `json:"-"`
	Owner   string   `json:"-"`
	Issue   int      `json:"-"`
}

// Judge says how a test stands on the allowlist at a time. It is nil if no entry has the test.
func (l *List) Judge(test testid.ID, past Past, at utc.Time) *Listing {
	written := l.entryOf(test)
	if written == nil && !anyCovers(l.checkout.Overrides, test) {
		return nil
	}
	listing := &Listing{Source: FromNextest}
	var added, exception utc.Time
	if written != nil {
		listing = &Listing{Source: FromConfig, Owner: written.Owner, Issue: written.Issue}
		added, exception = l.datesOf(written, listing)
	}
	listing.Since = l.listedSince(test, added, past)
	listing.LastDay = max(l.LastDay(listing.Since), exception)
	listing.AgeDays = daysBetween(listing.Since, at)
	listing.Expired = listing.AgeDays > l.constants.AllowlistDays
	listing.Excepted = at.Midnight() <= exception
	listing.Blocking = (listing.Expired || past.Breach) && !listing.Excepted
	return listing
}

// datesOf gives an entry's dates. One that is too far ahead is 0, and is noted in the listing.
func (l *List) datesOf(written *entry, listing *Listing) (added, exception utc.Time) {
	added = config.Midnight(written.Added)
	if tomorrow := l.today + utc.Day; added > tomorrow { // east of Greenwich, it may be tomorrow already
		listing.Ignored = append(listing.Ignored,
			fmt.Sprintf("Its allowlist entry is dated %s, which is still to come and does not count.", added.Date()))
		added = 0
	}
	exception = config.Midnight(written.ExceptionUntil)
	if exception > l.Furthest() {
		listing.Ignored = append(listing.Ignored,
			fmt.Sprintf("Its exception until %s does not count, as it ends more than %s ahead.",
				exception.Date(), words.Count(l.constants.ExceptionDays, "day")))
		exception = 0
	}
	return added, exception
}

// listedSince dates a test's entry: by its own date, or by the commit that listed the test if that is earlier, so that
// writing a new date gains nothing. If neither is certain, the test's first retried pass counts as well.
func (l *List) listedSince(test testid.ID, added utc.Time, past Past) utc.Time {
	committed, certain := l.committed(test)
	dates := []utc.Time{added, committed}
	if added == 0 {
		dates = append(dates, l.today)
		if !certain {
			dates = append(dates, past.FirstRetry)
		}
	}
	known := collect.Filter(dates, func(date utc.Time) bool { return date != 0 })
	return slices.Min(known).Midnight()
}

// committed is the time of the commit since which a test has been listed without a break, or 0.
// It is not certain if the commit before that one cannot be seen.
func (l *List) committed(test testid.ID) (at utc.Time, certain bool) {
	for _, revision := range l.checkout.Revisions {
		if !anyCovers(revision.Entries, test) {
			return at, at != 0
		}
		at = revision.At
	}
	return at, at != 0 && !l.checkout.Shallow
}

// LastDay is the last on which a test may be retried that has been listed since some time.
func (l *List) LastDay(since utc.Time) utc.Time {
	return since.Midnight() + utc.Time(l.constants.AllowlistDays)*utc.Day
}

// Furthest is the last day to which an exception or a quarantine may reach.
func (l *List) Furthest() utc.Time {
	return l.today + utc.Time(l.constants.ExceptionDays)*utc.Day
}

func daysBetween(from, to utc.Time) int {
	return int((to.Midnight() - from.Midnight()) / utc.Day)
}

// Blocks says why a test's pass on a retry must fail its job, or is empty.
// Once there is an allowlist, a test that is not on it counts as listed from its first retried pass.
func (l *List) Blocks(test testid.ID, past Past, at utc.Time) string {
	if l.Quarantine(test, at).Holds() {
		return ""
	}
	listing := l.Judge(test, past, at)
	switch {
	case listing != nil && !listing.Blocking:
		return ""
	case listing != nil && listing.Expired:
		return "its allowlist entry is " + words.Count(listing.AgeDays, "day") + " old"
	case past.Breach:
		return "it is below the first-attempt target of " + words.Percent(l.constants.Target)
	case l.InUse() && past.FirstRetry != 0 && at.Midnight() > l.LastDay(past.FirstRetry):
		return fmt.Sprintf("it is not on the allowlist, and was first retried %s ago",
			words.Count(daysBetween(past.FirstRetry, at), "day"))
	}
	return ""
}
