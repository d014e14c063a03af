package harvest_test

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"almanac/data"
	"almanac/harvest/artifact"
	"almanac/internal/collect"
	"almanac/internal/gh"
	"almanac/internal/joblog"
	"almanac/internal/utc"
)

// addFullRun adds a run that has one of everything: a timeout, a failure with its log, a re-run and a report.
func (f *fixture) addFullRun(created utc.Time) *stubRun {
	run := f.addRun(created)
	run.latest().Conclusion = data.Failure
	f.addFailedJob(run)
	f.logs[f.addCancelledJob(run, 31*utc.Minute, timedOut)] = logOf("##[error]The operation was canceled.")
	run.rerun(created + 2*utc.Hour)
	run.addArtifact("junit")
	return run
}

// holdings counts what a store has in full.
type holdings struct{ attempts, jobs, timeouts, logs, reports, gone int }

func (f *fixture) holdings() holdings {
	rows := f.stored()
	return holdings{
		attempts: collect.Count(rows.Attempts, func(a data.Attempt) bool { return a.JobsListed && a.Conclusion != "" }),
		jobs:     len(rows.Jobs),
		timeouts: len(rows.Annotations),
		logs:     collect.Count(rows.Logs, func(l data.Log) bool { return l.State == data.LogRead }),
		reports:  collect.Count(rows.Artifacts, func(a data.Artifact) bool { return a.Passed == 1 }),
		gone:     collect.Count(rows.Runs, func(r data.Run) bool { return r.Gone }),
	}
}

func (f *fixture) wantFullRuns(runs int) {
	f.t.Helper()
	want := holdings{attempts: 2 * runs, jobs: 2 * runs, timeouts: runs, logs: 2 * runs, reports: runs}
	if got := f.holdings(); got != want {
		f.t.Errorf("the store has %+v, want %+v", got, want)
	}
}

func shortening(suffix string) func(http.ResponseWriter, *http.Request, *gh.Page) string {
	return func(_ http.ResponseWriter, r *http.Request, page *gh.Page) string {
		if strings.HasSuffix(r.URL.Path, suffix) {
			page.Runs = collect.First(page.Runs, len(page.Runs)/2)
			page.Jobs = collect.First(page.Jobs, len(page.Jobs)/2)
			page.Artifacts = collect.First(page.Artifacts, len(page.Artifacts)/2)
		}
		return ""
	}
}

func answering(suffix, body string) func(http.ResponseWriter, *http.Request, *gh.Page) string {
	return func(_ http.ResponseWriter, r *http.Request, _ *gh.Page) string {
		if strings.HasSuffix(r.URL.Path, suffix) {
			return body
		}
		return ""
	}
}

func TestOneBadNightIsMendedByTheNext(t *testing.T) {
	const proxyPage = "<!DOCTYPE html><title>Blocked</title>"
	allButListings := func(r *http.Request) int {
		if strings.Contains(r.URL.Path, "/actions/runs/") || strings.HasSuffix(r.URL.Path, "/zip") {
			return http.StatusNotFound
		}
		return 0
	}
	for name, c := range map[string]struct {
		refuse  func(*http.Request) int
		alter   func(http.ResponseWriter, *http.Request, *gh.Page) string
		blob    string
		wantErr string // "" if the bad night cannot tell
	}{
		"404 for jobs":        {refuse: refusing("/jobs", http.StatusNotFound), wantErr: "GitHub still has the run"},
		"404 for attempts":    {refuse: refusing("/attempts/1", http.StatusNotFound), wantErr: "still has the run"},
		"404 for downloads":   {refuse: refusing("/zip", http.StatusNotFound), wantErr: "but still lists it"},
		"410 for downloads":   {refuse: refusing("/zip", http.StatusGone), wantErr: "but still lists it"},
		"404 for logs":        {refuse: refusing("/logs", http.StatusNotFound)},
		"404 for annotations": {refuse: refusing("/annotations", http.StatusNotFound)},
		"404 for every run":   {refuse: allButListings},
		"404 for runs":        {refuse: refusing("/actions/runs", http.StatusNotFound), wantErr: "runs up to 2026"},
		"few runs":            {alter: shortening("/runs"), wantErr: "shorter than its total"},
		"few jobs":            {alter: shortening("/jobs"), wantErr: "shorter than its total"},
		"few artifacts":       {alter: shortening("/artifacts")},
		"a proxy's page":      {alter: answering("/jobs", proxyPage), wantErr: "a web page came"},
		"a proxy's JSON":      {alter: answering("/runs", `{"message": "blocked"}`), wantErr: "is no listing"},
		"a proxy's download":  {blob: proxyPage, wantErr: "a web page came"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			for _, days := range []int{2, 20, 60} {
				f.blobs[f.addFullRun(daysAgo(days)).artifacts[0].ID] = c.blob
			}
			f.refuse = c.refuse
			f.alter = c.alter

			_, err := f.try(t.Context(), 0)
			if !strings.Contains(fmt.Sprint(err), c.wantErr) || c.wantErr == "" && err != nil {
				t.Errorf("the bad night gave %v, want %q", err, c.wantErr)
			}

			f.refuse = nil
			f.alter = nil
			clear(f.blobs)
			f.harvestNextNight()
			f.wantFullRuns(3)
			if quiet := f.harvestNextNight(); quiet.Requests != listingRequests || len(quiet.Notes) > 0 {
				t.Errorf("the night after asked for %v, and noted %q", f.takeAsked(""), quiet.Notes)
			}
			if left := f.store.Repo(repoName).Setbacks; len(left) > 0 {
				t.Errorf("the store still has the setbacks %v", left)
			}
		})
	}
}

func TestAFailingListingCostsOnlyItself(t *testing.T) {
	unfiltered := func(r *http.Request) int {
		if strings.HasSuffix(r.URL.Path, "/runs") && r.FormValue("created") == "" {
			return http.StatusBadRequest
		}
		return 0
	}
	for name, c := range map[string]struct {
		refuse       func(*http.Request) int
		wantFailures int
		wantNotes    int
	}{
		"no pull requests":      {refuse: refusing("/pulls", http.StatusNotFound), wantNotes: 1},
		"failing pull requests": {refuse: refusing("/pulls", http.StatusBadRequest), wantFailures: 1},
		"all artifacts":         {refuse: refusing("/actions/artifacts", http.StatusBadRequest), wantNotes: 1},
		"all runs":              {refuse: unfiltered},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			for days := 1; days <= 4; days++ {
				f.addFullRun(daysAgo(days))
			}
			f.refuse = c.refuse

			summary, err := f.try(t.Context(), 0)

			f.wantFullRuns(4)
			if len(summary.Failures) != c.wantFailures || len(summary.Notes) != c.wantNotes {
				t.Errorf("got %v, the failures %v and the notes %q", err, summary.Failures, summary.Notes)
			}
		})
	}
}

func TestADownloadThatNeverWorksFailsOneNightAndBecomesAStatedGap(t *testing.T) {
	f := newFixture(t)
	f.addFullRun(daysAgo(40))
	f.addFullRun(daysAgo(1))
	f.refuse = refusing("/1001/zip", http.StatusBadRequest)

	summary, err := f.try(t.Context(), 0)
	if !strings.HasPrefix(fmt.Sprint(err), "artifact 1001 of run 1") || summary.Downloads != 1 {
		t.Errorf("got %v after %d downloads, want the failure after the other", err, summary.Downloads)
	}
	for range 3 {
		if notes := f.harvestNextNight().Notes; len(notes) != 1 || !strings.Contains(notes[0], "artifact 1001") {
			t.Errorf("got the notes %q, want one on the artifact", notes)
		}
	}
	if got := f.stored().Artifacts[0]; got.State != data.Unreadable || !strings.Contains(got.Reason, "keeps failing") {
		t.Errorf("got %+v, want a stated gap", got)
	}

	f.refuse = nil
	f.harvestNextNight()
	f.wantFullRuns(2)
}

func TestARunDoesNotWaitForEverForLogsAndAnnotationsThatFail(t *testing.T) {
	f := newFixture(t)
	f.addFullRun(daysAgo(1))
	f.refuse = func(r *http.Request) int {
		return cmp.Or(refusing("/logs", http.StatusBadRequest)(r), refusing("/annotations", http.StatusBadRequest)(r))
	}
	_, _ = f.try(t.Context(), 0) // the first night fails
	for range 3 {
		f.harvestNextNight()
	}
	f.wantLogs(data.LogGone)
	f.wantJobs(jobsByState{data.AnnotationsNotAsked: 1, data.AnnotationsUnavailable: 1})

	f.refuse = nil
	f.harvestNextNight()
	f.wantLogs(data.LogRead, data.LogRead)
}

func TestASetbackIsTriedLessAndLessOften(t *testing.T) {
	f := newFixture(t)
	f.addRun(daysAgo(1)).addArtifact("junit")
	f.refuse = refusing("/zip", http.StatusBadRequest)

	for range 48 {
		_, _ = f.try(t.Context(), 0) // those of the first day fail
		f.options.Now += utc.Hour
	}

	if asked := len(f.takeAsked("/zip")); asked < 5 || asked > 12 {
		t.Errorf("48 hourly harvests asked %d times", asked)
	}
}

func TestAnAnswerOfNotFoundIsBelievedOnceItHasLasted(t *testing.T) {
	for _, suffix := range []string{"/logs", "/annotations", "/attempts/1"} {
		t.Run(suffix, func(t *testing.T) {
			f := newFixture(t)
			f.addFullRun(daysAgo(1))
			f.refuse = refusing(suffix, http.StatusNotFound)
			_, _ = f.try(t.Context(), 0) // an attempt that is missing fails it
			for range 4 {
				f.harvestNextNight()
			}

			if quiet := f.harvestNextNight(); quiet.Requests != listingRequests || quiet.RunsLeft != 0 {
				t.Errorf("the sixth night asked for %v, and left %d runs", f.takeAsked(""), quiet.RunsLeft)
			}
		})
	}
}

func TestFailingDownloadsHoldUpNoJobs(t *testing.T) {
	const runs = 200
	f := newFixture(t)
	for range runs {
		run := f.addRun(daysAgo(1))
		run.addJob(data.Success, utc.Minute)
		run.addArtifact("junit")
	}
	f.refuse = refusing("/zip", http.StatusForbidden)

	summary, _ := f.try(t.Context(), 0)

	if jobs := len(f.stored().Jobs); jobs != runs || len(summary.Failures) > runs/2 {
		t.Errorf("got %d jobs and %d failures, want all jobs, and the downloads given up", jobs, len(summary.Failures))
	}
}

func TestWhatIsDeletedAfterItWasListed(t *testing.T) {
	f := newFixture(t)
	kept := f.addRun(daysAgo(1))
	kept.addArtifact("junit")
	f.addRun(daysAgo(2)).addArtifact("junit")
	f.harvestCutShort(listingRequests)
	kept.artifacts = nil
	f.runs = []*stubRun{kept}
	f.refuse = refusing("/zip", http.StatusNotFound)

	f.harvestNextNight()

	got := f.stored()
	if !got.Runs[0].Gone || got.Runs[1].Gone || got.Artifacts[1].State != data.Expired {
		t.Errorf("got %+v with %+v, want one run gone, and the other's artifact expired", got.Runs, got.Artifacts)
	}
	if quiet := f.harvestNextNight(); quiet.Requests != listingRequests {
		t.Errorf("the next night asked for %v", f.takeAsked(""))
	}
}

func TestWhatAnOlderParserReadIsReadAgain(t *testing.T) {
	f := newFixture(t)
	batch := data.Batch{}
	// GitHub still has the first run's artifact. The second's has expired, and the third's was deleted.
	for _, days := range []int{50, 49, 48} {
		run := f.addRun(daysAgo(days))
		job := f.addFailedJob(run)
		listed := run.addArtifact("junit")
		id := run.latest().ID
		if id == 2 {
			listed.Expires = daysAgo(1)
		}
		rows := batch.On(daysAgo(days))
		rows.Runs = []data.Run{{ID: id, Workflow: "ci.yml", Created: daysAgo(days), ArtifactsListed: daysAgo(40)}}
		rows.Attempts = []data.Attempt{
			{RunID: id, Number: 1, Status: data.Completed, Conclusion: data.Success, JobsListed: true},
		}
		rows.Jobs = []data.Job{{RunID: id, ID: job, Status: data.Completed, Conclusion: data.Failure, Runner: "r"}}
		rows.Logs = []data.Log{{RunID: id, JobID: job, State: data.LogRead, Parser: joblog.Version - 1}}
		rows.Artifacts = []data.Artifact{
			{RunID: id, ID: listed.ID, Name: "junit", Expires: listed.Expires, State: data.Read, Passed: 7},
		}
	}
	if err := f.store.Commit(repoName, batch, nil); err != nil {
		t.Fatal(err)
	}
	f.runs[2].artifacts = nil
	f.refuse = refusing("/3001/zip", http.StatusNotFound)

	f.harvest()

	got := f.stored()
	passed := collect.Map(got.Artifacts, func(a data.Artifact) int32 { return a.Passed })
	if !slices.Equal(passed, []int32{1, 7, 7}) || got.Artifacts[0].Parser != artifact.ParserVersion {
		t.Errorf("got %+v, want only the first read again", got.Artifacts)
	}
	if log := got.Logs[0]; log.Parser != joblog.Version || !strings.Contains(log.Excerpt, compileError) {
		t.Errorf("got %+v, want it read again", log)
	}
	if quiet := f.harvestNextNight(); quiet.Requests != listingRequests {
		t.Errorf("the next night asked for %v", f.takeAsked(""))
	}
}
