package history

import (
	"cmp"
	"iter"
	"sort"

	"almanac/internal/collect"
	"almanac/internal/utc"
)

// Runs is runs in order of creation, then id.
type Runs []*Run

// InOrder compares runs by creation, then id.
func InOrder(a, b *Run) int {
	return cmp.Or(cmp.Compare(a.Created, b.Created), cmp.Compare(a.ID, b.ID))
}

// Within is the runs created in a span.
func (rs Runs) Within(span utc.Span) Runs {
	return Within(rs, span, func(r *Run) utc.Time { return r.Created })
}

// Within is the part of items, which are in order of time, that lies in a span.
func Within[T any](items []T, span utc.Span, at func(T) utc.Time) []T {
	end := sort.Search(len(items), func(i int) bool { return at(items[i]) > span.Until })
	start := sort.Search(end, func(i int) bool { return at(items[i]) >= span.Since })
	return items[start:end]
}

// Where is the runs that keep accepts.
func (rs Runs) Where(keep func(*Run) bool) Runs {
	return collect.Filter(rs, keep)
}

// ByWorkflow splits the runs by their workflow's file.
func (rs Runs) ByWorkflow() map[string]Runs {
	groups := map[string]Runs{}
	for _, r := range rs {
		groups[r.Workflow] = append(groups[r.Workflow], r)
	}
	return groups
}

// Attempts yields every attempt with its run, in order.
func (rs Runs) Attempts() iter.Seq2[*Run, *Attempt] {
	return func(yield func(*Run, *Attempt) bool) {
		for _, r := range rs {
			for _, a := range r.Attempts {
				if !yield(r, a) {
					return
				}
			}
		}
	}
}

// Jobs yields every job of every attempt with its run, in order.
func (rs Runs) Jobs() iter.Seq2[*Run, *Job] {
	return func(yield func(*Run, *Job) bool) {
		for r, a := range rs.Attempts() {
			for _, j := range a.Jobs {
				if !yield(r, j) {
					return
				}
			}
		}
	}
}

// Times lists when the runs were created.
func (rs Runs) Times() []utc.Time {
	return collect.Map(rs, func(r *Run) utc.Time { return r.Created })
}

// IDs lists the runs' ids.
func (rs Runs) IDs() []int64 {
	return collect.Map(rs, func(r *Run) int64 { return r.ID })
}

// Calendar is the midnights that begin some consecutive days.
type Calendar []utc.Time

// Calendar lists the days from that of the first run to that of the last.
func (rs Runs) Calendar() Calendar {
	if len(rs) == 0 {
		return nil
	}
	var days Calendar
	for day := rs[0].Created.Midnight(); day <= rs[len(rs)-1].Created; day += utc.Day {
		days = append(days, day)
	}
	return days
}

// Index is the number of t's day.
func (c Calendar) Index(t utc.Time) int {
	return int((t - c[0]) / utc.Day)
}
