package tools

// This file tests the views that drill down: the grid of commits, a run, a job, and the search.

import (
	"fmt"
	"os"
	"strconv"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/demo/sample"
	"almanac/cmd/almanac/internal/workspace"
)

const (
	awkwardLine  = "cart/total.go:12:9: undefined: " + cmdtest.AwkwardTag
	awkwardJob   = "test " + cmdtest.AwkwardAttribute
	healthyTest  = "tests.cart.TestTotal::test_rounds_half_up"
	firstRedRun  = cmdtest.FirstRun + 1
	firstRedSHA  = "c0ffee1000000000000000000000000000000000"
	searchField  = "form.search input"
	isDrawnWhole = `document.querySelector(".sections").ariaBusy`
)

// brokenWorld is a green push, two red ones, and a pull request. Its job and its log have text that looks like markup.
func brokenWorld() *fakehub.World {
	w := cmdtest.NewWorld()
	cmdtest.AddPush(w, cmdtest.SHA(50), "ci.yml", "success", cmdtest.Passed(healthyTest))
	for _, sha := range []string{firstRedSHA, cmdtest.SHA(52)} {
		run := cmdtest.AddPush(w, sha, "ci.yml", "failure")
		run.Title = "Round totals " + cmdtest.AwkwardTag
		sample.FailWith(run.Attempts[0].Jobs[0], "go build ./...", awkwardLine)
	}
	cmdtest.AddPullRun(w, cmdtest.AddPull(w), "ci.yml", "success")
	for _, run := range w.Runs {
		run.Attempts[0].Jobs[0].Name = awkwardJob
	}
	return w
}

func TestChromiumDrillsDownFromADisk(t *testing.T) {
	m := cmdtest.NewMachine(t, cmdtest.Serve(t, brokenWorld()))
	m.Almanac("run --pin cited")
	site := m.Path(workspace.DefaultOut)
	b := openSite(t, site).fromDisk(site)
	for _, width := range []int64{1440, 390} {
		b.resize(width)
		checkTheKeyboardLeadsFromTheGridToALog(b)
	}
	checkTheSearchFindsEveryKind(b)
	checkTheSearchSpellsAsTheCommandDoes(b)
	checkAMissingRunIsExplained(b)

	// A pin has all that it shows.
	m.Run("mv", site+"/reports/cited", m.Path("cited"))
	m.Run("rm", "-r", site)
	checkTheKeyboardLeadsFromTheGridToALog(b.fromDisk(m.Path("cited")))
}

// wantSoundPage wants the page to show some texts, with nothing in its console and nothing out of view.
func (b tab) wantSoundPage(texts ...string) {
	b.t.Helper()
	cmdtest.Contains(b.t, b.text(), texts...)
	cmdtest.Equal(b.t, "the problems of "+b.evaluate("location.href"), b.evaluate("audit()"), "")
}

func checkTheKeyboardLeadsFromTheGridToALog(b tab) {
	b.visit("commits.html")
	b.evaluate(`document.querySelector(".matrix tbody a[tabindex='0']").focus(), ""`)
	b.press(kb.ArrowDown)
	b.wantSoundPage(awkwardJob + " on c0ffee1 · first red commit: " + awkwardLine)

	b.press(kb.Enter)
	b.awaitPage("run.html?id=" + strconv.Itoa(firstRedRun))
	b.await(isDrawnWhole, "false")
	b.wantSoundPage("Attempt 1 failed after 1m 00s", "Its length was set by "+awkwardJob, "This change broke it")
	b.await(`document.querySelector(".log mark").textContent`, awkwardLine)

	b.enter(".waterfall a")
	b.awaitPage("jobs/")
	b.wantSoundPage("passed 2 times and failed 2 times", awkwardLine)
}

func checkTheSearchFindsEveryKind(b tab) {
	b.visit("index.html")
	b.press("/")
	b.press("tests/cart.py::TestTotal::test_rounds_half_up")
	b.press(kb.Enter)
	b.awaitPage("search.html")
	b.await(isDrawnWhole, "false")
	b.wantSoundPage(healthyTest, "No failure or retry is counted against it")

	red := strconv.Itoa(firstRedRun)
	for _, search := range []struct{ typed, section, want string }{
		{typed: "roundshalf", section: "found-tests", want: healthyTest},
		{typed: "ci.yml test", section: "found-jobs", want: awkwardJob},
		{typed: "undefined", section: "found-causes", want: awkwardLine},
		{typed: "https://github.example/acme/widgets/actions/runs/" + red, section: "found-run", want: "ci.yml failed"},
		{typed: "#1", section: "found-changes", want: "ci.yml passed"},
		{typed: "c0ffee1", section: "found-changes", want: "Round totals " + cmdtest.AwkwardTag},
	} {
		b.evaluate(fmt.Sprintf(`document.querySelector(%q).select(), ""`, searchField))
		b.press(search.typed)
		b.await(`document.querySelector(".lead").textContent`, "What matches “"+search.typed+"”.")
		cmdtest.Contains(
			b.t,
			b.evaluate(fmt.Sprintf(`document.getElementById(%q).innerText`, search.section)),
			search.want,
		)
	}

	b.enter("#found-changes a")
	b.awaitPage("run.html?id=" + red)
	b.goBack()
	b.awaitPage("search.html?q=c0ffee1")
	b.await(isDrawnWhole, "false")
	b.wantSoundPage("ci.yml failed")

	b.visit("search.html?q=zebra")
	b.await(`document.querySelector(".lead").textContent`, "Nothing matches “zebra”.")
}

// checkTheSearchSpellsAsTheCommandDoes holds the script to the cases of testid.Search.
func checkTheSearchSpellsAsTheCommandDoes(b tab) {
	cases, err := os.ReadFile(cmdtest.Project("internal/testid/testdata/search.json"))
	cmdtest.Must(b.t, err)
	b.visit("search.html")
	wrong := b.evaluate(fmt.Sprintf(`JSON.stringify(%s.filter(
		({ typed, id, want }) => closeness(id, typed, wordsOf(typed)) !== Closeness[want]))`, cases))
	cmdtest.Equal(b.t, "the cases that the script gets wrong", wrong, "[]")
}

func checkAMissingRunIsExplained(b tab) {
	b.visit("run.html?id=7")
	b.await(isDrawnWhole, "false")
	b.wantSoundPage("This run is not in this report", "almanac why 7", "Look for it on GitHub")
}
