package harvest

import (
	"errors"
	"sync"

	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/gh"
	"almanac/internal/utc"
)

// index holds the runs of the days that a harvest looks at, and notes every change to them.
type index struct {
	repo    *data.Repo
	reading sync.Locker // it is held while the store is read
	loaded  utc.Spans   // whole days
	runs    map[int64]*run
	shown   map[int64]bool // the artifacts that GitHub listed as not expired during this harvest
	changes data.Batch     // the rows that are not committed yet
	hasNews bool           // a listing showed a run or an attempt that the store lacked, or had otherwise
}

func newIndex(repo *data.Repo, reading sync.Locker) *index {
	return &index{repo: repo, reading: reading, runs: map[int64]*run{}, shown: map[int64]bool{}, changes: data.Batch{}}
}

// load reads the stored runs of the days that touch within, unless it has read them already.
func (x *index) load(within ...utc.Span) error {
	var wholeDays utc.Spans
	for _, span := range within {
		wholeDays = wholeDays.With(utc.Span{Since: span.Since.Midnight(), Until: utc.WholeDay(span.Until).Until})
	}
	missing := without(wholeDays, x.loaded...)
	if len(missing) == 0 {
		return nil
	}
	tables := []data.Table{
		data.RunTable, data.AttemptTable, data.ArtifactTable, data.JobTable, data.AnnotationTable, data.LogTable,
	}
	x.reading.Lock()
	days, err := data.MapDays(x.repo, missing, tables, storedRuns)
	x.reading.Unlock()
	if err != nil {
		return &storeError{err}
	}
	for _, runs := range days {
		for _, r := range runs {
			x.runs[r.ID] = r
		}
	}
	x.loaded = x.loaded.With(missing...)
	return nil
}

// storeError is a failure to read or write the store. It ends a harvest, as no failure of GitHub's does.
type storeError struct{ error }

func (e *storeError) Unwrap() error { return e.error }

func isStoreError(err error) bool {
	_, found := errors.AsType[*storeError](err)
	return found
}

// without is the times of spans that none of the others holds.
func without(spans utc.Spans, others ...utc.Span) utc.Spans {
	excluded := utc.Spans{}.With(others...)
	var rest utc.Spans
	for _, span := range spans {
		rest = append(rest, excluded.Gaps(span)...)
	}
	return rest
}

// storedRuns joins the rows of one day.
func storedRuns(rows *data.Rows) []*run {
	attempts := data.GroupBy(rows.Attempts, func(a *data.Attempt) int64 { return a.RunID })
	artifacts := data.GroupBy(rows.Artifacts, func(a *data.Artifact) int64 { return a.RunID })
	troubled := storedTroubledJobs(rows)
	return collect.Map(rows.Runs, func(row data.Run) *run {
		return &run{Run: row, attempts: attempts[row.ID], artifacts: artifacts[row.ID], troubled: troubled[row.ID]}
	})
}

// takeChanges returns the rows that changed since it was last called.
func (x *index) takeChanges() data.Batch {
	changes := x.changes
	x.changes = data.Batch{}
	return changes
}

// seeRun takes in a run at its latest attempt. Its day must be loaded.
// It returns nil for one that the store was told to forget.
func (x *index) seeRun(listed *gh.Run) *run {
	if x.repo.Forgot(listed.ID, 0) {
		return nil
	}
	r := x.runs[listed.ID]
	if r == nil {
		r = &run{}
		x.runs[listed.ID] = r
		x.setRow(r, runRow(listed))
	}
	if r.Title == "" { // format 1 had no titles
		row := r.Run
		row.Title = title(listed)
		x.setRow(r, row)
	}
	if r.Gone { // it was not, and the next listing of its artifacts records that
		r.Gone = false
		r.ArtifactsListed = 0
	}
	r.seen = true
	x.seeAttempt(r, attemptRow(listed))
	return r
}

func (x *index) seeAttempt(r *run, attempt data.Attempt) {
	if known := r.attempt(attempt.Number); known != nil {
		attempt = known.Merged(attempt)
		if attempt == *known {
			return
		}
	}
	x.hasNews = true
	r.setAttempt(attempt)
	rows := x.changes.On(r.Created)
	rows.Attempts = append(rows.Attempts, attempt)
}

func (x *index) seeArtifact(r *run, listed *gh.Artifact, now utc.Time) {
	// One made after the run was listed may belong to an attempt that is not known yet.
	if listed.Created > max(now, r.latest().Updated) {
		return
	}
	if x.repo.Forgot(0, listed.ID) {
		return
	}
	x.shown[listed.ID] = !listed.Expired
	row := artifactRow(r.ID, listed)
	known := r.artifact(listed.ID)
	switch {
	case known == nil:
		r.artifacts = append(r.artifacts, row)
		rows := x.changes.On(r.Created)
		rows.Artifacts = append(rows.Artifacts, row)
	case known.State == data.Listed && listed.Expired:
		x.markExpired(r, known)
	case known.State == data.Expired && !listed.Expired: // it was not, and its download records that
		*known = row
	}
}

func (x *index) markExpired(r *run, a *data.Artifact) {
	a.State = data.Expired
	a.Reason = gh.ErrExpired.Error()
	a.Digest = ""
	rows := x.changes.On(r.Created)
	rows.Artifacts = append(rows.Artifacts, *a)
}

func (x *index) seePull(listed *gh.Pull) {
	rows := x.changes.On(listed.Created)
	rows.Pulls = append(rows.Pulls, pullRow(listed))
}

func (x *index) markGone(r *run) {
	row := r.Run
	row.Gone = true
	x.setRow(r, row)
}

func (x *index) markArtifactsListed(r *run, now utc.Time) {
	row := r.Run
	row.ArtifactsListed = max(row.ArtifactsListed, now)
	x.setRow(r, row)
	r.artifactsAsked = true
}

func (x *index) setRow(r *run, row data.Run) {
	if row == r.Run {
		return
	}
	r.Run = row
	rows := x.changes.On(r.Created)
	rows.Runs = append(rows.Runs, row)
}

// names lists the different names of the workflows and of the artifacts, in order.
func (x *index) names() (workflows, artifacts []string) {
	workflowSet := map[string]bool{}
	artifactSet := map[string]bool{}
	for _, r := range x.runs {
		workflowSet[r.Workflow] = true
		for i := range r.artifacts {
			artifactSet[r.artifacts[i].Name] = true
		}
	}
	return collect.SortedKeys(workflowSet), collect.SortedKeys(artifactSet)
}
