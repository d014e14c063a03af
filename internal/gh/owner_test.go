package gh_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"almanac/internal/collect"
	"almanac/internal/gh"
)

// canned is a reply. A status of 0 stands for 200.
type canned struct {
	status  int
	body    string
	movedTo string
}

// serveCanned answers by path, and with 404 for any other. It returns the server's address.
func serveCanned(t *testing.T, replies map[string]canned) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply, found := replies[r.URL.Path]
		switch {
		case !found:
			w.WriteHeader(http.StatusNotFound)
		case reply.movedTo != "":
			http.Redirect(w, r, reply.movedTo, http.StatusMovedPermanently)
		default:
			w.WriteHeader(max(reply.status, http.StatusOK))
			_, _ = fmt.Fprint(w, reply.body)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func ownerClient(t *testing.T, budget gh.Budget, replies map[string]canned) *gh.Client {
	t.Helper()
	client, err := gh.New(serveCanned(t, replies), "a-token", "acme", budget)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func TestAnOwnersRepositoriesAreEachListedOnce(t *testing.T) {
	const (
		api    = `{"id":1,"full_name":"Acme/api"}`
		secret = `{"id":2,"full_name":"Acme/secret"}`
		others = `{"id":3,"full_name":"other/api"},{"id":4,"full_name":"acme/a/../b"}`
	)
	public := canned{body: "[" + api + "]"}
	cases := map[string]struct {
		replies map[string]canned
		want    []string
		fails   bool
	}{
		"an organisation": {
			replies: map[string]canned{"/orgs/acme/repos": {body: "[" + api + "," + others + "," + api + "]"}},
			want:    []string{"Acme/api"},
		},
		"a user, to a token that turns out to be an app's": {
			replies: map[string]canned{
				"/users/acme/repos":          public,
				"/user/repos":                {status: http.StatusForbidden},
				"/installation/repositories": {body: `{"repositories":[` + api + "," + secret + "," + others + "]}"},
			},
			want: []string{"Acme/api", "Acme/secret"},
		},
		"a user whose private ones cannot be listed": {
			replies: map[string]canned{"/users/acme/repos": public, "/user/repos": {status: http.StatusConflict}},
			want:    []string{"Acme/api"},
			fails:   true,
		},
		"no listing": {replies: map[string]canned{"/orgs/acme/repos": {body: "{}"}}, fails: true},
		"no owner":   {fails: true},
	}
	for name, c := range cases {
		repos, err := ownerClient(t, gh.Budget{}, c.replies).OwnersRepos(t.Context())
		got := collect.Map(repos, func(repo gh.Repository) string { return repo.FullName })
		if !slices.Equal(got, c.want) || (err != nil) != c.fails {
			t.Errorf("%s: got %q and %v, want %q", name, got, err, c.want)
		}
	}
}

func TestIDOfFollowsARename(t *testing.T) {
	client := ownerClient(t, gh.Budget{}, map[string]canned{
		"/repos/acme/old": {movedTo: "/repositories/7"},
		"/repositories/7": {body: `{"id":7,"full_name":"acme/new"}`},
	})
	if id, err := client.IDOf(t.Context(), "acme/old"); id != 7 || err != nil {
		t.Errorf("got %d and %v, want 7", id, err)
	}
	for _, name := range []string{"acme/never", "acme/x/../old"} {
		if _, err := client.IDOf(t.Context(), name); !errors.Is(err, gh.ErrNoRepository) {
			t.Errorf("%s: got %v, want no such repository", name, err)
		}
	}
}

func TestAShareEndsBeforeTheBudgetThatItIsPartOf(t *testing.T) {
	whole := ownerClient(t, gh.Budget{MaxRequests: 10}, map[string]canned{"/repos/acme/api": {body: "{}"}})
	// The steps spend one budget, in this order.
	steps := []struct {
		name          string
		share         gh.Share
		wantSent      int
		isWholeBudget bool
	}{
		{name: "requests", share: gh.Share{MaxRequests: 3}, wantSent: 3},
		{name: "time that is over", share: gh.Share{Until: time.Now(), MinRequests: 2}, wantSent: 2},
		{name: "more than is left", share: gh.Share{MaxRequests: 9}, wantSent: 5, isWholeBudget: true},
	}
	for _, step := range steps {
		client, err := whole.For("acme/api", step.share)
		if err != nil {
			t.Fatal(err)
		}
		for err == nil {
			_, err = client.Repository(t.Context())
		}
		isRightError := errors.Is(err, gh.ErrBudget) && gh.IsWholeBudget(err) == step.isWholeBudget
		if client.Requests() != step.wantSent || !isRightError {
			t.Errorf("%s: got %d requests and %v, want %d", step.name, client.Requests(), err, step.wantSent)
		}
	}
	if whole.Requests() != 10 {
		t.Errorf("the whole has %d requests, want 10", whole.Requests())
	}
}
