package harvest_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"almanac/data"
	"almanac/harvest"
	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/internal/utc"
)

// now is the clock of a fixture's first harvest.
var now = utc.At(time.Date(2026, 12, 1, 12, 0, 0, 0, time.UTC))

func daysAgo(days int) utc.Time { return now - utc.Time(days)*utc.Day }

// fixture is a stub, and a store to harvest it into.
type fixture struct {
	stub
	t       *testing.T
	address string
	store   *data.Writer
	options harvest.Options
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{t: t, options: harvest.Options{Config: config.Default(), Window: utc.Always, Now: now}}
	f.annotations = map[int64][]gh.Annotation{}
	f.blobs = map[int64]string{}
	f.logs = map[int64]string{}
	f.repo = gh.Repository{ID: 1, FullName: repoName, DefaultBranch: "main", Created: utc.Day}
	f.address = f.start(t)
	f.openEmptyStore()
	return f
}

func (f *fixture) openEmptyStore() {
	store, err := data.OpenWriter(f.t.Context(), f.t.TempDir(), "test")
	if err != nil {
		f.t.Fatal(err)
	}
	f.t.Cleanup(store.Close)
	f.store = store
}

// addRun adds a run that succeeded after an hour, with no jobs yet. Its id is its place among the runs, from 1.
func (f *fixture) addRun(created utc.Time) *stubRun {
	repo := gh.Repository{ID: 1, FullName: repoName}
	run := &stubRun{attempts: []gh.Run{{
		ID:             int64(len(f.runs) + 1),
		Path:           ".github/workflows/ci.yml",
		Event:          "push",
		Attempt:        1,
		Status:         data.Completed,
		Conclusion:     data.Success,
		Created:        created,
		Started:        created,
		Updated:        created + utc.Hour,
		Repository:     repo,
		HeadRepository: repo,
	}}}
	f.runs = append(f.runs, run)
	return run
}

// rerun adds an attempt that ends as the latest did.
func (r *stubRun) rerun(at utc.Time) {
	attempt := *r.latest()
	attempt.Attempt++
	attempt.Started = at
	attempt.Updated = at + utc.Hour
	r.attempts = append(r.attempts, attempt)
}

// addJob adds a job that starts with the latest attempt. The jobs of run 7 have the ids 701, 702 and so on.
// The result is valid until the next job is added.
func (r *stubRun) addJob(conclusion string, took utc.Time) *gh.Job {
	attempt := r.latest()
	r.jobs = append(r.jobs, gh.Job{
		ID:         attempt.ID*100 + int64(len(r.jobs)+1),
		Attempt:    attempt.Attempt,
		Name:       "test",
		Status:     data.Completed,
		Conclusion: conclusion,
		Started:    attempt.Started,
		Completed:  attempt.Started + took,
		Labels:     []string{"ubuntu-latest"},
		Runner:     "runner",
	})
	return &r.jobs[len(r.jobs)-1]
}

// addArtifact adds an upload of the latest attempt. The artifacts of run 7 have the ids 7001, 7002 and so on.
// The result is valid until the next artifact is added.
func (r *stubRun) addArtifact(name string) *gh.Artifact {
	attempt := r.latest()
	r.artifacts = append(r.artifacts, gh.Artifact{
		ID:      attempt.ID*1000 + int64(len(r.artifacts)+1),
		Name:    name,
		Size:    100,
		Created: attempt.Started + utc.Minute,
		Expires: attempt.Started + 90*utc.Day,
		Run:     gh.ArtifactRun{ID: attempt.ID},
	})
	return &r.artifacts[len(r.artifacts)-1]
}

// listingRequests is what it costs to list a small repository: itself, its runs, artifacts and pull requests.
const listingRequests = 4

// try makes a harvest that may fail. maxRequests is 0 for no limit.
func (f *fixture) try(ctx context.Context, maxRequests int) (harvest.Summary, error) {
	f.t.Helper()
	client, err := gh.New(f.address, "the-token", repoName, gh.Budget{MaxRequests: maxRequests})
	if err != nil {
		f.t.Fatal(err)
	}
	return harvest.Harvest(ctx, client, f.store, f.options)
}

// harvest makes a harvest that must succeed.
func (f *fixture) harvest() harvest.Summary {
	f.t.Helper()
	summary, err := f.try(f.t.Context(), 0)
	if err != nil {
		f.t.Fatal(err)
	}
	return summary
}

// harvestNextNight moves the clock on by a day, and forgets earlier requests, before it harvests.
func (f *fixture) harvestNextNight() harvest.Summary {
	f.t.Helper()
	f.options.Now += utc.Day
	f.takeAsked("")
	return f.harvest()
}

// harvestCutShort makes a harvest that must stop at a budget of requests.
func (f *fixture) harvestCutShort(maxRequests int) harvest.Summary {
	f.t.Helper()
	summary, err := f.try(f.t.Context(), maxRequests)
	if !errors.Is(err, gh.ErrBudget) {
		f.t.Fatalf("got %v, want a stop at the budget", err)
	}
	return summary
}

// stored is the rows in the store, oldest day first.
func (f *fixture) stored() *data.Rows {
	f.t.Helper()
	repo := f.store.Repo(repoName)
	all := &data.Rows{}
	for _, day := range repo.Days(utc.Spans{utc.Always}) {
		rows, err := repo.Load(day, data.RunTable, data.AttemptTable, data.JobTable, data.StepTable,
			data.AnnotationTable, data.LogTable, data.ArtifactTable, data.PullTable)
		if err != nil {
			f.t.Fatal(err)
		}
		all.Runs = append(all.Runs, rows.Runs...)
		all.Attempts = append(all.Attempts, rows.Attempts...)
		all.Jobs = append(all.Jobs, rows.Jobs...)
		all.Steps = append(all.Steps, rows.Steps...)
		all.Annotations = append(all.Annotations, rows.Annotations...)
		all.Logs = append(all.Logs, rows.Logs...)
		all.Artifacts = append(all.Artifacts, rows.Artifacts...)
		all.Pulls = append(all.Pulls, rows.Pulls...)
	}
	return all
}
