package night_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/data"
	"almanac/internal/config"
	"almanac/internal/utc"
)

func TestPastTheSearchCapWithinTheFloor(t *testing.T) {
	const runs, pages = 1300, 13
	tr := newTrial(t, start.Add(60*day), greenRuns(runs, time.Second/4)...)
	tr.window = utc.Span{Since: utc.At(start), Until: utc.At(start.Add(day))}

	used := tr.harvest().Requests

	// Runs and artifacts are each listed, and each run has its jobs and one download.
	if floor := 2*pages + 2*runs; used > floor*11/10 {
		t.Errorf("%d requests, for a floor of %d", used, floor)
	}
	tr.want(harvested{runs: runs, executions: runs, complete: true})
	tr.wantEachDownloadedOnce()
}

func TestDeletionsBetweenPagesHideNothing(t *testing.T) {
	tr := newTrial(t, start.Add(30*day), greenRuns(350, 2*time.Hour)...)
	world := tr.hub.World
	deleteFiveRuns := sync.OnceFunc(func() {
		world.Runs = slices.Delete(world.Runs, 340, 345)
		tr.hub.Reindex()
	})
	deleteAnArtifact := sync.OnceFunc(func() { world.Runs[330].Artifacts[0].Deleted = start })
	artifactsSeen := make(chan struct{})
	noteArtifactsSeen := sync.OnceFunc(func() { close(artifactsSeen) })
	tr.hub.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		listsArtifacts := strings.HasSuffix(r.URL.Path, "/actions/artifacts")
		if r.FormValue("page") == "2" && strings.HasSuffix(r.URL.Path, "/actions/runs") {
			<-artifactsSeen // so that the five runs' artifacts are listed, and then lost
			tr.hub.Do(deleteFiveRuns)
		}
		if r.FormValue("page") == "3" && listsArtifacts {
			tr.hub.Do(deleteAnArtifact)
		}
		serve(w, r)
		if listsArtifacts {
			noteArtifactsSeen()
		}
	}

	tr.harvest()

	tr.want(harvested{runs: 350, executions: 344, complete: true})
	if c := tr.record().Coverage; c.RunsGone != 5 || c.ArtifactsExpired != 6 {
		t.Errorf("got %d runs gone and %d artifacts expired, want 5 and 6", c.RunsGone, c.ArtifactsExpired)
	}
}

func TestNightsPickUpWhatComesLate(t *testing.T) {
	rerunAfterAMonth := addAttempt(newRun(1, start, data.TestFailed), start.Add(29*day), data.TestPassed)
	inFlight := newRun(2, start.Add(day-5*time.Minute), data.TestPassed)
	runningForWeeks := newRun(3, start.Add(time.Hour), data.TestPassed)
	runningForWeeks.Attempts[0].Ended = start.Add(34 * day)
	listedLate := newRun(4, start.Add(day-20*time.Minute), data.TestPassed)
	listedLate.Artifacts[0].Deleted = start
	tr := newTrial(t, start.Add(day), rerunAfterAMonth, inFlight, runningForWeeks, listedLate)

	tr.harvest()
	tr.want(harvested{runs: 4, executions: 1, complete: true})

	tr.hub.Do(func() { listedLate.Artifacts[0].Deleted = time.Time{} })
	for _, later := range []time.Duration{2 * day, 33 * day, 36 * day} {
		tr.setClock(start.Add(later))
		tr.harvest()
	}
	tr.want(harvested{runs: 4, yellowRuns: 1, executions: 4, flaky: 1, complete: true})
	tr.wantEachDownloadedOnce()

	tr.setClock(start.Add(37 * day))
	if quiet := tr.harvest(); quiet.Requests != 4 {
		t.Errorf("a quiet night took %d requests, want the repository and three listings", quiet.Requests)
	}
}

func TestAnEarlyHarvestSavesWhatARerunDeletes(t *testing.T) {
	rerun := addAttempt(newRun(7, start, data.TestFailed), start.Add(time.Hour), data.TestPassed)
	rerun.Artifacts[0].Deleted = start.Add(time.Hour)
	tr := newTrial(t, start.Add(11*time.Minute), rerun, newRun(8, start, data.TestPassed))

	tr.onlyRun = rerun.ID
	tr.harvest()
	tr.want(harvested{runs: 1, executions: 1, complete: false})

	tr.onlyRun = 0
	tr.setClock(start.Add(day))
	tr.harvest()
	tr.want(harvested{runs: 2, yellowRuns: 1, executions: 2, flaky: 1, complete: true})
}

func TestWideningBackfills(t *testing.T) {
	runs := greenRuns(6, 10*day)
	runs[0].Workflow = "other.yml"
	oddlyNamed := junitArtifact("odd-name", runs[1].Created.Add(time.Minute), data.TestFailed)
	runs[1].Artifacts = append(runs[1].Artifacts, oddlyNamed)
	tr := newTrial(t, start.Add(80*day), runs...)
	tr.cfg.Harvest.Workflows = []string{"ci.yml"}
	tr.window.Since = utc.At(start.Add(25 * day))
	tr.harvest()

	tr.window = utc.Always
	tr.want(harvested{runs: 3, executions: 3, complete: false})
	tr.harvest()
	tr.want(harvested{runs: 5, executions: 5, complete: true})
	if over := tr.record().Coverage.PassedOver; len(over) != 1 || over[0].Name != oddlyNamed.Name {
		t.Errorf("passed over %v, want only %s", over, oddlyNamed.Name)
	}

	tr.cfg.Harvest.Workflows = nil
	tr.cfg.Harvest.Artifacts = config.Globs{"*"}
	tr.wantIncomplete()
	tr.harvest()
	tr.want(harvested{runs: 6, executions: 7, complete: true})
	tr.wantEachDownloadedOnce()
}

func TestWhatGitHubHasDeletedIsAGap(t *testing.T) {
	tr := newTrial(t, start.Add(200*day), greenRuns(2, 150*day)...)
	tr.hub.World.Retention = 90 * day

	tr.harvest()

	lastDeleted := utc.At(start.Add(110*day - time.Second))
	if gaps := tr.record().Coverage.Gaps; len(gaps) != 1 || gaps[0].Until != lastDeleted {
		t.Errorf("gaps are %v, want all before the 90 days that GitHub keeps", gaps)
	}
}

func TestCopiesAndCheckRunsTakeNoTime(t *testing.T) {
	const legs, attemptSeconds = 130, 600
	run := addAttempt(newRun(1, start, data.TestFailed), start.Add(time.Hour), data.TestPassed)
	first, second := run.Attempts[0], run.Attempts[1]
	for i := range legs {
		leg := hostedJob(fmt.Sprint("leg ", i), data.Success, start, time.Second)
		first.Jobs = append(first.Jobs, leg)
		second.Jobs = append(second.Jobs, leg)
	}
	checkRun := &fakehub.Job{Name: "Test report", Conclusion: data.Success, Started: start, Completed: start}
	first.Jobs = append(first.Jobs, checkRun)
	tr := newTrial(t, start.Add(day), run)
	tr.hub.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if strings.HasSuffix(r.URL.Path, "/jobs") && r.FormValue("per_page") == "100" {
			w.WriteHeader(http.StatusBadGateway) // as on a big run
			return
		}
		serve(w, r)
	}

	tr.harvest()

	runtime := tr.record().Runtime
	if runtime.JobSeconds != 2*attemptSeconds+legs || runtime.RerunJobSeconds != attemptSeconds {
		t.Errorf("got %v seconds, and %v in re-runs", runtime.JobSeconds, runtime.RerunJobSeconds)
	}
	if len(runtime.Jobs) != legs+1 {
		t.Errorf("got %d jobs, want the legs and the test", len(runtime.Jobs))
	}
}

func TestATimeoutIsToldFromACancellation(t *testing.T) {
	const (
		timedOut = "The job has exceeded the maximum execution time of 30m0s"
		byHand   = "The run was canceled by @octocat."
	)
	for name, c := range map[string]struct {
		annotation string
		took       time.Duration
		refused    bool // the token lacks checks: read
		wantRed    int
	}{
		"a timeout, however long it took to stop": {annotation: timedOut, took: 1845 * time.Second, wantRed: 1},
		"a cancellation at a round length":        {annotation: byHand, took: 30 * time.Minute},
		"a round length, with nothing else known": {
			annotation: timedOut, took: 30 * time.Minute, refused: true, wantRed: 1,
		},
		"an odd length, with nothing else known": {annotation: byHand, took: 1845 * time.Second, refused: true},
	} {
		t.Run(name, func(t *testing.T) {
			runs := greenRuns(5, 3*time.Hour)
			last := runs[4]
			job := hostedJob("test", data.Cancelled, last.Created, c.took)
			job.Annotations = []fakehub.Annotation{{Message: c.annotation}}
			last.Artifacts = nil
			last.Attempts[0] = &fakehub.Attempt{
				Started:    job.Started,
				Ended:      job.Completed,
				Conclusion: data.Cancelled,
				Jobs:       []*fakehub.Job{job},
			}
			tr := newTrial(t, start.Add(day), runs...)
			tr.hub.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
				if c.refused && strings.HasSuffix(r.URL.Path, "/annotations") {
					w.WriteHeader(http.StatusForbidden)
					return
				}
				serve(w, r)
			}

			tr.harvest()

			tr.want(harvested{runs: 5, executions: 4, complete: true})
			if got := tr.record().Runs.Red; got != c.wantRed {
				t.Errorf("%d runs are red, want %d", got, c.wantRed)
			}
		})
	}
}

func TestABadArtifactIsARowWithItsReason(t *testing.T) {
	holding := func(content []byte) func(*fakehub.Artifact) {
		return func(a *fakehub.Artifact) { a.Content = func() []byte { return content } }
	}
	cases := []struct {
		spoil      func(*fakehub.Artifact)
		wantState  data.ArtifactState
		wantReason string
	}{
		{
			spoil:      func(a *fakehub.Artifact) { a.Expires = start.Add(time.Hour) },
			wantState:  data.Expired,
			wantReason: "the artifact has expired",
		},
		{
			spoil:      holding([]byte("PK\x03\x04 and no more")),
			wantState:  data.Unreadable,
			wantReason: "the zip is corrupt",
		},
		{
			spoil:      func(a *fakehub.Artifact) { a.Size = 1 << 30 },
			wantState:  data.Unreadable,
			wantReason: "refused: it is larger than 512 MiB",
		},
		{
			spoil:      holding(fakehub.Zip(map[string][]byte{"notes.txt": nil}, false)),
			wantState:  data.Read,
			wantReason: "it holds no test report",
		},
		{
			spoil:      func(a *fakehub.Artifact) { a.Digest = "sha256:0000" },
			wantState:  data.Read,
			wantReason: "the download does not match",
		},
	}
	runs := greenRuns(len(cases)+2, time.Hour)
	for i, c := range cases {
		c.spoil(runs[i].Artifacts[0])
	}
	notZipped := holding([]byte(`<testsuite><testcase name="unzipped"/></testsuite>`)) // which is no problem
	notZipped(runs[len(cases)].Artifacts[0])
	tr := newTrial(t, start.Add(day), runs...)
	tr.cfg.Harvest.Artifacts = config.Globs{"junit"}

	tr.harvest()

	tr.want(harvested{runs: len(runs), executions: 3, complete: true})
	problems := tr.record().Coverage.Problems
	if len(problems) != len(cases) {
		t.Fatalf("got %d problems, want %d: %+v", len(problems), len(cases), problems)
	}
	slices.Reverse(problems) // oldest first
	for i, c := range cases {
		if got := problems[i]; got.State != c.wantState || !strings.HasPrefix(got.Reason, c.wantReason) {
			t.Errorf("got %s: %s, want %s: %s", got.State, got.Reason, c.wantState, c.wantReason)
		}
	}
}

func TestAnOldWindowSkipsNewerArtifacts(t *testing.T) {
	runs := greenRuns(300, 4*time.Hour)
	for _, r := range runs[100:] {
		for range 60 {
			r.Artifacts = append(r.Artifacts, &fakehub.Artifact{Name: "build", Created: r.Created})
		}
	}
	tr := newTrial(t, start.Add(60*day), runs...)
	tr.window.Until = utc.At(runs[99].Created)

	if used := tr.harvest().Requests; used > 220 {
		t.Errorf("%d requests, though only 200 are jobs and downloads", used)
	}
	tr.want(harvested{runs: 100, executions: 100, complete: true})
}
