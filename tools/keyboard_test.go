package tools

// This file holds what a reader does with a tab: pressing keys, waiting, and going back.

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"almanac/cmd/almanac/internal/cmdtest"
)

// fromDisk makes the tab open the site's files themselves, with no server.
func (b tab) fromDisk(dir string) tab {
	b.url = "file://" + filepath.ToSlash(dir)
	return b
}

func (b tab) resize(width int64) {
	b.t.Helper()
	cmdtest.Must(b.t, chromedp.Do(b.ctx, chromedp.EmulateViewport(width, 900)))
}

func (b tab) press(keys string) {
	b.t.Helper()
	cmdtest.Must(b.t, chromedp.Do(b.ctx, chromedp.KeyEvent(keys)))
}

// enter moves the focus to an element, and presses Enter.
func (b tab) enter(selector string) {
	b.t.Helper()
	b.evaluate(fmt.Sprintf(`document.querySelector(%q).focus(), ""`, selector))
	b.press(kb.Enter)
}

// await waits until some JavaScript gives what is wanted. The tab may be on its way to another page meanwhile.
func (b tab) await(script, want string) {
	b.t.Helper()
	var got string
	var err error
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		got, err = chromedp.Run(
			b.ctx,
			chromedp.Evaluate[string]("(async () => String(await ("+script+")))()", chromedp.EvalAwaitPromise),
		)
		if err == nil && got == want {
			return
		}
	}
	b.t.Fatalf("%s gives %q (%v), want %q", script, got, err, want)
}

// awaitPage waits until the tab has loaded a page whose address holds some text.
func (b tab) awaitPage(part string) {
	b.t.Helper()
	b.await(fmt.Sprintf(`document.readyState === "complete" && location.href.includes(%q)`, part), "true")
}

func (b tab) goBack() {
	b.t.Helper()
	b.evaluate(`setTimeout(() => history.back()), ""`)
}

// clickChart clicks on a section's chart, where its first series has a value.
func (b tab) clickChart(section string) {
	b.t.Helper()
	place := b.evaluate(fmt.Sprintf(`{
		const plot = document.querySelector("#%s .plot");
		plot.scrollIntoView({ block: "center" });
		const chart = echarts.getInstanceByDom(plot);
		const values = chart.getOption().series[0].data;
		const day = values.findLastIndex((value) => value > 0);
		const [x, y] = chart.convertToPixel("grid", day < 0 ? values[0] : [day, values[day] / 2]);
		const box = plot.getBoundingClientRect();
		[box.left + x, box.top + y].join(" ");
	}`, section))
	var x, y float64
	_, err := fmt.Sscan(place, &x, &y)
	cmdtest.Must(b.t, err)
	cmdtest.Must(b.t, chromedp.Do(b.ctx, chromedp.MouseClickXY(x, y)))
}

// column is JavaScript that gives the first line of one column's cells on screen, between commas.
func column(section string, number int) string {
	return fmt.Sprintf(`[...document.querySelectorAll("#%s tbody td:nth-child(%d)")]
		.filter((cell) => cell.checkVisibility())
		.map((cell) => cell.innerText.split("\n")[0])`, section, number)
}

// inView is JavaScript that tells whether an element starts on screen, and fits its width.
func inView(selector string) string {
	return fmt.Sprintf(`[document.querySelector(%q).getBoundingClientRect()]
		.every((box) => box.width > 0 && box.left >= 0 && box.right <= innerWidth
			&& box.top >= 0 && box.top < innerHeight)`,
		selector)
}
