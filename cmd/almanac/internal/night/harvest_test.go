package night_test

import (
	"context"
	"fmt"
	"net/http"
	"testing"
	"time"

	"almanac/analyze"
	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/demo/sample"
	"almanac/data"
	"almanac/harvest"
	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/internal/utc"
)

const day = 24 * time.Hour

// start is when the histories of these tests begin.
var start = time.Date(2026, 10, 1, 0, 0, 0, 0, time.UTC)

// junitArtifact holds a report of one test.
func junitArtifact(name string, at time.Time, outcome data.Outcome) *fakehub.Artifact {
	content := func() []byte {
		junit := sample.JUnit([]sample.Test{{ID: "c::t", Outcome: outcome}})
		return fakehub.Zip(map[string][]byte{"r.xml": junit}, false)
	}
	return &fakehub.Artifact{Name: name, Created: at, Expires: at.Add(90 * day), Content: content}
}

func hostedJob(name, conclusion string, at time.Time, took time.Duration) *fakehub.Job {
	return &fakehub.Job{
		Name:       name,
		Conclusion: conclusion,
		Started:    at,
		Completed:  at.Add(took),
		Labels:     []string{"ubuntu-latest"},
	}
}

// addAttempt adds an attempt of one job, which takes ten minutes and uploads one report.
func addAttempt(r *fakehub.Run, at time.Time, outcome data.Outcome) *fakehub.Run {
	conclusion := data.Success
	if outcome == data.TestFailed {
		conclusion = data.Failure
	}
	job := hostedJob("test", conclusion, at, 10*time.Minute)
	attempt := &fakehub.Attempt{Started: at, Ended: job.Completed, Conclusion: conclusion, Jobs: []*fakehub.Job{job}}
	r.Attempts = append(r.Attempts, attempt)
	r.Artifacts = append(r.Artifacts, junitArtifact("junit", job.Completed, outcome))
	return r
}

// newRun is a push to main with one attempt.
func newRun(id int64, at time.Time, outcome data.Outcome) *fakehub.Run {
	r := &fakehub.Run{ID: id, Workflow: "ci.yml", Event: "push", Branch: "main", Created: at}
	r.SHA = fmt.Sprint("sha", id)
	return addAttempt(r, at, outcome)
}

// greenRuns is n runs from the start, oldest first.
func greenRuns(n int, apart time.Duration) []*fakehub.Run {
	runs := make([]*fakehub.Run, n)
	for i := range runs {
		at := start.Add(time.Duration(i) * apart).Truncate(time.Second)
		runs[i] = newRun(int64(i+1), at, data.TestPassed)
	}
	return runs
}

// isDownload tells a request to the storage host from one to the API.
func isDownload(r *http.Request) bool { return r.URL.Query().Has("sig") }

// trial harvests a made-up repository into a store of its own, and reads the report.
type trial struct {
	t     *testing.T
	hub   *fakehub.Server
	store *data.Writer

	// A test can change these between harvests.
	cfg     *config.Config
	window  utc.Span
	budget  gh.Budget
	onlyRun int64
}

func newTrial(t *testing.T, now time.Time, runs ...*fakehub.Run) *trial {
	t.Parallel()
	store, err := data.OpenWriter(t.Context(), t.TempDir(), "test")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(store.Close)
	hub := fakehub.Start(&fakehub.World{Repo: "acme/widgets", Runs: runs}, now)
	t.Cleanup(hub.Close)
	return &trial{t: t, hub: hub, store: store, cfg: config.Default(), window: utc.Always}
}

func (tr *trial) setClock(now time.Time) {
	tr.hub.Do(func() { tr.hub.Now = now })
}

// try makes a harvest that may fail.
func (tr *trial) try(ctx context.Context) (harvest.Summary, error) {
	tr.t.Helper()
	client, err := gh.New(tr.hub.URL, "the-token", tr.hub.World.Repo, tr.budget)
	if err != nil {
		tr.t.Fatal(err)
	}
	options := harvest.Options{Config: tr.cfg, Window: tr.window, Run: tr.onlyRun, Now: utc.At(tr.hub.Now)}
	return harvest.Harvest(ctx, client, tr.store, options)
}

// harvest makes a harvest that must succeed.
func (tr *trial) harvest() harvest.Summary {
	tr.t.Helper()
	summary, err := tr.try(tr.t.Context())
	if err != nil {
		tr.t.Fatal(err)
	}
	return summary
}

// record is the report on the trial's window, from the start to the clock.
func (tr *trial) record() *analyze.Record {
	tr.t.Helper()
	now := utc.At(tr.hub.Now)
	window := utc.Span{Since: utc.At(start), Until: now}.Clip(tr.window)
	repo := tr.store.Repo(tr.hub.World.Repo)
	record, err := analyze.Build(repo, repo.State, tr.cfg, analyze.Query{Window: window, Now: now})
	if err != nil {
		tr.t.Fatal(err)
	}
	return record
}

// harvested is the figures of a report that show a lost or a doubled row.
type harvested struct {
	runs       int
	yellowRuns int
	executions int
	flaky      int
	complete   bool
}

func (tr *trial) want(want harvested) {
	tr.t.Helper()
	record := tr.record()
	got := harvested{
		runs:       record.Runs.Total,
		yellowRuns: record.Runs.Yellow,
		executions: record.Flakes.Executions,
		flaky:      record.Flakes.Flaky,
		complete:   record.Coverage.Complete,
	}
	if got != want {
		tr.t.Errorf("got %+v, want %+v", got, want)
	}
}

func (tr *trial) wantIncomplete() {
	tr.t.Helper()
	if tr.record().Coverage.Complete {
		tr.t.Error("the report calls its coverage complete")
	}
}

func (tr *trial) wantEachDownloadedOnce() {
	tr.t.Helper()
	for id, times := range tr.hub.Downloads {
		if times != 1 {
			tr.t.Errorf("artifact %d was downloaded %d times", id, times)
		}
	}
	if tr.hub.Leaks != 0 {
		tr.t.Errorf("the token went to the storage host %d times", tr.hub.Leaks)
	}
}
