package gh_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"almanac/internal/gh"
)

// repoPath is where the test servers have their repository.
const repoPath = "/repos/acme/widgets"

// routes maps a pattern of http.ServeMux to its handler. Any other request gets a 404.
type routes map[string]http.HandlerFunc

// serve starts a server on loopback, and returns its address.
func serve(t *testing.T, handlers routes) string {
	t.Helper()
	mux := http.NewServeMux()
	for pattern, handler := range handlers {
		mux.Handle(pattern, handler)
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

// clientOf is a client of a new server.
func clientOf(t *testing.T, handlers routes) *gh.Client {
	t.Helper()
	client, err := gh.New(serve(t, handlers), "the-token", "acme/widgets", gh.Budget{})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func replyWith(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, body) }
}

func failWith(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
}

func TestNewRefusesWhatIsNoAddress(t *testing.T) {
	for _, address := range []string{"", "github.acme.example", "ftp://github.acme.example", "http://", "http://a b"} {
		_, err := gh.New(address, "the-token", "acme/widgets", gh.Budget{})
		if !strings.Contains(fmt.Sprint(err), "is not an API address") {
			t.Errorf("%q: got %v", address, err)
		}
	}
}

func TestRequestsCarryTheTokenAndAreCounted(t *testing.T) {
	address := serve(t, routes{repoPath: func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, `{"default_branch": %q}`, r.Header.Get("Authorization"))
	}})
	for _, c := range []struct{ maxRequests, wantLeft int }{
		{maxRequests: 0, wantLeft: math.MaxInt},
		{maxRequests: 5, wantLeft: 4},
	} {
		client, err := gh.New(address, "the-token", "acme/widgets", gh.Budget{MaxRequests: c.maxRequests})
		if err != nil {
			t.Fatal(err)
		}
		repo, err := client.Repository(t.Context())
		if err != nil || repo.DefaultBranch != "Bearer the-token" {
			t.Fatalf("got %+v and %v", repo, err)
		}
		if client.Requests() != 1 || client.RequestsLeft() != c.wantLeft {
			t.Errorf("%d sent and %d left, want 1 and %d", client.Requests(), client.RequestsLeft(), c.wantLeft)
		}
	}
}

func TestErrorsNameTheirFix(t *testing.T) {
	hangUp := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	namePermissions := func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Accepted-GitHub-Permissions", "actions=read; checks=read")
		failWith(http.StatusForbidden)(w, r)
	}
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		want    string
	}{
		"a named permission":   {handler: namePermissions, want: "lacks a permission (actions=read or checks=read)"},
		"a bad token":          {handler: failWith(http.StatusUnauthorized), want: "set a valid GH_TOKEN"},
		"a missing permission": {handler: failWith(http.StatusForbidden), want: "the token lacks a permission"},
		"a wrong name":         {handler: failWith(http.StatusNotFound), want: "acme/widgets: GitHub has no such"},
		"a web page":           {handler: replyWith("<html>"), want: "a web page came in place of GitHub's answer"},
		"a proxy's 404":        {handler: refuseWith(http.StatusNotFound, "<html>"), want: "as from a proxy (404"},
		"no reply":             {handler: hangUp, want: "check the network and --api-url"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, err := clientOf(t, routes{repoPath: c.handler}).Repository(t.Context())
			if got := fmt.Sprint(gh.Explain(err)); !strings.Contains(got, c.want) {
				t.Errorf("got %q, want it to say %q", got, c.want)
			}
		})
	}
}

func refuseWith(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, status) }
}

func TestARefusalWithAnotherReasonIsNotBlamedOnTheToken(t *testing.T) {
	refusal := refuseWith(http.StatusForbidden, `{"message": "The organization has an IP allow list enabled"}`)
	_, err := clientOf(t, routes{repoPath: refusal}).Repository(t.Context())
	if got := fmt.Sprint(gh.Explain(err)); !strings.Contains(got, "IP allow list") || strings.Contains(got, "token") {
		t.Errorf("got %q, want GitHub's reason alone", got)
	}
}

func TestAStopOnOurSideIsNotBlamedOnTheNetwork(t *testing.T) {
	for _, cause := range []error{context.Canceled, &gh.BudgetError{Detail: " of time"}} {
		err := &url.Error{Op: "Get", URL: "http://127.0.0.1/", Err: cause}
		if got := gh.Explain(err); got.Error() != err.Error() || !errors.Is(got, cause) {
			t.Errorf("got %q, want %q", got, err)
		}
	}
}

func TestWebHost(t *testing.T) {
	for apiURL, want := range map[string]string{
		gh.DefaultURL:                             "github.com",
		"https://api.acme.ghe.com":                "acme.ghe.com",
		"https://api.acme.example/api/v3":         "api.acme.example",
		"https://github.acme.example:8443/api/v3": "github.acme.example:8443",
		"http://a b":                              "",
	} {
		if got := gh.WebHost(apiURL); got != want {
			t.Errorf("WebHost(%q) = %q, want %q", apiURL, got, want)
		}
	}
}

func TestToken(t *testing.T) {
	for name, c := range map[string]struct {
		ghToken     string
		githubToken string
		loggedIn    bool
		want        string // "" stands for an error
	}{
		"GH_TOKEN comes first": {ghToken: " first\n", githubToken: "second", loggedIn: true, want: "first"},
		"then GITHUB_TOKEN":    {githubToken: "second", loggedIn: true, want: "second"},
		"then the login":       {loggedIn: true, want: "login-for-127.0.0.1"},
		"there may be none":    {},
	} {
		t.Run(name, func(t *testing.T) {
			programs := t.TempDir()
			t.Setenv("PATH", programs)
			t.Setenv("GH_TOKEN", c.ghToken)
			t.Setenv("GITHUB_TOKEN", c.githubToken)
			if c.loggedIn {
				script := []byte("#!/bin/sh\necho \"login-for-$4\"\n") // gh auth token --hostname HOST
				if err := os.WriteFile(filepath.Join(programs, "gh"), script, 0o700); err != nil {
					t.Fatal(err)
				}
			}
			got, err := gh.Token(t.Context(), "http://127.0.0.1")
			if got != c.want || (err != nil) != (c.want == "") {
				t.Errorf("got %q and %v, want %q", got, err, c.want)
			}
		})
	}
}

func TestOnlyARepositoryKnownToBePublicIs(t *testing.T) {
	for reply, want := range map[string]bool{
		`{"private": false, "visibility": "public"}`:   true,
		`{"private": false}`:                           true,
		`{"private": false, "visibility": "internal"}`: false,
		`{"private": true}`:                            false,
		`{}`:                                           false,
	} {
		repo, err := clientOf(t, routes{repoPath: replyWith(reply)}).Repository(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if repo.Public() != want {
			t.Errorf("%s: Public() is not %t", reply, want)
		}
	}
}

func TestTip(t *testing.T) {
	client := clientOf(t, routes{repoPath + "/git/ref/heads/release/1": replyWith(`{"object": {"sha": "abc"}}`)})
	if got, err := client.Tip(t.Context(), "release/1"); got != "abc" || err != nil {
		t.Errorf("got %q and %v, want abc", got, err)
	}
}

func TestWhatIsAffordableEndsAtTheReserve(t *testing.T) {
	address := serve(t, routes{repoPath: func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-RateLimit-Limit", "1000")
		w.Header().Set("X-RateLimit-Remaining", "700")
		w.Header().Set("X-RateLimit-Reset", fmt.Sprint(time.Now().Add(time.Hour).Unix()))
		_, _ = fmt.Fprint(w, "{}")
	}})
	for maxRequests, want := range map[int]int{0: 500, 100: 99} {
		client, err := gh.New(address, "the-token", "acme/widgets", gh.Budget{MaxRequests: maxRequests, Reserve: 0.2})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := client.Repository(t.Context()); err != nil || client.Affordable() != want {
			t.Errorf("with at most %d requests, got %d and %v, want %d", maxRequests, client.Affordable(), err, want)
		}
	}
}
