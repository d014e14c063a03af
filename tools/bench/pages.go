package main

import (
	"context"
	_ "embed"
	"fmt"
	"io/fs"
	"log"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"
)

//go:embed pages.js
var pageClock string

// windowDays is the length of a report's usual window.
const windowDays = 30

// reportNight brings the site in the folder "site" up to the end of a day, with the usual window.
func (b *bench) reportNight(day int) usage {
	return b.almanac("report", "--store", "store", "--out", "site", "--now", stamp(after(day)))
}

// pageLoads times every kind of page of a busy repository in Chromium, from disk.
func pageLoads(b *bench) {
	b.fillBusy("store", windowDays)
	report := b.reportNight(windowDays)
	site := b.sizes("site")
	b.printf("17,000 tests and 5,000 runs a day: report %s; site %.0f MB, largest file %.1f MB",
		report, site.total/megabyte, site.largest/megabyte)

	t, closeBrowser := openBrowser(b.path("site"))
	defer closeBrowser()
	for _, path := range largestOfEachKind(b.path("site")) {
		t.visit(path) // a browser's first drawing of anything is slow
		t.printLoad(b, path, path)
	}
	t.visit("failures.html")
	t.visit(t.text(`document.querySelector("#failure-groups td a").getAttribute("href")`))
	run := t.text(`document.querySelector("a[href*='run.html']").search`)
	t.printLoad(b, "a failed run", "run.html"+run)
	t.mustShow("Attempt 1 failed")

	needle := suite()[suiteTests-1].ID
	t.printLoad(b, "the first search, for a test", "search.html?q="+url.QueryEscape(needle))
	t.mustShow(needle)
	t.printLoad(b, "the first search, for a word", "search.html?q=ledger")

	search := fmt.Sprintf(`searchTable("tests", %q)`, needle)
	b.printf("%-36s %s", "the first search of 17,000 rows", t.timeOnFlakes(search))
	t.mustShow("Found 1 of 17,000 rows")
	b.printf("%-36s %s", "the first sort of 17,000 rows", t.timeOnFlakes(`sortTable("tests")`))
}

// largestOfEachKind lists the pages at a site's root, and the largest in each of its folders.
func largestOfEachKind(dir string) []string {
	site := os.DirFS(dir)
	paths := must(fs.Glob(site, "*.html"))
	for _, entry := range must(fs.ReadDir(site, ".")) {
		inFolder := must(fs.Glob(site, entry.Name()+"/*.html"))
		if len(inFolder) == 0 {
			continue
		}
		paths = append(paths, slices.MaxFunc(inFolder, func(a, b string) int {
			return int(must(fs.Stat(site, a)).Size() - must(fs.Stat(site, b)).Size())
		}))
	}
	return paths
}

// tab is a browser that shows a site from disk, and can reach no host.
type tab struct {
	ctx  context.Context
	root string
}

func openBrowser(dir string) (t tab, closeBrowser func()) {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"),
	)
	ctx, stopWaiting := context.WithTimeout(context.Background(), 10*time.Minute)
	ctx, endProcess := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	check(chromedp.Do(ctx, chromedp.EmulateViewport(1440, 900)))
	script := page.AddScriptToEvaluateOnNewDocumentParams{Source: pageClock}
	must(chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, script))
	must(chromedp.Call(ctx, performance.Enable, performance.EnableParams{TimeDomain: "threadTicks"}))
	return tab{ctx: ctx, root: "file://" + filepath.ToSlash(dir) + "/"}, func() {
		closeTab()
		endProcess()
		stopWaiting()
	}
}

func (t tab) visit(path string) {
	check(chromedp.Do(t.ctx, chromedp.Navigate(t.root+path)))
	t.seconds("charted")
}

func (t tab) text(script string) string {
	return must(chromedp.Run(t.ctx, chromedp.Evaluate[string](script)))
}

// mustShow ends the program unless the page has done the work that was timed.
func (t tab) mustShow(text string) {
	if !strings.Contains(t.text("document.body.innerText"), text) {
		log.Fatalf("%s does not show %q", t.text("location.href"), text)
	}
}

// seconds awaits one of the promises of pages.js.
func (t tab) seconds(script string) float64 {
	return must(chromedp.Run(t.ctx, chromedp.Evaluate[float64](script, chromedp.EvalAwaitPromise))) / 1000
}

// cpu is the seconds for which the main thread has worked on the page. Other work on the machine adds little to it.
func (t tab) cpu() float64 {
	for _, metric := range must(chromedp.Call(t.ctx, performance.GetMetrics, struct{}{})).Metrics {
		if metric.Name == "TaskDuration" {
			return metric.Value
		}
	}
	log.Fatal("the browser does not say how long it has worked")
	return 0
}

func (t tab) printLoad(b *bench, name, path string) {
	check(chromedp.Do(t.ctx, chromedp.Navigate("about:blank")))
	t.visit(path)
	b.printf("%-36.36s usable in %.2f s, charts in %.2f s (%.2f s of CPU)",
		name, t.seconds("usable"), t.seconds("charted"), t.cpu())
}

// timeOnFlakes times what a reader does first on the page of flakes.
func (t tab) timeOnFlakes(script string) string {
	t.visit("flakes.html")
	before := t.cpu()
	wall := t.seconds(script)
	return fmt.Sprintf("%.2f s (%.2f s of CPU)", wall, t.cpu()-before)
}
