package privacy_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/privacy"
	"almanac/data"
)

// withStore is a sandbox whose GitHub knows the repositories by their names: those that start with "open" are public,
// and those that start with "closed" private. Its store has acme/open and acme/closed.
func withStore(t *testing.T) (*cmdtest.Sandbox, *data.Store) {
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := path.Base(r.URL.Path)
		private := strings.HasPrefix(name, "closed")
		if !private && !strings.HasPrefix(name, "open") {
			http.NotFound(w, r)
			return
		}
		_, _ = fmt.Fprintf(w, `{"id": 1, "full_name": "acme/%s", "private": %v}`, name, private)
	}))
	t.Cleanup(hub.Close)
	s := cmdtest.NewSandbox(t, nil)
	s.WS.Flags.APIURL = hub.URL
	store, err := s.WS.OpenWriter(t.Context(), "test")
	cmdtest.Must(t, err)
	t.Cleanup(store.Close)
	cmdtest.Must(t, store.Commit("acme/open", nil, func(state *data.State) { state.Harvested = 1 }))
	cmdtest.Must(t, store.Commit("acme/closed", nil, func(state *data.State) {
		state.Visibility = data.VisibilityPrivate
	}))
	return s, store.Store
}

// No remote is contacted: the decision needs only its address.
func TestWhereAPrivateRepositorysRowsMayGo(t *testing.T) {
	const vouched = "private_remote = true"
	for _, c := range []struct {
		name    string
		address string
		origin  string // the address of the checkout's remote, through which the push then goes
		repo    string
		config  string
		allowed bool
	}{
		{name: "a public repository", address: "http://127.0.0.1/acme/open.git", repo: "acme/closed"},
		{name: "the same by ssh", address: "git@127.0.0.1:acme/open.git", repo: "acme/closed"},
		{name: "one that is vouched for, but public", address: "git@127.0.0.1:acme/open", config: vouched},
		{name: "one that the token cannot see", address: "ssh://git@127.0.0.1:22/acme/unseen"},
		{name: "itself", address: "http://127.0.0.1/Acme/Closed.git", allowed: true},
		{name: "another private one", address: "http://127.0.0.1/acme/closed-ops", allowed: true},
		{
			name:    "a public one, with consent",
			address: "http://127.0.0.1/acme/open.git",
			config:  "[publish]\nmake_private_data_public = true",
			allowed: true,
		},
		{name: "another host", address: "git@git.example:acme/closed-ops.git", repo: "acme/closed"},
		{name: "another host, vouched for", address: "git@git.example:ci.git", config: vouched, allowed: true},
		{name: "its mirror on another host", address: "https://git.example/acme/closed.git", allowed: true},
		{name: "a bucket", address: "s3://ci/almanac", allowed: true},
		{name: "a folder for itself", address: "/srv/ci.git", repo: "acme/closed", allowed: true},
		{name: "a folder for the public one", address: "/srv/ci.git", repo: "acme/open"},
		{name: "a folder for both", address: "/srv/ci.git"},
		{
			name:    "the folder that the public one's configuration names",
			address: "/srv/ci.git",
			repo:    "acme/closed",
			config:  "repo = 'acme/open'\nremote = '/srv/ci.git'",
		},
		{
			name:    "a public one's address that git rewrites",
			address: "/srv/ci.git",
			origin:  "http://127.0.0.1/acme/open.git",
			repo:    "acme/closed",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, store := withStore(t)
			s.Configure(c.config)
			s.WS.Flags.Repo = c.repo
			s.WS.Flags.Remote = c.address
			if c.origin != "" {
				s.Run("git", "init", "--quiet")
				s.Run("git", "remote", "add", "origin", c.origin)
				s.WS.Flags.Remote = "origin"
			}
			want := []string{"acme/closed"}
			if c.allowed {
				want = nil
			}
			cmdtest.Equal(t, "what is barred", privacy.Barred(t.Context(), s.WS, store, c.address), want)
		})
	}
}

func TestWhichWorkflowsMayShowAPrivateRepository(t *testing.T) {
	const consent = "[publish]\nmake_private_data_public = true\n"
	for _, c := range []struct {
		name       string
		host       string
		config     string
		quotesLogs bool
		allowed    bool
	}{
		{name: "its own", host: "acme/closed", quotesLogs: true, allowed: true},
		{name: "a private one's", host: "acme/closed-ops", allowed: true},
		{name: "a public one's", host: "acme/open"},
		{name: "an unknown one's", host: "acme/unseen"},
		{name: "with consent", host: "acme/open", config: consent, allowed: true},
		{name: "with logs", host: "acme/open", config: consent, quotesLogs: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, store := withStore(t)
			s.Configure(c.config)
			t.Setenv("GITHUB_REPOSITORY", c.host)
			allowed := privacy.MayShowInWorkflow(t.Context(), s.WS, store, "acme/closed", c.quotesLogs)
			cmdtest.Equal(t, "whether it may", allowed, c.allowed)
		})
	}
}
