package gh

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/google/go-github/v93/github"

	"almanac/internal/clean"
	"almanac/internal/collect"
)

const (
	// actionsBot is the user that a workflow's token writes as.
	actionsBot = "github-actions[bot]"
	// maxText is under GitHub's 65,536 characters. Whatever must survive the cut goes at the start of a body.
	maxText = 60_000
	// maxIssueTitle is under GitHub's 256 characters.
	maxIssueTitle = 240
)

// IssueState is a state to list issues by, or to put an issue in.
type IssueState string

// The states of issues.
const (
	StateOpen      IssueState = "open"
	StateClosed    IssueState = "closed"
	StateAny       IssueState = "all" // only for a listing
	StateUnchanged IssueState = ""    // only for an edit
)

// Post is an issue's body or a comment.
type Post struct {
	Body string
	// Ours is set if a bot or the token's own user wrote it. A marker in the body is no proof: anyone can paste one.
	Ours bool
}

// Issue is an issue that is not a pull request.
type Issue struct {
	Post
	Number  int
	Title   string
	Open    bool
	Created github.Timestamp
	Closed  github.Timestamp
}

// login is the token's user, or "" for an app or a workflow, which may not ask.
func (c *Client) login(ctx context.Context) (string, error) {
	if c.user != nil {
		return *c.user, nil
	}
	user, _, err := c.Users.Get(ctx, "")
	mayNotAsk := Status(err) == http.StatusForbidden || IsGone(err)
	if err != nil && !mayNotAsk {
		return "", err
	}
	c.user = new(user.GetLogin())
	return *c.user, nil
}

func (c *Client) toPost(ctx context.Context, body string, author *github.User) (Post, error) {
	if author.GetType() == "Bot" {
		return Post{Body: body, Ours: true}, nil
	}
	login, err := c.login(ctx)
	if err != nil {
		return Post{}, err
	}
	return Post{Body: body, Ours: login != "" && login == author.GetLogin()}, nil
}

func (c *Client) toIssue(ctx context.Context, issue *github.Issue) (Issue, error) {
	post, err := c.toPost(ctx, issue.GetBody(), issue.User)
	if err != nil {
		return Issue{}, err
	}
	return Issue{
		Post:    post,
		Number:  issue.GetNumber(),
		Title:   issue.GetTitle(),
		Open:    IssueState(issue.GetState()) == StateOpen,
		Created: issue.GetCreatedAt(),
		Closed:  issue.GetClosedAt(),
	}, nil
}

// Comments lists the comments of an issue or a pull request, oldest first.
func (c *Client) Comments(ctx context.Context, number int) ([]Post, error) {
	options := &github.IssueListCommentsOptions{ListOptions: github.ListOptions{PerPage: PageSize}}
	comments, err := gather(c.Issues.ListCommentsIter(ctx, c.Owner, c.Name, number, options))
	if err != nil {
		return nil, err
	}
	posts := make([]Post, len(comments))
	for i, comment := range comments {
		posts[i], err = c.toPost(ctx, comment.GetBody(), comment.User)
		if err != nil {
			return nil, err
		}
	}
	return posts, nil
}

// Issue fetches one issue.
func (c *Client) Issue(ctx context.Context, number int) (Issue, error) {
	found, _, err := c.Issues.Get(ctx, c.Owner, c.Name, number)
	if err != nil {
		return Issue{}, err
	}
	return c.toIssue(ctx, found)
}

// FindIssues lists the issues that match any of the filters, in order of number.
func (c *Client) FindIssues(ctx context.Context, filters ...github.IssueListByRepoOptions) ([]Issue, error) {
	var issues []Issue
	for _, filter := range filters {
		filter.ListOptions.PerPage = PageSize
		found, err := gather(c.Issues.ListByRepoIter(ctx, c.Owner, c.Name, &filter))
		if err != nil {
			return nil, err
		}
		for _, entry := range found {
			if entry.IsPullRequest() {
				continue
			}
			issue, err := c.toIssue(ctx, entry)
			if err != nil {
				return nil, err
			}
			issues = append(issues, issue)
		}
	}
	slices.SortFunc(issues, func(a, b Issue) int { return cmp.Compare(a.Number, b.Number) })
	return slices.CompactFunc(issues, func(a, b Issue) bool { return a.Number == b.Number }), nil
}

// OurIssues lists the issues that almanac may have opened. It looks by author as well as by
// label, because GitHub silently drops the labels of a user without push access.
func (c *Client) OurIssues(ctx context.Context, state IssueState, labels []string) ([]Issue, error) {
	login, err := c.login(ctx)
	if err != nil {
		return nil, err
	}
	filters := []github.IssueListByRepoOptions{{State: string(state), Creator: actionsBot}}
	if login != "" && login != actionsBot {
		filters = append(filters, github.IssueListByRepoOptions{State: string(state), Creator: login})
	}
	for _, label := range labels {
		filters = append(filters, github.IssueListByRepoOptions{State: string(state), Labels: []string{label}})
	}
	issues, err := c.FindIssues(ctx, filters...)
	return collect.Filter(issues, func(i Issue) bool { return i.Ours }), err
}

// Comment adds a comment. If it fails, the comment may still have been made.
func (c *Client) Comment(ctx context.Context, number int, body string) error {
	request := github.IssueCommentRequest{Body: clean.Cut(body, maxText)}
	_, _, err := c.Issues.CreateComment(ctx, c.Owner, c.Name, number, request)
	return err
}

// OpenIssue opens an issue, and returns its number. If it fails, the issue may still have been opened.
func (c *Client) OpenIssue(ctx context.Context, title, body string, labels []string) (int, error) {
	request := github.CreateIssueRequest{
		Title:  clean.Cut(title, maxIssueTitle),
		Body:   new(clean.Cut(body, maxText)),
		Labels: labels,
	}
	issue, _, err := c.Issues.Create(ctx, c.Owner, c.Name, request)
	if Status(err) == http.StatusGone {
		return 0, errors.New("the repository has issues switched off")
	}
	return issue.GetNumber(), err
}

// EditIssue replaces an issue's body, unless body is empty, and sets its state.
func (c *Client) EditIssue(ctx context.Context, number int, body string, state IssueState) error {
	var request github.UpdateIssueRequest
	if body != "" {
		request.Body = new(clean.Cut(body, maxText))
	}
	if state != StateUnchanged {
		request.State = new(string(state))
	}
	_, _, err := c.Issues.Update(ctx, c.Owner, c.Name, number, request)
	return err
}
