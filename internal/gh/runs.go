package gh

import (
	"context"
	"fmt"
	"net/url"
	"path"
	"strings"

	"almanac/internal/utc"
)

// SearchCap is the most runs that a filtered listing can reach.
const SearchCap = 1000

// AllRuns lists the repository's runs, newest first.
var AllRuns = Listing{Path: "/actions/runs"}

// RunsWhere lists the runs that match a filter.
func RunsWhere(filter url.Values) Listing { return Listing{Path: AllRuns.Path, Query: filter} }

// Run is a workflow run at one attempt.
type Run struct {
	ID             int64      `json:"id"`
	Path           string     `json:"path"`
	Title          string     `json:"display_title"`
	Event          string     `json:"event"`
	Branch         string     `json:"head_branch"`
	SHA            string     `json:"head_sha"`
	Attempt        int32      `json:"run_attempt"`
	Status         string     `json:"status"`
	Conclusion     string     `json:"conclusion"`
	HTMLURL        string     `json:"html_url"`
	Created        utc.Time   `json:"created_at"`
	Started        utc.Time   `json:"run_started_at"`
	Updated        utc.Time   `json:"updated_at"`
	Pulls          []Pull     `json:"pull_requests"`
	Repository     Repository `json:"repository"`
	HeadRepository Repository `json:"head_repository"`
	HeadCommit     Commit     `json:"head_commit"`
}

// Commit is the commit that a run tested.
type Commit struct {
	Message string `json:"message"`
}

func (r Run) identity() int64 { return r.ID }

// Workflow is the file name of the run's workflow.
func (r *Run) Workflow() string {
	file, _, _ := strings.Cut(r.Path, "@") // a required workflow's path ends in its ref
	return path.Base(file)
}

// Fork reports whether the run's head is in another repository, or in one that was deleted.
func (r *Run) Fork() bool {
	return !strings.EqualFold(r.HeadRepository.FullName, r.Repository.FullName)
}

// Run fetches a run at one attempt or, for 0, at its latest.
func (c *Client) Run(ctx context.Context, id int64, attempt int32) (*Run, error) {
	address := fmt.Sprintf("/actions/runs/%d", id)
	if attempt > 0 {
		address += fmt.Sprintf("/attempts/%d", attempt)
	}
	return getOne[Run](ctx, c, address)
}

// RunsOfCommit lists the runs that an event started on a commit.
func (c *Client) RunsOfCommit(ctx context.Context, sha, event string) ([]Run, error) {
	search := RunsWhere(url.Values{"head_sha": {sha}, "event": {event}})
	runs, err := readWhole(ctx, c, search, func(p *Page) []Run { return p.Runs })
	if len(runs) >= SearchCap {
		return nil, fmt.Errorf("commit %s has more runs than GitHub will list", sha)
	}
	return runs, err
}

// RunsOfWorkflow lists the runs of a workflow that match a filter, newest first. It stops once it has enough.
func (c *Client) RunsOfWorkflow(ctx context.Context, workflow string, filter url.Values, enough int) ([]Run, error) {
	listing := Listing{Path: "/actions/workflows/" + url.PathEscape(workflow) + "/runs", Query: filter}
	var runs []Run
	err := c.Walk(ctx, listing, nil, func(page *Page) bool {
		runs = append(runs, page.Runs...)
		return len(runs) < enough
	})
	return runs, err
}
