package harvest_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/gh"
	"almanac/internal/utc"
)

// addRunsEvery adds a run with one job at each interval from a time on, up to the fixture's clock.
func (f *fixture) addRunsEvery(interval, from utc.Time) {
	for at := from; at < f.options.Now; at += interval {
		run := f.addRun(at)
		run.latest().Updated = at + utc.Second
		run.addJob(data.Success, utc.Second)
	}
}

// countFetched counts the runs of a span whose jobs are stored.
func (f *fixture) countFetched(span utc.Span) int {
	return collect.Count(f.stored().Jobs, func(job data.Job) bool { return span.Holds(job.Started) })
}

func TestABudgetBelowTheListingFetchesTheNewestAndWhatIsAboutToGo(t *testing.T) {
	f := newFixture(t)
	f.addRunsEvery(30*utc.Minute, daysAgo(90)+utc.Hour)

	f.harvestCutShort(40) // the listing alone takes 44

	newest := f.countFetched(utc.Span{Since: daysAgo(1), Until: now})
	oldest := f.countFetched(utc.Span{Since: daysAgo(90), Until: daysAgo(88)})
	if newest < 10 || oldest < 10 || newest+oldest != f.countFetched(utc.Always) {
		t.Errorf("fetched %d of the newest runs and %d of the oldest, want some of both and no other", newest, oldest)
	}
	if since := f.store.Repo(repoName).ShortSince; since != now {
		t.Errorf("it is said to be short of budget since %s", since)
	}
}

func TestTheDefaultBranchAndFailuresGoFirst(t *testing.T) {
	f := newFixture(t)
	for hours := range utc.Time(5) {
		f.addRun(now-(10-hours)*utc.Hour).addJob(data.Success, utc.Minute)
	}
	f.runs[0].latest().Branch = "main"
	f.runs[1].latest().Conclusion = data.Failure
	f.runs[2].latest().Branch = "main"
	f.runs[2].latest().HeadRepository.FullName = "fork/widgets"

	f.harvestCutShort(listingRequests + 3)

	want := []string{"/actions/runs/1/jobs", "/actions/runs/2/jobs", "/actions/runs/5/jobs"}
	if got := f.takeAsked("/jobs"); !slices.Equal(got, want) {
		t.Errorf("asked for %v, want %v", got, want)
	}
	f.harvest()
	if since := f.store.Repo(repoName).ShortSince; since != 0 {
		t.Errorf("after catching up, it is said to be short of budget since %s", since)
	}
}

func TestOldDaysAreListedOnceADay(t *testing.T) {
	f := newFixture(t)
	f.listOnly()
	f.addRunsEvery(30*utc.Minute, daysAgo(20))
	f.harvest()
	f.runs[0].rerun(now)
	f.takeAsked("")

	for range 11 { // up to midnight
		f.options.Now += utc.Hour
		f.harvest()
	}
	if pages := len(f.takeAsked("/runs")); pages != 11 {
		t.Errorf("11 hourly harvests listed %d pages of runs", pages)
	}

	f.options.Now += utc.Hour
	f.harvest()
	if attempts := len(f.stored().Attempts); attempts != len(f.runs)+1 {
		t.Errorf("the next day has %d attempts of %d runs, want the re-run too", attempts, len(f.runs))
	}
}

func TestAHarvestAfterALongPauseLooksForReruns(t *testing.T) {
	f := newFixture(t)
	f.listOnly()
	f.options.Now = now.Midnight()
	f.addRunsEvery(utc.Hour, daysAgo(20))
	f.harvest()
	f.runs[0].rerun(now)

	f.options.Now += 20 * utc.Hour
	f.harvest()

	if attempts := len(f.stored().Attempts); attempts != len(f.runs)+1 {
		t.Errorf("got %d attempts of %d runs, want the re-run too", attempts, len(f.runs))
	}
}

func TestARunThatAListingLeftOutIsFoundWithinAWeek(t *testing.T) {
	f := newFixture(t)
	f.listOnly()
	f.addRunsEvery(6*utc.Hour, daysAgo(60))
	all := f.runs
	f.runs = all[1:]
	f.harvest()
	f.runs = all

	for range 7 {
		f.harvestNextNight()
	}

	if runs := len(f.stored().Runs); runs != len(all) {
		t.Errorf("got %d runs, want %d", runs, len(all))
	}
}

func TestAListingThatEndsEarlyGoesOnAsASearch(t *testing.T) {
	f := newFixture(t)
	f.listOnly()
	f.addRunsEvery(utc.Hour, now-350*utc.Hour)
	f.alter = func(w http.ResponseWriter, r *http.Request, _ *gh.Page) string {
		if r.FormValue("page") == "2" && r.FormValue("created") == "" {
			w.Header().Del("Link")
		}
		return ""
	}

	f.harvest()

	if runs := len(f.stored().Runs); runs != 350 {
		t.Errorf("got %d runs, want 350", runs)
	}
}

func TestAnArtifactThatIsListedHoursOutOfOrderIsFound(t *testing.T) {
	f := newFixture(t)
	f.addRunsEvery(utc.Hour, daysAgo(3))
	for _, run := range f.runs {
		for range 30 {
			run.addArtifact("binaries")
		}
	}
	f.harvest()
	f.options.Now += 2 * utc.Hour
	f.addRunsEvery(2*utc.Minute, now)
	misplaced := f.runs[len(f.runs)-1].addArtifact("junit").ID
	f.listedEarly = map[int64]utc.Time{misplaced: 20 * utc.Hour}

	if downloads := f.harvest().Downloads + f.harvestNextNight().Downloads; downloads != 1 {
		t.Errorf("got %d downloads by the next day, want the report", downloads)
	}
}

func TestNothingIsAskedOfWhatCannotGiveAnything(t *testing.T) {
	f := newFixture(t)
	deleted := f.addRun(daysAgo(89))
	f.addRun(daysAgo(2)).addArtifact("junit").Expires = now + utc.Hour
	f.addRun(daysAgo(2)).latest().Conclusion = data.Skipped
	f.addRun(daysAgo(2)).latest().Path = ".github/workflows/almanac-verdict.yml"
	f.harvestCutShort(listingRequests)
	f.runs = slices.DeleteFunc(f.runs, func(r *stubRun) bool { return r == deleted })
	f.runs[0].artifacts = nil
	f.options.Now += utc.Day

	f.harvestNextNight()

	isOfOneThing := func(path string) bool { return strings.Count(path, "/") > 2 }
	if got := collect.Filter(f.takeAsked(""), isOfOneThing); !slices.Equal(got, []string{"/actions/runs/2/jobs"}) {
		t.Errorf("asked for %v, want only the jobs of run 2", got)
	}
	if got := f.stored(); !got.Runs[0].Gone || got.Artifacts[0].State != data.Expired {
		t.Errorf("got %+v and %+v, want one gone and the other expired", got.Runs[0], got.Artifacts[0])
	}
}
