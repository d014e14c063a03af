package fakehub

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Server serves a world. Its fields may be read and changed inside Do.
type Server struct {
	URL    string
	World  *World
	Now    time.Time
	Issues []*Issue
	// Requests lists every API request so far, as "METHOD path?query".
	Requests []string
	// Downloads counts the blob requests for each artifact, and Leaks those that carried a token.
	Downloads map[int64]int
	Leaks     int
	// Intercept sees every API and blob request first, outside the lock. It may call serve, or answer itself.
	Intercept func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc)

	mu         sync.Mutex
	api, blobs *httptest.Server
	runs       map[int64]*Run
	artifacts  []*Artifact // newest first
	byID       map[int64]*Artifact
}

// Start serves a world on two loopback ports, with the clock at now.
func Start(world *World, now time.Time) *Server {
	s := &Server{World: world, Now: now, Downloads: map[int64]int{}}
	s.Reindex()
	mux := http.NewServeMux()
	for pattern, handle := range s.routes() {
		method, path, _ := strings.Cut(pattern, " ")
		mux.HandleFunc(method+" "+strings.Replace(path, "~", "/repos/"+world.Repo, 1), func(w http.ResponseWriter, r *http.Request) {
			var reply any
			s.Do(func() { reply = handle(w, r) })
			respond(w, reply)
		})
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { respond(w, nil) })
	s.blobs = httptest.NewServer(s.intercepted(s.serveBlob, false))
	s.api = httptest.NewServer(s.intercepted(mux.ServeHTTP, true))
	s.URL = s.api.URL
	return s
}

// Close stops serving.
func (s *Server) Close() {
	s.api.Close()
	s.blobs.Close()
}

// Do runs f while no request is being answered.
func (s *Server) Do(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

// Reindex takes in changes to the world's runs and artifacts.
func (s *Server) Reindex() {
	s.runs, s.byID, s.artifacts = map[int64]*Run{}, map[int64]*Artifact{}, nil
	slices.SortStableFunc(s.World.Runs, func(a, b *Run) int { return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID)) })
	for _, r := range s.World.Runs {
		s.runs[r.ID] = r
		for i, a := range r.Artifacts {
			a.ID, a.run = cmp.Or(a.ID, r.ID*1000+int64(i)), r
			s.byID[a.ID], s.artifacts = a, append(s.artifacts, a)
		}
	}
	slices.SortStableFunc(s.artifacts, func(a, b *Artifact) int { return b.Created.Compare(a.Created) })
}

func (s *Server) intercepted(serve http.HandlerFunc, api bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var intercept func(http.ResponseWriter, *http.Request, http.HandlerFunc)
		s.Do(func() {
			if intercept = s.Intercept; api {
				s.Requests = append(s.Requests, r.Method+" "+r.URL.RequestURI())
			}
		})
		switch {
		case api && r.Header.Get("Authorization") == "":
			respond(w, http.StatusUnauthorized)
		case intercept != nil:
			intercept(w, r, serve)
		default:
			serve(w, r)
		}
	}
}

// respond takes a body, a status, or nil for 404.
func respond(w http.ResponseWriter, reply any) {
	w.Header().Set("Content-Type", "application/json")
	if reply == nil {
		reply = http.StatusNotFound
	}
	if status, failed := reply.(int); failed {
		w.WriteHeader(status)
		reply = map[string]string{"message": http.StatusText(status)}
	}
	_ = json.NewEncoder(w).Encode(reply) // the client may have gone
}

func (s *Server) serveBlob(w http.ResponseWriter, r *http.Request) {
	id, _ := strconv.ParseInt(strings.TrimPrefix(r.URL.Path, "/"), 10, 64)
	var a *Artifact
	s.Do(func() {
		a = s.byID[id]
		s.Downloads[id]++
		if r.Header.Get("Authorization") != "" {
			a = nil
			s.Leaks++
		}
	})
	if a == nil {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	content := a.Content()
	w.Header().Set("Content-Length", strconv.Itoa(len(content)))
	_, _ = w.Write(content)
}

func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

// page cuts the asked page out of all, links to the next, and converts it.
func page[T, U any](w http.ResponseWriter, r *http.Request, all []T, convert func(T) U) []U {
	query := r.URL.Query()
	n, size := int(max(number(query.Get("page")), 1)), int(min(cmp.Or(number(query.Get("per_page")), 30), 100))
	if n*size < len(all) {
		query.Set("page", strconv.Itoa(n+1))
		w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, r.Host, r.URL.Path, query.Encode()))
	}
	converted := []U{}
	for _, item := range all[min((n-1)*size, len(all)):min(n*size, len(all))] {
		converted = append(converted, convert(item))
	}
	return converted
}

func keep[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}

func fits(r *http.Request, filter, value string) bool {
	asked := r.FormValue(filter)
	return asked == "" || asked == value
}

func (s *Server) reached(t time.Time) bool { return !t.IsZero() && !t.After(s.Now) }

type handler = func(http.ResponseWriter, *http.Request) any

// routes has ~ for the repository's path.
func (s *Server) routes() map[string]handler {
	return map[string]handler{
		"GET /user":               func(http.ResponseWriter, *http.Request) any { return http.StatusForbidden },
		"GET ~":                   func(http.ResponseWriter, *http.Request) any { return s.repository("") },
		"GET ~/pages":             s.getPages,
		"GET ~/actions/workflows": s.listWorkflows,
		"GET ~/actions/workflows/{workflow}/runs":     s.listRuns,
		"GET ~/actions/runs":                          s.listRuns,
		"GET ~/actions/runs/{run}":                    s.getRun,
		"GET ~/actions/runs/{run}/attempts/{attempt}": s.getRun,
		"GET ~/actions/runs/{run}/jobs":               s.listJobs,
		"GET ~/actions/runs/{run}/artifacts":          s.listArtifacts,
		"GET ~/actions/artifacts":                     s.listArtifacts,
		"GET ~/actions/artifacts/{id}/zip":            s.redirectToBlob,
		"GET ~/git/ref/heads/" + DefaultBranch:        s.getTip,
		"GET ~/git/commits/{sha}":                     s.getCommit,
		"GET ~/pulls":                                 s.listPulls,
		"GET ~/pulls/{number}":                        s.getPull,
		"GET ~/pulls/{number}/files":                  s.listFiles,
		"GET ~/issues":                                s.listIssues,
		"POST ~/issues":                               s.createIssue,
		"GET ~/issues/{number}":                       s.editIssue,
		"PATCH ~/issues/{number}":                     s.editIssue,
		"GET ~/issues/{number}/comments":              s.listComments,
		"POST ~/issues/{number}/comments":             s.createComment,
	}
}
