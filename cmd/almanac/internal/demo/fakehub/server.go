package fakehub

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"
)

// Server serves a world. Its fields may be read and changed inside Do.
type Server struct {
	URL   string
	World *World
	// Now is the world's clock. Every reply of the API gives it as its Date.
	Now    time.Time
	Issues []*Issue
	// Requests lists every API request so far, as "METHOD path?query".
	Requests []string
	// Downloads counts the blob requests for each artifact, and Leaks those for artifacts or logs that carried a token.
	Downloads map[int64]int
	Leaks     int
	// Intercept sees every API and blob request first, outside the lock. It may call serve, or answer itself.
	Intercept func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc)

	mu           sync.Mutex
	api, blobs   *httptest.Server
	runByID      map[int64]*Run
	artifactByID map[int64]*Artifact
	artifacts    []*Artifact // newest first
}

// Start serves a world on two loopback ports, with the clock at now.
func Start(world *World, now time.Time) *Server {
	s := &Server{World: world, Now: now, Downloads: map[int64]int{}}
	s.Reindex()
	storage := http.NewServeMux()
	storage.HandleFunc("GET /{artifact}", s.serveBlob)
	storage.HandleFunc("GET /logs/{job}", s.serveLog)
	s.blobs = httptest.NewServer(s.intercepted(storage.ServeHTTP))
	s.api = httptest.NewServer(s.admitted(s.intercepted(s.routes().ServeHTTP)))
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
	s.runByID = map[int64]*Run{}
	s.artifactByID = map[int64]*Artifact{}
	s.artifacts = nil
	slices.SortStableFunc(s.World.Runs, func(a, b *Run) int {
		return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID))
	})
	for _, r := range s.World.Runs {
		s.runByID[r.ID] = r
		for i, a := range r.Artifacts {
			if a.ID == 0 {
				a.ID = r.ID*1000 + int64(i)
			}
			a.run = r
			s.artifactByID[a.ID] = a
			s.artifacts = append(s.artifacts, a)
		}
	}
	slices.SortStableFunc(s.artifacts, func(a, b *Artifact) int { return b.Created.Compare(a.Created) })
}

// admitted records a request, dates its reply, and refuses it if it has no token.
func (s *Server) admitted(serve http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.Do(func() {
			s.Requests = append(s.Requests, r.Method+" "+r.URL.RequestURI())
			w.Header().Set("Date", s.Now.UTC().Format(http.TimeFormat))
		})
		if r.Header.Get("Authorization") == "" {
			status(http.StatusUnauthorized).send(w)
			return
		}
		serve(w, r)
	}
}

func (s *Server) intercepted(serve http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		intercept := s.Intercept
		s.mu.Unlock()
		if intercept == nil {
			serve(w, r)
			return
		}
		intercept(w, r, serve)
	}
}

// reached reports whether a time is set, and the clock has come to it.
func (s *Server) reached(t time.Time) bool { return !t.IsZero() && !t.After(s.Now) }

// handler answers a request about the repository, under the server's lock.
type handler func(*http.Request) reply

func (s *Server) routes() *http.ServeMux {
	mux := http.NewServeMux()
	for pattern, handle := range map[string]handler{
		"GET ":                                       s.getRepository,
		"GET /pages":                                 s.getPages,
		"GET /git/ref/heads/{branch...}":             s.getTip,
		"GET /git/commits/{sha}":                     s.getCommit,
		"GET /actions/workflows":                     s.listWorkflows,
		"GET /actions/workflows/{workflow}/runs":     s.listRuns,
		"GET /actions/runs":                          s.listRuns,
		"GET /actions/runs/{run}":                    s.getRun,
		"GET /actions/runs/{run}/attempts/{attempt}": s.getRun,
		"GET /actions/runs/{run}/jobs":               s.listJobs,
		"GET /actions/jobs/{job}/logs":               s.redirectToLog,
		"GET /check-runs/{job}/annotations":          s.listAnnotations,
		"GET /actions/runs/{run}/artifacts":          s.listArtifacts,
		"GET /actions/artifacts":                     s.listArtifacts,
		"GET /actions/artifacts/{artifact}/zip":      s.redirectToBlob,
		"GET /pulls":                                 s.listPulls,
		"GET /pulls/{number}":                        s.getPull,
		"GET /pulls/{number}/files":                  s.listFiles,
		"GET /issues":                                s.listIssues,
		"POST /issues":                               s.createIssue,
		"GET /issues/comments":                       s.listAllComments,
		"GET /issues/{number}":                       s.getIssue,
		"PATCH /issues/{number}":                     s.editIssue,
		"GET /issues/{number}/comments":              s.listComments,
		"POST /issues/{number}/comments":             s.createComment,
	} {
		method, path, _ := strings.Cut(pattern, " ")
		mux.HandleFunc(method+" /repos/{owner}/{name}"+path, func(w http.ResponseWriter, r *http.Request) {
			s.answer(r, handle).send(w)
		})
	}
	// A workflow's token may not ask who it is.
	mux.HandleFunc("GET /user", func(w http.ResponseWriter, _ *http.Request) { status(http.StatusForbidden).send(w) })
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { notFound.send(w) })
	return mux
}

// answer passes a request to its handler if it names the repository, and redirects it if it has a former name.
func (s *Server) answer(r *http.Request, handle handler) reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	asked := r.PathValue("owner") + "/" + r.PathValue("name")
	if strings.EqualFold(asked, s.World.Repo) {
		return handle(r)
	}
	if !slices.Contains(s.World.FormerNames, asked) {
		return notFound
	}
	address := strings.Replace(r.URL.RequestURI(), "/repos/"+asked, "/repos/"+s.World.Repo, 1)
	if r.Method == http.MethodGet {
		return redirect(http.StatusMovedPermanently, address)
	}
	return redirect(http.StatusTemporaryRedirect, address)
}
