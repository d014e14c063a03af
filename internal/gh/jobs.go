package gh

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"almanac/internal/utc"
)

const (
	// smallPageSize is for a big run, on which GitHub can fail every full page and still serve smaller ones.
	smallPageSize = 30
	// longestCheckRun is the most time that a reporting action takes to post its result.
	longestCheckRun = 5 * utc.Second
)

// Job is an entry of a job listing.
type Job struct {
	ID         int64    `json:"id"`
	Attempt    int32    `json:"run_attempt"`
	Name       string   `json:"name"`
	Status     string   `json:"status"`
	Conclusion string   `json:"conclusion"`
	Created    utc.Time `json:"created_at"`
	Started    utc.Time `json:"started_at"`
	Completed  utc.Time `json:"completed_at"`
	Labels     []string `json:"labels"`
	Runner     string   `json:"runner_name"`
	Steps      []Step   `json:"steps"`
}

// Step is a step of a job.
type Step struct {
	Number     int32    `json:"number"`
	Name       string   `json:"name"`
	Conclusion string   `json:"conclusion"`
	Started    utc.Time `json:"started_at"`
	Completed  utc.Time `json:"completed_at"`
}

func (j Job) identity() int64 { return j.ID }

// HadRunner reports whether a runner took the job. A start time does not show that: a job that only waited has one.
func (j *Job) HadRunner() bool { return j.Runner != "" || len(j.Steps) > 0 }

// IsCheckRun reports whether the entry is no job, but a check run that a reporting action made.
// Such an entry asks for no runner, and has a result at once.
func (j *Job) IsCheckRun() bool {
	if j.HadRunner() || len(j.Labels) > 0 {
		return false
	}
	hasResult := j.Status == "completed" && j.Conclusion != "skipped" && j.Conclusion != "cancelled"
	return hasResult && j.Completed-j.Started <= longestCheckRun
}

// JobFilter says of which attempts jobs are listed.
type JobFilter string

// The filters of a job listing.
const (
	AllAttempts   JobFilter = "all"
	LatestAttempt JobFilter = "latest"
)

// Jobs lists a run's jobs.
func (c *Client) Jobs(ctx context.Context, run int64, filter JobFilter) ([]Job, error) {
	listing := Listing{Path: fmt.Sprintf("/actions/runs/%d/jobs", run), Query: url.Values{"filter": {string(filter)}}}
	jobsOf := func(p *Page) []Job { return p.Jobs }
	jobs, err := readWhole(ctx, c, listing, jobsOf)
	if Status(err) < http.StatusInternalServerError {
		return jobs, err
	}
	listing.Size = smallPageSize
	return readWhole(ctx, c, listing, jobsOf)
}
