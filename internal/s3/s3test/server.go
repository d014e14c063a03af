package s3test

import (
	"crypto/md5"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"almanac/internal/collect"
)

// pageSize is small, so that a listing of a few objects has several pages.
const pageSize = 7

// Server is an S3 with one bucket, in memory. It knows the access key, but checks no signature and keeps no versions.
type Server struct {
	URL string

	mu        sync.Mutex
	objects   map[string][]byte
	intercept Interceptor
}

// Interceptor gets each request in place of the server, to which it may pass it on.
type Interceptor func(w http.ResponseWriter, r *http.Request, server http.Handler)

// Serve starts a server, and points the variables at it. Its clients try each request once.
func Serve(t testing.TB) *Server {
	t.Helper()
	s := &Server{objects: map[string][]byte{}}
	listener := httptest.NewServer(http.HandlerFunc(s.receive))
	t.Cleanup(listener.Close)
	s.URL = listener.URL
	PointAt(t, s.URL)
	t.Setenv("AWS_MAX_ATTEMPTS", "1")
	return s
}

// Intercept sets the interceptor, or with nil removes it.
func (s *Server) Intercept(intercept Interceptor) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intercept = intercept
}

// Objects is what the bucket holds, by key.
func (s *Server) Objects() map[string][]byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.objects)
}

// Set changes an object behind the clients' backs. A nil content deletes it.
func (s *Server) Set(key string, content []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.objects[key] = content
	if content == nil {
		delete(s.objects, key)
	}
}

// Refuse answers with an error. Its message quotes the request's credentials, as Amazon's can.
func Refuse(w http.ResponseWriter, r *http.Request, status int, code string) {
	w.WriteHeader(status)
	_ = xml.NewEncoder(w).Encode(struct {
		XMLName xml.Name `xml:"Error"`
		Code    string
		Message string
	}{Code: code, Message: r.Header.Get("Authorization")})
}

func (s *Server) receive(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	intercept := s.intercept
	s.mu.Unlock()
	if intercept == nil {
		s.answer(w, r)
	} else {
		intercept(w, r, http.HandlerFunc(s.answer))
	}
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	bucket, key, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case err != nil:
		Refuse(w, r, http.StatusBadRequest, "IncompleteBody")
	case !strings.Contains(r.Header.Get("Authorization"), "Credential="+AccessKey+"/"):
		Refuse(w, r, http.StatusForbidden, "InvalidAccessKeyId")
	case bucket != Bucket:
		Refuse(w, r, http.StatusNotFound, "NoSuchBucket")
	case key == "":
		s.list(w, r)
	case r.Method == http.MethodPut:
		s.put(w, r, key, body)
	case r.Method == http.MethodDelete:
		delete(s.objects, key)
		w.WriteHeader(http.StatusNoContent)
	default:
		s.get(w, r, key)
	}
}

func tagOf(content []byte) string {
	return fmt.Sprintf(`"%x"`, md5.Sum(content))
}

func (s *Server) get(w http.ResponseWriter, r *http.Request, key string) {
	content, found := s.objects[key]
	if !found {
		Refuse(w, r, http.StatusNotFound, "NoSuchKey")
		return
	}
	w.Header().Set("ETag", tagOf(content))
	_, _ = w.Write(content) // the client notices
}

func (s *Server) put(w http.ResponseWriter, r *http.Request, key string, content []byte) {
	held, found := s.objects[key]
	expected := r.Header.Get("If-Match")
	switch {
	case expected != "" && !found:
		Refuse(w, r, http.StatusNotFound, "NoSuchKey")
	case expected != "" && expected != tagOf(held), found && r.Header.Get("If-None-Match") == "*":
		Refuse(w, r, http.StatusPreconditionFailed, "PreconditionFailed")
	default:
		s.objects[key] = content
		w.Header().Set("ETag", tagOf(content))
	}
}

func (s *Server) list(w http.ResponseWriter, r *http.Request) {
	type entry struct{ Key string }
	var page struct {
		XMLName               xml.Name `xml:"ListBucketResult"`
		IsTruncated           bool
		NextContinuationToken string `xml:",omitempty"`
		Contents              []entry
	}
	query := r.URL.Query()
	keys := collect.Filter(collect.SortedKeys(s.objects), func(key string) bool {
		return strings.HasPrefix(key, query.Get("prefix")) && key > query.Get("continuation-token")
	})
	if len(keys) > pageSize {
		keys = keys[:pageSize]
		page.IsTruncated = true
		page.NextContinuationToken = keys[pageSize-1]
	}
	page.Contents = collect.Map(keys, func(key string) entry { return entry{Key: key} })
	_ = xml.NewEncoder(w).Encode(page) // the client notices
}
