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
	world := cmdtest.AwkwardWorld()
	failed := cmdtest.AddPush(world, cmdtest.SHA(99), "ci.yml", "failure")
	failed.Attempts[0].Jobs[0].Log = func() []byte {
		return []byte("2026-11-14T22:17:30.0000000Z ##[error]" + cmdtest.AwkwardTag + "\n")
	}
	m := cmdtest.NewMachine(t, cmdtest.Serve(t, world))
	m.Configure("[flakes]\ntarget = 1")
	m.Almanac("run --pin cited")
	b := openSite(t, m.Path(workspace.DefaultOut))
	b.auditEveryKind()
	b.visit("flakes.html")
	// A table shows only its first rows until it is asked for the rest.
	b.evaluate(`String([...document.querySelectorAll("button")].find((b) => b.textContent === "Show all")?.click())`)
	cmdtest.Contains(t, b.text(), cmdtest.AwkwardTag, cmdtest.AwkwardAttribute)
	b.visit("failures.html")
	b.enter("#failure-groups td a")
	b.awaitPage("failures/")
	cmdtest.Contains(t, b.evaluate(`document.querySelector(".log").innerText`), cmdtest.AwkwardTag)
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
	checkTheOverviewIsSmall(b)
	checkTheOverviewLeadsToEvidence(b)
	checkACauseLeadsToItsLog(b)
	checkChartsAndMaximaLeadSomewhere(b)
	checkAPhoneShowsWhatMatters(b)
	checkAPhoneShowsTheRedStreak(b)
	checkItReadsWithoutScripts(t, b)
}

func checkTheBandIsShaded(t *testing.T, b tab) {
	b.visit("headroom.html")
	edges := b.evaluate(`{
		const chart = echarts.getInstanceByDom(document.querySelector("#bands-over-time .plot"));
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
	b.click("#constants th:first-child .sort")
	cmdtest.Equal(t, "the rows, rising", b.evaluate(visibleKeys), "headroom.band_upper headroom.per_node_band_upper")
	b.click("#constants th:first-child .sort")
	cmdtest.Equal(t, "the rows, falling", b.evaluate(visibleKeys), "headroom.per_node_band_upper headroom.band_upper")
}

func checkAPhoneShowsTheRedStreak(b tab) {
	b.resize(390)
	b.visit("commits.html")
	b.await(`document.querySelector("td .first").getBoundingClientRect().right < innerWidth`, "true")
}

func checkItReadsWithoutScripts(t *testing.T, b tab) {
	b.disableScripts()
	b.visit("flakes.html")
	scriptsRan := b.evaluate(`String(document.documentElement.classList.contains("js"))`)
	cmdtest.Equal(t, "whether the page's scripts ran", scriptsRan, "false")
	cmdtest.Contains(t, b.evaluate(`document.querySelector("#tests tbody").innerText`), "flaky")
}
