package main

import (
	_ "embed"
	"log"
	"os"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
)

// DuckDB's two ways to the flake table. The first column of each counts the flaky passes.
var (
	//go:embed every_test.sql
	everyTest string
	//go:embed missed_tests.sql
	missedTests string
)

// largeReport writes the whole site, beside DuckDB that makes one table of it.
func largeReport(b *bench) {
	h := history{days: 60, runsADay: 20, legs: suiteLegs, artifact: "junit"}
	b.fill("store", h.world(), play)
	ours := bestOf3(func() usage { return b.report("store", after(h.days)) })
	b.printf("20.4 million results: %s", ours)
	b.compareWithDuckDB("every test", everyTest, ours)
	b.compareWithDuckDB("the tests with a miss", missedTests, ours)

	h.runsADay *= 10
	b.fill("large", h.world(), play)
	large := bestOf3(func() usage { return b.report("large", after(h.days)) })
	b.printf("204 million results: %s, so %.1fx the time", large, large.wall/ours.wall)
}

// compareWithDuckDB also wants the query to count what the site does.
func (b *bench) compareWithDuckDB(scope, query string, ours usage) {
	var report struct {
		Flakes struct {
			Flaky int `json:"flaky"`
		} `json:"flakes"`
	}
	check(json.Unmarshal(must(os.ReadFile(b.path("site/report.json"))), &report))
	duckdb := bestOf3(func() usage { return b.measure("duckdb", "-csv", "-noheader", "-c", query) })
	if flaky, _, _ := strings.Cut(duckdb.stdout, ","); flaky != strconv.Itoa(report.Flakes.Flaky) {
		log.Fatalf("DuckDB counts %s flaky passes, but the report %d", flaky, report.Flakes.Flaky)
	}
	b.printf("DuckDB's flake table, of %s: %s, so %.1fx", scope, duckdb, duckdb.wall/ours.wall)
}

// rejudge judges stored bundles by a new constant, beside Python that only parses them again.
func rejudge(b *bench) {
	const distinctRuns = 25
	h := history{days: 50, runsADay: 10, legs: 4, artifact: "bundle"}
	h.content = prepared(distinctRuns, h.legs, bundleZip(usualLogs))
	hub := h.serve()
	defer hub.Close()
	b.harvest(hub, "store")
	b.writeArtifacts("files", h, distinctRuns)
	b.write("almanac.toml", []byte("[headroom]\nband_upper = 0.6\n"))

	ours := bestOf3(func() usage { return b.report("store", after(h.days)) })
	python := b.python("parse_bundles", "files", strconv.Itoa(h.runs()/distinctRuns))
	b.printf("2,000 bundles: %s; Python unzips and parses them in %.1f s, so %.1fx",
		ours, python.wall, python.wall/ours.wall)
	tried := bestOf3(func() usage { return b.report("store", after(h.days), "--set", "headroom.band_upper=0.5") })
	b.printf("the same with --set, which judges them twice: %s", tried)
}

func demo(b *bench) {
	b.printf("%s", bestOf3(func() usage { return b.almanac("demo") }))
}
