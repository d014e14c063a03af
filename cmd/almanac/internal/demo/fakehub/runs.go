package fakehub

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/go-github/v93/github"

	"almanac/internal/collect"
)

const (
	// searchCap is the most runs that a filtered listing reaches.
	searchCap       = 1000
	workflowsFolder = ".github/workflows/"
)

func (s *served) listWorkflows(*http.Request) reply {
	var list github.Workflows
	seen := map[string]bool{}
	for _, r := range s.World.Runs {
		if seen[r.Workflow] {
			continue
		}
		seen[r.Workflow] = true
		list.Workflows = append(list.Workflows, &github.Workflow{
			Name:  new(strings.TrimSuffix(r.Workflow, ".yml")),
			Path:  new(workflowsFolder + r.Workflow),
			State: new("active"),
		})
	}
	return ok(list)
}

// hasRun reports whether a run has been created, and not yet deleted.
func (s *served) hasRun(r *Run) bool {
	if r == nil || !s.reached(r.Created) {
		return false
	}
	return s.World.Retention == 0 || !s.reached(r.Created.Add(s.World.Retention))
}

// findRun is the run that a request's path names, or nil.
func (s *served) findRun(req *http.Request) *Run {
	r := s.runByID[number(req.PathValue("run"))]
	if !s.hasRun(r) {
		return nil
	}
	return r
}

// latestAttempt is the number of the run's last attempt that has started.
func (s *served) latestAttempt(r *Run) int {
	started := collect.Count(r.Attempts, func(a *Attempt) bool { return s.reached(a.Started) })
	return max(started, 1)
}

// hasEnded reports whether an attempt or a job, with this conclusion and end, is over.
func (s *served) hasEnded(conclusion string, end time.Time) bool {
	return conclusion != "" && !end.After(s.Now)
}

// run describes a run at one attempt, counted from 1.
func (s *served) run(r *Run, attempt int) *github.WorkflowRun {
	a := r.Attempts[attempt-1]
	firstLine, _, _ := strings.Cut(r.Title, "\n")
	out := &github.WorkflowRun{
		ID:             new(r.ID),
		Path:           new(workflowsFolder + r.Workflow),
		DisplayTitle:   new(firstLine),
		HeadCommit:     &github.HeadCommit{Message: new(r.Title)},
		Event:          new(r.Event),
		HeadBranch:     new(r.Branch),
		HeadSHA:        new(r.SHA),
		RunAttempt:     new(attempt),
		Status:         new("in_progress"),
		HTMLURL:        new(fmt.Sprint(s.World.URL, "/actions/runs/", r.ID)),
		CreatedAt:      stamp(r.Created),
		RunStartedAt:   stamp(a.Started),
		UpdatedAt:      stamp(a.Started),
		Repository:     s.repository(),
		HeadRepository: s.headRepository(r.Fork),
	}
	if s.hasEnded(a.Conclusion, a.Ended) {
		out.Status = new("completed")
		out.Conclusion = new(a.Conclusion)
		out.UpdatedAt = stamp(a.Ended)
	}
	// GitHub names a run's pull request only while that is open, and never for a fork.
	if p := s.findPull(r.Pull); p != nil && r.Fork == "" && !s.reached(p.Merged) {
		out.PullRequests = []*github.PullRequest{s.pull(p)}
	}
	return out
}

// createdFilter reads the filter "created", which is "", ">=A" or "A..B".
func createdFilter(text string) func(time.Time) bool {
	from, to, bounded := strings.Cut(strings.TrimPrefix(text, ">="), "..")
	// What is not a time gives the zero time, which is before every run.
	since, _ := time.Parse(time.RFC3339, from)
	until, _ := time.Parse(time.RFC3339, to)
	return func(t time.Time) bool {
		if bounded && t.After(until) {
			return false
		}
		return !t.Before(since)
	}
}

func (s *served) listRuns(req *http.Request) reply {
	inRange := createdFilter(req.FormValue("created"))
	workflow := req.PathValue("workflow")
	runs := collect.Filter(s.World.Runs, func(r *Run) bool {
		if workflow != "" && workflow != r.Workflow {
			return false
		}
		return s.hasRun(r) && inRange(r.Created) && fits(req, "event", r.Event) && fits(req, "head_sha", r.SHA)
	})
	slices.Reverse(runs)
	total := len(runs)
	if slices.ContainsFunc([]string{"created", "event", "head_sha"}, req.Form.Has) {
		runs = collect.First(runs, searchCap)
	}
	return paged(req, runs, func(page []*Run) any {
		described := collect.Map(page, func(r *Run) *github.WorkflowRun { return s.run(r, s.latestAttempt(r)) })
		return github.WorkflowRuns{TotalCount: &total, WorkflowRuns: described}
	})
}

func (s *served) getRun(req *http.Request) reply {
	r := s.findRun(req)
	attempt := int(number(req.PathValue("attempt")))
	if r == nil || attempt > s.latestAttempt(r) {
		return notFound
	}
	if attempt == 0 {
		return ok(s.run(r, s.latestAttempt(r)))
	}
	out := s.run(r, attempt)
	if attempt > 1 {
		out.CreatedAt = out.RunStartedAt // asked for by its number, an attempt has a creation time of its own
	}
	return ok(out)
}
