package gh

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"

	"almanac/internal/utc"
)

// PageSize is the most entries that a listing gives at once.
const PageSize = 100

// SearchCap is the most runs that a filtered listing can reach.
const SearchCap = 1000

// Repository is a repository, in as much detail as the reply has.
type Repository struct {
	ID            int64    `json:"id"`
	FullName      string   `json:"full_name"`
	HTMLURL       string   `json:"html_url"`
	DefaultBranch string   `json:"default_branch"`
	Private       *bool    `json:"private"`
	Visibility    string   `json:"visibility"`
	HasPages      bool     `json:"has_pages"`
	Created       utc.Time `json:"created_at"`
}

// Public reports whether the repository is known to be public.
func (r *Repository) Public() bool {
	return r.Private != nil && !*r.Private && (r.Visibility == "" || r.Visibility == "public")
}

// Ref is one side of a pull request.
type Ref struct {
	Ref  string     `json:"ref"`
	SHA  string     `json:"sha"`
	Repo Repository `json:"repo"`
}

// Label is a label of an issue or a pull request.
type Label struct {
	Name string `json:"name"`
}

// Pull is a pull request.
type Pull struct {
	Number       int      `json:"number"`
	Title        string   `json:"title"`
	State        string   `json:"state"`
	Head         Ref      `json:"head"`
	Base         Ref      `json:"base"`
	Labels       []Label  `json:"labels"`
	ChangedFiles int      `json:"changed_files"`
	Created      utc.Time `json:"created_at"`
	Updated      utc.Time `json:"updated_at"`
	Closed       utc.Time `json:"closed_at"`
	Merged       utc.Time `json:"merged_at"`
	// MergeSHA is the commit that merged it. Before the merge it is a trial merge, on no branch.
	MergeSHA string `json:"merge_commit_sha"`
}

// LabelNames lists the pull request's labels.
func (p *Pull) LabelNames() []string {
	names := make([]string, len(p.Labels))
	for i, label := range p.Labels {
		names[i] = label.Name
	}
	return names
}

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

// Workflow is the file name of the run's workflow.
func (r *Run) Workflow() string {
	file, _, _ := strings.Cut(r.Path, "@") // a required workflow's path ends in its ref
	return path.Base(file)
}

// Fork reports whether the run's head is in another repository, or in one that was deleted.
func (r *Run) Fork() bool {
	return !strings.EqualFold(r.HeadRepository.FullName, r.Repository.FullName)
}

// Step is a step of a job.
type Step struct {
	Number     int32    `json:"number"`
	Name       string   `json:"name"`
	Conclusion string   `json:"conclusion"`
	Started    utc.Time `json:"started_at"`
	Completed  utc.Time `json:"completed_at"`
}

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

// HadRunner reports whether a runner took the job. A start time does not show that: a job that only waited has one.
func (j *Job) HadRunner() bool { return j.Runner != "" || len(j.Steps) > 0 }

// IsCheckRun reports whether the entry is a check run that a reporting action made.
func (j *Job) IsCheckRun() bool {
	return len(j.Steps) == 0 && len(j.Labels) == 0 && j.Runner == "" && j.Status == "completed" &&
		j.Conclusion != "skipped" && j.Conclusion != "cancelled" && j.Completed-j.Started <= 5*utc.Second
}

// Artifact is an upload of a run.
type Artifact struct {
	ID      int64    `json:"id"`
	Name    string   `json:"name"`
	Size    int64    `json:"size_in_bytes"`
	Expired bool     `json:"expired"`
	Digest  string   `json:"digest"`
	Created utc.Time `json:"created_at"`
	Expires utc.Time `json:"expires_at"`
	Run     struct {
		ID int64 `json:"id"`
	} `json:"workflow_run"`
}

// Page is one page of a listing. One of its lists is filled.
type Page struct {
	Total     int        `json:"total_count"`
	Runs      []Run      `json:"workflow_runs"`
	Jobs      []Job      `json:"jobs"`
	Artifacts []Artifact `json:"artifacts"`
	Number    int        `json:"-"`
	Last      bool       `json:"-"`
}

// Listing is the address of a list, under the repository.
type Listing struct {
	Path  string
	Query url.Values
	Size  int // 0: PageSize
}

// The listings of a whole repository.
var (
	AllRuns      = Listing{Path: "/actions/runs"}
	AllArtifacts = Listing{Path: "/actions/artifacts"}
)

// RunsWhere lists the runs that match a filter.
func RunsWhere(filter url.Values) Listing { return Listing{Path: AllRuns.Path, Query: filter} }

func (l Listing) address(page int) string {
	query := url.Values{"page": {strconv.Itoa(page)}, "per_page": {strconv.Itoa(l.size())}}
	for key, values := range l.Query {
		query[key] = values
	}
	return l.Path + "?" + query.Encode()
}

func (l Listing) size() int {
	if l.Size == 0 {
		return PageSize
	}
	return l.Size
}

// Page fetches one page, counted from 1.
func (c *Client) Page(ctx context.Context, l Listing, number int) (*Page, error) {
	page, resp, err := get[Page](ctx, c, l.address(number))
	if err != nil {
		return nil, err
	}
	page.Number, page.Last = number, resp.NextPage == 0
	return &page, nil
}

// Walk visits a listing's pages until visit returns false; it starts with first, unless that is nil.
// Pages are offsets, so a deletion pulls unseen entries into a page that was already read. The
// total then falls, and Walk steps back. Entries can therefore repeat, but none is missed.
func (c *Client) Walk(ctx context.Context, l Listing, first *Page, visit func(*Page) bool) error {
	total, number := 0, 1
	if first != nil {
		number = first.Number
	}
	for ; ; number++ {
		page := first
		if first = nil; page == nil {
			var err error
			if page, err = c.Page(ctx, l, number); err != nil {
				return err
			}
		}
		deleted := total - page.Total
		if total = page.Total; deleted > 0 && number > 1 {
			number = max(number-(deleted+l.size()-1)/l.size(), 1) - 1
		} else if !visit(page) || page.Last {
			return nil
		}
	}
}

// whole reads a listing to its end, with each id once.
func whole[T any](ctx context.Context, c *Client, l Listing, entries func(*Page) []T, id func(*T) int64) ([]T, error) {
	var all []T
	seen := map[int64]bool{}
	err := c.Walk(ctx, l, nil, func(page *Page) bool {
		for _, entry := range entries(page) {
			if !seen[id(&entry)] {
				all, seen[id(&entry)] = append(all, entry), true
			}
		}
		return true
	})
	return all, err
}

// ErrNoRepository is what a mistyped name gives, and so does a private repository to a token without access.
var ErrNoRepository = errors.New("GitHub has no such repository, or the token cannot see it")

// Repository describes the client's repository.
func (c *Client) Repository(ctx context.Context) (*Repository, error) {
	repo, _, err := get[Repository](ctx, c, "")
	if IsGone(err) {
		return nil, fmt.Errorf("%s: %w", c.Repo(), ErrNoRepository)
	}
	return &repo, err
}

// Run fetches a run at one attempt or, for 0, at its latest.
func (c *Client) Run(ctx context.Context, id int64, attempt int32) (*Run, error) {
	address := fmt.Sprintf("/actions/runs/%d", id)
	if attempt > 0 {
		address += fmt.Sprintf("/attempts/%d", attempt)
	}
	run, _, err := get[Run](ctx, c, address)
	return &run, err
}

// RunsOfCommit lists the runs that an event started on a commit.
func (c *Client) RunsOfCommit(ctx context.Context, sha, event string) ([]Run, error) {
	filter := url.Values{"head_sha": {sha}, "event": {event}}
	runs, err := whole(ctx, c, RunsWhere(filter), func(p *Page) []Run { return p.Runs }, func(r *Run) int64 { return r.ID })
	if len(runs) >= SearchCap {
		return nil, fmt.Errorf("commit %s has more runs than GitHub will list", sha)
	}
	return runs, err
}

// Jobs lists a run's jobs: filter is "all" for every attempt's, or "latest".
func (c *Client) Jobs(ctx context.Context, run int64, filter string) (jobs []Job, err error) {
	// On a big run, GitHub can fail every full page and still serve smaller ones.
	for _, size := range []int{PageSize, 30} {
		l := Listing{fmt.Sprintf("/actions/runs/%d/jobs", run), url.Values{"filter": {filter}}, size}
		jobs, err = whole(ctx, c, l, func(p *Page) []Job { return p.Jobs }, func(j *Job) int64 { return j.ID })
		if Status(err) < http.StatusInternalServerError {
			break
		}
	}
	return jobs, err
}

// Artifacts lists a run's artifacts.
func (c *Client) Artifacts(ctx context.Context, run int64) ([]Artifact, error) {
	l := Listing{Path: fmt.Sprintf("/actions/runs/%d/artifacts", run)}
	return whole(ctx, c, l, func(p *Page) []Artifact { return p.Artifacts }, func(a *Artifact) int64 { return a.ID })
}

// Pulls visits the pages of the pull requests that match a query, until visit returns false.
func (c *Client) Pulls(ctx context.Context, query url.Values, visit func([]Pull) bool) error {
	return walkArrays(ctx, c, Listing{Path: "/pulls", Query: query}, visit)
}

// walkArrays visits the pages of a listing that answers with bare arrays, until visit returns false.
func walkArrays[T any](ctx context.Context, c *Client, l Listing, visit func([]T) bool) error {
	for number := 1; ; number++ {
		entries, resp, err := get[[]T](ctx, c, l.address(number))
		if err != nil || !visit(entries) || resp.NextPage == 0 {
			return err
		}
	}
}

// Pull fetches one pull request.
func (c *Client) Pull(ctx context.Context, number int) (*Pull, error) {
	pull, _, err := get[Pull](ctx, c, fmt.Sprintf("/pulls/%d", number))
	return &pull, err
}
