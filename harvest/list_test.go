package harvest_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"almanac/data"
	"almanac/internal/gh"
	"almanac/internal/utc"
)

// listOnly leaves every run out of the selection, so that a harvest only lists them.
func (f *fixture) listOnly() { f.options.Config.Harvest.Events = []string{"none"} }

func TestASearchGetsEveryRunOrSaysThatItCannot(t *testing.T) {
	for name, c := range map[string]struct {
		runs      int
		perSecond int
		wantErr   string
	}{
		"more runs than one search reaches": {runs: 1250, perSecond: 3},
		"several pages in one second":       {runs: 600, perSecond: 250},
		"too many in one second":            {runs: 1100, perSecond: 1100, wantErr: "more than 1000 runs were created"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.listOnly()
			f.options.Window.Until = daysAgo(20)
			for i := range c.runs {
				f.addRun(daysAgo(30) + utc.Time(i/c.perSecond)*utc.Second)
			}

			summary, err := f.try(t.Context(), 0)

			if c.wantErr != "" {
				if !strings.Contains(fmt.Sprint(err), c.wantErr) || !summary.Unlisted {
					t.Errorf("got %v and %+v, want %q", err, summary, c.wantErr)
				}
				return
			}
			if got := len(f.stored().Runs); got != c.runs || err != nil {
				t.Errorf("got %d runs and %v, want %d", got, err, c.runs)
			}
		})
	}
}

func TestAListingThatGitHubCutsOffGoesOnAsASearch(t *testing.T) {
	f := newFixture(t)
	f.listOnly()
	for i := range utc.Time(250) {
		f.addRun(now - i*utc.Hour)
	}
	f.refuse = func(r *http.Request) int {
		if r.FormValue("page") == "2" && r.FormValue("created") == "" {
			return http.StatusUnprocessableEntity
		}
		return 0
	}

	f.harvest()

	if got := len(f.stored().Runs); got != 250 {
		t.Errorf("got %d runs, want 250", got)
	}
}

func TestCoverageStartsWhereGitHubIsKnownToHaveKeptRuns(t *testing.T) {
	for oldestRun, wantSince := range map[utc.Time]utc.Time{
		daysAgo(10):  daysAgo(90),
		daysAgo(200): daysAgo(200),
	} {
		t.Run(oldestRun.Date(), func(t *testing.T) {
			f := newFixture(t)
			f.addRun(oldestRun)

			f.harvest()

			want := utc.Spans{{Since: wantSince, Until: now}}
			if got := f.store.Repo(repoName).Listed; !slices.Equal(got, want) {
				t.Errorf("the store covers %v, want %v", got, want)
			}
		})
	}
}

func TestUnfinishedRunsAreFollowedPastTheListing(t *testing.T) {
	f := newFixture(t)
	ends, isDeleted := f.addRun(daysAgo(40)), f.addRun(daysAgo(40))
	ends.latest().Status = "waiting"
	isDeleted.latest().Status = "waiting"
	f.harvest()
	ends.latest().Status = data.Completed
	f.runs = []*stubRun{ends}

	f.harvestNextNight()

	got := f.stored()
	if !got.Attempts[0].JobsListed || got.Runs[0].Gone {
		t.Errorf("the run that ended is %+v with %+v", got.Runs[0], got.Attempts[0])
	}
	if !got.Runs[1].Gone {
		t.Errorf("the run that was deleted is %+v", got.Runs[1])
	}
}

func TestOneRunAlone(t *testing.T) {
	f := newFixture(t)
	f.addRun(daysAgo(1)).addArtifact("junit")
	f.addRun(daysAgo(1)).addArtifact("junit")

	f.options.Run = 2
	summary := f.harvest()
	if runs := f.stored().Runs; len(runs) != 1 || runs[0].ID != 2 || summary.Downloads != 1 {
		t.Errorf("got %+v and %d downloads, want run 2 and its report", runs, summary.Downloads)
	}
	if covered := f.store.Repo(repoName).Listed; len(covered) > 0 {
		t.Errorf("one run makes the store cover %v", covered)
	}

	f.options.Run = 3
	if _, err := f.try(t.Context(), 0); !strings.Contains(fmt.Sprint(err), "acme/widgets has no run 3") {
		t.Errorf("got %v for a run that does not exist", err)
	}
}

func TestWhatWasForgottenIsNotHarvestedAgain(t *testing.T) {
	f := newFixture(t)
	f.addRun(daysAgo(1))
	forgotten := f.addRun(daysAgo(1)).addArtifact("junit").ID
	err := f.store.Commit(repoName, nil, func(s *data.State) {
		s.ForgottenRuns = []int64{1}
		s.ForgottenArtifacts = []int64{forgotten}
	})
	if err != nil {
		t.Fatal(err)
	}

	if summary := f.harvest(); summary.Runs != 1 || summary.Downloads != 0 {
		t.Errorf("got %+v, want only the jobs of the second run", summary)
	}
	f.options.Run = 1
	if _, err := f.try(t.Context(), 0); !strings.Contains(fmt.Sprint(err), "was removed with `store forget`") {
		t.Errorf("got %v for a forgotten run", err)
	}
}

func TestPullRequests(t *testing.T) {
	for name, c := range map[string]struct {
		maxRequests int
		refused     bool
		wantPulls   int
		wantNote    string
	}{
		"those of the last 90 days":        {wantPulls: 361},
		"they get a quarter of the budget": {maxRequests: 7, wantPulls: 100, wantNote: "a quarter of --max-requests"},
		"a refusal is only a note":         {refused: true, wantNote: "pull-requests: read"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			for i := range 1000 {
				updated := now - utc.Time(i)*6*utc.Hour
				f.pulls = append(f.pulls, gh.Pull{Number: i + 1, Created: daysAgo(300), Updated: updated})
			}
			if c.refused {
				f.refuse = refusing("/pulls", http.StatusForbidden)
			}

			summary, err := f.try(t.Context(), c.maxRequests)

			if got := len(f.stored().Pulls); got != c.wantPulls || err != nil {
				t.Errorf("got %d pull requests and %v, want %d", got, err, c.wantPulls)
			}
			notes := strings.Join(summary.Notes, "\n")
			if !strings.Contains(notes, c.wantNote) || c.wantNote == "" && notes != "" {
				t.Errorf("got the notes %q, want %q", notes, c.wantNote)
			}

			f.refuse = nil
			f.harvest()
			if got := len(f.stored().Pulls); got != 361 {
				t.Errorf("a harvest that nothing holds back leaves %d pull requests, want 361", got)
			}
		})
	}
}

func TestArtifactsAreListedTheCheaperWay(t *testing.T) {
	for name, c := range map[string]struct {
		newerRuns       int // after the window, with 100 artifacts each
		runs            int
		artifactsPerRun int
		wantMost        int // requests for listings of artifacts
	}{
		"many runs with few: the repository's listing": {runs: 60, artifactsPerRun: 5, wantMost: 3},
		"few runs with many before them: each run's":   {newerRuns: 30, runs: 4, artifactsPerRun: 1, wantMost: 2 + 4},
		"many runs with many before them: a skip":      {newerRuns: 40, runs: 60, artifactsPerRun: 2, wantMost: 12},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.options.Window.Until = daysAgo(50)
			for i := range utc.Time(c.runs) {
				run := f.addRun(daysAgo(50) - i*utc.Minute)
				for range c.artifactsPerRun {
					run.addArtifact("binaries")
				}
			}
			for days := 1; days <= c.newerRuns; days++ {
				run := f.addRun(daysAgo(days))
				for range 100 {
					run.addArtifact("binaries")
				}
			}

			f.harvest()

			if got, want := len(f.stored().Artifacts), c.runs*c.artifactsPerRun; got != want {
				t.Errorf("got %d artifacts, want %d", got, want)
			}
			if used := len(f.takeAsked("/artifacts")); used > c.wantMost {
				t.Errorf("took %d requests, want at most %d", used, c.wantMost)
			}
		})
	}
}
