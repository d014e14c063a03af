package harvest_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"almanac/data"
	"almanac/harvest"
	"almanac/harvest/junit"
	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/internal/utc"
)

func TestWhatBecomesOfAnArtifact(t *testing.T) {
	for name, c := range map[string]struct {
		listed  func(*gh.Artifact) // it may change the listing
		content string

		wantState  data.ArtifactState
		wantReason string
		wantPassed int32
	}{
		"a report": {wantState: data.Read, wantPassed: 1},
		"listed as expired": {
			listed:    func(a *gh.Artifact) { a.Expired = true },
			wantState: data.Expired, wantReason: "has expired",
		},
		"too large": {
			listed:    func(a *gh.Artifact) { a.Size = 1 << 40 },
			wantState: data.Unreadable, wantReason: "larger than",
		},
		"a broken zip": {content: "PK\x03\x04 and no more", wantState: data.Unreadable, wantReason: "corrupt"},
		"plain text":   {content: "hello", wantState: data.Unreadable, wantReason: "it is not a zip"},
		"another digest": {
			listed:    func(a *gh.Artifact) { a.Digest = "sha256:00" },
			wantState: data.Read, wantReason: "does not match the digest", wantPassed: 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.options.Config.Harvest.Artifacts = config.Globs{"junit"}
			artifact := f.addRun(daysAgo(1)).addArtifact("junit")
			if c.listed != nil {
				c.listed(artifact)
			}
			f.blobs[artifact.ID] = c.content

			f.harvest()

			got := f.stored().Artifacts[0]
			if got.State != c.wantState || !strings.Contains(got.Reason, c.wantReason) || got.Passed != c.wantPassed {
				t.Errorf("got %+v, want %s (%s) with %d passed", got, c.wantState, c.wantReason, c.wantPassed)
			}
			if got.Digest != "" {
				t.Errorf("the digest %s is still kept", got.Digest)
			}
			f.harvestNextNight()
			if again := f.takeAsked("/zip"); len(again) > 0 {
				t.Errorf("the next night asked for %v", again)
			}
		})
	}
}

func TestEarlierAttemptsAreFetchedOnce(t *testing.T) {
	f := newFixture(t)
	run := f.addRun(daysAgo(3))
	run.latest().Conclusion = data.Failure
	run.rerun(daysAgo(2))
	run.rerun(daysAgo(1))

	f.harvestCutShort(listingRequests + 2) // both earlier attempts, and not the jobs
	if next := f.harvestNextNight(); next.Requests > listingRequests+1 {
		t.Errorf("the next harvest asked for %v, want the listings and the jobs", f.takeAsked(""))
	}

	var conclusions []string
	for _, attempt := range f.stored().Attempts {
		conclusions = append(conclusions, attempt.Conclusion)
		if !attempt.JobsListed {
			t.Errorf("attempt %d has no jobs listed", attempt.Number)
		}
	}
	if want := []string{data.Failure, data.Failure, data.Failure}; !slices.Equal(conclusions, want) {
		t.Errorf("the attempts concluded %q, want %q", conclusions, want)
	}
}

func TestTheJobsOfARunningAttemptWait(t *testing.T) {
	f := newFixture(t)
	run := f.addRun(daysAgo(1))
	finished := run.addJob(data.Failure, utc.Minute).ID
	run.rerun(now - utc.Minute)
	run.addJob(data.Success, utc.Second)
	run.latest().Status = "in_progress"

	f.harvest()

	if jobs := f.stored().Jobs; len(jobs) != 1 || jobs[0].ID != finished {
		t.Errorf("got %+v, want only the job of the first attempt", jobs)
	}
}

func TestASuccessWithNoJobsYetIsListedAgain(t *testing.T) {
	f := newFixture(t)
	run := f.addRun(now - utc.Hour - utc.Minute)
	f.harvest()
	run.addJob(data.Success, utc.Minute)

	f.harvestNextNight()

	if jobs := f.stored().Jobs; len(jobs) != 1 {
		t.Errorf("got %+v, want the job that was listed late", jobs)
	}
}

func TestWhenFailuresStopAHarvest(t *testing.T) {
	const runs = 200
	for name, c := range map[string]struct {
		refuse        func(*http.Request) int
		wantMostAsked int
		wantLeft      int
	}{
		"one failure holds up no other run": {
			refuse: refusing("/runs/200/jobs", http.StatusBadRequest), wantMostAsked: runs, wantLeft: 1,
		},
		"many failures stop it": {refuse: refusing("/jobs", http.StatusBadRequest), wantMostAsked: 90, wantLeft: runs},
		"one refusal holds up no other run": {
			refuse: refusing("/runs/200/jobs", http.StatusForbidden), wantMostAsked: runs, wantLeft: 1,
		},
		"a bad token stops it": {refuse: refusing("/jobs", http.StatusUnauthorized), wantMostAsked: 40, wantLeft: runs},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			for range runs {
				f.addRun(daysAgo(1))
			}
			f.refuse = c.refuse

			summary, err := f.try(t.Context(), 0)

			if !strings.HasPrefix(fmt.Sprint(err), "jobs of run ") || summary.RunsLeft != c.wantLeft {
				t.Errorf("got %v with %d runs left, want a run's error with %d", err, summary.RunsLeft, c.wantLeft)
			}
			if asked := len(f.takeAsked("/jobs")); asked > c.wantMostAsked {
				t.Errorf("asked for the jobs of %d runs, want at most %d", asked, c.wantMostAsked)
			}
		})
	}
}

func TestWhyAHarvestStopped(t *testing.T) {
	f := newFixture(t)
	f.addRun(daysAgo(1)).addArtifact("junit")
	pastDeadline, release := harvest.WithDeadline(t.Context(), time.Now().Add(-time.Second))
	defer release()
	interrupted, interrupt := harvest.WithDeadline(t.Context(), time.Time{})
	interrupt()
	for _, c := range []struct {
		ctx         context.Context
		maxRequests int
		want        string
	}{
		{ctx: pastDeadline, want: "stopped at the budget of time"},
		{ctx: interrupted, want: "context canceled"},
		{ctx: t.Context(), maxRequests: listingRequests + 1, want: "stopped at the budget of 5 requests"},
	} {
		if _, err := f.try(c.ctx, c.maxRequests); fmt.Sprint(err) != c.want {
			t.Errorf("got %q, want %q", err, c.want)
		}
	}
}

func TestAFailureIsNotHiddenByABudget(t *testing.T) {
	f := newFixture(t)
	f.addRun(daysAgo(2))
	f.addRun(daysAgo(1)).addArtifact("junit")
	f.refuse = refusing("/zip", http.StatusBadRequest)

	summary, err := f.try(t.Context(), listingRequests+2)

	if errors.Is(err, gh.ErrBudget) || !strings.HasPrefix(fmt.Sprint(err), "artifact 2001 of run 2") {
		t.Errorf("got %v, want the artifact's error", err)
	}
	if summary.RunsLeft != 2 || summary.DownloadsLeft != 1 {
		t.Errorf("got %+v, want 2 runs and 1 download left", summary)
	}
}

func TestAWrongRepositoryLeavesNothingInTheStore(t *testing.T) {
	f := newFixture(t)
	f.refuse = refusing("", http.StatusNotFound)

	if _, err := f.try(t.Context(), 0); !errors.Is(err, gh.ErrNoRepository) {
		t.Errorf("got %v", err)
	}
	if repos := f.store.Repos(); len(repos) > 0 {
		t.Errorf("the store has %v", repos)
	}
}

func TestALargeDayAndASmallOneAreBothCommitted(t *testing.T) {
	f := newFixture(t)
	f.addRun(daysAgo(2))
	large := f.addRun(daysAgo(1)).addArtifact("junit")
	var report strings.Builder
	for i := range 25_000 {
		fmt.Fprintf(&report, `<testcase name="t%d"/>`, i)
	}
	f.blobs[large.ID] = "<testsuite>" + report.String() + "</testsuite>"
	var progress []int
	f.options.Progress = func(done, _ int) { progress = append(progress, done) }

	f.harvest()

	got := f.stored()
	if got.Artifacts[0].Passed != 25_000 || !got.Attempts[0].JobsListed || !got.Attempts[1].JobsListed {
		t.Errorf("got %+v and %+v, want both days whole", got.Artifacts, got.Attempts)
	}
	if want := []int{1, 2}; !slices.Equal(progress, want) {
		t.Errorf("the progress was %v, want %v", progress, want)
	}
}

func TestAHeavyArtifactIsCommittedAtOnceAndTheHarvestGoesOn(t *testing.T) {
	f := newFixture(t)
	const tests = 60_000
	var report strings.Builder
	for i := range tests {
		fmt.Fprintf(&report, `<testcase name="t%d %s"/>`, i, strings.Repeat("long ", 80))
	}
	f.blobs[f.addRun(daysAgo(1)).addArtifact("junit").ID] = "<testsuite>" + report.String() + "</testsuite>"
	f.addRun(daysAgo(1)).addArtifact("junit")

	f.harvest()

	if got := f.stored().Artifacts; got[0].Passed != tests || got[1].Passed != 1 {
		t.Errorf("got %+v, want both reports", got)
	}
}

func TestRepeats(t *testing.T) {
	cfg := &config.Harvest{RepeatsAreSeparate: config.Globs{"unit-*"}, RepeatsAreRetries: config.Globs{"*-junit"}}
	for artifact, want := range map[string]junit.Repeats{
		"unit-junit": junit.Separate,
		"e2e-junit":  junit.Retries,
		"other":      junit.ByProducer,
	} {
		if got := harvest.Repeats(cfg, artifact); got != want {
			t.Errorf("Repeats(%q) = %v, want %v", artifact, got, want)
		}
	}
}
