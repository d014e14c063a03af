package fakehub

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-github/v93/github"
)

// forkID is the id of every fork.
const forkID = 999_999

func (s *served) defaultBranch() string { return cmp.Or(s.World.DefaultBranch, DefaultBranch) }

func (s *served) repository() *github.Repository {
	repo := &github.Repository{
		ID:            new(cmp.Or(s.World.ID, 1)),
		FullName:      new(s.World.Repo),
		HTMLURL:       new(s.World.URL),
		DefaultBranch: new(s.defaultBranch()),
		Private:       new(s.World.Private),
		HasPages:      new(s.World.Pages != ""),
	}
	if len(s.World.Runs) > 0 {
		repo.CreatedAt = stamp(s.World.Runs[0].Created)
	}
	return repo
}

// headRepository is the fork of that owner or, with no owner, the repository itself.
func (s *served) headRepository(forkOwner string) *github.Repository {
	if forkOwner == "" {
		return s.repository()
	}
	_, name, _ := strings.Cut(s.World.Repo, "/")
	return &github.Repository{ID: new(int64(forkID)), FullName: new(forkOwner + "/" + name)}
}

// fullRepository has what a run's or a pull request's mention of the repository lacks.
func (s *served) fullRepository() *github.Repository {
	repo := s.repository()
	repo.Archived = new(s.World.Archived)
	repo.HasPullRequests = new(!s.World.PullsOff)
	return repo
}

func (s *served) getRepository(*http.Request) reply { return ok(s.fullRepository()) }

func (s *served) getPages(*http.Request) reply {
	if s.World.Pages == "" {
		return notFound
	}
	return ok(github.Pages{
		BuildType: new(s.World.Pages),
		HTMLURL:   new("https://pages.example/"),
		Source:    &github.PagesSource{Branch: new("gh-pages"), Path: new("/")},
	})
}

// getTip takes the newest push to a branch for its tip.
func (s *served) getTip(req *http.Request) reply {
	for _, r := range slices.Backward(s.World.Runs) {
		if r.Event == "push" && r.Branch == req.PathValue("branch") && s.reached(r.Created) {
			return ok(github.Reference{Object: &github.GitObject{SHA: new(r.SHA)}})
		}
	}
	return notFound
}

func (s *served) getCommit(req *http.Request) reply {
	parents, found := s.World.Parents[req.PathValue("sha")]
	if !found {
		return notFound
	}
	var commit github.Commit
	for _, sha := range parents {
		commit.Parents = append(commit.Parents, &github.Commit{SHA: new(sha)})
	}
	return ok(commit)
}
