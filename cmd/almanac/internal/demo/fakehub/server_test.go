package fakehub_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"net/http"
	"slices"
	"testing"
	"time"

	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/internal/gh"
)

const (
	owner    = "acme"
	repoName = "widgets"
	day      = 24 * time.Hour
)

var start = time.Date(2026, 10, 1, 0, 0, 0, 0, time.UTC)

// visit is a server, and a client of it.
type visit struct {
	hub    *fakehub.Server
	client *gh.Client
}

// serve starts a server whose clock is a day after the start.
func serve(t *testing.T, world fakehub.World) visit {
	t.Helper()
	world.Repo = owner + "/" + repoName
	hub := fakehub.Start(&world, start.Add(day))
	t.Cleanup(hub.Close)
	return visit{hub: hub, client: clientOf(t, hub, world.Repo)}
}

func clientOf(t *testing.T, hub *fakehub.Server, repo string) *gh.Client {
	t.Helper()
	client, err := gh.New(hub.URL, "the-token", repo, gh.Budget{})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func (v visit) setClock(sinceStart time.Duration) {
	v.hub.Do(func() { v.hub.Now = start.Add(sinceStart) })
}

// must returns the value of a request that a test relies on, and panics if it failed.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestARequestNeedsAToken(t *testing.T) {
	v := serve(t, fakehub.World{})

	resp := must(http.Get(v.hub.URL + "/repos/acme/widgets?x=1"))
	defer func() { _ = resp.Body.Close() }()

	if resp.StatusCode != http.StatusUnauthorized {
		t.Errorf("got %s", resp.Status)
	}
	if date := must(http.ParseTime(resp.Header.Get("Date"))); !date.Equal(start.Add(day)) {
		t.Errorf("the reply is dated %s, want the world's clock", date)
	}
	if want := []string{"GET /repos/acme/widgets?x=1"}; !slices.Equal(v.hub.Requests, want) {
		t.Errorf("recorded %q, want %q", v.hub.Requests, want)
	}
}

func TestTheRepositoryAnswersToItsNames(t *testing.T) {
	v := serve(t, fakehub.World{ID: 42, FormerNames: []string{"old/name"}, DefaultBranch: "trunk", Private: true})

	for _, name := range []string{"acme/widgets", "Acme/Widgets", "old/name"} {
		repo := must(clientOf(t, v.hub, name).Repository(t.Context()))
		if repo.ID != 42 || repo.FullName != "acme/widgets" || repo.DefaultBranch != "trunk" || repo.Public() {
			t.Errorf("%s: got %+v", name, repo)
		}
	}
	if number := must(clientOf(t, v.hub, "old/name").OpenIssue(t.Context(), "Title", "", nil)); number == 0 {
		t.Error("a write to the former name opened no issue")
	}
	if _, err := clientOf(t, v.hub, "acme/other").Repository(t.Context()); !errors.Is(err, gh.ErrNoRepository) {
		t.Errorf("got %v for another repository", err)
	}
}

func TestPages(t *testing.T) {
	withSite := serve(t, fakehub.World{Pages: "legacy"})
	pages, _, err := withSite.client.Repositories.GetPagesInfo(t.Context(), owner, repoName)
	if pages.GetBuildType() != "legacy" {
		t.Errorf("got %v and %v", pages, err)
	}
	_, _, err = serve(t, fakehub.World{}).client.Repositories.GetPagesInfo(t.Context(), owner, repoName)
	if !gh.IsGone(err) {
		t.Errorf("got %v for a repository without a site", err)
	}
}

func TestCommits(t *testing.T) {
	v := serve(t, fakehub.World{
		Runs:    []*fakehub.Run{push(1, 0), push(2, time.Hour), push(3, 2*day)},
		Parents: map[string][]string{"merge": {"base", "head"}},
	})

	if tip := must(v.client.Tip(t.Context(), "main")); tip != "sha2" {
		t.Errorf("the tip is %s, want the newest push so far", tip)
	}
	if _, err := v.client.Tip(t.Context(), "other"); !gh.IsGone(err) {
		t.Errorf("got %v for a branch without a push", err)
	}
	commit, _, err := v.client.Git.GetCommit(t.Context(), owner, repoName, "merge")
	if err != nil || len(commit.Parents) != 2 || commit.Parents[1].GetSHA() != "head" {
		t.Errorf("got %v and %v", commit, err)
	}
}

func TestAnInterceptCanAnswerOrPassOn(t *testing.T) {
	v := serve(t, fakehub.World{Runs: []*fakehub.Run{push(1, 0)}})
	v.hub.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if r.URL.Path == "/repos/acme/widgets" {
			w.WriteHeader(http.StatusTeapot)
			return
		}
		serve(w, r)
	}

	if _, err := v.client.Repository(t.Context()); gh.Status(err) != http.StatusTeapot {
		t.Errorf("got %v, want the intercept's answer", err)
	}
	if run := must(v.client.Run(t.Context(), 1, 0)); run.ID != 1 {
		t.Errorf("got %+v, want the server's answer", run)
	}
}

func TestZip(t *testing.T) {
	content := bytes.Repeat([]byte("text "), 1000)
	for _, compress := range []bool{false, true} {
		packed := fakehub.Zip(map[string][]byte{"a/b.txt": content}, compress)
		archive := must(zip.NewReader(bytes.NewReader(packed), int64(len(packed))))
		if got := must(fs.ReadFile(archive, "a/b.txt")); !bytes.Equal(got, content) {
			t.Errorf("compress %t: the file came back as %.20q", compress, got)
		}
		if smaller := len(packed) < len(content); smaller != compress {
			t.Errorf("compress %t: %d bytes became %d", compress, len(content), len(packed))
		}
	}
}
