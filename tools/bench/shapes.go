package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"

	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/demo/sample"
	"almanac/data"
)

// A shape is an input that is large in one way. It is built only when its turn comes, to spare memory.
type shape struct {
	name  string
	build func() history
}

var allShapes = []shape{
	{name: "15,000 runs of 5 tests", build: manyRuns},
	{name: "one run of 500,000 tests", build: oneHugeRun},
	{name: "200 runs of 5,000 tests, renamed in each", build: renamedTests},
	{name: "20 runs of 17,000 failures with 2 KB messages", build: longFailures},
	{name: "600 runs of 5,000 flaky tests", build: manyFlakyTests},
	{name: "100 runs of 256 jobs with 200 tests each", build: wideMatrix},
	{name: "200 bundles of 5 MB", build: largeBundles},
}

// shapes times a harvest and a report on each shape.
func shapes(b *bench) {
	only := os.Getenv("BENCH_SHAPE")
	for i, s := range allShapes {
		if only != "" && only != strconv.Itoa(i) {
			continue
		}
		h := s.build()
		store := fmt.Sprint("store", i)
		hub := fakehub.Start(withTrueSizes(h.world()), after(h.days))
		harvest := b.harvest(hub, store)
		hub.Close()
		report := b.report(store, after(h.days))
		b.printf("%s: harvest %s, store %.1f MB; report %s, site %.1f MB, overview %.0f KB",
			s.name, harvest, b.sizes(store).total/megabyte,
			report, b.sizes("site").total/megabyte, b.sizes("site/index.html").total/1000)
	}
}

// withTrueSizes lists each artifact with its real size, by which a harvest plans its memory.
func withTrueSizes(w *fakehub.World) *fakehub.World {
	for _, run := range w.Runs {
		for _, artifact := range run.Artifacts {
			artifact.Size = int64(len(artifact.Content()))
		}
	}
	return w
}

// edit changes a test that would pass. The run, and the test's position in its suite, count from 0.
type edit func(test *sample.Test, run, position int)

func unchanged(*sample.Test, int, int) {}

// editedReports prepares the reports of so many runs of one leg each.
func editedReports(runs, tests int, change edit) content {
	passing := passingTests(tests)
	return prepared(runs, 1, func(run, _ int) []byte {
		edited := slices.Clone(passing)
		for i := range edited {
			change(&edited[i], run, i)
		}
		return junitZip(edited)
	})
}

func manyRuns() history {
	return history{days: 30, runsADay: 500, legs: 1, artifact: "junit", content: editedReports(1, 5, unchanged)}
}

func oneHugeRun() history {
	return history{days: 1, runsADay: 1, legs: 1, artifact: "junit", content: editedReports(1, 500_000, unchanged)}
}

func renamedTests() history {
	reports := editedReports(200, 5000, func(test *sample.Test, run, position int) {
		test.ID += fmt.Sprint("[seed-", run, "]")
		if position%1000 == 0 {
			test.Outcome = data.TestFailed
		}
	})
	return history{days: 10, runsADay: 20, legs: 1, artifact: "junit", content: reports}
}

func longFailures() history {
	stack := strings.Repeat("  at db.Pool.open(Pool.java:41)\n", 64)
	reports := editedReports(20, suiteTests, func(test *sample.Test, run, position int) {
		test.Outcome = data.TestFailed
		test.Message = fmt.Sprint("connection ", run*suiteTests+position, " refused\n", stack)
	})
	return history{days: 1, runsADay: 20, legs: 1, artifact: "junit", content: reports}
}

func manyFlakyTests() history {
	reports := editedReports(600, 5000, func(test *sample.Test, _, _ int) {
		if rand.Float64() < 0.02 {
			test.Outcome = data.TestFlaky
			test.Message = fmt.Sprint("timed out in ", test.ID[:20], " after ", rand.IntN(999), " ms")
		}
	})
	return history{days: 30, runsADay: 20, legs: 1, artifact: "junit", content: reports}
}

func wideMatrix() history {
	reports := editedReports(7, 200, func(test *sample.Test, run, position int) {
		if position == run {
			test.Outcome = data.TestFlaky
		}
	})
	differsByLeg := func(run, leg int) []byte { return reports(run+leg, 0) }
	return history{days: 10, runsADay: 10, legs: 256, artifact: "junit", content: differsByLeg}
}

func largeBundles() history {
	return history{days: 10, runsADay: 5, legs: 4, artifact: "bundle", content: prepared(2, 4, bundleZip(5<<20))}
}
