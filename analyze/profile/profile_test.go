package profile

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/analyze/stats"
	"almanac/data"
	"almanac/internal/collect"
)

func attempt(job planted.Job) planted.Attempt {
	job.Name = "test"
	return planted.Attempt{Conclusion: job.Conclusion, Jobs: []planted.Job{job}}
}

func TestAJobsProfile(t *testing.T) {
	h := planted.New(t)
	diskFull := planted.Job{Conclusion: data.Failure, Seconds: 30, Runner: "old", Output: planted.DiskFull}
	ours := h.Add(data.Run{}, attempt(diskFull), attempt(planted.Job{Seconds: 100, Runner: "a"}))
	h.Add(data.Run{}, attempt(planted.Job{Seconds: 200, Runner: "b"}))
	h.Add(data.Run{}, attempt(planted.Job{Conclusion: data.Cancelled, Seconds: 5, Notes: []string{}}))
	forks := h.Add(data.Run{Event: history.PullRequest, Branch: "topic", Fork: true}, attempt(diskFull))
	all := Gather(h.View(""))

	outcomes := Outcomes{Passed: 2, Failed: 2, Recovered: 1, Cancelled: 1}
	for _, p := range []*Profile{all.Workflows[0], all.Jobs[0]} {
		if p.Outcomes != outcomes || p.Days[0].Outcomes != outcomes || *p.FailureRate.Value != 0.5 {
			t.Errorf("%q has the outcomes %+v", p.Job, p.Outcomes)
		}
		if p.RunnerSeconds != 365 || p.FailedSeconds != 60 || *p.Wait.P50 != 10 {
			t.Errorf("%q has the times %+v", p.Job, p)
		}
		if len(p.Causes) != 1 || p.Causes[0].Jobs != 2 || p.Causes[0].Example.RunID != ours.ID {
			t.Errorf("want one cause of two jobs, whose example is no fork's, got %+v", p.Causes)
		}
		if newest := p.Failures[0]; newest.RunID != forks.ID || newest.Line != planted.DiskFull || !newest.Fork {
			t.Errorf("the newest failure is %+v", newest)
		}
	}

	successes := stats.Spread{N: 2, P50: new(100.0), P90: new(200.0)}
	job := all.Jobs[0]
	if diff := cmp.Diff([]Step{{Name: "work", Duration: successes, Failed: 2}}, job.Steps); diff != "" {
		t.Error(diff)
	}
	runners := []Runner{
		{Name: "old", Labels: "ubuntu-latest", Jobs: 2, Failed: 2},
		{Labels: "ubuntu-latest", Jobs: 2, Duration: successes},
	}
	if diff := cmp.Diff(runners, job.Runners); diff != "" {
		t.Error(diff)
	}
}

// GitHub gives the same numbers again, each time to a new machine.
func TestGitHubsRunnersOfOneNameAreNotOneMachine(t *testing.T) {
	h := planted.New(t)
	for _, runner := range []string{"GitHub Actions 2", "GitHub Actions 2", "GitHub Actions 7", "GitHub Actions 7"} {
		h.Add(data.Run{}, attempt(planted.Job{Seconds: 100, Runner: runner}))
	}
	want := []Runner{{Labels: "ubuntu-latest", Jobs: 4, Duration: stats.Spread{N: 4, P50: new(100.0), P90: new(100.0)}}}
	if diff := cmp.Diff(want, Gather(h.View("")).Jobs[0].Runners); diff != "" {
		t.Error(diff)
	}
}

func TestASampleOfPointsKeepsARareFailureAndTheNewest(t *testing.T) {
	const passes = 2 * mostPoints
	h := planted.New(t)
	h.Pace /= 60
	h.Add(data.Run{}, attempt(planted.Job{Conclusion: data.Failure, Seconds: 30}))
	var newest data.Run
	for range passes {
		newest = h.Add(data.Run{}, attempt(planted.Job{Seconds: 60}))
	}
	job := Gather(h.View("")).Jobs[0]
	failures := collect.Count(job.Points, func(p Point) bool { return p.Failed })
	if len(job.Points) != mostPoints || failures != 1 || job.Points[mostPoints-1].RunID != newest.ID {
		t.Errorf("got %d points, %d of them failures", len(job.Points), failures)
	}
	if job.Duration.N != passes || job.PointsLeftOut != passes+1-mostPoints {
		t.Errorf("the median is of %d, and %d are left out", job.Duration.N, job.PointsLeftOut)
	}
}
