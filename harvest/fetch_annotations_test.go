package harvest_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"almanac/data"
	"almanac/internal/gh"
	"almanac/internal/utc"
)

var (
	timedOut   = gh.Annotation{Level: "failure", Message: "The job has exceeded the maximum execution time of 30m0s"}
	byHand     = gh.Annotation{Level: "failure", Message: "The run was canceled by @octocat."}
	superseded = gh.Annotation{
		Level:   "failure",
		Message: "Canceling since a higher priority waiting request for ci exists",
	}
)

// addCancelledJob adds a job with one annotation, and returns its id.
func (f *fixture) addCancelledJob(run *stubRun, took utc.Time, why gh.Annotation) int64 {
	id := run.addJob(data.Cancelled, took).ID
	f.annotations[id] = []gh.Annotation{why}
	return id
}

// addTimeouts adds runs of one job that timed out, a day apart and the last of them yesterday.
func (f *fixture) addTimeouts(runs int) {
	for days := runs; days > 0; days-- {
		f.addCancelledJob(f.addRun(daysAgo(days)), 30*utc.Minute, timedOut)
	}
}

// jobsByState counts stored jobs by the state of their annotations.
type jobsByState map[data.AnnotationState]int

func (f *fixture) wantJobs(want jobsByState) {
	f.t.Helper()
	got := jobsByState{}
	for _, job := range f.stored().Jobs {
		got[job.Annotations]++
	}
	if !maps.Equal(got, want) {
		f.t.Errorf("jobs by the state of their annotations are %v, want %v", got, want)
	}
}

func (f *fixture) wantAnnotationRequests(want int) {
	f.t.Helper()
	if asked := f.takeAsked("/annotations"); len(asked) != want {
		f.t.Errorf("asked for %v, want %d requests", asked, want)
	}
}

func TestWhichCancelledJobsCostARequest(t *testing.T) {
	for name, c := range map[string]struct {
		conclusion string
		took       utc.Time
		noRunner   bool
		hasSteps   bool
		wantAsked  bool
	}{
		"cancelled after half an hour": {conclusion: data.Cancelled, took: 30 * utc.Minute, wantAsked: true},
		"cancelled at about a minute":  {conclusion: data.Cancelled, took: 58 * utc.Second, wantAsked: true},
		"cancelled sooner":             {conclusion: data.Cancelled, took: 40 * utc.Second},
		"cancelled in the queue":       {conclusion: data.Cancelled, took: 5 * utc.Minute, noRunner: true},
		"taken by no runner": {
			conclusion: data.Cancelled, took: 15 * utc.Minute, noRunner: true, wantAsked: true,
		},
		"on a runner without a name": {
			conclusion: data.Cancelled, took: 30 * utc.Minute, noRunner: true, hasSteps: true, wantAsked: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			job := f.addRun(daysAgo(2)).addJob(c.conclusion, c.took)
			if c.noRunner {
				job.Runner = ""
			}
			if c.hasSteps {
				job.Steps = []gh.Step{{Number: 1, Name: "Set up job"}}
			}

			f.harvest()

			if c.wantAsked {
				f.wantAnnotationRequests(1)
				f.wantJobs(jobsByState{data.AnnotationsRead: 1})
			} else {
				f.wantAnnotationRequests(0)
				f.wantJobs(jobsByState{data.AnnotationsNotAsked: 1})
			}
			f.harvestNextNight()
			f.wantAnnotationRequests(0)
		})
	}
}

func TestAnnotationsAreStoredInOrderWithSecretsMasked(t *testing.T) {
	f := newFixture(t)
	token := "ghp_" + strings.Repeat("a1B2", 9)
	id := f.addCancelledJob(f.addRun(daysAgo(1)), 30*utc.Minute, timedOut)
	f.annotations[id] = append(f.annotations[id], gh.Annotation{Level: "warning", Message: "using " + token})

	f.harvest()

	got := f.stored().Annotations
	if len(got) != 2 {
		t.Fatalf("got %+v, want two annotations", got)
	}
	if want := (data.Annotation{RunID: 1, JobID: id, Level: "failure", Message: timedOut.Message}); got[0] != want {
		t.Errorf("the first is %+v, want %+v", got[0], want)
	}
	if got[1].Number != 1 || got[1].Level != "warning" || strings.Contains(got[1].Message, token) {
		t.Errorf("the second is %+v, want the warning without its token", got[1])
	}
}

func TestJobsThatWereSupersededTogetherCostOneRequest(t *testing.T) {
	f := newFixture(t)
	run := f.addRun(daysAgo(1))
	for i := range utc.Time(20) {
		f.addCancelledJob(run, 40*utc.Minute+i*utc.Second, superseded)
	}
	firstToEnd := run.jobs[0].ID
	timeoutBefore := f.addCancelledJob(run, 40*utc.Minute-10*utc.Second, timedOut)
	timeoutLongAfter := f.addCancelledJob(run, 50*utc.Minute, timedOut) // it is in no concurrency group

	f.harvest()

	var read []int64
	for _, a := range f.stored().Annotations {
		read = append(read, a.JobID)
	}
	if want := []int64{firstToEnd, timeoutBefore, timeoutLongAfter}; !slices.Equal(read, want) {
		t.Errorf("read the annotations of %v, want %v", read, want)
	}
	f.wantAnnotationRequests(3)
	f.wantJobs(jobsByState{data.AnnotationsRead: 3, data.AnnotationsNotAsked: 19})
	f.harvestNextNight()
	f.wantAnnotationRequests(0)
}

// A hung matrix that someone cancels has the times of a timeout, so no job of it may be left to inference.
func TestJobsThatWereCancelledByHandAreEachAsked(t *testing.T) {
	f := newFixture(t)
	run := f.addRun(daysAgo(1))
	for range 3 {
		f.addCancelledJob(run, 40*utc.Minute, byHand)
	}

	f.harvest()

	f.wantJobs(jobsByState{data.AnnotationsRead: 3})
}

func TestARerunNeitherRepeatsNorUndoesAnnotations(t *testing.T) {
	f := newFixture(t)
	run := f.addRun(daysAgo(1))
	f.addCancelledJob(run, 30*utc.Minute, timedOut)
	f.harvest()
	run.rerun(now + utc.Hour)
	carriedOver := run.addJob(data.Cancelled, 0)
	carriedOver.Started = run.jobs[0].Started
	carriedOver.Completed = run.jobs[0].Completed

	f.harvestNextNight()

	f.wantAnnotationRequests(0)
	f.wantJobs(jobsByState{data.AnnotationsRead: 1, data.AnnotationsNotAsked: 1})
}

func TestATokenWithoutChecksReadCostsOneRequestANight(t *testing.T) {
	f := newFixture(t)
	f.addTimeouts(25)
	f.refuse = refusing("/annotations", http.StatusForbidden)

	for night := 1; night <= 2; night++ {
		if notes := f.harvestNextNight().Notes; len(notes) != 1 || !strings.Contains(notes[0], "checks: read") {
			t.Errorf("the notes of night %d are %q, want one that names the permission", night, notes)
		}
		f.wantAnnotationRequests(1)
		f.wantJobs(jobsByState{data.AnnotationsUnavailable: 25})
	}

	f.refuse = nil
	if notes := f.harvestNextNight().Notes; len(notes) > 0 {
		t.Errorf("with the permission, the notes are %q", notes)
	}
	f.wantAnnotationRequests(25)
	f.wantJobs(jobsByState{data.AnnotationsRead: 25})
}

func TestABudgetLeavesAnnotationsPendingForTheNextHarvest(t *testing.T) {
	f := newFixture(t)
	run := f.addRun(daysAgo(1))
	for range 3 {
		f.addCancelledJob(run, 30*utc.Minute, byHand)
	}

	summary := f.harvestCutShort(listingRequests + 2) // the jobs, and the annotations of one

	f.wantJobs(jobsByState{data.AnnotationsRead: 1, data.AnnotationsPending: 2})
	if summary.Runs != 0 || summary.RunsLeft != 1 {
		t.Errorf("%d runs are done and %d left, want 0 and 1", summary.Runs, summary.RunsLeft)
	}
	if next := f.harvestNextNight(); next.Requests != listingRequests+2 {
		t.Errorf("the next harvest asked for %v, want the listings and two jobs' annotations", f.takeAsked(""))
	}
	f.wantJobs(jobsByState{data.AnnotationsRead: 3})
}

func TestAnnotationsThatFailCostNoOtherRow(t *testing.T) {
	f := newFixture(t)
	f.addTimeouts(3)
	f.refuse = refusing("/check-runs/201/annotations", http.StatusUnprocessableEntity)

	_, err := f.try(t.Context(), 0)

	if !strings.Contains(fmt.Sprint(err), "run 2: annotations of job 201") {
		t.Errorf("got %v, which does not name the job", err)
	}
	f.wantJobs(jobsByState{data.AnnotationsRead: 2, data.AnnotationsPending: 1})
}

func TestStoredJobsGetTheirAnnotationsWhileGitHubHasThem(t *testing.T) {
	f := newFixture(t)
	batch := data.Batch{}
	for id, created := range map[int64]utc.Time{1: daysAgo(200), 2: daysAgo(10)} {
		rows := batch.On(created)
		rows.Runs = []data.Run{{ID: id, Created: created, ArtifactsListed: now}}
		rows.Attempts = []data.Attempt{{RunID: id, Number: 1, Status: data.Completed, JobsListed: true}}
		rows.Jobs = []data.Job{{
			RunID:      id,
			Attempt:    1,
			ID:         id * 100,
			Status:     data.Completed,
			Conclusion: data.Cancelled,
			Started:    created,
			Completed:  created + utc.Hour,
			Runner:     "runner",
		}}
	}
	if err := f.store.Commit(repoName, batch, nil); err != nil {
		t.Fatal(err)
	}

	f.harvest()

	if got, want := f.takeAsked("/annotations"), []string{"/check-runs/200/annotations"}; !slices.Equal(got, want) {
		t.Errorf("asked for %v, want %v", got, want)
	}
}
