//go:build tools

package main

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"almanac/cmd/almanac/internal/demo"
	"almanac/cmd/almanac/internal/workspace"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// watch runs before a page's own scripts, and notes what goes wrong. The page's policy refuses any outside request, which shows here too.
const watch = `
window.problems = [];
addEventListener("error", (e) => problems.push(e.message ?? "cannot load " + (e.target.src ?? e.target.href)), true);
addEventListener("unhandledrejection", (e) => problems.push(String(e.reason)));
addEventListener("securitypolicyviolation", (e) => problems.push("refused " + e.blockedURI));
console.error = console.warn = alert = (...words) => problems.push(words.join(" "));`

// audit lists what is wrong with a page that has loaded.
const audit = `[
  ...problems,
  ...performance.getEntriesByType("resource").filter((r) => !r.name.startsWith(location.origin)).map((r) => "asked for " + r.name),
  ...[...document.querySelectorAll(".chart")].filter((box) => {
    const canvas = box.querySelector("canvas");
    return !canvas || new Set(new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer)).size < 20;
  }).map((box) => "nothing is drawn in " + box.closest("section").id),
  ...(document.documentElement.scrollWidth > innerWidth ? ["the page scrolls sideways"] : []),
  ...(document.querySelector("h1") ? [] : ["it has no heading"]),
].join("; ")`

type tab struct {
	*testing.T
	ctx context.Context
	url string
}

func openSite(t *testing.T, dir string) tab {
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	t.Cleanup(server.Close)
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	b := tab{t, ctx, server.URL}
	b.must(chromedp.Do(ctx, chromedp.Navigate("about:blank")))
	_, err := chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: watch})
	b.must(err)
	return b
}

func (b tab) must(err error) {
	if b.Helper(); err != nil {
		b.Fatal(err)
	}
}

func (b tab) visit(path string) { b.must(chromedp.Do(b.ctx, chromedp.Navigate(b.url+"/"+path))) }

func (b tab) text(script string) string {
	b.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](script, chromedp.EvalAwaitPromise))
	b.must(err)
	return text
}

// auditEveryKind loads every page at the top of a site and the first of each folder, wide and narrow.
func (b tab) auditEveryKind(dir string) {
	for _, width := range []int64{1440, 390} {
		b.must(chromedp.Do(b.ctx, chromedp.EmulateViewport(width, 900)))
		for pattern, most := range map[string]int{"*.html": 99, "tests/*": 8, "job-runs/*": 1, "archive/2*": 1, "archive/index.html": 1, "reports/*/index.html": 1} {
			paths, _ := filepath.Glob(filepath.Join(dir, pattern))
			for _, path := range paths[:min(len(paths), most)] {
				b.visit(filepath.ToSlash(path[len(dir)+1:]))
				if problems := b.text(audit); problems != "" {
					b.Errorf("%s, %d pixels wide: %s", path[len(dir):], width, problems)
				}
			}
		}
	}
}

func TestToolChromiumKeepsTextFromCIText(t *testing.T) {
	m := newMachine(t, serve(t, awkwardWorld()), "[flakes]\ntarget = 1")
	m.almanac(0, "run --pin cited")
	b := openSite(t, filepath.Join(m.dir, workspace.DefaultOut))
	b.auditEveryKind(filepath.Join(m.dir, workspace.DefaultOut))
	b.visit("flakes.html")
	contains(t, b.text("document.body.innerText"), awkward[0], awkward[1])
	b.visit("index.html")
	contains(t, b.text("document.body.innerText"), "This site is stale")
	// The audit can fail.
	contains(t, b.text(`new Promise((done) => { const i = new Image(); i.onerror = () => setTimeout(done, 100); i.src = "http://127.0.0.1:1/x" }).then(() => `+audit+`)`), "refused")
}

func TestToolChromiumUsesTheSite(t *testing.T) {
	m := newMachine(t, nil, "")
	m.exec(0, "almanac", "demo")
	dir := filepath.Join(m.dir, demo.Dir, "site")
	b := openSite(t, dir)
	b.auditEveryKind(dir)

	b.visit("headroom.html")
	band := b.text(`JSON.stringify(echarts.getInstanceByDom(document.querySelector("#bands-over-time .chart")).getOption().series[0].markArea.data[0].map((edge) => edge.yAxis))`)
	if band != "[0.35,0.7]" || strings.Contains(b.text("document.body.innerText"), "This site is stale") {
		t.Errorf("the band is %s, or a fresh site is called stale", band)
	}

	const section, names = "#constants ", `[...document.querySelectorAll("#constants tbody tr")].filter((row) => row.checkVisibility()).map((row) => row.cells[0].innerText).join(" ")`
	b.visit("constants.html")
	b.must(chromedp.Do(b.ctx, chromedp.SendKeys(section+"input", "BAND upper")))
	for _, want := range []string{"headroom.band_upper headroom.per_node_band_upper", "headroom.per_node_band_upper headroom.band_upper"} {
		b.must(chromedp.Do(b.ctx, chromedp.Click(section+"th:first-child button")))
		if got := b.text(names); got != want {
			t.Errorf("searched and sorted, the rows are %s; want %s", got, want)
		}
	}

	for _, name := range []string{"clipboard-read", "clipboard-write"} {
		_, err := chromedp.CallBrowser(b.ctx, browser.SetPermission, browser.SetPermissionParams{Permission: &browser.PermissionDescriptor{Name: name}, Setting: browser.PermissionSettingGranted})
		b.must(err)
	}
	b.must(chromedp.Do(b.ctx, chromedp.Click(section+"button.copy")))
	contains(t, b.text(`new Promise((done) => setTimeout(done, 200)).then(() => navigator.clipboard.readText())`), "| `headroom.band_lower` | `0.35` |")

	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	b.must(err)
	b.visit("flakes.html")
	contains(t, b.text(`String(document.documentElement.classList.contains("js")) + " " + document.querySelector("#tests tbody").innerText`), "false ", "flaky")
}
