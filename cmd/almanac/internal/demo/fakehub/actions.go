package fakehub

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/go-github/v93/github"
)

const searchCap = 1000

func stamp(t time.Time) *github.Timestamp {
	if t.IsZero() {
		return nil
	}
	return &github.Timestamp{Time: t.UTC().Truncate(time.Second)}
}

func (s *Server) repository(fork string) *github.Repository {
	if _, name, _ := strings.Cut(s.World.Repo, "/"); fork != "" {
		return &github.Repository{ID: new(int64(2)), FullName: new(fork + "/" + name)}
	}
	repo := &github.Repository{ID: new(int64(1)), FullName: &s.World.Repo, HTMLURL: &s.World.URL, DefaultBranch: new(DefaultBranch),
		Private: new(s.World.Private), HasPages: new(s.World.Pages != "")}
	if len(s.World.Runs) > 0 {
		repo.CreatedAt = stamp(s.World.Runs[0].Created)
	}
	return repo
}

func (s *Server) getPages(http.ResponseWriter, *http.Request) any {
	if s.World.Pages == "" {
		return nil
	}
	return github.Pages{BuildType: &s.World.Pages, HTMLURL: new("https://pages.example/"), Source: &github.PagesSource{Branch: new("gh-pages"), Path: new("/")}}
}

func (s *Server) listWorkflows(http.ResponseWriter, *http.Request) any {
	var list github.Workflows
	seen := map[string]bool{}
	for _, r := range s.World.Runs {
		if !seen[r.Workflow] {
			seen[r.Workflow] = true
			list.Workflows = append(list.Workflows, &github.Workflow{Name: new(strings.TrimSuffix(r.Workflow, ".yml")), Path: new(".github/workflows/" + r.Workflow), State: new("active")})
		}
	}
	return list
}

// latest is the number of the run's last attempt that has started.
func (s *Server) latest(r *Run) int {
	return max(len(keep(r.Attempts, func(a *Attempt) bool { return s.reached(a.Started) })), 1)
}

func (s *Server) state(conclusion string, end time.Time) (status, concluded *string) {
	if conclusion == "" || end.After(s.Now) {
		return new("in_progress"), nil
	}
	return new("completed"), &conclusion
}

func (s *Server) run(r *Run, attempt int) *github.WorkflowRun {
	a := r.Attempts[attempt-1]
	out := &github.WorkflowRun{ID: &r.ID, Path: new(".github/workflows/" + r.Workflow), DisplayTitle: &r.Title, Event: &r.Event, HeadBranch: &r.Branch, HeadSHA: &r.SHA,
		RunAttempt: &attempt, HTMLURL: new(fmt.Sprint(s.World.URL, "/actions/runs/", r.ID)), CreatedAt: stamp(r.Created), RunStartedAt: stamp(a.Started), UpdatedAt: stamp(a.Started),
		Repository: s.repository(""), HeadRepository: s.repository(r.Fork)}
	if out.Status, out.Conclusion = s.state(a.Conclusion, a.Ended); out.Conclusion != nil {
		out.UpdatedAt = stamp(a.Ended)
	}
	if p := s.findPull(r.Pull); p != nil && r.Fork == "" && !s.reached(p.Merged) {
		out.PullRequests = []*github.PullRequest{s.pull(p)}
	}
	return out
}

func (s *Server) listRuns(w http.ResponseWriter, req *http.Request) any {
	from, to, _ := strings.Cut(strings.TrimPrefix(req.FormValue("created"), ">="), "..")
	since, _ := time.Parse(time.RFC3339, from)
	until, _ := time.Parse(time.RFC3339, cmp.Or(to, "9999-01-01T00:00:00Z"))
	runs := keep(s.World.Runs, func(r *Run) bool {
		return s.reached(r.Created) && !r.Created.Before(since) && !r.Created.After(until) && fits(req, "event", r.Event) && fits(req, "head_sha", r.SHA) &&
			cmp.Or(req.PathValue("workflow"), r.Workflow) == r.Workflow
	})
	slices.Reverse(runs)
	total := len(runs)
	if from+req.FormValue("event")+req.FormValue("head_sha") != "" {
		runs = runs[:min(total, searchCap)]
	}
	return github.WorkflowRuns{TotalCount: &total, WorkflowRuns: page(w, req, runs, func(r *Run) *github.WorkflowRun { return s.run(r, s.latest(r)) })}
}

func (s *Server) findRun(req *http.Request) *Run {
	if r := s.runs[number(req.PathValue("run"))]; r != nil && s.reached(r.Created) {
		return r
	}
	return nil
}

func (s *Server) getRun(_ http.ResponseWriter, req *http.Request) any {
	r, attempt := s.findRun(req), int(number(req.PathValue("attempt")))
	if r == nil || attempt > s.latest(r) {
		return nil
	}
	out := s.run(r, cmp.Or(attempt, s.latest(r)))
	if attempt > 1 {
		out.CreatedAt = out.RunStartedAt // an attempt's own
	}
	return out
}

func (s *Server) listJobs(w http.ResponseWriter, req *http.Request) any {
	r := s.findRun(req)
	if r == nil {
		return nil
	}
	var positions [][2]int
	for attempt, a := range r.Attempts[:s.latest(r)] {
		for i := range a.Jobs {
			if req.FormValue("filter") == "all" || attempt+1 == s.latest(r) {
				positions = append(positions, [2]int{attempt, i})
			}
		}
	}
	return github.Jobs{TotalCount: new(len(positions)), Jobs: page(w, req, positions, func(at [2]int) *github.WorkflowJob { return s.job(r, at[0], at[1]) })}
}

func (s *Server) job(r *Run, attempt, index int) *github.WorkflowJob {
	j := r.Attempts[attempt].Jobs[index]
	id := r.ID*100_000 + int64(attempt*1000+index)
	out := &github.WorkflowJob{ID: &id, RunAttempt: new(int64(attempt + 1)), Name: &j.Name, Labels: j.Labels, CreatedAt: stamp(r.Attempts[attempt].Started), StartedAt: stamp(j.Started)}
	if out.Status, out.Conclusion = s.state(j.Conclusion, j.Completed); out.Conclusion != nil {
		out.CompletedAt = stamp(j.Completed)
	}
	if len(j.Labels) > 0 && j.Conclusion != "skipped" {
		out.RunnerName = new(fmt.Sprint("runner ", index))
	}
	at := j.Started
	for i, step := range j.Steps {
		out.Steps = append(out.Steps, &github.TaskStep{Name: &step.Name, Number: new(int64(i + 1)), Conclusion: &step.Conclusion, StartedAt: stamp(at), CompletedAt: stamp(at.Add(step.Took))})
		at = at.Add(step.Took)
	}
	return out
}

func (s *Server) shows(a *Artifact) bool {
	return a != nil && s.reached(a.Created) && !s.reached(a.Deleted)
}

func (s *Server) listArtifacts(w http.ResponseWriter, req *http.Request) any {
	all := s.artifacts
	if req.PathValue("run") != "" {
		r := s.findRun(req)
		if r == nil {
			return nil
		}
		all = r.Artifacts
	}
	all = keep(all, s.shows)
	return github.ArtifactList{TotalCount: new(int64(len(all))), Artifacts: page(w, req, all, func(a *Artifact) *github.Artifact {
		return &github.Artifact{ID: &a.ID, Name: &a.Name, SizeInBytes: new(cmp.Or(a.Size, 4096)), Digest: &a.Digest, Expired: new(s.reached(a.Expires)),
			CreatedAt: stamp(a.Created), ExpiresAt: stamp(a.Expires), WorkflowRun: &github.ArtifactWorkflowRun{ID: &a.run.ID}}
	})}
}

func (s *Server) redirectToBlob(w http.ResponseWriter, req *http.Request) any {
	a := s.byID[number(req.PathValue("id"))]
	if !s.shows(a) {
		return nil
	}
	if s.reached(a.Expires) {
		return http.StatusGone
	}
	w.Header().Set("Location", fmt.Sprintf("%s/%d?sig=signed-for-a-minute", s.blobs.URL, a.ID))
	return http.StatusFound
}

func (s *Server) getTip(http.ResponseWriter, *http.Request) any {
	for _, r := range slices.Backward(s.World.Runs) {
		if r.Event == "push" && r.Branch == DefaultBranch && s.reached(r.Created) {
			return github.Reference{Object: &github.GitObject{SHA: &r.SHA}}
		}
	}
	return nil
}

func (s *Server) getCommit(_ http.ResponseWriter, req *http.Request) any {
	parents, found := s.World.Parents[req.PathValue("sha")]
	if !found {
		return nil
	}
	var commit github.Commit
	for _, sha := range parents {
		commit.Parents = append(commit.Parents, &github.Commit{SHA: &sha})
	}
	return commit
}
