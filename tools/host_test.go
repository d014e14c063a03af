package tools

import (
	"bytes"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/fakehub"
)

const (
	// actionRepo is where the host keeps almanac itself.
	actionRepo = "acme/almanac"
	jobToken   = "the-token-of-a-job"
)

// host is a whole GitHub server on loopback: the API, git, releases and Pages. It speaks HTTPS, because almanac gives
// git a token over nothing else.
type host struct {
	url string
	hub *fakehub.Server
	// storage has what outlasts a job: the folders git, releases, pages, artifacts and cache.
	storage *cmdtest.Machine
}

func newHost(t *testing.T, world *fakehub.World, others ...*fakehub.World) *host {
	t.Helper()
	h := &host{hub: fakehub.Start(world, time.Now(), others...), storage: cmdtest.NewMachine(t, nil)}
	t.Cleanup(h.hub.Close)
	api, err := url.Parse(h.hub.URL)
	cmdtest.Must(t, err)
	repositories := h.gitHandler(t)

	mux := http.NewServeMux()
	mux.Handle("/api/v3/", http.StripPrefix("/api/v3", httputil.NewSingleHostReverseProxy(api)))
	mux.HandleFunc("POST /api/v3/repos/"+world.Repo+"/pages/builds", h.buildPages(t))
	mux.Handle("/"+world.Repo+"/", withToken(repositories))
	mux.Handle("/"+actionRepo+"/", repositories)
	h.serveFolder(mux, "/"+actionRepo+"/releases/download/", "releases")
	// Once a site has a domain of its own, its usual address only redirects.
	h.serveFolder(mux, "/custom-domain/", "pages")
	mux.HandleFunc("/pages/{file...}", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/custom-domain/"+r.PathValue("file"), http.StatusMovedPermanently)
	})
	server := httptest.NewTLSServer(mux)
	t.Cleanup(server.Close)
	h.url = server.URL
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	h.storage.Write("certificate.pem", string(certificate))
	return h
}

func (h *host) serveFolder(mux *http.ServeMux, prefix, folder string) {
	mux.Handle(prefix, http.StripPrefix(prefix, http.FileServer(http.Dir(h.storage.Path(folder)))))
}

// gitDir is the bare repository that the host serves as OWNER/NAME.
func (h *host) gitDir(repo string) string { return h.storage.Path(filepath.Join("git", repo)) }

// newClone makes a repository on the host, and returns an empty clone of it.
func (h *host) newClone(t *testing.T, repo string) *cmdtest.Machine {
	t.Helper()
	h.storage.Run("git", "init", "--quiet", "--bare", "--initial-branch", fakehub.DefaultBranch, h.gitDir(repo))
	h.storage.Run("git", "-C", h.gitDir(repo), "config", "uploadpack.allowFilter", "true")
	clone := cmdtest.NewMachine(t, h.hub)
	clone.Run("git", "init", "--quiet", "--initial-branch", fakehub.DefaultBranch)
	clone.Run("git", "remote", "add", "origin", h.gitDir(repo))
	return clone
}

func (h *host) gitHandler(t *testing.T) http.HandlerFunc {
	git, err := exec.LookPath("git")
	cmdtest.Must(t, err)
	backend := &cgi.Handler{
		Path: git,
		Args: []string{"http-backend"},
		Env:  []string{"GIT_PROJECT_ROOT=" + h.storage.Path("git"), "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=job"},
	}
	return func(w http.ResponseWriter, r *http.Request) {
		// git sends a large push in chunks, and CGI needs to know the length.
		body, err := io.ReadAll(r.Body)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		whole := r.Clone(r.Context())
		whole.Body = io.NopCloser(bytes.NewReader(body))
		whole.ContentLength = int64(len(body))
		whole.TransferEncoding = nil
		backend.ServeHTTP(w, whole)
	}
}

func withToken(serve http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != jobToken {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		serve(w, r)
	}
}

// buildPages publishes the branch gh-pages.
func (h *host) buildPages(t *testing.T) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		clone := h.storage.Command("git", "clone", "--branch", "gh-pages", h.gitDir(h.hub.World.Repo), "pages")
		if out, err := clone.CombinedOutput(); err != nil {
			t.Errorf("build the Pages site: %v\n%s", err, out)
		}
		w.WriteHeader(http.StatusCreated)
	}
}

// confine makes a machine's programs trust the host, and fails the test if one asks for anything beyond loopback.
// Such a request ends at a proxy, which passes nothing on.
func (h *host) confine(t *testing.T, m *cmdtest.Machine) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("a program tried to reach %s", r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(proxy.Close)
	for _, name := range []string{"http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"} {
		m.Setenv(name, proxy.URL)
	}
	for _, name := range []string{"no_proxy", "NO_PROXY"} {
		m.Setenv(name, "127.0.0.1")
	}
	for _, name := range []string{"SSL_CERT_FILE", "GIT_SSL_CAINFO", "CURL_CA_BUNDLE"} {
		m.Setenv(name, h.storage.Path("certificate.pem"))
	}
	m.Setenv("GOPROXY", "off")
}
