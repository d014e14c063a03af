package fakehub

import (
	"fmt"
	"net/http"
)

func (s *served) redirectToLog(req *http.Request) reply {
	id := number(req.PathValue("job"))
	j := s.findJob(id)
	if j == nil || j.NoRunner || !s.hasEnded(j.Conclusion, j.Completed) {
		return notFound
	}
	if j.LogExpired {
		return status(http.StatusGone)
	}
	return redirect(http.StatusFound, s.blobAddress(fmt.Sprint("/logs/", id)))
}

// serveLog stands for the storage host, which refuses a request that carries the token.
func (s *Server) serveLog(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") != "" {
		s.Do(func() { s.Leaks++ })
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	var j *Job
	s.Do(func() { j = s.ownerOfBlob(r).findJob(number(r.PathValue("job"))) })
	if j == nil || j.Log == nil {
		w.WriteHeader(http.StatusNotFound)
		return
	}
	_, _ = w.Write(j.Log()) // the client may have gone
}
