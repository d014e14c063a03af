package data

import (
	"sync"

	"almanac/internal/utc"
)

// Rows holds rows of every table for one repository and day.
type Rows struct {
	Runs         []Run
	Attempts     []Attempt
	Jobs         []Job
	Steps        []Step
	Annotations  []Annotation
	Logs         []Log
	Artifacts    []Artifact
	Pulls        []Pull
	Results      ResultSet
	Misses       []Miss
	Measurements []Measurement

	// The rest are Shaken Fist's. See shakenfist.go.
	Imported    []Imported
	Bundles     []Bundle
	Samples     []Sample
	SampleNodes []SampleNode
	Events      []Event
	Drops       []Drop
	Dimensions  []Dimension
	Waits       []Wait
}

// Len is the number of rows in all tables.
func (r *Rows) Len() int {
	n := 0
	for _, t := range allTables {
		n += t.count(r)
	}
	return n
}

// remove drops from every table the rows whose owner is unwanted, and returns how many there were.
func (r *Rows) remove(unwanted func(owner) bool) int {
	before := r.Len()
	for _, t := range allTables {
		t.remove(r, unwanted)
	}
	return before - r.Len()
}

var spareRows = sync.Pool{New: func() any { return &Rows{} }}

// Release lets a later Load reuse the memory of rows that are no longer needed. Their strings stay valid.
func (r *Rows) Release() {
	for _, t := range allTables {
		t.reset(r)
	}
	spareRows.Put(r)
}

// Batch is the rows of one commit, by the midnight that starts their day.
type Batch map[utc.Time]*Rows

// On returns the rows of t's day, adding the day if need be.
func (b Batch) On(t utc.Time) *Rows {
	day := t.Midnight()
	if b[day] == nil {
		b[day] = &Rows{}
	}
	return b[day]
}

// GroupBy splits loaded rows by the id of the run, job or artifact that they belong to, sharing their memory.
// The rows of one id must be next to each other, as every write leaves them.
func GroupBy[T any](rows []T, id func(*T) int64) map[int64][]T {
	count := 0
	for i := range rows {
		if i == 0 || id(&rows[i]) != id(&rows[i-1]) {
			count++
		}
	}
	groups := make(map[int64][]T, count)
	for len(rows) > 0 {
		group := id(&rows[0])
		n := 1
		for n < len(rows) && id(&rows[n]) == group {
			n++
		}
		groups[group] = rows[:n:n]
		rows = rows[n:]
	}
	return groups
}
