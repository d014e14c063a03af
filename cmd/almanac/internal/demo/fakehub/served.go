package fakehub

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// served is one world of a server, indexed.
type served struct {
	*Server
	World *World

	issues       *[]*Issue
	runByID      map[int64]*Run
	artifactByID map[int64]*Artifact
	artifacts    []*Artifact // newest first
}

func (s *Server) index(world *World) *served {
	repo := &served{
		Server:       s,
		World:        world,
		issues:       s.issuesOf(world),
		runByID:      map[int64]*Run{},
		artifactByID: map[int64]*Artifact{},
	}
	slices.SortStableFunc(world.Runs, func(a, b *Run) int {
		return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID))
	})
	for _, r := range world.Runs {
		repo.runByID[r.ID] = r
		for i, a := range r.Artifacts {
			if a.ID == 0 {
				a.ID = r.ID*1000 + int64(i)
			}
			a.run = r
			repo.artifactByID[a.ID] = a
			repo.artifacts = append(repo.artifacts, a)
		}
	}
	slices.SortStableFunc(repo.artifacts, func(a, b *Artifact) int { return b.Created.Compare(a.Created) })
	return repo
}

// hasTurnedOff reports whether a request is for a part of the API that the repository does without.
func (s *served) hasTurnedOff(r *http.Request) bool {
	if strings.Contains(r.Pattern, "/actions/") {
		return s.World.ActionsOff
	}
	return s.World.PullsOff && strings.Contains(r.Pattern, "/pulls")
}

// blobAddress names the world too, as two worlds may use the same ids.
func (s *served) blobAddress(path string) string {
	return fmt.Sprintf("%s%s?sig=signed-for-a-minute&world=%d", s.blobs.URL, path, s.World.ID)
}

// ownerOfBlob is the world that a request to the storage host is for.
func (s *Server) ownerOfBlob(r *http.Request) *served {
	for _, repo := range s.served {
		if repo.World.ID == number(r.FormValue("world")) {
			return repo
		}
	}
	return s.served[0]
}
