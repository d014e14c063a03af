package fakehub

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"

	"github.com/google/go-github/v93/github"

	"almanac/internal/collect"
)

const usualArtifactSize = 4096

// hasArtifact reports whether an artifact has been uploaded, and not yet deleted. One that has expired is still listed.
func (s *served) hasArtifact(a *Artifact) bool {
	return a != nil && s.hasRun(a.run) && s.reached(a.Created) && !s.reached(a.Deleted)
}

// listArtifacts lists those of one run, if the path names one, and otherwise those of the repository.
func (s *served) listArtifacts(req *http.Request) reply {
	all := s.artifacts
	if req.PathValue("run") != "" {
		r := s.findRun(req)
		if r == nil {
			return notFound
		}
		all = r.Artifacts
	}
	shown := collect.Filter(all, s.hasArtifact)
	return paged(req, shown, func(page []*Artifact) any {
		return github.ArtifactList{TotalCount: new(int64(len(shown))), Artifacts: collect.Map(page, s.artifact)}
	})
}

func (s *served) artifact(a *Artifact) *github.Artifact {
	return &github.Artifact{
		ID:          new(a.ID),
		Name:        new(a.Name),
		SizeInBytes: new(cmp.Or(a.Size, usualArtifactSize)),
		Digest:      new(a.Digest),
		Expired:     new(s.reached(a.Expires)),
		CreatedAt:   stamp(a.Created),
		ExpiresAt:   stamp(a.Expires),
		WorkflowRun: &github.ArtifactWorkflowRun{ID: new(a.run.ID)},
	}
}

func (s *served) redirectToBlob(req *http.Request) reply {
	a := s.artifactByID[number(req.PathValue("artifact"))]
	if !s.hasArtifact(a) {
		return notFound
	}
	if s.reached(a.Expires) {
		return status(http.StatusGone)
	}
	return redirect(http.StatusFound, s.blobAddress(fmt.Sprint("/", a.ID)))
}

// serveBlob stands for the storage host, which refuses a request that carries the token.
func (s *Server) serveBlob(w http.ResponseWriter, r *http.Request) {
	id := number(r.PathValue("artifact"))
	leaked := r.Header.Get("Authorization") != ""
	var a *Artifact
	s.Do(func() {
		a = s.ownerOfBlob(r).artifactByID[id]
		s.Downloads[id]++
		if leaked {
			s.Leaks++
		}
	})
	if a == nil || leaked {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	content := a.Content()
	w.Header().Set("Content-Length", strconv.Itoa(len(content)))
	_, _ = w.Write(content) // the client may have gone
}
