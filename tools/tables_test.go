package tools

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"almanac/analyze"
	"almanac/analyze/alert"
	"almanac/analyze/flakes"
	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/internal/config"
	"almanac/internal/testid"
	"almanac/internal/utc"
	"almanac/render"
	"almanac/render/doc"
	"almanac/site"
)

const (
	manyTests = 17_000
	someDay   = 20_700 * utc.Day
	// farTest is far down the table of tests, and has an alert but no page.
	farTest = "suite::test16000"
	// awkwardTest is far down too, and must be escaped in every format.
	awkwardTest = `awkward::<b>"a,b"&amp;|'c'`
)

// recordOfManyTests is synthetic. Its last three tests are the needles.
func recordOfManyTests() *analyze.Record {
	record := &analyze.Record{
		Repo:      cmdtest.Repo,
		Window:    utc.Span{Since: someDay - utc.Day, Until: someDay},
		Constants: config.Default().Constants,
	}
	for i := range manyTests {
		record.Flakes.Tests = append(
			record.Flakes.Tests,
			&flakes.Test{ID: testid.ID(fmt.Sprint("suite::test", i)), State: flakes.Failed},
		)
	}
	record.Flakes.Tests[manyTests-1].ID = awkwardTest
	record.Flakes.Tests = append(record.Flakes.Tests,
		&flakes.Test{ID: "needle::a", State: flakes.Fixed, Owner: new("@zoe"), Evidence: &flakes.Evidence{}},
		&flakes.Test{ID: "needle::b", State: flakes.Flaky},
		&flakes.Test{ID: "needle::c", State: flakes.Broken, Owner: new("@amy")},
	)
	record.Alerts.Raise(alert.Alert{Rule: alert.TestBreach, Subject: farTest})
	return record
}

// openRecord shows a record's site from disk.
func openRecord(t *testing.T, record *analyze.Record) tab {
	files, err := (&render.Site{Record: record}).Files()
	cmdtest.Must(t, err)
	dir := t.TempDir()
	cmdtest.Must(t, site.Write(dir, site.Label{}, files))
	b := openSite(t, dir).fromDisk(dir)
	b.resize(1440)
	return b
}

func TestChromiumUsesALongTableFromDisk(t *testing.T) {
	b := openRecord(t, recordOfManyTests())
	b.allowClipboard()
	b.visit("flakes.html")
	b.await(`document.querySelector("#tests [role=status]").innerText`, "15 of 17,003 rows")
	b.await(`document.querySelector("script[src*='tables/']")`, "null")

	b.typeInto("#tests input", "needle")
	b.await(column("tests", 1), "needle::a,needle::b,needle::c")
	checkHowRowsSort(b)
	checkTheRowsOnScreenAreCopied(b)
	checkTheViewComesBack(b)

	b.typeInto("#tests input", " healthy")
	b.await(`document.querySelector("#tests [role=status]").innerText.split(":")[0]`, "No miss in this window")
	checkAFarRowIsReached(b)
	checkAFarRowKeepsItsText(b)
	b.await("audit()", "")
}

func checkAFarRowKeepsItsText(b tab) {
	b.visit("flakes.html")
	b.typeInto("#tests input", `<b>"a,b"&amp;|'c'`)
	b.await(column("tests", 1), awkwardTest)
	b.enter("#tests button.copy")
	b.await(`navigator.clipboard.readText().then((text) => text.includes("&amp;\\|'c'"))`, "true")

	whole, err := fs.ReadFile(b.site, "tables/tests.csv")
	cmdtest.Must(b.t, err)
	saveCSV(b)
	headings, row, _ := strings.Cut(b.evaluate("saved.text()"), "\n")
	cmdtest.Contains(b.t, row, "awkward::")
	cmdtest.Contains(b.t, string(whole), headings+"\n", "\n"+row)
}

// saveCSV presses the link to the CSV of the tests, and leaves the file in the page's variable saved.
func saveCSV(b tab) {
	b.evaluate(`URL.createObjectURL = (file) => ((window.saved = file), "#tests"), ""`)
	b.evaluate(`HTMLAnchorElement.prototype.click = () => {}, ""`)
	b.enter("#tests a[download]")
	b.await(`saved.size > 0`, "true")
}

func checkHowRowsSort(b tab) {
	const (
		byState = "#tests th:nth-child(2) .sort"
		byOwner = "#tests th:nth-child(8) .sort"
	)
	b.enter(byOwner)
	b.await(column("tests", 8), "@amy,@zoe,")
	b.enter(byOwner)
	b.await(column("tests", 8), "@zoe,@amy,")
	b.enter(byState)
	b.await(column("tests", 2), "broken,flaky,fixed")
}

func checkTheRowsOnScreenAreCopied(b tab) {
	const names = `.then((text) => text.match(/\w+::\w+/g))`
	b.enter("#tests button.copy")
	b.await(`navigator.clipboard.readText()`+names, "needle::c,needle::b,needle::a")

	saveCSV(b)
	b.await(`saved.text()`+names, "needle::c,needle::b,needle::a")
	cmdtest.Contains(b.t, b.evaluate("saved.text()"), "Passed at first attempt (fraction)")
}

func checkTheViewComesBack(b tab) {
	shared := strings.TrimPrefix(b.evaluate("location.href"), b.url+"/")
	b.enter("#tests tbody a")
	b.awaitPage("tests/needle-a")
	b.goBack()
	b.awaitPage("flakes.html")
	b.await(column("tests", 1), "needle::c,needle::b,needle::a")

	b.visit("index.html")
	b.visit(shared)
	b.await(column("tests", 1), "needle::c,needle::b,needle::a")
	b.await(`document.querySelector("#tests input").value`, "needle")
}

// checkAFarRowIsReached follows an alert's link, and then the anchor that the row has always had.
func checkAFarRowIsReached(b tab) {
	const focusedRow = `document.activeElement.cells?.[0].innerText`
	b.visit("index.html")
	b.enter("#top-alerts td:nth-child(3) a")
	b.await(focusedRow, farTest)
	b.await(inView("tr.wanted"), "true")

	b.visit("index.html")
	b.visit("flakes.html#test-" + doc.Slug("suite::test9000"))
	b.await(focusedRow, "suite::test9000")
}

func TestChromiumDefinesHeadingsAndTerms(t *testing.T) {
	const definition = `document.querySelector(".definition:popover-open")?.innerText`
	b := openRecord(t, recordOfManyTests())
	b.resize(390)
	b.visit("flakes.html")
	b.evaluate(`document.querySelector("#tests th .sort").focus(), ""`)
	b.press(kb.Tab + kb.Enter)
	b.await(definition, "The test, by its class, file or package, and its name.")
	b.await(inView(".definition"), "true")
	b.press(kb.Escape)
	b.await(definition, "undefined")

	b.click("#tests .note .term")
	b.await(definition, "The tests that the configuration allows to be retried, each for a limited time.")
}
