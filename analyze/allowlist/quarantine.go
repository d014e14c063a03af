package allowlist

import (
	"regexp"

	"almanac/internal/config"
	"almanac/internal/testid"
	"almanac/internal/utc"
)

type quarantined struct {
	config.Quarantined
	pattern Pattern
}

func (q *quarantined) patternOf() Pattern { return q.pattern }

func (l *List) quarantinedOf(test testid.ID) *quarantined {
	return closest(l.quarantined, test, (*quarantined).patternOf)
}

// Quarantines reports whether an entry of the quarantine has a test, whether or not it is in force.
func (l *List) Quarantines(test testid.ID) bool {
	return l.quarantinedOf(test) != nil
}

// Status says whether an entry of the quarantine is in force.
type Status string

// The statuses.
const (
	Active      Status = "active"
	Ended       Status = "ended"
	TooFarAhead Status = "too-far-ahead" // its end is further off than a quarantine may reach, so it does not count
)

// Quarantine is how a test stands in quarantine.
type Quarantine struct {
	// Entry is the id or the glob that its entry has.
	Entry  testid.ID `json:"entry"`
	Status Status    `json:"status"`
	Owner  string    `json:"owner"`
	Issue  int       `json:"issue"`
	Since  utc.Time  `json:"since"`
	// Until is its last day.
	Until   utc.Time `json:"until"`
	AgeDays int      `json:"age_days"`
	// DaysLeft is 0 on its last day, and negative after.
	DaysLeft int `json:"days_left"`
}

// Quarantine says how a test stands in quarantine at a time. It is nil if no entry has the test.
func (l *List) Quarantine(test testid.ID, at utc.Time) *Quarantine {
	written := l.quarantinedOf(test)
	if written == nil {
		return nil
	}
	q := &Quarantine{
		Entry:  written.pattern.ID,
		Status: Active,
		Owner:  written.Owner,
		Issue:  written.Issue,
		Since:  config.Midnight(written.Added),
		Until:  config.Midnight(written.Until),
	}
	q.AgeDays = max(daysBetween(q.Since, at), 0)
	q.DaysLeft = daysBetween(at, q.Until)
	switch {
	case q.Until > l.Furthest():
		q.Status = TooFarAhead
	case q.DaysLeft < 0:
		q.Status = Ended
	}
	return q
}

// Holds reports whether there is a quarantine, and it is in force.
func (q *Quarantine) Holds() bool {
	return q != nil && q.Status == Active
}

// crash matches what runners say of a test whose process died.
var crash = regexp.MustCompile(`(?m)` +
	`crashed while running` + // pytest-xdist
	`|\bSIG(?:SEGV|ABRT|BUS|ILL|KILL|FPE)\b|process aborted|^test abort` + // nextest
	`|^\s*(?:panic|fatal error): ` + // Go, where the rest of the package does not run
	`|Segmentation fault|\bSEGFAULT\b` +
	`|[Tt]est host process crashed|forked VM terminated|[Ww]orker (?:process )?(?:exited|was terminated)`)

// IsCrash reports whether a failure's message says that the test's process died. No quarantine covers that, as other
// tests may have died with it.
func IsCrash(message string) bool {
	return crash.MatchString(message)
}
