package data

import (
	"cmp"
	"slices"
)

// The tables that a reader can ask for by name. Results are read with Repo.ScanResults.
var (
	RunTable Table = &table[Run]{
		name:  "runs",
		field: func(r *Rows) *[]Run { return &r.Runs },
		owner: func(r *Run) owner { return owner{run: r.ID} },
		key:   func(r *Run) rowKey { return rowKey{parent: r.ID} },
		merge: Run.merged,
	}
	AttemptTable Table = &table[Attempt]{
		name:  "attempts",
		field: func(r *Rows) *[]Attempt { return &r.Attempts },
		owner: func(a *Attempt) owner { return owner{run: a.RunID} },
		key:   func(a *Attempt) rowKey { return rowKey{parent: a.RunID, child: int64(a.Number)} },
		merge: Attempt.Merged,
	}
	JobTable Table = &table[Job]{
		name:  "jobs",
		field: func(r *Rows) *[]Job { return &r.Jobs },
		owner: func(j *Job) owner { return owner{run: j.RunID} },
		key:   func(j *Job) rowKey { return rowKey{parent: j.RunID, child: j.ID} },
		merge: Job.merged,
	}
	StepTable Table = &table[Step]{
		name:  "steps",
		field: func(r *Rows) *[]Step { return &r.Steps },
		owner: func(s *Step) owner { return owner{run: s.RunID} },
		key:   func(s *Step) rowKey { return rowKey{parent: s.JobID, child: int64(s.Number)} },
		merge: Step.merged,
	}
	AnnotationTable Table = &table[Annotation]{
		name:  "annotations",
		field: func(r *Rows) *[]Annotation { return &r.Annotations },
		owner: func(a *Annotation) owner { return owner{run: a.RunID} },
		key:   func(a *Annotation) rowKey { return rowKey{parent: a.JobID, child: int64(a.Number)} },
		merge: func(_, latest Annotation) Annotation { return latest },
	}
	LogTable Table = &table[Log]{
		name:  "logs",
		field: func(r *Rows) *[]Log { return &r.Logs },
		owner: func(l *Log) owner { return owner{run: l.RunID} },
		key:   func(l *Log) rowKey { return rowKey{parent: l.RunID, child: l.JobID} },
		merge: Log.merged,
	}
	ArtifactTable Table = &table[Artifact]{
		name:  "artifacts",
		field: func(r *Rows) *[]Artifact { return &r.Artifacts },
		owner: func(a *Artifact) owner { return owner{run: a.RunID, artifact: a.ID} },
		key:   func(a *Artifact) rowKey { return rowKey{parent: a.RunID, child: a.ID} },
		merge: Artifact.merged,
	}
	PullTable Table = &table[Pull]{
		name:  "pulls",
		field: func(r *Rows) *[]Pull { return &r.Pulls },
		owner: func(*Pull) owner { return owner{} },
		key:   func(p *Pull) rowKey { return rowKey{parent: int64(p.Number)} },
		merge: Pull.merged,
	}
	MissTable Table = &table[Miss]{
		name:    "misses",
		field:   func(r *Rows) *[]Miss { return &r.Misses },
		owner:   func(m *Miss) owner { return owner{run: m.RunID, artifact: m.ArtifactID} },
		upgrade: upgradeMisses,
	}
	MeasurementTable Table = &table[Measurement]{
		name:  "measurements",
		field: func(r *Rows) *[]Measurement { return &r.Measurements },
		owner: func(m *Measurement) owner { return owner{run: m.RunID, artifact: m.ArtifactID} },
	}
)

var allTables = slices.Concat(
	[]Table{RunTable, AttemptTable, JobTable, StepTable, AnnotationTable, LogTable, ArtifactTable, PullTable},
	[]Table{resultTable{}, MissTable, MeasurementTable},
	[]Table{ImportedTable},
	TraceTables,
)

// tableNamed is nil for a table that this release does not know.
func tableNamed(name string) Table {
	for _, t := range allTables {
		if t.Name() == name {
			return t
		}
	}
	return nil
}

// The methods below make one row of two that have the same key. The receiver is the stored row. latest comes from a
// harvest or from another store, and so may be the older of the two, or lack the columns that format 1 did not have.

// merged keeps the stored run, and fills in what only latest knows.
func (r Run) merged(latest Run) Run {
	r.Pull = cmp.Or(r.Pull, latest.Pull) // GitHub stops naming it once the pull request closes
	r.Title = cmp.Or(r.Title, latest.Title)
	switch {
	case latest.ArtifactsListed > r.ArtifactsListed: // a later listing shows whether the run was really gone
		r.ArtifactsListed = latest.ArtifactsListed
		r.Gone = latest.Gone
	case latest.ArtifactsListed == r.ArtifactsListed:
		r.Gone = r.Gone || latest.Gone
	}
	return r
}

// Merged chooses between two listings of one attempt. One that is completed wins, because just after a re-run GitHub
// shows the run as queued under its old attempt number. Of two that ended alike the first stays, because GitHub moves
// updated_at long after the end. Otherwise the one that was updated later wins.
func (a Attempt) Merged(latest Attempt) Attempt {
	switch {
	case a.Done() && latest.Done() && a.Conclusion == latest.Conclusion:
		a.JobsListed = a.JobsListed || latest.JobsListed
		a.Updated = min(cmp.Or(a.Updated, latest.Updated), cmp.Or(latest.Updated, a.Updated))
		return a
	case a.Done() && !latest.Done():
		return a
	case !a.Done() && latest.Done():
		return latest
	case a.Updated > latest.Updated:
		return a
	}
	return latest
}

// merged takes latest, unless only the stored job is completed. It keeps the most that is known of the annotations:
// a re-run lists the jobs of earlier attempts again, and knows nothing of theirs.
func (j Job) merged(latest Job) Job {
	if j.Status == Completed && latest.Status != Completed {
		return j
	}
	order := []AnnotationState{AnnotationsNotAsked, AnnotationsPending, AnnotationsUnavailable, AnnotationsRead}
	if slices.Index(order, j.Annotations) > slices.Index(order, latest.Annotations) {
		latest.Annotations = j.Annotations
	}
	return latest
}

// merged takes latest if that has ended.
func (s Step) merged(latest Step) Step {
	if latest.Conclusion == "" {
		return s
	}
	return latest
}

// merged takes latest only if it got further, or as far with a newer parser.
func (a Artifact) merged(latest Artifact) Artifact {
	order := []ArtifactState{Listed, Expired, Unreadable, Read}
	further := cmp.Compare(slices.Index(order, latest.State), slices.Index(order, a.State))
	if cmp.Or(further, cmp.Compare(latest.Parser, a.Parser)) > 0 {
		return latest
	}
	return a
}

// merged takes the one that was updated later, and the merge commit from whichever knows it.
func (p Pull) merged(latest Pull) Pull {
	newer, older := latest, p
	if p.Updated > latest.Updated {
		newer, older = p, latest
	}
	newer.MergeSHA = cmp.Or(newer.MergeSHA, older.MergeSHA)
	return newer
}
