// Package alert holds what a rule raises, and how an alert is followed from one moment to the next.
package alert

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"almanac/internal/collect"
	"almanac/internal/utc"
)

// Alert is one problem that stands at some moment.
type Alert struct {
	// ID stays the same while the problem lasts, and differs from that of any other problem.
	ID      string `json:"id"`
	Rule    Rule   `json:"rule"`
	Subject string `json:"subject"`
	// Detail tells apart the alerts of one rule and subject, such as two limits of one job.
	Detail   string   `json:"detail,omitzero"`
	Message  string   `json:"message"`
	Severity Severity `json:"severity"`
	Place    Place    `json:"place"`
	// Since is when the problem began, or the earliest that it is known to have stood. It is 0 if that is not known.
	Since utc.Time `json:"since"`
	// Group is shared by the alerts that seem to have one cause, such as the tests that one commit broke.
	Group string `json:"group,omitzero"`

	// Episode tells this occurrence of the problem from an earlier one. Any number will do that does not change
	// while the problem lasts, such as the id of the run that began it.
	Episode int64 `json:"-"`
}

// Key is the same for every occurrence of a problem.
func (a Alert) Key() string {
	if a.Detail == "" {
		return shortHash(string(a.Rule), a.Subject)
	}
	return shortHash(string(a.Rule), a.Subject, a.Detail)
}

func shortHash(parts ...string) string {
	const unusedBits = 16
	return strconv.FormatUint(xxhash.Sum64String(strings.Join(parts, "\x00"))>>unusedBits, 36)
}

// List is the alerts that stand at one moment.
type List []Alert

// Raise adds an alert, and fills in its ID, Severity and Place.
func (l *List) Raise(a Alert) {
	a.ID = shortHash(a.Key(), strconv.FormatInt(a.Episode, 10))
	a.Severity = traits[a.Rule].severity
	a.Place = a.Rule.Place()
	*l = append(*l, a)
}

// Of is the alerts of one severity.
func (l List) Of(severity Severity) List {
	return collect.Filter(l, func(a Alert) bool { return a.Severity == severity })
}

// Count is the number of alerts of one severity.
func (l List) Count(severity Severity) int {
	return len(l.Of(severity))
}

// Unite joins lists, with the errors first. Of two alerts with one ID, the first stays.
func Unite(lists ...List) List {
	seen := map[string]bool{}
	var all List
	for _, a := range slices.Concat(lists...) {
		if !seen[a.ID] {
			seen[a.ID] = true
			all = append(all, a)
		}
	}
	return slices.Concat(all.Of(Error), all.Of(Warning))
}
