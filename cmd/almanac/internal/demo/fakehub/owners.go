package fakehub

import (
	"net/http"
	"strings"

	"github.com/google/go-github/v93/github"

	"almanac/internal/collect"
)

// routeOwners adds the listings of repositories.
func (s *Server) routeOwners(mux *http.ServeMux) {
	for pattern, handle := range map[string]func(*http.Request) reply{
		"GET /orgs/{owner}/repos":        s.listOfOrganisation,
		"GET /users/{owner}/repos":       s.listPublic,
		"GET /user/repos":                s.listOwn,
		"GET /installation/repositories": s.listInstalled,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			var answer reply
			s.Do(func() { answer = handle(r) })
			answer.send(w)
		})
	}
}

// ownedBy lists an owner's repositories that the token sees.
func (s *Server) ownedBy(owner string) []*served {
	return collect.Filter(s.served, func(repo *served) bool {
		itsOwner, _, _ := strings.Cut(repo.World.Repo, "/")
		return !repo.World.Hidden && strings.EqualFold(itsOwner, owner)
	})
}

func listOf(r *http.Request, repos []*served) reply {
	return paged(r, repos, func(page []*served) any { return collect.Map(page, (*served).fullRepository) })
}

func (s *Server) listOfOrganisation(r *http.Request) reply {
	owned := s.ownedBy(r.PathValue("owner"))
	if len(owned) == 0 || strings.EqualFold(r.PathValue("owner"), s.User) {
		return notFound
	}
	return listOf(r, owned)
}

func (s *Server) listPublic(r *http.Request) reply {
	owned := s.ownedBy(r.PathValue("owner"))
	if len(owned) == 0 {
		return notFound
	}
	return listOf(r, collect.Filter(owned, func(repo *served) bool { return !repo.World.Private }))
}

// isInstallation reports whether a request has an app's token, as a workflow's own is.
func isInstallation(r *http.Request) bool {
	return strings.HasPrefix(r.Header.Get("Authorization"), "Bearer ghs_")
}

func (s *Server) listOwn(r *http.Request) reply {
	if isInstallation(r) {
		return status(http.StatusForbidden)
	}
	return listOf(r, s.ownedBy(s.User))
}

func (s *Server) listInstalled(r *http.Request) reply {
	if !isInstallation(r) {
		return status(http.StatusForbidden)
	}
	visible := collect.Filter(s.served, func(repo *served) bool { return !repo.World.Hidden })
	return paged(r, visible, func(page []*served) any {
		repos := collect.Map(page, (*served).fullRepository)
		return github.ListRepositories{TotalCount: new(len(visible)), Repositories: repos}
	})
}
