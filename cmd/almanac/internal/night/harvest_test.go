package night_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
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

var start = time.Date(2026, 10, 1, 0, 0, 0, 0, time.UTC)

func report(name string, at time.Time, outcome data.Outcome) *fakehub.Artifact {
	return &fakehub.Artifact{Name: name, Created: at, Expires: at.Add(90 * day), Content: func() []byte {
		return fakehub.Zip(map[string][]byte{"r.xml": sample.JUnit([]sample.Test{{ID: "c::t", Outcome: outcome}})}, false)
	}}
}

// addAttempt adds an attempt of one job, which takes ten minutes and uploads one report.
func addAttempt(r *fakehub.Run, at time.Time, outcome data.Outcome) *fakehub.Run {
	conclusion, end := map[data.Outcome]string{data.TestPassed: "success", data.TestFailed: "failure"}[outcome], at.Add(10*time.Minute)
	job := &fakehub.Job{Name: "test", Conclusion: conclusion, Started: at, Completed: end, Labels: []string{"ubuntu-latest"}}
	r.Attempts = append(r.Attempts, &fakehub.Attempt{Started: at, Ended: end, Conclusion: conclusion, Jobs: []*fakehub.Job{job}})
	r.Artifacts = append(r.Artifacts, report("junit", end, outcome))
	return r
}

func newRun(id int, at time.Time, outcome data.Outcome) *fakehub.Run {
	return addAttempt(&fakehub.Run{ID: int64(id), Workflow: "ci.yml", Event: "push", Branch: "main", SHA: fmt.Sprint("sha", id), Created: at}, at, outcome)
}

func greenRuns(n int, apart time.Duration) []*fakehub.Run {
	runs := make([]*fakehub.Run, n)
	for i := range runs {
		runs[i] = newRun(i+1, start.Add(time.Duration(i)*apart).Truncate(time.Second), data.TestPassed)
	}
	return runs
}

type trial struct {
	*testing.T
	*fakehub.Server
	store  *data.Writer
	cfg    *config.Config
	window utc.Span
	budget gh.Budget
	only   int64
}

func newTrial(t *testing.T, now time.Time, runs ...*fakehub.Run) *trial {
	t.Parallel()
	store, err := data.OpenWriter(t.Context(), t.TempDir(), "test")
	if err != nil {
		t.Fatal(err)
	}
	hub := fakehub.Start(&fakehub.World{Repo: "acme/widgets", Runs: runs}, now)
	t.Cleanup(hub.Close)
	t.Cleanup(store.Close)
	return &trial{T: t, Server: hub, store: store, cfg: config.Default(), window: utc.Always}
}

func (t *trial) try(ctx context.Context) (harvest.Summary, error) {
	client, err := gh.New(t.URL, "the-token", t.World.Repo, t.budget)
	if err != nil {
		t.Fatal(err)
	}
	return harvest.Harvest(ctx, client, t.store, harvest.Options{Config: t.cfg, Window: t.window, Run: t.only, Now: utc.At(t.Now)})
}

func (t *trial) harvest() harvest.Summary {
	t.Helper()
	summary, err := t.try(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return summary
}

func (t *trial) at(now time.Time) *trial {
	t.Do(func() { t.Now = now })
	return t
}

func (t *trial) record() *analyze.Record {
	t.Helper()
	repo := t.store.Repo(t.World.Repo)
	window := utc.Span{Since: utc.At(start), Until: utc.At(t.Now)}.Clip(t.window)
	record, err := analyze.Build(repo, repo.State, t.cfg, analyze.Query{Window: window, Now: utc.At(t.Now)})
	if err != nil {
		t.Fatal(err)
	}
	return record
}

func (t *trial) want(figures string) {
	t.Helper()
	r := t.record()
	got := fmt.Sprintf("runs=%d yellow=%d executions=%d flaky=%d complete=%t", r.Runs.Total, r.Runs.Yellow, r.Flakes.Executions, r.Flakes.Flaky, r.Coverage.Complete)
	for figure := range strings.FieldsSeq(figures) {
		if !slices.Contains(strings.Fields(got), figure) {
			t.Errorf("got %s, want %s", got, figure)
		}
	}
}

func (t *trial) wantEachDownloadedOnce() {
	t.Helper()
	if most := slices.Max(slices.Collect(maps.Values(t.Downloads))); most != 1 || t.Leaks != 0 {
		t.Errorf("one artifact was downloaded %d times, and the token leaked %d times", most, t.Leaks)
	}
}

func TestPastTheSearchCapWithinTheFloor(x *testing.T) {
	t := newTrial(x, start.Add(60*day), greenRuns(1300, time.Second/4)...)
	t.window = utc.Span{Since: utc.At(start), Until: utc.At(start.Add(day))}
	if used, floor := t.harvest().Requests, 13+1300+13+1300; used > floor*11/10 {
		t.Errorf("%d requests, for a floor of %d", used, floor)
	}
	t.want("runs=1300 executions=1300 complete=true")
	t.wantEachDownloadedOnce()
}

func TestDeletionsBetweenPagesHideNothing(x *testing.T) {
	t := newTrial(x, start.Add(30*day), greenRuns(350, 2*time.Hour)...)
	var runs, artifacts sync.Once
	t.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if r.FormValue("page") == "2" && strings.HasSuffix(r.URL.Path, "/actions/runs") {
			runs.Do(func() { t.Do(func() { t.World.Runs = slices.Delete(t.World.Runs, 340, 345); t.Reindex() }) })
		} else if r.FormValue("page") == "3" && strings.HasSuffix(r.URL.Path, "/actions/artifacts") {
			artifacts.Do(func() { t.Do(func() { t.World.Runs[330].Artifacts[0].Deleted = start }) })
		}
		serve(w, r)
	}
	t.harvest()
	t.want("runs=350 executions=344 complete=true")
	if c := t.record().Coverage; c.RunsGone != 5 || c.ArtifactsExpired != 6 {
		t.Errorf("got %d runs gone and %d artifacts expired, want 5 and 6", c.RunsGone, c.ArtifactsExpired)
	}
}

func TestNightsPickUpWhatComesLate(x *testing.T) {
	rerun := addAttempt(newRun(1, start, data.TestFailed), start.Add(29*day), data.TestPassed)
	inFlight, slow := newRun(2, start.Add(day-5*time.Minute), data.TestPassed), newRun(3, start.Add(time.Hour), data.TestPassed)
	slow.Attempts[0].Ended = start.Add(34 * day)
	listedLate := newRun(4, start.Add(day-20*time.Minute), data.TestPassed)
	listedLate.Artifacts[0].Deleted = start
	t := newTrial(x, start.Add(day), rerun, inFlight, slow, listedLate)
	t.harvest()
	t.want("runs=4 executions=1 flaky=0")
	t.Do(func() { listedLate.Artifacts[0].Deleted = time.Time{} })
	for _, days := range []time.Duration{2, 33, 36} {
		t.at(start.Add(days * day)).harvest()
	}
	t.want("runs=4 yellow=1 executions=4 flaky=1 complete=true")
	t.wantEachDownloadedOnce()
	if quiet := t.at(start.Add(37 * day)).harvest(); quiet.Requests != 4 {
		t.Errorf("a quiet night took %d requests, want the repository and three listings", quiet.Requests)
	}
}

func TestAnEarlyHarvestSavesWhatARerunDeletes(x *testing.T) {
	run := addAttempt(newRun(7, start, data.TestFailed), start.Add(time.Hour), data.TestPassed)
	run.Artifacts[0].Deleted = start.Add(time.Hour)
	t := newTrial(x, start.Add(11*time.Minute), run, newRun(8, start, data.TestPassed))
	t.only = 7
	t.harvest()
	t.want("runs=1 executions=1 complete=false")
	t.only = 0
	t.at(start.Add(day)).harvest()
	t.want("runs=2 executions=2 flaky=1 complete=true")
}

func TestWideningBackfills(x *testing.T) {
	runs := greenRuns(6, 10*day)
	runs[0].Workflow = "other.yml"
	runs[1].Artifacts = append(runs[1].Artifacts, report("odd-name", runs[1].Created.Add(time.Minute), data.TestFailed))
	t := newTrial(x, start.Add(80*day), runs...)
	t.cfg.Harvest.Workflows, t.window.Since = []string{"ci.yml"}, utc.At(start.Add(25*day))
	t.harvest()
	t.window = utc.Always
	t.want("runs=3 complete=false")
	t.harvest()
	t.want("runs=5 executions=5 complete=true")
	if over := t.record().Coverage.PassedOver; len(over) != 1 || over[0].Name != "odd-name" {
		t.Errorf("passed over %v", over)
	}
	t.cfg.Harvest = config.Default().Harvest
	t.cfg.Harvest.Artifacts = config.Globs{"*"}
	t.want("complete=false")
	t.harvest()
	t.want("runs=6 executions=7 complete=true")
	t.wantEachDownloadedOnce()
}

func TestWhatGitHubHasDeletedIsAGap(x *testing.T) {
	t := newTrial(x, start.Add(200*day), newRun(1, start, data.TestPassed), newRun(2, start.Add(150*day), data.TestPassed))
	t.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if strings.HasSuffix(r.URL.Path, "/actions/runs") {
			r.URL.RawQuery += "&head_sha=sha2"
		}
		serve(w, r)
	}
	t.harvest()
	if gaps := t.record().Coverage.Gaps; len(gaps) != 1 || gaps[0].Until != utc.At(start.Add(110*day-time.Second)) {
		t.Errorf("gaps are %v, want all before the 90 days that GitHub keeps", gaps)
	}
}

func TestCopiesAndCheckRunsTakeNoTime(x *testing.T) {
	run := addAttempt(newRun(1, start, data.TestFailed), start.Add(time.Hour), data.TestPassed)
	for i := range 130 {
		job := &fakehub.Job{Name: fmt.Sprint("leg ", i), Conclusion: "success", Started: start, Completed: start.Add(time.Second), Labels: []string{"ubuntu-latest"}}
		run.Attempts[0].Jobs, run.Attempts[1].Jobs = append(run.Attempts[0].Jobs, job), append(run.Attempts[1].Jobs, job)
	}
	run.Attempts[0].Jobs = append(run.Attempts[0].Jobs, &fakehub.Job{Name: "Test report", Conclusion: "success", Started: start, Completed: start})
	t := newTrial(x, start.Add(day), run)
	t.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if strings.HasSuffix(r.URL.Path, "/jobs") && r.FormValue("per_page") == "100" {
			w.WriteHeader(http.StatusBadGateway) // as on a big run
		} else {
			serve(w, r)
		}
	}
	t.harvest()
	if rt := t.record().Runtime; rt.JobSeconds != 600+130+600 || rt.RerunJobSeconds != 600 || len(rt.Jobs) != 131 {
		t.Errorf("got %v seconds, %v in re-runs, and %d jobs", rt.JobSeconds, rt.RerunJobSeconds, len(rt.Jobs))
	}
}

func TestABadArtifactIsARowWithItsReason(x *testing.T) {
	runs := greenRuns(7, time.Hour)
	content := func(text string) func() []byte { return func() []byte { return []byte(text) } }
	runs[0].Artifacts[0].Expires = start.Add(time.Hour)
	runs[1].Artifacts[0].Content = content("PK\x03\x04 and no more")
	runs[2].Artifacts[0].Size = 1 << 30
	runs[3].Artifacts[0].Content = content(string(fakehub.Zip(map[string][]byte{"notes.txt": nil}, false)))
	runs[4].Artifacts[0].Digest = "sha256:0000"
	runs[5].Artifacts[0].Content = content(`<testsuite><testcase name="unzipped"/></testsuite>`)
	t := newTrial(x, start.Add(day), runs...)
	t.cfg.Harvest.Artifacts = config.Globs{"junit"}
	t.harvest()
	t.want("runs=7 executions=3 complete=true")
	problems := t.record().Coverage.Problems
	slices.Reverse(problems)
	for i, want := range []string{"expired: the artifact has expired", "unreadable: the zip is corrupt", "unreadable: refused: it is larger than 512 MiB", "read: it holds no test report", "read: the download does not match"} {
		if got := fmt.Sprint(problems[i].State, ": ", problems[i].Reason); !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestASmallBudgetGetsThereNewestFirst(x *testing.T) {
	runs := greenRuns(900, 2*time.Hour)
	runs[300].Artifacts[0].Expires = start.Add(77 * day)
	t := newTrial(x, start.Add(76*day), runs...)
	t.budget.MaxRequests = 9
	for tries := 1; ; tries++ {
		summary, err := t.try(t.Context())
		if summary.Requests > t.budget.MaxRequests || err != nil && !errors.Is(err, gh.ErrBudget) || tries > 150 {
			t.Fatalf("try %d: %d requests and %v", tries, summary.Requests, err)
		}
		if err == nil {
			break
		}
		t.want("complete=false")
		if !summary.Unlisted && t.budget.MaxRequests == 9 {
			t.budget.MaxRequests = 200
		} else if t.budget.MaxRequests == 200 {
			if t.budget.MaxRequests = 2000; t.Downloads[runs[300].Artifacts[0].ID] != 1 || t.Downloads[runs[880].Artifacts[0].ID] != 1 || t.Downloads[runs[400].Artifacts[0].ID] != 0 || summary.DownloadsLeft != 900-len(t.Downloads) {
				t.Errorf("want what expires first, then the newest; got %d downloads and %+v", len(t.Downloads), summary)
			}
		}
	}
	t.want("runs=900 executions=900 complete=true")
	t.wantEachDownloadedOnce()
}

func TestAnOldWindowSkipsNewerArtifacts(x *testing.T) {
	runs := greenRuns(300, 4*time.Hour)
	for _, r := range runs[100:] {
		for range 60 {
			r.Artifacts = append(r.Artifacts, &fakehub.Artifact{Name: "build", Created: r.Created})
		}
	}
	t := newTrial(x, start.Add(60*day), runs...)
	t.window.Until = utc.At(runs[99].Created)
	if used := t.harvest().Requests; used > 220 {
		t.Errorf("%d requests, though 200 are jobs and downloads", used)
	}
	t.want("runs=100 executions=100 complete=true")
}

func TestFaultsAreRetried(x *testing.T) {
	t := newTrial(x, start.Add(9*day), greenRuns(150, time.Hour)...)
	var mu sync.Mutex
	rng := rand.New(rand.NewPCG(5, 6))
	t.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		mu.Lock()
		luck := rng.IntN(20)
		mu.Unlock()
		switch whole := httptest.NewRecorder(); luck {
		case 0:
			http.Error(w, "<html>Unicorn!</html>", http.StatusBadGateway)
		case 1:
			serve(whole, r)
			w.Header().Set("Content-Length", strconv.Itoa(whole.Body.Len()))
			_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
		default:
			serve(w, r)
		}
	}
	t.harvest()
	t.want("runs=150 executions=150 complete=true")
}

func TestOneLostDownloadHoldsUpNoOtherAndLeaksNoAddress(x *testing.T) {
	t := newTrial(x, start.Add(day), greenRuns(3, time.Hour)...)
	t.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if r.URL.Path == "/1000" {
			panic(http.ErrAbortHandler)
		}
		serve(w, r)
	}
	if _, err := t.try(t.Context()); err == nil || strings.Contains(err.Error(), "sig=") || !strings.Contains(err.Error(), "artifact 1000 of run 1") {
		t.Errorf("got %v", err)
	}
	t.want("runs=3 executions=2 complete=false")
	t.Do(func() { t.Intercept = nil })
	t.harvest()
	t.want("executions=3 complete=true")
}

func TestALimitReplyPausesEveryWorker(x *testing.T) {
	t := newTrial(x, start.Add(9*day), greenRuns(200, time.Hour)...)
	var count, during, limitedAt atomic.Int64
	t.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if since := time.Since(time.Unix(0, limitedAt.Load())); !r.URL.Query().Has("sig") && since > time.Second && since < 1900*time.Millisecond {
			during.Add(1)
		}
		if time.Sleep(20 * time.Millisecond); !r.URL.Query().Has("sig") && count.Add(1) == 60 {
			limitedAt.Store(time.Now().UnixNano())
			w.Header().Set("Retry-After", "2")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		time.Sleep(150 * time.Millisecond) // so that the work would go on through the pause
		serve(w, r)
	}
	t.harvest()
	if t.want("executions=200"); during.Load() > 0 {
		t.Errorf("%d requests came during the wait", during.Load())
	}
}

func TestTheReserveIsLeftForCI(x *testing.T) {
	t := newTrial(x, start.Add(9*day), greenRuns(200, time.Hour)...)
	var used atomic.Int64
	reset := fmt.Sprint(time.Now().Add(time.Hour).Unix())
	t.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if !r.URL.Query().Has("sig") {
			w.Header().Set("X-RateLimit-Limit", "200")
			w.Header().Set("X-RateLimit-Remaining", fmt.Sprint(200-used.Add(1)))
			w.Header().Set("X-RateLimit-Reset", reset)
		}
		serve(w, r)
	}
	t.budget.Reserve = 0.2
	if summary, err := t.try(t.Context()); !errors.Is(err, gh.ErrBudget) || used.Load() > 160 || used.Load() < 150 || summary.Downloads == 0 {
		t.Errorf("used %d of 200 for %+v, and got %v", used.Load(), summary, err)
	}
}

func TestBeingStoppedKeepsWhatWasFetched(x *testing.T) {
	t := newTrial(x, start.Add(20*day), greenRuns(400, time.Hour)...)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var blobs atomic.Int64
	t.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if r.URL.Query().Has("sig") && blobs.Add(1) == 150 {
			stop()
		}
		serve(w, r)
	}
	summary, err := t.try(ctx)
	if kept := t.record().Coverage; !errors.Is(err, context.Canceled) || summary.Downloads < 100 || kept.Complete || kept.ArtifactsRead < 60 {
		t.Errorf("got %v after %d downloads, and kept %d", err, summary.Downloads, kept.ArtifactsRead)
	}
	if rest := t.harvest(); rest.Downloads != 400-summary.Downloads {
		t.Errorf("%d downloads after %d", rest.Downloads, summary.Downloads)
	}
	t.want("runs=400 executions=400 complete=true")
}
