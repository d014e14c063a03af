package gh_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"almanac/internal/collect"
	"almanac/internal/gh"
	"almanac/internal/utc"
)

// pageOf is the part of all that a request asks for. If there is more, it links to the next page.
func pageOf[T any](w http.ResponseWriter, r *http.Request, all []T) []T {
	page, _ := strconv.Atoi(r.FormValue("page"))
	page = max(page, 1)
	size, _ := strconv.Atoi(r.FormValue("per_page"))
	end := min(page*size, len(all))
	if end < len(all) {
		w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?page=%d>; rel="next"`, r.Host, r.URL.Path, page+1))
	}
	return all[min((page-1)*size, end):end]
}

func sendJSON(w http.ResponseWriter, body any) { _ = json.NewEncoder(w).Encode(body) }

// arrayListing serves entries as pages of bare arrays.
func arrayListing[T any](all []T) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { sendJSON(w, pageOf(w, r, all)) }
}

// numbered makes n entries with the ids from 1.
func numbered[T any](n int, withID func(int64) T) []T {
	entries := make([]T, n)
	for i := range entries {
		entries[i] = withID(int64(i + 1))
	}
	return entries
}

func TestDeletionsDuringAListingHideAndDoubleNothing(t *testing.T) {
	for seed := range uint64(20) {
		dice := rand.New(rand.NewPCG(seed, 0))
		var mu sync.Mutex
		left := numbered(700, func(id int64) gh.Artifact { return gh.Artifact{ID: id} })
		listing := func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			defer mu.Unlock()
			if dice.IntN(3) == 0 && len(left) > 300 {
				from := dice.IntN(len(left) - 150)
				left = slices.Delete(left, from, from+dice.IntN(150))
			}
			sendJSON(w, gh.Page{Total: len(left), Artifacts: pageOf(w, r, left)})
		}

		got, err := clientOf(t, routes{repoPath + "/actions/runs/7/artifacts": listing}).Artifacts(t.Context(), 7)

		if err != nil {
			t.Fatal(err)
		}
		times := map[int64]int{}
		for _, a := range got {
			times[a.ID]++
		}
		mu.Lock()
		for _, a := range left {
			if times[a.ID] != 1 {
				t.Errorf("seed %d: artifact %d was listed %d times", seed, a.ID, times[a.ID])
			}
		}
		mu.Unlock()
	}
}

func TestWalkStartsAtAPageInHandAndStopsWhenTold(t *testing.T) {
	runs := numbered(500, func(id int64) gh.Run { return gh.Run{ID: id} })
	client := clientOf(t, routes{repoPath + "/actions/runs": func(w http.ResponseWriter, r *http.Request) {
		sendJSON(w, gh.Page{Total: len(runs), Runs: pageOf(w, r, runs)})
	}})
	var visited []int

	err := client.Walk(t.Context(), gh.AllRuns, &gh.Page{Number: 2, Total: len(runs)}, func(page *gh.Page) bool {
		visited = append(visited, page.Number)
		return page.Number < 4
	})

	if want := []int{2, 3, 4}; err != nil || !slices.Equal(visited, want) || client.Requests() != 2 {
		t.Errorf("visited %v in %d requests, with %v; want %v in 2", visited, client.Requests(), err, want)
	}
}

func TestJobsOfABigRunComeInSmallerPages(t *testing.T) {
	t.Parallel()
	jobs := numbered(70, func(id int64) gh.Job { return gh.Job{ID: id} })
	client := clientOf(t, routes{repoPath + "/actions/runs/7/jobs": func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("per_page") == "100" || r.FormValue("filter") != "all" {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		sendJSON(w, gh.Page{Total: len(jobs), Jobs: pageOf(w, r, jobs)})
	}})
	if got, err := client.Jobs(t.Context(), 7, gh.AllAttempts); len(got) != len(jobs) || err != nil {
		t.Errorf("got %d jobs and %v, want %d", len(got), err, len(jobs))
	}
	if _, err := client.Jobs(t.Context(), 8, gh.AllAttempts); !gh.IsGone(err) {
		t.Errorf("got %v for a run that does not exist", err)
	}
}

func TestRunsOfCommitAreAllOrAnError(t *testing.T) {
	for _, c := range []struct {
		runs    int
		wantErr bool
	}{
		{runs: 150},
		{runs: gh.SearchCap, wantErr: true},
	} {
		runs := numbered(c.runs, func(id int64) gh.Run { return gh.Run{ID: id} })
		client := clientOf(t, routes{repoPath + "/actions/runs": func(w http.ResponseWriter, r *http.Request) {
			if r.FormValue("head_sha") == "abc" && r.FormValue("event") == "push" {
				sendJSON(w, gh.Page{Total: len(runs), Runs: pageOf(w, r, runs)})
			}
		}})
		got, err := client.RunsOfCommit(t.Context(), "abc", "push")
		if (err != nil) != c.wantErr || err == nil && len(got) != c.runs {
			t.Errorf("of %d runs, got %d and %v", c.runs, len(got), err)
		}
	}
}

func TestRun(t *testing.T) {
	client := clientOf(t, routes{
		repoPath + "/actions/runs/7": replyWith(`{"run_attempt": 2, "path": ".github/workflows/ci.yml",
			"repository": {"full_name": "acme/widgets"}, "head_repository": {"full_name": "Acme/Widgets"}}`),
		repoPath + "/actions/runs/7/attempts/1": replyWith(`{"run_attempt": 1, "path": "x/scan.yml@refs/heads/main",
			"repository": {"full_name": "acme/widgets"}, "head_repository": null}`),
	})
	type facts struct {
		attempt  int32
		workflow string
		fork     bool
	}
	for asked, want := range map[int32]facts{
		0: {attempt: 2, workflow: "ci.yml", fork: false},
		1: {attempt: 1, workflow: "scan.yml", fork: true},
	} {
		run, err := client.Run(t.Context(), 7, asked)
		if err != nil {
			t.Fatal(err)
		}
		if got := (facts{attempt: run.Attempt, workflow: run.Workflow(), fork: run.Fork()}); got != want {
			t.Errorf("attempt %d: got %+v, want %+v", asked, got, want)
		}
	}
}

func TestIsCheckRun(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*gh.Job)
		want   bool
	}{
		"a result at once":  {change: func(*gh.Job) {}, want: true},
		"it asked a runner": {change: func(j *gh.Job) { j.Labels = []string{"linux"} }},
		"it had a runner":   {change: func(j *gh.Job) { j.Runner = "one" }},
		"it has a step":     {change: func(j *gh.Job) { j.Steps = []gh.Step{{Name: "Set up job"}} }},
		"it was skipped":    {change: func(j *gh.Job) { j.Conclusion = "skipped" }},
		"it was cancelled":  {change: func(j *gh.Job) { j.Conclusion = "cancelled" }},
		"it is waiting":     {change: func(j *gh.Job) { j.Status = "queued" }},
		"it took a while":   {change: func(j *gh.Job) { j.Completed += utc.Minute }},
	} {
		job := gh.Job{Status: "completed", Conclusion: "failure", Started: utc.Day, Completed: utc.Day}
		c.change(&job)
		if job.IsCheckRun() != c.want {
			t.Errorf("%s: want %t", name, c.want)
		}
	}
}

func TestAnnotations(t *testing.T) {
	for _, c := range []struct{ has, want int }{
		{has: 0, want: 0},
		{has: 130, want: 130},
		{has: 5000, want: 500},
	} {
		all := numbered(c.has, func(id int64) gh.Annotation {
			return gh.Annotation{Level: "warning", Message: fmt.Sprint("line ", id)}
		})
		client := clientOf(t, routes{repoPath + "/check-runs/7/annotations": arrayListing(all)})
		got, err := client.Annotations(t.Context(), 7)
		if err != nil || !slices.Equal(got, all[:c.want]) {
			t.Errorf("of %d annotations, got %d and %v; want the first %d", c.has, len(got), err, c.want)
		}
	}
}

func TestPulls(t *testing.T) {
	all := numbered(250, func(id int64) gh.Pull { return gh.Pull{Number: int(id)} })
	client := clientOf(t, routes{
		repoPath + "/pulls":   arrayListing(all),
		repoPath + "/pulls/7": replyWith(`{"number": 7, "labels": [{"name": "ci"}, {"name": "docs"}]}`),
	})
	var sizes []int
	err := client.Pulls(t.Context(), url.Values{"state": {"all"}}, func(page []gh.Pull) bool {
		sizes = append(sizes, len(page))
		return true
	})
	if want := []int{100, 100, 50}; err != nil || !slices.Equal(sizes, want) {
		t.Errorf("got pages of %v and %v, want %v", sizes, err, want)
	}
	pull, err := client.Pull(t.Context(), 7)
	if err != nil || !slices.Equal(pull.LabelNames(), []string{"ci", "docs"}) {
		t.Errorf("got %+v and %v", pull, err)
	}
}

func TestChangedPaths(t *testing.T) {
	files := replyWith(`[{"filename": "a.go"}, {"filename": "new.go", "previous_filename": "old.go"}]`)
	client := clientOf(t, routes{repoPath + "/pulls/7/files": files})

	paths, err := client.ChangedPaths(t.Context(), &gh.Pull{Number: 7, ChangedFiles: 2})
	if want := []string{"a.go", "new.go", "old.go"}; err != nil || !slices.Equal(collect.Distinct(paths), want) {
		t.Errorf("got %v and %v, want %v", paths, err, want)
	}
	_, err = client.ChangedPaths(t.Context(), &gh.Pull{Number: 7, ChangedFiles: 3001})
	if !errors.Is(err, gh.ErrTruncated) || !strings.Contains(err.Error(), "2 of 3001") {
		t.Errorf("got %v for a listing that is cut short", err)
	}
}
