package site

import (
	"testing"

	"almanac/internal/git/gittest"
)

const pagesRef = "refs/heads/gh-pages"

func publish(t *testing.T, remote *gittest.Remote, sub string, content texts) (changed bool) {
	t.Helper()
	changed, err := Publish(t.Context(), remote.Remote, written(t, content), "gh-pages", sub)
	must(t, err)
	return changed
}

func TestPublishCommitsOnlyAChange(t *testing.T) {
	remote := gittest.NewRemote(t)
	site := texts{"index.html": "today"}
	equal(t, "whether the first changed anything", true, publish(t, remote, "", site))
	equal(t, "whether the second did", false, publish(t, remote, "", site))
	equal(
		t,
		"the branch",
		texts{".nojekyll": "", ownedList: "index.html", "index.html": "today"},
		remote.Files(pagesRef),
	)
}

func TestPublishKeepsOthersFilesPinsAndPastNights(t *testing.T) {
	remote := gittest.NewRemote(t)
	remote.Commit(pagesRef, texts{"index.html": "their site", "ci/notes.txt": "their notes"})
	publish(t, remote, "ci", texts{
		"index.html":              "old",
		"gone.html":               "old",
		"archive/2026-11-14.html": "a night",
		"reports/a/index.html":    "pin a",
		"reports/b/index.html":    "pin b",
	})
	publish(t, remote, "ci", texts{"index.html": "new", "reports/b/index.html": "another pin b"})
	equal(t, "the branch", texts{
		"index.html":                 "their site",
		"ci/notes.txt":               "their notes",
		"ci/index.html":              "new",
		"ci/archive/2026-11-14.html": "a night",
		"ci/reports/a/index.html":    "pin a",
		"ci/reports/b/index.html":    "pin b",
		"ci/" + ownedList:            "archive/2026-11-14.html\nindex.html\nreports/a/index.html\nreports/b/index.html",
	}, remote.Files(pagesRef))
}

func TestPublishReplacesNothingOfSomeoneElses(t *testing.T) {
	remote := gittest.NewRemote(t)
	theirs := texts{"index.html": "their site"}
	remote.Commit(pagesRef, theirs)
	_, err := Publish(t.Context(), remote.Remote, written(t, texts{"index.html": "ours"}), "gh-pages", "")
	wantError(t, err, "the branch has something at index.html that almanac did not publish")
	equal(t, "the branch", theirs, remote.Files(pagesRef))
}

func TestPublishNeedsASite(t *testing.T) {
	_, err := Publish(t.Context(), gittest.NewRemote(t).Remote, t.TempDir(), "gh-pages", "")
	wantError(t, err, "there is no site in")
}
