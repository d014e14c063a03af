package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/demo/sample"
	"almanac/data"
)

// shapes times a harvest and a report on inputs that are large in one way each.
func shapes(b *bench) {
	// changed makes each run's report from the first n tests.
	changed := func(runs, n int, change func(t *sample.Test, run, i int)) func(int, int) []byte {
		all := names(n)
		return prepared(runs, 1, func(run, _ int) []byte {
			tests := slices.Clone(all)
			for i := range tests {
				change(&tests[i], run, i)
			}
			return junitZip(tests)
		})
	}
	same := func(*sample.Test, int, int) {}
	for i, s := range []struct {
		name string
		make func() shape
	}{
		{"15,000 runs of 5 tests", func() shape { return shape{30, 500, 1, "junit", changed(1, 5, same)} }},
		{"one run of 500,000 tests", func() shape { return shape{1, 1, 1, "junit", changed(1, 500_000, same)} }},
		{"200 runs of 5,000 tests, renamed in each", func() shape {
			return shape{10, 20, 1, "junit", changed(200, 5000, func(t *sample.Test, run, i int) {
				if t.ID += fmt.Sprint("[seed-", run, "]"); i%1000 == 0 {
					t.Outcome = data.TestFailed
				}
			})}
		}},
		{"20 runs of 17,000 failures with 2 KB messages", func() shape {
			return shape{1, 20, 1, "junit", changed(20, suiteTests, func(t *sample.Test, run, i int) {
				t.Outcome, t.Message = data.TestFailed, fmt.Sprint("connection ", run*suiteTests+i, " refused\n", strings.Repeat("  at db.Pool.open(Pool.java:41)\n", 64))
			})}
		}},
		{"600 runs of 5,000 flaky tests", func() shape {
			return shape{30, 20, 1, "junit", changed(600, 5000, func(t *sample.Test, _, i int) {
				if rand.Float64() < 0.02 {
					t.Outcome, t.Message = data.TestFlaky, fmt.Sprint("timed out in ", t.ID[:20], " after ", rand.IntN(999), " ms")
				}
			})}
		}},
		{"100 runs of 256 jobs with 200 tests each", func() shape {
			report := changed(7, 200, func(t *sample.Test, run, i int) {
				if i == run {
					t.Outcome = data.TestFlaky
				}
			})
			return shape{10, 10, 256, "junit", func(run, leg int) []byte { return report(run+leg, 0) }}
		}},
		{"200 bundles of 5 MB", func() shape { return shape{10, 5, 4, "bundle", prepared(2, 4, bundleZip(5<<20))} }},
	} {
		if only := os.Getenv("BENCH_SHAPE"); only != "" && only != fmt.Sprint(i) {
			continue
		}
		made, store := s.make(), fmt.Sprint("store", i)
		world := made.world()
		for _, r := range world.Runs {
			for _, a := range r.Artifacts {
				a.Size = int64(len(a.Content()))
			}
		}
		hub := fakehub.Start(world, after(made.days))
		harvest, report := b.harvest(hub, store), b.report(store, after(made.days))
		hub.Close()
		stored, _ := b.size(store)
		site, _ := b.size("site")
		b.printf("%s: harvest %s, store %.1f MB; report %s, site %.1f MB, overview %d KB", s.name, harvest, stored/1e6, report, site/1e6,
			must(os.Stat(filepath.Join(b.dir, "site/index.html"))).Size()/1000)
	}
}
