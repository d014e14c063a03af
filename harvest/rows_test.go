package harvest_test

import (
	"slices"
	"strings"
	"testing"

	"almanac/data"
	"almanac/internal/gh"
	"almanac/internal/utc"
)

func TestARunBecomesRows(t *testing.T) {
	f := newFixture(t)
	at := daysAgo(1)
	run := f.addRun(at)
	run.latest().Branch = "main"
	run.latest().SHA = "abc"
	run.latest().HeadCommit.Message = "Fix the widget\n\nIt was broken."
	job := run.addJob(data.Success, utc.Minute)
	job.Labels = []string{"self-hosted", "gpu"}
	job.Steps = []gh.Step{{Number: 1, Name: "Build", Conclusion: data.Success, Started: at, Completed: at + utc.Second}}

	f.harvest()

	got := f.stored()
	wantRows(t, got.Runs, data.Run{
		ID:              1,
		Workflow:        "ci.yml",
		Event:           "push",
		Branch:          "main",
		SHA:             "abc",
		Title:           "Fix the widget",
		HeadRepo:        repoName,
		Created:         at,
		ArtifactsListed: now,
	})
	wantRows(t, got.Attempts, data.Attempt{
		RunID:      1,
		Number:     1,
		Status:     data.Completed,
		Conclusion: data.Success,
		Started:    at,
		Updated:    at + utc.Hour,
		JobsListed: true,
	})
	wantRows(t, got.Jobs, data.Job{
		RunID:      1,
		Attempt:    1,
		ID:         job.ID,
		Name:       "test",
		Status:     data.Completed,
		Conclusion: data.Success,
		Started:    at,
		Completed:  at + utc.Minute,
		Labels:     "self-hosted,gpu",
		Runner:     "runner",
	})
	wantRows(t, got.Steps, data.Step{
		RunID:      1,
		JobID:      job.ID,
		Number:     1,
		Name:       "Build",
		Conclusion: data.Success,
		Started:    at,
		Completed:  at + utc.Second,
	})
}

func wantRows[Row comparable](t *testing.T, got []Row, want ...Row) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got the rows\n%+v, want\n%+v", got, want)
	}
}

func TestARunsTitle(t *testing.T) {
	f := newFixture(t)
	f.addRun(daysAgo(2)).latest().Title = "Nightly"
	f.addRun(daysAgo(1)).latest().HeadCommit.Message = strings.Repeat("long ", 1000)

	f.harvest()

	runs := f.stored().Runs
	if runs[0].Title != "Nightly" {
		t.Errorf("a run without a commit has the title %q, want the one that GitHub displays", runs[0].Title)
	}
	if length := len(runs[1].Title); length == 0 || length > 300 {
		t.Errorf("a long title is kept at %d bytes", length)
	}
}

func TestARunNamesItsPullRequestOnlyIfThatIsCertain(t *testing.T) {
	ours := gh.Pull{Number: 7, Base: gh.Ref{Repo: gh.Repository{ID: 1}}}
	anotherRepos := gh.Pull{Number: 8, Base: gh.Ref{Repo: gh.Repository{ID: 2}}}
	for name, c := range map[string]struct {
		event string
		pulls []gh.Pull
		want  int32
	}{
		"one":                  {event: "pull_request", pulls: []gh.Pull{ours}, want: 7},
		"two":                  {event: "pull_request", pulls: []gh.Pull{ours, ours}},
		"another repository's": {event: "pull_request", pulls: []gh.Pull{anotherRepos}},
		"a push to its branch": {event: "push", pulls: []gh.Pull{ours}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			run := f.addRun(daysAgo(1)).latest()
			run.Event = c.event
			run.Pulls = c.pulls

			f.harvest()

			if got := f.stored().Runs[0].Pull; got != c.want {
				t.Errorf("got pull request %d, want %d", got, c.want)
			}
		})
	}
}

func TestOnlyAMergedPullRequestHasAMergeCommit(t *testing.T) {
	f := newFixture(t)
	at := daysAgo(1)
	f.pulls = []gh.Pull{
		{Number: 1, Created: at, Updated: at, MergeSHA: "trial"},
		{Number: 2, Created: at, Updated: at, MergeSHA: "real", Merged: at},
	}

	f.harvest()

	wantRows(t, f.stored().Pulls,
		data.Pull{Number: 1, Created: at, Updated: at},
		data.Pull{Number: 2, Created: at, Updated: at, MergeSHA: "real", Merged: at},
	)
}

func TestWhichJobsOfARerunAreCopies(t *testing.T) {
	first := daysAgo(2)
	second := first + utc.Hour
	for name, c := range map[string]struct {
		original utc.Span // the job's times in the first attempt
		again    utc.Span
		want     bool
	}{
		"it has the original's times": {
			original: utc.Span{Since: first, Until: second},
			again:    utc.Span{Since: first, Until: second},
			want:     true,
		},
		"it ended before the re-run began": {
			original: utc.Span{Since: first, Until: first + utc.Minute},
			again:    utc.Span{Since: first + utc.Second, Until: first + utc.Minute},
			want:     true,
		},
		"it ran again": {
			original: utc.Span{Since: first, Until: first + utc.Minute},
			again:    utc.Span{Since: second, Until: second + utc.Minute},
		},
		"it ran again, on a runner whose clock is behind": {
			original: utc.Span{Since: first, Until: first + utc.Minute},
			again:    utc.Span{Since: second - utc.Second, Until: second + utc.Minute},
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			run := f.addRun(first)
			run.addJob(data.Success, c.original.Until-c.original.Since)
			run.rerun(second)
			again := run.addJob(data.Success, 0)
			again.Started = c.again.Since
			again.Completed = c.again.Until
			again.Steps = []gh.Step{{Number: 1}}

			f.harvest()

			got := f.stored()
			if got.Jobs[0].CarriedOver || got.Jobs[1].CarriedOver != c.want {
				t.Errorf("got %+v, want CarriedOver to be %t for the second", got.Jobs, c.want)
			}
			if c.want && len(got.Steps) > 0 {
				t.Errorf("the copy has the steps %+v", got.Steps)
			}
		})
	}
}

func TestARunThatWasStoredWithoutATitleGainsIt(t *testing.T) {
	f := newFixture(t)
	listed := f.addRun(daysAgo(50)).latest()
	listed.Title = "Nightly"
	batch := data.Batch{}
	batch.On(daysAgo(50)).Runs = []data.Run{{ID: listed.ID, Workflow: "ci.yml", Created: daysAgo(50)}}
	if err := f.store.Commit(repoName, batch, nil); err != nil {
		t.Fatal(err)
	}

	f.harvest()

	if got := f.stored().Runs[0].Title; got != "Nightly" {
		t.Errorf("the run has the title %q, want the one that GitHub lists", got)
	}
}
