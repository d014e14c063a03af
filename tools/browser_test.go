package tools

import (
	"fmt"
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo"
	"almanac/cmd/almanac/internal/workspace"
)

const staleBanner = "This site is stale"

func TestChromiumKeepsTextFromCIText(t *testing.T) {
	m := cmdtest.NewMachine(t, cmdtest.Serve(t, cmdtest.AwkwardWorld()))
	m.Configure("[flakes]\ntarget = 1")
	m.Almanac("run --pin cited")
	b := openSite(t, m.Path(workspace.DefaultOut))
	b.auditEveryKind()
	b.visit("flakes.html")
	cmdtest.Contains(t, b.text(), cmdtest.AwkwardTag, cmdtest.AwkwardAttribute)
	b.visit("index.html")
	cmdtest.Contains(t, b.text(), staleBanner)

	// The audit can fail.
	loadFromAnotherSite := fmt.Sprintf(`new Promise((done) => {
		const image = new Image();
		image.onerror = () => setTimeout(done, 100);
		image.src = %q;
	})`, cmdtest.Nowhere(t)+"/image.png")
	cmdtest.Contains(t, b.evaluate(loadFromAnotherSite+".then(audit)"), "refused")
}

func TestChromiumUsesTheSite(t *testing.T) {
	m := cmdtest.NewMachine(t, nil)
	m.Run("almanac", "demo")
	b := openSite(t, m.Path(demo.Dir+"/site"))
	b.auditEveryKind()
	checkTheBandIsShaded(t, b)
	checkATableSearchesAndSorts(t, b)
	checkATableIsCopied(t, b)
	checkItReadsWithoutScripts(t, b)
}

func checkTheBandIsShaded(t *testing.T, b tab) {
	b.visit("headroom.html")
	edges := b.evaluate(`{
		const chart = echarts.getInstanceByDom(document.querySelector("#bands-over-time .chart"));
		const band = chart.getOption().series[0].markArea.data[0];
		band.map((edge) => edge.yAxis).join(" to ");
	}`)
	cmdtest.Equal(t, "the band", edges, "0.35 to 0.7")
	cmdtest.Lacks(t, b.text(), staleBanner)
}

func checkATableSearchesAndSorts(t *testing.T, b tab) {
	const visibleKeys = `[...document.querySelectorAll("#constants tbody tr")]
		.filter((row) => row.checkVisibility())
		.map((row) => row.cells[0].innerText)
		.join(" ")`
	b.visit("constants.html")
	b.typeInto("#constants input", "BAND upper")
	b.click("#constants th:first-child button")
	cmdtest.Equal(t, "the rows, rising", b.evaluate(visibleKeys), "headroom.band_upper headroom.per_node_band_upper")
	b.click("#constants th:first-child button")
	cmdtest.Equal(t, "the rows, falling", b.evaluate(visibleKeys), "headroom.per_node_band_upper headroom.band_upper")
}

// checkATableIsCopied follows a search, and wants a row that the search has hidden.
func checkATableIsCopied(t *testing.T, b tab) {
	b.allowClipboard()
	b.click("#constants button.copy")
	copied := b.evaluate(`new Promise((done) => setTimeout(done, 200)).then(() => navigator.clipboard.readText())`)
	cmdtest.Contains(t, copied, "| `headroom.band_lower` | `0.35` |")
}

func checkItReadsWithoutScripts(t *testing.T, b tab) {
	b.disableScripts()
	b.visit("flakes.html")
	scriptsRan := b.evaluate(`String(document.documentElement.classList.contains("js"))`)
	cmdtest.Equal(t, "whether the page's scripts ran", scriptsRan, "false")
	cmdtest.Contains(t, b.evaluate(`document.querySelector("#tests tbody").innerText`), "flaky")
}
