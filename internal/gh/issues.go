package gh

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"slices"

	"github.com/google/go-github/v93/github"

	"almanac/internal/clean"
)

const (
	actionsBot = "github-actions[bot]"
	maxPages   = 100
	// maxText is under GitHub's 65,536 characters. Whatever must survive goes at the start of a body.
	maxText = 60_000
)

// Post is an issue's body or a comment.
type Post struct {
	Body string
	// Ours is set if a bot or the token's own user wrote it. Anyone can paste a marker.
	Ours bool
}

// Issue is an issue that is not a pull request.
type Issue struct {
	Post
	Number          int
	Title           string
	Open            bool
	Created, Closed github.Timestamp
}

// login is the token's user, or "" for an app or a workflow, which cannot ask.
func (c *Client) login(ctx context.Context) (string, error) {
	if c.user == nil {
		user, _, err := c.Users.Get(ctx, "")
		if err != nil && Status(err) != http.StatusForbidden && !IsGone(err) {
			return "", err
		}
		c.user = new(user.GetLogin())
	}
	return *c.user, nil
}

func (c *Client) post(ctx context.Context, body string, author *github.User) (Post, error) {
	if author.GetType() == "Bot" {
		return Post{body, true}, nil
	}
	login, err := c.login(ctx)
	return Post{body, login != "" && login == author.GetLogin()}, err
}

func collect[T any](entries iter.Seq2[T, error]) ([]T, error) {
	var all []T
	for entry, err := range entries {
		if err != nil {
			return nil, err
		}
		if all = append(all, entry); len(all) >= maxPages*PageSize {
			return nil, fmt.Errorf("a listing is still full at page %d", maxPages)
		}
	}
	return all, nil
}

// Comments lists the comments of an issue or a pull request, oldest first.
func (c *Client) Comments(ctx context.Context, number int) ([]Post, error) {
	options := &github.IssueListCommentsOptions{ListOptions: github.ListOptions{PerPage: PageSize}}
	comments, err := collect(c.Issues.ListCommentsIter(ctx, c.Owner, c.Name, number, options))
	posts := make([]Post, len(comments))
	for i := 0; i < len(comments) && err == nil; i++ {
		posts[i], err = c.post(ctx, comments[i].GetBody(), comments[i].User)
	}
	return posts, err
}

func (c *Client) issue(ctx context.Context, i *github.Issue) (Issue, error) {
	post, err := c.post(ctx, i.GetBody(), i.User)
	return Issue{post, i.GetNumber(), i.GetTitle(), i.GetState() == "open", i.GetCreatedAt(), i.GetClosedAt()}, err
}

// Issue fetches one issue.
func (c *Client) Issue(ctx context.Context, number int) (Issue, error) {
	found, _, err := c.Issues.Get(ctx, c.Owner, c.Name, number)
	if err != nil {
		return Issue{}, err
	}
	return c.issue(ctx, found)
}

// FindIssues lists the issues that match any of the filters, by number.
func (c *Client) FindIssues(ctx context.Context, filters ...github.IssueListByRepoOptions) ([]Issue, error) {
	var issues []Issue
	for _, filter := range filters {
		filter.ListOptions.PerPage = PageSize
		found, err := collect(c.Issues.ListByRepoIter(ctx, c.Owner, c.Name, &filter))
		if err != nil {
			return nil, err
		}
		for _, entry := range slices.DeleteFunc(found, (*github.Issue).IsPullRequest) {
			issue, err := c.issue(ctx, entry)
			if err != nil {
				return nil, err
			}
			issues = append(issues, issue)
		}
	}
	slices.SortFunc(issues, func(a, b Issue) int { return a.Number - b.Number })
	return slices.CompactFunc(issues, func(a, b Issue) bool { return a.Number == b.Number }), nil
}

// OurIssues lists the issues that almanac may have opened. It looks by author as well as by
// label, because GitHub silently drops the labels of a user without push access.
func (c *Client) OurIssues(ctx context.Context, state string, labels []string) ([]Issue, error) {
	login, err := c.login(ctx)
	if err != nil {
		return nil, err
	}
	filters := []github.IssueListByRepoOptions{{State: state, Creator: actionsBot}}
	if login != "" && login != actionsBot {
		filters = append(filters, github.IssueListByRepoOptions{State: state, Creator: login})
	}
	for _, label := range labels {
		filters = append(filters, github.IssueListByRepoOptions{State: state, Labels: []string{label}})
	}
	issues, err := c.FindIssues(ctx, filters...)
	return slices.DeleteFunc(issues, func(i Issue) bool { return !i.Ours }), err
}

// Comment adds a comment. If it fails, the comment may still have been made.
func (c *Client) Comment(ctx context.Context, number int, body string) error {
	_, _, err := c.Issues.CreateComment(ctx, c.Owner, c.Name, number, github.IssueCommentRequest{Body: clean.Cut(body, maxText)})
	return err
}

// OpenIssue opens an issue. If it fails, the issue may still have been opened.
func (c *Client) OpenIssue(ctx context.Context, title, body string, labels []string) (int, error) {
	request := github.CreateIssueRequest{Title: clean.Cut(title, 240), Body: new(clean.Cut(body, maxText)), Labels: labels}
	issue, _, err := c.Issues.Create(ctx, c.Owner, c.Name, request)
	if Status(err) == http.StatusGone {
		return 0, errors.New("the repository has issues switched off")
	}
	return issue.GetNumber(), err
}

// EditIssue replaces an issue's body and sets its state. Either may be "", for no change.
func (c *Client) EditIssue(ctx context.Context, number int, body, state string) error {
	var request github.UpdateIssueRequest
	if body != "" {
		request.Body = new(clean.Cut(body, maxText))
	}
	if state != "" {
		request.State = &state
	}
	_, _, err := c.Issues.Update(ctx, c.Owner, c.Name, number, request)
	return err
}

// ErrTruncated means that GitHub listed only some of a pull request's files.
var ErrTruncated = errors.New("GitHub lists only some of the pull request's files")

// ChangedPaths lists a pull request's paths, with both names of a rename.
func (c *Client) ChangedPaths(ctx context.Context, pull *Pull) ([]string, error) {
	files, err := collect(c.PullRequests.ListFilesIter(ctx, c.Owner, c.Name, pull.Number, &github.ListOptions{PerPage: PageSize}))
	if err != nil {
		return nil, err
	}
	var paths []string
	distinct := map[string]bool{}
	for _, f := range files {
		paths, distinct[f.GetFilename()] = append(paths, f.GetFilename()), true
		if f.GetPreviousFilename() != "" {
			paths = append(paths, f.GetPreviousFilename())
		}
	}
	if len(distinct) != pull.ChangedFiles {
		return nil, fmt.Errorf("%w: %d of %d", ErrTruncated, len(distinct), pull.ChangedFiles)
	}
	return paths, nil
}

// Tip is the commit at the tip of a branch.
func (c *Client) Tip(ctx context.Context, branch string) (string, error) {
	ref, _, err := c.Git.GetRef(ctx, c.Owner, c.Name, "heads/"+branch)
	return ref.GetObject().GetSHA(), err
}
