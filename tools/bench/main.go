// Command bench reproduces the figures of docs/performance.md. All its data is synthetic.
//
//	bench BINARY [NAME...]
//
// With BENCH_KEEP set, it leaves each benchmark's temporary folder behind.
// BENCH_SHAPE picks one input of `shapes` by its position, from 0.
package main

import (
	"log"
	"os"
	"path/filepath"
	"slices"

	"almanac/internal/collect"
)

type benchmark struct {
	name string
	run  func(*bench)
}

var benchmarks = []benchmark{
	{name: "link", run: slowLink},
	{name: "ingest", run: ingest},
	{name: "report", run: reports},
	{name: "org", run: organisation},
	{name: "night", run: oneMoreNight},
	{name: "bundles", run: rejudge},
	{name: "demo", run: demo},
	{name: "steps", run: steps},
	{name: "commands", run: commands},
	{name: "shapes", run: shapes},
	{name: "fresh", run: freshNights},
	{name: "year", run: yearOfNights},
	{name: "pages", run: pageLoads},
	{name: "branch", run: pagesBranch},
}

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: bench BINARY [NAME...]")
	}
	if os.Args[1] == meterFlag {
		meter(os.Args[2:])
		return
	}
	binary := must(filepath.Abs(os.Args[1]))
	for _, chosen := range choose(os.Args[2:]) {
		b := newBench(chosen.name, binary)
		chosen.run(b)
		b.close()
	}
}

// choose returns the benchmarks with these names, or all if there is none.
func choose(names []string) []benchmark {
	if len(names) == 0 {
		return benchmarks
	}
	known := collect.Map(benchmarks, func(b benchmark) string { return b.name })
	for _, name := range names {
		if !slices.Contains(known, name) {
			log.Fatalf("there is no benchmark %q; choose from %q", name, known)
		}
	}
	return collect.Filter(benchmarks, func(b benchmark) bool { return slices.Contains(names, b.name) })
}

// check ends the program on an error, as a benchmark that went wrong has no figure to give.
func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
