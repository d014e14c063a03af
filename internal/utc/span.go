package utc

import (
	"cmp"
	"math"
	"slices"
)

// Span is a range of whole seconds. Both ends are inside it.
type Span struct {
	Since Time `json:"since"`
	Until Time `json:"until"`
}

// Always holds every known time. Its end leaves room to add to it.
var Always = Span{Since: Second, Until: math.MaxInt64 / 2}

// WholeDay is the UTC day that holds t.
func WholeDay(t Time) Span {
	return Span{Since: t.Midnight(), Until: t.Midnight() + Day - Second}
}

// Holds reports whether t is inside s.
func (s Span) Holds(t Time) bool {
	return s.Since <= t && t <= s.Until
}

// Empty reports whether s holds nothing.
func (s Span) Empty() bool {
	return s.Until < s.Since
}

// Clip is the part of s inside other.
func (s Span) Clip(other Span) Span {
	return Span{Since: max(s.Since, other.Since), Until: min(s.Until, other.Until)}
}

// Spans is a set of times: ascending spans with at least one whole second between each and the next.
type Spans []Span

// With is the union of ss and more.
func (ss Spans) With(more ...Span) Spans {
	all := slices.DeleteFunc(slices.Concat(ss, more), Span.Empty)
	slices.SortFunc(all, func(a, b Span) int { return cmp.Compare(a.Since, b.Since) })
	var union Spans
	for _, s := range all {
		last := len(union) - 1
		if last >= 0 && s.Since <= union[last].Until+Second {
			union[last].Until = max(union[last].Until, s.Until)
		} else {
			union = append(union, s)
		}
	}
	return union
}

// Gaps is the part of window that ss does not hold.
func (ss Spans) Gaps(window Span) Spans {
	var gaps Spans
	rest := window // the part after the spans seen so far
	for _, s := range ss {
		before := Span{Since: rest.Since, Until: min(rest.Until, s.Since-Second)}
		if !before.Empty() {
			gaps = append(gaps, before)
		}
		rest.Since = max(rest.Since, s.Until+Second)
	}
	return gaps.With(rest)
}

// Touches reports whether ss holds any part of s.
func (ss Spans) Touches(s Span) bool {
	return slices.ContainsFunc(ss, func(own Span) bool { return !own.Clip(s).Empty() })
}
