package site

import (
	"strconv"
	"strings"
	"testing"

	"almanac/internal/git/gittest"
)

const pagesRef = "refs/heads/gh-pages"

func publish(t *testing.T, remote *gittest.Remote, sub string, content texts) Outcome {
	t.Helper()
	outcome, err := Publish(t.Context(), remote.Remote, written(t, content), "gh-pages", sub)
	must(t, err)
	return outcome
}

func publishAs(t *testing.T, remote *gittest.Remote, label Label, content texts) (Outcome, error) {
	t.Helper()
	dir := t.TempDir()
	must(t, Write(dir, label, filesOf(content)))
	return Publish(t.Context(), remote.Remote, dir, "gh-pages", "")
}

func TestPublishCommitsOnlyAChange(t *testing.T) {
	remote := gittest.NewRemote(t)
	site := texts{"index.html": "today"}
	equal(t, "whether the first changed anything", true, publish(t, remote, "", site).Changed)
	equal(t, "whether the second did", false, publish(t, remote, "", site).Changed)
	equal(
		t,
		"the branch",
		texts{".nojekyll": "", labelFile: plainText, ownedList: labelFile + "\nindex.html", "index.html": "today"},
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
	outcome := publish(t, remote, "ci", texts{
		"index.html":           "new",
		"reports/b/index.html": "another pin b",
		"reports/b/more.html":  "of the other pin b",
	})
	equal(t, "the outcome", Outcome{Changed: true, Conflicts: []string{"b"}}, outcome)
	equal(t, "the branch", texts{
		"index.html":                 "their site",
		"ci/notes.txt":               "their notes",
		"ci/index.html":              "new",
		"ci/archive/2026-11-14.html": "a night",
		"ci/reports/a/index.html":    "pin a",
		"ci/reports/b/index.html":    "pin b",
		"ci/" + labelFile:            plainText,
		"ci/" + ownedList: labelFile + "\narchive/2026-11-14.html\n" +
			"index.html\nreports/a/index.html\nreports/b/index.html",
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

var forgotten = Label{Repo: repo, Forgettings: []string{"a"}}

func TestWhatIsForgottenLeavesTheBranchsHistory(t *testing.T) {
	for _, c := range []struct {
		name      string
		others    texts
		protected bool
		past      PastCommits
		commits   int
	}{
		{name: "a branch of almanac's own", others: texts{"CNAME": "ci.example"}, past: PastDropped, commits: 1},
		{name: "a shared branch", others: texts{"manual.html": "theirs"}, past: PastShared, commits: 3},
		{name: "a protected branch", others: texts{"CNAME": "x"}, protected: true, past: PastProtected, commits: 3},
	} {
		t.Run(c.name, func(t *testing.T) {
			remote := gittest.NewRemote(t)
			remote.Git("config", "receive.denyNonFastForwards", strconv.FormatBool(c.protected))
			remote.Commit(pagesRef, c.others)
			publish(t, remote, "", texts{"archive/2026-11-14.html": "secret", "reports/old/index.html": "a pin"})

			outcome, err := publishAs(t, remote, forgotten, texts{"index.html": "clean"})
			must(t, err)
			equal(t, "the outcome", Outcome{Changed: true, Past: c.past, Unsearched: []string{"old"}}, outcome)
			equal(t, "the commits", c.commits, remote.Commits(pagesRef))
			files := remote.Files(pagesRef)
			equal(t, "the past night", "", files["archive/2026-11-14.html"])
			for name, content := range c.others {
				equal(t, name, content, files[name])
			}

			outcome, err = publishAs(t, remote, forgotten, texts{"index.html": "the next night"})
			must(t, err)
			equal(t, "the next outcome", Outcome{Changed: true}, outcome)
		})
	}
}

func TestAnOlderSiteBringsNothingBack(t *testing.T) {
	remote := gittest.NewRemote(t)
	withPin := texts{"index.html": "today", "reports/adr/index.html": "a pin"}
	publish(t, remote, "", withPin)
	_, err := publishAs(t, remote, Label{Repo: repo, Withdrawn: []string{"adr"}}, texts{"index.html": "today"})
	must(t, err)
	publish(t, remote, "", withPin)
	equal(t, "the pin", "", remote.Files(pagesRef)["reports/adr/index.html"])

	_, err = publishAs(t, remote, forgotten, texts{"index.html": "clean"})
	must(t, err)
	_, err = publishAs(t, remote, plain, texts{"index.html": "secret"})
	wantError(t, err, "may show what the published one has forgotten")
	equal(t, "the page", "clean", remote.Files(pagesRef)["index.html"])
}

func TestOnlyABranchThatIsAlmanacsAloneCountsItsHistoryToTrimIt(t *testing.T) {
	for others, want := range map[string]bool{"CNAME": true, "their.html": false} {
		remote := gittest.NewRemote(t)
		remote.Commit(pagesRef, texts{others: "theirs"})
		publish(t, remote, "ci", texts{"index.html": "today"})
		counted := strings.Contains(remote.Git("log", "-1", "--format=%B", pagesRef), "Almanac-History: ")
		equal(t, "whether it is counted beside "+others, want, counted)
	}
}
