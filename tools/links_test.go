package tools

// This file holds the checks that follow the demo's site from a problem to its evidence.

import (
	"strings"

	"almanac/cmd/almanac/internal/cmdtest"
)

func checkTheOverviewIsSmall(b tab) {
	b.visit("index.html")
	b.await(`performance.getEntries()
		.filter((entry) => entry.decodedBodySize && !entry.name.includes("echarts"))
		.reduce((bytes, entry) => bytes + entry.decodedBodySize, 0) < 100_000`, "true")
}

// checkTheOverviewLeadsToEvidence wants each tile, alert and fix to end at something on screen, or at its own page.
func checkTheOverviewLeadsToEvidence(b tab) {
	b.visit("index.html")
	links := b.evaluate(`[...document.querySelectorAll(".tiles a, #top-alerts td a, #fix-first td a")]
		.map((link) => link.getAttribute("href"))
		.filter((address, i, all) => all.indexOf(address) === i && /^[\w-]+\.html\W/.test(address))
		.join(" ")`)
	cmdtest.Contains(b.t, links, "#runner-", "#queue-", "#shift-", "#backstop-")
	for link := range strings.FieldsSeq(links) {
		if !strings.Contains(link, "#") {
			continue
		}
		b.visit("coverage.html")
		b.visit(link)
		b.await(inView(":is(section, tr):target, tr.wanted"), "true")
	}
}

func checkACauseLeadsToItsLog(b tab) {
	b.visit("index.html")
	b.enter(`#fix-first td a[href^="failures/"]`)
	b.awaitPage("failures/")
	b.await(`document.querySelector("#log mark").innerText.includes(document.querySelector("h1").innerText)`, "true")
}

func checkChartsAndMaximaLeadSomewhere(b tab) {
	b.visit("failures.html")
	b.clickChart("failure-kinds")
	b.awaitPage("failure-groups.q=")
	b.await("[...new Set("+column("failure-groups", 2)+")]", "test")

	b.visit("headroom.html")
	b.clickChart("bands-over-time")
	b.awaitPage("job-runs/")

	b.visit("headroom.html")
	highest := b.evaluate(`document.querySelector("#bands td:nth-child(5)").innerText`)
	b.enter("#bands td:nth-child(5) a")
	b.awaitPage("job-runs/")
	b.await(`document.querySelector(".tiles strong").innerText`, highest)
}

func checkAPhoneShowsWhatMatters(b tab) {
	b.resize(390)
	defer b.resize(1440)
	b.visit("flakes.html#tests")
	b.await(inView("#tests td.state"), "true")
	b.await(`document.querySelector("#tests .scroll").scrollWidth <= innerWidth`, "true")

	b.enter("#tests tbody a")
	b.awaitPage("tests/")
	b.evaluate(`document.querySelector("#grid").scrollIntoView(), ""`)
	b.await(inView(".dates span"), "true")
	newestMiss := b.evaluate(`document.querySelector("#misses td:nth-child(3)").firstChild.textContent`)
	cmdtest.Contains(b.t, b.evaluate(`document.querySelector(".squares :is(.f, .y)").title`), "run "+newestMiss)
}
