package fakehub_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"testing"
	"time"

	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/internal/collect"
	"almanac/internal/gh"
	"almanac/internal/utc"
)

// attempt fails after an hour, as does its one job.
func attempt(sinceStart time.Duration) *fakehub.Attempt {
	at := start.Add(sinceStart)
	job := &fakehub.Job{
		Name:       "test",
		Conclusion: "failure",
		Started:    at,
		Completed:  at.Add(time.Hour),
		Labels:     []string{"ubuntu-latest"},
	}
	return &fakehub.Attempt{Started: at, Ended: job.Completed, Conclusion: "failure", Jobs: []*fakehub.Job{job}}
}

// push is a run of ci.yml on main, with one attempt.
func push(id int64, sinceStart time.Duration) *fakehub.Run {
	return &fakehub.Run{
		ID:       id,
		Workflow: "ci.yml",
		Event:    "push",
		Branch:   "main",
		SHA:      fmt.Sprint("sha", id),
		Created:  start.Add(sinceStart),
		Attempts: []*fakehub.Attempt{attempt(sinceStart)},
	}
}

func TestARunFollowsTheClock(t *testing.T) {
	run := push(1, time.Hour)
	run.Attempts = append(run.Attempts, attempt(day))
	v := serve(t, fakehub.World{Runs: []*fakehub.Run{run}, Retention: 90 * day})
	type sight struct {
		attempt int32
		status  string
		jobs    int
	}
	for clock, want := range map[time.Duration]sight{
		0:             {},
		time.Hour:     {attempt: 1, status: "in_progress", jobs: 1},
		2 * time.Hour: {attempt: 1, status: "completed", jobs: 1},
		day:           {attempt: 2, status: "in_progress", jobs: 2},
		2 * day:       {attempt: 2, status: "completed", jobs: 2},
		91 * day:      {},
	} {
		v.setClock(clock)
		var got sight
		if seen, err := v.client.Run(t.Context(), 1, 0); !gh.IsGone(err) {
			jobs := must(v.client.Jobs(t.Context(), 1, gh.AllAttempts))
			got = sight{attempt: seen.Attempt, status: seen.Status, jobs: len(jobs)}
		}
		if got != want {
			t.Errorf("after %s: got %+v, want %+v", clock, got, want)
		}
	}
}

func TestALaterAttemptHasItsOwnCreationTimeAndJobs(t *testing.T) {
	run := push(1, 0)
	run.Attempts = append(run.Attempts, attempt(2*time.Hour))
	v := serve(t, fakehub.World{Runs: []*fakehub.Run{run}})

	if second := must(v.client.Run(t.Context(), 1, 2)); second.Created != utc.At(start.Add(2*time.Hour)) {
		t.Errorf("the second attempt was created at %s", second.Created)
	}
	if jobs := must(v.client.Jobs(t.Context(), 1, gh.LatestAttempt)); len(jobs) != 1 || jobs[0].Attempt != 2 {
		t.Errorf("the latest jobs are %+v", jobs)
	}
}

func TestListingsOfRuns(t *testing.T) {
	runs := []*fakehub.Run{push(1, 0), push(2, time.Hour), push(3, 2*time.Hour)}
	runs[0].Workflow = "nightly.yml"
	runs[0].Event = "schedule"
	v := serve(t, fakehub.World{Runs: runs})
	for _, c := range []struct {
		listing gh.Listing
		want    []int64
	}{
		{listing: gh.AllRuns, want: []int64{3, 2, 1}},
		{listing: gh.Listing{Path: "/actions/workflows/nightly.yml/runs"}, want: []int64{1}},
		{listing: gh.RunsWhere(url.Values{"event": {"push"}}), want: []int64{3, 2}},
		{listing: gh.RunsWhere(url.Values{"head_sha": {"sha2"}}), want: []int64{2}},
		{listing: gh.RunsWhere(url.Values{"created": {">=2026-10-01T02:00:00Z"}}), want: []int64{3}},
		{
			listing: gh.RunsWhere(url.Values{"created": {"2026-10-01T00:00:00Z..2026-10-01T01:00:00Z"}}),
			want:    []int64{2, 1},
		},
	} {
		page := must(v.client.Page(t.Context(), c.listing, 1))
		if got := collect.Map(page.Runs, func(r gh.Run) int64 { return r.ID }); !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %v, want %v", c.listing, got, c.want)
		}
	}
	workflows, _, err := v.client.Actions.ListWorkflows(t.Context(), owner, repoName, nil)
	if err != nil || len(workflows.Workflows) != 2 {
		t.Errorf("got the workflows %v and %v, want two", workflows, err)
	}
}

func TestOnlyASearchIsCapped(t *testing.T) {
	var world fakehub.World
	for id := range int64(gh.SearchCap + 1) {
		world.Runs = append(world.Runs, push(id+1, 0))
	}
	v := serve(t, world)

	if page := must(v.client.Page(t.Context(), gh.AllRuns, 10)); page.Last {
		t.Error("the plain listing ends at the cap")
	}
	search := gh.RunsWhere(url.Values{"event": {"push"}})
	if page := must(v.client.Page(t.Context(), search, 10)); !page.Last || page.Total != gh.SearchCap+1 {
		t.Errorf("at the cap, a search has Last %t and Total %d", page.Last, page.Total)
	}
}

func TestRunnersStepsAndAnnotations(t *testing.T) {
	run := push(1, 0)
	ran := run.Attempts[0].Jobs[0]
	waited := *ran
	waited.NoRunner = true
	ran.Runner = "big-1"
	ran.Steps = []fakehub.Step{{Name: "Build", Took: time.Minute}, {Name: "Test", Took: time.Minute}}
	ran.Annotations = []fakehub.Annotation{{Message: "It broke"}}
	run.Attempts[0].Jobs = append(run.Attempts[0].Jobs, &waited)
	v := serve(t, fakehub.World{Runs: []*fakehub.Run{run}})

	jobs := must(v.client.Jobs(t.Context(), 1, gh.AllAttempts))

	if got := jobs[0]; got.Runner != "big-1" || got.Steps[1].Started != utc.At(start.Add(time.Minute)) {
		t.Errorf("the job that ran is %+v", got)
	}
	if got := jobs[1]; got.HadRunner() || got.Started == 0 {
		t.Errorf("the job that only waited is %+v, want a start time and no runner", got)
	}
	want := []gh.Annotation{{Level: "failure", Message: "It broke"}}
	if got := must(v.client.Annotations(t.Context(), jobs[0].ID)); !slices.Equal(got, want) {
		t.Errorf("got the annotations %v, want %v", got, want)
	}
	if _, err := v.client.Annotations(t.Context(), jobs[1].ID+1); !gh.IsGone(err) {
		t.Errorf("got %v for a job that does not exist", err)
	}
	v.setClock(time.Minute)
	if got := must(v.client.Annotations(t.Context(), jobs[0].ID)); len(got) > 0 {
		t.Errorf("got the annotations %v before the job ended", got)
	}
}

func TestAnArtifactFollowsTheClock(t *testing.T) {
	artifact := &fakehub.Artifact{
		Name:    "junit",
		Created: start.Add(time.Hour),
		Expires: start.Add(day),
		Deleted: start.Add(2 * day),
		Content: func() []byte { return []byte("content") },
	}
	run := push(1, 0)
	run.Artifacts = []*fakehub.Artifact{artifact}
	v := serve(t, fakehub.World{Runs: []*fakehub.Run{run}})
	type sight struct {
		listed  int
		expired bool
		content string
	}
	for clock, want := range map[time.Duration]sight{
		0:         {},
		time.Hour: {listed: 1, content: "content"},
		day:       {listed: 1, expired: true},
		2 * day:   {},
	} {
		v.setClock(clock)
		listed := must(v.client.Artifacts(t.Context(), 1))
		content, err := v.client.Download(t.Context(), artifact.ID, "", 100)
		if err != nil && !errors.Is(err, gh.ErrExpired) {
			t.Fatal(err)
		}
		isExpired := func(a gh.Artifact) bool { return a.Expired }
		got := sight{listed: len(listed), expired: slices.ContainsFunc(listed, isExpired), content: string(content)}
		if got != want {
			t.Errorf("after %s: got %+v, want %+v", clock, got, want)
		}
	}
	if downloads := v.hub.Downloads[artifact.ID]; downloads != 1 || v.hub.Leaks != 0 {
		t.Errorf("counted %d downloads and %d leaks, want 1 and 0", downloads, v.hub.Leaks)
	}
}

func TestTheStorageHostRefusesAToken(t *testing.T) {
	run := push(1, 0)
	run.Artifacts = []*fakehub.Artifact{{ID: 5, Created: start}}
	v := serve(t, fakehub.World{Runs: []*fakehub.Run{run}})
	address, _, err := v.client.Actions.DownloadArtifact(t.Context(), owner, repoName, 5, 0)
	if err != nil {
		t.Fatal(err)
	}
	req := must(http.NewRequestWithContext(t.Context(), http.MethodGet, address.String(), nil))
	req.Header.Set("Authorization", "Bearer the-token")

	resp := must(http.DefaultClient.Do(req))
	defer func() { _ = resp.Body.Close() }()

	if resp.StatusCode != http.StatusUnauthorized || v.hub.Leaks != 1 {
		t.Errorf("got %s and %d leaks", resp.Status, v.hub.Leaks)
	}
}
