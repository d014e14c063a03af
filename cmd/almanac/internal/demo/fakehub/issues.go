package fakehub

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/go-github/v93/github"

	"almanac/internal/collect"
)

// The states of an issue or a pull request.
const (
	stateOpen   = "open"
	stateClosed = "closed"
)

// firstNewIssue is the number of the first issue that is opened, well above those of a world's pull requests.
const firstNewIssue = 9001

// asksForState reports whether a listing is to show what is in a state. By default it shows what is open.
func asksForState(req *http.Request, state string) bool {
	asked := cmp.Or(req.FormValue("state"), stateOpen)
	return asked == "all" || asked == state
}

func threadNumber(req *http.Request) int { return int(number(req.PathValue("number"))) }

func user(login string) *github.User {
	if strings.HasSuffix(login, "[bot]") {
		return &github.User{Login: &login, Type: new("Bot")}
	}
	return &github.User{Login: &login, Type: new("User")}
}

func (i *Issue) state() string {
	if i.Closed.IsZero() {
		return stateOpen
	}
	return stateClosed
}

func issue(i *Issue) *github.Issue {
	return &github.Issue{
		Number:    new(i.Number),
		Title:     new(i.Title),
		Body:      new(i.Body),
		User:      user(i.User),
		State:     new(i.state()),
		CreatedAt: stamp(i.Created),
		ClosedAt:  stamp(i.Closed),
	}
}

func comment(c Comment) github.IssueComment {
	return github.IssueComment{Body: &c.Body, User: user(c.User)}
}

// Thread returns the issue of that number, or the comments of that pull request, or nil.
func (s *Server) Thread(n int) *Issue { return s.served[0].thread(n) }

// IssuesOf lists the issues of any of the server's worlds.
func (s *Server) IssuesOf(world *World) []*Issue { return *s.issuesOf(world) }

func (s *Server) issuesOf(world *World) *[]*Issue {
	if world == s.World {
		return &s.Issues
	}
	return &world.issues
}

func (s *served) thread(n int) *Issue {
	for _, i := range *s.issues {
		if i.Number == n {
			return i
		}
	}
	if s.findPull(n) == nil {
		return nil
	}
	thread := &Issue{Number: n}
	*s.issues = append(*s.issues, thread)
	return thread
}

func (s *served) listIssues(req *http.Request) reply {
	label := req.FormValue("labels")
	issues := collect.Filter(*s.issues, func(i *Issue) bool {
		if label != "" && !slices.Contains(i.Labels, label) {
			return false
		}
		return s.findPull(i.Number) == nil && asksForState(req, i.state()) && fits(req, "creator", i.User)
	})
	return paged(req, issues, func(page []*Issue) any { return collect.Map(page, issue) })
}

func (s *served) createIssue(req *http.Request) reply {
	var request github.CreateIssueRequest
	if err := json.NewDecoder(req.Body).Decode(&request); err != nil {
		return status(http.StatusBadRequest)
	}
	i := &Issue{
		Number:    firstNewIssue + len(*s.issues),
		Title:     request.Title,
		Body:      request.GetBody(),
		Labels:    request.Labels,
		Assignees: request.Assignees,
		User:      Bot,
		Created:   s.Now,
	}
	*s.issues = append(*s.issues, i)
	return ok(issue(i))
}

func (s *served) getIssue(req *http.Request) reply {
	i := s.thread(threadNumber(req))
	if i == nil {
		return notFound
	}
	return ok(issue(i))
}

func (s *served) editIssue(req *http.Request) reply {
	i := s.thread(threadNumber(req))
	if i == nil {
		return notFound
	}
	var request github.UpdateIssueRequest
	if err := json.NewDecoder(req.Body).Decode(&request); err != nil {
		return status(http.StatusBadRequest)
	}
	i.Body = cmp.Or(request.GetBody(), i.Body)
	switch request.GetState() {
	case stateOpen:
		i.Closed = time.Time{}
	case stateClosed:
		i.Closed = s.Now
	}
	return ok(issue(i))
}

func (s *served) listComments(req *http.Request) reply {
	i := s.thread(threadNumber(req))
	if i == nil {
		return notFound
	}
	return paged(req, i.Comments, func(page []Comment) any { return collect.Map(page, comment) })
}

// listAllComments gives each thread's newest comment first, as a comment has no time here.
func (s *served) listAllComments(req *http.Request) reply {
	var all []Comment
	for _, i := range *s.issues {
		all = append(all, i.Comments...)
	}
	slices.Reverse(all)
	return paged(req, all, func(page []Comment) any { return collect.Map(page, comment) })
}

func (s *served) createComment(req *http.Request) reply {
	i := s.thread(threadNumber(req))
	if i == nil {
		return notFound
	}
	var request github.IssueCommentRequest
	if err := json.NewDecoder(req.Body).Decode(&request); err != nil {
		return status(http.StatusBadRequest)
	}
	added := Comment{User: Bot, Body: request.Body}
	i.Comments = append(i.Comments, added)
	return ok(comment(added))
}
