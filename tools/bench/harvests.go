package main

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/demo/sample"
	"almanac/data"
)

// The slow link. Rates are in bytes a second.
const (
	latency    = 100 * time.Millisecond
	streamRate = 2e6
	linkRate   = 24e6
	packetSize = 16 << 10
)

// throttled sends no faster than its own stream and the shared link allow.
type throttled struct {
	http.ResponseWriter
	stream *rate.Limiter
	link   *rate.Limiter
}

func (t throttled) Write(p []byte) (int, error) {
	for packet := range slices.Chunk(p, packetSize) {
		forStream := t.stream.ReserveN(time.Now(), len(packet)).Delay()
		forLink := t.link.ReserveN(time.Now(), len(packet)).Delay()
		time.Sleep(max(forStream, forLink))
		if _, err := t.ResponseWriter.Write(packet); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

// slowLink harvests bundles over a slow link, beside a harvester that makes one request at a time.
func slowLink(b *bench) {
	h := history{days: 3, runsADay: 8, legs: 4, artifact: "bundle"}
	h.content = prepared(h.runs(), h.legs, bundleZip(usualLogs))
	hub := h.serve()
	defer hub.Close()
	link := rate.NewLimiter(linkRate, packetSize)
	hub.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		time.Sleep(latency)
		if isDownload := r.URL.Query().Has("sig"); isDownload {
			w = throttled{ResponseWriter: w, stream: rate.NewLimiter(streamRate, packetSize), link: link}
		}
		serve(w, r)
	}
	ours := bestOf3(func() usage { return b.harvestAnew(hub) })
	serial := b.python("serial_harvest", hub.URL+"/repos/"+repo)

	b.writeArtifacts("files", h, h.runs())
	bytesAlone := b.sizes("files").total / linkRate
	b.printf("%d bundles: %s; one request at a time %.1f s, so %.1fx; %.2f of the link's own %.2f s",
		h.runs()*h.legs, ours, serial.wall, serial.wall/ours.wall, ours.wall/bytesAlone, bytesAlone)
	// No byte can come before the repository, its listings, a download's address and the download have been asked for.
	const roundTrips = 4
	soonest := bytesAlone + roundTrips*latency.Seconds()
	b.printf("%.2f of the %.2f s that the bytes and %d round trips take", ours.wall/soonest, soonest, roundTrips)
}

// harvestAnew harvests into an empty store, in the folder "store".
func (b *bench) harvestAnew(hub *fakehub.Server) usage {
	b.remove("store")
	return b.harvest(hub, "store")
}

// ingest stores JUnit reports, beside Python that only counts their tests.
func ingest(b *bench) {
	h := history{days: 6, runsADay: 20, legs: suiteLegs, artifact: "junit"}
	h.content = prepared(h.runs(), h.legs, suiteZip)
	hub := h.serve()
	defer hub.Close()
	b.writeArtifacts("files", h, h.runs())

	ours := bestOf3(func() usage { return b.harvestAnew(hub) })
	python := bestOf3(func() usage { return b.python("count_cases", "files") })
	bytesEach := b.sizes("store").total / float64(h.runs()*suiteTests)
	b.printf("%s results: %s; Python counts them in %.2f s, so %.1fx; %.2f bytes a result",
		python.stdout, ours, python.wall, python.wall/ours.wall, bytesEach)
}

// oneMoreNight harvests a day on top of a year, beside the same day on an empty store.
// Each old report has only one test, as a harvest never reads old results.
func oneMoreNight(b *bench) {
	h := history{days: 366, runsADay: 80, legs: suiteLegs, artifact: "junit"}
	h.content = prepared(h.runsADay, h.legs, suiteZip)
	w := h.world()
	oneTest := func(_, leg int) []sample.Test { return suite()[leg : leg+1] }
	b.fill("year", &fakehub.World{Runs: w.Runs[:365*h.runsADay]}, oneTest)
	hub := fakehub.Start(w, after(365))
	defer hub.Close()
	b.harvest(hub, "year")

	hub.Do(func() { hub.Now = after(366) })
	before := b.writeTimes("year")
	onYear := b.harvest(hub, "year")
	rewritten := 0
	for path, written := range b.writeTimes("year") {
		if earlier, existed := before[path]; existed && !earlier.Equal(written) {
			rewritten++
		}
	}
	onNothing := b.harvest(hub, "empty", "--since", stamp(after(365).Add(time.Second)))
	b.printf("1.36 million results: on a year %s; on nothing %s, so %.2fx the CPU; %d of %d old files rewritten",
		onYear, onNothing, onYear.cpu/onNothing.cpu, rewritten, len(before))
}

// writeTimes has the time at which each of a store's files was written.
func (b *bench) writeTimes(folder string) map[string]time.Time {
	store := must(data.Open(b.path(folder)))
	defer store.Close()
	written := map[string]time.Time{}
	for _, path := range store.Paths() {
		written[path] = must(os.Stat(b.path(filepath.Join(folder, path)))).ModTime()
	}
	return written
}

// yearOfNights plays 365 nights of `run` against a bare repository.
func yearOfNights(b *bench) {
	h := history{days: 365, runsADay: 4, legs: suiteLegs, artifact: "junit", content: prepared(61, suiteLegs, suiteZip)}
	hub := h.serve()
	defer hub.Close()
	b.measure("git", "init", "--quiet", "--bare", "remote.git")
	var lastNight usage
	for night := 1; night <= h.days; night++ {
		hub.Do(func() { hub.Now = after(night) })
		lastNight = b.almanac("run", "--api-url", hub.URL, "--remote", "remote.git",
			"--store", "store", "--out", "site", "--now", stamp(after(night)))
	}
	b.measure("git", "-C", "remote.git", "gc", "--quiet")
	pull := b.almanac("store", "pull", "--remote", "remote.git", "--store", "fresh")
	b.remove(filepath.Join("fresh", data.WorkFolder))

	store := b.sizes("fresh")
	b.printf("%d million results: store %.0f MB, largest file %.1f MB; the ref with its history %.0f MB; site %.1f MB",
		h.runs()*suiteTests/1_000_000, store.total/megabyte, store.largest/megabyte,
		b.sizes("remote.git").total/megabyte, b.sizes("site").total/megabyte)
	b.printf("last night %s; a pull from nothing %s", lastNight, pull)
}
