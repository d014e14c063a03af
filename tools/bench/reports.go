package main

import (
	_ "embed"
	"log"
	"os"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"almanac/cmd/almanac/internal/demo/sample"
	"almanac/internal/testid"
)

// DuckDB's two ways to the flake table. The first column of each counts the flaky passes.
var (
	//go:embed every_test.sql
	everyTest string
	//go:embed missed_tests.sql
	missedTests string
)

// reports times what reads a store, on stores that are large in different ways.
func reports(b *bench) {
	manyResults(b)
	manyTests(b)
	questions(b)
	busyRepository(b)
}

// manyResults makes the record and the whole site, beside DuckDB that makes one table of them.
func manyResults(b *bench) {
	h := history{days: 60, runsADay: 20, legs: suiteLegs, artifact: "junit"}
	b.fill("store", h.world(), play)
	record := bestOf3(func() usage { return b.report("store", after(h.days), "--format", "json") })
	b.printf("20.4 million results, as --format json: %s", record)
	site := bestOf3(func() usage { return b.report("store", after(h.days)) })
	b.printf("20.4 million results, as the whole site: %s", site)
	b.compareWithDuckDB("every test", everyTest, record, site)
	b.compareWithDuckDB("the tests with a miss", missedTests, record, site)

	b.fill("changing", h.world(), func(run, leg int) []sample.Test {
		tests := play(run, leg)
		renameOne(tests, run/h.runsADay)
		return tests
	})
	b.printf("the same with 20 tests renamed each day: the record %s; the site %s",
		bestOf3(func() usage { return b.report("changing", after(h.days), "--format", "json") }),
		bestOf3(func() usage { return b.report("changing", after(h.days)) }))

	h.runsADay *= 10
	b.fill("large", h.world(), play)
	large := bestOf3(func() usage { return b.report("large", after(h.days)) })
	b.printf("204 million results: %s, so %.1fx the time", large, large.wall/site.wall)
}

// compareWithDuckDB also wants the query to count what the site does.
func (b *bench) compareWithDuckDB(scope, query string, record, site usage) {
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
	b.printf("DuckDB's flake table, of %s: %s; the record at %.2fx its speed, the site at %.2fx",
		scope, duckdb, duckdb.wall/record.wall, duckdb.wall/site.wall)
}

// manyTests writes the site of one huge run.
func manyTests(b *bench) {
	h := history{days: 1, runsADay: 1, legs: 1, artifact: "junit"}
	b.fill("huge", h.world(), func(_, _ int) []sample.Test { return passingTests(500_000) })
	b.printf("one run of 500,000 tests: %s", bestOf3(func() usage { return b.report("huge", after(h.days)) }))
}

// questions asks about one run, one test and the present, on a store of a year.
func questions(b *bench) {
	p := project{days: 365, runsADay: 4, jobs: suiteLegs, reportingJobs: suiteLegs, testsAJob: suiteTests / suiteLegs}
	b.plant("year", repo, p)
	asked := [][]string{
		{"why", strconv.FormatInt(p.newestFailure(), 10)},
		{"test", testid.ID(suite()[0].ID).Name()},
		{"status"},
	}
	for _, question := range asked {
		args := append(question, "--store", "year", "--now", stamp(after(p.days)))
		b.printf("`%s` on a year of 4 runs of 17,000 tests a day: %s",
			question[0], bestOf3(func() usage { return b.almanac(args...) }))
	}
}

// busyProject is one of the repositories of a large organisation.
var busyProject = project{days: 90, runsADay: 100, jobs: 4, reportingJobs: 1, testsAJob: 200}

// busyRepository writes the usual site of such a repository.
func busyRepository(b *bench) {
	b.plant("busy", repo, busyProject)
	site := bestOf3(func() usage {
		b.remove("site")
		return b.almanac("report", "--store", "busy", "--out", "site", "--now", stamp(after(busyProject.days)))
	})
	b.printf("90 days of 100 runs a day: %s; site %.1f MB", site, b.sizes("site").total/megabyte)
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
