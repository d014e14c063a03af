package main

import (
	_ "embed"
	"fmt"
	"log"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/time/rate"

	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/demo/sample"
	"almanac/data"
)

// DuckDB's two ways to the flake table.
var (
	//go:embed every_test.sql
	everyTest string
	//go:embed missed_tests.sql
	missedTests string
)

// throttled sends no faster than its own stream and the shared link allow.
type throttled struct {
	http.ResponseWriter
	stream, link *rate.Limiter
}

const packet = 16 << 10

func (t throttled) Write(p []byte) (int, error) {
	for chunk := range slices.Chunk(p, packet) {
		time.Sleep(max(t.stream.ReserveN(time.Now(), len(chunk)).Delay(), t.link.ReserveN(time.Now(), len(chunk)).Delay()))
		if _, err := t.ResponseWriter.Write(chunk); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

func slowLink(b *bench) {
	const latency, stream, link = 100 * time.Millisecond, 2e6, 24e6
	s := shape{3, 8, 4, "bundle", prepared(24, 4, bundleZip(450_000))}
	hub, shared, bytes := fakehub.Start(s.world(), after(3)), rate.NewLimiter(link, packet), 0
	defer hub.Close()
	hub.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if time.Sleep(latency); r.URL.Query().Has("sig") {
			w = throttled{w, rate.NewLimiter(stream, packet), shared}
		}
		serve(w, r)
	}
	for i := range 96 {
		bytes += len(s.content(i/4, i%4))
	}
	ours := bestOf3(func() usage { return b.harvest(hub, must(os.MkdirTemp(b.dir, ""))) })
	serial := b.python("serial_harvest", hub.URL+"/repos/"+repo)
	b.printf("96 bundles: %s; one request at a time %.1f s, so %.1fx; %.2f of the link's own %.2f s", ours, serial.wall, serial.wall/ours.wall, ours.wall*link/float64(bytes), float64(bytes)/link)
}

func ingest(b *bench) {
	s := shape{6, 20, suiteLegs, "junit", prepared(120, suiteLegs, suiteZip)}
	hub := fakehub.Start(s.world(), after(6))
	defer hub.Close()
	for i := range 120 * suiteLegs {
		b.write(fmt.Sprintf("files/%d.zip", i), s.content(i/suiteLegs, i%suiteLegs))
	}
	ours := bestOf3(func() usage {
		check(os.RemoveAll(filepath.Join(b.dir, "store")))
		return b.harvest(hub, "store")
	})
	python := bestOf3(func() usage { return b.python("count_cases", "files") })
	size, _ := b.size("store")
	b.printf("%s results: %s; Python counts them in %.2f s, so %.1fx; %.2f bytes a result", python.output, ours, python.wall, python.wall/ours.wall, size/(120*suiteTests))
}

func report(b *bench) {
	stub := func(int, int) []byte { return nil }
	b.fill("store", shape{60, 20, suiteLegs, "junit", stub}.world(), play)
	ours := bestOf3(func() usage { return b.report("store", after(60)) })
	var record struct {
		Flakes struct {
			Flaky int `json:"flaky"`
		} `json:"flakes"`
	}
	check(json.Unmarshal(must(os.ReadFile(filepath.Join(b.dir, "site/report.json"))), &record))
	b.printf("20.4 million results: %s", ours)
	for i, query := range []string{everyTest, missedTests} {
		duckdb := bestOf3(func() usage { return b.measure("duckdb", "-csv", "-noheader", "-c", query) })
		if !strings.HasPrefix(duckdb.output, fmt.Sprint(record.Flakes.Flaky, ",")) {
			log.Fatalf("DuckDB counts %s, but the report %d flaky", duckdb.output, record.Flakes.Flaky)
		}
		b.printf("DuckDB's flake table, of %s: %s, so %.1fx", []string{"every test", "the tests with a miss"}[i], duckdb, duckdb.wall/ours.wall)
	}
	b.fill("large", shape{60, 200, suiteLegs, "junit", stub}.world(), play)
	large := bestOf3(func() usage { return b.report("large", after(60)) })
	b.printf("204 million results: %s, so %.1fx the time", large, large.wall/ours.wall)
}

// oneMoreNight has a year of real runs, jobs and artifacts, but one test in each old report: a harvest never reads old results.
func oneMoreNight(b *bench) {
	const runs = 80
	w := shape{366, runs, suiteLegs, "junit", prepared(runs, suiteLegs, suiteZip)}.world()
	b.fill("year", &fakehub.World{Runs: w.Runs[:365*runs]}, func(_, leg int) []sample.Test { return suite()[leg : leg+1] })
	hub := fakehub.Start(w, after(365))
	defer hub.Close()
	b.harvest(hub, "year")
	hub.Do(func() { hub.Now = after(366) })
	before := b.files("year")
	full := b.harvest(hub, "year")
	rewritten := 0
	for path, content := range b.files("year") {
		if old, existed := before[path]; existed && old != content {
			rewritten++
		}
	}
	empty := b.harvest(hub, "empty", "--since", stamp(after(365).Add(time.Second)))
	b.printf("1.36 million results: on a year %s; on nothing %s, so %.2fx the CPU; %d of %d old files rewritten", full, empty, full.cpu/empty.cpu, rewritten, len(before))
}

// files has the time at which each of a store's files was written.
func (b *bench) files(folder string) map[string]time.Time {
	store := must(data.Open(filepath.Join(b.dir, folder)))
	defer store.Close()
	written := map[string]time.Time{}
	for _, path := range store.Paths() {
		written[path] = must(os.Stat(filepath.Join(b.dir, folder, path))).ModTime()
	}
	return written
}

func rejudge(b *bench) {
	s := shape{50, 10, 4, "bundle", prepared(25, 4, bundleZip(450_000))}
	hub := fakehub.Start(s.world(), after(50))
	defer hub.Close()
	b.harvest(hub, "store")
	for i := range 100 {
		b.write(fmt.Sprintf("files/%d.zip", i), s.content(i/4, i%4))
	}
	b.write("almanac.toml", []byte("[headroom]\nband_upper = 0.6\n"))
	ours, python := bestOf3(func() usage { return b.report("store", after(50)) }), b.python("parse_bundles", "files", "20")
	b.printf("2,000 bundles: %s; Python unzips and parses them in %.1f s, so %.1fx", ours, python.wall, python.wall/ours.wall)
	tried := bestOf3(func() usage { return b.report("store", after(50), "--set", "headroom.band_upper=0.5") })
	b.printf("the same with --set, which judges them twice: %s", tried)
}

func demo(b *bench) { b.printf("%s", bestOf3(func() usage { return b.almanac("demo") })) }

func steps(b *bench) {
	timings := map[string]float64{}
	for _, t := range suite() {
		timings[t.ID] = t.Seconds
	}
	ids := slices.Sorted(maps.Keys(timings))
	b.write("timings.json", must(json.Marshal(timings)))
	b.write("junit.xml", sample.JUnit(suite()))
	b.write("a.txt", []byte(strings.Join(ids[:suiteTests/2], "\n")))
	b.write("b.txt", []byte(strings.Join(ids[suiteTests/2:], "\n")))
	b.write("bundle.zip", bundleZip(5<<20)(0, 0))
	b.stdin = strings.Join(ids, "\n")
	for _, args := range []string{"--version", "ci route", "ci green", "ci memory stop", "ci tests junit.xml", "ci shard --timings timings.json --shard 3/16",
		"ci unique a@ubuntu=a.txt b@ubuntu=b.txt", "inspect junit.xml", "inspect bundle.zip"} {
		b.printf("%4.0f ms  almanac %s", 1000*bestOf3(func() usage { return b.almanac(strings.Fields(args)...) }).wall, args)
	}
}

// yearOfNights plays 365 nights of `run` against a bare repository.
func yearOfNights(b *bench) {
	const runs = 4
	hub := fakehub.Start(shape{365, runs, suiteLegs, "junit", prepared(61, suiteLegs, suiteZip)}.world(), after(1))
	defer hub.Close()
	b.measure("git", "init", "--quiet", "--bare", "remote.git")
	var last usage
	for night := 1; night <= 365; night++ {
		hub.Do(func() { hub.Now = after(night) })
		last = b.almanac("run", "--api-url", hub.URL, "--remote", "remote.git", "--store", "store", "--out", "site", "--now", stamp(hub.Now))
	}
	b.measure("git", "-C", "remote.git", "gc", "--quiet")
	pull := b.almanac("store", "pull", "--remote", "remote.git", "--store", "fresh")
	check(os.RemoveAll(filepath.Join(b.dir, "fresh", data.WorkFolder)))
	store, largest := b.size("fresh")
	ref, _ := b.size("remote.git")
	site, _ := b.size("site")
	b.printf("%d million results: store %.0f MB, largest file %.1f MB; the ref with its history %.0f MB; site %.1f MB; last night %s; a pull from nothing %s",
		365*runs*suiteTests/1_000_000, store/1e6, largest/1e6, ref/1e6, site/1e6, last, pull)
}
