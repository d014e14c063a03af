package harvest

import (
	"cmp"
	"maps"
	"slices"

	"almanac/data"
	"almanac/internal/clean"
	"almanac/internal/gh"
	"almanac/internal/utc"
)

// run is what is known of a run, short of its jobs and the contents of its artifacts.
type run struct {
	data.Run
	attempts  []data.Attempt // by number, but some may be missing
	artifacts []data.Artifact
	seen      bool // in a listing of this harvest
}

func (r *run) latest() *data.Attempt { return &r.attempts[len(r.attempts)-1] }

// awaitsArtifacts is the time from which the run may have artifacts that are not listed yet, or 0.
func (r *run) awaitsArtifacts() utc.Time {
	if r.ArtifactsListed == 0 {
		return r.Created
	}
	from := r.Created
	for i, a := range r.attempts {
		if int(a.Number) != i+1 { // the missing one began after those before it
			return max(from, r.ArtifactsListed-listingLag)
		}
		if !a.Done() || !a.JobsListed || a.Updated+listingLag > r.ArtifactsListed {
			return max(a.Started, r.Created, r.ArtifactsListed-listingLag)
		}
		from = a.Updated
	}
	return 0
}

// index holds the runs of the days that a harvest looks at, and notes every change to them.
type index struct {
	repo    *data.Repo
	runs    map[int64]*run
	changes data.Batch
}

func newIndex(repo *data.Repo) *index {
	return &index{repo, map[int64]*run{}, data.Batch{}}
}

func (x *index) load(within utc.Spans) error {
	tables := []data.Table{data.RunTable, data.AttemptTable, data.ArtifactTable}
	days, err := data.MapDays(x.repo, within, tables, func(rows *data.Rows) *data.Rows { return rows })
	if err != nil {
		return err
	}
	for _, rows := range days {
		attempts := data.GroupBy(rows.Attempts, func(a *data.Attempt) int64 { return a.RunID })
		artifacts := data.GroupBy(rows.Artifacts, func(a *data.Artifact) int64 { return a.RunID })
		for _, row := range rows.Runs {
			x.runs[row.ID] = &run{Run: row, attempts: attempts[row.ID], artifacts: artifacts[row.ID]}
		}
	}
	return nil
}

func (x *index) takeChanges() data.Batch {
	changes := x.changes
	x.changes = data.Batch{}
	return changes
}

// see takes in a run at its latest attempt. It returns nil for one that was forgotten.
func (x *index) see(listed *gh.Run) *run {
	if x.repo.Forgot(listed.ID, 0) {
		return nil
	}
	r := x.runs[listed.ID]
	if r == nil {
		r = &run{}
		x.runs[listed.ID] = r
		x.update(r, runRow(listed))
	}
	r.seen = true
	attempt := attemptRow(listed)
	if before := r.attempt(attempt.Number); before != nil {
		if attempt = before.Merged(attempt); attempt == *before {
			return r
		}
	}
	r.setAttempt(attempt)
	rows := x.changes.On(r.Created)
	rows.Attempts = append(rows.Attempts, attempt)
	return r
}

func (r *run) attempt(number int32) *data.Attempt {
	if i := slices.IndexFunc(r.attempts, func(a data.Attempt) bool { return a.Number == number }); i >= 0 {
		return &r.attempts[i]
	}
	return nil
}

func (r *run) setAttempt(a data.Attempt) {
	if known := r.attempt(a.Number); known != nil {
		*known = a
		return
	}
	r.attempts = append(r.attempts, a)
	slices.SortFunc(r.attempts, func(a, b data.Attempt) int { return cmp.Compare(a.Number, b.Number) })
}

func (x *index) update(r *run, row data.Run) {
	if row != r.Run {
		r.Run = row
		rows := x.changes.On(r.Created)
		rows.Runs = append(rows.Runs, row)
	}
}

func (x *index) markGone(r *run) {
	row := r.Run
	row.Gone = true
	x.update(r, row)
}

func (x *index) markArtifactsListed(r *run, now utc.Time) {
	row := r.Run
	row.ArtifactsListed = max(row.ArtifactsListed, now)
	x.update(r, row)
}

func (x *index) seeArtifact(r *run, listed *gh.Artifact, now utc.Time) {
	// One made after the run was listed may be of an attempt that is not known yet.
	if listed.Created > max(now, r.latest().Updated) || x.repo.Forgot(0, listed.ID) ||
		slices.ContainsFunc(r.artifacts, func(a data.Artifact) bool { return a.ID == listed.ID }) {
		return
	}
	row := data.Artifact{RunID: r.ID, ID: listed.ID, Name: clean.Name(listed.Name), Created: listed.Created,
		Expires: listed.Expires, Size: listed.Size, Digest: listed.Digest, State: data.Listed}
	if listed.Expired {
		row.State, row.Reason, row.Digest = data.Expired, gh.ErrExpired.Error(), ""
	}
	r.artifacts = append(r.artifacts, row)
	rows := x.changes.On(r.Created)
	rows.Artifacts = append(rows.Artifacts, row)
}

func (x *index) names() (workflows, artifacts []string) {
	workflowSet, artifactSet := map[string]bool{}, map[string]bool{}
	for _, r := range x.runs {
		workflowSet[r.Workflow] = true
		for i := range r.artifacts {
			artifactSet[r.artifacts[i].Name] = true
		}
	}
	return slices.Sorted(maps.Keys(workflowSet)), slices.Sorted(maps.Keys(artifactSet))
}

// selected lists the runs that this harvest is to complete, oldest first.
func (h *harvester) selected() []*run {
	var runs []*run
	for _, r := range h.index.runs {
		if h.Run == r.ID || h.Run == 0 && h.Window.Holds(r.Created) && h.Config.SelectsRun(r.Workflow, r.Event) {
			runs = append(runs, r)
		}
	}
	slices.SortFunc(runs, func(a, b *run) int { return cmp.Or(cmp.Compare(a.Created, b.Created), cmp.Compare(a.ID, b.ID)) })
	return runs
}
