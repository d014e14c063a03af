package tools

import (
	"context"
	_ "embed"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/internal/collect"
)

//go:embed testdata/audit.js
var auditScript string

// tab is a browser that shows one site.
type tab struct {
	t    *testing.T
	ctx  context.Context
	site fs.FS
	url  string
}

// openSite serves a folder on loopback, and starts a browser that can reach nothing else.
func openSite(t *testing.T, dir string) tab {
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	t.Cleanup(server.Close)

	ctx, cancel := context.WithTimeout(context.Background(), 8*time.Minute)
	t.Cleanup(cancel)
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)

	cmdtest.Must(t, chromedp.Do(ctx, chromedp.Navigate("about:blank")))
	script := page.AddScriptToEvaluateOnNewDocumentParams{Source: auditScript}
	_, err := chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, script)
	cmdtest.Must(t, err)
	return tab{t: t, ctx: ctx, site: os.DirFS(dir), url: server.URL}
}

func (b tab) visit(path string) {
	b.t.Helper()
	cmdtest.Must(b.t, chromedp.Do(b.ctx, chromedp.Navigate(b.url+"/"+path)))
}

func (b tab) click(selector string) {
	b.t.Helper()
	cmdtest.Must(b.t, chromedp.Do(b.ctx, chromedp.Click(selector)))
}

func (b tab) typeInto(selector, text string) {
	b.t.Helper()
	cmdtest.Must(b.t, chromedp.Do(b.ctx, chromedp.SendKeys(selector, text)))
}

// evaluate runs JavaScript that gives a string, or the promise of one.
func (b tab) evaluate(script string) string {
	b.t.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](script, chromedp.EvalAwaitPromise))
	cmdtest.Must(b.t, err)
	return text
}

// text is what a reader sees on the page.
func (b tab) text() string {
	b.t.Helper()
	return b.evaluate("document.body.innerText")
}

func (b tab) allowClipboard() {
	b.t.Helper()
	for _, name := range []string{"clipboard-read", "clipboard-write"} {
		_, err := chromedp.CallBrowser(b.ctx, browser.SetPermission, browser.SetPermissionParams{
			Permission: &browser.PermissionDescriptor{Name: name},
			Setting:    browser.PermissionSettingGranted,
		})
		cmdtest.Must(b.t, err)
	}
}

func (b tab) disableScripts() {
	b.t.Helper()
	disabled := emulation.SetScriptExecutionDisabledParams{Value: true}
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, disabled)
	cmdtest.Must(b.t, err)
}

// auditEveryKind loads some pages of each kind, on a desk's screen and on a phone's.
func (b tab) auditEveryKind() {
	b.t.Helper()
	for _, width := range []int64{1440, 390} {
		cmdtest.Must(b.t, chromedp.Do(b.ctx, chromedp.EmulateViewport(width, 900)))
		for _, path := range b.pagesOfEveryKind() {
			b.visit(path)
			if problems := b.evaluate("audit()"); problems != "" {
				b.t.Errorf("%s, %d pixels wide: %s", path, width, problems)
			}
		}
	}
}

func (b tab) pagesOfEveryKind() []string {
	var pages []string
	for _, kind := range []struct {
		glob string
		most int
	}{
		{glob: "*.html", most: 99},
		{glob: "tests/*", most: 8},
		{glob: "failures/*", most: 8},
		{glob: "archive/constants-*", most: 1},
		{glob: "jobs/*", most: 2},
		{glob: "job-runs/*", most: 1},
		{glob: "archive/2*", most: 1},
		{glob: "archive/index.html", most: 1},
		{glob: "commits/*", most: 1},
		{glob: "reports/*/*.html", most: 99},
		{glob: "reports/*/jobs/*", most: 1},
	} {
		paths, err := fs.Glob(b.site, kind.glob)
		cmdtest.Must(b.t, err)
		pages = append(pages, collect.First(paths, kind.most)...)
	}
	return pages
}
