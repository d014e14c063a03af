package fakehub

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/go-github/v93/github"
)

func openOrClosed(closed bool) string {
	if closed {
		return "closed"
	}
	return "open"
}

func inState(r *http.Request, state string) bool {
	asked := cmp.Or(r.FormValue("state"), "open")
	return asked == "all" || asked == state
}

func (s *Server) findPull(n int) *Pull {
	if i := slices.IndexFunc(s.World.Pulls, func(p *Pull) bool { return p.Number == n && s.reached(p.Created) }); i >= 0 {
		return s.World.Pulls[i]
	}
	return nil
}

func (s *Server) pull(p *Pull) *github.PullRequest {
	out := &github.PullRequest{Number: new(p.Number), Title: &p.Title, State: new(openOrClosed(s.reached(p.Merged))), ChangedFiles: new(len(p.Files) + p.Unlisted),
		CreatedAt: stamp(p.Created), UpdatedAt: stamp(p.Created),
		Head: &github.PullRequestBranch{Ref: &p.Branch, SHA: new(p.SHA), Repo: s.repository(p.Fork)},
		Base: &github.PullRequestBranch{Ref: new(DefaultBranch), Repo: s.repository("")}}
	if s.reached(p.Merged) {
		out.UpdatedAt, out.MergedAt, out.ClosedAt = stamp(p.Merged), stamp(p.Merged), stamp(p.Merged)
	}
	for _, name := range p.Labels {
		out.Labels = append(out.Labels, &github.Label{Name: name})
	}
	return out
}

func (s *Server) listPulls(w http.ResponseWriter, r *http.Request) any {
	owner, _, _ := strings.Cut(s.World.Repo, "/")
	var pulls []*github.PullRequest
	for _, p := range s.World.Pulls {
		if s.reached(p.Created) && inState(r, openOrClosed(s.reached(p.Merged))) && fits(r, "head", cmp.Or(p.Fork, owner)+":"+p.Branch) {
			pulls = append(pulls, s.pull(p))
		}
	}
	slices.SortStableFunc(pulls, func(a, b *github.PullRequest) int { return b.UpdatedAt.Compare(a.UpdatedAt.Time) })
	return page(w, r, pulls, func(p *github.PullRequest) *github.PullRequest { return p })
}

func (s *Server) getPull(_ http.ResponseWriter, r *http.Request) any {
	if p := s.findPull(int(number(r.PathValue("number")))); p != nil {
		return s.pull(p)
	}
	return nil
}

func (s *Server) listFiles(w http.ResponseWriter, r *http.Request) any {
	p := s.findPull(int(number(r.PathValue("number"))))
	if p == nil {
		return nil
	}
	return page(w, r, p.Files, func(path string) github.CommitFile {
		if before, after, renamed := strings.Cut(path, ">"); renamed {
			return github.CommitFile{Filename: &after, PreviousFilename: &before}
		}
		return github.CommitFile{Filename: &path}
	})
}

func user(login string) *github.User {
	if strings.HasSuffix(login, "[bot]") {
		return &github.User{Login: &login, Type: new("Bot")}
	}
	return &github.User{Login: &login, Type: new("User")}
}

func issue(i *Issue) *github.Issue {
	return &github.Issue{Number: new(i.Number), Title: new(i.Title), Body: new(i.Body), User: user(i.User), State: new(openOrClosed(!i.Closed.IsZero())),
		CreatedAt: stamp(i.Created), ClosedAt: stamp(i.Closed)}
}

// Thread returns the issue of that number, or the comments of that pull request, or nil.
func (s *Server) Thread(n int) *Issue {
	if i := slices.IndexFunc(s.Issues, func(i *Issue) bool { return i.Number == n }); i >= 0 {
		return s.Issues[i]
	}
	if s.findPull(n) == nil {
		return nil
	}
	s.Issues = append(s.Issues, &Issue{Number: n})
	return s.Issues[len(s.Issues)-1]
}

func (s *Server) listIssues(w http.ResponseWriter, r *http.Request) any {
	return page(w, r, keep(s.Issues, func(i *Issue) bool {
		labelled := r.FormValue("labels") == "" || slices.Contains(i.Labels, r.FormValue("labels"))
		return s.findPull(i.Number) == nil && inState(r, openOrClosed(!i.Closed.IsZero())) && fits(r, "creator", i.User) && labelled
	}), issue)
}

func (s *Server) createIssue(_ http.ResponseWriter, r *http.Request) any {
	var request github.CreateIssueRequest
	if json.NewDecoder(r.Body).Decode(&request) != nil {
		return http.StatusBadRequest
	}
	i := &Issue{Number: 9001 + len(s.Issues), Title: request.Title, Body: request.GetBody(), Labels: request.Labels, User: Bot, Created: s.Now}
	s.Issues = append(s.Issues, i)
	return issue(i)
}

// editIssue also answers a GET, which has nothing to change.
func (s *Server) editIssue(_ http.ResponseWriter, r *http.Request) any {
	i := s.Thread(int(number(r.PathValue("number"))))
	if i == nil {
		return nil
	}
	var request github.UpdateIssueRequest
	_ = json.NewDecoder(r.Body).Decode(&request)
	i.Body = cmp.Or(request.GetBody(), i.Body)
	if request.State != nil {
		i.Closed = map[string]time.Time{"closed": s.Now}[*request.State]
	}
	return issue(i)
}

func (s *Server) listComments(w http.ResponseWriter, r *http.Request) any {
	i := s.Thread(int(number(r.PathValue("number"))))
	if i == nil {
		return nil
	}
	return page(w, r, i.Comments, func(c Comment) github.IssueComment { return github.IssueComment{Body: &c.Body, User: user(c.User)} })
}

func (s *Server) createComment(_ http.ResponseWriter, r *http.Request) any {
	var request github.IssueCommentRequest
	i := s.Thread(int(number(r.PathValue("number"))))
	if i == nil || json.NewDecoder(r.Body).Decode(&request) != nil {
		return nil
	}
	i.Comments = append(i.Comments, Comment{Bot, request.Body})
	return github.IssueComment{Body: &request.Body}
}
