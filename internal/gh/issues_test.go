package gh_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"almanac/internal/collect"
	"almanac/internal/gh"
)

const (
	byBot      = `"user": {"login": "github-actions[bot]", "type": "Bot"}`
	byUs       = `"user": {"login": "maintainer", "type": "User"}`
	byStranger = `"user": {"login": "stranger", "type": "User"}`
)

var loggedIn = replyWith(`{"login": "maintainer"}`)

func TestWhoseCommentsAreOurs(t *testing.T) {
	comments := replyWith(`[{"body": "bot", ` + byBot + `}, {"body": "us", ` + byUs + `},
		{"body": "stranger", ` + byStranger + `}, {"body": "deleted user", "user": null}]`)
	for name, c := range map[string]struct {
		user     http.HandlerFunc
		wantOurs []string
		wantErr  bool
	}{
		"a user's token":     {user: loggedIn, wantOurs: []string{"bot", "us"}},
		"a workflow's token": {user: failWith(http.StatusForbidden), wantOurs: []string{"bot"}},
		"a bad token":        {user: failWith(http.StatusUnauthorized), wantErr: true},
	} {
		client := clientOf(t, routes{"/user": c.user, repoPath + "/issues/7/comments": comments})

		posts, err := client.Comments(t.Context(), 7)

		var ours []string
		for _, post := range posts {
			if post.Ours {
				ours = append(ours, post.Body)
			}
		}
		if !slices.Equal(ours, c.wantOurs) || (err != nil) != c.wantErr {
			t.Errorf("%s: got %v and %v, want %v", name, ours, err, c.wantOurs)
		}
		if client.Requests() != 2 {
			t.Errorf("%s: %d requests, want the listing and one for the user", name, client.Requests())
		}
	}
}

func TestOurIssuesAreFoundByAuthorAndByLabel(t *testing.T) {
	byFilter := map[string]string{
		"github-actions[bot]": `[{"number": 9, ` + byBot + `}, {"number": 8, "pull_request": {}, ` + byBot + `}]`,
		"maintainer":          `[{"number": 3, ` + byUs + `}]`,
		"flake":               `[{"number": 9, ` + byBot + `}, {"number": 5, ` + byStranger + `}]`,
	}
	client := clientOf(t, routes{
		"/user": loggedIn,
		repoPath + "/issues": func(w http.ResponseWriter, r *http.Request) {
			if r.FormValue("state") == "all" {
				_, _ = fmt.Fprint(w, byFilter[r.FormValue("creator")+r.FormValue("labels")])
			}
		},
	})

	issues, err := client.OurIssues(t.Context(), gh.StateAny, []string{"flake"})

	numbers := collect.Map(issues, func(i gh.Issue) int { return i.Number })
	if want := []int{3, 9}; err != nil || !slices.Equal(numbers, want) {
		t.Errorf("got %v and %v, want %v", numbers, err, want)
	}
}

func TestIssue(t *testing.T) {
	reply := `{"number": 7, "title": "A flake", "body": "Text", "state": "open", ` + byBot + `}`
	client := clientOf(t, routes{repoPath + "/issues/7": replyWith(reply)})

	got, err := client.Issue(t.Context(), 7)
	want := gh.Issue{
		Post:   gh.Post{Body: "Text", Ours: true},
		Number: 7,
		Title:  "A flake",
		Open:   true,
		Author: "github-actions[bot]",
	}
	if got != want || err != nil {
		t.Errorf("got %+v and %v, want %+v", got, err, want)
	}
	if _, err := client.Issue(t.Context(), 8); !gh.IsGone(err) {
		t.Errorf("got %v for an issue that does not exist", err)
	}
}

// written is the body of a request that writes. A field that it lacks is nil.
type written struct {
	Title *string `json:"title"`
	Body  *string `json:"body"`
	State *string `json:"state"`
}

// recordWrites is a client whose server passes on what each request writes to an issue.
func recordWrites(t *testing.T) (*gh.Client, <-chan written) {
	t.Helper()
	writes := make(chan written, 1)
	return clientOf(t, routes{"/": func(w http.ResponseWriter, r *http.Request) {
		var body written
		if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
			t.Error(err)
		}
		writes <- body
		_, _ = fmt.Fprint(w, `{"number": 7}`)
	}}), writes
}

func TestWritesAreCutToWhatGitHubTakes(t *testing.T) {
	const maxTitle, maxBody = 256, 65_536
	long := "marker" + strings.Repeat("x", 2*maxBody)
	client, writes := recordWrites(t)

	if number, err := client.OpenIssue(t.Context(), long, long, nil); number != 7 || err != nil {
		t.Fatalf("got issue %d and %v", number, err)
	}
	if opened := <-writes; len(*opened.Title) > maxTitle || len(*opened.Body) > maxBody {
		t.Errorf("sent a title of %d and a body of %d", len(*opened.Title), len(*opened.Body))
	}
	if err := client.Comment(t.Context(), 7, long); err != nil {
		t.Fatal(err)
	}
	if comment := *(<-writes).Body; len(comment) > maxBody || !strings.HasPrefix(comment, "marker") {
		t.Errorf("sent a comment of %d, which starts with %.10q", len(comment), comment)
	}
}

func TestAnEditSendsOnlyWhatChanges(t *testing.T) {
	client, writes := recordWrites(t)

	if err := client.EditIssue(t.Context(), 7, "", gh.StateClosed); err != nil {
		t.Fatal(err)
	}
	if closed := <-writes; closed.Body != nil || *closed.State != "closed" {
		t.Errorf("closing sent %+v", closed)
	}
	if err := client.EditIssue(t.Context(), 7, "New", gh.StateUnchanged); err != nil {
		t.Fatal(err)
	}
	if edited := <-writes; edited.State != nil || *edited.Body != "New" {
		t.Errorf("editing sent %+v", edited)
	}
}

func TestOpeningAnIssueWhereThereAreNone(t *testing.T) {
	client := clientOf(t, routes{repoPath + "/issues": failWith(http.StatusGone)})
	_, err := client.OpenIssue(t.Context(), "Title", "Body", nil)
	if got, want := fmt.Sprint(err), "the repository has issues switched off"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
