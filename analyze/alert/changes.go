package alert

import (
	"sort"

	"almanac/internal/utc"
)

// Changes is how the alerts differ from those of an earlier moment.
type Changes struct {
	Since    utc.Time `json:"since"` // that moment
	New      List     `json:"new"`
	Resolved List     `json:"resolved"`
}

// Continues reports whether a is still the problem that had the same key, and the given id, at an earlier time.
// The id alone does not tell: it changes when a problem's beginning becomes too old to be read.
func (a Alert) Continues(earlierID string, at utc.Time) bool {
	return a.ID == earlierID || a.Since <= at
}

// Compare finds what began and what ended since the time at which the earlier alerts stood.
func Compare(earlier List, at utc.Time, present List) Changes {
	earlierIDs := map[string]string{}
	for _, a := range earlier {
		earlierIDs[a.Key()] = a.ID
	}
	changes := Changes{Since: at}
	continued := map[string]bool{}
	for _, a := range present {
		earlierID, stood := earlierIDs[a.Key()]
		if stood && a.Continues(earlierID, at) {
			continued[earlierID] = true
		} else {
			changes.New = append(changes.New, a)
		}
	}
	for _, a := range earlier {
		if !continued[a.ID] {
			changes.Resolved = append(changes.Resolved, a)
		}
	}
	return changes
}

// Beginning is when a problem began.
type Beginning struct {
	Since   utc.Time
	Episode int64
}

// FindBeginning dates a problem that no single run begins, such as a rate that is over its limit. The problem stands at
// the end of the span. It is followed back one midnight at a time, so that every night's report finds the same day,
// and that day is the episode. One that stood at every midnight of the span has the episode 0.
func FindBeginning(span utc.Span, stands func(at utc.Time) bool) Beginning {
	stoodAt := span.Until
	for midnight := (span.Until - utc.Second).Midnight(); midnight >= span.Since; midnight -= utc.Day {
		if stands(midnight) {
			stoodAt = midnight
			continue
		}
		minutes := sort.Search(int((stoodAt-midnight)/utc.Minute), func(minute int) bool {
			return stands(midnight + utc.Time(minute)*utc.Minute)
		})
		return Beginning{Since: midnight + utc.Time(minutes)*utc.Minute, Episode: int64(midnight)}
	}
	return Beginning{Since: stoodAt}
}
