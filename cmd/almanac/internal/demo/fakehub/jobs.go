package fakehub

import (
	"cmp"
	"fmt"
	"net/http"

	"github.com/google/go-github/v93/github"

	"almanac/internal/collect"
)

// A job's id is made of its run's id, its attempt and its position.
const (
	idsPerRun     = 100_000
	idsPerAttempt = 1000
)

// jobPlace says where in the world a job is. attempt and index count from 0.
type jobPlace struct {
	run            *Run
	attempt, index int
}

func (p jobPlace) id() int64 { return p.run.ID*idsPerRun + int64(p.attempt*idsPerAttempt+p.index) }

func (p jobPlace) job() *Job { return p.run.Attempts[p.attempt].Jobs[p.index] }

// findJob is the job with an id, or nil.
func (s *served) findJob(id int64) *Job {
	withinRun := int(id % idsPerRun)
	p := jobPlace{run: s.runByID[id/idsPerRun], attempt: withinRun / idsPerAttempt, index: withinRun % idsPerAttempt}
	if !s.hasRun(p.run) || p.attempt >= s.latestAttempt(p.run) || p.index >= len(p.run.Attempts[p.attempt].Jobs) {
		return nil
	}
	return p.job()
}

func (s *served) listJobs(req *http.Request) reply {
	r := s.findRun(req)
	if r == nil {
		return notFound
	}
	latest := s.latestAttempt(r) - 1
	first := latest
	if req.FormValue("filter") == "all" {
		first = 0
	}
	var places []jobPlace
	for attempt := first; attempt <= latest; attempt++ {
		for index := range r.Attempts[attempt].Jobs {
			places = append(places, jobPlace{run: r, attempt: attempt, index: index})
		}
	}
	return paged(req, places, func(page []jobPlace) any {
		return github.Jobs{TotalCount: new(len(places)), Jobs: collect.Map(page, s.job)}
	})
}

func (s *served) job(p jobPlace) *github.WorkflowJob {
	j := p.job()
	out := &github.WorkflowJob{
		ID:         new(p.id()),
		RunAttempt: new(int64(p.attempt + 1)),
		Name:       new(j.Name),
		Status:     new("in_progress"),
		Labels:     j.Labels,
		CreatedAt:  stamp(cmp.Or(j.Created, p.run.Attempts[p.attempt].Started)),
		StartedAt:  stamp(j.Started),
	}
	if s.hasEnded(j.Conclusion, j.Completed) {
		out.Status = new("completed")
		out.Conclusion = new(j.Conclusion)
		out.CompletedAt = stamp(j.Completed)
	}
	if j.NoRunner {
		return out
	}
	if len(j.Labels) > 0 && j.Conclusion != "skipped" {
		out.RunnerName = new(cmp.Or(j.Runner, fmt.Sprint("GitHub Actions ", p.index)))
	}
	started := j.Started
	for i, step := range j.Steps {
		ended := started.Add(step.Took)
		out.Steps = append(out.Steps, &github.TaskStep{
			Name:        new(step.Name),
			Number:      new(int64(i + 1)),
			Conclusion:  new(step.Conclusion),
			StartedAt:   stamp(started),
			CompletedAt: stamp(ended),
		})
		started = ended
	}
	return out
}

func (s *served) listAnnotations(req *http.Request) reply {
	j := s.findJob(number(req.PathValue("job")))
	if j == nil {
		return notFound
	}
	var shown []Annotation
	if s.hasEnded(j.Conclusion, j.Completed) {
		shown = j.Annotations
	}
	return paged(req, shown, func(page []Annotation) any { return collect.Map(page, annotation) })
}

func annotation(a Annotation) github.CheckRunAnnotation {
	return github.CheckRunAnnotation{
		Path:            new(".github"),
		AnnotationLevel: new(cmp.Or(a.Level, "failure")),
		Message:         new(a.Message),
	}
}
