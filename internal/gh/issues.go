package gh

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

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
	Author  string
	// ByApp is set if its author is a bot, but not that of workflows. The token may be that app's, or another's.
	ByApp bool
	// Moved is set if it was fetched by a number that it had before a transfer. Its own is then of another repository.
	Moved bool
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
		Author:  issue.User.GetLogin(),
		ByApp:   issue.User.GetType() == "Bot" && issue.User.GetLogin() != actionsBot,
	}, nil
}

// Comments lists the comments of an issue or a pull request, oldest first.
func (c *Client) Comments(ctx context.Context, number int) ([]Post, error) {
	options := &github.IssueListCommentsOptions{ListOptions: github.ListOptions{PerPage: PageSize}}
	comments, err := gather(c.Issues.ListCommentsIter(ctx, c.Owner, c.Name, number, options))
	if err != nil {
		return nil, err
	}
	return c.toPosts(ctx, comments)
}

// NewestComments lists one page of the comments on all issues and pull requests, newest first.
func (c *Client) NewestComments(ctx context.Context) ([]Post, error) {
	const everyIssue = 0
	comments, _, err := c.Issues.ListComments(ctx, c.Owner, c.Name, everyIssue, &github.IssueListCommentsOptions{
		Sort:        new("created"),
		Direction:   new("desc"),
		ListOptions: github.ListOptions{PerPage: PageSize},
	})
	if err != nil {
		return nil, err
	}
	return c.toPosts(ctx, comments)
}

func (c *Client) toPosts(ctx context.Context, comments []*github.IssueComment) (posts []Post, err error) {
	posts = make([]Post, len(comments))
	for i, comment := range comments {
		posts[i], err = c.toPost(ctx, comment.GetBody(), comment.User)
		if err != nil {
			return nil, err
		}
	}
	return posts, nil
}

// Issue fetches one issue, and follows it if it was transferred.
func (c *Client) Issue(ctx context.Context, number int) (Issue, error) {
	found, _, err := c.Issues.Get(ctx, c.Owner, c.Name, number)
	if err != nil {
		return Issue{}, err
	}
	issue, err := c.toIssue(ctx, found)
	home := strings.ToLower(found.GetRepositoryURL())
	isElsewhere := home != "" && !strings.HasSuffix(home, "/"+strings.ToLower(c.Repo()))
	issue.Moved = issue.Number != number || isElsewhere
	return issue, err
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
	issue, err := c.OpenAssigned(ctx, NewIssue{Title: title, Body: body, Labels: labels})
	return issue.Number, err
}

// NewIssue is an issue to open. Its assignees are logins.
type NewIssue struct {
	Title     string
	Body      string
	Labels    []string
	Assignees []string
}

// OpenAssigned is OpenIssue with assignees, and gives the issue's number and author. GitHub refuses the whole issue if
// it cannot assign one of them, and it is then opened without any.
func (c *Client) OpenAssigned(ctx context.Context, wanted NewIssue) (Issue, error) {
	request := github.CreateIssueRequest{
		Title:     clean.Cut(wanted.Title, maxIssueTitle),
		Body:      new(clean.Cut(wanted.Body, maxText)),
		Labels:    wanted.Labels,
		Assignees: wanted.Assignees,
	}
	issue, _, err := c.Issues.Create(ctx, c.Owner, c.Name, request)
	if Status(err) == http.StatusUnprocessableEntity && len(wanted.Assignees) > 0 {
		wanted.Assignees = nil
		return c.OpenAssigned(ctx, wanted)
	}
	if Status(err) == http.StatusGone {
		return Issue{}, errors.New("the repository has issues switched off")
	}
	return Issue{Number: issue.GetNumber(), Author: issue.GetUser().GetLogin()}, err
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
