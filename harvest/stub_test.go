package harvest_test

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
	"testing"

	"almanac/internal/collect"
	"almanac/internal/gh"
	"almanac/internal/utc"
)

const repoName = "acme/widgets"

// stub is just enough of GitHub for a harvest. It serves its fields as they are, so a test can plant any oddity.
type stub struct {
	runs        []*stubRun
	pulls       []gh.Pull // the last updated first
	annotations map[int64][]gh.Annotation
	// blobs has the content of artifacts by their id. Any other holds oneTestReport.
	blobs map[int64]string
	// listedEarly moves artifacts, by their id, to where the listing has those that are so much older.
	listedEarly map[int64]utc.Time
	// logs has the logs of jobs by their id. The storage host has no other.
	logs map[int64]string
	// refuse gives the status with which to refuse a request, or 0 to serve it.
	refuse func(r *http.Request) int

	// alter may change a page of a listing before it is sent. If it returns a body, that is sent in the page's place.
	alter func(w http.ResponseWriter, r *http.Request, page *gh.Page) string
	// repo is what describes the repository, and date is GitHub's clock. With 0 the replies have no date.
	repo gh.Repository
	date utc.Time

	mu    sync.Mutex
	asked []string // the path of each request, under the repository
}

type stubRun struct {
	attempts  []gh.Run // the last is the latest
	jobs      []gh.Job
	artifacts []gh.Artifact
}

func (r *stubRun) latest() *gh.Run { return &r.attempts[len(r.attempts)-1] }

const oneTestReport = `<testsuite><testcase classname="c" name="t"/></testsuite>`

// refusing refuses the requests whose path ends in suffix.
func refusing(suffix string, status int) func(*http.Request) int {
	return func(r *http.Request) int {
		if strings.HasSuffix(r.URL.Path, suffix) {
			return status
		}
		return 0
	}
}

// takeAsked returns the paths that end in suffix among those asked for since it was last called.
func (s *stub) takeAsked(suffix string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	asked := collect.Filter(s.asked, func(path string) bool { return strings.HasSuffix(path, suffix) })
	s.asked = nil
	return asked
}

// start serves the stub on loopback, and returns its address.
func (s *stub) start(t *testing.T) string {
	mux := http.NewServeMux()
	for path, answer := range map[string]func(http.ResponseWriter, *http.Request) any{
		"":                                     s.repository,
		"/pulls":                               s.listPulls,
		"/actions/runs":                        s.listRuns,
		"/actions/runs/{id}":                   s.getRun,
		"/actions/runs/{id}/attempts/{number}": s.getRun,
		"/actions/runs/{id}/jobs":              s.listJobs,
		"/actions/runs/{id}/artifacts":         s.listArtifactsOfRun,
		"/actions/artifacts":                   s.listArtifacts,
		"/check-runs/{id}/annotations":         s.listAnnotations,
	} {
		mux.HandleFunc("/repos/"+repoName+path, func(w http.ResponseWriter, r *http.Request) {
			body := answer(w, r)
			if body == nil {
				w.WriteHeader(http.StatusNotFound)
				return
			}
			if page, isPage := body.(gh.Page); isPage && s.alter != nil {
				if instead := s.alter(w, r, &page); instead != "" {
					_, _ = fmt.Fprint(w, instead)
					return
				}
				body = page
			}
			_ = json.NewEncoder(w).Encode(body)
		})
	}
	mux.HandleFunc("/repos/"+repoName+"/actions/artifacts/{id}/zip", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "http://"+r.Host+"/blobs/"+r.PathValue("id"), http.StatusFound)
	})
	mux.HandleFunc("/blobs/{id}", func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprint(w, cmp.Or(s.blobs[idIn(r)], oneTestReport))
	})
	mux.HandleFunc("/repos/"+repoName+"/actions/jobs/{id}/logs", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "http://"+r.Host+"/texts/"+r.PathValue("id"), http.StatusFound)
	})
	mux.HandleFunc("/texts/{id}", func(w http.ResponseWriter, r *http.Request) {
		log, found := s.logs[idIn(r)]
		if r.Header.Get("Authorization") != "" {
			t.Error("the token went to the storage host")
		}
		if !found {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = fmt.Fprint(w, log)
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.asked = append(s.asked, strings.TrimPrefix(r.URL.Path, "/repos/"+repoName))
		w.Header()["Date"] = nil
		if s.date != 0 {
			w.Header().Set("Date", s.date.UTC().Format(http.TimeFormat))
		}
		if s.refuse != nil {
			if status := s.refuse(r); status != 0 {
				w.WriteHeader(status)
				return
			}
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func idIn(r *http.Request) int64 {
	id, _ := strconv.ParseInt(r.PathValue("id"), 10, 64)
	return id
}

// onePage is the part of all that a request asks for. If there is more, it links to the next page.
func onePage[T any](w http.ResponseWriter, r *http.Request, all []T) []T {
	page, _ := strconv.Atoi(r.FormValue("page"))
	end := min(page*gh.PageSize, len(all))
	if end < len(all) {
		w.Header().Set("Link", fmt.Sprintf(`<http://%s/?page=%d>; rel="next"`, r.Host, page+1))
	}
	return all[min((page-1)*gh.PageSize, end):end]
}

func (s *stub) findRun(r *http.Request) *stubRun {
	for _, run := range s.runs {
		if run.latest().ID == idIn(r) {
			return run
		}
	}
	return nil
}

func (s *stub) repository(http.ResponseWriter, *http.Request) any {
	return s.repo
}

func (s *stub) listPulls(w http.ResponseWriter, r *http.Request) any { return onePage(w, r, s.pulls) }

func (s *stub) listRuns(w http.ResponseWriter, r *http.Request) any {
	runs := collect.Map(s.runs, func(run *stubRun) gh.Run { return *run.latest() })
	slices.SortStableFunc(runs, func(a, b gh.Run) int { return cmp.Compare(b.Created, a.Created) })
	if since, until, isSearch := strings.Cut(r.FormValue("created"), ".."); isSearch {
		inRange := func(run gh.Run) bool { return run.Created.String() >= since && run.Created.String() <= until }
		runs = collect.First(collect.Filter(runs, inRange), gh.SearchCap)
	}
	return gh.Page{Total: len(runs), Runs: onePage(w, r, runs)}
}

func (s *stub) getRun(_ http.ResponseWriter, r *http.Request) any {
	run := s.findRun(r)
	if run == nil {
		return nil
	}
	if number, err := strconv.Atoi(r.PathValue("number")); err == nil {
		return run.attempts[number-1]
	}
	return run.latest()
}

func (s *stub) listJobs(w http.ResponseWriter, r *http.Request) any {
	run := s.findRun(r)
	if run == nil {
		return nil
	}
	return gh.Page{Total: len(run.jobs), Jobs: onePage(w, r, run.jobs)}
}

func (s *stub) listArtifactsOfRun(w http.ResponseWriter, r *http.Request) any {
	run := s.findRun(r)
	if run == nil {
		return nil
	}
	return gh.Page{Total: len(run.artifacts), Artifacts: onePage(w, r, run.artifacts)}
}

func (s *stub) listArtifacts(w http.ResponseWriter, r *http.Request) any {
	var all []gh.Artifact
	for _, run := range s.runs {
		all = append(all, run.artifacts...)
	}
	listedAt := func(a gh.Artifact) utc.Time { return a.Created - s.listedEarly[a.ID] }
	slices.SortStableFunc(all, func(a, b gh.Artifact) int { return cmp.Compare(listedAt(b), listedAt(a)) })
	return gh.Page{Total: len(all), Artifacts: onePage(w, r, all)}
}

func (s *stub) listAnnotations(w http.ResponseWriter, r *http.Request) any {
	return onePage(w, r, s.annotations[idIn(r)])
}
