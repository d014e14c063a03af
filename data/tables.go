package data

import (
	"cmp"
	"slices"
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
	Artifacts    []Artifact
	Pulls        []Pull
	Imported     []Imported
	Results      ResultSet
	Misses       []Miss
	Measurements []Measurement
	Bundles      []Bundle
	Samples      []Sample
	SampleNodes  []SampleNode
	Events       []Event
	Drops        []Drop
	Dimensions   []Dimension
	Waits        []Wait
}

// Len is the number of rows in all tables.
func (r *Rows) Len() int {
	n := 0
	for _, t := range allTables {
		n += t.count(r)
	}
	return n
}

var spareRows = sync.Pool{New: func() any { return &Rows{} }}

// Release lets a later Load reuse the memory of rows that are no longer needed. Their strings stay valid.
func (r *Rows) Release() {
	for _, t := range allTables {
		t.reset(r)
	}
	spareRows.Put(r)
}

// Batch is rows by the midnight that starts their day.
type Batch map[utc.Time]*Rows

// On returns the rows of t's day, adding the day if need be.
func (b Batch) On(t utc.Time) *Rows {
	day := t.Midnight()
	if b[day] == nil {
		b[day] = &Rows{}
	}
	return b[day]
}

// Table is one of the store's tables.
type Table interface {
	Name() string
	count(*Rows) int
	// reset empties the table, but keeps its memory.
	reset(*Rows)
	decode(file []byte, into *Rows) error
	encode(*Rows) ([]byte, error)
	// keyed tables have one file a day, in which a row gives way to a better one with its key.
	// The others hold the contents of artifacts, which never change, in as many files as they need.
	keyed() bool
	// absorb adds the rows of from to into.
	absorb(into, from *Rows)
	// remove drops the rows of some runs or artifacts. An id is 0 where the table has none.
	remove(rows *Rows, unwanted func(run, artifact int64) bool)
}

type rowKey [2]int64

type table[T any] struct {
	name   string
	field  func(*Rows) *[]T
	owner  func(*T) (run, artifact int64)
	key    func(*T) rowKey
	better func(old, latest T) T
}

// The tables that a reader can ask for by name.
var (
	RunTable Table = &table[Run]{
		name:   "runs",
		field:  func(r *Rows) *[]Run { return &r.Runs },
		owner:  func(r *Run) (int64, int64) { return r.ID, 0 },
		key:    func(r *Run) rowKey { return rowKey{r.ID} },
		better: Run.merged,
	}
	AttemptTable Table = &table[Attempt]{
		name:   "attempts",
		field:  func(r *Rows) *[]Attempt { return &r.Attempts },
		owner:  func(a *Attempt) (int64, int64) { return a.RunID, 0 },
		key:    func(a *Attempt) rowKey { return rowKey{a.RunID, int64(a.Number)} },
		better: Attempt.Merged,
	}
	JobTable Table = &table[Job]{
		name:  "jobs",
		field: func(r *Rows) *[]Job { return &r.Jobs },
		owner: func(j *Job) (int64, int64) { return j.RunID, 0 },
		key:   func(j *Job) rowKey { return rowKey{j.RunID, j.ID} },
		better: func(old, latest Job) Job {
			// A re-run lists the earlier attempts' jobs again, which must not undo what is known of their annotations.
			order := []AnnotationState{AnnotationsNotAsked, AnnotationsPending, AnnotationsUnavailable, AnnotationsRead}
			if slices.Index(order, old.Annotations) > slices.Index(order, latest.Annotations) {
				latest.Annotations = old.Annotations
			}
			return pick(old.Status == Completed && latest.Status != Completed, old, latest)
		},
	}
	StepTable Table = &table[Step]{
		name:   "steps",
		field:  func(r *Rows) *[]Step { return &r.Steps },
		owner:  func(s *Step) (int64, int64) { return s.RunID, 0 },
		key:    func(s *Step) rowKey { return rowKey{s.JobID, int64(s.Number)} },
		better: func(old, latest Step) Step { return pick(latest.Conclusion == "", old, latest) },
	}
	AnnotationTable Table = &table[Annotation]{
		name:   "annotations",
		field:  func(r *Rows) *[]Annotation { return &r.Annotations },
		owner:  func(a *Annotation) (int64, int64) { return a.RunID, 0 },
		key:    func(a *Annotation) rowKey { return rowKey{a.JobID, int64(a.Number)} },
		better: func(_, latest Annotation) Annotation { return latest },
	}
	ArtifactTable Table = &table[Artifact]{
		name:  "artifacts",
		field: func(r *Rows) *[]Artifact { return &r.Artifacts },
		owner: func(a *Artifact) (int64, int64) { return a.RunID, a.ID },
		key:   func(a *Artifact) rowKey { return rowKey{a.RunID, a.ID} },
		better: func(old, latest Artifact) Artifact {
			order := []ArtifactState{Listed, Expired, Unreadable, Read}
			return pick(slices.Index(order, old.State) >= slices.Index(order, latest.State), old, latest)
		},
	}
	PullTable Table = &table[Pull]{
		name:   "pulls",
		field:  func(r *Rows) *[]Pull { return &r.Pulls },
		owner:  func(*Pull) (int64, int64) { return 0, 0 },
		key:    func(p *Pull) rowKey { return rowKey{int64(p.Number)} },
		better: func(old, latest Pull) Pull { return pick(old.Updated > latest.Updated, old, latest) },
	}
	ImportedTable Table = &table[Imported]{
		name:   "imported",
		field:  func(r *Rows) *[]Imported { return &r.Imported },
		owner:  func(i *Imported) (int64, int64) { return i.RunID, i.ArtifactID },
		key:    func(i *Imported) rowKey { return rowKey{i.RunID, i.ArtifactID} },
		better: func(old, latest Imported) Imported { return pick(old.Version > latest.Version, old, latest) },
	}
	MissTable Table = &table[Miss]{
		name:  "misses",
		field: func(r *Rows) *[]Miss { return &r.Misses },
		owner: func(m *Miss) (int64, int64) { return m.RunID, m.ArtifactID },
	}
	MeasurementTable Table = &table[Measurement]{
		name:  "measurements",
		field: func(r *Rows) *[]Measurement { return &r.Measurements },
		owner: func(m *Measurement) (int64, int64) { return m.RunID, m.ArtifactID },
	}
	// TraceTables are the tables behind Rows.Traces.
	TraceTables = []Table{bundleTable, sampleTable, sampleNodeTable, eventTable, dropTable, dimensionTable, waitTable}

	allTables = append([]Table{
		RunTable, AttemptTable, JobTable, StepTable, AnnotationTable, ArtifactTable, PullTable, ImportedTable,
		resultTable{}, MissTable, MeasurementTable,
	}, TraceTables...)
)

var (
	bundleTable     = traceTable("bundles", func(r *Rows) *[]Bundle { return &r.Bundles }, func(b *Bundle) int64 { return b.ArtifactID })
	sampleTable     = traceTable("samples", func(r *Rows) *[]Sample { return &r.Samples }, func(s *Sample) int64 { return s.ArtifactID })
	sampleNodeTable = traceTable("sample_nodes", func(r *Rows) *[]SampleNode { return &r.SampleNodes }, func(n *SampleNode) int64 { return n.ArtifactID })
	eventTable      = traceTable("events", func(r *Rows) *[]Event { return &r.Events }, func(e *Event) int64 { return e.ArtifactID })
	dropTable       = traceTable("drops", func(r *Rows) *[]Drop { return &r.Drops }, func(d *Drop) int64 { return d.ArtifactID })
	dimensionTable  = traceTable("dimensions", func(r *Rows) *[]Dimension { return &r.Dimensions }, func(d *Dimension) int64 { return d.ArtifactID })
	waitTable       = traceTable("waits", func(r *Rows) *[]Wait { return &r.Waits }, func(w *Wait) int64 { return w.ArtifactID })
)

func traceTable[T any](name string, field func(*Rows) *[]T, artifact func(*T) int64) *table[T] {
	return &table[T]{name: name, field: field, owner: func(row *T) (int64, int64) { return 0, artifact(row) }}
}

func pick[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

// merged is r with what another sight of the same run adds.
func (r Run) merged(latest Run) Run {
	r.Pull = cmp.Or(r.Pull, latest.Pull) // GitHub stops naming it once the pull request closes
	r.ArtifactsListed = max(r.ArtifactsListed, latest.ArtifactsListed)
	r.Gone = r.Gone || latest.Gone
	return r
}

// Merged is the better of two sights of one attempt. A completed attempt stands, because GitHub
// shows a run as queued under its old attempt number just after a re-run, and moves updated_at at will.
func (a Attempt) Merged(latest Attempt) Attempt {
	switch {
	case a.Done() && latest.Done() && a.Conclusion == latest.Conclusion:
		a.JobsListed = a.JobsListed || latest.JobsListed
		return a
	case a.Done() != latest.Done():
		return pick(a.Done(), a, latest)
	}
	return pick(a.Updated > latest.Updated, a, latest)
}

func (t *table[T]) Name() string      { return t.name }
func (t *table[T]) keyed() bool       { return t.key != nil }
func (t *table[T]) count(r *Rows) int { return len(*t.field(r)) }

func (t *table[T]) reset(r *Rows) { *t.field(r) = (*t.field(r))[:0] }

func (t *table[T]) decode(file []byte, into *Rows) error { return decodeRows(file, t.field(into)) }

func (t *table[T]) encode(r *Rows) ([]byte, error) {
	return encodeRows(func(write func([]T) error) error { return write(*t.field(r)) })
}

func (t *table[T]) absorb(into, from *Rows) {
	rows := append(*t.field(into), *t.field(from)...)
	if t.keyed() {
		slices.SortStableFunc(rows, func(a, b T) int {
			ka, kb := t.key(&a), t.key(&b)
			return slices.Compare(ka[:], kb[:])
		})
		unique := rows[:0]
		for i := range rows {
			if last := len(unique) - 1; last >= 0 && t.key(&unique[last]) == t.key(&rows[i]) {
				unique[last] = t.better(unique[last], rows[i])
			} else {
				unique = append(unique, rows[i])
			}
		}
		rows = unique
	}
	*t.field(into) = rows
}

func (t *table[T]) remove(r *Rows, unwanted func(run, artifact int64) bool) {
	rows := *t.field(r)
	kept := rows[:0]
	for i := range rows {
		if !unwanted(t.owner(&rows[i])) {
			kept = append(kept, rows[i])
		}
	}
	*t.field(r) = kept
}

func (t *table[T]) byArtifact(r *Rows) map[int64][]T {
	return GroupBy(*t.field(r), func(row *T) int64 {
		_, artifact := t.owner(row)
		return artifact
	})
}

// GroupBy splits loaded rows by the run, job or artifact that they belong to, sharing their memory.
// Every write leaves such rows adjacent.
func GroupBy[T any](rows []T, id func(*T) int64) map[int64][]T {
	groups := map[int64][]T{}
	for start, end := 0, 0; start < len(rows); start = end {
		owner := id(&rows[start])
		for end < len(rows) && id(&rows[end]) == owner {
			end++
		}
		groups[owner] = rows[start:end:end]
	}
	return groups
}
