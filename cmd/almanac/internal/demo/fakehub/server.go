package fakehub

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"
)

// Server serves one world or more. Its fields may be read and changed inside Do.
type Server struct {
	URL   string
	World *World
	// Others are the worlds besides the first. An owner's listing has those of all that are named for it.
	Others []*World
	// User is the token's owner, if that is a user with repositories. Any other owner is an organisation.
	User string
	// Now is the worlds' clock. Every reply of the API gives it as its Date.
	Now    time.Time
	Issues []*Issue // of World
	// Requests lists every API request so far, as "METHOD path?query".
	Requests []string
	// Downloads counts the blob requests for each artifact, and Leaks those for artifacts or logs that carried a token.
	Downloads map[int64]int
	Leaks     int
	// Intercept sees every API and blob request first, outside the lock. It may call serve, or answer itself.
	Intercept func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc)

	mu         sync.Mutex
	api, blobs *httptest.Server
	served     []*served // World's, and then the others'
}

// Start serves a world, and any others, on two loopback ports, with the clock at now.
func Start(world *World, now time.Time, others ...*World) *Server {
	s := &Server{World: world, Others: others, Now: now, Downloads: map[int64]int{}}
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

// Reindex takes in changes to the list of worlds, and to their runs and artifacts.
func (s *Server) Reindex() {
	worlds := append([]*World{s.World}, s.Others...)
	highestID := int64(1)
	for _, world := range worlds {
		highestID = max(highestID, world.ID)
	}
	s.served = nil
	for _, world := range worlds {
		if world.ID == 0 && world != s.World {
			highestID++
			world.ID = highestID
		}
		s.served = append(s.served, s.index(world))
	}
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

// handler answers a request about one repository, under the server's lock.
type handler func(*served, *http.Request) reply

func (s *Server) routes() *http.ServeMux {
	mux := http.NewServeMux()
	for pattern, handle := range map[string]handler{
		"GET ":                                       (*served).getRepository,
		"GET /pages":                                 (*served).getPages,
		"GET /git/ref/heads/{branch...}":             (*served).getTip,
		"GET /git/commits/{sha}":                     (*served).getCommit,
		"GET /actions/workflows":                     (*served).listWorkflows,
		"GET /actions/workflows/{workflow}/runs":     (*served).listRuns,
		"GET /actions/runs":                          (*served).listRuns,
		"GET /actions/runs/{run}":                    (*served).getRun,
		"GET /actions/runs/{run}/attempts/{attempt}": (*served).getRun,
		"GET /actions/runs/{run}/jobs":               (*served).listJobs,
		"GET /actions/jobs/{job}/logs":               (*served).redirectToLog,
		"GET /check-runs/{job}/annotations":          (*served).listAnnotations,
		"GET /actions/runs/{run}/artifacts":          (*served).listArtifacts,
		"GET /actions/artifacts":                     (*served).listArtifacts,
		"GET /actions/artifacts/{artifact}/zip":      (*served).redirectToBlob,
		"GET /pulls":                                 (*served).listPulls,
		"GET /pulls/{number}":                        (*served).getPull,
		"GET /pulls/{number}/files":                  (*served).listFiles,
		"GET /issues":                                (*served).listIssues,
		"POST /issues":                               (*served).createIssue,
		"GET /issues/comments":                       (*served).listAllComments,
		"GET /issues/{number}":                       (*served).getIssue,
		"PATCH /issues/{number}":                     (*served).editIssue,
		"GET /issues/{number}/comments":              (*served).listComments,
		"POST /issues/{number}/comments":             (*served).createComment,
	} {
		method, path, _ := strings.Cut(pattern, " ")
		mux.HandleFunc(method+" /repos/{owner}/{name}"+path, func(w http.ResponseWriter, r *http.Request) {
			s.answer(r, handle).send(w)
		})
	}
	s.routeOwners(mux)
	// A workflow's token may not ask who it is.
	mux.HandleFunc("GET /user", func(w http.ResponseWriter, _ *http.Request) { status(http.StatusForbidden).send(w) })
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { notFound.send(w) })
	return mux
}

// answer passes a request to its handler if it names a repository, and redirects it if it has a former name.
func (s *Server) answer(r *http.Request, handle handler) reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	asked := r.PathValue("owner") + "/" + r.PathValue("name")
	for _, repo := range s.served {
		if !repo.World.Hidden && strings.EqualFold(asked, repo.World.Repo) {
			if repo.hasTurnedOff(r) {
				return notFound
			}
			return handle(repo, r)
		}
	}
	for _, repo := range s.served {
		if repo.World.Hidden || !slices.Contains(repo.World.FormerNames, asked) {
			continue
		}
		address := strings.Replace(r.URL.RequestURI(), "/repos/"+asked, "/repos/"+repo.World.Repo, 1)
		if r.Method == http.MethodGet {
			return redirect(http.StatusMovedPermanently, address)
		}
		return redirect(http.StatusTemporaryRedirect, address)
	}
	return notFound
}
